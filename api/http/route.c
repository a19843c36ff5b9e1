// From a path and a query to an operation and its parameters. The path is split before it is
// decoded, so an id may hold slashes.
#include "http/request.h"

#include "api/text.h"
#include "codec/parameters.h"

// False if there are too many segments or one is empty.
static bool split(dt_bytes path, dt_pattern *out) {
    out->count = 0;
    if (!dt_text_skip(&path, DT_LITERAL("/"))) {
        return false;
    }
    while (path.data) {
        dt_bytes segment = dt_text_take(&path, '/');
        if (segment.size == 0 || out->count == DT_PATH_SEGMENTS_MAX) {
            return false;
        }
        out->segments[out->count++] = segment;
    }
    return true;
}

void dt_router_init(dt_router *router) {
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        if (!split(dt_string(dt_operations[op].path), &router->patterns[op])) {
            router->patterns[op].count = 0;
        }
    }
}

static bool is_placeholder(dt_bytes segment) {
    return segment.data[0] == '{';
}

static bool fits(const dt_pattern *pattern, const dt_pattern *path) {
    if (pattern->count != path->count) {
        return false;
    }
    // Routes differ at their ends.
    for (size_t i = path->count; i-- > 0;) {
        if (!is_placeholder(pattern->segments[i]) &&
            !dt_bytes_equal(pattern->segments[i], path->segments[i])) {
            return false;
        }
    }
    return true;
}

static void take_ids(dt_match *match, const dt_pattern *pattern, const dt_pattern *path) {
    for (size_t i = 0; i < path->count && match->id_count < DT_PATH_IDS_MAX; i++) {
        dt_bytes segment = pattern->segments[i];
        if (is_placeholder(segment)) {
            match->ids[match->id_count++] = (dt_parameter){
                .name = {segment.data + 1, segment.size - 2}, .value = path->segments[i]};
        }
    }
}

dt_match dt_router_match(const dt_router *router, unsigned method, dt_bytes path) {
    dt_match match = {.op = DT_OPS_COUNT};
    dt_pattern parts;
    if (!split(path, &parts)) {
        return match;
    }
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        if (!fits(&router->patterns[op], &parts)) {
            continue;
        }
        unsigned methods = dt_operations[op].methods;
        methods |= methods & DT_METHOD_GET ? DT_METHOD_HEAD : 0;
        match.methods |= methods;
        if (methods & method) {
            match.op = (dt_op)op;
            take_ids(&match, &router->patterns[op], &parts);
            break;
        }
    }
    return match;
}

typedef struct query_scan {
    dt_arguments *arguments;
    struct MHD_Connection *connection;
    dt_op op;
    dt_problem *problem;
    bool ok;
    const dt_field *lists[DT_PARAMETERS_MAX]; // For each parameter that is a list of the query.
} query_scan;

static dt_bytes keep(dt_arguments *arguments, dt_bytes text) {
    dt_bytes copy = {arguments->text.data + arguments->text.size, text.size};
    dt_buffer_add_bytes(&arguments->text, text);
    return copy;
}

static bool keep_decoded(dt_arguments *arguments, dt_bytes text, dt_bytes *out,
                         dt_problem *problem) {
    size_t start = arguments->text.size;
    if (!dt_percent_decode(&arguments->text, text, false)) {
        return dt_fail(problem, DT_ERROR_BAD_REQUEST, NULL,
                       "The URL has a %% without two hexadecimal digits. Write %% itself as %%25.");
    }
    *out = (dt_bytes){arguments->text.data + start, arguments->text.size - start};
    return true;
}

// Appends the value if it belongs to the list that is being kept.
static enum MHD_Result join_list(void *context, enum MHD_ValueKind kind, const char *name,
                                 size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    query_scan *state = context;
    dt_arguments *arguments = state->arguments;
    dt_bytes *joined = &arguments->parameters[arguments->count].raw_value;
    if (value_size &&
        dt_list_named(state->op, (dt_bytes){name, name_size}) == state->lists[arguments->count]) {
        if (joined->size && joined->data[joined->size - 1] != ',') {
            joined->size += keep(arguments, DT_LITERAL(",")).size;
        }
        joined->size += keep(arguments, (dt_bytes){value, value_size}).size;
    }
    return MHD_YES;
}

// A list that is repeated becomes one parameter, with commas, at its first mention.
static bool keep_parameter(query_scan *state, dt_bytes raw_name, dt_bytes name, dt_bytes value) {
    dt_arguments *arguments = state->arguments;
    const dt_field *list = dt_list_named(state->op, raw_name);
    for (size_t i = 0; list && i < arguments->count; i++) {
        if (state->lists[i] == list) {
            return true;
        }
    }
    if (arguments->count == DT_PARAMETERS_MAX) {
        return dt_fail(state->problem, DT_ERROR_BAD_REQUEST, NULL,
                       "The query has more fields than any route takes.");
    }
    dt_parameter *field = &arguments->parameters[arguments->count];
    *field = (dt_parameter){name, .raw_value = keep(arguments, list ? (dt_bytes){0} : value)};
    if (list) {
        state->lists[arguments->count] = list;
        MHD_get_connection_values_n(state->connection, MHD_GET_ARGUMENT_KIND, join_list, state);
    }
    arguments->count++;
    return keep_decoded(arguments, field->raw_value, &field->value, state->problem);
}

static bool keep_token(query_scan *state, dt_bytes value) {
    dt_arguments *arguments = state->arguments;
    if (state->op != DT_OP_STREAM) {
        return dt_fail(state->problem, DT_ERROR_UNKNOWN_FIELD, "/token",
                       "Only the stream takes token=. Use the header Authorization: Bearer.");
    }
    if (arguments->token.data) {
        return dt_fail(state->problem, DT_ERROR_DUPLICATE_FIELD, "/token",
                       "The query has token twice.");
    }
    return keep_decoded(arguments, value, &arguments->token, state->problem);
}

// libmicrohttpd has already turned each + into a space.
static bool keep_query_field(query_scan *state, dt_bytes raw_name, dt_bytes value) {
    dt_bytes name = {0};
    if (!keep_decoded(state->arguments, raw_name, &name, state->problem)) {
        return false;
    }
    if (dt_text_equal_folded(name, DT_LITERAL("token"))) {
        return keep_token(state, value);
    }
    // An empty value counts as absent, but a bare `prune` or `force` was surely meant as true.
    if (!value.data) {
        return dt_fail(state->problem, DT_ERROR_BAD_REQUEST, NULL,
                       "A field of the query has no =. Give it a value, as in prune=true.");
    }
    return keep_parameter(state, raw_name, name, value);
}

static enum MHD_Result visit_query(void *context, enum MHD_ValueKind kind, const char *name,
                                   size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    query_scan *state = context;
    if (name_size || value_size) {
        state->ok =
            keep_query_field(state, (dt_bytes){name, name_size}, (dt_bytes){value, value_size});
    }
    return state->ok ? MHD_YES : MHD_NO;
}

static dt_bytes unquote(dt_bytes text) {
    bool is_quoted = text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
    return is_quoted ? (dt_bytes){text.data + 1, text.size - 2} : text;
}

static void keep_header(dt_arguments *arguments, dt_op op, uint32_t tag, dt_bytes value) {
    const dt_shape *shape = dt_request_shape(op);
    if (!DT_HAS_TAG(shape->lacks, tag)) {
        arguments->parameters[arguments->count++] =
            (dt_parameter){.name = dt_string(shape->fields[tag - 1].name), .value = value};
    }
}

bool dt_arguments_read(dt_arguments *arguments, struct MHD_Connection *connection,
                       size_t target_bytes, const dt_match *match, const dt_head *head,
                       dt_problem *problem) {
    dt_buffer_clear(&arguments->text);
    arguments->world_id = arguments->token = (dt_bytes){0};
    arguments->count = 0;
    // Room for all of it, decoded and raw, so that the buffer does not move under the parameters.
    if (!dt_buffer_reserve(&arguments->text, 2 * target_bytes + head->idempotency_key.size +
                                                 head->if_match.size + head->if_none_match.size +
                                                 1)) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    for (size_t i = 0; i < match->id_count; i++) {
        dt_parameter id = match->ids[i];
        if (!keep_decoded(arguments, id.value, &id.value, problem)) {
            return false;
        }
        if (i == 0 && !dt_op_is(match->op, DT_OP_NO_WORLD)) {
            arguments->world_id = id.value;
        } else {
            arguments->parameters[arguments->count++] = id;
        }
    }
    dt_bytes request_id = unquote(head->idempotency_key);
    if (request_id.size) {
        arguments->parameters[arguments->count++] =
            (dt_parameter){.name = DT_LITERAL("requestId"), .value = keep(arguments, request_id)};
    }
    // An empty If-Match, as an unset variable gives, matches nothing. It must not pass for none.
    if (head->if_match.data) {
        keep_header(arguments, match->op, DT_REQUEST_IF_MATCH,
                    head->if_match.size ? keep(arguments, head->if_match) : DT_LITERAL("\"\""));
    }
    if (head->if_none_match.size) {
        keep_header(arguments, match->op, DT_REQUEST_IF_NONE_MATCH,
                    keep(arguments, head->if_none_match));
    }
    query_scan state = {arguments, connection, match->op, problem, true};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, visit_query, &state);
    return state.ok;
}
