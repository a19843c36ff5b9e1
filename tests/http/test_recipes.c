// Plays the documents on the recipes page, exactly as they are printed there.
#include "blackbox.h"

#define FENCE "```json\n"

static const char *page(void) {
    return read_file(source_path("docs/recipes.md"));
}

// The only change to the page's text is a manual clock.
static client *recipe(const char *heading) {
    const char *whole = page();
    const char *section = strstr(whole, text("\n## %s\n", heading));
    const char *start = section ? strstr(section, FENCE "{") : NULL;
    const char *end = start ? strstr(start, "\n```\n") : NULL;
    if (!end) {
        FAIL("the page has no recipe \"%s\"", heading);
    }
    start += strlen(FENCE "{");
    const char *document =
        text("{\"settings\":{\"clock\":\"manual\"},%.*s", (int)(end - start), start);
    client *world = client_of(shared_server(), text("recipe%td", section - whole));
    const answer *made = call_with_bytes(world, "PUT", ".", document, strlen(document));
    world->cursor = string_at(expect_status(made, 201, "{'findings':[]}"), "cursor");
    return world;
}

TEST(no_recipe_goes_unplayed) {
    size_t count = 0;
    for (const char *at = page(); (at = strstr(at, FENCE)); at++) {
        count++;
    }
    assert_int_equal(count, 14);
}

TEST(keycard_door) {
    client *world = recipe("Keycard door");
    expect(press(world, "door", "ada"), "{'reason':'requirement','text':'Needs the red keycard'}");
    expect(press(world, "card", "ada"), "{'item':'card.red'}");
    expect(press(world, "door", "ada"), "{'outcome':'committed','object':{'value':1}}");
    advance(world, 3000);
    expect_word(world, "door", 0);
    expect_refused(press(world, "door", "bob"), "requirement");
    expect_committed(press(world, "door", "bob", "'tags':['card.red']"));
}

TEST(airlock) {
    client *world = recipe("Airlock");
    expect_committed(press(world, "outer", "ada"));
    advance(world, 1500);
    expect(press(world, "inner", "bob"), "{'text':'The other door is not sealed'}");
    expect(press(world, "outer", "ada"), "{'outcome':'committed','object':{'value':0}}");
    advance(world, 1499);
    expect_refused(press(world, "inner", "bob"), "requirement");
    advance(world, 1);
    expect_committed(press(world, "inner", "bob"));
    expect_refused(press(world, "outer", "ada"), "requirement");
}

TEST(two_player_vault) {
    client *world = recipe("Two-player vault");
    expect_outcome(press(world, "vault", "ada", "'point':'left'"), "started");
    advance(world, 4000);
    expect_refused(press(world, "vault", "bob", "'point':'left'"), "in_use");
    expect_outcome(press(world, "vault", "bob", "'point':'right'"), "started");
    advance(world, 2000);
    expect_outcome(cancel(world, "vault", "bob"), "cancelled");
    advance(world, 500);
    expect(press(world, "vault", "bob", "'point':'right'"), "{'run':{'progressMs':1500,'rate':1}}");
    advance(world, 1500);
    expect(peek_events(world, "committed"), "[{'at':8000,'value':1,'participants':['ada','bob']}]");
}

TEST(chest_with_an_opening_animation) {
    client *world = recipe("Chest with an opening animation");
    expect(press(world, "chest", "ada"), "{'run':{'payload':{'name':'OpenChest'}}}");
    advance(world, 1199);
    expect_outcome(cancel(world, "chest", "ada"), "cancelled");
    expect_outcome(press(world, "chest", "bob"), "started");
    advance(world, 1200);
    expect_refused(cancel(world, "chest", "bob"), "already_committed");
    advance(world, 100000);
    expect_refused(press(world, "chest", "ada"), "not_available");
    expect(peek_events(world, "committed"), "[{'at':2399,'actor':'bob','item':'loot.gold'}]");
}

TEST(terminal_with_a_queue) {
    client *world = recipe("Terminal with a queue");
    const char *silent = expect_started(press(world, "terminal", "ada"));
    const char *slow = run_id(expect(press(world, "terminal", "bob"), "{'place':1}"));
    expect(press(world, "terminal", "cy"), "{'outcome':'queued','place':2}");
    advance(world, 30000);
    expect_outcome(renew(world, "terminal", "ada"), "renewed");
    advance(world, 60000);
    expect_cancelled(world, silent, "timed_out");
    expect_stage(world, slow, "turn");
    advance(world, 5000);
    expect_outcome(press(world, "terminal", "cy"), "started");
    expect_committed(commit(world, "terminal", "cy"));
    expect(peek_events(world, "committed"), "[{'actor':'cy'}]");
}

TEST(box_with_a_lid) {
    client *world = recipe("Box with a lid");
    const char *run = expect_started(press(world, "box", "ada"));
    set_state(world, "box", "'locked':true");
    advance(world, 1000);
    expect_cancelled(world, run, "lost");
    expect_word(world, "box", 2);
    expect_refused(press(world, "gem", "ada"), "not_available");
    set_state(world, "box", "'value':1");
    expect(press(world, "gem", "ada"), "{'item':'gem.red'}");
    for (int hold = 0; hold < 2; hold++) {
        expect_started(press(world, "box", "ada"));
        advance(world, 1000);
    }
    expect_refused(press(world, "gem", "ada"), "not_available");
    expect_committed(press(world, "delivery", "bob"));
    expect(press(world, "gem", "ada"), "{'item':'gem.red'}");
}

TEST(shop_that_buys_and_sells) {
    client *world = recipe("Shop that buys and sells");
    expect_refused(press(world, "shop", "bob", "'command':'buy'"), "requirement");
    expect(press(world, "shop", "ada", "'command':'buy'"),
           "{'items':[{'item':'potion','count':1}],'cost':[{'tag':'coin','count':3}]}");
    expect_committed(press(world, "shop", "ada", "'command':'buy'"));
    expect_refused(press(world, "shop", "ada", "'command':'buy'"), "exhausted");
    expect_refused(press(world, "shop", "bob", "'command':'sell'"), "requirement");
    expect(press(world, "shop", "ada", "'command':'sell'"),
           "{'items':[{'item':'coin','count':2}],'object':{'value':1}}");
    expect(call(world, "GET actors/ada"),
           "{'actor':{'tags':['coin','potion'],'counts':[{'tag':'coin','count':6}]}}");
}

TEST(vein_that_grows_back) {
    client *world = recipe("Vein that grows back");
    for (int miner = 0; miner < 3; miner++) {
        expect_started(press(world, "vein", text("miner%d", miner)));
    }
    advance(world, 1);
    const char *late = expect_started(press(world, "vein", "ada"));
    advance(world, 2000);
    expect_cancelled(world, late, "lost");
    expect(peek_events(world, "committed"), "[{'item':'ore'},{'item':'ore'},{'item':'ore'}]");
    advance(world, 59998);
    expect_refused(press(world, "vein", "ada"), "exhausted");
    advance(world, 1);
    expect_word(world, "vein", 1);
    advance(world, 600000);
    expect_word(world, "vein", 3);
}

TEST(chest_with_a_table) {
    client *world = recipe("Chest with a table");
    const answer *taken = expect_committed(press(world, "chest", "ada", "'requestId':'r'"));
    assert_string_equal(string_at(taken, "items.0.item"), "gold");
    assert_in_range(integer_at(taken, "items.0.count"), 10, 50);
    const answer *again =
        expect(press(world, "chest", "ada", "'requestId':'r'"), "{'repeat':true}");
    assert_int_equal(integer_at(again, "items.0.count"), integer_at(taken, "items.0.count"));
    advance(world, 299999);
    expect_outcome(press(world, "chest", "bob"), "refused");
    advance(world, 5000);
    expect_committed(press(world, "chest", "bob"));
}

TEST(keypad) {
    client *world = recipe("Keypad");
    expect(press(world, "door", "eve", "'input':'451'"), "{'text':'Wrong code'}");
    expect_refused(press(world, "door", "eve", "'input':'0451'"), "cooldown");
    expect(press(world, "door", "ada", "'input':'0451'"), "{'object':{'value':1}}");
    advance(world, 5000);
    expect_word(world, "door", 0);
    expect_committed(press(world, "door", "eve", "'input':'0451'"));
}

TEST(key_that_is_used_up) {
    client *world = recipe("Key that is used up");
    expect_refused(press(world, "north", "ada", "'command':'unlock'"), "requirement");
    expect_committed(press(world, "key", "ada"));
    expect(press(world, "north", "ada", "'command':'unlock'"), "{'cost':[{'tag':'key'}]}");
    expect_refused(press(world, "south", "ada", "'command':'unlock'"), "requirement");
    expect(press(world, "north", "bob"), "{'outcome':'committed','object':{'value':1}}");
    set_actor(world, "bob", "'tags':['key']");
    expect_refused(press(world, "north", "bob", "'command':'unlock'"), "not_available");
}

TEST(job_with_grades) {
    client *world = recipe("Job with grades");
    for (int grade = 1; grade <= 3; grade++) {
        expect_committed(press(world, "exam", "ada"));
        expect_outcome(press(world, "armoury", "ada"), grade < 2 ? "refused" : "committed");
        advance(world, 3600000);
    }
    expect_refused(press(world, "exam", "ada"), "requirement");
    set_actor(world, "ada", "'counts':[{'tag':'police','count':1}]");
    expect(press(world, "armoury", "ada"), "{'text':'Sergeants and above'}");
}

TEST(three_switches_and_a_gate) {
    client *world = recipe("Three switches and a gate");
    expect_refused(press(world, "thrown", "eve"), "not_available");
    expect_refused(press(world, "gate", "eve"), "requirement");
    for (const char *id = "aaabc"; *id; id++) {
        expect_word(world, "gate", 0);
        expect_committed(press(world, text("%c", *id), "ada"));
    }
    expect_word(world, "gate", 1);
    expect_committed(press(world, "b", "bob"));
    expect_word(world, "gate", 0);
}

TEST(hatch_on_a_schedule) {
    client *world = recipe("Hatch on a schedule");
    for (int hour = 0; hour < 3; hour++) {
        expect_word(world, "hatch", 1);
        advance(world, 299999);
        expect_word(world, "hatch", 1);
        advance(world, 1);
        expect_refused(press(world, "hatch", "eve"), "requirement");
        advance(world, 3299999);
        expect_word(world, "hatch", 0);
        advance(world, 1);
    }
}
