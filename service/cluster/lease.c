// This node's lease: renewing it, taking up the worlds of nodes whose lease has ended, and leaving.
#include "api/log.h"
#include "cluster/parts.h"

#include <sys/param.h>

enum {
    // The last of these parts is not used, which allows for clocks that run at different rates.
    LEASE_PARTS = 6,
    RENEWAL_MS_MAX = DT_EVICTION_MS / 4,
};

typedef struct renewal {
    dt_store_task task;
    dt_cluster *cluster;
    int64_t asked_ms;
    bool rejoins, reviews;
    dt_node_name self;
    int64_t lease_ms;
    dt_buffer orphans;
    bool has_info;
    dt_cluster_info info;
} renewal;

static int64_t usable_part(int64_t span_ms) {
    return span_ms - span_ms / LEASE_PARTS;
}

// Both count from before the request was sent, so they end here before they do in the database.
void dt_cluster_note_lease(dt_cluster *cluster, int64_t asked_ms) {
    cluster->hooks.lease_ends_ms = asked_ms + usable_part(cluster->lease_ms);
    cluster->hooks.vouched_until_ms =
        asked_ms + usable_part(MIN(cluster->lease_ms, DT_EVICTION_MS));
}

static void release(dt_store_task *task) {
    dt_buffer_free(&((renewal *)task)->orphans);
}

// The lease holds even if the review fails, and the node goes on with what it last read.
static dt_store_status renew(dt_store_task *task, dt_store *store) {
    renewal *own = (renewal *)task;
    dt_store_status status = own->rejoins ? store->sharing->join(store, &own->self, own->lease_ms)
                                          : store->methods->renew(store);
    status = status ? status : store->sharing->orphans(store, dt_store_collect_id, &own->orphans);
    own->has_info = !status && own->reviews && !store->sharing->review(store, &own->info);
    if (!own->has_info) {
        memcpy(task->message, store->message, sizeof task->message);
    }
    return status;
}

static void take_info(dt_cluster *cluster, const renewal *own) {
    if (!own->has_info && !cluster->is_info_stale) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "cannot read or upgrade the database's format: %s",
               own->task.message);
    }
    cluster->is_info_stale = !own->has_info;
    if (!own->has_info) {
        return;
    }
    dt_cluster_info old = cluster->info;
    cluster->info = own->info;
    dt_host_as_interface(cluster->host)->is_upgrade_pending = own->info.is_upgrade_pending;
    if (old.is_upgrade_pending && !own->info.is_upgrade_pending) {
        dt_log(DT_LOG_INFO, (dt_bytes){0}, "the database has been upgraded to format %d",
               DT_STORE_FORMAT_VERSION);
    }
    if (memcmp(old.secret, own->info.secret, sizeof old.secret) != 0) {
        if (dt_peers_change_secret(cluster->peers)) {
            dt_log(DT_LOG_INFO, (dt_bytes){0}, "the links' secret has changed");
        } else {
            memcpy(cluster->info.secret, old.secret, sizeof old.secret);
        }
    }
}

// Whichever node acquires it first has it, and the others learn who that is.
void dt_cluster_adopt(dt_cluster *cluster, dt_bytes id) {
    if (dt_host_get_phase(cluster->host) != DT_HOST_SERVING) {
        return;
    }
    dt_remote *remote = dt_remote_find(cluster, id);
    if (remote) {
        dt_remote_drop(remote, DT_CLOSE_RESTART);
    }
    dt_host_adopt(cluster->host, id);
    cluster->needs_step = true;
}

typedef struct sweeping {
    dt_store_task task;
    dt_cluster *cluster;
    bool more;
    dt_backlog worst;
    dt_buffer unknown; // The ids of worlds that must be loaded for their backlog to be known.
} sweeping;

static void release_sweeping(dt_store_task *task) {
    dt_buffer_free(&((sweeping *)task)->unknown);
}

static dt_store_status sweep(dt_store_task *task, dt_store *store) {
    sweeping *own = (sweeping *)task;
    dt_store_status status = store->sharing->sweep(store, &own->more);
    return status || own->more ? status
                               : store->sharing->survey_backlogs(
                                     store, &own->worst, dt_store_collect_id, &own->unknown);
}

static void take_survey(const sweeping *own) {
    own->cluster->hooks.worst_backlog = own->worst;
    DT_EACH_ITEM (id, dt_buffer_bytes(&own->unknown)) {
        if (dt_host_has_room_to_spare(own->task.host)) {
            dt_cluster_adopt(own->cluster, id);
        }
    }
}

static void swept(dt_store_task *task) {
    sweeping *own = (sweeping *)task;
    bool goes_on = !task->status && dt_host_get_phase(task->host) == DT_HOST_SERVING;
    if (goes_on && own->more) {
        dt_store_task_post(task->host, task);
        return;
    }
    if (goes_on) {
        take_survey(own);
    }
    own->cluster->is_sweeping = false;
    dt_store_task_free(task);
}

// Any node finishes any deletion, so a crash leaves no rows behind for good.
static void start_sweeping(dt_cluster *cluster) {
    sweeping plan = {.task = {.work = sweep, .finish = swept, .release = release_sweeping},
                     .cluster = cluster};
    cluster->is_sweeping =
        cluster->is_sweeping || dt_store_task_post_copy(cluster->host, &plan.task, sizeof plan);
}

static void renewed(dt_store_task *task) {
    renewal *own = (renewal *)task;
    dt_cluster *cluster = own->cluster;
    dt_host *host = cluster->host;
    bool was_cut_off = cluster->hooks.is_cut_off;
    cluster->is_renewing = false;
    cluster->is_evicted = task->status == DT_STORE_FENCED || (own->rejoins && task->status);
    if (task->status == DT_STORE_FENCED) {
        cluster->hooks.lease_ends_ms = 0;
    }
    // If the lease lapsed meanwhile, a world may have been taken, whatever this renewal says.
    dt_host_check_lease(host);
    if (task->status) {
        dt_log(was_cut_off ? DT_LOG_DEBUG : DT_LOG_ERROR, (dt_bytes){0},
               "cannot renew this node's lease: %s", task->message);
    } else {
        if (own->reviews || cluster->hooks.is_cut_off) {
            dt_log(cluster->hooks.is_cut_off ? DT_LOG_INFO : DT_LOG_DEBUG, (dt_bytes){0},
                   "renewed this node's lease");
        }
        dt_cluster_note_lease(cluster, own->asked_ms);
    }
    dt_host_note_renewal(host, task->status != DT_STORE_OK);
    if (!task->status && own->reviews) {
        take_info(cluster, own);
    }
    if (!task->status && dt_host_get_phase(host) == DT_HOST_SERVING && !own->orphans.failed) {
        DT_EACH_ITEM (id, dt_buffer_bytes(&own->orphans)) {
            dt_cluster_adopt(cluster, id);
        }
        if (own->reviews) {
            start_sweeping(cluster);
            dt_cluster_balance(cluster);
        }
    }
    dt_store_task_free(task);
}

void dt_cluster_renew(dt_cluster *cluster, int64_t now_ms) {
    cluster->next_renewal_ms = now_ms + MIN(cluster->lease_ms / LEASE_PARTS, RENEWAL_MS_MAX);
    if (cluster->is_renewing || dt_host_get_phase(cluster->host) > DT_HOST_DRAINING ||
        (cluster->is_stopping && cluster->hooks.is_cut_off)) {
        return;
    }
    renewal plan = {.task = {.work = renew, .finish = renewed, .release = release},
                    .cluster = cluster,
                    .asked_ms = now_ms,
                    .rejoins = cluster->is_evicted,
                    .reviews = now_ms >= cluster->next_review_ms,
                    .self = cluster->self,
                    .lease_ms = cluster->lease_ms};
    // Behind many loads it could come too late, and a lapse would start all of them again.
    plan.task.base.is_urgent = true;
    cluster->is_renewing = dt_store_task_post_copy(cluster->host, &plan.task, sizeof plan);
    if (plan.reviews) {
        cluster->next_review_ms = now_ms + cluster->lease_ms / LEASE_PARTS;
        dt_remotes_sweep(cluster, now_ms);
    }
}

static dt_store_status leave(dt_store_task *task, dt_store *store) {
    (void)task;
    return store->sharing->leave(store);
}

// If this fails, the lease runs out by itself.
void dt_cluster_leave(dt_cluster_hooks *hooks) {
    dt_inbounds_say_goodbye(dt_cluster_of(hooks));
    if (!hooks->is_cut_off) {
        dt_store_task plan = {.work = leave, .finish = dt_store_task_free};
        dt_store_task_post_copy(dt_cluster_of(hooks)->host, &plan, sizeof plan);
    }
}
