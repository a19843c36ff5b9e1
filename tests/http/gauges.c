#include "gauges.h"

#include <stdlib.h>

double metric(server *target, const char *series) {
    const answer *got = call(client_of(target, NULL), "GET /metrics");
    assert_int_equal(got->status, 200);
    const char *start = json_text("\n%s ", series);
    const char *line = strstr(got->body, start);
    return line ? strtod(line + strlen(start), NULL) : 0;
}

void await_metric(server *target, const char *series, double value) {
    int64_t deadline_ms = monotonic_ms() + PATIENCE_MS;
    while (metric(target, series) != value) {
        retry_until(deadline_ms, text("%s to be %g", series, value));
    }
}
