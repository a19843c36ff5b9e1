// Which events a view's subscriber gets, and as what. Judging one keeps the roster in step.
#include "stream/view.h"

#include <stdlib.h>

typedef enum verdict { SKIP, SHOW, ENTER, LEAVE, FAILED } verdict;

typedef struct kept_verdict {
    int64_t seq;
    verdict verdict;
    unsigned arrivals; // A bit for each of the event's ancestors that comes into view with it.
} kept_verdict;

static const dt_selector *selector_of(const dt_view *view) {
    return view->subscriber->channel->selector;
}

static bool is_chosen(const dt_view *view, const dt_event *event) {
    return !event->object.size ||
           dt_selector_has_object(selector_of(view), event->object, event->object_tags);
}

static bool is_own(const dt_view *view, const dt_event *event) {
    return dt_audience_took_part(&(dt_audience){.actor = view->lens->own_actor}, event) &&
           is_chosen(view, event);
}

// A target that is waiting was taken after the event, and so has all that came of it.
static verdict leave_to_survey(dt_view *view, verdict meanwhile) {
    view->needs_survey |= !view->target.capture;
    return meanwhile;
}

static bool lacks_parent(const dt_view *view, const dt_place *place) {
    return place->parent.size && !dt_roster_find(&view->roster, place->parent);
}

static bool has_kin(const dt_view *view, const dt_event *event) {
    return dt_selector_has_kin(selector_of(view), event->kin);
}

// What comes and goes is told whatever types were chosen.
static verdict show_or(const dt_view *view, const dt_event *event, verdict otherwise) {
    return dt_selector_has_type(selector_of(view), event->type) ? SHOW : otherwise;
}

// The event cannot tell where a thing is just now, or what else it is in view for.
static bool has_survey(dt_view *view) {
    return view->target.capture || dt_view_aim(view, false);
}

static bool bring_ancestors(dt_view *view, const dt_event *event, unsigned *arrivals) {
    unsigned bit = 1;
    DT_EACH_ITEM (record, event->ancestors) {
        dt_event ancestor;
        if (!dt_event_decode(record, &ancestor)) {
            return false;
        }
        if (!dt_roster_find(&view->roster, ancestor.object)) {
            *arrivals |= bit;
            if (!dt_roster_add(&view->roster, ancestor.object, ancestor.handle, bit > 1)) {
                return false;
            }
        }
        bit <<= 1;
    }
    return true;
}

static verdict judge_stranger(dt_view *view, const dt_event *event, unsigned *arrivals) {
    dt_place place = dt_place_of(event);
    bool is_near = dt_lens_brings(view->lens, &place);
    bool is_wanted = is_chosen(view, event);
    if (!(is_wanted || has_kin(view, event)) ||
        !(is_near || dt_lens_may_bring_kin(view->lens, &place))) {
        return SKIP;
    }
    if (!is_near || !is_wanted || event->type != DT_EVENT_SPAWNED ||
        (lacks_parent(view, &place) && !event->ancestors.size) ||
        view->roster.list.count >= view->lens->objects_max) {
        return leave_to_survey(view, SKIP);
    }
    if (!place.is_there || has_kin(view, event)) {
        if (!has_survey(view)) {
            return FAILED;
        }
        if (!dt_survey_keeps(&view->target.survey, event->handle)) {
            return SKIP;
        }
    }
    if (!bring_ancestors(view, event, arrivals) ||
        !dt_roster_add(&view->roster, event->object, event->handle, place.parent.size)) {
        return FAILED;
    }
    return event->redefined ? ENTER : show_or(view, event, ENTER);
}

// Its parent may have been in view for its sake alone.
static verdict take_leave(dt_view *view, dt_seen *seen, verdict as) {
    bool had_parent = seen->has_parent;
    dt_roster_remove(&view->roster, seen);
    return had_parent ? leave_to_survey(view, as) : as;
}

// One that has gone far may stay for another's sake, or still be on its way. If not, where it went
// is not told. A parent then leaves with its children, at the survey.
static verdict judge_acquaintance(dt_view *view, dt_seen *seen, const dt_event *event,
                                  unsigned *arrivals) {
    dt_place place = dt_place_of(event);
    if (!dt_lens_keeps(view->lens, &place) || !is_chosen(view, event) || has_kin(view, event) ||
        event->ancestors.size || seen->has_parent != (place.parent.size > 0)) {
        if (!has_survey(view)) {
            return FAILED;
        }
        if (!dt_survey_keeps(&view->target.survey, seen->handle)) {
            return has_kin(view, event) ? SKIP : take_leave(view, seen, LEAVE);
        }
    }
    seen->has_parent = place.parent.size > 0;
    verdict found = show_or(view, event, SKIP);
    return found == SKIP || bring_ancestors(view, event, arrivals) ? found : FAILED;
}

static verdict judge(dt_view *view, const dt_event *event, unsigned *arrivals) {
    if (event->seq <= view->snapshot_seq) {
        return is_own(view, event) ? SHOW : SKIP;
    }
    if (DT_EVENTS_OF_PLACE >> event->type & 1) {
        dt_seen *seen = dt_roster_find(&view->roster, event->object);
        if (event->type == DT_EVENT_REMOVED) {
            return seen ? take_leave(view, seen, show_or(view, event, LEAVE)) : SKIP;
        }
        return seen ? judge_acquaintance(view, seen, event, arrivals)
                    : judge_stranger(view, event, arrivals);
    }
    if (dt_roster_covers(&view->roster, event)) {
        return SHOW;
    }
    return is_own(view, event) ? leave_to_survey(view, SHOW) : SKIP;
}

static int by_seq(const void *a, const void *b) {
    int64_t first = ((const kept_verdict *)a)->seq;
    int64_t second = ((const kept_verdict *)b)->seq;
    return (first > second) - (first < second);
}

static kept_verdict verdict_on(dt_view *view, const dt_event *event) {
    kept_verdict own = {event->seq};
    dt_buffer *verdicts = &view->verdicts;
    if (event->seq <= view->judged_seq) {
        const kept_verdict *kept =
            verdicts->size
                ? bsearch(&own, verdicts->data, verdicts->size / sizeof own, sizeof own, by_seq)
                : NULL;
        return kept ? *kept : own;
    }
    uint64_t shares = view->roster.shares;
    view->judged_seq = event->seq;
    if ((own.verdict = judge(view, event, &own.arrivals)) != SKIP) {
        dt_buffer_add(verdicts, &own, sizeof own);
    }
    if (view->roster.shares != shares) {
        dt_view_rename(view);
    }
    own.verdict = verdicts->failed ? FAILED : own.verdict;
    return own;
}

// Those who go are left to the survey. False if memory ran out.
static bool pick_relatives(dt_view *view, dt_event *event, unsigned arrivals) {
    dt_buffer *picked = &view->ancestors;
    dt_buffer_clear(picked);
    DT_EACH_ITEM (record, arrivals ? event->ancestors : (dt_bytes){0}) {
        if (arrivals & 1) {
            dt_items_add(picked, record);
        }
        arrivals >>= 1;
    }
    event->ancestors = dt_buffer_bytes(picked);
    event->former = (dt_bytes){0};
    event->has_picked_relatives = true;
    return !picked->failed;
}

dt_choice dt_view_choose(dt_sieve *sieve, dt_bytes record, dt_event *event) {
    dt_view *view = DT_CONTAINER(sieve, dt_view, sieve);
    const dt_selector *selector = selector_of(view);
    dt_bytes actor = view->subscriber->pager.actor;
    if (!view->lens) {
        return dt_selector_choose(selector, actor, record, event);
    }
    if (!dt_event_decode(record, event)) {
        return DT_CHOICE_DAMAGED;
    }
    if (!dt_selector_conceal(selector, actor, event)) {
        return DT_CHOICE_SKIP;
    }
    kept_verdict kept = verdict_on(view, event);
    verdict found = kept.verdict;
    if (found == FAILED || !pick_relatives(view, event, kept.arrivals)) {
        return DT_CHOICE_DAMAGED;
    }
    if (found == ENTER || found == LEAVE) {
        event->is_by_view = true;
        event->type = found == ENTER ? DT_EVENT_SPAWNED : DT_EVENT_REMOVED;
    }
    return found != SKIP && dt_selector_admits(selector, actor, event) ? DT_CHOICE_SHOW
                                                                       : DT_CHOICE_SKIP;
}
