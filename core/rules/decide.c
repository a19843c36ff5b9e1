// A request as one transaction: its receipt, its handler, its events.
#include "rules/handlers.h"
#include "rules/receipts.h"
#include "rules/transaction.h"

typedef struct row {
    dt_handler *handle;
    bool writes;
    bool shows_actor;
} row;

static bool decide_nothing(dt_world *world, const dt_request *request, dt_result *result,
                           dt_problem *problem) {
    (void)world, (void)result;
    return request->op == DT_OP_TIME || dt_needs_actor(request, problem);
}

static const row rows[DT_OPS_COUNT] = {
    [DT_OP_PRESS] = {dt_decide_press, true},
    [DT_OP_CANCEL] = {dt_decide_run_call, true},
    [DT_OP_COMMIT] = {dt_decide_run_call, true},
    [DT_OP_ARRIVE] = {dt_decide_run_call, true},
    [DT_OP_RENEW] = {dt_decide_run_call, true},
    [DT_OP_SET] = {dt_decide_set, true},
    [DT_OP_GET] = {dt_decide_get},
    [DT_OP_SPAWN] = {dt_decide_spawn, true},
    [DT_OP_REMOVE] = {dt_decide_remove, true},
    [DT_OP_GET_ACTOR] = {decide_nothing, false, true},
    [DT_OP_ACTOR] = {dt_decide_actor, true, true},
    [DT_OP_LEAVE] = {dt_decide_leave, true},
    [DT_OP_DISCONNECT] = {dt_decide_disconnect, true},
    [DT_OP_FOCUS] = {dt_decide_focus},
    [DT_OP_GET_RUN] = {dt_decide_get_run},
    [DT_OP_ACK] = {dt_decide_ack, true},
    [DT_OP_DELETE_CONSUMER] = {dt_decide_delete_consumer, true},
    [DT_OP_ADVANCE] = {dt_decide_advance, true},
    [DT_OP_TIME] = {decide_nothing},
};

// A pose alone stores nothing, and its receipt would make every step a disk write.
static bool wants_receipt(const dt_request *request) {
    const dt_request_fields *fields = &request->fields;
    return fields->request_id.size && rows[request->op].writes &&
           (request->op != DT_OP_ACTOR || DT_GIVEN(fields, DT_REQUEST_TAGS) ||
            fields->add_tags.size || fields->remove_tags.size);
}

static bool decide_anew(dt_world *world, const dt_request *request, bool with_receipt,
                        dt_result *result, dt_problem *problem) {
    const size_t log_size = world->log.size;
    bool ok = rows[request->op].handle(world, request, result, problem);
    dt_settle(world);
    if (!ok) {
        return false;
    }
    bool has_changed = world->log.size != log_size;
    if (rows[request->op].writes && !result->outcome) {
        result->outcome = has_changed ? DT_OUTCOME_CHANGED : DT_OUTCOME_UNCHANGED;
    }
    // A refusal is remembered only when it is a cancel that did something all the same.
    if (with_receipt &&
        (result->outcome != DT_OUTCOME_REFUSED || (has_changed && request->op == DT_OP_CANCEL))) {
        dt_keep_receipt(world, request, result);
    }
    return true;
}

DT_FLAT bool dt_world_decide(dt_world *world, const dt_request *request, dt_result *result,
                             dt_problem *problem) {
    *result = (dt_result){0};
    if (request->op >= DT_OPS_COUNT || !rows[request->op].handle) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_OP, NULL, "The rules do not decide '%s'.",
                       dt_name(&dt_op_names, request->op));
    }
    dt_begin(world);
    if (world->presences.first) {
        dt_forget_old_poses(world);
    }
    bool with_receipt = wants_receipt(request);
    dt_recall recall =
        with_receipt ? dt_recall_request(world, request, result, problem) : DT_RECALL_NEW;
    if (recall == DT_RECALL_FAILED ||
        (recall == DT_RECALL_NEW && !decide_anew(world, request, with_receipt, result, problem))) {
        return false;
    }
    if (dt_world_is_broken(world)) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    if (result->outcome == DT_OUTCOME_REFUSED && !result->repeat) {
        world->stats.refusals++;
        world->stats.refusals_by_reason[result->reason]++;
        world->stats.already_taken += result->reason == DT_REASON_ALREADY_TAKEN;
    }
    if (rows[request->op].shows_actor) {
        dt_report_actor(world, request->fields.actor, result);
    }
    return true;
}

dt_object *dt_object_for(const dt_world *world, const dt_request *request, dt_problem *problem) {
    dt_bytes id = request->fields.object;
    dt_object *object = dt_object_find(world, id);
    if (!object) {
        dt_fail(problem, DT_ERROR_UNKNOWN_OBJECT, NULL,
                dt_was_destroyed(world, id) ? "The object '%.*s' has been destroyed."
                                            : "The world has no object '%.*s'.",
                DT_PRINT(id));
    }
    return object;
}

bool dt_needs_actor(const dt_request *request, dt_problem *problem) {
    return request->fields.actor.size || dt_fail(problem, DT_ERROR_MISSING_FIELD, "/actor",
                                                 "'%s' needs an actor, as in {\"actor\":\"ada\"}.",
                                                 dt_name(&dt_op_names, request->op));
}

void dt_refuse(dt_result *result, dt_reason reason) {
    result->outcome = DT_OUTCOME_REFUSED;
    result->reason = reason;
    result->text = dt_string(dt_reason_rows[reason].text);
}

void dt_report_run(dt_world *world, const dt_run *run, dt_outcome outcome, dt_result *result) {
    dt_drain(world);
    if (world->broken) {
        return;
    }
    // The answer names the run that `committed` names, so that a game grants once by either.
    dt_run_show(run->leader ? run->leader : run, &result->run);
    result->has_run = true;
    result->outcome = result->run.result ? result->run.result : outcome;
    result->reason = result->run.reason;
    result->cause = result->run.cause;
    result->place = result->run.place;
    result->item = run->item;
}
