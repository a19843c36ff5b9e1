#include "stream/ring.h"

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
    while (passed < count && stops[passed].offset < ring->start) {
        passed++;
    }
    cut_front(&ring->stops, passed * sizeof *stops);
}

bool dt_ring_add(dt_ring *ring, dt_bytes frames, const dt_position *position, size_t bytes_max,
                 int64_t spacing) {
    if (frames.size && ring->frames.size + ring->stops.size + frames.size > bytes_max) {
        forget_older_half(ring);
    }
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    int64_t last_stop = count ? stops[count - 1].offset : ring->start;
    if (frames.size && ring->end.offset - last_stop >= spacing) {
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

// The end is the last of the stops, and after it comes NULL.
static const dt_ring_stop *stop_at(const dt_ring *ring, size_t index) {
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    if (index < count) {
        return &stops[index];
    }
    return index == count ? &ring->end : NULL;
}

static size_t count_within(const dt_ring *ring, int64_t offset, int64_t seq) {
    size_t count;
    const dt_ring_stop *stops = stops_of(ring, &count);
    if (ring->end.offset <= offset && ring->end.position.seq <= seq) {
        return count + 1;
    }
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (stops[middle].offset <= offset && stops[middle].position.seq <= seq) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const dt_ring_stop *dt_ring_stop_within(const dt_ring *ring, int64_t offset, int64_t seq) {
    size_t count = count_within(ring, offset, seq);
    return count ? stop_at(ring, count - 1) : NULL;
}

const dt_ring_stop *dt_ring_stop_after(const dt_ring *ring, int64_t offset) {
    const dt_ring_stop *stop = stop_at(ring, count_within(ring, offset, INT64_MAX));
    return stop ? stop : &ring->end;
}

dt_bytes dt_ring_frames(const dt_ring *ring, int64_t offset, const dt_ring_stop *stop) {
    size_t size = (size_t)(stop->offset - offset);
    return (dt_bytes){size ? ring->frames.data + (offset - ring->start) : NULL, size};
}

const dt_ring_stop *dt_ring_stop_from(const dt_ring *ring, int64_t seq) {
    return stop_at(ring, count_within(ring, INT64_MAX, seq - 1));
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
