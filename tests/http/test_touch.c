// Commands that are pressed by walking in, and the recipes of the page on areas.
#include "recipes.h"
#include "standing.h"

#define TOUCHED "'position':[0,0,0],'area':{'radius':1000},'touch':true"
#define COIN "'id':'coin','preset':'pickup','item':'gold','respawnMs':750," TOUCHED
#define POINT "'id':'point','preset':'hold'," TOUCHED
#define CRANK "{'id':'crank','preset':'hold'}"

TEST(entering_presses_with_no_check_of_reach_or_sight_and_only_events_tell) {
    client *world = world_from(
        shared_server(), "{'settings':{'clock':'manual','requirePose':true},'blockers':[{'id':"
                         "'w','center':[99,0,0],'size':[9,999,999]}],'objects':[{" COIN "}]}");
    expect(stand(world, "ada", 900, 0), "{'outcome':'changed','item':null,'run':null}");
    expect_events(world, "[{'type':'entered'},{'type':'state'},"
                         "{'type':'committed','actor':'ada','item':'gold'}]");
}

TEST(occupants_are_served_in_order_of_entry_and_once_a_stay) {
    client *world = world_with("{" COIN "}");
    stand(world, "cy", 0, 0);
    stand(world, "bob", 0, 0);
    stand(world, "ada", 0, 0);
    stand(world, "bob", 1, 0);
    walk(world, "cy", 1, 5000);
    expect(peek_events(world, "committed"),
           "[{'actor':'cy','at':0},{'actor':'bob','at':1000},{'actor':'ada','at':2000}]");
    new_events(world);
    stand(world, "cy", 5000, 0);
    stand(world, "cy", 0, 0);
    expect_story(world, "left:cy entered:cy state:coin committed:cy");
}

TEST(a_refused_touch_is_tried_again_at_each_pose) {
    client *world = world_with("{" COIN ",'cost':[{'tag':'ticket'}]}");
    stand(world, "ada", 0, 0);
    set_actor(world, "ada", "'tags':['ticket']");
    expect_story(world, "entered:ada tags:ada");
    stand(world, "ada", 0, 0);
    expect_story(world, "state:coin committed:ada tags:ada");
}

TEST(a_hold_lasts_anywhere_inside_and_is_cancelled_by_leaving) {
    client *world = world_with("{" POINT "}");
    stand(world, "ada", 900, 0);
    stand(world, "bob", 900, 0);
    stand(world, "cy", 900, 0);
    walk(world, "ada", 950, 400);
    expect_story(world, "entered:ada state:point started:ada entered:bob entered:cy");
    // Even within a batch, a later occupant's pose does not get ahead.
    call(world,
         "POST batch {'ops':[{'op':'actor','actor':'ada'," POSE_AT "},"
         "{'op':'actor','actor':'cy'," POSE_AT "}]}",
         2000., 0., 2000., 0., 0., 0., 0., 0.);
    expect(peek_events(world, "cancelled"), "[{'actor':'ada','reason':'out_of_range'}]");
    advance(world, 5000);
    expect(peek_events(world, "committed"), "[{'actor':'bob','at':1400},{'actor':'cy','at':2400}]");
}

TEST(silence_cancels_a_hold) {
    client *world = world_with("{" POINT ",'holdMs':30000}");
    stand(world, "ada", 0, 0);
    advance(world, 30000);
    expect(peek_events(world, "committed,cancelled"), "[{'reason':'out_of_range'}]");
}

TEST(only_a_touch_that_ends_at_once_ignores_another_run) {
    client *world = world_with(CRANK ",{" COIN "},{" POINT "}");
    const char *run = expect_started(press(world, "crank", "ada"));
    stand(world, "ada", 0, 0);
    expect(peek_events(world, "committed,started"), "[{'object':'crank'},{'object':'coin'}]");
    walk(world, "ada", 0, 1000);
    expect_run(world, run, "{'result':'committed'}");
    expect_object(world, "point", "{'phase':'busy'}");
}

TEST(a_touch_that_spoils_itself_leaves_the_other_run_alone) {
    client *world = world_with(CRANK ",{" COIN ",'effects':[{'on':'started','do':'disable'}]}");
    const char *run = expect_started(press(world, "crank", "ada"));
    stand(world, "ada", 0, 0);
    expect(peek_events(world, "cancelled,committed"),
           "[{'object':'coin','cause':'not_available'}]");
    expect_stage(world, run, "input");
}

TEST(a_touch_takes_its_turn_in_a_queue) {
    client *world = world_with("{" POINT ",'claim':'queue'}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    advance(world, 2000);
    expect(peek_events(world, "queued,committed"),
           "[{'type':'queued','actor':'bob'},{'actor':'ada'},{'actor':'bob','at':2000}]");
}

TEST(a_group_commits_for_each_of_its_holders) {
    client *world = world_with("{" POINT ",'coop':{'min':2}}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    walk(world, "bob", 0, 1000);
    expect(peek_events(world, "committed"), "[{'participants':['ada','bob']}]");
    expect_object(world, "point", "{'phase':'idle'}");
}

TEST(a_player_neither_sees_it_nor_presses_it) {
    client *world = world_on(shared_server_with_key(),
                             "{'id':'trap','preset':'instant','position':[0,0,0],'area':{'radius':"
                             "5},'commands':[{'id':'step','touch':true,'prompt':'Secret'},"
                             "{'id':'disarm','prompt':'Disarm'}]}");
    client *ada = as_role(world, "player", "ada");
    stand(world, "ada", 50, 0);
    expect_refused(press(ada, "trap", "ada", "'command':'step'"), "not_available");
    expect_object(ada, "trap", "{'prompt':'Disarm','commands':[{'id':'disarm'}]}");
    assert_null(strstr(call(world, "POST actors/ada/focus {}")->body, "Secret"));
    expect(press(world, "trap", "ada"), "{'run':{'command':'disarm'}}");
    expect_committed(press(world, "trap", "ada", "'command':'step'"));
}

TEST(a_touch_gives_no_code) {
    client *world = world_with("{" COIN ",'requires':{'input':'1'},'cooldownMs':9}");
    stand(world, "ada", 0, 0);
    expect_story(world, "entered:ada");
}

TEST(touches_that_wake_each_other_do_not_stop_the_clock) {
    client *world =
        world_with("%s", repeated(2,
                                  "{'id':'p#','preset':'hold','tags':['p']," TOUCHED ",'effects':["
                                  "{'on':'started','do':'enable','targetTag':'p'},"
                                  "{'on':'started','do':'disable'}]}",
                                  ","));
    stand(world, "ada", 0, 0);
    advance(world, 5);
    expect(peek_events(world, "committed"), "[]");
}

TEST(what_was_granted_and_who_is_next_survive_a_crash) {
    client *world = world_on(server_start(), "{" COIN "}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    server_restart(world->server);
    walk(world, "ada", 0, 5000);
    expect(peek_events(world, "committed"), "[{'actor':'ada'},{'actor':'bob','at':1000}]");
}

TEST(pressure_plate) {
    client *world = recipe_from("docs/areas.md", "Pressure plate");
    stand(world, "ada", 0, 0);
    expect_word(world, "gate", 2);
    stand(world, "bob", 40, 0);
    expect_word(world, "gate", 3);
    stand(world, "ada", 300, 0);
    expect_word(world, "gate", 2);
}

TEST(automatic_door) {
    client *world = recipe_from("docs/areas.md", "Automatic door");
    stand(world, "ada", -100, 0);
    stand(world, "bob", 0, 0);
    walk(world, "ada", 900, 10000);
    advance(world, 10000);
    expect_word(world, "door", 1);
    stand(world, "bob", 900, 0);
    advance(world, 999);
    expect_word(world, "door", 1);
    advance(world, 1);
    expect_word(world, "door", 0);
}

TEST(walk_over_pickup) {
    client *world = recipe_from("docs/areas.md", "Walk-over pickup");
    set_actor(world, "full", "'counts':[{'tag':'shells','count':100}]");
    stand(world, "full", 0, 0);
    stand(world, "ada", -100, 0);
    walk(world, "ada", 100, 200);
    expect(peek_events(world, "committed"), "[{'actor':'ada','item':'shells'}]");
    expect_actor(world, "ada", "{'counts':[{'tag':'shells','count':20}]}");
}

TEST(capture_point) {
    client *world = recipe_from("docs/areas.md", "Capture point");
    set_actor(world, "ada", "'tags':['red']");
    set_actor(world, "bob", "'tags':['blue']");
    stand(world, "ada", 400, 0);
    advance(world, 8000);
    expect_word(world, "hill", 1);
    stand(world, "bob", 400, 0);
    walk(world, "bob", 900, 7999);
    walk(world, "bob", 400, 1000);
    advance(world, 7999);
    expect_word(world, "hill", 1);
    advance(world, 1);
    expect_word(world, "hill", 2);
}

TEST(what_removes_itself_when_touched_serves_one_of_those_who_wait) {
    client *world = world_with("{'id':'gem','preset':'instant','item':'gem','enabled':false,"
                               "'effects':[{'do':'remove'}]," TOUCHED "}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    set_state(world, "gem", "'enabled':true");
    advance(world, 1);
    expect(peek_events(world, "committed"), "[{'actor':'ada'}]");
}

TEST(what_removes_itself_when_entered_serves_one_of_those_it_lands_on) {
    client *world = world_with(CRANK);
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    call(world,
         "PUT objects/gem {'preset':'instant','position':[9000,0,0],'area':{'radius':99},"
         "'effects':[{'on':'entered','do':'add_tag','tag':'gem'},{'on':'entered','do':'remove'}]}");
    call(world, "POST objects/gem/move {'position':[0,0,0]}");
    advance(world, 1);
    expect(peek_events(world, "tags"), "[{'tags':['gem']}]");
}
