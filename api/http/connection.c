// A connection's life and its deadlines. libmicrohttpd's timeout counts only silence, so a request
// that drips in would outlive it.
#include "http/http.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

// A buffer that has grown past this is freed after its request.
enum { KEPT_BYTES_MAX = 4096 };

// libmicrohttpd then sees the end of the socket, and closes it.
static void cut(dt_connection *connection) {
    shutdown(connection->fd, SHUT_RDWR);
    connection->server->must_run = true;
}

void dt_connection_set_deadline(dt_connection *connection, int64_t at_ms) {
    dt_deadline *alarm = &connection->alarm;
    connection->deadline_ms = at_ms;
    if (at_ms != DT_NEVER && (!alarm->position || at_ms < alarm->at_ms) &&
        !dt_heap_set(&connection->server->deadlines, alarm, at_ms, 0)) {
        cut(connection);
    }
}

static void tell_of_lateness(dt_connection *connection) {
    dt_server *server = connection->server;
    bool is_document = dt_connection_takes_document(connection);
    dt_problem problem;
    dt_fail(&problem, DT_ERROR_REQUEST_TIMEOUT, NULL,
            "The request did not arrive whole within %" PRId64 " ms (--%s-timeout-ms).",
            connection->deadline_ms - connection->started_ms, is_document ? "document" : "request");
    dt_reply_refuse(connection, &problem);
    dt_reply_send_last(connection);
    server->stats.timed_out++;
}

void dt_connections_expire(dt_server *server) {
    dt_deadline *first;
    while ((first = dt_heap_first(&server->deadlines)) && first->at_ms <= server->now_ms) {
        dt_connection *connection = DT_CONTAINER(first, dt_connection, alarm);
        dt_heap_remove(&server->deadlines, first);
        if (connection->deadline_ms > server->now_ms) {
            dt_connection_set_deadline(connection, connection->deadline_ms);
            continue;
        }
        if (connection->state == DT_HTTP_HEAD || connection->state == DT_HTTP_BODY) {
            tell_of_lateness(connection);
            connection->state = DT_HTTP_CUT;
        }
        cut(connection);
    }
}

static void unlist(dt_connection *connection) {
    if (connection->is_spare) {
        connection->is_spare = false;
        dt_list_remove(&connection->server->spare, &connection->spare_link);
    }
}

void dt_connection_spare(dt_connection *connection) {
    dt_holding_close(&connection->holding);
    unlist(connection);
    connection->is_spare = true;
    dt_list_append(&connection->server->spare, &connection->spare_link);
}

bool dt_connection_claim(dt_connection *connection, dt_problem *problem) {
    const dt_call *call = &connection->call;
    unlist(connection);
    return dt_holding_open(&connection->holding, connection->server->shares, call->caller,
                           call->world_id, call->client, problem) &&
           dt_hold(&connection->holding, DT_POOL_CONNECTIONS, 1, problem);
}

void dt_connections_evict(dt_server *server, const dt_problem *problem) {
    dt_connection *connection = DT_CONTAINER(server->spare.first, dt_connection, spare_link);
    unlist(connection);
    if (!connection->target_bytes || connection->state == DT_HTTP_HEAD ||
        connection->state == DT_HTTP_BODY) {
        dt_reply_turn_away(server, connection->fd, problem);
        connection->state = DT_HTTP_CUT;
    }
    cut(connection);
}

static void shrink(dt_buffer *buffer) {
    if (buffer->capacity > KEPT_BYTES_MAX) {
        dt_buffer_free(buffer);
    }
}

void dt_connection_drop_body(dt_connection *connection) {
    dt_hold_anyway(&connection->holding, DT_POOL_UPLOADS, 0);
    dt_buffer_clear(&connection->body);
    shrink(&connection->body);
}

void dt_connection_free(dt_connection *connection) {
    dt_holding_close(&connection->holding);
    if (connection->last_response) {
        MHD_destroy_response(connection->last_response);
    }
    dt_subscriber_destroy(connection->call.subscriber);
    dt_call_release(&connection->call);
    dt_buffer_free(&connection->body);
    dt_buffer_free(&connection->arguments.text);
    dt_buffer_free(&connection->auth.credential);
    free(connection);
}

static dt_connection *create(dt_server *server, struct MHD_Connection *http) {
    // Each answer is good only until the next question.
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_CONNECTION_FD);
    int fd = info ? info->connect_fd : -1;
    info = MHD_get_connection_info(http, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    dt_connection *connection = info && fd >= 0 ? calloc(1, sizeof *connection) : NULL;
    if (!connection) {
        shutdown(fd, SHUT_RDWR);
        return NULL;
    }
    connection->server = server;
    connection->http = http;
    connection->fd = fd;
    dt_client_init(&connection->client, &server->config, info->client_addr);
    dt_connection_spare(connection);
    const dt_limits *limits = server->config.limits;
    int64_t timeout_ms = MIN(limits->request_timeout_ms, limits->idle_timeout_ms);
    dt_connection_set_deadline(connection, server->now_ms + timeout_ms);
    return connection;
}

void dt_connection_notify(void *context, struct MHD_Connection *http, void **socket_context,
                          enum MHD_ConnectionNotificationCode code) {
    dt_server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        server->stats.connections++;
        *socket_context = create(server, http);
        return;
    }
    server->stats.connections--;
    dt_connection *connection = *socket_context;
    if (connection) {
        dt_heap_remove(&server->deadlines, &connection->alarm);
        unlist(connection);
        connection->http = NULL;
        if (connection->state != DT_HTTP_CALLING) {
            dt_connection_free(connection);
        }
    }
}

void *dt_connection_begin_request(void *context, const char *target, struct MHD_Connection *http) {
    dt_server *server = context;
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    dt_connection *connection = info ? info->socket_context : NULL;
    if (connection) {
        if (connection->is_spare) {
            dt_connection_spare(connection);
        }
        connection->state = DT_HTTP_HEAD;
        connection->is_head = false;
        connection->reply = (dt_reply){0};
        connection->target_bytes = dt_string(target).size;
        connection->started_ms = server->now_ms;
        dt_connection_set_deadline(connection,
                                   server->now_ms + server->config.limits->request_timeout_ms);
    }
    return connection;
}

void dt_connection_end_request(void *context, struct MHD_Connection *http, void **request_context,
                               enum MHD_RequestTerminationCode code) {
    (void)http;
    dt_server *server = context;
    dt_connection *connection = *request_context;
    if (!connection) {
        return;
    }
    server->owed_count -= connection->is_owed;
    connection->is_owed = false;
    dt_connection_set_parked(connection, false);
    connection->origin = NULL;
    // It may be closing because its socket has been handed over, which must then be left alone.
    unlist(connection);
    if (connection->state == DT_HTTP_CALLING) {
        // The socket broke. The call still has the buffers, and frees them when it is done.
        return;
    }
    connection->state = DT_HTTP_IDLE;
    dt_connection_drop_body(connection);
    dt_call_forget_answer(&connection->call);
    dt_hold_anyway(&connection->holding, DT_POOL_SOCKETS, 0);
    // A server keeps its idle connections. Any other caller's may be a proxy's, and is nobody's.
    bool is_kept = connection->holding.account && connection->call.caller->role == DT_ROLE_SERVER;
    if (!is_kept && code == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
        dt_connection_spare(connection);
    }
    shrink(&connection->call.answer);
    shrink(&connection->arguments.text);
    dt_connection_set_deadline(connection, server->now_ms + server->config.limits->idle_timeout_ms);
}
