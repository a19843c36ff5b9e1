// A world's contents. Only a collection's `apply` changes what is stored.
#ifndef DT_STATE_WORLD_H
#define DT_STATE_WORLD_H

#include "core/level.h"
#include "core/ranking.h"
#include "scene/grid.h"
#include "schema/records.h"

// A copy of some bytes that can be discarded while views still borrow it.
typedef struct dt_block {
    dt_node node;
    size_t size;
    char data[];
} dt_block;

typedef struct dt_shared_design {
    dt_node by_content;
    dt_node by_number;
    dt_link link;
    dt_design *design;
    int64_t number;
    int64_t logged_in;         // The checkpoint since which the log has held it.
    size_t objects;            // It is in the world's tables while any use it,
    size_t references;         // and in memory while the tables or any spec do.
    uint32_t triggers;         // A bit for each dt_trigger that the object's own effects have.
    size_t reaction_tag_bytes; // Its reactions add at most this much JSON to an actor's tags.
    int64_t entry_bytes;       // The limit, for a capture that outlives the world.
    dt_bytes authored;
} dt_shared_design;

// What an object is, as against how it stands. It never changes, so captures share it.
typedef struct dt_spec {
    dt_shared_design *shared;
    uint32_t references;
    uint16_t own_size;
    uint16_t position_at; // Where in `storage` its own position is; 0 if it has none of its own.
    uint8_t id_size;
    bool has_position;
    bool has_rotation;
    char storage[]; // The id, then the `own` bag.
} dt_spec;

typedef struct dt_timer dt_timer;

// The kinds of timer that an object has at most one of, not counting actors' own cooldowns.
enum { DT_OWN_TIMER_KINDS = DT_TIMER_AUTO_LOCK + 1 };

// What only an object in use needs.
typedef struct dt_activity {
    dt_list runs; // By number, which is the order of the queue.
    dt_list timers;
    dt_timer *own_timers[DT_OWN_TIMER_KINDS];
    size_t scoped_cooldowns;
    dt_block *disabled_commands;
    dt_block *progress;
    struct dt_watches *watches; // While its auto-close is parked.
    struct dt_placement *placement;
} dt_activity;

struct dt_object {
    dt_node node;
    dt_spec *spec;
    dt_activity *activity;
    dt_state state;    // As of the last transaction.
    int32_t value;     // As the running transaction has left it so far,
    uint32_t dirty_at; // with its place, from 1, among the objects that it changed.
    uint32_t handle;
    uint8_t member_count;
    uint8_t origin;
    uint8_t
        absence; // DT_ABSENT_*, as the running transaction has left it. With none it is enabled.
    bool listed;
    dt_branches branches;
    // In the groups of its tags, then in the grid. Most objects are in one, which they hold here.
    union {
        dt_member only;
        dt_member *several;
    } members;
};

static inline dt_member *dt_members_of(dt_object *object) {
    return object->member_count > 1 ? object->members.several : &object->members.only;
}

dt_vector dt_spec_position(const dt_spec *spec);

// An actor's pose and focus, which are never stored.
typedef struct dt_presence {
    dt_link link;
    struct dt_actor *actor;
    dt_pose pose;
    int64_t at;
    bool is_players_own;
    dt_focus_state *focus;
    struct dt_ride *ride; // If the pose has a parent. `pose` is the world's in any case.
} dt_presence;

typedef struct dt_run dt_run;

typedef struct dt_actor {
    dt_named named;
    dt_block *tags;
    dt_block *counts;
    dt_run *run;
    dt_list timers;
    dt_presence *presence;
} dt_actor;

// How an approach is going. Never logged: a restart cancels it.
typedef struct dt_approach_progress {
    bool seen;
    double best_gap;
    double best_angle;
    double speed;
    int64_t progress_at;
    bool has_arrival;  // The actor stood at `arrival` when it arrived,
    bool was_judged;   // and that pose was the reason.
    dt_vector arrival; // In the frame in which the object was authored.
} dt_approach_progress;

struct dt_run {
    dt_node node;
    dt_link link;
    dt_link object_link;
    dt_deadline deadline;
    dt_object *object; // NULL once it has ended or is detached.
    dt_actor *actor;
    dt_block *storage;
    dt_run_record stored;
    dt_definition params;
    dt_approach_progress approach;
    // These are never logged.
    bool began_unseen; // Its press had no pose.
    bool is_retagged;  // The running transaction has changed its actor's tags.
    bool has_own_eye;  // A player pressed from `own_eye`, and the server has sent no pose since.
    dt_vector own_eye;
    char shown_approach[96]; // Its bag in the world's frame, if the object has a placement.
    // For the call that made it commit: the run that `committed` named, and the trade.
    const dt_run *leader;
    dt_trade trade;
};

struct dt_timer {
    dt_node node;
    dt_link link;
    dt_link object_link;
    dt_link actor_link;
    dt_deadline deadline;
    dt_object *object; // NULL for a delayed effect on others, which outlives its source.
    dt_actor *actor;
    dt_timer_key key;
};

// Something to remember for a while: a receipt, an ended run, a destroyed id.
typedef struct dt_expiring {
    dt_node node;
    dt_link link;
    int64_t expires; // In uptime.
    uint32_t value_size;
    uint16_t key_size;
    uint16_t logged_in; // The low bits of the checkpoint since which the log has held it.
    char storage[];
} dt_expiring;

typedef struct dt_consumer {
    dt_named named;
    int64_t seq;
    bool listed;
} dt_consumer;

typedef struct dt_once_id {
    dt_named named;
    dt_deadline expiry; // In uptime.
    dt_member payer;    // In the group of the actor who paid, if one did.
} dt_once_id;

typedef struct dt_revocation {
    dt_named named;
    int64_t unix_ms;
} dt_revocation;

typedef struct dt_grant {
    int64_t seq;
    dt_block *event;
} dt_grant;

typedef struct dt_transaction {
    bool has_event;
    bool has_instigators; // Otherwise `instigators` is stale. Beside `has_event`, one store clears
                          // both.
    bool is_silent;       // A new world's objects need no events: nobody can be listening.
    dt_buffer dirty;      // dt_dirty
    dt_buffer worklist;   // Places in `dirty`.
    size_t worked;
    dt_buffer instigators; // The runs that have fired effects, for those on `changed`.
    dt_buffer late_events; // Bags that wait to follow the state events.
} dt_transaction;

// Where the running transaction's effects stand.
typedef struct dt_chain {
    int64_t steps;      // Of --max-effect-steps. With none, the rest is empty.
    dt_buffer targets;  // dt_object *: those of the action in hand.
    dt_buffer removals; // dt_object *: those that go when the transaction ends.
    dt_buffer pending;  // The firings that have effects left, as a stack.
    dt_buffer firings;  // All so far, as a tree. They are numbered from 1.
    uint32_t cause;     // The firing that led to the effect in hand, or 0.
    uint32_t marked;    // This firing's object, and those of its ancestors,
    dt_buffer is_deaf;  // are marked here, by handle.
    dt_bytes absentee;  // The actor of the delay that began it, if that has disconnected since.
} dt_chain;

// The actions that have just gone through a large group, and the objects written since. Never
// stored: it only saves work.
typedef struct dt_sweeps {
    dt_registry by_action;
    dt_buffer writes; // uint32_t handles
    int64_t at;
} dt_sweeps;

// An actor's holdings while they are being changed.
typedef struct dt_draft {
    dt_buffer tags, counts;
} dt_draft;

// A cell of the objects' grid is about twice the default gather radius, so a gather looks at eight
// or so. Only objects with a markerRange are in wide ones.
enum { DT_CELL_CM = 1000, DT_WIDE_CELL_CM = 2 * DT_CELL_CM };

// A focus call's answer and working space.
typedef struct dt_focus_space {
    dt_focus focus;
    dt_buffer met, contenders, explanations, visible, prompts;
} dt_focus_space;

#define DT_FOCUS_BUFFERS(space) \
    &(space)->met, &(space)->contenders, &(space)->explanations, &(space)->visible, \
        &(space)->prompts

#define DT_REGISTRY_MEMBER(number, type, name) dt_registry name;
#define DT_NO_MEMBER(number, type, name)

struct dt_world {
    dt_commons *commons;
    const dt_limits *limits;
    const char *broken_invariant;
    bool broken;
    bool exists;
    bool is_closed;
    bool loading;
    bool is_replica;
    bool has_past_runs;
    dt_counters counters;
    int64_t advance_to;   // Where a manual clock is going,
    int64_t advance_left; // and how many more timers it may fire on the way.
    dt_buffer terms;      // dt_term, oldest first
    uint64_t term;

    dt_block *settings_bag, *custom, *public_json;
    uint64_t file_hash;
    dt_settings settings;
    double scale;
    dt_presets presets;
    struct {
        dt_block *id, *own_settings;
        int64_t revision;
        dt_level *content; // After a load, only if the world shares a mesh with it.
        bool has_changed;  // For dt_world_take_revision_change.
    } level;

    DT_COLLECTIONS(DT_REGISTRY_MEMBER, DT_NO_MEMBER)
    dt_table designs_by_content, designs_by_number;
    dt_list designs;
    size_t reaction_tag_bytes; // The sum over the designs.
    dt_table objects;
    uint32_t object_tree;
    dt_buffer slots;        // dt_object *, by handle
    dt_buffer free_handles; // uint32_t
    dt_registry tag_groups;
    dt_registry watchers; // By an object's id: the doors whose auto-close waits for it to change.
    dt_grid object_grid;
    // A bit for the handle of each object with no position, and for some others.
    dt_buffer unplaced;
    // The objects that have a placement, and so are not in the grid.
    struct dt_bounds_node *placed_trees[2]; // The still, and the restless, which views watch.
    dt_registry children, mounts, riders;   // Objects, blockers and actors, by their parent's id.
    dt_registry loads;                      // Objects, by their carrier's id.
    struct dt_bounds_node *blocker_tree;
    dt_registry mesh_users; // Groups of blockers, by the id of the mesh that they name.
    struct dt_stored_mesh *mesh_in_work; // Its last piece has come, and it is not yet in use.

    dt_list presences; // Oldest pose first.
    dt_registry heartbeats;
    dt_heap heartbeat_expiries;
    dt_registry areas;
    struct dt_bounds_node *area_tree;
    dt_heap area_reviews;
    bool is_reviewing_area;
    dt_heap run_deadlines;
    dt_heap timer_deadlines;
    int64_t expiring_bytes;
    dt_buffer grants; // dt_grant, by seq, from `first_grant`
    size_t first_grant;
    dt_heap once_expiries;
    dt_registry once_payers;

    dt_buffer log;
    dt_transaction transaction;
    dt_chain chain;
    dt_sweeps sweeps;
    dt_draft draft;
    int64_t checkpoint_number;
    dt_walk checkpoint;
    dt_node *deferred_nodes;   // Freed when the next transaction begins, so that rules and results
    dt_node *deferred_objects; // can hold what the last one removed.
    size_t content_bytes;      // Of designs, objects, tags, blockers and grants, for the weight.
    dt_buffer scratch;         // For one function's own use, between calls to others.
    dt_focus_space focus_space;
    dt_actor_view actor_view;
    dt_buffer carried; // For that view.
    dt_stats stats;
};

// A buffer as an array.
#define DT_ARRAY(buffer, type) ((type *)(void *)(buffer).data)
#define DT_LENGTH(buffer, type) ((buffer).size / sizeof(type))

// Returns `ok`, and breaks the world if it is false.
static inline bool dt_expect(dt_world *world, bool ok) {
    world->broken |= !ok;
    return ok;
}

// For what must hold, or wrong state would reach the disk. If it does not, the world is broken, and
// the host drops it with all that it has not flushed.
#define DT_INVARIANT(world, holds) dt_insist(world, holds, "this did not hold: " #holds)

static inline bool dt_insist(dt_world *world, bool holds, const char *invariant) {
    if (!holds && !world->broken) {
        world->broken_invariant = invariant;
    }
    return dt_expect(world, holds);
}

static inline void dt_raise(int64_t *counter, int64_t value) {
    if (*counter < value) {
        *counter = value;
    }
}

static inline int64_t dt_now(const dt_world *world) {
    return world->counters.now;
}

// Later than dt_now while the world catches up on downtime.
static inline int64_t dt_present(const dt_world *world) {
    return world->counters.resumed_at > dt_now(world) ? world->counters.resumed_at : dt_now(world);
}

// The time for which callers could reach the world.
static inline int64_t dt_uptime(const dt_world *world) {
    return dt_present(world) - world->counters.downtime;
}

static inline uint64_t dt_world_hash(const dt_world *world, dt_bytes bytes) {
    return dt_hash(bytes, world->commons->hash_seed);
}

static inline dt_bytes dt_block_bytes(const dt_block *block) {
    return block ? (dt_bytes){block->data, block->size} : (dt_bytes){0};
}

static inline dt_bytes dt_spec_id(const dt_spec *spec) {
    return (dt_bytes){spec->storage, spec->id_size};
}

static inline dt_bytes dt_spec_own(const dt_spec *spec) {
    return (dt_bytes){spec->storage + spec->id_size, spec->own_size};
}

static inline const dt_design *dt_design_of(const dt_object *object) {
    return object->spec->shared->design;
}

static inline bool dt_reacts_to(const dt_object *object, dt_trigger trigger) {
    return object->spec->shared->triggers >> trigger & 1;
}

// For a reason of its own. What hangs on it is concealed with it.
static inline bool dt_conceals(const dt_object *object) {
    return dt_design_of(object)->fields.secret && object->state.phase == DT_PHASE_DISABLED;
}

static inline dt_object *dt_object_at(const dt_world *world, size_t handle) {
    return handle < DT_LENGTH(world->slots, dt_object *)
               ? DT_ARRAY(world->slots, dt_object *)[handle]
               : NULL;
}

static inline dt_link *dt_first_run(const dt_object *object) {
    return object->activity ? object->activity->runs.first : NULL;
}

#define DT_EACH_RUN(run, object) \
    for (dt_run * (run) = dt_run_of(dt_first_run(object)); (run); \
         (run) = dt_run_of((run)->object_link.next))

static inline dt_run *dt_run_of(dt_link *object_link) {
    return object_link ? DT_CONTAINER(object_link, dt_run, object_link) : NULL;
}

static inline dt_timer *dt_own_timer(const dt_object *object, dt_timer_kind kind) {
    return object->activity ? object->activity->own_timers[kind] : NULL;
}

// memory.c

// Zeroed memory, or NULL with the world broken.
void *dt_allocate(dt_world *world, size_t size);
// For anything from malloc that starts with a node which is in no table.
void dt_defer_free(dt_world *world, dt_node *node);
void dt_free_deferred(dt_world *world);
// Replaces the block by a copy of the bytes, or by NULL for none.
bool dt_block_set(dt_world *world, dt_block **block, dt_bytes bytes);

// A copy that is good until the next transaction begins.
dt_bytes dt_keep_for_now(dt_world *world, dt_bytes bytes);

// Takes the item out of the registry, and defers its free.
void dt_discard(dt_world *world, dt_registry *registry, void *item);

// designs.c

// The design with this content; if there is none, it is made and logged.
dt_shared_design *dt_design_for(dt_world *world, dt_bytes authored, dt_bytes resolved);
// Makes sure that the log since the checkpoint began holds the design.
void dt_design_log(dt_world *world, dt_shared_design *shared);
dt_design_record dt_design_as_record(const dt_shared_design *shared);
dt_shared_design *dt_design_numbered(const dt_world *world, int64_t number);
void dt_design_drop_if_unused(dt_world *world, dt_shared_design *shared);
void dt_design_release(dt_shared_design *shared);

// objects.c

void dt_apply_state(dt_object *object, const dt_state *state, uint32_t absence);
dt_object *dt_object_find(const dt_world *world, dt_bytes id);
uint32_t dt_next_handle(dt_world *world);
dt_activity *dt_activity_of(dt_world *world, dt_object *object);
void dt_activity_tidy(dt_object *object);
dt_object_record dt_object_as_record(const dt_object *object);
dt_commands_record dt_object_commands(const dt_object *object);
// As it was authored.
bool dt_object_facing(const dt_object *object, dt_vector *facing);
// Into the grid if it has no placement, and otherwise out of it. False if memory ran out.
bool dt_object_regrid(dt_world *world, dt_object *object);
void dt_spec_entry(const dt_spec *spec, dt_entry *entry);
void dt_spec_release(dt_spec *spec);
void dt_object_free(dt_node *node);

// export.c

void dt_object_export(const void *stored, const dt_export *export, dt_buffer *item);

// object_tree.c

// While the object has its slot.
void dt_tree_insert(dt_world *world, dt_object *object);
void dt_tree_remove(dt_world *world, dt_object *object);
// Into the groups of its tags, by its first members. False if memory ran out.
bool dt_tags_join(dt_world *world, dt_object *object);
void dt_tags_leave(dt_world *world, dt_object *object);

// actors.c

dt_actor *dt_actor_find(const dt_world *world, dt_bytes id);
dt_actor *dt_actor_ensure(dt_world *world, dt_bytes id);
// The actor may be NULL.
static inline dt_holdings dt_holdings_of(const dt_actor *actor) {
    return actor ? (dt_holdings){dt_block_bytes(actor->tags), dt_block_bytes(actor->counts)}
                 : (dt_holdings){0};
}
// What a tag's count adds to the JSON of the tag itself, at most.
enum { DT_COUNT_JSON_BYTES = sizeof "{\"tag\":,\"count\":2147483647}" - 1 };
// False, with the problem, if the world is at its limit and does not know the actor yet.
bool dt_has_room_for_actor(const dt_world *world, dt_bytes actor, dt_problem *problem);
// Forgets the actor if nothing is left to know.
void dt_actor_tidy(dt_world *world, dt_actor *actor);
// As of now, in the world's frame. False if memory ran out.
bool dt_actor_set_pose(dt_world *world, dt_actor *actor, const dt_pose *pose);
void dt_actor_forget_pose(dt_world *world, dt_actor *actor);
void dt_forget_old_poses(dt_world *world);
// NULL unless its pose is known. The actor may be NULL.
const dt_pose *dt_known_pose(const dt_world *world, const dt_actor *actor);

// runs.c

dt_run *dt_run_find(const dt_world *world, int64_t number);
void dt_run_unlink_object(dt_run *run);
void dt_run_show(const dt_run *run, dt_run_view *view);
// Fills in the approach, payload and restrictions that a run with these params reports.
void dt_show_params(const dt_definition *params, double scale, dt_run_view *view);
static inline bool dt_is_uncommitted(const dt_run *run) {
    return run->stored.view.stage < DT_STAGE_FINISHING;
}
// Whether a run's claim would cover a press of this command at this point.
bool dt_run_covers(const dt_run *run, dt_bytes command, dt_bytes point);

// timers.c

// The deadline of a timer that fell due and waits for something else: an auto-lock for its door to
// shut, or an auto-close for a change.
#define DT_PARKED (INT64_C(1) << 53)

static inline bool dt_is_cooldown(dt_timer_kind kind) {
    return kind == DT_TIMER_COOLDOWN || kind == DT_TIMER_POINT_COOLDOWN ||
           kind == DT_TIMER_COMMAND_COOLDOWN;
}

dt_timer *dt_timer_find(const dt_world *world, const dt_timer_key *key);
void dt_timer_drop(dt_world *world, dt_timer *timer);

// expiring.c

// False once it has expired.
bool dt_expiring_find(const dt_world *world, dt_bytes key, dt_bytes *value);
dt_progress dt_drop_expired(dt_world *world, size_t count_max);

// once_ids.c

bool dt_remembers_once_id(const dt_world *world, dt_bytes id);
size_t dt_once_ids_paid_by(const dt_world *world, dt_bytes actor);
void dt_forget_once_ids(dt_world *world, size_t count_max);

// consumers.c

size_t dt_grant_count(const dt_world *world);
// The first grant after the position, or NULL.
const dt_grant *dt_grant_after(const dt_world *world, int64_t seq);

#endif
