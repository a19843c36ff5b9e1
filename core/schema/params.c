// What follows from a command's parameters.
#include "core/design.h"

#include <math.h>

static int64_t at_rate(int64_t ms, const dt_payload *payload) {
    return llround((double)ms / payload->play_rate);
}

DT_APART dt_timing dt_timing_of(const dt_definition *params) {
    if (!params->payload.size) {
        return (dt_timing){0};
    }
    dt_payload payload;
    dt_unpack(&dt_payload_shape, params->payload, 1, &payload);
    dt_timing timing = {.kind = (dt_payload_kind)payload.kind,
                        .min_ms = at_rate(payload.min_ms, &payload)};
    bool is_delay = payload.kind == DT_PLAY_DELAY;
    if (is_delay || payload.kind == DT_PLAY_MONTAGE) {
        bool is_usual = is_delay && !DT_GIVEN(&payload, DT_PAYLOAD_DURATION_MS);
        timing.duration_ms = at_rate(is_usual ? DT_DELAY_USUAL_MS : payload.duration_ms, &payload);
        timing.commit_ms = timing.duration_ms;
    }
    bool has_mark = payload.kind == DT_PLAY_MONTAGE && DT_GIVEN(&payload, DT_PAYLOAD_COMMIT_AT_MS);
    if (has_mark && payload.commit_at_ms < payload.duration_ms) {
        timing.commit_ms = at_rate(payload.commit_at_ms, &payload);
    }
    timing.takes_call =
        payload.kind == DT_PLAY_MANUAL || (payload.kind == DT_PLAY_MONTAGE && !has_mark);
    timing.is_timed = payload.kind == DT_PLAY_MANUAL || timing.duration_ms > 0;
    return timing;
}

dt_coop dt_coop_of(const dt_definition *params) {
    dt_coop coop;
    dt_unpack(&dt_coop_shape, params->coop, 1, &coop);
    coop.max = coop.max < coop.min ? coop.min : coop.max;
    return coop;
}
