// Every kind, against every state word of note, every phase and every operation.
#include "core_play.h"

#define LOW INT32_MIN
#define HIGH INT32_MAX
#define TOGGLE "'preset':'toggle'"
#define DOOR "'preset':'door'"
#define LEVER "'preset':'lever','positions':3"
#define LATCH LEVER ",'wrap':false"
#define PICKUP "'preset':'pickup','item':'gem'"

typedef struct word_row {
    const char *fields;
    int32_t before, after;
    const char *phase;
    const char *refusal;
} word_row;

// clang-format off
static const word_row word_rows[] = {
    {"'preset':'instant'", 0, 0}, {"'preset':'instant'", LOW, LOW}, {"'preset':'instant'", HIGH, HIGH},
    {"'preset':'hold'", 7, 7}, {"'preset':'hold'", LOW, LOW}, {"'preset':'hold'", HIGH, HIGH},
    {TOGGLE, 0, 1}, {TOGGLE, 1, 0}, {TOGGLE, 2, 1}, {TOGGLE, -1, 0}, {TOGGLE, LOW, 1}, {TOGGLE, HIGH, 0},
    {DOOR, 0, 1}, {DOOR, 1, 0}, {DOOR, 4, 1}, {DOOR, LOW, 1}, {DOOR, LOW + 1, 0}, {DOOR, HIGH - 2, 0},
    {DOOR, 2, 2, .refusal = "locked"}, {DOOR, 3, 3, .refusal = "locked"},
    {DOOR, -1, -1, .refusal = "locked"}, {DOOR, HIGH, HIGH, .refusal = "locked"},
    {DOOR ",'operates':false", 2, 2}, {DOOR ",'operates':false", HIGH, HIGH},
    {LEVER, 0, 1}, {LEVER, 1, 2}, {LEVER, 2, 0}, {LEVER, 3, 1}, {LEVER, -1, 1}, {LEVER, LOW, 1}, {LEVER, HIGH, 1},
    {"'preset':'lever','positions':16", 14, 15}, {"'preset':'lever','positions':16", 15, 0},
    {LATCH, 0, 1}, {LATCH, 1, 2, "disabled"}, {LATCH, 2, 2, "disabled"}, {LATCH, LOW, 1}, {LATCH, HIGH, 1},
    {"'preset':'lever','wrap':false", HIGH, 1, "disabled"},
    {PICKUP, 0, 3}, {PICKUP, 2, 5}, {PICKUP, HIGH - 3, HIGH}, {PICKUP, HIGH - 1, 1},
    {PICKUP, LOW, 3}, {PICKUP, -2, 1}, {PICKUP, -4, HIGH},
    {PICKUP, 1, 1, .refusal = "already_taken"}, {PICKUP, -1, -1, .refusal = "already_taken"},
    {PICKUP, HIGH, HIGH, .refusal = "already_taken"},
};
// clang-format on

static void try_word(const word_row *row, bool is_written, bool is_manual) {
    play_case("%s at %d, written %d, manual %d", row->fields, row->before, is_written, is_manual);
    sandbox *box =
        play_objects("{'id':'it',%s,'state':{'value':%d},'payload':{'kind':'%s'}}", row->fields,
                     is_written ? 0 : row->before, is_manual ? "manual" : "none");
    play(box, "set", "'object':'it','value':%d", row->before);
    const char *outcome = play_on(box, "press", "it", "ada");
    if (row->refusal) {
        EXPECT(outcome, "refused %s", row->refusal);
    } else {
        bool is_hold = strstr(row->fields, "'hold'");
        EXPECT(outcome, is_manual || is_hold ? "started" : "committed");
        play_wait(box, is_hold ? 1000 : 0);
    }
    if (is_manual && !row->refusal) {
        EXPECT(play_state(box, "it"), "%d busy", row->before);
        EXPECT(play_on(box, "commit", "it", "ada"), "committed");
    }
    EXPECT(play_state(box, "it"), "%d %s", row->after, row->phase ? row->phase : "idle");
    play_finish(box);
}

static void a_commit_writes_the_kinds_next_word(void **state) {
    (void)state;
    for (size_t i = 0; i < DT_COUNT(word_rows); i++) {
        for (int way = 0; way < 4; way++) {
            try_word(&word_rows[i], way & 1, way & 2);
        }
    }
}

static void a_doors_bits_are_set_without_the_others(void **state) {
    (void)state;
    static const struct {
        const char *members;
        int32_t before, after;
    } rows[] = {
        {"'open':true", LOW, LOW + 1},      {"'open':false", HIGH, HIGH - 1},
        {"'locked':true", LOW, LOW + 2},    {"'locked':false", -1, -3},
        {"'open':true", HIGH, HIGH},        {"'open':false,'locked':false", HIGH, HIGH - 3},
        {"'value':8,'locked':true", 1, 10},
    };
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        play_case("%s at %d", rows[i].members, rows[i].before);
        sandbox *box = play_objects("{'id':'it'," DOOR ",'state':{'value':%d}}", rows[i].before);
        EXPECT(play(box, "set", "'object':'it',%s", rows[i].members),
               rows[i].before == rows[i].after ? "unchanged" : "changed");
        EXPECT(play(box, "set", "'object':'it','value':2147483648"), "out_of_bounds");
        EXPECT(play(box, "set", "'object':'it','value':-2147483649"), "out_of_bounds");
        EXPECT(play_state(box, "it"), "%d idle", rows[i].after);
        play_finish(box);
    }
}

static const struct {
    const char *fields;
    int32_t committed;
} kinds[] = {{"'preset':'instant'", 0}, {TOGGLE, 1}, {DOOR, 1}, {LEVER, 1}, {PICKUP, 3}};

// In `busy`, ada has a manual run. Only commands that do not operate set the phases up.
#define COMMANDS \
    "'commands':[{'id':'use'},{'id':'keep','payload':{'kind':'manual'}}," \
    "{'id':'tire','operates':false,'cooldownMs':500}]"

static sandbox *in_phase(const char *fields, dt_phase phase) {
    sandbox *box = play_objects("{'id':'it',%s," COMMANDS "}", fields);
    play_wait(box, 100);
    if (phase == DT_PHASE_DISABLED) {
        play(box, "set", "'object':'it','enabled':false");
    } else if (phase != DT_PHASE_IDLE) {
        play(box, "press", "'object':'it','actor':'ada','command':'%s'",
             phase == DT_PHASE_BUSY ? "keep" : "tire");
    }
    play_wait(box, 100);
    play_story(box);
    return box;
}

typedef struct cell {
    const char *answer;
    const char *phase; // Afterwards.
} cell;

#define IDLE "idle"
#define BUSY "busy"
#define COOLING "cooldown 600"
#define OFF "disabled"
#define NO_RUN "refused no_run"

static const struct {
    const char *op;
    const char *members;
    cell cells[DT_PHASES_COUNT]; // From idle, busy, cooldown and disabled.
    int32_t writes;
} operations[] = {
    // clang-format off
    {"press", "'actor':'bob','command':'use'", {{"committed", IDLE}, {"refused in_use", BUSY}, {"refused cooldown", COOLING}, {"refused not_available", OFF}}},
    {"press", "'actor':'ada','command':'use'", {{"committed", IDLE}, {"refused actor_busy", BUSY}, {"refused cooldown", COOLING}, {"refused not_available", OFF}}},
    {"press", "'actor':'bob','command':'keep'", {{"started", BUSY}, {"refused in_use", BUSY}, {"refused cooldown", COOLING}, {"refused not_available", OFF}}},
    {"press", "'actor':'bob','ifSerial':9", {{"refused stale", IDLE}, {"refused stale", BUSY}, {"refused cooldown", COOLING}, {"refused not_available", OFF}}},
    {"cancel", "'actor':'ada'", {{NO_RUN, IDLE}, {"cancelled interrupted", IDLE}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"cancel", "'actor':'bob'", {{NO_RUN, IDLE}, {NO_RUN, BUSY}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"commit", "'actor':'ada'", {{NO_RUN, IDLE}, {"committed", IDLE}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"commit", "'actor':'bob'", {{NO_RUN, IDLE}, {NO_RUN, BUSY}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"renew", "'actor':'ada'", {{NO_RUN, IDLE}, {"renewed", BUSY}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"arrive", "'actor':'ada'", {{NO_RUN, IDLE}, {"unchanged", BUSY}, {NO_RUN, COOLING}, {NO_RUN, OFF}}},
    {"set", "'enabled':false", {{"changed", OFF}, {"changed", OFF}, {"changed", OFF}, {"unchanged", OFF}}},
    {"set", "'enabled':true", {{"unchanged", IDLE}, {"unchanged", BUSY}, {"unchanged", COOLING}, {"changed", IDLE}}},
    {"set", "'value':0", {{"unchanged", IDLE}, {"unchanged", BUSY}, {"unchanged", COOLING}, {"unchanged", OFF}}},
    {"set", "'value':-2147483648", {{"changed", IDLE}, {"changed", BUSY}, {"changed", COOLING}, {"changed", OFF}}, LOW},
    {"set", "'value':2147483647", {{"changed", IDLE}, {"changed", BUSY}, {"changed", COOLING}, {"changed", OFF}}, HIGH},
    {"set", "'value':5,'ifSerial':9", {{"refused stale", IDLE}, {"refused stale", BUSY}, {"refused stale", COOLING}, {"refused stale", OFF}}},
    {"spawn", "'preset':'lever','positions':5,'initial':4", {{"changed"}, {"changed"}, {"changed"}, {"changed"}}},
    {"remove", "", {{"changed"}, {"changed"}, {"changed"}, {"changed"}}},
    // clang-format on
};

// A lever that is redefined keeps its state but for the run. Any other kind starts afresh.
static const char *state_after_spawn(const char *fields, dt_phase phase) {
    static const char *const kept[] = {"0 " IDLE, "0 " IDLE, "0 " COOLING, "0 " OFF};
    return strstr(fields, "lever") ? kept[phase] : "4 " IDLE;
}

static void check_clock(sandbox *box, dt_state old) {
    const dt_state *now = dt_object_state(dt_world_object(box->world, DT_LITERAL("it")));
    bool is_restamped = now->phase != old.phase || now->phase_end != old.phase_end;
    bool has_changed = is_restamped || now->value != old.value;
    EXPECT_THAT(now->serial == old.serial + has_changed);
    EXPECT_THAT(now->phase_start == (is_restamped ? 200 : old.phase_start));
    const char *story = play_story(box);
    const char *event = strstr(story, "state:it");
    EXPECT_THAT(has_changed ? event == story && !strstr(event + 1, "state:") : !event);
}

static void try_operation(size_t kind, dt_phase phase, size_t index) {
    const char *op = operations[index].op;
    const cell *expected = &operations[index].cells[phase];
    play_case("%s when %s: %s %s", kinds[kind].fields, dt_name(&dt_phase_names, phase), op,
              operations[index].members);
    sandbox *box = in_phase(kinds[kind].fields, phase);
    dt_state old = *dt_object_state(dt_world_object(box->world, DT_LITERAL("it")));
    EXPECT_THAT(old.phase == phase);
    EXPECT(play(box, op, "'object':'it',%s", operations[index].members), "%s", expected->answer);
    if (box->result.outcome == DT_OUTCOME_REFUSED) {
        EXPECT_THAT(dt_world_log(box->world)->size == 0);
    }
    if (strcmp(op, "remove") == 0) {
        EXPECT(play_state(box, "it"), "gone");
        EXPECT(play_on(box, "press", "it", "bob"), "refused not_available");
        play_finish(box);
        return;
    }
    if (expected->phase) {
        bool has_committed = box->result.outcome == DT_OUTCOME_COMMITTED;
        EXPECT(play_state(box, "it"), "%d %s",
               has_committed ? kinds[kind].committed : operations[index].writes, expected->phase);
    } else {
        EXPECT(play_state(box, "it"), "%s", state_after_spawn(kinds[kind].fields, phase));
    }
    check_clock(box, old);
    play_finish(box);
}

static void every_kind_meets_every_operation_in_every_phase(void **state) {
    (void)state;
    for (size_t kind = 0; kind < DT_COUNT(kinds); kind++) {
        for (int phase = 0; phase < DT_PHASES_COUNT; phase++) {
            for (size_t i = 0; i < DT_COUNT(operations); i++) {
                try_operation(kind, (dt_phase)phase, i);
            }
        }
    }
}

static void a_taken_pickup_never_sticks(void **state) {
    (void)state;
    static const struct {
        const char *mode, *away, *later;
    } modes[] = {{"respawn", "disabled 1250", "idle"},
                 {"disable", "disabled", "disabled"},
                 {"destroy", NULL, NULL}};
    static const int32_t words[] = {1, -1, HIGH, LOW + 1};
    for (size_t i = 0; i < DT_COUNT(modes) * DT_COUNT(words) * 2; i++) {
        int32_t word = words[i / 2 % DT_COUNT(words)];
        size_t m = i / 2 / DT_COUNT(words);
        play_case("%s from %d, written %zu", modes[m].mode, word, i % 2);
        sandbox *box = play_objects("{'id':'it'," PICKUP ",'mode':'%s','respawnMs':1000,"
                                    "'state':{'value':%d}}",
                                    modes[m].mode, i % 2 ? 0 : word);
        play(box, "set", "'object':'it','value':%d", word);
        play_wait(box, 249);
        EXPECT(play_state(box, "it"), "%d idle", word);
        for (int step = 0; step < 2; step++) {
            play_wait(box, step ? 1000 : 1);
            if (modes[m].away) {
                EXPECT(play_state(box, "it"), "%d %s", word - 1,
                       step ? modes[m].later : modes[m].away);
            } else {
                EXPECT(play_state(box, "it"), "gone");
            }
        }
        EXPECT_THAT(dt_world_stats(box->world)->healed == 1);
        play_finish(box);
    }
}

#define RETAKEN \
    "{'objects':[{'id':'it'," PICKUP ",'graceMs':%d," \
    "'effects':[{'on':'changed','do':'set','value':1}]}]}"

static void an_effect_that_takes_a_pickup_again_does_not_stop_time(void **state) {
    (void)state;
    sandbox *box = sandbox_create();
    play_apply(box, false, RETAKEN, 0);
    EXPECT(play_on(box, "press", "it", "ada"), "committed");
    box->real_ms = 10;
    assert_int_equal(sandbox_catch_up(box, 100), DT_DONE);
    play_finish(box);
}

static void nor_does_it_replay_the_whole_downtime(void **state) {
    (void)state;
    sandbox *box = sandbox_create();
    play_apply(box, false, RETAKEN, 250);
    EXPECT(play_on(box, "press", "it", "ada"), "committed");
    box = play_restart(box, 60000);
    assert_in_range(dt_world_stats(box->world)->resolved, 1, 2);
    play_finish(box);
}

static void a_late_world_restocks_a_pickup_whose_grace_is_overdue(void **state) {
    (void)state;
    sandbox *box = sandbox_create();
    play_apply(box, false,
               "{'objects':[{'id':'it'," PICKUP ",'graceMs':500},{'id':'gate'," DOOR
               ",'travelMs':0,'autoCloseMs':100,"
               "'effects':[{'on':'changed','do':'restock','target':'it'}]}]}");
    EXPECT(play_on(box, "press", "gate", "ada"), "committed");
    EXPECT(play_on(box, "press", "it", "ada"), "committed");
    dt_world_skip_to(box->world, box->real_ms += 1000);
    assert_int_equal(sandbox_catch_up(box, 100), DT_DONE);
    assert_false(dt_world_is_broken(box->world));
    EXPECT(play_on(box, "press", "it", "ada"), "committed");
    play_finish(box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_writes_the_kinds_next_word),
        cmocka_unit_test(a_doors_bits_are_set_without_the_others),
        cmocka_unit_test(every_kind_meets_every_operation_in_every_phase),
        cmocka_unit_test(a_taken_pickup_never_sticks),
        cmocka_unit_test(an_effect_that_takes_a_pickup_again_does_not_stop_time),
        cmocka_unit_test(nor_does_it_replay_the_whole_downtime),
        cmocka_unit_test(a_late_world_restocks_a_pickup_whose_grace_is_overdue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
