// An object has one placement, so it has one carrier at most. It is never lost, since every way in
// which an actor goes puts down what it has.
#include "rules/moves.h"

#include "rules/write.h"

#include <stdlib.h>

bool dt_can_carry_more(const dt_world *world, dt_bytes actor) {
    const dt_group *loads = dt_registry_find(&world->loads, actor);
    return !loads || loads->members.count < DT_CARRIED_MAX;
}

// One who picks up what they stand on steps off it.
void dt_carry(dt_world *world, dt_object *object, dt_bytes actor) {
    dt_actor *carrier = dt_actor_find(world, actor);
    const dt_pose *pose = dt_known_pose(world, carrier);
    if (pose && dt_depth_under(world, dt_object_id(object), dt_object_find(world, pose->parent)) >=
                    DT_DEPTH_OF_CYCLE) {
        dt_end_ride(world, carrier);
    }
    bool is_watched = pose != NULL;
    dt_put_placement(world, object,
                     (dt_placement_record){.is_watched = is_watched,
                                           .carrier = actor,
                                           .to = dt_object_frame(world, object)});
}

void dt_put_down(dt_world *world, dt_object *object) {
    if (dt_object_carrier(object).size) {
        dt_put_placement(world, object,
                         (dt_placement_record){.to = dt_object_frame(world, object)});
    }
}

static dt_object *first_load(const dt_world *world, dt_bytes actor, bool only_watched) {
    DT_EACH_MEMBER (load, &world->loads, actor) {
        if (!only_watched || dt_placement_of(load->owner)->live.is_watched) {
            return load->owner;
        }
    }
    return NULL;
}

static void drop_loads(dt_world *world, dt_bytes actor, bool only_watched) {
    for (dt_object *load; !world->broken && (load = first_load(world, actor, only_watched));) {
        dt_put_down(world, load);
    }
}

// A delayed effect may lead to a `carry`, for someone who is no longer there to drop the thing.
void dt_drop_all(dt_world *world, dt_bytes id) {
    drop_loads(world, id, false);
    const dt_actor *actor = dt_actor_find(world, id);
    for (dt_link *link = actor ? actor->timers.first : NULL; link; link = link->next) {
        const dt_timer *timer = DT_CONTAINER(link, dt_timer, actor_link);
        if (timer->key.firing && !timer->key.is_actor_away) {
            dt_timer_record record = {timer->key, timer->deadline.at_ms,
                                      (int64_t)timer->deadline.order};
            record.key.is_actor_away = true;
            dt_put(world, DT_RECORD_TIMER, &record);
        }
    }
}

void dt_drop_watched(dt_world *world, dt_bytes actor) {
    drop_loads(world, actor, true);
}

static int by_id(const void *a, const void *b) {
    return dt_bytes_compare(*(const dt_bytes *)a, *(const dt_bytes *)b);
}

// In the order of the ids, since that of the pickups does not outlast a checkpoint.
dt_bytes dt_list_carried(dt_world *world, dt_bytes actor) {
    dt_bytes ids[DT_CARRIED_MAX];
    size_t count = 0;
    DT_EACH_MEMBER (load, &world->loads, actor) {
        if (count < DT_COUNT(ids)) {
            ids[count++] = dt_object_id(load->owner);
        }
    }
    qsort(ids, count, sizeof *ids, by_id);
    dt_buffer_clear(&world->carried);
    for (size_t i = 0; i < count; i++) {
        dt_items_add(&world->carried, ids[i]);
    }
    dt_expect(world, !world->carried.failed);
    return dt_buffer_bytes(&world->carried);
}
