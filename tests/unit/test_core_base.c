// The containers against plain arrays, and bags against their own damage.
#include "core_play.h"

#include <math.h>

enum { SEEDS = 20, ITEM_COUNT = 200, STEPS = 2000 };

typedef struct item {
    dt_node node;
    dt_link link;
    dt_deadline deadline;
    bool is_in;
} item;

static size_t released;

static void count_release(dt_node *node) {
    EXPECT_THAT(DT_CONTAINER(node, item, node)->is_in);
    released++;
}

static bool table_holds(const dt_table *table, const item *wanted, uint64_t hash) {
    bool found = false;
    for (dt_node *node = dt_table_first(table, hash); node; node = dt_table_next(node)) {
        EXPECT_THAT(node->hash == hash);
        found |= node == &wanted->node;
    }
    return found;
}

// Three items share each hash, and many a run ends while the table is growing.
static void table_property(void) {
    item items[ITEM_COUNT] = {0};
    dt_table table = {0};
    size_t count = 0;
    for (int steps = play_roll(400); steps > 0; steps--) {
        int i = play_roll(ITEM_COUNT);
        if ((items[i].is_in = !items[i].is_in)) {
            EXPECT_THAT(dt_table_insert(&table, &items[i].node, (uint64_t)(i / 3) * 5));
            count++;
        } else {
            dt_table_remove(&table, &items[i].node);
            count--;
        }
        for (i = steps % 7; i < ITEM_COUNT; i += 7) {
            EXPECT_THAT(table_holds(&table, &items[i], (uint64_t)(i / 3) * 5) == items[i].is_in);
        }
    }
    EXPECT_THAT(table.count == count);
    released = 0;
    dt_table_free(&table, count_release);
    EXPECT_THAT(released == count);
}

static void a_table_finds_its_nodes_while_it_grows(void **state) {
    (void)state;
    play_seeds(SEEDS, table_property);
}

static const dt_deadline *earliest(const item *items) {
    const dt_deadline *best = NULL;
    for (const item *at = items; at < items + ITEM_COUNT; at++) {
        const dt_deadline *one = &at->deadline;
        if (at->is_in && (!best || one->at_ms < best->at_ms ||
                          (one->at_ms == best->at_ms && one->order < best->order))) {
            best = one;
        }
    }
    return best;
}

static void heap_property(void) {
    item items[ITEM_COUNT] = {0};
    dt_heap heap = {0};
    for (uint64_t step = 1; step <= STEPS; step++) {
        item *at = &items[play_roll(ITEM_COUNT)];
        if (heap.count && play_roll(4) == 0) {
            at = DT_CONTAINER(dt_heap_first(&heap), item, deadline);
        }
        if ((at->is_in = play_roll(3) > 0)) {
            EXPECT_THAT(dt_heap_set(&heap, &at->deadline, play_roll(50), step));
        } else {
            dt_heap_remove(&heap, &at->deadline);
        }
        EXPECT_THAT(dt_heap_first(&heap) == earliest(items));
    }
    dt_heap_free(&heap);
}

static void a_heap_gives_the_earliest_and_then_the_oldest(void **state) {
    (void)state;
    play_seeds(SEEDS, heap_property);
}

static void a_paused_walk_outlives_the_link_that_it_stands_on(void **state) {
    (void)state;
    dt_link links[4];
    dt_list list = {0};
    dt_list_append(&list, &links[1]);
    dt_list_append(&list, &links[3]);
    dt_list_insert(&list, &links[0], &links[1]);
    dt_list_insert(&list, &links[2], &links[3]);
    list.cursor = &links[1];
    dt_list_remove(&list, &links[1]);
    assert_ptr_equal(list.cursor, &links[2]);
    dt_list_remove(&list, &links[3]);
    assert_ptr_equal(list.last, &links[2]);
    assert_ptr_equal(dt_list_pop(&list), &links[0]);
    assert_ptr_equal(dt_list_pop(&list), &links[2]);
    assert_null(dt_list_pop(&list));
    assert_true(!list.cursor && !list.count && !list.last);
}

static void a_buffer_that_failed_stays_so_until_it_is_cleared(void **state) {
    (void)state;
    dt_buffer buffer = {0};
    assert_null(dt_buffer_reserve(&buffer, SIZE_MAX - 1));
    dt_bag_close(&buffer, dt_bag_open(&buffer, 1));
    assert_true(buffer.failed && buffer.size == 0);
    dt_buffer_clear(&buffer);
    dt_bag_add_integer(&buffer, 1, 1);
    assert_true(!buffer.failed && buffer.size == 2);
    dt_buffer_free(&buffer);
}

// Worked out by hand from the layout in bag.h.
static void a_bags_bytes_are_as_documented(void **state) {
    (void)state;
    dt_buffer bag = {0};
    dt_bag_add_integer(&bag, 1, -1);
    dt_bag_add_integer(&bag, 2, 64);
    dt_bag_add_number(&bag, 3, -2);
    dt_bag_add_bytes(&bag, 32, DT_LITERAL("hi"));
    assert_true(dt_bytes_equal(dt_buffer_bytes(&bag), DT_LITERAL("\x04\x01"
                                                                 "\x08\x80\x01"
                                                                 "\x0d\0\0\0\0\0\0\0\xc0"
                                                                 "\x82\x01\x02hi")));
    dt_buffer_free(&bag);
}

// Receipts hold hashes, so a build that hashed otherwise would take every retry for a misuse.
static void the_hash_keeps_its_values(void **state) {
    (void)state;
    assert_int_equal(dt_hash(DT_LITERAL(""), 0), 0xb8370f320408c3e1);
    assert_int_equal(dt_hash(DT_LITERAL("a door, \xff and a key"), 7), 0x586738be5a4854b7);
}

static void a_bag_that_is_cut_short_never_reads_as_whole(void **state) {
    (void)state;
    static const int64_t integers[] = {0, 63, -64, INT32_MIN, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < DT_COUNT(integers) + 2; i++) {
        dt_buffer bag = {0};
        if (i < DT_COUNT(integers)) {
            dt_bag_add_integer(&bag, UINT32_MAX, integers[i]);
        } else if (i % 2) {
            dt_bag_add_number(&bag, 1, 0.1);
        } else {
            dt_bag_add_vector(&bag, 1, (dt_vector){1, 2, 3});
        }
        dt_bag_field field;
        for (size_t size = 0; size <= bag.size; size++) {
            dt_bytes rest = {bag.data, size};
            assert_int_equal(dt_bag_next(&rest, &field), size == bag.size);
            assert_int_equal(rest.size, size == bag.size ? 0 : size);
        }
        assert_int_equal(field.integer, i < DT_COUNT(integers) ? integers[i] : 0);
        dt_buffer_free(&bag);
    }
}

static void closing_makes_room_for_any_length(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 127, 128, 16383, 16384};
    for (size_t i = 0; i < DT_COUNT(sizes); i++) {
        dt_buffer content = {0};
        dt_buffer closed = {0};
        dt_buffer added = {0};
        while (content.size < sizes[i]) {
            dt_buffer_add_char(&content, (char)(content.size % 251));
        }
        size_t mark = dt_bag_open(&closed, 9);
        dt_buffer_add_bytes(&closed, dt_buffer_bytes(&content));
        dt_bag_close(&closed, mark);
        dt_bag_add_bytes(&added, 9, dt_buffer_bytes(&content));
        assert_true(dt_bytes_equal(dt_buffer_bytes(&closed), dt_buffer_bytes(&added)));
        dt_buffer_free(&content);
        dt_buffer_free(&closed);
        dt_buffer_free(&added);
    }
}

static void a_merge_keeps_tag_order_and_lets_the_upper_bag_win(void **state) {
    (void)state;
    enum { TAGS = 4, UNDER = 0, OVER, EXPECTED, MERGED };
    for (unsigned tags = 0; tags < 1U << 2 * TAGS; tags++) {
        dt_buffer bags[MERGED + 1] = {{0}};
        for (uint32_t tag = 1; tag <= TAGS; tag++) {
            unsigned has = tags >> 2 * (tag - 1) & 3;
            for (int side = UNDER; side <= EXPECTED; side++) {
                if (has & (unsigned)(side + 1)) {
                    dt_bag_add_integer(&bags[side], tag, side == EXPECTED ? has > 1 : side);
                }
            }
        }
        dt_bag_merge(&bags[MERGED], dt_buffer_bytes(&bags[UNDER]), dt_buffer_bytes(&bags[OVER]));
        assert_true(
            dt_bytes_equal(dt_buffer_bytes(&bags[MERGED]), dt_buffer_bytes(&bags[EXPECTED])));
        for (size_t i = 0; i < DT_COUNT(bags); i++) {
            dt_buffer_free(&bags[i]);
        }
    }
}

static bool is_sound(const dt_shape *shape, const void *unpacked) {
    dt_buffer bag = {0};
    dt_pack(shape, unpacked, &bag);
    bool sound = dt_bag_is_sound(shape, dt_buffer_bytes(&bag));
    dt_buffer_free(&bag);
    return sound;
}

#define SOUND(word, tag, ...) \
    is_sound(&dt_##word##_shape, &(dt_##word){.given = {{1U << (tag)}}, __VA_ARGS__})

static void a_stored_bag_is_held_to_its_bounds(void **state) {
    (void)state;
    static const char long_id[DT_ID_BYTES_MAX + 1];
    assert_true(SOUND(profile, DT_PROFILE_MAX_CANDIDATES, .max_candidates = 64));
    assert_false(SOUND(profile, DT_PROFILE_MAX_CANDIDATES, .max_candidates = 65));
    assert_false(SOUND(profile, DT_PROFILE_RADIUS, .radius = NAN));
    assert_false(SOUND(profile, DT_PROFILE_RANKING, .ranking = DT_RANKINGS_COUNT));
    assert_false(SOUND(payload, DT_PAYLOAD_PLAY_RATE, .play_rate = 0));
    assert_true(SOUND(blocker, DT_BLOCKER_ROTATION, .rotation = {0, 0, 1, 1}));
    assert_false(SOUND(blocker, DT_BLOCKER_ROTATION, .rotation = {0, 0, 1, INFINITY}));
    assert_false(SOUND(blocker, DT_BLOCKER_CENTER, .center = {0, 2e9, 0}));
    assert_false(SOUND(blocker, DT_BLOCKER_ID, .id = {long_id, sizeof long_id}));
    assert_false(SOUND(condition, DT_CONDITION_ALL, .all = DT_LITERAL("\x02\x14\x7f")));
    assert_false(SOUND(condition, DT_CONDITION_ALL, .all = DT_LITERAL("\x05")));
    // Out of order, on the wrong wire, and with a tag from a later version.
    assert_false(dt_bag_is_sound(&dt_coop_shape, DT_LITERAL("\x08\x02\x04\x02")));
    assert_false(dt_bag_is_sound(&dt_coop_shape, DT_LITERAL("\x06\x01x")));
    assert_true(dt_bag_is_sound(&dt_coop_shape, DT_LITERAL("\x04\x02\x7e\x01x")));
}

static void a_stored_condition_cannot_nest_deep_enough_to_end_the_stack(void **state) {
    (void)state;
    dt_buffer bag = {0};
    size_t marks[200];
    for (size_t i = 0; i < DT_COUNT(marks); i++) {
        marks[i] = dt_bag_open(&bag, DT_CONDITION_NOT);
    }
    for (size_t i = DT_COUNT(marks); i-- > 0;) {
        dt_bag_close(&bag, marks[i]);
    }
    assert_false(dt_bag_is_sound(&dt_condition_shape, dt_buffer_bytes(&bag)));
    dt_buffer_free(&bag);
}

static void a_stamp_has_one_spelling(void **state) {
    (void)state;
    static const char *const wrong[] = {
        "",
        "00000000001z.",
        "00000000001z-7",
        "00000000001z.07",
        "00000000001Z.7",
        "00000000001u.7",
        "00000000001z.7x",
        "00000000001z.-7",
        "00000000001z.9223372036854775808",
    };
    dt_stamp stamp;
    char text[DT_STAMP_BYTES_MAX + 1] = {0};
    assert_true(dt_stamp_read(DT_LITERAL("00000000001z.70"), DT_CURSOR_MARK, &stamp));
    assert_true(stamp.term == 63 && stamp.number == 70);
    dt_stamp_write(text, stamp, DT_RUN_MARK);
    assert_string_equal(text, "00000000001z-70");
    for (size_t i = 0; i < DT_COUNT(wrong); i++) {
        assert_false(dt_stamp_read(dt_string(wrong[i]), DT_CURSOR_MARK, &stamp));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_finds_its_nodes_while_it_grows),
        cmocka_unit_test(a_heap_gives_the_earliest_and_then_the_oldest),
        cmocka_unit_test(a_paused_walk_outlives_the_link_that_it_stands_on),
        cmocka_unit_test(a_buffer_that_failed_stays_so_until_it_is_cleared),
        cmocka_unit_test(a_bags_bytes_are_as_documented),
        cmocka_unit_test(the_hash_keeps_its_values),
        cmocka_unit_test(a_bag_that_is_cut_short_never_reads_as_whole),
        cmocka_unit_test(closing_makes_room_for_any_length),
        cmocka_unit_test(a_merge_keeps_tag_order_and_lets_the_upper_bag_win),
        cmocka_unit_test(a_stored_bag_is_held_to_its_bounds),
        cmocka_unit_test(a_stored_condition_cannot_nest_deep_enough_to_end_the_stack),
        cmocka_unit_test(a_stamp_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
