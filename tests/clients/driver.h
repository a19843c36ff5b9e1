// What the two halves of the C driver share.
#ifndef CLIENTS_DRIVER_H
#define CLIENTS_DRIVER_H

#include <cJSON.h>
#include <detent/focus.h>

typedef struct driver {
    dt_mirror *mirror;
    uint64_t mark;
    bool stamps_events, is_tracking;
    dt_local_focus *focus;
    dt_local_question question; // The last.
} driver;

double number_at(const cJSON *json, const char *name);
const char *text_at(const cJSON *json, const char *name);
// False if the verb is not about the focus.
bool run_focus_step(driver *self, const char *verb, const cJSON *step);

#endif
