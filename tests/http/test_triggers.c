// Firing, spawning, the actions that add up, removal, and narrowing a group.
#include "blackbox.h"

#define TALLY "{'id':'tally','preset':'counter'}"
#define COUNTS "{'on':'fired','do':'add','amount':1,'target':'tally'}"
#define FIRES(target) "{'on':'fired','do':'fire','target':'" target "'}"
#define RELAY(id, effects) "{'id':'" id "','preset':'instant','effects':[" effects "]}"

#define fire(world, object, actor) act(world, "fire", object, actor, " ")

static const char *open_ones(const client *world) {
    const answer *list = call(world, "GET objects?tag=g");
    const char *ids = "";
    for (size_t i = 0; i < length_at(list, "objects"); i++) {
        const answer *entry = part_at(list, text("objects.%zu", i));
        ids = integer_at(entry, "value") & 1 ? text("%s%s", ids, string_at(entry, "id")) : ids;
    }
    return ids;
}

TEST(a_server_fires_with_an_actor_and_a_disabled_object_is_deaf) {
    client *world = world_with(TALLY "," RELAY(
        "r", COUNTS ",{'on':'fired','when':{'actor':'ada'},'do':'add_tag','tag':'x'}"));
    expect_outcome(fire(world, "r", NULL), "changed");
    expect_outcome(fire(world, "r", "ada"), "changed");
    expect_story(world, "state:tally state:tally tags:ada");
    expect_committed(press(world, "r", "bob"));
    set_state(world, "r", "'enabled':false");
    expect_outcome(fire(world, "r", "bob"), "unchanged");
    expect_word(world, "tally", 2);
    expect_problem(fire(world, "nothing", NULL), 404, "unknown_object");
}

TEST(every_firing_counts_but_one_that_the_objects_own_began) {
    client *world = world_with(
        TALLY "," RELAY("a", FIRES("b") "," FIRES("c")) "," RELAY("b", FIRES("d")) "," RELAY(
            "c", FIRES("d")) "," RELAY("d", COUNTS "," FIRES("a") "," FIRES("d")));
    fire(world, "a", NULL);
    expect_word(world, "tally", 2);
    fire(world, "d", NULL);
    expect_word(world, "tally", 3);
}

TEST(a_chain_is_the_same_chain_through_a_change) {
    client *world = world_with(TALLY "," RELAY(
        "r",
        COUNTS ",{'on':'fired','do':'toggle','target':'lamp'}") ","
                                                                "{'id':'lamp','preset':'toggle','"
                                                                "effects':[{'on':'changed','do':'"
                                                                "fire','target':'r'}]}");
    fire(world, "r", NULL);
    expect_word(world, "tally", 1);
    expect_word(world, "lamp", 1);
    press(world, "lamp", "ada");
    expect_word(world, "tally", 2);
}

TEST(a_firing_runs_before_the_next_effect) {
    client *world =
        world_with(TALLY "," RELAY("once", COUNTS ",{'on':'fired','do':'disable'}") "," RELAY(
            "b", "{'do':'fire','target':'once'},{'do':'fire','target':'once'},"
                 "{'when':{'object':'tally','equals':1},'do':'add_tag','tag':'saw'}"));
    press(world, "b", "ada");
    expect_word(world, "tally", 1);
    expect_actor(world, "ada", "{'tags':['saw']}");
}

TEST(a_delay_ends_a_chain) {
    client *world =
        world_with(TALLY "," RELAY("r", COUNTS ",{'on':'fired','do':'fire','afterMs':10}"));
    fire(world, "r", NULL);
    advance(world, 35);
    expect_word(world, "tally", 4);
}

TEST(spawned_fires_once_the_document_exists_and_only_at_creation) {
    const char *counts = "'preset':'instant','effects':[{'on':'spawned','do':'add','amount':1,"
                         "'target':'tally'}]";
    client *world = world_with("{'id':'a',%s}," TALLY, counts);
    expect_word(world, "tally", 1);
    call(world, "PUT objects/b {%s}", counts);
    expect_story(world, "spawned:b state:tally");
    call(world, "PUT objects/b {%s,'name':'again'}", counts);
    call(world, "PUT objects/c {%s,'state':{'value':0}}", counts);
    expect(
        call(world, "PUT . {'objects':[{'id':'a',%s,'name':'x'},{'id':'d',%s}]}", counts, counts),
        "{}");
    expect_word(world, "tally", 3);
    expect_word(restored(world), "tally", 3);
}

TEST(add_and_toggle_act_on_their_kinds_alone) {
    static const char *const rows[][3] = {
        {"'add','amount':-3", "'hold'", "-3"},
        {"'add','amount':9", "'instant','state':{'value':2147483640}", "2147483647"},
        {"'add','amount':1", "'lever'", "0"},
        {"'toggle'", "'door','locked':true", "3"},
        {"'toggle'", "'toggle','initial':1", "0"},
        {"'toggle'", "'lever','positions':3,'initial':1", "2"},
        {"'toggle'", "'pickup'", "0"},
        {"'toggle'", "'counter'", "0"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        trying("%s on %s", rows[i][0], rows[i][1]);
        client *world = world_with(
            RELAY("b",
                  "{'do':%s,'target':'t','targetTag':'g'}") ",{'id':'t','tags':['g'],'preset':%s}",
            rows[i][0], rows[i][1]);
        press(world, "b", "ada");
        expect_object(world, "t", "{'value':%s}", rows[i][2]);
    }
}

TEST(remove_comes_last_and_the_answer_has_the_last_state) {
    client *world = world_with(
        TALLY
        ",{'id':'o','preset':'toggle','item':'gem','effects':[{'do':'remove'},{'do':'remove'},"
        "{'on':'changed','do':'add','amount':1,'target':'tally'}]}");
    expect(press(world, "o", "ada"), "{'item':'gem','object':{'value':1,'serial':2}}");
    expect_story(world, "state:o state:tally committed:ada removed:o");
    expect_refused(press(world, "o", "ada"), "not_available");
    expect(call(world, "GET export"), "{'destroyed':['o']}");
}

TEST(a_removal_cancels_runs_and_the_answer_says_so) {
    client *world = world_with(
        "{'id':'o','preset':'hold','effects':[{'on':'started','do':'remove'},"
        "{'on':'cancelled','do':'remove','target':'next'}]},{'id':'next','preset':'door'}");
    expect(press(world, "o", "ada"), "{'outcome':'cancelled','reason':'lost'}");
    expect(call(world, "GET objects"), "{'objects':[]}");
}

TEST(an_object_may_remove_itself_as_it_is_spawned_or_redefined) {
    client *world =
        world_with("{'id':'o','preset':'hold','effects':[{'on':'cancelled','do':'remove'}]}");
    press(world, "o", "ada");
    expect(call(world, "PUT objects/o {'preset':'door'}"), "{'object':{'kind':'door'}}");
    expect_status(
        call(world, "PUT objects/p {'preset':'door','effects':[{'on':'spawned','do':'remove'}]}"),
        201, "{'object':{'id':'p'}}");
    expect(call(world, "GET objects"), "{'objects':[]}");
}

#define DELAYS \
    TALLY ",{'id':'lamp','preset':'toggle'}," RELAY( \
        "r", "{'on':'fired','do':'add_tag','tag':'f'" \
             "}") "," RELAY("b", "{'do':'add','amount':1,'target':'tally','afterMs':100}," \
                                 "{'do':'add_tag','tag':'coin','amount':5,'afterMs':100}," \
                                 "{'do':'fire','target':'r','afterMs':100}," \
                                 "{'do':'open','target':'lamp','afterMs':100}")

TEST(what_adds_up_waits_once_for_each_firing_with_its_actor) {
    server *own = server_start();
    client *world = world_on(own, DELAYS);
    press(world, "b", "ada");
    press(world, "b", "ada");
    advance(world, 50);
    press(world, "b", "bob");
    server_restart(own);
    client *worlds[] = {restored(world), world};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        advance(worlds[i], 50);
        expect_word(worlds[i], "tally", 2);
        expect_word(worlds[i], "lamp", 0);
        expect_actor(worlds[i], "ada", "{'tags':['coin','f'],'counts':[{'count':10}]}");
        advance(worlds[i], 50);
        expect_word(worlds[i], "tally", 3);
        expect_word(worlds[i], "lamp", 1);
    }
    server_stop(own);
}

TEST(what_a_leaver_set_going_happens_without_it) {
    client *world = world_with(DELAYS);
    press(world, "b", "ada");
    call(world, "DELETE actors/ada");
    advance(world, 100);
    expect_word(world, "tally", 1);
    expect_actor(world, "ada", "{'tags':[]}");
}

TEST(one_button_spares_bolted_and_unpowered_doors) {
    client *world = world_with(
        RELAY("b", "{'do':'open','targetTag':'g','where':{'mask':2,'equals':0,'not':{'phase':"
                   "'disabled'}}}") ",{'id':'plain','preset':'door','tags':['g']},"
                                    "{'id':'locked','preset':'door','tags':['g'],'locked':true},"
                                    "{'id':'off','preset':'door','tags':['g'],'enabled':false}");
    press(world, "b", "ada");
    expect_word(world, "plain", 1);
    expect_word(world, "locked", 2);
    expect_word(world, "off", 0);
}

TEST(where_is_judged_after_the_delay) {
    client *world = world_with(
        RELAY("b", "{'do':'open','targetTag':'g','afterMs':10,'where':{'equals':0}}") ",%s",
        repeated(2, "{'id':'#','preset':'door','tags':['g']}", ","));
    press(world, "b", "ada");
    set_state(world, "0", "'locked':true");
    advance(world, 10);
    assert_string_equal(open_ones(world), "1");
}

static client *chests(const char *doors) {
    return world_from(shared_server(),
                      "{'settings':{'clock':'manual','seed':3},'objects':[%s," RELAY(
                          "b", "{'do':'open','targetTag':'g','where':{'equals':0},'pick':3}") "]}",
                      doors);
}

TEST(pick_takes_that_many_of_the_rest_whatever_their_order) {
    const char *backward = "{'id':'0','preset':'door','tags':['g']}";
    for (int i = 1; i < 8; i++) {
        backward = text("{'id':'%d','preset':'door','tags':['g']},%s", i, backward);
    }
    client *world = chests(repeated(8, "{'id':'#','preset':'door','tags':['g']}", ","));
    client *twin = chests(backward);
    static const size_t opened[] = {3, 6, 8};
    for (size_t i = 0; i < COUNT(opened); i++) {
        press(world, "b", "ada");
        press(twin, "b", "ada");
        assert_int_equal(strlen(open_ones(world)), opened[i]);
        assert_string_equal(open_ones(world), open_ones(twin));
    }
}

TEST(pick_favours_none) {
    client *world = world_from(shared_server(),
                               "{'settings':{'clock':'manual','seed':1},'objects':[%s," RELAY(
                                   "b", "{'do':'add','amount':1,'targetTag':'g','pick':2}") "]}",
                               repeated(8, "{'id':'c#','preset':'counter','tags':['g']}", ","));
    call(world, "POST batch {'ops':[%s]}",
         repeated(1000, "{'op':'press','object':'b','actor':'a'}", ","));
    int64_t sum = 0;
    for (int i = 0; i < 8; i++) {
        int64_t count = integer_at(object_of(world, text("c%d", i)), "value");
        assert_in_range(count, 200, 300);
        sum += count;
    }
    assert_int_equal(sum, 2000);
}

#define BOLTED \
    "{'id':'bolt','preset':'toggle','initial':1},{'id':'other','preset':'toggle'},{'id':'door'," \
    "'preset':'door','autoCloseMs':100,'autoCloseWhen':{'all':[{'object':'bolt','equals':0}," \
    "{'mask':2,'equals':0}]}}"

TEST(an_auto_close_that_fails_waits_for_a_change) {
    server *own = server_start(.flags = "--checkpoint-bytes 256");
    client *world = world_on(own, BOLTED);
    press(world, "door", "ada");
    advance(world, 5000);
    server_restart(own);
    client *worlds[] = {restored(world), world};
    for (size_t i = 0; i < COUNT(worlds); i++) {
        advance(worlds[i], 30);
        press(worlds[i], "other", "ada");
        advance(worlds[i], 30);
        press(worlds[i], "bolt", "ada");
        advance(worlds[i], 99);
        expect_word(worlds[i], "door", 1);
        advance(worlds[i], 1);
        expect_word(worlds[i], "door", 0);
    }
    server_stop(own);
}

TEST(the_doors_own_change_and_a_spawn_start_it_again_too) {
    client *world = world_with(BOLTED);
    set_state(world, "bolt", "'value':0");
    set_state(world, "door", "'value':3");
    advance(world, 500);
    set_state(world, "door", "'locked':false");
    advance(world, 100);
    expect_word(world, "door", 0);
    call(world, "DELETE objects/bolt");
    press(world, "door", "ada");
    advance(world, 500);
    expect_word(world, "door", 1);
    call(world, "PUT objects/bolt {'preset':'toggle'}");
    advance(world, 100);
    expect_word(world, "door", 0);
}
