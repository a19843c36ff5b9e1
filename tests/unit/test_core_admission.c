// Which press gets in: conditions, variants, and cancels that come first.
#include "core_play.h"

#define ADA "'object':'it','actor':'ada'"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cancel_by_request_id_may_come_early_twice_or_from_a_server),
        cmocka_unit_test(an_actors_own_turn_does_not_hide_a_variant_for_idle),
        cmocka_unit_test(an_actors_own_hold_does_not_hide_a_command_for_idle),
        cmocka_unit_test(an_empty_any_or_not_does_not_let_everyone_in),
        cmocka_unit_test(a_tie_that_a_variant_makes_goes_to_the_first_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
