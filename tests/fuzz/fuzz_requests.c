// Requests, decoded and then decided, one a line:
//   {…}                    a socket's message
//   ?{…}                   the same from a player
//   press?object=door {…}  a route's operation, with its parameters and its body
//   checkpoint             a piece of one
#include "fuzz.h"

#include "api/ops.h"
#include "api/present.h"
#include "api/text.h"

enum { PARAMETERS_MAX = 8, CHECKPOINT_PIECE_BYTES = 200 };

static void check_result(const dt_result *result) {
    MUST((result->outcome == DT_OUTCOME_REFUSED) == (result->text.size > 0));
    if (result->has_run) {
        dt_buffer json = {0};
        dt_present_run(&json, &result->run);
        fuzz_must_be_json(&json);
        dt_buffer_free(&json);
    }
}

static void decide(sandbox *box, bool is_decoded, bool trusted) {
    if (!is_decoded) {
        fuzz_check_problem(&box->problem);
        return;
    }
    const dt_shape shape = *dt_request_shape(box->request.op);
    MUST(dt_bag_is_sound(&shape, box->request.bag));
    if (!trusted && !(dt_operations[box->request.op].roles & 1U << DT_ROLE_PLAYER)) {
        return;
    }
    if (sandbox_decide(box, trusted)) {
        check_result(&box->result);
    } else {
        fuzz_check_problem(&box->problem);
    }
    MUST_PASS(sandbox_audit(box));
}

static void send_message(sandbox *box, dt_bytes message, bool trusted) {
    decide(box, dt_decode_message(box->decoder, box->world, message, &box->request, &box->problem),
           trusted);
}

static void send_batch(sandbox *box, dt_bytes body, const dt_parameter *parameters, size_t count) {
    dt_buffer messages = {0};
    if (dt_decode_batch(box->decoder, body, parameters, count, &box->request, &messages,
                        &box->problem)) {
        DT_EACH_ITEM (message, dt_buffer_bytes(&messages)) {
            send_message(box, message, true);
        }
    } else {
        fuzz_check_problem(&box->problem);
    }
    dt_buffer_free(&messages);
}

static void send_route(sandbox *box, dt_op op, dt_bytes query, dt_bytes body) {
    dt_parameter parameters[PARAMETERS_MAX];
    dt_buffer values[PARAMETERS_MAX] = {{0}};
    size_t count = 0;
    for (; query.size && count < PARAMETERS_MAX; count++) {
        dt_bytes raw = dt_text_take(&query, '&');
        dt_bytes name = dt_text_take(&raw, '=');
        if (!dt_percent_decode(&values[count], raw, true)) {
            break;
        }
        parameters[count] = (dt_parameter){name, dt_buffer_bytes(&values[count]), raw};
    }
    if (op == DT_OP_BATCH) {
        send_batch(box, body, parameters, count);
    } else {
        decide(box,
               dt_decode_request(box->decoder, box->world, op, body, parameters, count,
                                 &box->request, &box->problem),
               true);
    }
    for (size_t i = 0; i < PARAMETERS_MAX; i++) {
        dt_buffer_free(&values[i]);
    }
}

static void take_line(sandbox *box, dt_bytes line) {
    dt_bytes body = line;
    dt_bytes query = dt_text_take(&body, ' ');
    int op = dt_name_find(&dt_op_names, dt_text_take(&query, '?'));
    if (op >= 0) {
        send_route(box, (dt_op)op, query, body);
    } else if (dt_bytes_equal(line, DT_LITERAL("checkpoint"))) {
        sandbox_checkpoint(box, CHECKPOINT_PIECE_BYTES);
    } else {
        bool is_player = dt_text_skip(&line, DT_LITERAL("?"));
        send_message(box, line, !is_player);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sandbox *box = fuzz_workshop();
    dt_bytes input = {(const char *)data, size};
    sandbox_flush(box);
    while (input.size) {
        dt_buffer line = fuzz_copy(dt_text_take(&input, '\n'));
        take_line(box, dt_buffer_bytes(&line));
        dt_buffer_free(&line);
    }
    if (dt_world_log(box->world)->size) {
        fuzz_check_world(box);
    }
    sandbox_destroy(box);
    return 0;
}
