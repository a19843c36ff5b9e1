#include "query/claims.h"

#include "query/phase.h"

bool dt_is_in_group(const dt_run *run, dt_bytes command) {
    return run->stored.view.is_coop && run->stored.view.stage > DT_STAGE_TURN &&
           dt_bytes_equal(run->stored.view.command, command);
}

static bool is_point_taken(const dt_object *object, dt_bytes command, dt_bytes point) {
    DT_EACH_RUN (run, object) {
        if (dt_is_in_group(run, command) && dt_bytes_equal(run->stored.view.point, point)) {
            return true;
        }
    }
    return false;
}

DT_APART dt_bytes dt_free_point(const dt_world *world, const dt_object *object,
                                const dt_definition *params, const dt_reacher *reacher) {
    const dt_design *design = dt_design_of(object);
    dt_bytes best = params->point;
    int best_merit = -1;
    for (size_t i = 0; i < design->point_count; i++) {
        dt_bytes point = design->points[i].id;
        int merit = 2 * !dt_reach(world, object, point, reacher) +
                    !is_point_taken(object, params->id, point);
        if (merit > best_merit) {
            best = point;
            best_merit = merit;
        }
    }
    return best;
}

DT_APART dt_bytes dt_point_to_resume(const dt_world *world, const dt_run *run,
                                     const dt_definition *params, const dt_reacher *reacher) {
    const dt_run_view *view = &run->stored.view;
    return view->stage <= DT_STAGE_TURN && dt_needs_own_point(params) &&
                   is_point_taken(run->object, view->command, view->point)
               ? dt_free_point(world, run->object, params, reacher)
               : view->point;
}

typedef struct crowd {
    int64_t holders; // Outside the press's own co-op group.
    int64_t waiting;
    int64_t group;
    bool group_is_closed;
} crowd;

static crowd count_crowd(const dt_object *object, const dt_run *own, const dt_offer *offer) {
    const dt_definition *params = offer->params;
    crowd found = {0};
    if (dt_design_of(object)->fields.claim == DT_CLAIM_SHARED && !dt_is_coop(params)) {
        return found;
    }
    DT_EACH_RUN (run, object) {
        dt_stage stage = run->stored.view.stage;
        if (dt_is_coop(params) && dt_is_in_group(run, params->id)) {
            found.group++;
            found.group_is_closed |= stage > DT_STAGE_INPUT;
        } else if (run != own && run->stored.claims &&
                   dt_run_covers(run, params->id, offer->point)) {
            found.waiting += stage == DT_STAGE_QUEUED;
            found.holders += stage != DT_STAGE_QUEUED;
        }
    }
    return found;
}

DT_APART dt_reason dt_judge_claim(const dt_object *object, const dt_run *own, dt_offer *offer) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    crowd found = count_crowd(object, own, offer);
    bool is_held = found.holders || dt_own_timer(object, DT_TIMER_TRAVEL);
    if (found.group && (found.group_is_closed || found.group >= dt_coop_of(offer->params).max ||
                        (dt_needs_own_point(offer->params) &&
                         is_point_taken(object, offer->params->id, offer->point)))) {
        return DT_REASON_IN_USE;
    }
    // A turn holds the claim, so whoever still waits for a free one could not be given a turn.
    if (!is_held) {
        offer->way = offer->way == DT_WAY_KEEP_PLACE ? DT_WAY_TAKE_TURN : offer->way;
        return DT_REASON_NONE;
    }
    if (offer->way == DT_WAY_KEEP_PLACE) {
        return DT_REASON_NONE;
    }
    if (fields->claim != DT_CLAIM_QUEUE || offer->way == DT_WAY_TAKE_TURN) {
        return DT_REASON_IN_USE;
    }
    if (found.waiting >= fields->queue_size) {
        offer->cause = DT_REASON_QUEUE_FULL;
        return DT_REASON_LOCKED;
    }
    offer->way = DT_WAY_QUEUE;
    return DT_REASON_NONE;
}

static bool has_point_to_join_at(const dt_world *world, const dt_run *queued) {
    dt_reacher reacher = {.pose = dt_known_pose(world, queued->actor)};
    return !is_point_taken(queued->object, queued->stored.view.command,
                           dt_point_to_resume(world, queued, &queued->params, &reacher));
}

bool dt_may_have_turn(const dt_world *world, const dt_run *queued) {
    const dt_run_view *view = &queued->stored.view;
    int64_t group = 0;
    DT_EACH_RUN (run, queued->object) {
        dt_stage stage = run->stored.view.stage;
        if (view->is_coop && dt_is_in_group(run, view->command)) {
            if (stage > DT_STAGE_INPUT || ++group >= dt_coop_of(&queued->params).max) {
                return false;
            }
        } else if (stage != DT_STAGE_QUEUED && run->stored.claims &&
                   dt_run_covers(run, view->command, view->point)) {
            return false;
        }
    }
    if (group && dt_needs_own_point(&queued->params) && !has_point_to_join_at(world, queued)) {
        return false;
    }
    return !dt_cooldown_left(world, queued->object, view->command, view->point, view->actor);
}
