// The world as the lists of a document. Runs are left out; see rules/rehearsal.c.
#include "world/state.h"

const dt_link *dt_export_link(dt_export *export, const dt_list *list) {
    export->link = export->index++ ? ((const dt_link *)export->link)->next : list->first;
    return export->link;
}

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

static void write_object(const dt_world *world, const dt_export *export, const dt_object *object,
                         dt_buffer *item) {
    bool is_single = object->origin == DT_ORIGIN_SINGLE;
    bool is_flat = is_single && !still_follows_preset(world, object, item);
    item->size = 0;
    if (is_flat) {
        dt_bag_add_bytes(item, DT_FIELD_ID, dt_object_id(object));
        dt_bag_merge(item, dt_design_of(object)->resolved, dt_spec_own(object->spec));
    } else {
        dt_object_authored(object, item);
    }
    size_t mark = dt_bag_open(item, DT_FIELD_STATE);
    dt_bag_add_integer(item, DT_SAVED_VALUE, object->state.value);
    dt_bag_add_integer(item, DT_SAVED_ENABLED, !object->absence);
    dt_bag_add_integer(item, DT_SAVED_SERIAL, object->state.serial);
    dt_bytes disabled = dt_object_marks(object).disabled_commands;
    if (disabled.size || dt_design_of(object)->fields.commands.size) {
        dt_bag_add_bytes(item, DT_SAVED_DISABLED_COMMANDS, disabled);
    }
    if (object->absence && dt_design_of(object)->kind == DT_KIND_PICKUP &&
        !export->is_for_last_release) {
        dt_bag_add_integer(item, DT_SAVED_TAKEN, (object->absence & DT_ABSENT_TAKEN) != 0);
        dt_bag_add_integer(item, DT_SAVED_SWITCHED_OFF,
                           (object->absence & DT_ABSENT_SWITCHED_OFF) != 0);
    }
    dt_bag_close(item, mark);
    if (is_single) {
        dt_bag_add_integer(item, DT_FIELD_ORIGIN, DT_ORIGIN_SINGLE);
    }
    if (is_single && object->listed) {
        dt_bag_add_integer(item, DT_FIELD_LISTED, true);
    }
}

static void write_timer(const dt_world *world, const dt_timer *timer, dt_buffer *item) {
    const dt_timer_key *key = &timer->key;
    dt_bag_add_integer(item, DT_SAVED_TIMER_KIND, key->kind);
    dt_bag_add_bytes(item, DT_SAVED_TIMER_OBJECT, key->object);
    if (key->scope.size && key->kind != DT_TIMER_EFFECT) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_SCOPE, key->scope);
    }
    if (key->actor.size) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_ACTOR, key->actor);
    }
    if (key->kind == DT_TIMER_EFFECT) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_EFFECT, key->scope);
    }
    int64_t due = timer->deadline.at_ms;
    int64_t left = due == DT_WHEN_SHUT ? 0 : due - dt_now(world);
    dt_bag_add_integer(item, DT_SAVED_TIMER_IN_MS, left > 0 ? left : 0);
}

// False at the end of the section. Leaves `item` empty for something that is not exported.
static bool write_next(const dt_world *world, dt_export *export, dt_buffer *item) {
    const dt_world *calm = export->copy ? export->copy : world;
    const dt_link *link = NULL;
    switch (export->section) {
    case DT_DOCUMENT_PRESETS:
        if ((link = dt_export_link(export, &world->presets.in_order))) {
            dt_buffer_add_bytes(item, dt_preset_bag(link));
        }
        break;
    case DT_DOCUMENT_BLOCKERS:
        if ((link = dt_export_link(export, &world->blockers.list))) {
            const dt_placed_blocker *blocker = DT_CONTAINER(link, dt_placed_blocker, named.link);
            dt_buffer_add_bytes(item, dt_block_bytes(blocker->bag));
        }
        break;
    case DT_DOCUMENT_DESTROYED:
        if ((link = dt_export_link(export, &world->destroyed.list))) {
            dt_buffer_add_bytes(item, DT_CONTAINER(link, dt_named, link)->id);
        }
        break;
    case DT_DOCUMENT_OBJECTS:
        if (dt_object_at(calm, export->index)) {
            write_object(world, export, dt_object_at(calm, export->index), item);
        }
        return export->index++ < DT_LENGTH(world->slots, dt_object *);
    case DT_DOCUMENT_ACTORS:
        link = dt_export_link(export, &calm->actors.list);
        if (link && DT_CONTAINER(link, dt_actor, named.link)->tags) {
            const dt_actor *actor = DT_CONTAINER(link, dt_actor, named.link);
            dt_bag_add_bytes(item, DT_SAVED_ACTOR_ID, actor->named.id);
            dt_bag_add_bytes(item, DT_SAVED_ACTOR_TAGS, dt_block_bytes(actor->tags));
        }
        break;
    case DT_DOCUMENT_TIMERS:
        // A taken pickup starts its grace anew when it is restored.
        link = dt_export_link(export, &calm->timers.list);
        if (link && DT_CONTAINER(link, dt_timer, link)->key.kind != DT_TIMER_GRACE) {
            write_timer(world, DT_CONTAINER(link, dt_timer, link), item);
        }
        break;
    default:
        break;
    }
    return link != NULL;
}

bool dt_export_next(const dt_world *world, dt_export *export, dt_buffer *item) {
    item->size = 0;
    while (export->section <= DT_DOCUMENT_TIMERS && !item->size && !item->failed) {
        if (!write_next(world, export, item)) {
            export->section++;
            export->index = 0;
        }
    }
    return item->size && !item->failed;
}
