// Which objects an action is carried out on.
#ifndef DT_RULES_TARGETS_H
#define DT_RULES_TARGETS_H

#include "query/conditions.h"

// Fills the chain's targets, and counts its steps. `source` is NULL if it has been removed.
// `may_recur` says that many objects may be about to do the same to the same group.
void dt_choose_targets(dt_world *world, const dt_effect *effect, dt_object *source,
                       const dt_subject *subject, bool may_recur);

// While there are sweeps, every object that may have changed is noted for them.
void dt_note_write(dt_world *world, const dt_object *object);
// When a group's members change.
void dt_forget_sweeps(dt_world *world);

// Toward --max-effect-steps, beyond the visit itself. A short condition is free.
static inline int64_t dt_steps_to_judge(dt_bytes condition) {
    enum { BYTES_PER_STEP = 64 };
    return (int64_t)(condition.size / BYTES_PER_STEP);
}

#endif
