#include "api/handover.h"

#include "api/log.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

enum { HEAD_BYTES_MAX = 512 };

// Its own pings cost a walk of a sorted list for each socket.
static const lws_retry_bo_t no_pings = {0};

static void log_line(dt_log_level level, const char *line) {
    dt_log(level, (dt_bytes){0}, "libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

static void log_as_error(int level, const char *line) {
    (void)level;
    log_line(DT_LOG_ERROR, line);
}

// Once it runs, what it calls errors are peers' mistakes, and a line for every hand-over.
static void log_as_debug(int level, const char *line) {
    (void)level;
    if (!strstr(line, "calling service")) {
        log_line(DT_LOG_DEBUG, line);
    }
}

struct lws_vhost *dt_handover_start(uv_loop_t *loop, const struct lws_protocols *protocols,
                                    unsigned read_bytes, void *user, struct lws_context **context) {
    void *loops[] = {loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .foreign_loops = loops,
        .pcontext = context,
        .retry_and_idle_policy = &no_pings,
        .pt_serv_buf_size = read_bytes,
        // Port 0 means no proxy; otherwise it would dial other nodes through $http_proxy.
        .http_proxy_address = "none:0",
        .user = user,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(LLL_ERR, log_as_error);
    *context = lws_create_context(&info);
    struct lws_vhost *vhost = *context ? lws_create_vhost(*context, &info) : NULL;
    lws_set_log_level(LLL_ERR | LLL_WARN, log_as_debug);
    if (!vhost) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0},
               "libwebsockets could not start; is its libuv plug-in (libwebsockets-evlib-uv) "
               "installed?");
    }
    return vhost;
}

// The real head has been read, and may hold more than libwebsockets would take.
void dt_handover_adopt(struct lws_vhost *vhost, int fd, dt_bytes key, const char *protocol,
                       struct lws *const *established) {
    char head[HEAD_BYTES_MAX];
    int size = snprintf(head, sizeof head,
                        "GET / HTTP/1.1\r\nHost: detent\r\nConnection: Upgrade\r\n"
                        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                        "Sec-WebSocket-Key: %.*s%s%s\r\n\r\n",
                        DT_PRINT(key), protocol ? "\r\nSec-WebSocket-Protocol: " : "",
                        protocol ? protocol : "");
    const int on = 1;
    if (size < 0 || size >= HEAD_BYTES_MAX ||
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0) {
        close(fd);
        return;
    }
    struct lws *wsi = lws_adopt_socket_vhost_readbuf(vhost, fd, head, (size_t)size);
    if (wsi && !*established) {
        lws_set_timeout(wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
    }
}
