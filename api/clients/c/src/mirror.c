// The objects, and which callbacks a new state earns.
#include "internal.h"

#include <stdlib.h>

dt_mirror *dt_mirror_create(const dt_mirror_callbacks *callbacks) {
    dt_mirror *mirror = calloc(1, sizeof *mirror);
    if (mirror && callbacks) {
        mirror->callbacks = *callbacks;
    }
    return mirror;
}

void dt_mirror_destroy(dt_mirror *mirror) {
    if (mirror) {
        dt_mirror_index_free(&mirror->index);
        free(mirror);
    }
}

uint64_t dt_mirror_mark(const dt_mirror *mirror) {
    return mirror->mark;
}

const char *dt_mirror_cursor(const dt_mirror *mirror) {
    return mirror->cursor[0] ? mirror->cursor : NULL;
}

dt_mirror_object *dt_mirror_find(const dt_mirror *mirror, const char *id) {
    dt_mirror_slot *slot = dt_mirror_index_by_id(&mirror->index, id);
    return slot ? &slot->object : NULL;
}

size_t dt_mirror_count(const dt_mirror *mirror) {
    return mirror->index.count;
}

dt_mirror_object *dt_mirror_at(const dt_mirror *mirror, size_t index) {
    return index < mirror->index.count ? &mirror->index.all[index]->object : NULL;
}

static void announce(dt_mirror *mirror, dt_mirror_object *object, dt_mirror_state before,
                     bool is_first) {
    const dt_mirror_callbacks *calls = &mirror->callbacks;
    const dt_mirror_state *state = &object->state;
    bool is_restamped = state->phase != before.phase || state->phase_start != before.phase_start ||
                        state->phase_end != before.phase_end;
    if (calls->value && (is_first || state->value != before.value)) {
        calls->value(calls->context, object, before.value, is_first);
    }
    if (calls->phase && (is_first || is_restamped)) {
        calls->phase(calls->context, object, before.phase, is_first);
    }
}

void dt_mirror_show(dt_mirror *mirror, dt_mirror_slot *slot, const dt_mirror_state *state) {
    dt_mirror_state before = slot->object.state;
    if (state->serial > before.serial) {
        slot->object.state = *state;
        announce(mirror, &slot->object, before, false);
    }
}

bool dt_mirror_define(dt_mirror *mirror, const dt_mirror_entry *entry, const char *json,
                      dt_mirror_cause cause) {
    dt_mirror_slot *slot = dt_mirror_index_by_id(&mirror->index, entry->id);
    bool is_first = cause == DT_MIRROR_BY_SNAPSHOT || !slot;
    slot = slot ? slot : dt_mirror_index_add(&mirror->index, entry->id);
    if (!slot) {
        return false;
    }
    dt_mirror_index_set_handle(&mirror->index, slot, entry->handle);
    slot->object.kind = entry->kind;
    slot->object.positions = entry->positions;
    slot->object.cause = cause;
    slot->has_position = dt_mirror_member(entry->json, "position") != NULL;
    slot->streamed = entry->state;
    if (is_first) {
        slot->object.state = entry->state;
        slot->delivered_at = ++mirror->mark;
    }
    bool is_placed = dt_mirror_place(mirror, slot, entry->json);
    bool is_watched =
        !mirror->watcher || mirror->watcher->defined(mirror->watcher, slot, entry->json);
    if (mirror->callbacks.defined) {
        mirror->callbacks.defined(mirror->callbacks.context, &slot->object, json);
    }
    dt_mirror_announce_descendants(mirror, slot, 0);
    if (is_first) {
        announce(mirror, &slot->object, entry->state, true);
    } else {
        dt_mirror_show(mirror, slot, &entry->state);
    }
    return is_placed && is_watched;
}

void dt_mirror_remove(dt_mirror *mirror, dt_mirror_slot *slot, dt_mirror_cause cause) {
    slot->object.cause = cause;
    dt_mirror_index_take(&mirror->index, slot);
    if (mirror->watcher) {
        mirror->watcher->removed(mirror->watcher, slot);
    }
    if (mirror->callbacks.removed) {
        mirror->callbacks.removed(mirror->callbacks.context, &slot->object);
    }
    free(slot->placing);
    free(slot);
}

dt_mirror_result dt_mirror_settle(dt_mirror *mirror, dt_mirror_result result) {
    if (result != DT_MIRROR_OK) {
        mirror->is_in_step = false;
    }
    if (result == DT_MIRROR_NO_MEMORY) {
        mirror->cursor[0] = '\0';
    }
    return result;
}
