#include "stream/selector.h"

#include "api/json.h"

#include <stdlib.h>

enum {
    STATE = 1 << DT_EVENT_STATE,
    SPAWNED = 1 << DT_EVENT_SPAWNED,
    REMOVED = 1 << DT_EVENT_REMOVED,
};

static int compare_ids(const void *a, const void *b) {
    return dt_bytes_compare(*(const dt_bytes *)a, *(const dt_bytes *)b);
}

static size_t place_set(dt_bytes *ids, char **space, dt_bytes list) {
    size_t count = 0;
    DT_EACH_ITEM (id, list) {
        ids[count++] = dt_bytes_place(space, id);
    }
    qsort(ids, count, sizeof *ids, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kept || !dt_bytes_equal(ids[kept - 1], ids[i])) {
            ids[kept++] = ids[i];
        }
    }
    return kept;
}

static uint32_t types_of(const dt_filter *filter, bool binary) {
    uint32_t types = filter->types ? filter->types : DT_EVENTS_STORED;
    if (binary && (types & STATE)) {
        types |= SPAWNED | REMOVED | 1 << DT_EVENT_MOVED;
    }
    return filter->audience.is_server ? types : types & DT_EVENTS_STORED;
}

dt_selector *dt_selector_create(const dt_filter *filter, bool binary) {
    size_t id_count = dt_items_count(filter->objects) + dt_items_count(filter->tags);
    dt_selector *selector = malloc(sizeof *selector + id_count * sizeof(dt_bytes) +
                                   filter->objects.size + filter->tags.size);
    if (!selector) {
        return NULL;
    }
    uint32_t types = types_of(filter, binary);
    *selector = (dt_selector){.is_server = filter->audience.is_server,
                              .is_player = filter->is_player,
                              .is_alone = filter->viewpoint.within > 0,
                              .types = types,
                              .binary = binary && (types & STATE)};
    char *space = (char *)(selector->ids + id_count);
    selector->object_count = place_set(selector->ids, &space, filter->objects);
    selector->tag_count = place_set(selector->ids + selector->object_count, &space, filter->tags);
    return selector;
}

dt_selector *dt_selector_copy(const dt_selector *selector) {
    size_t id_count = selector->object_count + selector->tag_count;
    size_t size = sizeof *selector + id_count * sizeof(dt_bytes);
    for (size_t i = 0; i < id_count; i++) {
        size += selector->ids[i].size;
    }
    dt_selector *copy = malloc(size);
    if (copy) {
        *copy = *selector;
        char *space = (char *)(copy->ids + id_count);
        for (size_t i = 0; i < id_count; i++) {
            copy->ids[i] = dt_bytes_place(&space, selector->ids[i]);
        }
    }
    return copy;
}

bool dt_selector_equal(const dt_selector *a, const dt_selector *b) {
    bool equal = a->types == b->types && a->binary == b->binary && a->is_server == b->is_server &&
                 a->is_player == b->is_player && a->is_alone == b->is_alone &&
                 a->object_count == b->object_count && a->tag_count == b->tag_count;
    for (size_t i = 0; equal && i < a->object_count + a->tag_count; i++) {
        equal = dt_bytes_equal(a->ids[i], b->ids[i]);
    }
    return equal;
}

uint64_t dt_selector_hash(const dt_selector *selector, uint64_t seed) {
    uint64_t hash = dt_hash((dt_bytes){0}, seed + selector->types);
    for (size_t i = 0; i < selector->object_count + selector->tag_count; i++) {
        hash = dt_hash(selector->ids[i], hash);
    }
    return hash;
}

static bool set_has(const dt_bytes *ids, size_t count, dt_bytes id) {
    return bsearch(&id, ids, count, sizeof *ids, compare_ids) != NULL;
}

dt_subset dt_selector_subset(const dt_selector *selector) {
    return (dt_subset){selector->ids, selector->object_count,
                       selector->ids + selector->object_count, selector->tag_count,
                       .is_for_player = selector->is_player};
}

bool dt_selector_has_object(const dt_selector *selector, dt_bytes id, dt_bytes tags) {
    if (dt_selector_has_every_object(selector) ||
        set_has(selector->ids, selector->object_count, id)) {
        return true;
    }
    DT_EACH_ITEM (tag, tags) {
        if (set_has(selector->ids + selector->object_count, selector->tag_count, tag)) {
            return true;
        }
    }
    return false;
}

static bool has_any(const dt_selector *selector, dt_bytes ids, dt_bytes tags) {
    DT_EACH_ITEM (id, selector->object_count ? ids : (dt_bytes){0}) {
        if (set_has(selector->ids, selector->object_count, id)) {
            return true;
        }
    }
    return ids.size && dt_selector_has_object(selector, (dt_bytes){0}, tags);
}

// Otherwise `tags=loot` would show a player which chests are worth opening.
bool dt_selector_has_kin(const dt_selector *selector, dt_kin kin) {
    return has_any(selector, kin.ids, kin.tags) ||
           (!selector->is_player && has_any(selector, kin.secret_ids, kin.secret_tags));
}

static bool has_subject(const dt_selector *selector, const dt_event *event) {
    return dt_selector_has_object(selector, event->object, event->object_tags) ||
           dt_selector_has_kin(selector, event->kin);
}

// Each is told of unless the reader has it for a reason of its own. A view has picked them itself.
static void present_relatives(const dt_selector *selector, const dt_event *about, dt_bytes records,
                              const dt_audience *audience, dt_buffer *out) {
    DT_EACH_ITEM (record, records) {
        dt_event event;
        out->failed |= !dt_event_decode(record, &event);
        event.at = about->at;
        event.is_by_view = true;
        if (about->has_picked_relatives ||
            ((about->is_by_view || dt_selector_has_type(selector, event.type)) &&
             !has_subject(selector, &event))) {
            dt_json_next(out);
            dt_present_event(out, &event, audience);
        }
    }
}

// A `state` has relatives only for those to whom it is a secret's coming or going.
void dt_selector_present(const dt_selector *selector, const dt_event *event,
                         const dt_audience *audience, dt_buffer *out) {
    if (event->ancestors.size && event->type != DT_EVENT_REMOVED && event->type != DT_EVENT_STATE) {
        present_relatives(selector, event, event->ancestors, audience, out);
    }
    DT_EACH_ITEM (id, event->has_picked_relatives ? event->kin.ids : (dt_bytes){0}) {
        dt_json_next(out);
        dt_present_view_change(out, event->at, id, NULL, false);
    }
    dt_json_next(out);
    dt_present_event(out, event, audience);
    if (event->former.size && event->type != DT_EVENT_STATE) {
        present_relatives(selector, event, event->former, audience, out);
    }
}

bool dt_selector_conceal(const dt_selector *selector, dt_bytes actor, dt_event *event) {
    if (!selector->is_player || !(event->is_concealed || event->was_concealed)) {
        return true;
    }
    if (event->is_concealed == event->was_concealed) {
        return event->type != DT_EVENT_ENTERED && event->type != DT_EVENT_LEFT &&
               dt_audience_took_part(&(dt_audience){.actor = actor}, event);
    }
    event->is_by_view = true;
    event->type = event->is_concealed ? DT_EVENT_REMOVED : DT_EVENT_SPAWNED;
    event->object_tags =
        event->is_concealed && event->redefined ? event->previous_tags : event->object_tags;
    event->former = event->is_concealed ? event->former : (dt_bytes){0};
    event->redefined = false;
    return true;
}

bool dt_selector_admits(const dt_selector *selector, dt_bytes actor, const dt_event *event) {
    return event->is_by_view || (dt_selector_has_type(selector, event->type) &&
                                 (selector->is_server || dt_event_is_for_all(event) ||
                                  dt_audience_took_part(&(dt_audience){.actor = actor}, event)));
}

static bool is_chosen(const dt_selector *selector, dt_bytes actor, dt_event *event) {
    if (!(DT_EVENTS_OF_NO_OBJECT >> event->type & 1) && !has_subject(selector, event)) {
        if (event->type != DT_EVENT_SPAWNED || !event->redefined ||
            !dt_selector_has_object(selector, event->object, event->previous_tags)) {
            return false;
        }
        event->type = DT_EVENT_REMOVED;
    }
    return dt_selector_admits(selector, actor, event);
}

dt_choice dt_selector_choose(const dt_selector *selector, dt_bytes actor, dt_bytes record,
                             dt_event *event) {
    if ((selector->types & DT_EVENTS_STORED) != DT_EVENTS_STORED) {
        if (!dt_event_peek(record, event)) {
            return DT_CHOICE_DAMAGED;
        }
        if (!dt_selector_has_type(selector, event->type) && event->type != DT_EVENT_SPAWNED &&
            !(selector->is_player && (DT_EVENTS_OF_SECRETS >> event->type & 1))) {
            return DT_CHOICE_SKIP;
        }
    }
    if (!dt_event_decode(record, event)) {
        return DT_CHOICE_DAMAGED;
    }
    return dt_selector_conceal(selector, actor, event) && is_chosen(selector, actor, event)
               ? DT_CHOICE_SHOW
               : DT_CHOICE_SKIP;
}
