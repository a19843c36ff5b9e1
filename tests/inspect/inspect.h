// Looks inside a world between two transactions, for the unit tests, the fuzzers and the simulator.
// It reads the structs and not their records, so it notices what a stored layout leaves out.
#ifndef DT_TESTS_INSPECT_H
#define DT_TESTS_INSPECT_H

#include "core/world.h"

// Replaces `lines` with a list that has one item for each thing that is stored and has not expired
// at `now`.
void dump_world(const dt_world *world, int64_t now, dt_buffer *lines);

// These return what is wrong, in a text that is good until the next call, or NULL.

// Two dumps have the same lines, in any order.
const char *compare_dumps(const dt_buffer *live, const dt_buffer *loaded);
// Nothing is stuck, left half done, shown out of date, or overdue at `now`.
const char *audit_world(const dt_world *world, int64_t now);

#endif
