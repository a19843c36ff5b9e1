// Spawns and documents that meet an object which the world already has.
#include "core_play.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spawning_the_same_object_emits_nothing_and_takes_it_from_documents),
        cmocka_unit_test(a_live_world_takes_timers_only_for_the_objects_that_it_gains),
        cmocka_unit_test(a_pickup_that_is_away_comes_back_before_its_new_mode_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
