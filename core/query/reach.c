#include "query/reach.h"

#include "scene/sight.h"
#include "state/placements.h"

// The margin lets a button sit on a wall of triangles. A player's own pose gets none.
enum { MESH_MARGIN_CM = 1, EYE_CLEARANCE_CM = 2 };

typedef struct world_trace {
    dt_trace trace;
    const dt_world *world;
    const dt_object *object; // Its own blockers do not hide it.
} world_trace;

static bool is_solid(const dt_trace *trace, dt_bytes owner_id) {
    const world_trace *t = (const world_trace *)trace;
    const dt_object *owner = dt_object_find(t->world, owner_id);
    const dt_kind_row *kind = owner ? dt_design_of(owner)->kind_row : NULL;
    return owner && owner != t->object &&
           !(kind->opens_blockers && (owner->value & kind->open_bit));
}

static bool frame_of(const dt_trace *trace, const dt_obstacle *obstacle, dt_transform *frame) {
    const dt_world *world = ((const world_trace *)trace)->world;
    dt_bytes id = obstacle->fields.parent;
    const dt_object *parent = id.size ? dt_object_find(world, id) : NULL;
    if (parent) {
        *frame = dt_object_frame(world, parent);
    }
    return parent != NULL;
}

static bool is_clear(const dt_world *world, const dt_object *object, dt_trace trace) {
    trace.is_solid = is_solid;
    trace.frame_of = world->mounts.list.count ? frame_of : NULL;
    world_trace t = {trace, world, object};
    return dt_sight_is_clear(world->blocker_tree, &t.trace);
}

DT_APART bool dt_is_in_sight(const dt_world *world, dt_vector eye, dt_vector point,
                             const dt_object *object, dt_bytes channel) {
    return is_clear(world, object, (dt_trace){eye, point, channel, MESH_MARGIN_CM * world->scale});
}

DT_APART const dt_pose *dt_pose_to_believe(const dt_world *world, const dt_pose *known,
                                           const dt_pose *own) {
    if (!known || !own || dt_distance(known->eye, own->eye) > DT_PLAYER_LEEWAY_CM * world->scale) {
        return known;
    }
    dt_bytes channel = dt_bag_bytes(world->settings.detection, DT_PROFILE_CHANNEL);
    dt_trace way = {known->eye, own->eye, channel, 0, EYE_CLEARANCE_CM * world->scale};
    return is_clear(world, NULL, way) ? own : known;
}

bool dt_point_position(const dt_world *world, const dt_object *object, dt_bytes point,
                       dt_vector *position) {
    const dt_point *named = point.size ? dt_design_point(dt_design_of(object), point) : NULL;
    *position =
        dt_where_is(world, object, named ? named->position : dt_spec_position(object->spec));
    return named || object->spec->has_position;
}

static bool needs_sight(const dt_object *object, const dt_reacher *reacher) {
    return dt_design_of(object)->fields.line_of_sight && !reacher->skips_sight;
}

static dt_reason reach_place(const dt_world *world, const dt_object *object, dt_vector at,
                             const dt_reacher *reacher) {
    if (!reacher->pose) {
        return DT_REASON_NO_POSE;
    }
    dt_vector eye = reacher->pose->eye;
    if (dt_distance(eye, at) >
        dt_design_of(object)->fields.range + world->settings.reach_tolerance) {
        return DT_REASON_OUT_OF_RANGE;
    }
    return world->blocker_tree && needs_sight(object, reacher) &&
                   !dt_is_in_sight(world, eye, at, object,
                                   dt_bag_bytes(world->settings.detection, DT_PROFILE_CHANNEL))
               ? DT_REASON_NO_LINE_OF_SIGHT
               : DT_REASON_NONE;
}

DT_APART const dt_point *dt_nearest_point(const dt_world *world, const dt_object *object,
                                          const dt_reacher *reacher) {
    const dt_design *design = dt_design_of(object);
    const dt_point *best = design->points;
    bool best_is_reached = false;
    double best_distance = INFINITY;
    for (size_t i = 0; reacher->pose && i < design->point_count; i++) {
        const dt_point *point = &design->points[i];
        dt_vector at = dt_where_is(world, object, point->position);
        bool is_reached = !reach_place(world, object, at, reacher);
        double distance = dt_distance(reacher->pose->eye, at);
        if (is_reached == best_is_reached ? distance < best_distance : is_reached) {
            best = point;
            best_is_reached = is_reached;
            best_distance = distance;
        }
    }
    return best;
}

dt_reason dt_reach(const dt_world *world, const dt_object *object, dt_bytes point,
                   const dt_reacher *reacher) {
    if (reacher->pose || reacher->needs_pose) {
        dt_vector at;
        bool is_placed = dt_point_position(world, object, point, &at);
        if (!is_placed && dt_design_of(object)->point_count) {
            at = dt_where_is(world, object, dt_nearest_point(world, object, reacher)->position);
            is_placed = true;
        }
        dt_reason reason = is_placed ? reach_place(world, object, at, reacher) : DT_REASON_NONE;
        if (reason) {
            return reason;
        }
    }
    return reacher->blocked.size && needs_sight(object, reacher) &&
                   dt_items_contain(reacher->blocked, dt_spec_id(object->spec))
               ? DT_REASON_NO_LINE_OF_SIGHT
               : DT_REASON_NONE;
}
