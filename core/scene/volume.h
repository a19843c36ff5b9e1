// The shape of an area, and whether a body touches it. All is in the area's own frame.
#ifndef DT_SCENE_VOLUME_H
#define DT_SCENE_VOLUME_H

#include "scene/transform.h"

// All that is within `radius` of a box around the origin. A ball has no box, and a box no radius.
typedef struct dt_volume {
    dt_vector half_size;
    double radius;
} dt_volume;

// The line from where an actor stands to its eye.
typedef struct dt_body {
    dt_vector foot, eye;
} dt_body;

static inline dt_body dt_body_into_frame(const dt_transform *frame, dt_body body) {
    return (dt_body){dt_into_frame(frame, body.foot), dt_into_frame(frame, body.eye)};
}

dt_bounds dt_volume_bounds(const dt_volume *volume);
// How far the body is from the volume: 0 or less if it touches.
double dt_volume_gap(const dt_volume *volume, dt_body body);
// Whether the body comes within `slack` of it, on the straight way from one place to the other.
bool dt_volume_is_swept(const dt_volume *volume, dt_body from, dt_body to, double slack);
// For a way on which it does: how much of the way, from 0 to 1, is gone by then.
double dt_volume_first_touch(const dt_volume *volume, dt_body from, dt_body to, double slack);

#endif
