#include "rules/define.h"

#include "rules/areas.h"
#include "rules/counters.h"
#include "rules/moves.h"
#include "rules/pickups.h"
#include "rules/pipeline.h"
#include "rules/receipts.h"
#include "rules/targets.h"
#include "rules/walls.h"
#include "rules/write.h"

void dt_define_space_free(dt_define_space *space) {
    dt_buffer_free(&space->own);
    dt_buffer_free(&space->authored);
    dt_buffer_free(&space->layered);
    dt_buffer_free(&space->resolved);
    dt_buffer_free(&space->list);
    dt_buffer_free(&space->layered_from);
}

// These differ from object to object, so keeping them out of the design lets it be shared.
static bool is_own_field(uint32_t tag) {
    return tag == DT_FIELD_NAME || tag == DT_FIELD_POSITION || tag == DT_FIELD_FACING ||
           tag == DT_FIELD_ROTATION || tag == DT_FIELD_PARENT;
}

static void keep_definition(dt_buffer *out, dt_bytes bag, dt_buffer *own) {
    dt_buffer_clear(out);
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        if (field.tag != DT_FIELD_ID && !dt_counts_only_at_creation(field.tag)) {
            dt_buffer_add_bytes(own && is_own_field(field.tag) ? own : out, field.encoded);
        }
    }
}

static bool prepare(dt_world *world, dt_define_space *space, dt_bytes bag) {
    dt_buffer_clear(&space->own);
    keep_definition(&space->authored, bag, &space->own);
    dt_bytes authored = dt_buffer_bytes(&space->authored);
    // Most objects of a level are authored like the one before.
    if (authored.size && dt_bytes_equal(authored, dt_buffer_bytes(&space->layered_from))) {
        return dt_expect(world, !space->own.failed);
    }
    dt_layering layering = dt_presets_layer(&world->presets, authored, &space->layered);
    keep_definition(&space->resolved, dt_buffer_bytes(&space->layered), NULL);
    bool ok = dt_expect(world, !(space->own.failed || space->authored.failed ||
                                 space->layered.failed || space->resolved.failed)) &&
              layering == DT_LAYERED;
    dt_buffer_clear(&space->layered_from);
    dt_buffer_add_bytes(&space->layered_from, ok ? authored : (dt_bytes){0});
    return ok;
}

typedef struct beginning {
    dt_state state;
    uint8_t absence;
    bool has_disabled_commands;
    dt_bytes disabled_commands;
} beginning;

static uint8_t absence_of(const dt_saved_state *saved, const dt_design *design) {
    bool is_taken = saved->taken;
    if (!saved->enabled && !DT_GIVEN(saved, DT_SAVED_TAKEN)) {
        is_taken = DT_GIVEN(saved, DT_SAVED_SWITCHED_OFF)
                       ? !saved->switched_off
                       : dt_seems_taken(design, (int32_t)saved->value, false);
    }
    is_taken &= design->kind_row->taken_bit != 0;
    bool is_off = saved->switched_off || (!saved->enabled && !is_taken);
    return (is_taken ? DT_ABSENT_TAKEN : 0) | (is_off ? DT_ABSENT_SWITCHED_OFF : 0);
}

static beginning begin(const dt_world *world, const dt_define_space *space, dt_bytes bag,
                       const dt_design *design) {
    dt_definition fields = {.enabled = true, .positions = design->fields.positions};
    dt_unpack_over(&dt_object_shape, dt_buffer_bytes(&space->layered), &fields);
    dt_unpack_over(&dt_object_shape, bag, &fields);
    dt_saved_state saved = {.value = dt_initial_value(design->kind_row, &fields),
                            .enabled = fields.enabled,
                            .serial = 1};
    dt_unpack_over(&dt_saved_state_shape, fields.state, &saved);
    saved.value = design->kind_row->counts_occupants
                      ? 0
                      : dt_within_bounds(design->kind_row, &design->fields, saved.value);
    uint8_t absence = absence_of(&saved, design);
    return (beginning){{(int32_t)saved.value, absence ? DT_PHASE_DISABLED : DT_PHASE_IDLE,
                        dt_now(world), 0, saved.serial},
                       absence,
                       DT_GIVEN(&saved, DT_SAVED_DISABLED_COMMANDS),
                       saved.disabled_commands};
}

// A command that the object already had stays as it is; a new one starts as authored.
static dt_bytes disabled_commands(dt_buffer *list, const dt_design *design, const dt_object *old,
                                  const beginning *start) {
    dt_buffer_clear(list);
    for (size_t i = 0; i < design->command_count; i++) {
        const dt_definition *params = &design->commands[i].params;
        bool enabled = params->enabled;
        if (old && dt_design_command(dt_design_of(old), params->id)) {
            enabled = dt_object_command_is_enabled(old, params->id);
        } else if (start && start->has_disabled_commands) {
            enabled = !dt_items_contain(start->disabled_commands, params->id);
        }
        if (!enabled) {
            dt_items_add(list, params->id);
        }
    }
    return dt_buffer_bytes(list);
}

static void emit_spawned(dt_world *world, const dt_object *object, const dt_spec *old,
                         const dt_object *old_parent, bool was_concealed) {
    if (world->transaction.is_silent) {
        return;
    }
    dt_entry entry;
    dt_object_entry(object, &entry);
    dt_buffer_clear(&world->scratch);
    dt_entry_write(&world->scratch, &entry);
    dt_event event = {.type = DT_EVENT_SPAWNED,
                      .is_concealed = entry.is_concealed,
                      .was_concealed = old ? was_concealed : entry.is_concealed,
                      .entry = dt_buffer_bytes(&world->scratch),
                      .redefined = old != NULL,
                      .previous_tags = old ? old->shared->design->fields.tags : (dt_bytes){0}};
    bool is_same_line = old && old_parent == dt_parent_of(world, object) &&
                        dt_bytes_equal(event.previous_tags, entry.tags);
    if (dt_expect(world, !world->scratch.failed)) {
        dt_emit_about(world, object, &event,
                      (dt_lineage){!is_same_line, is_same_line ? NULL : old_parent});
    }
}

// It says where the object was, so that a poll can tell whether that was in view.
static void emit_removed(dt_world *world, const dt_object *object, dt_kin kin,
                         const dt_object *former) {
    dt_entry entry;
    dt_object_entry(object, &entry);
    dt_buffer_clear(&world->scratch);
    dt_entry_write(&world->scratch, &(dt_entry){.id = entry.id,
                                                .position = entry.position,
                                                .has_position = entry.has_position});
    dt_event event = {
        .type = DT_EVENT_REMOVED, .kin = kin, .entry = dt_buffer_bytes(&world->scratch)};
    if (dt_expect(world, !world->scratch.failed)) {
        dt_emit_about(world, object, &event, (dt_lineage){.former = former});
    }
}

static dt_object *store(dt_world *world, dt_define_space *space, const dt_object_record *record,
                        dt_shared_design *shared, dt_bytes disabled) {
    dt_design_log(world, shared);
    dt_forget_sweeps(world);
    if (!dt_expect(world, !space->list.failed) || !dt_put(world, DT_RECORD_OBJECT, record)) {
        return NULL;
    }
    dt_object *object = dt_object_at(world, record->handle);
    dt_commands_record commands = dt_object_commands(object);
    if (!dt_bytes_equal(commands.disabled_commands, disabled) || commands.progress.size) {
        dt_put(world, DT_RECORD_COMMANDS, &(dt_commands_record){record->handle, disabled});
    }
    return object;
}

// A pickup that starts out taken would otherwise stay so for ever.
static void heal(dt_world *world, dt_object *object) {
    const dt_design *design = dt_design_of(object);
    if (object->value & design->kind_row->taken_bit) {
        world->stats.healed++;
        dt_arm(world, object, DT_TIMER_GRACE, dt_now(world) + design->fields.grace_ms);
    }
}

static dt_object *create(dt_world *world, dt_define_space *space, dt_bytes bag,
                         dt_object_record *record, dt_shared_design *shared) {
    beginning start = begin(world, space, bag, shared->design);
    record->handle = dt_next_handle(world);
    record->state = start.state;
    record->absence = start.absence;
    if (dt_world_is_destroyed(world, record->id)) {
        dt_put(world, DT_RECORD_DESTROYED, &(dt_named_record){.id = record->id, .removed = true});
        record->listed = true;
    }
    dt_object *object = store(world, space, record, shared,
                              disabled_commands(&space->list, shared->design, NULL, &start));
    if (object) {
        heal(world, object);
        dt_restore_place(world, object, bag);
        emit_spawned(world, object, NULL, NULL, false);
        dt_follow_counter(world, object);
        dt_wake_watchers(world, object);
    }
    return object;
}

// Effects and timers of the old kind must not see the new kind's value, so it is written raw.
static void start_afresh(dt_world *world, dt_object *object, const beginning *start) {
    for (dt_link *link = object->activity ? object->activity->timers.first : NULL, *next; link;
         link = next) {
        next = link->next;
        dt_timer *timer = DT_CONTAINER(link, dt_timer, object_link);
        dt_retire_timer(world, timer->key.kind == DT_TIMER_MOVE ? NULL : timer);
    }
    dt_drain(world);
    if (dt_mark_dirty(world, object)) {
        object->value = start->state.value;
        object->absence = start->absence;
    }
}

// A respawn stays, whatever the new mode: nothing else would bring the pickup back or remove it.
static void retire_unwanted_timers(dt_world *world, dt_object *object,
                                   const dt_definition *fields) {
    if (!fields->auto_close_ms) {
        dt_retire_timer(world, dt_own_timer(object, DT_TIMER_AUTO_CLOSE));
    }
    if (!fields->auto_lock_ms) {
        dt_retire_timer(world, dt_own_timer(object, DT_TIMER_AUTO_LOCK));
    }
}

// A period that is running goes on, unless a whole new one is shorter.
static void fit_counter(dt_world *world, dt_object *object) {
    const dt_design *design = dt_design_of(object);
    dt_timer *period = dt_period_of(world, object);
    if (period && period->deadline.at_ms > dt_effect_due(world, design->fields.restore_ms)) {
        dt_retire_timer(world, period);
    }
    dt_write_value(world, object,
                   dt_within_bounds(design->kind_row, &design->fields, object->value),
                   (dt_bytes){0});
    dt_follow_counter(world, object);
}

static dt_bytes given(const dt_define_space *space, uint32_t tag) {
    dt_bytes own = dt_bag_bytes(dt_buffer_bytes(&space->own), tag);
    return own.size ? own : dt_bag_bytes(dt_buffer_bytes(&space->resolved), tag);
}

static bool keeps_place(const dt_object *object, const dt_define_space *space) {
    return dt_object_is_authored_at(object, given(space, DT_FIELD_POSITION),
                                    given(space, DT_FIELD_ROTATION), given(space, DT_FIELD_PARENT));
}

// The reader has checked every chain, so it is only a destroyed parent that fails this, or a preset
// that sends an object back to a parent which has since been hung on it.
static bool has_footing(const dt_world *world, const dt_object *object,
                        const dt_define_space *space, dt_bytes bag) {
    dt_bytes id = object ? given(space, DT_FIELD_PARENT) : dt_first_parent(bag);
    if (!id.size || (object && keeps_place(object, space))) {
        return true;
    }
    const dt_object *parent = dt_object_find(world, id);
    return parent &&
           dt_depth_under(world, dt_bag_bytes(bag, DT_FIELD_ID), parent) <= DT_ANCESTORS_MAX;
}

// The state settles first, under the old tags, so that each subscriber gets either the change and
// then the entry, or the final entry alone.
static dt_object *redefine(dt_world *world, dt_define_space *space, dt_bytes bag, dt_object *object,
                           dt_object_record *record, dt_shared_design *shared) {
    const dt_design *design = shared->design;
    bool is_afresh = design->kind != dt_design_of(object)->kind;
    beginning start = begin(world, space, bag, design);
    dt_cancel_runs(world, object, false);
    if (is_afresh || !design->fields.area.size) {
        dt_empty_area(world, object);
    }
    dt_drain(world);
    if (is_afresh) {
        start_afresh(world, object, &start);
    } else {
        retire_unwanted_timers(world, object, &design->fields);
    }
    dt_settle(world);
    record->state = object->state;
    record->absence = object->absence;
    dt_bytes disabled = disabled_commands(&space->list, design, is_afresh ? NULL : object,
                                          is_afresh ? &start : NULL);
    dt_spec *old = object->spec;
    old->references++;
    const dt_object *old_parent = dt_parent_of(world, object);
    bool was_concealed = dt_object_is_concealed(object);
    bool stays = keeps_place(object, space);
    if (store(world, space, record, shared, disabled)) {
        if (!stays) {
            dt_forget_place(world, object);
            dt_come_to_rest(world, object);
        }
        if (is_afresh) {
            heal(world, object);
        }
        emit_spawned(world, object, old, old_parent, was_concealed);
        dt_wake_watchers(world, object);
        fit_counter(world, object);
        dt_refit_area(world, object);
    }
    dt_spec_release(old);
    return object;
}

static bool looks_the_same(const dt_world *world, const dt_object *object,
                           const dt_define_space *space) {
    const dt_design *old = dt_design_of(object);
    return dt_bytes_equal(dt_spec_own(object->spec), dt_buffer_bytes(&space->own)) &&
           old->scale == world->scale &&
           dt_bags_alike(&dt_object_shape, old->resolved, dt_buffer_bytes(&space->resolved));
}

dt_object *dt_define_object(dt_world *world, dt_define_space *space, dt_bytes bag, dt_origin origin,
                            bool is_listed) {
    space->has_redefined = false;
    if (!prepare(world, space, bag)) {
        return NULL;
    }
    dt_bytes id = dt_bag_bytes(bag, DT_FIELD_ID);
    dt_bytes authored = dt_buffer_bytes(&space->authored);
    dt_object *object = dt_object_find(world, id);
    if (!has_footing(world, object, space, bag)) {
        return NULL;
    }
    bool is_same = object && looks_the_same(world, object, space);
    dt_shared_design *shared =
        is_same && dt_bags_alike(&dt_object_shape, object->spec->shared->authored, authored)
            ? object->spec->shared
            : dt_design_for(world, authored, dt_buffer_bytes(&space->resolved));
    if (!shared) {
        return NULL;
    }
    dt_object_record record = {.id = id,
                               .own = dt_buffer_bytes(&space->own),
                               .design = shared->number,
                               .origin = origin,
                               .listed = is_listed};
    if (!object) {
        object = create(world, space, bag, &record, shared);
    } else {
        record.handle = object->handle;
        record.state = object->state;
        record.absence = object->absence;
        record.listed |= object->listed;
        if (!is_same) {
            space->has_redefined = true;
            redefine(world, space, bag, object, &record, shared);
        } else if (shared != object->spec->shared || origin != object->origin ||
                   record.listed != object->listed) {
            dt_design_log(world, shared);
            dt_put(world, DT_RECORD_OBJECT, &record);
        }
    }
    dt_settle(world);
    return world->broken ? NULL : object;
}

static void restate(dt_world *world, dt_object *object, const dt_object_record *record) {
    dt_design_log(world, object->spec->shared);
    dt_put(world, DT_RECORD_OBJECT, record);
}

bool dt_is_spawned_afresh(const dt_object *object, dt_bytes bag) {
    return dt_reacts_to(object, DT_ON_SPAWNED) && !dt_bag_bytes(bag, DT_FIELD_STATE).size;
}

void dt_mark_listed(dt_world *world, dt_object *object) {
    if (!object->listed) {
        dt_object_record record = dt_object_as_record(object);
        record.listed = true;
        restate(world, object, &record);
    }
}

void dt_restore_timer(dt_world *world, dt_timer_key key, int64_t due, bool is_explained) {
    dt_set_timer(world, key, due);
    dt_object *object = key.kind == DT_TIMER_EFFECT ? NULL : dt_object_find(world, key.object);
    if (object && key.kind == DT_TIMER_RESPAWN && object->absence && !is_explained) {
        object->absence = DT_ABSENT_TAKEN;
    }
    if (object && world->transaction.is_silent) {
        dt_object_record record = dt_object_as_record(object);
        record.state.phase = dt_phase_now(object, NULL, &record.state.phase_end);
        restate(world, object, &record);
    } else if (object) {
        dt_mark_dirty(world, object);
        dt_settle(world);
    }
}

static void remove_family(dt_world *world, dt_object *object, bool for_good, bool is_root);

// A prune takes no child with it: the document may be about to give that another parent.
static void part_with_children(dt_world *world, const dt_object *parent, bool for_good) {
    dt_bytes id = dt_object_id(parent);
    for (const dt_member *member;
         !world->broken && (member = dt_group_first(&world->children, id));) {
        dt_object *child = member->owner;
        if (for_good && child->origin == DT_ORIGIN_DOCUMENT &&
            dt_bytes_equal(dt_bag_bytes(dt_spec_own(child->spec), DT_FIELD_PARENT), id)) {
            remove_family(world, child, true, false);
        } else {
            dt_put_placement(world, child,
                             (dt_placement_record){.to = dt_object_frame(world, child)});
            dt_settle(world);
        }
    }
}

// Children go first, so that no mirror ever has one without its parent.
static void remove_family(dt_world *world, dt_object *object, bool for_good, bool is_root) {
    for_good |= dt_is_doomed(object);
    dt_cancel_runs(world, object, false);
    dt_empty_area(world, object);
    dt_settle(world);
    dt_bytes id = dt_spec_id(object->spec);
    dt_kin_space space = {0};
    dt_kin kin;
    dt_expect(world, dt_gather_kin(world, object, &space, &kin));
    part_with_children(world, object, for_good);
    dt_remove_blockers_on(world, id, for_good);
    emit_removed(world, object, kin, is_root ? dt_parent_of(world, object) : NULL);
    dt_kin_space_free(&space);
    dt_forget_sweeps(world);
    dt_put(world, DT_RECORD_REMOVAL, &(dt_commands_record){object->handle});
    if (for_good && object->listed) {
        dt_put(world, DT_RECORD_DESTROYED, &(dt_named_record){.id = id});
    } else if (for_good) {
        dt_remember_destroyed(world, id);
    }
}

void dt_remove_object(dt_world *world, dt_object *object, bool for_good) {
    remove_family(world, object, for_good, true);
}
