#include "core/amounts.h"

#include "core/fields.h"

enum { NAME = 1, COUNT, AMOUNT_BYTES_MAX = DT_ID_BYTES_MAX + 3 * DT_VARINT_BYTES_MAX };

DT_FLAT bool dt_amounts_next(dt_bytes *rest, dt_amount *amount) {
    dt_bytes bag;
    if (!dt_items_next(rest, &bag)) {
        return false;
    }
    *amount = (dt_amount){.count = 1};
    for (dt_bag_field field; dt_bag_next(&bag, &field);) {
        if (field.tag == NAME) {
            amount->name = field.bytes;
        } else if (field.tag == COUNT) {
            amount->count = (int32_t)field.integer;
        }
    }
    return true;
}

int64_t dt_amount_of(dt_bytes list, dt_bytes name) {
    for (dt_amount amount; dt_amounts_next(&list, &amount);) {
        if (dt_bytes_equal(amount.name, name)) {
            return amount.count;
        }
    }
    return 0;
}

void dt_amounts_add(dt_buffer *list, dt_amount amount) {
    size_t mark = dt_items_open(list);
    dt_bag_add_bytes(list, NAME, amount.name);
    dt_bag_add_integer(list, COUNT, amount.count);
    dt_bag_close(list, mark);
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
