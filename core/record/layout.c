#include "record/layout.h"

enum { KEY_BYTES_MAX = 2, FIELD_BYTES_MAX = KEY_BYTES_MAX + DT_VARINT_BYTES_MAX };

#define COUNT_MAX (INT64_C(1) << 53)

void dt_layout_write_part(dt_buffer *out, const dt_layout *layout, uint32_t first, uint32_t last,
                          const void *part, size_t part_offset) {
    // Room for every integer is taken at once, and again after each field that may be longer.
    const size_t room = (size_t)(last - first + 1) * FIELD_BYTES_MAX;
    char *at = dt_buffer_reserve(out, room);
    const dt_slot *slot = &layout->slots[first];
    for (uint64_t key = (uint64_t)first << 2; at && key <= (uint64_t)last << 2; key += 4, slot++) {
        const void *member = (const char *)part + (slot->offset - part_offset);
        int64_t integer = 0;
        if (slot->type == DT_SLOT_COUNT || slot->type == DT_SLOT_WORD) {
            integer = *(const int64_t *)member;
        } else if (slot->type == DT_SLOT_BYTES) {
            const dt_bytes *bytes = member;
            if (bytes->size) {
                out->size = (size_t)(at - out->data);
                if (!(at = dt_buffer_reserve(out, room + bytes->size))) {
                    return;
                }
                at = dt_varint_write(dt_varint_write(at, key | DT_WIRE_BYTES), bytes->size);
                dt_bytes_place(&at, *bytes);
            }
        } else if (slot->type == DT_SLOT_INT32 || slot->type == DT_SLOT_SMALL) {
            integer = *(const int32_t *)member;
        } else if (slot->type == DT_SLOT_BOOL) {
            integer = *(const bool *)member;
        } else if (slot->type == DT_SLOT_NUMBER && *(const double *)member != 0) {
            out->size = (size_t)(at - out->data);
            dt_bag_add_number(out, (uint32_t)(key >> 2), *(const double *)member);
            at = dt_buffer_reserve(out, room);
        }
        if (integer && at) {
            at = dt_varint_write(dt_varint_write(at, key), dt_zigzag(integer));
        }
    }
    if (at) {
        out->size = (size_t)(at - out->data);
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

static bool read_field(const dt_slot *slot, const dt_bag_field *field, void *member) {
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
    return false;
}

bool dt_layout_read_head(const dt_layout *layout, dt_bytes bag, uint32_t last, void *record) {
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        if (field.tag > last) {
            return true;
        }
        const dt_slot *slot = field.tag < layout->slot_count ? &layout->slots[field.tag] : NULL;
        if (slot && slot->type != DT_SLOT_UNUSED &&
            !read_field(slot, &field, (char *)record + slot->offset)) {
            return false;
        }
    }
    return bag.size == 0;
}

bool dt_layout_read(const dt_layout *layout, dt_bytes bag, void *record) {
    memset(record, 0, layout->struct_size);
    return dt_layout_read_head(layout, bag, UINT32_MAX, record);
}
