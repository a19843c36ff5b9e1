// One frame: the mirror's objects, as far as they are known to be usable, go to core's ranking.
#include "parts.h"

#include <stdlib.h>

enum { FIRST_CONTENDERS = 32 };

static dt_local_vector shown(dt_vector it) {
    return (dt_local_vector){it.x, it.y, it.z};
}

static void add_contender(dt_local_focus *focus, const dt_contender *at) {
    if (focus->contender_count == focus->contender_capacity) {
        size_t capacity = 2 * focus->contender_capacity + FIRST_CONTENDERS;
        dt_contender *grown = realloc(focus->contenders, capacity * sizeof *grown);
        if (!grown) {
            focus->is_incomplete = true;
            return;
        }
        focus->contenders = grown;
        focus->contender_capacity = capacity;
    }
    focus->contenders[focus->contender_count++] = *at;
}

static dt_contender locate(const dt_local_focus *focus, const dt_local_place *place) {
    const dt_local_subject *subject = place->subject;
    dt_contender at = {.object = place,
                       .target = {(uintptr_t)subject, subject->number, place->index},
                       .id = dt_string(subject->slot->id),
                       .position = {place->position.x, place->position.y, place->position.z},
                       .marker_range = subject->marker_range,
                       .bias = subject->focus_bias};
    at.verdict = dt_ranker_locate(&focus->ranker, &at);
    return at;
}

static void follow(dt_local_focus *focus, dt_local_subject *subject) {
    dt_local_follow(focus->mirror, subject, focus->world_now);
    if (focus->world_now >= subject->rests_at && !subject->has_arrived) {
        subject->has_arrived = true;
        subject->next_arrived = focus->arrived;
        focus->arrived = subject;
    }
}

static bool can_come_near(const dt_local_focus *focus, const dt_local_subject *subject) {
    double reach = dt_local_reach(&focus->grid, subject);
    for (size_t i = 0; i < subject->place_count; i++) {
        if (dt_mirror_distance(subject->places[i].position, shown(focus->ranker.pose->eye)) <=
            reach) {
            return true;
        }
    }
    return false;
}

static void consider(dt_local_focus *focus, dt_local_subject *subject) {
    if (subject->met_in == focus->gathers ||
        subject->slot->object.state.phase == DT_MIRROR_DISABLED) {
        return;
    }
    subject->met_in = focus->gathers;
    if (subject->rests_at > 0) {
        if (!can_come_near(focus, subject)) {
            return;
        }
        follow(focus, subject);
    }
    dt_contender best = {0};
    for (size_t i = 0; i < subject->place_count; i++) {
        dt_contender at = locate(focus, &subject->places[i]);
        if (at.verdict == DT_VERDICT_OUTRANKED && (!best.object || at.distance < best.distance)) {
            best = at;
        }
    }
    if (best.object) {
        add_contender(focus, &best);
    }
}

static void gather(dt_local_focus *focus) {
    dt_ranker *ranker = &focus->ranker;
    focus->gathers++;
    focus->contender_count = 0;
    dt_ranker_begin_gather(ranker);
    dt_local_grid_search(&focus->grid, shown(ranker->pose->eye), consider, focus);
    dt_ranker_keep_nearest(ranker, focus->contenders, focus->contender_count);
}

dt_local_hearsay dt_local_standing(const dt_local_place *place) {
    if (place->heard.is_known) {
        return place->heard;
    }
    const dt_mirror_object *object = &place->subject->slot->object;
    int32_t value = object->state.value;
    bool is_barred = (object->kind == DT_MIRROR_DOOR && dt_mirror_door_is_locked(value)) ||
                     (object->kind == DT_MIRROR_PICKUP && dt_mirror_pickup_is_taken(value));
    return (dt_local_hearsay){.has_command = place->is_listed,
                              .is_usable = place->is_listed && !is_barred &&
                                           object->state.phase == DT_MIRROR_IDLE,
                              .priority = place->priority};
}

bool dt_local_is_outdated(const dt_local_focus *focus, const dt_local_place *place) {
    const dt_local_hearsay *heard = &place->heard;
    return !heard->is_known || heard->serial != place->subject->slot->object.state.serial ||
           heard->era != focus->era || heard->expires_at <= focus->now;
}

// The one that has waited longest goes first, so that each gets its turn.
static void doubt(dt_local_focus *focus, dt_local_place *place) {
    const dt_local_place *rival = focus->doubted;
    if (!rival || (rival->heard.is_known &&
                   (!place->heard.is_known || place->heard.expires_at < rival->heard.expires_at))) {
        focus->doubted = place;
    }
}

// What a surface said stands until the next one comes, so that the prompt does not flicker. Only a
// rival whose state has changed is taken at face value again.
static void judge(dt_local_focus *focus, dt_local_place *place) {
    const dt_local_subject *subject = place->subject;
    dt_contender at = locate(focus, place);
    if (subject->is_touch || !(at.distance <= subject->range)) {
        return;
    }
    if (place->heard.has_command && place != focus->chosen &&
        place->heard.serial != subject->slot->object.state.serial) {
        place->heard.is_known = false;
    }
    dt_local_hearsay standing = dt_local_standing(place);
    at.usable = standing.is_usable;
    at.priority = standing.priority;
    at.sight = focus->can_see && subject->needs_sight ? DT_SIGHT_UNKNOWN : DT_SIGHT_CLEAR;
    if (standing.has_command) {
        add_contender(focus, &at);
    }
    if (!(standing.is_known ? standing.is_usable : standing.has_command) &&
        dt_local_is_outdated(focus, place)) {
        doubt(focus, place);
    }
}

static bool trace(const dt_ranker *ranker, const dt_contender *at) {
    const dt_local_focus *focus = (const dt_local_focus *)ranker;
    const dt_local_place *place = at->object;
    return focus->can_see(focus->context, shown(ranker->pose->eye), shown(at->position),
                          &place->subject->slot->object);
}

void dt_local_set_surface(dt_local_focus *focus, char *surface) {
    focus->surface_number += surface || focus->surface;
    cJSON_free(focus->surface);
    focus->surface = surface;
}

// Returns how many are visible.
static size_t look(dt_local_focus *focus) {
    if (dt_ranker_must_gather(&focus->ranker)) {
        gather(focus);
    }
    size_t count = 0;
    focus->contender_count = 0;
    focus->doubted = NULL;
    for (size_t i = 0; i < focus->state.candidate_count; i++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a removal clears it.
        dt_local_subject *subject = (dt_local_subject *)(uintptr_t)focus->state.candidates[i].hash;
        if (subject && !subject->is_carried &&
            subject->slot->object.state.phase != DT_MIRROR_DISABLED) {
            if (subject->rests_at > 0) {
                follow(focus, subject);
            }
            focus->visible[count++] = &subject->slot->object;
            for (size_t j = 0; j < subject->place_count; j++) {
                judge(focus, &subject->places[j]);
            }
        }
    }
    const dt_contender *chosen =
        dt_ranker_choose(&focus->ranker, focus->contenders, focus->contender_count);
    const dt_local_place *place = chosen ? chosen->object : NULL;
    focus->chosen = place ? &place->subject->places[place - place->subject->places] : NULL;
    if (focus->ranker.has_changed) {
        dt_local_set_surface(focus, NULL);
        focus->page = 1;
    }
    return count;
}

dt_local_sight dt_local_focus_find(dt_local_focus *focus, const dt_local_pose *pose,
                                   dt_local_can_see *can_see, void *context, double local_ms) {
    dt_pose from = {.eye = {pose->eye.x, pose->eye.y, pose->eye.z},
                    .facing = {pose->facing.x, pose->facing.y, pose->facing.z}};
    if (from.facing.x != 0 || from.facing.y != 0 || from.facing.z != 0) {
        DT_GIVE(&from, DT_POSE_FACING);
    }
    dt_ranker *ranker = &focus->ranker;
    ranker->pose = &from;
    ranker->now = (int64_t)local_ms;
    ranker->can_see = trace;
    ranker->traces = 0;
    ranker->pending = false;
    focus->now = local_ms;
    focus->world_now = dt_mirror_world_time(focus->mirror, local_ms);
    focus->can_see = can_see;
    focus->context = context;
    focus->is_incomplete = false;
    size_t count = focus->grid.radius > 0 ? look(focus) : 0;
    ranker->pose = NULL;
    for (; focus->arrived; focus->arrived = focus->arrived->next_arrived) {
        focus->arrived->has_arrived = false;
        dt_local_plot(focus, focus->arrived, local_ms);
    }
    const dt_local_place *chosen = focus->chosen;
    return (dt_local_sight){.object = chosen ? &chosen->subject->slot->object : NULL,
                            .point = chosen ? chosen->point : NULL,
                            .visible = focus->visible,
                            .visible_count = count,
                            .surface_json = focus->surface,
                            .surface_number = focus->surface_number,
                            .pending = ranker->pending,
                            .is_incomplete = focus->is_incomplete};
}
