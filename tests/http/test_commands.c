// Which command a press takes, and holds and taps.
#include "blackbox.h"

TEST(a_press_takes_the_usable_command_of_highest_priority_then_the_first) {
    client *world = world_with("{'id':'o','preset':'instant','commands':[{'id':'low'},"
                               "{'id':'first','priority':1},{'id':'second','priority':1},"
                               "{'id':'top','priority':9,'requires':{'tag':'vip'}}]}");
    expect(press(world, "o", "ada"), "{'outcome':'committed','run':{'command':'first'}}");
    expect(press(world, "o", "ada", "'tags':['vip']"), "{'run':{'command':'top'}}");
    expect(press(world, "o", "ada", "'command':'low'"), "{'run':{'command':'low'}}");
}

TEST(with_none_usable_the_refusal_is_that_of_the_first_that_shows) {
    client *world =
        world_with("{'id':'o','preset':'instant','requires':{'tag':'x'},'commands':["
                   "{'id':'low','deniedText':'Low'},{'id':'mid','priority':1,'deniedText':'Mid'},"
                   "{'id':'secret','priority':2,'hidden':true,'deniedText':'Secret'}]},"
                   "{'id':'hidden','preset':'instant','hidden':true,'requires':{'tag':'x'}}");
    expect(press(world, "o", "ada"), "{'reason':'requirement','text':'Mid'}");
    expect(press(world, "o", "ada", "'command':'secret'"),
           "{'reason':'not_available','text':'Not available'}");
    expect_refused(press(world, "hidden", "ada"), "not_available");
    expect_committed(press(world, "hidden", "ada", "'tags':['x']"));
}

TEST(a_command_that_does_not_operate_skips_the_gate_and_the_transition) {
    client *world = world_with("{'id':'o','preset':'door','locked':true,'commands':["
                               "{'id':'use','priority':1},{'id':'knock','operates':false}]}");
    expect(press(world, "o", "ada"),
           "{'outcome':'committed','run':{'command':'knock'},'object':{'value':2,'serial':1}}");
    expect_story(world, "committed:ada");
    expect_refused(press(world, "o", "ada", "'command':'use'"), "locked");
}

TEST(a_point_narrows_the_choice) {
    client *world = world_with("{'id':'car','preset':'instant','points':["
                               "{'id':'front','position':[100,0,0]},"
                               "{'id':'back','position':[-100,0,0]}],'commands':["
                               "{'id':'hood','point':'front'},{'id':'boot','point':'back'}]}");
    expect(press(world, "car", "ada", "'point':'back'"),
           "{'run':{'command':'boot','point':'back'}}");
    expect(press(world, "car", "ada"), "{'run':{'command':'hood','point':'front'}}");
    expect_problem(press(world, "car", "ada", "'point':'roof'"), 404, "unknown_point");
    expect_problem(press(world, "car", "ada", "'command':'honk'"), 404, "unknown_command");
}

TEST(an_incomplete_command_is_skipped_and_its_siblings_work) {
    static const char *const payloads[] = {"'montage','name':'M'", "'event'", "'ability'"};
    for (size_t row = 0; row < COUNT(payloads); row++) {
        trying("%s", payloads[row]);
        client *world = world_with("{'id':'o','preset':'toggle','commands':[{'id':'bad',"
                                   "'priority':5,'payload':{'kind':%s}},{'id':'good'}]}",
                                   payloads[row]);
        expect_refused(press(world, "o", "ada", "'command':'bad'"), "invalid_setup");
        expect(press(world, "o", "ada"), "{'outcome':'committed','run':{'command':'good'}}");
    }
}

TEST(commands_are_enabled_one_by_one) {
    client *world = world_with(
        "{'id':'o','preset':'hold','commands':[{'id':'a','enabled':false},{'id':'b'}]},"
        "{'id':'switch','preset':'instant','effects':[{'do':'enable','target':'o','command':'a'},"
        "{'do':'disable','target':'o','command':'b'}]}");
    expect_refused(press(world, "o", "ada", "'command':'a'"), "not_available");
    const char *run = expect_started(press(world, "o", "ada"));
    expect_committed(press(world, "switch", "bob"));
    expect_run(world, run, "{'command':'b','result':'cancelled','reason':'lost'}");
    expect_object(world, "o", "{'phase':'idle','commands':[{'enabled':true},{'enabled':false}]}");
    expect(press(world, "o", "ada"), "{'run':{'command':'a'}}");
}

TEST(a_client_cannot_shorten_a_hold) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':3000}");
    expect_refused(commit(world, "o", "ada"), "no_run");
    const char *run = expect_started(press(world, "o", "ada"));
    advance(world, 100);
    expect(commit(world, "o", "ada"),
           "{'reason':'too_early','retryAfterMs':2900,'run':{'id':'%s'}}", run);
    advance(world, 2899);
    expect_refused(commit(world, "o", "ada"), "too_early");
    expect_refused(press(world, "o", "ada"), "actor_busy");
    expect_word(world, "o", 0);
    advance(world, 1);
    expect_word(world, "o", 1);
    expect_refused(commit(world, "o", "ada"), "already_committed");
}

TEST(a_released_hold_starts_from_nothing_and_its_old_deadline_is_void) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':1000}");
    const char *first = expect_started(press(world, "o", "ada"));
    advance(world, 900);
    expect(cancel(world, "o", "ada"),
           "{'outcome':'cancelled','object':{'value':0,'phase':'idle'},"
           "'run':{'stage':'ended','result':'cancelled','reason':'released'}}");
    expect_story(world, "state:o started:ada state:o cancelled:ada ended:ada");
    assert_string_not_equal(expect_started(press(world, "o", "ada")), first);
    advance(world, 999);
    expect_story(world, "state:o started:ada");
}

TEST(taps_count_up_and_each_restarts_the_window) {
    client *world = world_with("{'id':'o','preset':'toggle','taps':3}");
    const answer *first = press(world, "o", "ada");
    expect(first, "{'outcome':'started','object':{'phaseEnd':500},"
                  "'run':{'stage':'input','taps':1,'tapsNeeded':3,'stageEnd':500}}");
    advance(world, 499);
    new_events(world);
    expect(press(world, "o", "ada"),
           "{'outcome':'tapped','run':{'id':'%s','taps':2,'stageEnd':999}}", run_id(first));
    expect(expect_story(world, "state:o stage:ada"), "[{'phaseEnd':999},{'taps':2}]");
    expect_refused(press(world, "o", "bob"), "in_use");
    advance(world, 499);
    expect(press(world, "o", "ada"), "{'outcome':'committed','run':{'id':'%s'}}", run_id(first));
    expect_story(world, "state:o committed:ada ended:ada");
}

TEST(a_late_tap_starts_a_new_count) {
    client *world = world_with("{'id':'o','preset':'toggle','taps':2,'tapWindowMs':200}");
    const char *run = expect_started(press(world, "o", "ada"));
    advance(world, 201);
    expect_cancelled(world, run, "timed_out");
    expect(press(world, "o", "ada"), "{'outcome':'started','run':{'taps':1},'object':{'value':0}}");
}

TEST(a_press_of_another_command_is_not_a_tap) {
    client *world = world_with("{'id':'o','preset':'toggle','taps':2,"
                               "'commands':[{'id':'a'},{'id':'b'}]}");
    expect_outcome(press(world, "o", "ada", "'command':'b'"), "started");
    expect_refused(press(world, "o", "ada", "'command':'a'"), "actor_busy");
    expect(press(world, "o", "ada"), "{'outcome':'committed','run':{'command':'b'}}");
}

TEST(a_tap_is_not_stale_although_its_own_run_moved_the_serial) {
    client *world = world_with("{'id':'o','preset':'toggle','taps':2}");
    expect_outcome(press(world, "o", "ada", "'ifSerial':1"), "started");
    expect_committed(press(world, "o", "ada", "'ifSerial':1"));
}

TEST(with_taps_and_a_hold_the_last_tap_is_held) {
    client *world = world_with("{'id':'o','preset':'toggle','taps':2,'holdMs':1000}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 100);
    expect(press(world, "o", "ada"), "{'outcome':'tapped','run':{'stageEnd':1100}}");
    expect_refused(press(world, "o", "ada"), "actor_busy");
    advance(world, 1000);
    expect_word(world, "o", 1);
}

TEST(a_hidden_command_shows_to_a_player_only_while_its_requirement_holds) {
    client *world =
        world_on(shared_server_with_key(),
                 "{'id':'shelf','preset':'instant','commands':[{'id':'read','prompt':'Read'},"
                 "{'id':'passage','prompt':'Pull the red book','priority':1,'hidden':true,"
                 "'requires':{'tag':'clue'}}]}");
    client *ada = as_role(world, "player", "ada");
    const char *plain = "{'prompt':'Read','commands':[{'id':'read'}]}";
    expect_object(ada, "shelf", "%s", plain);
    expect(call(ada, "GET objects"), "{'objects':[{'prompt':'Read'}]}");
    expect_object(world, "shelf", "{'commands':[{'id':'passage'},{'id':'read'}]}");
    set_actor(world, "ada", "'tags':['clue']");
    expect_object(ada, "shelf", "{'commands':[{'id':'passage'},{'id':'read'}]}");
    expect_object(as_role(world, "viewer", NULL), "shelf", "%s", plain);
}
