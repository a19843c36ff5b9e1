// Poses, and what they do to the run of the actor who moved and to the areas on its way.
#ifndef DT_RULES_POSES_H
#define DT_RULES_POSES_H

#include "state/world.h"

// Whether the request's pose would be kept as the actor's own.
bool dt_reports_pose(const dt_world *world, const dt_request *request);

// Takes in the request's pose for the actor, if it has one, and returns the pose that the request
// may reach from: NULL if none is known. `space` may hold it.
const dt_pose *dt_take_pose(dt_world *world, const dt_request *request, dt_bytes actor,
                            dt_pose *space);

// The actor has gone, or its heartbeat has run out. It gives up all that the heartbeat was for.
void dt_lose_sight_of(dt_world *world, dt_bytes actor);
// Of an actor who has sent one. Two poses are taken to be at least a millisecond apart.
double dt_seconds_since_pose(const dt_world *world, const dt_actor *actor);

#endif
