// One socket, and what the parts of the socket side share.
//
// Whatever could re-enter libwebsockets or the feed (closing, freeing, reading on) is not done
// where the need arises: the connection is marked, and tended on the next turn of the loop.
#ifndef DT_API_WS_SOCKET_H
#define DT_API_WS_SOCKET_H

#include "ws/sockets.h"

#include <libwebsockets.h>

// libwebsockets allocates this for every socket, and reads no more at a time.
enum { DT_SOCKET_READ_BYTES = 640 };

// The close codes of a peer that breaks RFC 6455.
enum { DT_CLOSE_MALFORMED = 1002, DT_CLOSE_NOT_UTF8 = 1007 };

typedef struct dt_socket dt_socket;
typedef struct dt_message dt_message;

struct dt_sockets {
    const dt_server_config *config;
    struct lws_context *context;
    struct lws_vhost *vhost;
    uv_idle_t tending;
    uv_timer_t timer;
    dt_list connections;
    dt_list marked;
    dt_list spare_messages;
    dt_heap deadlines;
    dt_socket *adopting; // During the handshake.
    size_t open_count;
    bool is_stopping;
    bool is_closed;
};

typedef enum dt_socket_state {
    DT_SOCKET_OPEN,
    DT_SOCKET_CLOSING, // It sends what it owes, and then the close code.
    DT_SOCKET_ENDING,  // libwebsockets is closing it; nothing more may be written.
} dt_socket_state;

struct dt_socket {
    dt_sink sink;
    struct lws *wsi;  // NULL once the socket is gone. It is freed when its calls are done.
    dt_buffer unsent; // Frames that wait for the next tending, or for libwebsockets to drain.
    dt_socket_state state;
    uint16_t close_code;
    uint8_t missed_pings;
    bool is_marked : 1;
    bool is_paused : 1;
    uint32_t received_bytes; // Since it was last tended.
    uint32_t client_size;
    dt_sockets *sockets;
    dt_subscriber *subscriber;
    dt_message *arriving;
    dt_list messages;  // Submitted and not yet replied to, in order.
    size_t held_bytes; // By those.
    dt_list unread;    // Messages whose large replies have yet to leave.
    dt_holding holding;
    dt_link link;
    dt_link marked_link;
    dt_deadline deadline;
    int64_t ping_ms;
    int64_t rest_end_ms; // Its player has sent too much, and is not read until then. Else 0.
    dt_bytes world_id;
    dt_caller caller;
    char texts[]; // The client's address, then the world's id.
};

// socket.c

// Takes the subscriber unless it fails.
dt_socket *dt_socket_create(dt_sockets *sockets, const dt_upgrade *upgrade);
// After the handshake.
void dt_socket_open(dt_socket *connection);
// Only once it has no socket and no call.
void dt_socket_destroy(dt_socket *connection);
void dt_socket_mark(dt_socket *connection);
void dt_socket_tend(dt_socket *connection);
// Stops reading while it holds too much.
void dt_socket_pace(dt_socket *connection);
void dt_socket_rest(dt_socket *connection, int64_t rest_ms);
// Its deadline has come: a ping, the end of a rest or of the token, or the timeout of a close.
void dt_socket_ring(dt_socket *connection);
void dt_socket_check_key(dt_socket *connection);
void dt_socket_close(dt_socket *connection, int close_code);
// Sends the code at once, and waits for no answer. Only while libwebsockets has nothing to write.
void dt_socket_fail(dt_socket *connection, int close_code);
// The peer has asked to close, or the socket has failed or gone.
void dt_socket_end(dt_socket *connection);

// message.c

// A piece of a client's message, of which at least `bytes_left` more are to come.
void dt_message_receive(dt_socket *connection, dt_bytes piece, size_t bytes_left, bool is_last);
// Submits a `filter` whose turn has come.
void dt_messages_release_held(dt_socket *connection);
bool dt_is_utf8(dt_bytes text);
void dt_message_forget_arriving(dt_socket *connection);
// The bytes of its messages that count as uploads.
size_t dt_messages_weigh(const dt_socket *connection);
// The bytes of large replies that are in `unsent`.
size_t dt_messages_weigh_unsent(const dt_socket *connection);
// Whether its last message has a large answer under way, whose size `held_bytes` may not have.
bool dt_messages_await_large(const dt_socket *connection);
// All that was written before has left, and what was unsent has been written.
void dt_messages_note_written(dt_socket *connection, bool has_left);
void dt_messages_free_spare(dt_sockets *sockets);

// sockets.c

void dt_sockets_start_tending(dt_sockets *sockets);
// Makes the timer ring for the earliest deadline.
void dt_sockets_set_timer(dt_sockets *sockets);

// library.c

// False, with the cause logged, if it could not start.
bool dt_library_start(dt_sockets *sockets);
// Takes the descriptor. If the handshake succeeds, the connection has its `wsi`.
void dt_library_adopt(dt_socket *connection, const dt_upgrade *upgrade);

#endif
