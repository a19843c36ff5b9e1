// The owner's side of following: each node that asks gets every durable row once, and the poses if
// it wants them.
#include "cluster/parts.h"
#include "core/vicinity.h"

#include <stdlib.h>

// Poses are told this often, and all of them every so many times, which drops those that are gone.
enum { POSES_MS = 100, TELLINGS_PER_WHOLE = 10 };

typedef struct follower {
    dt_link world_link;
    dt_link inbound_link;
    dt_list *followers; // Of its world.
    dt_bytes world_id;
    dt_inbound *inbound;
    int64_t number;
    dt_alarm poses;   // It has a `ring` once they are wanted.
    int64_t told_at;  // The world's time at the last telling,
    uint64_t told;    // and a hash of that.
    unsigned telling; // Counts them.
} follower;

// A FOLLOW or an UNFOLLOW waits its turn like any job, so that the two keep their order, and so
// that a follower is told of everything that was decided before it asked.
typedef struct follow_request {
    dt_job job;
    dt_inbound *inbound;
    int64_t number;
    bool follows;
    char world_id[DT_ID_BYTES_MAX];
} follow_request;

static follower *find(const dt_list *followers, const dt_inbound *inbound, int64_t number) {
    DT_LIST_EACH (link, followers) {
        follower *found = DT_CONTAINER(link, follower, world_link);
        if (found->inbound == inbound && found->number == number) {
            return found;
        }
    }
    return NULL;
}

static dt_host_interface *host_of(const follower *f) {
    return dt_host_as_interface(f->inbound->cluster->host);
}

static void tell_poses(follower *f, bool is_whole) {
    dt_cluster *cluster = f->inbound->cluster;
    dt_hosted_view hosted = dt_host_view(cluster->host, f->world_id);
    dt_buffer *list = &cluster->scratch;
    dt_buffer_clear(list);
    if (hosted.world) {
        dt_world_write_poses(hosted.world, is_whole ? 0 : f->told_at, list);
    }
    uint64_t hash = dt_hash(dt_buffer_bytes(list), 0);
    if (hosted.world && !list->failed && (is_whole || (list->size && hash != f->told))) {
        f->told_at = dt_world_now(hosted.world);
        f->told = hash;
        dt_peer_send(f->inbound->peer, &(dt_wire_message){.kind = DT_SAY_POSES,
                                                          .number = f->number,
                                                          .status = is_whole,
                                                          .now = dt_feed_now(hosted.feed),
                                                          .world = f->world_id,
                                                          .body = dt_buffer_bytes(list)});
        cluster->needs_step = true;
    }
}

// With no memory for the alarm, the follower asks again at its next join.
static void ring(dt_alarm *alarm) {
    follower *f = DT_CONTAINER(alarm, follower, poses);
    dt_host_interface *host = host_of(f);
    tell_poses(f, f->telling++ % TELLINGS_PER_WHOLE == 0);
    alarm->ring = host->set_alarm(host, alarm, host->steady_ms(host) + POSES_MS) ? ring : NULL;
}

void dt_follower_want_poses(dt_inbound *inbound, const dt_wire_message *message) {
    const dt_list *followers = dt_host_view(inbound->cluster->host, message->world).followers;
    follower *f = followers ? find(followers, inbound, message->number) : NULL;
    if (f && !f->poses.ring) {
        ring(&f->poses);
    }
}

static void drop(follower *old) {
    if (old) {
        host_of(old)->clear_alarm(host_of(old), &old->poses);
        dt_list_remove(old->followers, &old->world_link);
        dt_list_remove(&old->inbound->follows, &old->inbound_link);
        free(old);
    }
}

static bool enrol(const dt_hosted_view *world, dt_inbound *inbound, int64_t number) {
    if (find(world->followers, inbound, number)) {
        return true;
    }
    follower *fresh = inbound->peer ? malloc(sizeof *fresh) : NULL;
    if (fresh) {
        *fresh = (follower){.followers = world->followers,
                            .world_id = world->id,
                            .inbound = inbound,
                            .number = number};
        dt_list_append(world->followers, &fresh->world_link);
        dt_list_append(&inbound->follows, &fresh->inbound_link);
    }
    return fresh != NULL;
}

static void deliver(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    follow_request *own = DT_CONTAINER(job, follow_request, job);
    dt_inbound *inbound = own->inbound;
    dt_hosted_view world = dt_host_view(inbound->cluster->host, job->world_id);
    dt_wire_message reply = {.kind = DT_SAY_GONE, .number = own->number, .world = job->world_id};
    if (!own->follows) {
        drop(world.followers ? find(world.followers, inbound, own->number) : NULL);
    } else if (feed && world.followers && enrol(&world, inbound, own->number)) {
        // One who joins looks from where it was last said to be.
        follower *known = find(world.followers, inbound, own->number);
        if (known && known->poses.ring) {
            tell_poses(known, false);
        }
        reply.kind = DT_SAY_FOLLOWING;
        reply.now = dt_feed_now(feed);
        reply.key = world.lease.key;
        reply.epoch = world.lease.epoch;
        reply.head = world.head;
        reply.checkpoint = world.checkpoint;
    } else {
        reply.status = delivery == DT_DELIVERY_NO_WORLD ? DT_CLOSE_WORLD_DELETED : DT_CLOSE_RESTART;
    }
    if (own->follows) {
        dt_peer_send(inbound->peer, &reply);
    }
    free(own);
    dt_inbound_release(inbound);
}

bool dt_follower_ask(dt_inbound *inbound, const dt_wire_message *message) {
    dt_host *host = inbound->cluster->host;
    bool follows = message->kind == DT_SAY_FOLLOW;
    if (!follows && !dt_host_view(host, message->world).followers) {
        return true;
    }
    follow_request *own = malloc(sizeof *own);
    if (!own) {
        return false;
    }
    *own = (follow_request){.job = {.is_relayed = true, .only_follows = true, .deliver = deliver},
                            .inbound = inbound,
                            .number = message->number,
                            .follows = follows};
    char *space = own->world_id;
    own->job.world_id = dt_bytes_place(&space, message->world);
    inbound->job_count++;
    dt_host_submit(host, &own->job);
    return true;
}

void dt_followers_drop(dt_inbound *inbound) {
    DT_LIST_EACH_REMOVABLE (link, &inbound->follows) {
        drop(DT_CONTAINER(link, follower, inbound_link));
    }
}

static void tell_all(const dt_list *followers, dt_wire_message message) {
    DT_LIST_EACH (link, followers) {
        const follower *each = DT_CONTAINER(link, follower, world_link);
        message.world = each->world_id;
        message.number = each->number;
        dt_peer_send(each->inbound->peer, &message);
    }
}

void dt_followers_publish(dt_list *followers, const dt_row *row, int64_t world_now) {
    tell_all(followers,
             (dt_wire_message){
                 .kind = DT_SAY_ROW, .head = row->index, .now = world_now, .body = row->records});
}

void dt_followers_refuse(dt_list *followers, dt_bytes refusals) {
    tell_all(followers, (dt_wire_message){.kind = DT_SAY_REFUSALS, .body = refusals});
}

void dt_followers_dismiss(dt_list *followers, int close_code) {
    tell_all(followers, (dt_wire_message){.kind = DT_SAY_GONE, .status = close_code});
    DT_LIST_EACH_REMOVABLE (link, followers) {
        drop(DT_CONTAINER(link, follower, world_link));
    }
}
