// sim_cluster [SEEDS [FIRST [trace]]]: storms of faults on three nodes, each followed by a calm.
#include "cluster_sim.h"
#include "host/sharing.h"

#include <stdio.h>
#include <stdlib.h>

// Worlds must be spread within a minute. On the slowest database that takes about 20 s.
enum { STORM_MS = 40000, CALM_MS = 30000, STILL_MS = 5000, TICK_MS = 2, GAP_MAX = 3 };

static void mend(machine *m) {
    m->reach = REACH_WHOLE;
    memset(m->is_cut_from, 0, sizeof m->is_cut_from);
    start_node(m);
}

static void cause_fault(machine *m) {
    int fault = below(8);
    TRACE("%lld: fault %d at m%d", (long long)true_ms, fault, number_of(m));
    if (fault == 0) {
        stop_node(m);
    } else if (fault == 1) {
        m->is_unplugged |= m->host && one_in(2);
        kill_node(m);
    } else if (fault == 2) {
        m->paused_until_ms = true_ms + PICK(300, 1500, 4500, 7000);
    } else if (fault == 3) {
        m->is_cut_from[below(NODES)] = true;
    } else if (fault == 4) {
        allocator.until_failure = 1 + below(200);
    } else {
        m->reach = (reach)(fault - 4);
        if (m->reach == REACH_ENDED) {
            end_session(m);
        }
    }
}

// As an operator would: one node at a time, once the last one's worlds have settled.
static void restart_in_turn(void) {
    bool is_whole = true;
    for (machine *m = machines; m < machines + NODES; m++) {
        if (one_in(500)) {
            start_node(m);
        }
        is_whole &= m->host && !m->is_stopping;
    }
    if (is_whole && one_in(1500)) {
        stop_node(&machines[below(NODES)]);
    }
}

static void tick(bool asks) {
    true_ms += TICK_MS;
    run_callers(asks);
    run_machines();
}

static void storm(bool is_planned) {
    int fault_odds = (int)PICK(300, 1000, 3000);
    for (int64_t end_ms = true_ms + STORM_MS; true_ms < end_ms; tick(true)) {
        machine *m = &machines[below(NODES)];
        if (is_planned) {
            restart_in_turn();
        } else if (one_in(fault_odds)) {
            cause_fault(m);
        } else if (one_in(800)) {
            mend(m);
        }
    }
}

static void calm_for(int64_t duration_ms) {
    allocator.until_failure = 0;
    for (int64_t end_ms = true_ms + duration_ms; true_ms < end_ms || !are_callers_done();
         tick(false)) {
        for (machine *m = machines; m < machines + NODES; m++) {
            mend(m);
        }
    }
}

static void check_ownership(void) {
    int owned[NODES] = {0};
    for (int world = 0; world < CLUSTER_WORLDS; world++) {
        const machine *owner = owner_of(world);
        CHECK(owner, "timers go on with nobody asking", "w%d has no owner", world);
        owned[number_of(owner)]++;
        for (const machine *m = machines; m < machines + NODES; m++) {
            CHECK((dt_host_view(m->host, name_of_world(world)).world != NULL) == (m == owner),
                  "a world is served by its owner alone", "w%d is wrong at m%d", world,
                  number_of(m));
        }
    }
    for (int i = 0; i < NODES * NODES; i++) {
        CHECK(owned[i / NODES] - owned[i % NODES] <= GAP_MAX, "worlds are spread",
              "one node has %d and another %d", owned[i / NODES], owned[i % NODES]);
    }
}

static void run_seed(uint64_t seed) {
    seed_chance(seed);
    int64_t blocks_before = allocator.blocks;
    bool is_planned = one_in(4);
    slowest_ms = (int)(is_planned ? PICK(1, 20) : PICK(1, 20, 150));
    open_machines();
    create_worlds();
    storm(is_planned);
    calm_for(CALM_MS);
    int64_t moves = counts.gifts + counts.takeovers;
    calm_for(STILL_MS);
    CHECK(counts.gifts + counts.takeovers == moves, "nothing flaps", "a world moved in the calm");
    check_ownership();
    check_outcome(is_planned);
    close_machines();
    free_callers();
    free_database();
    free_json();
    CHECK(allocator.blocks == blocks_before, "nothing leaks", "%lld blocks were not freed",
          (long long)(allocator.blocks - blocks_before));
}

int main(int argc, char **argv) {
    uint64_t seed_count = argc > 1 ? strtoull(argv[1], NULL, 10) : 100;
    uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    is_tracing = argc > 3;
    for (uint64_t seed = first; seed < first + seed_count; seed++) {
        (void)snprintf(replay_hint, sizeof replay_hint, "To replay: %s 1 %llu trace", argv[0],
                       (unsigned long long)seed);
        run_seed(seed);
    }
    const struct {
        const char *name;
        int64_t count;
    } seen[] = {{"presses", counts.presses},     {"reads", counts.reads},
                {"pushes", counts.pushes},       {"503s", counts.unavailable},
                {"relays", counts.relays},       {"followed rows", counts.rows_followed},
                {"evictions", counts.evictions}, {"takeovers", counts.takeovers},
                {"gifts", counts.gifts},         {"failed allocations", tally->failed_allocations}};
    for (size_t i = 0; i < DT_COUNT(seen); i++) {
        printf("%s: %lld\n", seen[i].name, (long long)seen[i].count);
        CHECK(seen[i].count || seed_count < 20, "simulator", "there were no %s", seen[i].name);
    }
    puts("No violation.");
    return 0;
}
