// The links' life in a libwebsockets context of their own. Frames are only a byte stream here.
#include "ws/handover.h"
#include "ws/peer.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 * 1024,
    WRITE_BYTES_MAX = 16 * 1024 * 1024,
    // Above the largest document or row; a link that is further behind than this is of no use.
    QUEUED_BYTES_MAX = 1024 * 1024 * 1024,
    IDLE_BUFFER_BYTES = 1024 * 1024,
    BEATS_PER_SILENCE = 4,
    // The other end may have a shorter lease, and so less patience.
    BEAT_MS_MAX = 250,
    // Long enough for every node that still has a lease to have read a new secret.
    SILENCES_PER_OLD_PASS = 2,
};

static int64_t beat_ms(const dt_peers *peers) {
    int64_t own_ms = peers->config.silence_ms / BEATS_PER_SILENCE;
    return own_ms < BEAT_MS_MAX ? own_ms : BEAT_MS_MAX;
}

static int64_t now_ms(void) {
    return (int64_t)(uv_hrtime() / 1000000);
}

bool dt_peer_write_pass(const dt_peers *peers, int64_t node_id, char pass[DT_PEER_PASS_BYTES]) {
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

bool dt_peers_admit(const dt_peers *peers, dt_bytes authorization) {
    return authorization.size == strlen(peers->pass) &&
           CRYPTO_memcmp(authorization.data, peers->pass, authorization.size) == 0;
}

bool dt_peers_change_secret(dt_peers *peers) {
    if (!dt_peer_write_pass(peers, peers->config.node_id, peers->pass)) {
        return false;
    }
    peers->old_passes_end_ms = now_ms() + SILENCES_PER_OLD_PASS * peers->config.silence_ms;
    DT_LIST_EACH (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        if (peer->is_dialled) {
            peer->is_broken |= !dt_peer_write_pass(peers, peer->node_id, peer->pass);
            dt_items_add(&peer->outbox, dt_string(peer->pass));
        }
    }
    return true;
}

static void break_stale_links(dt_peers *peers) {
    peers->old_passes_end_ms = 0;
    DT_LIST_EACH (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        peer->is_broken |= !peer->is_dialled && !dt_peers_admit(peers, dt_string(peer->pass));
    }
}

dt_peer *dt_peer_create(dt_peers *peers) {
    dt_peer *peer = peers->is_closed ? NULL : calloc(1, sizeof *peer);
    if (!peer || !dt_buffer_reserve(&peer->outbox, LWS_PRE)) {
        free(peer);
        return NULL;
    }
    peer->outbox.size = LWS_PRE;
    peer->peers = peers;
    peer->heard_ms = peer->spoke_ms = now_ms();
    dt_list_append(&peers->links, &peer->link);
    return peer;
}

dt_buffer *dt_peer_outbox(dt_peer *peer) {
    return &peer->outbox;
}

void dt_peer_break(dt_peer *peer) {
    peer->is_broken = true;
}

// A pass may come before this node has read the secret behind it, so it is only kept.
static bool take_pass(dt_peer *peer, dt_bytes message) {
    bool is_pass = message.size == DT_PEER_PASS_BYTES - 1 && !peer->is_dialled &&
                   memcmp(message.data, "Bearer ", strlen("Bearer ")) == 0;
    if (is_pass) {
        memcpy(peer->pass, message.data, message.size);
    }
    return is_pass;
}

// An empty message only says that the other end is alive.
static void receive(dt_peer *peer, dt_bytes piece) {
    dt_buffer *inbox = &peer->inbox;
    peer->heard_ms = now_ms();
    dt_buffer_add_bytes(inbox, piece);
    peer->is_broken |= inbox->failed || inbox->size > QUEUED_BYTES_MAX;
    dt_bytes rest = dt_buffer_bytes(inbox);
    for (dt_bytes message; !peer->is_broken && dt_items_next(&rest, &message);) {
        if (message.size && !take_pass(peer, message) &&
            !peer->user->received(peer->user, message)) {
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

static const struct lws_protocols protocols[] = {{.name = DT_PEER_PROTOCOL,
                                                  .callback = handle,
                                                  .rx_buffer_size = READ_BYTES,
                                                  .tx_packet_size = WRITE_BYTES_MAX},
                                                 {0}};

dt_peers *dt_peers_create(const dt_peers_config *config) {
    dt_peers *peers = calloc(1, sizeof *peers);
    if (!peers) {
        return NULL;
    }
    peers->config = *config;
    if (dt_peer_write_pass(peers, config->node_id, peers->pass)) {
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

void dt_peers_adopt(dt_peers *peers, int fd, dt_bytes key) {
    dt_peer *peer = dt_peer_create(peers);
    if (peer) {
        memcpy(peer->pass, peers->pass, sizeof peer->pass);
        peer->user = peers->config.accepted(peers->config.context, peer);
    }
    if (!peer || !peer->user) {
        close(fd);
    } else {
        peers->adopting = peer;
        dt_handover_adopt(peers->vhost, fd, key, DT_PEER_PROTOCOL, &peer->wsi);
        peers->adopting = NULL;
    }
    if (peer && !peer->wsi) {
        peer->is_broken = true;
    }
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
    if (lws_write(peer->wsi, (unsigned char *)outbox->data + LWS_PRE, outbox->size - LWS_PRE,
                  LWS_WRITE_BINARY) < 0) {
        peer->is_broken = true;
    }
    peer->spoke_ms = now;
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
    dt_peer_forget_lookup(peer);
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
    int64_t now = now_ms();
    if (peers->old_passes_end_ms && now >= peers->old_passes_end_ms) {
        break_stale_links(peers);
    }
    bool has_ended = false;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        // A dial may begin just before a dead node's lease ends, and so is given less.
        peer->is_broken |=
            now - peer->heard_ms > peers->config.silence_ms / (peer->is_open ? 1 : 2);
        if (peer->is_open && !peer->is_broken) {
            send_queued(peer, now);
        }
        if (peer->is_broken) {
            has_ended = true;
            end(peer);
        }
    }
    return has_ended ? 0 : beat_ms(peers);
}

void dt_peers_close(dt_peers *peers) {
    if (!peers || peers->is_closed) {
        return;
    }
    peers->is_closed = true;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        end(DT_CONTAINER(link, dt_peer, link));
    }
    lws_context_destroy(peers->context);
}

void dt_peers_destroy(dt_peers *peers) {
    // On a loop that is not its own, the first call only closes its handles.
    if (peers && peers->context) {
        lws_context_destroy(peers->context);
    }
    free(peers);
}
