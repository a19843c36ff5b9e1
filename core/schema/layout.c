#include "core/fields.h"

#define COUNT_MAX (INT64_C(1) << 53)

static size_t doubles_in(const dt_slot *slot) {
    return slot->type == DT_SLOT_VECTOR ? 3 : 4 * (size_t)(slot->type == DT_SLOT_QUATERNION);
}

static void add_unless_zero(dt_buffer *out, uint32_t tag, const void *member, size_t count) {
    static const char zeros[sizeof(dt_quaternion)];
    if (memcmp(member, zeros, count * sizeof(double)) != 0) {
        dt_bag_add_numbers(out, tag, member, count);
    }
}

void dt_layout_write(dt_buffer *out, const dt_layout *layout, const void *record) {
    for (uint32_t tag = 1; tag < layout->slot_count; tag++) {
        const dt_slot *slot = &layout->slots[tag];
        const char *member = (const char *)record + slot->offset;
        char *at = dt_buffer_reserve(out, dt_slot_room(slot, member));
        if (slot->type >= DT_SLOT_VECTOR) {
            add_unless_zero(out, tag, member, doubles_in(slot));
        } else if (at) {
            out->size += (size_t)(dt_slot_write(at, slot, tag, member) - at);
        }
    }
}

void dt_slot_add(dt_buffer *out, const dt_slot *slot, uint32_t tag, const void *record) {
    const void *member = (const char *)record + slot->offset;
    char *at = dt_buffer_reserve(out, dt_slot_room(slot, member));
    size_t size = at ? (size_t)(dt_slot_write(at, slot, tag, member) - at) : 0;
    out->size += size;
    if (doubles_in(slot)) {
        dt_bag_add_numbers(out, tag, member, doubles_in(slot));
    } else if (!size && slot->type == DT_SLOT_BYTES) {
        dt_bag_add_bytes(out, tag, (dt_bytes){0});
    } else if (!size && slot->type == DT_SLOT_NUMBER) {
        dt_bag_add_number(out, tag, *(const double *)member);
    } else if (!size) {
        dt_bag_add_integer(out, tag, 0);
    }
}

static bool read_integer(const dt_slot *slot, int64_t integer, void *member) {
    switch (slot->type) {
    case DT_SLOT_COUNT:
    case DT_SLOT_WORD:
        *(int64_t *)member = integer;
        return slot->type == DT_SLOT_WORD || (integer >= 0 && integer <= COUNT_MAX);
    case DT_SLOT_INT32:
        *(int32_t *)member = (int32_t)integer;
        return integer >= INT32_MIN && integer <= INT32_MAX;
    case DT_SLOT_SMALL:
        *(uint32_t *)member = (uint32_t)integer;
        return integer >= 0 && integer < slot->limit;
    case DT_SLOT_BOOL:
        *(bool *)member = integer != 0;
        return true;
    default:
        return false;
    }
}

bool dt_slot_read(const dt_slot *slot, const dt_bag_field *field, void *record) {
    void *member = (char *)record + slot->offset;
    if (field->wire == DT_WIRE_INTEGER) {
        return read_integer(slot, field->integer, member);
    }
    if (field->wire == DT_WIRE_NUMBER && slot->type == DT_SLOT_NUMBER) {
        *(double *)member = field->number;
        return field->number > 0 && field->number <= DT_COORDINATE_MAX;
    }
    if (field->wire == DT_WIRE_BYTES && slot->type == DT_SLOT_BYTES) {
        *(dt_bytes *)member = field->bytes;
        return (!slot->limit || field->bytes.size <= slot->limit) &&
               (!slot->shape || dt_bag_is_sound(slot->shape, field->bytes));
    }
    return doubles_in(slot) && dt_bag_read_numbers(field->bytes, member, doubles_in(slot));
}

bool dt_layout_read_head(const dt_layout *layout, dt_bytes bag, uint32_t last, void *record) {
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        if (field.tag > last) {
            return true;
        }
        const dt_slot *slot = field.tag < layout->slot_count ? &layout->slots[field.tag] : NULL;
        if (slot && slot->type != DT_SLOT_UNUSED && !dt_slot_read(slot, &field, record)) {
            return false;
        }
    }
    return bag.size == 0;
}

bool dt_layout_read(const dt_layout *layout, dt_bytes bag, void *record) {
    memset(record, 0, layout->struct_size);
    return dt_layout_read_head(layout, bag, UINT32_MAX, record);
}
