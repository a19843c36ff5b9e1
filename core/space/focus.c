// The focus: ranking what was gathered, confirming sight within a budget, and keeping steady.
#include "space/focus.h"

#include "rules/handlers.h"
#include "rules/poses.h"
#include "rules/transaction.h"
#include "space/sight.h"
#include "space/vector.h"

#include <stdlib.h>

enum { TRACES_PER_CALL = 2 };

typedef enum sight { SIGHT_CLEAR, SIGHT_BLOCKED, SIGHT_UNKNOWN } sight;

static bool is_same(dt_mention a, dt_mention b) {
    return a.hash == b.hash && a.handle == b.handle && a.point == b.point;
}

static dt_explanation explanation_of(const dt_contender *at, dt_verdict verdict, bool ranked) {
    return (dt_explanation){.object = dt_spec_id(at->object->spec),
                            .point = at->point,
                            .distance = at->distance,
                            .angle_degrees = dt_degrees(at->cosine),
                            .score = at->score,
                            .ranked = ranked,
                            .reason = at->reason,
                            .verdict = verdict};
}

// What the actor is in the middle of using counts as usable, so that the focus stays on it.
static bool judge_best_command(const dt_survey *survey, dt_contender *at) {
    const dt_design *design = dt_design_of(at->object);
    const dt_run *run = survey->attempt.run;
    bool is_in_use = run && run->object == at->object;
    bool found = false;
    for (size_t i = 0; i < design->command_count; i++) {
        dt_offer offer;
        if (!dt_offer_at(survey, at, &design->commands[i], true, &offer)) {
            continue;
        }
        bool usable = !offer.reason || (is_in_use && offer.reason == DT_REASON_ACTOR_BUSY);
        if (!found || usable > at->usable ||
            (usable == at->usable && offer.terms->priority > at->priority)) {
            at->usable = usable;
            at->priority = offer.terms->priority;
            at->reason = offer.reason;
        }
        found = true;
    }
    return found;
}

static void enter_points(dt_survey *survey, const dt_object *object) {
    const dt_profile *profile = &survey->profile;
    const dt_design *design = dt_design_of(object);
    dt_contender loser = {.verdict = DT_VERDICT_FOCUS};
    size_t before = survey->contenders.size;
    for (int32_t point = object->spec->has_position ? -1 : 0; point < (int32_t)design->point_count;
         point++) {
        dt_contender at = dt_locate(survey, object, point);
        at.is_weighted = profile->ranking == DT_RANKING_WEIGHTED;
        at.score = profile->view_weight * at.cosine -
                   profile->distance_weight * at.distance / survey->world->settings.units_per_meter;
        if (!judge_best_command(survey, &at)) {
            at.verdict = DT_VERDICT_NO_COMMAND;
        } else if (at.distance > design->fields.range) {
            at.verdict = DT_VERDICT_OUT_OF_RANGE;
        } else {
            at.verdict = DT_VERDICT_OUTRANKED;
            dt_buffer_add(&survey->contenders, &at, sizeof at);
        }
        if (!loser.object || at.verdict < loser.verdict ||
            (at.verdict == loser.verdict && at.distance < loser.distance)) {
            loser = at;
        }
    }
    if (survey->contenders.size == before && loser.object) {
        dt_explain(survey, explanation_of(&loser, loser.verdict, false));
    }
}

// The keys on which a rival takes the focus without waiting.
static int by_standing(const dt_contender *a, const dt_contender *b) {
    if (a->usable != b->usable) {
        return a->usable ? -1 : 1;
    }
    return a->is_weighted ? 0 : (a->priority < b->priority) - (a->priority > b->priority);
}

static double aim_of(const dt_contender *at) {
    return at->is_weighted ? at->score : at->cosine;
}

static int by_rank(const void *left, const void *right) {
    const dt_contender *a = left;
    const dt_contender *b = right;
    int order = by_standing(a, b);
    order = order ? order : (aim_of(a) < aim_of(b)) - (aim_of(a) > aim_of(b));
    order = order ? order : (a->distance > b->distance) - (a->distance < b->distance);
    order =
        order ? order : dt_bytes_compare(dt_spec_id(a->object->spec), dt_spec_id(b->object->spec));
    return order ? order : a->mention.point - b->mention.point;
}

static void rank(dt_survey *survey) {
    for (size_t i = 0; i < survey->gaze->candidate_count; i++) {
        const dt_object *object = dt_mentioned(survey->world, survey->gaze->candidates[i]);
        if (object && !object->absence) {
            survey->focus.candidates++;
            dt_items_add(&survey->visible, dt_spec_id(object->spec));
            enter_points(survey, object);
        }
    }
    size_t count = DT_LENGTH(survey->contenders, dt_contender);
    if (count > 1) {
        qsort(survey->contenders.data, count, sizeof(dt_contender), by_rank);
    }
}

// The point's own sighting, or else the place for one, which may be the oldest.
static dt_sighting *sighting_for(dt_gaze *gaze, dt_mention mention, bool *is_known) {
    dt_sighting *oldest = gaze->sightings;
    for (size_t i = 0; i < gaze->sighting_count; i++) {
        if ((*is_known = is_same(gaze->sightings[i].of, mention))) {
            return &gaze->sightings[i];
        }
        oldest = gaze->sightings[i].at < oldest->at ? &gaze->sightings[i] : oldest;
    }
    return gaze->sighting_count < DT_SIGHTINGS_MAX ? &gaze->sightings[gaze->sighting_count]
                                                   : oldest;
}

// While traces are pending, what was found blocked stays so however old the verdict is. Otherwise
// a caller slower than gatherMs would trace the same two for ever.
static sight look_at(dt_survey *survey, const dt_contender *at, bool is_focus) {
    dt_gaze *gaze = survey->gaze;
    int64_t now = dt_now(survey->world);
    if (!dt_design_of(at->object)->fields.line_of_sight) {
        return SIGHT_CLEAR;
    }
    if (dt_items_contain(survey->request->fields.blocked, dt_spec_id(at->object->spec))) {
        return SIGHT_BLOCKED;
    }
    bool is_known = false;
    dt_sighting *sighting = sighting_for(gaze, at->mention, &is_known);
    if (!is_known || (now - sighting->at >= survey->profile.gather_ms &&
                      !(gaze->is_sweeping && !is_focus && !sighting->is_clear &&
                        sighting->at >= gaze->sweep_start))) {
        if (survey->focus.traces == TRACES_PER_CALL) {
            return SIGHT_UNKNOWN;
        }
        survey->focus.traces++;
        gaze->sighting_count += sighting == gaze->sightings + gaze->sighting_count;
        *sighting = (dt_sighting){at->mention, now,
                                  dt_is_in_sight(survey->world, survey->pose->eye, at->position,
                                                 at->object, survey->profile.channel)};
    }
    return sighting->is_clear ? SIGHT_CLEAR : SIGHT_BLOCKED;
}

// The best point in sight, looking no further than the focus if that is in sight itself.
static dt_contender *find_challenger(dt_survey *survey, const dt_contender *current,
                                     bool current_is_clear) {
    dt_contender *all = DT_ARRAY(survey->contenders, dt_contender);
    for (size_t i = 0; i < DT_LENGTH(survey->contenders, dt_contender); i++) {
        if (&all[i] == current) {
            if (current_is_clear) {
                break;
            }
            continue;
        }
        sight seen = look_at(survey, &all[i], false);
        if (seen == SIGHT_CLEAR) {
            return &all[i];
        }
        all[i].verdict = seen == SIGHT_BLOCKED ? DT_VERDICT_NO_LINE_OF_SIGHT : DT_VERDICT_PENDING;
        if (seen == SIGHT_UNKNOWN) {
            survey->focus.pending = true;
            break;
        }
    }
    return NULL;
}

// With no facing every aim is equal, and the lead is then in metres.
static bool has_earned_focus(const dt_survey *survey, const dt_contender *challenger,
                             const dt_contender *current) {
    double lead = aim_of(challenger) - aim_of(current);
    if (!current->is_weighted && !DT_GIVEN(survey->pose, DT_POSE_FACING)) {
        lead = (current->distance - challenger->distance) / survey->world->settings.units_per_meter;
    }
    return lead >= survey->profile.switch_margin &&
           dt_now(survey->world) - survey->gaze->focused_at >= survey->profile.min_hold_ms;
}

static dt_contender *choose(dt_survey *survey) {
    dt_gaze *gaze = survey->gaze;
    int64_t now = dt_now(survey->world);
    dt_contender *current = NULL;
    for (size_t i = 0; gaze->has_focus && i < DT_LENGTH(survey->contenders, dt_contender); i++) {
        dt_contender *at = &DT_ARRAY(survey->contenders, dt_contender)[i];
        current = is_same(at->mention, gaze->focus) ? at : current;
    }
    bool is_clear = current && look_at(survey, current, true) == SIGHT_CLEAR;
    if (current && !is_clear) {
        gaze->lost_sight_at = gaze->has_lost_sight ? gaze->lost_sight_at : now;
        current->verdict = DT_VERDICT_NO_LINE_OF_SIGHT;
    }
    gaze->has_lost_sight = current && !is_clear;
    dt_contender *challenger = find_challenger(survey, current, is_clear);
    if (!current || (!is_clear && now - gaze->lost_sight_at >= survey->profile.los_grace_ms)) {
        return challenger;
    }
    if (challenger && (by_standing(challenger, current) < 0 ||
                       (is_clear && has_earned_focus(survey, challenger, current)))) {
        return challenger;
    }
    if (challenger) {
        challenger->verdict = DT_VERDICT_HELD_BACK;
    }
    return current;
}

static void keep(dt_survey *survey, dt_contender *focus) {
    dt_gaze *gaze = survey->gaze;
    int64_t now = dt_now(survey->world);
    if (focus ? !gaze->has_focus || !is_same(gaze->focus, focus->mention) : gaze->has_focus) {
        survey->world->stats.focus_changes++;
        gaze->focused_at = now;
        gaze->has_lost_sight = false;
    }
    if ((gaze->has_focus = focus != NULL)) {
        gaze->focus = focus->mention;
        focus->verdict = DT_VERDICT_FOCUS;
        survey->focus.object = dt_spec_id(focus->object->spec);
        survey->focus.point = focus->point;
    }
    gaze->sweep_start = gaze->is_sweeping ? gaze->sweep_start : now;
    gaze->is_sweeping = survey->focus.pending;
    const dt_contender *all = DT_ARRAY(survey->contenders, dt_contender);
    for (size_t i = 0;
         survey->request->fields.explain && i < DT_LENGTH(survey->contenders, dt_contender); i++) {
        dt_explain(survey, explanation_of(&all[i], all[i].verdict, true));
    }
}

static dt_gaze *gaze_of(dt_world *world, const dt_request *request) {
    dt_presence *presence = dt_actor_find(world, request->fields.actor)->presence;
    if (!presence->gaze && !(presence->gaze = dt_allocate(world, sizeof *presence->gaze))) {
        return NULL;
    }
    dt_gaze *gaze = presence->gaze;
    uint64_t hash = dt_hash(request->fields.profile, dt_hash(world->settings.detection, 0));
    if (hash != gaze->profile_hash) {
        gaze->profile_hash = hash;
        gaze->has_gathered = false;
        gaze->sighting_count = 0;
    }
    return gaze;
}

#define SURVEY_BUFFERS(survey) \
    { \
        &(survey)->nearby, &(survey)->contenders, &(survey)->explanations, &(survey)->visible, \
            &(survey)->prompts \
    }

void dt_survey_destroy(dt_survey *survey) {
    if (survey) {
        dt_buffer *buffers[] = SURVEY_BUFFERS(survey);
        for (size_t i = 0; i < DT_COUNT(buffers); i++) {
            dt_buffer_free(buffers[i]);
        }
        free(survey);
    }
}

static void survey_scene(dt_survey *survey) {
    dt_contender *focus = NULL;
    if (!survey->pose) {
        survey->focus.rejections[DT_VERDICT_NO_POSE]++;
    } else if ((survey->gaze = gaze_of(survey->world, survey->request))) {
        dt_gather(survey);
        rank(survey);
        keep(survey, focus = choose(survey));
    }
    dt_draw_surface(survey, focus);
    survey->focus.visible = dt_buffer_bytes(&survey->visible);
    survey->focus.explanations = DT_ARRAY(survey->explanations, dt_explanation);
    survey->focus.explanation_count = DT_LENGTH(survey->explanations, dt_explanation);
}

bool dt_decide_focus(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    dt_bytes actor = request->fields.actor;
    if (!dt_needs_actor(request, problem) ||
        (dt_reports_pose(world, request) && !dt_has_room_for_actor(world, actor, problem))) {
        return false;
    }
    dt_pose space;
    const dt_pose *pose = dt_take_pose(world, request, actor, &space);
    if (!world->survey) {
        world->survey = dt_allocate(world, sizeof *world->survey);
    }
    dt_survey *survey = world->survey;
    if (!survey || world->broken) {
        return true;
    }
    survey->world = world;
    survey->request = request;
    survey->pose = pose;
    survey->attempt = dt_attempt_by(world, request, pose);
    survey->focus = (dt_focus){0};
    dt_unpack(&dt_profile_shape, world->settings.detection, world->scale, &survey->profile);
    dt_unpack_over(&dt_profile_shape, request->fields.profile, &survey->profile);
    dt_buffer *buffers[] = SURVEY_BUFFERS(survey);
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_buffer_clear(buffers[i]);
    }
    world->stats.focus_calls++;
    survey_scene(survey);
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_expect(world, !buffers[i]->failed);
    }
    result->focus = &survey->focus;
    return true;
}
