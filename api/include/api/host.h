// What the API needs from the process that owns the worlds.
#ifndef DT_API_HOST_H
#define DT_API_HOST_H

#include "api/commits.h"
#include "api/feed.h"
#include "api/levels.h"

// A job's turn at a world, whose timers have fired up to the time at which the job came.
typedef struct dt_turn {
    dt_world *world; // Not yet existing only for a job that `creates`.
    dt_feed *feed;
    bool is_followed;  // By another node, whose subscribers may be listening for refusals.
    bool erase;        // The job sets this to delete the world.
    bool is_late;      // The world cannot keep up with its timers, so some are overdue.
    dt_bytes flushing; // Records that have left the world's log, and have yet to reach the feed.
} dt_turn;

typedef enum dt_delivery {
    DT_DELIVERY_DURABLE,     // All that the job saw or did is on disk.
    DT_DELIVERY_NO_WORLD,    // It did not run.
    DT_DELIVERY_FULL,        // It did not run: the process has all the worlds that it may.
    DT_DELIVERY_OVERLOADED,  // It did not run: too much is waiting for the disk.
    DT_DELIVERY_CROWDED,     // It did not run: too many calls are waiting for their turn.
    DT_DELIVERY_UNAVAILABLE, // It may have run, and what it did may or may not be on disk.
    DT_DELIVERY_MOVED,    // Another node relayed it, and it did not run: that node should ask anew.
    DT_DELIVERY_ANSWERED, // The world's owner ran it, and its call has the answer.
} dt_delivery;

// Jobs for one world run, and are delivered, in the order in which they were submitted.
// Only one that is turned away, and is not a socket's message, may be delivered sooner.
typedef struct dt_job {
    // These five are the host's, and start as zero.
    dt_link link;
    dt_delivery rejection; // Unless it is 0, the job does not run, and is delivered with this.
    int64_t arrived_ms;
    int64_t gives_up_ms; // While its world is between owners.
    struct dt_relay *relay;

    dt_bytes world_id;
    bool creates;
    bool is_errand;    // It is no use of the world, so it keeps none loaded and none from expiring.
    bool is_relayed;   // It came from another node, and goes no further.
    bool only_follows; // It changes nothing, and can run on a copy of the world.
    struct dt_call *call; // What to send to the owner if the world is elsewhere.
    dt_bytes refusals;    // For dt_publish_refusals on the nodes that follow; `run` sets it.
    size_t held_bytes;    // The size of the answer that waits for the flush; `run` sets it.
    // While this returns DT_MORE it is called again later; the world does nothing else meanwhile,
    // and flushes none of it. NULL for a job that only waits its turn.
    dt_progress (*run)(struct dt_job *job, dt_turn *turn);
    // Called once, perhaps inside `submit`, and while the world still exists if the job was cut
    // short. `feed` is NULL unless the delivery is durable and the world is still there.
    void (*deliver)(struct dt_job *job, dt_delivery delivery, dt_feed *feed);
} dt_job;

// Work for a later turn of the loop, or for a time.
typedef struct dt_alarm {
    dt_deadline deadline;
    void (*ring)(struct dt_alarm *alarm);
} dt_alarm;

typedef struct dt_world_summary {
    dt_bytes id;
    int64_t now;
    size_t object_count;
    size_t subscriber_count;
    dt_backlog backlog;
} dt_world_summary;

// A page of the durable worlds. At least the first `limit` after `after` are visited, in no order,
// and what a visit is given lasts until `done` returns, which may be inside the call.
typedef struct dt_world_listing {
    dt_bytes after;
    size_t limit;
    void (*visit)(struct dt_world_listing *listing, const dt_world_summary *world);
    void (*done)(struct dt_world_listing *listing, bool ok);
    bool needs_backlog; // Worlds with none do not count for the page.
} dt_world_listing;

typedef struct dt_host_interface dt_host_interface;
struct dt_host_interface {
    void (*submit)(dt_host_interface *host, dt_job *job);
    // Monotonic time, and the time of day, in milliseconds.
    int64_t (*steady_ms)(dt_host_interface *host);
    int64_t (*wall_ms)(dt_host_interface *host);
    // False if memory ran out. A time that has passed rings on the next turn of the loop.
    bool (*set_alarm)(dt_host_interface *host, dt_alarm *alarm, int64_t steady_ms);
    void (*clear_alarm)(dt_host_interface *host, dt_alarm *alarm);
    void (*list_worlds)(dt_host_interface *host, dt_world_listing *listing);
    // The job's caller has gone, so another node need not go on waiting for it.
    void (*abandon)(dt_host_interface *host, dt_job *job);
    // NULL when every world can be served; otherwise a few words on why not.
    const char *(*unready_reason)(dt_host_interface *host);
    void (*search_audit)(dt_host_interface *host, dt_audit_search *search);
    void (*ask_levels)(dt_host_interface *host, dt_level_request *request);
    // A node of the last release may still have to load or run what this one is given.
    bool is_upgrade_pending;
};

#endif
