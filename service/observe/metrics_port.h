// --metrics-listen: a port that serves /metrics with no key, and nothing else.
#ifndef DT_SERVICE_METRICS_PORT_H
#define DT_SERVICE_METRICS_PORT_H

#include "api/server.h"

// Zero is closed.
typedef struct dt_metrics_port {
    struct MHD_Daemon *daemon;
    dt_observer *observer;
    uv_poll_t poll;
    uv_timer_t timer;
} dt_metrics_port;

// Serves on a copy of the listening socket. False after a complaint.
bool dt_metrics_port_open(dt_metrics_port *port, uv_loop_t *loop, int listener,
                          dt_observer *observer);
// Closes its handles, so run the loop afterwards.
void dt_metrics_port_close(dt_metrics_port *port);

#endif
