#include "scene/transform.h"

dt_vector dt_rotate(dt_quaternion rotation, dt_vector vector) {
    dt_vector axis = {rotation.x, rotation.y, rotation.z};
    double w = rotation.w;
    double norm = dt_dot(axis, axis) + w * w;
    if (norm < 1e-100) {
        return vector;
    }
    dt_vector once = dt_cross(axis, vector);
    dt_vector twice = dt_cross(axis, once);
    return (dt_vector){vector.x + 2 * (w * once.x + twice.x) / norm,
                       vector.y + 2 * (w * once.y + twice.y) / norm,
                       vector.z + 2 * (w * once.z + twice.z) / norm};
}

dt_vector dt_out_of_frame(const dt_transform *frame, dt_vector point) {
    return dt_add(dt_rotate(frame->rotation, point), frame->position);
}

dt_vector dt_into_frame(const dt_transform *frame, dt_vector point) {
    dt_quaternion turn = frame->rotation;
    return dt_rotate((dt_quaternion){-turn.x, -turn.y, -turn.z, turn.w},
                     dt_subtract(point, frame->position));
}

dt_bounds dt_bounds_out_of_frame(const dt_transform *frame, dt_bounds box) {
    dt_vector middle = dt_scale(dt_add(box.low, box.high), 0.5);
    dt_vector half = dt_subtract(box.high, middle);
    dt_vector edges[] = {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}};
    double room = 0x1p-32 * (dt_extent(frame->position) + dt_extent(middle) + dt_extent(half));
    dt_vector reach = {room, room, room};
    for (size_t i = 0; i < DT_COUNT(edges); i++) {
        reach = dt_add(reach, dt_absolute(dt_rotate(frame->rotation, edges[i])));
    }
    middle = dt_out_of_frame(frame, middle);
    return (dt_bounds){dt_subtract(middle, reach), dt_add(middle, reach)};
}
