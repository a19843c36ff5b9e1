#include "stream/change.h"

enum { VALUE_SAME, VALUE_XOR_1, VALUE_PLUS_3, VALUE_GIVEN };
enum { TIME_SAME, TIME_1_BYTE, TIME_2_BYTES, TIME_VARINT };
enum {
    PHASE_SHIFT = 2,
    TIME_SHIFT = 4,
    RESTAMPED = 0x40,
    CHANGE_BYTES_MAX = 1 + 5 * DT_VARINT_BYTES_MAX,
};

_Static_assert(DT_PHASES_COUNT <= 4, "a change has two bits for the phase");

bool dt_change_can_express(const dt_change_base *base, const dt_event *event) {
    const dt_state *state = &event->state;
    return event->type == DT_EVENT_STATE && event->at >= base->at &&
           (!event->restamped || (state->phase_start == event->at &&
                                  (state->phase_end == 0 || state->phase_end >= event->at)));
}

static unsigned value_form(int32_t previous, int32_t value) {
    if (value == previous) {
        return VALUE_SAME;
    }
    if (value == (previous ^ 1)) {
        return VALUE_XOR_1;
    }
    return value == (int64_t)previous + 3 ? VALUE_PLUS_3 : VALUE_GIVEN;
}

static unsigned time_form(uint64_t step) {
    if (step > UINT16_MAX) {
        return TIME_VARINT;
    }
    return step > UINT8_MAX ? TIME_2_BYTES : step ? TIME_1_BYTE : TIME_SAME;
}

void dt_change_add(dt_buffer *out, dt_change_base *base, const dt_event *event) {
    char *start = dt_buffer_reserve(out, CHANGE_BYTES_MAX);
    if (!start) {
        return;
    }
    const dt_state *state = &event->state;
    uint64_t step = (uint64_t)event->at - (uint64_t)base->at;
    unsigned value = value_form(event->previous, state->value);
    unsigned time = time_form(step);
    char *at = start;
    *at++ = (char)(value | (unsigned)state->phase << PHASE_SHIFT | time << TIME_SHIFT |
                   (event->restamped ? RESTAMPED : 0));
    at = dt_varint_write(at, event->handle);
    at = dt_varint_write(at, (uint64_t)(event->seq - base->seq));
    if (time == TIME_VARINT) {
        at = dt_varint_write(at, step);
    }
    for (unsigned i = 0; time != TIME_VARINT && i < time; i++) {
        *at++ = (char)(step >> (8 * i) & 0xff);
    }
    if (value == VALUE_GIVEN) {
        at = dt_varint_write(at, dt_zigzag(state->value));
    }
    if (event->restamped) {
        uint64_t duration = (uint64_t)state->phase_end - (uint64_t)event->at + 1;
        at = dt_varint_write(at, state->phase_end ? duration : 0);
    }
    out->size += (size_t)(at - start);
    *base = (dt_change_base){event->seq, event->at};
}
