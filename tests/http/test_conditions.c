// Conditions, variants and a server's override.
#include "blackbox.h"

TEST(each_form_of_condition_holds_or_fails) {
    static const struct {
        const char *condition;
        bool holds;
    } rows[] = {
        {"{}", true},
        {"{'tag':'red'}", true},
        {"{'tag':'Red'}", false},
        {"{'not':{'tag':'blue'}}", true},
        {"{'all':[]}", true},
        {"{'all':[{'tag':'red'},{'tag':'blue'}]}", false},
        {"{'all':[{'tag':'red'},{'not':{'not':{'equals':6}}}]}", true},
        {"{'any':[{'tag':'blue'},{'tag':'red'}]}", true},
        {"{'any':[{'tag':'blue'},{'tag':'green'}]}", false},
        {"{'equals':6}", true},
        {"{'equals':0}", false},
        {"{'mask':3}", true},
        {"{'mask':1}", false},
        {"{'mask':3,'equals':2}", true},
        {"{'mask':1,'equals':0}", true},
        {"{'tag':'red','equals':5}", false},
        {"{'phase':'idle'}", true},
        {"{'object':'off'}", true},
        {"{'object':'off','phase':'idle'}", false},
        {"{'object':'off','phase':'disabled','equals':-1}", true},
        {"{'object':'off','mask':2147483648}", true},
        {"{'object':'gone'}", false},
        {"{'not':{'object':'gone','equals':1}}", false},
        {"{'not':{'all':[{'tag':'red'},{'object':'gone'}]}}", false},
        {"{'not':{'any':[{'tag':'blue'},{'object':'gone'}]}}", false},
        {"{'side':'front'}", false},
        {"{'side':'back'}", false},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row].condition);
        client *world =
            world_with("{'id':'o','preset':'instant','state':{'value':6},'position':[0,0,0],"
                       "'facing':[1,0,0],'requires':%s},"
                       "{'id':'off','preset':'instant','enabled':false,'state':{'value':-1}}",
                       rows[row].condition);
        expect(press(world, "o", "ada", "'tags':['red']"), "%s",
               rows[row].holds ? "{'outcome':'committed'}" : "{'reason':'requirement'}");
    }
}

TEST(an_objects_requirement_adds_to_its_commands) {
    client *world = world_with("{'id':'o','preset':'instant','requires':{'tag':'a'},'commands':["
                               "{'id':'use','requires':{'tag':'b'},'deniedText':'<No> & no'}]}");
    expect(press(world, "o", "ada", "'tags':['a']"), "{'reason':'requirement','text':'<No> & no'}");
    expect_refused(press(world, "o", "ada", "'tags':['b']"), "requirement");
    expect_committed(press(world, "o", "ada", "'tags':['a','b']"));
}

TEST(a_condition_fails_once_its_object_is_removed) {
    client *world = world_with("{'id':'o','preset':'hold','requires':{'not':{'object':'alarm',"
                               "'equals':1}}},{'id':'alarm','preset':'toggle'}");
    const char *run = expect_started(press(world, "o", "ada"));
    expect_outcome(call(world, "DELETE objects/alarm"), "changed");
    advance(world, 1000);
    expect_run(world, run, "{'reason':'lost','cause':'requirement'}");
}

TEST(a_presses_tags_last_for_its_run_only) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':10,'requires':{'tag':'t'}}");
    expect_outcome(press(world, "o", "ada", "'tags':['t']"), "started");
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':[]}}");
    advance(world, 10);
    expect_word(world, "o", 1);
    expect_refused(press(world, "o", "ada"), "requirement");
}

TEST(side_is_where_the_actor_stands_by_the_objects_facing) {
    client *world = world_with("{'id':'o','preset':'instant','position':[100,100,0],"
                               "'facing':[0,-5,0],'requires':{'side':'front'},'commands':["
                               "{'id':'use'}]},{'id':'b','preset':'instant','position':[100,100,0],"
                               "'facing':[0,-5,0],'requires':{'side':'back'}}");
    set_actor(world, "ada", "'pose':{'position':[180,99,0],'facing':[0,-1,0]}");
    expect_committed(press(world, "o", "ada"));
    expect_refused(press(world, "b", "ada"), "requirement");
    set_actor(world, "ada", "'pose':{'position':[180,101,0]}");
    expect_refused(press(world, "o", "ada"), "requirement");
    expect_committed(press(world, "b", "ada"));
}

static client *world_with_variants(void) {
    return world_with("{'id':'o','preset':'toggle','holdMs':1000,'cooldownMs':70,'variants':["
                      "{'when':{'tag':'tap'},'holdMs':0},"
                      "{'when':{'tag':'quick'},'holdMs':200,'cooldownMs':5}]}");
}

TEST(the_first_variant_that_matches_replaces_only_its_fields) {
    expect(press(world_with_variants(), "o", "ada"), "{'run':{'holdMs':1000}}");
    expect(press(world_with_variants(), "o", "ada", "'tags':['quick']"),
           "{'run':{'holdMs':200,'stageEnd':200}}");
    expect(press(world_with_variants(), "o", "ada", "'tags':['quick','tap']"),
           "{'outcome':'committed','object':{'phaseEnd':70}}");
}

TEST(the_variant_is_fixed_when_the_run_starts) {
    client *world = world_with_variants();
    set_actor(world, "ada", "'tags':['quick']");
    expect_outcome(press(world, "o", "ada"), "started");
    set_actor(world, "ada", "'tags':[]");
    advance(world, 200);
    expect_object(world, "o", "{'value':1,'phaseEnd':205}");
}

TEST(a_variant_pushes_or_pulls_by_side) {
    client *world = world_with(
        "{'id':'o','preset':'door','position':[0,0,0],'facing':[1,0,0],'claim':'shared',"
        "'payload':{'kind':'montage','name':'Push','durationMs':500},'variants':[{'when':{'side':"
        "'back'},'payload':{'kind':'montage','name':'Pull','durationMs':700}}]}");
    expect(press(world, "o", "ada", "'pose':{'position':[50,0,0]}"),
           "{'run':{'stageEnd':500,'payload':{'name':'Push'}}}");
    expect(press(world, "o", "bob", "'pose':{'position':[-50,0,0]}"),
           "{'run':{'stageEnd':700,'payload':{'name':'Pull'}}}");
}

TEST(an_override_serves_one_run_and_beats_a_variant) {
    client *world = world_with_variants();
    expect(press(world, "o", "ada", "'tags':['quick'],'override':{'holdMs':30}"),
           "{'run':{'holdMs':30}}");
    advance(world, 30);
    expect_object(world, "o", "{'value':1,'phaseEnd':35}");
    advance(world, 5);
    expect(press(world, "o", "ada"), "{'run':{'holdMs':1000}}");
}

TEST(a_payload_is_replaced_only_within_its_family) {
    static const char *const rows[][3] = {
        {"'kind':'delay'", "'kind':'manual'", "{'kind':'manual'}"},
        {"'kind':'manual'", "'kind':'event','name':'E'", "{'kind':'event'}"},
        {"'kind':'ability','name':'A'", "'kind':'ability','name':'A','data':7", "{'data':7}"},
        {"'kind':'ability','name':'A'", "'kind':'ability','name':'B'", "{'name':'A'}"},
        {"'kind':'ability','name':'A'", "'kind':'delay'", "{'kind':'ability'}"},
        {"'kind':'delay'", "'kind':'ability','name':'A'", "{'kind':'delay'}"},
        {"'kind':'manual'", "'kind':'none'", "{'kind':'manual'}"},
        {"'kind':'manual'", "'kind':'montage'", "{'kind':'manual'}"},
        {"'kind':'none'", "'kind':'delay'", "null"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s by %s", rows[row][0], rows[row][1]);
        client *world = world_with("{'id':'a','preset':'instant','payload':{%s}},"
                                   "{'id':'b','preset':'instant','payload':{%s},"
                                   "'variants':[{'when':{'tag':'v'},'payload':{%s}}]}",
                                   rows[row][0], rows[row][0], rows[row][1]);
        expect(press(world, "a", "ada", "'override':{'payload':{%s}}", rows[row][1]),
               "{'run':{'payload':%s}}", rows[row][2]);
        expect(press(world, "b", "bob", "'tags':['v']"), "{'run':{'payload':%s}}", rows[row][2]);
    }
}

TEST(a_payload_that_was_not_replaced_is_logged) {
    client *world = world_on(server_start(), "{'id':'odd-chest','preset':'instant'}");
    expect_committed(press(world, "odd-chest", "ada", "'override':{'payload':{'kind':'manual'}}"));
    server_await_log(world->server, "odd-chest");
    expect_contains(server_log(world->server), "payload");
}

TEST(a_runs_own_claim_does_not_fail_its_requirement_of_idle) {
    client *world =
        world_with("{'id':'o','preset':'toggle','holdMs':10,'requires':{'phase':'idle'}}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 10);
    expect_word(world, "o", 1);
}
