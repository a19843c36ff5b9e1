// Sockets that have had their last reply, and whose callers may still be sending.
#include "http/http.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { PARTINGS_MAX = 32, DISCARD_BYTES = 1 << 20 };

typedef struct parting {
    uv_poll_t poll;
    dt_link link;
    dt_server *server;
    int fd;
    int64_t deadline_ms;
} parting;

static void free_parting(uv_handle_t *handle) {
    free(DT_CONTAINER(handle, parting, poll));
}

static void finish(parting *leaver) {
    dt_list_remove(&leaver->server->partings, &leaver->link);
    uv_close((uv_handle_t *)&leaver->poll, free_parting);
    close(leaver->fd);
}

static void on_input(uv_poll_t *poll, int status, int events) {
    (void)events;
    parting *leaver = DT_CONTAINER(poll, parting, poll);
    // On TCP, MSG_TRUNC throws the bytes away without copying them here.
    static char unused[DISCARD_BYTES];
    ssize_t size = status < 0 ? 0 : recv(leaver->fd, unused, sizeof unused, MSG_TRUNC);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        finish(leaver);
    }
}

static parting *oldest(const dt_server *server) {
    return DT_CONTAINER(server->partings.first, parting, link);
}

void dt_parting_begin(dt_server *server, int fd) {
    if (server->partings.count == PARTINGS_MAX) {
        finish(oldest(server));
    }
    parting *leaver = calloc(1, sizeof *leaver);
    if (!leaver || uv_poll_init(server->config.loop, &leaver->poll, fd) != 0) {
        free(leaver);
        close(fd);
        return;
    }
    leaver->server = server;
    leaver->fd = fd;
    leaver->deadline_ms = server->now_ms + server->config.limits->request_timeout_ms;
    dt_list_append(&server->partings, &leaver->link);
    if (shutdown(fd, SHUT_WR) != 0 || uv_poll_start(&leaver->poll, UV_READABLE, on_input) != 0) {
        finish(leaver);
    }
}

int64_t dt_partings_deadline_ms(const dt_server *server) {
    return server->partings.count ? oldest(server)->deadline_ms : DT_NEVER;
}

void dt_partings_expire(dt_server *server, int64_t now_ms) {
    while (server->partings.count && oldest(server)->deadline_ms <= now_ms) {
        finish(oldest(server));
    }
}
