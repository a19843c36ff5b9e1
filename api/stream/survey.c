#include "stream/survey.h"

#include <stdlib.h>

typedef struct find {
    const dt_object *object;
    double distance;
    uint32_t handle;
} find;

typedef struct search {
    const dt_lens *lens;
    const dt_selector *selector;
    const dt_world *world;
    const dt_roster *held;
    double radius;
    dt_buffer finds;
} search;

static bool is_held_with_ancestors(const search *s, const dt_object *object) {
    while (object && dt_roster_find(s->held, dt_object_id(object))) {
        object = dt_world_object_above(s->world, object);
    }
    return !object;
}

// An ancestor is as near as its nearest descendant in view. One in the margin stays only if the
// reader would hear it go.
static void note(void *context, const dt_object *object, double distance) {
    search *s = context;
    bool is_in_margin = distance > dt_lens_near_radius(s->lens);
    if (distance > s->radius || (is_in_margin && !is_held_with_ancestors(s, object)) ||
        (s->lens->is_player && dt_object_is_concealed(object)) ||
        (s->selector && !dt_selector_has_object(s->selector, dt_object_id(object),
                                                dt_object_design(object)->fields.tags))) {
        return;
    }
    for (; object; object = dt_world_object_above(s->world, object)) {
        dt_buffer_add(&s->finds, &(find){object, distance, dt_object_handle(object)}, sizeof(find));
    }
}

static int by_distance(const void *a, const void *b) {
    double first = ((const find *)a)->distance;
    double second = ((const find *)b)->distance;
    return (first > second) - (first < second);
}

static int by_handle(const void *a, const void *b) {
    uint32_t first = ((const find *)a)->handle;
    uint32_t second = ((const find *)b)->handle;
    return first != second ? (first > second) - (first < second) : by_distance(a, b);
}

// Sorts them by handle, keeps the nearest of each, and returns how many that leaves.
static size_t drop_repeats(find *finds, size_t count) {
    qsort(finds, count, sizeof *finds, by_handle);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (finds[i].handle != finds[kept - 1].handle) {
            finds[kept++] = finds[i];
        }
    }
    return kept;
}

bool dt_survey_take(dt_survey *survey, const dt_lens *lens, const dt_selector *selector,
                    const dt_world *world, int64_t now, const dt_roster *held) {
    dt_vicinity vicinity = dt_lens_vicinity(lens, held != NULL, now);
    search s = {lens, selector, world, held, vicinity.radius};
    survey->looks = dt_world_visit_still(world, &vicinity, note, &s) +
                    dt_world_visit_restless(world, &vicinity, note, &s);
    find *finds = (void *)s.finds.data;
    size_t count = s.finds.size ? drop_repeats(finds, s.finds.size / sizeof *finds) : 0;
    if (count > lens->objects_max) {
        qsort(finds, count, sizeof *finds, by_distance);
        survey->is_cut = finds[lens->objects_max].distance <= lens->viewpoint.within;
        count = drop_repeats(finds, lens->objects_max);
    }
    for (size_t i = 0; i < count; i++) {
        dt_buffer_add(&survey->kept, &finds[i].handle, sizeof(uint32_t));
        if (finds[i].distance <= dt_lens_near_radius(lens)) {
            dt_buffer_add(&survey->near, &finds[i].object, sizeof(dt_object *));
        }
    }
    bool ok = !s.finds.failed && !survey->kept.failed && !survey->near.failed;
    dt_buffer_free(&s.finds);
    return ok;
}

static int compare_handles(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

bool dt_survey_keeps(const dt_survey *survey, uint32_t handle) {
    return survey->kept.size &&
           bsearch(&handle, survey->kept.data, survey->kept.size / sizeof handle, sizeof handle,
                   compare_handles);
}

void dt_survey_free(dt_survey *survey) {
    dt_buffer_free(&survey->near);
    dt_buffer_free(&survey->kept);
}
