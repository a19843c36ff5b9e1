// The first step of the focus: radius, cone, then the nearest few.
#include "query/focus.h"
#include "query/vicinity.h"
#include "state/placements.h"

enum { EXPLANATIONS_MAX = 1024, MET_MAX = 64 };

void dt_explain(dt_focus_call *call, dt_explanation explanation) {
    call->space->focus.rejections[explanation.verdict]++;
    if (call->request->fields.explain &&
        (explanation.ranked ||
         DT_LENGTH(call->space->explanations, dt_explanation) < EXPLANATIONS_MAX)) {
        dt_buffer_add(&call->space->explanations, &explanation, sizeof explanation);
    }
}

dt_contender dt_locate(const dt_focus_call *call, const dt_object *object, int32_t point) {
    dt_contender at = {.object = object,
                       .target = {object->node.hash, object->handle, point},
                       .id = dt_spec_id(object->spec),
                       .position = point < 0 ? dt_spec_position(object->spec)
                                             : dt_design_of(object)->points[point].position,
                       .marker_range = dt_design_of(object)->fields.marker_range,
                       .bias = dt_design_of(object)->fields.focus_bias};
    at.position = dt_where_is(call->world, object, at.position);
    at.verdict = dt_ranker_locate(&call->ranker, &at);
    return at;
}

dt_bytes dt_point_of(const dt_contender *at) {
    int32_t point = at->target.point;
    return point < 0 ? (dt_bytes){0} : dt_design_of(at->object)->points[point].id;
}

typedef struct sweep {
    dt_focus_call *call;
    size_t met_count;
    const dt_object **met;
} sweep;

static void reject(dt_focus_call *call, const dt_contender *at, dt_verdict verdict) {
    bool wants_angle = call->request->fields.explain;
    dt_explain(call, (dt_explanation){.object = at->id,
                                      .distance = at->distance,
                                      .angle_degrees = wants_angle ? dt_degrees(at->cosine) : 0,
                                      .verdict = verdict});
}

// An object stands or falls by its best point: the nearest in the cone, or else the nearest.
// Verdicts are in the order of how far a point got.
static void consider(dt_focus_call *call, const dt_object *object) {
    if (dt_is_hidden(call->world, call->request, object)) {
        return;
    }
    dt_contender best = {
        .id = dt_spec_id(object->spec), .cosine = 1, .verdict = DT_VERDICT_NO_POSITION};
    int32_t point_count = (int32_t)dt_design_of(object)->point_count;
    for (int32_t point = object->spec->has_position ? -1 : 0; point < point_count; point++) {
        dt_contender at = dt_locate(call, object, point);
        if (at.verdict > best.verdict ||
            (at.verdict == best.verdict && at.distance < best.distance)) {
            best = at;
        }
    }
    call->space->focus.pool++;
    if (object->absence && best.verdict > DT_VERDICT_OUT_OF_RADIUS) {
        reject(call, &best, DT_VERDICT_DISABLED);
    } else if (best.verdict != DT_VERDICT_OUTRANKED) {
        reject(call, &best, best.verdict);
    } else if (!dt_design_of(object)->command_count) {
        reject(call, &best, DT_VERDICT_NO_COMMAND);
    } else {
        dt_buffer_add(&call->space->contenders, &best, sizeof best);
    }
}

// An object with several points is met once for each, and may be named twice by the caller.
static bool is_first_meeting(dt_focus_call *call, const dt_object *object) {
    const dt_object **met = DT_ARRAY(call->space->met, const dt_object *);
    for (size_t i = 0; i < DT_LENGTH(call->space->met, const dt_object *); i++) {
        if (met[i] == object) {
            return false;
        }
    }
    dt_buffer_add(&call->space->met, &object, sizeof object);
    return true;
}

// Many at a time, so that in a large world their cache misses overlap.
static void consider_met(sweep *s) {
    for (size_t i = 0; i < s->met_count; i++) {
        __builtin_prefetch(s->met[i]->spec);
    }
    for (size_t i = 0; i < s->met_count; i++) {
        if (!dt_design_of(s->met[i])->point_count || is_first_meeting(s->call, s->met[i])) {
            consider(s->call, s->met[i]);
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

static bool visit_placed(void *call, dt_object *object) {
    consider(call, object);
    return true;
}

void dt_gather(dt_focus_call *call) {
    dt_ranker *ranker = &call->ranker;
    const dt_request_fields *fields = &call->request->fields;
    bool has_candidates = DT_GIVEN(fields, DT_REQUEST_CANDIDATES);
    // An explanation looks afresh, or it could not say why something was left out.
    if (!has_candidates && !fields->explain && !dt_ranker_must_gather(ranker)) {
        return;
    }
    dt_ranker_begin_gather(ranker);
    DT_EACH_ITEM (id, fields->candidates) {
        const dt_object *object = dt_object_find(call->world, id);
        if (object && is_first_meeting(call, object)) {
            consider(call, object);
        }
    }
    if (!has_candidates) {
        const dt_object *met[MET_MAX];
        sweep s = {call, .met = met};
        dt_grid_visit_around(&call->world->object_grid, ranker->pose->eye, ranker->profile.radius,
                             DT_WIDE_CELL_CM * call->world->scale, visit, &s);
        consider_met(&s);
        dt_visit_placed(call->world, ranker->pose->eye, ranker->profile.radius, visit_placed, call);
    }
    dt_contender *found = DT_ARRAY(call->space->contenders, dt_contender);
    size_t count = DT_LENGTH(call->space->contenders, dt_contender);
    dt_ranker_keep_nearest(ranker, found, count);
    for (size_t i = ranker->state->candidate_count; i < count; i++) {
        reject(call, &found[i], DT_VERDICT_TOO_MANY);
    }
    call->space->contenders.size = 0;
    ranker->state->has_gathered = !has_candidates;
    call->world->stats.gathers++;
}
