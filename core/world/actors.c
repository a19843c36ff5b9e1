// Actors, who exist for as long as there is something to know about them.
#include "world/apply.h"

#include <stdlib.h>

enum { POSES_FORGOTTEN_AT_ONCE = 16 };

dt_actor *dt_actor_find(const dt_world *world, dt_bytes id) {
    return (dt_actor *)dt_registry_find(world, &world->actors, id);
}

dt_actor *dt_actor_ensure(dt_world *world, dt_bytes id) {
    dt_actor *actor = dt_actor_find(world, id);
    return actor ? actor : (dt_actor *)dt_registry_add(world, &world->actors, id, sizeof *actor);
}

void dt_actor_tidy(dt_world *world, dt_actor *actor) {
    if (!actor->tags && !actor->run && !actor->timers.count && !actor->presence) {
        dt_registry_discard(world, &world->actors, &actor->named);
    }
}

bool dt_apply_actor(dt_world *world, const dt_named_record *record) {
    dt_actor *actor = dt_actor_ensure(world, record->id);
    if (!actor || !dt_block_set(world, &actor->tags, record->content)) {
        return false;
    }
    dt_actor_tidy(world, actor);
    return true;
}

void dt_actor_forget_pose(dt_world *world, dt_actor *actor) {
    if (actor->presence) {
        dt_list_remove(&world->presences, &actor->presence->link);
        free(actor->presence->gaze);
        free(actor->presence);
        actor->presence = NULL;
        dt_actor_tidy(world, actor);
    }
}

static bool is_known(const dt_world *world, const dt_presence *presence) {
    return world->counters.now - presence->at < world->settings.pose_ttl_ms;
}

// Each request adds at most one pose, so taking a few with each keeps up without a timer.
void dt_forget_old_poses(dt_world *world) {
    for (int i = 0; i < POSES_FORGOTTEN_AT_ONCE && world->presences.first; i++) {
        dt_presence *oldest = DT_CONTAINER(world->presences.first, dt_presence, link);
        if (is_known(world, oldest)) {
            return;
        }
        dt_actor_forget_pose(world, oldest->actor);
    }
}

const dt_pose *dt_known_pose(const dt_world *world, const dt_actor *actor) {
    return actor && actor->presence && is_known(world, actor->presence) ? &actor->presence->pose
                                                                        : NULL;
}

bool dt_world_knows_a_pose(const dt_world *world, int64_t now_ms) {
    const dt_link *newest = world->presences.last;
    return newest &&
           now_ms - DT_CONTAINER(newest, dt_presence, link)->at < world->settings.pose_ttl_ms;
}
