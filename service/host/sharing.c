// What the host does only for a cluster.
#include "host/parts.h"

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
    hooks->lease_ends_ms = DT_NEVER;
    DT_LIST_EACH (link, &host->worlds) {
        dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (!hosted->is_erase_posted) {
            dt_hosted_fail(hosted, "this node's lease could not be renewed in time");
        }
    }
}

void dt_host_cut_off(dt_host *host) {
    host->hooks->is_cut_off = true;
    DT_LIST_EACH (link, &host->unloaded) {
        dt_deliver_all(&DT_CONTAINER(link, dt_hosted_world, unloaded)->waiting,
                       DT_DELIVERY_UNAVAILABLE);
    }
}
