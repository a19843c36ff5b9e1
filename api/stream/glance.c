#include "api/glance.h"

#include "stream/parts.h"
#include "stream/survey.h"

#include <stdlib.h>
#include <sys/param.h>

struct dt_glance {
    dt_sieve sieve;
    dt_feed *feed;
    dt_selector *selector;
    dt_bytes actor; // A player's own.
    dt_lens lens;
    dt_survey survey;
    dt_roster roster;
    dt_view_name name;
    uint64_t restless;
    bool has_stray; // The events would leave the reader with an object that is not in view.
    dt_watch *watch;
};

static bool brings_or_takes(const dt_event *event) {
    return event->type == DT_EVENT_REMOVED ? !event->redefined
                                           : event->type == DT_EVENT_SPAWNED && !event->redefined;
}

// One that is in view now may have ended and begun again elsewhere.
static bool is_near(const dt_glance *glance, const dt_event *event) {
    dt_place place = dt_place_of(event);
    return dt_lens_brings(&glance->lens, &place) || dt_roster_covers(&glance->roster, event);
}

// What begins or ends is judged by where that was, and all else by what is in view.
static dt_choice choose(dt_sieve *sieve, dt_bytes record, dt_event *event) {
    const dt_glance *glance = DT_CONTAINER(sieve, dt_glance, sieve);
    dt_choice choice = dt_selector_choose(glance->selector, glance->actor, record, event);
    if (choice != DT_CHOICE_SHOW) {
        return choice;
    }
    bool is_in_view =
        brings_or_takes(event)
            ? is_near(glance, event)
            : dt_roster_covers(&glance->roster, event) ||
                  dt_audience_took_part(&(dt_audience){.actor = glance->lens.own_actor}, event);
    return is_in_view ? DT_CHOICE_SHOW : DT_CHOICE_SKIP;
}

static void wake(void *owner) {
    dt_glance *glance = owner;
    if (glance->watch) {
        dt_watch_end(glance->watch, 0);
    }
}

static bool listen(dt_glance *glance, const dt_filter *filter) {
    dt_roster *roster = &glance->roster;
    glance->selector = dt_selector_create(filter, false);
    dt_listening listening = {glance->selector, .wake = wake, .owner = glance, .has_view = true};
    roster->listener =
        glance->selector ? dt_listener_create(&glance->feed->router, &listening) : NULL;
    return roster->listener && dt_roster_aim(roster, &glance->lens);
}

dt_glance *dt_glance_take(dt_feed *feed, const dt_world *world, const dt_limits *limits,
                          const dt_filter *filter, dt_view_name known) {
    dt_glance *glance = calloc(1, sizeof *glance);
    if (!glance) {
        return NULL;
    }
    int64_t now = dt_world_now(world);
    dt_lens *lens = &glance->lens;
    dt_lens_init(lens, filter, limits);
    dt_lens_follow(lens, world, now);
    dt_lens_recall(lens, known);
    glance->sieve = (dt_sieve){choose, dt_world_cursor(world).number};
    glance->feed = feed;
    glance->actor = filter->audience.is_server ? (dt_bytes){0} : lens->own_actor;
    if (feed) {
        dt_feed_watch_rule(feed, world);
        glance->restless = dt_lens_restless(lens, world, now);
    }
    // A list and a poll choose among objects in different ways, so the name is of all in view.
    bool ok = dt_survey_take(&glance->survey, lens, NULL, world, now, NULL) &&
              (!feed || listen(glance, filter));
    const dt_object *const *objects = (const void *)glance->survey.near.data;
    uint64_t shares = 0;
    for (size_t i = 0; ok && i < glance->survey.near.size / sizeof(dt_object *); i++) {
        shares += dt_name_share(dt_object_id(objects[i]));
        ok = !feed || dt_roster_add(&glance->roster, dt_object_id(objects[i]), 0, false);
    }
    glance->name = dt_lens_name(lens, shares);
    if (!ok) {
        dt_glance_destroy(glance);
        return NULL;
    }
    return glance;
}

void dt_glance_destroy(dt_glance *glance) {
    if (glance) {
        dt_roster_free(&glance->roster);
        dt_survey_free(&glance->survey);
        free(glance->selector);
        free(glance);
    }
}

dt_view_name dt_glance_name(const dt_glance *glance) {
    return glance->name;
}

size_t dt_glance_cost(const dt_glance *glance) {
    return glance->survey.looks / DT_CAPTURES_PER_ENTRY + glance->roster.list.count / 2;
}

static int by_id(const void *a, const void *b) {
    return dt_bytes_compare(dt_object_id(*(const dt_object *const *)a),
                            dt_object_id(*(const dt_object *const *)b));
}

const dt_object *const *dt_glance_objects(dt_glance *glance, size_t *count) {
    dt_buffer *near = &glance->survey.near;
    if ((*count = near->size / sizeof(dt_object *))) {
        qsort(near->data, *count, sizeof(dt_object *), by_id);
    }
    return (const void *)near->data;
}

int64_t dt_glance_seq(const dt_glance *glance) {
    return glance->sieve.last_seq;
}

// Whether the event made an object begin or end in view, whatever the reader chose of those.
static bool read_change(const dt_glance *glance, int64_t seq, size_t *hint, dt_event *event) {
    dt_bytes record = dt_history_record(&glance->feed->history, seq, hint);
    return dt_event_peek(record, event) &&
           (event->type == DT_EVENT_SPAWNED || event->type == DT_EVENT_REMOVED ||
            (glance->lens.is_player && (DT_EVENTS_OF_SECRETS >> event->type & 1))) &&
           dt_event_decode(record, event) &&
           dt_selector_conceal(glance->selector, glance->actor, event) && brings_or_takes(event) &&
           is_near(glance, event);
}

// It looks ahead for the objects that were in view until they were removed. If one of those begins
// again, the two cancel out in the name, whether or not the reader had it.
dt_sieve *dt_glance_open(dt_glance *glance, int64_t seq) {
    const uint32_t not_in_view = UINT32_MAX;
    size_t hint = 0;
    dt_event event;
    for (; seq < glance->sieve.last_seq; seq++) {
        if (!read_change(glance, seq + 1, &hint, &event)) {
            continue;
        }
        const dt_seen *seen = dt_roster_find(&glance->roster, event.object);
        if (event.type == DT_EVENT_SPAWNED) {
            glance->has_stray |= seen && seen->handle == not_in_view;
        } else if (!seen && !dt_roster_add(&glance->roster, event.object, not_in_view, false)) {
            return NULL;
        }
    }
    return &glance->sieve;
}

int64_t dt_glance_skip(const dt_glance *glance, int64_t seq) {
    return dt_marks_skip(dt_listener_marks(glance->roster.listener), seq,
                         glance->feed->history.head);
}

bool dt_glance_may_wait(const dt_glance *glance) {
    return glance->lens.is_server || glance->survey.kept.size / sizeof(uint32_t) <=
                                         dt_fanout_view_room(glance->feed->fanout, 0);
}

void dt_glance_set_watch(dt_glance *glance, dt_watch *watch) {
    int64_t count = (int64_t)(glance->survey.kept.size / sizeof(uint32_t));
    glance->feed->fanout->stats.viewed_objects += watch ? count : -count;
    glance->watch = watch;
    if (watch) {
        // The reader is up to date, and a listener that was flooded meanwhile would hear no more.
        dt_listener_restart(glance->roster.listener);
    }
}

static dt_view_name follow_changes(const dt_glance *glance, int64_t from, int64_t to,
                                   dt_view_name name) {
    size_t hint = 0;
    dt_event event;
    for (int64_t seq = from; name.is_given && seq < to; seq++) {
        if (read_change(glance, seq + 1, &hint, &event)) {
            uint64_t share = dt_name_share(event.object);
            name = dt_name_plus(name, event.type == DT_EVENT_SPAWNED ? share : 0 - share);
        }
    }
    return name;
}

// A page that stops short is checked to the end too. Otherwise a view that changed and changed back
// would lose the events of that page in silence.
bool dt_glance_rename(const dt_glance *glance, int64_t from, int64_t to, dt_view_name *name) {
    int64_t last_seq = glance->sieve.last_seq;
    dt_view_name there = follow_changes(glance, from, MIN(to, last_seq), *name);
    bool is_same =
        !there.is_given ||
        dt_names_have_same_objects(follow_changes(glance, to, last_seq, there), glance->name);
    *name = to < last_seq ? there : glance->name;
    return is_same && !glance->has_stray;
}

bool dt_glance_is_stale(const dt_glance *glance) {
    const dt_world *world = glance->feed->world;
    int64_t now = dt_feed_world_now(glance->feed);
    dt_lens probe = glance->lens;
    return dt_lens_follow(&probe, world, now) ||
           dt_lens_restless(&probe, world, now) != glance->restless;
}
