// Stands in for service/cluster/peers.c: links that keep their order, are late, and fall silent.
#include "cluster/peers.h"
#include "cluster_sim.h"

#include <stdlib.h>

typedef enum packet_kind { DIAL, ACCEPT, MESSAGE, HANG_UP } packet_kind;

typedef struct packet {
    dt_link link;
    packet_kind kind;
    int from;
    int64_t number; // Of the link, at both of its ends.
    int64_t node_id;
    int64_t due_ms;
    dt_buffer bytes;
} packet;

struct dt_peers {
    dt_peers_config config;
    machine *machine;
    dt_list links;
    dt_list coming;
    bool is_closed;
};

struct dt_peer {
    dt_link link;
    dt_peers *peers;
    dt_peer_user *user;
    machine *far;
    int64_t number, heard_ms, last_due_ms;
    bool is_open, is_broken;
};

static int64_t last_number;

static dt_peer *find_peer(const dt_peers *peers, int64_t number) {
    for (dt_link *link = peers ? peers->links.first : NULL; link; link = link->next) {
        if (DT_CONTAINER(link, dt_peer, link)->number == number) {
            return DT_CONTAINER(link, dt_peer, link);
        }
    }
    return NULL;
}

static bool is_cut(const machine *a, const machine *b) {
    return a->is_cut_from[number_of(b)] || b->is_cut_from[number_of(a)];
}

// NULL if it goes nowhere.
static packet *send_packet(dt_peer *peer, packet_kind kind) {
    const machine *near = peer->peers->machine;
    if (!peer->far->peers || (near->is_dying && (kind != HANG_UP || near->is_unplugged))) {
        return NULL;
    }
    bool was_in_product = enter_product(false);
    packet *sent = allocate(sizeof *sent);
    peer->last_due_ms = larger(peer->last_due_ms, true_ms + below(slowest_ms));
    *sent = (packet){
        .kind = kind, .from = number_of(near), .number = peer->number, .due_ms = peer->last_due_ms};
    dt_list_append(&peer->far->peers->coming, &sent->link);
    enter_product(was_in_product);
    return sent;
}

static dt_peer *create_peer(dt_peers *peers, machine *far, int64_t number) {
    dt_peer *peer = peers->is_closed ? NULL : calloc(1, sizeof *peer);
    if (peer) {
        *peer = (dt_peer){
            .peers = peers, .far = far, .number = number, .heard_ms = clock_ms_of(peers->machine)};
        dt_list_append(&peers->links, &peer->link);
    }
    return peer;
}

dt_peer *dt_peer_dial(dt_peers *peers, const char *address, int64_t node_id, dt_peer_user *user) {
    dt_peer *peer =
        create_peer(peers, &machines[number_in(dt_string(address), 'm')], ++last_number);
    if (peer) {
        peer->user = user;
        packet *dial = send_packet(peer, DIAL);
        if (dial) {
            dial->node_id = node_id;
        }
        peer->is_broken = !dial && !peer->far->is_unplugged;
    }
    return peer;
}

void dt_peer_send(dt_peer *peer, const dt_wire_message *message) {
    packet *sent = peer && !peer->is_broken ? send_packet(peer, MESSAGE) : NULL;
    if (sent) {
        dt_wire_write(&sent->bytes, message);
        sent->kind = sent->bytes.failed ? HANG_UP : MESSAGE;
        peer->is_broken = sent->bytes.failed;
    }
}

static void answer_dial(dt_peers *peers, const packet *dial) {
    dt_peer *peer = create_peer(peers, &machines[dial->from], dial->number);
    if (peer && dial->node_id == peers->config.node_id) {
        send_packet(peer, ACCEPT);
        peer->user = peers->config.accepted(peers->config.context, peer);
    }
    if (peer) {
        peer->is_open = true;
        peer->is_broken |= !peer->user;
    }
}

static void take_packet(dt_peers *peers, const packet *got) {
    dt_peer *peer = find_peer(peers, got->number);
    dt_bytes rest = dt_buffer_bytes(&got->bytes);
    dt_bytes item;
    dt_wire_message message;
    if (got->kind == DIAL) {
        answer_dial(peers, got);
    } else if (!peer || peer->is_broken) {
        return;
    } else if (got->kind == ACCEPT) {
        peer->is_open = true;
        peer->user->opened(peer->user);
    } else if (got->kind == MESSAGE) {
        CHECK(dt_items_next(&rest, &item) && dt_wire_read(item, &message),
              "answers are well formed", "a node's message cannot be read");
        counts.relays += message.kind == DT_SAY_CALL;
        counts.rows_followed += message.kind == DT_SAY_ROW;
        peer->is_broken |= !peer->user->received(peer->user, &message);
    } else {
        peer->is_broken = true;
    }
}

static void free_packet(dt_peers *peers, packet *old) {
    dt_list_remove(&peers->coming, &old->link);
    dt_buffer_free(&old->bytes);
    free(old);
}

bool carry_messages(machine *m) {
    bool has_arrived = false;
    DT_LIST_EACH_REMOVABLE (link, &m->peers->coming) {
        packet *next = DT_CONTAINER(link, packet, link);
        if (next->due_ms <= true_ms && !is_cut(m, &machines[next->from])) {
            take_packet(m->peers, next);
            free_packet(m->peers, next);
            has_arrived = true;
        }
    }
    return has_arrived;
}

static void end(dt_peer *peer) {
    dt_peer_user *user = peer->user;
    send_packet(peer, HANG_UP);
    dt_list_remove(&peer->peers->links, &peer->link);
    free(peer);
    if (user) {
        user->closed(user);
    }
}

// The other end's heartbeats are taken as read, for as long as they could arrive.
int64_t dt_peers_step(dt_peers *peers) {
    int64_t now_ms = clock_ms_of(peers->machine);
    int64_t sleep_ms = peers->links.count ? 250 : -1;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        dt_peer *peer = DT_CONTAINER(link, dt_peer, link);
        if (peer->is_open && is_running(peer->far) && !is_cut(peers->machine, peer->far) &&
            find_peer(peer->far->peers, peer->number)) {
            peer->heard_ms = now_ms;
        }
        if (peer->is_broken ||
            now_ms - peer->heard_ms > peers->config.silence_ms / (peer->is_open ? 1 : 2)) {
            end(peer);
            sleep_ms = 0;
        }
    }
    return sleep_ms;
}

dt_peers *dt_peers_create(const dt_peers_config *config) {
    dt_peers *peers = calloc(1, sizeof *peers);
    for (machine *m = machines; peers && m < machines + NODES; m++) {
        if (m->node_id == config->node_id) {
            *peers = (dt_peers){*config, m};
            m->peers = peers;
        }
    }
    return peers;
}

void dt_peers_close(dt_peers *peers) {
    peers->is_closed = true;
    DT_LIST_EACH_REMOVABLE (link, &peers->links) {
        end(DT_CONTAINER(link, dt_peer, link));
    }
}

void dt_peers_destroy(dt_peers *peers) {
    while (peers->coming.first) {
        free_packet(peers, DT_CONTAINER(peers->coming.first, packet, link));
    }
    peers->machine->peers = NULL;
    free(peers);
}

dt_peer_acceptor *dt_peers_acceptor(dt_peers *peers) {
    (void)peers;
    violated("simulator", "a node has no port");
}

bool dt_peers_change_secret(dt_peers *peers) {
    (void)peers;
    violated("simulator", "the secret never changes");
}
