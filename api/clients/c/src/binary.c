// The binary messages of detent.v1.bin, as docs/binary-stream.md lays them out.
#include "internal.h"

#include <inttypes.h>
#include <stdio.h>

enum { VALUE_SAME, VALUE_FLIPPED, VALUE_TAKEN, VALUE_GIVEN };
enum { TIME_SAME, TIME_ONE_BYTE, TIME_TWO_BYTES, TIME_VARINT };
enum { PHASE_SHIFT = 2, TIME_SHIFT = 4, FORM_MASK = 3, RESTAMPED = 64, VARINT_BITS_MAX = 56 };

typedef struct reader {
    const uint8_t *bytes;
    size_t size;
    size_t offset;
    bool failed;
    int64_t seq; // The base.
    int64_t at;
} reader;

typedef struct change {
    int64_t flags;
    int64_t handle;
    int64_t zigzag;
    int64_t duration;
} change;

static int64_t read_byte(reader *in) {
    if (in->offset == in->size) {
        in->failed = true;
        return 0;
    }
    return in->bytes[in->offset++];
}

static int64_t read_varint(reader *in) {
    int64_t number = 0;
    for (int shift = 0; shift < VARINT_BITS_MAX; shift += 7) {
        int64_t byte = read_byte(in);
        number |= (byte & 127) << shift;
        if (byte < 128) {
            return number;
        }
    }
    in->failed = true;
    return 0;
}

static int64_t read_time_step(reader *in, int64_t form) {
    if (form == TIME_VARINT) {
        return read_varint(in);
    }
    int64_t low = form >= TIME_ONE_BYTE ? read_byte(in) : 0;
    return form == TIME_TWO_BYTES ? low + 256 * read_byte(in) : low;
}

// Moves the base too. False at the end of the message, and at damage.
static bool read_change(reader *in, change *next) {
    if (in->offset == in->size) {
        return false;
    }
    next->flags = read_byte(in);
    next->handle = read_varint(in);
    in->seq += read_varint(in);
    in->at += read_time_step(in, next->flags >> TIME_SHIFT & FORM_MASK);
    next->zigzag = (next->flags & FORM_MASK) == VALUE_GIVEN ? read_varint(in) : 0;
    next->duration = next->flags & RESTAMPED ? read_varint(in) : 0;
    if (in->seq > DT_MIRROR_INTEGER_MAX || in->at > DT_MIRROR_INTEGER_MAX ||
        next->zigzag > UINT32_MAX) {
        in->failed = true;
    }
    return !in->failed;
}

static int32_t next_value(int32_t value, const change *next) {
    switch (next->flags & FORM_MASK) {
    case VALUE_FLIPPED:
        return value ^ 1;
    case VALUE_TAKEN:
        return (int32_t)((uint32_t)value + 3);
    case VALUE_GIVEN:
        return (int32_t)((next->zigzag >> 1) ^ -(next->zigzag & 1));
    default:
        return value;
    }
}

static void apply_change(dt_mirror *mirror, const change *next, int64_t seq, int64_t at) {
    dt_mirror_slot *slot = dt_mirror_index_by_handle(&mirror->index, next->handle);
    if (!slot) {
        return;
    }
    dt_mirror_state *state = &slot->streamed;
    state->value = next_value(state->value, next);
    state->phase = (dt_mirror_phase)(next->flags >> PHASE_SHIFT & FORM_MASK);
    state->serial++;
    if (next->flags & RESTAMPED) {
        state->phase_start = at;
        state->phase_end = next->duration ? at + next->duration - 1 : 0;
    }
    dt_mirror_show(mirror, slot, state);
    if (mirror->callbacks.event) {
        dt_mirror_event event = {.type = "state", .seq = seq, .at = at, .object = slot->id};
        mirror->callbacks.event(mirror->callbacks.context, &event);
    }
}

static bool is_sound(reader in) {
    change next;
    bool has_change = false;
    while (read_change(&in, &next)) {
        has_change = true;
    }
    return has_change && !in.failed;
}

dt_mirror_result dt_mirror_feed_binary(dt_mirror *mirror, const void *bytes, size_t size,
                                       double local_ms) {
    if (!mirror->is_in_step) {
        return DT_MIRROR_OUT_OF_STEP;
    }
    reader in = {.bytes = bytes, .size = size, .seq = mirror->base_seq, .at = mirror->base_at};
    if (!mirror->cursor_prefix[0] || !is_sound(in)) {
        return dt_mirror_settle(mirror, DT_MIRROR_MALFORMED);
    }
    for (change next; read_change(&in, &next);) {
        dt_mirror_clock_observe(&mirror->clock, (double)in.at, local_ms);
        apply_change(mirror, &next, in.seq, in.at);
    }
    mirror->base_seq = in.seq;
    mirror->base_at = in.at;
    snprintf(mirror->cursor, sizeof mirror->cursor, "%s%" PRId64, mirror->cursor_prefix, in.seq);
    return DT_MIRROR_OK;
}
