// Just enough of HTTP and WebSocket to be a cheap client.
#include "load.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

enum { RECEIVE_BYTES = 256 * 1024, MESSAGE_BYTES_MAX = RECEIVE_BYTES / 2 };

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void *allocate(int64_t count, size_t size) {
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fail("memory ran out");
    }
    return memory;
}

int64_t now_ns(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void add_text(dt_buffer *out, const char *text) {
    dt_buffer_add_bytes(out, dt_string(text));
}

void add_number(dt_buffer *out, int64_t number) {
    char digits[20];
    size_t at = sizeof digits;
    do {
        digits[--at] = (char)('0' + number % 10);
    } while (number /= 10);
    dt_buffer_add(out, digits + at, sizeof digits - at);
}

bool seek(dt_bytes *text, dt_bytes marker) {
    char last = marker.data[marker.size - 1];
    for (size_t end = marker.size; end <= text->size; end++) {
        if (text->data[end - 1] == last && text->data[end - marker.size] == marker.data[0] &&
            memcmp(text->data + end - marker.size, marker.data, marker.size) == 0) {
            *text = (dt_bytes){text->data + end, text->size - end};
            return true;
        }
    }
    return false;
}

int64_t take_number(dt_bytes *text) {
    int64_t number = 0;
    for (; text->size && *text->data >= '0' && *text->data <= '9'; text->data++, text->size--) {
        number = number * 10 + (*text->data - '0');
    }
    return number;
}

void channel_open(channel *c, int poller, void *owner) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)plan.port), {htonl(INADDR_LOOPBACK)}};
    // Closing then leaves no port waiting, of which the next run needs thousands.
    struct linger at_once = {.l_onoff = 1};
    int on = 1;
    c->fd = socket(AF_INET, SOCK_STREAM, 0);
    if (c->fd < 0 || setsockopt(c->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) ||
        setsockopt(c->fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once) ||
        connect(c->fd, (struct sockaddr *)&address, sizeof address) ||
        epoll_ctl(poller, EPOLL_CTL_ADD, c->fd, &(struct epoll_event){EPOLLIN, {.ptr = owner}})) {
        fail("cannot connect: %s", strerror(errno));
    }
}

void channel_send(channel *c, dt_bytes bytes) {
    if (!bytes.size || send(c->fd, bytes.data, bytes.size, MSG_NOSIGNAL) != (ssize_t)bytes.size) {
        fail("cannot send: %s", strerror(errno));
    }
}

dt_bytes channel_receive(channel *c) {
    static char space[RECEIVE_BYTES];
    char *end = space;
    size_t kept = dt_bytes_place(&end, dt_buffer_bytes(&c->unread)).size;
    ssize_t count = recv(c->fd, end, sizeof space - kept, MSG_DONTWAIT);
    if (count <= 0) {
        fail("the server closed a connection: %s", count ? strerror(errno) : "end of stream");
    }
    return (dt_bytes){space, kept + (size_t)count};
}

void channel_keep(channel *c, dt_bytes rest) {
    dt_buffer_clear(&c->unread);
    dt_buffer_add_bytes(&c->unread, rest);
    if (c->unread.failed || rest.size > MESSAGE_BYTES_MAX) {
        fail("cannot hold a message of over %zu bytes", rest.size);
    }
}

void add_head(dt_buffer *out, const char *token) {
    add_text(out, " HTTP/1.1\r\nHost: 127.0.0.1\r\n");
    if (token) {
        add_text(out, "Authorization: Bearer ");
        add_text(out, token);
        add_text(out, "\r\n");
    }
}

void channel_upgrade(channel *c, int64_t world, const char *query, const char *token) {
    dt_buffer out = {0};
    add_text(&out, "GET /v1/worlds/w");
    add_number(&out, world);
    add_text(&out, "/stream?");
    add_text(&out, query);
    if (plan.after) {
        add_text(&out, "&after=");
        add_text(&out, plan.after);
    }
    add_head(&out, token);
    add_text(&out, plan.binary ? "Sec-WebSocket-Protocol: detent.v1.bin\r\n" : "");
    add_text(&out, "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    channel_send(c, dt_buffer_bytes(&out));
    dt_buffer_free(&out);
}

// The mask is zero, which leaves the payload as it is and costs the server the same.
void add_frame(dt_buffer *out, int opcode, dt_bytes payload) {
    if (payload.size > 125) {
        fail("a frame of %zu bytes needs a longer head", payload.size);
    }
    uint8_t head[6] = {(uint8_t)(0x80 | opcode), (uint8_t)(0x80 | payload.size)};
    dt_buffer_add(out, head, sizeof head);
    dt_buffer_add_bytes(out, payload);
}

static bool take_handshake(channel *c, dt_bytes *input) {
    dt_bytes head = *input;
    c->is_socket = seek(input, DT_LITERAL("\r\n\r\n"));
    if (c->is_socket && !dt_text_skip(&head, DT_LITERAL("HTTP/1.1 101"))) {
        fail("the handshake was refused: %.*s", DT_PRINT(head));
    }
    return c->is_socket;
}

static void answer_control_frame(channel *c, int opcode, dt_bytes payload) {
    if (opcode != OPCODE_PING) {
        const uint8_t *code = (const uint8_t *)payload.data;
        fail("a socket was closed with code %d", payload.size < 2 ? 0 : code[0] << 8 | code[1]);
    }
    dt_buffer out = {0};
    add_frame(&out, OPCODE_PONG, payload);
    channel_send(c, dt_buffer_bytes(&out));
    dt_buffer_free(&out);
}

int take_frame(channel *c, dt_bytes *input, dt_bytes *payload) {
    while ((c->is_socket || take_handshake(c, input)) && input->size >= 2) {
        const uint8_t *head = (const uint8_t *)input->data;
        if (head[0] <= 0x80 || head[1] > 126) {
            fail("a frame is masked, fragmented or over 64 KiB");
        }
        size_t head_size = head[1] == 126 ? 4 : 2;
        if (input->size < head_size) {
            break;
        }
        size_t size = head[1] == 126 ? (size_t)head[2] << 8 | head[3] : head[1];
        if (input->size < head_size + size) {
            break;
        }
        *payload = (dt_bytes){input->data + head_size, size};
        *input = (dt_bytes){payload->data + size, input->size - head_size - size};
        int opcode = head[0] & 15;
        if (opcode < OPCODE_CLOSE) {
            return opcode;
        }
        answer_control_frame(c, opcode, *payload);
    }
    return 0;
}

bool take_response(dt_bytes *input, dt_bytes *body) {
    dt_bytes rest = *input;
    if (!seek(&rest, DT_LITERAL("Content-Length: "))) {
        return false;
    }
    size_t size = (size_t)take_number(&rest);
    if (!seek(&rest, DT_LITERAL("\r\n\r\n")) || rest.size < size) {
        return false;
    }
    if (!dt_text_skip(input, DT_LITERAL("HTTP/1.1 200"))) {
        fail("a press failed: %.*s", DT_PRINT(*input));
    }
    *body = (dt_bytes){rest.data, size};
    *input = (dt_bytes){rest.data + size, rest.size - size};
    return true;
}
