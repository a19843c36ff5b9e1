// Views: one encoding for all the subscribers who would get the same bytes.
#include "stream/parts.h"

#include <stdlib.h>

enum {
    RING_BYTES_MIN = 256 * 1024,
    RING_BYTES_PER_FOLLOWER = 16 * 1024,
    RING_BYTES_MAX = 2 * 1024 * 1024,
    FEW_FOLLOWERS = 4,
};

static dt_view *find(const dt_feed *feed, const dt_selector *selector, uint64_t hash) {
    for (dt_node *node = dt_table_first(&feed->fanout->views, hash); node;
         node = dt_table_next(node)) {
        dt_view *view = DT_CONTAINER(node, dt_view, node);
        if (view->feed == feed && dt_selector_equal(view->selector, selector)) {
            return view;
        }
    }
    return NULL;
}

dt_view *dt_view_hold(dt_feed *feed, const dt_filter *filter, bool binary) {
    dt_selector *selector = dt_selector_create(filter, binary);
    if (!selector) {
        return NULL;
    }
    uint64_t hash = dt_selector_hash(selector, (uintptr_t)feed);
    dt_view *view = find(feed, selector, hash);
    if (view) {
        free(selector);
        view->holder_count++;
        return view;
    }
    view = calloc(1, sizeof *view);
    if (!view || !dt_table_insert(&feed->fanout->views, &view->node, hash)) {
        free(selector);
        free(view);
        return NULL;
    }
    view->feed = feed;
    view->selector = selector;
    view->holder_count = 1;
    dt_list_append(&feed->resting_views, &view->link);
    return view;
}

static dt_list *list_of(const dt_view *view) {
    return view->is_due ? &view->feed->due_views : &view->feed->resting_views;
}

void dt_view_release(dt_view *view) {
    if (--view->holder_count) {
        return;
    }
    dt_list_remove(list_of(view), &view->link);
    dt_table_remove(&view->feed->fanout->views, &view->node);
    dt_ring_empty(&view->ring);
    free(view->selector);
    free(view);
}

static void go_last(dt_view *view, bool is_due) {
    dt_list_remove(list_of(view), &view->link);
    view->is_due = is_due;
    dt_list_append(list_of(view), &view->link);
}

void dt_view_make_due(dt_view *view) {
    if (!view->is_due) {
        go_last(view, true);
        dt_feed_make_due(view->feed);
    }
}

static dt_subscriber *first_of(const dt_list *list) {
    return list->first ? DT_CONTAINER(list->first, dt_subscriber, link) : NULL;
}

static bool is_behind(const dt_view *view) {
    return view->follower_count && view->ring.end.position.seq < view->feed->history.head;
}

// They leave with the ring's position as it is now.
static void wake_waiting(dt_view *view) {
    while (view->waiting.count) {
        dt_subscriber_stand(first_of(&view->waiting), DT_STANDING_READY);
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
void dt_view_add_follower(dt_view *view, const dt_position *position) {
    if (!view->follower_count ||
        (view->follower_count <= FEW_FOLLOWERS && position->seq > view->ring.end.position.seq)) {
        dt_position start = *position;
        start.seq = end_of_transaction(&view->feed->history, start.seq);
        wake_waiting(view);
        dt_ring_restart(&view->ring, &start);
    }
    view->follower_count++;
}

// A burst is encoded no faster than it is handed out, or it would push its own readers off the
// ring, and each would then be encoded for alone.
static bool is_wanted(const dt_view *view) {
    const dt_subscriber *next = first_of(&view->ready);
    if (next && dt_subscriber_is_on_ring(next)) {
        return view->ring.end.offset - next->ring_offset < DT_TURN_BYTES;
    }
    return view->waiting.count || (next && next->position.seq >= view->ring.end.position.seq);
}

static void extend_ring(dt_view *view) {
    dt_buffer *frames = &view->feed->fanout->scratch;
    dt_position position = view->ring.end.position;
    dt_buffer_clear(frames);
    dt_view_encode(view, &position, NULL);
    if (frames->size || frames->failed) {
        wake_waiting(view);
    }
    size_t bytes_max = RING_BYTES_MIN + RING_BYTES_PER_FOLLOWER * view->follower_count;
    if (frames->failed || !dt_ring_add(&view->ring, dt_buffer_bytes(frames), &position,
                                       bytes_max < RING_BYTES_MAX ? bytes_max : RING_BYTES_MAX)) {
        while (view->ready.count) {
            dt_subscriber_close(first_of(&view->ready), DT_CLOSE_RESTART);
        }
    }
}

void dt_view_serve(dt_view *view, int64_t work_us_max) {
    view->holder_count++;
    if (is_behind(view) && is_wanted(view)) {
        extend_ring(view);
    }
    for (size_t left = view->ready.count; left && view->ready.count; left--) {
        dt_subscriber_serve(first_of(&view->ready));
        if (view->feed->fanout->work_us >= work_us_max) {
            break;
        }
    }
    if (view->waiting.count == view->follower_count) {
        dt_ring_empty(&view->ring);
    }
    go_last(view, view->ready.count || (view->waiting.count && is_behind(view)));
    dt_view_release(view);
}
