// When effects fire, what they see, and what they outlive.
#include "core_play.h"

#define ADA "'object':'it','actor':'ada'"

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
        EXPECT_THAT(dt_world_stats(box->world)->taken == 0 && play_has_tag(box, "ada", "quit"));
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
        EXPECT_THAT(play_has_tag(box, "ada", "late"));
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
        EXPECT_THAT(play_has_tag(box, "ada", "seen"));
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
    EXPECT_THAT(play_has_tag(box, "ada", "front"));
    play_finish(box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_with_no_wait_is_checked_after_its_started_effects),
        cmocka_unit_test(a_delayed_effect_on_itself_ends_with_the_object_or_its_kind),
        cmocka_unit_test(effects_on_changed_see_the_tags_and_pose_of_the_press),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
