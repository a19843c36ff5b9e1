// What the black box cannot reach: downtime, checkpoints in pieces, and the sweeps' short cut.
#include "core_play.h"

#include <stdio.h>

static void missed_periods_are_made_up_in_one_write(void **state) {
    (void)state;
    sandbox *box = sandbox_create();
    EXPECT(play_apply(box, false,
                      "{'objects':[{'id':'vein','preset':'counter','max':5000,'restoreMs':100,"
                      "'restoreBy':2}]}"),
           "%s", "");
    play_story(box);
    box = play_restart(box, 100050);
    EXPECT(play_state(box, "vein"), "2000 idle");
    EXPECT_THAT(dt_object_state(dt_world_object(box->world, DT_LITERAL("vein")))->serial == 2);
    box->real_ms += 49;
    sandbox_catch_up(box, SIZE_MAX);
    EXPECT(play_state(box, "vein"), "2000 idle");
    box->real_ms += 1;
    sandbox_catch_up(box, SIZE_MAX);
    EXPECT(play_state(box, "vein"), "2002 idle");
    box = play_restart(box, INT64_C(1) << 40);
    EXPECT(play_state(box, "vein"), "5000 idle");
    play_finish(box);
}

static void downtime_does_not_count_against_a_remembered_id(void **state) {
    (void)state;
    sandbox *box = sandbox_create();
    play_apply(box, false, "{}");
    const char *drop = "'object':'d','preset':'door','once':true";
    EXPECT(play(box, "spawn", "%s", drop), "changed");
    play(box, "remove", "'object':'d'");
    box = play_restart(box, INT64_C(3) * 86400000);
    EXPECT(play(box, "spawn", "%s", drop), "unchanged");
    box->real_ms += 86400000;
    EXPECT(play(box, "spawn", "%s", drop), "changed");
    play_finish(box);
}

#define BOLTED_DOOR "'preset':'door','autoCloseMs':20,'autoCloseWhen':{'object':'shop','atLeast':2}"

// Every load, from wherever a checkpoint has come to, is the live world.
static void checkpoint_property(void) {
    sandbox *box = sandbox_create();
    play_apply(
        box, false,
        "{'settings':{'clock':'manual','seed':1},'consumers':['c'],'objects':[{'id':'shop',"
        "'preset':'counter','max':3,'initial':3,'step':-1,'restoreMs':70,'cost':[{'tag':'c'}],"
        "'loot':[{'item':'a','upTo':9}],'effects':[{'do':'add_tag','tag':'c','amount':2,"
        "'afterMs':30},{'on':'fired','do':'remove','target':'door','afterMs':30}]},"
        "{'id':'door'," BOLTED_DOOR "}]}");
    static const char *const calls[][2] = {
        {"press", "'object':'shop','actor':'ada'"},
        {"press", "'object':'shop','actor':'ada','override':{'holdMs':15}"},
        {"press", "'object':'door','actor':'bob'"},
        {"fire", "'object':'shop','actor':'ada'"},
        {"spawn", "'object':'door'," BOLTED_DOOR},
        {"spawn", "'object':'door','name':'other'," BOLTED_DOOR},
        {"spawn", "'object':'d','preset':'door','paidBy':{'actor':'ada','cost':[{'tag':'c'}]}"},
        {"actor", "'actor':'ada','addCounts':[{'tag':'c','count':3}]"},
        {"leave", "'actor':'ada'"},
    };
    for (int step = 0; step < 60; step++) {
        const char *const *call = PLAY_PICK(calls);
        play(box, call[0], "%s", call[1]);
        play_wait(box, play_roll(25));
        sandbox_checkpoint(box, 1 + (size_t)play_roll(60));
        EXPECT_PASS(sandbox_compare_load(box, sandbox_flush(box)));
    }
    play_finish(box);
}

static void checkpoints_keep_all_of_it(void **state) {
    (void)state;
    play_seeds(20, checkpoint_property);
}

enum { MEMBERS = 40, SWITCHES = 6 };

static sandbox *sweeping_world(const char *const *actions, const char *where) {
    static const char *const kinds[] = {"door", "pickup", "counter", "lever"};
    sandbox *box = play_objects("%s", "");
    for (int i = 0; i < MEMBERS; i++) {
        play(box, "spawn", "'object':'m%d','preset':'%s','tags':['g']", i, kinds[i % 4]);
    }
    for (int i = 0; i < SWITCHES; i++) {
        play(box, "spawn",
             "'object':'m%d','preset':'toggle','effects':[{'on':'changed','targetTag':'g','do':%s%"
             "s}}]",
             MEMBERS + i, actions[i], where);
    }
    return box;
}

// A `where` that asks about the actor makes an action go through the whole group every time.
static void sweep_property(void) {
    static const char *const choices[] = {
        "'open','where':{'all':[]",
        "'close','where':{'all':[]",
        "'lock','where':{'mask':1",
        "'set','value':1,'where':{'atMost':0",
        "'add','amount':1,'where':{'atMost':2",
        "'toggle','where':{'equals':1",
        "'disable','where':{'equals':3",
        "'enable','where':{'object':'m0','equals':1",
        "'restock','where':{'all':[]",
        "'cooldown','ms':300,'where':{'equals':2",
    };
    const char *actions[SWITCHES];
    for (int i = 0; i < SWITCHES; i++) {
        actions[i] = PLAY_PICK(choices);
    }
    sandbox *resting = sweeping_world(actions, "");
    sandbox *thorough = sweeping_world(actions, ",'not':{'actor':'nobody'}");
    for (int step = 0; step < 80; step++) {
        char id[16];
        (void)snprintf(id, sizeof id, "m%d",
                       play_roll(3) ? MEMBERS + play_roll(SWITCHES) : play_roll(MEMBERS));
        int64_t ms = play_roll(10) ? 0 : 200;
        play_on(resting, "press", id, "ada");
        play_on(thorough, "press", id, "ada");
        play_wait(resting, ms);
        play_wait(thorough, ms);
        for (int i = 0; i < MEMBERS; i++) {
            (void)snprintf(id, sizeof id, "m%d", i);
            const dt_state *a = dt_object_state(dt_world_object(resting->world, dt_string(id)));
            const dt_state *b = dt_object_state(dt_world_object(thorough->world, dt_string(id)));
            EXPECT_THAT(memcmp(a, b, sizeof *a) == 0);
        }
    }
    play_finish(resting);
    play_finish(thorough);
}

static void a_sweep_that_rests_does_what_a_whole_one_would(void **state) {
    (void)state;
    play_seeds(30, sweep_property);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missed_periods_are_made_up_in_one_write),
        cmocka_unit_test(downtime_does_not_count_against_a_remembered_id),
        cmocka_unit_test(checkpoints_keep_all_of_it),
        cmocka_unit_test(a_sweep_that_rests_does_what_a_whole_one_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
