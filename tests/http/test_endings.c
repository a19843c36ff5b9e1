// Each stage of a run against each way to end it.
#include "blackbox.h"

typedef enum stage { QUEUED, TURN, APPROACH, HOLD, TAPS, COOP, MONTAGE, MANUAL, FINISHING } stage;

static const struct {
    const char *name;
    const char *fields;
    const char *on_expiry; // The reason, or NULL if it commits.
} stages[] = {
    [QUEUED] = {"queued", "'claim':'queue','travelMs':500", "timed_out"},
    [TURN] = {"turn", "'claim':'queue','travelMs':5", "timed_out"},
    [APPROACH] = {"approach", "'approach':{'spot':[80,0,0]}", "could_not_reach"},
    [HOLD] = {"input", "'holdMs':500", NULL},
    [TAPS] = {"input", "'taps':3", "timed_out"},
    [COOP] = {"input", "'holdMs':500,'coop':{'min':2}", "timed_out"},
    [MONTAGE] = {"payload", "'payload':{'kind':'montage','durationMs':900,'commitAtMs':500}", NULL},
    [MANUAL] = {"payload", "'payload':{'kind':'manual'}", "timed_out"},
    [FINISHING] = {"finishing", "'payload':{'kind':'montage','durationMs':900,'commitAtMs':5}",
                   NULL},
};

#define EACH_STAGE(each) for (stage each = QUEUED; (each) <= FINISHING; (each)++)

typedef struct scene {
    client *world;
    const char *run;
} scene;

// Ada's run is in the stage, and the toggle's value is 0 unless that run has committed.
static scene scene_in(stage wanted, const char *further) {
    trying("%s with %s%s", stages[wanted].name, stages[wanted].fields, further);
    client *world = world_on(shared_server_with_key(),
                             "{'id':'o','preset':'toggle','position':[0,0,0],'initial':%d,%s%s},"
                             "{'id':'mute','preset':'instant',"
                             "'effects':[{'do':'disable','target':'o','command':'use'}]}",
                             wanted <= TURN, stages[wanted].fields, further);
    set_state(world, "o", "'value':0");
    const char *run = run_id(press(world, "o", "ada"));
    advance(world, 10);
    expect_stage(world, run, stages[wanted].name);
    new_events(world);
    return (scene){world, run};
}

// Lets every timer fire, to show that nothing of the run is left.
static void expect_end(scene ended, const char *reason) {
    advance(ended.world, 100000);
    const answer *got = call(ended.world, "GET events?types=committed,cancelled,ended&after=%s",
                             ended.world->cursor);
    const char *events = "";
    for (size_t index = 0; index < length_at(got, "events"); index++) {
        const answer *event = part_at(got, text("events.%zu", index));
        if (matches(event, "{'run':'%s'}", ended.run)) {
            events = text("%s %s", events, string_at(event, "type"));
        }
    }
    if (reason) {
        expect_cancelled(ended.world, ended.run, reason);
        assert_string_equal(events, " cancelled ended");
    } else {
        expect_run(ended.world, ended.run, "{'stage':'ended','result':'committed','reason':null}");
        assert_null(strstr(events, "cancelled"));
        expect_contains(events, " ended");
    }
    expect(call(ended.world, "GET actors/ada"), "{'actor':{'run':null}}");
    expect(call(ended.world, "GET stats"), "{'runs':0}");
}

static bool is_input(stage each) {
    return each == HOLD || each == TAPS || each == COOP;
}

TEST(left_alone_every_run_ends) {
    EACH_STAGE(each) {
        scene now = scene_in(each, "");
        expect_end(now, stages[each].on_expiry);
        expect_object(now.world, "o", "{'phase':'idle','value':%d}", !stages[each].on_expiry);
    }
}

TEST(a_cancel_without_a_reason_is_released_in_input_and_interrupted_elsewhere) {
    EACH_STAGE(each) {
        scene now = scene_in(each, "");
        const answer *got = cancel(now.world, "o", "ada");
        if (each == FINISHING) {
            expect(got, "{'reason':'already_committed','run':{'stage':'ended'},"
                        "'object':{'phase':'idle'}}");
            expect_end(now, NULL);
        } else {
            expect_outcome(got, "cancelled");
            expect_end(now, is_input(each) ? "released" : "interrupted");
            expect_refused(cancel(now.world, "o", "ada"), "already_cancelled");
            expect_refused(commit(now.world, "o", "ada"), "already_cancelled");
            expect_refused(arrive(now.world, "o", "ada"), "already_cancelled");
        }
        expect_object(now.world, "o", "{'phase':'idle','value':%d}", each == FINISHING);
    }
}

TEST(key_up_ends_only_input) {
    EACH_STAGE(each) {
        scene now = scene_in(each, "");
        const answer *got = cancel(now.world, "o", "ada", "'reason':'released'");
        if (is_input(each)) {
            expect_end(now, "released");
            continue;
        }
        expect(got, "{'reason':'%s','run':{'stage':'%s'}}",
               each == FINISHING ? "already_committed" : "not_cancellable", stages[each].name);
        expect_story(now.world, "");
    }
}

TEST(a_server_may_give_any_other_reason) {
    static const char *const reasons[] = {
        "moved",       "out_of_range", "cancelled_by_ability", "approach_superseded",
        "interrupted", "lost",         "could_not_reach",      "timed_out"};
    for (stage each = QUEUED; each < FINISHING; each++) {
        scene now = scene_in(each, "");
        expect_outcome(cancel(now.world, "o", "ada", "'reason':'%s'", reasons[each]), "cancelled");
        expect_end(now, reasons[each]);
    }
}

TEST(cancel_by_ability_can_be_forbidden) {
    for (stage each = APPROACH; each < FINISHING; each++) {
        scene now = scene_in(each, ",'cancelByAbility':false");
        expect_refused(cancel(now.world, "o", "ada", "'reason':'cancelled_by_ability'"),
                       "not_cancellable");
        expect_outcome(cancel(now.world, "o", "ada", "'reason':'interrupted'"), "cancelled");
    }
}

TEST(a_player_cannot_cancel_a_reservation_or_what_the_author_protects) {
    for (stage each = QUEUED; each < FINISHING; each++) {
        scene usual = scene_in(each, "");
        expect(cancel(as_role(usual.world, "player", "ada"), "o", NULL), "%s",
               each == MANUAL ? "{'reason':'not_cancellable'}" : "{'outcome':'cancelled'}");
        scene guarded = scene_in(each, ",'cancelByAbility':false");
        bool is_protected = each == APPROACH || each == MONTAGE || each == MANUAL;
        expect(cancel(as_role(guarded.world, "player", "ada"), "o", NULL), "%s",
               is_protected ? "{'reason':'not_cancellable'}" : "{'outcome':'cancelled'}");
    }
}

TEST(losing_the_object_command_or_actor_cancels_at_once_unless_committed) {
    static const char *const losses[] = {
        "POST objects/o/state {'enabled':false}",
        "POST objects/mute/press {'actor':'bob'}",
        "PUT objects/o {'preset':'toggle'}",
        "DELETE objects/o",
        "DELETE actors/ada",
    };
    for (size_t loss = 0; loss < COUNT(losses); loss++) {
        EACH_STAGE(each) {
            scene now = scene_in(each, "");
            trying("%s in %s with %s", losses[loss], stages[each].name, stages[each].fields);
            expect(call(now.world, "%s", losses[loss]), "{'outcome':'*'}");
            if (each != FINISHING) {
                expect_cancelled(now.world, now.run, "lost");
            }
            expect_end(now, each == FINISHING ? NULL : "lost");
        }
    }
}

TEST(a_far_pose_ends_only_input_and_payload) {
    EACH_STAGE(each) {
        scene now = scene_in(each, "");
        set_actor(now.world, "ada", "'pose':{'position':[5000,0,0]}");
        if (each >= HOLD && each <= MANUAL) {
            expect_end(now, "out_of_range");
        } else {
            expect_stage(now.world, now.run, stages[each].name);
        }
    }
}

TEST(calls_that_do_not_fit_the_stage_change_nothing) {
    EACH_STAGE(each) {
        scene now = scene_in(each, "");
        if (each != MANUAL) {
            expect_refused(commit(now.world, "o", "ada"),
                           each == FINISHING ? "already_committed" : "too_early");
        }
        if (each != MANUAL && each != FINISHING) {
            expect_outcome(renew(now.world, "o", "ada"), "unchanged");
        }
        if (each > APPROACH && each != FINISHING) {
            expect_outcome(arrive(now.world, "o", "ada"), "unchanged");
        }
        if (each < APPROACH) {
            expect_refused(arrive(now.world, "o", "ada"), "too_early");
        }
        expect_refused(cancel(now.world, "o", "bob"), "no_run");
        expect_refused(cancel(now.world, "mute", "ada"), "no_run");
        expect_refused(cancel(now.world, "mute", "ada", "'run':'%s'", now.run), "no_run");
        expect_story(now.world, "");
        expect_stage(now.world, now.run, stages[each].name);
    }
}

TEST(a_player_cannot_end_another_players_run) {
    scene now = scene_in(HOLD, "");
    const answer *got =
        cancel(as_role(now.world, "player", "eve"), "o", NULL, "'run':'%s'", now.run);
    expect_problem(got, 403, "forbidden");
    expect_stage(now.world, now.run, "input");
}
