#include "query/vicinity.h"

#include "scene/vector.h"

enum { POSE_TAG_ACTOR = 1, POSE_TAG_POSITION };

uint32_t dt_object_handle(const dt_object *object) {
    return object->handle;
}

bool dt_object_is_concealed(const dt_object *object) {
    return dt_conceals(object->spec, &object->state);
}

const dt_object *dt_world_object_above(const dt_world *world, const dt_object *object) {
    (void)world, (void)object;
    return NULL;
}

static double distance_to(const dt_object *object, dt_vector center) {
    const dt_design *design = dt_design_of(object);
    double nearest = dt_distance(center, dt_spec_position(object->spec));
    for (size_t i = 0; i < design->point_count; i++) {
        nearest = fmin(nearest, dt_distance(center, design->points[i].position));
    }
    return nearest;
}

typedef struct search {
    const dt_world *world;
    const dt_vicinity *vicinity;
    dt_vicinity_visitor *visit;
    void *context;
    size_t looks;
} search;

static void consider(search *s, const dt_object *object) {
    double distance =
        object->spec->has_position ? distance_to(object, s->vicinity->center) : INFINITY;
    s->looks++;
    if (distance <= s->vicinity->radius) {
        s->visit(s->context, object, distance);
    }
}

static bool meet_member(void *context, const dt_member *member) {
    consider(context, member->owner);
    return true;
}

size_t dt_world_visit_still(const dt_world *world, const dt_vicinity *vicinity,
                            dt_vicinity_visitor *visit, void *context) {
    search s = {world, vicinity, visit, context};
    for (size_t word = 0; word < DT_LENGTH(world->unplaced, uint64_t); word++) {
        for (uint64_t bits = DT_ARRAY(world->unplaced, uint64_t)[word]; bits; bits &= bits - 1) {
            const dt_object *object =
                dt_object_at(world, word * 64 + (size_t)__builtin_ctzll(bits));
            s.looks++;
            if (object && !object->spec->has_position) {
                visit(context, object, 0);
            }
        }
    }
    if (vicinity->has_center) {
        dt_grid_visit_around(&world->object_grid, vicinity->center, vicinity->radius, INFINITY,
                             meet_member, &s);
    }
    return s.looks;
}

size_t dt_world_visit_restless(const dt_world *world, const dt_vicinity *vicinity,
                               dt_vicinity_visitor *visit, void *context) {
    const dt_actor *actor = vicinity->actor.size ? dt_actor_find(world, vicinity->actor) : NULL;
    if (actor && actor->run && actor->run->object) {
        visit(context, actor->run->object, 0);
    }
    return 1;
}

bool dt_world_locate_actor(const dt_world *world, dt_bytes actor, int64_t now,
                           dt_vector *position) {
    (void)now;
    const dt_pose *pose = dt_known_pose(world, dt_actor_find(world, actor));
    if (pose) {
        *position = pose->position;
    }
    return pose != NULL;
}

// Nobody knows any longer where one that is gone was, so under `viewDistance` it was far.
static bool hides(const dt_world *world, const dt_actor *player, const dt_pose *pose,
                  const dt_object *object) {
    double radius = DT_VIEW_DISTANCES_MAX * world->settings.view_distance;
    if (!object) {
        return radius > 0;
    }
    if (player && player->run && player->run->object == object) {
        return false;
    }
    return dt_object_is_concealed(object) ||
           (radius > 0 && object->spec->has_position &&
            !(pose && distance_to(object, pose->position) <= radius));
}

bool dt_world_hides_id(const dt_world *world, dt_bytes player, dt_bytes id) {
    const dt_actor *actor = dt_actor_find(world, player);
    return hides(world, actor, dt_known_pose(world, actor), dt_object_find(world, id));
}

DT_APART bool dt_hides_from_player(const dt_world *world, const dt_request *request,
                                   const dt_object *object) {
    if (world->settings.view_distance <= 0 && !(object && dt_object_is_concealed(object))) {
        return false;
    }
    const dt_actor *actor = dt_actor_find(world, request->fields.actor);
    if (!request->fields.pose.size || !world->settings.trust_player_pose) {
        return hides(world, actor, dt_known_pose(world, actor), object);
    }
    dt_pose own = {0};
    dt_unpack_over(&dt_pose_shape, request->fields.pose, &own);
    return hides(world, actor, &own, object);
}

void dt_world_write_poses(const dt_world *world, int64_t since, int64_t now, dt_buffer *list) {
    DT_LIST_EACH (link, &world->presences) {
        const dt_presence *presence = DT_CONTAINER(link, dt_presence, link);
        dt_bytes actor = presence->actor->named.id;
        dt_vector position;
        if (presence->at >= since && dt_world_locate_actor(world, actor, now, &position)) {
            size_t mark = dt_items_open(list);
            dt_bag_add_bytes(list, POSE_TAG_ACTOR, actor);
            dt_bag_add_vector(list, POSE_TAG_POSITION, position);
            dt_bag_close(list, mark);
        }
    }
}

static void place_actor(dt_world *world, dt_bytes id, dt_vector position) {
    dt_actor *actor = dt_actor_ensure(world, id);
    if (actor && actor->presence) {
        dt_list_remove(&world->presences, &actor->presence->link);
    } else if (!actor || !(actor->presence = dt_allocate(world, sizeof *actor->presence))) {
        return;
    }
    actor->presence->actor = actor;
    actor->presence->pose = (dt_pose){.position = position, .eye = position};
    actor->presence->at = dt_now(world);
    dt_list_append(&world->presences, &actor->presence->link);
}

bool dt_world_read_poses(dt_world *replica, dt_bytes list, bool is_whole) {
    size_t count = 0;
    DT_EACH_ITEM (bag, list) {
        dt_bytes actor = dt_bag_bytes(bag, POSE_TAG_ACTOR);
        dt_vector position;
        if (actor.size && dt_bag_read_vector(dt_bag_bytes(bag, POSE_TAG_POSITION), &position)) {
            place_actor(replica, actor, position);
            count++;
        }
    }
    while (is_whole && replica->presences.count > count) {
        dt_actor_forget_pose(replica,
                             DT_CONTAINER(replica->presences.first, dt_presence, link)->actor);
    }
    dt_free_deferred(replica);
    return !replica->broken;
}
