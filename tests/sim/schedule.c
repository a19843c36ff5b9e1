// One seed: it chooses limits and a climate of faults, then lets anything happen in any order, and
// ends in a calm in which everything must come to rest.
#include "callers.h"

enum { CALM_MS = 20000, CALM_STEP_MS = 4000 };

typedef struct climate {
    int64_t operations;
    int follower_count;
    int crash_odds, allocation_odds; // For each request.
    int disk_odds, loop_odds;        // That the store thread or the loop gets a turn.
    int pause_us;                    // The longest usual gap between two requests.
    int audit_spacing;
} climate;

static void choose_limits(dt_limits *limits) {
    limits->checkpoint_bytes = PICK(256, 256, 2000, 16000, 128000);
    limits->history_events = PICK(1, 16, 200, 200, 100000);
    limits->history_bytes = PICK(256, 8000, 16 * DT_MIB, 16 * DT_MIB);
    limits->lag_bytes = PICK(256, 20000, 128 * DT_MIB);
    limits->stall_timeout_ms = PICK(100, 15000);
    limits->retry_window_ms = PICK(100, 2000, 2000, 10000, 10000, 300000);
    limits->idle_unload_ms = PICK(0, 1, 1, 50, 60000);
    // The smaller ones have rows go in pieces, and worlds wait for their flush.
    limits->unflushed_bytes = PICK(64 * DT_KIB, 256 * DT_KIB, 64 * DT_MIB, 64 * DT_MIB);
    int64_t *rare[] = {&limits->receipt_bytes, &limits->unflushed_bytes, &limits->backlog,
                       &limits->actors,        &limits->timers,          &limits->objects,
                       &limits->worlds,        &limits->consumers,       &limits->waiting_calls};
    const int64_t tight[] = {8000, 1500, 5, 12, 12, sim.object_count + 1, 1, 1, 4};
    for (size_t i = 0; i < DT_COUNT(rare); i++) {
        *rare[i] = one_in(10) ? tight[i] : *rare[i];
    }
    if (!one_in(10)) {
        limits->player_rate = limits->player_burst = limits->player_pose_rate = 1000000;
    }
}

static climate choose_climate(void) {
    sim.world_count = (int)PICK(1, 1, 2, 3);
    sim.object_count = one_in(20) ? OBJECTS_MAX - 2 : (int)PICK(6, 6, 10, 16, 40);
    sim.actor_count = (int)PICK(3, 8, 8, 20, REGULARS_MAX);
    sim.edition = draw();
    sim.worlds_expire = one_in(10);
    sim.has_parents = one_in(3);
    sim.connections_break = true;
    sim.store_fault_odds = (int)PICK(0, 30, 300, 300, 3000);
    sim.slow_step_odds = (int)PICK(0, 3, 10, 100);
    choose_limits(&sim.limits);
    climate chosen;
    chosen.operations = PICK(1000, 4000, 4000, 12000);
    chosen.follower_count = (int)PICK(1, 2, 2, FOLLOWERS_MAX);
    chosen.crash_odds = (int)PICK(0, 200, 2000, 2000);
    chosen.allocation_odds = (int)PICK(0, 0, 200, 2000);
    chosen.disk_odds = (int)PICK(1, 2, 4, 10);
    chosen.loop_odds = (int)PICK(1, 1, 3);
    chosen.pause_us = (int)PICK(2000, 20000, 20000, 100000);
    chosen.audit_spacing = (int)PICK(30, 300, 300, 1000);
    sim.is_fault_free = !sim.store_fault_odds && !chosen.crash_odds && !chosen.allocation_odds;
    return chosen;
}

static void send_batch(request *first) {
    request *batch[BATCH_MAX] = {first};
    size_t count = 1;
    for (int more = below(BATCH_MAX); more > 0; more--) {
        // Now and then the same request twice.
        batch[count++] = one_in(20) ? first : random_request(first->world, first);
    }
    send_requests(batch, count, BY_BATCH, NULL);
}

static void send_something(void) {
    if (one_in(4)) {
        retry_one();
    }
    request *next = one_in(8) ? recent_request((int)PICK(4, 30, REQUESTS_KEPT)) : NULL;
    if (next) {
        tally->duplicates += send_requests(&next, 1, (transport)below(3), NULL) != NULL;
        return;
    }
    next = random_request(below(sim.world_count), NULL);
    // One that is held back may come later, out of order, as if it were a duplicate.
    if (one_in(20)) {
        return;
    }
    if (one_in(12) && !dt_op_is(next->op, DT_OP_ROUTE_ONLY) && next->who.role != DT_ROLE_VIEWER &&
        next->who.actor < REGULARS_MAX) {
        send_batch(next);
    } else {
        send_requests(&next, 1, (transport)below(2), NULL);
    }
}

static void let_the_service_work(const climate *weather) {
    if (one_in(weather->loop_odds)) {
        step_loop();
    }
    if (one_in(weather->disk_odds)) {
        step_store_thread();
    }
    if (one_in(weather->disk_odds)) {
        finish_task();
    }
}

static void make_trouble(const climate *weather) {
    // A checkpoint is soon over, so it gets more than its share.
    int world = below(sim.world_count);
    bool is_delicate = is_mid_checkpoint(world);
    if (is_delicate && one_in(30)) {
        audit(world);
    }
    if (one_in(is_delicate && weather->crash_odds ? 40 : weather->crash_odds)) {
        (one_in(5) ? stop_and_restart : crash_and_restart)(PICK(0, 5, 300, 5000, 400000));
    }
    if (one_in(weather->allocation_odds)) {
        allocator.until_failure = 1 + below(PICK(5, 50, 500));
    }
    if (one_in(500)) {
        sim.wall_offset_ms += PICK(-3600000, 3600000);
    }
    if (one_in(20)) {
        abandon_a_poll();
    }
}

static void pass_time(const climate *weather) {
    if (one_in(300) || calls_under_way() > 20) {
        run_for(PICK(0, 0, 50, 1500));
    } else if (one_in(2)) {
        sim.now_us += below(one_in(200) ? 2000000 : weather->pause_us);
    }
}

static void advance_manual_clocks(void) {
    for (int world = 0; world < sim.world_count; world++) {
        if (sim.places[world].life && sim.places[world].life->is_manual) {
            request *advance = blank_request(world, DT_OP_ADVANCE);
            add_parameter(advance, "advanceMs", "%d", CALM_STEP_MS);
            send_requests(&advance, 1, BY_ROUTE, NULL);
        }
    }
}

static void calm_down(const climate *weather) {
    TRACE("calm");
    sim.store_fault_odds = sim.slow_step_odds = 0;
    sim.connections_break = false;
    allocator.until_failure = 0;
    for (int waited = 0; waited < CALM_MS; waited += CALM_STEP_MS) {
        for (int i = 0; i < weather->follower_count; i++) {
            hurry_follower(i);
        }
        advance_manual_clocks();
        run_for(CALM_STEP_MS);
    }
    evidence = (dt_bytes){0};
    const char *reason =
        dt_host_as_interface(sim.host)->unready_reason(dt_host_as_interface(sim.host));
    CHECK(!reason, "the service recovers by itself", "%s", reason);
    CHECK(!calls_under_way(), "a call is answered once", "one never was");
    check_followers_are_level();
    // The audits load them all.
    sim.limits.worlds = sim.world_count;
    for (int world = 0; world < sim.world_count; world++) {
        if (sim.places[world].life) {
            check_nothing_sticks(world);
        }
        CHECK(audit(world) >= 0, "the service recovers by itself", "w%d is not served", world);
        run_until_idle();
    }
}

uint64_t run_seed(uint64_t seed) {
    begin_simulation(seed);
    climate weather = choose_climate();
    crash_and_restart(0);
    int64_t end = tally->operations + weather.operations;
    for (int64_t until_audit = 20; tally->operations < end; until_audit--) {
        send_something();
        let_the_service_work(&weather);
        if (one_in(6)) {
            stir_follower(below(weather.follower_count));
        }
        make_trouble(&weather);
        pass_time(&weather);
        // An audit costs as much as the world is large, so large worlds get fewer.
        if (until_audit <= 0) {
            int64_t compared = audit(below(sim.world_count));
            until_audit = below(weather.audit_spacing * INT64_C(2)) + compared;
        }
    }
    calm_down(&weather);
    uint64_t digest = sim.digest;
    end_simulation();
    tally->seeds++;
    return digest;
}
