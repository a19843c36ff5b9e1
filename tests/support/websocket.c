#include "websocket.h"

// The example pair of RFC 6455, section 1.3.
#define HANDSHAKE_KEY "dGhlIHNhbXBsZSBub25jZQ=="
#define HANDSHAKE_ACCEPT "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="

enum { MASKED = 0x80, OPCODE_BITS = 0x0f, LENGTH_16 = 126, LENGTH_64 = 127, HEADER_MAX = 14 };

typedef struct frame {
    int opcode;
    bool final;
    char *data;
    size_t size;
    size_t wire_bytes;
} frame;

const char *ws_request(const client *caller, const char *protocols, const char *path) {
    const char *offer = protocols ? text("Sec-WebSocket-Protocol: %s\r\n", protocols) : "";
    return request_head(caller, "GET", path,
                        text("Upgrade: websocket\r\nConnection: Upgrade\r\n"
                             "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n%s",
                             HANDSHAKE_KEY, offer));
}

websocket *ws_await_handshake(tcp *connection) {
    websocket *socket = kept_bytes(sizeof *socket);
    socket->connection = connection;
    socket->handshake = tcp_response(connection);
    if (socket->handshake->status == 101) {
        expect_contains(header_of(socket->handshake, "Sec-WebSocket-Accept"), HANDSHAKE_ACCEPT);
        socket->protocol = header_of(socket->handshake, "Sec-WebSocket-Protocol");
    }
    return socket;
}

websocket *ws_upgrade(tcp *connection, const client *caller, const char *protocols,
                      const char *path) {
    tcp_print(connection, "%s", ws_request(caller, protocols, path));
    return ws_await_handshake(connection);
}

websocket *ws_open(const client *caller, const char *protocols, const char *path, ...) {
    va_list arguments;
    va_start(arguments, path);
    const char *filled = text_from(path, arguments);
    va_end(arguments);
    websocket *socket = ws_upgrade(tcp_open(caller->server), caller, protocols, filled);
    if (socket->handshake->status != 101) {
        FAIL("%s was refused: %d %s", filled, socket->handshake->status, socket->handshake->body);
    }
    return socket;
}

bool ws_send_frame(websocket *socket, int first_byte, const void *data, size_t size) {
    static const uint8_t mask[4] = {0x37, 0xfa, 0x21, 0x3d};
    uint8_t *wire = kept_bytes(HEADER_MAX + size);
    size_t length_bytes = size < LENGTH_16 ? 0 : size <= UINT16_MAX ? 2 : 8;
    size_t at = 0;
    wire[at++] = (uint8_t)first_byte;
    wire[at++] = (uint8_t)(MASKED | (!length_bytes       ? size
                                     : length_bytes == 2 ? LENGTH_16
                                                         : LENGTH_64));
    while (length_bytes--) {
        wire[at++] = (uint8_t)((uint64_t)size >> (8 * length_bytes));
    }
    memcpy(wire + at, mask, sizeof mask);
    at += sizeof mask;
    for (size_t index = 0; index < size; index++) {
        wire[at++] = ((const uint8_t *)data)[index] ^ mask[index % sizeof mask];
    }
    return tcp_send(socket->connection, wire, at);
}

bool ws_send_fragments(websocket *socket, int opcode, const void *data, size_t size,
                       size_t fragment_size) {
    const char *rest = data;
    for (; size > fragment_size; size -= fragment_size, rest += fragment_size) {
        if (!ws_send_frame(socket, opcode, rest, fragment_size)) {
            return false;
        }
        opcode = WS_CONTINUATION;
    }
    return ws_send_frame(socket, WS_FINAL | opcode, rest, size);
}

void ws_send(websocket *socket, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = json_text_from(format, arguments);
    va_end(arguments);
    if (!ws_send_frame(socket, WS_FINAL | WS_TEXT, message, strlen(message))) {
        FAIL("the socket closed before it took: %.200s", message);
    }
}

static size_t big_endian(const void *bytes, size_t count) {
    size_t value = 0;
    for (size_t index = 0; index < count; index++) {
        value = value << 8 | ((const uint8_t *)bytes)[index];
    }
    return value;
}

// False if the connection ends first.
static bool read_frame(websocket *socket, frame *next) {
    uint8_t header[HEADER_MAX] = {0};
    if (!tcp_read(socket->connection, header, 2)) {
        return false;
    }
    if ((header[0] & ~(WS_FINAL | OPCODE_BITS)) || (header[1] & MASKED)) {
        FAIL("the server sent a malformed frame: %02x %02x", header[0], header[1]);
    }
    size_t length_bytes = header[1] == LENGTH_64 ? 8 : header[1] == LENGTH_16 ? 2 : 0;
    if (!tcp_read(socket->connection, header + 2, length_bytes)) {
        return false;
    }
    size_t size = length_bytes ? big_endian(header + 2, length_bytes) : header[1];
    *next = (frame){header[0] & OPCODE_BITS, header[0] & WS_FINAL, kept_bytes(size), size,
                    2 + length_bytes + size};
    return tcp_read(socket->connection, next->data, size);
}

static void take_ping(websocket *socket, const frame *ping) {
    socket->pings++;
    if (!socket->ignores_pings) {
        (void)ws_send_frame(socket, WS_FINAL | WS_PONG, ping->data, ping->size);
    }
}

// `farewell` is NULL if the connection was dropped.
static ws_message take_close(websocket *socket, const frame *farewell) {
    const char *origin = "a socket that closed";
    ws_message message = {WS_CLOSE, answer_of(origin, "", 0), farewell ? farewell->wire_bytes : 0};
    socket->close_code = farewell ? WS_NO_CODE : WS_DROPPED;
    if (farewell && farewell->size >= 2) {
        socket->close_code = (int)big_endian(farewell->data, 2);
        message.data = answer_of(origin, farewell->data + 2, farewell->size - 2);
        (void)ws_send_frame(socket, WS_FINAL | WS_CLOSE, farewell->data, 2);
    }
    tcp_close(socket->connection);
    return message;
}

static void append(ws_message *message, const frame *next) {
    if ((next->opcode == WS_CONTINUATION) != (message->frames > 0)) {
        FAIL("the server sent opcode %d after %zu fragments", next->opcode, message->frames);
    }
    size_t before = message->frames ? message->data->size : 0;
    char *whole = next->data;
    if (before) {
        whole = memcpy(kept_bytes(before + next->size), message->data->body, before);
        memcpy(whole + before, next->data, next->size);
    }
    message->opcode = message->frames++ ? message->opcode : next->opcode;
    message->data = answer_of("a socket", whole, before + next->size);
    message->wire_bytes += next->wire_bytes;
}

// Pings alone must not keep a test waiting for ever.
static void check_patience(int64_t deadline_ms, const char *what) {
    if (monotonic_ms() > deadline_ms) {
        FAIL("gave up waiting on a socket for %s", what);
    }
}

ws_message ws_receive(websocket *socket) {
    if (socket->close_code) {
        FAIL("the socket has closed with code %d", socket->close_code);
    }
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    ws_message message = {0};
    for (frame next; read_frame(socket, &next); check_patience(deadline_ms, "a message")) {
        if (next.opcode == WS_CLOSE) {
            return take_close(socket, &next);
        }
        if (next.opcode == WS_PING) {
            take_ping(socket, &next);
            continue;
        }
        append(&message, &next);
        if (next.final) {
            return message;
        }
    }
    return take_close(socket, NULL);
}

const answer *ws_next(websocket *socket) {
    ws_message message = ws_receive(socket);
    if (message.opcode != WS_TEXT || !message.data->json) {
        FAIL("expected JSON text, got opcode %d (close code %d): %.500s", message.opcode,
             socket->close_code, message.data->body);
    }
    return message.data;
}

const answer *ws_await(websocket *socket, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *filled = text_from(pattern, arguments);
    va_end(arguments);
    for (int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;; check_patience(deadline_ms, filled)) {
        ws_message message = ws_receive(socket);
        if (message.opcode == WS_CLOSE) {
            FAIL("the socket closed with code %d before %s", socket->close_code, filled);
        }
        if (message.opcode == WS_TEXT && !json_mismatch(message.data->json, filled)) {
            return message.data;
        }
    }
}

void ws_await_ping(websocket *socket) {
    frame next = {0};
    if (!read_frame(socket, &next) || next.opcode != WS_PING) {
        FAIL("expected a ping, got opcode %d", next.opcode);
    }
    take_ping(socket, &next);
}

int ws_await_close(websocket *socket) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (!socket->close_code) {
        check_patience(deadline_ms, "its close");
        (void)ws_receive(socket);
    }
    return socket->close_code;
}

int ws_close(websocket *socket, int code) {
    const uint8_t bytes[2] = {(uint8_t)(code >> 8), (uint8_t)code};
    (void)ws_send_frame(socket, WS_FINAL | WS_CLOSE, bytes, sizeof bytes);
    return ws_await_close(socket);
}
