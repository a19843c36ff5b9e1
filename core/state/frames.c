// Where an object is at a moment, and all the places where it will be until its moves end.
#include "state/placements.h"

// A carried object is where its carrier is, who may ride on something that is carried in turn, or
// on the load itself. So a way up to the world goes through one ride at most.
typedef enum moment { NOW, NOW_WITHOUT_RIDES, AT_REST } moment;

static dt_bytes own_rotation(const dt_spec *spec) {
    return dt_bag_bytes(dt_spec_own(spec), DT_FIELD_ROTATION);
}

dt_transform dt_authored_frame(const dt_object *object) {
    dt_transform frame = {dt_spec_position(object->spec), dt_design_of(object)->fields.rotation};
    double own[4];
    if (dt_bag_read_numbers(own_rotation(object->spec), own, DT_COUNT(own))) {
        frame.rotation = (dt_quaternion){own[0], own[1], own[2], own[3]};
    }
    frame.rotation = dt_unit_rotation(frame.rotation);
    return frame;
}

static bool is_under_way(const dt_world *world, const dt_placement *placement) {
    return placement->live.end > dt_now(world);
}

// The object that its carrier rides on, or NULL.
static const dt_object *mount_of(const dt_world *world, const dt_placement *load,
                                 dt_vector *position) {
    const dt_actor *actor = load->is_seen ? dt_actor_find(world, load->live.carrier) : NULL;
    const dt_ride *ride = actor && actor->presence ? actor->presence->ride : NULL;
    if (!ride) {
        return NULL;
    }
    *position = ride->position;
    return dt_object_find(world, ride->rider.group->named.id);
}

static dt_transform world_frame(const dt_world *world, const dt_object *object, moment when,
                                int64_t now);

static dt_transform own_frame(const dt_world *world, const dt_object *object, moment when,
                              int64_t now) {
    const dt_placement *placement = dt_placement_of(object);
    if (!placement) {
        return dt_authored_frame(object);
    }
    const dt_placement_record *live = &placement->live;
    dt_transform frame = live->to;
    if (when != AT_REST && live->end > now) {
        double share = (double)(now - live->start) / (double)(live->end - live->start);
        frame = dt_frame_between(&live->from, &live->to, dt_greater(share, 0));
    } else if (when != AT_REST && placement->is_seen) {
        frame.position = placement->seen;
        const dt_object *mount = when == NOW ? mount_of(world, placement, &frame.position) : NULL;
        if (mount) {
            dt_transform outer = world_frame(world, mount, NOW_WITHOUT_RIDES, now);
            frame.position = dt_out_of_frame(&outer, frame.position);
        }
    }
    return frame;
}

static dt_transform world_frame(const dt_world *world, const dt_object *object, moment when,
                                int64_t now) {
    dt_transform frame = own_frame(world, object, when, now);
    for (int i = 0; i < DT_ANCESTORS_MAX && (object = dt_parent_of(world, object)); i++) {
        dt_transform outer = own_frame(world, object, when, now);
        frame = dt_frame_out_of(&outer, &frame);
    }
    return frame;
}

dt_transform dt_own_frame(const dt_world *world, const dt_object *object) {
    return own_frame(world, object, NOW, dt_now(world));
}

DT_APART dt_transform dt_object_frame(const dt_world *world, const dt_object *object) {
    return dt_object_frame_at(world, object, dt_now(world));
}

dt_transform dt_object_frame_at(const dt_world *world, const dt_object *object, int64_t now) {
    return world_frame(world, object, NOW, now);
}

dt_transform dt_frame_at_rest(const dt_world *world, const dt_object *object) {
    return world_frame(world, object, AT_REST, 0);
}

bool dt_is_restless(const dt_world *world, const dt_object *object) {
    for (int i = 0; i <= DT_ANCESTORS_MAX && object; i++, object = dt_parent_of(world, object)) {
        const dt_placement *placement = dt_placement_of(object);
        if (placement && (is_under_way(world, placement) || placement->live.carrier.size)) {
            return true;
        }
    }
    return false;
}

DT_APART dt_transform dt_object_shift(const dt_world *world, const dt_object *object) {
    const dt_placement *placement = dt_placement_of(object);
    if (!placement) {
        return (dt_transform){0};
    }
    dt_transform frame = dt_object_frame(world, object);
    return dt_frame_shift(&placement->authored, &frame);
}

DT_APART dt_vector dt_shifted(const dt_world *world, const dt_object *object, dt_vector authored) {
    dt_transform shift = dt_object_shift(world, object);
    return dt_out_of_frame(&shift, authored);
}

static dt_bounds swept(const dt_world *world, const dt_object *object, dt_bounds box, moment when) {
    for (int i = 0; i <= DT_ANCESTORS_MAX && object; i++, object = dt_parent_of(world, object)) {
        const dt_placement *placement = dt_placement_of(object);
        dt_transform frame = {0};
        const dt_object *mount =
            placement && when == NOW ? mount_of(world, placement, &frame.position) : NULL;
        if (mount) {
            return swept(world, mount, dt_bounds_out_of_frame(&frame, dt_bounds_any_way_round(box)),
                         NOW_WITHOUT_RIDES);
        }
        if (placement && is_under_way(world, placement)) {
            box = dt_bounds_between(&placement->live.from, &placement->live.to, box);
        } else {
            frame = own_frame(world, object, NOW_WITHOUT_RIDES, dt_now(world));
            box = dt_bounds_out_of_frame(&frame, box);
        }
    }
    return box;
}

dt_bounds dt_swept_bounds(const dt_world *world, const dt_object *object, dt_bounds own) {
    return swept(world, object, own, NOW);
}

// What is shown follows from stored state alone, so a replica and a late joiner agree on it.
static void show_live(const dt_placement *placement, dt_placing *placing) {
    const dt_placement_record *live = &placement->live;
    const dt_object *parent = dt_parent_of(placement->world, placement->object);
    dt_transform outer = parent ? dt_frame_at_rest(placement->world, parent) : (dt_transform){0};
    *placing = (dt_placing){live->parent, live->carrier, dt_frame_out_of(&outer, &live->to),
                            .move_start = live->start, .move_end = live->end};
    if (live->end) {
        placing->world_from = dt_frame_out_of(&outer, &live->from);
    }
    placing->shift = dt_frame_shift(&placement->authored, &placing->world);
    dt_vector facing;
    bool has_facing = dt_object_facing(placement->object, &facing);
    if (has_facing) {
        placing->facing = dt_rotate(placing->shift.rotation, facing);
    }
    if (live->parent.size) {
        placing->local = live->to;
        placing->local_from = live->from;
    }
    if (live->parent.size && has_facing) {
        placing->local_facing =
            dt_rotate(dt_frame_shift(&placement->authored, &live->to).rotation, facing);
    }
}

bool dt_show_placing(const dt_object *object, dt_placing *placing) {
    if (dt_placement_of(object)) {
        show_live(dt_placement_of(object), placing);
        return true;
    }
    if (!object->spec->has_rotation) {
        return false;
    }
    *placing = (dt_placing){.world = dt_authored_frame(object)};
    dt_vector facing;
    placing->facing = dt_object_facing(object, &facing) ? facing : (dt_vector){0};
    return true;
}

void dt_entry_place(dt_entry *entry) {
    entry->has_placing = true;
    entry->position = entry->placing.world.position;
    entry->facing = entry->placing.facing;
}

dt_vector dt_entry_point(const dt_entry *entry, dt_vector authored) {
    return entry->has_placing ? dt_out_of_frame(&entry->placing.shift, authored) : authored;
}

static void shift_in_place(char *copy, dt_bytes bag, uint32_t tag, const dt_transform *shift) {
    dt_bytes field = dt_bag_bytes(bag, tag);
    dt_vector vector;
    if (dt_bag_read_vector(field, &vector)) {
        dt_bag_replace_vector(copy + (field.data - bag.data),
                              dt_within_world(dt_out_of_frame(shift, vector)));
    }
}

DT_APART dt_bytes dt_shown_approach(dt_run *run) {
    dt_bytes bag = run->params.approach;
    if (bag.size > sizeof run->shown_approach) {
        return bag;
    }
    dt_placing placing;
    show_live(dt_placement_of(run->object), &placing);
    char *space = run->shown_approach;
    dt_bytes shown = dt_bytes_place(&space, bag);
    shift_in_place(run->shown_approach, bag, DT_APPROACH_SPOT, &placing.shift);
    shift_in_place(run->shown_approach, bag, DT_APPROACH_FACING,
                   &(dt_transform){.rotation = placing.shift.rotation});
    return shown;
}

static double within_world(double coordinate) {
    return dt_greater(-DT_COORDINATE_MAX, dt_lesser(coordinate, DT_COORDINATE_MAX)) + 0.0;
}

dt_vector dt_within_world(dt_vector at) {
    return (dt_vector){within_world(at.x), within_world(at.y), within_world(at.z)};
}
