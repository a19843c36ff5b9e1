// Export, and restoring it as a new world.
#include "blackbox.h"

TEST(a_restored_world_exports_the_same_again) {
    const char *fixture = read_file(source_path("tests/fixtures/documents/version-1.json"));
    client *world = world_from(shared_server(), "%s", fixture);
    const answer *first = call(world, "GET export");
    expect(first,
           "{'custom':{'seed':7},'destroyed':['old-coin'],'presets':[{'id':'heavy'}],"
           "'blockers':[{'id':'leaf'}],'actors':[{'id':'ada','tags':['thief']}],'timers':[{},{}]}");
    assert_string_equal(call(restored(world), "GET export")->body, first->body);
}

TEST(so_does_one_with_every_field_of_the_present_version) {
    const char *fixture = read_file(source_path("tests/fixtures/documents/version-2.json"));
    client *world = world_from(shared_server(), "%s", fixture);
    const answer *document = expect(call(world, "GET export"), "{'consumers':['inventory']}");
    client *copy = client_of(world->server, "version-2");
    expect_status(call_with_bytes(copy, "PUT", ".", document->body, document->size), 201, "{}");
    assert_string_equal(call(copy, "GET export")->body, document->body);
}

TEST(each_example_survives_the_round_trip) {
    static const char *const names[] = {"demo", "heist", "market", "roleplay", "tower"};
    for (size_t i = 0; i < COUNT(names); i++) {
        trying("%s", names[i]);
        client *world = client_of(shared_server(), names[i]);
        const char *example = read_file(source_path(text("schemas/examples/%s.json", names[i])));
        expect(call_with_bytes(world, "PUT", ".", example, strlen(example)), "{'findings':[]}");
        assert_string_equal(call(restored(world), "GET export")->body,
                            call(world, "GET export")->body);
    }
}

TEST(state_tags_and_disabled_commands_are_restored) {
    client *world = world_with(
        "{'id':'door','preset':'door','locked':true},{'id':'dial','preset':'lever','wrap':false},"
        "{'id':'shrine','preset':'instant','commands':[{'id':'pray','effects':["
        "{'do':'add_tag','tag':'blessed'},{'do':'disable','command':'pray'}]}]}");
    set_state(world, "door", "'locked':false,'open':true");
    expect_committed(press(world, "dial", "ada"));
    expect_committed(press(world, "shrine", "ada"));
    client *copy = restored(world);
    expect_object(copy, "door", "{'value':1,'serial':2}");
    expect_object(copy, "dial", "{'value':1,'phase':'disabled'}");
    expect_refused(press(copy, "shrine", "bo"), "not_available");
    expect(call(copy, "GET actors/ada"), "{'actor':{'tags':['blessed']}}");
}

TEST(timers_and_cooldowns_go_on_with_the_time_that_was_left) {
    client *world =
        world_with("{'id':'door','preset':'door','autoCloseMs':1000},"
                   "{'id':'coin','preset':'pickup','item':'coin','graceMs':100,'respawnMs':900},"
                   "{'id':'bell','preset':'instant','cooldownMs':1000,'cooldownPerActor':true,"
                   "'effects':[{'do':'set','value':5,'afterMs':1000}]}");
    expect_committed(press(world, "door", "ada"));
    expect_committed(press(world, "coin", "ada"));
    expect_committed(press(world, "bell", "ada"));
    advance(world, 400);
    client *copy = restored(world);
    expect(press(copy, "bell", "ada"), "{'reason':'cooldown','retryAfterMs':600}");
    advance(copy, 599);
    expect_events(copy, "[]");
    advance(copy, 1);
    expect_object(copy, "door", "{'value':0}");
    expect_object(copy, "coin", "{'value':2,'phase':'idle'}");
    expect_object(copy, "bell", "{'value':5}");
}

TEST(a_run_in_progress_is_exported_as_cancelled) {
    client *world = world_with("{'id':'vault','preset':'door','holdMs':1000}");
    expect_outcome(press(world, "vault", "ada"), "started");
    client *copy = restored(world);
    advance(copy, 5000);
    expect_object(copy, "vault", "{'value':0,'phase':'idle'}");
    expect_object(world, "vault", "{'phase':'busy'}");
}

static const char *level(const char *name) {
    return text(
        "{'settings':{'clock':'manual'},'presets':[{'id':'p','extends':'door','name':'%s'}],"
        "'objects':[{'id':'gem','preset':'pickup','item':'gem','mode':'destroy'}]}",
        name);
}

TEST(what_was_destroyed_or_spawned_singly_stays_so) {
    client *world = world_from(shared_server(), "%s", level("Old"));
    expect(call(world, "PUT objects/gate {'preset':'p','custom':{'n':1.50,'z':'\\u0000'}}"), "{}");
    expect(call(world, "PUT . %s", level("New")), "{}");
    expect_committed(press(world, "gem", "ada"));
    advance(world, 250);
    client *copy = restored(world);
    expect(call(copy, "PUT .?prune=true %s", level("Newer")), "{'objectCount':1}");
    expect_problem(call(copy, "GET objects/gem"), 404, "unknown_object");
    const answer *gate = expect(call(copy, "GET objects/gate"), "{'object':{'name':'Old'}}");
    expect_contains(gate->body, "{\"n\":1.50,\"z\":\"\\u0000\"}");
}

TEST(the_deepest_spawn_can_be_restored) {
    client *world = world_with("{'id':'a','preset':'door'}");
    expect(call(world, "PUT objects/deep {'preset':'door','custom':%s%s}", repeated(31, "[", ""),
                repeated(31, "]", "")),
           "{}");
    expect(call(restored(world), "GET ."), "{'objectCount':2}");
}

TEST(a_large_world_is_exported_with_what_a_cancel_would_undo) {
    client *world = world_with("%s,{'id':'crank','preset':'hold','effects':["
                               "{'on':'started','do':'lock','target':'d4999'},"
                               "{'on':'cancelled','do':'unlock','target':'d4999'}]}",
                               repeated(5000, "{'id':'d#','preset':'door'}", ","));
    expect_outcome(press(world, "crank", "ada"), "started");
    client *copy = restored(world);
    expect(call(copy, "GET ."), "{'objectCount':5001}");
    expect_object(copy, "d4999", "{'value':0}");
    expect_object(world, "d4999", "{'value':2}");
}

TEST(a_large_world_is_restored_whole) {
    client *world =
        world_with("%s", repeated(5000, "{'id':'d#','preset':'door','position':[#,0,0]}", ","));
    expect_committed(press(world, "d4999", "ada"));
    client *copy = restored(world);
    expect(call(copy, "GET ."), "{'objectCount':5000}");
    expect_object(copy, "d4999", "{'value':1,'position':{'x':4999}}");
}
