// Runs that several actors hold together.
#include "core_play.h"

#include "api/present.h"

#include <stdio.h>

#define ADA "'object':'it','actor':'ada'"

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
        EXPECT_THAT(!play_has_tag(box, "ada", "strong"));
        play(box, "press", ADA ",'command':'%s'", goes[i].command);
        play(box, "press", "'object':'it','actor':'bob','command':'%s'", goes[i].command);
        play_wait(box, goes[i].held_ms);
        EXPECT(play_state(box, "it"), "%s", goes[i].state);
        play_on(box, "cancel", "it", "ada");
        play_on(box, "cancel", "it", "bob");
    }
    EXPECT_THAT(play_has_tag(box, "ada", "strong") && play_has_tag(box, "bob", "strong"));
    play_finish(box);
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
        EXPECT_THAT(play_has_tag(box, holders[vip], "paid") &&
                    !play_has_tag(box, holders[!vip], "paid"));
        play_finish(box);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ability_hands_off_after_a_hold_alone_or_together),
        cmocka_unit_test(two_coop_commands_keep_their_own_progress_and_tag_every_holder),
        cmocka_unit_test(a_shorter_hold_does_not_wipe_kept_progress),
        cmocka_unit_test(a_fellow_holders_run_names_the_run_that_committed),
        cmocka_unit_test(a_coop_tag_effect_is_judged_for_each_holder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
