// The inside of the cluster, shared by its files.
#ifndef DT_SERVICE_CLUSTER_PARTS_H
#define DT_SERVICE_CLUSTER_PARTS_H

#include "cluster/cluster.h"
#include "cluster/peers.h"
#include "host/sharing.h"

// Another node that owns worlds which this one is asked for, and the link to it.
typedef struct dt_owner {
    dt_peer_user user;
    dt_link link;
    dt_cluster *cluster;
    dt_peer *peer;
    int64_t node_id;
    bool is_open;
    bool has_said_hello; // The first release does not.
    bool has_said_goodbye;
    dt_list remotes;
    dt_list relays; // Calls that it has not answered, oldest first.
} dt_owner;

typedef struct dt_replica dt_replica;

// A world that is known to be another node's.
typedef struct dt_remote {
    dt_node node;
    dt_link link;
    dt_owner *owner;
    dt_bytes id;
    dt_list waiting; // Jobs that came before the link was open.
    dt_replica *replica;
    int64_t used_ms;
} dt_remote;

struct dt_cluster {
    dt_cluster_hooks hooks;
    dt_host *host;
    dt_api *api;
    dt_peers *peers;
    dt_node_name self;
    int64_t lease_ms;
    int64_t rebalance_after_ms;
    dt_cluster_info info;
    bool is_info_stale; // The last review failed.
    int64_t next_renewal_ms;
    int64_t next_review_ms;
    bool is_renewing;
    bool is_evicted;
    bool is_balancing;
    dt_node_name heir; // The node that worlds were last given to.
    bool is_sweeping;
    bool is_stopping;
    bool needs_step; // Something was submitted to the host after its step.

    int64_t goodbye_ends_ms; // 0 until it has said goodbye.

    dt_list inbounds; // Those whose link is open.
    dt_list owners;
    dt_table remotes;
    dt_table relays; // By number.
    int64_t last_number;
    dt_list retries; // Jobs whose world is between owners.
    int64_t next_retry_ms;
    dt_list loading;   // Replicas with records to replay.
    dt_list unread;    // Those that wait for a turn at the store,
    size_t read_count; // and how many have one.
    dt_buffer scratch;
};

static inline dt_cluster *dt_cluster_of(dt_cluster_hooks *hooks) {
    return DT_CONTAINER(hooks, dt_cluster, hooks);
}

// lease.c

void dt_cluster_renew(dt_cluster *cluster, int64_t now_ms);
void dt_cluster_note_lease(dt_cluster *cluster, int64_t asked_ms);
void dt_cluster_leave(dt_cluster_hooks *hooks);
// Loads the world if it is nobody's or this node's, whatever was last known of its owner.
void dt_cluster_adopt(dt_cluster *cluster, dt_bytes id);

// balance.c

void dt_cluster_balance(dt_cluster *cluster);
void dt_cluster_give(dt_cluster_hooks *hooks, dt_bytes world_id, dt_lease lease);

// directory.c

void dt_cluster_list_worlds(dt_cluster_hooks *hooks, dt_world_listing *listing);

// remotes.c

dt_remote *dt_remote_find(const dt_cluster *cluster, dt_bytes id);
bool dt_remote_refer(dt_cluster_hooks *hooks, dt_bytes world_id, const dt_node_name *name);
bool dt_remote_take(dt_cluster_hooks *hooks, dt_job *job);
// What is known of its owner no longer holds. Jobs that have not run there are tried again.
void dt_remote_drop(dt_remote *remote, int close_code);
// Drops those that nobody has used for a while, or, when stopping, all.
void dt_remotes_sweep(dt_cluster *cluster, int64_t now_ms);
// For a job that has not run anywhere.
void dt_cluster_retry(dt_cluster *cluster, dt_job *job);
void dt_cluster_retry_all(dt_cluster *cluster, dt_list *jobs);

// relay.c

void dt_relay_send(dt_remote *remote, dt_job *job);
bool dt_relay_answer(dt_owner *owner, const dt_wire_message *message);
void dt_relay_abandon(const struct dt_relay *relay);
void dt_relays_abandon_polls(dt_owner *owner);
// The link is gone, and with it the outcomes.
void dt_relays_fail(dt_owner *owner);

// replica.c

void dt_replica_join(dt_remote *remote, dt_job *job);
void dt_replica_receive(dt_remote *remote, const dt_wire_message *message);
// Replays one replica's stored records for a slice of time.
void dt_replicas_load(dt_cluster *cluster);
void dt_replicas_visit(dt_cluster_hooks *hooks, dt_feed_visitor *visit, void *context);
bool dt_replica_is_wanted(const dt_replica *replica);
size_t dt_replica_subscriber_count(const dt_replica *replica);
void dt_replica_destroy(dt_replica *replica, int close_code);

// inbound.c and followers.c: the owner's side.

// A node that has dialled this one. It is freed once its link has ended and its jobs are done.
typedef struct dt_inbound {
    dt_peer_user user;
    dt_link link;
    dt_cluster *cluster;
    dt_peer *peer; // NULL once it has ended.
    dt_list polls;
    dt_list follows;
    size_t job_count;
} dt_inbound;

dt_peer_user *dt_inbound_accept(void *context, dt_peer *peer);
void dt_inbound_release(dt_inbound *inbound);
// Once every job that ran has been answered.
void dt_inbounds_say_goodbye(dt_cluster *cluster);

// For a FOLLOW or an UNFOLLOW. False if memory ran out.
bool dt_follower_ask(dt_inbound *inbound, const dt_wire_message *message);
void dt_follower_want_poses(dt_inbound *inbound, const dt_wire_message *message);
void dt_followers_drop(dt_inbound *inbound);
void dt_followers_publish(dt_list *followers, const dt_row *row, int64_t world_now);
void dt_followers_refuse(dt_list *followers, dt_bytes refusals);
void dt_followers_dismiss(dt_list *followers, int close_code);

#endif
