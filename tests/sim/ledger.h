// The truth: what has reached the disk, kept apart from the product and never trimmed. Every answer
// and push is held against it, and it checks the rules that concern history as rows arrive.
#ifndef SIM_LEDGER_H
#define SIM_LEDGER_H

#include "basics.h"
#include "core/world.h"

// Objects are o0, o1 and so on, and actors a0, a1 and so on.
enum {
    OBJECTS_MAX = 300,
    LOOT_COUNT = 3,    // The first objects are always pickups, and no effect writes their value.
    REGULARS_MAX = 64, // Later actors each send one press, however often, and nothing else.
};

typedef struct standing {
    dt_state state;
    uint32_t handle;
    uint8_t zones; // Its tags z0, z1 and so on.
    bool exists;
    bool counts_some, counts_all; // It is a zone, and one with no `requires`, which has no name.
} standing;

typedef struct fact {
    dt_event_type type;
    dt_stage stage;
    int object;
    int actor;
    int32_t value; // `previous` for a state event.
    int64_t at;
    int64_t run;
    int64_t earlier; // The event before that changed this object, or 0.
    int64_t bytes;   // Of all events up to here.
    int64_t live_runs;
    uint64_t participants;
    standing after;
    uint8_t zones, previous_zones;
    bool opens, is_public, has_item;
    bool is_trade; // It has an item or a cost.
} fact;

typedef struct run_story {
    uint64_t term;
    int64_t began, committed, cancelled, ended; // Positions, or 0.
    int64_t began_in_service;                   // By time_in_service.
    int actor;
    int object;
    bool was_answered_committed, has_paid_event;
    bool is_aside; // A touch that ends at once, while its actor has another run.
} run_story;

typedef struct actor_story {
    int64_t run; // The live one, or 0.
    int64_t latest_run;
    int64_t tagged; // The position of its last `tags`.
    uint64_t tags;
    bool is_revoked;
} actor_story;

typedef struct stay {
    int64_t entered; // A position, or 0 for one who is outside.
    bool is_counted;
} stay;

// One world, from its creation to its deletion.
typedef struct life {
    struct life *older;
    dt_buffer facts;  // By seq.
    dt_buffer runs;   // By number.
    dt_buffer actors; // By number.
    dt_buffer terms;
    int64_t head;
    int64_t opened; // Where the last transaction began.
    int64_t live_runs;
    int64_t latest[OBJECTS_MAX];
    standing initial[OBJECTS_MAX];
    int64_t taken[LOOT_COUNT];    // The state event of the last take that a commit has claimed.
    dt_buffer stays[OBJECTS_MAX]; // By actor.
    int32_t inside[OBJECTS_MAX], counted[OBJECTS_MAX];
    dt_buffer places; // For places.c.
    int64_t latest_place[OBJECTS_MAX];
    bool is_manual;
    bool is_closed;
    uint64_t digest; // Of every event, less its term.

    // What callers have been told, or have asked for.
    int64_t told_now;
    bool has_consumer;
    int64_t acknowledged, acknowledged_at_most;
} life;

life *begin_life(dt_bytes first_row);
void record_row(life *world, dt_bytes records);
void free_ledger(void);

// The world that the cursor is a durable position of. It must be one.
life *life_at(dt_stamp cursor);
life *life_of_term(uint64_t term);
uint64_t latest_term(life *world);

// A time of the present process on the world's clock, less all downtime. Receipts age by this.
int64_t time_in_service(const life *world, int64_t at);

fact *fact_at(life *world, int64_t seq);
run_story *story_of_run(life *world, int64_t number);
actor_story *story_of_actor(life *world, int actor);
const standing *standing_at(life *world, int object, int64_t seq);
// Whether the object was in this state at some time up to `seq`.
bool has_stood(life *world, int object, const dt_state *state, int64_t seq);
stay *stay_of(life *world, int object, int actor);
void check_zone(life *world, int object);
bool is_same_state(const dt_state *a, const dt_state *b);
int object_named(dt_bytes id);

static inline bool is_passage(dt_event_type type) {
    return type == DT_EVENT_ENTERED || type == DT_EVENT_LEFT;
}

// Everyone sees it, and no choice of objects hides it.
static inline bool is_about_the_world(dt_event_type type) {
    return type == DT_EVENT_BLOCKER || type == DT_EVENT_WORLD;
}

#endif
