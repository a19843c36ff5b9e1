// Whether an actor can reach a point of an object.
#ifndef DT_SPACE_REACH_H
#define DT_SPACE_REACH_H

#include "world/state.h"

// Where the named point is, or the object itself if it has no such point. False if nowhere.
bool dt_point_position(const dt_object *object, dt_bytes point, dt_vector *position);

typedef struct dt_reacher {
    const dt_pose *pose; // NULL if not known,
    bool needs_pose;     // which is then a refusal.
    bool skips_sight;    // The focus confirms sight itself, within its budget.
    dt_bytes blocked;
} dt_reacher;

// Of an object that has points: the nearest in reach, or else the nearest. With no pose, the first.
const dt_point *dt_nearest_point(const dt_world *world, const dt_object *object,
                                 const dt_reacher *reacher);
// None, no_pose, out_of_range or no_line_of_sight. An object with points and no position of its own
// is reached at any of them, unless one is named.
dt_reason dt_reach(const dt_world *world, const dt_object *object, dt_bytes point,
                   const dt_reacher *reacher);

#endif
