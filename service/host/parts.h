// The inside of the host, shared by its files.
#ifndef DT_SERVICE_HOST_PARTS_H
#define DT_SERVICE_HOST_PARTS_H

#include "host/rows.h"
#include "host/sharing.h"

enum { DT_SWEEP_MS = 1000 };

typedef enum dt_hosted_state {
    DT_HOSTED_UNLOADED, // It waits for its turn to load.
    DT_HOSTED_LOADING,
    DT_HOSTED_LOADED, // At the start, it waits for all the others.
    DT_HOSTED_READY,
    DT_HOSTED_ERASING,
    DT_HOSTED_FAILED, // It waits to try again, and turns jobs away meanwhile.
} dt_hosted_state;

// How far a world has got in leaving for another node. It takes no turns meanwhile.
typedef enum dt_leaving {
    DT_STAYING,
    DT_LEAVING_ASKED,
    DT_LEAVING_WRITTEN, // Its handover is on the way to the store.
} dt_leaving;

typedef struct dt_load dt_load;

// Those of a world's counts that matter once they are durable.
typedef struct dt_world_counts {
    int64_t commits, grants, lost_runs, audited, revocations;
} dt_world_counts;

// What one or more flushes make durable for a world, all or nothing.
typedef struct dt_outgoing {
    dt_buffer pieced;  // Its records, if they go in pieces,
    size_t sent_bytes; // and how much of them has gone.
    int64_t last_seq;
    int64_t checkpoint_row; // Where the checkpoint began that it completes, or 0.
    int64_t now;
    int64_t revision_key;
    bool is_at_rest;
    dt_rest rest; // Filled in even if it is not.
    dt_world_counts counts;
    dt_buffer handover;
} dt_outgoing;

// A world that is stored and not loaded.
typedef struct dt_resting {
    dt_node node;
    dt_link link;
    dt_bytes id;
    dt_rest rest;
    int64_t clock_ms; // A manual clock's time, or a real one's less steady time.
    int64_t down_ms;  // Of the time since its last row, how much the service was not running.
} dt_resting;

// A world with all that this process keeps about it. It outlasts a reload.
typedef struct dt_hosted_world {
    dt_node node;
    dt_link link;
    dt_host *host;
    dt_bytes id;
    dt_world *world;
    dt_feed *feed;
    dt_load *load;
    dt_hosted_state state;
    bool may_create;   // At its first load only.
    bool is_surplus;   // Past the limit on worlds: it only asks whether another node has this one.
    bool is_on_errand; // It was loaded for errands, and has had no other job.
    bool is_stored;    // The document that created it is durable.
    dt_lease lease;
    int64_t head;               // The last row that has gone to the store,
    int64_t durable_head;       // and the last that is there.
    int64_t durable_checkpoint; // Where loading up to that row can start.
    dt_list followers;          // The cluster's.
    dt_leaving leaving;
    bool is_gift; // It leaves for one node, and not for whichever comes first.

    int64_t clock_offset_ms; // World time less steady time.
    int64_t durable_now;
    size_t durable_object_count;
    dt_world_counts durable_counts;
    dt_backlog durable_backlog;
    bool has_stated_backlog; // To the store, since it was loaded.
    int64_t term_began_ms;
    int64_t fired_ms;      // When its last turn began, if that fired a timer.
    int64_t behind_ms;     // How long it has been firing them without catching up.
    int64_t pause_ends_ms; // Until then its timers wait.
    dt_deadline wake;
    int64_t used_ms; // When it last had a request or an audience,
    bool has_audience;
    int failures;               // and how many loads in a row have failed.
    dt_store_status last_error; // The latest failed write or damage, until a row is durable again.

    dt_list waiting;    // Jobs that have not run, or not to their end.
    dt_list pending;    // Those that ran and wait for the next flush,
    dt_list flushing;   // and for the one that is out.
    bool is_held;       // By the first waiting job, which is under way.
    bool is_delivering; // A job that a callback submits then waits for the next step.
    bool is_parked;     // It has so much for the disk that it waits for a flush.
    bool is_erase_posted;
    dt_job *eraser;
    dt_link dirty, busy, unloaded; // In the host's lists of those names, or in none.
    struct dt_flush_row *row;      // Its part of the flush that is out.
    dt_outgoing outgoing;
    size_t pending_bytes;  // Of its log and of the answers in `pending`,
    size_t flushing_bytes; // the same once they are on their way,
    size_t read_bytes;     // and the answers that have joined `flushing` since.
    size_t counted_log_bytes;
    int64_t counted_bytes, counted_calls; // Its part of the host's totals.
    // The world's counts of dropped ones, as last seen.
    int64_t blamed_effects, blamed_delays, blamed_entries;

    size_t logged_bytes;    // Since the last checkpoint began.
    int64_t checkpoint_row; // Where the one under way began, or 0.
    int piece_doublings;
} dt_hosted_world;

struct dt_host {
    dt_host_interface interface;
    dt_platform *platform;
    dt_store *store;
    const dt_limits *limits;
    dt_commons commons;
    dt_fanout *fanout;
    dt_cluster_hooks *hooks; // NULL unless the store is shared.
    dt_host_phase phase;
    bool has_started;
    char fatal_error[DT_STORE_MESSAGE_BYTES + 2 * DT_ID_BYTES_MAX];

    dt_table worlds_by_id;
    dt_list worlds;
    dt_table resting_by_id;
    dt_list resting;
    dt_list dirty;    // Worlds with records to flush.
    dt_list busy;     // Those with more to do on the loop.
    dt_list unloaded; // Those that wait to load.
    size_t load_count;
    size_t failed_count; // Worlds that have failed and not loaded since.
    dt_list early_jobs;  // Those that came before the start.
    dt_heap wakes;
    dt_heap alarms;
    uint64_t alarm_order;
    dt_buffer discarded;     // dt_world *: large worlds that are being freed.
    dt_alarm tidying;        // Set once a world has been freed.
    int64_t contested_bytes; // Unflushed, as far as each world's count against the others.
    int64_t unweighed_bytes; // At most this was added to the histories since they were weighed.
    struct {
        dt_table by_id;
        dt_list cached;
        dt_buffer unwanted; // The keys of revisions to let go of.
        dt_alarm tidying;
    } levels;
    dt_list tasks;
    bool is_flushing;
    bool has_doubted;     // Some world is parked until the next renewal.
    dt_alarm maintenance; // Of a store that is a file.
    bool is_store_failing;
    dt_alarm audit_upkeep;
    bool is_audit_failing;
    dt_list searches; // Of the audit trail. The first has a slice out.
    int64_t slice_ended_us;
    bool has_fanout_left;
    int64_t next_sweep_ms; // 0 while there is no subscriber.
    int64_t grace_ends_ms;
    dt_host_stats stats;
};

static inline void dt_host_read_wall_clock(dt_host *host) {
    host->commons.unix_ms = host->platform->wall_ms(host->platform);
}

static inline bool dt_host_is_cut_off(const dt_host *host) {
    return host->hooks && host->hooks->is_cut_off;
}

static inline bool dt_host_lease_has_lapsed(const dt_host *host) {
    return host->hooks && dt_host_ms(host) >= host->hooks->lease_ends_ms;
}

// Whether another node may have had the worlds when the job came.
static inline bool dt_host_doubts(const dt_host *host, const dt_job *job) {
    return host->hooks && job->arrived_ms >= host->hooks->vouched_until_ms;
}

static inline bool dt_hosted_is_flushing(const dt_hosted_world *hosted) {
    return hosted->row || hosted->outgoing.pieced.size;
}

// resting.c

bool dt_host_unloads(const dt_host *host);
// Whether nothing would happen in it by itself. Fills in `rest` either way.
bool dt_hosted_can_rest(const dt_hosted_world *hosted, dt_rest *rest);
dt_resting *dt_resting_find(const dt_host *host, dt_bytes id);
// False if memory ran out.
bool dt_resting_add(dt_host *host, dt_bytes id, dt_rest rest, int64_t now, int64_t down_ms);
// Takes NULL.
void dt_resting_remove(dt_host *host, dt_resting *resting);
void dt_resting_list(const dt_host *host, dt_world_listing *listing);

// sharing.c

// At a stop: has each world that needs one write its handover.
void dt_host_hand_all_over(dt_host *host);
// For a world that is leaving, once all that it has done is durable. It may be freed.
void dt_hosted_depart(dt_hosted_world *hosted);

// shares.c

// Brings the host's totals up to date with the world's waiting calls and unflushed bytes.
void dt_hosted_recount(dt_hosted_world *hosted);
// Why a new job cannot be taken, or 0. The world may be NULL.
dt_delivery dt_host_find_shortage(const dt_host *host, const dt_hosted_world *hosted);
int64_t dt_host_history_bytes(dt_host *host);
void dt_host_limit_history(dt_host *host);

// store_tasks.c

// Marks the checkpoint that is now whole, then trims the log.
void dt_post_trim(dt_hosted_world *hosted, int64_t checkpoint_row);
void dt_post_release(dt_host *host, dt_lease lease);
void dt_post_erase(dt_hosted_world *hosted);
// Has the store maintained now, and about once a second until the host stops.
void dt_host_maintain(dt_alarm *maintenance);

// host.c

// Starts on what a flush has just published, ahead of its answers, unless subscribers are in line.
void dt_host_push_news(dt_host *host);

// audit.c

// Indexes and expires now, and from then on until the host stops.
void dt_host_keep_up_audit(dt_alarm *alarm);
void dt_host_search_audit(dt_host_interface *interface, dt_audit_search *search);
void dt_host_drop_searches(dt_host *host);
// The commits among the records, with bytes that lie in `space`, which may fail.
dt_audited dt_hosted_collect_audited(const dt_hosted_world *hosted, dt_bytes records,
                                     dt_buffer *space);

// hosted_world.c

dt_hosted_world *dt_hosted_find(const dt_host *host, dt_bytes id);
// NULL if memory ran out. It is queued to load.
dt_hosted_world *dt_hosted_create(dt_host *host, dt_bytes id);
// Frees it. The jobs that had not run start again as if they had just come.
void dt_hosted_close(dt_hosted_world *hosted, int close_code);
// Drops the world, answers its jobs with 503, and arranges to load it anew.
void dt_hosted_fail(dt_hosted_world *hosted, const char *cause);
// Frees it if it has nothing to do. `down_ms` is as in dt_resting.
bool dt_hosted_unload(dt_hosted_world *hosted, int64_t down_ms);
int64_t dt_hosted_now(const dt_hosted_world *hosted);
// Sets when it next needs the loop.
void dt_hosted_schedule(dt_hosted_world *hosted);
void dt_hosted_wake(dt_hosted_world *hosted);

// turns.c

// Fires due timers and runs waiting jobs until the time is up. The world may be gone afterwards.
void dt_hosted_work(dt_hosted_world *hosted, int64_t until_us);
void dt_deliver_durable(dt_hosted_world *hosted, dt_job *job);

// flush.c

void dt_host_flush(dt_host *host);
// How much one piece holds of records that are too many for one flush.
size_t dt_host_piece_bytes(const dt_host *host);
dt_bytes dt_hosted_flushing_records(const dt_hosted_world *hosted);
// The flush that is out goes on without the world.
void dt_hosted_leave_flush(dt_hosted_world *hosted);

// start.c

// Posts the listing of the stored worlds. False if memory ran out.
bool dt_host_list(dt_host *host);

// load.c

bool dt_host_can_load(const dt_host *host);
// Starts loads while there is room for them, and the service once all are done.
void dt_host_load(dt_host *host);
void dt_hosted_replay(dt_hosted_world *hosted, int64_t until_us);
void dt_hosted_abandon_load(dt_hosted_world *hosted);

#endif
