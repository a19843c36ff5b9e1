#include "query/arrival.h"

#include "query/reach.h"
#include "state/placements.h"

dt_approach dt_approach_of(const dt_world *world, const dt_run *run) {
    dt_approach approach;
    dt_unpack(&dt_approach_shape, run->params.approach, run->stored.view.scale, &approach);
    dt_transform shift = dt_object_shift(world, run->object);
    approach.spot = dt_out_of_frame(&shift, approach.spot);
    approach.facing = dt_rotate(shift.rotation, approach.facing);
    return approach;
}

// These two payloads may carry the actor away, as up a ladder. An `arrive` call vouches for the
// spot, since the last pose may be from before the walk.
DT_APART bool dt_stays_arrived(const dt_world *world, const dt_run *run, const dt_pose *pose) {
    if (!run->stored.arrived || !pose) {
        return run->stored.arrived;
    }
    dt_payload_kind kind = dt_timing_of(&run->params).kind;
    double range = dt_design_of(run->object)->fields.range;
    if ((run->stored.view.stage == DT_STAGE_PAYLOAD &&
         (kind == DT_PLAY_MONTAGE || kind == DT_PLAY_MANUAL)) ||
        (run->approach.has_arrival &&
         dt_distance(pose->position, dt_where_is(world, run->object, run->approach.arrival)) <=
             range)) {
        return true;
    }
    dt_approach approach = dt_approach_of(world, run);
    bool has_spot = DT_GIVEN(&approach, DT_APPROACH_SPOT) ||
                    dt_point_position(world, run->object, run->stored.view.point, &approach.spot);
    return !run->approach.was_judged && has_spot &&
           dt_distance(pose->position, approach.spot) <= range;
}
