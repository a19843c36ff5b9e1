// A pickup's life after a take: the grace, its absence and its return. A take always runs its
// course, whatever is written meanwhile.
#ifndef DT_RULES_PICKUPS_H
#define DT_RULES_PICKUPS_H

#include "state/world.h"

// It has been taken, and goes for good when its grace ends.
bool dt_is_doomed(const dt_object *object);
void dt_end_grace(dt_world *world, dt_object *object);
// Brings a taken pickup back: now, or at the end of its grace. Any other object stays as it is.
void dt_restock(dt_world *world, dt_object *object);

// Whether a disabled object was taken, where neither the store nor the document says.
bool dt_seems_taken(const dt_design *design, int32_t value, bool has_respawn);

#endif
