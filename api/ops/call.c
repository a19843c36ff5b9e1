// A call's way from the transport to its world and back.
#include "codec/read.h"
#include "ops/parts.h"

#include <stdlib.h>

dt_api *dt_api_create(dt_host_interface *host, const dt_limits *limits, const dt_keys *keys) {
    dt_api *api = calloc(1, sizeof *api);
    if (!api) {
        return NULL;
    }
    api->host = host;
    api->limits = limits;
    api->keys = keys;
    api->decoder = dt_decoder_create(limits);
    api->throttle = dt_throttle_create();
    api->shares = dt_shares_create(limits);
    if (!api->decoder || !api->throttle || !api->shares) {
        dt_api_destroy(api);
        return NULL;
    }
    return api;
}

void dt_api_destroy(dt_api *api) {
    dt_decoder_destroy(api->decoder);
    dt_throttle_destroy(api->throttle);
    dt_shares_destroy(api->shares);
    free(api);
}

const dt_op_counts *dt_api_counts(const dt_api *api) {
    return &api->counts;
}

dt_shares *dt_api_shares(const dt_api *api) {
    return api->shares;
}

void dt_write_problem(dt_call *call, const dt_problem *problem, const dt_findings *findings) {
    dt_buffer *out = &call->answer;
    call->api->counts.errors[problem->error]++;
    dt_call_blame(call, problem);
    DT_JSON_RAW(out, "{");
    dt_present_problem_members(out, problem);
    if (dt_findings_count(findings)) {
        dt_present_findings(DT_KEY(out, "findings"), findings);
    }
    DT_JSON_RAW(out, "}");
}

dt_progress dt_call_fail(dt_call *call, const dt_problem *problem, const dt_findings *findings) {
    dt_buffer *out = &call->answer;
    dt_buffer_clear(out);
    dt_cut_answer(call, 0);
    call->status = dt_error_rows[problem->error].status;
    call->etag = 0;
    call->is_passing = problem->is_passing;
    if (!call->is_message) {
        dt_write_problem(call, problem, findings);
        return DT_DONE;
    }
    // A message that never had its turn is decoded for its request id alone.
    dt_request request;
    dt_problem ignored;
    dt_decode_message(call->api->decoder, NULL, call->body, &request, &ignored);
    DT_JSON_RAW(out, "{\"type\":\"reply\"");
    dt_json_text_if_any(out, "requestId", request.fields.request_id);
    DT_JSON_RAW(out, ",\"error\":");
    dt_write_problem(call, problem, findings);
    DT_JSON_RAW(out, "}");
    return DT_DONE;
}

dt_progress dt_call_fail_for_memory(dt_call *call) {
    dt_problem problem;
    dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    return dt_call_fail(call, &problem, NULL);
}

void *dt_call_create_state(dt_call *call, size_t size, dt_call_state methods) {
    if (!(call->state = calloc(1, size))) {
        dt_call_fail_for_memory(call);
        return NULL;
    }
    *call->state = methods;
    call->state->call = call;
    return call->state;
}

bool dt_may_use(const dt_api *api, const char *new_feature, dt_problem *problem) {
    return !new_feature || !api->host->is_upgrade_pending ||
           dt_fail_for_now(
               problem, DT_ERROR_UPGRADE_PENDING,
               "'%s' is new, and a node of an earlier release is still in the cluster. Finish "
               "the upgrade first.",
               new_feature);
}

bool dt_read_request(dt_call *call, const dt_world *world, dt_request *request,
                     dt_problem *problem) {
    return dt_charge(call, call->op, problem) &&
           dt_decode_request(call->api->decoder, world, call->op, call->body, call->parameters,
                             call->parameter_count, request, problem) &&
           dt_admit_request(call, request, problem);
}

bool dt_call_read(dt_call *call, const dt_world *world, dt_request *request) {
    dt_problem problem;
    if (!dt_read_request(call, world, request, &problem)) {
        dt_call_fail(call, &problem, NULL);
        return false;
    }
    call->api->counts.outcomes[call->op][DT_OUTCOME_NONE]++;
    return true;
}

void dt_call_destroy_state(dt_call *call) {
    if (call->state) {
        call->state->destroy(call);
        free(call->state);
        call->state = NULL;
    }
}

void dt_call_finish(dt_call *call) {
    dt_call_destroy_state(call);
    dt_level_release(call->level);
    call->level = NULL;
    dt_listing_end(call);
    if (call->answer.failed) {
        dt_call_fail_for_memory(call);
    }
    if (call->status >= 400) {
        dt_subscriber_destroy(call->subscriber);
        call->subscriber = NULL;
    }
    call->coming_bytes = 0;
    dt_hold_answer_anyway(call);
    call->done(call);
}

static bool has_read(const dt_call *call) {
    return !call->is_message && dt_op_only_reads(call->op) && call->status < 400;
}

static dt_progress take_turn(dt_call *call, dt_turn *turn) {
    dt_problem problem;
    if (!dt_may_enter(call->caller, turn->world, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    if (call->life_check == DT_LIFE_CHECKING) {
        return DT_DONE;
    }
    dt_route *route = call->is_message ? dt_run_single : dt_operations[call->op].run;
    dt_progress progress = route(call, turn);
    if (progress == DT_DONE && has_read(call) && !dt_finish_reading(call, 0, &problem)) {
        dt_call_fail(call, &problem, NULL);
    }
    return progress;
}

// A socket needs no such check: it joined on a copy, and is closed when that world ends.
void dt_call_check_life_first(dt_call *call) {
    if (call->life_check == DT_LIFE_CHECKED) {
        call->life_check = DT_LIFE_UNCHECKED;
    } else if (call->caller->life && !call->is_message && !call->job.only_follows) {
        call->life_check = DT_LIFE_CHECKING;
        call->job.only_follows = true;
    }
}

static dt_progress run(dt_job *job, dt_turn *turn) {
    dt_call *call = DT_CONTAINER(job, dt_call, job);
    dt_progress progress = take_turn(call, turn);
    dt_hold_answer_anyway(call);
    job->held_bytes = call->answer.size;
    job->refusals = call->refusals.failed ? (dt_bytes){0} : dt_buffer_bytes(&call->refusals);
    return progress;
}

static void explain(const dt_call *call, dt_delivery delivery, dt_problem *problem) {
    const dt_limits *limits = call->api->limits;
    if (delivery == DT_DELIVERY_NO_WORLD && call->caller->role == DT_ROLE_NONE) {
        // A stranger does not learn which worlds there are.
        dt_may_call(call, DT_OP_STATS, problem);
    } else if (delivery == DT_DELIVERY_NO_WORLD) {
        dt_fail(problem, DT_ERROR_UNKNOWN_WORLD, NULL,
                "There is no world '%.*s'. Create it with PUT /v1/worlds/{world}.",
                DT_PRINT(call->world_id));
    } else if (delivery == DT_DELIVERY_FULL) {
        dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                "The service already has %lld worlds loaded (--max-worlds).",
                (long long)limits->worlds);
    } else if (delivery == DT_DELIVERY_OVERLOADED) {
        dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                        "This world has its share of the %lld bytes that may wait for the disk "
                        "(--max-unflushed-bytes). Nothing was done.",
                        (long long)limits->unflushed_bytes);
    } else if (delivery == DT_DELIVERY_CROWDED) {
        dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                        "This world has its share of the %lld calls that may wait for their turn "
                        "(--max-waiting-calls). Nothing was done.",
                        (long long)limits->waiting_calls);
    } else {
        dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL,
                "The world is unavailable: its store failed, or the service is stopping. A write "
                "may or may not have happened, so retry it with the same request id.");
    }
}

static void deliver(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    dt_call *call = DT_CONTAINER(job, dt_call, job);
    dt_problem problem;
    if (delivery == DT_DELIVERY_MOVED) {
        call->status = DT_STATUS_MOVED;
    } else if (delivery == DT_DELIVERY_ANSWERED && has_read(call) &&
               !dt_hold_answer(call, &problem)) {
        dt_call_fail(call, &problem, NULL);
        dt_call_forget_answer(call);
    } else if (delivery != DT_DELIVERY_DURABLE && delivery != DT_DELIVERY_ANSWERED) {
        explain(call, delivery, &problem);
        dt_call_fail(call, &problem, NULL);
    } else if (call->life_check == DT_LIFE_CHECKING && call->status < 400) {
        call->life_check = DT_LIFE_CHECKED;
        job->only_follows = false;
        call->api->host->submit(call->api->host, job);
        return;
    } else if (feed) {
        dt_publish_refusals(feed, job->refusals);
        if (call->status < 400 && call->state && call->state->conclude &&
            !call->state->conclude(call, feed)) {
            return;
        }
    }
    dt_call_finish(call);
}

// Before the call can go to an owner of the last release, which would call a new field unknown.
static bool may_use_parameters(const dt_call *call, dt_problem *problem) {
    const dt_shape *shape = dt_request_shape(call->op);
    bool ok = true;
    for (size_t i = 0; ok && call->api->host->is_upgrade_pending && i < call->parameter_count;
         i++) {
        const dt_field *field = dt_field_named(shape, call->parameters[i].name);
        ok = dt_may_use(call->api, field && field->is_new ? field->name : NULL, problem);
    }
    return ok;
}

void dt_api_call(dt_api *api, dt_call *call) {
    dt_call_forget_answer(call);
    dt_buffer_clear(&call->answer);
    dt_buffer_clear(&call->refusals);
    call->api = api;
    call->status = 200;
    call->etag = 0;
    call->subscriber = NULL;
    call->state = NULL;
    call->entries_read = call->read_start = call->coming_bytes = 0;
    call->view_name = (dt_view_name){0};
    call->life_check = DT_LIFE_UNCHECKED;
    call->is_passing = call->is_advancing = call->is_abandoned = false;
    dt_problem problem;
    if (!dt_admit_traffic(call, &problem) ||
        (!call->is_message && !(dt_may_call(call, call->op, &problem) &&
                                dt_may_use(api, dt_op_new_feature(call->op), &problem) &&
                                may_use_parameters(call, &problem)))) {
        dt_call_fail(call, &problem, NULL);
        dt_call_finish(call);
    } else if (call->is_message || !dt_op_is(call->op, DT_OP_NO_WORLD)) {
        call->job = (dt_job){.world_id = call->world_id,
                             .creates = !call->is_message && call->op == DT_OP_APPLY,
                             .is_errand = !call->is_message && call->op == DT_OP_CATCH_UP,
                             .is_relayed = call->is_relayed,
                             .only_follows =
                                 call->is_message ? call->stream != NULL : call->op == DT_OP_STREAM,
                             .call = call,
                             .run = run,
                             .deliver = deliver};
        if (call->job.creates || call->job.is_errand) {
            dt_submit_with_level(call);
        } else {
            api->host->submit(api->host, &call->job);
        }
    } else if (dt_operations[call->op].run(call, NULL) == DT_DONE) {
        dt_call_finish(call);
    }
}

void dt_call_release(dt_call *call) {
    dt_call_forget_answer(call);
    dt_buffer_free(&call->answer);
    dt_buffer_free(&call->refusals);
}
