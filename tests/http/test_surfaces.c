// What a prompt draws for the focus.
#include "blackbox.h"

// Ada looks at the object.
static client *panel_with(const char *fields) {
    client *world =
        world_on(shared_server_with_key(),
                 "{'id':'o','position':[100,0,0],%s},{'id':'valve','preset':'hold'}", fields);
    set_actor(world, "ada", "'pose':{'position':[0,0,0],'facing':[1,0,0]}");
    return world;
}

static const answer *page_of(const client *world, int page) {
    return part_at(call(world, "POST actors/ada/focus {'page':%d}", page), "surface");
}

static const answer *surface_of(const client *world) {
    return page_of(world, 1);
}

TEST(commands_come_best_first_with_their_pattern_and_without_the_hidden) {
    client *world = panel_with(
        "'preset':'door','locked':true,'operates':false,'commands':["
        "{'id':'open','operates':true,'priority':5},{'id':'knock','taps':3,'binding':'alt'},"
        "{'id':'pick','holdMs':900,'priority':1,'prompt':'ui.pick','icon':'pin','public':[1]},"
        "{'id':'secret','priority':9,'hidden':true,'requires':{'tag':'t'}},"
        "{'id':'off','enabled':false},{'id':'broken','payload':{'kind':'montage'}}]");
    expect(surface_of(world),
           "{'page':1,'pages':1,'more':false,'back':false,'run':null,'commands':["
           "{'id':'pick','prompt':'ui.pick','icon':'pin','binding':'interact','pattern':'hold',"
           "'holdMs':900,'usable':true,'reason':null,'public':[1]},"
           "{'id':'knock','binding':'alt','pattern':'taps','taps':3},"
           "{'id':'open','pattern':'press','usable':false,'reason':'locked','text':'Locked'},"
           "{'id':'broken','usable':false,'reason':'invalid_setup'}]}");
}

TEST(pages_count_from_one_and_markers_are_not_commands) {
    client *world = panel_with(
        text("'preset':'instant','commands':[%s]", repeated(9, "{'id':'c#','binding':'b#'}", ",")));
    expect(
        page_of(world, 1),
        "{'page':1,'pages':3,'more':true,'back':false,'commands':[{'id':'c0'},{},{},{'id':'c3'}]}");
    expect(page_of(world, 2),
           "{'page':2,'more':true,'back':true,'commands':[{'id':'c4'},{},{},{}]}");
    expect(page_of(world, 3), "{'more':false,'back':true,'commands':[{'id':'c8'}]}");
    expect(page_of(world, 40), "{'page':3,'commands':[{'id':'c8'}]}");
    expect(call(world, "POST actors/ada/focus {'profile':{'pageSize':9}}"),
           "{'surface':{'pages':1}}");
}

TEST(the_surface_and_the_press_agree) {
    static const char *const rows[][3] = {
        {"'preset':'door','locked':true", NULL, "locked"},
        {"'preset':'door','requires':{'tag':'t'},'deniedText':'Staff'", NULL, "requirement"},
        {"'preset':'pickup'", "o/press {'actor':'bob'}", "already_taken"},
        {"'preset':'door','cooldownMs':70", "o/press {'actor':'bob'}", "cooldown"},
        {"'preset':'door','travelMs':70", "o/press {'actor':'bob'}", "in_use"},
        {"'preset':'hold'", "o/press {'actor':'bob'}", "in_use"},
        {"'preset':'hold','claim':'queue','queueSize':0", "o/press {'actor':'bob'}", "locked"},
        {"'preset':'door'", "valve/press {'actor':'ada'}", "actor_busy"},
        {"'preset':'hold','claim':'queue'", "o/press {'actor':'bob'}", NULL},
        {"'preset':'hold','coop':{}", "o/press {'actor':'bob'}", NULL},
        {"'preset':'door','taps':3", "o/press {'actor':'ada'}", NULL},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = panel_with(rows[row][0]);
        if (rows[row][1]) {
            expect(call(world, "POST objects/%s", rows[row][1]), "{'reason':null}");
        }
        const answer *shown = part_at(surface_of(world), "commands.0");
        const answer *got = press(world, "o", "ada");
        expect(got, "{'reason':%s}", rows[row][2] ? text("'%s'", rows[row][2]) : "null");
        expect(shown, "{'usable':%s}", rows[row][2] ? "false" : "true");
        static const char *const members[] = {"reason", "text", "retryAfterMs"};
        for (size_t index = 0; index < COUNT(members); index++) {
            assert_string_equal(json_print(json_at(shown->json, members[index])),
                                json_print(json_at(got->json, members[index])));
        }
    }
}

TEST(a_variant_shows_on_its_actors_surface) {
    client *world = panel_with("'preset':'hold','prompt':'Hold',"
                               "'variants':[{'when':{'tag':'tap'},'holdMs':0,'prompt':'Tap'}]");
    expect(surface_of(world), "{'commands':[{'prompt':'Hold','pattern':'hold'}]}");
    set_actor(world, "ada", "'tags':['tap']");
    expect(surface_of(world), "{'commands':[{'prompt':'Tap','pattern':'press'}]}");
}

TEST(the_layout_follows_the_commands_and_not_the_state) {
    client *world = panel_with("'preset':'door'");
    const char *layout = string_at(surface_of(world), "layout");
    set_state(world, "o", "'locked':true");
    expect(surface_of(world), "{'layout':'%s'}", layout);
    expect(call(world, "PUT objects/o {'preset':'door','position':[90,0,0],'name':'N'}"), "{}");
    expect(surface_of(world), "{'layout':'%s'}", layout);
    expect(call(world, "PUT objects/o {'preset':'door','position':[90,0,0],'holdMs':5}"), "{}");
    assert_string_not_equal(string_at(surface_of(world), "layout"), layout);
}

TEST(the_run_shows_its_progress_and_whether_this_caller_can_cancel) {
    client *world = panel_with("'preset':'hold','payload':{'kind':'manual'}");
    client *player = as_role(world, "player", "ada");
    const char *run = expect_started(press(player, "o", NULL));
    advance(world, 250);
    expect(surface_of(player), "{'run':{'id':'%s','progress':0.25,'cancellable':true}}", run);
    expect(call(world, "POST actors/bob/focus {'pose':{'position':[0,0,0]}}"),
           "{'surface':{'run':null}}");
    advance(world, 750);
    expect(surface_of(player), "{'run':{'stage':'payload','cancellable':false}}");
}

TEST(a_player_sees_nothing_that_is_for_servers) {
    client *world = panel_with("'preset':'pickup','item':'secret','custom':'secret',"
                               "'requires':{'tag':'secret'}");
    const answer *surface = surface_of(as_role(world, "player", "ada"));
    expect(surface, "{'commands':[{'reason':'requirement'}]}");
    assert_null(strstr(surface->body, "secret"));
}

static const answer *ask_surface(const client *world, const char *further) {
    return call(world, "POST objects/o/surface {'actor':'ada'%s}", further);
}

TEST(a_surface_can_be_had_from_anywhere_for_any_point_and_page) {
    client *world = panel_with(
        "'preset':'door','points':[{'id':'p','position':[0,9,0]}],'commands':[{'id':'a'},"
        "{'id':'b'},{'id':'c'},{'id':'d'},{'id':'there','point':'p'}]");
    set_actor(world, "ada", "'pose':{'position':[90000,0,0]}");
    expect(ask_surface(world, ""),
           "{'focus':null,'visible':null,'surface':{'pages':1,'validMs':null,"
           "'commands':[{'id':'a','usable':true},{},{},{}]}}");
    expect(ask_surface(world, ",'point':'p','page':2"),
           "{'surface':{'page':2,'commands':[{'id':'there','point':'p','usable':true}]}}");
    expect_problem(ask_surface(world, ",'point':'q'"), 404, "unknown_point");
    expect(call(world, "POST objects/valve/surface {'actor':'nobody'}"),
           "{'surface':{'commands':[{'pattern':'hold','usable':true}]}}");
    expect_problem(call(world, "POST objects/none/surface {'actor':'ada'}"), 404, "unknown_object");
    expect_problem(call(world, "POST objects/o/surface {}"), 400, "missing_field");
}

TEST(a_surface_that_can_change_with_no_event_says_when_to_ask_again) {
    static const char *const restless[] = {
        "'requires':{'not':{'object':'valve','equals':1}}",
        "'facing':[1,0,0],'commands':[{'requires':{'side':'back'}}]",
        "'variants':[{'when':{'object':'valve','equals':1},'prompt':'Other'}]",
        "'cooldownMs':9000,'cooldownScope':'command'",
        "'holdMs':900,'claimScope':'command'",
        "'commands':[{'id':'a'},{'id':'b','enabled':false}]",
    };
    for (size_t i = 0; i < sizeof restless / sizeof *restless; i++) {
        expect(ask_surface(panel_with(text("'preset':'door',%s", restless[i])), ""),
               "{'surface':{'validMs':500}}");
    }
    client *world = panel_with("'preset':'door','requires':{'not':{'tag':'t'}},'cooldownMs':9000,"
                               "'cooldownPerActor':true");
    expect(ask_surface(world, ""), "{'surface':{'validMs':null}}");
    expect(call(world, "POST objects/o/press {'actor':'ada'}"), "{'outcome':'committed'}");
    expect(ask_surface(world, ""), "{'surface':{'validMs':9000}}");
    expect(call(world, "POST objects/valve/press {'actor':'ada'}"), "{'outcome':'started'}");
    expect(ask_surface(world, ""), "{'surface':{'validMs':500,'run':{'object':'valve'}}}");
}

TEST(an_entry_tells_what_a_focus_needs_and_nothing_of_a_hidden_command) {
    client *world = panel_with(
        "'preset':'door','lineOfSight':false,'markerRange':900,'focusBias':-0.5,'points':["
        "{'id':'p','position':[1,2,3]},{'id':'q','position':[0,0,0]}],'commands':["
        "{'id':'a','priority':2},{'id':'b','point':'p','priority':-1},"
        "{'id':'c','priority':9,'hidden':true,'requires':{'tag':'t'}},"
        "{'id':'d','point':'q','priority':8,'variants':[{'when':{'tag':'t'},'hidden':true}]}]");
    expect(call(world, "GET objects"),
           "{'objects':[{'lineOfSight':false,'markerRange':900,'focusBias':-0.5,'priority':2,"
           "'detail':null,'points':[{'id':'p','position':{'x':1,'y':2,'z':3},'priority':-1},"
           "{'id':'q','priority':null}]},"
           "{'id':'valve','lineOfSight':null,'markerRange':null,'priority':null,'points':null}]}");
}

TEST(points_that_do_not_fit_an_entry_are_left_to_get) {
    client *world = panel_with(text("'preset':'door','priority':4,'public':'%s','points':[%s]",
                                    repeated(7000, "x", ""),
                                    repeated(64, "{'id':'p#','position':[#,0,0]}", ",")));
    expect(call(world, "GET objects"),
           "{'objects':[{'detail':true,'points':null,'priority':4},{}]}");
    expect(call(world, "GET objects/o"), "{'object':{'detail':null,'points':[%s]}}",
           repeated(64, "{'id':'p#'}", ","));
}
