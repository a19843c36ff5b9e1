// A focus's life, and how it follows its mirror.
#include "parts.h"

#include <math.h>
#include <stdlib.h>

static dt_local_focus *focus_of(dt_mirror_watcher *watcher) {
    return DT_CONTAINER(watcher, dt_local_focus, watcher);
}

// Its places are about to be freed.
static void let_go(dt_local_focus *focus, const dt_local_subject *subject) {
    if (focus->chosen && focus->chosen->subject == subject) {
        focus->chosen = NULL;
    }
    if (focus->doubted && focus->doubted->subject == subject) {
        focus->doubted = NULL;
    }
    if (focus->asking.subject == subject) {
        focus->asking.subject = NULL;
    }
}

bool dt_local_redescribe(dt_local_focus *focus, dt_local_subject *subject, const cJSON *entry) {
    let_go(focus, subject);
    focus->lacking_detail -= subject->lacks_detail;
    bool is_described = dt_local_describe(&focus->grid, subject, entry);
    focus->lacking_detail += subject->lacks_detail;
    dt_local_plot(focus, subject, focus->mirror->fed_at);
    return is_described;
}

static bool on_defined(dt_mirror_watcher *watcher, dt_mirror_slot *slot, const cJSON *entry) {
    dt_local_focus *focus = focus_of(watcher);
    dt_local_subject *subject = slot->watched;
    if (!subject) {
        if (!(subject = slot->watched = calloc(1, sizeof *subject))) {
            return false;
        }
        *subject = (dt_local_subject){.slot = slot, .number = ++focus->subjects_made};
    }
    return dt_local_redescribe(focus, subject, entry);
}

static void on_removed(dt_mirror_watcher *watcher, dt_mirror_slot *slot) {
    dt_local_focus *focus = focus_of(watcher);
    dt_local_subject *subject = slot->watched;
    if (!subject) {
        return;
    }
    for (size_t i = 0; i < focus->state.candidate_count; i++) {
        if (focus->state.candidates[i].hash == (uintptr_t)subject) {
            focus->state.candidates[i].hash = 0;
        }
    }
    let_go(focus, subject);
    focus->lacking_detail -= subject->lacks_detail;
    dt_local_forget_places(&focus->grid, subject);
    free(subject);
    slot->watched = NULL;
}

static void on_moved(dt_mirror_watcher *watcher, dt_mirror_slot *slot) {
    dt_local_focus *focus = focus_of(watcher);
    if (slot->watched) {
        dt_local_plot(focus, slot->watched, focus->mirror->fed_at);
    }
}

static bool on_message(dt_mirror_watcher *watcher, const cJSON *message, double local_ms) {
    dt_local_focus *focus = focus_of(watcher);
    bool is_hello = dt_mirror_has_text(message, "type", "hello");
    bool is_on_socket = focus->asking.topic > DT_LOCAL_SETTINGS;
    if (is_hello && is_on_socket) {
        focus->asking = (dt_local_asking){0};
    }
    // A snapshot may stand for a missed `world` event.
    focus->needs_settings |= dt_mirror_has_text(message, "type", "snapshot") &&
                             cJSON_IsTrue(dt_mirror_member(message, "last"));
    const cJSON *event = NULL;
    const cJSON *events = dt_mirror_member(message, "events");
    cJSON_ArrayForEach(event, events) {
        bool is_world = dt_mirror_has_text(event, "type", "world");
        focus->needs_settings |= is_world;
        focus->era += is_world || dt_mirror_has_text(event, "actor", focus->actor);
    }
    if (!is_on_socket || !dt_mirror_has_text(message, "requestId", DT_LOCAL_REQUEST_ID)) {
        return false;
    }
    dt_local_take_answer(focus, message, local_ms);
    return true;
}

dt_local_focus *dt_local_focus_create(dt_mirror *mirror, const char *actor,
                                      const char *profile_json) {
    if (mirror->watcher || mirror->index.count || !actor || !actor[0]) {
        return NULL;
    }
    size_t actor_size = strlen(actor) + 1;
    cJSON *profile = cJSON_Parse(profile_json ? profile_json : "{}");
    dt_local_focus *focus = cJSON_IsObject(profile) ? calloc(1, sizeof *focus + actor_size) : NULL;
    if (!focus) {
        cJSON_Delete(profile);
        return NULL;
    }
    focus->ranker.state = &focus->state;
    focus->watcher = (dt_mirror_watcher){on_defined, on_removed, on_moved, on_message};
    focus->mirror = mirror;
    focus->actor = memcpy(focus + 1, actor, actor_size);
    focus->own_profile = profile;
    focus->page = 1;
    focus->needs_settings = true;
    focus->quiet_until = -INFINITY;
    mirror->watcher = &focus->watcher;
    return focus;
}

void dt_local_focus_destroy(dt_local_focus *focus) {
    if (!focus) {
        return;
    }
    for (size_t i = 0; i < focus->mirror->index.count; i++) {
        on_removed(&focus->watcher, focus->mirror->index.all[i]);
    }
    focus->mirror->watcher = NULL;
    cJSON_Delete(focus->own_profile);
    cJSON_free(focus->surface);
    cJSON_free(focus->question);
    free(focus->grid.buckets);
    free(focus->contenders);
    free(focus);
}
