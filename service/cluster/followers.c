// The owner's side of following: each node that asks gets every durable row once.
#include "cluster/parts.h"

#include <stdlib.h>

typedef struct follower {
    dt_link seat_link;
    dt_link visitor_link;
    dt_seat *seat;
    dt_visitor *visitor;
    int64_t number;
} follower;

// A FOLLOW or an UNFOLLOW waits its turn like any job, so that the two keep their order, and so
// that a follower is told of everything that was decided before it asked.
typedef struct errand {
    dt_job job;
    dt_visitor *visitor;
    int64_t number;
    bool follows;
    char world_id[DT_ID_BYTES_MAX];
} errand;

static follower *find(const dt_seat *seat, const dt_visitor *visitor, int64_t number) {
    DT_LIST_EACH (link, &seat->followers) {
        follower *found = DT_CONTAINER(link, follower, seat_link);
        if (found->visitor == visitor && found->number == number) {
            return found;
        }
    }
    return NULL;
}

static void drop(follower *old) {
    if (old) {
        dt_list_remove(&old->seat->followers, &old->seat_link);
        dt_list_remove(&old->visitor->follows, &old->visitor_link);
        free(old);
    }
}

static bool enrol(dt_seat *seat, dt_visitor *visitor, int64_t number) {
    if (find(seat, visitor, number)) {
        return true;
    }
    follower *fresh = visitor->peer ? malloc(sizeof *fresh) : NULL;
    if (fresh) {
        *fresh = (follower){.seat = seat, .visitor = visitor, .number = number};
        dt_list_append(&seat->followers, &fresh->seat_link);
        dt_list_append(&visitor->follows, &fresh->visitor_link);
    }
    return fresh != NULL;
}

static dt_progress take_turn(dt_job *job, dt_turn *turn) {
    (void)job, (void)turn;
    return DT_DONE;
}

static void deliver(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    errand *own = DT_CONTAINER(job, errand, job);
    dt_visitor *visitor = own->visitor;
    dt_seat *seat = dt_seat_find(visitor->cluster->host, job->world_id);
    dt_wire_message reply = {.kind = DT_SAY_GONE, .number = own->number, .world = job->world_id};
    if (!own->follows) {
        drop(seat ? find(seat, visitor, own->number) : NULL);
    } else if (feed && seat && enrol(seat, visitor, own->number)) {
        reply.kind = DT_SAY_FOLLOWING;
        reply.now = dt_feed_now(feed);
        reply.key = seat->lease.key;
        reply.epoch = seat->lease.epoch;
        reply.head = seat->durable_head;
        reply.checkpoint = seat->durable_checkpoint;
    } else {
        reply.status = delivery == DT_DELIVERY_NO_WORLD ? DT_CLOSE_WORLD_DELETED : DT_CLOSE_RESTART;
    }
    if (own->follows) {
        dt_visitor_send(visitor, &reply);
    }
    free(own);
    dt_visitor_release(visitor);
}

bool dt_follower_ask(dt_visitor *visitor, const dt_wire_message *message) {
    dt_host *host = visitor->cluster->host;
    bool follows = message->kind == DT_SAY_FOLLOW;
    if (!follows && !dt_seat_find(host, message->world)) {
        return true;
    }
    errand *own = malloc(sizeof *own);
    if (!own) {
        return false;
    }
    *own = (errand){
        .job = {.is_relayed = true, .only_follows = true, .run = take_turn, .deliver = deliver},
        .visitor = visitor,
        .number = message->number,
        .follows = follows};
    char *space = own->world_id;
    own->job.world_id = dt_bytes_place(&space, message->world);
    visitor->job_count++;
    dt_host_submit(host, &own->job);
    return true;
}

void dt_followers_drop(dt_visitor *visitor) {
    DT_LIST_EACH_REMOVABLE (link, &visitor->follows) {
        drop(DT_CONTAINER(link, follower, visitor_link));
    }
}

static void tell_all(const dt_seat *seat, dt_wire_message message) {
    message.world = seat->id;
    DT_LIST_EACH (link, &seat->followers) {
        const follower *each = DT_CONTAINER(link, follower, seat_link);
        message.number = each->number;
        dt_visitor_send(each->visitor, &message);
    }
}

void dt_followers_publish(dt_seat *seat, const dt_row *row) {
    tell_all(seat, (dt_wire_message){.kind = DT_SAY_ROW,
                                     .head = row->index,
                                     .now = dt_feed_now(seat->feed),
                                     .body = row->records});
}

void dt_followers_refuse(dt_seat *seat, dt_bytes refusals) {
    tell_all(seat, (dt_wire_message){.kind = DT_SAY_REFUSALS, .body = refusals});
}

void dt_followers_dismiss(dt_seat *seat, int close_code) {
    tell_all(seat, (dt_wire_message){.kind = DT_SAY_GONE, .status = close_code});
    DT_LIST_EACH_REMOVABLE (link, &seat->followers) {
        drop(DT_CONTAINER(link, follower, seat_link));
    }
}
