// Links between the nodes of a cluster: WebSockets on the public port that carry messages of any
// size, in order. A link proves that it knows the cluster's secret, and dies if it falls silent.
#ifndef DT_SERVICE_CLUSTER_PEERS_H
#define DT_SERVICE_CLUSTER_PEERS_H

#include "api/server.h"
#include "cluster/wire.h"

typedef struct dt_peers dt_peers;
typedef struct dt_peer dt_peer;

// Whoever uses a link embeds one of these.
typedef struct dt_peer_user dt_peer_user;
struct dt_peer_user {
    void (*opened)(dt_peer_user *user); // Only for a link that was dialled.
    // False breaks the link.
    bool (*received)(dt_peer_user *user, const dt_wire_message *message);
    // Called once, from dt_peers_step or dt_peers_close. The link has been freed.
    void (*closed)(dt_peer_user *user);
};

typedef struct dt_peers_config {
    uv_loop_t *loop;
    dt_bytes secret; // Outlives the peers.
    int64_t node_id;
    int64_t silence_ms; // After this long with nothing from the other end, a link is broken.
    // Another node has dialled. NULL refuses it.
    dt_peer_user *(*accepted)(void *context, dt_peer *peer);
    void *context;
} dt_peers_config;

// NULL if libwebsockets could not start.
dt_peers *dt_peers_create(const dt_peers_config *config);
dt_peer_acceptor *dt_peers_acceptor(dt_peers *peers);
// Sends what has been queued, and reports the links that have ended. Call it on every turn of the
// loop. Returns how many milliseconds the loop may sleep, or -1 for no limit.
int64_t dt_peers_step(dt_peers *peers);
// The secret's bytes have changed. Links that this node dialled show the new one, and those that
// it accepted are broken unless they soon do. False, with nothing changed, if memory ran out.
bool dt_peers_change_secret(dt_peers *peers);
// Ends every link. Run the loop until it has no handles left, then destroy.
void dt_peers_close(dt_peers *peers);
void dt_peers_destroy(dt_peers *peers);

// `address` is HOST:PORT. NULL if memory ran out; any other failure is reported as a close.
dt_peer *dt_peer_dial(dt_peers *peers, const char *address, int64_t node_id, dt_peer_user *user);
// Queues it. If the queue fails or grows too long, the link breaks. Takes NULL for one that has
// ended.
void dt_peer_send(dt_peer *peer, const dt_wire_message *message);

#endif
