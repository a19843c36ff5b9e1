// What store.h promises, on every back end. With no argument it tests memory and SQLite. Given
// the URL of a PostgreSQL database, it tests that, and drops everything in it.
#include "store_rig.h"

#include <libpq-fe.h>
#include <stdio.h>

static const char *address;
static dt_store *store;
static const dt_store_methods *methods;

static void drop_tables(void) {
    PGconn *connection = PQconnectdb(address);
    PGresult *result = PQexec(connection, "SET client_min_messages = error;"
                                          "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    assert_int_equal(PQresultStatus(result), PGRES_COMMAND_OK);
    PQclear(result);
    PQfinish(connection);
}

static int open_store(void **state) {
    int status = rig_enter_folder(state);
    if (strstr(address, "://")) {
        drop_tables();
    }
    store = rig_open(address);
    methods = store->methods;
    return status;
}

static int close_store(void **state) {
    methods->close(store);
    return rig_leave_folder(state);
}

// What a store can have of a restart.
static void reopen(void) {
    if (strcmp(address, "memory") != 0) {
        methods->close(store);
        store = rig_open(address);
    }
}

static bool count_world(void *context, dt_bytes id) {
    (void)id;
    ++*(int *)context;
    return true;
}

static int world_count(void) {
    int count = 0;
    assert_int_equal(methods->list(store, count_world, &count), DT_STORE_OK);
    return count;
}

static dt_store_status find(dt_bytes id) {
    dt_acquisition acquired;
    return methods->acquire(store, id, false, &acquired);
}

static void a_world_exists_only_from_its_first_row(void **state) {
    (void)state;
    assert_int_equal(find(DT_LITERAL("a")), DT_STORE_ABSENT);
    rig_world world = rig_acquire(store, "a");
    assert_int_equal(world.acquired.head, 0);
    assert_int_equal(world.acquired.checkpoint, 1);
    assert_int_equal(world.acquired.elapsed_ms, 0);
    assert_int_equal(world_count(), 0);
    assert_int_equal(methods->release(store, world.acquired.lease), DT_STORE_OK);
    assert_int_equal(find(DT_LITERAL("a")), DT_STORE_ABSENT);

    world = rig_acquire(store, "a");
    rig_append(store, &world, 1, 50);
    assert_int_equal(methods->release(store, world.acquired.lease), DT_STORE_OK);
    reopen();
    assert_int_equal(world_count(), 1);
    assert_int_equal(find(DT_LITERAL("a")), DT_STORE_OK);
}

static void rows_of_any_size_come_back_whole(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 50, 4061, 4096, 70000, 24 << 20, 3};
    rig_world world = rig_acquire(store, "a");
    for (size_t i = 0; i < DT_COUNT(sizes); i++) {
        rig_append(store, &world, 1, sizes[i]);
    }
    reopen();
    world = rig_acquire(store, "a");
    assert_int_equal(world.acquired.head, 8);
    assert_int_equal(world.acquired.clock_ms, 80);
    assert_in_range(world.acquired.elapsed_ms, 0, 600000);
    assert_int_equal(rig_read(store, &world, 0).count, 8);
    assert_int_equal(rig_read(store, &world, 8).first, 8);
    assert_int_equal(rig_read(store, &world, 9).count, 0);
}

static void ids_are_compared_exactly(void **state) {
    (void)state;
    static const char *const ids[] = {"a",       "A", "a ", "1", "01", "'; DROP TABLE log; --",
                                      "\xc3\xa9"};
    for (size_t i = 0; i < DT_COUNT(ids); i++) {
        rig_world world = rig_acquire(store, ids[i]);
        rig_append(store, &world, (int)i + 1, 20);
    }
    reopen();
    for (size_t i = 0; i < DT_COUNT(ids); i++) {
        rig_world world = rig_acquire(store, ids[i]);
        assert_int_equal(rig_read(store, &world, 1).count, i + 1);
    }
}

static void assert_fenced(rig_world world) {
    dt_lease lease = world.acquired.lease;
    bool more = true;
    assert_int_equal(rig_try_append(store, &world, 10), DT_STORE_FENCED);
    assert_int_equal(methods->read(store, lease, 1, NULL, NULL), DT_STORE_FENCED);
    assert_int_equal(methods->checkpoint(store, lease, 1), DT_STORE_FENCED);
    assert_int_equal(methods->trim(store, lease, 9, &more), DT_STORE_FENCED);
    assert_false(more);
    assert_int_equal(methods->erase(store, lease), DT_STORE_FENCED);
    assert_int_equal(methods->release(store, lease), DT_STORE_FENCED);
}

static void an_ended_lease_can_do_nothing(void **state) {
    (void)state;
    rig_world replaced = rig_acquire(store, "a");
    rig_append(store, &replaced, 2, 10);
    rig_world released = rig_acquire(store, "a");
    assert_fenced(replaced);
    assert_int_equal(methods->release(store, released.acquired.lease), DT_STORE_OK);
    assert_fenced(released);
    rig_world erased = rig_acquire(store, "a");
    assert_int_equal(erased.acquired.head, 2);
    assert_int_equal(methods->erase(store, erased.acquired.lease), DT_STORE_OK);
    rig_world anew = rig_acquire(store, "a");
    rig_append(store, &anew, 2, 10);
    assert_fenced(erased);
}

static void a_fenced_row_does_not_spoil_its_flush(void **state) {
    (void)state;
    rig_world worlds[] = {rig_acquire(store, "a"),
                          rig_acquire(store, "b"),
                          rig_acquire(store, "c"),
                          rig_acquire(store, "d"),
                          {0}};
    worlds[4] = worlds[0];
    worlds[2].acquired.head = 1;
    rig_acquire(store, "b");
    dt_append appends[5];
    for (int i = 0; i < 5; i++) {
        appends[i] = rig_next_row(&worlds[i], 30);
    }
    methods->append(store, appends, 5);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(rig_finish(&worlds[i], &appends[i]),
                         i == 0 || i == 3 ? DT_STORE_OK : DT_STORE_FENCED);
    }
    reopen();
    assert_int_equal(world_count(), 2);
    worlds[3] = rig_acquire(store, "d");
    assert_int_equal(rig_read(store, &worlds[3], 1).count, 1);
}

static bool stop_at_once(void *context, const dt_row *row) {
    *(int64_t *)context += row->index;
    return false;
}

static void a_reader_may_stop_early(void **state) {
    (void)state;
    rig_world world = rig_acquire(store, "a");
    rig_append(store, &world, 3, 10);
    int64_t seen = 0;
    assert_int_equal(methods->read(store, world.acquired.lease, 2, stop_at_once, &seen),
                     DT_STORE_OK);
    assert_int_equal(seen, 2);
    rig_append(store, &world, 1, 10);
    assert_int_equal(methods->renew(store), DT_STORE_OK);
}

static void a_checkpoint_moves_forward_and_stays_in_the_log(void **state) {
    (void)state;
    rig_world world = rig_acquire(store, "a");
    rig_append(store, &world, 5, 10);
    assert_int_equal(methods->checkpoint(store, world.acquired.lease, 4), DT_STORE_OK);
    assert_int_equal(methods->checkpoint(store, world.acquired.lease, 2), DT_STORE_OK);
    assert_int_equal(methods->checkpoint(store, world.acquired.lease, 6), DT_STORE_FENCED);
    reopen();
    assert_int_equal(rig_acquire(store, "a").acquired.checkpoint, 4);
}

static void trimming_keeps_what_loading_and_history_need(void **state) {
    (void)state;
    rig_world world = rig_acquire(store, "a");
    rig_append(store, &world, 6, 100);
    dt_append eventless = rig_next_row(&world, 100);
    eventless.row.last_seq = 0;
    methods->append(store, &eventless, 1);
    assert_int_equal(rig_finish(&world, &eventless), DT_STORE_OK);
    rig_append(store, &world, 2, 100);

    bool more = true;
    assert_int_equal(methods->trim(store, world.acquired.lease, 99, &more), DT_STORE_OK);
    assert_false(more);
    assert_int_equal(rig_read(store, &world, 1).count, 9);

    rig_compact(store, &world, 4);
    reopen();
    world = rig_acquire(store, "a");
    rig_rows rows = rig_read(store, &world, 1);
    assert_int_equal(rows.first, 5);
    assert_int_equal(rows.count, 4); // 5, 6, 8 and 9.
    rig_compact(store, &world, 99);
    assert_int_equal(rig_read(store, &world, 1).first, 9);
}

static void erasing_takes_one_world_and_all_of_it(void **state) {
    (void)state;
    rig_world kept = rig_acquire(store, "kept");
    rig_world gone = rig_acquire(store, "gone");
    for (int i = 0; i < 5; i++) {
        rig_append(store, &kept, 1, 5000);
        rig_append(store, &gone, 1, 40);
    }
    rig_compact(store, &gone, 2);
    assert_int_equal(methods->erase(store, gone.acquired.lease), DT_STORE_OK);
    assert_int_equal(find(DT_LITERAL("gone")), DT_STORE_ABSENT);
    reopen();
    assert_int_equal(world_count(), 1);
    gone = rig_acquire(store, "gone");
    assert_int_equal(rig_read(store, &gone, 1).count, 0);
    rig_append(store, &gone, 1, 40);
    reopen();
    kept = rig_acquire(store, "kept");
    assert_int_equal(rig_read(store, &kept, 1).count, 5);
}

static void worlds_that_share_flushes_stay_apart(void **state) {
    (void)state;
    enum { WORLDS = 300, FLUSHES = 30 };
    static char ids[WORLDS][8];
    static rig_world worlds[WORLDS];
    static dt_append appends[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        snprintf(ids[i], sizeof ids[i], "w%d", i);
        worlds[i] = rig_acquire(store, ids[i]);
    }
    for (int flush = 0; flush < FLUSHES; flush++) {
        for (int i = 0; i < WORLDS; i++) {
            appends[i] = rig_next_row(&worlds[i], 60);
        }
        methods->append(store, appends, WORLDS);
        for (int i = 0; i < WORLDS; i++) {
            assert_int_equal(rig_finish(&worlds[i], &appends[i]), DT_STORE_OK);
        }
    }
    for (int i = 0; i < WORLDS; i += 2) {
        rig_compact(store, &worlds[i], 25);
        assert_int_equal(rig_read(store, &worlds[i], 1).first, 26);
    }
    reopen();
    for (int i = 0; i < WORLDS; i++) {
        worlds[i] = rig_acquire(store, ids[i]);
        rig_rows rows = rig_read(store, &worlds[i], 1);
        assert_in_range(rows.first, 1, i % 2 ? 1 : 26);
        assert_int_equal(rows.count, FLUSHES - rows.first + 1);
    }
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, open_store, close_store)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_world_exists_only_from_its_first_row),
        STORE_TEST(rows_of_any_size_come_back_whole),
        STORE_TEST(ids_are_compared_exactly),
        STORE_TEST(an_ended_lease_can_do_nothing),
        STORE_TEST(a_fenced_row_does_not_spoil_its_flush),
        STORE_TEST(a_reader_may_stop_early),
        STORE_TEST(a_checkpoint_moves_forward_and_stays_in_the_log),
        STORE_TEST(trimming_keeps_what_loading_and_history_need),
        STORE_TEST(erasing_takes_one_world_and_all_of_it),
        STORE_TEST(worlds_that_share_flushes_stay_apart),
    };
    if (argc == 2) {
        address = argv[1];
        return cmocka_run_group_tests_name("postgres", tests, NULL, NULL);
    }
    int failures = 0;
    static const char *const addresses[] = {"memory", "test.db"};
    for (size_t i = 0; i < DT_COUNT(addresses); i++) {
        address = addresses[i];
        failures += cmocka_run_group_tests_name(address, tests, NULL, NULL);
    }
    return failures;
}
