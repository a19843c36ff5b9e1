// Whether an actor can reach a point of an object.
#ifndef DT_QUERY_REACH_H
#define DT_QUERY_REACH_H

#include "state/world.h"

// How far a player's own pose may be from the server's and still be believed.
enum { DT_PLAYER_LEEWAY_CM = 150 };

// Whether no blocker on the channel stands between the eye and a point of the object.
bool dt_is_in_sight(const dt_world *world, dt_vector eye, dt_vector point, const dt_object *object,
                    dt_bytes channel);
// A player's own pose if its eye could have got there from the server's, and else the server's.
// Either may be NULL.
const dt_pose *dt_pose_to_believe(const dt_world *world, const dt_pose *known, const dt_pose *own);

// Where the named point is, or the object itself if it has no such point. False if nowhere.
bool dt_point_position(const dt_world *world, const dt_object *object, dt_bytes point,
                       dt_vector *position);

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
