#include "tcp.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NARROW_BUFFER_BYTES = 2048, HEAD_BYTES_MAX = 16384 };

static void set_option(int descriptor, int level, int name, int value) {
    assert_int_equal(setsockopt(descriptor, level, name, &value, sizeof value), 0);
}

static tcp *connect_to(const server *target, bool narrow) {
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_true(descriptor >= 0);
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    if (narrow) {
        set_option(descriptor, SOL_SOCKET, SO_RCVBUF, NARROW_BUFFER_BYTES);
    }
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)target->port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0) {
        FAIL("cannot connect to %s: %s", target->url, strerror(errno));
    }
    tcp *connection = kept_bytes(sizeof *connection);
    connection->descriptor = descriptor;
    return connection;
}

tcp *tcp_open(const server *target) {
    return connect_to(target, false);
}

tcp *tcp_open_narrow(const server *target) {
    return connect_to(target, true);
}

void tcp_close(tcp *connection) {
    if (connection->descriptor >= 0) {
        (void)close(connection->descriptor);
        connection->descriptor = -1;
    }
}

void tcp_abort(tcp *connection) {
    struct linger at_once = {.l_onoff = 1};
    assert_int_equal(
        setsockopt(connection->descriptor, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once), 0);
    tcp_close(connection);
}

static void await(const tcp *connection, short events, const char *what) {
    assert_true(connection->descriptor >= 0);
    if (!wait_for_descriptor(connection->descriptor, events, monotonic_ms() + PATIENCE_MS)) {
        FAIL("gave up waiting for the server to %s", what);
    }
}

bool tcp_send(tcp *connection, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        await(connection, POLLOUT, "read");
        ssize_t sent = send(connection->descriptor, (const char *)data + done, size - done,
                            MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent < 0 && errno != EAGAIN) {
            return false;
        }
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

void tcp_print(tcp *connection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *filled = text_from(format, arguments);
    va_end(arguments);
    if (!tcp_send(connection, filled, strlen(filled))) {
        FAIL("the server closed the connection before it got: %.200s", filled);
    }
}

const char *request_head(const client *caller, const char *method, const char *path,
                         const char *further) {
    const char *lines = caller->token ? text("Authorization: Bearer %s\r\n", caller->token) : "";
    char *rest = caller->headers ? text("%s", caller->headers) : NULL;
    while (rest) {
        lines = text("%s%s\r\n", lines, strsep(&rest, "\n"));
    }
    if (!strcasestr(lines, "Host:")) {
        lines = text("Host: 127.0.0.1:%d\r\n%s", caller->server->port, lines);
    }
    return text("%s %s HTTP/1.1\r\n%s%s\r\n", method, full_path(caller, path), lines, further);
}

void tcp_request(tcp *connection, const client *caller, const char *request, ...) {
    va_list arguments;
    va_start(arguments, request);
    char *body = json_text_from(request, arguments);
    va_end(arguments);
    const char *method = strsep(&body, " ");
    const char *path = strsep(&body, " ");
    if (!path) {
        FAIL("the request \"%s\" has no path", method);
    }
    const char *length = body ? text("Content-Length: %zu\r\n", strlen(body)) : "";
    tcp_print(connection, "%s%s", request_head(caller, method, path, length), body ? body : "");
}

// 0 at the end of the connection, however it came.
static size_t read_some(tcp *connection, void *data, size_t size) {
    await(connection, POLLIN, "send or close");
    ssize_t got = recv(connection->descriptor, data, size, 0);
    connection->consumed += got > 0 ? (size_t)got : 0;
    return got > 0 ? (size_t)got : 0;
}

bool tcp_read(tcp *connection, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t got = read_some(connection, (char *)data + done, size - done);
        if (!got) {
            return false;
        }
        done += got;
    }
    return true;
}

const answer *tcp_response(tcp *connection) {
    char head[HEAD_BYTES_MAX] = "";
    size_t size = 0;
    while (size < 4 || strcmp(head + size - 4, "\r\n\r\n") != 0) {
        if (size == sizeof head - 1 || !tcp_read(connection, head + size++, 1)) {
            FAIL("the server sent no whole response: \"%s\"", head);
        }
    }
    const char *length = header_of(&(answer){.headers = head}, "Content-Length");
    size_t body_size = length ? strtoul(length, NULL, 10) : 0;
    char *body = kept_bytes(body_size);
    if (!tcp_read(connection, body, body_size)) {
        FAIL("the response's body was cut short: %s", head);
    }
    answer *got = answer_of("a raw request", body, body_size);
    got->headers = kept_copy(head, size);
    got->status = (int)strtol(head + strcspn(head, " "), NULL, 10);
    return got;
}

bool tcp_readable(const tcp *connection, int wait_ms) {
    return wait_for_descriptor(connection->descriptor, POLLIN, monotonic_ms() + wait_ms);
}

const answer *tcp_drain(tcp *connection) {
    char *all = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&all, &size);
    assert_non_null(out);
    char chunk[HEAD_BYTES_MAX];
    for (size_t got; (got = read_some(connection, chunk, sizeof chunk)) > 0;) {
        assert_int_equal(fwrite(chunk, 1, got, out), got);
    }
    assert_int_equal(fclose(out), 0);
    tcp_close(connection);
    return answer_of("a raw connection", keep(all, free), size);
}
