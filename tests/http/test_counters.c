// Counters: their bounds, their steps and their way back.
#include "blackbox.h"

#define SHELF \
    "'id':'shelf','preset':'counter','initial':2,'max':3," \
    "'commands':[{'id':'buy','step':-1},{'id':'sell','binding':'b'},{'id':'look','binding':'c'," \
    "'operates':false}]"

#define VEIN \
    "{'id':'vein','preset':'counter','initial':10,'max':10,'step':-4,'restoreMs':100," \
    "'restoreBy':3}"

TEST(a_step_that_would_cross_a_bound_is_refused) {
    client *world = world_with("{" SHELF "}");
    expect_object(world, "shelf", "{'kind':'counter','value':2,'max':3}");
    expect(press(world, "shelf", "ada", "'command':'sell'"), "{'object':{'value':3}}");
    expect_refused(press(world, "shelf", "ada", "'command':'sell'"), "exhausted");
    expect(press(world, "shelf", "ada", "'command':'buy','override':{'step':-3}"),
           "{'object':{'value':0}}");
    expect_refused(press(world, "shelf", "ada", "'command':'buy'"), "exhausted");
    expect(press(world, "shelf", "ada", "'command':'look'"),
           "{'outcome':'committed','object':{'value':0}}");
}

TEST(exhausted_comes_before_requirement_and_no_sum_wraps) {
    client *world = world_with("{'id':'c','preset':'counter','initial':2147483647,"
                               "'step':2147483647,'requires':{'tag':'x'}}");
    expect_refused(press(world, "c", "ada"), "exhausted");
}

TEST(the_step_is_checked_again_at_the_commit) {
    client *world = world_with(
        "{'id':'c','preset':'counter','initial':1,'step':-1,'claim':'shared','holdMs':10}");
    const char *first = expect_started(press(world, "c", "ada"));
    const char *second = expect_started(press(world, "c", "bob"));
    advance(world, 10);
    expect_run(world, first, "{'result':'committed'}");
    expect_run(world, second, "{'reason':'lost','cause':'exhausted'}");
    expect_word(world, "c", 0);
}

TEST(an_effect_stops_at_a_bound_and_a_request_may_not_pass_one) {
    client *world =
        world_with("{'id':'c','preset':'counter','min':-5,'max':5},{'id':'b','preset':'instant'}");
    static const struct {
        const char *effect;
        int value;
    } rows[] = {{"'add','amount':9", 5}, {"'add','amount':-2", 3}, {"'set','value':-9", -5}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        press(world, "b", "ada", "'override':{'effects':[{'target':'c','do':%s}]}", rows[i].effect);
        expect_word(world, "c", rows[i].value);
    }
    expect_status(call(world, "POST objects/c/state {'value':6,'enabled':false}"), 400,
                  "{'code':'out_of_bounds','pointer':'/value'}");
    expect_object(world, "c", "{'value':-5,'phase':'idle'}");
}

TEST(a_redefinition_and_a_restored_state_clamp_the_word) {
    client *world = world_with("{'id':'c','preset':'counter','initial':8},"
                               "{'id':'r','preset':'counter','max':4,'state':{'value':9}},"
                               "{'id':'m','preset':'counter','min':2}");
    expect_word(world, "r", 4);
    expect_word(world, "m", 2);
    expect(call(world, "PUT objects/c {'preset':'counter','initial':1,'max':5}"),
           "{'object':{'value':5}}");
    expect_events(world, "[{'type':'spawned'},{'type':'state','value':5,'previous':8}]");
}

TEST(later_commits_do_not_restart_the_period) {
    client *world = world_with(VEIN);
    advance(world, 1000);
    expect_committed(press(world, "vein", "ada"));
    advance(world, 60);
    expect_committed(press(world, "vein", "ada"));
    advance(world, 39);
    expect_word(world, "vein", 2);
    advance(world, 1);
    expect_word(world, "vein", 5);
    advance(world, 200);
    expect_word(world, "vein", 10);
    expect(call(world, "GET stats"), "{'timers':0}");
}

TEST(it_moves_toward_restore_to_from_either_side_and_from_the_start) {
    client *world = world_with(
        "{'id':'heat','preset':'counter','initial':5,'restoreMs':10,'restoreBy':2,'restoreTo':2}");
    advance(world, 10);
    expect_word(world, "heat", 3);
    advance(world, 100);
    expect_word(world, "heat", 2);
    set_state(world, "heat", "'value':0");
    advance(world, 10);
    expect_word(world, "heat", 2);
}

TEST(a_period_survives_a_crash_and_an_export) {
    server *own = server_start();
    client *world = world_on(own, VEIN);
    press(world, "vein", "ada");
    advance(world, 70);
    server_restart(own);
    client *worlds[] = {restored(world), world};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        advance(worlds[i], 29);
        expect_word(worlds[i], "vein", 6);
        advance(worlds[i], 1);
        expect_word(worlds[i], "vein", 9);
    }
    server_stop(own);
}

TEST(a_worlds_own_preset_hides_the_built_in) {
    client *world = world_with("{'id':'early','preset':'counter','initial':40}");
    expect(call(world, "PUT objects/single {'preset':'counter','initial':7,'max':9}"), "{}");
    const char *own = "'presets':[{'id':'counter','extends':'door','holdMs':5}]";
    expect_status(
        call(world, "PUT . {%s,'objects':[{'id':'early','preset':'counter','max':1}]}", own), 422,
        "{'findings':[{'code':'unknown_field'}]}");
    expect(call(world,
                "PUT . {%s,'objects':[{'id':'bar','preset':'counter','locked':true},"
                "{'id':'till','preset':'detent:counter','initial':30}]}",
                own),
           "{'findings':[]}");
    client *copy = restored(world);
    expect_object(copy, "bar", "{'kind':'door','value':2}");
    expect_object(copy, "early", "{'kind':'door'}");
    expect_object(copy, "till", "{'kind':'counter','value':30}");
    expect_object(copy, "single", "{'kind':'counter','value':7,'max':9}");
}

TEST(a_presets_initial_has_the_bounds_of_its_kind) {
    client *world = client_of(shared_server(), "initials");
    expect(call(world, "PUT . {'presets':[{'id':'a','extends':'b','initial':500},"
                       "{'id':'b','extends':'counter'},{'id':'c','extends':'lever','initial':500}],"
                       "'objects':[{'id':'o','preset':'a'}]}"),
           "{'findings':[{'code':'clamped','pointer':'/presets/2/initial'}]}");
    expect_word(world, "o", 500);
    expect(call(world, "GET export"), "{'presets':[{'initial':500},{},{'initial':15}]}");
}
