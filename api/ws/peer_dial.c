// Dialling another node. Its name is resolved off the loop, since libwebsockets would block.
#include "api/text.h"
#include "ws/peer.h"

#include <netdb.h>
#include <stdlib.h>

typedef struct dt_lookup {
    uv_getaddrinfo_t request;
    dt_peer *peer; // NULL once the link has ended.
    char host[NI_MAXHOST];
    int port;
} dt_lookup;

void dt_peer_forget_lookup(dt_peer *peer) {
    if (peer->lookup) {
        peer->lookup->peer = NULL;
        uv_cancel((uv_req_t *)&peer->lookup->request);
    }
}

static bool connect_to(dt_peer *peer, const struct addrinfo *found, int port) {
    while (found->ai_family != AF_INET && found->ai_next) {
        found = found->ai_next;
    }
    char number[INET6_ADDRSTRLEN];
    if (getnameinfo(found->ai_addr, found->ai_addrlen, number, sizeof number, NULL, 0,
                    NI_NUMERICHOST) != 0) {
        return false;
    }
    struct lws_client_connect_info info = {.context = peer->peers->context,
                                           .vhost = peer->peers->vhost,
                                           .address = number,
                                           .port = port,
                                           .path = DT_PEER_PATH,
                                           .host = "detent",
                                           .protocol = DT_PEER_PROTOCOL,
                                           .opaque_user_data = peer};
    struct lws *wsi = lws_client_connect_via_info(&info);
    peer->wsi = peer->is_broken ? NULL : wsi;
    return peer->wsi != NULL;
}

static void resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *found) {
    dt_lookup *lookup = DT_CONTAINER(request, dt_lookup, request);
    dt_peer *peer = lookup->peer;
    if (peer) {
        peer->lookup = NULL;
        if (status != 0 || peer->is_broken || !connect_to(peer, found, lookup->port)) {
            peer->is_broken = true;
        }
    }
    uv_freeaddrinfo(found);
    free(lookup);
}

static bool split_address(const char *address, dt_lookup *lookup) {
    const char *colon = strrchr(address, ':');
    dt_bytes host = {address, colon ? (size_t)(colon - address) : 0};
    if (host.size > 2 && dt_text_skip(&host, DT_LITERAL("["))) {
        host.size--;
    }
    lookup->port = colon ? (int)(strtol(colon + 1, NULL, 10) & UINT16_MAX) : 0;
    return host.size && lookup->port && dt_text_terminate(host, lookup->host, sizeof lookup->host);
}

dt_peer *dt_peer_dial(dt_peers *peers, const char *address, int64_t node_id, dt_peer_user *user) {
    dt_peer *peer = dt_peer_create(peers);
    if (!peer) {
        return NULL;
    }
    peer->user = user;
    peer->is_dialled = true;
    peer->node_id = node_id;
    dt_lookup *lookup = calloc(1, sizeof *lookup);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    if (lookup && split_address(address, lookup) &&
        dt_peer_write_pass(peers, node_id, peer->pass) &&
        uv_getaddrinfo(peers->config.loop, &lookup->request, resolved, lookup->host, NULL,
                       &wanted) == 0) {
        lookup->peer = peer;
        peer->lookup = lookup;
    } else {
        free(lookup);
        peer->is_broken = true;
    }
    return peer;
}
