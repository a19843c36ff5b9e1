// No order of calls gets loot twice, or sooner than its respawn or cooldown.
#include "blackbox.h"

#include <string.h>

static client *box_with(const char *gem_fields) {
    return world_with(
        "{'id':'box','preset':'door','effects':["
        "{'on':'changed','when':{'equals':1},'do':'enable','target':'gem'},"
        "{'on':'changed','when':{'equals':0},'do':'disable','target':'gem'}]},"
        "{'id':'refill','preset':'instant','effects':[{'do':'restock','target':'gem'}]},"
        "{'id':'gem','preset':'pickup','item':'ruby','enabled':false%s}",
        gem_fields);
}

static client *open_box_and_take(const char *gem_fields) {
    client *world = box_with(gem_fields);
    expect_committed(press(world, "box", "ada"));
    expect(press(world, "gem", "ada"), "{'outcome':'committed','item':'ruby'}");
    return world;
}

static void shut_and_open(client *world, int64_t shut_ms) {
    expect(press(world, "box", "ada"), "{'object':{'value':0}}");
    advance(world, shut_ms);
    expect(press(world, "box", "ada"), "{'object':{'value':1}}");
}

TEST(shutting_the_lid_never_refills_the_box) {
    static const char *const modes[] = {"destroy", "disable", "respawn"};
    for (size_t mode = 0; mode < COUNT(modes); mode++) {
        trying("mode %s", modes[mode]);
        client *world = open_box_and_take(text(",'mode':'%s'", modes[mode]));
        shut_and_open(world, 10);
        expect_refused(press(world, "gem", "ada"), "already_taken");
        for (int round = 0; round < 3; round++) {
            shut_and_open(world, 1000);
            expect_refused(press(world, "gem", "ada"), "not_available");
        }
        expect(call(world, "GET stats"), "{'pickups':{'taken':1,'destroyed':%d}}", mode == 0);
    }
}

TEST(a_respawn_comes_on_time_and_shows_only_once_the_lid_is_open) {
    client *world = open_box_and_take("");
    shut_and_open(world, 1000);
    expect_object(world, "gem", "{'phase':'disabled','phaseEnd':10250}");
    press(world, "box", "ada");
    expect_object(world, "gem", "{'phase':'disabled','phaseEnd':0}");
    advance(world, 9250);
    expect_refused(press(world, "gem", "ada"), "not_available");
    press(world, "box", "ada");
    expect_committed(press(world, "gem", "ada"));
}

TEST(restock_brings_back_what_was_taken_and_switches_nothing_on) {
    client *world = open_box_and_take(",'mode':'disable'");
    advance(world, 1000);
    press(world, "box", "ada");
    expect_committed(press(world, "refill", "ada"));
    expect_object(world, "gem", "{'phase':'disabled'}");
    press(world, "box", "ada");
    expect(press(world, "gem", "ada"), "{'item':'ruby','object':{'value':5}}");
}

TEST(a_restock_in_the_grace_acts_at_its_end_and_never_saves_what_is_destroyed) {
    for (int by_server = 0; by_server < 2; by_server++) {
        client *worlds[] = {open_box_and_take(",'mode':'disable'"), open_box_and_take(""),
                            open_box_and_take(",'mode':'destroy'")};
        for (size_t i = 0; i < COUNT(worlds); i++) {
            trying("world %zu, by a server: %d", i, by_server);
            by_server ? set_state(worlds[i], "gem", "'enabled':true")
                      : press(worlds[i], "refill", "ada");
            advance(worlds[i], 249);
            expect_refused(press(worlds[i], "gem", "bob"), "already_taken");
            advance(worlds[i], 1);
            expect_outcome(press(worlds[i], "gem", "bob"), i < 2 ? "committed" : "refused");
        }
    }
}

TEST(both_facts_outlast_a_crash_and_an_export) {
    server *service = server_start(.flags = "--checkpoint-bytes 256");
    client *world = world_on(
        service, "{'id':'gem','preset':'pickup','item':'ruby','mode':'disable'},"
                 "{'id':'on','preset':'instant','effects':[{'do':'enable','target':'gem'}]},"
                 "{'id':'refill','preset':'instant','effects':[{'do':'restock','target':'gem'}]}");
    press(world, "gem", "ada");
    advance(world, 250);
    expect(set_state(world, "gem", "'enabled':false"), "{'outcome':'changed'}");
    server_restart(service);
    const answer *saved =
        expect(call(world, "GET export"), "{'schemaVersion':2,'objects':[{'state':{'enabled':false,"
                                          "'taken':true,'switchedOff':true}},'...']}");
    client *copy = world_from(service, "%s", saved->body);
    press(world, "on", "ada");
    press(copy, "refill", "ada");
    server_restart(service);
    expect_refused(press(world, "gem", "ada"), "not_available");
    expect_refused(press(copy, "gem", "ada"), "not_available");
    press(world, "refill", "ada");
    press(copy, "on", "ada");
    expect_committed(press(world, "gem", "ada"));
    expect_committed(press(copy, "gem", "ada"));
}

TEST(a_restock_that_waits_for_the_grace_is_exported) {
    client *world = open_box_and_take(",'mode':'disable'");
    press(world, "refill", "ada");
    advance(world, 100);
    client *copy = world_from(shared_server(), "%s", call(world, "GET export")->body);
    advance(copy, 249);
    expect_refused(press(copy, "gem", "bob"), "already_taken");
    advance(copy, 1);
    expect_committed(press(copy, "gem", "bob"));
}

TEST(a_document_that_does_not_say_why_a_pickup_is_disabled_is_read_by_its_signs) {
    static const char *const rows[][4] = {
        {"respawn", "'value':2", ",'timers':[{'kind':'respawn','object':'gem','inMs':9}]", "true"},
        {"respawn", "'value':2", "", "false"},
        {"disable", "'value':2", "", "true"},
        {"disable", "'value':0", "", "false"},
        {"disable", "'value':2,'switchedOff':true", "", "false"},
        {"respawn", "'value':2,'taken':true", "", "true"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("row %zu", row);
        client *world = world_from(shared_server(),
                                   "{'settings':{'clock':'manual'},'objects':[{'id':'gem','preset':"
                                   "'pickup','mode':'%s','state':{'enabled':false,%s}}]%s}",
                                   rows[row][0], rows[row][1], rows[row][2]);
        expect(call(world, "GET export"), "{'objects':[{'state':{'taken':%s,'switchedOff':%s}}]}",
               rows[row][3], strcmp(rows[row][3], "true") ? "true" : "false");
    }
}

TEST(an_id_that_is_spawned_again_in_the_grace_is_a_new_object) {
    client *world = world_with("%s", "");
    static const char spawn[] = "PUT objects/drop {'preset':'pickup','mode':'destroy','item':'%s'}";
    call(world, "%s", text(spawn, "sword"));
    expect(press(world, "drop", "ada"), "{'item':'sword'}");
    new_events(world);
    expect_status(call(world, "%s", text(spawn, "shield")), 201,
                  "{'object':{'value':0,'serial':1}}");
    expect_story(world, "state:drop removed:drop spawned:drop");
    advance(world, 1000);
    expect(press(world, "drop", "bob"), "{'item':'shield'}");
}

TEST(pruning_in_the_grace_does_not_let_a_document_bring_the_loot_back) {
    const char *gem = "{'id':'gem','preset':'pickup','item':'ruby','mode':'destroy'}";
    client *world = world_with("%s", gem);
    press(world, "gem", "ada");
    expect(call(world, "PUT .?prune=true {}"), "{'objectCount':0}");
    expect(call(world, "PUT . {'objects':[%s]}", gem), "{'objectCount':0}");
}

TEST(logging_out_either_way_leaves_a_cooldown_running) {
    static const char *const ways[] = {"POST actors/ada/disconnect", "DELETE actors/ada"};
    for (size_t way = 0; way < COUNT(ways); way++) {
        client *world =
            world_with("{'id':'bin','preset':'instant','item':'can','cooldownMs':86400000,"
                       "'cooldownPerActor':true}");
        expect_committed(press(world, "bin", "ada"));
        call(world, "%s", ways[way]);
        expect(press(world, "bin", "ada"), "{'reason':'cooldown','retryAfterMs':86400000}");
    }
}

TEST(a_disconnect_ends_the_run_and_the_pose_and_keeps_tags_and_delayed_effects) {
    client *world = world_with("{'id':'valve','preset':'hold'},{'id':'potion','preset':'instant',"
                               "'effects':[{'do':'add_tag','tag':'strong'},"
                               "{'do':'remove_tag','tag':'strong','afterMs':5000}]}");
    press(world, "potion", "ada", "'pose':{'position':[1,2,3]}");
    const char *run = expect_started(press(world, "valve", "ada"));
    expect_outcome(call(world, "POST actors/ada/disconnect"), "changed");
    expect_cancelled(world, run, "lost");
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':['strong'],'pose':null,'run':null}}");
    expect_outcome(call(world, "POST actors/ada/disconnect"), "unchanged");
    advance(world, 5000);
    expect(call(world, "GET actors/ada"), "{'actor':{'tags':[]}}");
}

// Each shelf's own `changed` effects give 40 tags of 100 bytes, which is 4 KiB.
static client *shelves(int count) {
    const char *objects = "";
    for (int shelf = 0; shelf < count; shelf++) {
        const char *effects = "";
        for (int tag = 0; tag < 40; tag++) {
            effects = text("%s{'on':'changed','do':'add_tag','tag':'%0100d'},", effects,
                           shelf * 40 + tag);
        }
        objects = text(
            "%s{'id':'shelf%d','preset':'toggle','tags':['shelves'],'effects':[%s]},"
            "{'id':'button%d','preset':'instant','effects':[{'do':'open','target':'shelf%d'}]},",
            objects, shelf, effects, shelf, shelf);
    }
    return world_with(
        "%s{'id':'all','preset':'hold','effects':[{'do':'open','targetTag':'shelves'}]}", objects);
}

TEST(a_press_whose_chain_of_tags_would_not_fit_is_refused_and_changes_nothing) {
    client *world = shelves(4);
    expect_problem(press(world, "all", "ada"), 413, "too_large");
    for (int shelf = 0; shelf < 3; shelf++) {
        expect_committed(press(world, text("button%d", shelf), "ada"));
    }
    expect_problem(press(world, "button3", "ada"), 413, "too_large");
    expect_word(world, "shelf3", 0);
    expect_committed(press(world, "button0", "ada"));
    assert_int_equal(length_at(call(world, "GET actors/ada"), "actor.tags"), 120);
}

TEST(a_write_may_not_take_the_room_that_a_run_needs_for_its_tags) {
    client *world = shelves(3);
    expect_started(press(world, "all", "ada"));
    const char *tags = "";
    for (int tag = 0; tag < 40; tag++) {
        tags = text("%s'x%099d',", tags, tag);
    }
    expect_problem(call(world, "PUT actors/ada {'addTags':[%s]}", tags), 413, "too_large");
    advance(world, 1000);
    assert_int_equal(length_at(call(world, "GET actors/ada"), "actor.tags"), 120);
}
