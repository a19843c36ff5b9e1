#include "core/ranking.h"

#include "scene/vector.h"

// So that a point exactly on the cone's edge is inside, whatever the rounding.
#define EDGE_MARGIN 1e-12

enum { TRACES_PER_CALL = 2 };

bool dt_ranker_must_gather(const dt_ranker *ranker) {
    return !ranker->state->has_gathered ||
           ranker->now - ranker->state->gathered_at >= ranker->profile.gather_ms;
}

void dt_ranker_begin_gather(dt_ranker *ranker) {
    ranker->cosine_min =
        cos(ranker->profile.cone_degrees / 2 / DT_DEGREES_PER_RADIAN) - EDGE_MARGIN;
}

static bool was_visible(const dt_focus_state *state, dt_target target) {
    for (size_t i = 0; i < state->candidate_count; i++) {
        if (state->candidates[i].hash == target.hash &&
            state->candidates[i].handle == target.handle) {
            return true;
        }
    }
    return false;
}

static bool is_near(const dt_ranker *ranker, const dt_contender *at) {
    if (at->marker_range <= 0) {
        return at->distance <= ranker->profile.radius;
    }
    return at->distance <= at->marker_range ||
           (at->distance <= at->marker_range * DT_MARKER_SLACK &&
            was_visible(ranker->state, at->target));
}

dt_verdict dt_ranker_locate(const dt_ranker *ranker, dt_contender *at) {
    const dt_profile *profile = &ranker->profile;
    dt_vector toward = dt_subtract(at->position, ranker->pose->eye);
    at->distance = dt_length(toward);
    at->cosine = dt_cosine(ranker->pose->facing, toward);
    at->is_weighted = profile->ranking == DT_RANKING_WEIGHTED;
    at->score = profile->view_weight * at->cosine -
                profile->distance_weight * at->distance / ranker->units_per_meter + at->bias;
    if (!is_near(ranker, at)) {
        return DT_VERDICT_OUT_OF_RADIUS;
    }
    return at->cosine >= ranker->cosine_min ? DT_VERDICT_OUTRANKED : DT_VERDICT_OUT_OF_CONE;
}

// Shell's sort. qsort may allocate, which a game's frame should not.
static void sort(dt_contender *all, size_t count,
                 int (*compare)(const dt_contender *, const dt_contender *)) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 16 ? 1 : (5 * gap - 1) / 11;
        for (size_t i = gap; i < count; i++) {
            dt_contender moved = all[i];
            size_t place = i;
            for (; place >= gap && compare(&moved, &all[place - gap]) < 0; place -= gap) {
                all[place] = all[place - gap];
            }
            all[place] = moved;
        }
    }
}

// It links with libc alone, so that a client needs no other file of core.
static int by_distance(const dt_contender *a, const dt_contender *b) {
    int order = (a->distance > b->distance) - (a->distance < b->distance);
    size_t shared = a->id.size < b->id.size ? a->id.size : b->id.size;
    order = order ? order : memcmp(a->id.data, b->id.data, shared);
    order = order ? order : (a->id.size > shared) - (b->id.size > shared);
    return order ? order : a->target.point - b->target.point;
}

void dt_ranker_keep_nearest(dt_ranker *ranker, dt_contender *all, size_t count) {
    dt_focus_state *state = ranker->state;
    sort(all, count, by_distance);
    size_t most = (size_t)ranker->profile.max_candidates;
    state->candidate_count = count < most ? count : most;
    for (size_t i = 0; i < state->candidate_count; i++) {
        state->candidates[i] = all[i].target;
    }
    state->has_gathered = true;
    state->gathered_at = ranker->now;
}

static bool is_same(dt_target a, dt_target b) {
    return a.hash == b.hash && a.handle == b.handle && a.point == b.point;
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

static int by_rank(const dt_contender *a, const dt_contender *b) {
    int order = by_standing(a, b);
    order = order ? order : (aim_of(a) < aim_of(b)) - (aim_of(a) > aim_of(b));
    return order ? order : by_distance(a, b);
}

// The point's own sighting, or else the place for one, which may be the oldest.
static dt_sighting *sighting_for(dt_focus_state *state, dt_target target, bool *is_known) {
    dt_sighting *oldest = state->sightings;
    for (size_t i = 0; i < state->sighting_count; i++) {
        if ((*is_known = is_same(state->sightings[i].of, target))) {
            return &state->sightings[i];
        }
        oldest = state->sightings[i].at < oldest->at ? &state->sightings[i] : oldest;
    }
    return state->sighting_count < DT_SIGHTINGS_MAX ? &state->sightings[state->sighting_count]
                                                    : oldest;
}

// While traces are pending, what was found blocked stays so however old the verdict is. Otherwise
// a caller slower than gatherMs would trace the same two for ever.
static dt_sight look_at(dt_ranker *ranker, const dt_contender *at, bool is_focus) {
    dt_focus_state *state = ranker->state;
    int64_t now = ranker->now;
    if (at->sight) {
        return at->sight;
    }
    bool is_known = false;
    dt_sighting *sighting = sighting_for(state, at->target, &is_known);
    if (!is_known || (now - sighting->at >= ranker->profile.gather_ms &&
                      !(state->is_sweeping && !is_focus && !sighting->is_clear &&
                        sighting->at >= state->sweep_start))) {
        if (ranker->traces == TRACES_PER_CALL) {
            return DT_SIGHT_UNKNOWN;
        }
        ranker->traces++;
        state->sighting_count += sighting == state->sightings + state->sighting_count;
        *sighting = (dt_sighting){at->target, now, ranker->can_see(ranker, at)};
    }
    return sighting->is_clear ? DT_SIGHT_CLEAR : DT_SIGHT_BLOCKED;
}

// The best point in sight, looking no further than the focus if that is in sight itself.
static dt_contender *find_challenger(dt_ranker *ranker, dt_contender *all, size_t count,
                                     const dt_contender *current, bool current_is_clear) {
    for (size_t i = 0; i < count; i++) {
        if (&all[i] == current) {
            if (current_is_clear) {
                break;
            }
            continue;
        }
        dt_sight seen = look_at(ranker, &all[i], false);
        if (seen == DT_SIGHT_CLEAR) {
            return &all[i];
        }
        all[i].verdict =
            seen == DT_SIGHT_BLOCKED ? DT_VERDICT_NO_LINE_OF_SIGHT : DT_VERDICT_PENDING;
        if (seen == DT_SIGHT_UNKNOWN) {
            ranker->pending = true;
            break;
        }
    }
    return NULL;
}

// With no facing every aim is equal, and the lead is then in metres.
static bool has_earned_focus(const dt_ranker *ranker, const dt_contender *challenger,
                             const dt_contender *current) {
    double lead = aim_of(challenger) - aim_of(current);
    if (!current->is_weighted && !DT_GIVEN(ranker->pose, DT_POSE_FACING)) {
        lead = (current->distance - challenger->distance) / ranker->units_per_meter;
    }
    return lead >= ranker->profile.switch_margin &&
           ranker->now - ranker->state->focused_at >= ranker->profile.min_hold_ms;
}

static dt_contender *choose(dt_ranker *ranker, dt_contender *all, size_t count) {
    dt_focus_state *state = ranker->state;
    int64_t now = ranker->now;
    dt_contender *current = NULL;
    for (size_t i = 0; state->has_focus && i < count; i++) {
        dt_contender *at = &all[i];
        current = is_same(at->target, state->focus) ? at : current;
    }
    bool is_clear = current && look_at(ranker, current, true) == DT_SIGHT_CLEAR;
    if (current && !is_clear) {
        state->lost_sight_at = state->has_lost_sight ? state->lost_sight_at : now;
        current->verdict = DT_VERDICT_NO_LINE_OF_SIGHT;
    }
    state->has_lost_sight = current && !is_clear;
    dt_contender *challenger = find_challenger(ranker, all, count, current, is_clear);
    if (!current || (!is_clear && now - state->lost_sight_at >= ranker->profile.los_grace_ms)) {
        return challenger;
    }
    if (challenger && (by_standing(challenger, current) < 0 ||
                       (is_clear && has_earned_focus(ranker, challenger, current)))) {
        return challenger;
    }
    if (challenger) {
        challenger->verdict = DT_VERDICT_HELD_BACK;
    }
    return current;
}

dt_contender *dt_ranker_choose(dt_ranker *ranker, dt_contender *all, size_t count) {
    dt_focus_state *state = ranker->state;
    sort(all, count, by_rank);
    dt_contender *focus = choose(ranker, all, count);
    ranker->has_changed =
        focus ? !state->has_focus || !is_same(state->focus, focus->target) : state->has_focus;
    if (ranker->has_changed) {
        state->focused_at = ranker->now;
        state->has_lost_sight = false;
    }
    if ((state->has_focus = focus != NULL)) {
        state->focus = focus->target;
        focus->verdict = DT_VERDICT_FOCUS;
    }
    state->sweep_start = state->is_sweeping ? state->sweep_start : ranker->now;
    state->is_sweeping = ranker->pending;
    return focus;
}
