// One operation, whether it came by its own route, in a batch or on a socket.
#include "api/log.h"
#include "ops/parts.h"

#include <time.h>

enum { TIMERS_PER_STEP = 512 };

static int64_t processor_us(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void log_decision(const dt_call *call, const dt_request *request, const dt_result *result) {
    const dt_request_fields *fields = &request->fields;
    if (result->kept_authored_payload) {
        dt_log(DT_LOG_WARN, call->world_id,
               "a variant's or an override's payload for '%.*s' is incomplete or of another "
               "family, so the authored one runs",
               DT_PRINT(fields->object));
    }
    if (dt_log_wants(DT_LOG_DEBUG)) {
        dt_bytes object = result->focus ? result->focus->object : fields->object;
        dt_log(DT_LOG_DEBUG, call->world_id, "%s object='%.*s' actor='%.*s' outcome=%s reason=%s%s",
               dt_name(&dt_op_names, request->op), DT_PRINT(object), DT_PRINT(fields->actor),
               result->outcome ? dt_name(&dt_outcome_names, result->outcome) : "read",
               result->reason ? dt_name(&dt_reason_names, result->reason) : "none",
               result->repeat ? " repeat" : "");
    }
}

// A new consumer may start in the past. The commits that it missed are in the feed, in the flush
// that is out, and in the world's log, which the decision itself may move.
static bool decide_ack(const dt_turn *turn, dt_request request, dt_result *result,
                       dt_problem *problem) {
    dt_stamp cursor;
    int64_t seq;
    size_t backlog;
    if (dt_world_consumer(turn->world, request.fields.consumer, &seq, &backlog) ||
        !dt_stamp_read(request.fields.cursor, DT_CURSOR_MARK, &cursor) ||
        cursor.number < dt_feed_horizon(turn->feed)) {
        return dt_world_decide(turn->world, &request, result, problem);
    }
    dt_buffer recent = {0};
    dt_buffer missed = {0};
    dt_buffer_add_bytes(&recent, turn->flushing);
    dt_buffer_add_bytes(&recent, dt_buffer_bytes(dt_world_log(turn->world)));
    dt_feed_find_grants(turn->feed, dt_buffer_bytes(&recent), cursor.number, &missed);
    request.missed =
        &(dt_past){(const dt_bytes *)(void *)missed.data, missed.size / sizeof(dt_bytes)};
    bool has_all = !recent.failed && !missed.failed;
    bool ok = has_all && dt_world_decide(turn->world, &request, result, problem);
    if (!has_all) {
        dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    dt_buffer_free(&recent);
    dt_buffer_free(&missed);
    return ok;
}

// The last release has this field, but not on these operations.
static const char *new_guard(const dt_request *request) {
    bool is_new = request->op == DT_OP_SPAWN || request->op == DT_OP_REMOVE;
    return is_new && request->fields.if_serial ? "ifSerial" : NULL;
}

// Writes the answer's members, all but the position. False, with nothing written, on an error.
static bool decide(dt_call *call, dt_turn *turn, const dt_request *request, dt_problem *problem) {
    dt_api *api = call->api;
    dt_buffer *out = &call->answer;
    if (request->op == DT_OP_LIST) {
        api->counts.outcomes[DT_OP_LIST][DT_OUTCOME_NONE]++;
        return call->is_advancing = dt_listing_begin(call, turn->world, &request->fields, problem);
    }
    if (request->op == DT_OP_FILTER) {
        api->counts.outcomes[DT_OP_FILTER][DT_OUTCOME_NONE]++;
        return dt_begin_refit(call, turn, request, problem);
    }
    int64_t started_us = request->fields.explain ? processor_us() : 0;
    dt_result result;
    if ((api->host->is_upgrade_pending &&
         !(dt_may_use(api, dt_op_new_feature(request->op), problem) &&
           dt_may_use(api, new_guard(request), problem) &&
           dt_may_use(api, dt_decoder_new_feature(api->decoder), problem))) ||
        !(request->op == DT_OP_ACK ? decide_ack(turn, *request, &result, problem)
                                   : dt_world_decide(turn->world, request, &result, problem))) {
        return false;
    }
    if (request->fields.explain) {
        dt_write_explanation(out, result.focus, dt_world_stats(turn->world),
                             processor_us() - started_us);
    }
    api->counts.outcomes[request->op][result.outcome]++;
    if (result.outcome == DT_OUTCOME_REFUSED) {
        api->counts.refusals[request->op][result.reason]++;
        if (request->op == DT_OP_PRESS &&
            (turn->is_followed || dt_feed_wants_refusals(turn->feed))) {
            dt_keep_refusal(&call->refusals, turn->world, request, &result);
        }
    }
    log_decision(call, request, &result);
    dt_write_result(out, turn->world, request, &result);
    const dt_findings *findings = dt_decoder_findings(api->decoder);
    if (findings) {
        dt_present_findings(DT_KEY(out, "findings"), findings);
    }
    if (result.created && request->op == call->op && !call->is_message) {
        call->status = 201;
    }
    call->is_advancing = request->op == DT_OP_ADVANCE;
    return true;
}

static const dt_findings *findings_for(const dt_call *call, const dt_problem *problem) {
    return problem->error == DT_ERROR_INVALID_DOCUMENT ? dt_decoder_findings(call->api->decoder)
                                                       : NULL;
}

static void log_error(const dt_call *call, dt_op op, const dt_problem *problem) {
    dt_log(DT_LOG_DEBUG, call->world_id, "%s error=%s",
           op < DT_OPS_COUNT ? dt_name(&dt_op_names, op) : "message",
           dt_name(&dt_error_names, problem->error));
}

static dt_progress end_in_error(dt_call *call, const dt_problem *problem) {
    dt_json_member(&call->answer, DT_LITERAL("\"error\":"));
    dt_write_problem(call, problem, findings_for(call, problem));
    DT_JSON_RAW(&call->answer, "}");
    return DT_DONE;
}

dt_progress dt_finish_advance(dt_call *call, dt_turn *turn) {
    if (call->is_advancing &&
        (call->listing ? dt_listing_step(call, turn->world)
                       : dt_world_catch_up(turn->world, 0, TIMERS_PER_STEP)) == DT_MORE) {
        return DT_MORE;
    }
    call->is_advancing = false;
    dt_view_name name = call->view_name;
    call->view_name = (dt_view_name){0};
    dt_problem problem;
    if (call->read_start && !dt_finish_reading(call, call->read_start, &problem)) {
        return end_in_error(call, &problem);
    }
    dt_json_integer(DT_KEY(&call->answer, "now"), dt_world_now(turn->world));
    dt_cursor_write(DT_KEY(&call->answer, "cursor"), dt_world_cursor(turn->world), name);
    DT_JSON_RAW(&call->answer, "}");
    return DT_DONE;
}

dt_progress dt_perform_message(dt_call *call, dt_turn *turn, dt_bytes message, dt_bytes usual_id) {
    dt_buffer *out = &call->answer;
    dt_request request;
    dt_problem problem;
    bool ok = dt_decode_message(call->api->decoder, turn->world, message, &request, &problem);
    DT_JSON_RAW(out, "{");
    if (call->is_message) {
        DT_JSON_RAW(out, "\"type\":\"reply\"");
        dt_json_text_if_any(out, "requestId", request.fields.request_id);
    }
    if (!request.fields.request_id.size) {
        request.fields.request_id = usual_id;
    }
    size_t start = out->size;
    // A bad message costs a player as much as a good one, and says no more than its role may know.
    ok = dt_charge(call, request.op, &problem) &&
         (request.op == DT_OPS_COUNT || call->caller->role == DT_ROLE_SERVER ||
          dt_may_call(call, request.op, &problem)) &&
         ok && dt_admit_request(call, &request, &problem) && decide(call, turn, &request, &problem);
    if (ok) {
        call->read_start = dt_op_only_reads(request.op) ? start : 0;
        return dt_finish_advance(call, turn);
    }
    log_error(call, request.op, &problem);
    return end_in_error(call, &problem);
}

dt_progress dt_run_single(dt_call *call, dt_turn *turn) {
    if (call->is_advancing) {
        return dt_finish_advance(call, turn);
    }
    if (call->is_message) {
        return dt_perform_message(call, turn, call->body, (dt_bytes){0});
    }
    dt_request request;
    dt_problem problem;
    DT_JSON_RAW(&call->answer, "{");
    if (dt_read_request(call, turn->world, &request, &problem) &&
        decide(call, turn, &request, &problem)) {
        return dt_finish_advance(call, turn);
    }
    log_error(call, call->op, &problem);
    return dt_call_fail(call, &problem, findings_for(call, &problem));
}
