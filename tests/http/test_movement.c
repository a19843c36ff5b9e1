// Parents, moves, and every check at the place where a thing is just then.
#include "recipes.h"
#include "standing.h"

#include <math.h>

#define QUARTER_TURN "[0,0,0.7071067811865476,0.7071067811865476]"
#define THING(id, members) "{'id':'" id "','preset':'instant'," members "}"
#define CAR THING("car", "'position':[0,0,0]")
#define TRUNK THING("trunk", "'parent':'car','position':[-200,0,0]")
#define AT(x, y, z) "{'x':" #x ",'y':" #y ",'z':" #z "}"
#define MANUAL "'settings':{'clock':'manual'}"

#define move(world, object, members) call(world, "POST objects/%s/move {" members "}", object)
#define must_move(world, object, members) expect_outcome(move(world, object, members), "changed")
#define press_from(world, object, place) \
    press(world, object, "ada", "'pose':{'position':" place "}")

static void expect_near(const answer *got, const char *path, double x, double y, double z) {
    const answer *vector = part_at(got, path);
    if (hypot(hypot(number_at(vector, "x") - x, number_at(vector, "y") - y),
              number_at(vector, "z") - z) > 1e-6) {
        FAIL("%s is %s, not %g, %g, %g", path, json_print(vector->json), x, y, z);
    }
}

static const answer *exported(const client *world, int index) {
    return part_at(call(world, "GET export"), text("objects.%d", index));
}

TEST(a_container_is_used_where_its_vehicle_is_and_not_where_it_was) {
    client *world = world_with(CAR "," TRUNK);
    expect_committed(press_from(world, "trunk", "[-300,0,0]"));
    new_events(world);
    must_move(world, "car", "'position':[5000,0,0]");
    expect_events(
        world, "[{'type':'moved','object':'car','position':" AT(
                   5000, 0, 0) ","
                               "'rotation':{'x':0,'y':0,'z':0,'w':1},'from':null,'moveEnd':null}]");
    expect_refused(press_from(world, "trunk", "[-300,0,0]"), "out_of_range");
    expect_committed(press_from(world, "trunk", "[4700,0,0]"));
    expect_object(
        world, "trunk",
        "{'parent':'car','position':" AT(4800, 0, 0) ",'local':{'position':" AT(-200, 0, 0) "}}");
    expect_outcome(move(world, "car", "'position':[5000,0,0],'durationMs':100"), "unchanged");
    expect_object(world, "car", "{'serial':1}");
}

TEST(a_position_or_a_facing_may_omit_z_and_a_size_may_not) {
    client *world = world_with(THING("o", "'position':[1,2],'facing':{'y':1,'x':0}"));
    expect_object(world, "o",
                  "{'position':" AT(1, 2, 0) ",'facing':" AT(0, 1, 0) ",'rotation':null}");
    expect_committed(press_from(world, "o", "{'x':1,'y':2}"));
    expect_problem(move(world, "o", "'position':{'x':1,'z':2}"), 400, "wrong_type");
    expect_problem(move(world, "o", "'position':[1]"), 400, "wrong_type");
    expect_status(call(world, "PUT blockers/b {'center':[0,0],'size':[1,1]}"), 400,
                  "{'pointer':'/size'}");
}

TEST(points_and_facing_are_authored_beside_the_position_and_turn_with_it) {
    client *world = world_with(
        THING("o", "'position':[1000,0,0],'rotation':[0,0,1,0],'facing':[1,0,0],'range':10,"
                   "'points':[{'id':'tip','position':[1500,0,0]}],'commands':["
                   "{'id':'tip','point':'tip'},{'id':'front','requires':{'side':'front'}}]"));
    expect_object(world, "o",
                  "{'rotation':{'z':1},'facing':{'x':1},'points':[{'position':{'x':1500}}]}");
    must_move(world, "o", "'rotation':[0,0,-1,1]");
    const answer *object = object_of(world, "o");
    expect_near(object, "facing", 0, 1, 0);
    expect_near(object, "points.0.position", 1000, 500, 0);
    expect_refused(press(world, "o", "a", "'command':'tip','pose':{'position':[1500,0]}"),
                   "out_of_range");
    expect_committed(press(world, "o", "a", "'command':'tip','pose':{'position':[1000,500]}"));
    expect_committed(press(world, "o", "a", "'command':'front','pose':{'position':[980,20]}"));
    expect_refused(press(world, "o", "a", "'command':'front','pose':{'position':[1020,-20]}"),
                   "requirement");
}

TEST(a_child_is_authored_in_its_parents_frame_whatever_the_order) {
    client *world = world_with(CAR);
    expect(call(world,
                "PUT . {'objects':[" THING(
                    "c",
                    "'parent':'b','position':[10,0],'facing':[1,"
                    "0]") "," THING("b",
                                    "'parent':'a','position'"
                                    ":[100,0],'rotation'"
                                    ":" QUARTER_TURN) "," THING("a", "'position':[0,0,7],'rotation'"
                                                                     ":" QUARTER_TURN) "]}"),
           "{}");
    const answer *entry = part_at(expect_story(world, "spawned:a spawned:b spawned:c"), "2.entry");
    expect_near(entry, "position", -10, 100, 7);
    expect_near(entry, "facing", -1, 0, 0);
    expect(entry, "{'parent':'b','local':{'position':" AT(10, 0, 0) ",'facing':" AT(1, 0, 0) "}}");
}

TEST(a_move_goes_evenly_from_wherever_it_is_and_nothing_ticks) {
    client *world =
        world_with(CAR "," THING("arm", "'parent':'car','position':[1000,0,0],'range':10"));
    must_move(world, "car", "'position':[0,0,4000],'rotation':[0,0,1,1e-9],'durationMs':4000");
    const char *members = "'position':" AT(0, 0, 4000) ",'from':{'position':" AT(
        0, 0, 0) "},'moveStart':0,'moveEnd':4000";
    expect_events(world, "[{'type':'moved',%s}]", members);
    advance(world, 1000);
    expect_object(world, "car", "{%s}", members);
    expect_committed(press_from(world, "arm", "[707,707,1000]"));
    advance(world, 1000);
    expect_refused(press_from(world, "arm", "[707,707,1000]"), "out_of_range");
    expect(call(world, "POST actors/ada/focus {'pose':{'position':[0,1000,2000]}}"),
           "{'focus':'arm'}");
    new_events(world);
    must_move(world, "car", "'position':[0,0,0],'durationMs':500");
    expect_events(world, "[{'from':{'position':{'z':2000}},'moveStart':2000,'moveEnd':2500}]");
    advance(world, 10000);
    expect_events(world, "[]");
    expect(call(world, "POST actors/ada/focus {'pose':{'position':[0,1000,0]}}"),
           "{'focus':'arm'}");
    expect(call(world, "POST actors/ada/focus {'pose':{'position':[1000,0,0]}}"), "{'focus':null}");
}

TEST(a_move_with_nowhere_to_go_stops_the_one_under_way) {
    client *world = world_with(CAR);
    expect_outcome(move(world, "car", ""), "unchanged");
    must_move(world, "car", "'position':[100,0],'durationMs':100");
    advance(world, 25);
    must_move(world, "car", "");
    advance(world, 100);
    expect_object(world, "car", "{'position':{'x':25},'from':null}");
}

TEST(a_blocker_goes_with_its_parent) {
    client *world = world_from(
        shared_server(),
        "{" MANUAL
        ",'blockers':[{'id':'leaf','parent':'gate','center':[0,500,0],'size':[10,200,200]}],"
        "'objects':[" THING("gate", "'position':[100,-1500,0]") "," THING(
            "o", "'position':[200,0,0]") "]}");
    expect_committed(press_from(world, "o", "[0,0,0]"));
    must_move(world, "gate", "'position':[100,500,0],'durationMs':2000");
    advance(world, 1000);
    expect_refused(press_from(world, "o", "[0,0,0]"), "no_line_of_sight");
    advance(world, 1000);
    expect_committed(press_from(world, "o", "[0,0,0]"));
    must_move(world, "gate", "'rotation':[0,0,1,0]");
    expect_refused(press_from(world, "o", "[0,0,0]"), "no_line_of_sight");
}

TEST(a_pose_with_a_parent_rides_along_and_one_without_is_left_behind) {
    client *world = world_with(CAR ",{'id':'button','preset':'hold','holdMs':1000,'claim':'shared',"
                                   "'cancelOnMove':true,'parent':'car','position':[100,0,0]}");
    const char *rider =
        expect_started(press(world, "button", "ada", "'pose':{'parent':'car','position':[0,0]}"));
    const char *bystander =
        expect_started(press(world, "button", "bob", "'pose':{'position':[0,0]}"));
    must_move(world, "car", "'position':[0,0,2000],'durationMs':1000");
    expect_stage(world, bystander, "input");
    advance(world, 500);
    set_actor(world, "ada", "'pose':{'parent':'car','position':[0,0]}");
    advance(world, 500);
    expect_actor(world, "ada", "{'pose':{'parent':'car','position':" AT(0, 0, 2000) ",'speed':0}}");
    expect_run(world, rider, "{'result':'committed'}");
    expect_run(world, bystander, "{'result':'cancelled','cause':'out_of_range'}");
    expect_status(call(world, "PUT actors/ada {'pose':{'parent':'van','position':[0,0]}}"), 404,
                  "{'pointer':'/pose/parent'}");
    expect(call(world, "DELETE objects/car"), "{}");
    expect_actor(world, "ada", "{'pose':{'parent':null,'position':" AT(0, 0, 2000) "}}");
}

TEST(an_approach_spot_is_shown_and_judged_in_the_world) {
    client *world =
        world_with(CAR "," THING("seat", "'parent':'car','position':[0,100],"
                                         "'approach':{'spot':[0,200],'facing':[0,-1]}"));
    must_move(world, "car", "'position':[1000,0],'rotation':" QUARTER_TURN);
    const answer *got = press(world, "seat", "ada", "'pose':{'position':[1000,0]}");
    const char *run = expect_started(got);
    expect_near(got, "run.approach.spot", 800, 0, 0);
    expect_near(got, "run.approach.facing", 1, 0, 0);
    set_actor(world, "ada", "'pose':{'position':[0,200],'facing':[0,-1],'speed':0}");
    expect_stage(world, run, "approach");
    set_actor(world, "ada", "'pose':{'position':[800,0],'facing':[1,0],'speed':0}");
    expect_run(world, run, "{'result':'committed'}");
}

TEST(a_new_parent_or_none_keeps_it_where_it_is_unless_a_position_is_given) {
    client *world = world_with(THING("car", "'position':[100,0],'rotation':[0,0,1,0]") "," THING(
        "box", "'position':[150,0]"));
    must_move(world, "box", "'parent':'car'");
    expect_events(world, "[{'parent':'car','position':{'x':150},'local':{'position':{'x':-50}}}]");
    expect_outcome(move(world, "box", "'parent':'car'"), "unchanged");
    must_move(world, "car", "'position':[200,0]");
    must_move(world, "box", "'detach':true");
    expect_outcome(move(world, "box", "'detach':true"), "unchanged");
    expect_object(world, "box", "{'parent':null,'local':null,'position':{'x':250}}");
    must_move(world, "box", "'parent':'car','position':[10,0],'durationMs':50");
    expect_object(world, "box",
                  "{'position':{'x':190},'from':{'position':{'x':250}},"
                  "'local':{'position':{'x':10},'from':{'position':{'x':-50}}}}");
}

// o0 is the root, and oN has N ancestors.
static const char *chain_of(int links) {
    const char *objects = THING("o0", "'position':[0,0]");
    for (int i = 1; i <= links; i++) {
        objects = text("%s," THING("o%d", "'parent':'o%d','position':[1,0]"), objects, i, i - 1);
    }
    return objects;
}

TEST(a_wrong_move_names_its_cause_and_changes_nothing) {
    client *world = world_with("%s," CAR ",{'id':'idea','preset':'instant'}", chain_of(8));
    static const struct {
        const char *object, *members;
        int status;
        const char *pointer;
    } rows[] = {
        {"o0", "'parent':'o0'", 400, "'/parent','detail':'~cycle'"},
        {"o0", "'parent':'o8'", 400, "'/parent','detail':'~cycle'"},
        {"o0", "'parent':'car'", 400, "'/parent','detail':'~most is 8'"},
        {"car", "'parent':'o8'", 400, "'/parent','detail':'~most is 8'"},
        {"car", "'parent':'van'", 404, "'/parent'"},
        {"car", "'parent':'idea'", 400, "'/parent','detail':'~no position'"},
        {"car", "'parent':'o0','detach':true", 400, "'/detach'"},
        {"car", "'rotation':[0,0,0,0]", 400, "'/rotation'"},
        {"car", "'carrier':'ada','position':[0,0]", 400, "'/carrier'"},
        {"car", "'durationMs':-1", 400, "'/durationMs'"},
        {"idea", "'position':[0,0]", 400, "null,'detail':'~no position'"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i].members);
        expect_status(call(world, "POST objects/%s/move {%s}", rows[i].object, rows[i].members),
                      rows[i].status, "{'pointer':%s}", rows[i].pointer);
    }
    expect_events(world, "[]");
    expect_object(world, "o8", "{'position':{'x':8}}");
    must_move(world, "car", "'parent':'o7'");
}

TEST(the_validator_finds_bad_chains_and_rotations) {
    const struct {
        const char *members, *code, *pointer;
    } rows[] = {
        {"'objects':[" TRUNK "]", "unknown_parent", "/objects/0/parent"},
        {"'objects':[" TRUNK ",{'id':'car','preset':'door'}]", "unknown_parent",
         "/objects/0/parent"},
        {"'objects':[" THING("car", "'position':[0,0],'parent':'trunk'") "," TRUNK "]",
         "parent_cycle", "/objects/0/parent"},
        {"'objects':[" THING("a", "'position':[0,0],'state':{'parent':'a'}") "]", "parent_cycle",
         "/objects/0/state/parent"},
        {text("'objects':[%s]", chain_of(9)), "parent_cycle", "/objects/9/parent"},
        {"'objects':[" THING("a", "'rotation':[0,0,0,0]") "]", "out_of_bounds",
         "/objects/0/rotation"},
        {"'objects':[" CAR "," THING("a", "'parent':'car'") "]", "no_effect", "/objects/1/parent"},
        {"'objects':[" THING("a", "'effects':[{'do':'open','durationMs':5}]") "]", "no_effect",
         "/objects/0/effects/0/durationMs"},
        {"'objects':[" THING("a", "'position':[0,0],'effects':[{'do':'move','durationMs':5}]") "]",
         "no_effect", "/objects/0/effects/0/durationMs"},
        {"'objects':[" THING("a", "'position':[0,0],'effects':[{'on':'spawned','do':'carry'}]") "]",
         "no_effect", "/objects/0/effects/0/on"},
        {"'objects':[" THING("a", "'commands':[{'effects':[{'do':'carry'}]}]") "]", "no_effect",
         "/objects/0"},
        {"'objects':[" THING("a", "'effects':[{'do':'move','target':'a'}]") "]", "no_effect",
         "/objects/0/effects/0/target"},
        {"'blockers':[{'id':'b','center':[0,0],'size':[1,1,1],'parent':'car'}]", "unknown_parent",
         "/blockers/0/parent"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i].members);
        expect(call(client_of(shared_server(), NULL), "POST /v1/check {%s}", rows[i].members),
               "{'findings':[{'code':'%s','pointer':'%s'},'...']}", rows[i].code, rows[i].pointer);
    }
}

TEST(a_document_or_a_spawn_is_checked_against_the_chains_that_the_world_has) {
    client *world = world_with("%s," CAR, chain_of(8));
    const char *wrong[] = {
        "PUT objects/o0 {'preset':'instant','position':[0,0],'parent':'o3'}",
        "PUT objects/o0 {'preset':'instant','position':[0,0],'parent':'car'}",
        "PUT objects/o0 {'preset':'instant'}",
        "PUT objects/x {'preset':'instant','position':[0,0],'parent':'o8'}",
        "PUT objects/x {'preset':'instant','position':[0,0],'parent':'van'}",
        "PUT blockers/b {'center':[0,0],'size':[1,1,1],'parent':'van'}",
        "PUT . {'objects':[" THING("o0", "'position':[0,0],'parent':'car'") "]}",
        "PUT .?prune=true {'objects':[" THING("o1", "'position':[1,0],'parent':'o0'") "]}",
    };
    for (size_t i = 0; i < COUNT(wrong); i++) {
        trying("%s", wrong[i]);
        expect_problem(call(world, "%s", wrong[i]), 422, "invalid_document");
    }
    expect_events(world, "[]");
    // The chain is turned about, through an object that the document does not list.
    expect(call(world, "PUT . {'objects':[" THING("o0", "'position':[0,5],'parent':'o2'") "," THING(
                           "o1", "'position':[50,0]") "]}"),
           "{}");
    expect_object(world, "o0", "{'parent':'o2','position':" AT(51, 5, 0) "}");
}

#define GARAGE \
    "{" MANUAL ",'blockers':[{'id':'hull','parent':'car','center':[0,0],'size':[1,1,1]}]," \
    "'objects':[" CAR "," TRUNK \
    "," THING("lock", "'parent':'trunk','position':[0,0]") "," THING("box", "'position':[0,300]")

TEST(removing_a_parent_takes_what_the_document_gave_it_and_leaves_the_rest_where_it_is) {
    client *world = world_from(shared_server(), GARAGE "]}");
    must_move(world, "box", "'parent':'car'");
    expect(call(world, "PUT objects/coin {'preset':'instant','parent':'trunk','position':[0,1]}"),
           "{}");
    must_move(world, "car", "'position':[1000,0]");
    new_events(world);
    expect(call(world, "DELETE objects/car"), "{}");
    expect_events(world, "[{'type':'removed','object':'lock'},{'type':'moved','object':'coin'},"
                         "{'type':'removed','object':'trunk'},{'type':'moved','object':'box'},"
                         "{'type':'blocker','removed':true},{'type':'removed','object':'car'}]");
    const char *left = "{'objects':[{'id':'box','parent':null,'position':" AT(
        1000, 300, 0) "},"
                      "{'id':'coin','parent':null,'position':" AT(800, 1, 0) "}]}";
    expect(call(world, "GET objects"), "%s", left);
    expect(
        call(world, "PUT . " GARAGE "," THING("bolt", "'parent':'rack','position':[0,0]") "," THING(
                        "rack", "'parent':'car','position':[0,0]") "]}"),
        "{'findings':[]}");
    expect_events(world, "[]");
    expect(call(world, "GET ."), "{'blockers':[]}");
    expect(call(restored(world), "GET objects"), "%s", left);
}

TEST(a_prune_spares_a_child_that_the_document_hangs_elsewhere) {
    client *world = world_from(shared_server(), GARAGE "]}");
    set_state(world, "trunk", "'value':7");
    expect(call(world, "PUT .?prune=true {'objects':[" THING("box", "'position':[0,300]") "," THING(
                           "trunk", "'parent':'box','position':[1,0]") "]}"),
           "{}");
    expect(call(world, "GET objects"),
           "{'objects':[{'id':'box'},{'id':'trunk','value':7,'position':" AT(1, 300, 0) "}]}");
}

TEST(applying_again_leaves_a_moved_object_unless_its_own_place_changes) {
    client *world = world_with(CAR "," TRUNK);
    must_move(world, "car", "'position':[1000,0],'durationMs':100");
    must_move(world, "trunk", "'detach':true");
    expect(
        call(world, "PUT . {'objects':[{'id':'car','preset':'door','position':[0,0]}," TRUNK "]}"),
        "{}");
    expect_object(world, "car", "{'kind':'door','position':{'x':1000},'moveEnd':100}");
    expect_object(world, "trunk", "{'parent':null}");
    new_events(world);
    expect(call(world, "PUT . {'objects':[{'id':'car','preset':'door','position':[0,1]}," THING(
                           "trunk", "'parent':'car','position':[-100,0]") "]}"),
           "{}");
    expect_events(world, "[{'entry':{'position':" AT(
                             0, 1, 0) ",'moveEnd':null}},"
                                      "{'entry':{'parent':'car','position':" AT(-100, 1, 0) "}}]");
    expect(call(world, "GET stats"), "{'timers':0}");
}

TEST(an_export_has_the_authored_place_and_the_rest_of_the_move) {
    client *world = world_with(CAR "," TRUNK "," THING("box", "'position':[0,300],'range':10"));
    must_move(world, "box", "'parent':'trunk'");
    must_move(world, "car", "'position':[4000,0],'durationMs':4000");
    advance(world, 1000);
    expect(exported(world, 0), "{'position':{'x':0},'state':{'position':{'x':1000},"
                               "'move':{'position':{'x':4000},'durationMs':3000}}}");
    expect(exported(world, 1), "{'parent':'car','position':{'x':-200},'state':{'position':null}}");
    expect(exported(world, 2), "{'parent':null,'state':{'parent':'trunk','position':{'x':200}}}");
    client *copy = restored(world);
    assert_string_equal(call(copy, "GET export")->body, call(world, "GET export")->body);
    advance(copy, 1000);
    expect_committed(press_from(copy, "box", "[2000,300]"));
}

TEST(an_effect_moves_a_group_and_a_retry_moves_nothing) {
    client *world = world_with(THING(
        "a", "'position':[0,0],'tags':['bars']") ",{'id':'b','preset':'door','tags':['bars']}"
                                                 "," THING("crank", "'effects':[{'do':'move','"
                                                                    "targetTag':'bars','position':["
                                                                    "0,0,300],'durationMs':10}]"));
    expect_committed(press(world, "crank", "ada"));
    expect_story(world, "moved:a committed:ada");
    must_move(world, "a", "'position':[5,5],'requestId':'r'");
    must_move(world, "a", "'position':[9,9]");
    expect(move(world, "a", "'position':[5,5],'requestId':'r'"), "{'repeat':true}");
    expect(call(world, "POST batch {'ops':[{'op':'move','object':'a','position':[9,9]}]}"),
           "{'results':[{'outcome':'unchanged'}]}");
}

TEST(only_a_server_moves_things_and_everyone_sees_it) {
    client *world = world_on(shared_server_with_key(), CAR);
    client *player = as_role(world, "player", "ada");
    expect_problem(move(player, "car", "'position':[1,0]"), 403, "forbidden");
    websocket *socket = ws_open(player, "detent.v1.bin", "stream");
    ws_await(socket, "{'type':'snapshot','last':true}");
    must_move(world, "car", "'position':[1,0]");
    expect(ws_next(socket), "{'events':[{'type':'moved','object':'car'}]}");
}

TEST(a_crash_leaves_a_lift_halfway) {
    server *own = server_start(.flags = "--checkpoint-bytes 4096");
    client *world = world_from(
        own,
        "{" MANUAL
        ",'blockers':[{'id':'wall','parent':'car','center':[0,50,0],'size':[100,5,100]}],"
        "'objects':[" THING("button", "'parent':'car','position':[0,0],'range':100") "," CAR "]}");
    must_move(world, "car", "'position':[0,0,4000],'durationMs':4000");
    advance(world, 2000);
    // From the log, and then from a checkpoint.
    for (int round = 0; round < 2; round++) {
        server_restart(own);
        expect_object(world, "car", "{'from':{'position':{'z':0}},'moveStart':0,'moveEnd':4000}");
        expect_refused(press_from(world, "button", "[0,0,4000]"), "out_of_range");
        expect_refused(press_from(world, "button", "[0,100,2000]"), "no_line_of_sight");
        expect(call(world, "POST actors/ada/focus {'pose':{'position':[0,0,2000]}}"),
               "{'visible':['*','*']}");
        expect_committed(press_from(world, "button", "[0,-100,2000]"));
        for (int i = 0; i < 20 * !round; i++) {
            set_actor(world, "bob", "'tags':[%s]", repeated(50, text("'tag-%d-#'", i), ","));
        }
    }
    advance(world, 2000);
    expect(call(world, "GET stats"), "{'timers':0}");
}

TEST(an_area_turns_and_goes_with_its_parent_and_is_judged_when_the_move_ends) {
    client *world = world_with(CAR ",{'id':'plate','preset':'zone','parent':'car','position':[0,0],"
                                   "'area':{'size':[1000,10,10]}}");
    set_actor(world, "ada", "'pose':{'position':[2000,400]}");
    set_actor(world, "bob", "'pose':{'parent':'car','position':[400,0]}");
    must_move(world, "car", "'position':[2000,0],'rotation':" QUARTER_TURN ",'durationMs':100");
    advance(world, 50);
    set_actor(world, "bob", "'pose':{'parent':'car','position':[400,0]}");
    expect_word(world, "plate", 1);
    advance(world, 50);
    expect_word(world, "plate", 2);
    must_move(world, "car", "'position':[0,0]");
    expect_word(world, "plate", 1);
}

#define PLATE(id, members) "{'id':'" id "','preset':'zone'," members "}"
#define ON_CAR "'pose':{'parent':'car','position':[%d,0]}"

TEST(a_rider_crosses_what_the_car_does_and_nothing_that_goes_along) {
    client *world = world_with(
        CAR "," PLATE("line", "'position':[500,0],'area':{'size':[0,900,900]}") "," PLATE(
            "boot", "'parent':'car','position':[-100,0],'area':{'size':[0,90,90]}"));
    set_actor(world, "ada", ON_CAR, 0);
    must_move(world, "car", "'position':[3000,0],'durationMs':3000");
    advance(world, 1000);
    set_actor(world, "ada", ON_CAR, 0);
    expect(peek_events(world, "entered,left"), "[{'object':'line'},{'object':'line'}]");
    new_events(world);
    advance(world, 1000);
    set_actor(world, "ada", ON_CAR, -200);
    expect(peek_events(world, "entered,left"), "[{'object':'boot'},{'object':'boot'}]");
    // A car that jumps back takes its rider past nothing.
    must_move(world, "car", "'position':[0,0]");
    new_events(world);
    advance(world, 100);
    set_actor(world, "ada", ON_CAR, -200);
    expect_events(world, "[]");
}

TEST(a_crash_while_the_lift_is_halfway_and_someone_is_on_its_plate) {
    client *world = world_on(
        server_start(),
        CAR "," PLATE("plate",
                      "'parent':'car','position':[0,0],'area':{'size':[200,200,20]},'effects':["
                      "{'on':'changed','when':{'equals':1},'do':'move','target':'car','position':["
                      "0,0,4000],'durationMs':4000},"
                      "{'on':'changed','when':{'equals':0},'do':'move','target':'car','position':["
                      "0,0,0],'durationMs':4000}]"));
    set_actor(world, "ada", ON_CAR, 0);
    advance(world, 2000);
    new_events(world);
    server_restart(world->server);
    expect_object(world, "car", "{'position':{'z':4000},'moveStart':0,'moveEnd':4000}");
    // One who stands at the landing is met by the plate when it gets there.
    set_actor(world, "bob", "'pose':{'position':[0,0,4000]}");
    set_actor(world, "ada", "'pose':{'position':[0,0,2000]}");
    set_actor(world, "ada", ON_CAR, 0);
    advance(world, 1999);
    expect_events(world, "[]");
    advance(world, 1);
    expect_story(world, "state:plate entered:bob");
    expect_word(world, "plate", 2);
    expect(call(world, "POST actors/bob/disconnect {}"), "{}");
    advance(world, 28000);
    expect_word(world, "plate", 0);
    expect_object(world, "car",
                  "{'from':{'position':{'z':4000}},'position':{'z':0},'moveStart':32000}");
}

TEST(a_mesh_turns_with_its_parent_and_blocks_where_it_is_just_then) {
    client *world = world_from(
        shared_server(),
        "{" MANUAL
        ",'meshes':[{'id':'m','vertices':[50,0,-50,150,0,-50,100,0,50],'triangles':[0,1,2]}],"
        "'blockers':[{'id':'blade','mesh':'m','parent':'car'}],"
        "'objects':[" CAR "," THING("o", "'position':[20,100]") "]}");
    must_move(world, "car", "'rotation':[0,0,1,1e-9],'durationMs':2000");
    expect_committed(press_from(world, "o", "[-20,100]"));
    advance(world, 1000);
    expect_refused(press_from(world, "o", "[-20,100]"), "no_line_of_sight");
    advance(world, 1000);
    expect_committed(press_from(world, "o", "[-20,100]"));
}

// Recipes

TEST(trunk_on_a_car) {
    client *world = recipe_from("docs/movement.md", "Trunk on a car");
    must_move(world, "car", "'position':[5000,0,0],'durationMs':100");
    advance(world, 100);
    expect_refused(press_from(world, "trunk", "[-300,0,160]"), "out_of_range");
    expect_refused(press_from(world, "trunk", "[5050,0,80]"), "no_line_of_sight");
    expect_committed(press_from(world, "trunk", "[4700,0,160]"));
}

TEST(button_in_a_lift) {
    client *world = recipe_from("docs/movement.md", "Button in a lift");
    expect_committed(press(world, "button", "ada", "'pose':{'parent':'lift','position':[0,0,0]}"));
    advance(world, 4000);
    expect_actor(world, "ada", "{'pose':{'position':{'z':1000}}}");
    expect_refused(press(world, "button", "bob", "'pose':{'position':[0,0,0]}"), "out_of_range");
    expect_committed(press(world, "button", "ada"));
    advance(world, 4000);
    expect_committed(press(world, "button", "bob"));
}

TEST(flag) {
    client *world = recipe_from("docs/movement.md", "Flag");
    set_actor(world, "ada", "'tags':['blue']");
    set_actor(world, "bob", "'tags':['blue']");
    stand(world, "rex", 0, 0);
    stand(world, "ada", 0, 0);
    stand(world, "bob", 9000, 0);
    expect_object(world, "flag", "{'carrier':'ada'}");
    stand(world, "ada", 2000, 0);
    expect(call(world, "POST actors/ada/disconnect {}"), "{}");
    expect_object(world, "flag", "{'carrier':null,'position':{'x':2000}}");
    stand(world, "bob", 2000, 0);
    expect_object(world, "flag", "{'carrier':'bob'}");
    expect_word(world, "score", 0);
    stand(world, "bob", 9000, 0);
    expect_word(world, "score", 1);
    expect_object(world, "flag", "{'carrier':null,'position':{'x':0}}");
}

// Filters

#define FLEET \
    CAR "," TRUNK \
        "," THING("loot", "'parent':'trunk','position':[0,0],'tags':['loot']") "," THING( \
            "van", "'position':[0,900]")

TEST(a_filter_that_has_an_object_has_its_ancestors) {
    // The second is so much of the world that it is cut from a whole snapshot.
    const char *filters[] = {"objects=loot", "tags=loot,many"};
    for (size_t i = 0; i < COUNT(filters); i++) {
        client *world = world_with(FLEET ",%s", repeated(300, THING("m#", "'tags':['many']"), ","));
        websocket *socket = ws_open(world, NULL, "stream?%s", filters[i]);
        expect(ws_await(socket, "{'type':'snapshot'}"),
               "{'objects':[{'id':'car'},{'id':'trunk'},{'id':'loot'}%s]}",
               i ? ",{'id':'m0'},'...'" : "");
        must_move(world, "van", "'position':[1,0]");
        must_move(world, "car", "'position':[1,0]");
        expect(ws_await(socket, "{'type':'events'}"),
               "{'events':[{'type':'moved','object':'car'}]}");
        set_state(world, "trunk", "'value':1");
        expect(ws_next(socket), "{'events':[{'type':'state','object':'trunk'}]}");
        must_move(world, "trunk", "'parent':'van'");
        expect(ws_next(socket),
               "{'events':[{'type':'spawned','cause':'view','seq':null,'entry':{'id':'van'}},"
               "{'type':'moved','object':'trunk'},"
               "{'type':'removed','cause':'view','seq':null,'object':'car'}]}");
        must_move(world, "car", "'position':[2,0]");
        expect(call(world, "DELETE objects/loot"), "{}");
        expect(ws_next(socket),
               "{'events':[{'object':'loot','cause':null},{'object':'trunk','cause':'view'},"
               "{'object':'van','cause':'view'}]}");
    }
}

TEST(a_replay_has_the_ancestors_of_the_time) {
    client *world = world_with(FLEET);
    const char *start = string_at(call(world, "GET ."), "cursor");
    must_move(world, "van", "'position':[1,0]");
    expect(call(world, "PUT objects/gem {'preset':'instant','parent':'van','position':[0,0]}"),
           "{}");
    must_move(world, "van", "'position':[2,0]");
    expect(call(world, "DELETE objects/van"), "{}");
    expect(call(world, "GET events?after=%s&objects=gem&types=moved,spawned", start),
           "{'events':[{'object':'van','cause':'view'},{'type':'spawned','object':'gem'},"
           "{'object':'van','position':{'x':2}},{'type':'moved','object':'gem','parent':null}]}");
    expect(call(world, "GET events?after=%s", start), "{'events':[{},{},{},{},{}]}");
}
