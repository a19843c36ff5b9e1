// The one codec between structs and bags. A slot is a member of a struct, and a layout gives each
// of a struct's slots a tag. Stored records, the field table and the nodes' messages all use it.
#ifndef DT_CORE_LAYOUT_H
#define DT_CORE_LAYOUT_H

#include "core/bag.h"

typedef struct dt_shape dt_shape;

typedef enum dt_slot_type {
    DT_SLOT_UNUSED,
    DT_SLOT_COUNT,  // int64_t from 0 to 2^53: times, serials and counters
    DT_SLOT_WORD,   // any 64 bits
    DT_SLOT_INT32,  // int32_t
    DT_SLOT_SMALL,  // an enum or a uint32_t, below `limit`
    DT_SLOT_BOOL,   // bool
    DT_SLOT_NUMBER, // a positive double
    DT_SLOT_BYTES,  // dt_bytes: at most `limit` if that is set, and a bag if there is a `shape`
    DT_SLOT_VECTOR,
    DT_SLOT_QUATERNION,
} dt_slot_type;

typedef struct dt_slot {
    uint16_t offset;
    uint16_t type;
    uint32_t limit;
    const dt_shape *shape;
} dt_slot;

typedef struct dt_layout {
    const dt_slot *slots; // By tag.
    uint32_t slot_count;
    uint32_t struct_size;
} dt_layout;

// clang-format off
#define DT_SLOT(record, tag, member, type, limit, shape) [tag] = {offsetof(record, member), DT_SLOT_##type, limit, shape}
#define DT_LAYOUT(record, slots) {slots, DT_COUNT(slots), sizeof(record)}
// clang-format on

enum { DT_TAG_BYTES_MAX = 2 };

// The most that a member takes as a field.
static inline size_t dt_slot_room(const dt_slot *slot, const void *member) {
    size_t content = slot->type == DT_SLOT_BYTES ? ((const dt_bytes *)member)->size : 0;
    return DT_TAG_BYTES_MAX + DT_VARINT_BYTES_MAX + content;
}

// The zigzag of what is never negative is its double.
DT_ALWAYS_INLINE char *dt_slot_write_natural(char *at, uint32_t tag, uint64_t value) {
    return value ? dt_varint_write(dt_varint_write(at, (uint64_t)tag << 2), value << 1) : at;
}

DT_ALWAYS_INLINE char *dt_slot_write_signed(char *at, uint32_t tag, int64_t value) {
    return value ? dt_field_write_integer(at, tag, value) : at;
}

// Leaves out zero, and takes no vector. Returns the end of what it wrote.
DT_ALWAYS_INLINE char *dt_slot_write(char *at, const dt_slot *slot, uint32_t tag,
                                     const void *member) {
    const dt_bytes *bytes = member;
    const double *number = member;
    switch (slot->type) {
    case DT_SLOT_COUNT:
        return dt_slot_write_natural(at, tag, *(const uint64_t *)member);
    case DT_SLOT_SMALL:
        return dt_slot_write_natural(at, tag, *(const uint32_t *)member);
    case DT_SLOT_BOOL:
        return dt_slot_write_natural(at, tag, *(const bool *)member);
    case DT_SLOT_WORD:
        return dt_slot_write_signed(at, tag, *(const int64_t *)member);
    case DT_SLOT_INT32:
        return dt_slot_write_signed(at, tag, *(const int32_t *)member);
    case DT_SLOT_NUMBER:
        return *number != 0 ? dt_field_write_number(at, tag, *number) : at;
    case DT_SLOT_BYTES:
        return bytes->size ? dt_field_write_bytes(at, tag, *bytes) : at;
    default:
        return at;
    }
}

// Appends the fields with tags from `first` to `last`. `part` is the piece of the record's struct
// that starts at `part_offset` and holds them all. The slots and tags must be constants: then the
// compiler turns the table into straight code, which is a third of the work.
DT_ALWAYS_INLINE void dt_slots_write(dt_buffer *out, const dt_slot *slots, uint32_t first,
                                     uint32_t last, const void *part, size_t part_offset) {
    size_t room = 0;
#pragma GCC unroll 32
    for (uint32_t tag = first; tag <= last; tag++) {
        room += dt_slot_room(&slots[tag], (const char *)part + (slots[tag].offset - part_offset));
    }
    char *at = dt_buffer_reserve(out, room);
    if (at) {
#pragma GCC unroll 32
        for (uint32_t tag = first; tag <= last; tag++) {
            const char *member = (const char *)part + (slots[tag].offset - part_offset);
            at = dt_slot_write(at, &slots[tag], tag, member);
        }
        out->size = (size_t)(at - out->data);
    }
}

// The same for a whole record, of a layout that is chosen at run time.
void dt_layout_write(dt_buffer *out, const dt_layout *layout, const void *record);

// Appends the member as a field, even if it is zero.
void dt_slot_add(dt_buffer *out, const dt_slot *slot, uint32_t tag, const void *record);
// Sets the member. False if the field is of another type, or out of a record's bounds.
bool dt_slot_read(const dt_slot *slot, const dt_bag_field *field, void *record);

// Fills the struct, which borrows from the bag. False if anything is malformed or out of bounds.
bool dt_layout_read(const dt_layout *layout, dt_bytes bag, void *record);
// The same for the fields that come before the first with a tag above `last`.
bool dt_layout_read_head(const dt_layout *layout, dt_bytes bag, uint32_t last, void *record);

#endif
