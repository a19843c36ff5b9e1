// A view's turn: its snapshot, its events, and the differences that its surveys find.
#include "api/json.h"
#include "stream/view.h"

#include <sys/param.h>

enum { ENCODED_BYTES_PER_US = 256 };

static dt_feed *feed_of(const dt_view *view) {
    return view->subscriber->channel->feed;
}

static dt_stream_context context_of(const dt_view *view) {
    dt_stream_context context = dt_feed_context(feed_of(view));
    context.view_name = &view->name;
    return context;
}

static bool enrol(dt_view *view, const dt_capture *capture) {
    bool ok = dt_view_listen(view, view->lens);
    for (size_t i = 0; ok && i < dt_capture_object_count(capture); i++) {
        dt_entry entry;
        dt_capture_object(capture, i, &entry);
        ok = dt_roster_add(&view->roster, entry.id, entry.handle, entry.placing.parent.size);
    }
    return ok;
}

// Its cursor stays before any of its own events that it has yet to get.
static bool open_snapshot(dt_view *view) {
    dt_subscriber *subscriber = view->subscriber;
    dt_position *position = &subscriber->position;
    dt_capture *capture = view->target.capture;
    int64_t seq = view->target.seq;
    position->seq =
        view->lens->own_actor.size ? dt_marks_skip(dt_view_marks(view), position->seq, seq) : seq;
    position->told_seq = position->seq;
    dt_account account = dt_subscriber_account(subscriber);
    dt_account_charge(&account, (size_t)(seq - position->seq), 0);
    if (!enrol(view, capture)) {
        return false;
    }
    if (position->seq == seq) {
        dt_view_rename(view);
    }
    view->needs_snapshot = false;
    view->snapshot_seq = seq;
    view->target.capture = NULL;
    dt_view_drop_target(view);
    return dt_pager_open_own(&subscriber->pager, &feed_of(view)->snapshots, capture, position->seq);
}

// One turn's part of a difference.
typedef struct difference {
    dt_view *view;
    dt_buffer list;
    int64_t at;
    size_t looks;
    size_t count;
} difference;

static bool has_room(const difference *d) {
    return d->list.size < DT_TURN_BYTES && d->looks < DT_TURN_ITEMS && !d->list.failed;
}

static void add_change(difference *d, dt_bytes id, const dt_entry *entry) {
    size_t mark = dt_items_open(&d->list);
    dt_present_view_change(&d->list, d->at, id, entry,
                           d->view->subscriber->channel->selector->is_server);
    dt_bag_close(&d->list, mark);
    d->count++;
}

static bool is_shown(const dt_view *view, const dt_entry *entry) {
    return !entry->is_concealed || !view->subscriber->channel->selector->is_player;
}

// The roster is gone through by turning it round, so that there is no place in it to keep.
static void add_removals(difference *d) {
    dt_target_set *target = &d->view->target;
    dt_roster *roster = &d->view->roster;
    for (; target->removals_left && has_room(d); target->removals_left--, d->looks++) {
        if (target->had) {
            dt_entry entry;
            dt_capture_object(target->had, target->removals_left - 1, &entry);
            if (!dt_survey_keeps(&target->survey, entry.handle) && is_shown(d->view, &entry)) {
                add_change(d, entry.id, NULL);
            }
            continue;
        }
        dt_seen *seen = DT_CONTAINER(roster->list.first, dt_seen, link);
        if (dt_survey_keeps(&target->survey, seen->handle)) {
            dt_list_append(&roster->list, dt_list_pop(&roster->list));
        } else {
            add_change(d, dt_interest_name(&seen->interest), NULL);
            dt_roster_remove(roster, seen);
        }
    }
}

static void add_arrivals(difference *d, bool will_have_view) {
    dt_target_set *target = &d->view->target;
    dt_roster *roster = &d->view->roster;
    size_t count = dt_capture_object_count(target->capture);
    for (; target->arrivals_done < count && has_room(d); target->arrivals_done++, d->looks++) {
        if (dt_roster_find(roster, dt_capture_id(target->capture, target->arrivals_done))) {
            continue;
        }
        dt_entry entry;
        dt_capture_object(target->capture, target->arrivals_done, &entry);
        if (!is_shown(d->view, &entry)) {
            continue;
        }
        if (!dt_survey_keeps(&target->had_survey, entry.handle)) {
            add_change(d, entry.id, &entry);
        }
        d->list.failed |= will_have_view &&
                          !dt_roster_add(roster, entry.id, entry.handle, entry.placing.parent.size);
    }
}

static void add_difference(dt_view *view, dt_buffer *out, dt_view_turn *turn) {
    dt_subscriber *subscriber = view->subscriber;
    dt_target_set *target = &view->target;
    const dt_lens *lens = target->is_for_refit ? view->next_lens : view->lens;
    dt_stream_context context = context_of(view);
    difference d = {view, .at = target->at};
    if (!target->has_begun) {
        target->has_begun = true;
        target->removals_left =
            target->had ? dt_capture_object_count(target->had) : view->roster.list.count;
        d.list.failed = lens && !dt_view_listen(view, lens);
    }
    add_removals(&d);
    if (!target->removals_left) {
        add_arrivals(&d, lens != NULL);
    }
    bool is_whole =
        !target->removals_left && target->arrivals_done == dt_capture_object_count(target->capture);
    // Halfway, the client has what no filter chooses, and must not resume from there.
    dt_view_name halfway = {.is_given = true};
    dt_view_name whole = lens ? dt_lens_name(lens, view->roster.shares) : (dt_view_name){0};
    view->name = is_whole ? whole : halfway;
    context.view_name = &halfway;
    dt_messages_add_listed(out, &context, &subscriber->position, dt_buffer_bytes(&d.list),
                           &view->name);
    out->failed |= d.list.failed;
    dt_account account = dt_subscriber_account(subscriber);
    dt_account_charge(&account, d.count, d.list.size);
    dt_fanout *fanout = feed_of(view)->fanout;
    fanout->stats.looks += (int64_t)d.looks;
    fanout->work_us +=
        (int64_t)(d.looks / DT_CAPTURES_PER_ENTRY + d.list.size / ENCODED_BYTES_PER_US);
    dt_buffer_free(&d.list);
    if (!is_whole || out->failed) {
        return;
    }
    bool is_for_refit = target->is_for_refit;
    dt_view_drop_target(view);
    if (is_for_refit) {
        turn->ended_refit = view->refit;
        out->failed = !dt_view_finish_refit(view);
    }
}

static void add_events(dt_view *view) {
    dt_subscriber *subscriber = view->subscriber;
    dt_position *position = &subscriber->position;
    const dt_feed *feed = feed_of(view);
    int64_t head = feed->history.head;
    view->sieve.last_seq = view->target.capture ? MIN(head, view->target.seq) : head;
    dt_stretch stretch = {subscriber->channel->selector, subscriber->pager.actor,
                          .marks = dt_view_marks(view), .sieve = &view->sieve};
    dt_feed_encode(feed, &stretch, position, &view->name);
    if (position->seq >= view->judged_seq) {
        dt_buffer_free(&view->verdicts);
        dt_buffer_free(&view->relatives);
    }
    if (view->lens) {
        dt_listener_pass(view->roster.listener, position->seq);
    }
    if (position->seq >= view->snapshot_seq && !view->name.number) {
        dt_view_rename(view);
    }
}

static void add_refusals(dt_view *view, dt_buffer *out) {
    dt_subscriber *subscriber = view->subscriber;
    if (subscriber->refusals.size && !subscriber->position.is_mid_transaction) {
        dt_stream_context context = context_of(view);
        dt_messages_add_listed(out, &context, &subscriber->position,
                               dt_buffer_bytes(&subscriber->refusals), &view->name);
        dt_buffer_free(&subscriber->refusals);
    }
}

static bool take_survey(dt_view *view) {
    bool is_for_refit = view->refit && !view->needs_snapshot &&
                        view->subscriber->position.seq >= view->snapshot_seq &&
                        dt_view_has_center(view, view->next_lens);
    if (!is_for_refit &&
        !(view->needs_survey && (!view->needs_snapshot || dt_view_has_center(view, view->lens)))) {
        return true;
    }
    return dt_view_aim(view, is_for_refit);
}

static dt_view_turn wait_for_row(dt_view *view) {
    dt_view_wait(view);
    return (dt_view_turn){DT_SUBSCRIBER_WAITING};
}

dt_view_turn dt_view_serve(dt_view *view, dt_buffer *out) {
    dt_subscriber *subscriber = view->subscriber;
    const dt_target_set *target = &view->target;
    const dt_feed *feed = feed_of(view);
    int64_t head = feed->history.head;
    dt_view_turn turn = {DT_SUBSCRIBER_READY};
    if ((subscriber->pager.snapshot || target->capture || view->needs_survey || view->refit) &&
        dt_subscriber_is_overdrawn(subscriber)) {
        return (dt_view_turn){DT_SUBSCRIBER_PACED};
    }
    if (feed->is_unsettled) {
        return wait_for_row(view);
    }
    if (!subscriber->pager.snapshot && !target->capture && !take_survey(view)) {
        out->failed = true;
        return turn;
    }
    if (view->needs_snapshot && !target->capture) {
        return (dt_view_turn){DT_SUBSCRIBER_WAITING};
    }
    if (view->needs_snapshot && target->seq > head) {
        return wait_for_row(view);
    }
    if (view->needs_snapshot && !open_snapshot(view)) {
        out->failed = true;
        return turn;
    }
    if (subscriber->pager.snapshot) {
        dt_stream_context context = context_of(view);
        dt_subscriber_add_pages(subscriber, out, &context);
        return turn;
    }
    if (!target->has_begun) {
        add_events(view);
    }
    if (target->capture && subscriber->position.seq == target->seq && !out->failed) {
        add_difference(view, out, &turn);
        return turn;
    }
    if (subscriber->position.seq < head || (view->needs_survey && !target->capture)) {
        return turn;
    }
    add_refusals(view, out);
    return target->capture || !view->lens ? wait_for_row(view)
                                          : (dt_view_turn){DT_SUBSCRIBER_WAITING};
}
