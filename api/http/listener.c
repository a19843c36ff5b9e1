// Accepts connections, and turns away those that there is no room for.
#include "http/http.h"

#include "api/culprits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { ACCEPTS_A_TURN = 64, PAUSE_MS = 100 };

static int64_t count_open(const dt_server *server) {
    return server->stats.connections + server->unseen_count +
           (int64_t)dt_sockets_count(server->sockets);
}

static void note_shedding(dt_server *server, dt_problem *problem) {
    const dt_server_config *config = &server->config;
    bool is_at_flag =
        config->connections_max == config->limits->connections && server->spare_fd >= 0;
    dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                    "There are %" PRId64 " connections, which is all that %s allows.",
                    count_open(server),
                    is_at_flag ? "--max-connections" : "the limit on file descriptors");
    server->stats.shed++;
    dt_blame((dt_bytes){0}, is_at_flag ? "max-connections" : "file-descriptors");
}

static void shed(dt_server *server, int fd) {
    dt_problem problem;
    note_shedding(server, &problem);
    dt_reply_turn_away(server, fd, &problem);
}

static bool is_full(const dt_server *server) {
    return count_open(server) >= server->config.connections_max;
}

// Nothing is known of a new connection, which may be a server's or a health check's. So a spare one
// gives way to it. With no key all callers are servers, and none does.
static bool make_room(dt_server *server) {
    if (!is_full(server) || !dt_keys_exist(server->config.keys)) {
        return !is_full(server);
    }
    // Those who were accepted just now get to show who they are, and the last to go are closed.
    dt_server_step(server);
    if (!is_full(server) || !server->spare.count) {
        return !is_full(server);
    }
    dt_problem problem;
    note_shedding(server, &problem);
    dt_connections_evict(server, &problem);
    return true;
}

static void keep_spare(dt_server *server) {
    if (server->spare_fd < 0) {
        server->spare_fd = fcntl(server->config.listener, F_DUPFD_CLOEXEC, 0);
    }
}

// A caller left in the backlog would wait without an answer, and keep the loop spinning.
static bool shed_with_spare(dt_server *server) {
    if (server->spare_fd < 0) {
        return false;
    }
    close(server->spare_fd);
    server->spare_fd = -1;
    int fd = accept4(server->config.listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    bool is_relieved = fd >= 0 || errno == EAGAIN;
    if (fd >= 0) {
        shed(server, fd);
        close(fd);
    }
    keep_spare(server);
    return is_relieved;
}

// False when there is no more to accept for now.
static bool accept_one(dt_server *server) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int fd = accept4(server->config.listener, (struct sockaddr *)&address, &size,
                     SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0) {
        bool lacks_descriptors = errno == EMFILE || errno == ENFILE;
        bool lacks_memory = errno == ENOBUFS || errno == ENOMEM;
        if (lacks_memory || (lacks_descriptors && !shed_with_spare(server))) {
            uv_poll_stop(&server->listener_poll);
            server->listen_again_ms = server->now_ms + PAUSE_MS;
        }
        return false;
    }
    bool has_room = make_room(server);
    int64_t seen_count = server->stats.connections;
    if (!has_room) {
        shed(server, fd);
        dt_linger_begin(server, fd);
    } else if (MHD_add_connection(server->daemon, fd, (struct sockaddr *)&address, size) ==
               MHD_YES) {
        server->unseen_count += server->stats.connections == seen_count;
        server->must_run = true;
    }
    return true;
}

static void on_callers(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    dt_server *server = DT_CONTAINER(poll, dt_server, listener_poll);
    // Those who have just left make room first, and the time is brought up to date.
    server->must_run = true;
    dt_server_step(server);
    for (int i = 0; i < ACCEPTS_A_TURN && accept_one(server); i++) {
    }
}

bool dt_listener_start(dt_server *server) {
    keep_spare(server);
    server->listen_again_ms = DT_NEVER;
    return uv_poll_start(&server->listener_poll, UV_READABLE, on_callers) == 0;
}
