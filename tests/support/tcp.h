// A raw connection, for what libcurl will not send, and for calls that are answered later.
#ifndef DT_TESTS_TCP_H
#define DT_TESTS_TCP_H

#include "client.h"

typedef struct tcp {
    int descriptor;  // -1 once closed.
    size_t consumed; // Bytes that the test has read so far.
} tcp;

tcp *tcp_open(const server *target);
// With a small receive buffer, so that a reader who stops soon blocks the server's writes.
tcp *tcp_open_narrow(const server *target);
void tcp_close(tcp *connection);
// Closes with a reset, as a crashed peer's system does.
void tcp_abort(tcp *connection);

// False if the server has closed the connection.
bool tcp_send(tcp *connection, const void *data, size_t size);
// Sends the text as it is. It must go through.
PRINTF_LIKE(2, 3) void tcp_print(tcp *connection, const char *format, ...);
// The head of a request with the client's token and headers, and `further` lines that end in \r\n.
const char *request_head(const client *caller, const char *method, const char *path,
                         const char *further);
// Sends a request in the form that `call` takes, and does not wait for the answer.
PRINTF_LIKE(3, 4) void tcp_request(tcp *connection, const client *caller, const char *request, ...);

// Reads exactly this much. False if the connection ends first.
bool tcp_read(tcp *connection, void *data, size_t size);
// Reads one response and no further. It has a body only if it has a Content-Length.
const answer *tcp_response(tcp *connection);
// Whether data, or the end, comes within this time.
bool tcp_readable(const tcp *connection, int wait_ms);
// Reads until the server closes the connection, closes it too, and returns what came.
const answer *tcp_drain(tcp *connection);

#endif
