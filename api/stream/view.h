// A subscriber whose objects are not those of any ring: it has a view, or is changing its filter.
//
// Its roster has the objects that its client has, and the router marks their events for it. To
// learn what should come and go, it takes a survey of the world, which may be ahead of what is
// durable. It goes on with the roster that it has until history has brought it to the survey's
// position, and sends the difference there. So each entry is as of its place in the stream.
//
// view.c has its life and when it looks, view_events.c judges events, and view_turn.c gives it its
// turn.
#ifndef DT_API_STREAM_VIEW_H
#define DT_API_STREAM_VIEW_H

#include "stream/parts.h"
#include "stream/survey.h"

// What a subscriber is to have at one position.
typedef struct dt_target_set {
    int64_t seq;
    int64_t at; // The world's own time, which no later event is before.
    dt_survey survey;
    dt_capture *capture; // Of those that must be in view. NULL if there is no such set.
    dt_capture *had;     // If the old filter has no view: what that chooses at the position.
    dt_survey had_survey;
    bool is_for_refit;
    bool has_begun;
    size_t removals_left;
    size_t arrivals_done;
} dt_target_set;

typedef struct dt_view {
    dt_sieve sieve;
    dt_subscriber *subscriber;
    dt_link feed_link, look_link, waiting_link;
    int64_t look_ms;
    bool is_waiting;
    dt_lens *lens; // NULL for a filter with no view.
    dt_roster roster;
    dt_view_name name;
    uint64_t restless;
    size_t counted; // In the fan-out's `viewed_objects`: those of its last survey.

    bool needs_snapshot;
    bool needs_survey;
    int64_t patience_ends_ms; // Until then a survey waits for a first pose.
    int64_t snapshot_seq;     // Up to here it gets only its actor's own events.
    dt_target_set target;

    // Packing goes back over events, and judging one changes the roster, so verdicts are kept.
    int64_t judged_seq;
    dt_buffer verdicts;
    dt_buffer
        relatives; // For those: the records of ancestors that come, or descendants' ids that go.

    dt_refit *refit; // While its filter is changing, to these.
    dt_channel *next_channel;
    dt_lens *next_lens;
} dt_view;

// view.c

// For a new subscriber. False if memory ran out.
bool dt_view_begin(dt_subscriber *subscriber, const dt_filter *filter);
// Takes NULL.
void dt_view_destroy(dt_view *view);
int64_t dt_view_seq(const dt_view *view);
const dt_marks *dt_view_marks(const dt_view *view);
bool dt_view_covers(const dt_view *view, const dt_event *event);
// Has it woken by the next row, whatever that has.
void dt_view_wait(dt_view *view);
// Has its roster listen for what comes near the lens. False if memory ran out.
bool dt_view_listen(dt_view *view, const dt_lens *lens);
// Whether a first survey through the lens need wait no longer for a pose.
bool dt_view_has_center(dt_view *view, dt_lens *lens);
// Takes a survey as its target, for the next filter or the present one. False if memory ran out.
bool dt_view_aim(dt_view *view, bool is_for_refit);
void dt_view_drop_target(dt_view *view);
// Puts the next filter in force, which may destroy the view. False if memory ran out.
bool dt_view_finish_refit(dt_view *view);
void dt_view_rename(dt_view *view);

void dt_views_wake(dt_feed *feed);
// Lets the views whose time has come look at their poses, until the work reaches `work_us_max`.
void dt_views_look(dt_fanout *fanout, int64_t work_us_max);

// view_events.c

dt_choice dt_view_choose(dt_sieve *sieve, dt_bytes record, dt_event *event);

// view_turn.c

typedef struct dt_view_turn {
    dt_subscriber_state next_state;
    dt_refit *ended_refit; // To be told once the frames have been written.
} dt_view_turn;

// Adds its frames to the fan-out's scratch buffer, which is `out`.
dt_view_turn dt_view_serve(dt_view *view, dt_buffer *out);

#endif
