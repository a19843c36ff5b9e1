// How far effects may go: through groups, along chains, into timers and into an actor's tags.
#include "blackbox.h"

#define fire(world, object, actor) act(world, "fire", object, actor, " ")

// Quadratic work would take hundreds of times these steps, and effects would be dropped.
TEST(a_group_that_opens_itself_takes_steps_in_proportion) {
    enum { DOORS = 2000 };
    server *own = server_start(.flags = text("--max-effect-steps %d", 6 * DOORS));
    static const char *const narrowings[] = {"", ",'where':{'mask':2,'equals':0}"};
    for (size_t i = 0; i < COUNT(narrowings); i++) {
        client *world = world_from(
            own,
            "{'presets':[{'id':'p','extends':'door','tags':['g'],'effects':[{'on':'changed','do':"
            "'open','targetTag':'g'%s},{'on':'changed','do':'add','amount':1,'target':'tally'}]}],"
            "'objects':[{'id':'tally','preset':'counter'},%s]}",
            narrowings[i], repeated(DOORS, "{'id':'d#','preset':'p'}", ","));
        expect_committed(press(world, "d7", "ada"));
        expect_word(world, "tally", DOORS);
        expect(call(world, "GET stats"), "{'effects':{'dropped':0}}");
    }
    server_stop(own);
}

TEST(a_member_that_changed_since_is_visited_again) {
    client *world = world_with(
        "{'id':'a','preset':'toggle','effects':[{'on':'changed','do':'open','targetTag':'g'},"
        "{'on':'changed','do':'enable','command':'use','targetTag':'g'}]},"
        "{'id':'b','preset':'instant','effects':[{'do':'disable','command':'use','target':'d4'}]},%"
        "s",
        repeated(64, "{'id':'d#','preset':'door','tags':['g']}", ","));
    for (int round = 0; round < 3; round++) {
        press(world, "a", "ada");
    }
    press(world, "d3", "ada");
    press(world, "b", "ada");
    press(world, "a", "ada");
    expect_word(world, "d3", 1);
    expect_committed(press(world, "d4", "ada"));
    call(world, "PUT objects/new {'preset':'door','tags':['g']}");
    press(world, "a", "ada");
    expect_word(world, "new", 1);
}

TEST(a_long_chain_runs_to_its_end) {
    enum { LINKS = 3000 };
    const char *links = "";
    for (int hundred = 0; hundred < LINKS; hundred += 100) {
        const char *some = "";
        for (int i = hundred; i < hundred + 100; i++) {
            some = text(
                "%s,{'id':'%d','preset':'instant','effects':[{'on':'fired','do':'add','amount':1,"
                "'target':'tally'},{'on':'fired','do':'fire','target':'%d'}]}",
                some, i, i + 1);
        }
        links = text("%s%s", links, some);
    }
    client *world = world_with("{'id':'tally','preset':'counter'}%s", links);
    fire(world, "0", NULL);
    expect_word(world, "tally", LINKS);
}

TEST(past_the_limit_reactions_are_dropped_and_a_runs_own_are_not) {
    server *own = server_start(.flags = "--max-effect-steps 500");
    client *world = client_of(own, "runaway");
    expect(
        call(world,
             "PUT . {'actors':[{'id':'ada','tags':['coin']}],'objects':[%s,{'id':'b','preset':"
             "'toggle','cost':[{'tag':'coin'}],'loot':[{'item':'gem'}],'effects':[{'do':'fire',"
             "'targetTag':'g'},{'do':'add_tag','tag':'own'},{'on':'changed','do':'add_tag','tag':"
             "'dropped'}]}]}",
             repeated(12,
                      "{'id':'r#','preset':'instant','tags':['g'],'effects':[{'on':'fired',"
                      "'do':'fire','targetTag':'g'}]}",
                      ",")),
        "{}");
    expect(press(world, "b", "ada"), "{'outcome':'committed','items':[{'item':'gem'}]}");
    expect_actor(world, "ada", "{'tags':['own']}");
    assert_true(integer_at(call(world, "GET stats"), "effects.dropped") > 1);
    server_await_log(own, "max-effect-steps");
    expect_contains(server_log(own), "runaway");
    server_stop(own);
}

TEST(past_the_timers_a_delay_is_dropped_or_the_press_refused) {
    server *own = server_start(.flags = "--max-timers 3");
    client *world =
        world_on(own, "{'id':'c','preset':'counter','effects':[{'on':'fired','do':'add',"
                      "'amount':1,'afterMs':10},{'do':'add','amount':9,'afterMs':10}]}");
    for (int i = 0; i < 5; i++) {
        fire(world, "c", NULL);
    }
    expect(call(world, "GET stats"), "{'timers':3,'effects':{'droppedDelays':2}}");
    server_await_log(own, "max-timers");
    expect_problem(press(world, "c", "ada"), 429, "limit_reached");
    advance(world, 10);
    expect_word(world, "c", 3);
    server_stop(own);
}

TEST(one_actor_cannot_fill_the_timers) {
    server *own = server_start(.flags = "--max-actor-delays 2");
    client *world = world_on(
        own, "{'id':'c','preset':'counter','effects':[{'do':'add','amount':1,'afterMs':10}]}");
    press(world, "c", "ada");
    press(world, "c", "ada");
    expect_status(press(world, "c", "ada"), 429, "{'detail':'~--max-actor-delays'}");
    expect_committed(press(world, "c", "bob"));
    advance(world, 10);
    expect_committed(press(world, "c", "ada"));
    server_stop(own);
}

// Together the givers could add 2 KiB in tags and as much again in counts.
TEST(tags_leave_room_for_what_a_chain_of_firings_may_add) {
    server *own = server_start(.flags = "--max-entry-bytes 12288");
    const char *padding = repeated(94, "x", "");
    client *world = world_on(
        own,
        "{'id':'now','preset':'instant','effects':[{'do':'fire','target':'relay'}]},"
        "{'id':'later','preset':'instant','effects':[{'do':'fire','target':'relay','afterMs':5}]},"
        "{'id':'relay','preset':'toggle','effects':[{'on':'fired','do':'toggle'},"
        "{'on':'changed','do':'fire','targetTag':'g'}]},%s",
        repeated(20,
                 text("{'id':'g#','preset':'instant','tags':['g'],'effects':[{'on':'fired',"
                      "'do':'add_tag','amount':2,'tag':'g#%s'}]}",
                      padding),
                 ","));
    const char *many = text("'tags':[%s]", repeated(110, text("'t#%s'", padding), ","));
    set_actor(world, "ada", "%s", many);
    expect_problem(press(world, "now", "ada"), 413, "too_large");
    expect_problem(press(world, "later", "ada"), 413, "too_large");
    expect_problem(fire(world, "relay", "ada"), 413, "too_large");
    expect_committed(press(world, "later", "bob"));
    expect_problem(call(world, "PUT actors/bob {%s}", many), 413, "too_large");
    advance(world, 5);
    assert_int_equal(length_at(call(world, "GET actors/bob"), "actor.counts"), 20);
    server_stop(own);
}
