// Judges the poses of an actor whom the game is walking to a spot.
#include "rules/pipeline.h"
#include "space/vector.h"

// A character that brakes stops short by about this much of its speed.
#define BRAKING_SECONDS 0.3
#define STANDING_CM_PER_SECOND 10.0
// Less than this is jitter, not progress.
#define PROGRESS_CM 0.1
#define PROGRESS_DEGREES 0.1

static dt_approach approach_of(const dt_run *run) {
    dt_approach approach;
    dt_unpack(&dt_approach_shape, run->terms.approach, run->stored.view.scale, &approach);
    return approach;
}

static void note_progress(const dt_world *world, dt_run *run, double gap, double angle) {
    dt_walk *walk = &run->walk;
    bool is_nearer = !walk->seen || gap < walk->best_gap - PROGRESS_CM * run->stored.view.scale;
    bool has_turned = !walk->seen || angle < walk->best_angle - PROGRESS_DEGREES;
    if (is_nearer || has_turned) {
        walk->progress_at = dt_now(world);
    }
    // Walking may turn the actor away, and turning back after that is progress again.
    walk->best_angle = is_nearer || has_turned ? angle : walk->best_angle;
    walk->best_gap = is_nearer ? gap : walk->best_gap;
    walk->seen = true;
}

bool dt_has_arrived(const dt_world *world, dt_run *run, const dt_pose *pose) {
    dt_approach approach = approach_of(run);
    dt_vector point;
    bool has_point = dt_point_position(run->object, run->stored.view.point, &point);
    bool has_spot = DT_GIVEN(&approach, DT_APPROACH_SPOT);
    dt_vector spot = has_spot ? approach.spot : point;
    double gap = 0;
    if (approach.mode != DT_FACE_ONLY) {
        gap = has_spot || has_point ? dt_distance(pose->position, spot) : INFINITY;
    }
    double angle = 0;
    bool has_facing = DT_GIVEN(&approach, DT_APPROACH_FACING);
    if (approach.mode != DT_MOVE_ONLY && (has_facing || has_point)) {
        dt_vector from = approach.mode == DT_FACE_ONLY ? pose->position : spot;
        dt_vector wanted = has_facing ? approach.facing : dt_subtract(point, from);
        bool can_tell = DT_GIVEN(pose, DT_POSE_FACING) || dt_length(wanted) == 0;
        angle = can_tell ? dt_degrees(dt_cosine(pose->facing, wanted)) : 360;
    }
    note_progress(world, run, gap, angle);

    bool is_standing = pose->speed <= STANDING_CM_PER_SECOND * run->stored.view.scale;
    if (!is_standing) {
        dt_profile profile;
        dt_unpack(&dt_profile_shape, world->settings.detection, world->scale, &profile);
        run->walk.speed = fmin(pose->speed, profile.max_speed);
    }
    bool is_there = gap <= approach.radius ||
                    (is_standing && gap < approach.radius + BRAKING_SECONDS * run->walk.speed);
    return is_there && angle <= approach.angle;
}

bool dt_has_stalled(const dt_world *world, const dt_run *run) {
    return dt_now(world) - run->walk.progress_at >= approach_of(run).stall_ms;
}
