// Objects coming, going and being redefined, with every index that holds them.
#include "state/areas.h"
#include "state/collections.h"
#include "state/placements.h"

#include <stdlib.h>

enum { POSITION_BYTES = 3 * sizeof(double) };

// Many ids are this short, and two overlapping words cost less than a call.
static bool is_same_id(dt_bytes a, dt_bytes b) {
    if (a.size == b.size && a.size >= 4 && a.size <= 8) {
        return memcmp(a.data, b.data, 4) == 0 &&
               memcmp(a.data + a.size - 4, b.data + a.size - 4, 4) == 0;
    }
    return dt_bytes_equal(a, b);
}

dt_object *dt_object_find(const dt_world *world, dt_bytes id) {
    for (dt_node *node = dt_table_first(&world->objects, dt_world_hash(world, id)); node;
         node = dt_table_next(node)) {
        dt_object *object = DT_CONTAINER(node, dt_object, node);
        if (is_same_id(dt_spec_id(object->spec), id)) {
            return object;
        }
    }
    return NULL;
}

uint32_t dt_next_handle(dt_world *world) {
    size_t count = DT_LENGTH(world->free_handles, uint32_t);
    if (!count) {
        return (uint32_t)DT_LENGTH(world->slots, dt_object *);
    }
    world->free_handles.size -= sizeof(uint32_t);
    return DT_ARRAY(world->free_handles, uint32_t)[count - 1];
}

dt_activity *dt_activity_of(dt_world *world, dt_object *object) {
    if (!object->activity) {
        object->activity = dt_allocate(world, sizeof *object->activity);
    }
    return object->activity;
}

void dt_activity_tidy(dt_object *object) {
    dt_activity *activity = object->activity;
    if (activity && !activity->runs.count && !activity->timers.count &&
        !activity->disabled_commands && !activity->progress && !activity->placement) {
        free(activity);
        object->activity = NULL;
    }
}

static dt_spec *create_spec(dt_world *world, const dt_object_record *record) {
    dt_shared_design *shared = dt_design_numbered(world, record->design);
    if (!shared || record->id.size + record->own.size > UINT16_MAX) {
        return NULL;
    }
    dt_spec *spec = dt_allocate(world, sizeof *spec + record->id.size + record->own.size);
    if (!spec) {
        return NULL;
    }
    *spec = (dt_spec){.shared = shared,
                      .references = 1,
                      .own_size = (uint16_t)record->own.size,
                      .id_size = (uint8_t)record->id.size};
    dt_bytes position = dt_bag_bytes(record->own, DT_FIELD_POSITION);
    if (position.size == POSITION_BYTES) {
        spec->position_at =
            (uint16_t)(record->id.size + (size_t)(position.data - record->own.data));
    }
    spec->has_position = spec->position_at || DT_GIVEN(&shared->design->fields, DT_FIELD_POSITION);
    spec->has_rotation = dt_bag_bytes(record->own, DT_FIELD_ROTATION).size ||
                         DT_GIVEN(&shared->design->fields, DT_FIELD_ROTATION);
    char *space = spec->storage;
    dt_bytes_place(&space, record->id);
    dt_bytes_place(&space, record->own);
    shared->references++;
    return spec;
}

dt_vector dt_spec_position(const dt_spec *spec) {
    dt_vector position = spec->shared->design->fields.position;
    if (spec->position_at) {
        dt_bag_read_vector((dt_bytes){spec->storage + spec->position_at, POSITION_BYTES},
                           &position);
    }
    return position;
}

void dt_spec_release(dt_spec *spec) {
    if (spec && --spec->references == 0) {
        dt_design_release(spec->shared);
        free(spec);
    }
}

// A marker's cell is wide enough for a gather to find it among the eight around the eye.
static double cell_size_of(const dt_design *design) {
    double marker_cell = 2 * DT_MARKER_SLACK * design->fields.marker_range;
    double wide_cell = DT_WIDE_CELL_CM * design->scale;
    if (marker_cell <= 0) {
        return DT_CELL_CM * design->scale;
    }
    return marker_cell > wide_cell ? marker_cell : wide_cell;
}

static bool note_unplaced(dt_world *world, uint32_t handle) {
    while (DT_LENGTH(world->unplaced, uint64_t) <= handle / 64 && !world->unplaced.failed) {
        dt_buffer_add(&world->unplaced, &(uint64_t){0}, sizeof(uint64_t));
    }
    if (!world->unplaced.failed) {
        DT_ARRAY(world->unplaced, uint64_t)[handle / 64] |= UINT64_C(1) << handle % 64;
    }
    return !world->unplaced.failed;
}

bool dt_object_regrid(dt_world *world, dt_object *object) {
    const dt_spec *spec = object->spec;
    const dt_design *design = dt_design_of(object);
    // It has nothing to index, or memory for that ran out.
    if (!object->member_count) {
        return true;
    }
    dt_member *member = dt_members_of(object) + dt_items_count(design->fields.tags);
    bool ok = true;
    for (size_t i = !spec->has_position; i <= design->point_count; i++, member++) {
        dt_vector at = i ? design->points[i - 1].position : dt_spec_position(spec);
        if (dt_placement_of(object)) {
            dt_group_leave(&world->object_grid.cells, member);
        } else if (!member->group) {
            ok &= dt_grid_join(&world->object_grid, at, cell_size_of(design), member, object);
        }
    }
    return dt_expect(world, ok);
}

static bool join_indexes(dt_world *world, dt_object *object) {
    const dt_spec *spec = object->spec;
    const dt_design *design = dt_design_of(object);
    spec->shared->objects++;
    world->content_bytes += spec->id_size + spec->own_size;
    size_t count = dt_items_count(design->fields.tags) + spec->has_position + design->point_count;
    if (count > 1 && !(object->members.several = dt_allocate(world, count * sizeof(dt_member)))) {
        return false;
    }
    object->member_count = (uint8_t)count;
    bool ok =
        dt_tags_join(world, object) && (spec->has_position || note_unplaced(world, object->handle));
    return dt_expect(world, ok) && dt_placement_follow_spec(world, object);
}

static void forget_members(dt_object *object) {
    if (object->member_count > 1) {
        free(object->members.several);
    }
    object->members.only = (dt_member){0};
    object->member_count = 0;
}

static void leave_indexes(dt_world *world, dt_object *object) {
    size_t tag_count = dt_items_count(dt_design_of(object)->fields.tags);
    dt_tags_leave(world, object);
    for (size_t i = tag_count; i < object->member_count; i++) {
        dt_group_leave(&world->object_grid.cells, &dt_members_of(object)[i]);
    }
    forget_members(object);
    object->spec->shared->objects--;
    world->content_bytes -= (size_t)object->spec->id_size + object->spec->own_size;
}

static bool make_slot(dt_world *world, uint32_t handle) {
    size_t size = ((size_t)handle + 1) * sizeof(dt_object *);
    if (size > world->slots.size) {
        char *space = dt_buffer_reserve(&world->slots, size - world->slots.size);
        if (!space) {
            return dt_expect(world, false);
        }
        memset(space, 0, size - world->slots.size);
        world->slots.size = size;
    }
    return true;
}

static dt_object *create_object(dt_world *world, uint32_t handle, dt_spec *spec) {
    dt_object *object = make_slot(world, handle) ? dt_allocate(world, sizeof *object) : NULL;
    if (!object || !dt_expect(world, dt_table_insert(&world->objects, &object->node,
                                                     dt_world_hash(world, dt_spec_id(spec))))) {
        free(object);
        return NULL;
    }
    object->spec = spec;
    object->handle = handle;
    DT_ARRAY(world->slots, dt_object *)[handle] = object;
    dt_tree_insert(world, object);
    return object;
}

void dt_apply_state(dt_object *object, const dt_state *state, uint32_t absence) {
    object->state = *state;
    object->value = state->value;
    object->absence = state->phase != DT_PHASE_DISABLED ? 0
                      : absence                         ? (uint8_t)absence
                                                        : DT_ABSENT_UNEXPLAINED;
}

static bool apply_object(dt_world *world, const void *stored) {
    const dt_object_record *record = stored;
    dt_object *object = dt_object_at(world, record->handle);
    dt_spec *spec = object == dt_object_find(world, record->id) ? create_spec(world, record) : NULL;
    if (!spec) {
        return false;
    }
    dt_spec *old = object ? object->spec : NULL;
    if (object) {
        leave_indexes(world, object);
        object->spec = spec;
    } else if (!(object = create_object(world, record->handle, spec))) {
        dt_spec_release(spec);
        return false;
    }
    object->origin = (uint8_t)record->origin;
    object->listed = record->listed;
    dt_apply_state(object, &record->state, record->absence);
    bool ok = join_indexes(world, object);
    dt_define_area(world, object);
    if (old) {
        dt_design_drop_if_unused(world, old->shared);
        dt_spec_release(old);
    }
    return ok;
}

static bool apply_commands(dt_world *world, const void *stored) {
    const dt_commands_record *record = stored;
    dt_object *object = dt_object_at(world, record->handle);
    if (!object) {
        return true;
    }
    dt_activity *activity = dt_activity_of(world, object);
    bool ok = activity &&
              dt_block_set(world, &activity->disabled_commands, record->disabled_commands) &&
              dt_block_set(world, &activity->progress, record->progress);
    dt_activity_tidy(object);
    return ok;
}

static bool apply_removal(dt_world *world, const void *stored) {
    const dt_commands_record *record = stored;
    dt_object *object = dt_object_at(world, record->handle);
    if (!object) {
        return true;
    }
    for (dt_run *run; (run = dt_run_of(dt_first_run(object)));) {
        run->stored.detached = true;
        dt_run_unlink_object(run);
    }
    while (object->activity && object->activity->timers.first) {
        dt_timer_drop(world, DT_CONTAINER(object->activity->timers.first, dt_timer, object_link));
    }
    dt_placement_end(world, object);
    bool ok = !object->activity || apply_commands(world, &(dt_commands_record){record->handle});
    dt_forget_area(world, object);
    leave_indexes(world, object);
    dt_design_drop_if_unused(world, object->spec->shared);
    dt_tree_remove(world, object);
    dt_table_remove(&world->objects, &object->node);
    DT_ARRAY(world->slots, dt_object *)[object->handle] = NULL;
    object->node.next = world->deferred_objects;
    world->deferred_objects = &object->node;
    if (!world->loading && !world->is_replica) {
        dt_buffer_add(&world->free_handles, &object->handle, sizeof object->handle);
    }
    return ok && dt_expect(world, !world->free_handles.failed);
}

void dt_object_free(dt_node *node) {
    dt_object *object = DT_CONTAINER(node, dt_object, node);
    if (object->activity) {
        free(object->activity->disabled_commands);
        free(object->activity->progress);
        free(object->activity->watches);
        free(object->activity->placement);
        free(object->activity);
    }
    forget_members(object);
    dt_spec_release(object->spec);
    free(object);
}

static const void *next(dt_walk *walk) {
    const dt_object *object = NULL;
    while (!object && walk->index < DT_LENGTH(walk->world->slots, dt_object *)) {
        object = dt_object_at(walk->world, walk->index++);
    }
    return object;
}

static void restate(const void *item, dt_walk *walk) {
    const dt_object *object = item;
    if (walk->is_checkpoint) {
        dt_design_log(walk->context, object->spec->shared);
    } else {
        dt_design_record design = dt_design_as_record(object->spec->shared);
        walk->put(walk, DT_RECORD_DESIGN, &design);
    }
    dt_object_record record = dt_object_as_record(object);
    walk->put(walk, DT_RECORD_OBJECT, &record);
    const dt_placement *placement = dt_placement_of(object);
    if (placement && placement->live.is_moved) {
        walk->put(walk, DT_RECORD_PLACEMENT, &placement->live);
    }
    dt_commands_record commands = dt_object_commands(object);
    if (commands.disabled_commands.size || commands.progress.size) {
        walk->put(walk, DT_RECORD_COMMANDS, &commands);
    }
}

static void demolish(dt_world *world, size_t *left) {
    dt_registry_free_some(&world->tag_groups, NULL, left);
    dt_registry_free_some(&world->object_grid.cells, NULL, left);
    dt_table_free(&world->objects, NULL);
    for (; *left && world->slots.size; --*left, world->slots.size -= sizeof(dt_object *)) {
        dt_object *object = dt_object_at(world, DT_LENGTH(world->slots, dt_object *) - 1);
        if (object) {
            dt_object_free(&object->node);
        }
    }
}

const dt_collection dt_objects_collection = {
    &dt_object_layout,   apply_object,        next, restate, dt_object_export,
    DT_DOCUMENT_OBJECTS, .demolish = demolish};
const dt_collection dt_commands_collection = {&dt_commands_layout, apply_commands};
const dt_collection dt_removals_collection = {&dt_commands_layout, apply_removal};
