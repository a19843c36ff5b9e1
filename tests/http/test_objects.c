// Single objects and worlds: get, list, spawn, write, remove, delete and count.
#include "blackbox.h"

TEST(an_entry_has_its_defaults_and_no_nulls) {
    client *world = world_with("{'id':'o','preset':'door'}");
    const answer *got = call(world, "GET objects/o");
    expect(got,
           "{'now':0,'cursor':'%s','object':{'id':'o','kind':'door','value':0,'previous':0,"
           "'phase':'idle','phaseStart':0,'phaseEnd':0,'serial':1,'range':250,'prompt':'Interact',"
           "'name':null,'position':null,'item':null,'commands':[{'id':'use','prompt':'Interact',"
           "'binding':'interact','priority':0,'enabled':true,'icon':null,'point':null}]}}",
           world->cursor);
    assert_null(strstr(got->body, "null"));
}

TEST(a_vector_is_read_in_both_forms_and_written_in_one) {
    client *world = world_with("{'id':'o','preset':'door','position':[1,2.5,-3],"
                               "'facing':{'x':0,'y':1,'z':0}}");
    expect_object(world, "o", "{'position':{'x':1,'y':2.5,'z':-3},'facing':{'x':0,'y':1,'z':0}}");
}

TEST(a_list_pages_in_the_order_of_ids_and_filters_by_tag) {
    client *world =
        world_with("{'id':'c','preset':'door','tags':['t']},{'id':'a','preset':'door'},"
                   "{'id':'d','preset':'door'},{'id':'b','preset':'door','tags':['t']}");
    expect(call(world, "GET objects?limit=3"),
           "{'objects':[{'id':'a'},{'id':'b'},{'id':'c'}],'next':'c','cursor':'*','now':0}");
    expect_outcome(call(world, "DELETE objects/c"), "changed");
    expect(call(world, "GET objects?limit=3&after=c"), "{'objects':[{'id':'d'}],'next':null}");
    expect(call(world, "GET objects?limit=3"), "{'objects':[{},{},{}],'next':null}");
    expect(call(world, "PUT objects/aa {'preset':'door','tags':['u','t']}"), "{}");
    expect(call(world, "GET objects?tag=t&limit=1"), "{'objects':[{'id':'aa'}],'next':'aa'}");
    expect(call(world, "GET objects?tag=t&after=aa"), "{'objects':[{'id':'b'}],'next':null}");
    expect(call(world, "GET objects?tag=none"), "{'objects':[]}");
}

TEST(spawn_creates_redefines_or_does_nothing) {
    client *world = world_with(" ");
    advance(world, 40);
    expect_status(call(world, "PUT objects/o {'preset':'door','open':true}"), 201,
                  "{'outcome':'changed','object':{'id':'o','value':1,'serial':1,'phaseStart':40}}");
    expect(expect_story(world, "spawned:o"), "[{'at':40,'entry':{'kind':'door','value':1}}]");
    expect_status(call(world, "POST objects/o {'preset':'door','open':true}"), 200,
                  "{'outcome':'unchanged'}");
    expect_story(world, "");
    expect_status(call(world, "PUT objects/o {'preset':'door','name':'N'}"), 200,
                  "{'outcome':'changed','object':{'name':'N','value':1,'serial':1}}");
    expect_story(world, "spawned:o");
}

TEST(spawn_reports_warnings_and_refuses_errors) {
    client *world = world_with(" ");
    expect_status(call(world, "PUT objects/a {'preset':'lever','positions':40}"), 201,
                  "{'object':{'positions':16},'findings':[{'code':'clamped'}]}");
    new_events(world);
    expect_status(call(world, "PUT objects/a {'preset':'gate'}"), 422,
                  "{'findings':[{'code':'unknown_preset'}]}");
    expect_story(world, "");
}

TEST(removing_retires_runs_and_timers) {
    client *world = world_with("{'id':'o','preset':'door','holdMs':100,'autoCloseMs':50}");
    set_state(world, "o", "'open':true");
    const char *run = expect_started(press(world, "o", "ada"));
    new_events(world);
    expect_outcome(call(world, "DELETE objects/o"), "changed");
    expect_cancelled(world, run, "lost");
    expect_story(world, "state:o cancelled:ada ended:ada removed:o");
    expect_status(call(world, "PUT objects/o {'preset':'door','open':true}"), 201, "{}");
    advance(world, 1000);
    expect_story(world, "spawned:o");
}

TEST(a_removed_single_object_answers_a_press_for_a_minute) {
    client *world = world_with(" ");
    expect(call(world, "PUT objects/drop {'preset':'instant'}"), "{}");
    expect_outcome(call(world, "DELETE objects/drop"), "changed");
    advance(world, 59999);
    expect_refused(press(world, "drop", "ada"), "not_available");
    expect_problem(call(world, "POST objects/drop/state {'value':1}"), 404, "unknown_object");
    advance(world, 2);
    expect_problem(press(world, "drop", "ada"), 404, "unknown_object");
}

TEST(a_write_of_several_fields_is_one_event_and_an_identical_one_is_none) {
    client *world = world_with("{'id':'o','preset':'door'}");
    expect(set_state(world, "o", "'value':8,'open':true,'locked':true,'enabled':false"),
           "{'outcome':'changed','object':{'value':11,'phase':'disabled','serial':2}}");
    expect_events(world, "[{'type':'state','value':11,'previous':0,'serial':2}]");
    expect(set_state(world, "o", "'value':11,'enabled':false"),
           "{'outcome':'unchanged','object':{'serial':2}}");
    expect_story(world, "");
}

TEST(a_delayed_write_does_not_land_on_a_newer_state) {
    client *world = world_with("{'id':'o','preset':'door'}");
    expect_outcome(set_state(world, "o", "'locked':true,'ifSerial':1"), "changed");
    expect(set_state(world, "o", "'open':true,'ifSerial':1"),
           "{'outcome':'refused','reason':'stale','text':'Changed','object':{'serial':2}}");
    expect_refused(set_state(world, "o", "'open':true,'ifSerial':3"), "stale");
    expect_word(world, "o", 2);
}

TEST(worlds_are_listed_and_deleted_and_share_nothing) {
    server *own = server_start();
    client *a = client_of(own, "a");
    client *b = client_of(own, "b");
    expect(call(b, "PUT . {'objects':[{'id':'o','preset':'door'}]}"), "{}");
    expect(call(a, "PUT . {'objects':[{'id':'o','preset':'door'}]}"), "{}");
    expect_committed(press(a, "o", "ada"));
    expect_word(b, "o", 0);
    expect(call(a, "GET /v1/worlds"),
           "{'worlds':[{'id':'a','objectCount':1,'subscriberCount':0},{'id':'b'}]}");
    expect_outcome(call(a, "DELETE ."), "changed");
    expect_problem(call(a, "GET objects/o"), 404, "unknown_world");
    server_restart(own);
    expect(call(a, "GET /v1/worlds"), "{'worlds':[{'id':'b'}]}");
    expect_status(call(a, "PUT . {'objects':[{'id':'o','preset':'door'}]}"), 201, "{}");
    expect_object(a, "o", "{'value':0,'serial':1}");
}

TEST(stats_count_what_happened) {
    client *world = world_with("{'id':'a','preset':'door','locked':true},"
                               "{'id':'b','preset':'hold'},{'id':'c','preset':'instant'}");
    expect_refused(press(world, "a", "ada"), "locked");
    expect_committed(press(world, "c", "ada", "'requestId':'r'"));
    expect(press(world, "c", "ada", "'requestId':'r'"), "{'repeat':true}");
    expect_outcome(press(world, "b", "ada"), "started");
    expect_outcome(cancel(world, "b", "ada"), "cancelled");
    expect_outcome(press(world, "b", "bob"), "started");
    expect_outcome(call(world, "DELETE objects/c"), "changed");
    expect(call(world, "GET stats"),
           "{'objects':2,'destroyed':1,'runs':1,'presses':4,'commits':1,'cancels':1,'refusals':1,"
           "'repeats':1,'refusalsByReason':[{'reason':'locked','count':1}],'subscribers':0}");
}

TEST(an_advance_stops_early_when_timers_feed_each_other) {
    client *world = world_on(server_start(.store = "memory"),
                             "{'id':'o','preset':'door','autoCloseMs':1,'effects':[{'on':'changed',"
                             "'when':{'equals':0},'do':'open','afterMs':1}]}");
    expect_committed(press(world, "o", "ada"));
    expect(call(world, "POST clock {'advanceMs':86400000}"), "{'now':100000}");
}
