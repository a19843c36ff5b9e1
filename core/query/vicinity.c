#include "query/vicinity.h"

#include "state/placements.h"

enum { POSE_TAG_ACTOR = 1, POSE_TAG_POSITION, POSE_TAG_PARENT };

uint32_t dt_object_handle(const dt_object *object) {
    return object->handle;
}

const dt_object *dt_world_object_above(const dt_world *world, const dt_object *object) {
    return dt_parent_of(world, object);
}

// From the centre to the nearest of its position and points, or to the furthest, with the object in
// this frame.
static double extreme_distance(const dt_object *object, const dt_transform *frame, dt_vector center,
                               double (*choose)(double, double)) {
    const dt_design *design = dt_design_of(object);
    const dt_placement *placement = dt_placement_of(object);
    double distance = dt_distance(center, frame->position);
    if (placement && design->point_count) {
        center = dt_out_of_frame(&placement->authored, dt_into_frame(frame, center));
    }
    for (size_t i = 0; i < design->point_count; i++) {
        distance = choose(distance, dt_distance(center, design->points[i].position));
    }
    return distance;
}

static double distance_to(const dt_world *world, const dt_object *object, dt_vector center,
                          int64_t now) {
    dt_transform frame = dt_placement_of(object) ? dt_object_frame_at(world, object, now)
                                                 : (dt_transform){dt_spec_position(object->spec)};
    return extreme_distance(object, &frame, center, fmin);
}

typedef struct spanning {
    const dt_world *world;
    dt_vector center;
    double span;
} spanning;

static bool widen(void *context, dt_object *object) {
    spanning *s = context;
    dt_transform frame = dt_frame_at_rest(s->world, object);
    s->span = fmax(s->span, extreme_distance(object, &frame, s->center, fmax));
    return true;
}

double dt_span_of(const dt_world *world, const dt_object *object) {
    if (!object->spec->has_position || !(dt_design_of(object)->point_count ||
                                         dt_world_next_child(world, dt_object_id(object), NULL))) {
        return 0;
    }
    spanning s = {world, dt_frame_at_rest(world, object).position};
    dt_visit_family(world, dt_object_at(world, object->handle), widen, &s);
    return s.span;
}

typedef struct search {
    const dt_world *world;
    const dt_vicinity *vicinity;
    dt_vicinity_visitor *visit;
    void *context;
    double distance_max;
    size_t looks;
} search;

// One with points and no position is among the unplaced.
static bool consider(void *context, dt_object *object) {
    search *s = context;
    s->looks++;
    if (object->spec->has_position) {
        double distance = distance_to(s->world, object, s->vicinity->center, s->vicinity->now);
        if (distance <= s->distance_max) {
            s->visit(s->context, object, distance);
        }
    }
    return true;
}

static bool meet_member(void *context, const dt_member *member) {
    return consider(context, member->owner);
}

size_t dt_world_visit_still(const dt_world *world, const dt_vicinity *vicinity,
                            dt_vicinity_visitor *visit, void *context) {
    search s = {world, vicinity, visit, context, vicinity->radius};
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
        dt_visit_placed_of(world, false, vicinity->center, vicinity->radius, consider, &s);
    }
    return s.looks;
}

static const dt_object *mount_of(const dt_world *world, const dt_actor *actor) {
    return actor && actor->presence && actor->presence->ride
               ? dt_object_find(world, actor->presence->pose.parent)
               : NULL;
}

size_t dt_world_visit_restless(const dt_world *world, const dt_vicinity *vicinity,
                               dt_vicinity_visitor *visit, void *context) {
    const dt_actor *actor = vicinity->actor.size ? dt_actor_find(world, vicinity->actor) : NULL;
    if (actor && actor->run && actor->run->object) {
        visit(context, actor->run->object, 0);
    }
    if (mount_of(world, actor)) {
        visit(context, mount_of(world, actor), 0);
    }
    DT_EACH_MEMBER (load, &world->loads, vicinity->actor) {
        visit(context, load->owner, 0);
    }
    search s = {world, vicinity, visit, context, INFINITY, 1};
    if (vicinity->has_center) {
        dt_visit_placed_of(world, true, vicinity->center, vicinity->radius, consider, &s);
    }
    return s.looks;
}

bool dt_world_locate_actor(const dt_world *world, dt_bytes id, int64_t now, dt_vector *position) {
    const dt_actor *actor = dt_actor_find(world, id);
    const dt_pose *pose = dt_known_pose(world, actor);
    if (!pose) {
        return false;
    }
    *position = pose->position;
    if (mount_of(world, actor)) {
        dt_transform frame = dt_object_frame_at(world, mount_of(world, actor), now);
        *position = dt_out_of_frame(&frame, actor->presence->ride->position);
    }
    return true;
}

// A player, as `viewDistance` knows it.
typedef struct onlooker {
    const dt_world *world;
    dt_bytes id;
    const dt_actor *actor;
    const dt_pose *pose;
} onlooker;

static bool is_run_on(const dt_actor *actor, const dt_object *object) {
    return actor && actor->run && actor->run->object == object;
}

static bool is_out_of_sight(void *context, dt_object *object) {
    const onlooker *o = context;
    const dt_world *world = o->world;
    return dt_object_is_concealed(object) ||
           !(is_run_on(o->actor, object) || mount_of(world, o->actor) == object ||
             dt_bytes_equal(dt_object_carrier(object), o->id) ||
             (o->pose && distance_to(world, object, o->pose->position, dt_now(world)) <=
                             DT_VIEW_DISTANCES_MAX * world->settings.view_distance));
}

// Nobody knows any longer where one that is gone was, so under `viewDistance` it was far.
static bool hides(onlooker *o, const dt_object *object) {
    const dt_world *world = o->world;
    bool has_rule = world->settings.view_distance > 0;
    if (!object) {
        return has_rule;
    }
    return !is_run_on(o->actor, object) &&
           (dt_object_is_concealed(object) ||
            (has_rule && object->spec->has_position &&
             dt_visit_family(world, dt_object_at(world, object->handle), is_out_of_sight, o)));
}

bool dt_world_hides_id(const dt_world *world, dt_bytes player, dt_bytes id) {
    const dt_actor *actor = dt_actor_find(world, player);
    return hides(&(onlooker){world, player, actor, dt_known_pose(world, actor)},
                 dt_object_find(world, id));
}

DT_APART bool dt_hides_from_player(const dt_world *world, const dt_request *request,
                                   const dt_object *object) {
    if (world->settings.view_distance <= 0 && !dt_object_is_concealed(object)) {
        return false;
    }
    const dt_actor *actor = dt_actor_find(world, request->fields.actor);
    onlooker o = {world, request->fields.actor, actor, dt_known_pose(world, actor)};
    dt_pose own = {0};
    if (request->fields.pose.size && world->settings.trust_player_pose) {
        dt_unpack_over(&dt_pose_shape, request->fields.pose, &own);
        dt_pose_to_world(world, &own);
        o.pose = &own;
    }
    return hides(&o, object);
}

// One who rides is told in the frame of its mount, which the replica moves for itself.
void dt_world_write_poses(const dt_world *world, int64_t since, dt_buffer *list) {
    DT_LIST_EACH (link, &world->presences) {
        const dt_presence *presence = DT_CONTAINER(link, dt_presence, link);
        if (presence->at >= since && dt_known_pose(world, presence->actor)) {
            size_t mark = dt_items_open(list);
            dt_bag_add_bytes(list, POSE_TAG_ACTOR, presence->actor->named.id);
            dt_bag_add_vector(list, POSE_TAG_POSITION,
                              presence->ride ? presence->ride->position : presence->pose.position);
            if (presence->ride) {
                dt_bag_add_bytes(list, POSE_TAG_PARENT, presence->pose.parent);
            }
            dt_bag_close(list, mark);
        }
    }
}

// A mount may be newer than the replica's last row. Its rider then waits for the next telling.
bool dt_world_read_poses(dt_world *replica, dt_bytes list, bool is_whole) {
    size_t count = 0;
    DT_EACH_ITEM (bag, list) {
        dt_bytes actor = dt_bag_bytes(bag, POSE_TAG_ACTOR);
        dt_pose pose = {.parent = dt_bag_bytes(bag, POSE_TAG_PARENT)};
        if (actor.size &&
            dt_bag_read_vector(dt_bag_bytes(bag, POSE_TAG_POSITION), &pose.position) &&
            (!pose.parent.size || dt_object_find(replica, pose.parent))) {
            dt_actor *placed = dt_actor_ensure(replica, actor);
            dt_pose_to_world(replica, &pose);
            count += placed && dt_actor_set_pose(replica, placed, &pose);
        }
    }
    while (is_whole && replica->presences.count > count) {
        dt_actor_forget_pose(replica,
                             DT_CONTAINER(replica->presences.first, dt_presence, link)->actor);
    }
    dt_free_deferred(replica);
    return !replica->broken;
}
