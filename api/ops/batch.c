// A batch: operations in order, each its own transaction, and then the events since a cursor.
#include "ops/parts.h"

#include <stdio.h>
#include <stdlib.h>

enum { OPS_PER_STEP = 128, ANSWER_BYTES_MAX = 16 * 1024 * 1024 };
// Leaves room for a # and an operation's place.
enum { BATCH_ID_BYTES_MAX = DT_ID_BYTES_MAX - 10 };

typedef struct batch {
    dt_call_state base;
    dt_buffer messages;
    dt_bytes rest;
    dt_event_query *query; // NULL without `after`.
    size_t place;          // Of the next operation.
    size_t id_size;        // Of the batch's own request id, with which `id` starts.
    char id[DT_ID_BYTES_MAX + 1];
} batch;

static void destroy(dt_call *call) {
    batch *work = (batch *)call->state;
    dt_buffer_free(&work->messages);
    dt_event_query_destroy(work->query);
}

static bool conclude(dt_call *call, dt_feed *feed) {
    batch *work = (batch *)call->state;
    if (work->query) {
        // Its operations have run, so with no room for the events it is answered without them.
        dt_problem problem;
        dt_event_query_write(work->query, feed, call, &problem);
        dt_call_blame(call, &problem);
        DT_JSON_RAW(&call->answer, "}");
    }
    return true;
}

static bool keep_id(batch *work, dt_bytes id, dt_problem *problem) {
    if (id.size > BATCH_ID_BYTES_MAX) {
        return dt_fail(problem, DT_ERROR_TOO_LARGE, "/requestId",
                       "A batch's request id may have %d bytes at most.", BATCH_ID_BYTES_MAX);
    }
    char *space = work->id;
    work->id_size = dt_bytes_place(&space, id).size;
    return true;
}

// Each operation is a transaction of its own, and so needs a receipt of its own.
static dt_bytes next_id(batch *work) {
    if (!work->id_size) {
        return (dt_bytes){0};
    }
    (void)snprintf(work->id + work->id_size, sizeof work->id - work->id_size, "#%zu",
                   work->place++);
    return dt_string(work->id);
}

static batch *begin(dt_call *call, dt_turn *turn) {
    batch *work = dt_call_create_state(call, sizeof *work, (dt_call_state){conclude, destroy});
    if (!work) {
        return NULL;
    }
    dt_request request;
    dt_problem problem;
    bool ok = dt_decode_batch(call->api->decoder, call->body, call->parameters,
                              call->parameter_count, &request, &work->messages, &problem) &&
              keep_id(work, request.fields.request_id, &problem) &&
              (!request.fields.after.size || dt_check_debt(call, &problem));
    // One that has no operations to count is counted itself.
    ok = ((ok && work->messages.size) || dt_charge(call, DT_OP_BATCH, &problem)) && ok;
    if (!ok) {
        dt_call_fail(call, &problem, NULL);
        return NULL;
    }
    if (work->messages.failed) {
        dt_call_fail_for_memory(call);
        return NULL;
    }
    if (request.fields.after.size &&
        !(work->query = dt_event_query_create(call, turn, &request, &problem))) {
        dt_call_fail(call, &problem, NULL);
        return NULL;
    }
    call->api->counts.outcomes[DT_OP_BATCH][DT_OUTCOME_NONE]++;
    work->rest = dt_buffer_bytes(&work->messages);
    dt_charge_traffic(call, dt_items_count(work->rest));
    DT_JSON_RAW(&call->answer, "{\"results\":[");
    return work;
}

static bool has_room(dt_call *call, dt_problem *problem) {
    return call->answer.size > ANSWER_BYTES_MAX
               ? dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                         "The batch's answer is over %d bytes, so this operation was not run.",
                         ANSWER_BYTES_MAX)
               : dt_hold_answer(call, problem);
}

static void decline(dt_call *call, const dt_problem *problem) {
    DT_JSON_RAW(&call->answer, "{\"error\":");
    dt_write_problem(call, problem, NULL);
    DT_JSON_RAW(&call->answer, "}");
}

dt_progress dt_run_batch(dt_call *call, dt_turn *turn) {
    batch *work = call->state ? (batch *)call->state : begin(call, turn);
    if (!work) {
        return DT_DONE;
    }
    if (call->is_advancing && dt_finish_advance(call, turn) == DT_MORE) {
        return DT_MORE;
    }
    dt_buffer *out = &call->answer;
    size_t pause_size = out->size + DT_PAGE_BYTES_MAX / 16;
    for (int i = 0; work->rest.size && !dt_world_is_broken(turn->world); i++) {
        // A timer with no delay falls due before the next operation, as it would between requests.
        if (i == OPS_PER_STEP || out->size > pause_size ||
            dt_world_catch_up(turn->world, 0, OPS_PER_STEP) == DT_MORE) {
            return DT_MORE;
        }
        dt_bytes message = {0};
        dt_items_next(&work->rest, &message);
        dt_json_next(out);
        dt_bytes id = next_id(work);
        dt_problem problem;
        if (!has_room(call, &problem)) {
            decline(call, &problem);
        } else if (dt_perform_message(call, turn, message, id) == DT_MORE) {
            return DT_MORE;
        }
    }
    DT_JSON_RAW(out, "]");
    if (!work->query) {
        dt_write_position(out, turn->world);
        DT_JSON_RAW(out, "}");
    } else if (!dt_event_query_look(work->query, call, turn)) {
        dt_call_fail_for_memory(call);
    }
    return DT_DONE;
}
