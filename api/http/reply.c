// A reply's headers, and the two ways in which it leaves.
#include "http/http.h"

#include "api/log.h"
#include "api/present.h"

#include <stdio.h>
#include <time.h>

#define PAGE_POLICY \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
#define OUT_OF_MEMORY \
    "{\"type\":\"urn:detent:error:unavailable\",\"title\":\"Service Unavailable\",\"status\":503," \
    "\"code\":\"unavailable\",\"detail\":\"Memory ran out.\",\"retryAfterMs\":1000}"

enum { HEADERS_MAX = 16 };

typedef struct header_list {
    struct {
        const char *name;
        const char *value;
    } items[HEADERS_MAX];
    size_t count;
    char methods[64];
    char etag[DT_ETAG_BYTES];
} header_list;

static void add(header_list *headers, const char *name, const char *value) {
    headers->items[headers->count].name = name;
    headers->items[headers->count++].value = value;
}

// No cache keeps an answer, so none needs a Vary.
static void add_cors(header_list *headers, const dt_reply *reply, const char *origin) {
    add(headers, "Access-Control-Allow-Origin", origin);
    if (reply->status == MHD_HTTP_NO_CONTENT) {
        add(headers, "Access-Control-Allow-Methods", "GET, POST, PUT, DELETE");
        add(headers, "Access-Control-Allow-Headers",
            "Authorization, Content-Type, Idempotency-Key, If-Match, If-None-Match");
        add(headers, "Access-Control-Max-Age", "7200");
    } else if (reply->status >= 400) {
        add(headers, "Access-Control-Expose-Headers", "Retry-After");
    } else if (reply->etag) {
        add(headers, "Access-Control-Expose-Headers", "ETag");
    }
}

// libmicrohttpd would write it anew for every answer.
static void update_date(dt_server *server) {
    time_t second = (time_t)(server->config.host->wall_ms(server->config.host) / 1000);
    struct tm parts;
    if (second != server->date_second && gmtime_r(&second, &parts) &&
        strftime(server->date, sizeof server->date, "%a, %d %b %Y %H:%M:%S GMT", &parts)) {
        server->date_second = second;
    }
}

static void list_headers(header_list *headers, const dt_server *server, const dt_reply *reply,
                         const char *origin) {
    headers->count = 0;
    add(headers, "Date", server->date);
    if (reply->body.size) {
        const char *json = reply->status >= 400 ? "application/problem+json" : "application/json";
        add(headers, "Content-Type", reply->type ? reply->type : json);
    }
    add(headers, "Cache-Control", "no-store");
    if (reply->status == MHD_HTTP_UNAUTHORIZED) {
        add(headers, "WWW-Authenticate", "Bearer realm=\"detent\"");
    }
    if (reply->is_passing || reply->status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        add(headers, "Retry-After", "1");
    }
    if (reply->etag) {
        dt_etag_write(headers->etag, reply->etag);
        add(headers, "ETag", headers->etag);
    }
    if (reply->allow) {
        dt_methods_write(reply->allow, headers->methods, sizeof headers->methods);
        add(headers, "Allow", headers->methods);
    }
    if (reply->names_version) {
        add(headers, "Sec-WebSocket-Version", "13");
    }
    if (reply->is_page) {
        add(headers, "Content-Security-Policy", PAGE_POLICY);
        add(headers, "X-Content-Type-Options", "nosniff");
        add(headers, "Referrer-Policy", "no-referrer");
    }
    if (origin) {
        add_cors(headers, reply, origin);
    }
}

// The reply for a problem, whose document is written to `space`. It is counted.
static dt_reply problem_reply(dt_server *server, dt_buffer *space, const dt_problem *problem) {
    server->stats.errors[problem->error]++;
    dt_buffer_clear(space);
    dt_buffer_add_char(space, '{');
    dt_present_problem_members(space, problem);
    dt_buffer_add_char(space, '}');
    if (space->failed) {
        return (dt_reply){MHD_HTTP_SERVICE_UNAVAILABLE, .body = DT_LITERAL(OUT_OF_MEMORY)};
    }
    return (dt_reply){dt_error_rows[problem->error].status, .body = dt_buffer_bytes(space),
                      .is_passing = problem->is_passing};
}

void dt_reply_refuse(dt_connection *connection, const dt_problem *problem) {
    // Only the code is logged: a detail can quote the request, and so a misplaced secret.
    dt_log(DT_LOG_DEBUG, (dt_bytes){0}, "request from %s refused: %s", connection->client.name,
           dt_name(&dt_error_names, problem->error));
    if (connection->handler == DT_HANDLER_OPERATION) {
        dt_call_blame(&connection->call, problem);
    }
    dt_reply reply = problem_reply(connection->server, &connection->call.answer, problem);
    reply.allow = connection->reply.allow;
    reply.names_version = connection->reply.names_version;
    connection->reply = reply;
    connection->handler = DT_HANDLER_REPLY;
}

void dt_reply_no_memory(dt_connection *connection) {
    dt_problem problem;
    dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    dt_reply_refuse(connection, &problem);
}

static struct MHD_Response *create_response(const dt_connection *connection) {
    const dt_reply *reply = &connection->reply;
    header_list headers;
    list_headers(&headers, connection->server, reply, connection->origin);
    if (connection->server->is_draining) {
        add(&headers, "Connection", "close");
    }
    struct MHD_Response *response = MHD_create_response_from_buffer(
        reply->body.size, (void *)reply->body.data, MHD_RESPMEM_PERSISTENT);
    for (size_t i = 0; response && i < headers.count; i++) {
        if (MHD_add_response_header(response, headers.items[i].name, headers.items[i].value) !=
            MHD_YES) {
            MHD_destroy_response(response);
            response = NULL;
        }
    }
    return response;
}

// A response is seven allocations, but holds only the address and size of its body. So the last
// one serves again for a plain answer of the same size, which is what a busy connection gets.
enum MHD_Result dt_reply_queue(dt_connection *connection) {
    const dt_reply *reply = &connection->reply;
    bool is_plain = reply->status == MHD_HTTP_OK && !reply->type && !reply->etag &&
                    !connection->origin && !connection->server->is_draining;
    dt_bytes last = connection->last_response_body;
    update_date(connection->server);
    time_t second = connection->server->date_second;
    if (!is_plain || !last.data || last.data != reply->body.data || last.size != reply->body.size ||
        connection->last_response_second != second) {
        if (connection->last_response) {
            MHD_destroy_response(connection->last_response);
        }
        connection->last_response = create_response(connection);
        connection->last_response_body = is_plain ? reply->body : (dt_bytes){0};
        connection->last_response_second = second;
    }
    if (!connection->last_response) {
        return MHD_NO;
    }
    return MHD_queue_response(connection->http, (unsigned)reply->status, connection->last_response);
}

static void send_last(dt_server *server, int fd, const dt_reply *reply, const char *origin,
                      bool has_body) {
    update_date(server);
    header_list headers;
    list_headers(&headers, server, reply, origin);
    char start[128];
    snprintf(start, sizeof start, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %zu\r\n",
             reply->status, MHD_get_reason_phrase_for((unsigned)reply->status), reply->body.size);
    dt_buffer out = {0};
    dt_buffer_add_bytes(&out, dt_string(start));
    for (size_t i = 0; i < headers.count; i++) {
        dt_buffer_add_bytes(&out, dt_string(headers.items[i].name));
        dt_buffer_add_bytes(&out, DT_LITERAL(": "));
        dt_buffer_add_bytes(&out, dt_string(headers.items[i].value));
        dt_buffer_add_bytes(&out, DT_LITERAL("\r\n"));
    }
    dt_buffer_add_bytes(&out, DT_LITERAL("\r\n"));
    dt_buffer_add_bytes(&out, has_body ? reply->body : (dt_bytes){0});
    // It fits in the socket's buffer unless the caller has stopped reading, and then it is no loss.
    if (!out.failed) {
        (void)send(fd, out.data, out.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    dt_buffer_free(&out);
}

void dt_reply_send_last(const dt_connection *connection) {
    send_last(connection->server, connection->fd, &connection->reply, connection->origin,
              !connection->is_head);
}

void dt_reply_turn_away(dt_server *server, int fd, const dt_problem *problem) {
    dt_buffer space = {0};
    dt_reply reply = problem_reply(server, &space, problem);
    send_last(server, fd, &reply, NULL, true);
    dt_buffer_free(&space);
}
