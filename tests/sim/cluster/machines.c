// The nodes' processes: their clocks, their store threads, their loops, and their ends.
#include "cluster_sim.h"

#include <stdio.h>

enum { STEPS_AT_ONCE = 50, DATABASE_TIMEOUT_MS = LEASE_MS / 2, REBALANCE_AFTER_MS = 2000 };

machine machines[NODES];
int64_t true_ms;
int slowest_ms;
cluster_counts counts;

static dt_limits limits;
static dt_keys *keys;

static int64_t steady_us(dt_platform *platform) {
    const machine *m = DT_CONTAINER(platform, machine, platform);
    return m->clock_offset_us + true_ms * m->clock_permille;
}

int64_t clock_ms_of(const machine *m) {
    return (m->clock_offset_us + true_ms * m->clock_permille) / 1000;
}

static int64_t wall_ms(dt_platform *platform) {
    return 1700000000000 + steady_us(platform) / 1000;
}

static bool give_random(dt_platform *platform, uint64_t *value) {
    (void)platform;
    *value = draw();
    return true;
}

static void post(dt_platform *platform, dt_task *task) {
    dt_list *posted = &DT_CONTAINER(platform, machine, platform)->posted;
    dt_list_insert(posted, &task->link, task->is_urgent ? posted->first : NULL);
}

// A lease allows for a clock that is slow by up to a sixth.
void open_machines(void) {
    limits = dt_limits_default();
    limits.retry_window_ms = 3600000;
    limits.checkpoint_bytes = PICK(256, 128000);
    limits.history_events = PICK(8, 100000);
    keys = dt_keys_create();
    CHECK(keys, "simulator", "there are no keys");
    true_ms = 1000;
    for (machine *m = machines; m < machines + NODES; m++) {
        *m = (machine){.platform = {steady_us, wall_ms, give_random, post}};
        m->clock_offset_us = 1000 * (int64_t)below(1000000);
        m->clock_permille = PICK(1000, 1000, 850, 950, 1150);
        start_node(m);
    }
}

static void end_process(machine *m) {
    bool was_in_product = enter_product(false);
    m->posted = (dt_list){0};
    m->task = NULL;
    if (m->cluster) {
        dt_cluster_close(m->cluster);
    }
    dt_host_destroy(m->host);
    dt_api_destroy(m->api);
    dt_cluster_destroy(m->cluster);
    if (!m->is_unplugged) {
        end_session(m);
    }
    m->posted = (dt_list){0};
    m->host = NULL;
    m->cluster = NULL;
    m->is_stopping = m->is_dying = false;
    m->paused_until_ms = 0;
    enter_product(was_in_product);
}

void start_node(machine *m) {
    if (m->host || m->reach != REACH_WHOLE) {
        return;
    }
    connect_to_database(m);
    TRACE("%lld: m%d starts node %lld", (long long)true_ms, number_of(m), (long long)m->node_id);
    m->is_unplugged = false;
    m->host = dt_host_create(&m->platform, &m->store, &limits);
    m->api = m->host ? dt_api_create(dt_host_as_interface(m->host), &limits, keys) : NULL;
    dt_cluster_config config = {.host = m->host,
                                .store = &m->store,
                                .api = m->api,
                                .lease_ms = LEASE_MS,
                                .rebalance_after_ms = REBALANCE_AFTER_MS};
    m->cluster = m->api ? dt_cluster_join(&config) : NULL;
    CHECK(m->cluster, "simulator", "a node does not start");
    m->wake_ms = 0;
}

void stop_node(machine *m) {
    if (is_running(m) && !m->is_stopping) {
        TRACE("%lld: m%d is told to stop", (long long)true_ms, number_of(m));
        m->is_stopping = true;
        dt_api_drain(m->api);
        dt_host_stop(m->host);
        m->wake_ms = 0;
    }
}

void kill_node(machine *m) {
    if (m->host) {
        TRACE("%lld: m%d dies", (long long)true_ms, number_of(m));
        m->is_dying = true;
        end_process(m);
    }
}

// A statement takes some time to get there, and its answer some more to get back.
static bool run_store_thread(machine *m) {
    if (!m->task && m->posted.first) {
        m->task = DT_CONTAINER(dt_list_pop(&m->posted), dt_task, link);
        m->is_task_worked = false;
        m->task_due_ms = true_ms + below(slowest_ms);
    }
    dt_task *task = m->task;
    if (!task || true_ms < m->task_due_ms) {
        return false;
    }
    if (m->is_task_worked) {
        m->task = NULL;
        task->finish(task);
    } else {
        task->work(task);
        m->is_task_worked = true;
        m->task_due_ms =
            true_ms + (m->reach == REACH_WHOLE ? below(slowest_ms) : DATABASE_TIMEOUT_MS);
    }
    return true;
}

static void step(machine *m) {
    int64_t host_ms = dt_host_step(m->host);
    int64_t sleep_ms = dt_cluster_step(m->cluster);
    m->wake_ms = clock_ms_of(m) + (host_ms >= 0 && host_ms < sleep_ms ? host_ms : sleep_ms);
}

static void run_machine(machine *m) {
    enter_product(true);
    for (int steps = 0; steps < STEPS_AT_ONCE; steps++) {
        bool is_woken = carry_messages(m);
        is_woken |= run_store_thread(m);
        if (!is_woken && clock_ms_of(m) < m->wake_ms) {
            break;
        }
        step(m);
    }
    enter_product(false);
    if (dt_host_get_phase(m->host) == DT_HOST_STOPPED) {
        TRACE("%lld: m%d has stopped", (long long)true_ms, number_of(m));
        end_process(m);
    }
}

void run_machines(void) {
    for (machine *m = machines; m < machines + NODES; m++) {
        if (is_running(m)) {
            run_machine(m);
        }
    }
}

void call_node(machine *m, dt_call *call) {
    enter_product(true);
    dt_api_call(m->api, call);
    enter_product(false);
    m->wake_ms = 0;
}

void close_machines(void) {
    for (machine *m = machines; m < machines + NODES; m++) {
        kill_node(m);
    }
    dt_keys_destroy(keys);
}
