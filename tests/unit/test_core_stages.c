// Each stage of a run, against each way to end it.
#include "core_play.h"

enum { QUEUED, TURN, APPROACH, TAPS, HOLD, COOP, DELAY, MONTAGE, MANUAL, FINISHING, SCENE_COUNT };

// Ada's run is in the stage from time 0. Left alone, it goes no further before 500.
static const struct {
    const char *name;
    const char *fields;
    dt_stage stage;
} scenes[SCENE_COUNT] = {
    {"queued", "'claim':'queue','payload':{'kind':'manual'}", DT_STAGE_QUEUED},
    {"turn", "'claim':'queue','turnMs':500,'payload':{'kind':'manual'}", DT_STAGE_TURN},
    {"approach", "'approach':{'spot':[50,0,0]}", DT_STAGE_APPROACH},
    {"taps", "'taps':3", DT_STAGE_INPUT},
    {"hold", "'holdMs':500,'cancelOnMove':true", DT_STAGE_INPUT},
    {"co-op", "'holdMs':100,'coop':{}", DT_STAGE_INPUT},
    {"delay", "'payload':{'kind':'delay'}", DT_STAGE_PAYLOAD},
    {"montage", "'payload':{'kind':'montage','durationMs':500}", DT_STAGE_PAYLOAD},
    {"manual", "'payload':{'kind':'manual'}", DT_STAGE_PAYLOAD},
    {"finishing", "'payload':{'kind':'montage','durationMs':500,'commitAtMs':0}",
     DT_STAGE_FINISHING},
};

static sandbox *enter(int scene, const char *more_fields) {
    sandbox *box =
        play_objects("{'id':'it','preset':'toggle','position':[0,0,0],'timeoutMs':500,%s%s},"
                     "{'id':'bell','preset':'instant'},"
                     "{'id':'fuse','preset':'instant','effects':[{'do':'disable','target':'it','"
                     "command':'use'}]}",
                     scenes[scene].fields, more_fields);
    if (scene <= TURN) {
        EXPECT(play_on(box, "press", "it", "bob"), "started");
    }
    play(box, "press", "'object':'it','actor':'ada','requestId':'first'");
    if (scene == TURN) {
        EXPECT(play_on(box, "cancel", "it", "bob"), "cancelled interrupted");
    }
    play(box, "get_actor", "'actor':'ada'");
    EXPECT_THAT(box->result.has_run && box->result.run.stage == scenes[scene].stage);
    play_story(box);
    return box;
}

typedef enum deed { CALL, PLAYER_CALL, WAIT, RESTART } deed;

typedef struct ending {
    deed deed;
    const char *op;
    const char *members;
    const char *more_fields;
    // By scene: what the call answers, a slash, and what has then become of the run, if anything.
    const char *cells[SCENE_COUNT];
} ending;

#define ADA "'object':'it','actor':'ada'"
#define FAR "'pose':{'position':[301,0,0]}"
#define STUBBORN ",'cancelByAbility':false"
#define CANCELLED(reason) "cancelled " reason "/" reason
#define BROKEN_OFF CANCELLED("interrupted")
#define LET_GO CANCELLED("released")
#define BY_ABILITY CANCELLED("cancelled_by_ability")
#define TOO_FAR CANCELLED("out_of_range")
#define KEPT "refused not_cancellable/"
#define EARLY "refused too_early/"
#define DONE "refused already_committed/"
#define CUT_SHORT DONE "committed"
#define SAME "unchanged/"
#define BUSY "refused actor_busy/"
#define THRICE(cell) cell, cell, cell
#define BEFORE_COMMIT(cell) THRICE(cell), THRICE(cell), THRICE(cell)

// clang-format off
// NOLINTBEGIN(bugprone-suspicious-missing-comma): some cells are joined from two texts.
static const ending endings[] = {
    {CALL, "cancel", ADA, "", {THRICE(BROKEN_OFF), THRICE(LET_GO), THRICE(BROKEN_OFF), CUT_SHORT}},
    {CALL, "cancel", ADA ",'press':'first'", STUBBORN, {THRICE(BROKEN_OFF), THRICE(LET_GO), THRICE(BROKEN_OFF), CUT_SHORT}},
    {CALL, "cancel", ADA ",'reason':'released'", "", {THRICE(KEPT), THRICE(LET_GO), THRICE(KEPT), DONE}},
    {CALL, "cancel", ADA ",'reason':'cancelled_by_ability'", "", {BEFORE_COMMIT(BY_ABILITY), CUT_SHORT}},
    {CALL, "cancel", ADA ",'reason':'cancelled_by_ability'", STUBBORN, {BEFORE_COMMIT(KEPT), CUT_SHORT}},
    {CALL, "cancel", ADA ",'reason':'approach_superseded'", "", {BEFORE_COMMIT(CANCELLED("approach_superseded")), CUT_SHORT}},
    {PLAYER_CALL, "cancel", ADA, "", {THRICE(BROKEN_OFF), THRICE(LET_GO), BROKEN_OFF, BROKEN_OFF, KEPT, CUT_SHORT}},
    {PLAYER_CALL, "cancel", ADA, STUBBORN, {BROKEN_OFF, BROKEN_OFF, KEPT, THRICE(LET_GO), THRICE(KEPT), CUT_SHORT}},
    {CALL, "commit", ADA, "", {THRICE(EARLY), THRICE(EARLY), EARLY, "committed/finishing", "committed/committed", DONE}},
    {CALL, "commit", ADA "," FAR, "", {THRICE(EARLY), THRICE(TOO_FAR), THRICE(TOO_FAR), DONE}},
    {CALL, "arrive", ADA, "", {EARLY, EARLY, "committed/committed", THRICE(SAME), THRICE(SAME), SAME}},
    {CALL, "renew", ADA, "", {THRICE(SAME), THRICE(SAME), SAME, SAME, "renewed/", SAME}},
    {CALL, "press", ADA, "", {"queued/", "started/payload", BUSY, "tapped/", BUSY, BUSY, THRICE(BUSY), BUSY}},
    {CALL, "press", "'object':'bell','actor':'ada'", "", {"committed/interrupted", "committed/interrupted", BUSY, THRICE(BUSY), THRICE(BUSY), BUSY}},
    {CALL, "actor", "'actor':'ada'," FAR, "", {THRICE("changed/"), THRICE("changed/out_of_range"), THRICE("changed/out_of_range"), "changed/"}},
    {CALL, "actor", "'actor':'ada','pose':{'position':[300,0,0],'speed':11}", "", {THRICE("changed/"), "changed/", "changed/moved", "changed/", THRICE("changed/"), "changed/"}},
    {CALL, "leave", "'actor':'ada'", "", {BEFORE_COMMIT("changed/lost"), "changed/committed"}},
    {CALL, "set", "'object':'it','enabled':false", "", {BEFORE_COMMIT("changed/lost"), "changed/"}},
    {CALL, "press", "'object':'fuse','actor':'cy'", "", {BEFORE_COMMIT("committed/lost"), "committed/"}},
    {CALL, "remove", "'object':'it'", "", {BEFORE_COMMIT("changed/lost"), "changed/"}},
    {CALL, "spawn", "'object':'it','preset':'toggle'", "", {BEFORE_COMMIT("changed/lost"), "changed/"}},
    {WAIT, "499", "", "", {BEFORE_COMMIT("/"), "/"}},
    {WAIT, "500", "", "", {"/turn", "/timed_out", "/could_not_reach", "/timed_out", "/committed", "/timed_out", "/committed", "/committed", "/timed_out", "/committed"}},
    {RESTART, "restart", "", "", {"/", "/", "/lost", THRICE("/lost"), THRICE("/"), "/"}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)
// clang-format on

// The reason if it was cancelled, else its result if it has ended, else its stage if that is new.
static const char *fate_of(sandbox *box, dt_stamp id, dt_stage stage) {
    char text[DT_STAMP_BYTES_MAX];
    play(box, "get_run", "'run':'%.*s'", (int)dt_stamp_write(text, id, DT_RUN_MARK), text);
    const dt_run_view *run = &box->result.run;
    EXPECT_THAT(box->result.has_run);
    if (run->stage != DT_STAGE_ENDED) {
        return run->stage == stage ? "" : dt_name(&dt_stage_names, run->stage);
    }
    return run->reason ? dt_name(&dt_reason_names, run->reason)
                       : dt_name(&dt_outcome_names, run->result);
}

static void check_events(sandbox *box, int scene, const dt_run_view *run) {
    const char *story = play_story(box);
    bool is_cancelled = run->result == DT_OUTCOME_CANCELLED;
    bool has_committed = run->result == DT_OUTCOME_COMMITTED;
    EXPECT_THAT(is_cancelled == (strstr(story, "cancelled:ada") != NULL));
    EXPECT_THAT((run->stage == DT_STAGE_ENDED) == (strstr(story, "ended:ada") != NULL));
    EXPECT_THAT(!has_committed || (scene == FINISHING) == !strstr(story, "committed:ada"));
    const dt_object *object = dt_world_object(box->world, DT_LITERAL("it"));
    EXPECT_THAT(!object || dt_object_state(object)->value == has_committed);
}

static void try_ending(const ending *way, int scene) {
    play_case("%s: %s %s%s", scenes[scene].name, way->op, way->members, way->more_fields);
    sandbox *box = enter(scene, way->more_fields);
    dt_stamp id = box->result.run.id;
    const char *answer = "";
    if (way->deed == RESTART) {
        box = play_restart(box, 1000);
    } else if (way->deed == WAIT) {
        play(box, "advance", "'advanceMs':%s", way->op);
    } else {
        answer = (way->deed == CALL ? play : play_as_player)(box, way->op, "%s", way->members);
    }
    const char *slash = strchr(way->cells[scene], '/');
    EXPECT(answer, "%.*s", (int)(slash - way->cells[scene]), way->cells[scene]);
    EXPECT(fate_of(box, id, scenes[scene].stage), "%s", slash + 1);
    check_events(box, scene, &box->result.run);

    // Whatever happened, time alone ends it.
    play_wait(box, 60000);
    EXPECT_THAT(dt_world_describe(box->world).run_count == 0);
    play_finish(box);
}

static void every_stage_meets_every_ending(void **state) {
    (void)state;
    for (size_t i = 0; i < DT_COUNT(endings); i++) {
        for (int scene = 0; scene < SCENE_COUNT; scene++) {
            try_ending(&endings[i], scene);
        }
    }
}

static void only_a_started_runs_cancel_has_consequences(void **state) {
    (void)state;
    for (int scene = 0; scene < SCENE_COUNT; scene++) {
        play_case("%s", scenes[scene].name);
        sandbox *box = enter(scene, ",'effects':[{'on':'cancelled','do':'add_tag','tag':'quit'}]");
        play_on(box, "cancel", "it", "ada");
        play(box, "get_actor", "'actor':'ada'");
        EXPECT_THAT((box->result.actor->tags.size > 0) == (scene > TURN && scene != FINISHING));
        play_finish(box);
    }
}

static void a_check_that_fails_at_the_commit_names_its_cause(void **state) {
    (void)state;
    static const char *const spoilers[][3] = {
        {"set", "'object':'bell','value':1", "requirement"},
        {"press", "'object':'bell','actor':'bob'", "cooldown"},
        {"set", "'object':'it','value':1", "already_taken"},
    };
    static const char *const waits[] = {
        "'holdMs':200",
        "'holdMs':200,'coop':{'min':1}",
        "'holdMs':100,'coop':{'min':1},'payload':{'kind':'delay','durationMs':100}",
        "'holdMs':200,'payload':{'kind':'ability','name':'scan'}",
        "'payload':{'kind':'montage','durationMs':900,'commitAtMs':200}",
        "'approach':{}",
    };
    for (size_t i = 0; i < DT_COUNT(spoilers) * DT_COUNT(waits); i++) {
        const char *const *spoiler = spoilers[i % DT_COUNT(spoilers)];
        const char *wait = waits[i / DT_COUNT(spoilers)];
        play_case("%s: %s", wait, spoiler[2]);
        sandbox *box = play_objects(
            "{'id':'it','preset':'pickup','requires':{'object':'bell','equals':0},%s},"
            "{'id':'bell','preset':'instant','effects':[{'do':'cooldown','target':'it','ms':900}]}",
            wait);
        EXPECT(play_on(box, "press", "it", "ada"), "started");
        play(box, spoiler[0], "%s", spoiler[1]);
        play_wait(box, 200);
        play_on(box, "arrive", "it", "ada");
        EXPECT(play_on(box, "commit", "it", "ada"), "refused already_cancelled");
        EXPECT(dt_name(&dt_reason_names, box->result.run.reason), "lost");
        EXPECT(dt_name(&dt_reason_names, box->result.run.cause), "%s", spoiler[2]);
        EXPECT_THAT(dt_world_stats(box->world)->taken == 0);
        play_finish(box);
    }
}

static void a_cancel_sent_from_the_spot_does_not_commit_the_approach(void **state) {
    (void)state;
    play_case("an approach");
    sandbox *box = enter(APPROACH, "");
    EXPECT(play(box, "cancel", ADA ",'pose':{'position':[50,0,0],'facing':[-1,0,0]}"),
           "cancelled interrupted");
    EXPECT(play_state(box, "it"), "0 idle");
    play(box, "get_actor", "'actor':'ada'");
    EXPECT_THAT(box->result.actor->has_pose);
    play_finish(box);
}

// Without ada, the others would have held for long enough.
static void a_restart_does_not_complete_a_coop_hold(void **state) {
    (void)state;
    play_case("a co-op hold");
    sandbox *box = play_objects("{'id':'it','preset':'toggle','holdMs':100,'coop':{'max':3}}");
    play(box, "press", ADA ",'override':{'holdMs':900}");
    play_on(box, "press", "it", "bob");
    play_on(box, "press", "it", "cy");
    play_wait(box, 500);
    box = play_restart(box, 0);
    EXPECT(play_state(box, "it"), "0 idle");
    EXPECT_THAT(!strstr(play_story(box), "committed"));
    play_finish(box);
}

static void a_queue_does_not_run_out_while_nobody_can_press(void **state) {
    (void)state;
    play_case("a queue");
    sandbox *box = sandbox_create();
    play_apply(box, false, "{'objects':[{'id':'it','preset':'hold','claim':'queue'}]}");
    play_on(box, "press", "it", "cy");
    play_on(box, "press", "it", "ada");
    play_on(box, "press", "it", "bob");
    box = play_restart(box, 60000);
    EXPECT(play_story(box), "state:it cancelled:cy:lost ended:cy turn:ada");
    EXPECT(play_state(box, "it"), "0 busy 63000");
    play_wait(box, 3000);
    EXPECT(play_state(box, "it"), "0 busy 66000");
    EXPECT(play_on(box, "press", "it", "bob"), "started");
    play_finish(box);
}

static void a_key_up_after_a_coop_commit_hears_that_it_committed(void **state) {
    (void)state;
    play_case("a co-op press");
    sandbox *box = play_objects("{'id':'it','preset':'toggle','coop':{},"
                                "'payload':{'kind':'montage','durationMs':500,'commitAtMs':0}}");
    EXPECT(play_on(box, "press", "it", "bob"), "started");
    EXPECT(play(box, "press", ADA ",'requestId':'down'"), "committed");
    play_story(box);
    EXPECT(play(box, "cancel", ADA ",'press':'down'"), "refused already_committed");
    EXPECT_THAT(!strstr(play_story(box), "ended:bob"));
    play_finish(box);
}

static void a_payload_is_replaced_only_within_its_family(void **state) {
    (void)state;
    static const struct {
        const char *json;
        int family; // Negative for an incomplete one.
        dt_outcome outcome;
    } payloads[] = {
        {"{'kind':'none'}", 0, DT_OUTCOME_COMMITTED},
        {"{'kind':'ability','name':'a'}", 1, DT_OUTCOME_HANDED_OFF},
        {"{'kind':'ability','name':'b'}", 2, DT_OUTCOME_HANDED_OFF},
        {"{'kind':'event','name':'a'}", 3, DT_OUTCOME_COMMITTED},
        {"{'kind':'manual'}", 3, DT_OUTCOME_STARTED},
        {"{'kind':'montage'}", -1, DT_OUTCOME_REFUSED},
        {"{'kind':'ability'}", -2, DT_OUTCOME_REFUSED},
    };
    for (size_t i = 0; i < DT_COUNT(payloads) * DT_COUNT(payloads); i++) {
        size_t authored = i / DT_COUNT(payloads);
        size_t other = i % DT_COUNT(payloads);
        play_case("%s by %s", payloads[authored].json, payloads[other].json);
        sandbox *box = play_objects("{'id':'it','preset':'instant','payload':%s,"
                                    "'variants':[{'payload':%s}]}",
                                    payloads[authored].json, payloads[other].json);
        play_on(box, "press", "it", "ada");
        bool is_replaced = payloads[authored].family == payloads[other].family;
        EXPECT_THAT(box->result.outcome == payloads[is_replaced ? other : authored].outcome);
        EXPECT_THAT(box->result.kept_authored_payload ==
                    (!is_replaced && payloads[authored].family >= 0));
        play_finish(box);
    }
}

static void a_waiter_on_a_cooldown_keeps_its_place_and_blocks_nobody(void **state) {
    (void)state;
    play_case("a queue with a cooling head");
    sandbox *box =
        play_objects("{'id':'it','preset':'hold','claim':'queue','commands':[{'id':'small'},"
                     "{'id':'big','cooldownMs':5000,'cooldownScope':'command'}]}");
    EXPECT(play(box, "press", "'object':'it','actor':'bob','command':'big'"), "started");
    EXPECT(play(box, "press", ADA ",'command':'big'"), "queued");
    EXPECT(play(box, "press", "'object':'it','actor':'eve','command':'big'"), "queued");
    EXPECT(play_on(box, "press", "it", "cy"), "queued");
    play_story(box);
    play_wait(box, 1000);
    EXPECT(play_story(box), "state:it committed:bob ended:bob turn:cy");
    play_on(box, "cancel", "it", "cy");
    EXPECT(play_on(box, "press", "it", "di"), "started");
    play_wait(box, 1000);

    // Nor does it block itself.
    EXPECT(play(box, "press", "'object':'it','actor':'eve','ifSerial':1"), "refused stale");
    EXPECT(play_on(box, "press", "it", "eve"), "started");
    play_wait(box, 3999);
    play_story(box);
    play_wait(box, 1);
    EXPECT(play_story(box), "state:it turn:ada");
    play_finish(box);
}

static void those_who_queue_for_a_coop_hold_are_called_to_join_it(void **state) {
    (void)state;
    static const char *const points[] = {"false", "true"};
    static const char *const actors[] = {"ada", "bob", "cy", "di"};
    for (size_t i = 0; i < DT_COUNT(points); i++) {
        play_case("points: %s", points[i]);
        sandbox *box =
            play_objects("{'id':'it','preset':'door','claim':'queue','travelMs':500,'holdMs':1000,"
                         "'coop':{'min':3,'points':%s},'points':[{'id':'a','position':[0,0,0]},"
                         "{'id':'b','position':[1,0,0]},{'id':'c','position':[2,0,0]}]}",
                         points[i]);
        play(box, "set", "'object':'it','value':1");
        for (size_t k = 0; k < DT_COUNT(actors); k++) {
            EXPECT(play_on(box, "press", "it", actors[k]), "queued");
        }
        play_wait(box, 500);
        play_story(box);
        EXPECT(play_on(box, "press", "it", "ada"), "started");
        EXPECT(play_story(box), "state:it started:ada turn:bob");
        EXPECT(play_on(box, "press", "it", "bob"), "started");
        EXPECT(play_story(box), "stage:ada started:bob turn:cy");
        EXPECT(play_on(box, "press", "it", "cy"), "started");
        play_wait(box, 1499);
        EXPECT_THAT(!strstr(play_story(box), "turn:di"));
        EXPECT(play_state(box, "it"), "0 busy 2000");
        play_wait(box, 1);
        EXPECT(play_story(box), "state:it turn:di");
        play_finish(box);
    }
}

static void a_waiter_with_no_free_point_in_reach_is_not_called_to_join(void **state) {
    (void)state;
    play_case("far handles");
    sandbox *box =
        play_objects("{'id':'it','preset':'door','claim':'queue','travelMs':500,'holdMs':1000,"
                     "'coop':{'points':true},'points':[{'id':'a','position':[0,0,0]},"
                     "{'id':'b','position':[900,0,0]}]}");
    play(box, "set", "'object':'it','value':1");
    play(box, "press", ADA ",'pose':{'position':[0,0,0]}");
    play(box, "press", "'object':'it','actor':'bob','pose':{'position':[0,0,0]}");
    play(box, "press", "'object':'it','actor':'cy','pose':{'position':[900,0,0]}");
    play_wait(box, 500);
    play_story(box);
    play_on(box, "press", "it", "ada");
    EXPECT(play_story(box), "state:it started:ada turn:cy");
    play_finish(box);
}

static void a_forgotten_pose_does_not_fail_a_side_at_the_commit(void **state) {
    (void)state;
    static const struct {
        const char *requirement;
        bool commits;
    } rows[] = {
        {"{'side':'front'}", true},
        {"{'not':{'side':'back'}}", true},
        {"{'not':{'not':{'side':'front'}}}", true},
        {"{'any':[{'tag':'key'},{'side':'front'}]}", true},
        {"{'not':{'any':[{'tag':'down'},{'side':'back'}]}}", true},
        {"{'tag':'key','side':'front'}", false},
        {"{'not':{'any':[{'not':{'tag':'key'}},{'side':'back'}]}}", false},
    };
    for (size_t i = 0; i < 2 * DT_COUNT(rows); i++) {
        bool restarts = i % 2;
        play_case("%s after %s", rows[i / 2].requirement, restarts ? "a restart" : "poseTtlMs");
        sandbox *box =
            play_objects("{'id':'it','preset':'toggle','position':[0,0,0],'facing':[1,0,0],"
                         "'payload':{'kind':'delay','durationMs':40000},'requires':%s}",
                         rows[i / 2].requirement);
        play(box, "actor", "'actor':'ada','tags':['key']");
        EXPECT(play(box, "press", ADA ",'pose':{'position':[50,0,0]}"), "started");
        play(box, "actor", "'actor':'ada','tags':[]");
        box = restarts ? play_restart(box, 0) : box;
        play_wait(box, 40000);
        EXPECT(play_state(box, "it"), "%d idle", rows[i / 2].commits);
        play_finish(box);
    }
}

static void a_side_that_was_left_or_never_known_does_not_save_a_commit(void **state) {
    (void)state;
    for (int has_pose = 0; has_pose <= 1; has_pose++) {
        play_case("pose: %d", has_pose);
        sandbox *box =
            play_objects("{'id':'it','preset':'toggle','position':[0,0,0],'facing':[1,0,0],"
                         "'holdMs':100,'requires':{'any':[{'tag':'key'},{'side':'front'}]}}");
        play(box, "actor", "'actor':'ada','tags':['key']%s",
             has_pose ? ",'pose':{'position':[50,0,0]}" : "");
        EXPECT(play_on(box, "press", "it", "ada"), "started");
        play(box, "actor", "'actor':'ada','tags':[]%s",
             has_pose ? ",'pose':{'position':[-50,0,0]}" : "");
        play_wait(box, 100);
        EXPECT(play_state(box, "it"), "0 idle");
        play_finish(box);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stage_meets_every_ending),
        cmocka_unit_test(only_a_started_runs_cancel_has_consequences),
        cmocka_unit_test(a_check_that_fails_at_the_commit_names_its_cause),
        cmocka_unit_test(a_cancel_sent_from_the_spot_does_not_commit_the_approach),
        cmocka_unit_test(a_restart_does_not_complete_a_coop_hold),
        cmocka_unit_test(a_queue_does_not_run_out_while_nobody_can_press),
        cmocka_unit_test(a_key_up_after_a_coop_commit_hears_that_it_committed),
        cmocka_unit_test(a_payload_is_replaced_only_within_its_family),
        cmocka_unit_test(a_waiter_on_a_cooldown_keeps_its_place_and_blocks_nobody),
        cmocka_unit_test(those_who_queue_for_a_coop_hold_are_called_to_join_it),
        cmocka_unit_test(a_waiter_with_no_free_point_in_reach_is_not_called_to_join),
        cmocka_unit_test(a_forgotten_pose_does_not_fail_a_side_at_the_commit),
        cmocka_unit_test(a_side_that_was_left_or_never_known_does_not_save_a_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
