// The latest frames of a channel, addressed by offsets that only grow.
#ifndef DT_API_STREAM_RING_H
#define DT_API_STREAM_RING_H

#include "stream/messages.h"

// A place between messages, and where it leaves a reader.
typedef struct dt_ring_stop {
    int64_t offset;
    dt_position position;
} dt_ring_stop;

// Zero is empty.
typedef struct dt_ring {
    dt_buffer frames;
    dt_buffer stops; // Some of those before the end, at which a reader can get on or off.
    int64_t start;   // The offset of the first byte kept.
    dt_ring_stop end;
} dt_ring;

// Adds the frames, if any, that lead to the position, and forgets the older half of what it holds
// if that passes `bytes_max`. The old end becomes a stop, unless there is one within `spacing`
// bytes. False if memory ran out, and then nothing has changed.
bool dt_ring_add(dt_ring *ring, dt_bytes frames, const dt_position *position, size_t bytes_max,
                 int64_t spacing);
// The furthest stop that is past neither bound, or NULL.
const dt_ring_stop *dt_ring_stop_within(const dt_ring *ring, int64_t offset, int64_t seq);
// The first stop after the offset, or else the end.
const dt_ring_stop *dt_ring_stop_after(const dt_ring *ring, int64_t offset);
// The frames from the offset, which is not before the start, up to the stop.
dt_bytes dt_ring_frames(const dt_ring *ring, int64_t offset, const dt_ring_stop *stop);
// The first stop at or after `seq`, or NULL if the ring has not come that far.
const dt_ring_stop *dt_ring_stop_from(const dt_ring *ring, int64_t seq);
// Goes on from another position. No offset that was in it is any longer.
void dt_ring_restart(dt_ring *ring, const dt_position *position);
// Frees everything but the end.
void dt_ring_empty(dt_ring *ring);

#endif
