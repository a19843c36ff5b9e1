// libwebsockets: its context on our loop, the hand-over of a connection, and its callbacks.
#include "api/log.h"
#include "ws/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    // Without a cap the kernel takes megabytes for a reader that has stalled.
    SEND_BUFFER_BYTES = 128 * 1024,
    // The default would split writes at the size of the read buffer.
    WRITE_BYTES_MAX = 16 * 1024 * 1024,
    HEAD_BYTES_MAX = 512,
};

static void lose(dt_connection *connection) {
    lws_set_opaque_user_data(connection->wsi, NULL);
    connection->wsi = NULL;
    connection->sockets->open_count--;
    dt_connection_end(connection);
}

static int establish(struct lws *wsi) {
    dt_sockets *sockets = lws_context_user(lws_get_context(wsi));
    if (!sockets->adopting) {
        return -1;
    }
    sockets->adopting->wsi = wsi;
    sockets->open_count++;
    lws_set_opaque_user_data(wsi, sockets->adopting);
    return 0;
}

static int handle(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size) {
    (void)user;
    if (reason == LWS_CALLBACK_ESTABLISHED) {
        return establish(wsi);
    }
    // For some other reasons `wsi` is a stand-in, so the connection is looked up case by case.
    dt_connection *connection = NULL;
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_RECEIVE_PONG:
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY:
        connection = lws_get_opaque_user_data(wsi);
        break;
    default:
        break;
    }
    if (!connection) {
        return 0;
    }
    // A peer that sends, or takes what had backed up, is alive, however far behind its pong is.
    connection->missed_pings = 0;
    if (reason == LWS_CALLBACK_RECEIVE) {
        size_t bytes_left = lws_remaining_packet_payload(wsi);
        dt_message_receive(connection, (dt_bytes){in, size}, bytes_left,
                           !bytes_left && lws_is_final_fragment(wsi));
    } else if (reason == LWS_CALLBACK_SERVER_WRITEABLE) {
        dt_connection_mark(connection);
    } else if (reason == LWS_CALLBACK_WS_PEER_INITIATED_CLOSE) {
        dt_connection_end(connection);
    } else if (reason != LWS_CALLBACK_RECEIVE_PONG) {
        lose(connection);
    }
    return 0;
}

#define PROTOCOL(protocol_name) \
    { \
        .name = (protocol_name), .callback = handle, .rx_buffer_size = DT_SOCKET_READ_BYTES, \
        .tx_packet_size = WRITE_BYTES_MAX \
    }

static const struct lws_protocols protocols[] = {
    PROTOCOL(DT_PROTOCOL_JSON), PROTOCOL(DT_PROTOCOL_BINARY), {0}};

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

bool dt_library_start(dt_sockets *sockets) {
    void *loops[] = {sockets->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .foreign_loops = loops,
        .pcontext = &sockets->context,
        .retry_and_idle_policy = &no_pings,
        .user = sockets,
        .gid = -1,
        .uid = -1,
    };
    lws_set_log_level(LLL_ERR, log_as_error);
    sockets->context = lws_create_context(&info);
    sockets->vhost = sockets->context ? lws_create_vhost(sockets->context, &info) : NULL;
    lws_set_log_level(LLL_ERR | LLL_WARN, log_as_debug);
    if (!sockets->vhost) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0},
               "libwebsockets could not start; is its libuv plug-in (libwebsockets-evlib-uv) "
               "installed?");
    }
    return sockets->vhost != NULL;
}

// The real head has been read, and may hold more than libwebsockets would take.
static int write_head(char head[HEAD_BYTES_MAX], const dt_upgrade *upgrade) {
    static const char *const offers[] = {
        [DT_SUBPROTOCOL_NONE] = "",
        [DT_SUBPROTOCOL_JSON] = "Sec-WebSocket-Protocol: " DT_PROTOCOL_JSON "\r\n",
        [DT_SUBPROTOCOL_BINARY] = "Sec-WebSocket-Protocol: " DT_PROTOCOL_BINARY "\r\n",
    };
    return snprintf(head, HEAD_BYTES_MAX,
                    "GET / HTTP/1.1\r\nHost: detent\r\nConnection: Upgrade\r\n"
                    "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                    "Sec-WebSocket-Key: %.*s\r\n%s\r\n",
                    DT_PRINT(upgrade->key), offers[upgrade->subprotocol]);
}

static bool set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

void dt_library_adopt(dt_connection *connection, const dt_upgrade *upgrade) {
    dt_sockets *sockets = connection->sockets;
    char head[HEAD_BYTES_MAX];
    int size = write_head(head, upgrade);
    if (size < 0 || size >= HEAD_BYTES_MAX ||
        !set_option(upgrade->fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
        !set_option(upgrade->fd, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES)) {
        close(upgrade->fd);
        return;
    }
    sockets->adopting = connection;
    struct lws *wsi =
        lws_adopt_socket_vhost_readbuf(sockets->vhost, upgrade->fd, head, (size_t)size);
    sockets->adopting = NULL;
    if (wsi && !connection->wsi) {
        lws_set_timeout(wsi, PENDING_TIMEOUT_KILLED_BY_PARENT, LWS_TO_KILL_SYNC);
    }
}
