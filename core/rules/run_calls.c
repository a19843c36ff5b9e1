// Cancel, commit, arrive and renew: finding the run that a call means, and acting on its stage.
#include "query/claims.h"
#include "query/vicinity.h"
#include "rules/handlers.h"
#include "rules/pipeline.h"
#include "rules/poses.h"
#include "rules/receipts.h"

static void refuse_with(const dt_run *run, dt_reason reason, dt_result *result) {
    dt_refuse(result, reason);
    dt_run_show(run, &result->run);
}

static void cancel(dt_world *world, const dt_request *request, dt_run *run, dt_result *result) {
    dt_reason reason = (dt_reason)request->fields.reason;
    if (!dt_may_cancel(run, request->trusted, reason)) {
        refuse_with(run, DT_REASON_NOT_CANCELLABLE, result);
        return;
    }
    if (!reason) {
        reason =
            run->stored.view.stage == DT_STAGE_INPUT ? DT_REASON_RELEASED : DT_REASON_INTERRUPTED;
    }
    dt_cancel_run(world, run, reason, DT_REASON_NONE);
    dt_report_run(world, run, DT_OUTCOME_CANCELLED, result);
}

static void commit(dt_world *world, dt_run *run, dt_result *result) {
    const dt_run_view *view = &run->stored.view;
    dt_timing timing = dt_timing_of(&run->params);
    int64_t from = view->stage_end;
    if (view->stage == DT_STAGE_PAYLOAD && timing.takes_call) {
        int64_t allowed = run->stored.payload_start + timing.min_ms;
        if (dt_now(world) >= allowed) {
            if (view->is_coop) {
                dt_complete_group(world, run);
            } else {
                dt_commit_run(world, run, false);
            }
            dt_report_run(world, run, DT_OUTCOME_COMMITTED, result);
            return;
        }
        from = from && from < allowed ? from : allowed;
    }
    refuse_with(run, DT_REASON_TOO_EARLY, result);
    if (from && view->stage > DT_STAGE_APPROACH && view->taps == view->taps_needed) {
        result->retry_after_ms = from - dt_now(world);
    }
}

static void restart_timeout(dt_world *world, const dt_run *run) {
    dt_run_record next = run->stored;
    next.due = dt_now(world) + run->params.timeout_ms;
    dt_store_run(world, &next);
}

// A co-op group commits as one, so it is renewed as one.
static void renew(dt_world *world, dt_run *run, dt_result *result) {
    bool is_manual = run->stored.view.stage == DT_STAGE_PAYLOAD && !run->stored.view.stage_end &&
                     dt_timing_of(&run->params).kind == DT_PLAY_MANUAL;
    if (is_manual && run->stored.view.is_coop) {
        DT_EACH_RUN (member, run->object) {
            if (member->stored.view.stage == DT_STAGE_PAYLOAD &&
                dt_is_in_group(member, run->stored.view.command)) {
                restart_timeout(world, member);
            }
        }
    } else if (is_manual) {
        restart_timeout(world, run);
    }
    dt_report_run(world, run, is_manual ? DT_OUTCOME_RENEWED : DT_OUTCOME_UNCHANGED, result);
}

// `stage` is where the run was before the request's pose was taken in.
static void arrive(dt_world *world, dt_run *run, dt_stage stage, dt_result *result) {
    if (stage < DT_STAGE_APPROACH) {
        refuse_with(run, DT_REASON_TOO_EARLY, result);
        return;
    }
    if (run->stored.view.stage == DT_STAGE_APPROACH) {
        dt_arrive(world, run);
    }
    dt_report_run(world, run,
                  stage == DT_STAGE_APPROACH ? DT_OUTCOME_ARRIVED : DT_OUTCOME_UNCHANGED, result);
}

static void call_finishing(dt_world *world, const dt_request *request, dt_run *run,
                           dt_result *result) {
    if (request->op == DT_OP_ARRIVE || request->op == DT_OP_RENEW) {
        result->outcome = DT_OUTCOME_UNCHANGED;
        return;
    }
    if (request->op == DT_OP_CANCEL && request->fields.reason != DT_REASON_RELEASED) {
        dt_end_run(world, run, DT_OUTCOME_COMMITTED);
    }
    refuse_with(run, DT_REASON_ALREADY_COMMITTED, result);
}

static void call_live(dt_world *world, const dt_request *request, dt_run *run, dt_stage stage,
                      dt_result *result) {
    if (stage == DT_STAGE_FINISHING) {
        call_finishing(world, request, run, result);
    } else if (!dt_is_uncommitted(run)) {
        // The request's own pose has ended or committed it.
        dt_report_run(world, run, DT_OUTCOME_UNCHANGED, result);
    } else if (request->op == DT_OP_CANCEL) {
        cancel(world, request, run, result);
    } else if (request->op == DT_OP_COMMIT) {
        commit(world, run, result);
    } else if (request->op == DT_OP_RENEW) {
        renew(world, run, result);
    } else {
        arrive(world, run, stage, result);
    }
}

static bool recall_named(const dt_world *world, dt_bytes text, dt_run_view *view) {
    dt_stamp id;
    return dt_stamp_read(text, DT_RUN_MARK, &id) && dt_recall_run(world, id, view);
}

static bool forbid(const dt_request *request, dt_problem *problem) {
    return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL, "The run '%.*s' is another actor's.",
                   DT_PRINT(request->fields.run));
}

// Sets `result->has_run` if the call means a run.
static bool find_run(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_run_view *view = &result->run;
    dt_receipt receipt;
    bool found = false;
    if (fields->run.size) {
        found = recall_named(world, fields->run, view);
    } else if (!fields->press.size) {
        found = dt_recall_latest_run(world, fields->actor, fields->object, view);
    } else if (!dt_recall_press(world, request, &receipt)) {
        return dt_forestall_press(world, request, problem);
    } else if ((found = receipt.run.number != 0)) {
        dt_run_from_receipt(world, request, &receipt, view);
        // A press that completed a co-op hold was answered with the longest holder's run.
        if (!dt_bytes_equal(view->actor, fields->actor)) {
            found = dt_recall_latest_run(world, fields->actor, fields->object, view) &&
                    view->result == DT_OUTCOME_COMMITTED;
        }
    }
    bool is_own = !fields->actor.size || dt_bytes_equal(view->actor, fields->actor);
    if (found && !is_own && !request->trusted && fields->run.size) {
        return forbid(request, problem);
    }
    result->has_run = found && is_own && dt_bytes_equal(view->object, fields->object);
    return true;
}

bool dt_decide_run_call(dt_world *world, const dt_request *request, dt_result *result,
                        dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    result->object = dt_object_find(world, fields->object);
    // A run on a destroyed object is still answered for, so that a late commit learns its fate.
    if (!result->object && !dt_was_destroyed(world, fields->object)) {
        return dt_object_for(world, request, problem);
    }
    if ((!fields->run.size && !dt_needs_actor(request, problem)) ||
        (fields->actor.size && dt_reports_pose(world, request) &&
         !dt_has_room_for_actor(world, fields->actor, problem)) ||
        !find_run(world, request, result, problem)) {
        return false;
    }
    if (!result->object && !result->has_run && !fields->press.size) {
        return dt_object_for(world, request, problem);
    }
    dt_stage stage = result->has_run ? result->run.stage : DT_STAGE_ENDED;
    dt_run *run = stage == DT_STAGE_ENDED ? NULL : dt_run_find(world, result->run.id.number);
    dt_bytes actor = run ? run->stored.view.actor : fields->actor;
    dt_pose pose;
    // The cancel goes first, or its own pose could arrive and commit what it means to stop.
    if (run && stage == DT_STAGE_APPROACH && request->op == DT_OP_CANCEL &&
        dt_may_cancel(run, request->trusted, (dt_reason)fields->reason)) {
        cancel(world, request, run, result);
        dt_take_pose(world, request, actor, &pose);
        return true;
    }
    if (actor.size) {
        dt_take_pose(world, request, actor, &pose);
    }
    if (run) {
        call_live(world, request, run, stage, result);
    } else if (result->has_run && result->run.result == DT_OUTCOME_COMMITTED) {
        dt_refuse(result, DT_REASON_ALREADY_COMMITTED);
    } else if (result->has_run && result->run.result == DT_OUTCOME_CANCELLED) {
        dt_refuse(result, DT_REASON_ALREADY_CANCELLED);
    } else {
        dt_refuse(result, DT_REASON_NO_RUN);
    }
    return true;
}

bool dt_decide_get_run(dt_world *world, const dt_request *request, dt_result *result,
                       dt_problem *problem) {
    result->has_run = recall_named(world, request->fields.run, &result->run) &&
                      (dt_bytes_equal(result->run.actor, request->fields.actor) ||
                       !dt_is_hidden(world, request, dt_object_find(world, result->run.object)));
    if (!result->has_run) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_RUN, NULL,
                       "No run '%.*s' is live, or ended within the retry window.",
                       DT_PRINT(request->fields.run));
    }
    return request->trusted || world->settings.public_runs ||
           dt_bytes_equal(result->run.actor, request->fields.actor) || forbid(request, problem);
}
