// The records of a world's log. Each holds absolute values, so applying one twice does no harm.
// In the log a record is one field of a bag: its type is the tag, and its own bag the bytes.
#ifndef DT_SCHEMA_RECORDS_H
#define DT_SCHEMA_RECORDS_H

#include "core/views.h"

// The collections, in the order in which a checkpoint states them: what is referred to comes first.
// A row has the record type's stored number, its name, and the collection's. A REGISTRY also gets a
// dt_registry of that name in the world.
// clang-format off
#define DT_COLLECTIONS(REGISTRY, OTHER) \
    OTHER(2, COUNTERS, counters) OTHER(3, TERM, terms) OTHER(4, SETTINGS, settings) \
    OTHER(70, LEVEL_LINK, level_link) \
    REGISTRY(16, CONSUMER, consumers) OTHER(5, PRESET, presets) REGISTRY(30, MESH, meshes) \
    REGISTRY(6, BLOCKER, blockers) REGISTRY(31, DESTROYED_BLOCKER, destroyed_blockers) \
    REGISTRY(11, DESTROYED, destroyed) OTHER(7, DESIGN, designs) OTHER(8, OBJECT, objects) \
    OTHER(40, PLACEMENT, placements) \
    OTHER(9, COMMANDS, commands) OTHER(10, REMOVAL, removals) REGISTRY(12, ACTOR, actors) \
    REGISTRY(13, RUN, runs) REGISTRY(14, TIMER, timers) REGISTRY(15, EXPIRING, expiring) \
    OTHER(17, GRANT, grants) REGISTRY(18, ONCE, once_ids) \
    REGISTRY(50, OCCUPANT, occupants) OTHER(60, CLOSURE, closure) \
    REGISTRY(61, REVOCATION, revocations)

#define DT_RECORD_TYPE(number, type, name) DT_RECORD_##type = (number),
typedef enum dt_record_type { DT_RECORD_EVENT = 1, DT_COLLECTIONS(DT_RECORD_TYPE, DT_RECORD_TYPE) } dt_record_type;
// clang-format on

// Room for a record of any type.
typedef union dt_any_record {
    dt_event event;
    char bytes[768];
} dt_any_record;

enum { DT_HANDLE_COUNT_MAX = 1 << 24 };

typedef struct dt_counters {
    int64_t now;
    int64_t seq;
    int64_t runs;
    int64_t deadlines;
    int64_t designs;
    uint64_t life;      // Follows from the first term, and outlasts the memory of it.
    int64_t resumed_at; // When the term began. Ahead of `now` while the world catches up.
    int64_t downtime;   // In all. It does not count against what is remembered for a while.
    int64_t rolls;      // That a seed has served.
    uint64_t edition;   // Set anew by each later document that changes something.
} dt_counters;

typedef struct dt_term {
    uint64_t id;
    int64_t seq; // The position at which it began.
} dt_term;

typedef struct dt_settings_record {
    dt_bytes settings;
    dt_bytes custom;
    dt_bytes public_json;
    uint64_t file_hash; // Of the file last applied; DT_NO_FILE if none was, and 0 if not known.
} dt_settings_record;

enum { DT_NO_FILE = 1 };

// Why an object is disabled. Format 1 does not say.
enum { DT_ABSENT_SWITCHED_OFF = 1, DT_ABSENT_TAKEN = 2, DT_ABSENT_UNEXPLAINED = 4 };

// The side of a door or a toggle that a run commits to.
typedef enum dt_heading {
    DT_HEADING_NONE,
    DT_HEADING_OFF,
    DT_HEADING_ON,
    DT_HEADINGS_COUNT
} dt_heading;

// A preset, a blocker or a destroyed id.
typedef struct dt_named_record {
    dt_bytes id;
    dt_bytes content;
    bool removed;
} dt_named_record;

// A mesh is too large for one step, so it is stated in pieces, in order. The last puts it in use.
typedef struct dt_mesh_record {
    dt_bytes id;
    uint64_t fingerprint;
    int64_t json_bytes;
    uint32_t vertex_count;
    uint32_t triangle_count;
    int64_t offset; // Of `triples` in the vertices and the triangles that follow them.
    dt_bytes triples;
    bool removed;
    bool is_shared; // It is the one with this id in the world's level, and has no pieces.
} dt_mesh_record;

// An actor's tags, and the amounts of those that it holds more than once.
typedef struct dt_holdings {
    dt_bytes tags;
    dt_bytes counts;
} dt_holdings;

typedef struct dt_actor_record {
    dt_bytes id;
    dt_holdings holdings;
} dt_actor_record;

typedef struct dt_design_record {
    int64_t number;
    dt_bytes authored;
    dt_bytes resolved;
    double scale;
} dt_design_record;

typedef struct dt_object_record {
    uint32_t handle;
    dt_origin origin;
    dt_bytes id;
    dt_bytes own; // The name, position and facing that it does not take from a preset.
    int64_t design;
    dt_state state;
    uint32_t absence;
    bool listed; // A document has named it, and so would bring it back.
} dt_object_record;

// The state of an object's commands; also, with only the handle, the object's removal.
typedef struct dt_commands_record {
    uint32_t handle;
    dt_bytes disabled_commands;
    dt_bytes progress; // A list of dt_progress_record.
} dt_commands_record;

// Where an object has been moved to. With only the handle, it is as it was authored.
typedef struct dt_placement_record {
    uint32_t handle;
    bool is_moved;
    bool is_watched; // Its carrier's pose was known at the pickup, so it falls if that expires.
    dt_bytes parent;
    dt_bytes carrier;      // Then it has no parent, and `to` is where it was picked up.
    dt_transform from, to; // In the parent's frame.
    int64_t start, end;    // 0, as `from` is, if the move took no time.
} dt_placement_record;

typedef struct dt_progress_record {
    dt_bytes command;
    int64_t progress_ms;
    int64_t at;
    int64_t rate;
} dt_progress_record;

// A run whose stage is `ended` is removed.
typedef struct dt_run_record {
    dt_run_view view; // Less the place and the three bags, which follow from the rest.
    dt_bytes object_tags;
    dt_bytes params;     // Its command as resolved for the actor.
    dt_bytes actor_tags; // Given for this run only.
    int64_t due;         // When its stage ends or times out; 0 for never.
    int64_t order;
    int64_t payload_start;
    int64_t held_since;   // For co-op: its place in the order of deadlines when it took hold.
    int64_t matched_code; // Which of the codes in its conditions the input was, from 1; or 0.
    dt_scope claim_scope;
    dt_heading heading;
    bool claims; // Not under a shared claim.
    bool started;
    bool arrived;
    bool detached; // Its object was removed while it was finishing.
    bool is_touch; // Entering the area began it, so reach is never in question.
} dt_run_record;

typedef struct dt_timer_key {
    dt_timer_kind kind;
    dt_bytes object;
    dt_bytes scope; // A point, a command, or a delayed effect's bag.
    dt_bytes actor;
    int64_t firing;     // Tells apart the waits of an effect that adds up. Otherwise 0.
    bool is_actor_away; // It has disconnected since the wait began. This tells no timers apart.
} dt_timer_key;

typedef struct dt_timer_record {
    dt_timer_key key;
    int64_t due;
    int64_t order; // 0 retires it.
} dt_timer_record;

typedef struct dt_expiring_record {
    dt_bytes key;
    dt_bytes value;
    int64_t expires;
} dt_expiring_record;

// The value of a receipt's expiring entry.
typedef struct dt_receipt {
    uint64_t fingerprint;
    dt_outcome outcome; // None for a press that was cancelled before it came.
    dt_reason reason;
    dt_reason cause;
    dt_stamp run;
    int64_t at;
    dt_bytes command;
    dt_trade trade;
    dt_bytes text;
    int64_t place;
    bool created;
} dt_receipt;

typedef struct dt_consumer_record {
    dt_bytes name;
    int64_t seq;
    bool removed;
    bool listed; // The world's document made it.
} dt_consumer_record;

// The id of a spawn that may happen only once.
typedef struct dt_once_record {
    dt_bytes id;
    dt_bytes payer;
    int64_t expires; // In uptime.
} dt_once_record;

// An actor inside an object's area.
typedef struct dt_occupant_record {
    uint32_t handle;
    dt_bytes actor;
    int64_t order;      // Of its entry, among deadlines; 0 when it leaves.
    bool is_counted;    // In a zone's word.
    bool has_committed; // By a touch, since it entered.
} dt_occupant_record;

typedef struct dt_closure_record {
    bool is_closed;
} dt_closure_record;

typedef struct dt_revocation_record {
    dt_bytes actor;
    int64_t unix_ms; // Tokens that were issued until then are refused.
} dt_revocation_record;

typedef struct dt_grant_record {
    int64_t seq;
    dt_bytes event;
} dt_grant_record;

// The tags of an event. They are grouped so that each type writes a few runs of them.
enum {
    DT_EVENT_TAG_TYPE = 1,
    DT_EVENT_TAG_SEQ,
    DT_EVENT_TAG_AT,
    DT_EVENT_TAG_OPENS,
    DT_EVENT_TAG_OBJECT,
    DT_EVENT_TAG_OBJECT_TAGS,
    DT_EVENT_TAG_VALUE,
    DT_EVENT_TAG_STATE_LAST = 14,
    DT_EVENT_TAG_ITEM,
    DT_EVENT_TAG_PARTICIPANTS,
    DT_EVENT_TAG_PUBLIC,
    DT_EVENT_TAG_RUN_FIRST,
    DT_EVENT_TAG_ACTOR = 20,
    DT_EVENT_TAG_INSTANT_RUN_LAST = 25,
    DT_EVENT_TAG_RUN_LAST = 46,
    DT_EVENT_TAG_ABSENCE,
    DT_EVENT_TAG_ITEMS,
    DT_EVENT_TAG_COST,
    DT_EVENT_TAG_CUSTOM,
    DT_EVENT_TAG_COUNTS,
    DT_EVENT_TAG_UNIX_MS = 56,
    DT_EVENT_TAG_AUDIT_MS,
    DT_EVENT_TAG_TAGS = 63,
    DT_EVENT_TAG_KIN_IDS = 80,
    DT_EVENT_TAG_KIN_TAGS,
    DT_EVENT_TAG_CONCEALED = 90,
    DT_EVENT_TAG_WAS_CONCEALED,
    DT_EVENT_TAG_SECRET_KIN_IDS,
    DT_EVENT_TAG_SECRET_KIN_TAGS,
};

extern const dt_layout dt_event_layout, dt_counters_layout, dt_term_layout, dt_settings_layout,
    dt_preset_layout, dt_blocker_layout, dt_named_layout, dt_design_layout, dt_object_layout,
    dt_commands_layout, dt_progress_layout, dt_run_layout, dt_timer_layout, dt_expiring_layout,
    dt_receipt_layout, dt_actor_layout, dt_once_layout, dt_consumer_layout, dt_grant_layout;
extern const dt_layout dt_placement_layout, dt_placing_layout, dt_mesh_layout, dt_occupant_layout;
extern const dt_layout dt_closure_layout, dt_revocation_layout, dt_level_link_layout;

// The fields that every event starts with.
void dt_event_head_write(dt_buffer *out, const dt_event *head);
void dt_state_event_write(dt_buffer *out, const dt_event *change);
// The whole record, as dt_restate would write it.
void dt_actor_record_write(dt_buffer *log, const dt_actor_record *record);
// A run's part of an event's bag. On its own, that is also how an ended run is kept.
void dt_run_view_write(dt_buffer *out, const dt_run_view *view, dt_bytes object_tags);
void dt_entry_write(dt_buffer *out, const dt_entry *entry);

#endif
