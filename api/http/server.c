// libmicrohttpd on the libuv loop. It has no thread, listener or timeouts of its own.
#include "http/http.h"

#include "api/log.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    // A connection's pool holds a request's head and then this, for the parsed headers and those of
    // the answer. It is cleared after every request, so its size is felt in the rate of presses.
    POOL_SLACK_BYTES = 2048,
    // The longest that work can wait which libmicrohttpd could not report.
    PARKED_SLEEP_MS = 2,
    // In a large audience someone is always gone, and a restart waits for this.
    CLOSE_WAIT_MS = 1000,
};

// Its own decoding would cut an id at %00 and split one at %2F.
static size_t keep_escapes(void *context, struct MHD_Connection *http, char *text) {
    (void)context;
    (void)http;
    return strlen(text);
}

static void on_daemon_ready(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    DT_CONTAINER(poll, dt_server, daemon_poll)->must_run = true;
}

// Without TURBO it would shut down the sockets that are handed over. Its log is off, because that
// reports each hand-over as an error and can quote a request.
static struct MHD_Daemon *start_daemon(dt_server *server) {
    unsigned flags =
        MHD_USE_EPOLL | MHD_USE_TURBO | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET;
    size_t pool_bytes = (size_t)server->config.limits->head_bytes + POOL_SLACK_BYTES;
    // clang-format off
    return MHD_start_daemon(flags, 0, NULL, NULL, dt_exchange_handle, server,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, pool_bytes,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
                            MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
                            MHD_OPTION_NOTIFY_CONNECTION, dt_connection_notify, server,
                            MHD_OPTION_URI_LOG_CALLBACK, dt_connection_begin_request, server,
                            MHD_OPTION_NOTIFY_COMPLETED, dt_connection_end_request, server,
                            MHD_OPTION_END);
    // clang-format on
}

dt_server *dt_server_create(const dt_server_config *config) {
    dt_server *server = calloc(1, sizeof *server);
    if (server) {
        *server = (dt_server){.config = *config, .spare_fd = -1, .listen_again_ms = DT_NEVER};
        server->shares = dt_api_shares(config->api);
        dt_shares_bound_connections(server->shares, config->connections_max);
        dt_router_init(&server->router);
        server->daemon = start_daemon(server);
    }
    if (!server || !server->daemon) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "libmicrohttpd could not start");
        free(server);
        return NULL;
    }
    server->sockets = dt_sockets_create(&server->config);
    if (!server->sockets) {
        dt_server_destroy(server);
        return NULL;
    }
    return server;
}

bool dt_server_open(dt_server *server) {
    uv_loop_t *loop = server->config.loop;
    const union MHD_DaemonInfo *info =
        MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD);
    return info && uv_poll_init(loop, &server->daemon_poll, info->epoll_fd) == 0 &&
           uv_poll_start(&server->daemon_poll, UV_READABLE, on_daemon_ready) == 0 &&
           uv_poll_init(loop, &server->listener_poll, server->config.listener) == 0 &&
           dt_listener_start(server);
}

static void run_daemon(dt_server *server) {
    server->must_run = false;
    server->has_answered = false;
    MHD_run(server->daemon);
    server->unseen_count = 0;
    // A parked request always counts as work, so then the answer says nothing.
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    bool has_work = MHD_get_timeout(server->daemon, &timeout_ms) == MHD_YES && timeout_ms == 0;
    server->may_run = has_work;
    server->must_run |= has_work && (server->parked_count == 0 || server->has_answered);
}

void dt_server_step(dt_server *server) {
    int64_t last_step_ms = server->now_ms;
    server->now_ms = server->config.host->steady_ms(server->config.host);
    if (server->listen_again_ms <= server->now_ms) {
        dt_listener_start(server);
    }
    if (server->must_run || (server->may_run && server->now_ms != last_step_ms)) {
        run_daemon(server);
    }
    // An answer that had to wait is queued in one run and written in the next.
    if (server->must_run && server->has_answered) {
        run_daemon(server);
    }
    // Last, so that a request which came in time is not shed because the loop was held up.
    dt_connections_expire(server);
    dt_linger_expire(server, server->now_ms);
}

int64_t dt_server_sleep_ms(const dt_server *server) {
    if (server->must_run) {
        return 0;
    }
    const dt_deadline *first = dt_heap_first(&server->deadlines);
    int64_t at_ms = dt_linger_deadline_ms(server);
    at_ms = first ? MIN(at_ms, first->at_ms) : at_ms;
    at_ms = MIN(at_ms, server->listen_again_ms);
    if (server->close_wait_end_ms > server->now_ms) {
        at_ms = MIN(at_ms, server->close_wait_end_ms);
    }
    if (server->may_run) {
        at_ms = MIN(at_ms, server->now_ms + PARKED_SLEEP_MS);
    }
    if (at_ms == DT_NEVER) {
        return -1;
    }
    return at_ms > server->now_ms ? at_ms - server->now_ms : 0;
}

void dt_server_check_keys(dt_server *server) {
    dt_sockets_check_keys(server->sockets);
}

void dt_server_drain(dt_server *server) {
    server->is_draining = true;
}

void dt_server_stop(dt_server *server) {
    server->close_wait_end_ms = server->now_ms + CLOSE_WAIT_MS;
    dt_sockets_stop(server->sockets);
}

bool dt_server_is_quiet(const dt_server *server) {
    return server->owed_count == 0 &&
           (dt_sockets_count(server->sockets) == 0 || server->now_ms >= server->close_wait_end_ms);
}

static void close_poll(uv_poll_t *poll) {
    if (poll->type == UV_POLL) {
        uv_close((uv_handle_t *)poll, NULL);
    }
}

void dt_server_close(dt_server *server) {
    close_poll(&server->daemon_poll);
    close_poll(&server->listener_poll);
    dt_linger_expire(server, DT_NEVER);
    dt_sockets_close(server->sockets);
}

void dt_server_destroy(dt_server *server) {
    if (!server) {
        return;
    }
    MHD_stop_daemon(server->daemon);
    dt_sockets_destroy(server->sockets);
    dt_heap_free(&server->deadlines);
    if (server->spare_fd >= 0) {
        close(server->spare_fd);
    }
    free(server);
}

dt_server_stats dt_server_describe(const dt_server *server) {
    dt_server_stats stats = server->stats;
    stats.sockets = (int64_t)dt_sockets_count(server->sockets);
    stats.upload_bytes = dt_shares_held(server->shares, DT_POOL_UPLOADS);
    stats.unread_bytes = dt_shares_held(server->shares, DT_POOL_UNREAD);
    return stats;
}
