// The JSON of entries, runs, events, bags and problems: the same on every transport.
#ifndef DT_API_PRESENT_H
#define DT_API_PRESENT_H

#include "core/views.h"

// Who is looking. Only a server sees server-only fields and everybody's runs.
typedef struct dt_audience {
    bool is_server;
    dt_bytes actor;   // A player's own; none for a viewer or a server.
    bool is_consumer; // It gets the object's `custom` with each trade.
} dt_audience;

// Whether the audience is the event's actor or one of its participants.
bool dt_audience_took_part(const dt_audience *audience, const dt_event *event);

// Each *_members function writes into an object that the caller opens and closes.

// value, phase, phaseStart, phaseEnd and serial.
void dt_present_state_members(dt_buffer *out, const dt_state *state);
void dt_present_entry_members(dt_buffer *out, const dt_entry *entry, bool is_server);
// A list of names with counts, unless it is empty. `name_key` is what to call each name.
void dt_present_amounts(dt_buffer *out, const char *key, const char *name_key, dt_bytes amounts);
// item, items and cost. A plain item is among the items too.
void dt_present_trade_members(dt_buffer *out, const dt_trade *trade, bool with_items);
void dt_present_run(dt_buffer *out, const dt_run_view *run);
// For an event that the audience may see.
void dt_present_event(dt_buffer *out, const dt_event *event, const dt_audience *audience);

// An object's coming into view with its entry, or going out of it with none.
void dt_present_view_change(dt_buffer *out, int64_t at, dt_bytes id, const dt_entry *entry,
                            bool is_server);

typedef struct dt_bag_style {
    bool with_defaults; // Also the fields that the bag leaves out and that have a default,
    double scale;       // at this scale.
    bool is_server;
} dt_bag_style;

void dt_present_bag(dt_buffer *out, const dt_shape *shape, dt_bytes bag, dt_bag_style style);
void dt_present_bag_members(dt_buffer *out, const dt_shape *shape, dt_bytes bag,
                            dt_bag_style style);

// RFC 9457: type (urn:detent:error:CODE), title, status, code, detail and, where there is one,
// pointer.
void dt_present_problem_members(dt_buffer *out, const dt_problem *problem);

#endif
