// A world's feed: its history, and who is told when that grows.
#include "api/glance.h"
#include "api/json.h"
#include "stream/view.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    READ_BYTES_MAX = 1024 * 1024,
    REFUSAL_BYTES_MAX = 256 * 1024, // That wait for one subscriber.
    RECLAIM_SPACING_BYTES = 64 * 1024,
    // How often, in the length of history, the resting channels look at their cursors' age.
    ROUSINGS = 8,
};

dt_feed *dt_feed_create(dt_fanout *fanout, dt_feed_clock *clock, void *context) {
    dt_feed *feed = calloc(1, sizeof *feed);
    if (feed) {
        feed->fanout = fanout;
        feed->clock = clock;
        feed->clock_context = context;
        feed->snapshots.looks = &fanout->stats.looks;
    }
    return feed;
}

static void close_subscribers(dt_feed *feed, int close_code) {
    while (feed->subscribers.first) {
        dt_subscriber_close(DT_CONTAINER(feed->subscribers.first, dt_subscriber, feed_link),
                            close_code);
    }
}

void dt_watch_end(dt_watch *watch, int close_code) {
    dt_feed_unwatch(watch->feed, watch);
    watch->wake(watch, close_code);
}

void dt_feed_destroy(dt_feed *feed, int close_code) {
    if (!feed) {
        return;
    }
    close_subscribers(feed, close_code);
    while (feed->watches.first) {
        dt_watch_end(DT_CONTAINER(feed->watches.first, dt_watch, link), close_code);
    }
    dt_snapshots_free_unread(&feed->snapshots);
    dt_paces_sweep(&feed->paces, INT64_MAX);
    if (feed->is_followed) {
        dt_list_remove(&feed->fanout->followed, &feed->followed_link);
    }
    if (feed->is_due) {
        dt_list_remove(&feed->fanout->due, &feed->due_link);
    }
    dt_history_restart(&feed->history, 0);
    free(feed);
}

void dt_feed_end_revoked(dt_feed *feed, const dt_world *world, int64_t revocations) {
    if (feed->revocations == revocations) {
        return;
    }
    feed->revocations = revocations;
    DT_LIST_EACH_REMOVABLE (link, &feed->subscribers) {
        dt_subscriber *subscriber = DT_CONTAINER(link, dt_subscriber, feed_link);
        if (dt_world_has_revoked(world, subscriber->holder.actor, subscriber->holder.issued_ms)) {
            dt_subscriber_close(subscriber, DT_CLOSE_TOKEN_ENDED);
        }
    }
    DT_LIST_EACH_REMOVABLE (link, &feed->watches) {
        dt_watch *watch = DT_CONTAINER(link, dt_watch, link);
        if (dt_world_has_revoked(world, watch->holder.actor, watch->holder.issued_ms)) {
            dt_watch_end(watch, DT_CLOSE_TOKEN_ENDED);
        }
    }
}

dt_stream_context dt_feed_context(const dt_feed *feed) {
    return (dt_stream_context){&feed->history, feed->fanout->limits, feed->term,
                               feed->clock(feed->clock_context)};
}

void dt_feed_make_due(dt_feed *feed) {
    if (!feed->is_due) {
        feed->is_due = true;
        dt_list_append(&feed->fanout->due, &feed->due_link);
    }
}

int64_t dt_feed_bytes_beyond_history(const dt_feed *feed, int64_t seq) {
    const dt_history *history = &feed->history;
    return seq >= history->horizon ? 0
                                   : dt_history_bytes_after(history, seq) -
                                         dt_history_bytes_after(history, history->horizon);
}

void dt_feed_reclaim(dt_feed *feed) {
    dt_history *history = &feed->history;
    int64_t oldest = history->horizon;
    for (dt_link *link = feed->subscribers.first, *next; link; link = next) {
        next = link->next;
        dt_subscriber *subscriber = DT_CONTAINER(link, dt_subscriber, feed_link);
        int64_t seq = dt_subscriber_seq(subscriber);
        if (seq < oldest &&
            dt_feed_bytes_beyond_history(feed, seq) > feed->fanout->limits->lag_bytes) {
            dt_subscriber_close(subscriber, DT_CLOSE_BEHIND);
            continue;
        }
        int64_t ring_seq = dt_channel_catch_up(subscriber->channel);
        seq = subscriber->follows && ring_seq < seq ? ring_seq : seq;
        oldest = seq < oldest ? seq : oldest;
    }
    dt_history_drop(history, oldest);
    feed->reclaimed_at_bytes = history->added_bytes;
}

// Reclaiming looks at every subscriber, so it is not done for every row.
static bool should_reclaim(const dt_feed *feed) {
    const dt_history *history = &feed->history;
    return dt_feed_bytes_beyond_history(feed, history->floor) > feed->fanout->limits->lag_bytes ||
           (dt_history_can_drop(history, history->horizon) &&
            (!feed->subscribers.count ||
             history->added_bytes - feed->reclaimed_at_bytes >= RECLAIM_SPACING_BYTES));
}

static void restart_history(dt_feed *feed, int64_t seq) {
    close_subscribers(feed, DT_CLOSE_RESTART);
    dt_history_restart(&feed->history, seq);
    dt_snapshots_free_unread(&feed->snapshots);
    feed->reclaimed_at_bytes = 0;
    feed->router.head = feed->roused_seq = seq;
    DT_LIST_EACH (link, &feed->watches) {
        dt_listener_lose_track(DT_CONTAINER(link, dt_watch, link)->listener);
    }
}

static bool should_rouse(const dt_feed *feed) {
    const dt_history *history = &feed->history;
    const dt_limits *limits = feed->fanout->limits;
    return feed->roused_seq < history->horizon ||
           history->head - feed->roused_seq > limits->history_events / ROUSINGS ||
           dt_history_bytes_after(history, feed->roused_seq) > limits->history_bytes / ROUSINGS;
}

// The world is never behind the history, so this comes before any event of a new rule is sent.
static void enforce_rule(dt_feed *feed) {
    if (!feed->world || dt_world_settings(feed->world)->view_distance == feed->view_distance) {
        return;
    }
    feed->view_distance = dt_world_settings(feed->world)->view_distance;
    DT_LIST_EACH_REMOVABLE (link, &feed->subscribers) {
        dt_subscriber *subscriber = DT_CONTAINER(link, dt_subscriber, feed_link);
        if (subscriber->channel->selector->is_player) {
            dt_subscriber_close(subscriber, DT_CLOSE_RESTART);
        }
    }
}

void dt_feed_watch_rule(dt_feed *feed, const dt_world *world) {
    feed->world = world;
    enforce_rule(feed);
}

bool dt_feed_has_new_rule(const dt_feed *feed, const dt_filter *filter) {
    return filter->is_player && filter->view_distance != feed->view_distance;
}

void dt_feed_set_unsettled(dt_feed *feed, bool is_unsettled) {
    feed->is_unsettled = is_unsettled;
    if (!is_unsettled) {
        dt_views_wake(feed);
    }
}

int64_t dt_feed_world_now(const dt_feed *feed) {
    int64_t now = dt_feed_now(feed);
    return MAX(now, dt_world_now(feed->world));
}

bool dt_feed_wants_poses(const dt_feed *feed) {
    return feed->wants_poses;
}

static void announce(dt_feed *feed) {
    enforce_rule(feed);
    dt_history_move_horizon(&feed->history, feed->fanout->limits);
    if (should_reclaim(feed)) {
        dt_feed_reclaim(feed);
    }
    if (feed->resting_channels.first && should_rouse(feed)) {
        feed->roused_seq = feed->history.head;
        while (feed->resting_channels.first) {
            dt_channel_make_due(DT_CONTAINER(feed->resting_channels.first, dt_channel, link));
        }
    }
    dt_views_wake(feed);
    dt_router_wake(&feed->router);
}

bool dt_feed_append(dt_feed *feed, dt_bytes records) {
    bool has_events = false;
    dt_event event;
    for (dt_bytes record; dt_events_next(&records, &record); has_events = true) {
        if (!dt_event_peek(record, &event) || event.seq < 1) {
            return false;
        }
        if (event.seq != feed->history.head + 1) {
            restart_history(feed, event.seq - 1);
        }
        if (!dt_history_add(&feed->history, record)) {
            return false;
        }
        int64_t looks = dt_router_add(&feed->router, record, &event);
        if (looks < 0) {
            return false;
        }
        feed->fanout->stats.looks += looks;
    }
    if (has_events) {
        announce(feed);
    }
    return records.size == 0;
}

void dt_feed_open(dt_feed *feed, dt_stamp cursor) {
    feed->term = cursor.term;
    if (cursor.number != feed->history.head) {
        restart_history(feed, cursor.number);
    }
}

dt_stamp dt_feed_cursor(const dt_feed *feed) {
    return (dt_stamp){feed->term, feed->history.head};
}

int64_t dt_feed_horizon(const dt_feed *feed) {
    return feed->history.horizon;
}

size_t dt_feed_subscriber_count(const dt_feed *feed) {
    return feed->subscribers.count;
}

bool dt_feed_has_audience(const dt_feed *feed) {
    return feed->subscribers.count || feed->watches.count;
}

int64_t dt_feed_now(const dt_feed *feed) {
    return feed->clock(feed->clock_context);
}

// How far a read had come when a transaction opened.
typedef struct read_mark {
    int64_t seq;
    size_t size;
    size_t count;
} read_mark;

static int64_t read_selected(const dt_feed *feed, const dt_filter *filter,
                             const dt_selector *selector, int64_t seq, size_t limit, dt_buffer *out,
                             size_t *count) {
    const dt_history *history = &feed->history;
    size_t size_max = out->size + READ_BYTES_MAX;
    dt_sieve *sieve = filter->glance ? dt_glance_open(filter->glance, seq) : NULL;
    int64_t last_seq = sieve ? sieve->last_seq : history->head;
    if (filter->glance && !sieve) {
        out->failed = true;
        return seq;
    }
    read_mark opening = {0};
    size_t hint = 0;
    dt_event event;
    for (; (seq = dt_marks_skip(&filter->marks, seq, last_seq)) < last_seq; seq++) {
        dt_bytes record = dt_history_record(history, seq + 1, &hint);
        dt_choice choice =
            sieve ? sieve->choose(sieve, record, &event)
                  : dt_selector_choose(selector, filter->audience.actor, record, &event);
        feed->fanout->stats.looks++;
        if (choice == DT_CHOICE_DAMAGED) {
            out->failed = true;
            break;
        }
        bool is_full = *count >= limit || out->size >= size_max;
        if (event.opens) {
            opening = (read_mark){seq, out->size, *count};
        }
        if (is_full && (event.opens || choice == DT_CHOICE_SHOW)) {
            if (!opening.count) {
                break;
            }
            out->size = opening.size;
            *count = opening.count;
            return opening.seq;
        }
        if (choice == DT_CHOICE_SHOW) {
            dt_selector_present(selector, &event, &filter->audience, out);
            ++*count;
        }
    }
    return seq;
}

int64_t dt_feed_read(const dt_feed *feed, const dt_filter *filter, int64_t seq, size_t limit,
                     dt_buffer *out, size_t *count) {
    *count = 0;
    if (seq >= feed->history.head) {
        return seq;
    }
    dt_selector *selector = seq >= feed->history.floor ? dt_selector_create(filter, false) : NULL;
    if (!selector) {
        out->failed = true;
        return seq;
    }
    seq = read_selected(feed, filter, selector, seq, limit, out, count);
    free(selector);
    return filter->glance && seq >= dt_glance_seq(filter->glance)
               ? dt_glance_skip(filter->glance, seq)
               : seq;
}

dt_bytes dt_feed_record(const dt_feed *feed, int64_t seq, size_t *hint) {
    return dt_history_record(&feed->history, seq, hint);
}

static void note_grant(dt_bytes record, int64_t seq, dt_buffer *found) {
    dt_event event;
    if (dt_event_peek(record, &event) && event.seq > seq &&
        (event.type == DT_EVENT_COMMITTED || event.type == DT_EVENT_PAID) &&
        dt_event_decode(record, &event) && dt_is_trade(&event.trade)) {
        dt_buffer_add(found, &record, sizeof record);
    }
}

void dt_feed_find_grants(const dt_feed *feed, dt_bytes later, int64_t seq, dt_buffer *found) {
    size_t hint = 0;
    for (int64_t at = seq; at < feed->history.head; at++) {
        note_grant(dt_history_record(&feed->history, at + 1, &hint), seq, found);
    }
    seq = seq > feed->history.head ? seq : feed->history.head;
    for (dt_bytes record; dt_events_next(&later, &record);) {
        note_grant(record, seq, found);
    }
}

bool dt_feed_wants_refusals(const dt_feed *feed) {
    return feed->refusal_readers.count != 0;
}

void dt_feed_refuse(dt_feed *feed, const dt_event *refusal) {
    dt_buffer *json = &feed->fanout->scratch;
    dt_buffer_clear(json);
    dt_present_event(json, refusal, &(dt_audience){.is_server = true});
    DT_LIST_EACH (link, &feed->refusal_readers) {
        dt_subscriber *reader = DT_CONTAINER(link, dt_subscriber, refusal_link);
        dt_buffer *list = &reader->refusals;
        // Refusals are not history: one that cannot be held is dropped.
        if (json->failed || list->size >= REFUSAL_BYTES_MAX ||
            !dt_selector_has_object(reader->channel->selector, refusal->object,
                                    refusal->object_tags) ||
            (reader->view && !dt_view_covers(reader->view, refusal)) ||
            !dt_buffer_reserve(list, DT_VARINT_BYTES_MAX + json->size)) {
            list->failed = false;
            continue;
        }
        dt_items_add(list, dt_buffer_bytes(json));
        if (reader->state == DT_SUBSCRIBER_WAITING) {
            dt_subscriber_set_state(reader, DT_SUBSCRIBER_READY);
        }
    }
}

static void wake_watch(void *watch) {
    dt_watch_end(watch, 0);
}

bool dt_feed_watch(dt_feed *feed, dt_watch *watch, dt_filter *filter) {
    dt_selector *selector =
        dt_selector_create(filter ? filter : &(dt_filter){.audience.is_server = true}, false);
    dt_glance *glance = filter ? filter->glance : NULL;
    dt_listening listening = {selector, !glance, filter ? filter->audience.actor : (dt_bytes){0},
                              wake_watch, watch};
    watch->feed = feed;
    watch->filter = filter;
    watch->listener = selector && (!glance || dt_glance_may_wait(glance))
                          ? dt_listener_create(&feed->router, &listening)
                          : NULL;
    free(selector);
    if (watch->listener) {
        dt_list_append(&feed->watches, &watch->link);
    }
    if (watch->listener && glance) {
        dt_glance_set_watch(glance, watch);
    }
    return watch->listener != NULL;
}

void dt_feed_unwatch(dt_feed *feed, dt_watch *watch) {
    if (watch->listener) {
        dt_list_remove(&feed->watches, &watch->link);
        dt_filter *filter = watch->filter;
        if (filter && filter->glance) {
            dt_glance_set_watch(filter->glance, NULL);
        }
        dt_listener_destroy(watch->listener, filter && !filter->glance ? &filter->marks : NULL);
        watch->listener = NULL;
    }
}
