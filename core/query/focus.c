// The focus, after the gather: each candidate's points, judged as a press would be, go to the
// ranking.
#include "query/focus.h"

#include "query/vicinity.h"
#include "scene/vector.h"

static dt_explanation explanation_of(const dt_contender *at, dt_verdict verdict, bool ranked) {
    return (dt_explanation){.object = at->id,
                            .point = dt_point_of(at),
                            .distance = at->distance,
                            .angle_degrees = dt_degrees(at->cosine),
                            .score = at->score,
                            .ranked = ranked,
                            .reason = at->reason,
                            .verdict = verdict};
}

// What the actor is in the middle of using counts as usable, so that the focus stays on it.
static bool judge_best_command(const dt_focus_call *call, dt_contender *at) {
    const dt_design *design = dt_design_of(at->object);
    const dt_run *run = call->attempt.run;
    bool is_in_use = run && run->object == at->object;
    bool found = false;
    for (size_t i = 0; i < design->command_count; i++) {
        dt_offer offer;
        if (!dt_offer_at(call, at, &design->commands[i], true, &offer)) {
            continue;
        }
        bool usable = !offer.reason || (is_in_use && offer.reason == DT_REASON_ACTOR_BUSY);
        if (!found || usable > at->usable ||
            (usable == at->usable && offer.params->priority > at->priority)) {
            at->usable = usable;
            at->priority = offer.params->priority;
            at->reason = offer.reason;
        }
        found = true;
    }
    return found;
}

static dt_sight known_sight(const dt_focus_call *call, const dt_object *object) {
    if (!dt_design_of(object)->fields.line_of_sight) {
        return DT_SIGHT_CLEAR;
    }
    bool is_blocked = dt_items_contain(call->request->fields.blocked, dt_spec_id(object->spec));
    return is_blocked ? DT_SIGHT_BLOCKED : DT_SIGHT_UNKNOWN;
}

static void enter_points(dt_focus_call *call, const dt_object *object) {
    const dt_sight sight = known_sight(call, object);
    const dt_design *design = dt_design_of(object);
    dt_contender loser = {.verdict = DT_VERDICT_FOCUS};
    size_t before = call->space->contenders.size;
    for (int32_t point = object->spec->has_position ? -1 : 0; point < (int32_t)design->point_count;
         point++) {
        dt_contender at = dt_locate(call, object, point);
        at.sight = sight;
        if (!judge_best_command(call, &at)) {
            at.verdict = DT_VERDICT_NO_COMMAND;
        } else if (at.distance > design->fields.range) {
            at.verdict = DT_VERDICT_OUT_OF_RANGE;
        } else {
            at.verdict = DT_VERDICT_OUTRANKED;
            dt_buffer_add(&call->space->contenders, &at, sizeof at);
        }
        if (!loser.object || at.verdict < loser.verdict ||
            (at.verdict == loser.verdict && at.distance < loser.distance)) {
            loser = at;
        }
    }
    if (call->space->contenders.size == before && loser.object) {
        dt_explain(call, explanation_of(&loser, loser.verdict, false));
    }
}

static bool can_see(const dt_ranker *ranker, const dt_contender *at) {
    const dt_focus_call *call = (const dt_focus_call *)ranker;
    return dt_is_in_sight(call->world, ranker->pose->eye, at->position, at->object,
                          ranker->profile.channel);
}

static const dt_contender *choose(dt_focus_call *call) {
    dt_ranker *ranker = &call->ranker;
    dt_focus *focus = &call->space->focus;
    for (size_t i = 0; i < ranker->state->candidate_count; i++) {
        dt_target target = ranker->state->candidates[i];
        const dt_object *object = dt_object_at(call->world, target.handle);
        if (object && object->node.hash == target.hash && !object->absence &&
            !dt_is_hidden(call->world, call->request, object)) {
            focus->candidates++;
            dt_items_add(&call->space->visible, dt_spec_id(object->spec));
            enter_points(call, object);
        }
    }
    dt_contender *all = DT_ARRAY(call->space->contenders, dt_contender);
    size_t count = DT_LENGTH(call->space->contenders, dt_contender);
    const dt_contender *chosen = dt_ranker_choose(ranker, all, count);
    if (chosen) {
        focus->object = chosen->id;
        focus->point = dt_point_of(chosen);
    }
    focus->pending = ranker->pending;
    focus->traces = ranker->traces;
    call->world->stats.focus_changes += ranker->has_changed;
    for (size_t i = 0; call->request->fields.explain && i < count; i++) {
        dt_explain(call, explanation_of(&all[i], all[i].verdict, true));
    }
    return chosen;
}

static dt_focus_state *state_of(dt_world *world, const dt_request *request) {
    dt_presence *presence = dt_actor_find(world, request->fields.actor)->presence;
    if (!presence->focus && !(presence->focus = dt_allocate(world, sizeof *presence->focus))) {
        return NULL;
    }
    dt_focus_state *state = presence->focus;
    uint64_t hash = dt_hash(request->fields.profile, dt_hash(world->settings.detection, 0));
    if (hash != state->profile_hash) {
        state->profile_hash = hash;
        state->has_gathered = false;
        state->sighting_count = 0;
    }
    return state;
}

static void begin(dt_focus_call *call, dt_world *world, const dt_request *request,
                  const dt_pose *pose) {
    dt_focus_space *space = &world->focus_space;
    dt_buffer *buffers[] = {DT_FOCUS_BUFFERS(space)};
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_buffer_clear(buffers[i]);
    }
    space->focus = (dt_focus){0};
    *call = (dt_focus_call){{.pose = pose,
                             .units_per_meter = world->settings.units_per_meter,
                             .now = dt_now(world),
                             .can_see = can_see},
                            world,
                            request,
                            dt_attempt_by(world, request, pose),
                            space};
    dt_unpack(&dt_profile_shape, world->settings.detection, world->scale, &call->ranker.profile);
    dt_unpack_over(&dt_profile_shape, request->fields.profile, &call->ranker.profile);
}

static const dt_focus *finish(dt_focus_call *call, const dt_contender *chosen) {
    dt_focus_space *space = call->space;
    dt_draw_surface(call, chosen);
    space->focus.valid_ms = dt_surface_valid_ms(call, chosen ? chosen->object : NULL);
    space->focus.visible = dt_buffer_bytes(&space->visible);
    space->focus.explanations = DT_ARRAY(space->explanations, dt_explanation);
    space->focus.explanation_count = DT_LENGTH(space->explanations, dt_explanation);
    dt_buffer *buffers[] = {DT_FOCUS_BUFFERS(space)};
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_expect(call->world, !buffers[i]->failed);
    }
    return &space->focus;
}

const dt_focus *dt_find_focus(dt_world *world, const dt_request *request, const dt_pose *pose) {
    dt_focus_call call;
    begin(&call, world, request, pose);
    world->stats.focus_calls++;
    const dt_contender *chosen = NULL;
    if (!pose) {
        call.space->focus.rejections[DT_VERDICT_NO_POSE]++;
    } else if ((call.ranker.state = state_of(world, request))) {
        dt_gather(&call);
        chosen = choose(&call);
    }
    return finish(&call, chosen);
}

// The known pose still decides a `side`.
const dt_focus *dt_find_surface(dt_world *world, const dt_request *request,
                                const dt_object *object) {
    const dt_design *design = dt_design_of(object);
    const dt_point *point = dt_design_point(design, request->fields.point);
    dt_focus_call call;
    begin(&call, world, request, dt_known_pose(world, dt_actor_find(world, request->fields.actor)));
    call.attempt.reacher = (dt_reacher){0};
    call.attempt.point = (dt_bytes){0};
    call.space->focus.object = dt_spec_id(object->spec);
    dt_contender at = {.object = object,
                       .target.point = point ? (int32_t)(point - design->points) : -1};
    return finish(&call, &at);
}
