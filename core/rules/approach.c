// Judges the poses of an actor whom the game is walking to a spot.
#include "query/arrival.h"
#include "rules/pipeline.h"
#include "state/placements.h"

// A character that brakes stops short by about this much of its speed.
#define BRAKING_SECONDS 0.3
#define STANDING_CM_PER_SECOND 10.0
// Less than this is jitter, not progress.
#define PROGRESS_CM 0.1
#define PROGRESS_DEGREES 0.1
// Of the way from the feet to the eye: low, but clear of an uneven floor.
#define ANKLE_SHARE 0.1
// A direction with less than this share of it level is straight up or down.
#define LEVEL_SHARE_MIN 1e-6

static void note_progress(const dt_world *world, dt_run *run, double gap, double angle) {
    dt_approach_progress *progress = &run->approach;
    bool is_nearer =
        !progress->seen || gap < progress->best_gap - PROGRESS_CM * run->stored.view.scale;
    bool has_turned = !progress->seen || angle < progress->best_angle - PROGRESS_DEGREES;
    if (is_nearer || has_turned) {
        progress->progress_at = dt_now(world);
    }
    // Walking may turn the actor away, and turning back after that is progress again.
    progress->best_angle = is_nearer || has_turned ? angle : progress->best_angle;
    progress->best_gap = is_nearer ? gap : progress->best_gap;
    progress->seen = true;
}

// No axis is special, so up is from the feet to the eye. This is how many of those `v` rises.
static double rise_of(const dt_pose *pose, dt_vector v) {
    dt_vector up = dt_subtract(pose->eye, pose->position);
    return dt_dot(up, up) > 0 ? dt_dot(v, up) / dt_dot(up, up) : 0;
}

static dt_vector lower(const dt_pose *pose, dt_vector v, double rise) {
    return dt_subtract(v, dt_scale(dt_subtract(pose->eye, pose->position), rise));
}

// False if the direction has no heading.
static bool make_level(const dt_pose *pose, dt_vector *direction) {
    double length = dt_length(*direction);
    *direction = lower(pose, *direction, rise_of(pose, *direction));
    return dt_length(*direction) > LEVEL_SHARE_MIN * length;
}

// To anywhere between the feet and the eye, since no one can stand on a raised point.
static double gap_to_point(const dt_pose *pose, dt_vector point) {
    dt_vector toward = dt_subtract(point, pose->position);
    return dt_length(lower(pose, toward, fmax(0, fmin(1, rise_of(pose, toward)))));
}

static double angle_to(const dt_pose *pose, dt_vector direction) {
    return DT_GIVEN(pose, DT_POSE_FACING) ? dt_degrees(dt_cosine(pose->facing, direction)) : 360;
}

// A game may report the view, which looks at the point, or the body, which only heads for it.
static double angle_to_point(const dt_pose *pose, dt_vector from, dt_vector point) {
    dt_vector wanted = dt_subtract(point, from);
    if (!make_level(pose, &wanted)) {
        return 0;
    }
    double angle = angle_to(pose, dt_subtract(point, pose->eye));
    dt_vector heading = pose->facing;
    return make_level(pose, &heading) ? fmin(angle, dt_degrees(dt_cosine(heading, wanted))) : angle;
}

// An arrival ends the checks of sight, so it may not happen behind a door that has shut meanwhile.
static bool has_way(const dt_world *world, const dt_run *run, const dt_pose *pose,
                    const dt_approach *approach) {
    if (!dt_reach(world, run->object, run->stored.view.point, &(dt_reacher){.pose = pose})) {
        return true;
    }
    if (approach->mode == DT_FACE_ONLY || !DT_GIVEN(approach, DT_APPROACH_SPOT)) {
        return false;
    }
    // An eye that trails the feet could get there without passing what the feet must.
    dt_vector lift = dt_subtract(pose->eye, pose->position);
    dt_vector eye_there = dt_add(approach->spot, lift);
    dt_vector ankle_there = dt_add(approach->spot, dt_scale(lift, ANKLE_SHARE));
    dt_bytes channel = dt_bag_bytes(world->settings.detection, DT_PROFILE_CHANNEL);
    return dt_is_in_sight(world, pose->eye, eye_there, run->object, channel) &&
           dt_is_in_sight(world, eye_there, ankle_there, run->object, channel);
}

bool dt_has_arrived(const dt_world *world, dt_run *run, const dt_pose *pose) {
    dt_approach approach = dt_approach_of(world, run);
    dt_vector point;
    bool has_point = dt_point_position(world, run->object, run->stored.view.point, &point);
    bool has_spot = DT_GIVEN(&approach, DT_APPROACH_SPOT);
    dt_vector spot = has_spot ? approach.spot : point;
    double gap = 0;
    if (approach.mode != DT_FACE_ONLY && has_spot) {
        gap = dt_distance(pose->position, spot);
    } else if (approach.mode != DT_FACE_ONLY) {
        gap = has_point ? gap_to_point(pose, point) : INFINITY;
    }
    double angle = 0;
    if (approach.mode != DT_MOVE_ONLY && DT_GIVEN(&approach, DT_APPROACH_FACING)) {
        angle = angle_to(pose, approach.facing);
    } else if (approach.mode != DT_MOVE_ONLY && has_point) {
        angle = angle_to_point(pose, approach.mode == DT_FACE_ONLY ? pose->position : spot, point);
    }
    note_progress(world, run, gap, angle);

    bool is_standing = pose->speed <= STANDING_CM_PER_SECOND * run->stored.view.scale;
    if (!is_standing) {
        dt_profile profile;
        dt_unpack(&dt_profile_shape, world->settings.detection, world->scale, &profile);
        run->approach.speed = fmin(pose->speed, profile.max_speed);
    }
    bool is_there = gap <= approach.radius ||
                    (is_standing && gap < approach.radius + BRAKING_SECONDS * run->approach.speed);
    return run->approach.was_judged =
               is_there && angle <= approach.angle && has_way(world, run, pose, &approach);
}

bool dt_has_stalled(const dt_world *world, const dt_run *run) {
    return dt_now(world) - run->approach.progress_at >= dt_approach_of(world, run).stall_ms;
}
