// All that the host and the cluster know of each other, where several nodes share a store.
#ifndef DT_SERVICE_HOST_SHARING_H
#define DT_SERVICE_HOST_SHARING_H

#include "host/fetch.h"
#include "host/store_task.h"

// How long one world, or one step's share of long work, may hold the loop.
enum { DT_SLICE_US = 250 };

typedef void dt_feed_visitor(void *context, dt_bytes world_id, dt_feed *feed);

typedef struct dt_cluster_hooks dt_cluster_hooks;
struct dt_cluster_hooks {
    // Takes the job if its world is known to be another node's.
    bool (*take)(dt_cluster_hooks *hooks, dt_job *job);
    // The store has named another node as the world's owner. False if memory ran out.
    bool (*refer)(dt_cluster_hooks *hooks, dt_bytes world_id, const dt_node_name *owner);
    void (*abandon)(const struct dt_relay *relay);
    void (*list_worlds)(dt_cluster_hooks *hooks, dt_world_listing *listing);
    void (*each_replica)(dt_cluster_hooks *hooks, dt_feed_visitor *visit, void *context);
    // For the followers of a world that has any: a durable row, refusals, and the world's end.
    void (*publish)(dt_list *followers, const dt_row *row, int64_t world_now);
    void (*refuse)(dt_list *followers, dt_bytes refusals);
    void (*dismiss)(dt_list *followers, int close_code);
    // The host has let go of a world that it was asked to give away.
    void (*give)(dt_cluster_hooks *hooks, dt_bytes world_id, dt_lease lease);
    // While the host stops: whether every job that it took has been delivered,
    bool (*wind_down)(dt_cluster_hooks *hooks);
    // and then the end of this node's lease.
    void (*leave)(dt_cluster_hooks *hooks);

    int64_t vouched_until_ms; // Until then no other node can have one of the worlds.
    int64_t lease_ends_ms;    // From then on the worlds are given up, since another may have.
    bool is_cut_off;          // The last renewal failed.
    dt_backlog worst_backlog; // The largest count and the oldest time, as the store last gave them.
};

// A world of this node's, as far as it is durable. Zero if the node has no such world.
typedef struct dt_hosted_view {
    dt_bytes id;           // This and the list last until the followers are dismissed.
    dt_list *followers;    // The cluster's to fill.
    dt_feed *feed;         // NULL unless it is being served,
    const dt_world *world; // and likewise. This may be ahead of what is durable.
    dt_lease lease;
    int64_t head, checkpoint;
} dt_hosted_view;

// Before the first step.
void dt_host_set_hooks(dt_host *host, dt_cluster_hooks *hooks);
uint64_t dt_host_hash(const dt_host *host, dt_bytes id);
dt_hosted_view dt_host_view(const dt_host *host, dt_bytes id);
// Loads the world, if the node lacks it and has room.
void dt_host_adopt(dt_host *host, dt_bytes id);
// Whether under half of the worlds that it may have are loaded.
bool dt_host_has_room_to_spare(const dt_host *host);
// Gives up every world if the node's lease may have run out. Not for a world's callbacks.
void dt_host_check_lease(dt_host *host);
// After a renewal, lets the jobs that waited for it go on. If it failed, they are turned away, and
// so are those that wait for a load to start.
void dt_host_note_renewal(dt_host *host, bool has_failed);
// How many worlds it is serving.
size_t dt_host_count_served(const dt_host *host);
// Has up to `count` worlds leave for another node, with their poses and runs.
void dt_host_give_worlds(dt_host *host, size_t count);
bool dt_host_has_worlds_leaving(const dt_host *host);

void dt_host_submit(dt_host *host, dt_job *job);
void dt_deliver(dt_job *job, dt_delivery delivery, dt_feed *feed);
void dt_deliver_all(dt_list *jobs, dt_delivery delivery);

// For replicas as for the host's own worlds. False if memory ran out; discard both even then.
bool dt_host_create_world(dt_host *host, int64_t (*clock)(void *context), void *context,
                          dt_world **world, dt_feed **feed);
// Frees the world, over the next steps if it is large. Takes NULL.
void dt_host_discard_world(dt_host *host, dt_world *world);
// Records of this size go to a feed.
void dt_host_note_history(dt_host *host, size_t bytes);
// There is a subscriber, so the fan-out needs its sweep.
void dt_host_want_sweep(dt_host *host);

static inline dt_job *dt_pop_job(dt_list *jobs) {
    dt_link *link = dt_list_pop(jobs);
    return link ? DT_CONTAINER(link, dt_job, link) : NULL;
}

// These three are for a link that is in this list or in none.
static inline bool dt_is_listed(const dt_list *list, const dt_link *link) {
    return link->previous || list->first == link;
}

static inline void dt_enlist(dt_list *list, dt_link *link) {
    if (!dt_is_listed(list, link)) {
        dt_list_append(list, link);
    }
}

static inline void dt_delist(dt_list *list, dt_link *link) {
    if (dt_is_listed(list, link)) {
        dt_list_remove(list, link);
    }
}

#endif
