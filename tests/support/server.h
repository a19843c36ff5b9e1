// Runs the binary that DETENT_BINARY names. No process outlives the test program, however it ends.
#ifndef DT_TESTS_SERVER_H
#define DT_TESTS_SERVER_H

#include "basics.h"

#include <sys/types.h>

// Texts of several words are split at spaces. The test's own DETENT_* variables are not passed on.
typedef struct server_options {
    const char *flags;       // "--max-objects 3 --log-level debug"
    const char *environment; // "NAME=value OTHER=value"
    const char *key;         // Becomes DETENT_KEY, and the first token of the server's clients.
    const char *store;       // The default is a SQLite file in the server's directory.
    bool same_port;          // A restart listens on the port that the first start was given.
} server_options;

typedef struct server {
    server_options options; // A test may change them before a restart.
    const char *directory;
    const char *url; // "http://127.0.0.1:PORT"
    int port;
    pid_t pid; // 0 while it is down.
    int output;
    struct server *older;
} server;

// Returns once the server listens: server_start(), or server_start(.flags = "…", .key = "…").
#define server_start(...) server_start_with((server_options){__VA_ARGS__})
server *server_start_with(server_options options);
// One server with no key, for the tests that need only a world of their own.
server *shared_server(void);
// The same with a key, for tests that need tokens.
server *shared_server_with_key(void);

// Sends SIGTERM and requires exit status 0, so that a sanitizer's report fails the test.
void server_stop(server *running);
// kill -9.
void server_kill(server *running);
// Starts it again on the same store, after a kill -9 if it still runs. Its clients follow it.
void server_restart(server *target);
// Waits for it to end by itself. The exit status, or 128 plus the signal.
int server_wait(server *running);

// What it has written to stderr, over all of its starts.
const char *server_log(const server *target);
void server_await_log(const server *target, const char *part);

// Stops the servers that still run. Returns main's exit status.
int servers_finish(int failures);

typedef struct command_result {
    int status; // The exit status, or 128 plus the signal.
    const char *out;
    const char *err;
} command_result;

// Runs the binary to its end: run_detent(NULL, "check %s --json", path).
PRINTF_LIKE(2, 3) command_result run_detent(const char *environment, const char *arguments, ...);

#endif
