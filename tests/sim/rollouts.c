// A level's life on the memory store, once for each allocation in it, which then fails. A caller
// that repeats what got 503 must be left with the same level, worlds and audit trail.
#include "callers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIES_MAX = 20, PAUSE_MS = 100 };

typedef struct step {
    int64_t op;
    const char *world, *body;
    const char *parameters[2][2];
    const char *expected; // A part of the answer.
    bool restarts_first;
} step;

#define MAP(x, more) \
    "{'settings':{'clock':'manual','auditMs':3600000},'meshes':[{'id':'m','vertices':[" x \
    ",0,0," x ",9,0," x ",0,9],'triangles':[0,1,2]}],'blockers':[{'id':'b','mesh':'m'}]," \
    "'objects':[{'id':'rack','preset':'instant','item':'sword'}" more "]}"
#define LEVEL \
    { "level", "l" }
#define FIRST_MESH "\"vertices\":[1,0,0,"
#define SECOND_MESH "\"vertices\":[2,0,0,"

static const step script[] = {
    {DT_OP_PUT_LEVEL, "", MAP("1", ""), {LEVEL}, "\"revision\":1,"},
    {DT_OP_APPLY, "a", "", {LEVEL}, "\"revision\":1,"},
    {DT_OP_APPLY, "b", "{'settings':{'unitsPerMeter':1}}", {LEVEL}, "\"revision\":1,"},
    {DT_OP_PRESS, "a", "{'actor':'ada','requestId':'r'}", {{"object", "rack"}}, "committed"},
    {DT_OP_PUT_LEVEL, "", MAP("2", ",{'id':'bell','preset':'door'}"), {LEVEL}, "\"revision\":2,"},
    {DT_OP_GET_LEVEL, "", "", {LEVEL, {"revision", "1"}}, FIRST_MESH},
    {DT_OP_LEVELS, "", "", {{0}}, "\"revision\":2,"},
    {DT_OP_ROLLOUT, "", "", {LEVEL, {"dryRun", "true"}}, "\"updated\":2,"},
    {DT_OP_EXPORT, "b", "", {{0}}, FIRST_MESH, .restarts_first = true},
    {DT_OP_ROLLOUT, "", "", {LEVEL}, "\"failedCount\":0,"},
    {DT_OP_APPLY, "b", "{}", {{0}}, "\"objectCount\":2,\"changes\""},
    {DT_OP_DELETE_LEVEL, "", "", {LEVEL}, ""},
    {DT_OP_EXPORT, "a", "", {{0}}, SECOND_MESH, .restarts_first = true},
    {DT_OP_EXPORT, "b", "", {{0}}, SECOND_MESH},
    {DT_OP_COMMITS, "a", "", {{"item", "sword"}}, "\"actor\":\"ada\""},
    {DT_OP_ALL_COMMITS, "", "", {{"item", "sword"}}, "\"actor\":\"ada\""},
};

static bool is_answered;
static int64_t failures_before;

static void hear(dt_call *own) {
    (void)own;
    is_answered = true;
}

static void wait_a_little(void) {
    run_for(PAUSE_MS);
    if (tally->failed_allocations > failures_before) {
        allocator.until_failure = 0;
    }
}

static bool says(const dt_call *own, const char *text) {
    return own->answer.size && memmem(own->answer.data, own->answer.size, text, strlen(text));
}

// False if it is to be tried again.
static bool try_step(const step *next, dt_bytes body, bool is_repeat) {
    static const dt_caller key = {.role = DT_ROLE_SERVER};
    dt_parameter parameters[DT_COUNT(next->parameters)];
    dt_call own = {.op = (dt_op)next->op,
                   .caller = &key,
                   .world_id = dt_string(next->world),
                   .body = body,
                   .parameters = parameters,
                   .done = hear};
    for (size_t i = 0; i < DT_COUNT(parameters) && next->parameters[i][0]; i++) {
        parameters[own.parameter_count++] =
            (dt_parameter){dt_string(next->parameters[i][0]), dt_string(next->parameters[i][1])};
    }
    is_answered = false;
    enter_product(true);
    dt_api_call(sim.api, &own);
    enter_product(false);
    wake_loop();
    for (int waits = 0; !waits || !is_answered; waits++) {
        CHECK(waits < TRIES_MAX, "a call is answered once", "one never was");
        wait_a_little();
    }
    evidence = dt_buffer_bytes(&own.answer);
    bool has_failed = own.status == 503 || says(&own, "\"code\":\"unavailable\"");
    bool was_deleted = is_repeat && next->op == DT_OP_DELETE_LEVEL && own.status == 404;
    CHECK(has_failed || was_deleted || (own.status < 300 && says(&own, next->expected)),
          "a request is whole or absent", "step %d got %d", (int)(next - script), own.status);
    evidence = (dt_bytes){0};
    dt_call_release(&own);
    return !has_failed;
}

static void perform(const step *next) {
    dt_buffer body = {0};
    say(&body, next->body);
    for (int tries = 0; !try_step(next, dt_buffer_bytes(&body), tries > 0); tries++) {
        CHECK(tries < TRIES_MAX, "the service recovers by itself", "step %d is always refused",
              (int)(next - script));
    }
    dt_buffer_free(&body);
}

// With `failing` 0, it counts the allocations.
static int64_t play(int64_t failing, bool stays_empty) {
    char message[DT_STORE_MESSAGE_BYTES];
    begin_simulation(1);
    sim.store = dt_store_open("memory", message);
    CHECK(sim.store, "simulator", "%s", message);
    crash_and_restart(0);
    run_for(PAUSE_MS);
    failures_before = tally->failed_allocations;
    allocator.until_failure = failing ? failing : INT64_MAX;
    allocator.stays_empty = stays_empty;
    for (const step *next = script; next < script + DT_COUNT(script); next++) {
        if (next->restarts_first) {
            crash_and_restart(0);
        }
        perform(next);
    }
    int64_t count = INT64_MAX - allocator.until_failure;
    CHECK(!failing || tally->failed_allocations > failures_before, "simulator",
          "the allocation was not reached");
    end_simulation();
    return count;
}

// With a number, it runs that one case.
int main(int argc, char **argv) {
    int64_t count = play(0, false);
    int64_t first = argc > 1 ? strtoll(argv[1], NULL, 10) : 0;
    for (int64_t index = first; index < (argc > 1 ? first + 1 : count * 2); index++) {
        (void)snprintf(replay_hint, sizeof replay_hint, "To replay: %s %" PRId64, argv[0], index);
        play(index / 2 + 1, index % 2);
    }
    printf("Each of %" PRId64 " allocations was failed, in both ways. No violation.\n", count);
    return 0;
}
