// The world as the lists of a document. Runs are left out; see rules/export_copy.c.
#include "state/collections.h"
#include "state/placements.h"

// An object that was spawned singly keeps its preset as it was then, so it may have to do without.
static bool still_follows_preset(const dt_world *world, const dt_object *object, dt_buffer *work) {
    const dt_shared_design *shared = object->spec->shared;
    if (dt_presets_layer(&world->presets, shared->authored, work) != DT_LAYERED) {
        return false;
    }
    dt_bytes kept = shared->design->resolved;
    dt_bytes layered = dt_buffer_bytes(work);
    for (dt_bag_field field, same; dt_bag_next(&layered, &field);) {
        if (!dt_counts_only_at_creation(field.tag) &&
            !(dt_bag_next(&kept, &same) && dt_bytes_equal(field.encoded, same.encoded))) {
            return false;
        }
    }
    return kept.size == 0;
}

// With every field written out, on the built-in itself.
static void add_flat(const dt_world *world, const dt_object *object, dt_buffer *out) {
    const dt_design *design = dt_design_of(object);
    dt_bytes rest = design->resolved;
    dt_bag_field kind = {0};
    dt_bag_next(&rest, &kind);
    dt_bag_add_bytes(out, DT_FIELD_ID, dt_object_id(object));
    size_t mark = dt_bag_open(out, DT_FIELD_PRESET);
    if (dt_presets_find(&world->presets, kind.bytes).size) {
        dt_buffer_add_bytes(out, DT_LITERAL(DT_BUILT_IN_PREFIX));
    }
    dt_buffer_add_bytes(out, kind.bytes);
    dt_bag_close(out, mark);
    dt_bag_merge(out, rest, dt_spec_own(object->spec));
}

// What is carried is written as if it had been dropped.
static void add_place(const dt_placement *placement, const dt_export *export, dt_buffer *item) {
    const dt_placement_record *live = &placement->live;
    dt_transform now = dt_own_frame(export->walk.world, placement->object);
    dt_saved_state saved = {.position = dt_within_world(now.position),
                            .rotation = now.rotation,
                            .parent = live->parent,
                            .detached = true};
    DT_GIVE(&saved, DT_SAVED_POSITION);
    DT_GIVE(&saved, DT_SAVED_ROTATION);
    dt_bytes authored = dt_bag_bytes(dt_spec_own(placement->object->spec), DT_FIELD_PARENT);
    if (!dt_bytes_equal(live->parent, authored)) {
        uint32_t tag = live->parent.size ? DT_SAVED_PARENT : DT_SAVED_DETACHED;
        DT_GIVE(&saved, tag);
    }
    dt_pack(&dt_saved_state_shape, &saved, item);
    dt_saved_move move = {.position = live->to.position,
                          .rotation = live->to.rotation,
                          .duration_ms = live->end - dt_now(export->walk.world)};
    if (move.duration_ms > 0) {
        move.given.words[0] = UINT64_MAX;
        size_t mark = dt_bag_open(item, DT_SAVED_MOVE);
        dt_pack(&dt_saved_move_shape, &move, item);
        dt_bag_close(item, mark);
    }
}

static void add_live(const dt_object *object, const dt_export *export, dt_buffer *item) {
    bool is_single = object->origin == DT_ORIGIN_SINGLE;
    size_t mark = dt_bag_open(item, DT_FIELD_STATE);
    dt_bag_add_integer(item, DT_SAVED_VALUE, object->state.value);
    dt_bag_add_integer(item, DT_SAVED_ENABLED, !object->absence);
    dt_bag_add_integer(item, DT_SAVED_SERIAL, object->state.serial);
    dt_bytes disabled = dt_object_commands(object).disabled_commands;
    if (disabled.size || dt_design_of(object)->fields.commands.size) {
        dt_bag_add_bytes(item, DT_SAVED_DISABLED_COMMANDS, disabled);
    }
    if (object->absence && dt_design_of(object)->kind_row->taken_bit &&
        !export->is_for_last_release) {
        dt_bag_add_integer(item, DT_SAVED_TAKEN, (object->absence & DT_ABSENT_TAKEN) != 0);
        dt_bag_add_integer(item, DT_SAVED_SWITCHED_OFF,
                           (object->absence & DT_ABSENT_SWITCHED_OFF) != 0);
    }
    if (dt_placement_of(object) && dt_placement_of(object)->live.is_moved) {
        add_place(dt_placement_of(object), export, item);
    }
    dt_bag_close(item, mark);
    if (is_single) {
        dt_bag_add_integer(item, DT_FIELD_ORIGIN, DT_ORIGIN_SINGLE);
    }
    if (is_single && object->listed) {
        dt_bag_add_integer(item, DT_FIELD_LISTED, true);
    }
}

void dt_object_export(const void *stored, const dt_export *export, dt_buffer *item) {
    const dt_object *object = stored;
    dt_buffer parts = {0};
    bool is_flat =
        object->origin == DT_ORIGIN_SINGLE && !still_follows_preset(export->world, object, item);
    item->size = 0;
    if (is_flat) {
        add_flat(export->world, object, &parts);
    } else {
        dt_object_authored(object, &parts);
    }
    size_t split = parts.size;
    add_live(object, export, &parts);
    if (!parts.failed) {
        dt_bag_merge(item, (dt_bytes){parts.data, split},
                     (dt_bytes){parts.data + split, parts.size - split});
    }
    item->failed |= parts.failed;
    dt_buffer_free(&parts);
}

static void start_section(dt_export *export, uint32_t section) {
    size_t row = 0;
    while (dt_collections[row] && dt_collections[row]->document_list != section) {
        row++;
    }
    bool is_copied = export->copy && dt_collections[row] && !dt_collections[row]->is_not_copied;
    export->section = section;
    export->walk = (dt_walk){.world = is_copied ? export->copy : export->world, .row = row};
}

bool dt_export_next(const dt_world *world, dt_export *export, dt_buffer *item) {
    item->size = 0;
    export->world = world;
    while (export->section <= dt_document_shape.field_count && !item->size && !item->failed) {
        const dt_collection *collection = export->section ? dt_collections[export->walk.row] : NULL;
        const void *next = collection ? dt_walk_next(&export->walk) : NULL;
        if (next) {
            collection->export(next, export, item);
        } else {
            start_section(export, export->section + 1);
        }
    }
    return item->size && !item->failed;
}
