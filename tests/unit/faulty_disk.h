// A disk for SQLite that keeps only what was synced, and fails when it is told to. Writes wait in
// this process's memory, so killing the process is a power cut. A few sectors reach the real file
// early, at random, as they would from a kernel's cache.
#ifndef DT_TESTS_FAULTY_DISK_H
#define DT_TESTS_FAULTY_DISK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Zero is a healthy disk. It may be in memory that another process shares.
typedef struct disk_plan {
    _Atomic int64_t operations; // Writes, syncs, truncations and deletions so far.
    _Atomic int64_t fail_from;  // Those numbered from here, and below the next, fail.
    _Atomic int64_t fail_until;
    _Atomic int64_t failures;
    _Atomic int64_t syncs;
    _Atomic int64_t sync_delay_us;
    _Atomic int64_t syncs_held; // How many wait for `holds_syncs` to be cleared.
    _Atomic bool holds_syncs;
    _Atomic bool fails_syncs;
    _Atomic bool keeps_log; // Closing is only a kill: the next opening sees the log's cache.
    _Atomic bool is_full;   // No file can grow.
} disk_plan;

// Makes it SQLite's default, for one connection at a time. NULL brings back the real disk.
void faulty_disk_use(disk_plan *plan, uint64_t seed);

static inline void disk_fail(disk_plan *plan, int64_t after, int64_t count) {
    int64_t from = plan->operations + after;
    plan->fail_until = 0;
    plan->fail_from = from;
    plan->fail_until = count < INT64_MAX - from ? from + count : INT64_MAX;
}

static inline void disk_heal(disk_plan *plan) {
    plan->fail_until = 0;
    plan->fails_syncs = false;
    plan->is_full = false;
}

#endif
