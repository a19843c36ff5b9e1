// The SQLite store on a disk that fails at each operation of one story in turn.
#include "faulty_disk.h"
#include "store_rig.h"

#include <stdio.h>
#include <unistd.h>

enum { WORLDS = 2, STEPS = 14 };

static const char *const ids[WORLDS] = {"a", "b"};
static disk_plan plan;

// All that a world's rows can be known by, since their content follows from their index.
typedef struct extent {
    int64_t head, checkpoint;
} extent;

typedef struct story {
    dt_store *store;
    rig_world worlds[WORLDS];
    extent before[WORLDS]; // What the store has confirmed,
    extent after[WORLDS];  // and what it holds if the step in doubt happened.
} story;

static void start_afresh(int64_t seed) {
    unlink("a.db");
    unlink("a.db-wal");
    unlink("a.db-journal");
    plan = (disk_plan){0};
    faulty_disk_use(&plan, (uint64_t)seed);
}

static void cut_power(dt_store *store) {
    disk_fail(&plan, 0, INT64_MAX);
    store->methods->close(store);
    disk_heal(&plan);
}

static dt_store_status append_to_both(story *tale, int step) {
    dt_append appends[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        appends[i] = rig_next_row(&tale->worlds[i], step % 3 ? 90 : 5000);
        tale->after[i].head++;
    }
    tale->store->methods->append(tale->store, appends, WORLDS);
    dt_store_status first = rig_finish(&tale->worlds[0], &appends[0]);
    assert_int_equal(rig_finish(&tale->worlds[1], &appends[1]), first);
    return first;
}

static dt_store_status take_step(story *tale, int step) {
    dt_store *store = tale->store;
    bool more = false;
    switch (step) {
    case 5:
    case 11:
        tale->after[0].checkpoint = tale->after[0].head;
        return store->methods->checkpoint(store, tale->worlds[0].acquired.lease,
                                          tale->after[0].head);
    case 6:
    case 12:
        return store->methods->trim(store, tale->worlds[0].acquired.lease, INT64_MAX, &more);
    case 8:
        tale->after[1] = (extent){0, 1};
        return store->methods->erase(store, tale->worlds[1].acquired.lease);
    default:
        return append_to_both(tale, step);
    }
}

// The step in doubt happened wholly or not at all. Whichever the store reports is then confirmed.
static void acquire_and_check(story *tale) {
    extent found[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        tale->worlds[i] = rig_acquire(tale->store, ids[i]);
        found[i] = (extent){tale->worlds[i].acquired.head, tale->worlds[i].acquired.checkpoint};
        assert_int_equal(rig_read(tale->store, &tale->worlds[i], found[i].checkpoint).count,
                         found[i].head - found[i].checkpoint + 1);
    }
    if (memcmp(found, tale->after, sizeof found) != 0) {
        assert_memory_equal(found, tale->before, sizeof found);
    }
    memcpy(tale->before, found, sizeof found);
    memcpy(tale->after, found, sizeof found);
}

// Returns the step that failed, or STEPS.
static int tell(story *tale, int step) {
    for (; step < STEPS; step++) {
        dt_store_status status = take_step(tale, step);
        if (status != DT_STORE_OK) {
            assert_int_equal(status, DT_STORE_UNKNOWN);
            assert_non_null(strstr(tale->store->message, "a.db"));
            break;
        }
        memcpy(tale->before, tale->after, sizeof tale->before);
        acquire_and_check(tale);
    }
    return step;
}

static void restart_and_check(story *tale) {
    if (tale->store) {
        cut_power(tale->store);
    }
    disk_heal(&plan);
    tale->store = rig_open("a.db");
    acquire_and_check(tale);
}

typedef enum sequel { POWER_CUT, RECOVERY_THEN_POWER_CUT, RECOVERY_AND_THE_REST } sequel;

// False once the story is over before the failure comes.
static bool fail_at(int64_t operation, int64_t count, sequel then) {
    start_afresh(operation * 3 + then);
    disk_fail(&plan, operation, count);
    char message[DT_STORE_MESSAGE_BYTES];
    story tale = {dt_store_open("a.db", message), .before = {{0, 1}, {0, 1}},
                  .after = {{0, 1}, {0, 1}}};
    if (tale.store) {
        acquire_and_check(&tale);
        for (int step = tell(&tale, 0); step < STEPS && then != POWER_CUT;) {
            dt_acquisition acquired;
            tale.store->methods->acquire(tale.store, DT_LITERAL("a"), true, &acquired);
            disk_heal(&plan);
            acquire_and_check(&tale);
            step = then == RECOVERY_AND_THE_REST ? tell(&tale, step) : STEPS;
        }
        if (then == RECOVERY_AND_THE_REST) {
            tale.store->methods->close(tale.store); // So that stopping meets failures too.
            tale.store = NULL;
        }
    }
    bool has_failed = plan.failures > 0;
    restart_and_check(&tale);
    assert_int_equal(append_to_both(&tale, 0), DT_STORE_OK);
    memcpy(tale.before, tale.after, sizeof tale.before);
    restart_and_check(&tale);
    tale.store->methods->close(tale.store);
    return has_failed;
}

static void fail_everywhere(int64_t count, sequel then) {
    int64_t operation = 0;
    while (fail_at(operation, count, then)) {
        operation++;
    }
    assert_true(operation > 4L * STEPS);
}

static void a_power_cut_anywhere_loses_nothing_confirmed(void **state) {
    (void)state;
    fail_everywhere(INT64_MAX, POWER_CUT);
}

static void a_write_reported_absent_never_comes_back(void **state) {
    (void)state;
    fail_everywhere(1, RECOVERY_THEN_POWER_CUT);
}

static void the_store_recovers_from_one_failure_anywhere(void **state) {
    (void)state;
    fail_everywhere(1, RECOVERY_AND_THE_REST);
}

static void the_store_recovers_from_an_outage_anywhere(void **state) {
    (void)state;
    fail_everywhere(INT64_MAX, RECOVERY_AND_THE_REST);
}

static void nothing_is_reported_while_a_write_is_in_doubt(void **state) {
    (void)state;
    start_afresh(1);
    dt_store *store = rig_open("a.db");
    rig_world world = rig_acquire(store, "a");
    rig_append(store, &world, 2, 50);
    plan.fails_syncs = true;
    assert_int_equal(rig_try_append(store, &world, 50), DT_STORE_UNKNOWN);
    assert_int_equal(store->methods->renew(store), DT_STORE_UNKNOWN);
    assert_int_equal(store->methods->list(store, NULL, NULL), DT_STORE_UNKNOWN);
    assert_int_equal(store->methods->acquire(store, DT_LITERAL("a"), false, &world.acquired),
                     DT_STORE_UNKNOWN);
    disk_heal(&plan);
    assert_int_equal(store->methods->renew(store), DT_STORE_OK);
    store->methods->close(store);
}

static void a_restart_does_not_build_on_pages_that_a_failed_sync_dropped(void **state) {
    (void)state;
    for (int seed = 0; seed < 8; seed++) {
        start_afresh(seed);
        dt_store *store = rig_open("a.db");
        rig_world world = rig_acquire(store, "a");
        rig_append(store, &world, 2, 50);
        plan.fails_syncs = true;
        assert_int_equal(rig_try_append(store, &world, 5000), DT_STORE_UNKNOWN);
        plan.keeps_log = true;
        cut_power(store);
        plan.keeps_log = false;

        store = rig_open("a.db");
        world = rig_acquire(store, "a");
        assert_int_equal(world.acquired.head, 3);
        rig_append(store, &world, 1, 50);
        cut_power(store);
        store = rig_open("a.db");
        assert_int_equal(rig_acquire(store, "a").acquired.head, 4);
        store->methods->close(store);
    }
}

static void a_full_disk_is_named_and_outlived(void **state) {
    (void)state;
    start_afresh(1);
    dt_store *store = rig_open("a.db");
    rig_world world = rig_acquire(store, "a");
    for (int round = 0; round < 5; round++) {
        rig_append(store, &world, 3, 20000);
        plan.is_full = true;
        while (rig_try_append(store, &world, 20000) == DT_STORE_OK) {
            assert_true(world.acquired.head < 1000);
        }
        assert_non_null(strstr(store->message, "disk is full"));
        disk_heal(&plan);
        assert_int_equal(rig_acquire(store, "a").acquired.head, world.acquired.head);
        world = rig_acquire(store, "a");
    }
    int64_t head = world.acquired.head;
    cut_power(store);
    store = rig_open("a.db");
    world = rig_acquire(store, "a");
    assert_int_equal(rig_read(store, &world, 1).count, head);
    store->methods->close(store);
}

// Long enough for the log to be copied into the file and reused, many times.
static void torn_writes_over_a_reused_log_are_not_taken_for_damage(void **state) {
    (void)state;
    start_afresh(7);
    dt_store *store = rig_open("a.db");
    rig_world world = rig_acquire(store, "a");
    for (int64_t round = 0; round < 24; round++) {
        disk_fail(&plan, 1900 + round * 97, INT64_MAX);
        while (rig_try_append(store, &world, 20000) == DT_STORE_OK) {
        }
        int64_t head = world.acquired.head;
        cut_power(store);
        store = rig_open("a.db");
        world = rig_acquire(store, "a");
        assert_in_range(world.acquired.head, head, head + 1);
        rig_compact(store, &world, INT64_MAX);
    }
    store->methods->close(store);
}

static void a_flush_of_many_worlds_is_one_sync_and_few_writes(void **state) {
    (void)state;
    enum { MANY = 1000, IN_FLUSH = 64 };
    static char names[MANY][8];
    static rig_world worlds[MANY];
    start_afresh(1);
    dt_store *store = rig_open("a.db");
    for (int i = 0; i < MANY; i++) {
        snprintf(names[i], sizeof names[i], "w%d", i);
        worlds[i] = rig_acquire(store, names[i]);
    }
    int64_t operations = 0;
    int64_t syncs = 0;
    for (int flush = 0; flush < 40; flush++) {
        dt_append appends[IN_FLUSH];
        for (int i = 0; i < IN_FLUSH; i++) {
            appends[i] = rig_next_row(&worlds[(flush * IN_FLUSH + i) * 7 % MANY], 40);
        }
        operations = plan.operations;
        syncs = plan.syncs;
        store->methods->append(store, appends, IN_FLUSH);
        for (int i = 0; i < IN_FLUSH; i++) {
            rig_world *world = &worlds[(flush * IN_FLUSH + i) * 7 % MANY];
            assert_int_equal(rig_finish(world, &appends[i]), DT_STORE_OK);
        }
    }
    rig_acquire(store, "w1");
    assert_int_equal(store->methods->renew(store), DT_STORE_OK);
    assert_int_equal(plan.syncs - syncs, 1);
    assert_in_range(plan.operations - operations, 3, 2 * 6 + 1); // Two writes a page.
    store->methods->close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_power_cut_anywhere_loses_nothing_confirmed),
        RIG_TEST(a_write_reported_absent_never_comes_back),
        RIG_TEST(the_store_recovers_from_one_failure_anywhere),
        RIG_TEST(the_store_recovers_from_an_outage_anywhere),
        RIG_TEST(nothing_is_reported_while_a_write_is_in_doubt),
        RIG_TEST(a_restart_does_not_build_on_pages_that_a_failed_sync_dropped),
        RIG_TEST(a_full_disk_is_named_and_outlived),
        RIG_TEST(torn_writes_over_a_reused_log_are_not_taken_for_damage),
        RIG_TEST(a_flush_of_many_worlds_is_one_sync_and_few_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
