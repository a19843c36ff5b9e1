// What must hold of any world between two transactions. These look inside it, and read neither a
// checkpoint nor an export, so they notice what those leave out.
#ifndef DT_TESTS_SANDBOX_CHECKS_H
#define DT_TESTS_SANDBOX_CHECKS_H

#include "sandbox.h"

// Each returns what is wrong, in a text that is good until the next call, or NULL.

// Nothing is stuck, left half done or shown out of date.
const char *sandbox_audit(const sandbox *box);
// Loading the records gives all that the live world stores.
const char *sandbox_compare_load(const sandbox *box, dt_bytes records);

// Writes every event in the records as JSON, to nowhere, and aborts unless each can be read.
void sandbox_present_events(dt_bytes records);

#endif
