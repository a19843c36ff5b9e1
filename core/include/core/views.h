// What the world shows of itself: entries, runs, events and cursors. Views borrow their bytes.
#ifndef DT_CORE_VIEWS_H
#define DT_CORE_VIEWS_H

#include "core/fields.h"

typedef struct dt_state {
    int32_t value;
    dt_phase phase;
    int64_t phase_start;
    int64_t phase_end;
    int64_t serial;
} dt_state;

// How an object stands, with it and each of its ancestors taken at the end of its move.
typedef struct dt_placing {
    dt_bytes parent;
    dt_bytes carrier;
    dt_transform world, local;           // The second is in the parent's frame, if there is one.
    dt_transform world_from, local_from; // If it has a `move_end`.
    int64_t move_start, move_end;
    dt_vector facing, local_facing; // Zero for none.
    dt_transform shift;             // Takes a point as it was authored to the world.
} dt_placing;

// The ids and the tags of an object's descendants. A filter that has one of them has the object.
typedef struct dt_kin {
    dt_bytes ids, tags;
    dt_bytes secret_ids, secret_tags; // Of those that count for nothing in a player's filter.
} dt_kin;

typedef struct dt_entry {
    dt_bytes id;
    uint32_t handle; // Small, kept across restarts, and used again after the object is removed.
    dt_kind kind;
    dt_state state;
    dt_bytes name;
    dt_bytes prompt;
    dt_bytes tags;
    dt_bytes item;
    dt_bytes custom;
    dt_bytes public_json;
    dt_vector position;
    dt_vector facing;
    bool has_position;
    bool has_facing;
    bool is_concealed; // As by dt_object_is_concealed. This is not stored.
    double range;
    int64_t positions; // 0 unless it is a lever.
    dt_bytes looks;    // As in core/looks.h.
    int64_t bytes_max; // Its points are left out if they take it past this, unless that is 0.
    bool has_placing;  // It has a rotation or a parent, or has been moved.
    dt_placing placing;
    // Only from a capture.
    bool is_chosen; // A subset has it.
    dt_kin kin;
} dt_entry;

// One of the object's points, as it was authored, in the same frame as the entry's position.
dt_vector dt_entry_point(const dt_entry *entry, dt_vector authored);

// A term and a number: `term.seq` as a cursor, `term-number` as a run id.
typedef struct dt_stamp {
    uint64_t term;
    int64_t number;
} dt_stamp;

enum {
    DT_TERM_CHARS = 12,
    DT_STAMP_BYTES_MAX = 32,
    DT_CURSOR_MARK = '.',
    DT_RUN_MARK = '-',
};

// Writes at most DT_STAMP_BYTES_MAX bytes, with no terminator, and returns how many.
size_t dt_stamp_write(char *out, dt_stamp stamp, char mark);
bool dt_stamp_read(dt_bytes text, char mark, dt_stamp *stamp);

typedef struct dt_run_view {
    dt_stamp id;
    dt_bytes actor;
    dt_bytes object;
    dt_bytes command;
    dt_bytes point;
    int64_t stage_start;
    int64_t stage_end; // 0 when only timeoutMs bounds the stage.
    dt_stage stage;
    dt_outcome result; // Once it has committed or ended.
    dt_reason reason;
    dt_reason cause;
    int64_t place;       // While queued, from 1.
    int64_t hold_ms;     // 0 unless it has a hold.
    int64_t taps;        // So far,
    int64_t taps_needed; // of this many; 0 unless it needs several.
    int64_t progress_ms; // Co-op progress was this
    int64_t progress_at; // at this time,
    int64_t rate;        // and moves by -1, 0 or 1 a millisecond.
    int64_t holders;
    dt_stamp committed_as; // The fellow holder's run that `committed` named; otherwise zero.
    bool is_coop;
    // Bags, to be shown with their defaults filled in at `scale`.
    bool has_approach, has_payload, has_restrictions;
    dt_bytes approach;
    dt_bytes payload;
    dt_bytes restrictions;
    double scale;
} dt_run_view;

// What changed hands. With any of these, it is kept for the consumers.
typedef struct dt_trade {
    dt_bytes item;  // A plain item,
    dt_bytes items; // or else the amounts that loot came to.
    dt_bytes cost;  // The amounts that were paid.
} dt_trade;

static inline bool dt_is_trade(const dt_trade *trade) {
    return (trade->item.size | trade->items.size | trade->cost.size) != 0;
}

// An event holds all that showing and filtering it needs, so history outlives the objects in it.
typedef struct dt_event {
    dt_event_type type;
    bool opens; // The first of its transaction.
    int64_t seq;
    int64_t at;
    dt_bytes object;      // All but `tags` and `world`.
    dt_bytes object_tags; // The object's tags at the time.

    // Whether the object is concealed from players after the event, and whether it was before.
    bool is_concealed, was_concealed;
    bool is_by_view; // A `spawned` or `removed` that says only what one reader sees. Never stored.
    // Likewise: its `ancestors` are those that come into a view with it, and `kin.ids` those that
    // go.
    bool has_picked_relatives;

    // state; `committed` has `state.value`, and `removed` has `handle`.
    dt_state state;
    uint32_t handle;
    int32_t previous;
    uint32_t absence; // Why it is disabled. For the store alone.
    bool restamped;   // The phase or its end changed, so phaseStart is `at`.

    // spawned. Any event that reveals has the entry too, and `removed` has its place.
    bool redefined;
    dt_bytes entry;         // For dt_entry_decode.
    dt_bytes previous_tags; // When redefined.

    // Run events. `run.actor` is also the actor of `tags`, `refused`, `entered` and `left`.
    dt_run_view run;
    bool is_public;        // The world had publicRuns.
    dt_trade trade;        // Its items are for servers, the actor and the participants.
    dt_bytes custom;       // The object's, if there is a trade. For consumers alone.
    dt_bytes participants; // A list of actor ids, or none.
    int64_t unix_ms;       // Of `committed` and `paid`. The first release wrote none.
    int64_t audit_ms;      // How long the audit trail keeps a commit.

    // blocker, whose `object` is the one that it is tied to.
    bool is_removal; // Then the bag has only the id.
    dt_bytes blocker;

    dt_bytes placing; // moved. For dt_placing_decode.

    // For filters, in state, spawned, removed and moved. The last two are lists of events' records:
    dt_kin kin;
    dt_bytes ancestors; // `spawned` for each that the object has come to have, from the root down;
    dt_bytes former;    // `removed` for each that it had, with the kin that this one has left.

    // How far from the object its points and descendants are, once all moves have ended.
    double span;

    dt_bytes tags, counts; // tags
    dt_bytes text;         // refused, whose reason is `run.reason`. It is never stored.
} dt_event;

// Takes the next event's record off a run of records, skipping those that are not events.
bool dt_events_next(dt_bytes *records, dt_bytes *record);
// Reads no more than the type, `seq`, `at` and `opens`: for indexing and for filtering by type.
bool dt_event_peek(dt_bytes record, dt_event *event);
bool dt_event_decode(dt_bytes record, dt_event *event);
void dt_event_copy_without_custom(dt_buffer *out, dt_bytes record);
bool dt_entry_decode(dt_bytes encoded, dt_entry *entry);
bool dt_placing_decode(dt_bytes encoded, dt_placing *out);

// The objects and live runs of a world at one moment. It stays valid when the world changes or is
// destroyed, and costs 48 bytes an object.
typedef struct dt_capture dt_capture;

void dt_capture_destroy(dt_capture *capture);
size_t dt_capture_object_count(const dt_capture *capture);
void dt_capture_object(const dt_capture *capture, size_t index, dt_entry *entry);
// They rise with the index.
uint32_t dt_capture_handle(const dt_capture *capture, size_t index);
dt_bytes dt_capture_id(const dt_capture *capture, size_t index);
size_t dt_capture_run_count(const dt_capture *capture);
// `object_tags` are those of the run's object.
void dt_capture_run(const dt_capture *capture, size_t index, dt_run_view *run,
                    dt_bytes *object_tags, bool *is_concealed);

// What a world was made from. Without an id, it was made from no level.
typedef struct dt_level_link {
    dt_bytes id;
    int64_t revision;
    dt_bytes own_settings; // Those that replace the level's.
} dt_level_link;

#endif
