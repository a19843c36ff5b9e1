// Requests, socket messages and batches.
#include "api/decode.h"

#include "api/ops.h"
#include "api/text.h"
#include "codec/parameters.h"
#include "codec/source.h"
#include "codec/spelling.h"
#include "document/blockers.h"
#include "document/spawn.h"

#include <stdlib.h>

// A request is answered with one error, chosen from its first few.
enum { REQUEST_FINDINGS_MAX = 4 };

struct dt_decoder {
    dt_source source;
    dt_scanner scanner;
    dt_tree tree;
    dt_findings findings;
    dt_reading reading;
    const dt_world *world; // NULL unless it exists.
    dt_value root;         // It has no node if the body is empty.
    dt_buffer bag;
    dt_buffer scratch[2];
    bool shows_findings;
};

dt_decoder *dt_decoder_create(const dt_limits *limits) {
    dt_decoder *decoder = calloc(1, sizeof *decoder);
    if (decoder) {
        decoder->scanner = (dt_scanner){.limits = limits, .findings = &decoder->findings};
    }
    return decoder;
}

void dt_decoder_destroy(dt_decoder *decoder) {
    if (!decoder) {
        return;
    }
    dt_findings_free(&decoder->findings);
    dt_tree_free(&decoder->tree);
    dt_buffer_free(&decoder->source.decoded);
    dt_buffer_free(&decoder->scanner.spans);
    dt_buffer_free(&decoder->bag);
    dt_buffer_free(&decoder->scratch[0]);
    dt_buffer_free(&decoder->scratch[1]);
    free(decoder);
}

const dt_findings *dt_decoder_findings(const dt_decoder *decoder) {
    return decoder->shows_findings ? &decoder->findings : NULL;
}

const char *dt_decoder_new_feature(const dt_decoder *decoder) {
    return decoder->reading.new_feature;
}

// Starts a call. False if the body is neither a JSON object nor empty.
static bool parse(dt_decoder *decoder, const dt_world *world, dt_bytes body, dt_scan_plan plan) {
    dt_findings_reset(&decoder->findings, REQUEST_FINDINGS_MAX);
    dt_buffer_clear(&decoder->bag);
    decoder->root = (dt_value){0};
    decoder->shows_findings = false;
    decoder->world = world && dt_world_exists(world) ? world : NULL;
    dt_source_start(&decoder->source, body);
    dt_source_step(&decoder->source, SIZE_MAX, &decoder->findings);
    decoder->reading =
        (dt_reading){.text = decoder->source.text,
                     .findings = &decoder->findings,
                     .out = &decoder->bag,
                     .scale = decoder->world ? dt_world_settings(world)->units_per_meter / 100 : 1};
    decoder->bag.failed = decoder->source.decoded.failed;
    if (decoder->bag.failed || dt_findings_total(&decoder->findings)) {
        return false;
    }
    dt_scan_start(&decoder->scanner, decoder->source.text, 0, plan);
    if (!dt_scan_all(&decoder->scanner)) {
        decoder->bag.failed = decoder->scanner.spans.failed;
        return false;
    }
    if (decoder->scanner.root == SIZE_MAX) {
        return true;
    }
    if (!dt_tree_parse(&decoder->tree, &decoder->scanner, &decoder->root)) {
        decoder->bag.failed = true;
        return false;
    }
    const cJSON *node = decoder->root.node;
    if (node->type != cJSON_Object && (node->type != cJSON_Array || node->child)) {
        dt_report_type(&decoder->reading, &decoder->root, "an object in curly brackets");
        return false;
    }
    return true;
}

static void add_definition(dt_decoder *decoder, bool is_message) {
    static const char *const request_keys[] = {"op",          "object", "requestId", "ifSerial",
                                               "ifNoneMatch", "once",   "paidBy",    NULL};
    decoder->findings.kept_max = DT_FINDINGS_MAX;
    decoder->reading.clamps = true;
    dt_buffer *definition = &decoder->scratch[0];
    dt_checker checker = {&decoder->reading, decoder->scanner.limits, decoder->world};
    dt_read_spawn(checker, &decoder->root, is_message ? request_keys : request_keys + 1,
                  dt_bag_bytes(dt_buffer_bytes(&decoder->bag), DT_REQUEST_OBJECT), definition);
    dt_bag_add_bytes(&decoder->bag, DT_REQUEST_DEFINITION, dt_buffer_bytes(definition));
    decoder->bag.failed |= definition->failed;
}

static void add_blocker(dt_decoder *decoder, bool is_message) {
    static const char *const request_keys[] = {"op", "blocker", "requestId", NULL};
    decoder->findings.kept_max = DT_FINDINGS_MAX;
    decoder->reading.clamps = true;
    dt_buffer *blocker = &decoder->scratch[0];
    dt_read_blocker((dt_checker){&decoder->reading, decoder->scanner.limits, decoder->world},
                    &decoder->root, is_message ? request_keys : request_keys + 1,
                    dt_bag_bytes(dt_buffer_bytes(&decoder->bag), DT_REQUEST_BLOCKER), blocker);
    dt_bag_add_bytes(&decoder->bag, DT_REQUEST_BLOCKER_FIELDS, dt_buffer_bytes(blocker));
    decoder->bag.failed |= blocker->failed;
}

// Its body has the fields of an object or a blocker beside its own.
static bool defines(dt_op op) {
    return op == DT_OP_SPAWN || op == DT_OP_PUT_BLOCKER;
}

static void read_body(dt_decoder *decoder, const dt_shape *shape, const char *const *keys,
                      bool any_key) {
    if (decoder->root.node) {
        dt_read_members(&decoder->reading, shape, &decoder->root,
                        (dt_read_options){.keys = keys, .any_key = any_key, .any_missing = true});
    }
}

// Unpacks what was read, even if something was wrong, and gives the verdict.
static bool finish(dt_decoder *decoder, const dt_shape *shape, dt_request *request,
                   dt_problem *problem) {
    request->bag = decoder->bag.failed ? (dt_bytes){0} : dt_buffer_bytes(&decoder->bag);
    // No request field has a default but zero, which spares the hot path a walk of the table.
    request->fields = (dt_request_fields){0};
    request->missed = NULL;
    dt_unpack_over(shape, request->bag, &request->fields);
    if (decoder->bag.failed) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    for (size_t word = 0; word < DT_COUNT(shape->needs.words); word++) {
        uint64_t missing = shape->needs.words[word] & ~request->fields.given.words[word];
        if (missing && !decoder->findings.counts[DT_SEVERITY_ERROR]) {
            dt_report_missing(&decoder->reading, &decoder->root,
                              &shape->fields[word * 64 + (size_t)__builtin_ctzll(missing) - 1]);
        }
    }
    if (!dt_findings_total(&decoder->findings)) {
        return true;
    }
    dt_findings_locate(&decoder->findings, decoder->source.text, SIZE_MAX);
    bool sound = dt_findings_verdict(&decoder->findings, true, problem);
    decoder->shows_findings =
        defines(request->op) && (sound || problem->error == DT_ERROR_INVALID_DOCUMENT);
    return sound;
}

bool dt_decode_request(dt_decoder *decoder, const dt_world *world, dt_op op, dt_bytes body,
                       const dt_parameter *parameters, size_t parameter_count, dt_request *request,
                       dt_problem *problem) {
    const dt_shape *shape = dt_request_shape(op);
    request->op = op;
    if (parse(decoder, world, body, DT_SCAN_WHOLE)) {
        read_body(decoder, shape, NULL, defines(op));
        dt_add_parameters(&decoder->reading, shape, parameters, parameter_count, &decoder->bag,
                          decoder->scratch);
        if (op == DT_OP_SPAWN) {
            add_definition(decoder, false);
        } else if (op == DT_OP_PUT_BLOCKER) {
            add_blocker(decoder, false);
        }
    }
    return finish(decoder, shape, request, problem);
}

static dt_op op_named(const dt_value *member) {
    if (!member->node || member->node->type != cJSON_String) {
        return DT_OPS_COUNT;
    }
    int op = dt_name_match(&dt_op_names, dt_text_trim(dt_string(member->node->valuestring)));
    return op >= 0 && !dt_op_is((dt_op)op, DT_OP_ROUTE_ONLY) ? (dt_op)op : DT_OPS_COUNT;
}

static bool fail_unknown_op(const dt_decoder *decoder, const dt_value *member,
                            dt_problem *problem) {
    const char *allowed[DT_OPS_COUNT];
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        allowed[op] = !dt_op_is((dt_op)op, DT_OP_ROUTE_ONLY) ? dt_name(&dt_op_names, op) : "";
    }
    char list[DT_FINDING_BYTES_MAX];
    dt_names_list(&(dt_names){allowed, DT_OPS_COUNT}, list, sizeof list);
    if (dt_value_is_blank(member)) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_OP, NULL, "op is missing. Add it: one of %s.",
                       list);
    }
    dt_bytes given = dt_span_text(decoder->source.text, member->span);
    return dt_fail(problem, DT_ERROR_UNKNOWN_OP, "/op", "op must be %s, not %.*s.", list,
                   DT_QUOTE(given));
}

bool dt_decode_message(dt_decoder *decoder, const dt_world *world, dt_bytes message,
                       dt_request *request, dt_problem *problem) {
    static const char *const keys[] = {"op", NULL};
    bool is_parsed = parse(decoder, world, message, DT_SCAN_WHOLE);
    dt_value member = is_parsed ? dt_value_member(&decoder->root, "op") : (dt_value){0};
    dt_op op = request->op = op_named(&member);
    // With no operation there is still the request id to read, which is all that `time` takes.
    const dt_shape *shape = dt_request_shape(op == DT_OPS_COUNT ? DT_OP_TIME : op);
    if (is_parsed) {
        read_body(decoder, shape, defines(op) ? NULL : keys, defines(op) || op == DT_OPS_COUNT);
    }
    if (op == DT_OP_SPAWN) {
        add_definition(decoder, true);
    } else if (op == DT_OP_PUT_BLOCKER) {
        add_blocker(decoder, true);
    }
    bool sound = finish(decoder, shape, request, problem);
    return is_parsed && op == DT_OPS_COUNT ? fail_unknown_op(decoder, &member, problem) : sound;
}

static void split_ops(dt_decoder *decoder, dt_buffer *messages) {
    dt_value ops = dt_value_member(&decoder->root, "ops");
    if (dt_value_is_blank(&ops) || !dt_expect_list(&decoder->reading, &ops)) {
        return;
    }
    int64_t limit = decoder->scanner.limits->batch_ops;
    if (ops.span->count - 1 > limit) {
        dt_report(
            &decoder->reading, &ops, DT_FINDING_TOO_LARGE,
            "The batch has %u operations, over the %lld that --max-batch-ops allows. Split it.",
            ops.span->count - 1, (long long)limit);
        return;
    }
    for (const dt_span *op = ops.span + 1; op < ops.span + ops.span->count; op++) {
        dt_items_add(messages, dt_span_text(decoder->source.text, op));
    }
    decoder->bag.failed |= messages->failed;
}

bool dt_decode_batch(dt_decoder *decoder, dt_bytes body, const dt_parameter *parameters,
                     size_t parameter_count, dt_request *request, dt_buffer *messages,
                     dt_problem *problem) {
    static const char *const keys[] = {"ops", NULL};
    // Only the batch's own members and their items are parsed here. Each operation is parsed, and
    // held to the nesting limit, when its turn comes.
    const dt_scan_plan plan = {
        .levels_within = 2, .extra_nesting = DT_SCAN_DEPTH_MAX, .is_batch = true};
    const dt_shape *shape = dt_request_shape(DT_OP_BATCH);
    request->op = DT_OP_BATCH;
    if (parse(decoder, NULL, body, plan)) {
        read_body(decoder, shape, keys, false);
        dt_add_parameters(&decoder->reading, shape, parameters, parameter_count, &decoder->bag,
                          decoder->scratch);
        split_ops(decoder, messages);
    }
    return finish(decoder, shape, request, problem);
}
