// The port: HTTP and WebSocket on one libuv loop.
#ifndef DT_API_SERVER_H
#define DT_API_SERVER_H

#include "api/ops.h"

#include <uv.h>

// A range of addresses. IPv4 is mapped into IPv6.
typedef struct dt_network {
    unsigned char address[16];
    int bits;
} dt_network;

// Reads an address, or an address and a prefix length as in 10.0.0.0/8.
bool dt_network_parse(dt_bytes text, dt_network *network);
bool dt_address_is_loopback(const struct sockaddr *address);

// The process's side of /metrics.
typedef struct dt_observer dt_observer;
struct dt_observer {
    // An HTTP call that did not wait for events has its answer.
    void (*answered)(dt_observer *observer, dt_op op, int64_t duration_us);
    void (*write_metrics)(dt_observer *observer, dt_buffer *out);
};

#define DT_PEER_PATH "/v1/cluster"

// Takes the WebSockets that other nodes open at that path.
typedef struct dt_peer_acceptor dt_peer_acceptor;
struct dt_peer_acceptor {
    bool (*admit)(const dt_peer_acceptor *acceptor, dt_bytes authorization);
    // Takes the descriptor, and answers the handshake that had this key.
    void (*adopt)(dt_peer_acceptor *acceptor, int fd, dt_bytes key);
};

// Everything that it points to outlives the server.
typedef struct dt_server_config {
    uv_loop_t *loop;
    dt_api *api;
    dt_host_interface *host;
    const dt_limits *limits;
    const dt_keys *keys;
    dt_observer *observer;
    dt_peer_acceptor *peers; // NULL unless it is a node of a cluster.
    int listener;            // A listening socket that does not block. The caller closes it.
    int64_t connections_max; // The limit, or fewer if there are not the descriptors for it.
    const dt_bytes *origins; // Those that CORS allows; "*" is all.
    size_t origin_count;
    const dt_network *proxies; // Those whose X-Forwarded-For is believed.
    size_t proxy_count;
} dt_server_config;

typedef struct dt_server dt_server;

// NULL, with the cause logged, if it failed; run the loop before closing it even then.
dt_server *dt_server_create(const dt_server_config *config);
// Starts to accept. Until then callers wait in the listener's backlog.
bool dt_server_open(dt_server *server);

// Reads what has come and writes the answers that are ready. Call it on every turn of the loop; it
// makes no system call when there is nothing to do.
void dt_server_step(dt_server *server);
// How many milliseconds the loop may sleep before the next step, or -1 for no limit.
int64_t dt_server_sleep_ms(const dt_server *server);

// After the keys have changed: closes the sockets that no key vouches for.
void dt_server_check_keys(dt_server *server);

// From now on /readyz fails and each answer closes its connection. Requests are still served.
void dt_server_drain(dt_server *server);
// Once the host has stopped: closes the sockets that are left.
void dt_server_stop(dt_server *server);
// Whether every answer has been written and every socket has closed or had time to.
bool dt_server_is_quiet(const dt_server *server);
// Closes its handles. Run the loop until it has none left.
void dt_server_close(dt_server *server);
// After that, and once every call is done. Takes NULL.
void dt_server_destroy(dt_server *server);

typedef struct dt_server_stats {
    int64_t connections;
    int64_t sockets;
    int64_t upload_bytes;
    int64_t unread_bytes;
    int64_t shed;                    // Connections turned away or closed for want of room.
    int64_t timed_out;               // Requests that did not arrive in time.
    int64_t errors[DT_ERRORS_COUNT]; // Those given before any operation was called.
} dt_server_stats;

dt_server_stats dt_server_describe(const dt_server *server);

#endif
