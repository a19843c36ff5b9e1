// What a feed sends: snapshots, messages, and reads of history.
#include "feed_rig.h"

enum { STATE = 1 << DT_EVENT_STATE };

static void events_before_the_join_is_durable_are_not_sent_twice(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader early;
    feed_reader late;
    feed_reader_join(&early, &rig, (feed_join){0});
    feed_rig_do(&rig, "{'op':'press','object':'d0','actor':'ada'}");
    feed_reader_join(&late, &rig, (feed_join){.is_held = true});
    feed_rig_settle(&rig);
    assert_int_equal(early.event_count, 0);
    assert_int_equal(late.write_count, 0);

    feed_rig_press(&rig, 1);
    dt_subscriber_start(late.subscriber, &late.sink);
    feed_rig_settle(&rig);
    assert_int_equal(early.event_count, 4);
    assert_int_equal(late.snapshot_seq, 2);
    assert_int_equal(late.event_count, 2);
    feed_rig_close(&rig);
}

static void a_feed_destroyed_before_the_start_still_gives_its_code(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader started;
    feed_reader abandoned;
    feed_reader_join(&started, &rig, (feed_join){.is_held = true});
    feed_reader_join(&abandoned, &rig, (feed_join){.is_held = true});
    feed_rig_close(&rig);
    dt_subscriber_start(started.subscriber, &started.sink);
    assert_int_equal(started.close_code, DT_CLOSE_RESTART);
    feed_reader_leave(&abandoned);
    assert_int_equal(abandoned.close_code, 0);
}

static void objects_and_runs_are_paged_without_loss(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 5000);
    for (int i = 0; i < 300; i++) {
        feed_rig_do(&rig, "{'op':'press','object':'crate','actor':'a%d'}", i);
    }
    feed_rig_flush(&rig);
    feed_reader readers[3];
    feed_reader_join(&readers[0], &rig, (feed_join){0});
    feed_reader_join(&readers[1], &rig, (feed_join){0});
    feed_reader_join(&readers[2], &rig, (feed_join){.object = "d4999"});
    feed_rig_settle(&rig);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(readers[i].object_count, 5002);
        assert_int_equal(readers[i].run_count, 300);
        assert_int_equal(readers[i].snapshot_seq, 300);
    }
    assert_int_equal(readers[2].object_count, 1);
    assert_int_equal(readers[2].run_count, 0);
    assert_in_range(readers[2].page_count, 1, 2);
    feed_rig_close(&rig);
}

static void a_crowd_of_slow_joiners_shares_a_bounded_number_of_captures(void **state) {
    (void)state;
    dt_limits limits = dt_limits_default();
    limits.objects = 10;
    feed_rig rig;
    feed_rig_open(&rig, limits, 8);
    feed_reader readers[6];
    for (size_t i = 0; i < DT_COUNT(readers); i++) {
        feed_reader_join(&readers[i], &rig, (feed_join){0});
        feed_rig_press(&rig, 1);
    }
    feed_rig_settle(&rig);
    static const int64_t snapshot_seqs[] = {0, 2, 4, 6, 6, 6};
    for (size_t i = 0; i < DT_COUNT(readers); i++) {
        assert_int_equal(readers[i].snapshot_seq, snapshot_seqs[i]);
        assert_int_equal(readers[i].last_seq, 12);
    }
    feed_rig_close(&rig);
}

static void only_a_transaction_too_large_for_a_message_is_split(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1000);
    feed_reader reader;
    feed_reader_join(&reader, &rig, (feed_join){0});
    feed_rig_settle(&rig);
    feed_rig_press(&rig, 1000);
    feed_rig_settle(&rig);
    assert_true(reader.message_count > 10);
    assert_int_equal(reader.split_count, 0);

    size_t messages_before = reader.message_count;
    feed_rig_do(&rig, "{'op':'press','object':'alarm','actor':'ada'}");
    feed_rig_flush(&rig);
    feed_rig_settle(&rig);
    assert_int_equal(reader.last_seq, 2000 + 1002);
    assert_true(reader.split_count > 5);
    assert_int_equal(reader.split_count, reader.message_count - messages_before - 1);
    assert_false(reader.awaits_more);
    feed_rig_close(&rig);
}

static void more_is_not_promised_when_the_rest_is_filtered_out(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 6000);
    feed_reader readers[2];
    feed_reader_join(&readers[0], &rig, (feed_join){.object = "d0"});
    feed_reader_join(&readers[1], &rig, (feed_join){.object = "d5999"});
    feed_rig_settle(&rig);
    feed_rig_do(&rig, "{'op':'press','object':'alarm','actor':'ada'}");
    feed_rig_flush(&rig);
    feed_rig_settle(&rig);
    for (size_t i = 0; i < DT_COUNT(readers); i++) {
        assert_int_equal(readers[i].event_count, 1);
        assert_int_equal(readers[i].split_count, 0);
    }
    feed_rig_close(&rig);
}

static void a_quiet_filter_keeps_its_cursor_inside_history(void **state) {
    (void)state;
    dt_limits limits = dt_limits_default();
    limits.history_events = 100;
    feed_rig rig;
    feed_rig_open(&rig, limits, 2);
    feed_reader reader;
    feed_reader_join(&reader, &rig, (feed_join){.object = "d1"});
    for (int i = 0; i < 260; i++) {
        feed_rig_press(&rig, 1);
        feed_rig_settle(&rig);
        assert_true(reader.cursor_seq >= dt_feed_horizon(rig.feed));
    }
    assert_int_equal(reader.event_count, 0);
    assert_in_range(reader.message_count, 5, 10);

    size_t writes = reader.write_count;
    dt_fanout_sweep(rig.fanout, 3600000);
    feed_rig_settle(&rig);
    assert_int_equal(reader.write_count, writes);
    feed_rig_close(&rig);
}

static void the_horizon_follows_whichever_limit_is_reached_first(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    for (int i = 0; i < 10; i++) {
        feed_rig_do(&rig, "{'op':'press','object':'d0','actor':'ada'}");
    }
    int64_t stored_bytes = 0;
    dt_bytes records = dt_buffer_bytes(dt_world_log(rig.world));
    for (dt_bytes record; dt_events_next(&records, &record);) {
        stored_bytes += (int64_t)record.size;
    }
    feed_rig_close(&rig);

    const struct {
        int64_t events, bytes, horizon;
    } rows[] = {{20, stored_bytes, 0},
                {19, stored_bytes, 1},
                {20, stored_bytes - 1, 1},
                {1, stored_bytes, 19}};
    for (size_t row = 0; row < DT_COUNT(rows); row++) {
        dt_limits limits = dt_limits_default();
        limits.history_events = rows[row].events;
        limits.history_bytes = rows[row].bytes;
        feed_rig_open(&rig, limits, 1);
        feed_rig_press(&rig, 10);
        assert_int_equal(dt_feed_horizon(rig.feed), rows[row].horizon);
        feed_rig_close(&rig);
    }
}

static void a_gap_in_the_log_is_never_replayed_across(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_rig_press(&rig, 1);
    feed_rig_do(&rig, "{'op':'press','object':'d0','actor':'ada'}");
    dt_buffer_clear(dt_world_log(rig.world));
    feed_rig_press(&rig, 1);
    assert_int_equal(dt_feed_horizon(rig.feed), 4);
    feed_reader readers[2];
    feed_reader_join(&readers[0], &rig, (feed_join){.after = &(int64_t){3}});
    feed_reader_join(&readers[1], &rig, (feed_join){.after = &(int64_t){4}});
    feed_rig_settle(&rig);
    assert_false(readers[0].resumed);
    assert_true(readers[1].resumed);
    assert_int_equal(readers[1].event_count, 2);
    feed_rig_close(&rig);
}

static void a_read_stops_between_transactions_where_it_can(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_rig_press(&rig, 3);
    static const struct {
        uint32_t types;
        int64_t after;
        size_t limit, count;
        int64_t reached;
    } rows[] = {{0, 0, 1, 1, 1}, {0, 0, 2, 2, 2},     {0, 0, 3, 2, 2},     {0, 1, 2, 1, 2},
                {0, 0, 6, 6, 6}, {STATE, 0, 1, 1, 2}, {STATE, 0, 9, 3, 6}, {0, 6, 1, 0, 6}};
    for (size_t row = 0; row < DT_COUNT(rows); row++) {
        dt_filter filter = {.audience.is_server = true, .types = rows[row].types};
        dt_buffer out = {0};
        size_t count;
        dt_buffer_add_char(&out, '[');
        assert_int_equal(
            dt_feed_read(rig.feed, &filter, rows[row].after, rows[row].limit, &out, &count),
            rows[row].reached);
        dt_buffer_add_char(&out, ']');
        cJSON *events = cJSON_ParseWithLength(out.data, out.size);
        assert_true(cJSON_IsArray(events));
        assert_int_equal(count, rows[row].count);
        assert_int_equal(cJSON_GetArraySize(events), count);
        cJSON_Delete(events);
        dt_buffer_free(&out);
    }
    feed_rig_close(&rig);
}

typedef struct watcher {
    dt_watch watch;
    dt_feed *feed;
    int wake_count;
    int close_code;
} watcher;

static void watch_again(dt_watch *watch, int close_code) {
    watcher *self = DT_CONTAINER(watch, watcher, watch);
    self->wake_count++;
    self->close_code = close_code;
    if (!close_code) {
        assert_true(dt_feed_watch(self->feed, watch, NULL));
    }
}

static void a_watch_that_renews_itself_wakes_once_a_row(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    watcher kept = {.watch.wake = watch_again, .feed = rig.feed};
    watcher dropped = kept;
    assert_true(dt_feed_watch(rig.feed, &kept.watch, NULL));
    assert_true(dt_feed_watch(rig.feed, &dropped.watch, NULL));
    dt_feed_unwatch(rig.feed, &dropped.watch);
    dt_feed_unwatch(rig.feed, &dropped.watch);
    feed_rig_flush(&rig);
    assert_int_equal(kept.wake_count, 0);
    feed_rig_press(&rig, 3);
    assert_int_equal(kept.wake_count, 1);
    feed_rig_close(&rig);
    assert_int_equal(kept.close_code, DT_CLOSE_RESTART);
    assert_int_equal(dropped.wake_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_before_the_join_is_durable_are_not_sent_twice),
        cmocka_unit_test(a_feed_destroyed_before_the_start_still_gives_its_code),
        cmocka_unit_test(objects_and_runs_are_paged_without_loss),
        cmocka_unit_test(a_crowd_of_slow_joiners_shares_a_bounded_number_of_captures),
        cmocka_unit_test(only_a_transaction_too_large_for_a_message_is_split),
        cmocka_unit_test(more_is_not_promised_when_the_rest_is_filtered_out),
        cmocka_unit_test(a_quiet_filter_keeps_its_cursor_inside_history),
        cmocka_unit_test(the_horizon_follows_whichever_limit_is_reached_first),
        cmocka_unit_test(a_gap_in_the_log_is_never_replayed_across),
        cmocka_unit_test(a_read_stops_between_transactions_where_it_can),
        cmocka_unit_test(a_watch_that_renews_itself_wakes_once_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
