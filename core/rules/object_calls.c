// Getting, setting, spawning and removing one object.
#include "rules/define.h"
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
    if (fields->if_serial && fields->if_serial != object->state.serial) {
        dt_refuse(result, DT_REASON_STALE);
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

bool dt_decide_spawn(dt_world *world, const dt_request *request, dt_result *result,
                     dt_problem *problem) {
    dt_bytes id = request->fields.object;
    dt_object *old = dt_object_find(world, id);
    if (!old && !dt_world_is_destroyed(world, id) &&
        (int64_t)(world->objects.count + world->destroyed.list.count) >= world->limits->objects) {
        return dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                       "The world already has %lld objects and destroyed ids (--max-objects).",
                       (long long)world->limits->objects);
    }
    // What was just taken for good makes way, so that its grace does not destroy the new object.
    result->created = !old || dt_is_doomed(old);
    if (old && result->created) {
        dt_end_grace(world, old);
    }
    dt_define_space space = {0};
    result->object =
        dt_define_object(world, &space, request->fields.definition, DT_ORIGIN_SINGLE, false);
    dt_define_space_free(&space);
    return result->object || world->broken ||
           dt_fail(problem, DT_ERROR_INVALID_DOCUMENT, "/preset",
                   "The preset of '%.*s' does not lead to a built-in.", DT_PRINT(id));
}

bool dt_decide_remove(dt_world *world, const dt_request *request, dt_result *result,
                      dt_problem *problem) {
    (void)result;
    dt_object *object = dt_object_for(world, request, problem);
    if (object) {
        dt_remove_object(world, object, true);
    }
    return object != NULL;
}
