// This process as one node among several that share a store. The store holds the leases and the
// logs, so there is no consensus here: a node relays calls to a world's owner, and follows the
// owner's log for its own subscribers.
#ifndef DT_SERVICE_CLUSTER_H
#define DT_SERVICE_CLUSTER_H

#include "api/server.h"
#include "host/host.h"

typedef struct dt_cluster dt_cluster;

typedef struct dt_cluster_config {
    uv_loop_t *loop;
    dt_host *host;   // Not yet stepped.
    dt_store *store; // The host's, which is shared.
    dt_api *api;
    dt_node_name self; // Only the address is given.
    int64_t lease_ms;
    int64_t rebalance_after_ms; // 0 for never.
} dt_cluster_config;

// Takes out the node's lease, blocking. NULL after a complaint.
dt_cluster *dt_cluster_join(const dt_cluster_config *config);
dt_peer_acceptor *dt_cluster_acceptor(dt_cluster *cluster);
// After the host's step. Returns how many milliseconds the loop may sleep.
int64_t dt_cluster_step(dt_cluster *cluster);
// Before the host is destroyed: ends the links and answers what was relayed. Run the loop after.
void dt_cluster_close(dt_cluster *cluster);
// After the host is destroyed. Takes NULL.
void dt_cluster_destroy(dt_cluster *cluster);

#endif
