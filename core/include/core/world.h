// A world: a request and a time go in; a result and records come out.
//
// Nothing here reads a clock or does I/O. Every change is appended, as records, to the world's log
// buffer, which the host takes and flushes. If memory runs out the world is `broken`: the host
// drops it and loads it again. Whatever a view borrows is good until the world next changes.
#ifndef DT_CORE_WORLD_H
#define DT_CORE_WORLD_H

#include "core/backlog.h"
#include "core/design.h"
#include "core/focus.h"
#include "core/limits.h"
#include "core/views.h"

typedef struct dt_world dt_world;
typedef struct dt_object dt_object;

#define DT_NEVER INT64_MAX

// What the worlds of one process share. It outlives them.
typedef struct dt_commons {
    const dt_limits *limits;
    uint64_t hash_seed;    // Random, so that callers cannot choose ids that collide.
    int64_t receipt_bytes; // In use, over all worlds.
    int64_t unix_ms;       // The time of day, which the host sets before each turn.
    // A number that nobody can foresee, for each roll in a world that has no seed.
    bool (*draw)(struct dt_commons *commons, uint64_t *number);
} dt_commons;

// NULL if memory ran out. The world does not exist until it is loaded or given a document.
dt_world *dt_world_create(dt_commons *commons);
void dt_world_destroy(dt_world *world);
// The same, a part at a time. After the first call nothing else may be done with the world.
dt_progress dt_world_demolish(dt_world *world);
bool dt_world_is_broken(const dt_world *world);
// Why, in a few words for the log.
const char *dt_world_breakage(const dt_world *world);
bool dt_world_exists(const dt_world *world);

// Deciding

// The event records of a stretch of history, oldest first.
typedef struct dt_past {
    const dt_bytes *events;
    size_t count;
} dt_past;

typedef struct dt_request {
    dt_op op;
    bool trusted;   // From a server, not from a player or a viewer.
    bool is_player; // So `viewDistance` and `secret` hold for it.
    dt_bytes bag;
    dt_request_fields fields; // Unpacked from `bag`; for a player, `actor` is the token's.
    // For a new consumer: the trades since its cursor. NULL if history falls short.
    const dt_past *missed;
} dt_request;

typedef struct dt_actor_view {
    dt_bytes id;
    dt_bytes tags;
    dt_bytes counts;  // The amounts of those that it holds more than once.
    dt_bytes carried; // A list of objects' ids.
    bool has_pose;
    dt_pose pose;
} dt_actor_view;

typedef struct dt_result {
    dt_outcome outcome;
    dt_reason reason;
    dt_reason cause;
    dt_bytes text;
    int64_t retry_after_ms;
    int64_t place;
    dt_trade trade;
    bool repeat;
    bool created;
    bool kept_authored_payload; // A variant's or an override's payload was of another family.
    bool is_wrong_code;         // The one refusal of a press that changes something.
    bool has_run;
    dt_run_view run; // For a spawn that was paid for, it has only the payment's id.
    const dt_object *object;
    const dt_actor_view *actor;
    const dt_focus *focus;
} dt_result;

// Runs one request as one transaction, at the world's present time. False, with `problem` filled
// in and nothing changed, if the request is wrong; a refusal is a result.
bool dt_world_decide(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem);

// Fires up to `timers_max` due timers, each as a transaction at its own deadline, and once none is
// due moves a real clock to `now_ms`. A manual clock moves to where the last `advance` sent it.
dt_progress dt_world_catch_up(dt_world *world, int64_t now_ms, size_t timers_max);
// Moves a real clock on without firing anything. The timers that it passes fire late, in order.
void dt_world_skip_to(dt_world *world, int64_t now_ms);
// The world time at which dt_world_catch_up next has work, or DT_NEVER.
int64_t dt_world_next_deadline(const dt_world *world);

// Documents

typedef struct dt_applier dt_applier;

typedef enum dt_apply_mode {
    DT_APPLY_MERGE,
    DT_APPLY_PRUNE,
    DT_APPLY_FILE, // As prune, but not at all if it is the file that was last applied.
} dt_apply_mode;

enum { DT_CHANGED_IDS_MAX = 100 };

typedef struct dt_changed_objects {
    size_t count;
    dt_buffer ids; // A list of the first few.
} dt_changed_objects;

typedef struct dt_changes {
    dt_changed_objects added, redefined, removed;
    bool settings; // Or the world's `custom` or `public`.
    bool presets, blockers, meshes;
} dt_changes;

// Whether a document that is applied so removes what it omits.
bool dt_apply_prunes(const dt_world *world, dt_apply_mode mode);
// Starts to apply a document's bag, which the reader has checked against this world and which
// must outlive the applier. Until it is done, nothing else may change the world. NULL if memory
// ran out.
dt_applier *dt_applier_create(dt_world *world, dt_bytes document, dt_apply_mode mode);
// Sets `problem->error`. With an error it is done, and nothing has changed.
dt_progress dt_applier_step(dt_applier *applier, dt_problem *problem);
// Once it is done: whether the file was passed over as unchanged,
bool dt_applier_was_repeat(const dt_applier *applier);
// and a bag of the ids that it removed, each under the DT_DOCUMENT_* tag of its list.
dt_bytes dt_applier_removals(const dt_applier *applier);
const dt_changes *dt_applier_changes(const dt_applier *applier);
// Logs the event `world`, if the document changed what that is about. The last release lacks it.
void dt_applier_announce(dt_applier *applier);
void dt_applier_destroy(dt_applier *applier);

// A walk through a world's collections.
typedef struct dt_walk {
    const dt_world *world;
    void (*put)(struct dt_walk *walk, uint32_t type, const void *record);
    void *context;
    bool is_checkpoint;
    size_t row;
    size_t index;
    int64_t seq;
    const dt_link *link;
} dt_walk;

// A copy of a world, to try a document on. Zero starts it; the world must not change meanwhile.
typedef struct dt_rehearsal {
    dt_walk walk;
    dt_world *copy; // The caller's to destroy. NULL or broken if memory ran out.
} dt_rehearsal;

dt_progress dt_rehearsal_prepare(const dt_world *world, dt_rehearsal *rehearsal);

// The world as a document. Zero starts it; the world must not change meanwhile.
typedef struct dt_export {
    bool is_for_last_release; // It leaves out the fields that are new.
    uint32_t section;         // The DT_DOCUMENT_* tag of the list that the last item belongs to.
    const dt_world *world;
    int64_t rolls; // Once it is prepared.
    dt_walk walk;
    size_t pass;    // Of dt_export_prepare.
    dt_world *copy; // With the runs cancelled and the areas left, if that changes anything.
} dt_export;

// Call it first, until it is done. If memory runs out, `item` is marked as failed.
dt_progress dt_export_prepare(const dt_world *world, dt_export *export, dt_buffer *item);
// Replaces `item` with the next item of the document's lists.
bool dt_export_next(const dt_world *world, dt_export *export, dt_buffer *item);
// Call it last, until it is done, also for a walk that was broken off. It does not need the world.
dt_progress dt_export_end(dt_export *export);

// Reading

typedef struct dt_world_view {
    int64_t now;
    dt_stamp cursor;
    size_t object_count;
    size_t destroyed_count;
    size_t actor_count;
    size_t run_count;
    size_t timer_count;
    size_t heartbeat_count; // Actors with whom something happens if they send no pose.
    size_t consumer_count;
    size_t backlog; // The most that any consumer has not acknowledged.
    bool is_closed;
    const dt_settings *settings;
    dt_bytes settings_bag;
    double scale;
    dt_bytes custom;
    dt_bytes public_json;
    const dt_presets *presets;
} dt_world_view;

dt_world_view dt_world_describe(const dt_world *world);
int64_t dt_world_now(const dt_world *world);
dt_stamp dt_world_cursor(const dt_world *world);
// Tells this world from any earlier or later one with the same id. Never 0.
uint64_t dt_world_life(const dt_world *world);
// Tells the world from what it was before any document that changed it, and from its other lives.
// 0 if it does not exist.
uint64_t dt_world_edition(const dt_world *world);
const dt_settings *dt_world_settings(const dt_world *world);
// Whether any actor's pose would still be known at that time.
bool dt_world_knows_a_pose(const dt_world *world, int64_t now_ms);
// Whether the cursor is a position in this world's own history, however old.
bool dt_world_owns_cursor(const dt_world *world, dt_stamp cursor);
// NULL if memory ran out.
dt_capture *dt_world_capture(const dt_world *world);

// The objects that have one of the ids or one of the tags, or else those in `objects`, and the runs
// that `has_run` accepts.
typedef struct dt_subset {
    const dt_bytes *ids;
    size_t id_count;
    const dt_bytes *tags;
    size_t tag_count;
    bool (*has_run)(const void *context, const dt_run_view *run, dt_bytes object_tags);
    const void *context;
    const dt_object *const *objects;
    size_t object_count;
    bool is_for_player; // Then a secret brings no ancestors.
} dt_subset;

// No fewer than its objects: one that is chosen twice counts twice.
size_t dt_world_subset_size(const dt_world *world, const dt_subset *subset);
// It looks at no other object. NULL if memory ran out.
dt_capture *dt_world_capture_subset(const dt_world *world, const dt_subset *subset);

const dt_object *dt_world_object(const dt_world *world, dt_bytes id);
// The object whose id comes next in byte order, or NULL. With no id, the first.
const dt_object *dt_world_object_after(const dt_world *world, dt_bytes id);
// The same among those with the tag.
const dt_object *dt_world_tagged_after(const dt_world *world, dt_bytes tag, dt_bytes id);
bool dt_world_is_destroyed(const dt_world *world, dt_bytes id);
bool dt_world_has_tag(const dt_world *world, dt_bytes object_tag);

dt_bytes dt_object_id(const dt_object *object);
const dt_state *dt_object_state(const dt_object *object);
const dt_design *dt_object_design(const dt_object *object);
dt_origin dt_object_origin(const dt_object *object);
void dt_object_entry(const dt_object *object, dt_entry *entry);
// Whether it, or one of its ancestors, is secret and disabled. NULL is not.
bool dt_object_is_concealed(const dt_object *object);
// These two are as they are now, or none.
dt_bytes dt_object_parent(const dt_object *object);
dt_bytes dt_object_carrier(const dt_object *object);
// Whether it was authored with these values, as a bag has them. A redefinition that keeps them
// leaves it where it is.
bool dt_object_is_authored_at(const dt_object *object, dt_bytes position, dt_bytes rotation,
                              dt_bytes parent);
// The parent that an object which is created from this bag starts with, or none.
dt_bytes dt_first_parent(dt_bytes bag);
// The object's children, one by one. With no `last`, the first.
const dt_object *dt_world_next_child(const dt_world *world, dt_bytes parent, const dt_object *last);
bool dt_world_has_blocker_on(const dt_world *world, dt_bytes parent);
// Appends the object's bag as it was authored, less the fields that count only at creation.
void dt_object_authored(const dt_object *object, dt_buffer *out);
bool dt_object_command_is_enabled(const dt_object *object, dt_bytes command);
// Whether the command is hidden from the actor, who may be none.
bool dt_world_hides_command(const dt_world *world, const dt_object *object,
                            const dt_command *command, dt_bytes actor);

// Where a consumer stands. False if there is no such consumer.
bool dt_world_consumer(const dt_world *world, dt_bytes name, int64_t *seq, size_t *backlog);
// The record of the first event with a trade after `seq` that a consumer still needs.
bool dt_world_grant_after(const dt_world *world, int64_t seq, dt_bytes *record);

// `now_ms` is the world's time at this moment.
dt_backlog dt_world_backlog(const dt_world *world, int64_t now_ms);

// The time of day until which the actor's tokens are revoked, or 0.
int64_t dt_world_revoked_ms(const dt_world *world, dt_bytes actor);

// `issued_ms` is 0 for a token that does not say.
static inline bool dt_world_has_revoked(const dt_world *world, dt_bytes actor, int64_t issued_ms) {
    int64_t revoked_ms = actor.size ? dt_world_revoked_ms(world, actor) : 0;
    return revoked_ms && issued_ms <= revoked_ms;
}

// Counted since the world was loaded.
typedef struct dt_stats {
    int64_t presses, commits, cancels, refusals, repeats;
    int64_t grants, audited; // Commits with items, and those for the audit trail.
    int64_t lost_runs, revocations;
    int64_t refusals_by_reason[DT_REASONS_COUNT];
    int64_t taken, already_taken, resolved, respawned, disabled, destroyed, healed;
    int64_t focus_calls, gathers, focus_changes;
    int64_t dropped_effects, dropped_delays; // Past --max-effect-steps, and past --max-timers.
    int64_t dropped_entries; // Into areas: past --max-actor-areas, or with no room for effects.
} dt_stats;

const dt_stats *dt_world_stats(const dt_world *world);

// The log

// The records since the host last emptied this buffer: whole transactions only.
dt_buffer *dt_world_log(dt_world *world);

// Applies the first record of `records` and takes it off. Loading starts at a checkpoint's first
// record, or at the world's first. One that is a lot of work stays, until further calls have done
// it all. False if the record is damaged or memory ran out.
bool dt_world_replay(dt_world *world, dt_bytes *records);

// Instead of a term: the world is a copy that goes on replaying what its owner logs, to serve
// snapshots. It keeps no receipts and no meshes. Call it with `is_loaded` false first, and true
// once it has replayed the whole checkpoint.
void dt_world_be_replica(dt_world *world, bool is_loaded);

// Whether it has runs or poses, which a restart would lose.
bool dt_world_needs_handover(const dt_world *world, int64_t now_ms);
// Logs the time, and writes what the log lacks. Nothing more may happen in the world.
void dt_world_hand_over(dt_world *world, dt_buffer *handover);

// What was written at the very end of the log. Zero is none.
typedef struct dt_handover {
    dt_bytes bytes;
    int64_t age_ms;
} dt_handover;

// Starts an ownership under a random id, at world time `now_ms`. Unless the handover is fresh, it
// cancels the runs whose release may have been missed. dt_world_catch_up then fires what fell due.
void dt_world_begin_term(dt_world *world, uint64_t random, int64_t now_ms, dt_handover handover);

// A checkpoint states everything in the log again, a piece at a time, while the world goes on
// changing. Once its last piece is durable, the log from its first record is enough to load the
// world. It must begin on an empty log buffer, so that it starts a row.
void dt_world_begin_checkpoint(dt_world *world);
dt_progress dt_world_continue_checkpoint(dt_world *world, size_t bytes);
// Roughly the bytes that a checkpoint would take.
size_t dt_world_weight(const dt_world *world);

#endif
