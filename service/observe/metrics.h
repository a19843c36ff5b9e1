// /metrics, in Prometheus's text format. Labels come from fixed lists, but for the few culprits.
#ifndef DT_SERVICE_METRICS_H
#define DT_SERVICE_METRICS_H

#include "api/server.h"
#include "host/host.h"

enum { DT_HISTOGRAM_BOUNDS = 15 };

typedef struct dt_histogram {
    int64_t counts[DT_HISTOGRAM_BOUNDS + 1];
    int64_t total_us;
} dt_histogram;

void dt_histogram_add(dt_histogram *histogram, int64_t duration_us);

// The caller fills in the observer and the sources before the server is opened.
typedef struct dt_metrics {
    dt_observer observer;
    dt_host *host;
    const dt_api *api;
    const dt_server *server;
    const dt_limits *limits;
    int64_t started_ms; // Time of day.
    int64_t key_reload_failures;
    dt_histogram requests[DT_OPS_COUNT];
    dt_histogram flushes;
} dt_metrics;

extern const dt_observer dt_metrics_observer;

#endif
