// The tagged byte layout of definitions, requests and stored records.
//
// A bag is a run of fields. Each starts with the varint `tag << 2 | wire`, followed by a zigzag
// varint, a little-endian double, or a varint length and that many bytes. Readers skip tags that
// they do not know. A list is a run of items, each a varint length and that many bytes.
// Definitions and requests keep their fields in tag order, so equal content is equal bytes.
#ifndef DT_CORE_BAG_H
#define DT_CORE_BAG_H

#include "core/bytes.h"

enum { DT_VARINT_BYTES_MAX = 10 };

typedef enum dt_wire { DT_WIRE_INTEGER, DT_WIRE_NUMBER, DT_WIRE_BYTES } dt_wire;

typedef struct dt_vector {
    double x, y, z;
} dt_vector;

typedef struct dt_quaternion {
    double x, y, z, w;
} dt_quaternion;

// A frame within an outer one. Zero is the identity, and a rotation need not be of unit length.
typedef struct dt_transform {
    dt_vector position;
    dt_quaternion rotation;
} dt_transform;

typedef struct dt_bag_field {
    uint32_t tag;
    dt_wire wire;
    int64_t integer;
    double number;
    dt_bytes bytes;
    dt_bytes encoded; // The whole field, for copying it to another bag.
} dt_bag_field;

// Returns the end of what it wrote.
static inline char *dt_varint_write(char *out, uint64_t value) {
#pragma GCC unroll 9
    for (int i = 1; i < DT_VARINT_BYTES_MAX; i++) {
        if (value < 0x80) {
            break;
        }
        *out++ = (char)(value | 0x80);
        value >>= 7;
    }
    *out++ = (char)value;
    return out;
}

static inline uint64_t dt_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

// These write one field where there is room for it, and return its end.
static inline char *dt_field_write_integer(char *at, uint32_t tag, int64_t value) {
    return dt_varint_write(dt_varint_write(at, (uint64_t)tag << 2), dt_zigzag(value));
}

DT_ALWAYS_INLINE char *dt_field_write_bytes(char *at, uint32_t tag, dt_bytes value) {
    at = dt_varint_write(dt_varint_write(at, (uint64_t)tag << 2 | DT_WIRE_BYTES), value.size);
    // Many ids are this short, and two overlapping words cost less than a call.
    if (value.size >= 4 && value.size <= 8) {
        memcpy(at, value.data, 4);
        memcpy(at + value.size - 4, value.data + value.size - 4, 4);
        return at + value.size;
    }
    dt_bytes_place(&at, value);
    return at;
}

char *dt_field_write_number(char *at, uint32_t tag, double value);

// Each reader takes one thing off the front of `rest`. It returns false at the end, and also at
// damage, which leaves `rest` not empty.
bool dt_varint_read(dt_bytes *rest, uint64_t *value);
bool dt_bag_next(dt_bytes *rest, dt_bag_field *field);
bool dt_items_next(dt_bytes *rest, dt_bytes *item);

#define DT_EACH_ITEM(item, list) \
    for (dt_bytes item, item##_rest = (list); dt_items_next(&item##_rest, &(item));)

bool dt_bag_find(dt_bytes bag, uint32_t tag, dt_bag_field *field);
// The bytes of a field, or none.
dt_bytes dt_bag_bytes(dt_bytes bag, uint32_t tag);
// The integer of a field, or 0.
int64_t dt_bag_integer(dt_bytes bag, uint32_t tag);

void dt_bag_add_integer(dt_buffer *bag, uint32_t tag, int64_t value);
void dt_bag_add_number(dt_buffer *bag, uint32_t tag, double value);
void dt_bag_add_bytes(dt_buffer *bag, uint32_t tag, dt_bytes value);
// A vector or a quaternion: bytes that hold three or four doubles.
void dt_bag_add_numbers(dt_buffer *bag, uint32_t tag, const double *values, size_t count);
void dt_bag_add_vector(dt_buffer *bag, uint32_t tag, dt_vector value);
// Writes over the bytes of a vector that is in a bag.
void dt_bag_replace_vector(char *bytes, dt_vector value);
// False unless `bytes` holds exactly `count` doubles.
bool dt_bag_read_numbers(dt_bytes bytes, double *values, size_t count);
bool dt_bag_read_vector(dt_bytes bytes, dt_vector *value);

// For content that is written in place: open a field or a list item, append the content, then
// close it with the mark.
size_t dt_bag_open(dt_buffer *bag, uint32_t tag);
size_t dt_items_open(dt_buffer *list);
void dt_bag_close(dt_buffer *bag, size_t mark);

// Appends the fields of both bags in tag order; where both have a tag, `over` wins.
void dt_bag_merge(dt_buffer *out, dt_bytes under, dt_bytes over);

void dt_items_add(dt_buffer *list, dt_bytes item);
// Appends the item unless the list has it, or takes it out.
void dt_items_set(dt_buffer *list, dt_bytes item, bool present);
size_t dt_items_count(dt_bytes list);
bool dt_items_contain(dt_bytes list, dt_bytes item);

#endif
