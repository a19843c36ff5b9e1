// Decides from a request's head what will answer it, and how much body it may have.
#include "http/http.h"

#include "api/text.h"

#include <inttypes.h>

static bool needs_credentials(dt_problem *problem) {
    return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                   "This needs the header Authorization: Bearer, with a key or a token.");
}

static const dt_asset *find_asset(const char *path) {
    path = strcmp(path, "/") == 0 ? "/index.html" : path;
    for (size_t i = 0; dt_assets[i].path; i++) {
        if (strcmp(dt_assets[i].path, path) == 0) {
            return &dt_assets[i];
        }
    }
    return NULL;
}

// What the service answers without an operation. False if the path is none of it.
static bool find_own(dt_connection *connection, const char *path) {
    const dt_asset *asset = find_asset(path);
    if (asset) {
        connection->reply.type = asset->type;
        connection->reply.body = (dt_bytes){(const char *)asset->data, asset->size};
        connection->reply.is_page = true;
    } else if (strcmp(path, "/healthz") == 0) {
        connection->reply.body = DT_LITERAL("{\"status\":\"ok\"}");
    } else if (strcmp(path, "/readyz") == 0) {
        connection->handler = DT_HANDLER_READINESS;
    } else if (strcmp(path, "/metrics") == 0) {
        connection->handler = DT_HANDLER_METRICS;
    } else {
        return false;
    }
    return true;
}

static bool admit_to_own(dt_connection *connection, const dt_head *head, const char *path,
                         dt_problem *problem) {
    bool is_metrics = connection->handler == DT_HANDLER_METRICS;
    if (!is_metrics && strncmp(path, "/v1/", 4) != 0) {
        return true;
    }
    const dt_caller *caller = &connection->auth.caller;
    if (!dt_authenticate(&connection->server->config, head, (dt_bytes){0}, &connection->auth,
                         problem)) {
        return false;
    }
    if (caller->role == DT_ROLE_NONE) {
        return needs_credentials(problem);
    }
    if (is_metrics && caller->world.size) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "The metrics cover every world, so they need a key and not a token.");
    }
    return true;
}

static bool plan_other(dt_connection *connection, const dt_head *head, const char *path,
                       unsigned method, unsigned methods, dt_problem *problem) {
    if (!methods && find_own(connection, path)) {
        methods = DT_METHOD_GET | DT_METHOD_HEAD;
    }
    if (method & methods) {
        return admit_to_own(connection, head, path, problem);
    }
    // A preflight for a wrong path passes too, so that the page gets to read the 404.
    if (method == DT_METHOD_OPTIONS && (methods || head->origin.size)) {
        connection->handler = DT_HANDLER_REPLY;
        connection->reply = (dt_reply){.status = 204, .allow = methods | DT_METHOD_OPTIONS};
        return true;
    }
    if (!methods) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_ROUTE, NULL,
                       "No route has the path %.200s. /v1/openapi.json lists the routes.", path);
    }
    char names[64];
    dt_methods_write(methods, names, sizeof names);
    connection->reply.allow = methods | DT_METHOD_OPTIONS;
    return dt_fail(problem, DT_ERROR_METHOD_NOT_ALLOWED, NULL, "This route takes only %s.", names);
}

static bool plan_call(dt_connection *connection, const dt_head *head, const dt_match *match,
                      dt_problem *problem) {
    const dt_server_config *config = &connection->server->config;
    dt_arguments *arguments = &connection->arguments;
    if (!dt_arguments_read(arguments, connection->http, connection->target_bytes, match, head,
                           problem) ||
        !dt_authenticate(config, head, arguments->token, &connection->auth, problem)) {
        return false;
    }
    dt_bytes encoding = head->content_encoding;
    if (encoding.size && !dt_text_equal_folded(encoding, DT_LITERAL("identity"))) {
        return dt_fail(problem, DT_ERROR_UNSUPPORTED_ENCODING, NULL,
                       "The body has the Content-Encoding %.*s. Send it uncompressed.",
                       DT_PRINT(encoding));
    }
    connection->handler = DT_HANDLER_OPERATION;
    dt_call *call = &connection->call;
    call->op = match->op;
    call->caller = &connection->auth.caller;
    call->client = dt_client_name(&connection->client, config, connection->http);
    if (call->caller->role == DT_ROLE_VIEWER) {
        call->client = dt_string(connection->auth.viewer_name);
    }
    call->world_id = arguments->world_id;
    call->parameters = arguments->parameters;
    call->parameter_count = arguments->count;
    return dt_connection_claim(connection, problem);
}

static bool check_head_size(const dt_connection *connection, dt_problem *problem) {
    size_t limit = (size_t)connection->server->config.limits->head_bytes;
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection->http, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    return !info || info->header_size <= limit ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "The URL and headers are over the limit of %zu bytes (--max-head-bytes).",
                   limit);
}

static bool plan(dt_connection *connection, const dt_head *head, const char *path, unsigned method,
                 const char *version, dt_problem *problem) {
    dt_server *server = connection->server;
    if (server->config.peers && strcmp(path, DT_PEER_PATH) == 0) {
        return dt_upgrade_check_peer(connection, head, problem);
    }
    if (!dt_check_site(&server->config, head, path, problem)) {
        return false;
    }
    dt_match match = dt_router_match(&server->router, method, dt_string(path));
    if (match.op == DT_OPS_COUNT) {
        return plan_other(connection, head, path, method, match.methods, problem);
    }
    if (!plan_call(connection, head, &match, problem)) {
        return false;
    }
    if (match.op != DT_OP_STREAM) {
        return true;
    }
    if (connection->auth.caller.role == DT_ROLE_NONE) {
        return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                       "The stream needs token=, or the header Authorization: Bearer.");
    }
    return dt_upgrade_check(connection, version, problem);
}

bool dt_plan_request(dt_connection *connection, const char *path, const char *method_name,
                     const char *version) {
    unsigned method = dt_method_parse(method_name);
    connection->is_head = method == DT_METHOD_HEAD;
    connection->handler = DT_HANDLER_REPLY;
    connection->reply = (dt_reply){.status = 200};
    dt_head head;
    dt_problem problem;
    bool can_go_on = dt_head_read(connection->http, version, &head, &problem) &&
                     check_head_size(connection, &problem);
    connection->declared_bytes = head.body_bytes;
    if (head.origin.size && dt_origin_is_allowed(&connection->server->config, head.origin)) {
        connection->origin = head.origin.data;
    }
    if (!can_go_on || !plan(connection, &head, path, method, version, &problem)) {
        dt_reply_refuse(connection, &problem);
    }
    if (connection->handler != DT_HANDLER_OPERATION) {
        dt_connection_spare(connection);
    }
    return can_go_on;
}

// Those who may not call an operation get no more room than an ordinary request has.
static bool check_size(const dt_connection *connection, uint64_t bytes, dt_problem *problem) {
    const dt_limits *limits = connection->server->config.limits;
    int64_t limit = limits->body_bytes;
    const char *flag = "body";
    if (connection->handler == DT_HANDLER_OPERATION) {
        const dt_operation *operation = &dt_operations[connection->call.op];
        dt_role role = connection->auth.caller.role;
        if (!(operation->roles & 1U << role) && bytes > (uint64_t)limit) {
            return role == DT_ROLE_NONE
                       ? needs_credentials(problem)
                       : dt_fail(problem, DT_ERROR_FORBIDDEN, NULL, "A %s may not call %s.",
                                 dt_name(&dt_role_names, role),
                                 dt_name(&dt_op_names, connection->call.op));
        }
        if (operation->traits & (DT_OP_BATCH_BODY | DT_OP_DOCUMENT_BODY)) {
            bool is_batch = operation->traits & DT_OP_BATCH_BODY;
            limit = is_batch ? limits->batch_bytes : limits->document_bytes;
            flag = is_batch ? "batch" : "document";
        }
    }
    if (limit > limits->upload_bytes) {
        limit = limits->upload_bytes;
        flag = "upload";
    }
    return bytes <= (uint64_t)limit ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "The body is over the limit of %" PRId64 " bytes (--max-%s-bytes).", limit,
                   flag);
}

static bool check_memory(dt_connection *connection, size_t new_bytes, dt_problem *problem) {
    return connection->handler != DT_HANDLER_OPERATION ||
           dt_hold(&connection->holding, DT_POOL_UPLOADS, connection->body.size + new_bytes,
                   problem);
}

bool dt_plan_body(dt_connection *connection, uint64_t bytes, size_t new_bytes) {
    dt_problem problem;
    if (check_size(connection, bytes, &problem) && check_memory(connection, new_bytes, &problem)) {
        return true;
    }
    // An earlier refusal says more than this one would.
    if (connection->reply.status < 400) {
        dt_reply_refuse(connection, &problem);
    }
    return false;
}

static void report_readiness(dt_connection *connection) {
    dt_server *server = connection->server;
    dt_host_interface *host = server->config.host;
    const char *reason = server->is_draining ? "it is stopping" : host->unready_reason(host);
    if (reason) {
        dt_problem problem;
        dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "The service is not ready: %s.", reason);
        dt_reply_refuse(connection, &problem);
    } else {
        connection->reply.body = DT_LITERAL("{\"status\":\"ready\"}");
    }
}

static void report_metrics(dt_connection *connection) {
    dt_observer *observer = connection->server->config.observer;
    dt_buffer *out = &connection->call.answer;
    dt_buffer_clear(out);
    observer->write_metrics(observer, out);
    if (out->failed) {
        dt_reply_no_memory(connection);
        return;
    }
    connection->reply.type = "text/plain; version=0.0.4; charset=utf-8";
    connection->reply.body = dt_buffer_bytes(out);
}

void dt_plan_status(dt_connection *connection) {
    if (connection->handler == DT_HANDLER_READINESS) {
        report_readiness(connection);
    } else if (connection->handler == DT_HANDLER_METRICS) {
        report_metrics(connection);
    }
}
