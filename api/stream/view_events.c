// Which events a view's subscriber gets, and as what. Judging one keeps the roster in step.
#include "stream/view.h"

#include <stdlib.h>

typedef enum verdict { SKIP, SHOW, ENTER, LEAVE, FAILED } verdict;

typedef struct kept_verdict {
    int64_t seq;
    verdict verdict;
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

static verdict judge_stranger(dt_view *view, const dt_event *event) {
    dt_place place = dt_place_of(event);
    bool has_entry = event->type == DT_EVENT_SPAWNED;
    if (!dt_lens_brings(view->lens, &place) || (has_entry && !is_chosen(view, event))) {
        return SKIP;
    }
    if (!has_entry || lacks_parent(view, &place) ||
        view->roster.list.count >= view->lens->objects_max) {
        return leave_to_survey(view, SKIP);
    }
    if (!dt_roster_add(&view->roster, event->object, event->handle)) {
        return FAILED;
    }
    return event->redefined ? ENTER : SHOW;
}

// One that has gone far may stay for another's sake, or still be on its way. If not, where it went
// is not told.
static verdict judge_acquaintance(dt_view *view, dt_seen *seen, const dt_event *event) {
    dt_place place = dt_place_of(event);
    if (dt_lens_keeps(view->lens, &place) && is_chosen(view, event)) {
        return lacks_parent(view, &place) ? leave_to_survey(view, SHOW) : SHOW;
    }
    if (!view->target.capture && !dt_view_aim(view, false)) {
        return FAILED;
    }
    if (dt_survey_keeps(&view->target.survey, seen->handle)) {
        return SHOW;
    }
    dt_roster_remove(&view->roster, seen);
    return LEAVE;
}

static verdict judge(dt_view *view, const dt_event *event) {
    if (event->seq <= view->snapshot_seq) {
        return is_own(view, event) ? SHOW : SKIP;
    }
    dt_seen *seen = event->object.size ? dt_roster_find(&view->roster, event->object) : NULL;
    if (event->type == DT_EVENT_REMOVED) {
        if (seen) {
            dt_roster_remove(&view->roster, seen);
        }
        return seen ? SHOW : SKIP;
    }
    if (DT_EVENTS_OF_PLACE >> event->type & 1) {
        return seen ? judge_acquaintance(view, seen, event) : judge_stranger(view, event);
    }
    if (seen || !event->object.size) {
        return SHOW;
    }
    return is_own(view, event) ? leave_to_survey(view, SHOW) : SKIP;
}

static int by_seq(const void *a, const void *b) {
    int64_t first = ((const kept_verdict *)a)->seq;
    int64_t second = ((const kept_verdict *)b)->seq;
    return (first > second) - (first < second);
}

static verdict verdict_on(dt_view *view, const dt_event *event) {
    kept_verdict own = {event->seq};
    dt_buffer *verdicts = &view->verdicts;
    if (event->seq <= view->judged_seq) {
        const kept_verdict *kept =
            verdicts->size
                ? bsearch(&own, verdicts->data, verdicts->size / sizeof own, sizeof own, by_seq)
                : NULL;
        return kept ? kept->verdict : SKIP;
    }
    uint64_t shares = view->roster.shares;
    view->judged_seq = event->seq;
    if ((own.verdict = judge(view, event)) != SKIP) {
        dt_buffer_add(verdicts, &own, sizeof own);
    }
    if (view->roster.shares != shares) {
        dt_view_rename(view);
    }
    return verdicts->failed ? FAILED : own.verdict;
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
    verdict found = dt_selector_conceal(selector, actor, event) ? verdict_on(view, event) : SKIP;
    if (found == FAILED) {
        return DT_CHOICE_DAMAGED;
    }
    if (found == ENTER || found == LEAVE) {
        event->is_by_view = true;
        event->type = found == ENTER ? DT_EVENT_SPAWNED : DT_EVENT_REMOVED;
    }
    return found != SKIP && dt_selector_admits(selector, actor, event) ? DT_CHOICE_SHOW
                                                                       : DT_CHOICE_SKIP;
}
