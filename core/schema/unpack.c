// Bags to structs and back, by the field table.
#include "core/fields.h"

#include <math.h>

enum { DEPTH_MAX = 80 };

static dt_wire wire_of(dt_type type) {
    if (type == DT_TYPE_BOOL || type == DT_TYPE_INTEGER || type == DT_TYPE_ENUM) {
        return DT_WIRE_INTEGER;
    }
    return type == DT_TYPE_NUMBER ? DT_WIRE_NUMBER : DT_WIRE_BYTES;
}

static const dt_field *field_of(const dt_shape *shape, const dt_bag_field *value) {
    return value->tag >= 1 && value->tag <= shape->field_count ? &shape->fields[value->tag - 1]
                                                               : NULL;
}

DT_APART void dt_unpack_over(const dt_shape *shape, dt_bytes bag, void *out) {
    dt_given *given = out;
    dt_bag_field value;
    while (dt_bag_next(&bag, &value)) {
        const dt_field *field = field_of(shape, &value);
        if (field) {
            dt_slot_read(&field->slot, &value, out);
            given->words[value.tag / 64] |= UINT64_C(1) << (value.tag % 64);
        }
    }
}

DT_APART void dt_unpack(const dt_shape *shape, dt_bytes bag, double scale, void *out) {
    memset(out, 0, shape->struct_size);
    for (uint32_t i = 0; i < shape->field_count; i++) {
        const dt_field *field = &shape->fields[i];
        if (field->fallback != 0 || field->fallback_text) {
            dt_bag_field usual = {.wire = wire_of(field->type),
                                  .integer = (int64_t)field->fallback,
                                  .number = field->fallback * (field->scaled ? scale : 1),
                                  .bytes = dt_string(field->fallback_text)};
            dt_slot_read(&field->slot, &usual, out);
        }
    }
    dt_unpack_over(shape, bag, out);
}

void dt_pack(const dt_shape *shape, const void *unpacked, dt_buffer *bag) {
    const dt_given *given = unpacked;
    for (uint32_t tag = 1; tag <= shape->field_count; tag++) {
        const dt_field *field = &shape->fields[tag - 1];
        if (DT_HAS_TAG(*given, tag) && dt_shape_has(shape, field)) {
            dt_slot_add(bag, &field->slot, tag, unpacked);
        }
    }
}

static bool are_coordinates(dt_bytes bytes, size_t count) {
    double numbers[4];
    bool sound = dt_bag_read_numbers(bytes, numbers, count);
    for (size_t i = 0; sound && i < count; i++) {
        sound = fabs(numbers[i]) <= DT_COORDINATE_MAX;
    }
    return sound;
}

static bool is_sound(const dt_shape *shape, dt_bytes bag, int depth);

static bool is_sound_list(const dt_field *field, dt_bytes list, int depth) {
    double count = 0;
    for (dt_bytes item; dt_items_next(&list, &item);) {
        count++;
        if (field->shape ? !is_sound(field->shape, item, depth) : item.size > DT_ID_BYTES_MAX) {
            return false;
        }
    }
    return list.size == 0 && count <= field->maximum;
}

static bool is_sound_value(const dt_field *field, const dt_bag_field *value, int depth) {
    switch (field->type) {
    case DT_TYPE_INTEGER:
        return (double)value->integer >= field->minimum && (double)value->integer <= field->maximum;
    case DT_TYPE_NUMBER:
        // The scale is not known here, so a distance has only to be usable.
        return field->scaled ? value->number >= 0 && value->number <= DT_COORDINATE_MAX
                             : value->number >= field->minimum && value->number <= field->maximum;
    case DT_TYPE_ENUM:
        return *dt_name(field->names, value->integer) != '\0';
    case DT_TYPE_ID:
        return value->bytes.size <= DT_ID_BYTES_MAX;
    case DT_TYPE_VECTOR:
        return are_coordinates(value->bytes, 3);
    case DT_TYPE_QUATERNION:
        return are_coordinates(value->bytes, 4);
    case DT_TYPE_OBJECT:
        return is_sound(field->shape, value->bytes, depth);
    case DT_TYPE_ID_LIST:
    case DT_TYPE_OBJECT_LIST:
        return is_sound_list(field, value->bytes, depth);
    default:
        return true;
    }
}

static bool is_sound(const dt_shape *shape, dt_bytes bag, int depth) {
    dt_bag_field value;
    for (uint32_t last_tag = 0; depth < DEPTH_MAX && dt_bag_next(&bag, &value);
         last_tag = value.tag) {
        const dt_field *field = field_of(shape, &value);
        if (value.tag <= last_tag || (field && (value.wire != wire_of(field->type) ||
                                                !is_sound_value(field, &value, depth + 1)))) {
            return false;
        }
    }
    return bag.size == 0;
}

bool dt_bag_is_sound(const dt_shape *shape, dt_bytes bag) {
    return is_sound(shape, bag, 0);
}
