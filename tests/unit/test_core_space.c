// The spatial index against a linear scan with geometry of its own, as the world changes.
#include "core_play.h"

#include "query/reach.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEEDS = 12, STEPS = 150, THING_COUNT = 60, BOX_COUNT = 24, PLACES_MAX = 3 };

typedef struct vec {
    double at[3];
} vec;

#define VEC "[%.17g,%.17g,%.17g]"
#define XYZ(v) (v).at[0], (v).at[1], (v).at[2]

typedef struct thing {
    bool exists, is_listed;
    int place_count;
    vec places[PLACES_MAX];
    double distance;
} thing;

typedef struct box_model {
    bool exists;
    int channel; // 0 is none.
    vec center, half, axes[3];
} box_model;

static struct {
    sandbox *box;
    double units_per_meter;
    vec origin; // The scene is about it, and `spread` wide.
    double spread;
    thing things[THING_COUNT];
    box_model boxes[BOX_COUNT];
} scene;

static int seen_count, blocked_count, clear_count;

static vec mix(double a, vec u, double b, vec v) {
    return (vec){{a * u.at[0] + b * v.at[0], a * u.at[1] + b * v.at[1], a * u.at[2] + b * v.at[2]}};
}

static double dot(vec u, vec v) {
    return u.at[0] * v.at[0] + u.at[1] * v.at[1] + u.at[2] * v.at[2];
}

static vec cross(vec u, vec v) {
    vec w;
    for (int i = 0; i < 3; i++) {
        w.at[i] = u.at[(i + 1) % 3] * v.at[(i + 2) % 3] - u.at[(i + 2) % 3] * v.at[(i + 1) % 3];
    }
    return w;
}

static vec any_direction(void) {
    vec v;
    for (int i = 0; i < 3; i++) {
        v.at[i] = play_between(-1, 1);
    }
    return mix(1 / sqrt(dot(v, v)), v, 0, v);
}

// Some coordinates are multiples of a power of two, which is where cells meet.
static vec any_place(void) {
    vec v = scene.origin;
    double step = exp2(floor(log2(scene.spread / 4)));
    for (int i = 0; i < 3; i++) {
        v.at[i] += play_between(-scene.spread, scene.spread) / 2;
        v.at[i] = play_roll(5) ? v.at[i] : round(v.at[i] / step) * step;
    }
    return v;
}

#define SETTINGS "'settings':{'unitsPerMeter':%.17g}"

static void place_thing(int i) {
    thing *it = &scene.things[i];
    int shape = play_roll(8);
    it->place_count = 0;
    char fields[512] = "";
    int size = 0;
    if (shape > 1) {
        vec at = it->places[it->place_count++] = any_place();
        size = snprintf(fields, sizeof fields, "'position':" VEC ",", XYZ(at));
    }
    if (shape == 1 || shape == 2) {
        vec a = it->places[it->place_count++] = any_place();
        vec b = it->places[it->place_count++] = any_place();
        snprintf(fields + size, sizeof fields - (size_t)size,
                 "'points':[{'id':'a','position':" VEC "},{'id':'b','position':" VEC "}],", XYZ(a),
                 XYZ(b));
    }
    // Documents leave alone an object that has been spawned singly, or destroyed.
    it->is_listed &= play_roll(4) > 0;
    if (it->is_listed) {
        EXPECT(play_apply(scene.box, false,
                          "{" SETTINGS ",'objects':[{%s'id':%d,'preset':'door'}]}",
                          scene.units_per_meter, fields, i),
               "%s", "");
    } else {
        play(scene.box, "spawn", "%s'object':%d,'preset':'door'", fields, i);
    }
    it->exists = true;
}

// The model turns its axes by Rodrigues' formula, and the world gets a quaternion of any length.
static void place_box(int i) {
    box_model *it = &scene.boxes[i];
    vec axis = any_direction();
    double angle = play_roll(4) ? play_between(-4, 4) : 0;
    double length = play_between(0.1, 3);
    *it = (box_model){.exists = true, .channel = play_roll(3)};
    it->center = any_place();
    for (int k = 0; k < 3; k++) {
        vec unit = {{k == 0, k == 1, k == 2}};
        it->axes[k] = mix(1, mix(cos(angle), unit, sin(angle), cross(axis, unit)),
                          dot(axis, unit) * (1 - cos(angle)), axis);
        it->half.at[k] = scene.spread * exp2(play_between(-8, 0));
    }
    static const char *const channels[] = {"", "1", "2"};
    EXPECT(play_apply(scene.box, false,
                      "{" SETTINGS ",'blockers':[{'id':%d,'center':" VEC ",'size':" VEC
                      ",'rotation':[%.17g,%.17g,%.17g,%.17g],'channel':'%s'}]}",
                      scene.units_per_meter, i, XYZ(it->center), XYZ(mix(2, it->half, 0, axis)),
                      XYZ(mix(length * sin(angle / 2), axis, 0, axis)), length * cos(angle / 2),
                      channels[it->channel]),
           "%s", "");
}

static void change_scene(void) {
    static const double scales[] = {1, 39.37, 100, 1000};
    int roll = play_roll(100);
    int i = play_roll(THING_COUNT);
    if (roll < 50) {
        place_thing(i);
    } else if (roll < 80) {
        place_box(i % BOX_COUNT);
    } else if (roll < 92 && scene.things[i].exists) {
        EXPECT(play(scene.box, "remove", "'object':%d", i), "changed");
        scene.things[i] = (thing){0};
    } else if (roll >= 92 && roll < 98) {
        bool prune = roll == 92;
        scene.units_per_meter = PLAY_PICK(scales);
        EXPECT(play_apply(scene.box, prune, "{" SETTINGS "}", scene.units_per_meter), "%s", "");
        for (i = 0; prune && i < THING_COUNT; i++) {
            scene.things[i].exists &= !scene.things[i].is_listed;
            scene.boxes[i % BOX_COUNT].exists = false;
        }
    } else if (roll == 99) {
        sandbox_checkpoint(scene.box, INT32_MAX);
        scene.box = play_restart(scene.box, 0);
    }
}

static int by_distance(const void *a, const void *b) {
    double gap = scene.things[*(const int *)a].distance - scene.things[*(const int *)b].distance;
    return (gap > 0) - (gap < 0);
}

// The things in view, nearest first.
static int scan(vec eye, vec facing, double radius, double degrees, int *found) {
    int count = 0;
    for (int i = 0; i < THING_COUNT; i++) {
        thing *it = &scene.things[i];
        it->distance = INFINITY;
        for (int k = 0; it->exists && k < it->place_count; k++) {
            vec toward = mix(1, it->places[k], -1, eye);
            vec aside = cross(facing, toward);
            double distance = sqrt(dot(toward, toward));
            if (distance <= radius &&
                atan2(sqrt(dot(aside, aside)), dot(facing, toward)) * 360 <= degrees * M_PI) {
                it->distance = fmin(it->distance, distance);
            }
        }
        if (it->distance < INFINITY) {
            found[count++] = i;
        }
    }
    qsort(found, (size_t)count, sizeof *found, by_distance);
    return count;
}

static void check_gather(void) {
    vec eye = any_place();
    vec facing = any_direction();
    double radius = scene.spread * exp2(play_between(-4, 0));
    radius = fmax(0.11 * scene.units_per_meter, fmin(radius, 199 * scene.units_per_meter));
    double degrees = play_roll(2) ? 360 : play_between(20, 300);
    int most = play_roll(2) ? 64 : 3;
    EXPECT(play(scene.box, "focus",
                "'actor':'ada','pose':{'position':" VEC ",'facing':" VEC "},'profile':{"
                "'radius':%.17g,'coneDegrees':%.17g,'maxCandidates':%d,'gatherMs':0}",
                XYZ(eye), XYZ(facing), radius, degrees, most),
           "%s", "");
    int found[THING_COUNT];
    int count = scan(eye, facing, radius, degrees, found);
    int at = 0;
    DT_EACH_ITEM (id, scene.box->result.focus->visible) {
        char text[8];
        snprintf(text, sizeof text, "%.*s", DT_PRINT(id));
        // Two things may stand in one place, so it is their distances that must agree.
        EXPECT_THAT(at < count && scene.things[strtol(text, NULL, 10)].distance ==
                                      scene.things[found[at]].distance);
        at++;
    }
    EXPECT_THAT(at == (count < most ? count : most));
    seen_count += at;
}

// A segment and a box meet unless one of six axes separates them.
static bool meets(const box_model *box, vec from, vec to, double margin) {
    vec middle = mix(1, mix(0.5, from, 0.5, to), -1, box->center);
    vec reach = mix(0.5, to, -0.5, from);
    for (int i = 0; i < 6; i++) {
        vec axis = i < 3 ? box->axes[i] : cross(box->axes[i - 3], reach);
        double extent = fabs(dot(reach, axis));
        for (int k = 0; k < 3; k++) {
            extent += (box->half.at[k] + margin) * fabs(dot(box->axes[k], axis));
        }
        if (fabs(dot(middle, axis)) > extent) {
            return false;
        }
    }
    return true;
}

static void check_sight(void) {
    static const char *const channels[] = {"", "1", "2"};
    vec eye = any_place();
    vec direction = any_direction();
    vec point = mix(1, eye, scene.spread * exp2(play_between(-5, 0)), direction);
    int channel = play_roll(3);
    bool surely = false;
    bool perhaps = false;
    for (const box_model *box = scene.boxes; box < scene.boxes + BOX_COUNT; box++) {
        if (box->exists && (!channel || !box->channel || box->channel == channel)) {
            surely |= meets(box, eye, point, -1e-5 * scene.spread);
            perhaps |= meets(box, eye, point, 1e-5 * scene.spread);
        }
    }
    bool is_clear = dt_is_in_sight(scene.box->world, (dt_vector){XYZ(eye)}, (dt_vector){XYZ(point)},
                                   NULL, dt_string(channels[channel]));
    EXPECT_THAT(is_clear ? !surely : perhaps);
    clear_count += is_clear;
    blocked_count += !is_clear;
}

static void index_property(void) {
    static const double origins[] = {0, 0, -4096, 9.9e8};
    memset(&scene, 0, sizeof scene);
    scene.box = sandbox_create();
    scene.units_per_meter = 100;
    scene.spread = exp2(play_between(5, 14));
    for (int i = 0; i < 3; i++) {
        scene.origin.at[i] = PLAY_PICK(origins);
    }
    play_apply(scene.box, false, "{}");
    for (int i = 0; i < THING_COUNT; i++) {
        scene.things[i].is_listed = true;
        place_thing(i);
    }
    for (int step = 0; step < STEPS; step++) {
        change_scene();
        check_gather();
        for (int i = 0; i < 10; i++) {
            check_sight();
        }
    }
    play_finish(scene.box);
}

static void the_index_gives_what_a_scan_gives(void **state) {
    (void)state;
    play_seeds(SEEDS, index_property);
    assert_true(seen_count > STEPS && blocked_count > STEPS / 10 && clear_count > STEPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_index_gives_what_a_scan_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
