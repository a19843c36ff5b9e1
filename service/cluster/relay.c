// Sending a call to its world's owner, with the caller as this node authenticated it.
#include "cluster/parts.h"

#include <stdlib.h>

typedef struct dt_relay {
    dt_node node; // Its hash is the call's number.
    dt_link link;
    dt_owner *owner;
    dt_job *job;
} dt_relay;

void dt_relay_abandon(const dt_relay *relay) {
    dt_peer_send(relay->owner->peer,
                 &(dt_wire_message){.kind = DT_SAY_ABANDON, .number = (int64_t)relay->node.hash});
}

void dt_relay_send(dt_remote *remote, dt_job *job) {
    dt_cluster *cluster = remote->owner->cluster;
    const dt_call *call = job->call;
    dt_buffer *parameters = &cluster->scratch;
    dt_buffer_clear(parameters);
    for (size_t i = 0; i < call->parameter_count; i++) {
        dt_items_add(parameters, call->parameters[i].name);
        dt_items_add(parameters, call->parameters[i].value);
        dt_items_add(parameters, call->parameters[i].raw_value);
    }
    dt_relay *relay = parameters->failed ? NULL : malloc(sizeof *relay);
    if (!relay ||
        !dt_table_insert(&cluster->relays, &relay->node, (uint64_t)++cluster->last_number)) {
        free(relay);
        dt_deliver(job, DT_DELIVERY_UNAVAILABLE, NULL);
        return;
    }
    relay->owner = remote->owner;
    relay->job = job;
    job->relay = relay;
    dt_list_append(&relay->owner->relays, &relay->link);
    const dt_caller *caller = call->caller;
    dt_peer_send(relay->owner->peer, &(dt_wire_message){.kind = DT_SAY_CALL,
                                                        .number = cluster->last_number,
                                                        .op = call->op,
                                                        .is_message = call->is_message,
                                                        .role = caller->role,
                                                        .key_serial = caller->key_serial,
                                                        .expires_ms = caller->expires_ms,
                                                        .issued_ms = caller->issued_ms,
                                                        .life = (int64_t)caller->life,
                                                        .is_guest = caller->is_guest,
                                                        .tells_when_read = true,
                                                        .world = call->world_id,
                                                        .body = call->body,
                                                        .client = call->client,
                                                        .actor = dt_id_bytes(&caller->actor),
                                                        .token_world = dt_id_bytes(&caller->world),
                                                        .parameters = dt_buffer_bytes(parameters)});
    if (call->is_abandoned) {
        dt_relay_abandon(relay);
    }
}

static dt_job *finish(dt_relay *relay) {
    dt_job *job = relay->job;
    dt_table_remove(&relay->owner->cluster->relays, &relay->node);
    dt_list_remove(&relay->owner->relays, &relay->link);
    job->relay = NULL;
    free(relay);
    return job;
}

// If the link has ended, the owner has taken the room back already.
static void end_loan(const dt_loan *loan) {
    dt_cluster *cluster = loan->context;
    DT_LIST_EACH (link, &cluster->owners) {
        dt_owner *owner = DT_CONTAINER(link, dt_owner, link);
        if (owner->node_id == loan->node_id && owner->is_open) {
            dt_peer_send(owner->peer,
                         &(dt_wire_message){.kind = DT_SAY_ABANDON, .number = loan->number});
            cluster->needs_step = true;
        }
    }
}

bool dt_relay_answer(dt_owner *owner, const dt_wire_message *message) {
    dt_cluster *cluster = owner->cluster;
    dt_node *node = dt_table_first(&cluster->relays, (uint64_t)message->number);
    if (!node || DT_CONTAINER(node, dt_relay, node)->owner != owner || message->status < 200 ||
        message->status > 599) {
        return false;
    }
    dt_job *job = finish(DT_CONTAINER(node, dt_relay, node));
    if (message->status == DT_STATUS_MOVED) {
        dt_remote *remote = dt_remote_find(cluster, job->world_id);
        if (remote && remote->owner == owner) {
            dt_remote_drop(remote, DT_CLOSE_RESTART);
        }
        dt_cluster_retry(cluster, job);
        return true;
    }
    job->call->status = (int)message->status;
    job->call->etag = (uint64_t)message->etag;
    job->call->is_passing = owner->has_said_hello
                                ? message->is_passing
                                : message->status == dt_error_rows[DT_ERROR_RATE_LIMITED].status;
    if (message->tells_when_read) {
        job->call->loan = (dt_loan){end_loan, cluster, owner->node_id, message->number};
    }
    dt_buffer_clear(&job->call->answer);
    dt_buffer_add_bytes(&job->call->answer, message->body);
    dt_deliver(job, DT_DELIVERY_ANSWERED, NULL);
    return true;
}

void dt_relays_abandon_polls(dt_owner *owner) {
    DT_LIST_EACH (link, &owner->relays) {
        const dt_relay *relay = DT_CONTAINER(link, dt_relay, link);
        if (dt_call_may_wait(relay->job->call)) {
            dt_relay_abandon(relay);
        }
    }
}

// A read can simply be made again. A write may have happened, and only its caller can know
// whether it is safe to repeat.
void dt_relays_fail(dt_owner *owner) {
    DT_LIST_EACH_REMOVABLE (link, &owner->relays) {
        dt_job *job = finish(DT_CONTAINER(link, dt_relay, link));
        if (owner->has_said_goodbye ||
            (!job->call->is_message && dt_operations[job->call->op].methods == DT_METHOD_GET)) {
            dt_cluster_retry(owner->cluster, job);
        } else {
            dt_deliver(job, DT_DELIVERY_UNAVAILABLE, NULL);
        }
    }
}
