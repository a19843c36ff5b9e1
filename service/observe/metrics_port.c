// It shares no connection or buffer with the main port, so those who reach it take nothing from the
// game but the time that writing the metrics takes.
#include "observe/metrics_port.h"

#include "observe/logs.h"

#include <fcntl.h>
#include <microhttpd.h>

enum { CONNECTIONS_MAX = 16, CONNECTION_BYTES = 16384, IDLE_SECONDS = 5 };

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned status,
                                 dt_bytes text) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(text.size, (void *)text.data, MHD_RESPMEM_MUST_COPY);
    if (!response) {
        return MHD_NO;
    }
    // With so few connections, none is kept for a scraper's next visit.
    bool ok = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                                      "text/plain; version=0.0.4; charset=utf-8") &&
              MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close") &&
              MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD") &&
              MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return ok ? MHD_YES : MHD_NO;
}

// The parameters are libmicrohttpd's.
// NOLINTBEGIN(readability-non-const-parameter)
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body,
                              size_t *body_size, void **state) {
    // NOLINTEND(readability-non-const-parameter)
    (void)version, (void)body, (void)body_size, (void)state;
    dt_metrics_port *port = context;
    if (strcmp(path, "/metrics") != 0) {
        return send_text(connection, MHD_HTTP_NOT_FOUND,
                         DT_LITERAL("This port serves only /metrics.\n"));
    }
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        return send_text(connection, MHD_HTTP_METHOD_NOT_ALLOWED, DT_LITERAL("Use GET.\n"));
    }
    dt_buffer text = {0};
    port->observer->write_metrics(port->observer, &text);
    enum MHD_Result result =
        text.failed ? MHD_NO : send_text(connection, MHD_HTTP_OK, dt_buffer_bytes(&text));
    dt_buffer_free(&text);
    return result;
}

static void step(uv_timer_t *timer) {
    dt_metrics_port *port = timer->data;
    MHD_run(port->daemon);
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (MHD_get_timeout(port->daemon, &wait_ms) == MHD_YES) {
        uv_timer_start(timer, step, wait_ms ? wait_ms : 1, 0);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    step(&((dt_metrics_port *)poll->data)->timer);
}

bool dt_metrics_port_open(dt_metrics_port *port, uv_loop_t *loop, int listener,
                          dt_observer *observer) {
    int copy = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    struct MHD_Daemon *daemon =
        copy < 0
            ? NULL
            : MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, port, MHD_OPTION_LISTEN_SOCKET,
                               copy, MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
                               MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
                               MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon) {
        return dt_complain("cannot serve --metrics-listen");
    }
    int error = uv_poll_init(loop, &port->poll,
                             MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    if (error) {
        MHD_stop_daemon(daemon);
        return dt_complain("cannot serve --metrics-listen: %s", uv_strerror(error));
    }
    uv_timer_init(loop, &port->timer);
    port->poll.data = port->timer.data = port;
    port->daemon = daemon;
    port->observer = observer;
    error = uv_poll_start(&port->poll, UV_READABLE, on_ready);
    return !error || dt_complain("cannot serve --metrics-listen: %s", uv_strerror(error));
}

void dt_metrics_port_close(dt_metrics_port *port) {
    if (port->daemon) {
        uv_close((uv_handle_t *)&port->poll, NULL);
        uv_close((uv_handle_t *)&port->timer, NULL);
        MHD_stop_daemon(port->daemon);
        port->daemon = NULL;
    }
}
