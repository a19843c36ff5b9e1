// Queues and turns.
#include "blackbox.h"

// Ada is using the terminal.
static client *terminal_with(const char *fields) {
    client *world = world_with("{'id':'o','preset':'toggle','claim':'queue',"
                               "'payload':{'kind':'manual'}%s},{'id':'bell','preset':'instant'},"
                               "{'id':'shut','preset':'door','locked':true}",
                               fields);
    expect_outcome(press(world, "o", "ada"), "started");
    return world;
}

#define join(world, actor, place) \
    run_id(expect(press(world, "o", actor), "{'outcome':'queued','place':%d}", place))

TEST(the_first_to_come_gets_the_turn_and_keeps_the_run_id) {
    client *world = terminal_with("");
    new_events(world);
    const char *run = join(world, "bob", 1);
    join(world, "cy", 2);
    expect(expect_story(world, "queued:bob queued:cy"), "[{'place':1},{'place':2}]");
    advance(world, 100);
    expect(commit(world, "o", "ada"),
           "{'object':{'phase':'busy','phaseStart':100,'phaseEnd':3100}}");
    expect(peek_events(world, "turn"), "[{'actor':'bob','run':'%s','stageEnd':3100}]", run);
    join(world, "cy", 1);
    join(world, "ada", 2);
    advance(world, 2999);
    expect(press(world, "o", "bob"), "{'outcome':'started','run':{'id':'%s'}}", run);
}

TEST(pressing_again_keeps_the_place_and_silence_passes_the_turn) {
    client *world = terminal_with(",'turnMs':1000");
    const char *bob = join(world, "bob", 1);
    const char *cy = join(world, "cy", 2);
    new_events(world);
    assert_string_equal(join(world, "bob", 1), bob);
    expect_story(world, "");
    expect_committed(commit(world, "o", "ada"));
    new_events(world);
    advance(world, 1000);
    expect_story(world, "state:o cancelled:bob ended:bob turn:cy");
    expect_cancelled(world, bob, "timed_out");
    expect_run(world, cy, "{'stage':'turn','stageEnd':2000}");
    advance(world, 1000);
    expect_object(world, "o", "{'phase':'idle'}");
}

TEST(a_crashed_player_does_not_keep_the_chest_for_good) {
    client *world = terminal_with(",'timeoutMs':5000");
    join(world, "bob", 1);
    new_events(world);
    advance(world, 6000);
    expect(expect_story(world, "state:o cancelled:ada ended:ada turn:bob"),
           "[{},{'at':5000,'reason':'timed_out'},{},{'at':5000}]");
    expect_refused(commit(world, "o", "ada"), "already_cancelled");
    expect_word(world, "o", 0);
}

TEST(a_full_queue_says_locked) {
    client *world = terminal_with(",'queueSize':2");
    join(world, "bob", 1);
    join(world, "cy", 2);
    expect(press(world, "o", "di"), "{'reason':'locked','text':'Locked','cause':'queue_full'}");
    join(world, "cy", 2);
    expect_outcome(cancel(world, "o", "bob"), "cancelled");
    join(world, "di", 2);
    expect(press(terminal_with(",'queueSize':0"), "o", "bob"), "{'cause':'queue_full'}");
}

TEST(the_timeout_does_not_bound_the_wait) {
    client *world = terminal_with(",'timeoutMs':100");
    const char *run = join(world, "bob", 1);
    for (int round = 0; round < 5; round++) {
        advance(world, 90);
        expect_outcome(renew(world, "o", "ada"), "renewed");
    }
    expect_run(world, run, "{'stage':'queued','place':1}");
}

TEST(the_turn_waits_for_the_cooldown_and_nobody_jumps_in) {
    client *world = terminal_with(",'cooldownMs':700");
    const char *run = join(world, "bob", 1);
    expect(commit(world, "o", "ada"), "{'object':{'phase':'cooldown'}}");
    advance(world, 699);
    expect_stage(world, run, "queued");
    expect_refused(press(world, "o", "cy"), "cooldown");
    expect_refused(press(world, "o", "bob"), "cooldown");
    expect_run(world, run, "{'place':1}");
    new_events(world);
    advance(world, 1);
    expect(expect_story(world, "state:o turn:bob"), "[{'phase':'busy','phaseEnd':3700},{}]");
}

TEST(only_an_admitted_press_elsewhere_leaves_the_queue) {
    client *world = terminal_with("");
    const char *run = join(world, "bob", 1);
    const char *next = join(world, "cy", 2);
    expect_refused(press(world, "shut", "bob"), "locked");
    expect_stage(world, run, "queued");
    expect_committed(press(world, "bell", "bob"));
    expect_cancelled(world, run, "interrupted");
    expect_run(world, next, "{'place':1}");

    expect_committed(commit(world, "o", "ada"));
    const char *last = join(world, "di", 1);
    expect_committed(press(world, "bell", "cy"));
    expect_cancelled(world, next, "interrupted");
    expect_stage(world, last, "turn");
}

TEST(every_check_is_made_anew_at_the_turn) {
    client *world = terminal_with(",'requires':{'mask':8,'equals':0}");
    const char *run = join(world, "bob", 1);
    set_state(world, "o", "'value':8");
    cancel(world, "o", "ada");
    expect_refused(press(world, "o", "bob"), "requirement");
    expect_stage(world, run, "turn");
    set_state(world, "o", "'value':0");
    expect_outcome(press(world, "o", "bob"), "started");
}

TEST(an_instant_command_commits_at_its_turn_and_the_next_turn_follows_the_travel) {
    client *world = world_with("{'id':'o','preset':'door','claim':'queue','travelMs':100}");
    expect_committed(press(world, "o", "ada"));
    const char *run = join(world, "bob", 1);
    const char *next = join(world, "cy", 2);
    advance(world, 100);
    expect(press(world, "o", "bob"), "{'outcome':'committed','run':{'id':'%s'}}", run);
    expect_run(world, run, "{'result':'committed'}");
    expect_stage(world, next, "queued");
    advance(world, 100);
    expect_stage(world, next, "turn");
}

TEST(each_claimed_command_has_a_queue_of_its_own) {
    client *world = terminal_with(",'claimScope':'command','commands':[{'id':'a'},{'id':'b'}]");
    expect_outcome(press(world, "o", "bob", "'command':'b'"), "started");
    const char *for_a = run_id(expect(press(world, "o", "cy", "'command':'a'"), "{'place':1}"));
    const char *for_b = run_id(expect(press(world, "o", "di", "'command':'b'"), "{'place':1}"));
    expect_committed(commit(world, "o", "bob"));
    expect_stage(world, for_a, "queued");
    expect_stage(world, for_b, "turn");
}

TEST(a_place_belongs_to_the_actor_and_not_to_the_socket) {
    client *world = terminal_with("");
    websocket *socket = ws_open(world, NULL, "stream");
    ws_send(socket, "{'op':'press','object':'o','actor':'bob'}");
    const char *run = run_id(expect(ws_await(socket, "{'type':'reply'}"), "{'place':1}"));
    tcp_abort(socket->connection);
    join(world, "cy", 2);
    socket = ws_open(world, NULL, "stream");
    ws_send(socket, "{'op':'press','object':'o','actor':'bob'}");
    expect(ws_await(socket, "{'type':'reply'}"), "{'place':1,'run':{'id':'%s'}}", run);
    tcp_close(socket->connection);
}

TEST(those_who_wait_for_a_pickup_lose_it_when_it_is_taken) {
    client *world = world_with("{'id':'o','preset':'pickup','claim':'queue','holdMs':100}");
    expect_outcome(press(world, "o", "ada"), "started");
    const char *run = join(world, "bob", 1);
    advance(world, 100);
    expect_refused(press(world, "o", "bob"), "already_taken");
    advance(world, 250);
    expect_cancelled(world, run, "lost");
}
