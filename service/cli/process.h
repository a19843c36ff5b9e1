// Everything that `detent serve` holds. serve.c builds it and takes it down; lifecycle.c runs it.
#ifndef DT_SERVICE_PROCESS_H
#define DT_SERVICE_PROCESS_H

#include "cli/key_source.h"
#include "cli/world_files.h"
#include "cluster/cluster.h"
#include "host/loop.h"
#include "observe/metrics.h"
#include "observe/metrics_port.h"
#include "system/address.h"
#include "system/clock.h"

typedef enum dt_process_phase {
    DT_PROCESS_STARTING, // Worlds are being loaded and applied. Callers wait to be accepted.
    DT_PROCESS_SERVING,
    DT_PROCESS_LEAVING,  // Still serving, so that a balancer has time to see /readyz fail.
    DT_PROCESS_FLUSHING, // The host is stopping.
    DT_PROCESS_CLOSING,  // The last answers and close frames are going out.
    DT_PROCESS_OVER,
} dt_process_phase;

enum { DT_SIGNALS_COUNT = 3 };

typedef struct dt_process {
    dt_options options;
    dt_network proxies[DT_FLAG_REPEATS_MAX];
    dt_address address;
    int listener;
    dt_key_source key_source;
    dt_world_files world_files;
    dt_store *store;
    dt_loop loop;
    bool has_loop;
    dt_host *host;
    dt_api *api;
    dt_cluster *cluster; // NULL unless the store is shared.
    dt_server *server;
    int64_t connections_max;
    dt_metrics metrics;
    dt_address metrics_address;
    int metrics_listener;
    dt_metrics_port metrics_port;
    uv_signal_t signals[DT_SIGNALS_COUNT];
    dt_process_phase phase;
    int64_t deadline_ms; // Of the present phase of stopping.
    bool is_open;        // The server accepts.
    bool has_failed;
} dt_process;

// Serves until a signal or a failure, which has been reported.
void dt_process_run(dt_process *process);

#endif
