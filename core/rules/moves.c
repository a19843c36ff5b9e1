// A move is one record and one event, however long it takes and however much goes with it.
#include "rules/moves.h"

#include "query/vicinity.h"
#include "rules/handlers.h"
#include "rules/write.h"
#include "state/areas.h"

static dt_timer_key end_of_move(const dt_object *object) {
    return (dt_timer_key){DT_TIMER_MOVE, dt_object_id(object)};
}

static bool review_area(void *world, dt_object *object) {
    dt_review_area(world, object, DT_AREA_HAS_MOVED);
    return true;
}

void dt_come_to_rest(dt_world *world, dt_object *object) {
    if (world->area_tree) {
        dt_visit_family(world, object, review_area, world);
    }
}

// The indexes hold the family by all of its way, until the move's timer narrows that to its end.
void dt_end_move(dt_world *world, dt_object *object) {
    dt_reindex_family(world, object);
    dt_come_to_rest(world, object);
}

static void store(dt_world *world, dt_object *object, dt_placement_record live) {
    live.handle = object->handle;
    live.from.position = dt_within_world(live.from.position);
    live.to.position = dt_within_world(live.to.position);
    dt_put(world, DT_RECORD_PLACEMENT, &live);
    dt_timer_key key = end_of_move(object);
    if (live.end) {
        dt_set_timer(world, key, live.end);
    } else {
        dt_retire_timer(world, dt_timer_find(world, &key));
    }
}

DT_APART void dt_put_placement(dt_world *world, dt_object *object, dt_placement_record live) {
    const dt_object *former = dt_parent_of(world, object);
    bool was_concealed = dt_object_is_concealed(object);
    live.is_moved = true;
    store(world, object, live);
    if (!live.end) {
        dt_come_to_rest(world, object);
    }
    dt_placing placing;
    dt_buffer bag = {0};
    if (dt_show_placing(object, &placing)) {
        placing.shift = (dt_transform){0};
        dt_layout_write(&bag, &dt_placing_layout, &placing);
    }
    bool is_rehung = former != dt_parent_of(world, object);
    if (dt_expect(world, !bag.failed)) {
        dt_emit_about(world, object,
                      &(dt_event){.type = DT_EVENT_MOVED,
                                  .is_concealed = dt_object_is_concealed(object),
                                  .was_concealed = was_concealed,
                                  .placing = dt_buffer_bytes(&bag)},
                      (dt_lineage){is_rehung, is_rehung ? former : NULL});
    }
    dt_buffer_free(&bag);
}

static bool is_same_frame(const dt_transform *a, const dt_transform *b) {
    return dt_extent(dt_subtract(a->position, b->position)) == 0 &&
           dt_is_same_rotation(a->rotation, b->rotation);
}

static dt_transform with(dt_transform frame, const dt_destination *destination) {
    return (dt_transform){
        destination->position ? *destination->position : frame.position,
        dt_unit_rotation(destination->rotation ? *destination->rotation : frame.rotation)};
}

static dt_placement_record plan(const dt_world *world, dt_bytes parent, dt_transform from,
                                const dt_destination *destination) {
    dt_placement_record live = {.is_moved = true, .parent = parent, .to = with(from, destination)};
    if (destination->duration_ms && !is_same_frame(&from, &live.to)) {
        live.from = from;
        live.start = dt_now(world);
        live.end = live.start + destination->duration_ms;
    }
    return live;
}

static void turn_in_hand(dt_world *world, dt_object *object, const dt_destination *destination) {
    dt_placement_record live = dt_placement_of(object)->live;
    dt_transform turned = with(live.to, destination);
    if (!is_same_frame(&live.to, &turned)) {
        live.to = turned;
        dt_put_placement(world, object, live);
    }
}

void dt_move(dt_world *world, dt_object *object, dt_destination destination) {
    if (!object->spec->has_position) {
        return;
    }
    dt_bytes parent = destination.parent ? *destination.parent : dt_object_parent(object);
    bool is_carried = dt_object_carrier(object).size;
    if (is_carried && !destination.position && !parent.size) {
        turn_in_hand(world, object, &destination);
        return;
    }
    bool is_rehung = !dt_bytes_equal(parent, dt_object_parent(object));
    dt_transform from = is_rehung ? dt_object_frame(world, object) : dt_own_frame(world, object);
    if (is_rehung && parent.size) {
        dt_transform outer = dt_object_frame(world, dt_object_find(world, parent));
        from = dt_frame_into(&outer, &from);
    }
    dt_placement_record live = plan(world, parent, from, &destination);
    const dt_placement *old = dt_placement_of(object);
    if (is_carried || is_rehung || (old && old->live.end > dt_now(world)) ||
        !is_same_frame(&from, &live.to)) {
        dt_put_placement(world, object, live);
    }
}

void dt_restore_place(dt_world *world, dt_object *object, dt_bytes bag) {
    dt_transform authored = dt_authored_frame(object);
    dt_saved_state saved = {.position = authored.position, .rotation = authored.rotation};
    dt_unpack_over(&dt_saved_state_shape, dt_bag_bytes(bag, DT_FIELD_STATE), &saved);
    if (!(DT_GIVEN(&saved, DT_SAVED_POSITION) || DT_GIVEN(&saved, DT_SAVED_ROTATION) ||
          saved.parent.size || saved.detached || saved.move.size)) {
        return;
    }
    dt_saved_move move = {.position = saved.position, .rotation = saved.rotation};
    dt_unpack_over(&dt_saved_move_shape, saved.move, &move);
    store(world, object,
          plan(world, dt_first_parent(bag),
               (dt_transform){saved.position, dt_unit_rotation(saved.rotation)},
               &(dt_destination){&move.position, &move.rotation, move.duration_ms}));
}

void dt_forget_place(dt_world *world, dt_object *object) {
    if (dt_placement_of(object) && dt_placement_of(object)->live.is_moved) {
        store(world, object, (dt_placement_record){0});
    }
}

// Calls

static const dt_object *fit_parent(const dt_object *parent, dt_bytes id, const char *pointer,
                                   dt_problem *problem) {
    if (!parent) {
        dt_fail(problem, DT_ERROR_UNKNOWN_OBJECT, pointer,
                "parent names '%.*s', but the world has no such object.", DT_PRINT(id));
    } else if (!parent->spec->has_position) {
        dt_fail(problem, DT_ERROR_MISSING_FIELD, pointer,
                "parent names '%.*s', which has no position. Define it with one.", DT_PRINT(id));
    }
    return parent && parent->spec->has_position ? parent : NULL;
}

DT_APART bool dt_may_ride(const dt_world *world, const dt_request *request, dt_problem *problem) {
    dt_bytes id = dt_bag_bytes(request->fields.pose, DT_POSE_PARENT);
    const dt_object *parent = id.size ? dt_object_find(world, id) : NULL;
    return !id.size || fit_parent(dt_is_hidden(world, request, parent) ? NULL : parent, id,
                                  "/pose/parent", problem);
}

static bool may_hang(const dt_world *world, dt_object *object, dt_bytes id, dt_problem *problem) {
    const dt_object *parent = fit_parent(dt_object_find(world, id), id, "/parent", problem);
    if (!parent) {
        return false;
    }
    int depth = dt_depth_under(world, dt_object_id(object), parent);
    if (depth >= DT_DEPTH_OF_CYCLE) {
        return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, "/parent",
                       "parent names '%.*s', which is this object or hangs on it, so the chain "
                       "would be a cycle. Detach it first.",
                       DT_PRINT(id));
    }
    depth += dt_height_of(world, object);
    return depth <= DT_ANCESTORS_MAX ||
           dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, "/parent",
                   "With the parent '%.*s' a chain would have %d parents, and the most is %d.",
                   DT_PRINT(id), depth, DT_ANCESTORS_MAX);
}

static bool has_one_meaning(const dt_request_fields *fields, dt_problem *problem) {
    if (fields->parent.size && fields->detach) {
        return dt_fail(problem, DT_ERROR_DUPLICATE_FIELD, "/detach",
                       "A move has parent or detach, not both.");
    }
    return !fields->carrier.size ||
           !(DT_GIVEN(fields, DT_REQUEST_POSITION) || DT_GIVEN(fields, DT_REQUEST_ROTATION) ||
             fields->duration_ms || fields->parent.size) ||
           dt_fail(problem, DT_ERROR_DUPLICATE_FIELD, "/carrier",
                   "What is carried is where its carrier is, so a move with carrier has no "
                   "position, rotation, durationMs or parent.");
}

static bool give(dt_world *world, dt_object *object, dt_bytes actor, dt_problem *problem) {
    if (dt_bytes_equal(dt_object_carrier(object), actor)) {
        return true;
    }
    if (!dt_can_carry_more(world, actor)) {
        return dt_fail(problem, DT_ERROR_LIMIT_REACHED, "/carrier",
                       "The actor '%.*s' already carries %d objects, which is the most.",
                       DT_PRINT(actor), DT_CARRIED_MAX);
    }
    dt_carry(world, object, actor);
    return true;
}

bool dt_decide_move(dt_world *world, const dt_request *request, dt_result *result,
                    dt_problem *problem) {
    const dt_request_fields *fields = &request->fields;
    dt_object *object = dt_object_for(world, request, problem);
    if (!(result->object = object) || !has_one_meaning(fields, problem)) {
        return false;
    }
    if (!object->spec->has_position) {
        return dt_fail(problem, DT_ERROR_MISSING_FIELD, NULL,
                       "The object '%.*s' has no position, so it cannot move. Define it with one.",
                       DT_PRINT(fields->object));
    }
    if (fields->carrier.size) {
        return give(world, object, fields->carrier, problem);
    }
    if (fields->parent.size && !may_hang(world, object, fields->parent, problem)) {
        return false;
    }
    dt_move(world, object,
            (dt_destination){DT_GIVEN(fields, DT_REQUEST_POSITION) ? &fields->position : NULL,
                             DT_GIVEN(fields, DT_REQUEST_ROTATION) ? &fields->rotation : NULL,
                             fields->duration_ms,
                             fields->parent.size || fields->detach ? &fields->parent : NULL});
    return true;
}
