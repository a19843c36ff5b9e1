// A checkpoint that is cut short stays in the log, and makes each load longer. So one must get
// finished even if the service never lives long enough for one at the usual pace.
#include "callers.h"

#include <stdio.h>

enum { DOORS = 200, STORE_CALLS_A_LIFE = 12, LIVES_MAX = 40 };

static void create_world(void) {
    request *apply = blank_request(0, DT_OP_APPLY);
    say(&apply->body, "{'objects':[");
    for (int i = 0; i < DOORS; i++) {
        sayf(&apply->body, ",{'id':'o%d','preset':'door'}", i);
    }
    say(&apply->body, "]}");
    send_requests(&apply, 1, BY_ROUTE, NULL);
    run_until_idle();
}

static void press(void) {
    request *next = blank_request(0, DT_OP_PRESS);
    add_parameter(next, "object", "o%d", next->object = 0);
    add_parameter(next, "actor", "a%d", next->who.actor = 0);
    send_requests(&next, 1, BY_ROUTE, NULL);
    run_until_idle();
}

static void live_briefly(void) {
    for (int calls = 0; calls < STORE_CALLS_A_LIFE;) {
        if (!step_loop() && !finish_task()) {
            step_store_thread();
            calls++;
        }
    }
}

int main(void) {
    begin_simulation(1);
    sim.object_count = DOORS;
    sim.actor_count = 1;
    sim.limits.idle_unload_ms = 0; // So that each start loads the world.
    crash_and_restart(0);
    create_world();
    for (int i = 0; i < 3 * DOORS; i++) {
        press();
    }
    sim.limits.checkpoint_bytes = 64;
    int lives = 0;
    for (; !tally->checkpoints; lives++) {
        CHECK(lives < LIVES_MAX, "the log stays bounded", "no checkpoint is ever finished");
        crash_and_restart(0);
        live_briefly();
    }
    CHECK(tally->crashes_mid_checkpoint, "simulator", "no checkpoint was cut short");
    run_until_idle();
    CHECK(audit(0) >= 0, "the service recovers by itself", "the world is not served");
    end_simulation();
    printf("A checkpoint was finished in life %d.\n", lives);
    return 0;
}
