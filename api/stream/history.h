// A world's recent event records, by `seq`. They lie in blocks that never move, so neither growing
// nor trimming copies any.
#ifndef DT_API_STREAM_HISTORY_H
#define DT_API_STREAM_HISTORY_H

#include "core/bytes.h"
#include "core/limits.h"

typedef struct dt_history_block dt_history_block;

// Zero is empty, at position 0. A position is the `seq` of the last event before it.
typedef struct dt_history {
    dt_history_block **blocks;
    size_t block_count;
    int64_t floor;   // The oldest position that is still in memory.
    int64_t horizon; // The oldest that the limits let a cursor have.
    int64_t head;
    int64_t added_bytes;
} dt_history;

// Frees everything, and goes on from the position.
void dt_history_restart(dt_history *history, int64_t seq);
// Adds the event after the head. False if memory ran out.
bool dt_history_add(dt_history *history, dt_bytes record);
void dt_history_move_horizon(dt_history *history, const dt_limits *limits);

// For a `seq` above the floor. `hint` starts as 0 and makes a walk cheap.
dt_bytes dt_history_record(const dt_history *history, int64_t seq, size_t *hint);
// The size of the records in memory that follow the position.
int64_t dt_history_bytes_after(const dt_history *history, int64_t seq);

// Whether dropping everything up to the position would free memory.
bool dt_history_can_drop(const dt_history *history, int64_t seq);
void dt_history_drop(dt_history *history, int64_t seq);

#endif
