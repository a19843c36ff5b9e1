// The first step of the focus: radius, cone, then the nearest few.
#include "rules/transaction.h"
#include "space/focus.h"
#include "space/grid.h"
#include "space/vector.h"

#include <stdlib.h>

// So that a point exactly on the cone's edge is inside, whatever the rounding.
#define EDGE_MARGIN 1e-12

enum { EXPLANATIONS_MAX = 1024, MET_MAX = 64 };

const dt_object *dt_mentioned(const dt_world *world, dt_mention mention) {
    const dt_object *object = dt_object_at(world, mention.handle);
    return object && object->node.hash == mention.hash ? object : NULL;
}

void dt_explain(dt_survey *survey, dt_explanation explanation) {
    survey->focus.rejections[explanation.verdict]++;
    if (survey->request->fields.explain &&
        (explanation.ranked ||
         DT_LENGTH(survey->explanations, dt_explanation) < EXPLANATIONS_MAX)) {
        dt_buffer_add(&survey->explanations, &explanation, sizeof explanation);
    }
}

dt_contender dt_locate(const dt_survey *survey, const dt_object *object, int32_t point) {
    const dt_point *named = point < 0 ? NULL : &dt_design_of(object)->points[point];
    dt_contender at = {.object = object,
                       .mention = {object->node.hash, object->handle, point},
                       .point = named ? named->id : (dt_bytes){0},
                       .position = named ? named->position : dt_spec_position(object->spec)};
    dt_vector toward = dt_subtract(at.position, survey->pose->eye);
    at.distance = dt_length(toward);
    at.cosine = dt_cosine(survey->pose->facing, toward);
    return at;
}

typedef struct nearby {
    const dt_object *object;
    double distance, cosine;
} nearby;

typedef struct sweep {
    dt_survey *survey;
    double cosine_min;
    size_t met_count;
    const dt_object **met;
} sweep;

static void reject(dt_survey *survey, const nearby *near, dt_verdict verdict) {
    bool wants_angle = survey->request->fields.explain;
    dt_explain(survey, (dt_explanation){.object = dt_spec_id(near->object->spec),
                                        .distance = near->distance,
                                        .angle_degrees = wants_angle ? dt_degrees(near->cosine) : 0,
                                        .verdict = verdict});
}

// An object stands or falls by its best point: the nearest in the cone, or else the nearest.
static void consider(const sweep *s, const dt_object *object) {
    dt_survey *survey = s->survey;
    nearby best = {object, 0, 1};
    int best_merit = -1;
    int32_t point_count = (int32_t)dt_design_of(object)->point_count;
    for (int32_t point = object->spec->has_position ? -1 : 0; point < point_count; point++) {
        dt_contender at = dt_locate(survey, object, point);
        int merit = at.distance > survey->profile.radius ? 0 : 1 + (at.cosine >= s->cosine_min);
        if (merit > best_merit || (merit == best_merit && at.distance < best.distance)) {
            best = (nearby){object, at.distance, at.cosine};
            best_merit = merit;
        }
    }
    survey->focus.pool++;
    if (best_merit < 1) {
        reject(survey, &best, best_merit < 0 ? DT_VERDICT_NO_POSITION : DT_VERDICT_OUT_OF_RADIUS);
    } else if (object->absence || best_merit < 2) {
        reject(survey, &best, object->absence ? DT_VERDICT_DISABLED : DT_VERDICT_OUT_OF_CONE);
    } else {
        dt_buffer_add(&survey->nearby, &best, sizeof best);
    }
}

// An object with several points is met once for each, and may be named twice by the caller.
static bool is_first_meeting(dt_survey *survey, const dt_object *object) {
    const dt_object **met = DT_ARRAY(survey->contenders, const dt_object *);
    for (size_t i = 0; i < DT_LENGTH(survey->contenders, const dt_object *); i++) {
        if (met[i] == object) {
            return false;
        }
    }
    dt_buffer_add(&survey->contenders, &object, sizeof object);
    return true;
}

// Many at a time, so that in a large world their cache misses overlap.
static void consider_met(sweep *s) {
    for (size_t i = 0; i < s->met_count; i++) {
        __builtin_prefetch(s->met[i]->spec);
    }
    for (size_t i = 0; i < s->met_count; i++) {
        if (!dt_design_of(s->met[i])->point_count || is_first_meeting(s->survey, s->met[i])) {
            consider(s, s->met[i]);
        }
    }
    s->met_count = 0;
}

static bool visit(void *context, const dt_member *member) {
    sweep *s = context;
    __builtin_prefetch(member->owner);
    s->met[s->met_count++] = member->owner;
    if (s->met_count == MET_MAX) {
        consider_met(s);
    }
    return true;
}

static int by_distance(const void *left, const void *right) {
    const nearby *a = left;
    const nearby *b = right;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return dt_bytes_compare(dt_spec_id(a->object->spec), dt_spec_id(b->object->spec));
}

static void keep_nearest(dt_survey *survey) {
    nearby *found = DT_ARRAY(survey->nearby, nearby);
    size_t count = DT_LENGTH(survey->nearby, nearby);
    if (count > 1) {
        qsort(found, count, sizeof *found, by_distance);
    }
    dt_gaze *gaze = survey->gaze;
    gaze->candidate_count = 0;
    for (size_t i = 0; i < count; i++) {
        if ((int64_t)i < survey->profile.max_candidates) {
            const dt_object *object = found[i].object;
            gaze->candidates[gaze->candidate_count++] =
                (dt_mention){object->node.hash, object->handle, -1};
        } else {
            reject(survey, &found[i], DT_VERDICT_TOO_MANY);
        }
    }
}

void dt_gather(dt_survey *survey) {
    dt_world *world = survey->world;
    const dt_request_fields *fields = &survey->request->fields;
    dt_gaze *gaze = survey->gaze;
    bool has_candidates = DT_GIVEN(fields, DT_REQUEST_CANDIDATES);
    // An explanation looks afresh, or it could not say why something was left out.
    if (gaze->has_gathered && !has_candidates && !fields->explain &&
        dt_now(world) - gaze->gathered_at < survey->profile.gather_ms) {
        return;
    }
    const dt_object *met[MET_MAX];
    sweep s = {survey, cos(survey->profile.cone_degrees / 2 / DT_DEGREES_PER_RADIAN) - EDGE_MARGIN,
               .met = met};
    if (has_candidates) {
        DT_EACH_ITEM (id, fields->candidates) {
            const dt_object *object = dt_object_find(world, id);
            if (object && is_first_meeting(survey, object)) {
                consider(&s, object);
            }
        }
    } else {
        double radius = survey->profile.radius;
        dt_vector eye = survey->pose->eye;
        dt_grid_visit(world, &world->object_grid,
                      dt_subtract(eye, (dt_vector){radius, radius, radius}),
                      dt_subtract(eye, (dt_vector){-radius, -radius, -radius}), visit, &s);
        consider_met(&s);
    }
    survey->contenders.size = 0;
    keep_nearest(survey);
    gaze->has_gathered = !has_candidates;
    gaze->gathered_at = dt_now(world);
    world->stats.gathers++;
}
