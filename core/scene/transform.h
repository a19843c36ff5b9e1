// Rotations, frames and the boxes that bound things.
#ifndef DT_SCENE_TRANSFORM_H
#define DT_SCENE_TRANSFORM_H

#include "scene/vector.h"

// A frame within an outer one. Zero is the identity, and a rotation need not be of unit length.
typedef struct dt_transform {
    dt_vector position;
    dt_quaternion rotation;
} dt_transform;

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
