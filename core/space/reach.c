#include "space/reach.h"

#include "space/sight.h"
#include "space/vector.h"

bool dt_point_position(const dt_object *object, dt_bytes point, dt_vector *position) {
    const dt_point *named = point.size ? dt_design_point(dt_design_of(object), point) : NULL;
    *position = named ? named->position : dt_spec_position(object->spec);
    return named || object->spec->has_position;
}

dt_reason dt_reach(const dt_world *world, const dt_object *object, dt_bytes point,
                   const dt_reacher *reacher) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    bool needs_sight = fields->line_of_sight && !reacher->skips_sight;
    dt_vector at;
    if ((reacher->pose || reacher->needs_pose) && dt_point_position(object, point, &at)) {
        if (!reacher->pose) {
            return DT_REASON_NO_POSE;
        }
        dt_vector eye = reacher->pose->eye;
        if (dt_distance(eye, at) > fields->range + world->settings.reach_tolerance) {
            return DT_REASON_OUT_OF_RANGE;
        }
        if (needs_sight && world->blockers.list.count &&
            !dt_is_in_sight(world, eye, at, object,
                            dt_bag_bytes(world->settings.detection, DT_PROFILE_CHANNEL))) {
            return DT_REASON_NO_LINE_OF_SIGHT;
        }
    }
    return needs_sight && reacher->blocked.size &&
                   dt_items_contain(reacher->blocked, dt_spec_id(object->spec))
               ? DT_REASON_NO_LINE_OF_SIGHT
               : DT_REASON_NONE;
}
