#include "state/heartbeats.h"

static bool count_from(dt_world *world, dt_heartbeat *heartbeat, int64_t heard_at) {
    return dt_expect(world, dt_heap_set(&world->heartbeat_expiries, &heartbeat->expiry,
                                        heard_at + world->settings.pose_ttl_ms, 0));
}

dt_heartbeat *dt_require_heartbeat(dt_world *world, dt_bytes actor) {
    dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    if (!heartbeat) {
        const dt_actor *known = dt_actor_find(world, actor);
        int64_t heard_at = known && known->presence ? known->presence->at : dt_present(world);
        heartbeat = dt_registry_add(&world->heartbeats, actor, sizeof *heartbeat);
        if (!heartbeat || !count_from(world, heartbeat, heard_at)) {
            dt_expect(world, false);
            return NULL;
        }
    }
    heartbeat->reasons++;
    return heartbeat;
}

void dt_release_heartbeat(dt_world *world, dt_bytes actor) {
    dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    if (heartbeat && --heartbeat->reasons == 0) {
        dt_heap_remove(&world->heartbeat_expiries, &heartbeat->expiry);
        dt_discard(world, &world->heartbeats, heartbeat);
    }
}

void dt_renew_heartbeat(dt_world *world, dt_bytes actor) {
    dt_heartbeat *heartbeat = dt_heartbeat_of(world, actor);
    if (heartbeat) {
        count_from(world, heartbeat, dt_now(world));
    }
}

// Neither of these two changes the heap's order.
void dt_restart_heartbeats(dt_world *world) {
    for (uint32_t i = 0; i < world->heartbeat_expiries.count; i++) {
        world->heartbeat_expiries.items[i]->at_ms = dt_present(world) + world->settings.pose_ttl_ms;
    }
}

void dt_shift_heartbeats(dt_world *world, int64_t ms) {
    for (uint32_t i = 0; i < world->heartbeat_expiries.count; i++) {
        world->heartbeat_expiries.items[i]->at_ms += ms;
    }
}
