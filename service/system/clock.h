// The machine's clocks. The host reads them through its platform, so that tests can stand in.
#ifndef DT_SERVICE_CLOCK_H
#define DT_SERVICE_CLOCK_H

#include <uv.h>

static inline int64_t dt_steady_ms(void) {
    return (int64_t)(uv_hrtime() / 1000000);
}

static inline int64_t dt_wall_ms(void) {
    uv_timeval64_t now = {0};
    uv_gettimeofday(&now);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}

#endif
