// Moves, in core alone: a parent with so many children, and then 1,000 objects that are left to
// move for an hour. It prints figures as JSON.
#include "unit/sandbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOVES = 300, MOVERS = 1000, STEP_MS = 50, HOUR_MS = 3600000, TEXT_BYTES = 256 };

static dt_bytes printed(const char *text, int size) {
    MUST(size > 0 && size < TEXT_BYTES);
    return (dt_bytes){text, (size_t)size};
}

static sandbox *build(long count, const char *more) {
    dt_buffer document = {0};
    char text[TEXT_BYTES];
    dt_buffer_add_bytes(
        &document,
        DT_LITERAL("{\"objects\":[{\"id\":\"ship\",\"preset\":\"instant\",\"position\":[0,0]}"));
    for (long i = 0; i < count; i++) {
        dt_buffer_add_bytes(
            &document,
            printed(
                text,
                snprintf(text, sizeof text,
                         ",{\"id\":\"d%05ld\",\"preset\":\"door\",\"position\":[%ld,%ld,100]%s}", i,
                         i % 32 * 300, i / 32 * 300, more)));
    }
    dt_buffer_add_bytes(&document, DT_LITERAL("]}"));
    sandbox *box = sandbox_create();
    MUST(!document.failed && sandbox_apply(box, dt_buffer_bytes(&document), false));
    dt_buffer_free(&document);
    return box;
}

static void move(sandbox *box, const char *id, long x, long duration_ms) {
    char text[TEXT_BYTES];
    int size = snprintf(text, sizeof text,
                        "{\"op\":\"move\",\"object\":\"%s\",\"position\":[%ld,7],\"rotation\":[0,0,"
                        "%ld,1000],\"durationMs\":%ld}",
                        id, x, x, duration_ms);
    MUST(sandbox_send(box, printed(text, size), true) && box->result.outcome == DT_OUTCOME_CHANGED);
    dt_buffer_clear(dt_world_log(box->world));
}

// As a game's physics would send them: each comes as the last one ends.
static double ns_per_move(long children) {
    sandbox *box = build(children, ",\"parent\":\"ship\"");
    clock_t began = clock();
    for (long i = 1; i <= MOVES; i++) {
        box->real_ms += STEP_MS;
        move(box, "ship", i * 20, STEP_MS);
    }
    double ns = (double)(clock() - began) * 1e9 / CLOCKS_PER_SEC / MOVES;
    sandbox_destroy(box);
    return ns;
}

// The host sleeps until the world's next deadline, so that is all that could cost anything.
static long wakes_while_moving(size_t *logged) {
    sandbox *box = build(MOVERS, "");
    for (long i = 0; i < MOVERS; i++) {
        char id[TEXT_BYTES];
        move(box, printed(id, snprintf(id, sizeof id, "d%05ld", i)).data, 100000, HOUR_MS);
    }
    long wakes = 0;
    for (int64_t end = box->real_ms + HOUR_MS; box->real_ms < end; box->real_ms += STEP_MS) {
        wakes += dt_world_next_deadline(box->world) <= box->real_ms;
        MUST(sandbox_catch_up(box, SIZE_MAX) == DT_DONE);
    }
    *logged = dt_world_log(box->world)->size;
    sandbox_destroy(box);
    return wakes;
}

int main(int argc, char **argv) {
    long children = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    MUST(children > 0);
    double ns = ns_per_move(children);
    size_t logged;
    long wakes = wakes_while_moving(&logged);
    printf("{\"ns\":%.1f,\"wakes\":%ld,\"quietBytes\":%zu}\n", ns, wakes, logged);
    return 0;
}
