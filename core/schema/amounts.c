#include "core/amounts.h"

#include "core/fields.h"

enum { NAME = 1, COUNT, AMOUNT_BYTES_MAX = DT_ID_BYTES_MAX + 3 * DT_VARINT_BYTES_MAX };

// Takes a field's key, which for these two is one byte.
static bool skip_key(dt_bytes *bag, uint32_t tag, dt_wire wire) {
    if (!bag->size || (uint8_t)*bag->data != (tag << 2 | wire)) {
        return false;
    }
    *bag = (dt_bytes){bag->data + 1, bag->size - 1};
    return true;
}

// As dt_items_next, and quicker for the usual length of one byte.
static bool take_item(dt_bytes *rest, dt_bytes *item) {
    size_t size = rest->size ? (uint8_t)*rest->data : 0;
    if (size >= rest->size || size >= 0x80) {
        return dt_items_next(rest, item);
    }
    *item = (dt_bytes){rest->data + 1, size};
    *rest = (dt_bytes){item->data + size, rest->size - size - 1};
    return true;
}

// Every purchase reads several, so this relies on the order of the fields. `digits` gets the count
// as it is written.
static bool next(dt_bytes *rest, dt_amount *amount, dt_bytes *digits) {
    dt_bytes bag;
    if (!take_item(rest, &bag)) {
        return false;
    }
    *amount = (dt_amount){.count = 1};
    *digits = (dt_bytes){0};
    if (skip_key(&bag, NAME, DT_WIRE_BYTES) && take_item(&bag, &amount->name) &&
        skip_key(&bag, COUNT, DT_WIRE_INTEGER)) {
        *digits = bag;
        uint64_t zigzag = 0;
        dt_varint_read(&bag, &zigzag);
        amount->count = (int32_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
    return true;
}

DT_FLAT bool dt_amounts_next(dt_bytes *rest, dt_amount *amount) {
    return next(rest, amount, &(dt_bytes){0});
}

static int64_t find(dt_bytes list, dt_bytes name, dt_bytes *digits) {
    for (dt_amount amount; next(&list, &amount, digits);) {
        if (dt_bytes_equal(amount.name, name)) {
            return amount.count;
        }
    }
    return 0;
}

DT_FLAT int64_t dt_amount_of(dt_bytes list, dt_bytes name) {
    return find(list, name, &(dt_bytes){0});
}

DT_FLAT bool dt_amounts_lower(char *list, size_t size, dt_amount by, int64_t least) {
    dt_bytes digits = {0};
    int64_t left = find((dt_bytes){list, size}, by.name, &digits) - by.count;
    // A varint has seven bits a byte, and this one must need its last.
    if (left < least || digits.size - 1 >= DT_VARINT_BYTES_MAX ||
        !(dt_zigzag(left) >> 7 * (digits.size - 1))) {
        return false;
    }
    dt_varint_write(list + (digits.data - list), dt_zigzag(left));
    return true;
}

void dt_amounts_add(dt_buffer *list, dt_amount amount) {
    char *at = dt_buffer_reserve(list, amount.name.size + 3 * (size_t)DT_VARINT_BYTES_MAX);
    if (at) {
        // As after dt_items_open, one byte is left for the length.
        size_t mark = list->size + 1;
        at = dt_field_write_bytes(at + 1, NAME, amount.name);
        list->size = (size_t)(dt_field_write_integer(at, COUNT, amount.count) - list->data);
        dt_bag_close(list, mark);
    }
}

bool dt_amounts_set(dt_buffer *list, dt_amount amount) {
    dt_bytes rest = dt_buffer_bytes(list);
    size_t start = 0;
    bool was_there = false;
    for (dt_amount old; !was_there && dt_amounts_next(&rest, &old);) {
        was_there = dt_bytes_equal(old.name, amount.name);
        start = was_there ? start : list->size - rest.size;
    }
    // What follows it waits beyond the room that the new one can take.
    if (!dt_buffer_reserve(list, AMOUNT_BYTES_MAX) || list->failed) {
        return false;
    }
    char *parked = list->data + start + AMOUNT_BYTES_MAX;
    memmove(parked, list->data + list->size - rest.size, rest.size);
    list->size = start;
    if (amount.count) {
        dt_amounts_add(list, amount);
    }
    memmove(list->data + list->size, parked, rest.size);
    list->size += rest.size;
    return was_there;
}
