// What reading costs, in the work that the fan-out counts: it follows what is delivered.
#include "api/glance.h"
#include "feed_rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { STATE = 1 << DT_EVENT_STATE, REMOVED = 1 << DT_EVENT_REMOVED, FILTERS = 1000 };

typedef struct name {
    char text[16];
} name;

static name name_of(char letter, size_t number) {
    name made;
    (void)snprintf(made.text, sizeof made.text, "%c%zu", letter, number);
    return made;
}

static feed_reader *make_readers(size_t count) {
    feed_reader *readers = calloc(count, sizeof *readers);
    assert_non_null(readers);
    return readers;
}

static void close_with(feed_rig *rig, feed_reader *readers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        feed_reader_leave(&readers[i]);
    }
    feed_rig_close(rig);
    free(readers);
}

static int64_t settled_looks(feed_rig *rig) {
    feed_rig_flush(rig);
    feed_rig_settle(rig);
    return feed_rig_take_looks(rig);
}

static void press_each(feed_rig *rig, size_t doors, size_t actors) {
    for (size_t i = 0; i < doors; i++) {
        feed_rig_do(rig, "{'op':'press','object':'d%zu','actor':'p%zu'}", i, i % actors);
    }
}

static void a_press_costs_nothing_for_the_filters_that_it_misses(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *readers = make_readers(FILTERS);
    for (size_t i = 0; i < FILTERS; i++) {
        name own = name_of('x', i);
        const feed_join joins[] = {{.object = own.text},
                                   {.tag = own.text},
                                   {.object = "d0", .tag = own.text, .types = REMOVED},
                                   {.actor = own.text, .types = 1 << DT_EVENT_COMMITTED}};
        feed_reader_join(&readers[i], &rig, joins[i % DT_COUNT(joins)]);
    }
    settled_looks(&rig);
    feed_rig_press(&rig, 100);
    assert_int_equal(dt_fanout_step(rig.fanout, 0, 0), DT_DONE);
    assert_int_equal(feed_rig_take_looks(&rig), 200);
    assert_int_equal(dt_fanout_describe(rig.fanout).lag_events_max, 0);
    close_with(&rig, readers, FILTERS);
}

static void a_row_that_touches_every_filter_once_is_not_read_by_each(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), FILTERS);
    feed_reader *readers = make_readers(FILTERS);
    for (size_t i = 0; i < FILTERS; i++) {
        feed_reader_join(&readers[i], &rig, (feed_join){.object = name_of('d', i).text});
    }
    settled_looks(&rig);
    press_each(&rig, FILTERS, 1);
    assert_in_range(settled_looks(&rig), 2 * FILTERS, 6 * FILTERS);
    feed_rig_do(&rig, "{'op':'press','object':'alarm','actor':'ada'}");
    assert_in_range(settled_looks(&rig), FILTERS, 6 * FILTERS);
    for (size_t i = 0; i < FILTERS; i++) {
        assert_int_equal(readers[i].event_count, 3);
        assert_int_equal(readers[i].split_count, 0);
    }
    close_with(&rig, readers, FILTERS);
}

static void readers_who_take_nothing_cost_a_burst_a_bounded_amount(void **state) {
    (void)state;
    enum { COUNT = 50, EVENTS = 10000 };
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *readers = make_readers(COUNT + 1);
    for (size_t i = 0; i < COUNT; i++) {
        feed_reader_join(&readers[i], &rig,
                         (feed_join){.object = "d0", .tag = name_of('x', i).text, .is_held = true});
    }
    feed_rig_press(&rig, EVENTS / 2);
    assert_in_range(feed_rig_take_looks(&rig), EVENTS, EVENTS + COUNT * 300);

    // A channel that was flooded hears again once it has a reader at the head.
    feed_reader_join(&readers[COUNT], &rig, (feed_join){.object = "d0", .tag = "x0"});
    feed_rig_settle(&rig);
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    assert_int_equal(readers[COUNT].event_count, 2);
    dt_subscriber_start(readers[0].subscriber, &readers[0].sink);
    feed_rig_settle(&rig);
    assert_int_equal(readers[0].event_count, EVENTS + 2);
    close_with(&rig, readers, COUNT + 1);
}

typedef struct poller {
    dt_watch watch;
    dt_filter filter;
    dt_buffer objects;
    int wake_count;
} poller;

static void count_wake(dt_watch *watch, int close_code) {
    DT_CONTAINER(watch, poller, watch)->wake_count += !close_code;
}

static void a_waiting_poll_wakes_for_its_own_events_and_reads_no_others(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), FILTERS);
    poller *polls = calloc(FILTERS, sizeof *polls);
    assert_non_null(polls);
    for (size_t i = 0; i < FILTERS; i++) {
        dt_items_add(&polls[i].objects, dt_string(name_of('d', i).text));
        polls[i].filter.objects = dt_buffer_bytes(&polls[i].objects);
        polls[i].watch.wake = count_wake;
        assert_true(dt_feed_watch(rig.feed, &polls[i].watch, &polls[i].filter));
    }
    press_each(&rig, FILTERS / 2, 1);
    feed_rig_flush(&rig);
    dt_buffer out = {0};
    dt_buffer_add_char(&out, '[');
    for (size_t i = 0; i < FILTERS; i++) {
        size_t count;
        dt_feed_unwatch(rig.feed, &polls[i].watch);
        assert_int_equal(dt_feed_read(rig.feed, &polls[i].filter, 0, 9, &out, &count), FILTERS);
        assert_int_equal(count, i < FILTERS / 2);
        assert_int_equal(polls[i].wake_count, count);
        dt_buffer_free(&polls[i].objects);
        dt_buffer_free(&polls[i].filter.marks.seqs);
    }
    assert_in_range(feed_rig_take_looks(&rig), FILTERS, 2 * FILTERS);
    dt_buffer_free(&out);
    feed_rig_close(&rig);
    free(polls);
}

static void a_poll_with_a_view_wakes_though_it_began_behind_a_flood(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), FILTERS);
    poller poll = {.watch.wake = count_wake, .filter.viewpoint.within = 1000};
    press_each(&rig, FILTERS, 1);
    poll.filter.glance =
        dt_glance_take(rig.feed, rig.world, &rig.limits, &poll.filter, (dt_view_name){0});
    feed_rig_flush(&rig);
    assert_true(dt_feed_watch(rig.feed, &poll.watch, &poll.filter));
    feed_rig_press(&rig, 1);
    assert_int_equal(poll.wake_count, 1);
    dt_glance_destroy(poll.filter.glance);
    feed_rig_close(&rig);
}

static void a_filtered_join_looks_only_at_what_it_chose(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 5000);
    static const struct {
        feed_join join;
        size_t objects;
    } rows[] = {{{.object = "d4321"}, 1},
                {{.object = "nothing"}, 0},
                {{.tag = "t77"}, 10},
                {{.object = "d770", .tag = "t77"}, 10},
                {{.object = "d1", .tag = "t77"}, 11},
                {{.tag = "all"}, 5000}};
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        feed_reader reader;
        feed_reader_join(&reader, &rig, rows[i].join);
        assert_in_range(settled_looks(&rig), rows[i].objects, 3 * rows[i].objects);
        assert_int_equal(reader.object_count, rows[i].objects);
        assert_int_equal(reader.snapshot_seq, 0);
        feed_reader_leave(&reader);
    }
    feed_rig_close(&rig);
}

static void assert_tag_is_in_order(const dt_world *world, dt_bytes tag) {
    dt_bytes last = {0};
    for (const dt_object *object = dt_world_object_after(world, last); object;
         object = dt_world_object_after(world, dt_object_id(object))) {
        if (dt_items_contain(dt_object_design(object)->fields.tags, tag)) {
            assert_ptr_equal(dt_world_tagged_after(world, tag, last), object);
            last = dt_object_id(object);
        }
    }
    assert_null(dt_world_tagged_after(world, tag, last));
}

static void a_tag_stays_in_the_order_of_ids_as_objects_come_and_go(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 100);
    uint64_t seed = 3;
    for (size_t i = 0; i < 300; i++) {
        feed_rig_do(&rig, "{'op':'spawn','object':'c%zu','preset':'door','tags':['t%u','t%u']}", i,
                    feed_rig_random(&seed, 3), feed_rig_random(&seed, 3));
        name doomed = name_of("cd"[i % 2], feed_rig_random(&seed, (uint32_t)i + 1));
        if (dt_world_object(rig.world, dt_string(doomed.text))) {
            feed_rig_do(&rig, "{'op':'remove','object':'%s'}", doomed.text);
        }
        assert_tag_is_in_order(rig.world, dt_string(name_of('t', i % 4).text));
    }
    feed_rig_close(&rig);
}

static dt_limits slow_players(void) {
    dt_limits limits = dt_limits_default();
    limits.player_rate = limits.player_burst = 1;
    limits.stall_timeout_ms = 1000;
    return limits;
}

static void pass_a_second(feed_rig *rig) {
    dt_fanout_sweep(rig->fanout, rig->steady_ms += 1000);
    feed_rig_settle(rig);
}

static void a_large_snapshot_comes_at_the_players_rate_and_whole(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, slow_players(), 6000);
    feed_reader *readers = make_readers(2);
    feed_reader_join(&readers[0], &rig, (feed_join){.actor = "ada"});
    feed_reader_join(&readers[1], &rig, (feed_join){0});
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    assert_int_equal(readers[1].object_count, 6002);
    for (size_t second = 0; readers[0].snapshot_seq < 0; second++) {
        assert_in_range(readers[0].object_count, 1, 1000 * (second + 1) + 400);
        assert_in_range(second, 0, 8);
        pass_a_second(&rig);
    }
    assert_int_equal(readers[0].object_count, 6002);
    assert_int_equal(readers[0].event_count, 2);
    close_with(&rig, readers, 2);
}

// The work of a player who joins twenty times a second for five seconds.
static int64_t looks_of_a_loop(feed_rig *rig, feed_join join) {
    feed_rig_take_looks(rig);
    for (int i = 1; i <= 100; i++) {
        feed_reader reader;
        feed_rig_press(rig, 1);
        feed_reader_join(&reader, rig, join);
        feed_rig_settle(rig);
        assert_true(reader.write_count && !reader.close_code);
        feed_reader_leave(&reader);
        if (i % 20 == 0) {
            pass_a_second(rig);
        }
    }
    return feed_rig_take_looks(rig);
}

static void joining_in_a_loop_costs_about_one_join_a_second(void **state) {
    (void)state;
    enum { SIZE = 4000 };
    feed_rig rig;
    feed_rig_open(&rig, slow_players(), SIZE);
    feed_rig_press(&rig, SIZE / 2);
    assert_in_range(looks_of_a_loop(&rig, (feed_join){.actor = "ada"}), SIZE, 12 * SIZE);
    assert_in_range(looks_of_a_loop(&rig, (feed_join){.actor = "bob", .after = &(int64_t){0}}),
                    SIZE, 5 * SIZE);
    feed_rig_close(&rig);
}

static void players_who_never_read_hold_a_few_copies_of_the_world(void **state) {
    (void)state;
    enum { COUNT = 40, SIZE = 16400 };
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), SIZE - 2);
    feed_reader *readers = make_readers(COUNT);
    int64_t captured = 0;
    for (size_t i = 0; i < COUNT; i++) {
        feed_rig_press(&rig, 1);
        feed_rig_take_looks(&rig);
        feed_reader_join(&readers[i], &rig,
                         (feed_join){.actor = name_of('p', i).text, .is_held = true});
        captured += feed_rig_take_looks(&rig);
    }
    assert_int_equal(captured, 4 * SIZE);
    close_with(&rig, readers, COUNT);
}

static void a_player_is_encoded_for_alone_only_around_its_own_events(void **state) {
    (void)state;
    enum { PLAYERS = 500 };
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), PLAYERS);
    feed_reader *readers = make_readers(PLAYERS);
    for (size_t i = 0; i < PLAYERS; i++) {
        feed_reader_join(
            &readers[i], &rig,
            (feed_join){.actor = name_of('p', i).text, .after = &(int64_t){0}, .binary = true});
    }
    settled_looks(&rig);
    feed_rig_press(&rig, 1);
    assert_in_range(settled_looks(&rig), 1, 6);
    // Encoded for each alone, a press would be 1,000 looks.
    press_each(&rig, PLAYERS, PLAYERS);
    assert_in_range(settled_looks(&rig), PLAYERS, 40 * PLAYERS);
    for (size_t i = 0; i < PLAYERS; i++) {
        assert_int_equal(readers[i].event_count, 1);
        assert_int_equal(readers[i].last_seq, 2 * i + 4);
        assert_in_range(readers[i].write_count, 3, 4);
    }
    close_with(&rig, readers, PLAYERS);
}

// What a plain read of all history gives the same reader.
static uint64_t digest_of_history(feed_rig *rig, const char *actor, const char *tag) {
    dt_buffer tags = {0};
    if (tag) {
        dt_items_add(&tags, dt_string(tag));
    }
    dt_filter filter = {.audience.actor = dt_string(actor), .tags = dt_buffer_bytes(&tags)};
    uint64_t digest = 0;
    for (int64_t seq = 0; seq < feed_rig_head(rig);) {
        dt_buffer out = {0};
        size_t count;
        dt_buffer_add_char(&out, '[');
        seq = dt_feed_read(rig->feed, &filter, seq, 1000, &out, &count);
        dt_buffer_add_char(&out, ']');
        cJSON *events = cJSON_ParseWithLength(out.data, out.size);
        assert_non_null(events);
        for (const cJSON *event = events->child; event; event = event->next) {
            digest = feed_digest(digest, event);
        }
        cJSON_Delete(events);
        dt_buffer_free(&out);
    }
    dt_buffer_free(&tags);
    return digest;
}

static void act_at_random(feed_rig *rig, uint64_t *seed, int round) {
    uint32_t choice = feed_rig_random(seed, 100);
    uint32_t actor = feed_rig_random(seed, 5);
    if (choice < 20) {
        feed_rig_do(rig, "{'op':'actor','actor':'p%u','tags':['n%d']}", actor, round);
    }
    for (int i = 0; choice == 20 && i < 2; i++) {
        feed_rig_do(rig, "{'op':'press','object':'alarm','actor':'p%u'}", actor);
    }
    for (uint32_t left = choice == 21 ? 400 : choice % 3; left; left--) {
        feed_rig_do(rig, "{'op':'press','object':'d%u','actor':'p%u'}", feed_rig_random(seed, 30),
                    left % 2 ? actor : feed_rig_random(seed, 5));
    }
    feed_rig_flush(rig);
}

static void join_as_player(feed_reader *readers, size_t index, feed_rig *rig) {
    feed_reader *reader = &readers[index];
    uint64_t digest = reader->digest;
    int64_t after = reader->cursor_seq;
    feed_reader_leave(reader);
    feed_reader_join(reader, rig,
                     (feed_join){.actor = name_of('p', index / 2).text,
                                 .tag = index % 2 ? "t1" : NULL,
                                 .after = &after});
    reader->digest = digest;
}

static void players_who_share_a_ring_each_get_just_what_is_theirs(void **state) {
    (void)state;
    enum { COUNT = 12 };
    dt_limits limits = dt_limits_default();
    limits.player_burst = 1000000;
    feed_rig rig;
    feed_rig_open(&rig, limits, 200);
    feed_reader *readers = make_readers(COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        join_as_player(readers, i, &rig);
    }
    uint64_t seed = 11;
    for (int round = 0; round < 700; round++) {
        act_at_random(&rig, &seed, round);
        size_t index = feed_rig_random(&seed, COUNT);
        uint32_t choice = feed_rig_random(&seed, 20);
        if (choice == 0) {
            join_as_player(readers, index, &rig);
        }
        readers[index].is_choked ^= choice == 1 || choice == 2;
        if (choice > 12) {
            dt_subscriber_drained(readers[index].subscriber);
        }
        dt_fanout_step(rig.fanout, 0, 0);
    }
    for (size_t i = 0; i < COUNT; i++) {
        readers[i].is_choked = false;
        dt_subscriber_drained(readers[i].subscriber);
    }
    feed_rig_settle(&rig);
    for (size_t i = 0; i < COUNT; i++) {
        assert_int_equal(readers[i].digest,
                         digest_of_history(&rig, name_of('p', i / 2).text, i % 2 ? "t1" : NULL));
        assert_false(readers[i].awaits_more);
    }
    close_with(&rig, readers, COUNT);
}

static void a_players_own_event_comes_in_one_message_with_its_state(void **state) {
    (void)state;
    feed_rig rig;
    feed_rig_open(&rig, dt_limits_default(), 1);
    feed_reader *readers = make_readers(2);
    feed_reader_join(&readers[0], &rig, (feed_join){.actor = "ada"});
    feed_reader_join(&readers[1], &rig, (feed_join){.actor = ""});
    feed_rig_settle(&rig);
    feed_rig_press(&rig, 1);
    feed_rig_settle(&rig);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(readers[i].event_count, 2 - i);
        assert_int_equal(readers[i].message_count, 1);
    }
    close_with(&rig, readers, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_press_costs_nothing_for_the_filters_that_it_misses),
        cmocka_unit_test(a_row_that_touches_every_filter_once_is_not_read_by_each),
        cmocka_unit_test(readers_who_take_nothing_cost_a_burst_a_bounded_amount),
        cmocka_unit_test(a_waiting_poll_wakes_for_its_own_events_and_reads_no_others),
        cmocka_unit_test(a_poll_with_a_view_wakes_though_it_began_behind_a_flood),
        cmocka_unit_test(a_filtered_join_looks_only_at_what_it_chose),
        cmocka_unit_test(a_tag_stays_in_the_order_of_ids_as_objects_come_and_go),
        cmocka_unit_test(a_large_snapshot_comes_at_the_players_rate_and_whole),
        cmocka_unit_test(joining_in_a_loop_costs_about_one_join_a_second),
        cmocka_unit_test(players_who_never_read_hold_a_few_copies_of_the_world),
        cmocka_unit_test(a_player_is_encoded_for_alone_only_around_its_own_events),
        cmocka_unit_test(players_who_share_a_ring_each_get_just_what_is_theirs),
        cmocka_unit_test(a_players_own_event_comes_in_one_message_with_its_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
