// A connection's writing, pacing, pings and closing.
#include "ws/socket.h"

#include "api/culprits.h"
#include "stream/frame.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>

enum {
    CALLS_MAX = 4096,
    HELD_BYTES_MAX = 1024 * 1024,
    UNSENT_BYTES_MAX = 256 * 1024,
    READS_PER_TURN = 48,
    REST_MS_LEAST = 10,
    MISSED_PINGS_MAX = 2,
    CLOSE_TIMEOUT_MS = 5000,
    // For the peer's answer to a 1012, so that one that has gone does not hold up a restart.
    RESTART_TIMEOUT_MS = 500,
};

static int64_t now_ms(const dt_socket *connection) {
    return (int64_t)uv_now(connection->sockets->config->loop);
}

// The connection is in the heap from its creation, so this cannot fail.
static void move_deadline(dt_socket *connection, int64_t at_ms) {
    dt_sockets *sockets = connection->sockets;
    dt_heap_set(&sockets->deadlines, &connection->deadline, at_ms, 0);
    if (dt_heap_first(&sockets->deadlines) == &connection->deadline) {
        dt_sockets_set_timer(sockets);
    }
}

static void await_next_deadline(dt_socket *connection) {
    int64_t at_ms = connection->rest_end_ms ? MIN(connection->rest_end_ms, connection->ping_ms)
                                            : connection->ping_ms;
    if (connection->caller.expires_ms) {
        dt_host_interface *host = connection->sockets->config->host;
        int64_t left_ms = connection->caller.expires_ms - host->wall_ms(host);
        if (left_ms < at_ms - now_ms(connection)) {
            at_ms = now_ms(connection) + (left_ms > 0 ? left_ms : 1);
        }
    }
    move_deadline(connection, at_ms);
}

void dt_socket_mark(dt_socket *connection) {
    if (!connection->is_marked) {
        connection->is_marked = true;
        dt_list_append(&connection->sockets->marked, &connection->marked_link);
        dt_sockets_start_tending(connection->sockets);
    }
}

// Not when the feed is writing to the connection, since that destroys the subscriber.
static void stop_serving(dt_socket *connection) {
    dt_subscriber *subscriber = connection->subscriber;
    connection->subscriber = NULL;
    dt_subscriber_destroy(subscriber);
    dt_message_forget_arriving(connection);
}

void dt_socket_end(dt_socket *connection) {
    dt_hold_anyway(&connection->holding, DT_POOL_SOCKETS, 0);
    connection->state = DT_SOCKET_ENDING;
    dt_socket_mark(connection);
}

// Makes the descriptor fail, with a reset, so that the kernel keeps nothing for it either.
// libwebsockets then finds it dead.
static void drop(dt_socket *connection) {
    int fd = lws_get_socket_fd(connection->wsi);
    const struct linger reset = {.l_onoff = 1};
    (void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    (void)shutdown(fd, SHUT_RDWR);
    dt_socket_end(connection);
}

void dt_socket_close(dt_socket *connection, int close_code) {
    if (connection->state == DT_SOCKET_OPEN) {
        dt_hold_anyway(&connection->holding, DT_POOL_SOCKETS, 0);
        connection->state = DT_SOCKET_CLOSING;
        connection->close_code = (uint16_t)close_code;
        move_deadline(connection, now_ms(connection) + CLOSE_TIMEOUT_MS);
        dt_socket_mark(connection);
    }
}

// Writing outside the writeable callback saves four system calls, and is safe only while
// libwebsockets holds no part of an earlier write. LWS_WRITE_HTTP sends the bytes as they are.
static bool send_now(dt_socket *connection, dt_bytes frames) {
    // No callback says that it has found a bad frame and is closing, after which nothing may
    // follow.
    if (lws_get_close_length(connection->wsi)) {
        dt_socket_end(connection);
        return false;
    }
    if (lws_write(connection->wsi, (unsigned char *)frames.data, frames.size, LWS_WRITE_HTTP) < 0) {
        drop(connection);
        return false;
    }
    return !lws_partial_buffered(connection->wsi);
}

static bool is_clear(const dt_socket *connection) {
    return !connection->unsent.size && !lws_partial_buffered(connection->wsi);
}

static bool write_frames(dt_sink *sink, dt_bytes frames) {
    dt_socket *connection = DT_CONTAINER(sink, dt_socket, sink);
    if (connection->state != DT_SOCKET_OPEN) {
        return false;
    }
    if (is_clear(connection)) {
        return send_now(connection, frames);
    }
    dt_buffer_add_bytes(&connection->unsent, frames);
    dt_socket_mark(connection);
    return false;
}

static void close_sink(dt_sink *sink, int close_code) {
    dt_socket *connection = DT_CONTAINER(sink, dt_socket, sink);
    connection->subscriber = NULL;
    dt_socket_close(connection, close_code);
}

// One that holds little reads on whatever others hold. One that holds more is waiting for its own
// calls or its own reader, and is looked at again when they move.
static bool is_over_share(const dt_socket *connection, dt_pool pool, size_t bytes) {
    return bytes > DT_SMALL_BYTES && !dt_holding_has_room(&connection->holding, pool);
}

static bool is_full(const dt_socket *connection) {
    return connection->rest_end_ms || connection->messages.count >= CALLS_MAX ||
           connection->held_bytes >= HELD_BYTES_MAX || dt_messages_await_large(connection) ||
           connection->unsent.size >= UNSENT_BYTES_MAX ||
           is_over_share(connection, DT_POOL_UPLOADS, connection->held_bytes) ||
           is_over_share(connection, DT_POOL_UNREAD, connection->unsent.size);
}

void dt_socket_rest(dt_socket *connection, int64_t rest_ms) {
    if (rest_ms && connection->state == DT_SOCKET_OPEN) {
        dt_blame(connection->world_id, "player-rate");
        connection->rest_end_ms = now_ms(connection) + MAX(rest_ms, REST_MS_LEAST);
        await_next_deadline(connection);
    }
}

void dt_socket_pace(dt_socket *connection) {
    // Large replies are counted by their own calls.
    size_t unsent_bytes = connection->unsent.size -
                          MIN(connection->unsent.size, dt_messages_weigh_unsent(connection));
    dt_hold_anyway(&connection->holding, DT_POOL_UNREAD,
                   unsent_bytes > DT_SMALL_BYTES ? unsent_bytes : 0);
    dt_hold_anyway(&connection->holding, DT_POOL_UPLOADS, dt_messages_weigh(connection));
    // One that is closing reads on, and discards, to reach the peer's answer.
    bool should_pause = connection->state == DT_SOCKET_OPEN && is_full(connection);
    if (should_pause != connection->is_paused) {
        connection->is_paused = should_pause;
        lws_rx_flow_control(connection->wsi, !should_pause);
    }
}

static void flush(dt_socket *connection) {
    if (connection->state == DT_SOCKET_ENDING || lws_partial_buffered(connection->wsi)) {
        return;
    }
    dt_buffer *unsent = &connection->unsent;
    if (unsent->failed) {
        drop(connection);
        return;
    }
    bool has_room = !unsent->size || send_now(connection, dt_buffer_bytes(unsent));
    dt_buffer_clear(unsent);
    if (!connection->messages.count || connection->unread.count) {
        dt_buffer_free(unsent);
    }
    dt_messages_note_written(connection, has_room);
    if (has_room && connection->subscriber) {
        dt_subscriber_drained(connection->subscriber);
    }
}

// A busy client would otherwise get one small read for each turn of the loop. Many share these.
static void read_on(dt_socket *connection) {
    for (size_t reads = READS_PER_TURN / (connection->sockets->marked.count + 1); reads; reads--) {
        if (connection->received_bytes < DT_SOCKET_READ_BYTES / 2 || connection->is_paused ||
            connection->state != DT_SOCKET_OPEN) {
            break;
        }
        connection->received_bytes = 0;
        struct lws_pollfd readable = {
            .fd = lws_get_socket_fd(connection->wsi), .events = POLLIN, .revents = POLLIN};
        lws_service_fd(connection->sockets->context, &readable);
    }
    connection->received_bytes = 0;
}

void dt_socket_fail(dt_socket *connection, int close_code) {
    const char code[] = {(char)(close_code >> 8), (char)close_code};
    dt_buffer frame = {0};
    dt_frame_add(&frame, DT_OPCODE_CLOSE, (dt_bytes){code, sizeof code});
    if (frame.failed || !send_now(connection, dt_buffer_bytes(&frame))) {
        drop(connection);
    } else {
        (void)shutdown(lws_get_socket_fd(connection->wsi), SHUT_WR);
        dt_socket_end(connection);
    }
    dt_buffer_free(&frame);
}

// Closing from a callback would lose the code. The timeouts that this sets need the wake-up.
static void send_close_code(dt_socket *connection) {
    if (connection->close_code == DT_CLOSE_NOT_UTF8) {
        dt_socket_fail(connection, DT_CLOSE_NOT_UTF8);
        return;
    }
    connection->state = DT_SOCKET_ENDING;
    if (connection->close_code == DT_CLOSE_RESTART) {
        move_deadline(connection, now_ms(connection) + RESTART_TIMEOUT_MS);
    }
    lws_close_reason(connection->wsi, (enum lws_close_status)connection->close_code, NULL, 0);
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
    lws_cancel_service(connection->sockets->context);
}

void dt_socket_tend(dt_socket *connection) {
    read_on(connection);
    dt_messages_release_held(connection);
    flush(connection);
    if (connection->state != DT_SOCKET_OPEN) {
        // That ends a `filter` that was under way, which then has a reply.
        stop_serving(connection);
        dt_messages_release_held(connection);
        flush(connection);
    }
    if (connection->wsi) {
        dt_socket_pace(connection);
    }
    if (connection->state == DT_SOCKET_CLOSING && !connection->messages.count &&
        is_clear(connection)) {
        send_close_code(connection);
    }
    // It counted as marked until here, so that none of the above listed it again.
    connection->is_marked = false;
    if (!connection->wsi && !connection->messages.count) {
        dt_socket_destroy(connection);
    }
}

void dt_socket_check_key(dt_socket *connection) {
    const dt_server_config *config = connection->sockets->config;
    if (!dt_keys_vouch(config->keys, &connection->caller, config->host->wall_ms(config->host))) {
        dt_socket_close(connection, DT_CLOSE_TOKEN_ENDED);
    }
}

static void ping(dt_socket *connection) {
    // A pong cannot be seen while the store keeps the socket from being read.
    if (connection->is_paused && connection->messages.count) {
        connection->missed_pings = 0;
    }
    if (connection->missed_pings++ >= MISSED_PINGS_MAX) {
        dt_socket_close(connection, DT_CLOSE_BEHIND);
        return;
    }
    // libwebsockets does not report an empty pong.
    dt_frame_add(&connection->unsent, DT_OPCODE_PING, DT_LITERAL("."));
    dt_socket_mark(connection);
    connection->ping_ms =
        now_ms(connection) + connection->sockets->config->limits->ping_interval_ms;
}

// If the kernel has everything, it goes on sending after an ordinary close, the code included.
static void time_out_close(dt_socket *connection) {
    if (connection->wsi && connection->state == DT_SOCKET_ENDING && is_clear(connection)) {
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_CLOSE_ACK, LWS_TO_KILL_SYNC);
    } else if (connection->wsi) {
        drop(connection);
    }
    move_deadline(connection, now_ms(connection) + CLOSE_TIMEOUT_MS);
}

void dt_socket_ring(dt_socket *connection) {
    if (connection->state != DT_SOCKET_OPEN) {
        time_out_close(connection);
        return;
    }
    if (connection->rest_end_ms && connection->rest_end_ms <= now_ms(connection)) {
        connection->rest_end_ms = 0;
        dt_socket_mark(connection);
    }
    dt_socket_check_key(connection);
    if (connection->state == DT_SOCKET_OPEN && connection->ping_ms <= now_ms(connection)) {
        ping(connection);
    }
    if (connection->state == DT_SOCKET_OPEN) {
        await_next_deadline(connection);
    }
}

dt_socket *dt_socket_create(dt_sockets *sockets, const dt_upgrade *upgrade) {
    dt_socket *connection =
        calloc(1, sizeof *connection + upgrade->client.size + upgrade->world_id.size);
    if (!connection) {
        return NULL;
    }
    char *space = connection->texts;
    connection->client_size = (uint32_t)dt_bytes_place(&space, upgrade->client).size;
    connection->world_id = dt_bytes_place(&space, upgrade->world_id);
    connection->sink = (dt_sink){write_frames, close_sink};
    connection->sockets = sockets;
    connection->caller = *upgrade->caller;
    connection->ping_ms = now_ms(connection) + sockets->config->limits->ping_interval_ms;
    dt_list_append(&sockets->connections, &connection->link);
    if (!dt_heap_set(&sockets->deadlines, &connection->deadline, DT_NEVER, 0)) {
        dt_socket_destroy(connection);
        return NULL;
    }
    connection->subscriber = upgrade->subscriber;
    connection->holding = *upgrade->holding;
    *upgrade->holding = (dt_holding){0};
    return connection;
}

void dt_socket_open(dt_socket *connection) {
    await_next_deadline(connection);
    // The key may have gone while the join waited for the disk.
    dt_socket_check_key(connection);
    dt_subscriber_start(connection->subscriber, &connection->sink);
}

void dt_socket_destroy(dt_socket *connection) {
    dt_sockets *sockets = connection->sockets;
    stop_serving(connection);
    if (connection->is_marked) {
        dt_list_remove(&sockets->marked, &connection->marked_link);
    }
    dt_list_remove(&sockets->connections, &connection->link);
    dt_heap_remove(&sockets->deadlines, &connection->deadline);
    dt_buffer_free(&connection->unsent);
    dt_messages_note_written(connection, true);
    dt_holding_close(&connection->holding);
    free(connection);
    if (!sockets->connections.count) {
        dt_messages_free_spare(sockets);
        dt_sockets_set_timer(sockets);
    }
}
