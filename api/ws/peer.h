// The inside of the links between nodes.
#ifndef DT_API_WS_PEER_H
#define DT_API_WS_PEER_H

#include "api/crypto.h"
#include "api/peers.h"
#include "core/containers.h"

#include <libwebsockets.h>

#define DT_PEER_PROTOCOL "detent.cluster.v1"

enum { DT_PEER_PASS_BYTES = sizeof "Bearer " + 2 * (size_t)DT_DIGEST_BYTES };

struct dt_peers {
    dt_peers_config config;
    struct lws_context *context;
    struct lws_vhost *vhost;
    dt_list links;
    dt_peer *adopting; // During the handshake.
    char pass[DT_PEER_PASS_BYTES];
    int64_t old_passes_end_ms; // 0 unless the secret has just changed.
    bool is_closed;
};

struct dt_peer {
    dt_link link;
    dt_peers *peers;
    dt_peer_user *user;
    struct lws *wsi;
    struct dt_lookup *lookup; // While its host's name is being resolved.
    bool is_open;
    bool is_broken;
    bool is_dialled;
    int64_t node_id; // Of the node that was dialled.
    int64_t heard_ms, spoke_ms;
    dt_buffer inbox;  // The start of a message whose end has not come.
    dt_buffer outbox; // After LWS_PRE bytes, which libwebsockets writes the frame's head into.
    char pass[DT_PEER_PASS_BYTES]; // The last that the dialling end has shown.
};

// NULL if memory ran out.
dt_peer *dt_peer_create(dt_peers *peers);
// What a caller must show to the node with this id. It is of no use with any other.
bool dt_peer_write_pass(const dt_peers *peers, int64_t node_id, char pass[DT_PEER_PASS_BYTES]);
void dt_peer_forget_lookup(dt_peer *peer);

#endif
