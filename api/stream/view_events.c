// Which events a view's subscriber gets, and as what. Judging one keeps the roster in step.
#include "stream/view.h"

#include <stdlib.h>

// The most that the descendants who leave with a parent may add to its message, and each to that.
enum { DEPARTURES_BYTES_MAX = 8192, DEPARTURE_BYTES = 80 };

typedef enum verdict { SKIP, SHOW, ENTER, LEAVE, FAILED } verdict;

typedef struct kept_verdict {
    int64_t seq;
    verdict verdict;
    size_t start, end; // Of its relatives, in the view's buffer.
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

static bool bring_ancestors(dt_view *view, const dt_event *event) {
    bool has_parent = false;
    DT_EACH_ITEM (record, event->ancestors) {
        dt_event ancestor;
        if (!dt_event_decode(record, &ancestor)) {
            return false;
        }
        if (!dt_roster_find(&view->roster, ancestor.object)) {
            dt_items_add(&view->relatives, record);
            if (!dt_roster_add(&view->roster, ancestor.object, ancestor.handle, has_parent)) {
                return false;
            }
        }
        has_parent = true;
    }
    return true;
}

static verdict judge_stranger(dt_view *view, const dt_event *event) {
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
    if (!bring_ancestors(view, event) ||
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

// A family that is too large for one message stays where it was until the survey's difference.
static verdict leave_with_family(dt_view *view, dt_seen *seen, const dt_event *event) {
    const dt_bytes lists[] = {event->kin.ids,
                              selector_of(view)->is_player ? (dt_bytes){0} : event->kin.secret_ids};
    size_t count = dt_items_count(lists[0]) + dt_items_count(lists[1]);
    if (lists[0].size + lists[1].size + count * DEPARTURE_BYTES > DEPARTURES_BYTES_MAX) {
        return SKIP;
    }
    for (size_t i = 0; i < DT_COUNT(lists); i++) {
        DT_EACH_ITEM (id, lists[i]) {
            dt_seen *descendant = dt_roster_find(&view->roster, id);
            if (descendant) {
                dt_items_add(&view->relatives, id);
                dt_roster_remove(&view->roster, descendant);
            }
        }
    }
    return take_leave(view, seen, LEAVE);
}

// One that has gone far may stay for another's sake, or still be on its way. If not, where it went
// is not told.
static verdict judge_acquaintance(dt_view *view, dt_seen *seen, const dt_event *event) {
    dt_place place = dt_place_of(event);
    if (!dt_lens_keeps(view->lens, &place) || !is_chosen(view, event)) {
        if (!has_survey(view)) {
            return FAILED;
        }
        if (!dt_survey_keeps(&view->target.survey, seen->handle)) {
            return leave_with_family(view, seen, event);
        }
    }
    if (!place.is_there || place.span > 0 || has_kin(view, event) || seen->has_parent) {
        leave_to_survey(view, SHOW);
    }
    seen->has_parent = place.parent.size > 0;
    verdict found = show_or(view, event, SKIP);
    return found == SKIP || bring_ancestors(view, event) ? found : FAILED;
}

static verdict judge(dt_view *view, const dt_event *event) {
    if (event->seq <= view->snapshot_seq) {
        return is_own(view, event) ? SHOW : SKIP;
    }
    if (DT_EVENTS_OF_PLACE >> event->type & 1) {
        dt_seen *seen = dt_roster_find(&view->roster, event->object);
        if (event->type == DT_EVENT_REMOVED) {
            return seen ? take_leave(view, seen, show_or(view, event, LEAVE)) : SKIP;
        }
        return seen ? judge_acquaintance(view, seen, event) : judge_stranger(view, event);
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
    own.start = view->relatives.size;
    own.verdict = judge(view, event);
    own.end = view->relatives.size;
    if (own.verdict != SKIP) {
        dt_buffer_add(verdicts, &own, sizeof own);
    }
    if (view->roster.shares != shares) {
        dt_view_rename(view);
    }
    own.verdict = verdicts->failed || view->relatives.failed ? FAILED : own.verdict;
    return own;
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
    if (found == FAILED) {
        return DT_CHOICE_DAMAGED;
    }
    dt_bytes relatives = {0};
    if (kept.end > kept.start) {
        relatives = (dt_bytes){view->relatives.data + kept.start, kept.end - kept.start};
    }
    event->has_picked_relatives = true;
    event->ancestors = found == LEAVE ? (dt_bytes){0} : relatives;
    event->former = (dt_bytes){0};
    event->kin.ids = found == LEAVE ? relatives : (dt_bytes){0};
    if (found == ENTER || found == LEAVE) {
        event->is_by_view = true;
        event->type = found == ENTER ? DT_EVENT_SPAWNED : DT_EVENT_REMOVED;
    }
    return found != SKIP && dt_selector_admits(selector, actor, event) ? DT_CHOICE_SHOW
                                                                       : DT_CHOICE_SKIP;
}
