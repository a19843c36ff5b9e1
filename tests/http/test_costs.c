// Counted tags, the conditions on numbers, and paying.
#include "blackbox.h"

#define COINS(count) "[{'tag':'coin','count':" #count "}]"

static client *shop(const char *members) {
    client *world =
        world_from(shared_server_with_key(),
                   "{'settings':{'clock':'manual'},'consumers':['bank'],"
                   "'actors':[{'id':'ada','counts':" COINS(
                       5) "},"
                          "{'id':'bob','counts':" COINS(9) "}],'objects':[{'id':'shop',%s}]}",
                   members);
    return world;
}

static void expect_coins(const client *world, const char *actor, int count) {
    expect_actor(world, actor, "{'tags':['coin','...'],'counts':[{'tag':'coin','count':%d}]}",
                 count);
}

TEST(counts_apply_after_tags_and_a_tag_that_stays_keeps_its_count) {
    client *world = world_with("{'id':'o','preset':'instant'}");
    static const char *const rows[][2] = {
        {"'tags':['a'],'counts':[{'tag':'b','count':7},{'tag':'c','count':1}]",
         "{'tags':['a','b','c'],'counts':[{'tag':'b','count':7}]}"},
        {"'tags':['b','a'],'addTags':['b']", "{'tags':['b','a'],'counts':[{'count':7}]}"},
        {"'addCounts':[{'tag':'a','count':2},{'tag':'b','count':-6}]",
         "{'tags':['b','a'],'counts':[{'tag':'a','count':3}]}"},
        {"'removeTags':['a'],'addCounts':[{'tag':'a','count':2},{'tag':'b','count':-9}]",
         "{'tags':['a'],'counts':[{'tag':'a','count':2}]}"},
        {"'counts':[{'tag':'a','count':0}]", "{'tags':[],'counts':null}"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i][0]);
        expect(set_actor(world, "ada", "%s", rows[i][0]), "{'actor':%s}", rows[i][1]);
        expect_events(world, "[%s]", rows[i][1]);
    }
}

TEST(a_bad_count_is_a_400_that_names_it_and_changes_nothing) {
    client *world = shop("'preset':'instant'");
    expect_status(call(world, "PUT actors/ada {'addTags':['x'],'counts':" COINS(-1) "}"), 400,
                  "{'code':'out_of_bounds','pointer':'/counts/0/count'}");
    expect_status(call(world, "PUT actors/ada {'addTags':['x'],'addCounts':" COINS(2147483643) "}"),
                  400, "{'code':'out_of_bounds','pointer':'/addCounts/0/count'}");
    expect_problem(
        call(as_role(world, "player", "ada"), "PUT actors/ada {'addCounts':" COINS(1) "}"), 403,
        "forbidden");
    expect_events(world, "[]");
}

TEST(a_repeated_credit_is_added_once) {
    client *world = shop("'preset':'instant'");
    set_actor(world, "ada", "'requestId':'r','addCounts':" COINS(2));
    expect(set_actor(world, "ada", "'requestId':'r','addCounts':" COINS(2)), "{'repeat':true}");
    expect_coins(world, "ada", 7);
}

TEST(tag_effects_count_and_stop_at_both_ends) {
    client *world = shop("'preset':'instant'");
    static const char *const rows[][2] = {
        {"'add_tag'", "{'counts':" COINS(5) "}"},
        {"'add_tag','amount':2147483647", "{'counts':" COINS(2147483647) "}"},
        {"'remove_tag','amount':2147483646", "{'tags':['coin'],'counts':null}"},
        {"'remove_tag','amount':4", "{'tags':[]}"},
        {"'add_tag','amount':3", "{'counts':" COINS(3) "}"},
        {"'remove_tag'", "{'tags':[],'counts':null}"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i][0]);
        press(world, "shop", "ada", "'override':{'effects':[{'tag':'coin','do':%s}]}", rows[i][0]);
        expect_actor(world, "ada", "%s", rows[i][1]);
    }
}

TEST(the_conditions_on_numbers_and_actors) {
    client *world = shop("'preset':'instant','state':{'value':-6}");
    static const struct {
        const char *condition;
        bool holds;
    } rows[] = {
        {"'atLeast':-6,'atMost':-6", true},
        {"'atLeast':0", false},
        {"'atMost':-7", false},
        {"'mask':7,'atLeast':2,'atMost':2", true},
        {"'mask':1,'atMost':0", true},
        {"'count':{'tag':'coin','atLeast':5,'atMost':5}", true},
        {"'count':{'tag':'coin','atLeast':6}", false},
        {"'count':{'tag':'none','atMost':0}", true},
        {"'count':{'tag':'sent','atLeast':1,'atMost':1}", true},
        {"'actor':'ada'", true},
        {"'actor':'bob'", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s", rows[i].condition);
        expect_outcome(press(world, "shop", "ada",
                             "'tags':['sent','coin'],'override':{'requires':{%s}}",
                             rows[i].condition),
                       rows[i].holds ? "committed" : "refused");
    }
}

TEST(stock_payment_and_grant_are_one_transaction) {
    client *world =
        shop("'preset':'counter','initial':4,'step':-1,'item':'axe','custom':{'wear':3},"
             "'cost':[{'tag':'coin'},{'tag':'coin','count':2}]");
    const char *trade = "'item':'axe','items':[{'item':'axe','count':1}],'cost':" COINS(3);
    expect(press(world, "shop", "ada", "'requestId':'r'"), "{%s,'object':{'value':3}}", trade);
    expect(press(world, "shop", "ada", "'requestId':'r'"), "{%s,'repeat':true}", trade);
    expect(expect_story(world, "state:shop committed:ada tags:ada"),
           "[{},{%s,'custom':null},{'counts':" COINS(2) "}]", trade);
    expect_refused(press(world, "shop", "ada", "'tags':['coin']"), "requirement");
    expect_word(world, "shop", 3);
    expect(call(world, "GET consumers/bank"), "{'events':[{%s,'custom':{'wear':3}}]}", trade);
}

TEST(the_cost_is_checked_again_at_the_commit) {
    client *world = shop("'preset':'hold','cost':" COINS(4));
    const char *run = expect_started(press(world, "shop", "ada"));
    expect_coins(world, "ada", 5);
    set_actor(world, "ada", "'counts':" COINS(3));
    advance(world, 1000);
    expect_run(world, run, "{'reason':'lost','cause':'requirement'}");
    expect_coins(world, "ada", 3);
}

TEST(a_started_effect_cannot_spend_what_is_to_pay) {
    static const char *const ways[] = {"", ",'payload':{'kind':'ability','name':'a'}"};
    for (size_t i = 0; i < COUNT(ways); i++) {
        client *world = shop(text("'preset':'instant','cost':" COINS(
                                      4) "%s,'effects':[{'on':"
                                         "'started','do':'remove_tag','tag':'coin','amount':2}]",
                                  ways[i]));
        expect(press(world, "shop", "ada"), "{'reason':'lost','cause':'requirement','cost':null}");
        expect_coins(world, "ada", 3);
    }
}

TEST(everyone_sees_the_price) {
    client *world = shop("'preset':'instant','position':[0,0,0],'cost':" COINS(7));
    set_actor(world, "ada", "'pose':{'position':[0,0,0]}");
    expect(call(as_role(world, "viewer", NULL), "GET objects/shop"),
           "{'object':{'commands':[{'cost':" COINS(7) "}]}}");
    expect(
        call(as_role(world, "player", "ada"), "POST actors/ada/focus"),
        "{'surface':{'commands':[{'cost':" COINS(7) ",'usable':false,'reason':'requirement'}]}}");
}

TEST(an_objects_terms_reach_only_the_commands_that_operate) {
    client *world = shop("'preset':'instant','cost':" COINS(
        1) ",'loot':[{'item':'a'}],"
           "'variants':[{'when':{'actor':'bob'},'cost':" COINS(
               2) "}],'commands':["
                  "{'id':'use'},{'id':'look','operates':false},"
                  "{'id':'tip','operates':false,'cost':" COINS(3) "}]");
    const char *free = "{'outcome':'committed','cost':null,'items':null}";
    expect(press(world, "shop", "ada", "'command':'look'"), "%s", free);
    expect(press(world, "shop", "bob", "'command':'look'"), "%s", free);
    expect(press(world, "shop", "ada", "'override':{'operates':false}"), "%s", free);
    expect(press(world, "shop", "bob", "'command':'look','override':{'operates':true}"),
           "{'cost':" COINS(2) ",'items':[{}]}");
    expect(press(world, "shop", "bob", "'command':'tip'"), "{'cost':" COINS(3) ",'items':null}");
    expect(call(world, "GET consumers/bank"), "{'events':[{'command':'look'},{'command':'tip'}]}");
}

TEST(each_holder_pays) {
    client *world = shop("'preset':'hold','coop':{'min':2},'cost':" COINS(3));
    press(world, "shop", "ada");
    press(world, "shop", "bob");
    advance(world, 1000);
    expect_coins(world, "ada", 2);
    expect_coins(world, "bob", 6);
    expect(call(world, "GET consumers/bank"),
           "{'events':[{'participants':['ada','bob'],'cost':" COINS(3) "}]}");
}

TEST(holders_with_different_costs_each_have_a_paid_event) {
    client *world = shop("'preset':'hold','coop':{'min':2},'item':'gem','cost':" COINS(
        3) ","
           "'variants':[{'when':{'actor':'bob'},'cost':" COINS(1) "}]");
    press(world, "shop", "ada");
    press(world, "shop", "bob");
    advance(world, 1000);
    expect_coins(world, "ada", 2);
    expect_coins(world, "bob", 8);
    const answer *got = expect(call(world, "GET consumers/bank"),
                               "{'events':[{'item':'gem','cost':null},"
                               "{'type':'paid','actor':'ada','cost':" COINS(
                                   3) "},"
                                      "{'type':'paid','actor':'bob','cost':" COINS(1) "}]}");
    assert_string_not_equal(string_at(got, "events.0.run"), string_at(got, "events.1.run"));
    assert_string_not_equal(string_at(got, "events.1.run"), string_at(got, "events.2.run"));
}

TEST(an_ability_pays_at_its_hand_off) {
    client *world = shop("'preset':'instant','payload':{'kind':'ability','name':'a'},"
                         "'cost':" COINS(3));
    const answer *first =
        expect(press(world, "shop", "ada"), "{'outcome':'handed_off','cost':" COINS(3) "}");
    const char *held = expect_started(press(world, "shop", "bob", "'override':{'holdMs':5}"));
    expect_coins(world, "bob", 9);
    advance(world, 5);
    expect_coins(world, "ada", 2);
    expect_coins(world, "bob", 6);
    expect(call(world, "GET consumers/bank"),
           "{'events':[{'type':'paid','object':'shop','actor':'ada','run':'%s','cost':" COINS(
               3) "},{'type':'paid','actor':'bob','run':'%s'}]}",
           run_id(first), held);
}

TEST(a_count_takes_room_among_the_tags) {
    server *own = server_start(.flags = "--max-entry-bytes 256");
    client *world = world_on(own, "{'id':'o','preset':'instant','effects':[{'do':'add_tag',"
                                  "'tag':'coin','amount':1}]}");
    set_actor(world, "ada", "'tags':['coin',%s]", repeated(10, "'a-rather-long-name-#'", ","));
    expect_problem(press(world, "o", "ada"), 413, "too_large");
    expect_problem(call(world, "PUT actors/ada {'counts':" COINS(2) "}"), 413, "too_large");
    set_actor(world, "ada", "'removeTags':['a-rather-long-name-0']");
    expect_committed(press(world, "o", "ada"));
    expect_committed(press(world, "o", "ada"));
    expect_coins(world, "ada", 3);
    server_stop(own);
}

TEST(counts_survive_a_crash_and_an_export) {
    server *own = server_start();
    client *world = world_on(own, "{'id':'o','preset':'instant','cost':" COINS(2) "}");
    set_actor(world, "ada", "'counts':" COINS(9));
    press(world, "o", "ada", "'requestId':'r'");
    server_restart(own);
    expect(press(world, "o", "ada", "'requestId':'r'"), "{'repeat':true,'cost':" COINS(2) "}");
    expect_coins(restored(world), "ada", 7);
    server_stop(own);
}
