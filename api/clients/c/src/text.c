// The stream's JSON messages, and HTTP answers. Each is checked whole before any of it is applied.
#include "internal.h"

#include <stdlib.h>
#include <string.h>

static bool fits(const char *text, size_t capacity) {
    return !text || strlen(text) < capacity;
}

// For a text that fits. NULL leaves what is there.
static void keep_text(char *kept, const char *text) {
    if (text) {
        memcpy(kept, text, strlen(text) + 1);
    }
}

static bool is_entry(const cJSON *json) {
    dt_mirror_entry entry;
    return dt_mirror_read_entry(json, &entry);
}

static bool is_event(const cJSON *json) {
    dt_mirror_state state;
    if (dt_mirror_has_text(json, "type", "state")) {
        return dt_mirror_read_text(json, "object") && dt_mirror_read_state(json, &state);
    }
    if (dt_mirror_has_text(json, "type", "spawned")) {
        return is_entry(dt_mirror_member(json, "entry"));
    }
    return dt_mirror_read_text(json, "type") != NULL;
}

static bool is_list_of(const cJSON *list, bool (*is_item)(const cJSON *)) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        if (!is_item(item)) {
            return false;
        }
    }
    return cJSON_IsArray(list);
}

static bool is_message(const cJSON *json) {
    if (!dt_mirror_read_text(json, "type") ||
        !fits(dt_mirror_read_text(json, "cursor"), DT_MIRROR_CURSOR_BYTES) ||
        !fits(dt_mirror_read_text(json, "cursorPrefix"), DT_MIRROR_PREFIX_BYTES)) {
        return false;
    }
    if (dt_mirror_has_text(json, "type", "snapshot")) {
        return is_list_of(dt_mirror_member(json, "objects"), is_entry);
    }
    return !dt_mirror_has_text(json, "type", "events") ||
           is_list_of(dt_mirror_member(json, "events"), is_event);
}

static void take_hello(dt_mirror *mirror, const cJSON *hello) {
    mirror->is_in_step = true;
    mirror->clock = (dt_mirror_clock){.is_manual = dt_mirror_has_text(hello, "clock", "manual")};
    mirror->snapshot_mark = mirror->mark;
    mirror->cursor_prefix[0] = '\0';
    if (dt_mirror_read_integer(hello, "seq", &mirror->base_seq) &&
        dt_mirror_read_integer(hello, "at", &mirror->base_at)) {
        keep_text(mirror->cursor_prefix, dt_mirror_read_text(hello, "cursorPrefix"));
    }
    if (!cJSON_IsTrue(dt_mirror_member(hello, "resumed"))) {
        mirror->cursor[0] = '\0';
    }
}

static bool take_entry(dt_mirror *mirror, const cJSON *json, dt_mirror_cause cause) {
    char *text = mirror->callbacks.defined ? cJSON_PrintUnformatted(json) : NULL;
    dt_mirror_entry entry;
    bool is_taken = (text || !mirror->callbacks.defined) && dt_mirror_read_entry(json, &entry) &&
                    dt_mirror_define(mirror, &entry, text, cause);
    cJSON_free(text);
    return is_taken;
}

static bool take_page(dt_mirror *mirror, const cJSON *page) {
    const cJSON *entry = NULL;
    const cJSON *entries = dt_mirror_member(page, "objects");
    cJSON_ArrayForEach(entry, entries) {
        if (!take_entry(mirror, entry, DT_MIRROR_BY_SNAPSHOT)) {
            return false;
        }
    }
    if (!cJSON_IsTrue(dt_mirror_member(page, "last"))) {
        return true;
    }
    for (size_t i = mirror->index.count; i-- > 0;) {
        if (mirror->index.all[i]->delivered_at <= mirror->snapshot_mark) {
            dt_mirror_remove(mirror, mirror->index.all[i], DT_MIRROR_BY_SNAPSHOT);
        }
    }
    keep_text(mirror->cursor, dt_mirror_read_text(page, "cursor"));
    if (mirror->callbacks.snapshot) {
        mirror->callbacks.snapshot(mirror->callbacks.context);
    }
    return true;
}

static size_t length_of(const cJSON *json, const char *name) {
    return (size_t)cJSON_GetArraySize(dt_mirror_member(json, name));
}

// Fills `space` from `*used` on.
static dt_mirror_amounts read_amounts(const cJSON *list, const char *name_key,
                                      dt_mirror_amount *space, size_t *used) {
    dt_mirror_amounts amounts = {0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        dt_mirror_amount amount = {dt_mirror_read_text(item, name_key), 0};
        if (space && amount.name && dt_mirror_read_integer(item, "count", &amount.count)) {
            amounts.list = amounts.size++ ? amounts.list : &space[*used];
            space[(*used)++] = amount;
        }
    }
    return amounts;
}

static bool announce_event(dt_mirror *mirror, const cJSON *json, bool is_state) {
    size_t room = length_of(json, "items") + length_of(json, "cost") + length_of(json, "counts");
    dt_mirror_amount *space = room ? calloc(room, sizeof *space) : NULL;
    char *text = is_state ? NULL : cJSON_PrintUnformatted(json);
    if ((!text && !is_state) || (!space && room)) {
        cJSON_free(text);
        free(space);
        return false;
    }
    dt_mirror_event event = {
        .type = dt_mirror_read_text(json, "type"),
        .object = dt_mirror_read_text(json, "object"),
        .actor = dt_mirror_read_text(json, "actor"),
        .run = dt_mirror_read_text(json, "run"),
        .item = dt_mirror_read_text(json, "item"),
        .reason = dt_mirror_read_text(json, "reason"),
        .json = text,
        .blocker =
            dt_mirror_has_text(json, "type", "blocker") ? dt_mirror_read_text(json, "id") : NULL,
    };
    size_t used = 0;
    event.items = read_amounts(dt_mirror_member(json, "items"), "item", space, &used);
    event.cost = read_amounts(dt_mirror_member(json, "cost"), "tag", space, &used);
    event.counts = read_amounts(dt_mirror_member(json, "counts"), "tag", space, &used);
    dt_mirror_read_integer(json, "seq", &event.seq);
    dt_mirror_read_integer(json, "at", &event.at);
    mirror->callbacks.event(mirror->callbacks.context, &event);
    cJSON_free(text);
    free(space);
    return true;
}

static bool take_event(dt_mirror *mirror, const cJSON *json) {
    const char *id = dt_mirror_read_text(json, "object");
    dt_mirror_slot *slot = dt_mirror_index_by_id(&mirror->index, id);
    bool is_state = dt_mirror_has_text(json, "type", "state");
    dt_mirror_cause cause =
        dt_mirror_has_text(json, "cause", "view") ? DT_MIRROR_BY_VIEW : DT_MIRROR_BY_CHANGE;
    if (slot && is_state && dt_mirror_read_state(json, &slot->streamed)) {
        dt_mirror_show(mirror, slot, &slot->streamed);
    } else if (slot && dt_mirror_has_text(json, "type", "removed")) {
        dt_mirror_remove(mirror, slot, cause);
    } else if (slot && dt_mirror_has_text(json, "type", "moved")) {
        if (!dt_mirror_place(mirror, slot, json)) {
            return false;
        }
        dt_mirror_announce_move(mirror, slot);
        dt_mirror_announce_descendants(mirror, slot, 0);
    } else if (dt_mirror_has_text(json, "type", "spawned") &&
               !take_entry(mirror, dt_mirror_member(json, "entry"), cause)) {
        return false;
    }
    return !mirror->callbacks.event || announce_event(mirror, json, is_state);
}

static bool take_events(dt_mirror *mirror, const cJSON *message) {
    const cJSON *event = NULL;
    const cJSON *events = dt_mirror_member(message, "events");
    cJSON_ArrayForEach(event, events) {
        if (!take_event(mirror, event)) {
            return false;
        }
    }
    keep_text(mirror->cursor, dt_mirror_read_text(message, "cursor"));
    return true;
}

// Serials start again when an object or its world is made anew, so an object that was delivered
// since the request was sent is left to the stream.
static void take_answer(dt_mirror *mirror, const cJSON *answer, uint64_t mark) {
    const cJSON *object = dt_mirror_member(answer, "object");
    dt_mirror_slot *slot = dt_mirror_index_by_id(&mirror->index, dt_mirror_read_text(object, "id"));
    dt_mirror_state state;
    if (slot && slot->delivered_at <= mark && dt_mirror_read_state(object, &state)) {
        dt_mirror_show(mirror, slot, &state);
    }
}

static bool take_reply(dt_mirror *mirror, const cJSON *reply) {
    take_answer(mirror, reply, mirror->mark);
    if (!mirror->callbacks.reply) {
        return true;
    }
    char *text = cJSON_PrintUnformatted(reply);
    if (!text) {
        return false;
    }
    mirror->callbacks.reply(mirror->callbacks.context, dt_mirror_read_text(reply, "requestId"),
                            text);
    cJSON_free(text);
    return true;
}

static dt_mirror_result take_message(dt_mirror *mirror, const cJSON *json, double local_ms) {
    if (dt_mirror_has_text(json, "type", "hello")) {
        take_hello(mirror, json);
    }
    if (!mirror->is_in_step) {
        return DT_MIRROR_OUT_OF_STEP;
    }
    mirror->fed_at = local_ms;
    if (mirror->watcher && mirror->watcher->message(mirror->watcher, json, local_ms)) {
        return DT_MIRROR_OK;
    }
    int64_t now = 0;
    if (dt_mirror_read_integer(json, "now", &now)) {
        if (dt_mirror_has_text(json, "requestId", DT_MIRROR_TIME_REQUEST_ID)) {
            dt_mirror_clock_sample(&mirror->clock, (double)now, local_ms);
            return DT_MIRROR_OK;
        }
        dt_mirror_clock_observe(&mirror->clock, (double)now, local_ms);
    }
    bool had_memory = true;
    if (dt_mirror_has_text(json, "type", "snapshot")) {
        had_memory = take_page(mirror, json);
    } else if (dt_mirror_has_text(json, "type", "events")) {
        had_memory = take_events(mirror, json);
    } else if (dt_mirror_has_text(json, "type", "reply")) {
        had_memory = take_reply(mirror, json);
    }
    return had_memory ? DT_MIRROR_OK : DT_MIRROR_NO_MEMORY;
}

dt_mirror_result dt_mirror_feed_text(dt_mirror *mirror, const char *text, size_t size,
                                     double local_ms) {
    cJSON *json = dt_mirror_parse(text, size);
    dt_mirror_result result =
        is_message(json) ? take_message(mirror, json, local_ms) : DT_MIRROR_MALFORMED;
    cJSON_Delete(json);
    return dt_mirror_settle(mirror, result);
}

dt_mirror_result dt_mirror_apply_answer(dt_mirror *mirror, const char *text, size_t size,
                                        uint64_t mark) {
    cJSON *json = dt_mirror_parse(text, size);
    bool is_answer = cJSON_IsObject(json);
    const cJSON *result = NULL;
    const cJSON *results = dt_mirror_member(json, "results");
    take_answer(mirror, json, mark);
    cJSON_ArrayForEach(result, results) {
        take_answer(mirror, result, mark);
    }
    cJSON_Delete(json);
    return is_answer ? DT_MIRROR_OK : DT_MIRROR_MALFORMED;
}
