// Rotations, frames and the boxes that bound things.
#ifndef DT_SCENE_TRANSFORM_H
#define DT_SCENE_TRANSFORM_H

#include "scene/vector.h"

// A box along the axes.
typedef struct dt_bounds {
    dt_vector low, high;
} dt_bounds;

dt_vector dt_rotate(dt_quaternion rotation, dt_vector vector);
// A point of the frame as the outer frame has it, and the reverse.
dt_vector dt_out_of_frame(const dt_transform *frame, dt_vector point);
dt_vector dt_into_frame(const dt_transform *frame, dt_vector point);
// Bounds in the outer frame that hold the box, with room for rounding. Its corners may be swapped.
dt_bounds dt_bounds_out_of_frame(const dt_transform *frame, dt_bounds box);
// Bounds that hold the box however it is turned about the origin.
dt_bounds dt_bounds_any_way_round(dt_bounds box);
// Bounds that hold the box in every frame between the two.
dt_bounds dt_bounds_between(const dt_transform *from, const dt_transform *to, dt_bounds box);

// The same rotation, near enough to unit length. One that is so already keeps its digits.
dt_quaternion dt_unit_rotation(dt_quaternion rotation);
// A frame within `outer` as the frame beyond that has it, and the reverse.
dt_transform dt_frame_out_of(const dt_transform *outer, const dt_transform *frame);
dt_transform dt_frame_into(const dt_transform *outer, const dt_transform *frame);
// What takes each point that went with `before` to where it is with `after`.
dt_transform dt_frame_shift(const dt_transform *before, const dt_transform *after);
// That share of the way: in a straight line, and turning evenly the shorter way round.
dt_transform dt_frame_between(const dt_transform *from, const dt_transform *to, double share);
bool dt_is_same_rotation(dt_quaternion a, dt_quaternion b);

static inline double dt_lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double dt_greater(double a, double b) {
    return a > b ? a : b;
}

static inline dt_bounds dt_bounds_join(const dt_bounds *a, const dt_bounds *b) {
    return (dt_bounds){{dt_lesser(a->low.x, b->low.x), dt_lesser(a->low.y, b->low.y),
                        dt_lesser(a->low.z, b->low.z)},
                       {dt_greater(a->high.x, b->high.x), dt_greater(a->high.y, b->high.y),
                        dt_greater(a->high.z, b->high.z)}};
}

#endif
