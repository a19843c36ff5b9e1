// Spreading the worlds: the node with the most gives some to the one with the fewest.
#include "api/log.h"
#include "cluster/parts.h"

#include <sys/param.h>

enum { GAP_MIN = 4, GAPS_PER_COUNT = 5, GIFTS_AT_ONCE = 32 };

typedef struct counting {
    dt_store_task task;
    dt_cluster *cluster;
    int64_t membership_ms;
    size_t served_count;
    dt_census census;
    dt_buffer own_ids;
} counting;

static void release(dt_store_task *task) {
    dt_buffer_free(&((counting *)task)->own_ids);
}

// A gift, or a failure to give or release, can leave a world that is this node's and not loaded.
static dt_store_status count(dt_store_task *task, dt_store *store) {
    counting *own = (counting *)task;
    dt_store_status status = store->sharing->take_census(store, own->membership_ms, &own->census);
    return status || own->census.own_count <= (int64_t)own->served_count
               ? status
               : store->sharing->own_worlds(store, dt_store_collect_id, &own->own_ids);
}

// Every move narrows a gap, and a small one is left alone, so no world goes back and forth.
static int64_t count_gifts(const dt_census *census) {
    int64_t gap = census->own_count - census->least_count;
    bool is_wide = gap >= GAP_MIN && gap * GAPS_PER_COUNT > census->own_count;
    return census->has_most && census->emptiest.id && is_wide ? MIN(gap / 2, GIFTS_AT_ONCE) : 0;
}

static void counted(dt_store_task *task) {
    counting *own = (counting *)task;
    dt_cluster *cluster = own->cluster;
    cluster->is_balancing = false;
    if (!task->status && !own->own_ids.failed && dt_host_get_phase(task->host) == DT_HOST_SERVING) {
        DT_EACH_ITEM (id, dt_buffer_bytes(&own->own_ids)) {
            dt_cluster_adopt(cluster, id);
        }
        if (cluster->rebalance_after_ms) {
            cluster->heir = own->census.emptiest;
            dt_host_give_worlds(task->host, (size_t)count_gifts(&own->census));
        }
    }
    dt_store_task_free(task);
}

// Worlds that are still on their way out would make the count wrong.
void dt_cluster_balance(dt_cluster *cluster) {
    if (!cluster->is_balancing && !dt_host_has_worlds_leaving(cluster->host)) {
        counting plan = {.task = {.work = count, .finish = counted, .release = release},
                         .cluster = cluster,
                         .membership_ms = cluster->rebalance_after_ms,
                         .served_count = dt_host_count_served(cluster->host)};
        cluster->is_balancing = dt_store_task_post_copy(cluster->host, &plan.task, sizeof plan);
    }
}

typedef struct gift {
    dt_store_task task;
    dt_cluster *cluster;
    dt_lease lease;
    dt_node_name heir;
    dt_id world;
} gift;

static dt_store_status give(dt_store_task *task, dt_store *store) {
    return store->sharing->give(store, ((gift *)task)->lease, ((gift *)task)->heir.id);
}

// The heir would find it at its next census. Telling it is quicker.
static void given(dt_store_task *task) {
    gift *own = (gift *)task;
    dt_bytes id = dt_id_bytes(&own->world);
    if (!task->status) {
        dt_log(DT_LOG_INFO, id, "given to %s", own->heir.address);
        dt_remote_refer(&own->cluster->hooks, id, &own->heir);
        const dt_remote *remote = dt_remote_find(own->cluster, id);
        dt_peer_send(remote ? remote->owner->peer : NULL,
                     &(dt_wire_message){.kind = DT_SAY_ADOPT, .world = id});
    }
    dt_store_task_free(task);
}

void dt_cluster_give(dt_cluster_hooks *hooks, dt_bytes world_id, dt_lease lease) {
    dt_cluster *cluster = dt_cluster_of(hooks);
    gift plan = {{.work = give, .finish = given}, cluster, lease, cluster->heir};
    dt_id_set(&plan.world, world_id);
    dt_store_task_post_copy(cluster->host, &plan.task, sizeof plan);
}
