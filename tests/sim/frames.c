#include "frames.h"

#include "api/feed.h"

#define WELL_FORMED "answers are well formed"

static int64_t take_varint(dt_bytes *bytes) {
    uint64_t value;
    CHECK(dt_varint_read(bytes, &value), WELL_FORMED, "a change is cut short");
    return (int64_t)value;
}

static int64_t take_byte(dt_bytes *bytes) {
    CHECK(bytes->size, WELL_FORMED, "a frame is cut short");
    bytes->size--;
    return (unsigned char)*bytes->data++;
}

int take_frame(dt_bytes *frames, dt_bytes *payload) {
    int opcode = (int)take_byte(frames) & 15;
    size_t size = (size_t)take_byte(frames);
    if (size == 126) {
        size = (size_t)take_byte(frames) << 8;
        size |= (size_t)take_byte(frames);
    }
    CHECK(size <= frames->size && size <= DT_MESSAGE_BYTES_MAX, WELL_FORMED,
          "a frame has %zu bytes", size);
    *payload = (dt_bytes){frames->data, size};
    *frames = (dt_bytes){frames->data + size, frames->size - size};
    return opcode;
}

change_base base_of(json hello) {
    dt_bytes prefix = text_of(MEMBER(hello, "cursorPrefix"));
    char text[2 * DT_STAMP_BYTES_MAX];
    CHECK(prefix.size < sizeof text, WELL_FORMED, "the prefix is too long");
    memcpy(text, prefix.data, prefix.size);
    text[prefix.size] = '0';
    dt_stamp start;
    dt_view_name name;
    CHECK(dt_cursor_read((dt_bytes){text, prefix.size + 1}, &start, &name), WELL_FORMED,
          "the prefix makes no cursor");
    return (change_base){start.term, integer_of(MEMBER(hello, "seq")),
                         integer_of(MEMBER(hello, "at"))};
}

change take_change(dt_bytes *bytes, change_base *base) {
    change next = {take_byte(bytes)};
    next.handle = take_varint(bytes);
    int64_t time_form = next.flags >> 4 & 3;
    base->seq += take_varint(bytes);
    base->at += time_form == 3 ? take_varint(bytes) : time_form ? take_byte(bytes) : 0;
    base->at += time_form == 2 ? take_byte(bytes) << 8 : 0;
    next.at = base->at;
    next.value = (next.flags & 3) == 3 ? take_varint(bytes) : 0;
    next.duration = next.flags & 64 ? take_varint(bytes) : 0;
    return next;
}

void apply_change(const change *next, dt_state *state) {
    int64_t values[] = {state->value, state->value ^ 1, (int64_t)state->value + 3,
                        (next->value >> 1) ^ -(next->value & 1)};
    state->value = (int32_t)values[next->flags & 3];
    state->phase = (dt_phase)(next->flags >> 2 & 3);
    state->serial++;
    if (next->flags & 64) {
        state->phase_start = next->at;
        state->phase_end = next->duration ? next->at + next->duration - 1 : 0;
    }
}
