// Entering and leaving, zones, and what is left of them after a crash or in an export.
#include "standing.h"

#define AT_ZERO "'position':[0,0,0]"
#define PLATE "'id':'plate','preset':'zone'," AT_ZERO ",'area':{'size':[200,200,20]}"
#define WIRE(id, x) \
    "{'id':'" id "','preset':'instant','position':[" #x ",0,100],'area':{'size':[2,400,2]}}"
#define DOOR "{'id':'door','preset':'door'}"
#define HOLDS_DOOR \
    "'effects':[{'on':'changed','when':{'atLeast':1},'do':'open','target':'door'}," \
    "{'on':'changed','when':{'equals':0},'do':'close','target':'door'}]"
#define COUNTS_BOTH \
    "'effects':[{'on':'entered','do':'add_tag','tag':'in','amount':1}," \
    "{'on':'left','do':'add_tag','tag':'out','amount':1}]"

TEST(one_enters_on_touching_and_leaves_once_ten_centimetres_clear) {
    client *world = world_with("{" PLATE "}");
    stand(world, "ada", 100.1, 0);
    expect_story(world, "");
    stand(world, "ada", 100, 0);
    expect_events(world, "[{'type':'state','value':1,'previous':0},"
                         "{'type':'entered','object':'plate','actor':'ada','run':null}]");
    stand(world, "ada", 109.9, 0);
    stand(world, "ada", 107, 107);
    expect_story(world, "");
    stand(world, "ada", 110, 0);
    expect_events(world, "[{'value':0},{'type':'left','object':'plate','actor':'ada'}]");
    stand(world, "ada", 105, 0);
    expect_story(world, "");
}

TEST(the_whole_line_to_the_eye_counts_and_distances_follow_the_scale) {
    client *world = world_from(
        shared_server(), "{'settings':{'clock':'manual','unitsPerMeter':1},'objects':[{'id':"
                         "'ball','preset':'zone','position':[0,0,1],'area':{'radius':0.25}}]}");
    set_actor(world, "ada", "'pose':{'position':[0.2,0,0]}");
    expect_word(world, "ball", 0);
    set_actor(world, "ada", "'pose':{'position':[0.2,0,0],'eye':[0.2,0,1.6]}");
    set_actor(world, "ada", "'pose':{'position':[0.34,0,0],'eye':[0.34,0,1.6]}");
    expect_object(world, "ball", "{'kind':'zone','value':1,'area':{'radius':0.25},'commands':[]}");
    set_actor(world, "ada", "'pose':{'position':[0.36,0,0],'eye':[0.36,0,1.6]}");
    expect_word(world, "ball", 0);
}

TEST(a_door_shuts_after_the_last_to_leave_and_not_the_first) {
    client *world = world_with(DOOR ",{" PLATE "," HOLDS_DOOR "}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 50, 0);
    expect_word(world, "plate", 2);
    stand(world, "ada", 500, 0);
    expect_word(world, "door", 1);
    stand(world, "bob", 500, 0);
    expect_word(world, "door", 0);
}

TEST(a_runner_does_not_skip_a_thin_trigger_and_a_teleport_does) {
    client *world = world_with(WIRE("far", 20) "," WIRE("near", -20) "," WIRE("end", 55));
    stand(world, "ada", -60, 0);
    walk(world, "ada", 60, 100);
    expect_events(world, "[{'type':'entered','object':'near'},{'type':'left','object':'near'},"
                         "{'type':'entered','object':'far'},{'type':'left','object':'far'},"
                         "{'type':'entered','object':'end'}]");
    walk(world, "ada", -61, 100);
    expect_events(world, "[{'type':'left','object':'end'}]");
    walk(world, "ada", 200, 30000);
    expect_story(world, "");
    advance(world, 100);
    call(world, "POST actors/ada/focus {'profile':{'maxSpeed':2000}," POSE_AT "}", 35., 0., 35.,
         0.);
    expect_story(world, "entered:ada left:ada");
}

TEST(a_crossed_zone_changes_twice) {
    client *world = world_with(DOOR ",{" PLATE "," HOLDS_DOOR "}");
    stand(world, "ada", -200, 0);
    walk(world, "ada", 200, 1000);
    expect_story(world, "state:plate state:door entered:ada state:plate state:door left:ada");
    expect_word(world, "door", 0);
}

TEST(a_zone_counts_those_who_qualified_as_they_entered) {
    client *world = world_with("{" PLATE ",'requires':{'tag':'red'}}");
    set_actor(world, "ada", "'tags':['red']");
    stand(world, "ada", 0, 0);
    set_actor(world, "bob", "'tags':['red']," POSE_AT, 0., 0., 0., 0.);
    expect_story(world, "tags:ada state:plate entered:ada entered:bob tags:bob");
    set_actor(world, "ada", "'tags':[]");
    stand(world, "bob", 500, 0);
    expect_word(world, "plate", 1);
    stand(world, "ada", 500, 0);
    expect_word(world, "plate", 0);
}

TEST(a_zone_cannot_be_written_pressed_or_focused) {
    client *world = world_with("{" PLATE ",'state':{'value':7}},{'id':'b','preset':'instant',"
                               "'effects':[{'do':'set','value':5,'target':'plate'},"
                               "{'do':'add','amount':5,'target':'plate'}]}");
    expect_problem(call(world, "POST objects/plate/state {'value':3}"), 400, "unknown_field");
    expect_committed(press(world, "b", "ada"));
    expect_refused(press(world, "plate", "ada"), "not_available");
    expect_word(world, "plate", 0);
    expect(call(world, "POST actors/ada/focus {'pose':{'position':[0,0,0]}}"),
           "{'focus':null,'visible':[]}");
    expect_word(world, "plate", 1);
}

TEST(a_worlds_own_zone_hides_the_built_in) {
    client *world = world_from(shared_server(),
                               "{'presets':[{'id':'zone','extends':'door'}],'objects':[{'id':'a',"
                               "'preset':'zone'},{'id':'b','preset':'detent:zone'," AT_ZERO
                               ",'area':{'radius':1}}]}");
    expect_object(world, "a", "{'kind':'door'}");
    expect_object(world, "b", "{'kind':'zone'}");
}

TEST(silence_a_disconnect_and_leaving_each_end_a_stay) {
    client *world = world_with("{" PLATE "," COUNTS_BOTH "}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    stand(world, "cy", 0, 0);
    walk(world, "ada", 1, 5000);
    new_events(world);
    expect_outcome(call(world, "POST actors/bob/disconnect {}"), "changed");
    call(world, "DELETE actors/cy");
    expect_actor(world, "bob", "{'tags':['in','out']}");
    expect_actor(world, "cy", "{'tags':[]}");
    advance(world, 29999);
    expect_word(world, "plate", 1);
    advance(world, 10000);
    expect(peek_events(world, "left"),
           "[{'actor':'bob'},{'actor':'cy'},{'actor':'ada','at':35000}]");
}

TEST(a_new_pose_lifetime_applies_to_those_inside) {
    client *world = world_with("{" PLATE "}");
    stand(world, "ada", 0, 0);
    expect_status(call(world, "PUT . {'settings':{'poseTtlMs':1000}}"), 200, "{}");
    advance(world, 5000);
    expect(peek_events(world, "left"), "[{'at':1000}]");
}

TEST(the_pose_comes_before_its_call_unless_that_is_wrong) {
    client *world = world_with(
        "{" PLATE ",'effects':[{'on':'entered','do':'add_tag','tag':'key'},{'on':'entered','do':"
        "'remove','target':'bait'}]},{'id':'bait','preset':'instant'},"
        "{'id':'door','preset':'door','requires':{'tag':'key'}}");
    const char *pose = text(POSE_AT, 0., 0., 0., 0.);
    expect_problem(press(world, "door", "ada", "'command':'x',%s", pose), 404, "unknown_command");
    set_actor(world, "ada", "'counts':[{'tag':'c','count':2147483647}]");
    expect_problem(call(world, "PUT actors/ada {'addCounts':[{'tag':'c','count':1}],%s}", pose),
                   400, "out_of_bounds");
    expect_story(world, "tags:ada");
    expect_refused(press(world, "bait", "ada", "%s", pose), "not_available");
    expect_committed(press(world, "door", "bob", "%s", pose));
}

TEST(the_events_are_seen_as_a_runs_are) {
    for (int is_public = 0; is_public < 2; is_public++) {
        client *world = world_from(shared_server_with_key(),
                                   "{'settings':{'publicRuns':%s},'objects':[{" PLATE "}]}",
                                   is_public ? "true" : "false");
        client *ada = as_role(world, "player", "ada");
        client *bob = as_role(world, "player", "bob");
        websocket *binary = ws_open(ada, "detent.v1.bin", "stream?after=%s", world->cursor);
        // Only a pose that becomes the actor's own is judged.
        expect_status(call(ada, "POST actors/ada/focus {'pose':{'position':[0,0,0]}}"), 200, "{}");
        expect_story(world, "");
        stand(world, "ada", 0, 0);
        expect_story(ada, "state:plate entered:ada");
        expect_story(bob, is_public ? "state:plate entered:ada" : "state:plate");
        ws_await(binary, "{'events':[{'type':'entered','object':'plate','actor':'ada'}]}");
    }
}

TEST(a_removal_or_a_loss_of_the_area_empties_it_and_another_redefinition_does_not) {
    client *world = world_with(DOOR ",{" PLATE "," HOLDS_DOOR "}," WIRE("wire", 0));
    stand(world, "ada", 0, 0);
    new_events(world);
    call(world, "PUT . {'objects':[{" PLATE ",'name':'Mat'," HOLDS_DOOR "}]}");
    stand(world, "ada", 0, 0);
    expect_story(world, "spawned:plate");
    call(world, "PUT objects/wire {'preset':'instant'}");
    expect_story(world, "left:ada spawned:wire");
    call(world, "DELETE objects/plate");
    expect_story(world, "state:plate state:door left:ada removed:plate");
    advance(world, 60000);
    expect_story(world, "");
}

TEST(an_export_is_as_if_everyone_had_left) {
    client *world =
        world_with(DOOR ",{" PLATE "," HOLDS_DOOR "},{'id':'mat','preset':'zone'," AT_ZERO
                        ",'area':{'radius':9}," COUNTS_BOTH "}");
    stand(world, "ada", 0, 0);
    client *copy = restored(world);
    expect_word(copy, "plate", 0);
    expect_word(copy, "door", 0);
    expect_actor(copy, "ada", "{'tags':['in','out']}");
    expect_word(world, "door", 1);
    expect_actor(world, "ada", "{'tags':['in']}");
}

TEST(a_crash_on_the_plate_fires_nothing_twice_and_the_wait_starts_anew) {
    client *world = world_on(server_start(), DOOR ",{" PLATE "," HOLDS_DOOR "}");
    stand(world, "ada", 0, 0);
    stand(world, "bob", 0, 0);
    advance(world, 29000);
    new_events(world);
    server_restart(world->server);
    walk(world, "ada", 0, 29999);
    expect_story(world, "");
    advance(world, 1);
    expect_story(world, "state:plate left:bob");
    expect_word(world, "door", 1);
}

TEST(a_real_clock_notices_silence_in_a_world_that_nobody_asks_for) {
    client *world = world_from(server_start(.flags = "--idle-unload-ms 20 --log-level debug"),
                               "{'settings':{'poseTtlMs':1000},'objects':[{" PLATE "}]}");
    stand(world, "ada", 0, 0);
    server_restart(world->server);
    // A listing loads nothing, and the world can be unloaded only once it is empty.
    for (int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
         !strstr(call(world, "GET /metrics")->body, "\ndetent_worlds 0\n");) {
        retry_until(deadline_ms, "the world to be unloaded");
    }
    expect_word(world, "plate", 0);
}

TEST(a_pose_that_changes_nothing_writes_nothing) {
    client *world =
        world_on(server_start(), "{" PLATE ",'requires':{'tag':'x'}},{'id':'coin',"
                                 "'preset':'instant','touch':true,'requires':{'tag':'x'}," AT_ZERO
                                 ",'area':{'radius':90}}");
    stand(world, "ada", 0, 0);
    const char *before = strstr(call(world, "GET /metrics")->body, "\ndetent_flushed_bytes_total ");
    assert_non_null(before);
    for (int x = 1; x < 20; x++) {
        stand(world, "ada", x, 0);
        stand(world, "bob", 500 + x, 0);
    }
    expect_contains(call(world, "GET /metrics")->body,
                    kept_copy(before, strcspn(before + 1, "\n") + 2));
}

TEST(a_pose_enters_only_so_many_areas_and_a_player_is_only_so_tall) {
    server *target =
        server_start(.flags = "--max-actor-areas 2", .key = shared_server_with_key()->options.key);
    client *world = world_from(
        target, "{'settings':{'trustPlayerPose':true},'objects':[%s," WIRE("wire", 3000) "]}",
        repeated(3, "{'id':'z#','preset':'zone'," AT_ZERO ",'area':{'radius':9}}", ","));
    stand(world, "ada", 0, 0);
    stand(world, "ada", 0, 0);
    assert_int_equal(length_at(peek_events(world, "entered"), ""), 2);
    expect(call(world, "GET stats"), "{'effects':{'droppedEntries':2}}");
    new_events(world);
    const char *lying = "'pose':{'position':[1000,0,100],'eye':[9000,0,100]}";
    set_actor(as_role(world, "player", "bob"), "bob", "%s", lying);
    set_actor(world, "cy", "%s", lying);
    expect_story(world, "entered:cy");
}

TEST(room_is_kept_for_the_tag_that_leaving_gives) {
    client *world = world_on(server_start(.flags = "--max-entry-bytes 512"),
                             "{" PLATE ",'effects':[{'on':'left','do':'add_tag','tag':'%s'}]},"
                             "{'id':'b','preset':'instant','effects':[{'do':'add_tag','tag':'b'}]}",
                             repeated(100, "x", ""));
    const char *many = repeated(9, "'a-tag-that-takes-up-quite-a-lot-of-room-here-#'", ",");
    set_actor(world, "ada", "'tags':[%s]", many);
    stand(world, "ada", 0, 0);
    expect_word(world, "plate", 0);
    stand(world, "bob", 0, 0);
    set_actor(world, "bob", "'tags':[%s]", many);
    expect_problem(press(world, "b", "bob"), 413, "too_large");
    stand(world, "bob", 500, 0);
    assert_int_equal(length_at(call(world, "GET actors/bob"), "actor.tags"), 10);
}

TEST(the_validator_names_what_is_wrong) {
    static const struct {
        const char *fields, *code, *pointer;
    } cases[] = {
        {"'zone'," AT_ZERO, "missing_field", ""},
        {"'zone','area':{'radius':1}", "missing_field", "/area"},
        {"'zone'," AT_ZERO ",'area':{}", "missing_field", "/area"},
        {"'zone'," AT_ZERO ",'area':{'radius':1,'size':[1,1,1]}", "wrong_type", "/area/radius"},
        {"'zone'," AT_ZERO ",'area':{'radius':0}", "out_of_bounds", "/area/radius"},
        {"'zone'," AT_ZERO ",'area':{'radius':-1}", "out_of_bounds", "/area/radius"},
        {"'zone'," AT_ZERO ",'area':{'size':[1,-1,1]}", "out_of_bounds", "/area/size"},
        {"'mat','commands':[{}]", "unknown_field", "/commands"},
        {"'mat','effects':[{'do':'open','target':'sound'}]", "no_effect", "/effects/0"},
        {"'mat','effects':[{'on':'left','do':'set','value':1}]", "no_effect", "/effects/0"},
        {"'door','effects':[{'on':'entered','do':'open'}]", "no_effect", "/effects/0"},
        {"'door','commands':[{'effects':[{'on':'left','do':'open'}]}]", "wrong_type",
         "/commands/0/effects/0/on"},
        {"'door','commands':[{'touch':true}]", "no_effect", "/commands/0/touch"},
        {"'door'," AT_ZERO ",'area':{'radius':1},'touch':true,'taps':2", "no_effect", "/touch"},
        {"'door'," AT_ZERO ",'area':{'radius':1},'touch':true,'requires':{'input':'1'}",
         "no_effect", "/touch"},
    };
    client *anyone = client_of(shared_server(), "none");
    for (size_t i = 0; i < COUNT(cases); i++) {
        trying("%s", cases[i].fields);
        expect(call(anyone,
                    "POST /v1/check {'presets':[{'id':'mat','extends':'zone'," AT_ZERO
                    ",'area':{'radius':1}}],'objects':[{'id':'sound','preset':'zone'," AT_ZERO
                    ",'area':{'radius':1}},{'id':'a','preset':%s}]}",
                    cases[i].fields),
               "{'findings':[{'code':'%s','pointer':'/objects/1%s'}]}", cases[i].code,
               cases[i].pointer);
    }
}
