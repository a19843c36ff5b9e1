// The geometry of areas, against a fine sampling of the body and of its way.
#include "core_play.h"

#include "scene/volume.h"

#include <stdlib.h>

enum { CASES = 3000, SAMPLES = 40 };

static unsigned short seed[] = {1, 2, 3};

// Whole numbers often make lines lie along faces and each other, or have no length.
static double draw(double size) {
    double number = (erand48(seed) * 2 - 1) * size;
    return erand48(seed) < 0.5 ? round(number / 2) * 2 : number;
}

static dt_vector draw_vector(double size) {
    double x = draw(size);
    double y = draw(size);
    return (dt_vector){x, y, draw(size)};
}

static dt_vector along(dt_vector from, dt_vector to, int sample) {
    return dt_add(from, dt_scale(dt_subtract(to, from), (double)sample / SAMPLES));
}

static double sampled_gap(const dt_volume *volume, dt_body body) {
    double least = INFINITY;
    for (int i = 0; i <= SAMPLES; i++) {
        dt_vector out = dt_subtract(dt_absolute(along(body.foot, body.eye, i)), volume->half_size);
        least = fmin(least, dt_length((dt_vector){fmax(0, out.x), fmax(0, out.y), fmax(0, out.z)}));
    }
    return least - volume->radius;
}

static void gaps_and_sweeps_agree_with_samples(void **state) {
    (void)state;
    int by_the_way_alone = 0;
    for (int i = 0; i < CASES; i++) {
        dt_volume volume =
            i % 2 ? (dt_volume){dt_absolute(draw_vector(2))} : (dt_volume){.radius = fabs(draw(2))};
        dt_vector up = draw_vector(8);
        dt_vector way = draw_vector(8);
        dt_vector start = dt_subtract(draw_vector(4), dt_scale(dt_add(up, way), 0.5));
        dt_body from = {start, dt_add(start, up)};
        dt_body to = {dt_add(from.foot, way), dt_add(from.eye, way)};
        double error = (dt_length(up) + dt_length(way)) / (2 * SAMPLES) + 1e-6;
        double excess = sampled_gap(&volume, from) - dt_volume_gap(&volume, from);
        assert_true(excess > -1e-9 && excess <= error);

        bool is_swept = dt_volume_is_swept(&volume, from, to, 1e-9);
        double first = is_swept ? dt_volume_first_touch(&volume, from, to, 1e-9) : INFINITY;
        double least = INFINITY;
        for (int j = 0; j <= SAMPLES; j++) {
            dt_body there = {along(from.foot, to.foot, j), along(from.eye, to.eye, j)};
            double gap = sampled_gap(&volume, there);
            assert_true(gap > 0 || first <= (double)j / SAMPLES + 1e-4);
            least = fmin(least, gap);
        }
        assert_true(!is_swept || least <= error);
        by_the_way_alone +=
            is_swept && dt_volume_gap(&volume, from) > 0 && dt_volume_gap(&volume, to) > 0;
    }
    assert_true(by_the_way_alone > CASES / 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gaps_and_sweeps_agree_with_samples)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
