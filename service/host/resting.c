// The worlds that are not loaded, where the store is this process's alone. Knowing them, the host
// lists them, and turns away unknown ids, without asking the store.
#include "host/parts.h"

#include <stdlib.h>

bool dt_host_unloads(const dt_host *host) {
    return host->limits->idle_unload_ms && !host->store->never_blocks;
}

bool dt_hosted_can_rest(const dt_hosted_world *hosted, dt_rest *rest) {
    const dt_world *world = hosted->world;
    dt_world_view view = dt_world_describe(world);
    *rest = (dt_rest){view.object_count, dt_world_backlog(world, dt_hosted_now(hosted)),
                      view.settings->clock == DT_CLOCK_MANUAL};
    return dt_world_exists(world) && !view.settings->expire_after_ms && !view.run_count &&
           !view.heartbeat_count && (!view.timer_count || rest->is_manual);
}

dt_resting *dt_resting_find(const dt_host *host, dt_bytes id) {
    return DT_TABLE_FIND(&host->resting_by_id, dt_host_hash(host, id), id, dt_resting, node, id);
}

bool dt_resting_add(dt_host *host, dt_bytes id, dt_rest rest, int64_t now, int64_t down_ms) {
    dt_resting *resting = malloc(sizeof *resting + id.size);
    if (!resting) {
        return false;
    }
    char *space = (char *)(resting + 1);
    *resting = (dt_resting){.id = dt_bytes_place(&space, id),
                            .rest = rest,
                            .clock_ms = rest.is_manual ? now : now - dt_host_ms(host),
                            .down_ms = down_ms};
    if (!dt_table_insert(&host->resting_by_id, &resting->node, dt_host_hash(host, id))) {
        free(resting);
        return false;
    }
    dt_list_append(&host->resting, &resting->link);
    return true;
}

void dt_resting_remove(dt_host *host, dt_resting *resting) {
    if (resting) {
        dt_table_remove(&host->resting_by_id, &resting->node);
        dt_list_remove(&host->resting, &resting->link);
        free(resting);
    }
}

void dt_resting_list(const dt_host *host, dt_world_listing *listing) {
    int64_t now_ms = dt_host_ms(host);
    DT_LIST_EACH (link, &host->resting) {
        const dt_resting *each = DT_CONTAINER(link, dt_resting, link);
        int64_t now = each->clock_ms + (each->rest.is_manual ? 0 : now_ms);
        listing->visit(listing, &(dt_world_summary){each->id, now, each->rest.object_count,
                                                    .backlog = each->rest.backlog});
    }
}
