// What a focus asks the service, and what it makes of the answers.
#include "parts.h"

#include <math.h>

// The gap keeps a busy object from spending the player's rate.
enum { QUESTION_GAP_MS = 100, AFTER_FAILURE_MS = 1000, USUAL_RADIUS_METERS = 5 };

void dt_local_focus_turn_to(dt_local_focus *focus, int page) {
    focus->page = page > 1 ? page : 1;
    focus->era++;
}

static dt_local_asking about_surface(const dt_local_focus *focus, dt_local_place *place, int page) {
    dt_local_hearsay heard = {
        .is_known = true, .serial = place->subject->slot->object.state.serial, .era = focus->era};
    return (dt_local_asking){DT_LOCAL_SURFACE, place->subject, place, page, heard};
}

// They take turns, so that one which always fails holds up no other.
static dt_local_asking about_detail(dt_local_focus *focus) {
    const dt_mirror_index *index = &focus->mirror->index;
    for (;;) {
        dt_local_subject *subject = index->all[focus->detail_turn++ % index->count]->watched;
        if (subject && subject->lacks_detail) {
            return (dt_local_asking){.topic = DT_LOCAL_DETAIL, .subject = subject};
        }
    }
}

static dt_local_asking next_question(dt_local_focus *focus) {
    if (focus->needs_settings) {
        return (dt_local_asking){.topic = DT_LOCAL_SETTINGS};
    }
    if (!focus->mirror->is_in_step) {
        return (dt_local_asking){0};
    }
    if (focus->chosen && (!focus->surface || dt_local_is_outdated(focus, focus->chosen))) {
        return about_surface(focus, focus->chosen, focus->page);
    }
    if (focus->lacking_detail) {
        return about_detail(focus);
    }
    bool is_due = focus->doubted && dt_local_is_outdated(focus, focus->doubted);
    return is_due ? about_surface(focus, focus->doubted, 1) : (dt_local_asking){0};
}

// NULL if memory ran out.
static char *write_question(const dt_local_focus *focus, const dt_local_asking *asking) {
    const dt_local_place *place = asking->place;
    cJSON *json = cJSON_CreateObject();
    bool is_whole = cJSON_AddStringToObject(json, "op", place ? "surface" : "get") &&
                    cJSON_AddStringToObject(json, "requestId", DT_LOCAL_REQUEST_ID) &&
                    cJSON_AddStringToObject(json, "object", asking->subject->slot->id);
    if (is_whole && place) {
        is_whole = cJSON_AddStringToObject(json, "actor", focus->actor) &&
                   (!place->point || cJSON_AddStringToObject(json, "point", place->point)) &&
                   cJSON_AddNumberToObject(json, "page", asking->page);
    }
    char *text = is_whole ? cJSON_PrintUnformatted(json) : NULL;
    cJSON_Delete(json);
    return text;
}

dt_local_question dt_local_focus_question(dt_local_focus *focus, double local_ms,
                                          const char **text) {
    *text = NULL;
    if (focus->asking.topic || local_ms < focus->quiet_until) {
        return DT_LOCAL_ASK_NOTHING;
    }
    dt_local_asking asking = next_question(focus);
    if (asking.subject) {
        cJSON_free(focus->question);
        *text = focus->question = write_question(focus, &asking);
    }
    if (!*text && asking.topic != DT_LOCAL_SETTINGS) {
        return DT_LOCAL_ASK_NOTHING;
    }
    focus->asking = asking;
    focus->needs_settings = false;
    focus->quiet_until = local_ms + QUESTION_GAP_MS;
    return *text ? DT_LOCAL_ASK_SOCKET : DT_LOCAL_ASK_WORLD;
}

typedef struct layers {
    const cJSON *own, *world;
} layers;

static double tuned(layers from, const char *name, double usual, double most) {
    double value =
        dt_mirror_read_number(from.own, name, dt_mirror_read_number(from.world, name, usual));
    return fmin(fmax(value, 0), most);
}

static void take_settings(dt_local_focus *focus, const cJSON *settings) {
    layers from = {focus->own_profile, dt_mirror_member(settings, "detection")};
    const cJSON *ranks = dt_mirror_member(from.own, "ranking") ? from.own : from.world;
    double meter = focus->ranker.units_per_meter =
        dt_mirror_read_number(settings, "unitsPerMeter", 100);
    focus->ranker.profile = (dt_profile){
        .radius = tuned(from, "radius", USUAL_RADIUS_METERS * meter, DT_COORDINATE_MAX),
        .cone_degrees = tuned(from, "coneDegrees", 120, 360),
        .max_candidates = (int64_t)tuned(from, "maxCandidates", 16, DT_CANDIDATES_MAX),
        .gather_ms = (int64_t)tuned(from, "gatherMs", 100, INT32_MAX),
        .los_grace_ms = (int64_t)tuned(from, "losGraceMs", 150, INT32_MAX),
        .min_hold_ms = (int64_t)tuned(from, "minHoldMs", 150, INT32_MAX),
        .switch_margin = tuned(from, "switchMargin", 0.01, INFINITY),
        .ranking = dt_mirror_has_text(ranks, "ranking", "weighted") ? DT_RANKING_WEIGHTED : 0,
        .distance_weight = tuned(from, "distanceWeight", 0.05, INFINITY),
        .view_weight = tuned(from, "viewWeight", 1, INFINITY)};
    focus->state.has_gathered = false;
    if (focus->grid.radius == focus->ranker.profile.radius) {
        return;
    }
    focus->grid.radius = focus->ranker.profile.radius;
    focus->grid.levels = 0;
    for (size_t i = 0; i < focus->mirror->index.count; i++) {
        dt_local_subject *subject = focus->mirror->index.all[i]->watched;
        if (subject) {
            dt_local_grid_place(&focus->grid, subject);
        }
    }
}

// A point's surface also has the object's general commands, which do not rank there. What the actor
// is in the middle of using counts as usable, so that the focus stays on it.
static dt_local_hearsay read_standing(const dt_local_place *place, const cJSON *surface) {
    const cJSON *commands = dt_mirror_member(surface, "commands");
    const cJSON *best = commands ? commands->child : NULL;
    while (best && place->point && !dt_mirror_has_text(best, "point", place->point)) {
        best = best->next;
    }
    if (dt_mirror_read_number(surface, "page", 1) > 1 ||
        (!best && cJSON_IsTrue(dt_mirror_member(surface, "more")))) {
        return dt_local_standing(place);
    }
    bool is_in_use =
        dt_mirror_has_text(best, "reason", "actor_busy") &&
        dt_mirror_has_text(dt_mirror_member(surface, "run"), "object", place->subject->slot->id);
    double priority = fmin(fmax(dt_mirror_read_number(best, "priority", 0), INT32_MIN), INT32_MAX);
    return (dt_local_hearsay){.has_command = best != NULL,
                              .is_usable =
                                  is_in_use || cJSON_IsTrue(dt_mirror_member(best, "usable")),
                              .priority = (int64_t)priority};
}

static void take_surface(dt_local_focus *focus, const dt_local_asking *asked, const cJSON *surface,
                         double local_ms) {
    dt_local_hearsay standing = read_standing(asked->place, surface);
    dt_local_hearsay *heard = &asked->place->heard;
    *heard = asked->heard;
    heard->has_command = standing.has_command;
    heard->is_usable = standing.is_usable;
    heard->priority = standing.priority;
    heard->expires_at = local_ms + dt_mirror_read_number(surface, "validMs", INFINITY);
    if (asked->place == focus->chosen && asked->page == focus->page) {
        dt_local_set_surface(focus, cJSON_PrintUnformatted(surface));
    }
}

void dt_local_take_answer(dt_local_focus *focus, const cJSON *answer, double local_ms) {
    static const char *const members[] = {"", "settings", "object", "surface"};
    dt_local_asking asked = focus->asking;
    const cJSON *content = dt_mirror_member(answer, members[asked.topic]);
    focus->asking = (dt_local_asking){0};
    if (!content) {
        focus->needs_settings |= asked.topic == DT_LOCAL_SETTINGS;
        focus->quiet_until = local_ms + AFTER_FAILURE_MS;
    } else if (asked.topic == DT_LOCAL_SETTINGS) {
        take_settings(focus, content);
    } else if (asked.subject && asked.place) {
        take_surface(focus, &asked, content, local_ms);
    } else if (asked.subject) {
        // If memory runs out it still lacks its detail, and is asked about again.
        dt_local_redescribe(focus, asked.subject, content);
    }
}

void dt_local_focus_answer(dt_local_focus *focus, const char *text, size_t size, double local_ms) {
    cJSON *answer = text ? dt_mirror_parse(text, size) : NULL;
    dt_local_take_answer(focus, answer, local_ms);
    cJSON_Delete(answer);
}
