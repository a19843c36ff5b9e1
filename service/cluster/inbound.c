// The owner's side of a link: running the calls that another node relays.
#include "cluster/parts.h"

#include <stdlib.h>

enum { PARAMETERS_MAX = 32, GOODBYE_MS = 500 };

// One allocation, which ends with the parameters and then the message's bytes.
typedef struct inbound_call {
    dt_call call;
    dt_link link;
    dt_inbound *inbound;
    int64_t number;
    bool tells_when_read;
    bool is_answered;
    dt_caller caller;
    dt_parameter parameters[];
} inbound_call;

void dt_inbound_release(dt_inbound *inbound) {
    if (--inbound->job_count == 0) {
        free(inbound);
    }
}

static void destroy(inbound_call *own) {
    dt_inbound *inbound = own->inbound;
    dt_call_release(&own->call);
    free(own);
    dt_inbound_release(inbound);
}

// The other node cannot refuse an answer to what has been done. So a large one keeps its room here
// until it has been read there, and the refusals come before the work.
static void answer(dt_call *call) {
    inbound_call *own = DT_CONTAINER(call, inbound_call, call);
    dt_inbound *inbound = own->inbound;
    bool is_lent = own->tells_when_read && call->holding.account && inbound->peer &&
                   call->status != DT_STATUS_MOVED;
    dt_peer_send(inbound->peer, &(dt_wire_message){.kind = DT_SAY_ANSWER,
                                                   .number = own->number,
                                                   .status = call->status,
                                                   .is_passing = call->is_passing,
                                                   .etag = (int64_t)call->etag,
                                                   .tells_when_read = is_lent,
                                                   .body = dt_buffer_bytes(&call->answer)});
    if (dt_call_may_wait(call)) {
        dt_list_remove(&inbound->polls, &own->link);
    }
    if (is_lent) {
        own->is_answered = true;
        dt_buffer_free(&call->answer);
        dt_list_insert(&inbound->polls, &own->link, inbound->polls.first);
    } else {
        destroy(own);
    }
}

// An operation that this release does not know is one that a newer node has, and the link is not
// broken over it.
static bool run_call(dt_inbound *inbound, const dt_wire_message *message) {
    size_t count = dt_items_count(message->parameters) / 3;
    if (!message->is_message && (message->op < 0 || message->op >= DT_OPS_COUNT ||
                                 message->op == DT_OP_STREAM || count > PARAMETERS_MAX)) {
        dt_peer_send(inbound->peer, &(dt_wire_message){.kind = DT_SAY_ANSWER,
                                                       .number = message->number,
                                                       .status = DT_STATUS_MOVED});
        return true;
    }
    size_t bytes =
        message->world.size + message->body.size + message->client.size + message->parameters.size;
    inbound_call *own = malloc(sizeof *own + count * sizeof(dt_parameter) + bytes);
    if (!own) {
        return false;
    }
    char *space = (char *)(own->parameters + count);
    own->inbound = inbound;
    own->number = message->number;
    own->tells_when_read = message->tells_when_read != 0;
    own->is_answered = false;
    own->caller = (dt_caller){.role = (dt_role)message->role,
                              .key_serial = (uint32_t)message->key_serial,
                              .expires_ms = message->expires_ms,
                              .issued_ms = message->issued_ms,
                              .life = (uint64_t)message->life,
                              .is_guest = message->is_guest != 0};
    dt_id_set(&own->caller.world, message->token_world);
    dt_id_set(&own->caller.actor, message->actor);
    own->call = (dt_call){.op = message->is_message ? DT_OP_TIME : (dt_op)message->op,
                          .is_message = message->is_message != 0,
                          .is_relayed = true,
                          .caller = &own->caller,
                          .parameters = own->parameters,
                          .parameter_count = count,
                          .done = answer};
    own->call.world_id = dt_bytes_place(&space, message->world);
    own->call.body = dt_bytes_place(&space, message->body);
    own->call.client = dt_bytes_place(&space, message->client);
    dt_bytes rest = dt_bytes_place(&space, message->parameters);
    for (dt_parameter *at = own->parameters; at < own->parameters + count; at++) {
        dt_items_next(&rest, &at->name);
        dt_items_next(&rest, &at->value);
        dt_items_next(&rest, &at->raw_value);
        at->raw_value = at->raw_value.size ? at->raw_value : (dt_bytes){0};
    }
    if (dt_call_may_wait(&own->call)) {
        dt_list_append(&inbound->polls, &own->link);
    }
    inbound->job_count++;
    dt_api_call(inbound->cluster->api, &own->call);
    return true;
}

// With the number 0, all of them. A poll may be answered, and freed, as it is abandoned.
static void abandon(dt_inbound *inbound, int64_t number) {
    DT_LIST_EACH_REMOVABLE (link, &inbound->polls) {
        inbound_call *own = DT_CONTAINER(link, inbound_call, link);
        if (number && own->number != number) {
            continue;
        }
        if (own->is_answered) {
            dt_list_remove(&inbound->polls, link);
            destroy(own);
        } else {
            dt_call_abandon(&own->call);
        }
    }
}

static bool received(dt_peer_user *user, const dt_wire_message *message) {
    dt_inbound *inbound = DT_CONTAINER(user, dt_inbound, user);
    if (message->kind == DT_SAY_ABANDON) {
        abandon(inbound, message->number);
    } else if (message->kind == DT_SAY_FOLLOW || message->kind == DT_SAY_UNFOLLOW) {
        return dt_follower_ask(inbound, message);
    } else if (message->kind == DT_SAY_WANT_POSES) {
        dt_follower_want_poses(inbound, message);
    } else if (message->kind == DT_SAY_ADOPT) {
        dt_cluster_adopt(inbound->cluster, message->world);
    }
    return message->kind != DT_SAY_CALL || run_call(inbound, message);
}

static void closed(dt_peer_user *user) {
    dt_inbound *inbound = DT_CONTAINER(user, dt_inbound, user);
    inbound->peer = NULL;
    dt_list_remove(&inbound->cluster->inbounds, &inbound->link);
    dt_followers_drop(inbound);
    abandon(inbound, 0);
    dt_inbound_release(inbound);
}

// The link counts as one of its jobs.
dt_peer_user *dt_inbound_accept(void *context, dt_peer *peer) {
    dt_inbound *inbound = malloc(sizeof *inbound);
    if (!inbound) {
        return NULL;
    }
    *inbound = (dt_inbound){.user = {.received = received, .closed = closed},
                            .cluster = context,
                            .peer = peer,
                            .job_count = 1};
    dt_list_append(&inbound->cluster->inbounds, &inbound->link);
    dt_peer_send(inbound->peer, &(dt_wire_message){.kind = DT_SAY_HELLO});
    if (inbound->cluster->goodbye_ends_ms) {
        dt_peer_send(inbound->peer, &(dt_wire_message){.kind = DT_SAY_GOODBYE});
    }
    return &inbound->user;
}

// They are given time to hang up first, since a reset could overtake the last messages.
void dt_inbounds_say_goodbye(dt_cluster *cluster) {
    cluster->goodbye_ends_ms = dt_host_ms(cluster->host) + GOODBYE_MS;
    DT_LIST_EACH (link, &cluster->inbounds) {
        dt_peer_send(DT_CONTAINER(link, dt_inbound, link)->peer,
                     &(dt_wire_message){.kind = DT_SAY_GOODBYE});
    }
}
