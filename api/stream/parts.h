// The parts of the fan-out, and what they ask of each other.
//
// The fan-out gives turns to feeds, a feed to its views, and a view to its subscribers. A view
// encodes new events once, into its ring. A subscriber that is past its snapshot follows the view.
// As a rule it is then only an offset into the ring. If it is not (it has resumed, or been too
// slow), it is encoded for alone, from history, up to the next stop at which it can get on.
#ifndef DT_API_STREAM_PARTS_H
#define DT_API_STREAM_PARTS_H

#include "stream/ring.h"
#include "stream/snapshot.h"

struct dt_fanout {
    const dt_limits *limits;
    dt_list due;      // Feeds with work, by `due_link`, in turn order.
    dt_list followed; // Feeds with subscribers.
    dt_list blocked;  // Subscribers whose sinks are full, longest first.
    dt_table views;
    dt_buffer scratch;
    int64_t steady_ms; // Of the latest step.
    bool left_work;    // Whether that step did.
    int64_t work_us;   // A guess at what this step has cost so far.
    size_t ready_count;
    dt_fanout_stats stats;
};

struct dt_feed {
    dt_fanout *fanout;
    dt_link due_link;
    dt_link followed_link;
    bool is_due;
    dt_feed_clock *clock;
    void *clock_context;
    uint64_t term;
    dt_history history;
    int64_t reclaimed_at_bytes; // The history's `added_bytes` when subscribers were last looked at.
    dt_list due_views;
    dt_list resting_views;
    dt_list subscribers; // By `feed_link`.
    dt_list listeners;   // Those who want refusals, by `listener_link`.
    dt_list snapshots;
    dt_list watches;
};

typedef struct dt_view {
    dt_node node;
    dt_link link;
    bool is_due;
    dt_feed *feed;
    dt_selector *selector;
    size_t holder_count;
    size_t follower_count; // With none, the ring is empty and its position means nothing.
    dt_list ready;         // Subscribers with something to get.
    dt_list waiting;       // Followers who have had the whole ring.
    dt_ring ring;
} dt_view;

typedef enum dt_standing {
    DT_STANDING_APART, // Not started, or being served.
    DT_STANDING_READY,
    DT_STANDING_WAITING,
    DT_STANDING_BLOCKED,
} dt_standing;

struct dt_subscriber {
    dt_link link; // In the list that its standing names.
    dt_standing standing;
    bool follows;
    bool is_greeted;
    bool is_resumed;
    bool is_binary;
    dt_view *view; // NULL once it has been closed before its start, with `close_code`.
    dt_sink *sink;
    int64_t ring_offset;  // Before the ring's start if it is not on it.
    dt_position position; // While it waits, it moves with the ring: see dt_subscriber_seq.
    dt_buffer refusals;   // A list of their JSON.
    dt_pager pager;
    int64_t blocked_ms;
    dt_link feed_link;
    dt_link listener_link;
    int close_code;
    dt_clock clock;
    char actor[];
};

static inline bool dt_subscriber_is_on_ring(const dt_subscriber *subscriber) {
    return subscriber->follows && subscriber->ring_offset >= subscriber->view->ring.start;
}

// feed.c

dt_source dt_feed_source(const dt_feed *feed);
void dt_feed_make_due(dt_feed *feed);
// Closes those who are past the lag limit, and frees the history that nobody needs.
void dt_feed_reclaim(dt_feed *feed);

// view.c

// Finds or makes the view. NULL if memory ran out.
dt_view *dt_view_hold(dt_feed *feed, const dt_filter *filter, bool binary);
void dt_view_release(dt_view *view);
void dt_view_make_due(dt_view *view);
// Counts in a follower, which may take the ring to its position.
void dt_view_add_follower(dt_view *view, const dt_position *position);
// Gives a due view its turn, until the fan-out's work reaches `work_us_max`.
void dt_view_serve(dt_view *view, int64_t work_us_max);

// subscriber.c

void dt_subscriber_stand(dt_subscriber *subscriber, dt_standing standing);
int64_t dt_subscriber_seq(const dt_subscriber *subscriber);
// Frees it and tells its sink; or, before its start, takes it off the feed.
void dt_subscriber_close(dt_subscriber *subscriber, int close_code);

// turn.c

// Gives a ready subscriber one write. It may be closed.
void dt_subscriber_serve(dt_subscriber *subscriber);
// Encodes into the fan-out's scratch buffer, and counts the work.
void dt_view_encode(const dt_view *view, dt_position *position, const dt_position *goal);

#endif
