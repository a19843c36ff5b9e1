// Spawning one object, perhaps only once, and perhaps for a price.
#include "query/tags.h"
#include "rules/define.h"
#include "rules/effects.h"
#include "rules/handlers.h"
#include "rules/pickups.h"
#include "rules/pipeline.h"

enum { ONCE_MS = 24 * 60 * 60 * 1000, PAYER_SHARES = 100, FORGOTTEN_AT_ONCE = 1024 };

static bool has_room_for_object(const dt_world *world, dt_bytes id, dt_problem *problem) {
    return dt_object_find(world, id) || dt_world_is_destroyed(world, id) ||
           (int64_t)(world->objects.count + world->destroyed.list.count) < world->limits->objects ||
           dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                   "The world already has %lld objects and destroyed ids (--max-objects).",
                   (long long)world->limits->objects);
}

static bool has_room_for_once_id(dt_world *world, dt_bytes payer, dt_problem *problem) {
    dt_forget_once_ids(world, FORGOTTEN_AT_ONCE);
    int64_t limit = world->limits->once_ids;
    int64_t share = (limit + PAYER_SHARES - 1) / PAYER_SHARES;
    if ((int64_t)world->once_ids.list.count >= limit) {
        return dt_fail_for_now(
            problem, DT_ERROR_LIMIT_REACHED,
            "The world already remembers %lld ids of spawns with once (--max-once-ids).",
            (long long)limit);
    }
    return (int64_t)dt_once_ids_paid_by(world, payer) < share ||
           dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                           "The actor '%.*s' has paid for %lld spawns in the last day, which is "
                           "its share of --max-once-ids.",
                           DT_PRINT(payer), (long long)share);
}

static bool refuses_payment(const dt_world *world, const dt_payment *payment, dt_result *result) {
    if (!dt_can_pay(world, payment->actor, payment->cost)) {
        dt_refuse(result, DT_REASON_REQUIREMENT);
    } else if (payment->cost.size && dt_is_backlog_full(world)) {
        dt_refuse(result, DT_REASON_BACKLOG_FULL);
    }
    return result->outcome == DT_OUTCOME_REFUSED;
}

static void take_payment(dt_world *world, const dt_object *object, const dt_payment *payment,
                         dt_result *result) {
    if ((result->has_run = payment->cost.size != 0)) {
        result->run = (dt_run_view){dt_take_run_id(world), payment->actor};
        dt_pay_apart(world, object, &result->run, result->trade.cost = payment->cost);
    }
}

static dt_object *define(dt_world *world, const dt_request *request, dt_object *old,
                         dt_result *result) {
    // What was just taken for good makes way, so that its grace does not destroy the new object.
    result->created = !old || dt_is_doomed(old);
    if (old && result->created) {
        dt_end_grace(world, old);
    }
    dt_define_space space = {0};
    dt_object *object =
        dt_define_object(world, &space, request->fields.definition, DT_ORIGIN_SINGLE, false);
    dt_define_space_free(&space);
    return object;
}

bool dt_decide_spawn(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_bytes id = fields->object;
    dt_object *object = dt_object_find(world, id);
    // An object has no ETag, so only the star can match.
    if (object && dt_bytes_equal(fields->if_none_match, DT_LITERAL("*"))) {
        return dt_fail(problem, DT_ERROR_PRECONDITION_FAILED, NULL,
                       "The object '%.*s' exists, and If-None-Match: * asks for one that does not.",
                       DT_PRINT(id));
    }
    dt_payment payment = {0};
    dt_unpack_over(&dt_payment_shape, fields->paid_by, &payment);
    bool is_once = fields->once || fields->paid_by.size;
    if (is_once && (object || dt_remembers_once_id(world, id))) {
        result->object = object;
        return true;
    }
    if (dt_refuses_as_stale(request, object, result) || refuses_payment(world, &payment, result)) {
        return true;
    }
    if (!has_room_for_object(world, id, problem) ||
        (is_once && !has_room_for_once_id(world, payment.actor, problem))) {
        return false;
    }
    if (!(result->object = object = define(world, request, object, result))) {
        return world->broken ||
               dt_fail(problem, DT_ERROR_INVALID_DOCUMENT, "/preset",
                       "The preset of '%.*s' does not lead to a built-in.", DT_PRINT(id));
    }
    if (is_once) {
        dt_put(world, DT_RECORD_ONCE,
               &(dt_once_record){id, payment.actor, dt_uptime(world) + ONCE_MS});
    }
    take_payment(world, object, &payment, result);
    if (result->created && dt_is_spawned_afresh(object, fields->definition)) {
        dt_fire_spawned(world, object);
    }
    return true;
}
