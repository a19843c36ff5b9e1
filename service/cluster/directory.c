// The list of worlds, which only the store knows in full.
#include "cluster/parts.h"

typedef struct page {
    dt_store_task task;
    dt_cluster *cluster;
    dt_world_listing *listing; // NULL once it is done.
    dt_buffer ids;
    dt_buffer entries; // Without their ids.
} page;

static void release(dt_store_task *task) {
    page *own = (page *)task;
    if (own->listing) {
        own->listing->done(own->listing, false);
    }
    dt_buffer_free(&own->ids);
    dt_buffer_free(&own->entries);
}

static void keep(void *context, const dt_directory_entry *entry) {
    page *own = context;
    dt_items_add(&own->ids, entry->id);
    dt_buffer_add(&own->entries, entry, sizeof *entry);
}

static dt_store_status fetch(dt_store_task *task, dt_store *store) {
    page *own = (page *)task;
    return store->sharing->directory(store, own->listing->after, own->listing->limit,
                                     own->listing->needs_backlog, keep, own);
}

// Subscribers are counted for this node alone.
static void add_what_is_known(const dt_cluster *cluster, dt_world_summary *world) {
    const dt_feed *feed = dt_host_view(cluster->host, world->id).feed;
    const dt_remote *remote = dt_remote_find(cluster, world->id);
    if (feed) {
        world->now = dt_feed_now(feed);
        world->subscriber_count = dt_feed_subscriber_count(feed);
    } else if (remote && remote->replica) {
        world->subscriber_count = dt_replica_subscriber_count(remote->replica);
    }
}

static void fetched(dt_store_task *task) {
    page *own = (page *)task;
    dt_world_listing *listing = own->listing;
    if (!task->status && !own->ids.failed && !own->entries.failed) {
        const dt_directory_entry *entry = (const void *)own->entries.data;
        DT_EACH_ITEM (id, dt_buffer_bytes(&own->ids)) {
            dt_world_summary world = {id, entry->clock_ms, entry->object_count,
                                      .backlog = entry->backlog};
            add_what_is_known(own->cluster, &world);
            listing->visit(listing, &world);
            entry++;
        }
        own->listing = NULL;
        listing->done(listing, true);
    }
    dt_store_task_free(task);
}

void dt_cluster_list_worlds(dt_cluster_hooks *hooks, dt_world_listing *listing) {
    dt_cluster *cluster = dt_cluster_of(hooks);
    page plan = {.task = {.work = fetch, .finish = fetched, .release = release},
                 .cluster = cluster,
                 .listing = listing};
    if (hooks->is_cut_off || cluster->is_stopping ||
        !dt_store_task_post_copy(cluster->host, &plan.task, sizeof plan)) {
        listing->done(listing, false);
    }
}
