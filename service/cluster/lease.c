// This node's lease: renewing it, taking up the worlds of nodes whose lease has ended, and leaving.
#include "api/log.h"
#include "cluster/parts.h"

#include <stdlib.h>

// The last of these parts is not used, which allows for clocks that run at different rates.
enum { LEASE_PARTS = 6 };

typedef struct renewal {
    dt_chore chore;
    dt_cluster *cluster;
    int64_t asked_ms;
    dt_buffer orphans;
    bool has_terms;
    dt_cluster_terms terms;
} renewal;

// It counts from before the request was sent, so it ends here before it does in the database.
void dt_cluster_note_lease(dt_cluster *cluster, int64_t asked_ms) {
    cluster->partner.lease_ends_ms = asked_ms + cluster->lease_ms - cluster->lease_ms / LEASE_PARTS;
    cluster->partner.is_cut_off = false;
}

static void discard(dt_chore *chore) {
    dt_buffer_free(&((renewal *)chore)->orphans);
    free(chore);
}

// The lease holds even if the review fails, and the node goes on under the terms that it has.
static dt_store_status renew(dt_chore *chore, dt_store *store) {
    renewal *own = (renewal *)chore;
    dt_store_status status = store->methods->renew(store);
    status = status ? status : store->sharing->orphans(store, dt_store_collect_id, &own->orphans);
    own->has_terms = !status && !store->sharing->review(store, &own->terms);
    if (!own->has_terms) {
        memcpy(chore->message, store->message, sizeof chore->message);
    }
    return status;
}

static void take_terms(dt_cluster *cluster, const renewal *own) {
    if (!own->has_terms && !cluster->are_terms_unread) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "cannot read or upgrade the database's format: %s",
               own->chore.message);
    }
    cluster->are_terms_unread = !own->has_terms;
    if (!own->has_terms) {
        return;
    }
    dt_cluster_terms old = cluster->terms;
    cluster->terms = own->terms;
    cluster->host->interface.is_upgrade_pending = own->terms.is_upgrade_pending;
    if (old.is_upgrade_pending && !own->terms.is_upgrade_pending) {
        dt_log(DT_LOG_INFO, (dt_bytes){0}, "the database has been upgraded to format %d",
               DT_STORE_FORMAT_VERSION);
    }
    if (memcmp(old.secret, own->terms.secret, sizeof old.secret) != 0) {
        if (dt_peers_change_secret(cluster->peers)) {
            dt_log(DT_LOG_INFO, (dt_bytes){0}, "the links' secret has changed");
        } else {
            memcpy(cluster->terms.secret, old.secret, sizeof old.secret);
        }
    }
}

// Whichever node acquires it first has it, and the others learn who that is.
static void adopt(dt_cluster *cluster, dt_bytes id) {
    dt_host *host = cluster->host;
    dt_remote *remote = dt_remote_find(cluster, id);
    if (remote) {
        dt_remote_drop(remote, DT_CLOSE_RESTART);
    }
    if (!dt_seat_find(host, id) && (int64_t)host->seats.count < host->limits->worlds) {
        dt_seat_create(host, id);
    }
}

// Nothing will be loaded until the database is back, so nobody should wait for that.
static void cut_off(dt_cluster *cluster) {
    cluster->partner.is_cut_off = true;
    DT_LIST_EACH (link, &cluster->host->unloaded) {
        dt_deliver_all(&DT_CONTAINER(link, dt_seat, unloaded.link)->waiting,
                       DT_DELIVERY_UNAVAILABLE);
    }
}

static void renewed(dt_chore *chore) {
    renewal *own = (renewal *)chore;
    dt_cluster *cluster = own->cluster;
    dt_host *host = cluster->host;
    cluster->is_renewing = false;
    // If the lease lapsed meanwhile, a world may have been taken, whatever this renewal says.
    dt_host_check_lease(host);
    bool was_cut_off = cluster->partner.is_cut_off;
    if (chore->status) {
        dt_log(was_cut_off ? DT_LOG_DEBUG : DT_LOG_ERROR, (dt_bytes){0},
               "cannot renew this node's lease: %s", chore->message);
        cut_off(cluster);
    } else {
        dt_log(was_cut_off ? DT_LOG_INFO : DT_LOG_DEBUG, (dt_bytes){0},
               "renewed this node's lease");
        dt_cluster_note_lease(cluster, own->asked_ms);
        take_terms(cluster, own);
    }
    if (!chore->status && host->phase == DT_HOST_SERVING && !own->orphans.failed) {
        DT_EACH_ITEM (id, dt_buffer_bytes(&own->orphans)) {
            adopt(cluster, id);
        }
    }
    discard(chore);
}

void dt_cluster_renew(dt_cluster *cluster, int64_t now_ms) {
    cluster->next_renewal_ms = now_ms + cluster->lease_ms / LEASE_PARTS;
    bool is_due = !cluster->is_renewing && cluster->host->phase <= DT_HOST_DRAINING &&
                  !(cluster->is_stopping && cluster->partner.is_cut_off);
    renewal *own = is_due ? malloc(sizeof *own) : NULL;
    if (own) {
        *own = (renewal){.chore = {.work = renew, .finish = renewed, .discard = discard},
                         .cluster = cluster,
                         .asked_ms = now_ms};
        // Behind many loads it could come too late, and a lapse would start all of them again.
        own->chore.task.is_urgent = true;
        cluster->is_renewing = true;
        dt_chore_post(cluster->host, &own->chore);
    }
}

static dt_store_status leave(dt_chore *chore, dt_store *store) {
    (void)chore;
    return store->sharing->leave(store);
}

// If this fails, the lease runs out by itself.
void dt_cluster_leave(dt_partner *partner) {
    dt_visitors_say_goodbye(dt_cluster_of(partner));
    renewal *own = partner->is_cut_off ? NULL : malloc(sizeof *own);
    if (own) {
        *own = (renewal){.chore = {.work = leave, .finish = discard, .discard = discard}};
        dt_chore_post(dt_cluster_of(partner)->host, &own->chore);
    }
}
