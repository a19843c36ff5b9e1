// The set of connections: admitting them, the loop's handles that serve them, and shutting down.
#include "api/log.h"
#include "ws/socket.h"

#include <stdlib.h>
#include <unistd.h>

// Each may cost a write, and requests get their turn between two batches.
enum { TENDED_PER_TURN = 64, RUNG_PER_TURN = 16 };

static void tend(uv_idle_t *idle) {
    dt_sockets *sockets = idle->data;
    for (int i = 0; i < TENDED_PER_TURN && sockets->marked.count; i++) {
        dt_socket_tend(DT_CONTAINER(dt_list_pop(&sockets->marked), dt_socket, marked_link));
    }
    if (!sockets->marked.count) {
        uv_idle_stop(idle);
    }
}

void dt_sockets_start_tending(dt_sockets *sockets) {
    if (!sockets->is_closed) {
        uv_idle_start(&sockets->tending, tend);
    }
}

static void ring(uv_timer_t *timer) {
    dt_sockets *sockets = timer->data;
    for (int i = 0; i < RUNG_PER_TURN; i++) {
        dt_deadline *first = dt_heap_first(&sockets->deadlines);
        if (!first || first->at_ms > (int64_t)uv_now(sockets->config->loop)) {
            break;
        }
        dt_socket_ring(DT_CONTAINER(first, dt_socket, deadline));
    }
    dt_sockets_set_timer(sockets);
}

void dt_sockets_set_timer(dt_sockets *sockets) {
    if (sockets->is_closed) {
        return;
    }
    const dt_deadline *first = dt_heap_first(&sockets->deadlines);
    if (first) {
        int64_t wait_ms = first->at_ms - (int64_t)uv_now(sockets->config->loop);
        uv_timer_start(&sockets->timer, ring, wait_ms > 0 ? (uint64_t)wait_ms : 1, 0);
    } else {
        uv_timer_stop(&sockets->timer);
    }
}

dt_sockets *dt_sockets_create(const dt_server_config *config) {
    dt_sockets *sockets = calloc(1, sizeof *sockets);
    if (!sockets) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "no memory for the sockets");
        return NULL;
    }
    sockets->config = config;
    if (!dt_library_start(sockets)) {
        lws_context_destroy(sockets->context);
        free(sockets);
        return NULL;
    }
    uv_idle_init(config->loop, &sockets->tending);
    uv_timer_init(config->loop, &sockets->timer);
    sockets->tending.data = sockets->timer.data = sockets;
    return sockets;
}

bool dt_sockets_admit(const dt_sockets *sockets, dt_problem *problem) {
    return !sockets->is_stopping ||
           dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "The service is stopping.");
}

void dt_sockets_adopt(dt_sockets *sockets, const dt_upgrade *upgrade) {
    dt_socket *connection = sockets->is_stopping ? NULL : dt_socket_create(sockets, upgrade);
    if (!connection) {
        dt_subscriber_destroy(upgrade->subscriber);
        close(upgrade->fd);
        return;
    }
    dt_library_adopt(connection, upgrade);
    if (connection->wsi) {
        dt_socket_open(connection);
    } else {
        dt_socket_end(connection);
    }
}

size_t dt_sockets_count(const dt_sockets *sockets) {
    return sockets->open_count;
}

void dt_sockets_check_keys(dt_sockets *sockets) {
    DT_LIST_EACH (link, &sockets->connections) {
        dt_socket_check_key(DT_CONTAINER(link, dt_socket, link));
    }
}

void dt_sockets_stop(dt_sockets *sockets) {
    sockets->is_stopping = true;
    DT_LIST_EACH (link, &sockets->connections) {
        dt_socket_close(DT_CONTAINER(link, dt_socket, link), DT_CLOSE_RESTART);
    }
}

void dt_sockets_close(dt_sockets *sockets) {
    if (sockets->is_closed) {
        return;
    }
    sockets->is_stopping = sockets->is_closed = true;
    uv_close((uv_handle_t *)&sockets->tending, NULL);
    uv_close((uv_handle_t *)&sockets->timer, NULL);
    lws_context_destroy(sockets->context);
}

void dt_sockets_destroy(dt_sockets *sockets) {
    if (!sockets) {
        return;
    }
    // On a loop that is not its own, the first call only closes its handles.
    if (sockets->context) {
        lws_context_destroy(sockets->context);
    }
    while (sockets->connections.first) {
        dt_socket_destroy(DT_CONTAINER(sockets->connections.first, dt_socket, link));
    }
    dt_heap_free(&sockets->deadlines);
    free(sockets);
}
