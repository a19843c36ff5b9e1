// The owner of the worlds: it loads them, gives jobs their turns, fires timers, flushes, and only
// then delivers. Time and the store thread come in through the platform, so that the same code
// runs under libuv and in a simulator.
#ifndef DT_SERVICE_HOST_H
#define DT_SERVICE_HOST_H

#include "api/host.h"
#include "store/store.h"

typedef struct dt_task {
    dt_link link;                         // The platform's.
    void (*work)(struct dt_task *task);   // On the store thread, in the order of posting.
    void (*finish)(struct dt_task *task); // Afterwards, on the loop, in the same order.
    bool is_urgent;                       // It may go ahead of those that wait.
} dt_task;

typedef struct dt_platform dt_platform;
struct dt_platform {
    int64_t (*steady_us)(dt_platform *platform);
    int64_t (*wall_ms)(dt_platform *platform);
    bool (*random)(dt_platform *platform, uint64_t *value);
    // Never calls `finish` before it returns.
    void (*post)(dt_platform *platform, dt_task *task);
    // Optional: told how long each flush took, from posting to finishing.
    void (*flushed)(dt_platform *platform, int64_t duration_us);
    // Optional: gives the memory that has been freed back to the system.
    void (*tidy)(dt_platform *platform);
};

typedef struct dt_host dt_host;

// Starts to load the stored worlds that have something to do. Jobs wait until they are loaded. The
// arguments outlive the host. NULL if memory ran out.
dt_host *dt_host_create(dt_platform *platform, dt_store *store, const dt_limits *limits);
dt_host_interface *dt_host_as_interface(dt_host *host);
// The platform's steady time.
int64_t dt_host_us(const dt_host *host);
int64_t dt_host_ms(const dt_host *host);

// Does a bounded amount of whatever is waiting: timers, alarms, long jobs, the next flush, a slice
// of fan-out. Call it on every turn of the loop, before sleeping. Returns how many milliseconds
// the loop may sleep unless something else happens, or -1 for no limit.
int64_t dt_host_step(dt_host *host);

typedef enum dt_host_phase {
    DT_HOST_LISTING,
    DT_HOST_LOADING,
    DT_HOST_SERVING,
    DT_HOST_DRAINING,
    DT_HOST_RELEASING,
    DT_HOST_STOPPED,
} dt_host_phase;

dt_host_phase dt_host_get_phase(const dt_host *host);
// Whether the worlds are loaded.
bool dt_host_has_started(const dt_host *host);
// One line on why the store cannot be served at all, or NULL. Nothing has been written then.
const char *dt_host_fatal_error(const dt_host *host);

// New jobs get 503. Those accepted are flushed and delivered; then subscribers are sent what they
// can take and closed with 1012, and the worlds are released. Go on stepping until it has stopped.
void dt_host_stop(dt_host *host);
// No task may be running on the store thread. Tasks that were posted and not finished are freed
// unrun, and jobs still held are delivered as unavailable.
void dt_host_destroy(dt_host *host);

typedef struct dt_host_stats {
    int64_t worlds;
    int64_t worlds_unavailable;
    int64_t objects;
    int64_t backlog_max, backlog_age_ms_max;
    int64_t commits, grants, lost_runs;
    int64_t receipt_bytes;
    int64_t unflushed_bytes;
    int64_t history_bytes;
    int64_t waiting_calls;
    int64_t flushed_bytes;
    int64_t store_failures;
    int64_t checkpoints;
    dt_fanout_stats fanout;
} dt_host_stats;

dt_host_stats dt_host_describe(dt_host *host);

#endif
