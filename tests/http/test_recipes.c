// Plays the documents on the recipes page, exactly as they are printed there.
#include "blackbox.h"

#define FENCE "```json\n"

static const char *page(void) {
    return read_file(source_path("docs/recipes.md"));
}

// The only change to the page's text is a manual clock.
static client *recipe(const char *heading) {
    const char *section = strstr(page(), text("\n## %s\n", heading));
    const char *start = section ? strstr(section, FENCE "{") : NULL;
    const char *end = start ? strstr(start, "\n```\n") : NULL;
    if (!end) {
        FAIL("the page has no recipe \"%s\"", heading);
    }
    start += strlen(FENCE "{");
    const char *document =
        text("{\"settings\":{\"clock\":\"manual\"},%.*s", (int)(end - start), start);
    client *world = client_of(shared_server(), kept_copy(heading, 3));
    const answer *made = call_with_bytes(world, "PUT", ".", document, strlen(document));
    world->cursor = string_at(expect_status(made, 201, "{'findings':[]}"), "cursor");
    return world;
}

TEST(no_recipe_goes_unplayed) {
    size_t count = 0;
    for (const char *at = page(); (at = strstr(at, FENCE)); at++) {
        count++;
    }
    assert_int_equal(count, 6);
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
