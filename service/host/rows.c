#include "host/rows.h"

#include "core/bag.h"

// These are stored, and lie far above the types of a world's own records.
enum { FIRST_PIECE = 1000, NEXT_PIECE, LAST_PIECE, REST };
enum { REST_OBJECT_COUNT = 1, REST_BACKLOG, REST_IS_MANUAL };

void dt_row_add_rest(dt_buffer *row, dt_rest rest) {
    size_t mark = dt_bag_open(row, REST);
    dt_bag_add_integer(row, REST_OBJECT_COUNT, (int64_t)rest.object_count);
    if (rest.backlog) {
        dt_bag_add_integer(row, REST_BACKLOG, (int64_t)rest.backlog);
    }
    if (rest.is_manual) {
        dt_bag_add_integer(row, REST_IS_MANUAL, true);
    }
    dt_bag_close(row, mark);
}

bool dt_row_find_rest(dt_bytes row, dt_rest *rest) {
    dt_bag_field last = {0};
    for (dt_bag_field field; dt_bag_next(&row, &field);) {
        last = field;
    }
    if (row.size || last.tag != REST || last.wire != DT_WIRE_BYTES) {
        return false;
    }
    *rest = (dt_rest){(size_t)dt_bag_integer(last.bytes, REST_OBJECT_COUNT),
                      (size_t)dt_bag_integer(last.bytes, REST_BACKLOG),
                      dt_bag_integer(last.bytes, REST_IS_MANUAL) != 0};
    return true;
}

void dt_row_add_piece(dt_buffer *row, dt_bytes whole, size_t from, size_t size) {
    uint32_t tag = !from ? FIRST_PIECE : from + size < whole.size ? NEXT_PIECE : LAST_PIECE;
    dt_bag_add_bytes(row, tag, (dt_bytes){whole.data + from, size});
}

// Without a first piece, this is the end of records whose beginning has been trimmed.
static void take_piece(const dt_bag_field *piece, dt_buffer *pieces, dt_buffer *records) {
    if (piece->tag == FIRST_PIECE) {
        dt_buffer_clear(pieces);
    } else if (!pieces->size) {
        return;
    }
    dt_buffer_add_bytes(pieces, piece->bytes);
    records->failed |= pieces->failed;
    if (piece->tag != LAST_PIECE) {
        return;
    }
    if (records->size || records->failed) {
        dt_buffer_add_bytes(records, dt_buffer_bytes(pieces));
        dt_buffer_free(pieces);
    } else {
        dt_buffer_free(records);
        *records = *pieces;
        *pieces = (dt_buffer){0};
    }
}

// Pieces that these follow were cut short, by a crash or a failure.
static void take_own(dt_bytes own, dt_buffer *pieces, dt_buffer *records) {
    if (own.size) {
        dt_buffer_free(pieces);
        dt_buffer_add_bytes(records, own);
    }
}

// What cannot be read is passed on, for the world to refuse.
void dt_row_unpack(dt_bytes row, dt_buffer *pieces, dt_buffer *records) {
    dt_bag_field field;
    for (dt_bytes rest = row; dt_bag_next(&rest, &field);) {
        if (field.tag < FIRST_PIECE || field.tag > REST || field.wire != DT_WIRE_BYTES) {
            continue;
        }
        take_own((dt_bytes){row.data, (size_t)(field.encoded.data - row.data)}, pieces, records);
        row = rest;
        if (field.tag != REST) {
            take_piece(&field, pieces, records);
        }
    }
    take_own(row, pieces, records);
}
