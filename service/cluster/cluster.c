// The node as a whole: joining, its step, and stopping.
#include "cluster/parts.h"
#include "observe/logs.h"

#include <stdlib.h>

static bool awaits_hang_ups(const dt_cluster *cluster) {
    return cluster->inbounds.count && dt_host_ms(cluster->host) < cluster->goodbye_ends_ms;
}

// A long poll or a subscriber would otherwise hold the stop up.
static bool wind_down(dt_cluster_hooks *hooks) {
    dt_cluster *cluster = dt_cluster_of(hooks);
    if (!cluster->is_stopping) {
        cluster->is_stopping = true;
        dt_remotes_sweep(cluster, DT_NEVER);
        DT_LIST_EACH (link, &cluster->owners) {
            dt_relays_abandon_polls(DT_CONTAINER(link, dt_owner, link));
        }
    }
    dt_deliver_all(&cluster->retries, DT_DELIVERY_UNAVAILABLE);
    return !cluster->relays.count && !awaits_hang_ups(cluster);
}

static const dt_cluster_hooks methods = {.take = dt_remote_take,
                                         .refer = dt_remote_refer,
                                         .abandon = dt_relay_abandon,
                                         .list_worlds = dt_cluster_list_worlds,
                                         .each_replica = dt_replicas_visit,
                                         .publish = dt_followers_publish,
                                         .refuse = dt_followers_refuse,
                                         .dismiss = dt_followers_dismiss,
                                         .give = dt_cluster_give,
                                         .wind_down = wind_down,
                                         .leave = dt_cluster_leave};

static bool join(dt_cluster *cluster, const dt_cluster_config *config) {
    *cluster = (dt_cluster){.hooks = methods,
                            .host = config->host,
                            .api = config->api,
                            .self = config->self,
                            .lease_ms = config->lease_ms,
                            .rebalance_after_ms = config->rebalance_after_ms};
    dt_store *store = config->store;
    int64_t asked_ms = dt_host_ms(config->host);
    if (store->sharing->review(store, &cluster->info) ||
        store->sharing->join(store, &cluster->self, config->lease_ms)) {
        return dt_complain("%s", store->message);
    }
    const char *caveat = store->sharing->caveat(store);
    if (caveat) {
        dt_log(DT_LOG_WARN, (dt_bytes){0}, "%s", caveat);
    }
    cluster->peers = dt_peers_create(&(dt_peers_config){
        .loop = config->loop,
        .secret = {(const char *)cluster->info.secret, sizeof cluster->info.secret},
        .node_id = cluster->self.id,
        // Shorter than the lease, so that callers are not still waiting when the world has moved.
        .silence_ms = config->lease_ms * 2 / 3,
        .accepted = dt_inbound_accept,
        .context = cluster});
    if (!cluster->peers) {
        return dt_complain("the links to other nodes could not be set up");
    }
    dt_cluster_note_lease(cluster, asked_ms);
    dt_host_set_hooks(config->host, &cluster->hooks);
    dt_log(DT_LOG_INFO, (dt_bytes){0}, "joined the cluster at %s", cluster->self.address);
    dt_host_as_interface(config->host)->is_upgrade_pending = cluster->info.is_upgrade_pending;
    if (cluster->info.is_upgrade_pending) {
        dt_log(DT_LOG_INFO, (dt_bytes){0},
               "the database keeps its old format until no older node holds a lease");
    }
    return true;
}

dt_cluster *dt_cluster_join(const dt_cluster_config *config) {
    dt_cluster *cluster = malloc(sizeof *cluster);
    if (cluster ? join(cluster, config) : dt_complain("memory ran out")) {
        return cluster;
    }
    free(cluster);
    return NULL;
}

dt_peer_acceptor *dt_cluster_acceptor(dt_cluster *cluster) {
    return dt_peers_acceptor(cluster->peers);
}

static void retry_jobs(dt_cluster *cluster, int64_t now_ms) {
    if (!cluster->retries.count || now_ms < cluster->next_retry_ms) {
        return;
    }
    dt_list due = cluster->retries;
    cluster->retries = (dt_list){0};
    for (dt_job *job; (job = dt_pop_job(&due));) {
        dt_host_submit(cluster->host, job);
    }
    cluster->needs_step = true;
}

int64_t dt_cluster_step(dt_cluster *cluster) {
    int64_t now_ms = dt_host_ms(cluster->host);
    cluster->needs_step = false;
    if (now_ms >= cluster->next_renewal_ms) {
        dt_cluster_renew(cluster, now_ms);
    }
    retry_jobs(cluster, now_ms);
    dt_replicas_load(cluster);
    int64_t peers_ms = dt_peers_step(cluster->peers);
    int64_t next_ms = cluster->next_renewal_ms;
    if (cluster->retries.count && cluster->next_retry_ms < next_ms) {
        next_ms = cluster->next_retry_ms;
    }
    if (dt_host_get_phase(cluster->host) == DT_HOST_RELEASING && cluster->inbounds.count &&
        cluster->goodbye_ends_ms < next_ms) {
        next_ms = cluster->goodbye_ends_ms;
    }
    if (cluster->needs_step || cluster->loading.count || next_ms <= now_ms) {
        return 0;
    }
    return peers_ms >= 0 && peers_ms < next_ms - now_ms ? peers_ms : next_ms - now_ms;
}

void dt_cluster_close(dt_cluster *cluster) {
    wind_down(&cluster->hooks);
    dt_peers_close(cluster->peers);
}

void dt_cluster_destroy(dt_cluster *cluster) {
    if (cluster) {
        dt_peers_destroy(cluster->peers);
        dt_table_free(&cluster->remotes, NULL);
        dt_table_free(&cluster->relays, NULL);
        dt_buffer_free(&cluster->scratch);
        free(cluster);
    }
}
