#include "stream/ring.h"

enum { STOP_SPACING_BYTES = 8192 };

static const dt_ring_stop *stops_of(const dt_ring *ring, size_t *count) {
    *count = ring->stops.size / sizeof(dt_ring_stop);
    return (const void *)ring->stops.data;
}

static void cut_front(dt_buffer *buffer, size_t size) {
    if (size) {
        buffer->size -= size;
        memmove(buffer->data, buffer->data + size, buffer->size);
    }
}

static void forget_older_half(dt_ring *ring) {
    size_t size = ring->frames.size / 2;
    cut_front(&ring->frames, size);
    ring->start += (int64_t)size;
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    size_t passed = 0;
    while (passed < count && stops[passed].offset <= ring->start) {
        passed++;
    }
    cut_front(&ring->stops, passed * sizeof *stops);
}

bool dt_ring_add(dt_ring *ring, dt_bytes frames, const dt_position *position, size_t bytes_max) {
    if (frames.size && ring->frames.size + frames.size > bytes_max) {
        forget_older_half(ring);
    }
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    int64_t last_stop = count ? stops[count - 1].offset : ring->start;
    if (frames.size && ring->end.offset - last_stop >= STOP_SPACING_BYTES) {
        dt_buffer_add(&ring->stops, &ring->end, sizeof ring->end);
    }
    if (!ring->stops.failed) {
        dt_buffer_add_bytes(&ring->frames, frames);
    }
    if (ring->stops.failed || ring->frames.failed) {
        ring->stops.failed = ring->frames.failed = false;
        return false;
    }
    ring->end = (dt_ring_stop){ring->end.offset + (int64_t)frames.size, *position};
    return true;
}

// The furthest stop that one turn reaches, or else the nearest.
static const dt_ring_stop *choose_stop(const dt_ring *ring, int64_t offset) {
    const dt_ring_stop *chosen = &ring->end;
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    while (chosen->offset - offset > DT_TURN_BYTES && count && stops[count - 1].offset > offset) {
        chosen = &stops[--count];
    }
    return chosen;
}

dt_bytes dt_ring_read(const dt_ring *ring, int64_t *offset, dt_position *position) {
    const dt_ring_stop *stop = choose_stop(ring, *offset);
    dt_bytes frames = {NULL, (size_t)(stop->offset - *offset)};
    if (frames.size) {
        frames.data = ring->frames.data + (*offset - ring->start);
    }
    *offset = stop->offset;
    *position = stop->position;
    return frames;
}

const dt_ring_stop *dt_ring_stop_from(const dt_ring *ring, int64_t seq) {
    const dt_ring_stop *found = ring->end.position.seq >= seq ? &ring->end : NULL;
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    while (count && stops[count - 1].position.seq >= seq) {
        found = &stops[--count];
    }
    return found;
}

void dt_ring_restart(dt_ring *ring, const dt_position *position) {
    ring->end = (dt_ring_stop){ring->end.offset + 1, *position};
    dt_ring_empty(ring);
}

void dt_ring_empty(dt_ring *ring) {
    dt_buffer_free(&ring->frames);
    dt_buffer_free(&ring->stops);
    ring->start = ring->end.offset;
}
