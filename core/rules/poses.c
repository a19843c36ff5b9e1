#include "rules/poses.h"

#include "query/arrival.h"
#include "rules/areas.h"
#include "rules/moves.h"
#include "rules/pipeline.h"

bool dt_reports_pose(const dt_world *world, const dt_request *request) {
    return request->fields.pose.size && (request->trusted || world->settings.trust_player_pose);
}

DT_APART static void read_pose(dt_bytes bag, dt_pose *pose) {
    *pose = (dt_pose){0};
    dt_unpack_over(&dt_pose_shape, bag, pose);
    if (!DT_GIVEN(pose, DT_POSE_EYE)) {
        pose->eye = pose->position;
    }
}

double dt_seconds_since_pose(const dt_world *world, const dt_actor *actor) {
    return fmax(1, (double)(dt_now(world) - actor->presence->at)) / 1000;
}

DT_APART static bool keep_pose(dt_world *world, const dt_request *request, dt_actor *actor,
                               dt_pose *pose) {
    const dt_pose *last = dt_known_pose(world, actor);
    if (last && !DT_GIVEN(pose, DT_POSE_SPEED)) {
        pose->speed =
            dt_distance(last->position, pose->position) / dt_seconds_since_pose(world, actor);
    }
    if (!dt_actor_set_pose(world, actor, pose)) {
        return false;
    }
    actor->presence->is_players_own = !request->trusted;
    dt_renew_heartbeat(world, actor->named.id);
    return true;
}

DT_APART static void judge_run(dt_world *world, dt_run *run, const dt_pose *pose,
                               dt_bytes blocked) {
    const dt_run_view *view = &run->stored.view;
    run->has_own_eye = false;
    if (view->stage == DT_STAGE_APPROACH) {
        if (dt_has_arrived(world, run, pose)) {
            dt_arrive(world, run);
        } else if (dt_has_stalled(world, run)) {
            dt_cancel_run(world, run, DT_REASON_COULD_NOT_REACH, DT_REASON_NONE);
        }
        return;
    }
    if (view->stage != DT_STAGE_INPUT && view->stage != DT_STAGE_PAYLOAD) {
        return;
    }
    dt_reacher reacher = {.pose = pose, .blocked = blocked};
    if (!run->stored.is_touch && !dt_stays_arrived(world, run, pose) &&
        dt_reach(world, run->object, view->point, &reacher)) {
        dt_cancel_run(world, run, DT_REASON_OUT_OF_RANGE, DT_REASON_NONE);
    } else if (view->stage == DT_STAGE_INPUT && view->taps == view->taps_needed &&
               run->params.cancel_on_move && pose->speed > run->params.move_speed) {
        dt_cancel_run(world, run, DT_REASON_MOVED, DT_REASON_NONE);
    }
}

static double max_speed_for(const dt_world *world, const dt_request *request) {
    dt_bag_field given;
    return dt_bag_find(request->fields.profile, DT_PROFILE_MAX_SPEED, &given) ||
                   dt_bag_find(world->settings.detection, DT_PROFILE_MAX_SPEED, &given)
               ? given.number
               : dt_profile_shape.fields[DT_PROFILE_MAX_SPEED - 1].fallback * world->scale;
}

// What the areas make of the pose is a transaction of its own.
DT_APART static bool keep_pose_among_areas(dt_world *world, const dt_request *request,
                                           dt_actor *actor, dt_pose *pose) {
    dt_trail way = dt_trail_to(world, actor, pose, max_speed_for(world, request));
    if (!keep_pose(world, request, actor, pose)) {
        return false;
    }
    dt_begin_another(world);
    dt_pass_through_areas(world, actor, &way);
    dt_begin_another(world);
    return true;
}

void dt_lose_sight_of(dt_world *world, dt_bytes actor) {
    dt_leave_all_areas(world, actor);
    dt_drop_watched(world, actor);
}

const dt_pose *dt_take_pose(dt_world *world, const dt_request *request, dt_bytes actor_id,
                            dt_pose *space) {
    if (!request->fields.pose.size) {
        return dt_known_pose(world, dt_actor_find(world, actor_id));
    }
    read_pose(request->fields.pose, space);
    dt_pose_to_world(world, space);
    if (!dt_reports_pose(world, request)) {
        const dt_pose *known = dt_known_pose(world, dt_actor_find(world, actor_id));
        double leeway = DT_PLAYER_LEEWAY_CM * world->scale;
        bool is_near = known && dt_distance(known->position, space->position) <= leeway;
        if (is_near && !DT_GIVEN(space, DT_POSE_EYE)) {
            space->eye = dt_subtract(known->eye, dt_subtract(known->position, space->position));
        }
        return dt_pose_to_believe(world, known, is_near ? space : NULL);
    }
    dt_actor *actor = dt_actor_ensure(world, actor_id);
    // A run that the pose itself begins is not judged by it.
    const dt_run *run = actor ? actor->run : NULL;
    if (actor &&
        (world->area_tree ? keep_pose_among_areas : keep_pose)(world, request, actor, space) &&
        run && actor->run == run && run->object) {
        judge_run(world, actor->run, space, request->fields.blocked);
        dt_drain(world);
    }
    return space;
}
