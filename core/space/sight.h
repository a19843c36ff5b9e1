// Line of sight through the world's blockers.
#ifndef DT_SPACE_SIGHT_H
#define DT_SPACE_SIGHT_H

#include "world/state.h"

// Whether no blocker on the channel stands between the eye and a point of the object.
bool dt_is_in_sight(const dt_world *world, dt_vector eye, dt_vector point, const dt_object *object,
                    dt_bytes channel);
// Whether an eye could move from one place to the other, and stay clear of every blocker there.
bool dt_can_lean(const dt_world *world, dt_vector from, dt_vector to);

#endif
