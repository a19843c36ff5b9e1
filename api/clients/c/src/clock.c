// Estimates world time.
#include "internal.h"

static double clamp(double number, double least, double most) {
    return number < least ? least : number > most ? most : number;
}

void dt_mirror_clock_observe(dt_mirror_clock *clock, double world_ms, double local_ms) {
    double offset = clock->is_manual ? world_ms : world_ms - local_ms;
    if (!clock->is_set || offset > clock->offset) {
        clock->offset = offset;
    }
    clock->is_set = true;
}

// The quickest round trip wins, until a later one proves that the clocks drifted.
void dt_mirror_clock_sample(dt_mirror_clock *clock, double world_ms, double local_ms) {
    bool was_asked = clock->is_asking;
    clock->is_asking = false;
    if (clock->is_manual || !was_asked) {
        dt_mirror_clock_observe(clock, world_ms, local_ms);
        return;
    }
    double least = world_ms - local_ms;
    double most = world_ms - clock->asked_ms;
    bool is_plausible = clock->offset >= least && clock->offset <= most;
    if (clock->has_trip && is_plausible && local_ms - clock->asked_ms > clock->best_trip_ms) {
        return;
    }
    clock->offset = (least + most) / 2;
    clock->best_trip_ms = local_ms - clock->asked_ms;
    clock->is_set = clock->has_trip = true;
}

const char *dt_mirror_time_request(dt_mirror *mirror, double local_ms) {
    mirror->clock.is_asking = true;
    mirror->clock.asked_ms = local_ms;
    return "{\"op\":\"time\",\"requestId\":\"" DT_MIRROR_TIME_REQUEST_ID "\"}";
}

bool dt_mirror_now(const dt_mirror *mirror, double local_ms, double *world_ms) {
    const dt_mirror_clock *clock = &mirror->clock;
    if (clock->is_set) {
        *world_ms = clock->is_manual ? clock->offset : clock->offset + local_ms;
    }
    return clock->is_set;
}

double dt_mirror_countdown(const dt_mirror *mirror, const dt_mirror_state *state, double local_ms) {
    if (state->phase_end <= state->phase_start) {
        return 0;
    }
    double length = (double)(state->phase_end - state->phase_start);
    double now = 0;
    if (!dt_mirror_now(mirror, local_ms, &now)) {
        return length;
    }
    return clamp((double)state->phase_end - now, 0, length);
}
