// What the API needs from the process that owns the worlds.
#ifndef DT_API_HOST_H
#define DT_API_HOST_H

#include "api/feed.h"

// A job's turn at a world, whose due timers have fired.
typedef struct dt_turn {
    dt_world *world; // Not yet existing only for a job that `creates`.
    dt_feed *feed;
    bool erase; // The job sets this to delete the world.
} dt_turn;

typedef enum dt_delivery {
    DT_DELIVERY_DURABLE,     // All that the job saw or did is on disk.
    DT_DELIVERY_NO_WORLD,    // It did not run.
    DT_DELIVERY_FULL,        // It did not run: the process has all the worlds that it may.
    DT_DELIVERY_OVERLOADED,  // It did not run: too much is waiting for the disk.
    DT_DELIVERY_UNAVAILABLE, // It may have run, and what it did may or may not be on disk.
} dt_delivery;

// Jobs for one world run, and are delivered, in the order in which they were submitted.
typedef struct dt_job {
    dt_link link;     // The host's,
    dt_delivery fate; // as is this.
    dt_bytes world_id;
    bool creates;
    size_t held_bytes; // The size of the answer that waits for the flush; `run` sets it.
    // While this returns DT_MORE it is called again later; the world does nothing else meanwhile,
    // and flushes none of it.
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
} dt_world_summary;

typedef struct dt_host_interface dt_host_interface;
struct dt_host_interface {
    void (*submit)(dt_host_interface *host, dt_job *job);
    // Monotonic time, and the time of day, in milliseconds.
    int64_t (*steady_ms)(dt_host_interface *host);
    int64_t (*wall_ms)(dt_host_interface *host);
    // False if memory ran out. A time that has passed rings on the next turn of the loop.
    bool (*set_alarm)(dt_host_interface *host, dt_alarm *alarm, int64_t steady_ms);
    void (*clear_alarm)(dt_host_interface *host, dt_alarm *alarm);
    // Visits the durable worlds, in no order.
    void (*each_world)(dt_host_interface *host,
                       void (*visit)(void *context, const dt_world_summary *world), void *context);
    // NULL when every world can be served; otherwise a few words on why not.
    const char *(*unready_reason)(dt_host_interface *host);
};

#endif
