// The real host and API on a platform whose clock and store thread move only when told to.
#include "callers.h"
#include "json.h"
#include "watchers.h"

#include <inttypes.h>

enum { STEPS_AT_ONE_TIME_MAX = 2000000, STEPS_ON_A_SLOW_CLOCK_MAX = 100000, STOP_MS_MAX = 60000 };

simulation sim;

static dt_list posted, worked;
static dt_keys *keys;
static int64_t blocks_before, faults_before;

// Work takes time, which is what makes the host break it into slices.
static int64_t steady_us(dt_platform *platform) {
    (void)platform;
    sim.now_us += one_in(sim.slow_step_odds) ? 1000 : 0;
    return sim.now_us;
}

static int64_t wall_ms(dt_platform *platform) {
    (void)platform;
    return sim.now_us / 1000 + sim.wall_offset_ms;
}

static bool give_random(dt_platform *platform, uint64_t *value) {
    (void)platform;
    *value = draw();
    return true;
}

static void post(dt_platform *platform, dt_task *task) {
    (void)platform;
    dt_list_append(&posted, &task->link);
}

dt_bytes world_id(int world) {
    static const char *const ids[WORLDS_MAX] = {"w0", "w1", "w2"};
    return dt_string(ids[world]);
}

void wake_loop(void) {
    sim.wake_us = sim.now_us;
}

static int64_t fault_count(void) {
    return tally->other_store_faults + tally->failed_allocations;
}

static void end_process(void) {
    sim.is_dying = true;
    posted = worked = (dt_list){0};
    if (sim.host) {
        dt_host_destroy(sim.host);
    }
    check_nothing_is_left_open();
    if (sim.api) {
        dt_api_destroy(sim.api);
    }
    sim.host = NULL;
    sim.api = NULL;
    sim.is_dying = false;
}

static void start_process(void) {
    static dt_platform platform = {steady_us, wall_ms, give_random, post};
    while (!sim.api) {
        TRACE("the service starts");
        faults_before = fault_count();
        dt_store *store = sim.store ? sim.store : open_disk();
        enter_product(true);
        sim.host = dt_host_create(&platform, store, &sim.limits);
        if (sim.host) {
            sim.api = dt_api_create(dt_host_as_interface(sim.host), &sim.limits, keys);
        }
        enter_product(false);
        if (!sim.api) {
            allocator.until_failure = 0;
            end_process();
        }
    }
    wake_loop();
}

void crash_and_restart(int64_t downtime_ms) {
    if (sim.host) {
        TRACE("the service crashes for %" PRId64 " ms", downtime_ms);
        tally->crashes++;
        for (int world = 0; world < WORLDS_MAX; world++) {
            tally->crashes_mid_checkpoint += is_mid_checkpoint(world);
        }
        end_process();
    }
    sim.now_us += downtime_ms * 1000;
    sim.downtime_ms += larger(downtime_ms - ROUNDING_MS, 0);
    start_process();
}

void stop_and_restart(int64_t downtime_ms) {
    TRACE("the service is told to stop");
    int64_t crashes = tally->crashes;
    enter_product(true);
    dt_api_drain(sim.api);
    dt_host_stop(sim.host);
    enter_product(false);
    wake_loop();
    for (int waited = 0;
         tally->crashes == crashes && dt_host_get_phase(sim.host) != DT_HOST_STOPPED; waited++) {
        CHECK(waited < STOP_MS_MAX, "the service makes progress", "it does not stop");
        run_for(1);
    }
    if (tally->crashes == crashes) {
        tally->clean_stops++;
        end_process();
        crash_and_restart(downtime_ms);
    }
}

bool step_loop(void) {
    if (sim.wake_us > sim.now_us) {
        return false;
    }
    enter_product(true);
    int64_t sleep_ms = dt_host_step(sim.host);
    enter_product(false);
    sim.wake_us = sleep_ms < 0 ? INT64_MAX : sim.now_us + sleep_ms * 1000;
    const char *error = dt_host_fatal_error(sim.host);
    if (error) {
        CHECK(fault_count() > faults_before, "what is stored can be loaded", "%s", error);
        allocator.until_failure = 0;
        crash_and_restart(0);
    }
    return true;
}

bool step_store_thread(void) {
    dt_link *link = dt_list_pop(&posted);
    if (!link) {
        return false;
    }
    dt_task *task = DT_CONTAINER(link, dt_task, link);
    enter_product(true);
    task->work(task);
    enter_product(false);
    dt_list_append(&worked, link);
    if (sim.is_dying) {
        crash_and_restart(PICK(0, 1, 300));
    }
    return true;
}

bool finish_task(void) {
    dt_link *link = dt_list_pop(&worked);
    if (!link) {
        return false;
    }
    dt_task *task = DT_CONTAINER(link, dt_task, link);
    enter_product(true);
    task->finish(task);
    enter_product(false);
    wake_loop();
    return true;
}

void run_until_idle(void) {
    for (int steps = 0; step_loop() || finish_task() || step_store_thread(); steps++) {
        CHECK(steps < STEPS_AT_ONE_TIME_MAX, "the service makes progress", "it never rests");
        // On a clock that runs on, an object that sets itself off each millisecond leaves no rest.
        sim.slow_step_odds = steps < STEPS_ON_A_SLOW_CLOCK_MAX ? sim.slow_step_odds : 0;
        // A loop that is always busy must not starve the store thread.
        if (steps % 8 == 7 && !finish_task()) {
            step_store_thread();
        }
    }
}

void run_for(int64_t duration_ms) {
    int64_t end_us = sim.now_us + duration_ms * 1000;
    for (run_until_idle(); sim.now_us < end_us; run_until_idle()) {
        sim.now_us = sim.wake_us < end_us ? sim.wake_us : end_us;
    }
}

void begin_simulation(uint64_t seed) {
    seed_chance(seed);
    blocks_before = allocator.blocks;
    sim = (simulation){.limits = dt_limits_default(),
                       .world_count = 1,
                       .now_us = 1000000000,
                       .wall_offset_ms = 1700000000000};
    keys = dt_keys_create();
    dt_problem problem;
    CHECK(keys &&
              dt_keys_replace(keys, DT_LITERAL("a-key-that-is-only-for-the-simulator"), &problem),
          "simulator", "there is no key");
}

void end_simulation(void) {
    allocator.until_failure = 0;
    end_process();
    if (sim.store) {
        sim.store->methods->close(sim.store);
    }
    dt_keys_destroy(keys);
    free_calls();
    free_subscribers();
    free_watchers();
    free_audits();
    free_disk();
    free_ledger();
    free_json();
    CHECK(allocator.blocks == blocks_before, "nothing leaks", "%" PRId64 " blocks were not freed",
          allocator.blocks - blocks_before);
}
