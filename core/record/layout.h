// Stored records as bags. A layout gives each member of a record's struct a tag; zero is left out.
#ifndef DT_RECORD_LAYOUT_H
#define DT_RECORD_LAYOUT_H

#include "core/fields.h"

typedef enum dt_slot_type {
    DT_SLOT_UNUSED,
    DT_SLOT_COUNT,  // int64_t from 0 to 2^53: times, serials and counters
    DT_SLOT_WORD,   // any 64 bits
    DT_SLOT_INT32,  // int32_t
    DT_SLOT_SMALL,  // an enum or a uint32_t, below `limit`
    DT_SLOT_BOOL,   // bool
    DT_SLOT_NUMBER, // a positive double
    DT_SLOT_BYTES,  // dt_bytes: at most `limit` if that is set, and a bag if there is a `shape`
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

// Appends the fields with tags from `first` to `last`. `part` is the piece of the record's struct
// that starts at `part_offset` and holds them all.
void dt_layout_write_part(dt_buffer *out, const dt_layout *layout, uint32_t first, uint32_t last,
                          const void *part, size_t part_offset);

static inline void dt_layout_write(dt_buffer *out, const dt_layout *layout, const void *record) {
    dt_layout_write_part(out, layout, 1, layout->slot_count - 1, record, 0);
}

// Fills the struct, which borrows from the bag. False if anything is malformed or out of bounds.
bool dt_layout_read(const dt_layout *layout, dt_bytes bag, void *record);
// The same for the fields that come before the first with a tag above `last`.
bool dt_layout_read_head(const dt_layout *layout, dt_bytes bag, uint32_t last, void *record);

#endif
