// A counter's way back to `restoreTo`.
#ifndef DT_RULES_COUNTERS_H
#define DT_RULES_COUNTERS_H

#include "state/world.h"

// NULL unless a period is running.
dt_timer *dt_period_of(const dt_world *world, const dt_object *object);
// After a change of its value or its design: a period runs exactly while it has some way to go.
void dt_follow_counter(dt_world *world, dt_object *object);
// A period has ended. Any more that have ended by `present` are made up in the same write.
void dt_restore_counter(dt_world *world, dt_object *object, int64_t present);

#endif
