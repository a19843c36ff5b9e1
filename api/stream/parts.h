// The parts of the fan-out, and what they ask of each other.
//
// The fan-out gives turns to feeds, a feed to its channels, and a channel to its subscribers. A
// channel encodes new events once, into its ring. A subscriber that is past its snapshot follows
// the channel. As a rule it is then only an offset into the ring. If it is not (it has resumed, or
// been too slow), it is encoded for alone, from history, up to the next stop at which it can get
// on.
//
// Players follow one channel, which differs from the viewers' in having no secrets. A player gets
// off the ring at the stop before an event of its own, and on again at the next, so a ring with
// players has stops close together.
//
// A channel rests until the router marks an event for it. Its ring's end moves past the other
// events unseen.
//
// A subscriber with a view, or in the middle of changing its filter, is on no ring: see view.h.
#ifndef DT_API_STREAM_PARTS_H
#define DT_API_STREAM_PARTS_H

#include "stream/ring.h"
#include "stream/router.h"
#include "stream/snapshot.h"

struct dt_fanout {
    const dt_limits *limits;
    dt_list due;      // Feeds with work, by `due_link`, in turn order.
    dt_list followed; // Feeds with subscribers, or with what those left for the sweep.
    dt_list blocked;  // Subscribers whose sinks are full, longest first.
    dt_list paced;    // Subscribers who may go on joining after a sweep.
    dt_list views;    // In the order in which they next look at their poses.
    dt_table channels;
    dt_buffer scratch;
    int64_t steady_ms; // Of the latest step or sweep.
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
    bool is_followed;
    dt_feed_clock *clock;
    void *clock_context;
    uint64_t term;
    dt_history history;
    int64_t reclaimed_at_bytes; // The history's `added_bytes` when subscribers were last looked at.
    int64_t roused_seq;         // The head when every channel last had a turn.
    dt_router router;
    dt_list due_channels;
    dt_list resting_channels;
    dt_list subscribers;     // By `feed_link`.
    dt_list refusal_readers; // By `refusal_link`.
    dt_snapshots snapshots;
    dt_paces paces;
    dt_list watches;
    int64_t revocations;   // As of dt_feed_end_revoked.
    const dt_world *world; // Once a player or a view has come. It may be ahead of the history.
    double view_distance;  // That the players' streams were made under.
    bool is_unsettled;
    bool wants_poses;
    dt_list views;
    dt_list waiting_views; // Those that the next row may let go on, whatever it has.
};

typedef struct dt_channel {
    dt_node node;
    dt_link link;
    bool is_due;
    dt_feed *feed;
    dt_selector *selector;
    dt_listener *listener;
    size_t holder_count;
    size_t player_count;   // Subscribers who may have events of their own.
    size_t follower_count; // With none, the ring is empty and its position means nothing.
    dt_list ready;         // Subscribers with something to get.
    dt_list waiting;       // Followers who have had the whole ring.
    dt_ring ring;
} dt_channel;

typedef enum dt_subscriber_state {
    DT_SUBSCRIBER_UNLISTED, // Not started, or being served.
    DT_SUBSCRIBER_READY,
    DT_SUBSCRIBER_WAITING,
    DT_SUBSCRIBER_BLOCKED,
    DT_SUBSCRIBER_PACED,
} dt_subscriber_state;

struct dt_subscriber {
    dt_link link; // In the list that its state names.
    dt_subscriber_state state;
    bool follows;
    bool has_hello;
    bool is_resumed;
    bool is_binary;
    dt_channel *channel; // NULL once it has been closed before its start, with `close_code`.
    dt_sink *sink;
    dt_listener *own_events; // NULL if it can have none.
    struct dt_view *view;
    dt_bytes payer;
    dt_holder holder;
    int64_t ring_offset;  // Before the ring's start if it is not on it.
    dt_position position; // While it waits, it moves with the ring: see dt_subscriber_seq.
    dt_buffer refusals;   // A list of their JSON.
    dt_pager pager;
    int64_t blocked_ms;
    dt_link feed_link;
    dt_link refusal_link;
    int close_code;
    dt_clock clock;
    char names[]; // The actor, the payer and the holder.
};

static inline bool dt_subscriber_is_on_ring(const dt_subscriber *subscriber) {
    return subscriber->follows && subscriber->ring_offset >= subscriber->channel->ring.start;
}

// fanout.c

// The most objects that a player's or a viewer's view may have, if it has so many now.
size_t dt_fanout_view_room(const dt_fanout *fanout, size_t count);

// feed.c

dt_stream_context dt_feed_context(const dt_feed *feed);
// The time at which to read its world, whose manual clock may be ahead of what is durable.
int64_t dt_feed_world_now(const dt_feed *feed);
void dt_feed_make_due(dt_feed *feed);
// How much the feed keeps only for a reader at the position.
int64_t dt_feed_bytes_beyond_history(const dt_feed *feed, int64_t seq);
// Closes those who are past the lag limit, and frees the history that nobody needs.
void dt_feed_reclaim(dt_feed *feed);
void dt_watch_end(dt_watch *watch, int close_code);

// glance.c

// For a read from the position. NULL if memory ran out.
dt_sieve *dt_glance_open(dt_glance *glance, int64_t seq);
// How far a reader at or past its position can go and miss nothing.
int64_t dt_glance_skip(const dt_glance *glance, int64_t seq);
// A poll does not wait with a large view while all views together have too many objects.
bool dt_glance_may_wait(const dt_glance *glance);
// The watch that it ends when an event concerns it, or NULL.
void dt_glance_set_watch(dt_glance *glance, dt_watch *watch);

// channel.c

// Finds or makes the channel, and takes the selector. NULL if that is, or memory ran out.
dt_channel *dt_channel_hold(dt_feed *feed, dt_selector *selector);
void dt_channel_release(dt_channel *channel);
void dt_channel_make_due(dt_channel *channel);
// Where the ring ends, once that has moved past the events that are not marked for it.
int64_t dt_channel_catch_up(dt_channel *channel);
// Counts in a follower, which may take the ring to its position.
void dt_channel_add_follower(dt_channel *channel, const dt_position *position);
// Gives a due channel its turn, until the fan-out's work reaches `work_us_max`.
void dt_channel_serve(dt_channel *channel, int64_t work_us_max);

// subscriber.c

void dt_subscriber_set_state(dt_subscriber *subscriber, dt_subscriber_state state);
int64_t dt_subscriber_seq(const dt_subscriber *subscriber);
// How far it can go, up to `limit`, before an event that may be its own.
int64_t dt_subscriber_shares_until(const dt_subscriber *subscriber, int64_t limit);
dt_account dt_subscriber_account(const dt_subscriber *subscriber);
// Takes over a hold on the channel, and leaves it unlisted. False if memory ran out.
bool dt_subscriber_move(dt_subscriber *subscriber, dt_channel *channel);
// Frees it and tells its sink; or, before its start, takes it off the feed.
void dt_subscriber_close(dt_subscriber *subscriber, int close_code);

// turn.c

// Gives a ready subscriber one write. It may be closed.
void dt_subscriber_serve(dt_subscriber *subscriber);
void dt_subscriber_add_hello(dt_subscriber *subscriber, dt_buffer *out);
// Adds a turn's worth of its snapshot, and charges for that.
void dt_subscriber_add_pages(dt_subscriber *subscriber, dt_buffer *out,
                             const dt_stream_context *context);
// Whether it has used up its allowance, and can wait without falling too far behind.
bool dt_subscriber_is_overdrawn(const dt_subscriber *subscriber);
// Encodes into the fan-out's scratch buffer, and counts the work.
void dt_feed_encode(const dt_feed *feed, const dt_stretch *stretch, dt_position *position,
                    const dt_view_name *name);

#endif
