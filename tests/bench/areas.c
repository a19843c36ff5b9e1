// Poses among areas, in core alone. Runners cross a square of zones that are 10 m apart, however
// many there are, entering and leaving as they go. It prints figures as JSON.
#include "unit/sandbox.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SPACING = 1000, RUNNERS = 1000, STEPS = 300, STEP_MS = 50, STRIDE = 30, TEXT_BYTES = 256 };

static void add_text(dt_buffer *out, const char *text, int size) {
    MUST(size > 0 && size < TEXT_BYTES);
    dt_buffer_add(out, text, (size_t)size);
}

static void build(sandbox *box, long count, long columns) {
    dt_buffer document = {0};
    char text[TEXT_BYTES];
    dt_buffer_add_bytes(&document, DT_LITERAL("{\"objects\":["));
    for (long i = 0; i < count; i++) {
        add_text(&document, text,
                 snprintf(text, sizeof text,
                          "%s{\"id\":\"z%ld\",\"preset\":\"zone\",\"position\":[%ld,%ld,100],"
                          "\"area\":%s}",
                          i ? "," : "", i, i % columns * SPACING, i / columns * SPACING,
                          i % 2 ? "{\"size\":[400,400,200]}" : "{\"radius\":225}"));
    }
    dt_buffer_add_bytes(&document, DT_LITERAL("]}"));
    MUST(!document.failed && sandbox_apply(box, dt_buffer_bytes(&document), false));
    dt_buffer_free(&document);
}

// The requests are decoded beforehand, and kept as bags.
static void draw_poses(sandbox *box, double side, dt_buffer *bags) {
    for (int step = 0; step < STEPS; step++) {
        unsigned short seed[] = {1, 2, 3};
        for (int runner = 0; runner < RUNNERS; runner++) {
            double angle = erand48(seed) * 2 * M_PI;
            double x = fmod(side * (1 + erand48(seed)) + cos(angle) * STRIDE * step, side);
            double y = fmod(side * (1 + erand48(seed)) + sin(angle) * STRIDE * step, side);
            char text[TEXT_BYTES];
            int size = snprintf(text, sizeof text,
                                "{\"op\":\"actor\",\"actor\":\"p%d\",\"pose\":{\"position\":"
                                "[%.1f,%.1f,0],\"eye\":[%.1f,%.1f,160]}}",
                                runner, x, y, x, y);
            MUST(dt_decode_message(box->decoder, box->world, (dt_bytes){text, (size_t)size},
                                   &box->request, &box->problem));
            dt_items_add(bags, box->request.bag);
        }
    }
    MUST(!bags->failed);
}

int main(int argc, char **argv) {
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    MUST(count > 0);
    long columns = lround(sqrt((double)count));
    sandbox *box = sandbox_create();
    dt_buffer bags = {0};
    build(box, count, columns);
    draw_poses(box, (double)(columns * SPACING), &bags);
    long poses = 0;
    long quiet_bytes = 0;
    clock_t began = clock();
    DT_EACH_ITEM (bag, dt_buffer_bytes(&bags)) {
        box->real_ms += poses++ % RUNNERS ? 0 : STEP_MS;
        box->request = (dt_request){DT_OP_ACTOR, .bag = bag};
        dt_unpack_over(dt_request_shape(DT_OP_ACTOR), bag, &box->request.fields);
        int64_t seq = dt_world_cursor(box->world).number;
        dt_buffer_clear(dt_world_log(box->world));
        MUST(sandbox_decide(box, true));
        if (dt_world_cursor(box->world).number == seq) {
            quiet_bytes += (long)dt_world_log(box->world)->size;
        }
    }
    double ns = (double)(clock() - began) * 1e9 / CLOCKS_PER_SEC / (double)poses;
    printf("{\"ns\":%.1f,\"events\":%lld,\"quietBytes\":%ld}\n", ns,
           (long long)dt_world_cursor(box->world).number, quiet_bytes);
    dt_buffer_free(&bags);
    sandbox_destroy(box);
    return 0;
}
