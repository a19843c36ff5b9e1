// The records that the host adds to a world's rows for its own use. The world never sees them.
#ifndef DT_SERVICE_HOST_ROWS_H
#define DT_SERVICE_HOST_ROWS_H

#include "core/backlog.h"
#include "core/bytes.h"

// All that is shown of a world that is not loaded.
typedef struct dt_rest {
    size_t object_count;
    dt_backlog backlog;
    bool is_manual;
} dt_rest;

// Says that the world has nothing to do, so a start need not load it if this row is its last.
void dt_row_add_rest(dt_buffer *row, dt_rest rest);
bool dt_row_find_rest(dt_bytes row, dt_rest *rest);

// What the world's next owner needs to go on as if nothing had happened. It counts only in the last
// row.
void dt_row_add_handover(dt_buffer *row, dt_bytes handover);
bool dt_row_find_handover(dt_bytes row, dt_bytes *handover);

// Records that are too many for one flush go in pieces, a row for each. They count only once the
// last piece is there.
// `name` is the number of the first piece's row, which no other records have.
void dt_row_add_piece(dt_buffer *row, int64_t name, dt_bytes whole, size_t from, size_t size);

// Those that wait for their last piece, from one row to the next.
typedef struct dt_pieces {
    int64_t name;
    dt_buffer joined;
} dt_pieces;

// Adds the world's own records to `records`, which fails if memory runs out.
void dt_row_unpack(dt_bytes row, dt_pieces *pieces, dt_buffer *records);

#endif
