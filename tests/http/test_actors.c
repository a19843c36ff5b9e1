// Actors: their tags, poses and runs, and when they are forgotten.
#include "blackbox.h"

static void expect_actors(const client *world, int count) {
    expect(call(world, "GET stats"), "{'actors':%d}", count);
}

TEST(an_unknown_actor_is_empty_and_is_not_remembered) {
    client *world = world_with(" ");
    expect(call(world, "GET actors/ada"),
           "{'actor':{'id':'ada','tags':[],'pose':null,'run':null}}");
    expect_outcome(call(world, "DELETE actors/ada"), "unchanged");
    expect_outcome(set_actor(world, "ada", "'tags':[]"), "unchanged");
    expect_actors(world, 0);
}

TEST(tags_are_replaced_added_and_removed_and_each_change_is_one_event) {
    client *world = world_with(" ");
    expect_outcome(set_actor(world, "ada", "'tags':['a','b','a']"), "changed");
    expect_outcome(set_actor(world, "ada", "'addTags':['c'],'removeTags':['a','z']"), "changed");
    expect_outcome(set_actor(world, "ada", "'addTags':['c']"), "unchanged");
    expect_outcome(set_actor(world, "ada", "'tags':['c','b']"), "unchanged");
    expect_outcome(set_actor(world, "ada", "'tags':[]"), "changed");
    expect(expect_story(world, "tags:ada tags:ada tags:ada"),
           "[{'tags':['a','b']},{'tags':['b','c']},{'tags':[]}]");
}

TEST(a_field_left_out_is_kept_and_a_pose_is_never_broadcast) {
    client *world = world_with(" ");
    set_actor(world, "ada", "'tags':['a']");
    set_actor(world, "ada", "'pose':{'position':[1,2,3],'facing':[0,0,0]}");
    set_actor(world, "ada", "'addTags':['b']");
    expect(call(world, "GET actors/ada"),
           "{'actor':{'tags':['a','b'],'pose':{'position':{'x':1,'y':2,'z':3},'facing':null}}}");
    expect_story(world, "tags:ada tags:ada");
}

TEST(an_actor_is_forgotten_once_nothing_is_known) {
    client *world =
        world_with("{'id':'o','preset':'hold','cooldownMs':500,'cooldownPerActor':true},"
                   "{'id':'bell','preset':'instant'}");
    expect_committed(press(world, "bell", "di"));
    set_actor(world, "tagged", "'tags':['a']");
    set_actor(world, "seen", "'pose':{'position':[0,0,0]}");
    const char *run = expect_started(press(world, "o", "working"));
    expect(call(world, "GET actors/working"), "{'actor':{'run':{'id':'%s'}}}", run);
    expect_actors(world, 3);
    advance(world, 1499);
    expect_refused(press(world, "o", "working"), "cooldown");
    advance(world, 1);
    expect_actors(world, 2);
    advance(world, 30000);
    expect(call(world, "GET actors/seen"), "{'actor':{'pose':null}}");
    expect_actors(world, 1);
    set_actor(world, "tagged", "'removeTags':['a']");
    expect_actors(world, 0);
}

TEST(leaving_cancels_the_run_and_forgets_the_actor) {
    client *world = world_with("{'id':'o','preset':'hold'}");
    set_actor(world, "ada", "'tags':['a'],'pose':{'position':[0,0,0]}");
    const char *run = expect_started(press(world, "o", "ada"));
    expect_outcome(call(world, "DELETE actors/ada"), "changed");
    expect_cancelled(world, run, "lost");
    expect_object(world, "o", "{'phase':'idle'}");
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':[],'pose':null,'run':null}}");
    expect_actors(world, 0);
}

TEST(runs_and_tags_are_private_unless_runs_are_public) {
    static const char *const rows[][2] = {{"false", "state:o"}, {"true", "state:o started:ada"}};
    for (size_t row = 0; row < COUNT(rows); row++) {
        client *world = world_from(shared_server_with_key(),
                                   "{'settings':{'clock':'manual','publicRuns':%s},"
                                   "'objects':[{'id':'o','preset':'hold'}]}",
                                   rows[row][0]);
        set_actor(world, "ada", "'tags':['a']");
        expect_outcome(press(world, "o", "ada"), "started");
        expect_story(as_role(world, "player", "ada"), "tags:ada state:o started:ada");
        expect_story(as_role(world, "player", "eve"), rows[row][1]);
    }
}
