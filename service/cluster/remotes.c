// Worlds that are elsewhere, the links to their owners, and jobs whose world is between owners.
#include "cluster/parts.h"

#include <stdlib.h>

enum { RETRY_PAUSE_MS = 50, UNUSED_MS = 5000 };

dt_remote *dt_remote_find(const dt_cluster *cluster, dt_bytes id) {
    return DT_TABLE_FIND(&cluster->remotes, dt_host_hash(cluster->host, id), id, dt_remote, node,
                         id);
}

// It waits for about as long as a dead owner's lease takes to run out. A socket's message does not
// wait, since the next one could overtake it.
void dt_cluster_retry(dt_cluster *cluster, dt_job *job) {
    int64_t now_ms = dt_host_ms(cluster->host);
    job->gives_up_ms = job->gives_up_ms ? job->gives_up_ms : now_ms + cluster->lease_ms * 4 / 3;
    if (cluster->is_stopping || now_ms >= job->gives_up_ms || job->call->is_message ||
        job->call->is_abandoned) {
        dt_deliver(job, DT_DELIVERY_UNAVAILABLE, NULL);
        return;
    }
    if (!cluster->retries.count) {
        cluster->next_retry_ms = now_ms + RETRY_PAUSE_MS;
    }
    dt_list_append(&cluster->retries, &job->link);
}

void dt_cluster_retry_all(dt_cluster *cluster, dt_list *jobs) {
    for (dt_job *job; (job = dt_pop_job(jobs));) {
        dt_cluster_retry(cluster, job);
    }
}

void dt_remote_drop(dt_remote *remote, int close_code) {
    dt_cluster *cluster = remote->owner->cluster;
    dt_table_remove(&cluster->remotes, &remote->node);
    dt_list_remove(&remote->owner->remotes, &remote->link);
    if (remote->replica) {
        dt_replica_destroy(remote->replica, close_code);
    }
    dt_cluster_retry_all(cluster, &remote->waiting);
    free(remote);
}

static void pass_on(dt_remote *remote, dt_job *job) {
    if (!remote->owner->has_said_hello &&
        dt_host_as_interface(remote->owner->cluster->host)->is_upgrade_pending) {
        dt_call_check_life_first(job->call);
    }
    if (job->only_follows) {
        dt_replica_join(remote, job);
    } else {
        dt_relay_send(remote, job);
    }
}

bool dt_remote_take(dt_cluster_hooks *hooks, dt_job *job) {
    dt_cluster *cluster = dt_cluster_of(hooks);
    dt_remote *remote = dt_remote_find(cluster, job->world_id);
    if (!remote) {
        return false;
    }
    remote->used_ms = dt_host_ms(cluster->host);
    if (remote->owner->is_open) {
        pass_on(remote, job);
    } else {
        dt_list_append(&remote->waiting, &job->link);
    }
    return true;
}

static void opened(dt_peer_user *user) {
    dt_owner *owner = DT_CONTAINER(user, dt_owner, user);
    owner->is_open = true;
    DT_LIST_EACH (link, &owner->remotes) {
        dt_remote *remote = DT_CONTAINER(link, dt_remote, link);
        for (dt_job *job; (job = dt_pop_job(&remote->waiting));) {
            pass_on(remote, job);
        }
    }
}

static bool received(dt_peer_user *user, const dt_wire_message *message) {
    dt_owner *owner = DT_CONTAINER(user, dt_owner, user);
    if (message->kind == DT_SAY_ANSWER) {
        return dt_relay_answer(owner, message);
    }
    if (message->kind == DT_SAY_HELLO) {
        owner->has_said_hello = true;
        return true;
    }
    if (message->kind == DT_SAY_GOODBYE) {
        owner->has_said_goodbye = true;
        return false;
    }
    dt_remote *remote = dt_remote_find(owner->cluster, message->world);
    if (remote && remote->owner == owner && remote->replica) {
        dt_replica_receive(remote, message);
    }
    return true;
}

static void closed(dt_peer_user *user) {
    dt_owner *owner = DT_CONTAINER(user, dt_owner, user);
    dt_list_remove(&owner->cluster->owners, &owner->link);
    owner->is_open = false;
    owner->peer = NULL;
    dt_relays_fail(owner);
    DT_LIST_EACH_REMOVABLE (link, &owner->remotes) {
        dt_remote_drop(DT_CONTAINER(link, dt_remote, link), DT_CLOSE_RESTART);
    }
    free(owner);
}

static dt_owner *owner_named(dt_cluster *cluster, const dt_node_name *name) {
    DT_LIST_EACH (link, &cluster->owners) {
        if (DT_CONTAINER(link, dt_owner, link)->node_id == name->id) {
            return DT_CONTAINER(link, dt_owner, link);
        }
    }
    dt_owner *owner = malloc(sizeof *owner);
    if (!owner) {
        return NULL;
    }
    *owner =
        (dt_owner){.user = {opened, received, closed}, .cluster = cluster, .node_id = name->id};
    if (!(owner->peer = dt_peer_dial(cluster->peers, name->address, name->id, &owner->user))) {
        free(owner);
        return NULL;
    }
    dt_list_append(&cluster->owners, &owner->link);
    return owner;
}

bool dt_remote_refer(dt_cluster_hooks *hooks, dt_bytes world_id, const dt_node_name *name) {
    dt_cluster *cluster = dt_cluster_of(hooks);
    dt_remote *known = dt_remote_find(cluster, world_id);
    if (cluster->is_stopping || (known && known->owner->node_id == name->id)) {
        return true;
    }
    if (known) {
        dt_remote_drop(known, DT_CLOSE_RESTART);
    }
    dt_owner *owner = owner_named(cluster, name);
    dt_remote *remote = owner ? calloc(1, sizeof *remote + world_id.size) : NULL;
    if (!remote ||
        !dt_table_insert(&cluster->remotes, &remote->node, dt_host_hash(cluster->host, world_id))) {
        free(remote);
        return false;
    }
    char *space = (char *)(remote + 1);
    remote->id = dt_bytes_place(&space, world_id);
    remote->owner = owner;
    remote->used_ms = dt_host_ms(cluster->host);
    dt_list_append(&owner->remotes, &remote->link);
    return true;
}

static void sweep_owner(dt_owner *owner, int64_t now_ms) {
    DT_LIST_EACH_REMOVABLE (link, &owner->remotes) {
        dt_remote *remote = DT_CONTAINER(link, dt_remote, link);
        bool is_unused =
            !remote->waiting.count && !remote->replica && now_ms - remote->used_ms >= UNUSED_MS;
        if (now_ms == DT_NEVER || is_unused) {
            dt_remote_drop(remote, DT_CLOSE_RESTART);
        } else if (remote->replica && !dt_replica_is_wanted(remote->replica)) {
            dt_replica_destroy(remote->replica, DT_CLOSE_RESTART);
        }
    }
}

void dt_remotes_sweep(dt_cluster *cluster, int64_t now_ms) {
    DT_LIST_EACH (link, &cluster->owners) {
        sweep_owner(DT_CONTAINER(link, dt_owner, link), now_ms);
    }
}
