// Bags as JSON, by the field table.
#include "api/json.h"
#include "api/present.h"
#include "codec/mesh_json.h"

static void add_coordinates(dt_buffer *out, dt_bytes bytes, size_t count) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    double numbers[4] = {0};
    dt_bag_read_numbers(bytes, numbers, count);
    DT_JSON_RAW(out, "{");
    for (size_t i = 0; i < count; i++) {
        dt_json_number(dt_json_key(out, axes[i]), numbers[i]);
    }
    DT_JSON_RAW(out, "}");
}

static void add_bags(dt_buffer *out, const dt_shape *shape, dt_bytes list, dt_bag_style style) {
    DT_JSON_RAW(out, "[");
    DT_EACH_ITEM (bag, list) {
        dt_json_next(out);
        dt_present_bag(out, shape, bag, style);
    }
    DT_JSON_RAW(out, "]");
}

// All at once. A world's meshes are too long for that, and go through a dt_mesh_writer.
static void add_flat_list(dt_buffer *out, dt_type type, dt_bytes words) {
    DT_JSON_RAW(out, "[");
    for (size_t at = 0; at + sizeof(uint32_t) <= words.size; at += sizeof(uint32_t)) {
        dt_json_next(out);
        dt_json_flat_item(out, type, words.data + at);
    }
    DT_JSON_RAW(out, "]");
}

static void add_member(dt_buffer *out, const dt_field *field, const dt_bag_field *value,
                       dt_bag_style style) {
    if (field->server_only && !style.is_server) {
        return;
    }
    dt_json_key(out, field->name);
    switch (field->type) {
    case DT_TYPE_BOOL:
        dt_json_bool(out, value->integer != 0);
        break;
    case DT_TYPE_INTEGER:
        dt_json_integer(out, value->integer);
        break;
    case DT_TYPE_NUMBER:
        dt_json_number(out, value->number);
        break;
    case DT_TYPE_ENUM:
        dt_json_name(out, field->names, value->integer);
        break;
    case DT_TYPE_ID:
    case DT_TYPE_TEXT:
        dt_json_text(out, value->bytes);
        break;
    case DT_TYPE_RAW:
        dt_buffer_add_bytes(out, value->bytes);
        break;
    case DT_TYPE_VECTOR:
    case DT_TYPE_QUATERNION:
        add_coordinates(out, value->bytes, field->type == DT_TYPE_VECTOR ? 3 : 4);
        break;
    case DT_TYPE_OBJECT:
        dt_present_bag(out, field->shape, value->bytes, style);
        break;
    case DT_TYPE_ID_LIST:
        dt_json_ids(out, value->bytes);
        break;
    case DT_TYPE_OBJECT_LIST:
        add_bags(out, field->shape, value->bytes, style);
        break;
    case DT_TYPE_FLOAT_LIST:
    case DT_TYPE_INDEX_LIST:
        add_flat_list(out, field->type, value->bytes);
        break;
    }
}

static bool has_default(const dt_shape *shape, const dt_field *field) {
    bool is_scalar = field->type == DT_TYPE_BOOL || field->type == DT_TYPE_INTEGER ||
                     field->type == DT_TYPE_NUMBER || field->type == DT_TYPE_ENUM;
    return (is_scalar || field->fallback_text) && !field->no_default && dt_shape_has(shape, field);
}

// For the tags from `first` up to, and not including, `end`.
static void add_defaults(dt_buffer *out, const dt_shape *shape, uint32_t first, uint32_t end,
                         dt_bag_style style) {
    for (uint32_t tag = first; style.with_defaults && tag < end; tag++) {
        const dt_field *field = &shape->fields[tag - 1];
        if (has_default(shape, field)) {
            dt_bag_field usual = {.integer = (int64_t)field->fallback,
                                  .number = field->fallback * (field->scaled ? style.scale : 1),
                                  .bytes = dt_string(field->fallback_text)};
            add_member(out, field, &usual, style);
        }
    }
}

// What a variant leaves out is the command's, and a condition's parts are each optional.
static bool is_partial(const dt_shape *shape) {
    return shape == &dt_variant_shape || shape == &dt_override_shape ||
           shape == &dt_condition_shape || shape == &dt_effect_shape;
}

void dt_present_bag_members(dt_buffer *out, const dt_shape *shape, dt_bytes bag,
                            dt_bag_style style) {
    style.with_defaults = style.with_defaults && !is_partial(shape);
    uint32_t next_tag = 1;
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        if (value.tag < next_tag || value.tag > shape->field_count) {
            continue;
        }
        add_defaults(out, shape, next_tag, value.tag, style);
        next_tag = value.tag + 1;
        const dt_field *field = &shape->fields[value.tag - 1];
        if (dt_shape_has(shape, field) && (field->type != DT_TYPE_RAW || value.bytes.size)) {
            add_member(out, field, &value, style);
        }
    }
    add_defaults(out, shape, next_tag, shape->field_count + 1, style);
}

void dt_present_bag(dt_buffer *out, const dt_shape *shape, dt_bytes bag, dt_bag_style style) {
    DT_JSON_RAW(out, "{");
    dt_present_bag_members(out, shape, bag, style);
    DT_JSON_RAW(out, "}");
}
