// Cooldowns: for an object, a point or a command, and for everyone or for one actor.
#ifndef DT_RULES_COOLDOWNS_H
#define DT_RULES_COOLDOWNS_H

#include "world/state.h"

// How long until every cooldown that covers this use has ended; 0 if none runs.
int64_t dt_cooldown_left(const dt_world *world, const dt_object *object, dt_bytes command,
                         dt_bytes point, dt_bytes actor);
// Starts the one that the terms ask for, if any.
void dt_start_cooldown(dt_world *world, dt_object *object, const dt_definition *terms,
                       const dt_run_view *run);

#endif
