// Chance, verdicts, counts and memory, for every part of the simulator.
#ifndef SIM_BASICS_H
#define SIM_BASICS_H

#include "core/names.h"

// Every choice comes from this one stream, so a seed replays exactly. No call passes two draws as
// arguments, since compilers order those differently.
void seed_chance(uint64_t seed);
uint64_t draw(void);
// From 0 to `bound` - 1.
int below(int64_t bound);
// Never, for 0.
bool one_in(int64_t odds);
#define PICK(...) \
    (((const int64_t[]){__VA_ARGS__})[below(sizeof((const int64_t[]){__VA_ARGS__}) / 8)])

// Names the property that does not hold, and ends the process.
__attribute__((format(printf, 2, 3))) _Noreturn void violated(const char *property,
                                                              const char *format, ...);
#define CHECK(holds, property, ...) ((holds) ? (void)0 : violated(property, __VA_ARGS__))
// What was being looked at, for `violated` to show.
extern dt_bytes evidence;
extern char replay_hint[256];

extern bool is_tracing;
#define TRACE(...) (is_tracing ? trace(__VA_ARGS__) : (void)0)
__attribute__((format(printf, 1, 2))) void trace(const char *format, ...);

// clang-format off
#define TALLIES(X) \
    X(reckonings) X(purchases) X(buybacks) X(keys_used) X(drops_taken) X(payments) \
    X(seeds) X(operations) X(duplicates) X(repeats) X(unavailable) X(events) X(commits) \
    X(contested_takes) X(group_commits) X(worlds_created) X(exports_sent) X(worlds_deleted) \
    X(flushes) X(failed_flushes) X(unknown_flushes) X(fenced_flushes) X(other_store_faults) \
    X(failed_allocations) X(checkpoints) X(trimmed_rows) X(crashes) X(crashes_mid_checkpoint) \
    X(clean_stops) X(audits) X(audits_mid_checkpoint) X(snapshots) X(resumes) X(pushed_events) \
    X(binary_changes) X(closed_behind) X(views_compared) X(polled_events) X(grants_read) \
    X(audited_commits) X(commits_found) X(revoked_calls) \
    X(consumers_from_history) X(levels) X(takes_after_respawn) X(takes_after_restock) \
    X(grants_after_cooldown) X(spawns_after_take) X(commits_in_sight) X(commits_by_leaning) \
    X(commits_after_arrival) X(commits_with_no_pose) \
    X(view_arrivals) X(view_departures) X(view_resets) X(view_checks) X(far_parents) \
    X(secrets_near) X(own_events_replayed) \
    X(timed_moves) X(new_parents) X(detachments) X(pickups) X(put_downs) X(commits_in_hand) \
    X(entries) X(zone_entries) X(crossings) X(touches) X(touches_while_busy)
// clang-format on

#define TALLY_MEMBER(name) int64_t name;
typedef struct tallies {
    TALLIES(TALLY_MEMBER)
    int64_t ops[DT_OPS_COUNT]; // Answered without an error.
    int64_t outcomes[DT_OUTCOMES_COUNT];
    int64_t reasons[DT_REASONS_COUNT];
} tallies;

extern tallies *tally;

// The linker sends every allocation here. Only those that the product makes can fail.
typedef struct heap_plan {
    bool in_product;
    int64_t until_failure; // 1 fails the next, and 0 none.
    bool stays_empty;      // Then all later ones fail too, until `until_failure` is cleared.
    int64_t blocks;        // Held by anyone.
} heap_plan;

extern heap_plan allocator;

// Says whose code runs from here on, and returns what to restore.
bool enter_product(bool in_product);

// Zeroed memory. Never NULL.
void *allocate(size_t size);
// A buffer as an array that grows, with zeros, to take in the index.
void *element(dt_buffer *array, int64_t index, size_t size);
#define ELEMENT(array, type, index) ((type *)element(&(array), index, sizeof(type)))
#define LENGTH(array, type) ((int64_t)((array).size / sizeof(type)))

// The number in an id such as "o12", or -1.
int number_in(dt_bytes id, char letter);
// A bit for the number of each id in the list that has the letter.
uint64_t numbers_in(dt_bytes list, char letter);

static inline bool has_bit(uint64_t bits, int64_t index) {
    return index >= 0 && index < 64 && (bits >> index & 1);
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
