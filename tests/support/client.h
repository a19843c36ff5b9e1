// HTTP calls through libcurl.
#ifndef DT_TESTS_CLIENT_H
#define DT_TESTS_CLIENT_H

#include "match.h"
#include "server.h"

typedef struct client {
    server *server;
    const char *world;   // Percent-encoded. Relative paths start from it.
    const char *token;   // Sent as a bearer token unless NULL.
    const char *headers; // Further header lines, with \n between them. "Name:" removes a default.
    const char *cursor;  // How far new_events has read.
} client;

// A client with the server's key, if there is one. The world may be NULL and need not exist.
client *client_of(server *target, const char *world);
// Copies that differ in one thing: call(with_token(world, token), "GET objects").
client *with_token(const client *original, const char *token);
PRINTF_LIKE(2, 3) client *with_headers(const client *original, const char *headers, ...);

// "objects/door" is in the client's world, "." and ".?prune=true" are the world itself, and a path
// that starts with a slash stays as it is.
const char *full_path(const client *caller, const char *path);

// The request is a method, a path and perhaps a body, in which ' stands for ":
// call(world, "POST objects/%s/press {'actor':'ada'}", id).
PRINTF_LIKE(2, 3) const answer *call(const client *caller, const char *request, ...);
// Sends the body exactly as it is. It may be NULL.
const answer *call_with_bytes(const client *caller, const char *method, const char *path,
                              const void *body, size_t size);
// The same, but NULL if no answer comes, as from a server that was killed.
const answer *try_call_with_bytes(const client *caller, const char *method, const char *path,
                                  const void *body, size_t size);

#endif
