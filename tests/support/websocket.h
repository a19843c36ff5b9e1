// A WebSocket client that shows every frame. It reads, and answers pings, only inside these calls,
// so a test stalls it by not calling them; open it on tcp_open_narrow to make that felt sooner.
#ifndef DT_TESTS_WEBSOCKET_H
#define DT_TESTS_WEBSOCKET_H

#include "tcp.h"

enum {
    WS_CONTINUATION = 0,
    WS_TEXT = 1,
    WS_BINARY = 2,
    WS_CLOSE = 8,
    WS_PING = 9,
    WS_PONG = 10,
    WS_FINAL = 0x80,
    WS_NO_CODE = 1005, // The close frame had no code.
    WS_DROPPED = 1006, // The connection ended with no close frame.
};

typedef struct websocket {
    tcp *connection;
    const answer *handshake; // Status 101, or the refusal.
    const char *protocol;    // The subprotocol that the server chose, or NULL.
    size_t pings;            // How many have come.
    bool ignores_pings;      // Set it to send no pongs.
    int close_code;          // 0 while it is open.
} websocket;

typedef struct ws_message {
    int opcode;         // WS_CLOSE also stands for a dropped connection.
    const answer *data; // For WS_CLOSE, the reason.
    size_t wire_bytes;  // With the frame headers.
    size_t frames;
} ws_message;

// `protocols` is the Sec-WebSocket-Protocol header, or NULL. The server must accept:
// ws_open(world, NULL, "stream?after=%s", cursor).
PRINTF_LIKE(3, 4)
websocket *ws_open(const client *caller, const char *protocols, const char *path, ...);
// Shakes hands on a connection that may have been used before. The server may refuse.
websocket *ws_upgrade(tcp *connection, const client *caller, const char *protocols,
                      const char *path);
// Its two halves, for a test that splits or pipelines the request.
const char *ws_request(const client *caller, const char *protocols, const char *path);
websocket *ws_await_handshake(tcp *connection);

// A text message, in which ' stands for ".
PRINTF_LIKE(2, 3) void ws_send(websocket *socket, const char *format, ...);
// One frame: ws_send_frame(socket, WS_FINAL | WS_PING, "hi", 2). False if the server has gone.
bool ws_send_frame(websocket *socket, int first_byte, const void *data, size_t size);
bool ws_send_fragments(websocket *socket, int opcode, const void *data, size_t size,
                       size_t fragment_size);

// The next text, binary, pong or close message. Pings are counted and passed over.
ws_message ws_receive(websocket *socket);
// The next message, which must be JSON text.
const answer *ws_next(websocket *socket);
// Passes over messages until one matches: ws_await(socket, "{'type':'snapshot','last':true}").
PRINTF_LIKE(2, 3) const answer *ws_await(websocket *socket, const char *pattern, ...);
// Waits for the next frame, which must be a ping.
void ws_await_ping(websocket *socket);
// Passes over messages until the socket closes, and returns the close code.
int ws_await_close(websocket *socket);
// Closes it from this side, and returns the server's close code.
int ws_close(websocket *socket, int code);

#endif
