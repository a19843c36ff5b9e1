// A subscriber's life: joining, its place in the lists, and closing.
#include "stream/parts.h"

#include <stdlib.h>

static dt_list *list_of(const dt_subscriber *subscriber) {
    dt_view *view = subscriber->view;
    if (subscriber->standing == DT_STANDING_BLOCKED) {
        return &view->feed->fanout->blocked;
    }
    return subscriber->standing == DT_STANDING_READY ? &view->ready : &view->waiting;
}

int64_t dt_subscriber_seq(const dt_subscriber *subscriber) {
    int64_t own = subscriber->position.seq;
    int64_t shared = subscriber->view->ring.end.position.seq;
    return subscriber->standing == DT_STANDING_WAITING && shared > own ? shared : own;
}

void dt_subscriber_stand(dt_subscriber *subscriber, dt_standing standing) {
    dt_fanout *fanout = subscriber->view->feed->fanout;
    subscriber->position.seq = dt_subscriber_seq(subscriber);
    if (subscriber->standing != DT_STANDING_APART) {
        dt_list_remove(list_of(subscriber), &subscriber->link);
    }
    fanout->ready_count -= subscriber->standing == DT_STANDING_READY;
    subscriber->standing = standing;
    if (standing != DT_STANDING_APART) {
        dt_list_append(list_of(subscriber), &subscriber->link);
    }
    if (standing == DT_STANDING_READY) {
        fanout->ready_count++;
        dt_view_make_due(subscriber->view);
    } else if (standing == DT_STANDING_BLOCKED) {
        subscriber->blocked_ms = fanout->steady_ms;
    }
}

static bool listens(const dt_subscriber *subscriber) {
    return dt_selector_has_type(subscriber->view->selector, DT_EVENT_REFUSED);
}

static void enter_feed(dt_subscriber *subscriber, dt_feed *feed) {
    if (!feed->subscribers.count) {
        dt_list_append(&feed->fanout->followed, &feed->followed_link);
    }
    dt_list_append(&feed->subscribers, &subscriber->feed_link);
    if (listens(subscriber)) {
        dt_list_append(&feed->listeners, &subscriber->listener_link);
    }
    feed->fanout->stats.subscribers++;
}

static void leave_feed(dt_subscriber *subscriber) {
    dt_feed *feed = subscriber->view->feed;
    dt_subscriber_stand(subscriber, DT_STANDING_APART);
    if (subscriber->follows && --subscriber->view->follower_count == 0) {
        dt_ring_empty(&subscriber->view->ring);
    }
    dt_pager_close(&subscriber->pager);
    dt_buffer_free(&subscriber->refusals);
    if (listens(subscriber)) {
        dt_list_remove(&feed->listeners, &subscriber->listener_link);
    }
    dt_list_remove(&feed->subscribers, &subscriber->feed_link);
    dt_view_release(subscriber->view);
    subscriber->view = NULL;
    feed->fanout->stats.subscribers--;
    if (!feed->subscribers.count) {
        // No sweep will come for it now.
        dt_list_remove(&feed->fanout->followed, &feed->followed_link);
        dt_snapshots_free_unread(&feed->snapshots);
        dt_history_drop(&feed->history, feed->history.horizon);
    }
}

dt_subscriber *dt_subscriber_create(dt_feed *feed, const dt_world *world, const dt_filter *filter,
                                    bool binary, const dt_stamp *after) {
    dt_subscriber *subscriber = calloc(1, sizeof *subscriber + filter->audience.actor.size);
    dt_view *view = subscriber ? dt_view_hold(feed, filter, binary) : NULL;
    if (!view) {
        free(subscriber);
        return NULL;
    }
    subscriber->view = view;
    enter_feed(subscriber, feed);
    const dt_settings *settings = dt_world_settings(world);
    char *space = subscriber->actor;
    subscriber->pager.actor = dt_bytes_place(&space, filter->audience.actor);
    subscriber->pager.sees_every_run = filter->audience.is_server || settings->public_runs;
    subscriber->clock = (dt_clock)settings->clock;
    subscriber->is_binary = binary;
    subscriber->is_resumed =
        after && after->number >= feed->history.horizon && dt_world_owns_cursor(world, *after);
    int64_t seq = subscriber->is_resumed ? after->number : 0;
    if (!subscriber->is_resumed &&
        !dt_pager_open(&subscriber->pager, &feed->snapshots, world, feed->fanout->limits, &seq)) {
        dt_subscriber_destroy(subscriber);
        return NULL;
    }
    subscriber->position =
        (dt_position){.seq = seq, .told_seq = seq, .base = {seq, dt_world_now(world)}};
    return subscriber;
}

void dt_subscriber_start(dt_subscriber *subscriber, dt_sink *sink) {
    subscriber->sink = sink;
    if (subscriber->view) {
        dt_subscriber_stand(subscriber, DT_STANDING_READY);
    } else {
        dt_subscriber_close(subscriber, subscriber->close_code);
    }
}

void dt_subscriber_drained(dt_subscriber *subscriber) {
    if (subscriber->standing == DT_STANDING_BLOCKED) {
        dt_subscriber_stand(subscriber, DT_STANDING_READY);
    }
}

void dt_subscriber_destroy(dt_subscriber *subscriber) {
    if (subscriber && subscriber->view) {
        leave_feed(subscriber);
    }
    free(subscriber);
}

void dt_subscriber_close(dt_subscriber *subscriber, int close_code) {
    if (subscriber->view) {
        subscriber->view->feed->fanout->stats.closed_behind += close_code == DT_CLOSE_BEHIND;
        leave_feed(subscriber);
    }
    subscriber->close_code = close_code;
    dt_sink *sink = subscriber->sink;
    if (sink) {
        free(subscriber);
        sink->close(sink, close_code);
    }
}
