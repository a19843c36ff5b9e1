// Getting, setting, firing and removing one object.
#include "query/tags.h"
#include "rules/define.h"
#include "rules/effects.h"
#include "rules/handlers.h"
#include "rules/pickups.h"
#include "rules/write.h"

bool dt_decide_get(dt_world *world, const dt_request *request, dt_result *result,
                   dt_problem *problem) {
    return (result->object = dt_object_for(world, request, problem)) != NULL;
}

bool dt_decide_set(dt_world *world, const dt_request *request, dt_result *result,
                   dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_object *object = dt_object_for(world, request, problem);
    if (!(result->object = object)) {
        return false;
    }
    bool has_open = DT_GIVEN(fields, DT_REQUEST_OPEN);
    bool has_locked = DT_GIVEN(fields, DT_REQUEST_LOCKED);
    const dt_kind_row *kind = dt_design_of(object)->kind_row;
    if ((has_open || has_locked) && !kind->lock_bit) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_FIELD, has_open ? "/open" : "/locked",
                       "'%s' is a door's field, and '%.*s' is of the kind %s. Set its value.",
                       has_open ? "open" : "locked", DT_PRINT(fields->object),
                       dt_name(&dt_kind_names, dt_design_of(object)->kind));
    }
    if (DT_GIVEN(fields, DT_REQUEST_VALUE) && kind->counts_occupants) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_FIELD, "/value",
                       "The value of the zone '%.*s' is the number of actors inside, and cannot be "
                       "set. Send their poses.",
                       DT_PRINT(fields->object));
    }
    const dt_definition *design = &dt_design_of(object)->fields;
    if (DT_GIVEN(fields, DT_REQUEST_VALUE) &&
        dt_within_bounds(kind, design, fields->value) != fields->value) {
        return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, "/value",
                       "value must be from %lld to %lld for the counter '%.*s', not %lld.",
                       (long long)design->min, (long long)design->max, DT_PRINT(fields->object),
                       (long long)fields->value);
    }
    if (dt_refuses_as_stale(request, object, result)) {
        return true;
    }
    int32_t value = DT_GIVEN(fields, DT_REQUEST_VALUE) ? (int32_t)fields->value : object->value;
    value = has_open ? dt_with_bits(value, kind->open_bit, fields->open) : value;
    value = has_locked ? dt_with_bits(value, kind->lock_bit, fields->locked) : value;
    dt_write_value(world, object, value, (dt_bytes){0});
    if (DT_GIVEN(fields, DT_REQUEST_ENABLED)) {
        dt_write_absence(world, object, DT_ABSENT_SWITCHED_OFF, !fields->enabled);
    }
    if (fields->enabled) {
        dt_restock(world, object);
    }
    return true;
}

bool dt_decide_fire(dt_world *world, const dt_request *request, dt_result *result,
                    dt_problem *problem) {
    dt_bytes actor = request->fields.actor;
    dt_object *object = dt_object_for(world, request, problem);
    if (!(result->object = object) ||
        (actor.size && !dt_has_room_for_effects(world, object, NULL, actor, problem))) {
        return false;
    }
    dt_fire_object(world, object, actor);
    return true;
}

bool dt_decide_remove(dt_world *world, const dt_request *request, dt_result *result,
                      dt_problem *problem) {
    dt_object *object = dt_object_for(world, request, problem);
    if (object && !dt_refuses_as_stale(request, object, result)) {
        dt_remove_object(world, object, true);
    }
    return object != NULL;
}
