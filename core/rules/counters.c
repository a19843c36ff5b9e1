#include "rules/counters.h"

#include "rules/write.h"

static dt_timer_key key_of(const dt_object *object) {
    return (dt_timer_key){DT_TIMER_RESTORE, dt_spec_id(object->spec)};
}

static int64_t way_to_go(const dt_object *object) {
    const dt_design *design = dt_design_of(object);
    const dt_definition *fields = &design->fields;
    int64_t goal = DT_GIVEN(fields, DT_FIELD_RESTORE_TO) ? fields->restore_to : fields->max;
    return fields->restore_ms
               ? (int64_t)dt_within_bounds(design->kind_row, fields, goal) - object->value
               : 0;
}

dt_timer *dt_period_of(const dt_world *world, const dt_object *object) {
    dt_timer_key key = key_of(object);
    return object->activity ? dt_timer_find(world, &key) : NULL;
}

DT_APART void dt_follow_counter(dt_world *world, dt_object *object) {
    dt_timer *period = dt_period_of(world, object);
    if (!way_to_go(object)) {
        dt_retire_timer(world, period);
    } else if (!period) {
        dt_set_timer(world, key_of(object),
                     dt_effect_due(world, dt_design_of(object)->fields.restore_ms));
    }
}

void dt_restore_counter(dt_world *world, dt_object *object, int64_t present) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    int64_t way = way_to_go(object);
    if (!way) {
        return;
    }
    int64_t periods = 1 + (present - dt_now(world)) / fields->restore_ms;
    int64_t distance = way < 0 ? -way : way;
    if (periods <= (distance - 1) / fields->restore_by) {
        distance = periods * fields->restore_by;
        dt_set_timer(world, key_of(object), dt_now(world) + periods * fields->restore_ms);
    }
    dt_write_value(world, object, (int32_t)(object->value + (way < 0 ? -distance : distance)),
                   (dt_bytes){0});
}
