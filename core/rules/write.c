#include "rules/write.h"

#include "rules/counters.h"

// A late world's clock is ahead of some timers, so a time that was taken from one may have passed.
DT_APART void dt_set_timer(dt_world *world, dt_timer_key key, int64_t due) {
    dt_raise(&due, dt_now(world));
    dt_put(world, DT_RECORD_TIMER, &(dt_timer_record){key, due, world->counters.deadlines + 1});
}

void dt_retire_timer(dt_world *world, dt_timer *timer) {
    if (!timer) {
        return;
    }
    if (timer->object) {
        dt_mark_dirty(world, timer->object);
    }
    dt_put(world, DT_RECORD_TIMER, &(dt_timer_record){.key = timer->key});
}

DT_APART void dt_arm(dt_world *world, dt_object *object, dt_timer_kind kind, int64_t due) {
    dt_set_timer(world, (dt_timer_key){.kind = kind, .object = dt_spec_id(object->spec)}, due);
    dt_mark_dirty(world, object);
}

// Counting from the present keeps a cycle of delays from replaying the whole downtime.
int64_t dt_effect_due(const dt_world *world, int64_t delay_ms) {
    return dt_present(world) + delay_ms;
}

static void follow_door(dt_world *world, dt_object *object, dt_timer_kind kind, bool arm,
                        int64_t delay_ms) {
    if (arm && delay_ms) {
        dt_arm(world, object, kind, dt_effect_due(world, delay_ms));
    } else {
        dt_retire_timer(world, dt_own_timer(object, kind));
    }
}

static void follow_value(dt_world *world, dt_object *object, int32_t flipped) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    const dt_kind_row *kind = dt_design_of(object)->kind_row;
    if (fields->travel_ms && (flipped & kind->travel_bits)) {
        dt_arm(world, object, DT_TIMER_TRAVEL, dt_now(world) + fields->travel_ms);
    }
    if (flipped & kind->open_bit) {
        follow_door(world, object, DT_TIMER_AUTO_CLOSE, object->value & kind->open_bit,
                    fields->auto_close_ms);
    }
    if (flipped & kind->lock_bit) {
        follow_door(world, object, DT_TIMER_AUTO_LOCK, !(object->value & kind->lock_bit),
                    fields->auto_lock_ms);
    }
    if (fields->restore_ms) {
        dt_follow_counter(world, object);
    }
    if (flipped & object->value & kind->taken_bit) {
        // A commit takes this back, so what is left counts the takes that no one made.
        world->stats.healed++;
        dt_arm(world, object, DT_TIMER_GRACE, dt_now(world) + fields->grace_ms);
    }
}

// No write cuts a grace short, and a door that owes its auto-lock pays it as it shuts.
DT_APART static int32_t with_bits_owed(const dt_object *object, int32_t value) {
    const dt_kind_row *kind = dt_design_of(object)->kind_row;
    const dt_timer *lock = dt_own_timer(object, DT_TIMER_AUTO_LOCK);
    if (lock && lock->deadline.at_ms == DT_PARKED && !(value & kind->open_bit)) {
        return value | kind->lock_bit;
    }
    return dt_own_timer(object, DT_TIMER_GRACE) ? value | kind->taken_bit : value;
}

void dt_write_value(dt_world *world, dt_object *object, int32_t value, dt_bytes actor) {
    value = object->activity ? with_bits_owed(object, value) : value;
    int32_t flipped = object->value ^ value;
    dt_dirty *dirty = flipped ? dt_mark_dirty(world, object) : NULL;
    if (dirty) {
        dirty->changed = true;
        dirty->actor = actor;
        object->value = value;
        follow_value(world, object, flipped);
    }
}

void dt_write_absence(dt_world *world, dt_object *object, uint8_t reason, bool holds) {
    uint8_t absence = (uint8_t)dt_with_bits(object->absence, reason, holds);
    dt_dirty *dirty = object->absence != absence ? dt_mark_dirty(world, object) : NULL;
    if (dirty) {
        dirty->was_disabled |= holds && dt_first_run(object);
        dirty->has_new_absence = true;
        object->absence = absence;
    }
}

void dt_write_command_enabled(dt_world *world, dt_object *object, dt_bytes command, bool enabled) {
    if (!dt_design_command(dt_design_of(object), command) ||
        dt_object_command_is_enabled(object, command) == enabled) {
        return;
    }
    dt_commands_record commands = dt_object_commands(object);
    dt_buffer_clear(&world->scratch);
    dt_buffer_add_bytes(&world->scratch, commands.disabled_commands);
    dt_items_set(&world->scratch, command, !enabled);
    commands.disabled_commands = dt_buffer_bytes(&world->scratch);
    if (dt_expect(world, !world->scratch.failed)) {
        dt_put(world, DT_RECORD_COMMANDS, &commands);
    }
    dt_dirty *dirty = dt_mark_dirty(world, object);
    if (dirty) {
        dirty->lost_command |= !enabled;
    }
}

// Each leaves every group that it is in as its timer is set.
DT_APART void dt_wake_watchers(dt_world *world, const dt_object *object) {
    for (const dt_member *first;
         !world->broken && (first = dt_group_first(&world->watchers, dt_spec_id(object->spec)));) {
        const dt_object *door = first->owner;
        dt_set_timer(world, dt_own_timer(door, DT_TIMER_AUTO_CLOSE)->key,
                     dt_effect_due(world, dt_design_of(door)->fields.auto_close_ms));
    }
}
