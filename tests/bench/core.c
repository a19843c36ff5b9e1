// The rules alone, with no decoding and no I/O. It applies a document, decodes the operations in a
// file (one a line), and prints the nanoseconds of CPU time that deciding one takes.
#include "cli/files.h"
#include "unit/sandbox.h"

#include "api/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FILE_BYTES_MAX = 1 << 28, REQUESTS_MAX = 200000, REQUESTS_PER_FLUSH = 64 };

static dt_request requests[REQUESTS_MAX];
static size_t request_count;

// Each bag stays allocated, because its request borrows from it.
static void decode_all(sandbox *box, dt_bytes lines) {
    while (lines.size) {
        MUST(request_count < REQUESTS_MAX);
        dt_request *request = &requests[request_count++];
        MUST(dt_decode_message(box->decoder, box->world, dt_text_take(&lines, '\n'), request,
                               &box->problem));
        char *space = malloc(request->bag.size);
        MUST(space);
        request->bag = dt_bytes_place(&space, request->bag);
        request->trusted = true;
        const dt_shape shape = *dt_request_shape(request->op);
        dt_unpack_over(&shape, request->bag, &request->fields);
    }
}

// Callgrind counts this function, by its name.
__attribute__((noinline)) static void decide_all(sandbox *box, int64_t step_ms) {
    for (size_t i = 0; i < request_count; i++) {
        box->real_ms += step_ms;
        MUST(dt_world_catch_up(box->world, box->real_ms, SIZE_MAX) == DT_DONE);
        MUST(dt_world_decide(box->world, &requests[i], &box->result, &box->problem));
        MUST(box->result.outcome != DT_OUTCOME_REFUSED);
        if (i % REQUESTS_PER_FLUSH == 0) {
            dt_buffer_clear(dt_world_log(box->world));
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("Usage: bench_core DOCUMENT OPERATIONS ROUNDS MILLISECONDS_BETWEEN\n", stderr);
        return 2;
    }
    static dt_buffer document, lines;
    MUST(!dt_read_file(argv[1], FILE_BYTES_MAX, &document));
    MUST(!dt_read_file(argv[2], FILE_BYTES_MAX, &lines));
    long rounds = strtol(argv[3], NULL, 10), step_ms = strtol(argv[4], NULL, 10);
    sandbox *box = sandbox_create();
    MUST(sandbox_apply(box, dt_buffer_bytes(&document), false));
    decode_all(box, dt_buffer_bytes(&lines));

    clock_t start = clock();
    for (long round = 0; round < rounds; round++) {
        decide_all(box, step_ms);
    }
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%g\n", seconds * 1e9 / (double)rounds / (double)request_count);
    sandbox_destroy(box);
    return 0;
}
