// World documents: layering, settings, applying again and pruning.
#include "blackbox.h"

#define MANUAL "'settings':{'clock':'manual'}"
#define apply(world, query, members) \
    expect_status(call(world, "PUT .%s {" MANUAL ",%s}", query, members), 200, "{}")

static client *world_of(const char *members) {
    return world_from(shared_server(), "{" MANUAL ",%s}", members);
}

static const answer *listing(const client *world) {
    return part_at(call(world, "GET objects"), "objects");
}

TEST(creating_a_world_emits_nothing_and_starts_its_clock_at_zero) {
    client *world = client_of(shared_server(), "fresh");
    const answer *made = call(world, "PUT . {" MANUAL ",'objects':[{'id':'a','preset':'door'}]}");
    expect_status(made, 201, "{'id':'fresh','now':0,'objectCount':1,'findings':[]}");
    world->cursor = string_at(made, "cursor");
    expect_committed(press(world, "a", "ada"));
    expect_events(world, "[{'seq':1,'at':0,'type':'state'},{'seq':2,'at':0,'type':'committed'}]");
}

TEST(a_manual_clock_does_not_keep_the_time_that_creating_its_world_took) {
    for (int round = 0; round < 50; round++) {
        client *world = world_with("{'id':'o','preset':'door','autoCloseMs':10}");
        expect(press(world, "o", "ada"), "{'now':0}");
        advance(world, 10);
        expect_word(world, "o", 0);
    }
}

TEST(settings_have_their_defaults) {
    expect(call(world_from(shared_server(), "{}"), "GET ."),
           "{'objectCount':0,'blockers':[],'settings':{'clock':'real','unitsPerMeter':100,"
           "'reachTolerance':50,'requirePose':false,'poseTtlMs':30000,'guests':false,"
           "'trustPlayerPose':false,'publicRuns':false,'expireAfterMs':0}}");
}

TEST(fields_layer_down_the_chain_in_any_order_of_listing) {
    client *world = world_of(
        "'presets':[{'id':'vault','extends':'heavy','locked':true,'prompt':'Haul'},"
        "{'id':'heavy','extends':'door','holdMs':2000,'prompt':'Push','range':400,'name':'Door'}],"
        "'objects':[{'id':'a','preset':'vault'},{'id':'b','preset':'heavy'},"
        "{'id':'c','preset':'vault','locked':false,'holdMs':0,'range':100}]");
    expect_object(world, "a",
                  "{'kind':'door','value':2,'name':'Door','range':400,"
                  "'commands':[{'id':'use','prompt':'Haul','holdMs':2000}]}");
    expect_object(world, "b", "{'kind':'door','value':0,'prompt':'Push'}");
    expect_object(world, "c", "{'value':0,'range':100,'prompt':'Haul'}");
    expect_committed(press(world, "c", "ada"));
}

TEST(a_later_field_replaces_an_earlier_one_whole) {
    client *world = world_of(
        "'presets':[{'id':'base','extends':'instant','tags':['a','b'],'public':{'x':1},"
        "'requires':{'tag':'never'},'payload':{'kind':'montage','name':'Wave','durationMs':900}}],"
        "'objects':[{'id':'o','preset':'base','tags':['c'],'public':{'y':2},"
        "'requires':{'equals':0},'payload':{'kind':'delay'}}]");
    expect_object(world, "o", "{'tags':['c'],'public':{'x':null,'y':2}}");
    expect(press(world, "o", "ada"),
           "{'run':{'stageEnd':500,'payload':{'kind':'delay','name':null}}}");
}

TEST(command_fields_on_an_object_are_defaults_for_its_commands) {
    client *world = world_of("'presets':[{'id':'slow','extends':'hold','icon':'hand'}],"
                             "'objects':[{'id':'o','preset':'slow','prompt':'Use','commands':["
                             "{'id':'a'},{'id':'b','binding':'b','holdMs':50,'prompt':'Jab'}]}]");
    expect_object(world, "o",
                  "{'kind':'instant','commands':[{'id':'a','prompt':'Use','icon':'hand',"
                  "'holdMs':1000},{'id':'b','prompt':'Jab','icon':'hand','holdMs':50}]}");
}

TEST(custom_and_public_round_trip_as_raw_text) {
    const char *raw = "{'big':12345678901234567890,'exact':1.10,'B':null,'b':[1e2,'\\u00e9']}";
    client *world = world_from(shared_server(),
                               "{'public':%s,'objects':[{'id':'o','preset':'door','custom':%s,"
                               "'commands':[{'id':'use','public':[1.50]}]}]}",
                               raw, raw);
    expect_contains(call(world, "GET .")->body, json_text("'public':%s", raw));
    expect_contains(call(world, "GET objects/o")->body, json_text("'custom':%s", raw));
    expect_contains(call(world, "GET objects/o")->body, json_text("'public':[1.50]"));
}

TEST(a_number_out_of_bounds_is_clamped_and_the_object_works) {
    client *world = world_with("{'id':'a','preset':'lever','positions':99,'range':1},"
                               "{'id':'b','preset':'lever','positions':3,'initial':9},"
                               "{'id':'c','preset':'hold','holdMs':-5,'range':1e7}");
    expect_object(world, "a", "{'positions':16,'range':10}");
    expect_word(world, "b", 2);
    expect_object(world, "c", "{'range':10000}");
    expect_committed(press(world, "c", "ada"));
}

TEST(the_clock_is_fixed_at_creation) {
    client *manual = world_of("'objects':[]");
    expect_problem(call(manual, "PUT . {'settings':{'clock':'real'}}"), 409, "clock_fixed");
    expect(call(manual, "POST clock {'advanceMs':70}"), "{'now':70}");
    client *real = world_from(shared_server(), "{}");
    expect_problem(call(real, "PUT . {" MANUAL "}"), 409, "clock_fixed");
    expect_problem(call(real, "POST clock {'advanceMs':1}"), 409, "clock_fixed");
}

TEST(a_real_clock_fires_timers_with_no_request_to_prompt_it) {
    client *world =
        world_from(shared_server(), "{'objects':[{'id':'o','preset':'hold','holdMs':30}]}");
    const answer *started = press(world, "o", "ada");
    expect(call(world, "GET events?types=committed&waitMs=20000&after=%s", world->cursor),
           "{'events':[{'run':'%s','at':%.0f}]}", run_id(started), number_at(started, "now") + 30);
}

TEST(an_unused_world_expires) {
    server *own = server_start();
    client *world = world_from(own, "{'settings':{'expireAfterMs':50}}");
    client *lasting = world_from(own, "{}");
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (length_at(call(world, "GET /v1/worlds"), "worlds") > 1) {
        retry_until(deadline_ms, "the world to expire");
    }
    expect_problem(call(world, "GET ."), 404, "unknown_world");
    expect(call(lasting, "GET ."), "{'objectCount':0}");
}

TEST(an_unchanged_document_emits_nothing_and_keeps_runs_and_timers) {
    const char *level = "'presets':[{'id':'p','extends':'door','autoCloseMs':500}],"
                        "'objects':[{'id':'door','preset':'p'},{'id':'valve','preset':'hold'}]";
    client *world = world_of(level);
    expect_committed(press(world, "door", "ada"));
    const char *run = expect_started(press(world, "valve", "ada"));
    new_events(world);
    apply(world, "", level);
    apply(world, "?prune=true", level);
    expect_story(world, "");
    expect_stage(world, run, "input");
    expect_word(world, "door", 1);
    advance(world, 500);
    expect_word(world, "door", 0);
}

TEST(applying_again_adds_and_redefines_and_keeps_live_state) {
    client *world = world_with("{'id':'a','preset':'door'},{'id':'b','preset':'door'}");
    expect_committed(press(world, "a", "ada"));
    new_events(world);
    expect(apply(world, "",
                 "'objects':[{'id':'a','preset':'door','name':'New'},{'id':'c','preset':'lever'}]"),
           "{'objectCount':3}");
    expect(expect_story(world, "spawned:a spawned:c"),
           "[{'entry':{'id':'a','name':'New','value':1,'serial':2}},"
           "{'entry':{'id':'c','kind':'lever','serial':1}}]");
}

TEST(redefining_a_preset_redefines_the_objects_that_build_on_it) {
    const char *objects = "'objects':[{'id':'a','preset':'p'},{'id':'b','preset':'door'}]";
    client *world = world_of(text("'presets':[{'id':'p','extends':'door'}],%s", objects));
    apply(world, "", text("'presets':[{'id':'p','extends':'door','range':99}],%s", objects));
    expect(expect_story(world, "spawned:a"), "[{'entry':{'range':99}}]");
    apply(world, "", "'presets':[{'id':'p','extends':'door','range':88}]");
    expect(expect_story(world, "spawned:a"), "[{'entry':{'range':88}}]");
    apply(world, "", "'objects':[{'id':'c','preset':'p'}]");
    expect_object(world, "c", "{'range':88}");
}

TEST(initial_fields_and_state_count_only_at_creation) {
    client *world = world_with("{'id':'a','preset':'door'},{'id':'b','preset':'lever'},"
                               "{'id':'c','preset':'door','state':{'value':3}}");
    apply(
        world, "",
        "'objects':[{'id':'a','preset':'door','open':true,'locked':true,'enabled':false},"
        "{'id':'b','preset':'lever','initial':1},{'id':'c','preset':'door','state':{'value':0}}]");
    expect(listing(world), "[{'value':0,'phase':'idle','serial':1},{'value':0},{'value':3}]");
}

TEST(a_destroyed_object_is_not_revived) {
    const char *level = "'objects':[{'id':'gem','preset':'pickup','item':'gem','mode':'destroy'},"
                        "{'id':'wall','preset':'door'}]";
    client *world = world_of(level);
    expect_committed(press(world, "gem", "ada"));
    advance(world, 250);
    expect_outcome(call(world, "DELETE objects/wall"), "changed");
    advance(world, 86400000);
    new_events(world);
    expect(apply(world, "", level), "{'objectCount':0}");
    expect(apply(world, "?prune=true", level), "{'objectCount':0}");
    expect_story(world, "");
    expect_refused(press(world, "gem", "ada"), "not_available");
    expect_problem(call(world, "GET objects/gem"), 404, "unknown_object");
}

TEST(only_prune_removes_what_a_document_omits) {
    client *world = world_of("'presets':[{'id':'p','extends':'hold'}],"
                             "'objects':[{'id':'a','preset':'door'},{'id':'b','preset':'p'}]");
    const char *run = expect_started(press(world, "b", "ada"));
    new_events(world);
    expect(apply(world, "", "'objects':[{'id':'a','preset':'door'}]"), "{'objectCount':2}");
    expect_story(world, "");
    expect(apply(world, "?prune=true", "'objects':[{'id':'a','preset':'door'}]"),
           "{'objectCount':1}");
    expect_contains(new_events(world)->body, json_text("'removed'"));
    expect_cancelled(world, run, "lost");
    expect_status(call(world, "PUT objects/c {'preset':'p'}"), 422,
                  "{'findings':[{'code':'unknown_preset'}]}");
}

TEST(a_pruned_object_returns_when_a_document_lists_it_again) {
    client *world = world_with("{'id':'a','preset':'door'}");
    apply(world, "?prune=true", "'objects':[]");
    apply(world, "?prune=true", "'objects':[{'id':'a','preset':'door'}]");
    expect_story(world, "removed:a spawned:a");
}

TEST(a_document_never_touches_what_was_spawned_or_redefined_singly) {
    client *world = world_of("'presets':[{'id':'p','extends':'door','range':100}],"
                             "'objects':[{'id':'a','preset':'p'}]");
    expect_status(call(world, "PUT objects/a {'preset':'p','name':'Mine'}"), 200, "{}");
    expect_status(call(world, "PUT objects/b {'preset':'p'}"), 201, "{}");
    new_events(world);
    apply(world, "",
          "'presets':[{'id':'p','extends':'door','range':200}],"
          "'objects':[{'id':'a','preset':'lever'},{'id':'b','preset':'lever'}]");
    apply(world, "?prune=true", "'objects':[]");
    expect_story(world, "");
    expect(listing(world),
           "[{'id':'a','kind':'door','name':'Mine','range':100},{'kind':'door','range':100}]");
}

TEST(redefining_cancels_uncommitted_runs_only) {
    const char *level = "'objects':[{'id':'a','preset':'hold','name':'Old'},{'id':'b','name':'Old',"
                        "'preset':'toggle','payload':{'kind':'montage','durationMs':90,"
                        "'commitAtMs':10}}]";
    client *world = world_of(level);
    const char *holding = expect_started(press(world, "a", "ada"));
    const char *finishing = expect_started(press(world, "b", "bob"));
    advance(world, 10);
    apply(world, "", "'objects':[{'id':'a','preset':'hold'},{'id':'b','preset':'toggle'}]");
    expect_cancelled(world, holding, "lost");
    expect_object(world, "a", "{'phase':'idle'}");
    advance(world, 80);
    expect_run(world, finishing, "{'stage':'ended','result':'committed'}");
    expect_object(world, "b", "{'value':1,'phase':'idle'}");
}

TEST(redefining_keeps_the_timers_that_still_apply) {
    client *world = world_with("{'id':'a','preset':'door','autoCloseMs':100},"
                               "{'id':'b','preset':'door','autoCloseMs':100}");
    set_state(world, "a", "'open':true");
    set_state(world, "b", "'open':true");
    apply(world, "",
          "'objects':[{'id':'a','preset':'door','autoCloseMs':100,'name':'A'},"
          "{'id':'b','preset':'door'}]");
    new_events(world);
    advance(world, 1000);
    expect(expect_story(world, "state:a"), "[{'at':100}]");
}

TEST(a_change_of_kind_starts_afresh_but_the_serial_goes_on) {
    client *world = world_with("{'id':'a','preset':'door','autoCloseMs':100,'cooldownMs':900}");
    expect(press(world, "a", "ada"), "{'object':{'serial':2}}");
    new_events(world);
    apply(world, "", "'objects':[{'id':'a','preset':'lever','positions':4,'initial':3}]");
    expect(expect_story(world, "state:a spawned:a"),
           "[{'value':3,'previous':1,'phase':'idle','serial':3},"
           "{'entry':{'kind':'lever','value':3,'serial':3}}]");
    advance(world, 1000);
    expect_story(world, "");
}

TEST(applying_again_replaces_settings_and_merges_blockers) {
    client *world = world_from(shared_server(),
                               "{'settings':{'reachTolerance':5,'publicRuns':true},'blockers':["
                               "{'id':'a','center':[0,0,0],'size':[1,1,1]},"
                               "{'id':'b','center':[0,0,0],'size':[1,1,1]}]}");
    expect(call(world, "PUT . {'settings':{'poseTtlMs':7},'blockers':["
                       "{'id':'b','center':[9,0,0],'size':[1,1,1]},"
                       "{'id':'c','center':[0,0,0],'size':[1,1,1]}]}"),
           "{}");
    expect(call(world, "GET ."),
           "{'settings':{'reachTolerance':50,'publicRuns':false,'poseTtlMs':7},"
           "'blockers':[{'id':'a'},{'id':'b','center':{'x':9}},{'id':'c'}]}");
}

TEST(any_error_refuses_the_whole_document) {
    static const char *const faults[][2] = {
        {"{'id':'z','preset':'lever','locked':true}", "unknown_field"},
        {"{'id':'z','preset':'gate'}", "unknown_preset"},
        {"{'id':'z','preset':'door','holdMs':[]}", "wrong_type"},
        {"{'id':'new','preset':'door'}", "duplicate_id"},
    };
    client *world = world_with("{'id':'old','preset':'door'}");
    for (size_t row = 0; row < COUNT(faults); row++) {
        const char *document =
            text("{" MANUAL ",'objects':[{'id':'new','preset':'door'},%s]}", faults[row][0]);
        expect_status(call(world, "PUT .?prune=true %s", document), 422,
                      "{'code':'invalid_document','findings':[{'code':'%s'}]}", faults[row][1]);
        expect_status(call(world, "PUT /v1/worlds/unborn %s", document), 422, "{}");
    }
    expect_status(call(world, "PUT . {" MANUAL ",'objects':[{'id':'bare'}]}"), 422, "{}");
    expect_story(world, "");
    expect(listing(world), "[{'id':'old'}]");
    expect_problem(call(world, "GET /v1/worlds/unborn"), 404, "unknown_world");
}

TEST(a_world_file_is_applied_with_prune_only_when_it_has_changed) {
    const char *path = text("%s/level.json", temporary_directory());
    const char *first =
        json_text("{'objects':[{'id':'a','preset':'door'},{'id':'b','preset':'door'}]}");
    write_file(path, first, strlen(first));
    client *world = client_of(server_start(.flags = text("--world %s", path)), "level");
    expect_committed(press(world, "a", "ada"));
    call(world, "PUT . {'objects':[{'id':'c','preset':'door'}]}");
    const char *respaced = text("// The level\r\n%s\r\n", first);
    write_file(path, respaced, strlen(respaced));
    server_restart(world->server);
    expect(listing(world), "[{'id':'a'},{'id':'b'},{'id':'c'}]");
    server_stop(world->server);
    const char *second = json_text("{'objects':[{'id':'a','preset':'door','name':'A'}]}");
    write_file(path, second, strlen(second));
    server_restart(world->server);
    expect(listing(world), "[{'id':'a','name':'A','value':1}]");
    expect_contains(server_log(world->server), "removed 'b'");
    expect_contains(server_log(world->server), "removed 'c'");
}

TEST(a_document_with_no_settings_keeps_them_unless_it_prunes) {
    client *world =
        world_from(shared_server(), "{'settings':{'unitsPerMeter':1,'requirePose':true}}");
    expect(call(world,
                "PUT . {'objects':[{'id':'o','preset':'instant','position':[0,0,0],'range':2}]}"),
           "{'findings':[]}");
    expect_refused(press(world, "o", "ada"), "no_pose");
    expect_refused(press(world, "o", "ada", "'pose':{'position':[100,0,0]}"), "out_of_range");
    call(world, "PUT . {'settings':{}}");
    expect(call(world, "GET ."), "{'settings':{'unitsPerMeter':100,'requirePose':false}}");
    call(world, "PUT . {'settings':{'guests':true}}");
    call(world, "PUT .?prune=true {}");
    expect(call(world, "GET ."), "{'settings':{'guests':false}}");
}

TEST(spacing_inside_raw_json_is_no_redefinition) {
    static const char form[] =
        "PUT . {'presets':[{'id':'p','extends':'hold','public':%s}],'objects':[{'id':'o',"
        "'preset':'p','custom':%s,'commands':[{'payload':{'kind':'delay','data':%s}}]}]}";
    const char *tight = "{'a':[1,'x\\\\','y z']}";
    const char *loose = "{ 'a' :\r\n\t[1, 'x\\\\', 'y z' ] }";
    client *world = world_with("%s", "");
    call(world, "%s", text(form, tight, tight, tight));
    const char *run = expect_started(press(world, "o", "ada"));
    new_events(world);
    expect(call(world, "%s", text(form, loose, loose, loose)), "{}");
    expect_story(world, "");
    expect(call(world, "%s", text(form, tight, "{'a':[1,'x\\\\','yz']}", tight)), "{}");
    expect_cancelled(world, run, "lost");
}
