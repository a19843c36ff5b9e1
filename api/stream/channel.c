// Channels: one encoding for all the subscribers who would get the same bytes.
#include "stream/parts.h"

#include <stdlib.h>

enum {
    RING_BYTES_MIN = 256 * 1024,
    RING_BYTES_PER_FOLLOWER = 16 * 1024,
    RING_BYTES_MAX = 2 * 1024 * 1024,
    FEW_FOLLOWERS = 4,
    STOP_SPACING_BYTES = 8192,
    // The events between stops where there are players. Fewer would lengthen what all are sent, by
    // the members that end each message, and more what a player is encoded for alone.
    PLAYER_SPAN = 32,
    // A turn extends the ring by no more than about this much work.
    EXTENSION_US = 400,
};

static dt_channel *find(const dt_feed *feed, const dt_selector *selector, uint64_t hash) {
    for (dt_node *node = dt_table_first(&feed->fanout->channels, hash); node;
         node = dt_table_next(node)) {
        dt_channel *channel = DT_CONTAINER(node, dt_channel, node);
        if (channel->feed == feed && dt_selector_equal(channel->selector, selector)) {
            return channel;
        }
    }
    return NULL;
}

static void wake(void *channel) {
    dt_channel_make_due(channel);
}

dt_channel *dt_channel_hold(dt_feed *feed, dt_selector *selector) {
    if (!selector) {
        return NULL;
    }
    uint64_t hash = dt_selector_hash(selector, (uintptr_t)feed);
    dt_channel *channel = find(feed, selector, hash);
    if (channel) {
        free(selector);
        channel->holder_count++;
        return channel;
    }
    channel = calloc(1, sizeof *channel);
    dt_listening listening = {selector, .has_shared = !selector->is_alone, .wake = wake,
                              .owner = channel};
    dt_listener *listener = channel ? dt_listener_create(&feed->router, &listening) : NULL;
    if (!listener || !dt_table_insert(&feed->fanout->channels, &channel->node, hash)) {
        dt_listener_destroy(listener, NULL);
        free(selector);
        free(channel);
        return NULL;
    }
    channel->feed = feed;
    channel->selector = selector;
    channel->listener = listener;
    channel->holder_count = 1;
    dt_list_append(&feed->resting_channels, &channel->link);
    return channel;
}

static dt_list *list_of(const dt_channel *channel) {
    return channel->is_due ? &channel->feed->due_channels : &channel->feed->resting_channels;
}

void dt_channel_release(dt_channel *channel) {
    if (--channel->holder_count) {
        return;
    }
    dt_list_remove(list_of(channel), &channel->link);
    dt_table_remove(&channel->feed->fanout->channels, &channel->node);
    dt_ring_empty(&channel->ring);
    dt_listener_destroy(channel->listener, NULL);
    free(channel->selector);
    free(channel);
}

static void go_last(dt_channel *channel, bool is_due) {
    dt_list_remove(list_of(channel), &channel->link);
    channel->is_due = is_due;
    dt_list_append(list_of(channel), &channel->link);
}

void dt_channel_make_due(dt_channel *channel) {
    if (!channel->is_due) {
        go_last(channel, true);
        dt_feed_make_due(channel->feed);
    }
}

static dt_subscriber *first_of(const dt_list *list) {
    return list->first ? DT_CONTAINER(list->first, dt_subscriber, link) : NULL;
}

int64_t dt_channel_catch_up(dt_channel *channel) {
    dt_position *end = &channel->ring.end.position;
    end->seq =
        dt_marks_skip(dt_listener_marks(channel->listener), end->seq, channel->feed->history.head);
    return end->seq;
}

static bool is_behind(dt_channel *channel) {
    const dt_feed *feed = channel->feed;
    return channel->follower_count && (dt_channel_catch_up(channel) < feed->history.head ||
                                       dt_position_is_aging(&channel->ring.end.position,
                                                            &feed->history, feed->fanout->limits));
}

// They leave with the ring's position as it is now.
static void wake_waiting(dt_channel *channel) {
    while (channel->waiting.count) {
        dt_subscriber_set_state(first_of(&channel->waiting), DT_SUBSCRIBER_READY);
    }
}

static int64_t end_of_transaction(const dt_history *history, int64_t seq) {
    size_t hint = 0;
    dt_event event;
    while (seq < history->head &&
           dt_event_peek(dt_history_record(history, seq + 1, &hint), &event) && !event.opens) {
        seq++;
    }
    return seq;
}

// A newcomer who is ahead of the ring waits for it, unless only a few would be left behind.
void dt_channel_add_follower(dt_channel *channel, const dt_position *position) {
    if (!channel->follower_count || (channel->follower_count <= FEW_FOLLOWERS &&
                                     position->seq > dt_channel_catch_up(channel))) {
        dt_position start = *position;
        start.seq = start.shown_seq = end_of_transaction(&channel->feed->history, start.seq);
        wake_waiting(channel);
        dt_ring_restart(&channel->ring, &start);
        dt_listener_pass(channel->listener, start.seq);
    }
    channel->follower_count++;
}

// A burst is encoded no faster than it is handed out, or it would push its own readers off the
// ring, and each would then be encoded for alone.
static bool is_wanted(const dt_channel *channel) {
    const dt_subscriber *next = first_of(&channel->ready);
    if (next && dt_subscriber_is_on_ring(next)) {
        return channel->ring.end.offset - next->ring_offset < DT_TURN_BYTES;
    }
    return channel->waiting.count || (next && next->position.seq >= channel->ring.end.position.seq);
}

static bool add_to_ring(dt_channel *channel) {
    dt_buffer *frames = &channel->feed->fanout->scratch;
    dt_position position = channel->ring.end.position;
    dt_stretch stretch = {channel->selector, .marks = dt_listener_marks(channel->listener),
                          .span = channel->player_count ? PLAYER_SPAN : 0};
    dt_buffer_clear(frames);
    dt_feed_encode(channel->feed, &stretch, &position, NULL);
    if (frames->size || frames->failed) {
        wake_waiting(channel);
    }
    size_t bytes_max = RING_BYTES_MIN + RING_BYTES_PER_FOLLOWER * channel->follower_count;
    if (frames->failed || !dt_ring_add(&channel->ring, dt_buffer_bytes(frames), &position,
                                       bytes_max < RING_BYTES_MAX ? bytes_max : RING_BYTES_MAX,
                                       channel->player_count ? 0 : STOP_SPACING_BYTES)) {
        return false;
    }
    dt_listener_pass(channel->listener, position.seq);
    return true;
}

static void extend_ring(dt_channel *channel) {
    const dt_fanout *fanout = channel->feed->fanout;
    int64_t offset_max = channel->ring.end.offset + DT_TURN_BYTES;
    int64_t work_us_max = fanout->work_us + EXTENSION_US;
    bool ok = add_to_ring(channel);
    while (ok && channel->player_count && channel->ring.end.offset < offset_max &&
           fanout->work_us < work_us_max && is_behind(channel)) {
        ok = add_to_ring(channel);
    }
    while (!ok && channel->ready.count) {
        dt_subscriber_close(first_of(&channel->ready), DT_CLOSE_RESTART);
    }
}

void dt_channel_serve(dt_channel *channel, int64_t work_us_max) {
    channel->holder_count++;
    if (is_behind(channel) && is_wanted(channel)) {
        extend_ring(channel);
    }
    for (size_t left = channel->ready.count; left && channel->ready.count; left--) {
        dt_subscriber_serve(first_of(&channel->ready));
        if (channel->feed->fanout->work_us >= work_us_max) {
            break;
        }
    }
    if (channel->waiting.count == channel->follower_count) {
        dt_ring_empty(&channel->ring);
    }
    go_last(channel, channel->ready.count || (channel->waiting.count && is_behind(channel)));
    dt_channel_release(channel);
}
