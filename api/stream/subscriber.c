// A subscriber's life: joining, its place in the lists, and closing.
#include "stream/view.h"

#include <stdlib.h>
#include <sys/param.h>

static dt_list *list_of(const dt_subscriber *subscriber) {
    dt_channel *channel = subscriber->channel;
    if (subscriber->state == DT_SUBSCRIBER_BLOCKED) {
        return &channel->feed->fanout->blocked;
    }
    if (subscriber->state == DT_SUBSCRIBER_PACED) {
        return &channel->feed->fanout->paced;
    }
    return subscriber->state == DT_SUBSCRIBER_READY ? &channel->ready : &channel->waiting;
}

int64_t dt_subscriber_shares_until(const dt_subscriber *subscriber, int64_t limit) {
    int64_t seq = subscriber->position.seq;
    return subscriber->own_events
               ? dt_marks_skip(dt_listener_marks(subscriber->own_events), seq, limit)
               : MAX(seq, limit);
}

int64_t dt_subscriber_seq(const dt_subscriber *subscriber) {
    if (subscriber->view) {
        return dt_view_seq(subscriber->view);
    }
    return subscriber->state == DT_SUBSCRIBER_WAITING
               ? dt_subscriber_shares_until(subscriber, dt_channel_catch_up(subscriber->channel))
               : subscriber->position.seq;
}

dt_account dt_subscriber_account(const dt_subscriber *subscriber) {
    dt_feed *feed = subscriber->channel->feed;
    return (dt_account){&feed->paces, subscriber->payer, feed->fanout->limits,
                        feed->fanout->steady_ms};
}

void dt_subscriber_set_state(dt_subscriber *subscriber, dt_subscriber_state state) {
    dt_fanout *fanout = subscriber->channel->feed->fanout;
    subscriber->position.seq = dt_subscriber_seq(subscriber);
    if (subscriber->state != DT_SUBSCRIBER_UNLISTED) {
        dt_list_remove(list_of(subscriber), &subscriber->link);
    }
    fanout->ready_count -= subscriber->state == DT_SUBSCRIBER_READY;
    subscriber->state = state;
    if (state != DT_SUBSCRIBER_UNLISTED) {
        dt_list_append(list_of(subscriber), &subscriber->link);
    }
    if (state == DT_SUBSCRIBER_READY) {
        fanout->ready_count++;
        dt_channel_make_due(subscriber->channel);
    } else if (state == DT_SUBSCRIBER_BLOCKED) {
        subscriber->blocked_ms = fanout->steady_ms;
    }
}

static bool wants_refusals(const dt_subscriber *subscriber) {
    return dt_selector_has_type(subscriber->channel->selector, DT_EVENT_REFUSED);
}

static void enter_feed(dt_subscriber *subscriber, dt_feed *feed) {
    if (!feed->is_followed) {
        feed->is_followed = true;
        dt_list_append(&feed->fanout->followed, &feed->followed_link);
    }
    dt_list_append(&feed->subscribers, &subscriber->feed_link);
    if (wants_refusals(subscriber)) {
        dt_list_append(&feed->refusal_readers, &subscriber->refusal_link);
    }
    feed->fanout->stats.subscribers++;
}

static void leave_ring(dt_subscriber *subscriber) {
    dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_UNLISTED);
    if (subscriber->follows && --subscriber->channel->follower_count == 0) {
        dt_ring_empty(&subscriber->channel->ring);
    }
    subscriber->follows = false;
    subscriber->channel->player_count -= subscriber->own_events != NULL;
    dt_listener_destroy(subscriber->own_events, NULL);
    subscriber->own_events = NULL;
}

static void leave_feed(dt_subscriber *subscriber) {
    dt_feed *feed = subscriber->channel->feed;
    leave_ring(subscriber);
    dt_view_destroy(subscriber->view);
    dt_pager_close(&subscriber->pager);
    dt_buffer_free(&subscriber->refusals);
    if (wants_refusals(subscriber)) {
        dt_list_remove(&feed->refusal_readers, &subscriber->refusal_link);
    }
    dt_list_remove(&feed->subscribers, &subscriber->feed_link);
    dt_channel_release(subscriber->channel);
    subscriber->channel = NULL;
    feed->fanout->stats.subscribers--;
    if (!feed->subscribers.count) {
        dt_history_drop(&feed->history, feed->history.horizon);
    }
}

static void wake(void *owner) {
    dt_subscriber *subscriber = owner;
    if (subscriber->state == DT_SUBSCRIBER_WAITING) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_READY);
    }
}

static bool listen_for_own_events(dt_subscriber *subscriber) {
    dt_channel *channel = subscriber->channel;
    if (!subscriber->pager.actor.size || channel->selector->is_alone ||
        !dt_selector_has_own_events(channel->selector)) {
        return true;
    }
    dt_listening listening = {channel->selector, .actor = subscriber->pager.actor, .wake = wake,
                              .owner = subscriber};
    subscriber->own_events = dt_listener_create(&channel->feed->router, &listening);
    channel->player_count += subscriber->own_events != NULL;
    return subscriber->own_events != NULL;
}

bool dt_subscriber_move(dt_subscriber *subscriber, dt_channel *channel) {
    leave_ring(subscriber);
    dt_channel_release(subscriber->channel);
    subscriber->channel = channel;
    subscriber->pager.selector = channel->selector;
    return listen_for_own_events(subscriber);
}

dt_subscriber *dt_subscriber_create(dt_feed *feed, const dt_world *world, const dt_filter *filter,
                                    bool binary, const dt_stamp *after) {
    if (filter->is_player || filter->viewpoint.within > 0) {
        dt_feed_watch_rule(feed, world);
    }
    dt_subscriber *subscriber = calloc(1, sizeof *subscriber + filter->audience.actor.size +
                                              filter->payer.size + filter->holder.actor.size);
    dt_channel *channel =
        subscriber ? dt_channel_hold(feed, dt_selector_create(filter, binary)) : NULL;
    if (!channel) {
        free(subscriber);
        return NULL;
    }
    subscriber->channel = channel;
    enter_feed(subscriber, feed);
    const dt_settings *settings = dt_world_settings(world);
    char *space = subscriber->names;
    subscriber->payer = dt_bytes_place(&space, filter->payer);
    subscriber->holder =
        (dt_holder){dt_bytes_place(&space, filter->holder.actor), filter->holder.issued_ms};
    subscriber->pager.selector = channel->selector;
    subscriber->pager.actor = dt_bytes_place(&space, filter->audience.actor);
    subscriber->pager.sees_every_run = filter->audience.is_server || settings->public_runs;
    subscriber->clock = (dt_clock)settings->clock;
    subscriber->is_binary = binary;
    bool can_replay =
        after && after->number >= feed->history.horizon && dt_world_owns_cursor(world, *after);
    bool has_view = channel->selector->is_alone;
    subscriber->is_resumed = can_replay && !has_view;
    int64_t seq = can_replay ? after->number : dt_world_cursor(world).number;
    dt_account account = dt_subscriber_account(subscriber);
    if (!listen_for_own_events(subscriber) ||
        !(has_view ? dt_view_begin(subscriber, filter)
                   : can_replay || dt_pager_open(&subscriber->pager, &feed->snapshots, world,
                                                 &account, feed->history.horizon, &seq))) {
        dt_subscriber_destroy(subscriber);
        return NULL;
    }
    subscriber->position = (dt_position){
        .seq = seq, .told_seq = seq, .shown_seq = seq, .base = {seq, dt_world_now(world)}};
    return subscriber;
}

void dt_subscriber_start(dt_subscriber *subscriber, dt_sink *sink) {
    subscriber->sink = sink;
    if (subscriber->channel) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_READY);
    } else {
        dt_subscriber_close(subscriber, subscriber->close_code);
    }
}

void dt_subscriber_drained(dt_subscriber *subscriber) {
    if (subscriber->state == DT_SUBSCRIBER_BLOCKED) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_READY);
    }
}

void dt_subscriber_destroy(dt_subscriber *subscriber) {
    if (subscriber && subscriber->channel) {
        leave_feed(subscriber);
    }
    free(subscriber);
}

void dt_subscriber_close(dt_subscriber *subscriber, int close_code) {
    if (subscriber->channel) {
        subscriber->channel->feed->fanout->stats.closed_behind += close_code == DT_CLOSE_BEHIND;
        leave_feed(subscriber);
    }
    subscriber->close_code = close_code;
    dt_sink *sink = subscriber->sink;
    if (sink) {
        free(subscriber);
        sink->close(sink, close_code);
    }
}
