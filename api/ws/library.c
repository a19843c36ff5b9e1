// The subscribers' side of libwebsockets: its callbacks, and taking on a connection.
#include "api/handover.h"
#include "ws/socket.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    // Without a cap the kernel takes megabytes for a reader that has stalled.
    SEND_BUFFER_BYTES = 128 * 1024,
    // The default would split writes at the size of the read buffer.
    WRITE_BYTES_MAX = 16 * 1024 * 1024,
    CLOSE_CODE_BYTES = 2,
    CLOSE_CODE_MAX = 4999,
};

static void lose(dt_socket *connection) {
    lws_set_opaque_user_data(connection->wsi, NULL);
    connection->wsi = NULL;
    connection->sockets->open_count--;
    dt_socket_end(connection);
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

// libwebsockets echoes the peer's close frame, whatever it holds, unless this returns -1. It has
// already turned the reserved codes into 1002.
static int take_close(dt_socket *connection, const unsigned char *payload, size_t size) {
    int fault = size == 1 ? DT_CLOSE_MALFORMED : 0;
    if (size >= CLOSE_CODE_BYTES) {
        dt_bytes reason = {(const char *)payload + CLOSE_CODE_BYTES, size - CLOSE_CODE_BYTES};
        fault = (payload[0] << 8 | payload[1]) > CLOSE_CODE_MAX ? DT_CLOSE_MALFORMED
                : !dt_is_utf8(reason)                           ? DT_CLOSE_NOT_UTF8
                                                                : 0;
    }
    if (fault) {
        dt_socket_fail(connection, fault);
        return -1;
    }
    dt_socket_end(connection);
    return 0;
}

static int handle(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size) {
    (void)user;
    if (reason == LWS_CALLBACK_ESTABLISHED) {
        return establish(wsi);
    }
    // For some other reasons `wsi` is a stand-in, so the connection is looked up case by case.
    dt_socket *connection = NULL;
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
        dt_socket_mark(connection);
    } else if (reason == LWS_CALLBACK_WS_PEER_INITIATED_CLOSE) {
        return take_close(connection, in, size);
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

bool dt_library_start(dt_sockets *sockets) {
    sockets->vhost =
        dt_handover_start(sockets->config->loop, protocols, 0, sockets, &sockets->context);
    return sockets->vhost != NULL;
}

void dt_library_adopt(dt_socket *connection, const dt_upgrade *upgrade) {
    const int send_bytes = SEND_BUFFER_BYTES;
    if (setsockopt(upgrade->fd, SOL_SOCKET, SO_SNDBUF, &send_bytes, sizeof send_bytes) != 0) {
        close(upgrade->fd);
        return;
    }
    dt_sockets *sockets = connection->sockets;
    sockets->adopting = connection;
    dt_handover_adopt(sockets->vhost, upgrade->fd, upgrade->key, upgrade->subprotocol,
                      &connection->wsi);
    sockets->adopting = NULL;
}
