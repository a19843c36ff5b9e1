// Loot tables: what they grant, to whom it is told, and what a seed does.
#include "blackbox.h"

#define DICE "{'id':'dice','preset':'instant','loot':[{'item':'n','upTo':1000000000}]}"

static client *chest(const char *loot) {
    client *world =
        world_on(shared_server_with_key(), "{'id':'chest','preset':'instant',%s}", loot);
    expect(call(world, "PUT consumers/c"), "{}");
    return world;
}

static int64_t roll(const client *world) {
    return integer_at(press(world, "dice", "ada"), "items.0.count");
}

static client *seeded(server *own, int seed) {
    return world_from(own, "{'settings':{'clock':'manual','seed':%d},'objects':[" DICE "]}", seed);
}

TEST(every_drop_is_granted_with_one_entry_for_each_item) {
    client *world =
        chest("'item':'old','loot':[{'item':'a','count':2},{},{'item':'b'},"
              "{'item':'none','count':0},{'oneOf':[{'oneOf':[{'item':'a','count':5}]}]}]");
    expect(press(world, "chest", "ada"),
           "{'item':null,'items':[{'item':'a','count':7},{'item':'b','count':1}]}");
}

TEST(counts_are_even_and_choices_follow_their_weights) {
    enum { ROLLS = 1000 };
    client *world =
        world_from(shared_server(),
                   "{'settings':{'clock':'manual','seed':1},'objects':[{'id':'o','preset':"
                   "'instant','loot':[{'item':'n','count':3,'upTo':6},{'oneOf':[{'item':'never',"
                   "'weight':0},{'item':'rare','weight':0.5},{'weight':4.5}]}]}]}");
    const answer *got = call(world, "POST batch {'ops':[%s]}",
                             repeated(ROLLS, "{'op':'press','object':'o','actor':'a'}", ","));
    int counts[7] = {0};
    int rare = 0;
    for (size_t i = 0; i < ROLLS; i++) {
        const answer *items = part_at(got, text("results.%zu.items", i));
        assert_in_range(integer_at(items, "0.count"), 3, 6);
        counts[integer_at(items, "0.count")]++;
        rare += matches(items, "[{},{'item':'rare'}]");
    }
    for (int count = 3; count <= 6; count++) {
        assert_in_range(counts[count], 200, 300);
    }
    assert_in_range(rare, 65, 135);
    assert_null(strstr(got->body, "never"));
}

TEST(a_retry_a_replay_and_a_consumer_get_the_same_roll) {
    server *own = server_start();
    client *world = world_from(own, "{'consumers':['c'],'objects':[" DICE "]}");
    const answer *first = press(world, "dice", "ada", "'requestId':'r'");
    const char *items = part_at(first, "items")->body;
    server_restart(own);
    expect(press(world, "dice", "ada", "'requestId':'r'"), "{'repeat':true,'items':%s}", items);
    expect(call(world, "PUT consumers/late {'cursor':'%s'}", world->cursor), "{}");
    expect(call(world, "GET consumers/c"), "{'events':[{'items':%s}]}", items);
    expect(call(world, "GET consumers/late"), "{'events':[{'items':%s}]}", items);
    expect_events(world, "[{'items':%s}]", items);
    server_stop(own);
}

TEST(a_coop_commit_has_one_roll_which_only_its_holders_see) {
    client *world =
        world_from(shared_server_with_key(),
                   "{'settings':{'clock':'manual','publicRuns':true,'seed':1},'objects':"
                   "[{'id':'o','preset':'hold','coop':{},'loot':[{'item':'a'}]}]}");
    press(world, "o", "ada");
    press(world, "o", "bob");
    advance(world, 1000);
    const char *query = text("GET events?types=committed&after=%s", world->cursor);
    expect(call(as_role(world, "player", "bob"), "%s", query), "{'events':[{'items':[{}]}]}");
    expect(call(as_role(world, "player", "eve"), "%s", query), "{'events':[{'items':null}]}");
    expect(call(world, "GET export"), "{'rolls':1}");
}

TEST(a_roll_of_nothing_reaches_a_consumer_only_if_it_was_paid_for) {
    client *world = chest("'loot':[{'oneOf':[{'item':'a','weight':0}]}]");
    expect(press(world, "chest", "ada"), "{'outcome':'committed','items':null}");
    set_actor(world, "ada", "'tags':['coin']");
    press(world, "chest", "ada", "'override':{'cost':[{'tag':'coin'}]}");
    expect(call(world, "GET consumers/c"), "{'events':[{'items':null,'cost':[{'tag':'coin'}]}]}");
}

TEST(an_override_and_an_empty_list_replace_the_table) {
    client *world = chest("'item':'plain','loot':[{'item':'a'}]");
    expect(press(world, "chest", "ada", "'override':{'loot':[{'item':'b'}]}"),
           "{'items':[{'item':'b'}]}");
    expect(press(world, "chest", "ada", "'override':{'loot':[]}"), "{'item':'plain'}");
}

TEST(under_a_seed_a_roll_depends_on_how_many_came_before) {
    server *own = server_start(.flags = "--checkpoint-bytes 256");
    client *world = seeded(own, 7);
    client *twin = seeded(shared_server(), 7);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(roll(world), roll(twin));
    }
    server_restart(own);
    expect(call(world, "GET export"), "{'rolls':20}");
    client *copy = restored(world);
    int64_t next = roll(twin);
    assert_int_equal(roll(world), next);
    assert_int_equal(roll(copy), next);
    assert_int_not_equal(roll(twin), next);
    assert_int_not_equal(roll(seeded(own, 8)), roll(seeded(own, 7)));
    server_stop(own);
}

TEST(without_a_seed_no_two_worlds_roll_alike) {
    client *world = world_with(DICE);
    client *copy = restored(world);
    assert_true(roll(world) != roll(copy) || roll(world) != roll(copy));
    expect(call(world, "GET export"), "{'rolls':null}");
}
