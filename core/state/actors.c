// Actors, who exist for as long as there is something to know about them.
#include "state/collections.h"
#include "state/heartbeats.h"
#include "state/placements.h"

#include <stdlib.h>

enum { POSES_FORGOTTEN_AT_ONCE = 16 };

dt_actor *dt_actor_find(const dt_world *world, dt_bytes id) {
    return dt_registry_find(&world->actors, id);
}

dt_actor *dt_actor_ensure(dt_world *world, dt_bytes id) {
    dt_actor *actor = dt_actor_find(world, id);
    actor = actor ? actor : dt_registry_add(&world->actors, id, sizeof *actor);
    dt_expect(world, actor);
    return actor;
}

bool dt_has_room_for_actor(const dt_world *world, dt_bytes actor, dt_problem *problem) {
    return (int64_t)world->actors.list.count < world->limits->actors ||
           dt_actor_find(world, actor) ||
           dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                   "The world already remembers %lld actors (--max-actors).",
                   (long long)world->limits->actors);
}

void dt_actor_tidy(dt_world *world, dt_actor *actor) {
    if (!actor->tags && !actor->run && !actor->timers.count && !actor->presence) {
        dt_discard(world, &world->actors, actor);
    }
}

static bool apply(dt_world *world, const void *stored) {
    const dt_actor_record *record = stored;
    dt_actor *actor = dt_actor_ensure(world, record->id);
    if (!actor || (record->holdings.counts.size && !record->holdings.tags.size) ||
        !dt_block_set(world, &actor->tags, record->holdings.tags) ||
        !dt_block_set(world, &actor->counts, record->holdings.counts)) {
        return false;
    }
    dt_actor_tidy(world, actor);
    return true;
}

static void restate(const void *item, dt_walk *walk) {
    const dt_actor *actor = item;
    if (actor->tags) {
        walk->put(walk, DT_RECORD_ACTOR,
                  &(dt_actor_record){actor->named.id, dt_holdings_of(actor)});
    }
}

static void export_actor(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    const dt_actor *actor = item;
    if (actor->tags) {
        dt_bag_add_bytes(out, DT_SAVED_ACTOR_ID, actor->named.id);
        dt_bag_add_bytes(out, DT_SAVED_ACTOR_TAGS, dt_block_bytes(actor->tags));
    }
    if (actor->counts) {
        dt_bag_add_bytes(out, DT_SAVED_ACTOR_COUNTS, dt_block_bytes(actor->counts));
    }
}

static void free_parts(void *item) {
    dt_actor *actor = item;
    free(actor->tags);
    free(actor->counts);
    free(actor->presence ? actor->presence->focus : NULL);
    free(actor->presence ? actor->presence->ride : NULL);
    free(actor->presence);
}

const dt_collection dt_actors_collection = {&dt_actor_layout, apply,           NULL,
                                            restate,          export_actor,    DT_DOCUMENT_ACTORS,
                                            free_parts,       .item_bytes = 32};

bool dt_actor_set_pose(dt_world *world, dt_actor *actor, const dt_pose *pose) {
    if (actor->presence) {
        dt_list_remove(&world->presences, &actor->presence->link);
    } else if (!(actor->presence = dt_allocate(world, sizeof *actor->presence))) {
        return false;
    }
    actor->presence->actor = actor;
    actor->presence->pose = *pose;
    actor->presence->at = dt_now(world);
    dt_list_append(&world->presences, &actor->presence->link);
    dt_note_pose(world, actor);
    return true;
}

void dt_actor_forget_pose(dt_world *world, dt_actor *actor) {
    if (actor->presence) {
        dt_end_ride(world, actor);
        dt_list_remove(&world->presences, &actor->presence->link);
        free(actor->presence->focus);
        free(actor->presence);
        actor->presence = NULL;
        dt_actor_tidy(world, actor);
    }
}

static bool is_known(const dt_world *world, const dt_presence *presence) {
    return world->counters.now - presence->at < world->settings.pose_ttl_ms;
}

// Each request adds at most one pose, so taking a few with each keeps up without a timer. One with
// a heartbeat waits until that has run out, which is due.
void dt_forget_old_poses(dt_world *world) {
    for (int i = 0; i < POSES_FORGOTTEN_AT_ONCE && world->presences.first; i++) {
        dt_presence *oldest = DT_CONTAINER(world->presences.first, dt_presence, link);
        if (is_known(world, oldest) || dt_heartbeat_of(world, oldest->actor->named.id)) {
            return;
        }
        dt_actor_forget_pose(world, oldest->actor);
    }
}

const dt_pose *dt_known_pose(const dt_world *world, const dt_actor *actor) {
    if (!actor || !actor->presence || !is_known(world, actor->presence)) {
        return NULL;
    }
    if (actor->presence->ride) {
        dt_ride_along(world, actor->presence);
    }
    return &actor->presence->pose;
}

bool dt_world_knows_a_pose(const dt_world *world, int64_t now_ms) {
    const dt_link *newest = world->presences.last;
    return newest &&
           now_ms - DT_CONTAINER(newest, dt_presence, link)->at < world->settings.pose_ttl_ms;
}
