// What holds an object up: its phase, and the cooldowns that cover a use of it.
#ifndef DT_QUERY_PHASE_H
#define DT_QUERY_PHASE_H

#include "state/world.h"

// The phase that the object would have if the transaction ended now. The run `own`, which may be
// NULL, does not make it busy, and nor does that run's co-op group.
dt_phase dt_phase_now(const dt_object *object, const dt_run *own, int64_t *end);

// A cooldown is for an object, a point or a command, and for everyone or for one actor.
dt_timer_key dt_cooldown_key(const dt_object *object, dt_scope scope, dt_bytes command,
                             dt_bytes point, dt_bytes actor);
// How long until every cooldown that covers this use has ended; 0 if none runs.
int64_t dt_cooldown_left(const dt_world *world, const dt_object *object, dt_bytes command,
                         dt_bytes point, dt_bytes actor);

#endif
