// A copy of another node's world, for this node's subscribers. It is read from the store up to the
// row that the owner names, and the owner sends each row after that, once, however many subscribe.
#include "api/log.h"
#include "cluster/parts.h"
#include "core/vicinity.h"
#include "host/rows.h"

#include <stdlib.h>

// Flushes wait behind these.
enum { READS_AT_ONCE = 4 };
enum { RECORDS_AT_ONCE = 256 };

typedef struct reading {
    dt_store_task task;
    dt_cluster *cluster;
    dt_replica *replica;
    bool is_counted; // In the cluster's `read_count`.
    dt_fetch fetch;
} reading;

struct dt_replica {
    dt_remote *remote;
    dt_cluster *cluster;
    int64_t number; // Tells this spell of following from the messages of an earlier one.
    dt_world *world;
    dt_feed *feed;
    reading *reading;
    dt_link loading, unread;
    bool is_live;
    int64_t head;
    int64_t clock_offset_ms;
    dt_pieces pieces;
    dt_buffer arrived;   // Records from the owner that wait for the reading, or for those before:
    dt_buffer replaying; // these,
    dt_bytes unreplayed; // of which this much is left.
    // A joiner must see all that was acknowledged before it asked, so it waits for the answer to a
    // FOLLOW that was sent after it came.
    dt_list unasked, asked, answered;
};

static int64_t replica_clock(void *context) {
    const dt_replica *replica = context;
    return dt_world_settings(replica->world)->clock == DT_CLOCK_MANUAL
               ? dt_world_now(replica->world)
               : dt_host_ms(replica->cluster->host) + replica->clock_offset_ms;
}

static void say(const dt_replica *replica, dt_wire_kind kind) {
    const dt_remote *remote = replica->remote;
    dt_peer_send(remote->owner->peer,
                 &(dt_wire_message){.kind = kind, .number = replica->number, .world = remote->id});
}

static void release(dt_store_task *task) {
    reading *own = (reading *)task;
    own->cluster->read_count -= own->is_counted;
    dt_fetch_free(&own->fetch);
}

static void end_reading(dt_replica *replica) {
    dt_delist(&replica->cluster->loading, &replica->loading);
    dt_delist(&replica->cluster->unread, &replica->unread);
    if (replica->reading) {
        dt_store_task_abandon(&replica->reading->task);
    }
    replica->reading = NULL;
}

void dt_replica_destroy(dt_replica *replica, int close_code) {
    dt_cluster *cluster = replica->cluster;
    replica->remote->replica = NULL;
    say(replica, DT_SAY_UNFOLLOW);
    end_reading(replica);
    dt_feed_destroy(replica->feed, close_code);
    dt_host_discard_world(cluster->host, replica->world);
    dt_cluster_retry_all(cluster, &replica->answered);
    dt_cluster_retry_all(cluster, &replica->asked);
    dt_cluster_retry_all(cluster, &replica->unasked);
    dt_buffer_free(&replica->pieces.joined);
    dt_buffer_free(&replica->arrived);
    dt_buffer_free(&replica->replaying);
    free(replica);
}

static void give_up(dt_replica *replica, const char *cause) {
    dt_log(DT_LOG_WARN, replica->remote->id, "cannot follow it: %s", cause);
    dt_remote_drop(replica->remote, DT_CLOSE_RESTART);
}

static void ask(dt_replica *replica) {
    if (!replica->asked.count && replica->unasked.count) {
        replica->asked = replica->unasked;
        replica->unasked = (dt_list){0};
        say(replica, DT_SAY_FOLLOW);
    }
}

static dt_replica *create(dt_remote *remote) {
    dt_cluster *cluster = remote->owner->cluster;
    dt_replica *replica = remote->replica = calloc(1, sizeof *replica);
    if (!replica) {
        return NULL;
    }
    replica->remote = remote;
    replica->cluster = cluster;
    replica->number = ++cluster->last_number;
    if (!dt_host_create_world(cluster->host, replica_clock, replica, &replica->world,
                              &replica->feed)) {
        dt_replica_destroy(replica, DT_CLOSE_RESTART);
        return NULL;
    }
    dt_world_be_replica(replica->world, false);
    return replica;
}

void dt_replica_join(dt_remote *remote, dt_job *job) {
    dt_replica *replica = remote->replica ? remote->replica : create(remote);
    if (replica) {
        dt_list_append(&replica->unasked, &job->link);
        ask(replica);
    } else {
        dt_deliver(job, DT_DELIVERY_UNAVAILABLE, NULL);
    }
}

static void admit_joiners(dt_replica *replica) {
    for (dt_job *job; replica->is_live && !replica->replaying.size && !replica->arrived.size &&
                      (job = dt_pop_job(&replica->answered));) {
        job->run(job, &(dt_turn){.world = replica->world, .feed = replica->feed});
        dt_host_want_sweep(replica->cluster->host);
        dt_deliver(job, DT_DELIVERY_DURABLE, replica->feed);
        if (dt_feed_wants_poses(replica->feed)) {
            say(replica, DT_SAY_WANT_POSES);
        }
        replica->cluster->needs_step = true;
    }
}

// The feed gets whole rows, so that it knows where transactions end.
static bool replay_slice(dt_replica *replica) {
    dt_host *host = replica->cluster->host;
    int64_t until_us = dt_host_us(host) + DT_SLICE_US;
    for (size_t count = 1; replica->unreplayed.size; count++) {
        if (count % RECORDS_AT_ONCE == 0 && dt_host_us(host) >= until_us) {
            dt_feed_set_unsettled(replica->feed, true);
            return true;
        }
        if (!dt_world_replay(replica->world, &replica->unreplayed)) {
            return false;
        }
    }
    dt_host_note_history(host, replica->replaying.size);
    dt_feed_set_unsettled(replica->feed, false);
    bool is_fed = dt_feed_append(replica->feed, dt_buffer_bytes(&replica->replaying));
    dt_buffer_free(&replica->replaying);
    replica->cluster->needs_step = true;
    dt_feed_end_revoked(replica->feed, replica->world, dt_world_stats(replica->world)->revocations);
    return is_fed;
}

static void catch_up(dt_replica *replica) {
    if (!replica->replaying.size) {
        replica->replaying = replica->arrived;
        replica->unreplayed = dt_buffer_bytes(&replica->replaying);
        replica->arrived = (dt_buffer){0};
    }
    if (!replay_slice(replica)) {
        give_up(replica, "a row cannot be replayed");
    } else if (replica->replaying.size || replica->arrived.size) {
        dt_enlist(&replica->cluster->loading, &replica->loading);
    } else {
        admit_joiners(replica);
    }
}

static void go_live(dt_replica *replica) {
    end_reading(replica);
    dt_world_be_replica(replica->world, true);
    dt_feed_open(replica->feed, dt_world_cursor(replica->world));
    replica->is_live = true;
    catch_up(replica);
}

static dt_store_status read_rows(dt_store_task *task, dt_store *store) {
    return dt_fetch_rows(&((reading *)task)->fetch, store);
}

// The owner may have trimmed the log meanwhile. The next try starts from its newer checkpoint.
static void rows_read(dt_store_task *task) {
    reading *own = (reading *)task;
    own->is_counted = false;
    own->cluster->read_count--;
    if (task->status) {
        give_up(own->replica, task->message);
    } else {
        dt_host_note_history(task->host, own->fetch.read_bytes);
        dt_enlist(&own->replica->cluster->loading, &own->replica->loading);
    }
}

static void post_readings(dt_cluster *cluster) {
    while (cluster->unread.first && cluster->read_count < READS_AT_ONCE) {
        dt_replica *replica = DT_CONTAINER(cluster->unread.first, dt_replica, unread);
        dt_delist(&cluster->unread, &replica->unread);
        replica->reading->is_counted = true;
        cluster->read_count++;
        dt_store_task_post(cluster->host, &replica->reading->task);
    }
}

static void want_rows(dt_replica *replica) {
    dt_enlist(&replica->cluster->unread, &replica->unread);
    post_readings(replica->cluster);
}

void dt_replicas_load(dt_cluster *cluster) {
    post_readings(cluster);
    if (!cluster->loading.first) {
        return;
    }
    dt_replica *replica = DT_CONTAINER(cluster->loading.first, dt_replica, loading);
    dt_delist(&cluster->loading, &replica->loading);
    if (replica->is_live) {
        catch_up(replica);
        return;
    }
    int64_t until_us = dt_host_us(cluster->host) + DT_SLICE_US;
    dt_fetch_state state = dt_fetch_replay(&replica->reading->fetch, replica->world, replica->feed,
                                           cluster->host, until_us);
    if (state == DT_FETCH_HAS_RECORDS) {
        dt_enlist(&cluster->loading, &replica->loading);
    } else if (state == DT_FETCH_NEEDS_ROWS) {
        want_rows(replica);
    } else if (state == DT_FETCH_WHOLE) {
        go_live(replica);
    } else {
        give_up(replica, "its log cannot be replayed");
    }
}

static void start_reading(dt_replica *replica, const dt_wire_message *message) {
    if (!(replica->reading = malloc(sizeof *replica->reading))) {
        give_up(replica, "memory ran out");
        return;
    }
    *replica->reading =
        (reading){.task = {.work = read_rows, .finish = rows_read, .release = release},
                  .cluster = replica->cluster,
                  .replica = replica,
                  .fetch = {.acquired = {.lease = {message->key, message->epoch},
                                         .head = message->head,
                                         .checkpoint = message->checkpoint}}};
    replica->head = message->head;
    want_rows(replica);
}

static void hear_following(dt_replica *replica, const dt_wire_message *message) {
    for (dt_link *link; (link = dt_list_pop(&replica->asked));) {
        dt_list_append(&replica->answered, link);
    }
    ask(replica);
    if (!replica->head) {
        start_reading(replica, message);
    } else if (message->head != replica->head) {
        give_up(replica, "its owner has loaded it anew");
    } else {
        admit_joiners(replica);
    }
}

static void hear_row(dt_replica *replica, const dt_wire_message *message) {
    dt_row_unpack(message->body, &replica->pieces, &replica->arrived);
    if (message->head != ++replica->head || replica->arrived.failed) {
        give_up(replica, "a row cannot be replayed");
    } else if (replica->is_live && !dt_is_listed(&replica->cluster->loading, &replica->loading)) {
        catch_up(replica);
    }
}

static void hear_poses(dt_replica *replica, const dt_wire_message *message) {
    if (dt_world_read_poses(replica->world, message->body, message->status != 0)) {
        dt_feed_look_again(replica->feed);
        replica->cluster->needs_step = true;
    } else {
        give_up(replica, "memory ran out");
    }
}

void dt_replica_receive(dt_remote *remote, const dt_wire_message *message) {
    dt_replica *replica = remote->replica;
    if (message->number != replica->number) {
        return;
    }
    // Every message is late by its journey, so the one that says the most is nearest the truth.
    int64_t offset_ms = message->now - dt_host_ms(replica->cluster->host);
    if (!replica->head || (message->now && offset_ms > replica->clock_offset_ms)) {
        replica->clock_offset_ms = offset_ms;
    }
    if (message->kind == DT_SAY_FOLLOWING) {
        hear_following(replica, message);
    } else if (message->kind == DT_SAY_ROW) {
        hear_row(replica, message);
    } else if (message->kind == DT_SAY_REFUSALS && replica->is_live) {
        dt_publish_refusals(replica->feed, message->body);
    } else if (message->kind == DT_SAY_POSES && replica->is_live) {
        hear_poses(replica, message);
    } else if (message->kind == DT_SAY_GONE) {
        bool is_deleted = message->status == DT_CLOSE_WORLD_DELETED;
        dt_remote_drop(remote, is_deleted ? DT_CLOSE_WORLD_DELETED : DT_CLOSE_RESTART);
    }
}

void dt_replicas_visit(dt_cluster_hooks *hooks, dt_feed_visitor *visit, void *context) {
    DT_LIST_EACH (owner_link, &dt_cluster_of(hooks)->owners) {
        DT_LIST_EACH (link, &DT_CONTAINER(owner_link, dt_owner, link)->remotes) {
            const dt_remote *remote = DT_CONTAINER(link, dt_remote, link);
            if (remote->replica) {
                visit(context, remote->id, remote->replica->feed);
            }
        }
    }
}

size_t dt_replica_subscriber_count(const dt_replica *replica) {
    return dt_feed_subscriber_count(replica->feed);
}

bool dt_replica_is_wanted(const dt_replica *replica) {
    return dt_replica_subscriber_count(replica) || replica->unasked.count || replica->asked.count ||
           replica->answered.count;
}
