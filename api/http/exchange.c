// One request, from its head to its answer.
//
// Suspending a connection costs libmicrohttpd four system calls, which is more than the rest of a
// press. So a request that waits for a flush is only parked: the handler returns with no answer,
// and is asked again on each run. That costs a little on every run, so a request is suspended after
// all if the wait grows long or many are parked.
#include "http/http.h"

#include "api/log.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/param.h>

enum { PARKED_MAX = 256, PARKED_MS_MAX = 20, UNSENT_BYTES_MAX = 128 * 1024 };

// libmicrohttpd cannot answer in the middle of an upload, and closes too abruptly after an answer
// that comes before one. So the socket is taken from it.
static enum MHD_Result answer_and_close(dt_connection *connection) {
    dt_reply_send_last(connection);
    int fd = fcntl(connection->fd, F_DUPFD_CLOEXEC, 0);
    if (fd >= 0) {
        dt_linger_begin(connection->server, fd);
    }
    return MHD_NO;
}

static enum MHD_Result take_head(dt_connection *connection, const char *path, const char *method,
                                 const char *version) {
    connection->state = DT_HTTP_BODY;
    connection->received_bytes = 0;
    if (!dt_plan_request(connection, path, method, version) ||
        !dt_plan_body(connection, connection->declared_bytes, 0)) {
        return answer_and_close(connection);
    }
    if (dt_connection_takes_document(connection)) {
        int64_t timeout_ms = connection->server->config.limits->document_timeout_ms;
        dt_connection_set_deadline(connection, connection->started_ms + timeout_ms);
    }
    return MHD_YES;
}

// The body of a request that is already refused is read and dropped, which keeps the connection.
static enum MHD_Result take_body(dt_connection *connection, const char *data, size_t size) {
    dt_server *server = connection->server;
    connection->received_bytes += size;
    if (!dt_plan_body(connection, connection->received_bytes, size)) {
        return answer_and_close(connection);
    }
    if (connection->handler == DT_HANDLER_OPERATION) {
        dt_buffer_add(&connection->body, data, size);
        if (connection->body.failed) {
            dt_reply_no_memory(connection);
            return answer_and_close(connection);
        }
    }
    server->must_run |= connection->received_bytes != connection->declared_bytes;
    return MHD_YES;
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

static void stop_watching(dt_connection *connection) {
    if (connection->departure) {
        uv_close((uv_handle_t *)connection->departure, free_handle);
        connection->departure = NULL;
    }
}

static void on_departure(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    dt_connection *connection = poll->data;
    stop_watching(connection);
    dt_call_abandon(&connection->call);
}

// A suspended connection is deaf. If it cannot be watched, the poll just waits out its time.
static void watch_for_departure(dt_connection *connection) {
    uv_poll_t *poll = malloc(sizeof *poll);
    if (!poll || uv_poll_init(connection->server->config.loop, poll, connection->fd) != 0) {
        free(poll);
        return;
    }
    poll->data = connection;
    connection->departure = poll;
    uv_unref((uv_handle_t *)poll);
    if (uv_poll_start(poll, UV_DISCONNECT, on_departure) != 0) {
        stop_watching(connection);
    }
}

static void suspend(dt_connection *connection) {
    dt_connection_set_parked(connection, false);
    connection->is_suspended = true;
    MHD_suspend_connection(connection->http);
}

static void on_done(dt_call *call) {
    dt_connection *connection = DT_CONTAINER(call, dt_connection, call);
    if (!connection->http) {
        dt_connection_free(connection);
        return;
    }
    connection->state = DT_HTTP_ANSWERED;
    stop_watching(connection);
    connection->server->must_run |= connection->is_parked || connection->is_suspended;
    if (connection->is_suspended) {
        connection->is_suspended = false;
        MHD_resume_connection(connection->http);
    }
}

static void make_call(dt_connection *connection) {
    dt_server *server = connection->server;
    dt_call *call = &connection->call;
    connection->state = DT_HTTP_CALLING;
    connection->called_ns = uv_hrtime();
    connection->called_ms = server->now_ms;
    connection->has_waited = false;
    dt_connection_set_deadline(connection, DT_NEVER);
    call->body = dt_buffer_bytes(&connection->body);
    call->done = on_done;
    dt_api_call(server->config.api, call);
    if (connection->state != DT_HTTP_CALLING) {
        return;
    }
    if (dt_call_may_wait(call)) {
        connection->has_waited = true;
        suspend(connection);
        watch_for_departure(connection);
    } else if (server->parked_count >= PARKED_MAX) {
        suspend(connection);
    } else {
        dt_connection_set_parked(connection, true);
    }
}

static enum MHD_Result send_reply(dt_connection *connection) {
    dt_server *server = connection->server;
    const dt_limits *limits = server->config.limits;
    connection->state = DT_HTTP_REPLYING;
    server->has_answered = true;
    // Otherwise the kernel would take megabytes of an answer that is not read, outside any share.
    if (connection->reply.body.size > UNSENT_BYTES_MAX) {
        const int most = UNSENT_BYTES_MAX;
        (void)setsockopt(connection->fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most, sizeof most);
    }
    int64_t timeout_ms = MAX(limits->idle_timeout_ms, limits->document_timeout_ms);
    dt_connection_set_deadline(connection, server->now_ms + timeout_ms);
    return dt_reply_queue(connection);
}

static enum MHD_Result answer_call(dt_connection *connection) {
    dt_observer *observer = connection->server->config.observer;
    dt_call *call = &connection->call;
    dt_connection_set_parked(connection, false);
    dt_connection_drop_body(connection);
    int64_t duration_us = (int64_t)(uv_hrtime() - connection->called_ns) / 1000;
    if (!connection->has_waited) {
        observer->answered(observer, call->op, duration_us);
    }
    if (dt_log_wants(DT_LOG_DEBUG)) {
        dt_log(DT_LOG_DEBUG, call->world_id, "%s from %s: %d in %lld us",
               dt_name(&dt_op_names, call->op), connection->client.name, call->status,
               (long long)duration_us);
    }
    dt_problem problem;
    if (call->status == MHD_HTTP_SWITCHING_PROTOCOLS) {
        if (dt_upgrade_hand_over(connection, &problem)) {
            return MHD_NO;
        }
        dt_reply_refuse(connection, &problem);
    } else if (connection->has_waited &&
               !dt_check_again(&connection->server->config, call->caller, &problem)) {
        dt_reply_refuse(connection, &problem);
    } else if (call->answer.failed) {
        dt_reply_no_memory(connection);
    } else {
        connection->reply = (dt_reply){call->status, .body = dt_buffer_bytes(&call->answer),
                                       .etag = call->etag, .is_passing = call->is_passing};
    }
    return send_reply(connection);
}

static enum MHD_Result take_end(dt_connection *connection) {
    if (connection->handler == DT_HANDLER_PEER) {
        dt_upgrade_hand_over_peer(connection);
        return MHD_NO;
    }
    dt_server *server = connection->server;
    connection->is_owed = true;
    server->owed_count++;
    dt_problem problem;
    if (connection->handler == DT_HANDLER_OPERATION && connection->started_ms != server->now_ms &&
        !dt_check_again(&server->config, connection->call.caller, &problem)) {
        dt_reply_refuse(connection, &problem);
    }
    if (connection->handler != DT_HANDLER_OPERATION) {
        dt_plan_status(connection);
        return send_reply(connection);
    }
    make_call(connection);
    return connection->state == DT_HTTP_ANSWERED ? answer_call(connection) : MHD_YES;
}

enum MHD_Result dt_exchange_handle(void *context, struct MHD_Connection *http, const char *path,
                                   const char *method, const char *version, const char *data,
                                   size_t *size, void **request_context) {
    (void)http;
    const dt_server *server = context;
    dt_connection *connection = *request_context;
    size_t body_size = *size;
    *size = 0;
    switch (connection ? connection->state : DT_HTTP_CUT) {
    case DT_HTTP_HEAD:
        return take_head(connection, path, method, version);
    case DT_HTTP_BODY:
        return body_size ? take_body(connection, data, body_size) : take_end(connection);
    case DT_HTTP_CALLING:
        if (connection->is_parked && server->now_ms - connection->called_ms > PARKED_MS_MAX) {
            suspend(connection);
        }
        return MHD_YES;
    case DT_HTTP_ANSWERED:
        return answer_call(connection);
    default:
        return MHD_NO;
    }
}
