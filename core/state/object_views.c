// What can be read of an object.
#include "state/placements.h"

const dt_object *dt_world_object(const dt_world *world, dt_bytes id) {
    return dt_object_find(world, id);
}

dt_bytes dt_object_id(const dt_object *object) {
    return dt_spec_id(object->spec);
}

const dt_state *dt_object_state(const dt_object *object) {
    return &object->state;
}

const dt_design *dt_object_design(const dt_object *object) {
    return dt_design_of(object);
}

dt_origin dt_object_origin(const dt_object *object) {
    return (dt_origin)object->origin;
}

static bool facing_of(const dt_spec *spec, dt_vector *facing) {
    const dt_definition *fields = &spec->shared->design->fields;
    *facing = fields->facing;
    return dt_bag_read_vector(dt_bag_bytes(dt_spec_own(spec), DT_FIELD_FACING), facing) ||
           DT_GIVEN(fields, DT_FIELD_FACING);
}

bool dt_object_facing(const dt_object *object, dt_vector *facing) {
    return facing_of(object->spec, facing);
}

void dt_spec_entry(const dt_spec *spec, dt_entry *entry) {
    const dt_design *design = spec->shared->design;
    dt_bytes name = dt_bag_bytes(dt_spec_own(spec), DT_FIELD_NAME);
    *entry = (dt_entry){
        .id = dt_spec_id(spec),
        .kind = design->kind,
        .name = name.size ? name : design->fields.name,
        .prompt = design->prompt,
        .tags = design->fields.tags,
        .item = design->fields.item,
        .custom = design->fields.custom,
        .public_json = design->fields.public_json,
        .position = dt_spec_position(spec),
        .has_position = spec->has_position,
        .range = design->fields.range,
        .positions = dt_kind_has(design->kind, DT_FIELD_POSITIONS) ? design->fields.positions : 0,
        .looks = dt_buffer_bytes(&design->looks),
        .bytes_max = design->point_count ? spec->shared->entry_bytes : 0,
    };
    entry->has_facing = facing_of(spec, &entry->facing);
}

void dt_object_entry(const dt_object *object, dt_entry *entry) {
    dt_spec_entry(object->spec, entry);
    entry->handle = object->handle;
    entry->state = object->state;
    entry->is_concealed = dt_object_is_concealed(object);
    if (dt_show_placing(object, &entry->placing)) {
        dt_entry_place(entry);
    }
}

void dt_object_authored(const dt_object *object, dt_buffer *out) {
    dt_bag_add_bytes(out, DT_FIELD_ID, dt_spec_id(object->spec));
    dt_bag_merge(out, object->spec->shared->authored, dt_spec_own(object->spec));
}

bool dt_object_command_is_enabled(const dt_object *object, dt_bytes command) {
    return !object->activity ||
           !dt_items_contain(dt_block_bytes(object->activity->disabled_commands), command);
}

dt_object_record dt_object_as_record(const dt_object *object) {
    return (dt_object_record){.handle = object->handle,
                              .origin = (dt_origin)object->origin,
                              .id = dt_spec_id(object->spec),
                              .own = dt_spec_own(object->spec),
                              .design = object->spec->shared->number,
                              .state = object->state,
                              .absence = object->absence,
                              .listed = object->listed};
}

dt_commands_record dt_object_commands(const dt_object *object) {
    const dt_activity *activity = object->activity;
    return (dt_commands_record){object->handle,
                                dt_block_bytes(activity ? activity->disabled_commands : NULL),
                                dt_block_bytes(activity ? activity->progress : NULL)};
}
