// Holds that several actors share.
#include "blackbox.h"

static client *vault_with(const char *coop, const char *fields) {
    return world_with("{'id':'o','preset':'door','item':'gold','holdMs':1000,'coop':{%s}%s}", coop,
                      fields);
}

#define hold(world, actor) expect_started(press(world, "o", actor))

TEST(holders_commit_together_once_under_the_longest_holder) {
    client *world = vault_with("", "");
    const answer *first = press(world, "o", "ada");
    expect(first, "{'outcome':'started','object':{'phase':'busy','phaseEnd':0},"
                  "'run':{'holders':1,'progressMs':0,'rate':0,'stageEnd':0}}");
    advance(world, 5000);
    new_events(world);
    const answer *second = press(world, "o", "bob");
    expect(second, "{'outcome':'started','object':{'phaseEnd':6000},"
                   "'run':{'holders':2,'progressMs':0,'rate':1,'stageEnd':6000}}");
    assert_string_not_equal(run_id(first), run_id(second));
    expect(peek_events(world, "stage"), "[{'actor':'ada','holders':2,'rate':1,'progressMs':0}]");
    expect_refused(press(world, "o", "cy"), "in_use");
    new_events(world);
    advance(world, 1000);
    expect(expect_story(world, "state:o committed:ada ended:ada ended:bob"),
           "[{'value':1,'phase':'idle'},{'run':'%s','item':'gold','participants':['ada','bob']},"
           "{'result':'committed'},{'result':'committed'}]",
           run_id(first));
    expect_refused(commit(world, "o", "bob"), "already_committed");
}

TEST(below_the_minimum_progress_resets_keeps_or_decays) {
    static const struct {
        const char *rule;
        int absent_ms;
        int progress_at_release;
        int rate;
        int progress_at_return;
    } rows[] = {
        {"reset", 200, 0, 0, 0},
        {"keep", 200, 600, 0, 600},
        {"decay", 200, 600, -1, 400},
        {"decay", 5000, 600, -1, 0},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s for %d ms", rows[row].rule, rows[row].absent_ms);
        client *world = vault_with(text("'onRelease':'%s'", rows[row].rule), "");
        hold(world, "ada");
        hold(world, "bob");
        advance(world, 600);
        new_events(world);
        expect_outcome(cancel(world, "o", "bob"), "cancelled");
        expect(peek_events(world, "stage"),
               "[{'actor':'ada','holders':1,'progressMs':%d,'rate':%d}]",
               rows[row].progress_at_release, rows[row].rate);
        advance(world, rows[row].absent_ms);
        expect(press(world, "o", "cy"), "{'run':{'progressMs':%d,'rate':1}}",
               rows[row].progress_at_return);
        advance(world, 1000);
        expect(peek_events(world, "committed"), "[{'at':%d,'participants':['ada','cy']}]",
               600 + rows[row].absent_ms + 1000 - rows[row].progress_at_return);
    }
}

TEST(spare_holders_come_and_go_without_changing_the_pace) {
    client *world = vault_with("'min':2,'max':3", "");
    hold(world, "ada");
    const char *bob = hold(world, "bob");
    advance(world, 300);
    expect(press(world, "o", "cy"), "{'run':{'holders':3,'progressMs':300,'stageEnd':1000}}");
    expect_refused(press(world, "o", "di"), "in_use");
    advance(world, 300);
    expect_outcome(cancel(world, "o", "ada"), "cancelled");
    advance(world, 400);
    expect(peek_events(world, "committed"), "[{'at':1000,'run':'%s','participants':['bob','cy']}]",
           bob);
}

TEST(with_points_each_holder_needs_their_own) {
    client *world =
        vault_with("'points':true,'max':3", ",'points':[{'id':'l','position':[-900,0,0]},"
                                            "{'id':'r','position':[900,0,0]}]");
    expect(press(world, "o", "ada", "'point':'l'"), "{'run':{'point':'l'}}");
    expect_refused(press(world, "o", "bob", "'point':'l'"), "in_use");
    expect_refused(press(world, "o", "bob", "'point':'r','pose':{'position':[-900,0,0]}"),
                   "out_of_range");
    expect(press(world, "o", "bob", "'point':'r','pose':{'position':[900,0,0]}"),
           "{'run':{'point':'r','holders':2}}");
    expect_refused(press(world, "o", "cy"), "in_use");
}

TEST(a_holder_who_fails_the_checks_drops_out) {
    static const char *const rows[][2] = {{"'min':2,'max':3", "[{'participants':['bob','cy']}]"},
                                          {"'min':3", "[]"}};
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        client *world = vault_with(rows[row][0], ",'requires':{'not':{'tag':'down'}}");
        const char *ada = hold(world, "ada");
        hold(world, "bob");
        const char *cy = hold(world, "cy");
        set_actor(world, "ada", "'tags':['down']");
        advance(world, 1000);
        expect_run(world, ada, "{'reason':'lost','cause':'requirement'}");
        expect(peek_events(world, "committed"), "%s", rows[row][1]);
        expect_stage(world, cy, row ? "input" : "ended");
    }
}

TEST(the_group_commits_its_effects_and_cooldown_once) {
    client *world = world_with("{'id':'o','preset':'lever','positions':9,'holdMs':100,'coop':{},"
                               "'cooldownMs':500,'effects':[{'do':'open','target':'gate'}]},"
                               "{'id':'gate','preset':'door'}");
    hold(world, "ada");
    hold(world, "bob");
    advance(world, 100);
    expect_object(world, "o", "{'value':1,'phase':'cooldown','phaseEnd':600}");
    expect_word(world, "gate", 1);
}

TEST(a_group_with_a_payload_still_commits_once) {
    client *world =
        vault_with("", ",'payload':{'kind':'montage','durationMs':400,'commitAtMs':100}");
    hold(world, "ada");
    const char *bob = hold(world, "bob");
    advance(world, 5000);
    expect(peek_events(world, "committed"), "[{'at':1100,'participants':['ada','bob']}]");
    expect_run(world, bob, "{'stage':'ended','result':'committed'}");
    expect_object(world, "o", "{'value':1,'phase':'idle'}");
}

TEST(one_renew_keeps_the_whole_groups_reservation) {
    client *world = vault_with("", ",'timeoutMs':500,'payload':{'kind':'manual'}");
    const char *ada = hold(world, "ada");
    hold(world, "bob");
    advance(world, 1400);
    expect_outcome(renew(world, "o", "ada"), "renewed");
    advance(world, 400);
    expect(commit(world, "o", "bob"), "{'outcome':'committed','item':'gold','run':{'id':'%s'}}",
           ada);
    expect_refused(commit(world, "o", "ada"), "already_committed");
}

TEST(kept_progress_outlasts_every_holder_but_not_the_commit) {
    client *world = vault_with("'onRelease':'keep'", "");
    hold(world, "ada");
    hold(world, "bob");
    advance(world, 700);
    expect_outcome(cancel(world, "o", "ada"), "cancelled");
    expect(cancel(world, "o", "bob"), "{'object':{'phase':'idle'}}");
    expect(press(world, "o", "cy"), "{'run':{'progressMs':700}}");
    hold(world, "di");
    advance(world, 300);
    expect_word(world, "o", 1);
    expect(press(world, "o", "cy"), "{'run':{'progressMs':0}}");
}

TEST(each_participant_sees_the_commit_and_a_bystander_does_not) {
    client *world =
        world_on(shared_server_with_key(), "{'id':'o','preset':'door','holdMs':10,'coop':{}}");
    hold(world, "ada");
    hold(world, "bob");
    advance(world, 10);
    expect(peek_events(as_role(world, "player", "bob"), "committed"),
           "[{'participants':['ada','bob']}]");
    expect(peek_events(as_role(world, "player", "eve"), "committed"), "[]");
}
