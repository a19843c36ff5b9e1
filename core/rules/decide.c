// A request as one transaction: its receipt, its handler, its events.
#include "query/vicinity.h"
#include "rules/areas.h"
#include "rules/effects.h"
#include "rules/handlers.h"
#include "rules/moves.h"
#include "rules/receipts.h"
#include "rules/transaction.h"

bool dt_decide_nothing(dt_world *world, const dt_request *request, dt_result *result,
                       dt_problem *problem) {
    (void)world, (void)request, (void)result, (void)problem;
    return true;
}

#define ROW(op, name, methods, path, roles, decider, route, traits, ...) \
    {dt_decide_##decider, ((traits)&DT_OP_WRITES) != 0, ((traits)&DT_OP_SHOWS_ACTOR) != 0},

static const struct {
    dt_handler *handle;
    bool writes;
    bool shows_actor;
} rows[DT_OPS_COUNT] = {DT_OPS(ROW)};

// A pose alone stores nothing, and its receipt would make every step a disk write.
static bool wants_receipt(const dt_request *request) {
    const dt_request_fields *fields = &request->fields;
    return fields->request_id.size && rows[request->op].writes &&
           (request->op != DT_OP_ACTOR || dt_writes_tags(fields));
}

// An effect that removes the run's object does so after the handler has reported the run.
DT_APART static void end_chain(dt_world *world, dt_result *result) {
    bool was_live = world->chain.removals.size && result->has_run && !result->run.result;
    const dt_run *run = was_live ? dt_run_find(world, result->run.id.number) : NULL;
    dt_end_chain(world);
    if (run && run->stored.view.result && result->outcome != DT_OUTCOME_REFUSED) {
        dt_report_run(world, run, DT_OUTCOME_CANCELLED, result);
    }
}

static bool fail_as_unknown(dt_bytes id, dt_problem *problem) {
    return dt_fail(problem, DT_ERROR_UNKNOWN_OBJECT, NULL, "The world has no object '%.*s'.",
                   DT_PRINT(id));
}

// Before any handler, so that no operation tells a hidden object from one that never was.
DT_APART static bool may_name_object(const dt_world *world, const dt_request *request,
                                     dt_problem *problem) {
    dt_bytes id = request->fields.object;
    return !id.size || !dt_hides_from_player(world, request, dt_object_find(world, id)) ||
           fail_as_unknown(id, problem);
}

static bool decide_anew(dt_world *world, const dt_request *request, bool with_receipt,
                        dt_result *result, dt_problem *problem) {
    if (request->is_player && !may_name_object(world, request, problem)) {
        return false;
    }
    const size_t log_size = world->log.size;
    bool ok = (!request->fields.pose.size || dt_may_ride(world, request, problem)) &&
              rows[request->op].handle(world, request, result, problem);
    dt_settle(world);
    if (world->chain.steps) {
        end_chain(world, result);
    }
    if (!ok) {
        return false;
    }
    bool has_changed = world->log.size != log_size;
    if (rows[request->op].writes && !result->outcome) {
        result->outcome = has_changed ? DT_OUTCOME_CHANGED : DT_OUTCOME_UNCHANGED;
    }
    // A refusal is remembered only when it is a cancel or a wrong code that did something.
    if (with_receipt && (result->outcome != DT_OUTCOME_REFUSED ||
                         (has_changed && (request->op == DT_OP_CANCEL || result->is_wrong_code)))) {
        dt_keep_receipt(world, request, result);
    }
    return true;
}

DT_FLAT bool dt_world_decide(dt_world *world, const dt_request *request, dt_result *result,
                             dt_problem *problem) {
    *result = (dt_result){0};
    dt_begin(world);
    if (world->presences.first) {
        dt_forget_old_poses(world);
        dt_review_due_areas(world);
    }
    bool with_receipt = wants_receipt(request);
    dt_recall recall =
        with_receipt ? dt_recall_request(world, request, result, problem) : DT_RECALL_NEW;
    if (recall == DT_RECALL_FAILED ||
        (recall == DT_RECALL_NEW && !decide_anew(world, request, with_receipt, result, problem))) {
        return false;
    }
    if (dt_world_is_broken(world)) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "The world must be loaded again.");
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
    if (!object && dt_was_destroyed(world, id)) {
        dt_fail(problem, DT_ERROR_UNKNOWN_OBJECT, NULL, "The object '%.*s' has been destroyed.",
                DT_PRINT(id));
    } else if (!object) {
        fail_as_unknown(id, problem);
    }
    return object;
}

DT_APART bool dt_has_named_point(const dt_object *object, const dt_request_fields *fields,
                                 dt_problem *problem) {
    return !fields->point.size || dt_design_point(dt_design_of(object), fields->point) ||
           dt_fail(problem, DT_ERROR_UNKNOWN_POINT, "/point",
                   "The object '%.*s' has no point '%.*s'.", DT_PRINT(fields->object),
                   DT_PRINT(fields->point));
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

bool dt_refuses_as_stale(const dt_request *request, const dt_object *object, dt_result *result) {
    int64_t serial = request->fields.if_serial;
    bool is_stale = serial && !(object && object->state.serial == serial);
    if (is_stale) {
        dt_refuse(result, DT_REASON_STALE);
        result->object = object;
    }
    return is_stale;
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
    result->trade = run->trade;
}
