// Where a run's actor is to go, and what having got there is worth.
#ifndef DT_CORE_QUERY_ARRIVAL_H
#define DT_CORE_QUERY_ARRIVAL_H

#include "state/world.h"

// As the world has it just now.
dt_approach dt_approach_of(const dt_world *world, const dt_run *run);
// Whether the actor has arrived, and is still in reach on that account. The pose may be NULL.
bool dt_stays_arrived(const dt_world *world, const dt_run *run, const dt_pose *pose);

#endif
