// The host when its node's lease runs out at an awkward moment, on a clock that the test moves.
#include "store_rig.h"

#include "host/loop.h"
#include "host/sharing.h"

enum { LEASE_MS = 5000 };

static int64_t clock_us;
static dt_list tasks;
static dt_host *host;

static int64_t read_clock(dt_platform *platform) {
    (void)platform;
    return clock_us;
}

static bool draw(dt_platform *platform, uint64_t *value) {
    (void)platform;
    *value = 7;
    return true;
}

static void post(dt_platform *platform, dt_task *task) {
    (void)platform;
    dt_list_append(&tasks, &task->link);
}

static void settle(void) {
    while (dt_host_step(host) == 0 || tasks.count) {
        for (dt_link *link; (link = dt_list_pop(&tasks));) {
            dt_task *task = DT_CONTAINER(link, dt_task, link);
            task->work(task);
            task->finish(task);
        }
    }
}

static bool take_nothing(dt_cluster_hooks *hooks, dt_job *job) {
    (void)hooks, (void)job;
    return false;
}

typedef struct poll {
    dt_job job;
    int run_count;
    dt_delivery last_delivery;
} poll;

static dt_progress run(dt_job *job, dt_turn *turn) {
    (void)turn;
    DT_CONTAINER(job, poll, job)->run_count++;
    return DT_DONE;
}

// As a consumer's long poll does, it asks again from its callback.
static void ask_again_late(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    DT_CONTAINER(job, poll, job)->last_delivery = delivery;
    if (delivery == DT_DELIVERY_DURABLE && clock_us == 0) {
        clock_us = (int64_t)LEASE_MS * 1000;
        dt_host_submit(host, job);
        assert_ptr_equal(dt_host_view(host, job->world_id).feed, feed);
    }
}

static void a_lapse_does_not_destroy_a_world_inside_its_own_callback(void **state) {
    (void)state;
    dt_platform platform = {read_clock, read_clock, draw, post};
    dt_limits limits = dt_limits_default();
    dt_store *store = rig_open("memory");
    dt_cluster_hooks hooks = {
        .take = take_nothing, .vouched_until_ms = LEASE_MS, .lease_ends_ms = LEASE_MS};
    host = dt_host_create(&platform, store, &limits);
    assert_non_null(host);
    dt_host_set_hooks(host, &hooks);
    poll p = {
        .job = {
            .world_id = DT_LITERAL("w"), .creates = true, .run = run, .deliver = ask_again_late}};
    dt_host_submit(host, &p.job);
    settle();
    assert_int_equal(p.run_count, 1);
    assert_int_equal(p.last_delivery, DT_DELIVERY_UNAVAILABLE);
    dt_host_destroy(host);
    store->methods->close(store);
}

static dt_task *finished[3];
static size_t finished_count;

static void do_nothing(dt_task *task) {
    (void)task;
}

static void note_finish(dt_task *task) {
    finished[finished_count++] = task;
}

static int64_t quit(void *loop) {
    uv_stop(&((dt_loop *)loop)->uv);
    return 0;
}

static void an_urgent_task_goes_ahead_of_those_that_wait(void **state) {
    (void)state;
    dt_loop loop;
    dt_task posted[3];
    assert_int_equal(dt_loop_init(&loop, false), 0);
    for (size_t i = 0; i < DT_COUNT(posted); i++) {
        posted[i] = (dt_task){.work = do_nothing, .finish = note_finish, .is_urgent = i == 2};
        loop.platform.post(&loop.platform, &posted[i]);
    }
    dt_loop_run(&loop, quit, &loop);
    dt_loop_free(&loop);
    assert_memory_equal(finished, ((dt_task *[]){posted + 2, posted, posted + 1}), sizeof finished);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lapse_does_not_destroy_a_world_inside_its_own_callback),
        cmocka_unit_test(an_urgent_task_goes_ahead_of_those_that_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
