// The owner's side of a link: running the calls that another node relays.
#include "cluster/parts.h"

#include <stdlib.h>

enum { PARAMETERS_MAX = 32, GOODBYE_MS = 500 };

// One allocation, which ends with the parameters and then the message's bytes.
typedef struct visit {
    dt_call call;
    dt_link link;
    dt_visitor *visitor;
    int64_t number;
    dt_caller caller;
    dt_parameter parameters[];
} visit;

void dt_visitor_send(const dt_visitor *visitor, const dt_wire_message *message) {
    if (visitor->peer) {
        dt_wire_send(visitor->peer, message);
    }
}

void dt_visitor_release(dt_visitor *visitor) {
    if (--visitor->job_count == 0) {
        free(visitor);
    }
}

static void answer(dt_call *call) {
    visit *own = DT_CONTAINER(call, visit, call);
    dt_visitor *visitor = own->visitor;
    dt_visitor_send(visitor, &(dt_wire_message){.kind = DT_SAY_ANSWER,
                                                .number = own->number,
                                                .status = call->status,
                                                .is_passing = call->is_passing,
                                                .body = dt_buffer_bytes(&call->answer)});
    if (dt_call_may_wait(call)) {
        dt_list_remove(&visitor->polls, &own->link);
    }
    dt_call_release(call);
    free(own);
    dt_visitor_release(visitor);
}

// An operation that this release does not know is one that a newer node has, and the link is not
// broken over it.
static bool run_call(dt_visitor *visitor, const dt_wire_message *message) {
    size_t count = dt_items_count(message->parameters) / 3;
    if (!message->is_message && (message->op < 0 || message->op >= DT_OPS_COUNT ||
                                 message->op == DT_OP_STREAM || count > PARAMETERS_MAX)) {
        dt_visitor_send(visitor, &(dt_wire_message){.kind = DT_SAY_ANSWER,
                                                    .number = message->number,
                                                    .status = DT_STATUS_MOVED});
        return true;
    }
    size_t bytes =
        message->world.size + message->body.size + message->client.size + message->parameters.size;
    visit *own = malloc(sizeof *own + count * sizeof(dt_parameter) + bytes);
    if (!own) {
        return false;
    }
    char *space = (char *)(own->parameters + count);
    own->visitor = visitor;
    own->number = message->number;
    own->caller = (dt_caller){.role = (dt_role)message->role,
                              .key_serial = (uint32_t)message->key_serial,
                              .expires_ms = message->expires_ms,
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
        dt_list_append(&visitor->polls, &own->link);
    }
    visitor->job_count++;
    dt_api_call(visitor->cluster->api, &own->call);
    return true;
}

// With the number 0, all of them. A poll may be answered, and freed, as it is abandoned.
static void abandon(dt_visitor *visitor, int64_t number) {
    DT_LIST_EACH_REMOVABLE (link, &visitor->polls) {
        visit *own = DT_CONTAINER(link, visit, link);
        if (!number || own->number == number) {
            dt_call_abandon(&own->call);
        }
    }
}

static bool received(dt_peer_user *user, dt_bytes bytes) {
    dt_visitor *visitor = DT_CONTAINER(user, dt_visitor, user);
    dt_wire_message message;
    if (!dt_wire_read(bytes, &message)) {
        return false;
    }
    if (message.kind == DT_SAY_ABANDON) {
        abandon(visitor, message.number);
    } else if (message.kind == DT_SAY_FOLLOW || message.kind == DT_SAY_UNFOLLOW) {
        return dt_follower_ask(visitor, &message);
    }
    return message.kind != DT_SAY_CALL || run_call(visitor, &message);
}

static void closed(dt_peer_user *user) {
    dt_visitor *visitor = DT_CONTAINER(user, dt_visitor, user);
    visitor->peer = NULL;
    dt_list_remove(&visitor->cluster->visitors, &visitor->link);
    dt_followers_drop(visitor);
    abandon(visitor, 0);
    dt_visitor_release(visitor);
}

// The link counts as one of its jobs.
dt_peer_user *dt_visitor_accept(void *context, dt_peer *peer) {
    dt_visitor *visitor = malloc(sizeof *visitor);
    if (!visitor) {
        return NULL;
    }
    *visitor = (dt_visitor){.user = {.received = received, .closed = closed},
                            .cluster = context,
                            .peer = peer,
                            .job_count = 1};
    dt_list_append(&visitor->cluster->visitors, &visitor->link);
    dt_visitor_send(visitor, &(dt_wire_message){.kind = DT_SAY_HELLO});
    if (visitor->cluster->goodbye_ends_ms) {
        dt_visitor_send(visitor, &(dt_wire_message){.kind = DT_SAY_GOODBYE});
    }
    return &visitor->user;
}

// They are given time to hang up first, since a reset could overtake the last messages.
void dt_visitors_say_goodbye(dt_cluster *cluster) {
    cluster->goodbye_ends_ms = dt_host_ms(cluster->host) + GOODBYE_MS;
    DT_LIST_EACH (link, &cluster->visitors) {
        dt_visitor_send(DT_CONTAINER(link, dt_visitor, link),
                        &(dt_wire_message){.kind = DT_SAY_GOODBYE});
    }
}
