// Where two rules meet.
#include "core_play.h"

#include "api/present.h"

#include <stdio.h>

#define ADA "'object':'it','actor':'ada'"

static bool has_tag(sandbox *box, const char *actor, const char *tag) {
    play(box, "get_actor", "'actor':'%s'", actor);
    return dt_items_contain(box->result.actor->tags, dt_string(tag));
}

static void an_ability_hands_off_after_a_hold_alone_or_together(void **state) {
    (void)state;
    for (int min = 0; min <= 2; min++) {
        char coop[32];
        snprintf(coop, sizeof coop, min ? ",'coop':{'min':%d}" : ",'priority':%d", min);
        play_case("an ability%s", coop);
        sandbox *box = play_objects(
            "{'id':'it','preset':'toggle','holdMs':9,'payload':{'kind':'ability','name':'a'}%s}",
            coop);
        play_on(box, "press", "it", "ada");
        EXPECT(play_on(box, "press", "it", "bob"), min == 2 ? "started" : "refused in_use");
        play_story(box);
        play_wait(box, 9);
        EXPECT(play_story(box), "state:it handed_off:ada ended:ada%s",
               min == 2 ? " handed_off:bob ended:bob" : "");
        EXPECT(play_state(box, "it"), "0 idle");
        play_finish(box);
    }
}

static void two_coop_commands_keep_their_own_progress_and_tag_every_holder(void **state) {
    (void)state;
    play_case("two cranks");
    sandbox *box = play_objects(
        "{'id':'it','preset':'toggle','holdMs':100,'coop':{'onRelease':'keep'},"
        "'commands':[{'id':'a'},{'id':'b'}],'effects':[{'do':'add_tag','tag':'strong'}]}");
    static const struct {
        const char *command;
        int held_ms;
        const char *state;
    } goes[] = {{"a", 60, "0 busy 100"}, {"b", 30, "0 busy 160"}, {"a", 40, "1 idle"}};
    for (size_t i = 0; i < DT_COUNT(goes); i++) {
        EXPECT_THAT(!has_tag(box, "ada", "strong"));
        play(box, "press", ADA ",'command':'%s'", goes[i].command);
        play(box, "press", "'object':'it','actor':'bob','command':'%s'", goes[i].command);
        play_wait(box, goes[i].held_ms);
        EXPECT(play_state(box, "it"), "%s", goes[i].state);
        play_on(box, "cancel", "it", "ada");
        play_on(box, "cancel", "it", "bob");
    }
    EXPECT_THAT(has_tag(box, "ada", "strong") && has_tag(box, "bob", "strong"));
    play_finish(box);
}

static void a_cancel_by_request_id_may_come_early_twice_or_from_a_server(void **state) {
    (void)state;
    play_case("cancels");
    sandbox *box = play_objects("{'id':'it','preset':'hold'}");
    for (int i = 0; i < 2; i++) {
        EXPECT(play(box, "cancel", ADA ",'press':'late','requestId':'up'"), "refused no_run");
        EXPECT_THAT(box->result.repeat == (i == 1));
        EXPECT(play(box, "press", ADA ",'requestId':'late'"), "refused already_cancelled");
    }
    EXPECT(play_as_player(box, "press", ADA ",'requestId':'late'"), "refused already_cancelled");
    EXPECT(play_as_player(box, "press", ADA ",'requestId':'down'"), "started");
    EXPECT(play(box, "cancel", ADA ",'press':'down'"), "cancelled released");
    EXPECT(play_as_player(box, "cancel", ADA ",'press':'theirs'"), "refused no_run");
    EXPECT(play(box, "press", ADA ",'requestId':'theirs'"), "started");
    play_finish(box);
}

static void spawning_the_same_object_emits_nothing_and_takes_it_from_documents(void **state) {
    (void)state;
    play_case("a spawn that changes nothing");
    sandbox *box = play_objects("{'id':'it','preset':'hold'}");
    play_on(box, "press", "it", "ada");
    play_story(box);
    play(box, "spawn", "'object':'it','preset':'instant','holdMs':1000");
    play_apply(box, true, "{}");
    EXPECT(play_story(box), "%s", "");
    EXPECT(play_state(box, "it"), "0 busy 1000");
    play_finish(box);
}

static void a_live_world_takes_timers_only_for_the_objects_that_it_gains(void **state) {
    (void)state;
    play_case("timers");
    sandbox *box = play_objects("{'id':'old','preset':'door'}");
    play_wait(box, 100);
    play_apply(box, false,
               "{'objects':[{'id':'old','preset':'door'},{'id':'new','preset':'toggle'}],'timers':["
               "{'kind':'cooldown','object':'old','inMs':50},"
               "{'kind':'cooldown','object':'new','inMs':50},"
               "{'kind':'grace','object':'new','inMs':1},"
               "{'kind':'auto_lock','object':'new','inMs':1}]}");
    EXPECT(play_story(box), "spawned:new state:new");
    EXPECT(play_state(box, "old"), "0 idle");
    play_wait(box, 49);
    EXPECT(play_state(box, "new"), "0 cooldown 150");
    play_finish(box);
}

static const char *focus_from(sandbox *box, double x) {
    static char id[DT_ID_BYTES_MAX + 1];
    play(box, "focus", "'actor':'ada','pose':{'position':[%g,0,0]}", x);
    snprintf(id, sizeof id, "%.*s", DT_PRINT(box->result.focus->object));
    return id;
}

static void with_no_facing_a_rival_must_be_a_centimetre_nearer(void **state) {
    (void)state;
    play_case("no facing");
    sandbox *box = play_objects("{'id':'west','preset':'instant','position':[-100,0,0]},"
                                "{'id':'east','preset':'instant','position':[100,0,0],"
                                "'lineOfSight':false}");
    play_apply(box, false, "{'blockers':[{'id':'glass','center':[50,0,0],'size':[9,9,9]}]}");
    EXPECT(focus_from(box, -1), "west");
    play_wait(box, 150);
    EXPECT(focus_from(box, 0.4), "west");
    EXPECT(focus_from(box, 0.6), "east");
    play_finish(box);
}

static void an_actors_own_turn_does_not_hide_a_variant_for_idle(void **state) {
    (void)state;
    play_case("a variant at a turn");
    sandbox *box = play_objects("{'id':'it','preset':'hold','claim':'queue',"
                                "'variants':[{'when':{'phase':'idle'},'holdMs':10}]}");
    play_on(box, "press", "it", "bob");
    EXPECT(play_on(box, "press", "it", "ada"), "queued");
    play_wait(box, 10);
    EXPECT(play_on(box, "press", "it", "ada"), "started");
    EXPECT(play_state(box, "it"), "0 busy 20");
    play_finish(box);
}

static void an_actors_own_hold_does_not_hide_a_command_for_idle(void **state) {
    (void)state;
    play_case("a hidden command during its hold");
    sandbox *box =
        play_objects("{'id':'it','preset':'hold','hidden':true,'requires':{'phase':'idle'}}");
    play_on(box, "press", "it", "ada");
    EXPECT(play_on(box, "press", "it", "ada"), "refused actor_busy");
    EXPECT(play_on(box, "press", "it", "bob"), "refused not_available");
    play_finish(box);
}

static void a_raised_object_is_faced_by_looking_at_it_or_level(void **state) {
    (void)state;
    static const char *const rows[][3] = {
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[100,0,-60]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[1,0,0]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,40,160],'facing':[100,-40,-60]",
         "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'facing':[1,0,1]", "committed"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[1,0.1,0]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[-1,0,0]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160],'facing':[0,0,-1]", "started"},
        {"'spot':[0,0,0]", "'position':[0,0,0],'eye':[0,0,160]", "started"},
        {"'spot':[100,-99,0]", "'position':[100,-99,0],'eye':[100,61,0],'facing':[0,0,1]",
         "committed"},
        {"'mode':'face_only'", "'position':[100,90,0],'eye':[100,90,160],'facing':[0,-1,0]",
         "committed"},
        {"", "'position':[100,0,0],'eye':[100,0,160],'facing':[0,1,0]", "committed"},
        {"", "'position':[100,0,-200],'eye':[100,0,-40],'facing':[0,1,0]", "started"},
    };
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        play_case("{%s} at %s", rows[i][0], rows[i][1]);
        sandbox *box = play_objects(
            "{'id':'it','preset':'lever','position':[100,0,100],'approach':{%s}}", rows[i][0]);
        EXPECT(play(box, "press", ADA ",'pose':{%s}", rows[i][1]), "%s", rows[i][2]);
        play_finish(box);
    }
}

static void a_shorter_hold_does_not_wipe_kept_progress(void **state) {
    (void)state;
    play_case("a quick helper");
    sandbox *box =
        play_objects("{'id':'it','preset':'door','holdMs':10000,'coop':{'onRelease':'keep'}}");
    play_on(box, "press", "it", "ada");
    play_on(box, "press", "it", "bob");
    play_wait(box, 9000);
    play_on(box, "cancel", "it", "ada");
    play_on(box, "cancel", "it", "bob");
    play(box, "press", "'object':'it','actor':'cy','override':{'holdMs':0}");
    play_on(box, "press", "it", "ada");
    EXPECT(play_state(box, "it"), "0 busy 10000");

    // Those whose holds are all shorter than what was kept are done at once.
    play_on(box, "cancel", "it", "ada");
    EXPECT(play(box, "press", ADA ",'override':{'holdMs':500}"), "committed");
    play_finish(box);
}

static void a_run_with_no_wait_is_checked_after_its_started_effects(void **state) {
    (void)state;
    static const char *const spoilers[][2] = {
        {"'do':'disable'", "not_available"},
        {"'do':'disable','command':'use'", "not_available"},
        {"'do':'add_tag','tag':'down'", "requirement"},
        {"'do':'cooldown','ms':900", "cooldown"},
        {"'do':'set','value':1", "already_taken"},
    };
    static const char *const ways[] = {
        "",
        ",'payload':{'kind':'montage','durationMs':900,'commitAtMs':0}",
        ",'approach':{'spot':[0,0,0]}",
        ",'coop':{'min':1}",
    };
    for (size_t i = 0; i < DT_COUNT(spoilers) * DT_COUNT(ways); i++) {
        const char *const *spoiler = spoilers[i % DT_COUNT(spoilers)];
        const char *way = ways[i / DT_COUNT(spoilers)];
        play_case("%s%s", spoiler[0], way);
        sandbox *box = play_objects(
            "{'id':'it','preset':'pickup','item':'gem','requires':{'not':{'tag':'down'}},"
            "'effects':[{'on':'started',%s},{'on':'cancelled','do':'add_tag','tag':'quit'}]%s}",
            spoiler[0], way);
        play_story(box);
        for (int sent = 0; sent < 2; sent++) {
            EXPECT(play(box, "press", ADA ",'requestId':'down','pose':{'position':[0,0,0]}"),
                   "cancelled lost %s", spoiler[1]);
        }
        const char *story = play_story(box);
        EXPECT_THAT(strstr(story, "started:ada") && strstr(story, "cancelled:ada:lost ended:ada"));
        EXPECT_THAT(dt_world_stats(box->world)->taken == 0 && has_tag(box, "ada", "quit"));
        play_finish(box);
    }
}

static void an_object_with_only_points_is_reached_at_the_nearest(void **state) {
    (void)state;
    play_case("no position");
    sandbox *box =
        play_objects("{'id':'it','preset':'hold','points':[{'id':'a','position':[0,0,0]},"
                     "{'id':'b','position':[200,0,0]}]}");
    EXPECT(play_as_player(box, "press", ADA), "refused no_pose");
    EXPECT(play_on(box, "press", "it", "ada"), "started");
    play(box, "actor", "'actor':'ada','pose':{'position':[450,0,0]}");
    EXPECT(play_state(box, "it"), "0 busy 1000");
    play(box, "actor", "'actor':'ada','pose':{'position':[100000,0,0]}");
    EXPECT(play_state(box, "it"), "0 idle");
    EXPECT(play_on(box, "press", "it", "ada"), "refused out_of_range");

    EXPECT(play(box, "press", ADA ",'pose':{'position':[150,0,0]}"), "started");
    EXPECT_THAT(dt_bytes_equal(box->result.run.point, DT_LITERAL("b")));
    play_on(box, "cancel", "it", "ada");
    play_apply(box, false, "{'blockers':[{'id':'wall','center':[175,0,0],'size':[9,9,9]}]}");
    EXPECT(play_on(box, "press", "it", "ada"), "started");
    EXPECT_THAT(dt_bytes_equal(box->result.run.point, DT_LITERAL("a")));
    play_finish(box);
}

static void a_blocker_goes_with_its_object(void **state) {
    (void)state;
    static const char *const ways[] = {"listed", "spawned", "pruned"};
    static const char scene[] =
        "{'blockers':[{'id':'leaf','center':[50,0,0],'size':[9,9,9],'object':'door'}],"
        "'objects':[{'id':'it','preset':'instant','position':[0,0,0]}";
    for (size_t i = 0; i < DT_COUNT(ways); i++) {
        play_case("a door that was %s", ways[i]);
        sandbox *box = play_objects("%s", i == 1 ? "" : "{'id':'door','preset':'door'}");
        play_apply(box, false, "%s]}", scene);
        if (i == 1) {
            play(box, "spawn", "'object':'door','preset':'door'");
        }
        EXPECT(play(box, "press", ADA ",'pose':{'position':[99,0,0]}"), "refused no_line_of_sight");
        if (i == 2) {
            play_apply(box, true, "%s]}", scene);
        } else {
            play(box, "remove", "'object':'door'");
        }
        play_wait(box, 120000);
        EXPECT(play(box, "press", ADA ",'pose':{'position':[99,0,0]}"), "committed");
        play_finish(box);
    }
}

static void an_empty_any_or_not_does_not_let_everyone_in(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"{'any':[]}", "refused requirement"},    {"{'any':{}}", "refused requirement"},
        {"{'not':{}}", "refused requirement"},    {"{'not':[]}", "refused requirement"},
        {"{'not':{'any':[]}}", "committed"},      {"{'any':[{}]}", "committed"},
        {"{'any':null,'not':null}", "committed"}, {"[]", "committed"},
    };
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        play_case("%s", rows[i][0]);
        sandbox *box = play_objects("{'id':'it','preset':'instant','requires':%s}", rows[i][0]);
        EXPECT(play_on(box, "press", "it", "ada"), "%s", rows[i][1]);
        play_finish(box);
    }
}

static void a_tie_that_a_variant_makes_goes_to_the_first_listed(void **state) {
    (void)state;
    play_case("a tie");
    sandbox *box =
        play_objects("{'id':'it','preset':'instant','position':[0,0,0],'commands':["
                     "{'id':'first','variants':[{'priority':5}]},{'id':'second','priority':5}]}");
    play(box, "focus", "'actor':'ada','pose':{'position':[9,0,0]}");
    EXPECT_THAT(dt_bytes_equal(box->result.focus->prompts[0].id, DT_LITERAL("first")));
    play_on(box, "press", "it", "ada");
    EXPECT_THAT(dt_bytes_equal(box->result.run.command, DT_LITERAL("first")));
    play_finish(box);
}

static bool run_shows(sandbox *box, const char *run, const char *text) {
    play(box, "get_run", "'run':'%s'", run);
    dt_buffer json = {0};
    dt_present_run(&json, &box->result.run);
    dt_buffer_add_char(&json, '\0');
    bool shows = strstr(json.data, text) != NULL;
    dt_buffer_free(&json);
    return shows;
}

static void a_fellow_holders_run_names_the_run_that_committed(void **state) {
    (void)state;
    static const char *const payloads[] = {"'none'", "'montage','durationMs':500,'commitAtMs':0"};
    for (size_t i = 0; i < DT_COUNT(payloads); i++) {
        play_case("%s", payloads[i]);
        sandbox *box = play_objects(
            "{'id':'it','preset':'hold','item':'loot','coop':{},'payload':{'kind':%s}}",
            payloads[i]);
        char ids[2][DT_STAMP_BYTES_MAX + 1] = {{0}};
        for (int holder = 0; holder < 2; holder++) {
            play_on(box, "press", "it", holder ? "bob" : "ada");
            dt_stamp_write(ids[holder], box->result.run.id, DT_RUN_MARK);
        }
        char member[64];
        snprintf(member, sizeof member, "\"committedAs\":\"%s\"", ids[0]);
        for (int round = 0; round < 2; round++) {
            play_wait(box, 1000);
            box = play_restart(box, 0);
            EXPECT_THAT(!run_shows(box, ids[0], "committedAs") && run_shows(box, ids[1], member));
        }
        play_finish(box);
    }
}

static void a_delayed_effect_on_itself_ends_with_the_object_or_its_kind(void **state) {
    (void)state;
    for (int row = 0; row < 4; row++) {
        play_case("row %d", row);
        sandbox *box =
            play_objects("{'id':'gate','preset':'door'},{'id':'it','preset':'toggle','effects':["
                         "{'do':'set','value':1,'afterMs':1000%s},"
                         "{'do':'open','target':'gate','afterMs':1000},"
                         "{'do':'add_tag','tag':'late','afterMs':1000}]}",
                         row & 1 ? ",'target':'it'" : "");
        play_on(box, "press", "it", "ada");
        box = play_restart(box, 0);
        if (row & 2) {
            play(box, "remove", "'object':'it'");
        }
        play(box, "spawn", "'object':'it','preset':'pickup','mode':'destroy'");
        play_wait(box, 2000);
        EXPECT(play_state(box, "it"), "0 idle");
        EXPECT(play_state(box, "gate"), "1 idle");
        EXPECT_THAT(has_tag(box, "ada", "late"));
        play_finish(box);
    }
}

static void a_pickup_that_is_away_comes_back_before_its_new_mode_counts(void **state) {
    (void)state;
    static const char *const modes[][2] = {{"destroy", "gone"}, {"disable", "4 disabled"}};
    for (size_t i = 0; i < DT_COUNT(modes); i++) {
        play_case("%s", modes[i][0]);
        sandbox *box = play_objects("{'id':'it','preset':'pickup','respawnMs':1000}");
        play_on(box, "press", "it", "ada");
        play_wait(box, 300);
        play_apply(box, false, "{'objects':[{'id':'it','preset':'pickup','mode':'%s'}]}",
                   modes[i][0]);
        EXPECT(play_state(box, "it"), "2 disabled 1250");
        play_wait(box, 950);
        EXPECT(play_on(box, "press", "it", "ada"), "committed");
        play_wait(box, 60000);
        EXPECT(play_state(box, "it"), "%s", modes[i][1]);
        play_finish(box);
    }
}

static void effects_on_changed_see_the_tags_and_pose_of_the_press(void **state) {
    (void)state;
    for (int hold_ms = 0; hold_ms <= 10; hold_ms += 10) {
        play_case("a hold of %d ms", hold_ms);
        sandbox *box =
            play_objects("{'id':'it','preset':'toggle','holdMs':%d,'effects':["
                         "{'on':'changed','when':{'tag':'vip'},'do':'open','target':'gate'}]},"
                         "{'id':'gate','preset':'door','effects':["
                         "{'on':'changed','when':{'tag':'vip'},'do':'add_tag','tag':'seen'}]}",
                         hold_ms);
        play(box, "press", ADA ",'tags':['vip']");
        play_wait(box, hold_ms);
        EXPECT(play_state(box, "gate"), "1 idle");
        EXPECT_THAT(has_tag(box, "ada", "seen"));
        play(box, "set", "'object':'gate','open':false");
        play_on(box, "press", "it", "ada");
        play_wait(box, hold_ms);
        EXPECT(play_state(box, "gate"), "0 idle");
        play_finish(box);
    }
    play_case("a player who claims to have crossed over");
    sandbox *box =
        play_objects("{'id':'it','preset':'toggle','position':[0,0,0],'facing':[1,0,0],'effects':["
                     "{'on':'changed','when':{'side':'front'},'do':'add_tag','tag':'front'}]}");
    play(box, "actor", "'actor':'ada','pose':{'position':[9,0,0]}");
    EXPECT(play_as_player(box, "press", ADA ",'pose':{'position':[-9,0,0]}"), "committed");
    EXPECT_THAT(has_tag(box, "ada", "front"));
    play_finish(box);
}

static void a_coop_tag_effect_is_judged_for_each_holder(void **state) {
    (void)state;
    static const char *const holders[] = {"ada", "bob"};
    for (int vip = 0; vip < 2; vip++) {
        play_case("%s is the vip", holders[vip]);
        sandbox *box = play_objects("{'id':'it','preset':'hold','coop':{},'effects':["
                                    "{'when':{'tag':'vip'},'do':'add_tag','tag':'paid'}]}");
        for (int i = 0; i < 2; i++) {
            play(box, "press", "'object':'it','actor':'%s','tags':[%s]", holders[i],
                 i == vip ? "'vip'" : "");
        }
        play_wait(box, 1000);
        EXPECT_THAT(has_tag(box, holders[vip], "paid") && !has_tag(box, holders[!vip], "paid"));
        play_finish(box);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ability_hands_off_after_a_hold_alone_or_together),
        cmocka_unit_test(two_coop_commands_keep_their_own_progress_and_tag_every_holder),
        cmocka_unit_test(a_cancel_by_request_id_may_come_early_twice_or_from_a_server),
        cmocka_unit_test(spawning_the_same_object_emits_nothing_and_takes_it_from_documents),
        cmocka_unit_test(a_live_world_takes_timers_only_for_the_objects_that_it_gains),
        cmocka_unit_test(with_no_facing_a_rival_must_be_a_centimetre_nearer),
        cmocka_unit_test(an_actors_own_turn_does_not_hide_a_variant_for_idle),
        cmocka_unit_test(an_actors_own_hold_does_not_hide_a_command_for_idle),
        cmocka_unit_test(a_raised_object_is_faced_by_looking_at_it_or_level),
        cmocka_unit_test(a_shorter_hold_does_not_wipe_kept_progress),
        cmocka_unit_test(a_run_with_no_wait_is_checked_after_its_started_effects),
        cmocka_unit_test(an_object_with_only_points_is_reached_at_the_nearest),
        cmocka_unit_test(a_blocker_goes_with_its_object),
        cmocka_unit_test(an_empty_any_or_not_does_not_let_everyone_in),
        cmocka_unit_test(a_tie_that_a_variant_makes_goes_to_the_first_listed),
        cmocka_unit_test(a_fellow_holders_run_names_the_run_that_committed),
        cmocka_unit_test(a_delayed_effect_on_itself_ends_with_the_object_or_its_kind),
        cmocka_unit_test(a_pickup_that_is_away_comes_back_before_its_new_mode_counts),
        cmocka_unit_test(effects_on_changed_see_the_tags_and_pose_of_the_press),
        cmocka_unit_test(a_coop_tag_effect_is_judged_for_each_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
