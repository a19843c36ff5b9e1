// What the host does only for a cluster.
#include "host/parts.h"

// A larger world might not be loaded while its handover is fresh.
enum { MOVED_BYTES_MAX = 16 * 1024 * 1024 };

void dt_host_set_hooks(dt_host *host, dt_cluster_hooks *hooks) {
    host->hooks = hooks;
}

dt_hosted_view dt_host_view(const dt_host *host, dt_bytes id) {
    dt_hosted_world *hosted = dt_hosted_find(host, id);
    if (!hosted) {
        return (dt_hosted_view){0};
    }
    return (dt_hosted_view){.id = hosted->id,
                            .followers = &hosted->followers,
                            .feed = hosted->state == DT_HOSTED_READY ? hosted->feed : NULL,
                            .world = hosted->state == DT_HOSTED_READY ? hosted->world : NULL,
                            .lease = hosted->lease,
                            .head = hosted->durable_head,
                            .checkpoint = hosted->durable_checkpoint};
}

void dt_host_adopt(dt_host *host, dt_bytes id) {
    if (!dt_hosted_find(host, id) && (int64_t)host->worlds.count < host->limits->worlds) {
        dt_hosted_create(host, id);
    }
}

bool dt_host_has_room_to_spare(const dt_host *host) {
    return 2 * (int64_t)host->worlds.count < host->limits->worlds;
}

void dt_host_check_lease(dt_host *host) {
    dt_cluster_hooks *hooks = host->hooks;
    if (!dt_host_lease_has_lapsed(host)) {
        return;
    }
    hooks->is_cut_off = true;
    host->has_doubted = false;
    hooks->lease_ends_ms = DT_NEVER;
    DT_LIST_EACH (link, &host->worlds) {
        dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (!hosted->is_erase_posted) {
            dt_hosted_fail(hosted, "this node's lease could not be renewed in time");
        }
    }
}

void dt_host_note_renewal(dt_host *host, bool has_failed) {
    host->hooks->is_cut_off = has_failed;
    for (dt_link *link = host->unloaded.first; link && has_failed; link = link->next) {
        dt_deliver_all(&DT_CONTAINER(link, dt_hosted_world, unloaded)->waiting,
                       DT_DELIVERY_UNAVAILABLE);
    }
    for (dt_link *link = host->worlds.first; link && host->has_doubted; link = link->next) {
        dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (hosted->is_parked) {
            dt_enlist(&host->busy, &hosted->busy);
        }
    }
    host->has_doubted = false;
}

static bool is_served(const dt_hosted_world *hosted) {
    return hosted->state == DT_HOSTED_READY && hosted->is_stored && !hosted->leaving;
}

size_t dt_host_count_served(const dt_host *host) {
    size_t count = 0;
    DT_LIST_EACH (link, &host->worlds) {
        count += is_served(DT_CONTAINER(link, dt_hosted_world, link));
    }
    return count;
}

// A node of the last release could not load a handover.
static bool can_leave(const dt_hosted_world *hosted) {
    const dt_host *host = hosted->host;
    return is_served(hosted) && !hosted->is_held && !host->interface.is_upgrade_pending &&
           !dt_host_is_cut_off(host) && dt_world_weight(hosted->world) <= MOVED_BYTES_MAX;
}

static bool needs_handover(const dt_hosted_world *hosted) {
    return dt_world_needs_handover(hosted->world, dt_hosted_now(hosted));
}

static void start_leaving(dt_hosted_world *hosted, bool is_gift) {
    hosted->leaving = DT_LEAVING_ASKED;
    hosted->is_gift = is_gift;
    dt_enlist(&hosted->host->dirty, &hosted->dirty);
}

// Those that nobody is playing in go first, and of each sort those that have been here longest.
void dt_host_give_worlds(dt_host *host, size_t count) {
    for (int is_played = false; is_played <= true; is_played++) {
        for (dt_link *link = host->worlds.first; link && count; link = link->next) {
            dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
            if (can_leave(hosted) && needs_handover(hosted) == is_played) {
                start_leaving(hosted, true);
                count--;
            }
        }
    }
}

bool dt_host_has_worlds_leaving(const dt_host *host) {
    DT_LIST_EACH (link, &host->worlds) {
        if (DT_CONTAINER(link, dt_hosted_world, link)->leaving) {
            return true;
        }
    }
    return false;
}

void dt_host_hand_all_over(dt_host *host) {
    DT_LIST_EACH (link, &host->worlds) {
        dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (can_leave(hosted) && needs_handover(hosted)) {
            start_leaving(hosted, false);
        }
    }
}

// At a stop it stays until the node's lease ends, which frees all of its worlds at once.
void dt_hosted_depart(dt_hosted_world *hosted) {
    dt_cluster_hooks *hooks = hosted->host->hooks;
    if (hosted->is_gift) {
        hooks->give(hooks, hosted->id, hosted->lease);
        dt_hosted_close(hosted, DT_CLOSE_RESTART);
    }
}
