// Presets, and the layering of fields down an `extends` chain.
#include "core/design.h"

#include <stdlib.h>

enum { BUILT_IN_HOLD_MS = 1000 };

typedef struct preset {
    dt_node node;
    dt_link link;
    dt_bytes id;
    dt_bytes bag;
    char storage[];
} preset;

static bool is_hold(dt_bytes id) {
    return dt_bytes_equal(id, DT_LITERAL("hold"));
}

bool dt_preset_is_reserved(dt_bytes id) {
    int kind = dt_name_find(&dt_kind_names, id);
    return is_hold(id) || (kind >= 0 && kind < DT_FIRST_NEW_KIND);
}

// None if it names no built-in.
static dt_bytes built_in_named(dt_bytes id) {
    const dt_bytes prefix = DT_LITERAL(DT_BUILT_IN_PREFIX);
    if (id.size > prefix.size && memcmp(id.data, prefix.data, prefix.size) == 0) {
        id = (dt_bytes){id.data + prefix.size, id.size - prefix.size};
    }
    return is_hold(id) || dt_name_find(&dt_kind_names, id) >= 0 ? id : (dt_bytes){0};
}

static preset *find(const dt_presets *presets, dt_bytes id) {
    for (dt_node *node = dt_table_first(&presets->by_id, dt_hash(id, 0)); node;
         node = dt_table_next(node)) {
        preset *found = DT_CONTAINER(node, preset, node);
        if (dt_bytes_equal(found->id, id)) {
            return found;
        }
    }
    return NULL;
}

static void drop(dt_presets *presets, preset *old) {
    if (old) {
        dt_table_remove(&presets->by_id, &old->node);
        dt_list_remove(&presets->in_order, &old->link);
        free(old);
    }
}

bool dt_presets_put(dt_presets *presets, dt_bytes bag) {
    preset *fresh = malloc(sizeof *fresh + bag.size);
    if (!fresh) {
        return false;
    }
    char *space = fresh->storage;
    fresh->bag = dt_bytes_place(&space, bag);
    fresh->id = dt_bag_bytes(fresh->bag, DT_FIELD_ID);
    preset *old = find(presets, fresh->id);
    if (old && dt_bytes_equal(old->bag, bag)) {
        free(fresh);
        return true;
    }
    if (!dt_table_insert(&presets->by_id, &fresh->node, dt_hash(fresh->id, 0))) {
        free(fresh);
        return false;
    }
    dt_list_append(&presets->in_order, &fresh->link);
    drop(presets, old);
    return true;
}

void dt_presets_remove(dt_presets *presets, dt_bytes id) {
    drop(presets, find(presets, id));
}

dt_bytes dt_presets_find(const dt_presets *presets, dt_bytes id) {
    const preset *found = find(presets, id);
    return found ? found->bag : (dt_bytes){0};
}

dt_bytes dt_preset_bag(const dt_link *link) {
    return DT_CONTAINER(link, const preset, link)->bag;
}

static void release(dt_node *node) {
    free(DT_CONTAINER(node, preset, node));
}

void dt_presets_free(dt_presets *presets) {
    dt_table_free(&presets->by_id, release);
    *presets = (dt_presets){0};
}

static dt_bytes parent_of(dt_bytes bag) {
    dt_bytes parent = dt_bag_bytes(bag, DT_FIELD_PRESET);
    return parent.size ? parent : dt_bag_bytes(bag, DT_FIELD_EXTENDS);
}

// `layers` holds the encoded field for each tag; the first to fill a place wins.
static void fill_gaps(dt_bytes *layers, dt_bytes bag) {
    dt_bag_field field;
    while (dt_bag_next(&bag, &field)) {
        if (field.tag <= dt_object_shape.field_count && !layers[field.tag].size) {
            layers[field.tag] = field.encoded;
        }
    }
}

dt_layering dt_presets_layer(const dt_presets *presets, dt_bytes authored, dt_buffer *resolved) {
    dt_buffer_clear(resolved);
    dt_bytes layers[DT_TAG_MAX + 1] = {{0}};
    fill_gaps(layers, authored);
    dt_bytes parent = parent_of(authored);
    for (int depth = 0; !dt_preset_is_reserved(parent); depth++) {
        dt_bytes bag = dt_presets_find(presets, parent);
        if (!bag.size) {
            break;
        }
        if (depth == DT_PRESET_CHAIN_MAX) {
            return DT_LAYERING_CYCLE;
        }
        fill_gaps(layers, bag);
        parent = parent_of(bag);
    }
    parent = built_in_named(parent);
    if (!parent.size) {
        return DT_LAYERING_UNKNOWN_PRESET;
    }
    dt_bag_add_bytes(resolved, DT_FIELD_PRESET, is_hold(parent) ? DT_LITERAL("instant") : parent);
    for (uint32_t tag = DT_FIELD_EXTENDS + 1; tag <= dt_object_shape.field_count; tag++) {
        if (tag == DT_FIELD_HOLD_MS && !layers[tag].size && is_hold(parent)) {
            dt_bag_add_integer(resolved, tag, BUILT_IN_HOLD_MS);
        }
        dt_buffer_add_bytes(resolved, layers[tag]);
    }
    return DT_LAYERED;
}

dt_kind dt_kind_of(dt_bytes resolved) {
    int kind = dt_name_find(&dt_kind_names, dt_bag_bytes(resolved, DT_FIELD_PRESET));
    return kind < 0 ? DT_KIND_INSTANT : (dt_kind)kind;
}

bool dt_counts_only_at_creation(uint32_t tag) {
    return tag == DT_FIELD_ENABLED || tag == DT_FIELD_INITIAL || tag == DT_FIELD_OPEN ||
           tag == DT_FIELD_LOCKED || tag == DT_FIELD_STATE || tag == DT_FIELD_ORIGIN ||
           tag == DT_FIELD_LISTED;
}
