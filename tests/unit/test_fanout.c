// Whose turn it is, what is shared, and who is given up on.
#include "feed_rig.h"

#include <stdlib.h>

enum { STATE = 1 << DT_EVENT_STATE, CROWD = 400 };

static feed_reader *join_crowd(feed_rig *rig, size_t count) {
    feed_reader *crowd = calloc(count, sizeof *crowd);
    assert_non_null(crowd);
    for (size_t i = 0; i < count; i++) {
        feed_reader_join(&crowd[i], rig, (feed_join){0});
    }
    feed_rig_settle(rig);
    return crowd;
}

static void a_large_audience_delays_neither_requests_nor_another_world(void **state) {
    (void)state;
    feed_rig busy;
    feed_rig quiet;
    feed_rig_open(&busy, dt_limits_default(), 1);
    feed_rig_open_beside(&quiet, &busy, 1);
    feed_reader *crowd = join_crowd(&busy, CROWD);
    feed_reader *lone = join_crowd(&quiet, 1);
    feed_rig_press(&busy, 1);
    feed_rig_press(&quiet, 1);
    assert_int_equal(dt_fanout_step(busy.fanout, 0, 0), DT_MORE);
    assert_int_equal(lone->event_count, 2);
    assert_int_equal(crowd[0].event_count, 2);
    assert_int_equal(crowd[CROWD / 10].event_count, 0);

    // What comes before a reader's turn is merged into its one write.
    for (int i = 0; i < 5; i++) {
        feed_rig_press(&busy, 1);
        dt_fanout_step(busy.fanout, 0, 0);
    }
    feed_rig_settle(&busy);
    assert_int_equal(crowd[CROWD - 1].event_count, 12);
    assert_int_equal(crowd[CROWD - 1].write_count, 2);
    feed_rig_close(&quiet);
    feed_rig_close(&busy);
    free(crowd);
    free(lone);
}

static void a_busy_loop_does_not_starve_a_large_audience(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *crowd = join_crowd(&rig, CROWD);
    for (int turn = 0; turn < 10; turn++) {
        feed_rig_press(&rig, 1);
        dt_fanout_step(rig.fanout, rig.steady_ms += 20, 20000);
    }
    assert_true(crowd[CROWD - 1].event_count > 0);
    feed_rig_close(&rig);
    free(crowd);
}

static void slow_slices_are_not_taken_for_a_busy_loop(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *crowd = join_crowd(&rig, CROWD);
    feed_rig_press(&rig, 1);
    for (int turn = 0; turn < 3; turn++) {
        dt_fanout_step(rig.fanout, rig.steady_ms += 20, 0);
    }
    assert_int_equal(crowd[0].event_count, 2);
    assert_int_equal(crowd[CROWD / 10].event_count, 0);
    feed_rig_close(&rig);
    free(crowd);
}

static void readers_with_one_view_are_handed_the_same_bytes(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader readers[2];
    feed_reader other;
    feed_reader_join(&readers[0], &rig, (feed_join){.types = STATE, .binary = true});
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    feed_reader_join(&readers[1], &rig, (feed_join){.types = STATE, .binary = true});
    feed_reader_join(&other, &rig, (feed_join){.types = STATE});
    feed_rig_settle(&rig);

    readers[0].is_choked = true; // Keeps the ring's memory from being used again.
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    assert_ptr_equal(readers[0].last_write, readers[1].last_write);
    assert_ptr_not_equal(readers[0].last_write, other.last_write);
    feed_reader_leave(&readers[0]);
    feed_reader_leave(&readers[1]);
    feed_rig_close(&rig);
}

// Each round brings more events than one reader's turn looks at, so none could catch up alone.
static void a_crowd_that_resumes_under_load_gets_onto_the_ring(void **state) {
    (void)state;
    enum { COUNT = 200, ROUNDS = 300, PRESSES = 100 };
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_rig_press(&rig, 3000);
    feed_reader *crowd = calloc(COUNT, sizeof *crowd);
    assert_non_null(crowd);
    for (int64_t i = 0; i < COUNT; i++) {
        int64_t after = i * 37 % 6000;
        feed_reader_join(&crowd[i], &rig,
                         (feed_join){.after = &after, .types = STATE, .binary = true});
    }
    for (int round = 0; round < ROUNDS; round++) {
        feed_rig_press(&rig, PRESSES);
        dt_fanout_step(rig.fanout, 0, 0);
        dt_fanout_step(rig.fanout, 0, 0);
    }
    assert_in_range(dt_fanout_describe(rig.fanout).lag_events_max, 0, ROUNDS * PRESSES / 4);
    for (size_t i = 0; i < COUNT; i++) {
        feed_reader_leave(&crowd[i]);
    }
    feed_rig_close(&rig);
    free(crowd);
}

static void a_slow_reader_does_not_hold_back_one_who_joins_after_it(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *slow = join_crowd(&rig, 1);
    slow->is_choked = true;
    feed_rig_press(&rig, 5000);
    feed_rig_settle(&rig);
    feed_reader fresh;
    feed_reader_join(&fresh, &rig, (feed_join){0});
    feed_rig_press(&rig, 1);
    dt_fanout_step(rig.fanout, 0, 0);
    dt_fanout_step(rig.fanout, 0, 0);
    assert_int_equal(fresh.event_count, 2);

    slow->is_choked = false;
    dt_subscriber_drained(slow->subscriber);
    feed_rig_settle(&rig);
    assert_int_equal(slow->event_count, 10002);
    assert_int_equal(slow->split_count, 0);
    feed_rig_close(&rig);
    free(slow);
}

static void a_burst_beyond_history_drops_no_healthy_reader(void **state) {
    (void)state;
    dt_limits limits = dt_limits_default();
    limits.history_events = 10;
    feed_rig rig;
    feed_rig_open(&rig, limits, 1);
    feed_reader *readers = join_crowd(&rig, 3);
    readers[0].is_choked = true;
    feed_rig_press(&rig, 5000);
    // The slow one falls off the ring, and takes a little now and then for far longer than a stall.
    while (readers[0].last_seq < feed_rig_head(&rig)) {
        feed_rig_settle(&rig);
        assert_int_equal(readers[1].last_seq, feed_rig_head(&rig));
        dt_fanout_sweep(rig.fanout, rig.steady_ms += limits.stall_timeout_ms - 1);
        assert_non_null(readers[0].subscriber);
        dt_subscriber_drained(readers[0].subscriber);
    }
    assert_int_equal(readers[0].event_count, 10000);
    assert_in_range(readers[0].largest_write, 1, 80 * 1024);
    assert_in_range(readers[1].largest_write, 1, 80 * 1024);
    feed_rig_close(&rig);
    free(readers);
}

static void a_stalled_reader_is_closed_on_time_and_not_before(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *readers = join_crowd(&rig, 2);
    readers[0].is_choked = true;
    rig.steady_ms = 1000;
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    assert_int_equal(dt_fanout_describe(rig.fanout).lag_events_max, 2);
    dt_fanout_sweep(rig.fanout, 1000 + rig.limits.stall_timeout_ms - 1);
    assert_int_equal(readers[0].close_code, 0);
    dt_fanout_sweep(rig.fanout, 1000 + rig.limits.stall_timeout_ms);
    assert_int_equal(readers[0].close_code, DT_CLOSE_BEHIND);
    assert_int_equal(readers[1].close_code, 0);
    assert_int_equal(dt_fanout_describe(rig.fanout).closed_behind, 1);
    feed_rig_close(&rig);
    free(readers);
}

// The close code of a reader that is `spare_bytes` inside the lag limit.
static int close_code_at_lag(int64_t spare_bytes) {
    dt_limits limits = dt_limits_default();
    limits.history_events = 2;
    feed_rig rig;
    feed_rig_open(&rig, limits, 1);
    feed_reader *reader = join_crowd(&rig, 1);
    for (int i = 0; i < 100; i++) {
        feed_rig_do(&rig, "{'op':'press','object':'d0','actor':'ada'}");
    }
    rig.limits.lag_bytes = spare_bytes;
    dt_bytes records = dt_buffer_bytes(dt_world_log(rig.world));
    for (dt_bytes record; dt_events_next(&records, &record);) {
        rig.limits.lag_bytes += (int64_t)record.size;
    }
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    int close_code = reader->close_code;
    assert_int_equal(reader->event_count, close_code ? 0 : 202);
    feed_rig_close(&rig);
    free(reader);
    return close_code;
}

static void the_lag_limit_holds_to_the_byte(void **state) {
    (void)state;
    assert_int_equal(close_code_at_lag(0), 0);
    assert_int_equal(close_code_at_lag(-1), DT_CLOSE_BEHIND);
}

static void disturb(feed_rig *rig, feed_reader *reader, uint64_t *seed) {
    uint32_t choice = feed_rig_random(seed, 20);
    if (choice == 0 || !reader->subscriber) {
        assert_int_equal(reader->close_code, 0);
        int64_t after = reader->cursor_seq;
        bool can_resume = reader->snapshot_seq >= 0 || reader->resumed;
        feed_reader_leave(reader);
        feed_reader_join(reader, rig, (feed_join){.after = can_resume ? &after : NULL});
    } else if (choice < 4) {
        reader->is_choked = !reader->is_choked;
    } else if (choice < 8) {
        dt_subscriber_drained(reader->subscriber);
    }
}

// Each reader checks for itself that it gets every seq once and in order.
static void play_at_random(size_t count, int rounds) {
    dt_limits limits = dt_limits_default();
    limits.history_events = 500;
    feed_rig rig;
    feed_rig_open(&rig, limits, 200);
    feed_reader *readers = join_crowd(&rig, count);
    uint64_t seed = 5;
    for (int round = 0; round < rounds; round++) {
        uint32_t choice = feed_rig_random(&seed, 100);
        if (choice < 2) {
            feed_rig_do(&rig, "{'op':'press','object':'alarm','actor':'ada'}");
            feed_rig_do(&rig, "{'op':'press','object':'alarm','actor':'ada'}");
        }
        feed_rig_press(&rig, choice == 2 ? 400 : (int)(choice % 2));
        disturb(&rig, &readers[feed_rig_random(&seed, (uint32_t)count)], &seed);
        dt_fanout_step(rig.fanout, 0, 0);
    }
    for (size_t i = 0; i < count; i++) {
        readers[i].is_choked = false;
        dt_subscriber_drained(readers[i].subscriber);
    }
    feed_rig_settle(&rig);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(readers[i].last_seq, feed_rig_head(&rig));
        assert_false(readers[i].awaits_more);
    }
    feed_rig_close(&rig);
    free(readers);
}

static void no_mix_of_bursts_stalls_and_resumes_skips_an_event(void **state) {
    (void)state;
    play_at_random(3, 1200);
    play_at_random(8, 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_audience_delays_neither_requests_nor_another_world),
        cmocka_unit_test(a_busy_loop_does_not_starve_a_large_audience),
        cmocka_unit_test(slow_slices_are_not_taken_for_a_busy_loop),
        cmocka_unit_test(readers_with_one_view_are_handed_the_same_bytes),
        cmocka_unit_test(a_crowd_that_resumes_under_load_gets_onto_the_ring),
        cmocka_unit_test(a_slow_reader_does_not_hold_back_one_who_joins_after_it),
        cmocka_unit_test(a_burst_beyond_history_drops_no_healthy_reader),
        cmocka_unit_test(a_stalled_reader_is_closed_on_time_and_not_before),
        cmocka_unit_test(the_lag_limit_holds_to_the_byte),
        cmocka_unit_test(no_mix_of_bursts_stalls_and_resumes_skips_an_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
