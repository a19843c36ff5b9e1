// What is carried has one carrier, and is never lost.
#include "blackbox.h"

#define FLAG \
    "{'id':'flag','preset':'instant','position':[100,0,0],'claim':'shared','commands':[" \
    "{'id':'take','priority':1,'effects':[{'do':'carry'}]},{'id':'drop','effects':[{'do':'drop'}]" \
    "}," \
    "{'id':'pull','holdMs':100,'effects':[{'do':'carry'}]}," \
    "{'id':'wish','binding':'b','effects':[{'do':'carry','afterMs':100}]}]}"
#define BUS "{'id':'bus','preset':'instant','position':[0,0,0]}"

static client *taken_on(server *target) {
    client *world = world_on(target, FLAG "," BUS);
    expect_committed(press(world, "flag", "ada", "'pose':{'position':[0,0]}"));
    return world;
}

static void expect_lying_at(const client *world, int x) {
    expect_object(world, "flag", "{'carrier':null,'position':{'x':%d}}", x);
    expect_actor(world, "ada", "{'carried':null}");
}

TEST(it_goes_with_its_carrier_and_others_hear_in_use) {
    client *world = taken_on(shared_server());
    expect_events(world, "[{'type':'moved','object':'flag','carrier':'ada'},{'type':'committed'}]");
    expect_object(world, "flag", "{'carrier':'ada','serial':1}");
    expect(set_actor(world, "ada", "'pose':{'position':[5000,0]}"),
           "{'actor':{'carried':['flag']}}");
    expect_events(world, "[]");
    expect_refused(press(world, "flag", "bob", "'pose':{'position':[100,0]}"), "out_of_range");
    expect_refused(press(world, "flag", "bob", "'pose':{'position':[5100,0]}"), "in_use");
    expect(call(world, "POST actors/ada/focus {}"), "{'focus':'flag'}");
    expect_committed(press(world, "flag", "ada", "'command':'drop'"));
    expect_lying_at(world, 5000);
    expect_committed(press(world, "flag", "bob"));
}

TEST(of_two_who_reach_for_it_one_gets_it) {
    client *world = world_with(FLAG);
    expect_started(press(world, "flag", "ada", "'command':'pull'"));
    const char *second = expect_started(press(world, "flag", "bob", "'command':'pull'"));
    advance(world, 100);
    expect_run(world, second, "{'result':'cancelled','reason':'lost','cause':'in_use'}");
    expect_object(world, "flag", "{'carrier':'ada'}");
}

TEST(carry_does_nothing_with_no_actor_or_to_what_is_carried) {
    client *world = world_with(FLAG ",{'id':'magnet','preset':'instant','effects':["
                                    "{'on':'fired','do':'carry','target':'flag'}]}");
    expect_outcome(call(world, "POST objects/magnet/fire {}"), "unchanged");
    expect_outcome(call(world, "POST objects/magnet/fire {'actor':'ada'}"), "changed");
    expect_outcome(call(world, "POST objects/magnet/fire {'actor':'bob'}"), "unchanged");
    expect_outcome(call(world, "POST objects/flag/move {'carrier':'ada'}"), "unchanged");
    expect_outcome(call(world, "POST objects/flag/move {'carrier':'bob'}"), "changed");
    expect_actor(world, "ada", "{'carried':null}");
    expect_actor(world, "bob", "{'carried':['flag']}");
}

TEST(it_falls_where_its_carrier_was_last_or_else_where_it_was_picked_up) {
    const char *endings[] = {"POST actors/ada/disconnect {}", "DELETE actors/ada"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        client *world = taken_on(shared_server());
        set_actor(world, "ada", "'pose':{'position':[700,0]}");
        expect(call(world, "%s", endings[i]), "{}");
        expect_lying_at(world, 700);
        expect_committed(press(world, "flag", "ada"));
        expect_outcome(call(world, "%s", endings[i]), "changed");
        expect_lying_at(world, 700);
    }
}

TEST(a_delayed_carry_never_reaches_one_who_has_gone) {
    client *world = world_with(FLAG);
    expect_committed(press(world, "flag", "ada", "'command':'wish'"));
    expect_committed(press(world, "flag", "bob", "'command':'wish'"));
    expect(call(world, "POST actors/ada/disconnect {}"), "{}");
    advance(world, 100);
    expect_object(world, "flag", "{'carrier':'bob'}");
}

TEST(nor_does_one_that_delays_lead_to_across_a_restart_or_a_restore) {
    client *world =
        world_on(server_start(),
                 FLAG ",{'id':'bell','preset':'instant','effects':[{'do':'fire','afterMs':100},"
                      "{'on':'fired','do':'toggle','target':'lamp','afterMs':100}]},"
                      "{'id':'lamp','preset':'toggle','effects':[{'on':'changed','do':'carry','"
                      "target':'flag'}]}");
    expect_committed(press(world, "bell", "ada"));
    expect(call(world, "POST actors/ada/disconnect {}"), "{}");
    server_restart(world->server);
    advance(world, 200);
    expect_word(world, "lamp", 1);
    expect_object(world, "flag", "{'carrier':null}");
    expect_committed(press(world, "bell", "ada"));
    client *copy = restored(world);
    advance(copy, 200);
    expect_object(copy, "flag", "{'carrier':null}");
    advance(world, 200);
    expect_object(world, "flag", "{'carrier':'ada'}");
}

TEST(a_move_with_a_position_puts_it_there) {
    client *world = taken_on(shared_server());
    expect(call(world, "POST objects/flag/move {'rotation':[0,0,1,0]}"), "{'outcome':'changed'}");
    expect_object(world, "flag", "{'carrier':'ada','rotation':{'z':1}}");
    expect(call(world, "POST objects/flag/move {'position':[100,0]}"), "{'outcome':'changed'}");
    expect_lying_at(world, 100);
}

TEST(it_rides_with_a_carrier_who_rides_even_on_the_load_itself) {
    client *world = taken_on(shared_server());
    set_actor(world, "ada", "'pose':{'parent':'bus','position':[10,0]}");
    expect(call(world, "POST objects/bus/move {'position':[8000,0],'durationMs':1000}"), "{}");
    advance(world, 500);
    expect(
        call(world, "POST actors/bob/focus {'pose':{'position':[4000,0]},'profile':{'radius':20}}"),
        "{'visible':['*','*']}");
    set_actor(world, "ada", "'pose':{'parent':'flag','position':[0,0]}");
    expect(call(world, "POST actors/ada/disconnect {}"), "{}");
    expect_lying_at(world, 4010);
}

TEST(an_export_is_as_if_it_had_been_dropped) {
    client *world = taken_on(shared_server());
    set_actor(world, "ada", "'pose':{'position':[700,0]}");
    expect_lying_at(restored(world), 700);
    expect_object(world, "flag", "{'carrier':'ada'}");
}

TEST(a_removal_or_a_new_place_in_the_document_takes_it_from_its_carrier) {
    client *world = taken_on(shared_server());
    expect(call(world, "PUT . {'objects':[{'id':'flag','preset':'door','position':[100,0]}]}"),
           "{}");
    expect_actor(world, "ada", "{'carried':['flag']}");
    expect(call(world, "PUT . {'objects':[{'id':'flag','preset':'door','position':[9,0]}]}"), "{}");
    expect_lying_at(world, 9);
    expect(call(world, "POST objects/flag/move {'carrier':'ada'}"), "{}");
    expect(call(world, "DELETE objects/flag"), "{}");
    expect_actor(world, "ada", "{'carried':null}");
}

TEST(an_actor_carries_only_so_much) {
    client *world = world_with(
        "%s,{'id':'sack','preset':'instant','effects':[{'do':'carry','targetTag':'coin'}]}," BUS,
        repeated(257, "{'id':'c#','preset':'instant','position':[0,0],'tags':['coin']}", ","));
    expect_committed(press(world, "sack", "ada"));
    assert_int_equal(length_at(call(world, "GET actors/ada"), "actor.carried"), 256);
    expect_problem(call(world, "POST objects/bus/move {'carrier':'ada'}"), 429, "limit_reached");
}

TEST(it_falls_when_poses_stop_if_one_was_known_at_the_pickup) {
    client *world = taken_on(shared_server());
    expect(call(world, "POST objects/bus/move {'carrier':'bob'}"), "{}");
    advance(world, 20000);
    set_actor(world, "ada", "'pose':{'position':[700,0]}");
    set_actor(world, "bob", "'pose':{'position':[5,0]}");
    advance(world, 29999);
    expect_object(world, "flag", "{'carrier':'ada'}");
    new_events(world);
    advance(world, 1);
    expect_events(world, "[{'type':'moved','object':'flag','at':50000}]");
    expect_lying_at(world, 700);
    expect_object(restored(world), "bus", "{'carrier':null,'position':{'x':5}}");
}

TEST(a_restart_keeps_the_carrier_and_counts_anew) {
    server *own = server_start();
    client *world = taken_on(own);
    set_actor(world, "ada", "'pose':{'position':[700,0]}");
    advance(world, 29000);
    server_restart(own);
    expect_refused(press(world, "flag", "bob"), "in_use");
    advance(world, 29999);
    expect_actor(world, "ada", "{'carried':['flag']}");
    advance(world, 1);
    expect_lying_at(world, 100);
}
