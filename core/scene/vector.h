// Vector arithmetic. No axis is special, so any engine's coordinates will do.
#ifndef DT_SCENE_VECTOR_H
#define DT_SCENE_VECTOR_H

#include "core/bag.h"

#include <math.h>

#define DT_DEGREES_PER_RADIAN 57.29577951308232

static inline dt_vector dt_add(dt_vector a, dt_vector b) {
    return (dt_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline dt_vector dt_subtract(dt_vector a, dt_vector b) {
    return (dt_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline dt_vector dt_scale(dt_vector a, double factor) {
    return (dt_vector){a.x * factor, a.y * factor, a.z * factor};
}

// These three go axis by axis.
static inline dt_vector dt_multiply(dt_vector a, dt_vector b) {
    return (dt_vector){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline dt_vector dt_divide(dt_vector a, dt_vector b) {
    return (dt_vector){a.x / b.x, a.y / b.y, a.z / b.z};
}

static inline dt_vector dt_absolute(dt_vector a) {
    return (dt_vector){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline dt_vector dt_cross(dt_vector a, dt_vector b) {
    return (dt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// No less than the length, and cheaper.
static inline double dt_extent(dt_vector a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

static inline double dt_dot(dt_vector a, dt_vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double dt_length(dt_vector a) {
    return sqrt(dt_dot(a, a));
}

static inline double dt_distance(dt_vector a, dt_vector b) {
    return dt_length(dt_subtract(a, b));
}

// Of the angle between two directions; 1 if either has no length.
static inline double dt_cosine(dt_vector a, dt_vector b) {
    double lengths = dt_length(a) * dt_length(b);
    return lengths > 0 ? fmax(-1, fmin(1, dt_dot(a, b) / lengths)) : 1;
}

static inline double dt_degrees(double cosine) {
    return acos(cosine) * DT_DEGREES_PER_RADIAN;
}

#endif
