// Reading /metrics, which also lets a test wait for what the server has noticed.
#ifndef DT_TESTS_GAUGES_H
#define DT_TESTS_GAUGES_H

#include "blackbox.h"

// `series` is a name with its labels, in which ' stands for ". 0 if it is not there.
double metric(server *target, const char *series);
void await_metric(server *target, const char *series, double value);

#endif
