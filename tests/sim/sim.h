// The simulated machine: one process of the service, its clock and its disk.
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "api/ops.h"
#include "host/host.h"
#include "ledger.h"

enum { WORLDS_MAX = 3, ROUNDING_MS = 2 };

// What callers know of one world id.
typedef struct place {
    life *life;        // NULL while the disk has no such world.
    int deletions;     // Calls under way that may delete it,
    int forced;        // and those of them that say `force`.
    dt_stamp consumed; // The cursor of the last read of the consumer c0.
} place;

typedef struct simulation {
    dt_limits limits;
    int world_count, object_count, actor_count;
    uint64_t edition; // What the objects of documents are drawn from.
    bool worlds_expire;
    bool has_parents; // Then no reader chooses objects, since it would get their ancestors too.
    bool connections_break;
    bool is_fault_free;
    int slow_step_odds;   // For each reading of the clock.
    int store_fault_odds; // For each call to the store.

    int64_t now_us;
    int64_t wall_offset_ms;
    int64_t downtime_ms; // Over all restarts, less what rounding may take off each.
    int64_t wake_us;     // When the host next wants a step.
    dt_store *store;     // In place of the simulator's disk, and closed at the end.
    dt_host *host;
    dt_api *api;
    bool is_dying; // The disk takes nothing more, and nobody hears the process.
    place places[WORLDS_MAX];
    uint64_t digest; // Of all that the service has said.
} simulation;

extern simulation sim;

// process.c

void begin_simulation(uint64_t seed);
// Frees everything, and checks that nothing has leaked.
void end_simulation(void);
dt_bytes world_id(int world);
void crash_and_restart(int64_t downtime_ms);
void stop_and_restart(int64_t downtime_ms);
// Each of these does one thing, or returns false if it has none to do.
bool step_loop(void);
bool step_store_thread(void);
bool finish_task(void);
// All three, until nothing is left to do at the present time.
void run_until_idle(void);
// The same, sleeping for as long as the host says that it may.
void run_for(int64_t duration_ms);
// Something has happened that ends the loop's sleep.
void wake_loop(void);

// disk.c

dt_store *open_disk(void);
void free_disk(void);
// Whether the disk has the beginning of a checkpoint that does not count yet.
bool is_mid_checkpoint(int world);
// The time at which a restart would resume a real clock.
int64_t time_on_disk(int world);
// What a restart would load. The caller destroys it.
dt_world *load_from_disk(int world, dt_commons *commons);

// places.c

void compare_places(const dt_world *loaded, life *truth);

// audit.c

// Compares the live world, the one that the disk gives and the ledger. Returns how many things it
// compared, or -1 if the service would not show the world.
int64_t audit(int world);
// For a world that has been left alone for longer than any stage or timer lasts.
void check_nothing_sticks(int world);
void free_audits(void);

#endif
