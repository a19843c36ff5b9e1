// Whose turn it is, over all the feeds of a process.
#include "stream/view.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SLICE_US = 100,
    SLICE_US_MAX = 4000,
    FEED_TURN_US = 50,
    // The slices grow when the loop is so busy that a round of the ready would take longer.
    ROUND_US = 100000,
    USUAL_PAUSE_US = 500,
    SUBSCRIBER_US = 10,
};

dt_fanout *dt_fanout_create(const dt_limits *limits) {
    dt_fanout *fanout = calloc(1, sizeof *fanout);
    if (fanout) {
        fanout->limits = limits;
    }
    return fanout;
}

void dt_fanout_destroy(dt_fanout *fanout) {
    if (fanout) {
        dt_table_free(&fanout->channels, NULL);
        dt_buffer_free(&fanout->scratch);
        free(fanout);
    }
}

static int64_t slice_us(const dt_fanout *fanout, int64_t pause_us) {
    if (!fanout->left_work || pause_us <= USUAL_PAUSE_US) {
        return SLICE_US;
    }
    int64_t owed = (int64_t)(fanout->ready_count + fanout->due.count) * SUBSCRIBER_US;
    int64_t delay_us = pause_us - USUAL_PAUSE_US;
    int64_t slice = SLICE_US + (delay_us < ROUND_US ? owed * delay_us / ROUND_US : owed);
    return slice < SLICE_US_MAX ? slice : SLICE_US_MAX;
}

static void serve_feed(dt_feed *feed) {
    dt_fanout *fanout = feed->fanout;
    int64_t work_us_max = fanout->work_us + FEED_TURN_US;
    while (feed->due_channels.first && fanout->work_us < work_us_max) {
        dt_channel_serve(DT_CONTAINER(feed->due_channels.first, dt_channel, link), work_us_max);
        fanout->work_us++;
    }
    dt_list_remove(&fanout->due, &feed->due_link);
    feed->is_due = false;
    if (feed->due_channels.count) {
        dt_feed_make_due(feed);
    }
}

dt_progress dt_fanout_step(dt_fanout *fanout, int64_t steady_ms, int64_t pause_us) {
    int64_t work_us_max = slice_us(fanout, pause_us);
    fanout->steady_ms = steady_ms;
    fanout->work_us = 0;
    if (fanout->views.first) {
        dt_views_look(fanout, work_us_max / 2);
    }
    while (fanout->due.first && fanout->work_us < work_us_max) {
        serve_feed(DT_CONTAINER(fanout->due.first, dt_feed, due_link));
    }
    fanout->left_work = fanout->due.count || dt_fanout_next_ms(fanout) <= steady_ms;
    return fanout->left_work ? DT_MORE : DT_DONE;
}

void dt_fanout_sweep(dt_fanout *fanout, int64_t steady_ms) {
    fanout->steady_ms = steady_ms;
    while (fanout->paced.first) {
        dt_subscriber_set_state(DT_CONTAINER(fanout->paced.first, dt_subscriber, link),
                                DT_SUBSCRIBER_READY);
    }
    while (fanout->blocked.first) {
        dt_subscriber *subscriber = DT_CONTAINER(fanout->blocked.first, dt_subscriber, link);
        if (steady_ms - subscriber->blocked_ms < fanout->limits->stall_timeout_ms) {
            break;
        }
        dt_subscriber_close(subscriber, DT_CLOSE_BEHIND);
    }
    for (dt_link *link = fanout->followed.first, *next; link; link = next) {
        next = link->next;
        dt_feed *feed = DT_CONTAINER(link, dt_feed, followed_link);
        dt_snapshots_free_unread(&feed->snapshots);
        if (dt_history_can_drop(&feed->history, feed->history.horizon)) {
            dt_feed_reclaim(feed);
        }
        dt_paces_sweep(&feed->paces, steady_ms);
        if (!feed->subscribers.count && !feed->paces.list.count && !feed->snapshots.newest) {
            feed->is_followed = false;
            dt_list_remove(&fanout->followed, link);
        }
    }
}

dt_fanout_stats dt_fanout_describe(const dt_fanout *fanout) {
    dt_fanout_stats stats = fanout->stats;
    DT_LIST_EACH (feed_link, &fanout->followed) {
        const dt_feed *feed = DT_CONTAINER(feed_link, dt_feed, followed_link);
        DT_LIST_EACH (link, &feed->subscribers) {
            int64_t lag = feed->history.head -
                          dt_subscriber_seq(DT_CONTAINER(link, dt_subscriber, feed_link));
            stats.lag_events_max = lag > stats.lag_events_max ? lag : stats.lag_events_max;
        }
    }
    return stats;
}

size_t dt_fanout_view_room(const dt_fanout *fanout, size_t count) {
    enum { ALWAYS_ALLOWED = 2000 };
    size_t most = (size_t)fanout->limits->view_objects;
    return fanout->stats.viewed_objects < fanout->limits->viewed_objects
               ? most
               : MIN(most, MAX(count, ALWAYS_ALLOWED));
}
