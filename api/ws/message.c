// A client's messages: each becomes a call, and its answer a reply, in the order of arrival.
#include "api/culprits.h"
#include "api/json.h"
#include "stream/frame.h"
#include "ws/socket.h"

#include <stdlib.h>

enum { SPARE_COUNT_MAX = 8192, SPARE_BYTES_MAX = 4096 };

struct dt_message {
    dt_call call;
    dt_link link;
    dt_socket *connection;
    dt_buffer body;
    size_t held_bytes;
    bool is_held; // A `filter`, which is submitted once all before it have had their replies.
    bool is_done;
    bool is_submitting;
    bool is_written;
};

static dt_message *message_of(dt_link *link) {
    return link ? DT_CONTAINER(link, dt_message, link) : NULL;
}

static void destroy(dt_message *message) {
    dt_call_release(&message->call);
    dt_buffer_free(&message->body);
    free(message);
}

void dt_messages_free_spare(dt_sockets *sockets) {
    while (sockets->spare_messages.count) {
        destroy(message_of(dt_list_pop(&sockets->spare_messages)));
    }
}

// With thousands waiting for each flush, a message has left the cache by the time of its reply, and
// again by the time of its reuse.
static void warm(const dt_message *next, bool walks_forward) {
    enum { LINE_BYTES = 64 };
    if (!next) {
        return;
    }
    const char *after_next =
        (const char *)message_of(walks_forward ? next->link.next : next->link.previous);
    for (size_t at = 0; after_next && at < sizeof *next; at += LINE_BYTES) {
        __builtin_prefetch(after_next + at, 1);
    }
    for (size_t at = 0; at < next->call.answer.size; at += LINE_BYTES) {
        __builtin_prefetch(next->call.answer.data + at, 1);
    }
    __builtin_prefetch(next->body.data, 1);
}

// The one used last, which is likeliest to be in the cache.
static dt_message *take(dt_sockets *sockets) {
    dt_message *message = message_of(sockets->spare_messages.last);
    if (!message) {
        return calloc(1, sizeof *message);
    }
    dt_list_remove(&sockets->spare_messages, &message->link);
    dt_buffer_clear(&message->body);
    warm(message_of(sockets->spare_messages.last), false);
    return message;
}

static void give_back(dt_sockets *sockets, dt_message *message) {
    dt_call_forget_answer(&message->call);
    if (sockets->spare_messages.count < SPARE_COUNT_MAX &&
        message->body.capacity + message->call.answer.capacity <= SPARE_BYTES_MAX) {
        dt_list_append(&sockets->spare_messages, &message->link);
    } else {
        destroy(message);
    }
}

void dt_message_forget_arriving(dt_socket *connection) {
    if (connection->arriving) {
        give_back(connection->sockets, connection->arriving);
        connection->arriving = NULL;
    }
}

size_t dt_messages_weigh(const dt_socket *connection) {
    return (connection->arriving ? connection->arriving->body.size : 0) +
           (connection->held_bytes > DT_SMALL_BYTES ? connection->held_bytes : 0);
}

size_t dt_messages_weigh_unsent(const dt_socket *connection) {
    size_t bytes = 0;
    DT_LIST_EACH (link, &connection->unread) {
        const dt_message *message = message_of(link);
        bytes += message->is_written ? 0 : (size_t)message->call.holding.amounts[DT_POOL_UNREAD];
    }
    return bytes;
}

bool dt_messages_await_large(const dt_socket *connection) {
    const dt_message *last = message_of(connection->messages.last);
    return last && last->call.holding.account;
}

void dt_messages_note_written(dt_socket *connection, bool has_left) {
    DT_LIST_EACH_REMOVABLE (link, &connection->unread) {
        dt_message *message = message_of(link);
        if (has_left || message->is_written) {
            dt_list_remove(&connection->unread, link);
            give_back(connection->sockets, message);
        } else {
            message->is_written = true;
        }
    }
}

// Replies gather in `unsent`, so that all those that one flush releases leave in one write.
static void reply(dt_socket *connection) {
    dt_message *message;
    while ((message = message_of(connection->messages.first)) && message->is_done &&
           !message->is_submitting) {
        dt_list_remove(&connection->messages, &message->link);
        warm(message_of(connection->messages.first), true);
        connection->held_bytes -= message->held_bytes;
        if (message->call.answer.failed) {
            connection->unsent.failed = true;
        } else if (connection->state != DT_SOCKET_ENDING) {
            dt_frame_add(&connection->unsent, DT_OPCODE_TEXT,
                         dt_buffer_bytes(&message->call.answer));
        }
        if (message->call.holding.account) {
            dt_buffer_free(&message->call.answer);
            message->is_written = false;
            dt_list_append(&connection->unread, &message->link);
        } else {
            give_back(connection->sockets, message);
        }
        dt_socket_mark(connection);
    }
}

static void finish(dt_call *call) {
    dt_message *message = DT_CONTAINER(call, dt_message, call);
    message->is_done = true;
    reply(message->connection);
}

static void make_call(dt_socket *connection, dt_message *message) {
    dt_call *call = &message->call;
    message->is_submitting = true;
    dt_api_call(connection->sockets->config->api, call);
    message->is_submitting = false;
    dt_socket_rest(connection, call->rest_ms);
    // As a rule the answer has been written by now, and only waits for the disk.
    message->held_bytes += call->answer.size;
    connection->held_bytes += call->answer.size;
    reply(connection);
}

static void submit(dt_socket *connection, dt_message *message) {
    dt_call *call = &message->call;
    call->op = DT_OPS_COUNT;
    call->is_message = true;
    call->caller = &connection->caller;
    call->client = (dt_bytes){connection->texts, connection->client_size};
    call->world_id = connection->world_id;
    call->body = dt_buffer_bytes(&message->body);
    call->done = finish;
    message->is_held = dt_message_is_filter(connection->sockets->config->api, call->body);
    call->stream = message->is_held ? &connection->subscriber : NULL;
    message->connection = connection;
    message->is_done = false;
    message->held_bytes = message->body.size;
    connection->held_bytes += message->held_bytes;
    dt_list_append(&connection->messages, &message->link);
    if (!message->is_held) {
        make_call(connection, message);
    }
}

void dt_messages_release_held(dt_socket *connection) {
    for (dt_message *first; (first = message_of(connection->messages.first)) && first->is_held;) {
        first->is_held = false;
        make_call(connection, first);
    }
}

// libwebsockets can check this, but then takes a pong's bytes for part of the text around it.
bool dt_is_utf8(dt_bytes text) {
    unsigned char bits = 0;
    for (size_t at = 0; at < text.size; at++) {
        bits |= (unsigned char)text.data[at];
    }
    for (size_t at = 0, size; bits >= 0x80 && at < text.size; at += size) {
        if (!(size = dt_utf8_sequence((dt_bytes){text.data + at, text.size - at}))) {
            return false;
        }
    }
    return true;
}

// Returns the close code if the piece cannot be taken, or else 0.
static int gather(dt_socket *connection, dt_bytes piece, size_t bytes_left, bool is_last) {
    dt_sockets *sockets = connection->sockets;
    if (!connection->arriving && !(connection->arriving = take(sockets))) {
        return DT_CLOSE_RESTART;
    }
    dt_buffer *body = &connection->arriving->body;
    size_t size_max = (size_t)sockets->config->limits->body_bytes;
    if (bytes_left > size_max || body->size + piece.size + bytes_left > size_max) {
        return DT_CLOSE_TOO_LARGE;
    }
    dt_problem problem;
    if (!is_last && !dt_hold(&connection->holding, DT_POOL_UPLOADS,
                             dt_messages_weigh(connection) + piece.size, &problem)) {
        dt_blame_for(connection->world_id, &problem);
        return DT_CLOSE_RESTART;
    }
    dt_buffer_add_bytes(body, piece);
    if (body->failed) {
        return DT_CLOSE_RESTART;
    }
    bool is_whole_text = is_last && !lws_frame_is_binary(connection->wsi);
    return is_whole_text && !dt_is_utf8(dt_buffer_bytes(body)) ? DT_CLOSE_NOT_UTF8 : 0;
}

void dt_message_receive(dt_socket *connection, dt_bytes piece, size_t bytes_left, bool is_last) {
    if (connection->state != DT_SOCKET_OPEN) {
        return;
    }
    connection->received_bytes += (uint32_t)piece.size;
    dt_socket_mark(connection);
    int close_code = gather(connection, piece, bytes_left, is_last);
    if (close_code) {
        dt_socket_close(connection, close_code);
    } else if (is_last) {
        dt_message *message = connection->arriving;
        connection->arriving = NULL;
        submit(connection, message);
        dt_socket_pace(connection);
    }
}
