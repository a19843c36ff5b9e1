// What a surface says of a command is what a press of it gets.
#include "core_wander.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 20, STEPS = 300, TEXT_BYTES = 512 };

static int reasons_met[DT_REASONS_COUNT];

static void describe(char *out, dt_reason reason, dt_reason cause, dt_bytes text, int64_t retry) {
    snprintf(out, TEXT_BYTES, "%s %s '%.*s' %" PRId64, dt_name(&dt_reason_names, reason),
             dt_name(&dt_reason_names, cause), DT_PRINT(text), retry);
}

static void press_a_prompt(sandbox *box) {
    const char *actor = wander_actor();
    bool is_player = play_roll(3) == 0;
    const char *pose = wander_pose();
    // A server's pose is sent once, since it may end a run. A player's serves one call only.
    (is_player ? play_as_player : play)(box, "focus", "'actor':'%s','page':%d,%s", actor,
                                        1 + play_roll(2), pose);
    const dt_focus *focus = box->result.focus;
    if (!focus->prompt_count) {
        return;
    }
    const dt_prompt *prompt = &focus->prompts[play_roll((int)focus->prompt_count)];
    EXPECT_THAT(!focus->prompts[0].reason || prompt->reason);
    char promised[TEXT_BYTES];
    char got[TEXT_BYTES];
    describe(promised, prompt->reason, prompt->cause, prompt->text, prompt->retry_after_ms);
    reasons_met[prompt->reason]++;
    (is_player ? play_as_player : play)(
        box, "press",
        "'object':'%.*s','actor':'%s','command':'%.*s','point':'%.*s','layout':'%.8s',%s",
        DT_PRINT(focus->object), actor, DT_PRINT(prompt->id), DT_PRINT(prompt->point),
        focus->layout, is_player ? pose : "");
    dt_result result = box->result;
    EXPECT_THAT(box->problem.error == DT_OK);
    if (result.outcome != DT_OUTCOME_REFUSED) {
        result.reason = result.cause = DT_REASON_NONE;
    }
    describe(got, result.reason, result.cause, result.text, result.retry_after_ms);
    EXPECT(got, "%s", promised);
}

static void surface_property(void) {
    sandbox *box = wander_start();
    for (int step = 0; step < STEPS; step++) {
        wander_step(box);
        press_a_prompt(box);
    }
    play_finish(box);
}

static void usable_and_reason_predict_the_press(void **state) {
    (void)state;
    static const dt_reason wanted[] = {
        DT_REASON_NONE,          DT_REASON_INVALID_SETUP,    DT_REASON_ACTOR_BUSY,
        DT_REASON_OUT_OF_RANGE,  DT_REASON_NO_LINE_OF_SIGHT, DT_REASON_LOCKED,
        DT_REASON_ALREADY_TAKEN, DT_REASON_REQUIREMENT,      DT_REASON_COOLDOWN,
        DT_REASON_BACKLOG_FULL,  DT_REASON_IN_USE,
    };
    play_seeds(SEEDS, surface_property);
    for (size_t i = 0; i < DT_COUNT(wanted) && !getenv("DETENT_SEED"); i++) {
        play_case("the seeds meet '%s'", dt_name(&dt_reason_names, wanted[i]));
        EXPECT_THAT(reasons_met[wanted[i]] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(usable_and_reason_predict_the_press)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
