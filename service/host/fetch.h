// Reading a world's log: the store thread fetches some rows, the loop replays them, and so on.
#ifndef DT_SERVICE_HOST_FETCH_H
#define DT_SERVICE_HOST_FETCH_H

#include "host/host.h"
#include "host/rows.h"

// Zero, with `acquired` filled in, starts it. Rows past that head are left alone.
typedef struct dt_fetch {
    dt_acquisition acquired;
    int64_t last_index; // Of the rows so far.
    bool has_gap;
    bool has_records;  // Some that are whole, from the checkpoint on.
    size_t read_bytes; // By the latest call.
    dt_pieces pieces;
    dt_buffer history; // The rows from before the checkpoint, which only the feed needs,
    dt_buffer records; // and those from it on.
    dt_bytes unfed;    // What the loop has yet to take of each.
    dt_bytes unreplayed;
    bool has_handover; // In the last row.
    dt_buffer handover;
} dt_fetch;

typedef enum dt_fetch_state {
    DT_FETCH_HAS_RECORDS,
    DT_FETCH_NEEDS_ROWS,
    DT_FETCH_WHOLE,
    DT_FETCH_DAMAGED,
    DT_FETCH_NO_MEMORY,
} dt_fetch_state;

// On the store thread.
dt_store_status dt_fetch_rows(dt_fetch *fetch, dt_store *store);
// On the loop: takes records until the time is up, and at least a few hundred.
dt_fetch_state dt_fetch_replay(dt_fetch *fetch, dt_world *world, dt_feed *feed, const dt_host *host,
                               int64_t until_us);
void dt_fetch_free(dt_fetch *fetch);

#endif
