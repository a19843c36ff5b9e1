// The actors who must go on sending poses, because something stored depends on where they are.
// A heartbeat is never stored itself: applying those records makes it, so a pose writes nothing.
#ifndef DT_STATE_HEARTBEATS_H
#define DT_STATE_HEARTBEATS_H

#include "state/world.h"

typedef struct dt_heartbeat {
    dt_named named; // By the actor's id.
    dt_deadline expiry;
    size_t reasons;
    dt_list stays; // dt_occupant, in order of entry
} dt_heartbeat;

// Adds a reason. NULL, with the world broken, if memory ran out.
dt_heartbeat *dt_require_heartbeat(dt_world *world, dt_bytes actor);
// Takes one away. With the last, the heartbeat goes, though it is readable for the transaction.
void dt_release_heartbeat(dt_world *world, dt_bytes actor);

static inline dt_heartbeat *dt_heartbeat_of(const dt_world *world, dt_bytes actor) {
    return world->heartbeats.list.count ? dt_registry_find(&world->heartbeats, actor) : NULL;
}

// The actor has just sent a pose.
void dt_renew_heartbeat(dt_world *world, dt_bytes actor);
// A term begins with no poses, so everyone has a whole poseTtlMs to send one.
void dt_restart_heartbeats(dt_world *world);
// poseTtlMs has changed by this much.
void dt_shift_heartbeats(dt_world *world, int64_t ms);

#endif
