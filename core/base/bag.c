#include "core/bag.h"

enum { NUMBER_BYTES = 8, FIELD_HEAD_BYTES_MAX = 2 * DT_VARINT_BYTES_MAX };

// Readers work on offsets and write `rest` once, since copying it about stalls the processor.
static dt_bytes take(dt_bytes *rest, size_t size) {
    const char *data = rest->data;
    rest->data = data + size;
    rest->size -= size;
    return (dt_bytes){data, size};
}

static inline bool varint_at(const dt_bytes *bytes, size_t *at, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; *at < bytes->size && i < DT_VARINT_BYTES_MAX; i++) {
        unsigned char byte = (unsigned char)bytes->data[(*at)++];
        sum |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

bool dt_varint_read(dt_bytes *rest, uint64_t *value) {
    size_t at = 0;
    if (!varint_at(rest, &at, value)) {
        return false;
    }
    take(rest, at);
    return true;
}

static double read_number(const char *at) {
    uint64_t bits = 0;
    memcpy(&bits, at, sizeof bits);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    bits = __builtin_bswap64(bits);
#endif
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static char *write_number(char *at, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    for (int i = 0; i < NUMBER_BYTES; i++) {
        *at++ = (char)(bits >> (8 * i));
    }
    return at;
}

char *dt_field_write_number(char *at, uint32_t tag, double value) {
    return write_number(dt_varint_write(at, (uint64_t)tag << 2 | DT_WIRE_NUMBER), value);
}

static void add_varint(dt_buffer *out, uint64_t value) {
    char *space = dt_buffer_reserve(out, DT_VARINT_BYTES_MAX);
    if (space) {
        out->size += (size_t)(dt_varint_write(space, value) - space);
    }
}

bool dt_items_next(dt_bytes *rest, dt_bytes *item) {
    size_t at = 0;
    uint64_t size;
    if (!varint_at(rest, &at, &size) || size > rest->size - at) {
        return false;
    }
    *item = (dt_bytes){take(rest, at + size).data + at, size};
    return true;
}

bool dt_bag_next(dt_bytes *rest, dt_bag_field *field) {
    size_t at = 0;
    uint64_t key;
    if (!varint_at(rest, &at, &key) || key >> 2 > UINT32_MAX) {
        return false;
    }
    *field = (dt_bag_field){.tag = (uint32_t)(key >> 2), .wire = (dt_wire)(key & 3)};
    uint64_t raw;
    if ((key & 3) == DT_WIRE_INTEGER && varint_at(rest, &at, &raw)) {
        field->integer = (int64_t)((raw >> 1) ^ (0 - (raw & 1)));
    } else if ((key & 3) == DT_WIRE_BYTES && varint_at(rest, &at, &raw) && raw <= rest->size - at) {
        field->bytes = (dt_bytes){rest->data + at, raw};
        at += raw;
    } else if ((key & 3) == DT_WIRE_NUMBER && rest->size - at >= NUMBER_BYTES) {
        field->number = read_number(rest->data + at);
        at += NUMBER_BYTES;
    } else {
        return false;
    }
    field->encoded = take(rest, at);
    return true;
}

DT_APART bool dt_bag_find(dt_bytes bag, uint32_t tag, dt_bag_field *field) {
    while (dt_bag_next(&bag, field)) {
        if (field->tag == tag) {
            return true;
        }
    }
    return false;
}

dt_bytes dt_bag_bytes(dt_bytes bag, uint32_t tag) {
    dt_bag_field field;
    return dt_bag_find(bag, tag, &field) ? field.bytes : (dt_bytes){0};
}

int64_t dt_bag_integer(dt_bytes bag, uint32_t tag) {
    dt_bag_field field;
    return dt_bag_find(bag, tag, &field) ? field.integer : 0;
}

void dt_bag_add_integer(dt_buffer *bag, uint32_t tag, int64_t value) {
    char *at = dt_buffer_reserve(bag, FIELD_HEAD_BYTES_MAX);
    if (at) {
        bag->size += (size_t)(dt_field_write_integer(at, tag, value) - at);
    }
}

void dt_bag_add_number(dt_buffer *bag, uint32_t tag, double value) {
    char *at = dt_buffer_reserve(bag, FIELD_HEAD_BYTES_MAX);
    if (at) {
        bag->size += (size_t)(dt_field_write_number(at, tag, value) - at);
    }
}

void dt_bag_add_bytes(dt_buffer *bag, uint32_t tag, dt_bytes value) {
    char *at = dt_buffer_reserve(bag, FIELD_HEAD_BYTES_MAX + value.size);
    if (at) {
        bag->size += (size_t)(dt_field_write_bytes(at, tag, value) - at);
    }
}

void dt_bag_add_numbers(dt_buffer *bag, uint32_t tag, const double *values, size_t count) {
    add_varint(bag, (uint64_t)tag << 2 | DT_WIRE_BYTES);
    add_varint(bag, count * NUMBER_BYTES);
    for (size_t i = 0; i < count; i++) {
        char bytes[NUMBER_BYTES];
        write_number(bytes, values[i]);
        dt_buffer_add(bag, bytes, sizeof bytes);
    }
}

void dt_bag_add_vector(dt_buffer *bag, uint32_t tag, dt_vector value) {
    dt_bag_add_numbers(bag, tag, (double[]){value.x, value.y, value.z}, 3);
}

void dt_bag_replace_vector(char *bytes, dt_vector value) {
    const double values[] = {value.x, value.y, value.z};
    for (size_t i = 0; i < DT_COUNT(values); i++) {
        write_number(bytes + i * NUMBER_BYTES, values[i]);
    }
}

bool dt_bag_read_numbers(dt_bytes bytes, double *values, size_t count) {
    if (bytes.size != count * NUMBER_BYTES) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = read_number(bytes.data + i * NUMBER_BYTES);
    }
    return true;
}

bool dt_bag_read_vector(dt_bytes bytes, dt_vector *value) {
    double numbers[3];
    if (!dt_bag_read_numbers(bytes, numbers, 3)) {
        return false;
    }
    *value = (dt_vector){numbers[0], numbers[1], numbers[2]};
    return true;
}

size_t dt_bag_open(dt_buffer *bag, uint32_t tag) {
    dt_bag_add_bytes(bag, tag, (dt_bytes){0});
    return bag->size;
}

// One byte is left for the length; closing makes more room in the rare case that it needs it.
size_t dt_items_open(dt_buffer *list) {
    dt_buffer_add_char(list, 0);
    return list->size;
}

DT_APART static void widen_length(dt_buffer *bag, size_t mark, size_t size) {
    char length[DT_VARINT_BYTES_MAX];
    size_t extra = (size_t)(dt_varint_write(length, size) - length) - 1;
    if (dt_buffer_reserve(bag, extra)) {
        memmove(bag->data + mark + extra, bag->data + mark, size);
        memcpy(bag->data + mark - 1, length, extra + 1);
        bag->size += extra;
    }
}

void dt_bag_close(dt_buffer *bag, size_t mark) {
    if (bag->failed) {
        return;
    }
    size_t size = bag->size - mark;
    if (size < 0x80) {
        bag->data[mark - 1] = (char)size;
    } else {
        widen_length(bag, mark, size);
    }
}

void dt_bag_merge(dt_buffer *out, dt_bytes under, dt_bytes over) {
    dt_bag_field low;
    dt_bag_field high;
    bool has_low = dt_bag_next(&under, &low);
    while (dt_bag_next(&over, &high)) {
        for (; has_low && low.tag <= high.tag; has_low = dt_bag_next(&under, &low)) {
            if (low.tag < high.tag) {
                dt_buffer_add_bytes(out, low.encoded);
            }
        }
        dt_buffer_add_bytes(out, high.encoded);
    }
    if (has_low) {
        dt_buffer_add_bytes(out, low.encoded);
        dt_buffer_add_bytes(out, under);
    }
}

void dt_items_add(dt_buffer *list, dt_bytes item) {
    add_varint(list, item.size);
    dt_buffer_add_bytes(list, item);
}

void dt_items_set(dt_buffer *list, dt_bytes item, bool present) {
    dt_bytes rest = dt_buffer_bytes(list);
    size_t start = 0;
    for (dt_bytes other; dt_items_next(&rest, &other); start = list->size - rest.size) {
        if (dt_bytes_equal(other, item)) {
            if (!present) {
                memmove(list->data + start, rest.data, rest.size);
                list->size = start + rest.size;
            }
            return;
        }
    }
    if (present) {
        dt_items_add(list, item);
    }
}

size_t dt_items_count(dt_bytes list) {
    size_t count = 0;
    DT_EACH_ITEM (item, list) {
        count++;
    }
    return count;
}

bool dt_items_contain(dt_bytes list, dt_bytes item) {
    DT_EACH_ITEM (candidate, list) {
        if (dt_bytes_equal(candidate, item)) {
            return true;
        }
    }
    return false;
}
