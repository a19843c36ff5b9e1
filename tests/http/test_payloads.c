// When each kind of payload commits, and what the game is told to play.
#include "blackbox.h"

static client *chest_with(const char *payload) {
    return world_with("{'id':'o','preset':'toggle','item':'gold','payload':{%s}}", payload);
}

TEST(an_event_commits_inside_the_press_and_names_itself) {
    client *world = chest_with("'kind':'event','name':'Ding','data':{'pitch':1.50}");
    const answer *got = press(world, "o", "ada");
    expect(got, "{'outcome':'committed','item':'gold','run':{'stage':'ended','result':'committed',"
                "'payload':{'kind':'event','name':'Ding'}}}");
    expect_contains(got->body, json_text("{'pitch':1.50}"));
    expect(expect_story(world, "state:o committed:ada"), "[{},{'payload':{'name':'Ding'}}]");
}

TEST(a_timed_payload_commits_and_ends_on_time) {
    static const struct {
        const char *payload;
        int commit_ms;
        int end_ms;
    } rows[] = {
        {"'kind':'delay'", 500, 500},
        {"'kind':'delay','durationMs':80", 80, 80},
        {"'kind':'delay','playRate':0.5", 1000, 1000},
        {"'kind':'montage','durationMs':900", 900, 900},
        {"'kind':'montage','durationMs':900,'commitAtMs':300", 300, 900},
        {"'kind':'montage','durationMs':900,'commitAtMs':300,'playRate':2", 150, 450},
        {"'kind':'montage','durationMs':900,'commitAtMs':900", 900, 900},
        {"'kind':'montage','durationMs':900,'commitAtMs':0", 0, 900},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row].payload);
        client *world = chest_with(rows[row].payload);
        const char *run = run_id(press(world, "o", "ada"));
        advance(world, 5000);
        expect(peek_events(world, "committed"), "[{'run':'%s','at':%d,'item':'gold'}]", run,
               rows[row].commit_ms);
        expect(peek_events(world, "ended"), "[{'at':%d,'result':'committed'}]", rows[row].end_ms);
    }
}

TEST(a_montage_holds_its_claim_while_it_finishes) {
    client *world = chest_with("'kind':'montage','name':'Lid','section':'Up','durationMs':900,"
                               "'commitAtMs':300");
    const char *run = expect_started(press(world, "o", "ada"));
    expect(expect_story(world, "state:o started:ada"),
           "[{'phase':'busy'},{'stage':'payload','payload':{'name':'Lid','section':'Up'}}]");
    expect(commit(world, "o", "ada"), "{'reason':'too_early','retryAfterMs':300}");
    advance(world, 300);
    expect(expect_story(world, "state:o committed:ada stage:ada"),
           "[{'value':1,'phase':'busy','phaseEnd':900},{},{'stage':'finishing','stageEnd':900}]");
    expect_stage(world, run, "finishing");
    expect_refused(press(world, "o", "bob"), "in_use");
    expect_refused(press(world, "o", "ada"), "actor_busy");
    expect_refused(commit(world, "o", "ada"), "already_committed");
    advance(world, 600);
    expect_story(world, "state:o ended:ada");
}

TEST(a_montage_without_a_mark_takes_a_commit_from_its_minimum_on) {
    client *world = chest_with("'kind':'montage','durationMs':2000,'minMs':800,'playRate':2");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 399);
    expect(commit(world, "o", "ada"), "{'reason':'too_early','retryAfterMs':1}");
    advance(world, 1);
    expect(commit(world, "o", "ada"),
           "{'outcome':'committed','item':'gold','run':{'stage':'finishing','stageEnd':1000}}");
    advance(world, 5000);
    expect(peek_events(world, "committed,ended"), "[{'at':400},{'at':1000}]");
}

TEST(a_delay_takes_no_commit) {
    client *world = chest_with("'kind':'delay'");
    expect_outcome(press(world, "o", "ada"), "started");
    expect(commit(world, "o", "ada"), "{'reason':'too_early','retryAfterMs':500}");
}

TEST(a_manual_payload_reserves_until_the_commit) {
    client *world = chest_with("'kind':'manual','minMs':100");
    const char *run = expect_started(press(world, "o", "ada"));
    expect(commit(world, "o", "ada"), "{'reason':'too_early','retryAfterMs':100}");
    advance(world, 29999);
    expect_refused(commit(world, "o", "bob"), "no_run");
    expect_story(world, "state:o started:ada");
    expect(commit(world, "o", NULL, "'run':'%s'", run),
           "{'outcome':'committed','item':'gold','object':{'value':1,'phase':'idle'},"
           "'run':{'stage':'ended','result':'committed'}}");
    expect_story(world, "state:o committed:ada ended:ada");
}

TEST(renew_restarts_the_timeout_but_not_the_minimum) {
    client *world = world_with("{'id':'o','preset':'toggle','timeoutMs':1000,"
                               "'payload':{'kind':'manual','minMs':1500}}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 999);
    expect_outcome(renew(world, "o", "ada"), "renewed");
    expect(commit(world, "o", "ada"), "{'reason':'too_early','retryAfterMs':501}");
    advance(world, 5000);
    expect(peek_events(world, "cancelled"), "[{'at':1999,'reason':'timed_out'}]");
    expect_refused(renew(world, "o", "ada"), "already_cancelled");
    expect_refused(renew(world, "o", "bob"), "no_run");
}

TEST(the_timeout_cannot_be_turned_off) {
    client *world =
        world_with("{'id':'o','preset':'door','timeoutMs':0,'payload':{'kind':'manual'}}");
    const char *run = expect_started(press(world, "o", "ada"));
    advance(world, 30000);
    expect_cancelled(world, run, "timed_out");
}

TEST(the_timeout_does_not_cut_a_stage_that_has_its_own_end) {
    client *world = world_with("{'id':'o','preset':'toggle','timeoutMs':10,'holdMs':100,"
                               "'payload':{'kind':'delay'}}");
    expect_outcome(press(world, "o", "ada"), "started");
    advance(world, 600);
    expect_word(world, "o", 1);
}

TEST(a_commit_whose_checks_fail_answers_cancelled) {
    client *world =
        world_with("{'id':'o','preset':'toggle','item':'gold','payload':{'kind':'manual'},"
                   "'requires':{'object':'power','equals':0}},{'id':'power','preset':'toggle'}");
    expect_outcome(press(world, "o", "ada"), "started");
    set_state(world, "power", "'value':1");
    expect(commit(world, "o", "ada"), "{'outcome':'cancelled','item':null,'object':{'value':0},"
                                      "'run':{'reason':'lost','cause':'requirement'}}");
}

TEST(an_ability_is_checked_and_handed_off_and_nothing_more) {
    client *world =
        world_with("{'id':'o','preset':'door','item':'gold','approach':{'spot':[9,9,9]},"
                   "'restrictions':{'lockCamera':true},'effects':[{'do':'lock'}],"
                   "'payload':{'kind':'ability','name':'Climb'}}");
    expect(press(world, "o", "ada"),
           "{'outcome':'handed_off','item':null,'object':{'value':0,'serial':1},'run':{"
           "'stage':'ended','result':'handed_off','approach':null,'restrictions':null}}");
    expect_events(world, "[{'type':'handed_off','actor':'ada','payload':{'name':'Climb'}}]");
    set_state(world, "o", "'locked':true");
    expect_refused(press(world, "o", "ada"), "locked");
}

TEST(restrictions_are_reported_if_authored_or_implied) {
    static const char usual[] = "{'endRunningAction':true,'blockActions':true,'lockMovement':true,"
                                "'lockFacing':true,'lockCamera':false}";
    static const char *const rows[][2] = {
        {"'holdMs':10", "null"},
        {"'payload':{'kind':'delay'}", usual},
        {"'approach':{'spot':[0,0,0]}", usual},
        {"'holdMs':10,'restrictions':{'lockCamera':true,'lockMovement':false}",
         "{'lockCamera':true,'lockMovement':false,'lockFacing':true}"},
    };
    for (size_t row = 0; row < COUNT(rows); row++) {
        trying("%s", rows[row][0]);
        expect(press(world_with("{'id':'o','preset':'door',%s}", rows[row][0]), "o", "ada"),
               "{'run':{'restrictions':%s}}", rows[row][1]);
    }
}

TEST(a_run_passes_through_every_stage_in_order) {
    client *world = world_with("{'id':'o','preset':'door','claim':'queue','travelMs':10,"
                               "'approach':{'spot':[0,0,0]},'holdMs':100,"
                               "'payload':{'kind':'montage','durationMs':300,'commitAtMs':200}}");
    set_state(world, "o", "'open':true");
    const char *run = run_id(expect_outcome(press(world, "o", "ada"), "queued"));
    advance(world, 10);
    expect(press(world, "o", "ada"), "{'outcome':'started','run':{'id':'%s'}}", run);
    expect(arrive(world, "o", "ada"), "{'outcome':'arrived','run':{'stage':'input'}}");
    advance(world, 1000);
    expect(peek_events(world, "queued,turn,started,stage,committed,cancelled,ended"),
           "[{'type':'queued','place':1},{'type':'turn','at':10,'stageEnd':3010},"
           "{'type':'started','stage':'approach'},{'type':'stage','stage':'input','stageEnd':110},"
           "{'type':'stage','stage':'payload','at':110},{'type':'committed','at':310,'value':0},"
           "{'type':'stage','stage':'finishing'},{'type':'ended','at':410,'run':'%s'}]",
           run);
}
