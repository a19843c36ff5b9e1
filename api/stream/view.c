#include "stream/view.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    // Views look at their poses together, so that the loop wakes no more often than this for them.
    LOOK_MS = 100,
    PATIENCE_MS = 1000,
    SURVEYED_PER_US = 8,
};

static dt_feed *feed_of(const dt_view *view) {
    return view->subscriber->channel->feed;
}

static void wake(void *owner) {
    dt_subscriber *subscriber = ((dt_view *)owner)->subscriber;
    if (subscriber->state == DT_SUBSCRIBER_WAITING) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_READY);
    }
}

static void look_later(dt_fanout *fanout, dt_view *view) {
    view->look_ms = (fanout->steady_ms / LOOK_MS + 1) * LOOK_MS;
    dt_list_append(&fanout->views, &view->look_link);
}

static dt_lens *create_lens(dt_feed *feed, const dt_filter *filter) {
    dt_lens *lens = malloc(sizeof *lens);
    if (lens) {
        dt_lens_init(lens, filter, feed->fanout->limits);
    }
    feed->wants_poses = true;
    return lens;
}

// The listener is made once, for a roster that may outlast a change of the filter.
bool dt_view_listen(dt_view *view, const dt_lens *lens) {
    dt_roster *roster = &view->roster;
    dt_listening listening = {view->subscriber->channel->selector, .wake = wake, .owner = view,
                              .has_view = true};
    if (!roster->listener) {
        roster->listener = dt_listener_create(&feed_of(view)->router, &listening);
    }
    return roster->listener && dt_roster_aim(roster, lens);
}

static dt_view *create(dt_subscriber *subscriber) {
    dt_feed *feed = subscriber->channel->feed;
    dt_view *view = calloc(1, sizeof *view);
    if (view) {
        view->sieve.choose = dt_view_choose;
        view->subscriber = subscriber;
        dt_list_append(&feed->views, &view->feed_link);
        look_later(feed->fanout, view);
    }
    return view;
}

bool dt_view_begin(dt_subscriber *subscriber, const dt_filter *filter) {
    dt_view *view = subscriber->view = create(subscriber);
    if (!view || !(view->lens = create_lens(feed_of(view), filter))) {
        return false;
    }
    view->needs_snapshot = view->needs_survey = view->name.is_given = true;
    view->snapshot_seq = INT64_MAX;
    return dt_view_listen(view, view->lens);
}

void dt_view_drop_target(dt_view *view) {
    dt_target_set *target = &view->target;
    dt_capture_destroy(target->capture);
    dt_capture_destroy(target->had);
    dt_survey_free(&target->survey);
    dt_survey_free(&target->had_survey);
    *target = (dt_target_set){0};
}

static void stop_waiting(dt_view *view) {
    if (view->is_waiting) {
        view->is_waiting = false;
        dt_list_remove(&feed_of(view)->waiting_views, &view->waiting_link);
    }
}

static void count_as(dt_view *view, size_t count) {
    feed_of(view)->fanout->stats.viewed_objects += (int64_t)count - (int64_t)view->counted;
    view->counted = count;
}

void dt_view_destroy(dt_view *view) {
    if (!view) {
        return;
    }
    dt_feed *feed = feed_of(view);
    dt_refit *refit = view->refit;
    stop_waiting(view);
    count_as(view, 0);
    dt_list_remove(&feed->views, &view->feed_link);
    dt_list_remove(&feed->fanout->views, &view->look_link);
    dt_view_drop_target(view);
    dt_roster_free(&view->roster);
    dt_buffer_free(&view->verdicts);
    dt_buffer_free(&view->relatives);
    if (view->next_channel) {
        dt_channel_release(view->next_channel);
    }
    view->subscriber->view = NULL;
    free(view->lens);
    free(view->next_lens);
    free(view);
    if (refit) {
        refit->end(refit, false);
    }
}

const dt_marks *dt_view_marks(const dt_view *view) {
    static const dt_marks none;
    return view->lens ? dt_listener_marks(view->roster.listener) : &none;
}

int64_t dt_view_seq(const dt_view *view) {
    const dt_subscriber *subscriber = view->subscriber;
    int64_t head = feed_of(view)->history.head;
    return subscriber->state == DT_SUBSCRIBER_WAITING
               ? dt_marks_skip(dt_view_marks(view), subscriber->position.seq,
                               view->target.capture ? MIN(head, view->target.seq) : head)
               : subscriber->position.seq;
}

bool dt_view_covers(const dt_view *view, const dt_event *event) {
    return !view->lens || dt_roster_covers(&view->roster, event);
}

void dt_view_wait(dt_view *view) {
    if (!view->is_waiting) {
        view->is_waiting = true;
        dt_list_append(&feed_of(view)->waiting_views, &view->waiting_link);
    }
}

void dt_views_wake(dt_feed *feed) {
    while (feed->waiting_views.first) {
        dt_view *view = DT_CONTAINER(feed->waiting_views.first, dt_view, waiting_link);
        stop_waiting(view);
        wake(view);
    }
}

void dt_view_rename(dt_view *view) {
    view->name = view->lens ? dt_lens_name(view->lens, view->roster.shares) : (dt_view_name){0};
}

// Looking

static void look(dt_view *view) {
    const dt_feed *feed = feed_of(view);
    dt_subscriber *subscriber = view->subscriber;
    if (view->lens && !view->needs_survey && !feed->is_unsettled) {
        int64_t now = dt_feed_world_now(feed);
        view->needs_survey = dt_lens_follow(view->lens, feed->world, now) ||
                             dt_lens_restless(view->lens, feed->world, now) != view->restless;
    }
    if (subscriber->state == DT_SUBSCRIBER_PACED ||
        (subscriber->state == DT_SUBSCRIBER_WAITING && (view->needs_survey || view->refit))) {
        dt_subscriber_set_state(subscriber, DT_SUBSCRIBER_READY);
    }
}

int64_t dt_fanout_next_ms(const dt_fanout *fanout) {
    const dt_link *first = fanout->views.first;
    return first ? DT_CONTAINER(first, dt_view, look_link)->look_ms : DT_NEVER;
}

void dt_views_look(dt_fanout *fanout, int64_t work_us_max) {
    for (; dt_fanout_next_ms(fanout) <= fanout->steady_ms && fanout->work_us < work_us_max;
         fanout->work_us++) {
        dt_view *view = DT_CONTAINER(dt_list_pop(&fanout->views), dt_view, look_link);
        look_later(fanout, view);
        look(view);
    }
}

void dt_feed_look_again(dt_feed *feed) {
    dt_list *views = &feed->fanout->views;
    DT_LIST_EACH (link, &feed->views) {
        dt_view *view = DT_CONTAINER(link, dt_view, feed_link);
        view->look_ms = 0;
        dt_list_remove(views, &view->look_link);
        dt_list_insert(views, &view->look_link, views->first);
    }
}

// Surveys

static bool has_run(const void *context, const dt_run_view *run, dt_bytes object_tags) {
    const dt_view *view = context;
    const dt_subscriber *subscriber = view->subscriber;
    if (!view->needs_snapshot) {
        return false;
    }
    if (dt_bytes_equal(run->actor, view->lens->own_actor)) {
        return dt_selector_has_object(subscriber->channel->selector, run->object, object_tags);
    }
    const dt_object *object = subscriber->pager.sees_every_run
                                  ? dt_world_object(feed_of(view)->world, run->object)
                                  : NULL;
    return object && dt_survey_keeps(&view->target.survey, dt_object_handle(object));
}

static dt_capture *capture_view(dt_view *view, dt_lens *lens, const dt_selector *selector) {
    const dt_feed *feed = feed_of(view);
    dt_survey *survey = &view->target.survey;
    int64_t now = dt_feed_world_now(feed);
    dt_lens_follow(lens, feed->world, now);
    view->restless = dt_lens_restless(lens, feed->world, now);
    const dt_roster *held = !view->needs_snapshot && view->lens ? &view->roster : NULL;
    lens->objects_max =
        lens->is_server ? SIZE_MAX : dt_fanout_view_room(feed->fanout, view->counted);
    if (!dt_survey_take(survey, lens, selector, feed->world, now, held)) {
        return NULL;
    }
    count_as(view, survey->kept.size / sizeof(uint32_t));
    feed->fanout->stats.cut_views += survey->is_cut;
    dt_capture *capture = dt_world_capture_subset(
        feed->world, &(dt_subset){.has_run = has_run,
                                  .context = view,
                                  .objects = (const void *)survey->near.data,
                                  .object_count = survey->near.size / sizeof(dt_object *)});
    dt_buffer_free(&survey->near);
    return capture;
}

// For a filter with no view.
static dt_capture *capture_choice(const dt_view *view, const dt_selector *selector,
                                  dt_survey *survey) {
    const dt_world *world = feed_of(view)->world;
    dt_subset subset = dt_selector_subset(selector);
    subset.has_run = has_run;
    subset.context = view;
    dt_capture *capture = dt_selector_has_every_object(selector)
                              ? dt_world_capture(world)
                              : dt_world_capture_subset(world, &subset);
    survey->looks = capture ? dt_capture_object_count(capture) : 0;
    for (size_t i = 0; i < survey->looks; i++) {
        uint32_t handle = dt_capture_handle(capture, i);
        dt_buffer_add(&survey->kept, &handle, sizeof handle);
    }
    if (survey->kept.failed) {
        dt_capture_destroy(capture);
        return NULL;
    }
    return capture;
}

bool dt_view_aim(dt_view *view, bool is_for_refit) {
    dt_feed *feed = feed_of(view);
    dt_target_set *target = &view->target;
    const dt_selector *present = view->subscriber->channel->selector;
    const dt_selector *selector = is_for_refit ? view->next_channel->selector : present;
    dt_lens *lens = is_for_refit ? view->next_lens : view->lens;
    view->needs_survey = false;
    if (is_for_refit || view->needs_snapshot) {
        view->patience_ends_ms = 0;
    }
    target->seq = dt_world_cursor(feed->world).number;
    target->at = dt_world_now(feed->world);
    target->is_for_refit = is_for_refit;
    target->capture =
        lens ? capture_view(view, lens, selector) : capture_choice(view, selector, &target->survey);
    if (!view->lens) {
        target->had = capture_choice(view, present, &target->had_survey);
    }
    size_t looks = target->survey.looks + target->had_survey.looks;
    dt_account account = dt_subscriber_account(view->subscriber);
    dt_account_charge(&account, looks / DT_CAPTURES_PER_ENTRY, 0);
    feed->fanout->stats.looks += (int64_t)looks;
    feed->fanout->work_us += (int64_t)looks / SURVEYED_PER_US;
    return target->capture && (view->lens || target->had);
}

// Changing the filter

// It leaves its ring for a channel of the same events on which each goes alone.
static bool go_alone(dt_subscriber *subscriber) {
    dt_selector *selector = dt_selector_copy(subscriber->channel->selector);
    if (selector) {
        selector->is_alone = true;
    }
    dt_channel *channel = dt_channel_hold(subscriber->channel->feed, selector);
    dt_view *view = channel ? create(subscriber) : NULL;
    if (!view) {
        if (channel) {
            dt_channel_release(channel);
        }
        return false;
    }
    dt_subscriber_state state = subscriber->state;
    dt_subscriber_move(subscriber, channel);
    subscriber->view = view;
    dt_subscriber_set_state(subscriber, state);
    return true;
}

bool dt_subscriber_refit(dt_subscriber *subscriber, const dt_world *world, const dt_filter *filter,
                         dt_refit *refit) {
    dt_feed *feed = subscriber->channel->feed;
    dt_filter typed = *filter;
    typed.types = subscriber->channel->selector->types;
    feed->world = world;
    bool has_view = filter->viewpoint.within > 0;
    dt_channel *channel = dt_channel_hold(feed, dt_selector_create(&typed, subscriber->is_binary));
    dt_lens *lens = channel && has_view ? create_lens(feed, filter) : NULL;
    if (!channel || (has_view && !lens) || (!subscriber->view && !go_alone(subscriber))) {
        if (channel) {
            dt_channel_release(channel);
        }
        free(lens);
        return false;
    }
    dt_view *view = subscriber->view;
    if (lens && view->lens) {
        dt_lens_inherit(lens, view->lens);
    }
    view->refit = refit;
    view->next_channel = channel;
    view->next_lens = lens;
    wake(view);
    return true;
}

bool dt_view_finish_refit(dt_view *view) {
    dt_subscriber *subscriber = view->subscriber;
    dt_channel *channel = view->next_channel;
    view->refit = NULL;
    view->next_channel = NULL;
    free(view->lens);
    view->lens = view->next_lens;
    view->next_lens = NULL;
    if (!view->lens) {
        dt_view_destroy(view);
    }
    return dt_subscriber_move(subscriber, channel);
}

bool dt_view_has_center(dt_view *view, dt_lens *lens) {
    const dt_feed *feed = feed_of(view);
    int64_t steady_ms = feed->fanout->steady_ms;
    if (!lens || lens->has_anchor || dt_lens_follow(lens, feed->world, dt_feed_world_now(feed))) {
        return true;
    }
    if (!view->patience_ends_ms) {
        view->patience_ends_ms = steady_ms + PATIENCE_MS - LOOK_MS;
    }
    return steady_ms >= view->patience_ends_ms;
}
