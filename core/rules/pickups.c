#include "rules/pickups.h"

#include "rules/define.h"
#include "rules/write.h"

bool dt_is_doomed(const dt_object *object) {
    return dt_own_timer(object, DT_TIMER_GRACE) &&
           dt_design_of(object)->fields.mode == DT_PICKUP_DESTROY;
}

void dt_end_grace(dt_world *world, dt_object *object) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    const dt_timer *respawn = dt_own_timer(object, DT_TIMER_RESPAWN);
    bool is_restocked = respawn && respawn->deadline.at_ms <= dt_now(world);
    world->stats.resolved++;
    dt_retire_timer(world, dt_own_timer(object, DT_TIMER_GRACE));
    dt_write_value(world, object, object->value & ~dt_design_of(object)->kind_row->taken_bit,
                   (dt_bytes){0});
    if (fields->mode == DT_PICKUP_DESTROY) {
        world->stats.destroyed++;
        dt_write_absence(world, object, DT_ABSENT_TAKEN, true);
        dt_drain(world);
        dt_remove_object(world, object, true);
    } else if (is_restocked) {
        dt_restock(world, object);
    } else if (!(object->absence & DT_ABSENT_TAKEN)) {
        dt_write_absence(world, object, DT_ABSENT_TAKEN, true);
        if (fields->mode == DT_PICKUP_RESPAWN) {
            dt_arm(world, object, DT_TIMER_RESPAWN, dt_now(world) + fields->respawn_ms);
        } else {
            world->stats.disabled++;
        }
    }
}

void dt_restock(dt_world *world, dt_object *object) {
    const dt_timer *grace = dt_own_timer(object, DT_TIMER_GRACE);
    dt_timer *respawn = dt_own_timer(object, DT_TIMER_RESPAWN);
    if (!grace) {
        dt_retire_timer(world, respawn);
        dt_write_absence(world, object, DT_ABSENT_TAKEN, false);
    } else if (!respawn || respawn->deadline.at_ms != grace->deadline.at_ms) {
        dt_arm(world, object, DT_TIMER_RESPAWN, grace->deadline.at_ms);
    }
}

bool dt_seems_taken(const dt_design *design, int32_t value, bool has_respawn) {
    return design->kind_row->taken_bit &&
           (has_respawn || (design->fields.mode == DT_PICKUP_DISABLE && value >> 1 > 0));
}
