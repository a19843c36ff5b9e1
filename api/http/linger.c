// Lingering close: sockets that have had their last reply, and whose callers may still be sending.
#include "http/http.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINGERING_MAX = 32, DISCARD_BYTES = 1 << 20 };

typedef struct lingering_close {
    uv_poll_t poll;
    dt_link link;
    dt_server *server;
    int fd;
    int64_t deadline_ms;
} lingering_close;

static void free_closed(uv_handle_t *handle) {
    free(DT_CONTAINER(handle, lingering_close, poll));
}

static void finish(lingering_close *closing) {
    dt_list_remove(&closing->server->lingering, &closing->link);
    uv_close((uv_handle_t *)&closing->poll, free_closed);
    close(closing->fd);
}

static void on_input(uv_poll_t *poll, int status, int events) {
    (void)events;
    lingering_close *closing = DT_CONTAINER(poll, lingering_close, poll);
    // On TCP, MSG_TRUNC throws the bytes away without copying them here.
    static char unused[DISCARD_BYTES];
    ssize_t size = status < 0 ? 0 : recv(closing->fd, unused, sizeof unused, MSG_TRUNC);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        finish(closing);
    }
}

static lingering_close *oldest(const dt_server *server) {
    return DT_CONTAINER(server->lingering.first, lingering_close, link);
}

void dt_linger_begin(dt_server *server, int fd) {
    if (server->lingering.count == LINGERING_MAX) {
        finish(oldest(server));
    }
    lingering_close *closing = calloc(1, sizeof *closing);
    if (!closing || uv_poll_init(server->config.loop, &closing->poll, fd) != 0) {
        free(closing);
        close(fd);
        return;
    }
    closing->server = server;
    closing->fd = fd;
    closing->deadline_ms = server->now_ms + server->config.limits->request_timeout_ms;
    dt_list_append(&server->lingering, &closing->link);
    if (shutdown(fd, SHUT_WR) != 0 || uv_poll_start(&closing->poll, UV_READABLE, on_input) != 0) {
        finish(closing);
    }
}

int64_t dt_linger_deadline_ms(const dt_server *server) {
    return server->lingering.count ? oldest(server)->deadline_ms : DT_NEVER;
}

void dt_linger_expire(dt_server *server, int64_t now_ms) {
    while (server->lingering.count && oldest(server)->deadline_ms <= now_ms) {
        finish(oldest(server));
    }
}
