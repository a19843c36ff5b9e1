// A world's durable events, and everyone who follows them. No sockets here: a subscriber writes
// to a sink, so that a simulator can stand in for the network.
#ifndef DT_API_FEED_H
#define DT_API_FEED_H

#include "api/present.h"
#include "core/world.h"

enum {
    DT_MESSAGE_BYTES_MAX = 16384,
    DT_CLOSE_TOO_LARGE = 1009,
    DT_CLOSE_RESTART = 1012,
    DT_CLOSE_TOKEN_ENDED = 4001,
    DT_CLOSE_WORLD_DELETED = 4004,
    DT_CLOSE_BEHIND = 4008,
};

// All the feeds of a process, and whose turn it is.
typedef struct dt_fanout dt_fanout;
typedef struct dt_feed dt_feed;
typedef struct dt_subscriber dt_subscriber;

dt_fanout *dt_fanout_create(const dt_limits *limits);
// After every feed.
void dt_fanout_destroy(dt_fanout *fanout);
// Serves one slice of the subscribers who have something to get. `steady_ms` is monotonic time,
// and `pause_us` is how long the loop has spent on other work since the last slice ended.
dt_progress dt_fanout_step(dt_fanout *fanout, int64_t steady_ms, int64_t pause_us);
// When a step next has views to look at, or DT_NEVER.
int64_t dt_fanout_next_ms(const dt_fanout *fanout);
// Closes those who have stalled, lets the paced go on, and frees what is no longer needed. Called
// about once a second while there are subscribers, and once after the last has left.
void dt_fanout_sweep(dt_fanout *fanout, int64_t steady_ms);

typedef struct dt_fanout_stats {
    int64_t subscribers;
    int64_t lag_events_max;
    int64_t bytes_sent;
    int64_t closed_behind;
    int64_t viewed_objects; // In all views together.
    int64_t cut_views;      // The times that one was left with only its nearest.
    // The work so far, whatever the machine: events, filters and objects that were looked at.
    int64_t looks;
} dt_fanout_stats;

dt_fanout_stats dt_fanout_describe(const dt_fanout *fanout);

// For the host

// A world's time at this moment, for the `now` of what is sent.
typedef int64_t dt_feed_clock(void *context);

dt_feed *dt_feed_create(dt_fanout *fanout, dt_feed_clock *clock, void *context);
// Closes the subscribers with the code, and ends the watches.
void dt_feed_destroy(dt_feed *feed, int close_code);
// Takes the events out of a durable row. Rows from before a checkpoint may leave a gap in `seq`,
// and history then starts again after it. False if memory ran out or an event is damaged.
bool dt_feed_append(dt_feed *feed, dt_bytes records);
// Once the world is loaded: the term of new cursors, and the present position.
void dt_feed_open(dt_feed *feed, dt_stamp cursor);
// The position of the last durable event.
dt_stamp dt_feed_cursor(const dt_feed *feed);
// The oldest position that a cursor may be replayed from.
int64_t dt_feed_horizon(const dt_feed *feed);
// The events in memory, with those that are kept for subscribers who are behind.
int64_t dt_feed_history_bytes(const dt_feed *feed);
// Keeps about that much of the latest, and closes the subscribers who need more.
void dt_feed_cut_history(dt_feed *feed, int64_t bytes);
// Ends the subscribers and watches whose tokens the world has revoked. `revocations` is the world's
// count of them as far as it is durable, and nobody is looked at unless that has changed.
void dt_feed_end_revoked(dt_feed *feed, const dt_world *world, int64_t revocations);
size_t dt_feed_subscriber_count(const dt_feed *feed);
// Whether it has a subscriber or a watch.
bool dt_feed_has_audience(const dt_feed *feed);
int64_t dt_feed_now(const dt_feed *feed);
// Views read the world that they joined between its turns. They leave it alone while it is in the
// middle of a transaction, as a replica can be.
void dt_feed_set_unsettled(dt_feed *feed, bool is_unsettled);
// Whether any subscriber has had a view.
bool dt_feed_wants_poses(const dt_feed *feed);
// Poses have come late, so the views look at them without waiting for their time.
void dt_feed_look_again(dt_feed *feed);

// For operations

// The events that may concern a reader. Of those after `from`, up to `until`, no other does. The
// first event of each one's transaction is marked too. Zero says nothing about any.
typedef struct dt_marks {
    dt_buffer seqs; // int64_t, rising
    int64_t from;
    int64_t until;
} dt_marks;

// The furthest position, up to `limit`, that a reader at `seq` can go to and miss nothing.
int64_t dt_marks_skip(const dt_marks *marks, int64_t seq, int64_t limit);

// Where a reader looks from, and how far. Zero is no view.
typedef struct dt_viewpoint {
    double within;
    dt_bytes actor;   // Whose pose is the center,
    dt_vector around; // or else this.
} dt_viewpoint;

// What is in view at one moment, for a list or a poll. See api/glance.h.
typedef struct dt_glance dt_glance;

// Whose token a reader has, and since when, for a revocation to find it.
typedef struct dt_holder {
    dt_bytes actor;
    int64_t issued_ms;
} dt_holder;

typedef struct dt_filter {
    dt_audience audience;
    dt_holder holder;
    uint32_t types;   // 1 << dt_event_type for each; 0 is all but `refused`.
    dt_bytes objects; // Lists of ids. With neither, every object.
    dt_bytes tags;
    dt_bytes payer; // For a subscriber: whose pace it joins at. None for a server.
    dt_marks marks; // For a read: what a watch has found. The filter's owner frees them.
    dt_viewpoint viewpoint;
    bool is_player;       // It gets no secrets, and is held to the world's `viewDistance`,
    double view_distance; // which was this when the filter was made.
    dt_glance *glance;    // For a read with a viewpoint.
} dt_filter;

// A cursor that is given under a view has the view's name in front.
typedef struct dt_view_name {
    bool is_given;
    uint64_t number; // 0 is no view that a poll could have.
} dt_view_name;

// False if the text is no cursor.
bool dt_cursor_read(dt_bytes text, dt_stamp *cursor, dt_view_name *name);
void dt_cursor_write(dt_buffer *out, dt_stamp cursor, dt_view_name name);

// From now on, closes the players' streams when the world's `viewDistance` changes.
void dt_feed_watch_rule(dt_feed *feed, const dt_world *world);
// Whether the filter is a player's, and that has happened since it was made.
bool dt_feed_has_new_rule(const dt_feed *feed, const dt_filter *filter);

// Adds to an open JSON array up to `limit` matching events after `seq`, which is at or after the
// horizon, stopping between transactions where it can and at about a mebibyte. Returns the
// position that it reached, and sets `count`.
int64_t dt_feed_read(const dt_feed *feed, const dt_filter *filter, int64_t seq, size_t limit,
                     dt_buffer *out, size_t *count);

// For a `seq` after the horizon, up to the cursor. `hint` starts as 0 and makes a walk cheap.
dt_bytes dt_feed_record(const dt_feed *feed, int64_t seq, size_t *hint);

// Adds to `found` a dt_bytes for the record of each commit of an item after `seq`, which is at or
// after the horizon. `later` are the rows that are not durable yet.
void dt_feed_find_grants(const dt_feed *feed, dt_bytes later, int64_t seq, dt_buffer *found);

// Whether anyone has named `refused` in `types`, and the way to tell them.
bool dt_feed_wants_refusals(const dt_feed *feed);
void dt_feed_refuse(dt_feed *feed, const dt_event *refusal);

// Is called once: after a row that may concern the filter, or with the code when the feed is
// destroyed or the token is revoked.
typedef struct dt_watch {
    dt_link link;
    void (*wake)(struct dt_watch *watch, int close_code);
    dt_holder holder;
    dt_feed *feed;
    dt_filter *filter;
    struct dt_listener *listener;
} dt_watch;

// With no filter, every event counts. However the watch ends, it leaves its marks in the filter.
// False if memory ran out.
bool dt_feed_watch(dt_feed *feed, dt_watch *watch, dt_filter *filter);
void dt_feed_unwatch(dt_feed *feed, dt_watch *watch);

// For transports

typedef struct dt_sink {
    // Takes whole WebSocket frames, all of them. False says that some are still on their way, and
    // then no more come until dt_subscriber_drained.
    bool (*write)(struct dt_sink *sink, dt_bytes frames);
    // The subscriber has been freed; the transport closes the socket with the code.
    void (*close)(struct dt_sink *sink, int close_code);
} dt_sink;

// Joins at the world's present, which need not be durable yet: by replay from `after` if that can
// be done whole and there is no view, or else by a snapshot. The filter is copied. Nothing is sent
// until the start. NULL if memory ran out. If the feed is destroyed before the start, the
// subscriber lives on, and starting it closes the sink.
dt_subscriber *dt_subscriber_create(dt_feed *feed, const dt_world *world, const dt_filter *filter,
                                    bool binary, const dt_stamp *after);
// Once the world's present at the join is durable.
void dt_subscriber_start(dt_subscriber *subscriber, dt_sink *sink);
void dt_subscriber_drained(dt_subscriber *subscriber);

// Is called once: when the difference has gone to the sink, or the subscriber has ended first.
typedef struct dt_refit {
    void (*end)(struct dt_refit *refit, bool is_done);
} dt_refit;

// Gives a subscriber another filter, with the types that it had, while no other is under way. The
// world is the one that it joined. False, with no call, if memory ran out.
bool dt_subscriber_refit(dt_subscriber *subscriber, const dt_world *world, const dt_filter *filter,
                         dt_refit *refit);
// When the transport gives up on it. The sink is not called.
void dt_subscriber_destroy(dt_subscriber *subscriber);

#endif
