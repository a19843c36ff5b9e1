// The log gives the world back: from its start, from a checkpoint, and never from damage.
#include "core_wander.h"

#include "rules/pipeline.h"

enum { SEEDS = 12, STEPS = 400 };

static int checkpoints_done;

// Each piece is a record or two, so most changes fall inside a checkpoint.
static void replay_property(void) {
    sandbox *box = wander_start();
    for (int step = 0; step < STEPS; step++) {
        wander_step(box);
        if (sandbox_checkpoint(box, (size_t)play_roll(150)) == DT_DONE) {
            checkpoints_done++;
            EXPECT_PASS(sandbox_compare_load(box, sandbox_flush(box)));
        } else if (play_roll(30) == 0) {
            EXPECT_PASS(sandbox_compare_load(box, sandbox_flush(box)));
        } else if (play_roll(150) == 0) {
            box = play_restart(box, 0);
        }
    }
    sandbox_flush(box);
    EXPECT_PASS(sandbox_compare_load(box, dt_buffer_bytes(&box->history)));
    play_finish(box);
}

static void a_checkpoint_between_live_changes_gives_the_same_world(void **state) {
    (void)state;
    play_seeds(SEEDS, replay_property);
    assert_true(checkpoints_done > 0);
}

// Makes the change after each number of a checkpoint's records in turn, then loads and checks.
static void interrupt_checkpoints(const char *fields, void (*change)(sandbox *box),
                                  void (*check)(sandbox *box)) {
    for (int pieces = 1, done = 0; !done; pieces++) {
        play_case("%s, after %d pieces", fields, pieces);
        sandbox *box = play_objects("{'id':'bell','preset':'instant'},{'id':'it',%s}", fields);
        play_on(box, "press", "it", "ada");
        play_on(box, "press", "it", "bob");
        for (int i = 0; i < pieces && !done; i++) {
            done = sandbox_checkpoint(box, 1) == DT_DONE;
        }
        change(box);
        while (box->is_checkpointing) {
            sandbox_checkpoint(box, 1);
        }
        box = play_restart(box, 0);
        check(box);
        play_finish(box);
    }
}

static void join_the_queue(sandbox *box) {
    EXPECT(play_on(box, "press", "it", "cy"), "queued");
}

static void check_the_queue(sandbox *box) {
    play_on(box, "cancel", "it", "ada");
    EXPECT(play_on(box, "press", "it", "cy"), "queued");
    EXPECT(play_on(box, "press", "it", "bob"), "started");
}

static void joining_during_a_checkpoint_does_not_jump_the_queue(void **state) {
    (void)state;
    interrupt_checkpoints("'preset':'door','claim':'queue','payload':{'kind':'manual'}",
                          join_the_queue, check_the_queue);
}

static void replace_the_object(sandbox *box) {
    play(box, "remove", "'object':'it'");
    EXPECT(play(box, "spawn", "'object':'it','preset':'door'"), "changed");
}

static void check_the_new_object(sandbox *box) {
    EXPECT(play_on(box, "press", "bell", "ada"), "refused actor_busy");
    EXPECT(play_on(box, "press", "it", "cy"), "committed");
}

static void a_finishing_run_does_not_claim_a_new_object_with_the_same_id(void **state) {
    (void)state;
    interrupt_checkpoints(
        "'preset':'door','payload':{'kind':'montage','durationMs':500,'commitAtMs':0}",
        replace_the_object, check_the_new_object);
}

static dt_buffer restore(const dt_buffer *exported) {
    sandbox *box = sandbox_create();
    EXPECT_THAT(sandbox_apply(box, dt_buffer_bytes(exported), false));
    EXPECT(play_story(box), "%s", "");
    dt_buffer again = {0};
    sandbox_export(box, &again);
    play_finish(box);
    return again;
}

static void export_property(void) {
    sandbox *box = wander_start();
    for (int step = 1; step <= STEPS / 2; step++) {
        wander_step(box);
        if (step % 40 == 0) {
            dt_buffer first = {0};
            sandbox_export(box, &first);
            dt_buffer second = restore(&first);
            dt_buffer_add_char(&second, '\0');
            EXPECT(second.data, "%.*s", (int)first.size, first.data);
            dt_buffer_free(&first);
            dt_buffer_free(&second);
        }
    }
    play_finish(box);
}

static void a_restored_export_exports_the_same(void **state) {
    (void)state;
    play_seeds(SEEDS, export_property);
}

static void a_capture_outlives_changes_and_its_world(void **state) {
    (void)state;
    sandbox *box = play_objects("{'id':'it','preset':'door','name':'Gate','tags':['a'],'holdMs':9,"
                                "'claim':'queue','open':true}");
    play_on(box, "press", "it", "ada");
    play_on(box, "press", "it", "bob");
    dt_capture *capture = dt_world_capture(box->world);
    play(box, "spawn", "'object':'it','preset':'lever'");
    play_finish(box);
    dt_entry entry;
    dt_run_view run;
    dt_bytes tags;
    assert_true(dt_capture_object_count(capture) == 1 && dt_capture_run_count(capture) == 2);
    dt_capture_object(capture, 0, &entry);
    dt_capture_run(capture, 1, &run, &tags, &(bool){false});
    assert_true(entry.kind == DT_KIND_DOOR && dt_bytes_equal(entry.name, DT_LITERAL("Gate")));
    assert_true(entry.state.value == 1 && entry.state.phase_end == 9);
    assert_true(dt_bytes_equal(run.actor, DT_LITERAL("bob")) && run.place == 1);
    assert_true(dt_items_contain(tags, DT_LITERAL("a")));
    dt_capture_destroy(capture);
}

static void a_cursor_is_good_for_its_own_history_and_1024_terms(void **state) {
    (void)state;
    sandbox *box = play_objects("{'id':'it','preset':'toggle'}");
    dt_stamp early = dt_world_cursor(box->world);
    sandbox *backup = sandbox_load(sandbox_flush(box));
    play_on(box, "press", "it", "ada");
    dt_stamp late = dt_world_cursor(box->world);
    sandbox_begin_term(backup, 0);
    play_on(backup, "press", "it", "bob");
    assert_true(dt_world_owns_cursor(backup->world, early));
    assert_false(dt_world_owns_cursor(backup->world, late));
    play_finish(backup);
    for (uint64_t term = 1; term <= 1024; term++) {
        assert_true(dt_world_owns_cursor(box->world, late));
        dt_world_begin_term(box->world, term << 8, 0, (dt_handover){0});
    }
    assert_false(dt_world_owns_cursor(box->world, late));
    sandbox_checkpoint(box, INT32_MAX);
    play_finish(box);
}

static void add_record(dt_buffer *log, dt_record_type type, const void *record) {
    size_t mark = dt_bag_open(log, type);
    dt_layout_write(
        log, type == DT_RECORD_EVENT ? &dt_event_layout : dt_collection_of(type)->layout, record);
    dt_bag_close(log, mark);
}

static bool loads_with(dt_record_type type, const void *record, dt_bytes raw) {
    sandbox *box = play_objects("{'id':'it','preset':'hold'}");
    play_on(box, "press", "it", "ada");
    sandbox_flush(box);
    if (record) {
        add_record(&box->history, type, record);
    }
    dt_buffer_add_bytes(&box->history, raw);
    sandbox *loaded = sandbox_load(dt_buffer_bytes(&box->history));
    bool loads = loaded != NULL;
    sandbox_destroy(loaded);
    sandbox_destroy(box);
    return loads;
}

#define LOADS(type, name, ...) loads_with(DT_RECORD_##type, &(name){__VA_ARGS__}, (dt_bytes){0})
#define LOADS_RAW(text) loads_with(DT_RECORD_EVENT, NULL, DT_LITERAL(text))

static void a_record_that_cannot_be_true_is_refused(void **state) {
    (void)state;
    const dt_bytes it = DT_LITERAL("it");
    const dt_bytes other = DT_LITERAL("other");
    assert_true(LOADS(EVENT, dt_event, .seq = 3));
    assert_false(LOADS(EVENT, dt_event, .seq = 4));
    assert_false(LOADS(EVENT, dt_event, .seq = 3, .at = -1));
    assert_false(LOADS(EVENT, dt_event, .seq = 3, .state.phase = DT_PHASES_COUNT));
    assert_true(LOADS(OBJECT, dt_object_record, .handle = 1, .id = other, .design = 1));
    assert_false(LOADS(OBJECT, dt_object_record, .handle = 1, .id = other, .design = 2));
    assert_false(LOADS(OBJECT, dt_object_record, .handle = 1, .id = it, .design = 1));
    assert_false(LOADS(OBJECT, dt_object_record, .handle = 0, .id = other, .design = 1));
    assert_false(LOADS(RUN, dt_run_record, .view = {.id.number = 2, .actor = DT_LITERAL("ada")}));
    assert_false(LOADS(TIMER, dt_timer_record, {DT_TIMER_EFFECT, it, other}, 1, 1));
    assert_false(LOADS(EXPIRING, dt_expiring_record, .value = it));
    assert_false(LOADS(DESIGN, dt_design_record, .number = 2, .scale = -1));
    // A field from a later version is passed over. A record from one, or a wrong wire, is not.
    assert_true(LOADS_RAW("\x0a\x02\x7c\x01"));
    assert_false(LOADS_RAW("\xfe\x07\x00")); // Type 255.
    assert_false(LOADS_RAW("\x0a\x02\x06\x00"));
    assert_false(LOADS_RAW("\x16\x02\x04\x00"));
    assert_false(LOADS_RAW("\x0a\x05\x04"));
}

#define LOOT "'preset':'pickup','item':'gem','mode':'destroy'"

static void applying_an_export_again_does_not_revive_spawned_loot(void **state) {
    (void)state;
    for (int wait_ms = 250; wait_ms < 200000; wait_ms += 100000) {
        play_case("after %d ms", wait_ms);
        sandbox *box = play_objects("%s", "");
        play(box, "spawn", "'object':'x'," LOOT);
        dt_buffer saved = {0};
        sandbox_export(box, &saved);
        EXPECT_THAT(sandbox_apply(box, dt_buffer_bytes(&saved), false));
        EXPECT(play_on(box, "press", "x", "ada"), "committed");
        play_wait(box, wait_ms);
        EXPECT_THAT(sandbox_apply(box, dt_buffer_bytes(&saved), false));
        EXPECT(play_state(box, "x"), "gone");
        EXPECT_THAT(dt_world_describe(box->world).destroyed_count == 0);
        dt_buffer_free(&saved);
        play_finish(box);
    }
}

static sandbox *restored(const sandbox *box) {
    dt_buffer saved = {0};
    sandbox_export(box, &saved);
    sandbox *copy = sandbox_create();
    EXPECT_THAT(sandbox_apply(copy, dt_buffer_bytes(&saved), false));
    dt_buffer_free(&saved);
    return copy;
}

static void a_restored_world_keeps_only_the_destroyed_ids_that_a_document_lists(void **state) {
    (void)state;
    play_case("spawned and redefined");
    sandbox *box = play_objects("{'id':'placed'," LOOT "}");
    play(box, "spawn", "'object':'placed','name':'Ruby'," LOOT);
    play(box, "spawn", "'object':'dropped'," LOOT);
    sandbox *copy = restored(box);
    play_on(copy, "press", "placed", "ada");
    play_on(copy, "press", "dropped", "ada");
    play_wait(copy, 250);
    EXPECT_THAT(dt_world_describe(copy->world).destroyed_count == 1);
    play_apply(copy, false, "{'objects':[{'id':'placed'," LOOT "}]}");
    EXPECT(play_state(copy, "placed"), "gone");
    play_finish(copy);
    play_finish(box);
}

static void an_export_shows_what_cancelling_each_run_would_do(void **state) {
    (void)state;
    play_case("mid-hold");
    sandbox *box = play_objects(
        "{'id':'lamp','preset':'toggle'},{'id':'gate','preset':'door','effects':["
        "{'on':'changed','when':{'equals':0},'do':'set','value':1,'target':'lamp'}]},"
        "{'id':'it','preset':'hold','coop':{},'cooldownMs':700,'cooldownOnCancel':true,"
        "'position':[0,0,0],'facing':[1,0,0],'effects':["
        "{'on':'started','do':'lock','target':'gate'},{'on':'started','do':'add_tag','tag':'held'},"
        "{'on':'cancelled','when':{'side':'front','tag':'vip'},'do':'unlock','target':'gate'},"
        "{'on':'cancelled','do':'remove_tag','tag':'held'},"
        "{'on':'cancelled','do':'open','target':'gate','afterMs':50}]}");
    play(box, "press", "'object':'it','actor':'ada','tags':['vip'],'pose':{'position':[9,0,0]}");
    play_on(box, "press", "it", "bob");
    play_wait(box, 400);
    sandbox_flush(box);
    sandbox *copy = restored(box);
    EXPECT_THAT(dt_world_log(box->world)->size == 0);
    EXPECT(play_state(box, "gate"), "2 idle");
    EXPECT(play_state(copy, "gate"), "0 idle");
    EXPECT(play_state(copy, "lamp"), "1 idle");
    EXPECT(play_state(copy, "it"), "0 cooldown 700");
    EXPECT_THAT(dt_world_describe(copy->world).actor_count == 0);
    play_wait(copy, 50);
    EXPECT(play_state(copy, "gate"), "1 idle");
    play_finish(copy);
    play_finish(box);
}

static void a_broken_invariant_breaks_the_world_and_names_itself(void **state) {
    (void)state;
    sandbox *box = play_objects("{'id':'gem','preset':'pickup','payload':{'kind':'manual'}}");
    play_on(box, "press", "gem", "ada");
    dt_run *run = dt_actor_find(box->world, DT_LITERAL("ada"))->run;
    run->object->value = 1;
    dt_commit_together(box->world, &run, 1);
    assert_true(dt_world_is_broken(box->world));
    assert_non_null(strstr(dt_world_breakage(box->world), "taken_bit"));
    sandbox_destroy(box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broken_invariant_breaks_the_world_and_names_itself),
        cmocka_unit_test(a_checkpoint_between_live_changes_gives_the_same_world),
        cmocka_unit_test(joining_during_a_checkpoint_does_not_jump_the_queue),
        cmocka_unit_test(a_finishing_run_does_not_claim_a_new_object_with_the_same_id),
        cmocka_unit_test(a_restored_export_exports_the_same),
        cmocka_unit_test(a_capture_outlives_changes_and_its_world),
        cmocka_unit_test(a_cursor_is_good_for_its_own_history_and_1024_terms),
        cmocka_unit_test(a_record_that_cannot_be_true_is_refused),
        cmocka_unit_test(applying_an_export_again_does_not_revive_spawned_loot),
        cmocka_unit_test(a_restored_world_keeps_only_the_destroyed_ids_that_a_document_lists),
        cmocka_unit_test(an_export_shows_what_cancelling_each_run_would_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
