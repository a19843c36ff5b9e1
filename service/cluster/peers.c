// The links' life in a libwebsockets context of their own. Frames are only a byte stream here.
#include "cluster/peers.h"

#include "api/crypto.h"
#include "api/handover.h"
#include "system/address.h"
#include "system/clock.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PROTOCOL "detent.cluster.v1"

enum {
    PASS_BYTES = sizeof "Bearer " + 2 * (size_t)DT_DIGEST_BYTES,
    READ_BYTES = 64 * 1024,
    // In one turn of the loop, since libwebsockets masks and copies all that it is given.
    WRITE_BYTES_MAX = 1024 * 1024,
    // Above the largest document or row; a link that is further behind than this is of no use.
    QUEUED_BYTES_MAX = 1024 * 1024 * 1024,
    IDLE_BUFFER_BYTES = 1024 * 1024,
    BEATS_PER_SILENCE = 4,
    // The other end may have a shorter lease, and so less patience.
    BEAT_MS_MAX = 250,
    // Long enough for every node that still has a lease to have read a new secret.
    SILENCES_PER_OLD_PASS = 2,
};

// A name is resolved off the loop, since libwebsockets would block.
typedef struct dt_lookup {
    uv_getaddrinfo_t request;
    dt_peer *peer; // NULL once the link has ended.
    int port;
} dt_lookup;

struct dt_peers {
    dt_peer_acceptor acceptor;
    dt_peers_config config;
    struct lws_context *context;
    struct lws_vhost *vhost;
    dt_list links;
    dt_peer *adopting; // During the handshake.
    char pass[PASS_BYTES];
    int64_t old_passes_end_ms; // 0 unless the secret has just changed.
    bool is_closed;
};

struct dt_peer {
    dt_link link;
    dt_peers *peers;
    dt_peer_user *user;
    struct lws *wsi;
    dt_lookup *lookup; // While its host's name is being resolved.
    bool is_open;
    bool is_broken;
    bool is_dialled;
    int64_t node_id; // Of the node that was dialled.
    int64_t heard_ms, spoke_ms;
    dt_buffer inbox;       // The start of a message whose end has not come.
    dt_buffer outbox;      // After LWS_PRE bytes, which libwebsockets writes the frame's head into.
    size_t sent_bytes;     // Of those.
    char pass[PASS_BYTES]; // The last that the dialling end has shown.
};

static int64_t beat_ms(const dt_peers *peers) {
    int64_t own_ms = peers->config.silence_ms / BEATS_PER_SILENCE;
    return own_ms < BEAT_MS_MAX ? own_ms : BEAT_MS_MAX;
}

// What a caller must show to the node with this id. It is of no use with any other.
static bool write_pass(const dt_peers *peers, int64_t node_id, char pass[PASS_BYTES]) {
    char id[24];
    (void)snprintf(id, sizeof id, "%020lld", (long long)node_id);
    unsigned char digest[DT_DIGEST_BYTES];
    if (!dt_digest((dt_bytes[]){dt_string(id), peers->config.secret}, 2, digest)) {
        return false;
    }
    char *at = pass;
    dt_bytes_place(&at, DT_LITERAL("Bearer "));
    for (size_t i = 0; i < sizeof digest; i++, at += 2) {
        (void)snprintf(at, 3, "%02x", digest[i]);
    }
    return true;
}

static bool admit(const dt_peer_acceptor *acceptor, dt_bytes authorization) {
    const dt_peers *peers = DT_CONTAINER(acceptor, const dt_peers, acceptor);
    return authorization.size == strlen(peers->pass) &&
           CRYPTO_memcmp(authorization.data, peers->pass, authorization.size) == 0;
}

bool dt_peers_change_secret(dt_peers *peers) {
    if (!write_pass(peers, peers->config.node_id, peers->pass)) {
        return false;
    }
    peers->old_passes_end_ms = dt_steady_ms() + SILENCES_PER_OLD_PASS * peers->config.silence_ms;
    DT_LIST_EACH (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        if (peer->is_dialled) {
            peer->is_broken |= !write_pass(peers, peer->node_id, peer->pass);
            dt_items_add(&peer->outbox, dt_string(peer->pass));
        }
    }
    return true;
}

static void break_stale_links(dt_peers *peers) {
    peers->old_passes_end_ms = 0;
    DT_LIST_EACH (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        peer->is_broken |= !peer->is_dialled && !admit(&peers->acceptor, dt_string(peer->pass));
    }
}

static dt_peer *create_peer(dt_peers *peers) {
    dt_peer *peer = peers->is_closed ? NULL : calloc(1, sizeof *peer);
    if (!peer || !dt_buffer_reserve(&peer->outbox, LWS_PRE)) {
        free(peer);
        return NULL;
    }
    peer->outbox.size = LWS_PRE;
    peer->peers = peers;
    peer->heard_ms = peer->spoke_ms = dt_steady_ms();
    dt_list_append(&peers->links, &peer->link);
    return peer;
}

void dt_peer_send(dt_peer *peer, const dt_wire_message *message) {
    if (peer) {
        dt_wire_write(&peer->outbox, message);
    }
}

// A pass may come before this node has read the secret behind it, so it is only kept.
static bool take_pass(dt_peer *peer, dt_bytes message) {
    bool is_pass = message.size == PASS_BYTES - 1 && !peer->is_dialled &&
                   memcmp(message.data, "Bearer ", strlen("Bearer ")) == 0;
    if (is_pass) {
        memcpy(peer->pass, message.data, message.size);
    }
    return is_pass;
}

// An empty message only says that the other end is alive.
static void receive(dt_peer *peer, dt_bytes piece) {
    dt_buffer *inbox = &peer->inbox;
    peer->heard_ms = dt_steady_ms();
    dt_buffer_add_bytes(inbox, piece);
    peer->is_broken |= inbox->failed || inbox->size > QUEUED_BYTES_MAX;
    dt_bytes rest = dt_buffer_bytes(inbox);
    for (dt_bytes item; !peer->is_broken && dt_items_next(&rest, &item);) {
        dt_wire_message message;
        if (item.size && !take_pass(peer, item) &&
            !(dt_wire_read(item, &message) && peer->user->received(peer->user, &message))) {
            peer->is_broken = true;
        }
    }
    if (!peer->is_broken && rest.size != inbox->size) {
        memmove(inbox->data, rest.data, rest.size);
        inbox->size = rest.size;
    }
    if (!inbox->size && inbox->capacity > IDLE_BUFFER_BYTES) {
        dt_buffer_free(inbox);
    }
}

static int establish(struct lws *wsi) {
    dt_peers *peers = lws_context_user(lws_get_context(wsi));
    if (!peers->adopting) {
        return -1;
    }
    peers->adopting->wsi = wsi;
    peers->adopting->is_open = true;
    lws_set_opaque_user_data(wsi, peers->adopting);
    return 0;
}

static int handle_own(dt_peer *peer, enum lws_callback_reasons reason, void *in, size_t size) {
    unsigned char **head = in;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return lws_add_http_header_by_name(
            peer->wsi, (const unsigned char *)"Authorization:", (const unsigned char *)peer->pass,
            (int)strlen(peer->pass), head, *head + size);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        peer->is_open = true;
        peer->user->opened(peer->user);
        return 0;
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE:
        receive(peer, (dt_bytes){in, size});
        return 0;
    default:
        lws_set_opaque_user_data(peer->wsi, NULL);
        peer->wsi = NULL;
        peer->is_broken = true;
        return 0;
    }
}

static int handle(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size) {
    (void)user;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        return establish(wsi);
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_CLIENT_RECEIVE:
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_WSI_DESTROY: {
        dt_peer *peer = lws_get_opaque_user_data(wsi);
        if (!peer) {
            return reason == LWS_CALLBACK_CLIENT_ESTABLISHED ? -1 : 0;
        }
        peer->wsi = wsi;
        return handle_own(peer, reason, in, size);
    }
    default:
        return 0;
    }
}

static const struct lws_protocols protocols[] = {{.name = PROTOCOL,
                                                  .callback = handle,
                                                  .rx_buffer_size = READ_BYTES,
                                                  .tx_packet_size = WRITE_BYTES_MAX + LWS_PRE},
                                                 {0}};

static void adopt(dt_peer_acceptor *acceptor, int fd, dt_bytes key) {
    dt_peers *peers = DT_CONTAINER(acceptor, dt_peers, acceptor);
    dt_peer *peer = create_peer(peers);
    if (peer) {
        memcpy(peer->pass, peers->pass, sizeof peer->pass);
        peer->user = peers->config.accepted(peers->config.context, peer);
    }
    if (!peer || !peer->user) {
        close(fd);
    } else {
        peers->adopting = peer;
        dt_handover_adopt(peers->vhost, fd, key, PROTOCOL, &peer->wsi);
        peers->adopting = NULL;
    }
    if (peer && !peer->wsi) {
        peer->is_broken = true;
    }
}

dt_peers *dt_peers_create(const dt_peers_config *config) {
    dt_peers *peers = calloc(1, sizeof *peers);
    if (!peers) {
        return NULL;
    }
    *peers = (dt_peers){.acceptor = {admit, adopt}, .config = *config};
    if (write_pass(peers, config->node_id, peers->pass)) {
        peers->vhost =
            dt_handover_start(config->loop, protocols, READ_BYTES, peers, &peers->context);
    }
    if (!peers->vhost) {
        lws_context_destroy(peers->context);
        free(peers);
        return NULL;
    }
    return peers;
}

dt_peer_acceptor *dt_peers_acceptor(dt_peers *peers) {
    return &peers->acceptor;
}

static bool connect_to(dt_peer *peer, const struct addrinfo *found, int port) {
    dt_address address = dt_address_choose(found, port);
    char number[INET6_ADDRSTRLEN];
    if (getnameinfo(&address.any, address.size, number, sizeof number, NULL, 0, NI_NUMERICHOST)) {
        return false;
    }
    struct lws_client_connect_info info = {.context = peer->peers->context,
                                           .vhost = peer->peers->vhost,
                                           .address = number,
                                           .port = port,
                                           .path = DT_PEER_PATH,
                                           .host = "detent",
                                           .protocol = PROTOCOL,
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

dt_peer *dt_peer_dial(dt_peers *peers, const char *address, int64_t node_id, dt_peer_user *user) {
    dt_peer *peer = create_peer(peers);
    if (!peer) {
        return NULL;
    }
    peer->user = user;
    peer->is_dialled = true;
    peer->node_id = node_id;
    char host[NI_MAXHOST];
    dt_lookup *lookup = calloc(1, sizeof *lookup);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    if (lookup && (lookup->port = dt_address_split(address, host)) > 0 &&
        write_pass(peers, node_id, peer->pass) &&
        uv_getaddrinfo(peers->config.loop, &lookup->request, resolved, host, NULL, &wanted) == 0) {
        lookup->peer = peer;
        peer->lookup = lookup;
    } else {
        free(lookup);
        peer->is_broken = true;
    }
    return peer;
}

// Writing outside the writeable callback is safe only while no earlier write is partly buffered.
static void send_queued(dt_peer *peer, int64_t now) {
    dt_buffer *outbox = &peer->outbox;
    if (outbox->size == LWS_PRE && now - peer->spoke_ms >= beat_ms(peer->peers)) {
        dt_items_add(outbox, (dt_bytes){0});
    }
    peer->is_broken |= outbox->failed || outbox->size > QUEUED_BYTES_MAX;
    if (peer->is_broken || outbox->size == LWS_PRE || lws_partial_buffered(peer->wsi)) {
        return;
    }
    char *start = outbox->data + LWS_PRE + peer->sent_bytes;
    size_t left = outbox->size - LWS_PRE - peer->sent_bytes;
    size_t size = left < WRITE_BYTES_MAX ? left : WRITE_BYTES_MAX;
    if (lws_write(peer->wsi, (unsigned char *)start, size, LWS_WRITE_BINARY) < 0) {
        peer->is_broken = true;
    }
    peer->spoke_ms = now;
    peer->sent_bytes += size;
    left -= size;
    if (left <= peer->sent_bytes) {
        memmove(outbox->data + LWS_PRE, start + size, left);
        outbox->size = LWS_PRE + left;
        peer->sent_bytes = 0;
    }
    if (left) {
        return;
    }
    if (outbox->capacity > IDLE_BUFFER_BYTES) {
        dt_buffer_free(outbox);
        peer->is_broken |= !dt_buffer_reserve(outbox, LWS_PRE);
    }
    outbox->size = outbox->data ? LWS_PRE : 0;
}

// Making the descriptor fail lets libwebsockets find the end by itself, whatever state it is in.
static void end(dt_peer *peer) {
    dt_peer_user *user = peer->user;
    if (peer->wsi) {
        lws_set_opaque_user_data(peer->wsi, NULL);
        (void)shutdown(lws_get_socket_fd(peer->wsi), SHUT_RDWR);
    }
    if (peer->lookup) {
        peer->lookup->peer = NULL;
        uv_cancel((uv_req_t *)&peer->lookup->request);
    }
    dt_list_remove(&peer->peers->links, &peer->link);
    dt_buffer_free(&peer->inbox);
    dt_buffer_free(&peer->outbox);
    free(peer);
    if (user) {
        user->closed(user);
    }
}

int64_t dt_peers_step(dt_peers *peers) {
    if (!peers->links.count) {
        return -1;
    }
    int64_t now = dt_steady_ms();
    if (peers->old_passes_end_ms && now >= peers->old_passes_end_ms) {
        break_stale_links(peers);
    }
    bool has_work = false;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        // A dial may begin just before a dead node's lease ends, and so is given less.
        peer->is_broken |=
            now - peer->heard_ms > peers->config.silence_ms / (peer->is_open ? 1 : 2);
        if (peer->is_open && !peer->is_broken) {
            send_queued(peer, now);
            has_work |=
                peer->outbox.size > LWS_PRE && !peer->is_broken && !lws_partial_buffered(peer->wsi);
        }
        if (peer->is_broken) {
            has_work = true;
            end(peer);
        }
    }
    return has_work ? 0 : beat_ms(peers);
}

void dt_peers_close(dt_peers *peers) {
    peers->is_closed = true;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        end(DT_CONTAINER(link, dt_peer, link));
    }
    lws_context_destroy(peers->context);
}

void dt_peers_destroy(dt_peers *peers) {
    // On a loop that is not its own, the first call only closes its handles.
    if (peers->context) {
        lws_context_destroy(peers->context);
    }
    free(peers);
}
