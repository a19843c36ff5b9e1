// Packs events into framed messages. A failure, of memory or of a record, sets `out->failed`.
#ifndef DT_API_STREAM_MESSAGES_H
#define DT_API_STREAM_MESSAGES_H

#include "stream/change.h"
#include "stream/history.h"
#include "stream/selector.h"

enum {
    // About the most that one turn encodes, or hands to a sink.
    DT_TURN_BYTES = 48 * 1024,
    // And the most events or objects that it looks at.
    DT_TURN_ITEMS = 4096,
    // A message's content, leaving room for the members that end it.
    DT_CONTENT_BYTES_MAX = DT_MESSAGE_BYTES_MAX - 112,
    DT_VIEW_NAME_BITS = 48,
};

// How far a reader has got, and what its client knows.
typedef struct dt_position {
    int64_t seq;
    int64_t told_seq;  // The client's cursor, which passes skipped events only with a message.
    int64_t shown_seq; // It has been shown no event after this.
    dt_change_base base;
    bool is_mid_transaction; // The last message said `more`.
} dt_position;

typedef struct dt_stream_context {
    const dt_history *history;
    const dt_limits *limits;
    uint64_t term;
    int64_t now;
    // For a reader whose cursors name a view. The name may change with each event.
    const dt_view_name *view_name;
} dt_stream_context;

// A cursor without its last number.
void dt_cursor_write_prefix(dt_buffer *out, uint64_t term, dt_view_name name);

// Ends a message's JSON with `cursor` and `now`.
void dt_messages_add_ending(dt_buffer *out, const dt_stream_context *context, int64_t seq);

// Which events to encode, and how far.
typedef struct dt_stretch {
    const dt_selector *selector;
    dt_bytes actor;
    // A position that a reader of the selector with no actor has reached, or NULL for the head.
    const dt_position *goal;
    // Of the selector; or with a goal, of the actor's own events. NULL if there is no actor.
    const dt_marks *marks;
    int64_t span; // Unless 0, it ends with the first transaction that takes it this far.
    dt_sieve *sieve;
} dt_stretch;

// Adds the events after the position until `out` holds a turn's worth, and moves the position.
// Returns how many it looked at.
int64_t dt_messages_add_events(dt_buffer *out, const dt_stream_context *context,
                               const dt_stretch *stretch, dt_position *position);
// Whether a reader at the head should be sent its position, though it has no events to get.
bool dt_position_is_aging(const dt_position *position, const dt_history *history,
                          const dt_limits *limits);
// Adds messages that hold a list of events' JSON, and leave the client at the position. The last
// one's cursor has `last_name`, which may be NULL.
void dt_messages_add_listed(dt_buffer *out, const dt_stream_context *context, dt_position *position,
                            dt_bytes list, const dt_view_name *last_name);

#endif
