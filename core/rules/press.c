// The press: choosing a command, and the way in that admission gave it.
#include "rules/press.h"

#include "query/claims.h"
#include "query/tags.h"
#include "rules/effects.h"
#include "rules/handlers.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/receipts.h"
#include "rules/write.h"

static bool check_names(const dt_object *object, const dt_request_fields *fields,
                        const dt_command **command, dt_problem *problem) {
    const dt_design *design = dt_design_of(object);
    *command = fields->command.size ? dt_design_command(design, fields->command) : NULL;
    if (fields->command.size && !*command) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_COMMAND, "/command",
                       "The object '%.*s' has no command '%.*s'.", DT_PRINT(fields->object),
                       DT_PRINT(fields->command));
    }
    return !fields->point.size || dt_has_named_point(object, fields, problem);
}

// A server may press a touch command, but a plain press means one that the player was shown.
static int merit(const dt_offer *offer) {
    return 2 * !offer->hidden + !offer->reason;
}

static bool is_better(const dt_offer *a, const dt_offer *b) {
    if (merit(a) != merit(b)) {
        return merit(a) > merit(b);
    }
    return a->params->priority != b->params->priority
               ? a->params->priority > b->params->priority
               : a->command->listed_at < b->command->listed_at;
}

// The usable command of the highest priority, or else the first that is not hidden. NULL if none
// is at the point.
static const dt_offer *choose(const dt_world *world, const dt_object *object,
                              const dt_command *named, const dt_attempt *attempt,
                              dt_offer space[2]) {
    const dt_design *design = dt_design_of(object);
    const dt_command *commands = named ? named : design->commands;
    dt_offer *best = NULL;
    for (size_t i = 0; i < (named ? 1 : design->command_count); i++) {
        dt_offer *offer = best == space ? space + 1 : space;
        dt_resolve_params(world, object, &commands[i], attempt, offer);
        if (!dt_params_suit_point(offer->params, attempt->point)) {
            continue;
        }
        dt_judge(world, object, attempt, offer);
        if (!best || is_better(offer, best)) {
            best = offer;
        }
    }
    return best;
}

bool dt_ends_inside_press(const dt_offer *offer) {
    const dt_definition *params = offer->params;
    if (offer->way != DT_WAY_START || params->hold_ms || params->taps > 1 || dt_is_coop(params)) {
        return false;
    }
    if (!params->payload.size) {
        return !DT_GIVEN(params, DT_FIELD_APPROACH);
    }
    dt_timing timing = dt_timing_of(params);
    return timing.kind == DT_PLAY_ABILITY ||
           (!timing.is_timed && !DT_GIVEN(params, DT_FIELD_APPROACH));
}

// The game is told a delay's length even where the author left it out.
static void pack_params(const dt_definition *resolved, dt_buffer *out) {
    dt_definition params = *resolved;
    dt_buffer payload = {0};
    dt_payload fields = {0};
    dt_unpack_over(&dt_payload_shape, params.payload, &fields);
    if (fields.kind == DT_PLAY_DELAY && !DT_GIVEN(&fields, DT_PAYLOAD_DURATION_MS)) {
        fields.duration_ms = DT_DELAY_USUAL_MS;
        DT_GIVE(&fields, DT_PAYLOAD_DURATION_MS);
        dt_pack(&dt_payload_shape, &fields, &payload);
        params.payload = dt_buffer_bytes(&payload);
    }
    dt_buffer_clear(out);
    dt_bag_add_bytes(out, DT_FIELD_ID, params.id);
    dt_pack(&dt_override_shape, &params, out);
    out->failed |= payload.failed;
    dt_buffer_free(&payload);
}

// A run that takes its turn goes on under the same id, with params that are fixed anew.
static dt_run *open_run(dt_world *world, dt_object *object, const dt_offer *offer,
                        const dt_attempt *attempt) {
    const dt_design *design = dt_design_of(object);
    const dt_definition *params = offer->params;
    pack_params(params, &world->scratch);
    dt_run_record record = {
        .view = {.id = offer->way == DT_WAY_TAKE_TURN
                           ? attempt->run->stored.view.id
                           : (dt_stamp){world->term, world->counters.runs + 1},
                 .actor = attempt->subject.actor,
                 .object = dt_spec_id(object->spec),
                 .command = params->id,
                 .point = offer->point,
                 .stage = offer->way == DT_WAY_QUEUE ? DT_STAGE_QUEUED : DT_STAGE_TURN,
                 .stage_start = dt_now(world),
                 .hold_ms = params->hold_ms,
                 .taps_needed = params->taps > 1 ? params->taps : 0,
                 .is_coop = dt_is_coop(params),
                 .scale = design->scale},
        .object_tags = design->fields.tags,
        .params = dt_buffer_bytes(&world->scratch),
        .actor_tags = attempt->subject.extra_tags,
        .matched_code = dt_match_code(design, params, attempt->fields->input),
        .claim_scope = (dt_scope)design->fields.claim_scope,
        .claims = design->fields.claim != DT_CLAIM_SHARED,
        .is_touch = attempt->is_touch,
    };
    return dt_expect(world, !world->scratch.failed) ? dt_store_run(world, &record) : NULL;
}

// The same story as a stored run's, for a touch by an actor who has one already.
static void lose_unstored(dt_world *world, dt_object *object, const dt_definition *params,
                          const dt_subject *subject, dt_reason cause, dt_run_view view) {
    dt_bytes tags = dt_design_of(object)->fields.tags;
    view.stage = DT_STAGE_PAYLOAD;
    view.result = DT_OUTCOME_NONE;
    dt_announce_run(world, DT_EVENT_STARTED, &view, tags, NULL);
    view.stage = DT_STAGE_ENDED;
    view.result = DT_OUTCOME_CANCELLED;
    view.reason = DT_REASON_LOST;
    view.cause = cause;
    dt_announce_run(world, DT_EVENT_CANCELLED, &view, tags, NULL);
    dt_announce_run(world, DT_EVENT_ENDED, &view, tags, NULL);
    world->stats.cancels++;
    world->stats.lost_runs++;
    if (params->cooldown_on_cancel) {
        dt_start_cooldown(world, object, params, view.point, view.actor);
    }
    dt_fire_effects(world, DT_ON_CANCELLED, object, params, subject, (dt_bytes){0});
}

// Fires an instant run's `started` effects. If they spoil its commit, it is stored after all, so
// that it ends as any lost run does.
DT_APART static bool survives_start(dt_world *world, dt_object *object, const dt_offer *offer,
                                    const dt_attempt *attempt, dt_result *result) {
    const dt_subject *subject = &attempt->subject;
    dt_fire_effects(world, DT_ON_STARTED, object, offer->params, subject, (dt_bytes){0});
    dt_reason cause = DT_REASON_NONE;
    if (result->run.result == DT_OUTCOME_COMMITTED) {
        cause = dt_recheck_instant(world, object, offer->params, &result->run, attempt);
    } else if (!dt_can_pay(world, subject->actor, offer->params->cost)) {
        cause = DT_REASON_REQUIREMENT;
    }
    const dt_actor *actor = cause ? dt_actor_find(world, subject->actor) : NULL;
    bool has_other_run = actor && actor->run;
    if (has_other_run) {
        lose_unstored(world, object, offer->params, subject, cause, result->run);
    }
    dt_run *run = cause && !has_other_run ? open_run(world, object, offer, attempt) : NULL;
    if (run) {
        dt_run_record next = run->stored;
        next.started = true;
        dt_store_run(world, &next);
        dt_enter_stage(world, run, DT_STAGE_PAYLOAD, 0);
        dt_announce(world, DT_EVENT_STARTED, run);
        dt_cancel_run(world, run, DT_REASON_LOST, cause);
        dt_report_run(world, run, DT_OUTCOME_CANCELLED, result);
    }
    // Its effects may lead to a payment, which takes an id before this run's event is applied.
    dt_raise(&world->counters.runs, result->run.id.number);
    return !cause;
}

// No run is stored: its events and the answer are all that is left of it.
static void run_instantly(dt_world *world, dt_object *object, const dt_offer *offer,
                          const dt_attempt *attempt, dt_result *result) {
    const dt_subject *subject = &attempt->subject;
    const dt_definition *params = offer->params;
    dt_run_view *view = &result->run;
    view->id = (dt_stamp){world->term, world->counters.runs + 1};
    view->actor = subject->actor;
    view->object = dt_spec_id(object->spec);
    view->command = params->id;
    view->point = offer->point;
    view->stage = DT_STAGE_ENDED;
    view->stage_start = dt_now(world);
    view->result = DT_OUTCOME_COMMITTED;
    if (params->payload.size || DT_GIVEN(params, DT_FIELD_RESTRICTIONS)) {
        dt_show_params(params, dt_design_of(object)->scale, view);
        if (dt_timing_of(params).kind == DT_PLAY_ABILITY) {
            view->result = DT_OUTCOME_HANDED_OFF;
        }
    }
    const dt_actor *payer = attempt->actor;
    if (dt_has_effects(object, params)) {
        if (!survives_start(world, object, offer, attempt, result)) {
            return;
        }
        // They may have made the actor anew.
        payer = dt_actor_find(world, subject->actor);
    }
    if (view->result == DT_OUTCOME_COMMITTED) {
        dt_commit(world, object, params, view, DT_HEADING_NONE, subject, NULL, payer,
                  &result->trade);
    } else {
        dt_announce_run(world, DT_EVENT_HANDED_OFF, view, dt_design_of(object)->fields.tags, NULL);
        dt_pay_apart(world, object, view, result->trade.cost = params->cost);
    }
    dt_note_instant_run(world, view->actor, view->object);
    result->outcome = view->result;
    result->has_run = true;
}

static bool is_within_limits(dt_world *world, const dt_object *object, const dt_offer *offer,
                             dt_bytes actor, bool is_instant, dt_problem *problem) {
    if ((int64_t)world->timers.list.count >= world->limits->timers) {
        return dt_fail_for_now(
            problem, DT_ERROR_LIMIT_REACHED,
            "The world already has %lld timers and cooldowns pending (--max-timers).",
            (long long)world->limits->timers);
    }
    if (dt_has_effects(object, offer->params) &&
        !dt_has_room_for_effects(world, object, offer->params, actor, problem)) {
        return false;
    }
    return (is_instant && !offer->params->cooldown_per_actor) ||
           dt_has_room_for_actor(world, actor, problem);
}

static void note_eye(dt_run *run, const dt_attempt *attempt) {
    const dt_pose *pose = attempt->reacher.pose;
    if ((run->has_own_eye = pose != NULL)) {
        run->own_eye = pose->eye;
    }
}

DT_APART static void admit(dt_world *world, dt_object *object, const dt_offer *offer,
                           const dt_attempt *attempt, dt_result *result) {
    dt_run *run = attempt->run;
    dt_outcome outcome = DT_OUTCOME_QUEUED;
    if (run && offer->way == DT_WAY_TAP) {
        note_eye(run, attempt);
        dt_tap(world, run);
        outcome = DT_OUTCOME_TAPPED;
    } else if (offer->way != DT_WAY_KEEP_PLACE) {
        if (!(run = open_run(world, object, offer, attempt))) {
            return;
        }
        note_eye(run, attempt);
        run->began_unseen = !attempt->subject.pose;
        if (offer->way == DT_WAY_QUEUE) {
            dt_announce(world, DT_EVENT_QUEUED, run);
        } else {
            dt_advance_run(world, run);
            outcome = DT_OUTCOME_STARTED;
        }
    }
    dt_report_run(world, run, outcome, result);
}

static void refuse(const dt_offer *offer, dt_result *result) {
    dt_refuse(result, offer ? offer->reason : DT_REASON_NOT_AVAILABLE);
    if (offer) {
        result->text = dt_refusal_text(offer->reason, offer->params);
        result->cause = offer->cause;
        result->retry_after_ms = offer->retry_after_ms;
    }
}

// It comes after every other check, so that nothing else tells a right code from a wrong one. The
// cooldown is what a guess costs.
DT_APART static bool refuses_input(dt_world *world, dt_object *object, const dt_offer *offer,
                                   const dt_attempt *attempt, dt_result *result) {
    const dt_definition *params = offer->params;
    if (offer->way == DT_WAY_TAP || dt_has_right_input(world, object, params, attempt)) {
        return false;
    }
    dt_start_cooldown(world, object, params, offer->point, attempt->subject.actor);
    dt_refuse(result, DT_REASON_REQUIREMENT);
    result->text = dt_refusal_text(DT_REASON_REQUIREMENT, params);
    result->is_wrong_code = true;
    return true;
}

bool dt_take_offer(dt_world *world, dt_object *object, const dt_offer *offer,
                   const dt_attempt *attempt, dt_result *result, dt_problem *problem) {
    bool is_instant = dt_ends_inside_press(offer);
    if (offer->way != DT_WAY_TAP &&
        !is_within_limits(world, object, offer, attempt->subject.actor, is_instant, problem)) {
        return false;
    }
    if (dt_needs_input(dt_design_of(object), offer->params) &&
        refuses_input(world, object, offer, attempt, result)) {
        return true;
    }
    result->kept_authored_payload = offer->kept_authored_payload;
    if (attempt->run && (offer->way == DT_WAY_START || offer->way == DT_WAY_QUEUE)) {
        dt_cancel_run(world, attempt->run, DT_REASON_INTERRUPTED, DT_REASON_NONE);
    }
    if (is_instant) {
        run_instantly(world, object, offer, attempt, result);
    } else {
        admit(world, object, offer, attempt, result);
    }
    return true;
}

DT_FLAT bool dt_decide_press(dt_world *world, const dt_request *request, dt_result *result,
                             dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_object *object = dt_object_find(world, fields->object);
    const dt_command *named = NULL;
    if (!object && !dt_was_destroyed(world, fields->object)) {
        return dt_object_for(world, request, problem);
    }
    if (!dt_needs_actor(request, problem) ||
        (object && !check_names(object, fields, &named, problem)) ||
        (dt_reports_pose(world, request) &&
         !dt_has_room_for_actor(world, fields->actor, problem))) {
        return false;
    }
    world->stats.presses++;
    dt_pose pose;
    dt_attempt attempt =
        dt_attempt_by(world, request, dt_take_pose(world, request, fields->actor, &pose));
    // An area that the pose entered may have removed it.
    if (fields->pose.size && object && dt_object_at(world, object->handle) != object) {
        object = NULL;
    }
    result->object = object;
    dt_offer space[2];
    const dt_offer *offer = object ? choose(world, object, named, &attempt, space) : NULL;
    if (!offer || offer->reason) {
        refuse(offer, result);
        return true;
    }
    return dt_take_offer(world, object, offer, &attempt, result, problem);
}
