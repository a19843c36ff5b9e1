#include "host/rows.h"

#include "core/bag.h"

// These are stored, and lie far above the types of a world's own records.
enum { PIECE = 1000, REST, HANDOVER };
enum { PIECE_NAME = 1, PIECE_FROM, PIECE_IS_LAST, PIECE_BYTES };
enum { REST_OBJECT_COUNT = 1, REST_BACKLOG, REST_IS_MANUAL, REST_BACKLOG_SINCE_MS };

void dt_row_add_rest(dt_buffer *row, dt_rest rest) {
    size_t mark = dt_bag_open(row, REST);
    dt_bag_add_integer(row, REST_OBJECT_COUNT, (int64_t)rest.object_count);
    if (rest.backlog.count) {
        dt_bag_add_integer(row, REST_BACKLOG, rest.backlog.count);
        dt_bag_add_integer(row, REST_BACKLOG_SINCE_MS, rest.backlog.since_ms);
    }
    if (rest.is_manual) {
        dt_bag_add_integer(row, REST_IS_MANUAL, true);
    }
    dt_bag_close(row, mark);
}

static bool ends_with(dt_bytes row, uint32_t tag, dt_bag_field *last) {
    *last = (dt_bag_field){0};
    for (dt_bag_field field; dt_bag_next(&row, &field);) {
        *last = field;
    }
    return !row.size && last->tag == tag && last->wire == DT_WIRE_BYTES;
}

void dt_row_add_handover(dt_buffer *row, dt_bytes handover) {
    dt_bag_add_bytes(row, HANDOVER, handover);
}

bool dt_row_find_handover(dt_bytes row, dt_bytes *handover) {
    dt_bag_field last;
    bool is_there = ends_with(row, HANDOVER, &last);
    *handover = last.bytes;
    return is_there;
}

bool dt_row_find_rest(dt_bytes row, dt_rest *rest) {
    dt_bag_field last;
    if (!ends_with(row, REST, &last)) {
        return false;
    }
    *rest = (dt_rest){(size_t)dt_bag_integer(last.bytes, REST_OBJECT_COUNT),
                      {dt_bag_integer(last.bytes, REST_BACKLOG),
                       dt_bag_integer(last.bytes, REST_BACKLOG_SINCE_MS)},
                      dt_bag_integer(last.bytes, REST_IS_MANUAL) != 0};
    return true;
}

void dt_row_add_piece(dt_buffer *row, int64_t name, dt_bytes whole, size_t from, size_t size) {
    size_t mark = dt_bag_open(row, PIECE);
    dt_bag_add_integer(row, PIECE_NAME, name);
    dt_bag_add_integer(row, PIECE_FROM, (int64_t)from);
    dt_bag_add_integer(row, PIECE_IS_LAST, from + size == whole.size);
    dt_bag_add_bytes(row, PIECE_BYTES, (dt_bytes){whole.data + from, size});
    dt_bag_close(row, mark);
}

// One that does not follow on belongs to records whose beginning has been trimmed.
static void take_piece(dt_bytes piece, dt_pieces *pieces, dt_buffer *records) {
    dt_buffer *joined = &pieces->joined;
    int64_t name = dt_bag_integer(piece, PIECE_NAME);
    int64_t from = dt_bag_integer(piece, PIECE_FROM);
    if (!from) {
        dt_buffer_clear(joined);
        pieces->name = name;
    } else if (name != pieces->name || from != (int64_t)joined->size) {
        dt_buffer_free(joined);
        return;
    }
    dt_buffer_add_bytes(joined, dt_bag_bytes(piece, PIECE_BYTES));
    records->failed |= joined->failed;
    if (!joined->data || !dt_bag_integer(piece, PIECE_IS_LAST)) {
        return;
    }
    if (records->size || records->failed) {
        dt_buffer_add_bytes(records, dt_buffer_bytes(joined));
        dt_buffer_free(joined);
    } else {
        dt_buffer_free(records);
        *records = *joined;
        *joined = (dt_buffer){0};
    }
}

// Pieces that these follow were cut short, by a crash or a failure.
static void take_own(dt_bytes own, dt_pieces *pieces, dt_buffer *records) {
    if (own.size) {
        dt_buffer_free(&pieces->joined);
        dt_buffer_add_bytes(records, own);
    }
}

// What cannot be read is passed on, for the world to refuse.
void dt_row_unpack(dt_bytes row, dt_pieces *pieces, dt_buffer *records) {
    dt_bag_field field;
    for (dt_bytes rest = row; dt_bag_next(&rest, &field);) {
        if (field.tag < PIECE || field.tag > HANDOVER || field.wire != DT_WIRE_BYTES) {
            continue;
        }
        take_own((dt_bytes){row.data, (size_t)(field.encoded.data - row.data)}, pieces, records);
        row = rest;
        if (field.tag == PIECE) {
            take_piece(field.bytes, pieces, records);
        }
    }
    take_own(row, pieces, records);
}
