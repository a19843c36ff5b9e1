// Effects: what they do, when they fire, their order, delays, cycles and groups.
#include "blackbox.h"

static client *button_with(const char *effects, const char *target) {
    return world_with("{'id':'button','preset':'instant','effects':[%s]},{'id':'t',%s}", effects,
                      target);
}

static void expect_tags(const client *world, const char *actor, const char *tags) {
    expect(call(world, "GET actors/%s", actor), "{'actor':{'tags':[%s]}}", tags);
}

TEST(each_action_writes_its_target_before_the_commit_is_announced) {
    static const char *const rows[][3] = {
        {"'set','value':-7", "'lever'", "{'value':-7}"},
        {"'open'", "'door','locked':true", "{'value':3}"},
        {"'close'", "'door','open':true,'locked':true", "{'value':2}"},
        {"'lock'", "'door','open':true", "{'value':3}"},
        {"'unlock'", "'door','locked':true,'enabled':false", "{'value':0,'phase':'disabled'}"},
        {"'enable'", "'door','enabled':false", "{'phase':'idle'}"},
        {"'disable'", "'door'", "{'phase':'disabled'}"},
        {"'cooldown','ms':40", "'door'", "{'phase':'cooldown','phaseEnd':40}"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = button_with(text("{'target':'t','do':%s}", rows[row][0]),
                                    text("'preset':%s", rows[row][1]));
        expect_committed(press(world, "button", "ada"));
        expect(expect_story(world, "state:t committed:ada"), "[%s,{}]", rows[row][2]);
        expect_committed(press(world, "button", "ada"));
        expect_story(world, "committed:ada");
    }
}

TEST(tag_effects_change_the_actor) {
    client *world = button_with("{'do':'add_tag','tag':'new'},{'do':'remove_tag','tag':'old'}",
                                "'preset':'door'");
    set_actor(world, "ada", "'tags':['old']");
    new_events(world);
    expect_committed(press(world, "button", "ada"));
    expect(part_at(peek_events(world, "tags"), "-1"), "{'actor':'ada','tags':['new']}");
    expect_tags(world, "ada", "'new'");
}

TEST(a_cooldown_of_zero_ends_a_running_one) {
    client *world =
        button_with("{'do':'cooldown','ms':0,'target':'t'}", "'preset':'instant','cooldownMs':900");
    expect_committed(press(world, "t", "ada"));
    expect_committed(press(world, "button", "ada"));
    expect_committed(press(world, "t", "ada"));
}

TEST(each_trigger_fires_at_its_moment) {
    client *world = world_with(
        "{'id':'o','preset':'toggle','holdMs':10,'effects':["
        "{'on':'started','do':'add_tag','tag':'a-started'},{'do':'add_tag','tag':'b-committed'},"
        "{'on':'cancelled','do':'add_tag','tag':'c-cancelled'}]}");
    expect_outcome(press(world, "o", "ada"), "started");
    expect_tags(world, "ada", "'a-started'");
    expect_outcome(cancel(world, "o", "ada"), "cancelled");
    expect_tags(world, "ada", "'a-started','c-cancelled'");
    expect_committed(press(world, "o", "bob", "'override':{'holdMs':0}"));
    expect_tags(world, "bob", "'a-started','b-committed'");
}

TEST(changed_fires_for_any_cause_and_only_for_the_value) {
    client *world = world_with(
        "{'id':'o','preset':'door','autoCloseMs':100,'effects':["
        "{'on':'changed','when':{'mask':1},'do':'set','value':1,'target':'lamp'},"
        "{'on':'changed','when':{'mask':1,'equals':0},'do':'set','value':0,'target':'lamp'}]},"
        "{'id':'lamp','preset':'toggle'}");
    set_state(world, "o", "'open':true");
    expect_story(world, "state:o state:lamp");
    advance(world, 100);
    expect(expect_story(world, "state:o state:lamp"), "[{'at':100},{'at':100,'value':0}]");
    set_state(world, "lamp", "'value':1");
    set_state(world, "o", "'enabled':false");
    expect_word(world, "lamp", 1);
}

TEST(an_objects_effects_follow_only_its_operating_commands) {
    client *world =
        world_with("{'id':'o','preset':'door','effects':[{'do':'add_tag','tag':'object'}],"
                   "'commands':[{'id':'use','effects':[{'do':'add_tag','tag':'command'}]},"
                   "{'id':'knock','operates':false,'effects':[{'do':'add_tag','tag':'knock'}]}]}");
    expect_committed(press(world, "o", "ada", "'command':'use'"));
    expect_tags(world, "ada", "'command','object'");
    expect_committed(press(world, "o", "bob", "'command':'knock'"));
    expect_tags(world, "bob", "'knock'");
}

TEST(effects_run_commands_then_objects_then_changed_and_make_one_event) {
    client *world = world_with(
        "{'id':'o','preset':'toggle','effects':["
        "{'on':'changed','when':{'object':'t','equals':3},'do':'set','value':4,'target':'t'},"
        "{'when':{'object':'t','equals':2},'do':'set','value':3,'target':'t'}],"
        "'commands':[{'id':'use','effects':[{'when':{'equals':1},'do':'set','value':1,'target':'t'}"
        ","
        "{'when':{'object':'t','equals':1},'do':'set','value':2,'target':'t'}]}]},"
        "{'id':'t','preset':'instant'}");
    expect_committed(press(world, "o", "ada"));
    expect(expect_story(world, "state:o state:t committed:ada"),
           "[{},{'previous':0,'value':4,'serial':2},{}]");
}

TEST(a_change_that_is_undone_in_the_same_transaction_shows_nothing) {
    client *world =
        button_with("{'do':'lock','target':'t'},{'do':'unlock','target':'t'}", "'preset':'door'");
    expect_committed(press(world, "button", "ada"));
    expect_story(world, "committed:ada");
}

TEST(a_cycle_of_effects_ends) {
    client *world =
        world_with("{'id':'a','preset':'toggle','effects':["
                   "{'on':'changed','when':{'equals':1},'do':'set','value':1,'target':'b'},"
                   "{'on':'changed','when':{'equals':0},'do':'set','value':0,'target':'b'}]},"
                   "{'id':'b','preset':'toggle','effects':["
                   "{'on':'changed','when':{'equals':1},'do':'set','value':0,'target':'a'},"
                   "{'on':'changed','when':{'equals':0},'do':'set','value':1,'target':'a'}]}");
    expect(press(world, "a", "ada"), "{'outcome':'committed','object':{'value':1}}");
    expect_story(world, "state:a committed:ada");
}

TEST(a_long_chain_runs_to_its_end) {
    enum { LINKS = 3000 };
    const char *links = "";
    for (int block = 0; block < LINKS; block += 100) {
        const char *part = "";
        for (int link = block; link < block + 100; link++) {
            part = text("%s{'id':'%d','preset':'door','effects':[{'on':'changed','do':'open',"
                        "'target':'%d'}]},",
                        part, link, link + 1);
        }
        links = text("%s%s", links, part);
    }
    client *world = world_with("%s{'id':'%d','preset':'door'}", links, LINKS);
    expect_committed(press(world, "0", "ada"));
    expect_word(world, text("%d", LINKS), 1);
}

TEST(a_missing_target_is_passed_over) {
    client *world = button_with("{'do':'open','target':'nowhere'},{'do':'open','targetTag':'none'},"
                                "{'do':'open','target':'t'}",
                                "'preset':'door'");
    expect_committed(press(world, "button", "ada"));
    expect_story(world, "state:t committed:ada");
}

TEST(firing_a_delayed_effect_again_restarts_its_delay) {
    client *world = button_with("{'do':'open','target':'t','afterMs':1000},"
                                "{'do':'lock','target':'t','afterMs':2000}",
                                "'preset':'door'");
    expect_committed(press(world, "button", "ada"));
    advance(world, 600);
    expect_committed(press(world, "button", "bob"));
    new_events(world);
    advance(world, 5000);
    expect_events(world, "[{'at':1600,'value':1},{'at':2600,'value':3}]");
}

TEST(a_delayed_tag_effect_is_each_actors_own) {
    client *world =
        button_with("{'do':'add_tag','tag':'buff'},{'do':'remove_tag','tag':'buff','afterMs':1000}",
                    "'preset':'door'");
    expect_committed(press(world, "button", "ada"));
    advance(world, 600);
    expect_committed(press(world, "button", "bob"));
    new_events(world);
    advance(world, 5000);
    expect(expect_story(world, "tags:ada tags:bob"), "[{'at':1000,'tags':[]},{'at':1600}]");
}

TEST(a_pickup_that_destroys_itself_still_gets_its_delayed_effect) {
    client *world = world_with("{'id':'potion','preset':'pickup','mode':'destroy','effects':["
                               "{'do':'add_tag','tag':'buff'},"
                               "{'do':'remove_tag','tag':'buff','afterMs':5000}]}");
    expect_committed(press(world, "potion", "ada"));
    advance(world, 4999);
    expect_tags(world, "ada", "'buff'");
    advance(world, 1);
    expect_tags(world, "ada", "");
}

TEST(a_group_follows_spawns_removals_and_retagging) {
    client *world = button_with("{'do':'open','targetTag':'g'}", "'preset':'door','tags':['g']");
    expect(call(world, "PUT objects/t {'preset':'door','tags':['other']}"), "{}");
    expect(call(world, "PUT objects/gone {'preset':'door','tags':['g']}"), "{}");
    expect(call(world, "PUT objects/new {'preset':'door','tags':['other','g']}"), "{}");
    expect(call(world, "DELETE objects/gone"), "{}");
    new_events(world);
    expect_committed(press(world, "button", "ada"));
    expect_story(world, "state:new committed:ada");
}

TEST(a_press_on_ten_thousand_doors_is_one_transaction) {
    enum { DOORS = 10000 };
    client *world =
        world_on(server_start(),
                 "%s,{'id':'alarm','preset':'instant','effects':[{'do':'lock','targetTag':'g'}]}",
                 repeated(DOORS, "{'id':'d#','preset':'door','tags':['g']}", ","));
    const char *after = string_at(press(world, "alarm", "ada"), "cursor");
    server_restart(world->server);
    expect(peek_events(world, "committed"), "[{'seq':%d}]", DOORS + 1);
    expect(call(world, "GET events?after=%s", after), "{'events':[],'reset':null}");
    size_t locked = 0;
    for (const answer *page = NULL; !page || json_at(page->json, "next");) {
        page = call(world, "GET objects?tag=g&limit=5000&after=%s",
                    page ? string_at(page, "next") : "a");
        for (const cJSON *door = json_at(page->json, "objects.0"); door; door = door->next) {
            locked += !json_mismatch(door, "{'value':2,'serial':2}");
        }
    }
    assert_int_equal(locked, DOORS);
}

TEST(an_effect_that_disables_its_own_object_does_not_undo_the_commit) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':10,'claim':'shared',"
                               "'effects':[{'do':'disable'}]}");
    const char *winner = expect_started(press(world, "o", "ada"));
    advance(world, 5);
    const char *loser = expect_started(press(world, "o", "bob"));
    advance(world, 5);
    expect_run(world, winner, "{'result':'committed'}");
    expect_cancelled(world, loser, "lost");
    expect_object(world, "o", "{'value':1,'phase':'disabled'}");
}

TEST(a_started_effect_that_disables_its_own_object_loses_the_hold) {
    client *world = world_with("{'id':'o','preset':'toggle','holdMs':100,"
                               "'effects':[{'on':'started','do':'disable'}]}");
    expect(press(world, "o", "ada"), "{'outcome':'cancelled','run':{'reason':'lost'}}");
    advance(world, 100);
    expect_object(world, "o", "{'value':0,'phase':'disabled'}");
}
