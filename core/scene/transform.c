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

dt_bounds dt_bounds_any_way_round(dt_bounds box) {
    dt_vector low = dt_absolute(box.low);
    dt_vector high = dt_absolute(box.high);
    double radius = dt_length((dt_vector){dt_greater(low.x, high.x), dt_greater(low.y, high.y),
                                          dt_greater(low.z, high.z)});
    return (dt_bounds){{-radius, -radius, -radius}, {radius, radius, radius}};
}

static double dot(dt_quaternion a, dt_quaternion b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static dt_quaternion blend(dt_quaternion a, double of_a, dt_quaternion b, double of_b) {
    return (dt_quaternion){a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b,
                           a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b};
}

static dt_quaternion normalized(dt_quaternion rotation) {
    double norm = dot(rotation, rotation);
    return norm < 1e-100 ? (dt_quaternion){.w = 1} : blend(rotation, 1 / sqrt(norm), rotation, 0);
}

dt_quaternion dt_unit_rotation(dt_quaternion rotation) {
    return fabs(dot(rotation, rotation) - 1) < 1e-6 ? rotation : normalized(rotation);
}

static dt_quaternion reversed(dt_quaternion turn) {
    return (dt_quaternion){-turn.x, -turn.y, -turn.z, turn.w};
}

// `inner`, and then `outer`.
static dt_quaternion product(dt_quaternion outer, dt_quaternion inner) {
    dt_quaternion a = dt_unit_rotation(outer);
    dt_quaternion b = dt_unit_rotation(inner);
    // Adding 0 leaves no negative zero.
    return (dt_quaternion){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y) + 0.0,
                           (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z) + 0.0,
                           (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x) + 0.0,
                           a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

dt_transform dt_frame_out_of(const dt_transform *outer, const dt_transform *frame) {
    return (dt_transform){dt_out_of_frame(outer, frame->position),
                          product(outer->rotation, frame->rotation)};
}

dt_transform dt_frame_into(const dt_transform *outer, const dt_transform *frame) {
    return (dt_transform){dt_into_frame(outer, frame->position),
                          product(reversed(outer->rotation), frame->rotation)};
}

dt_transform dt_frame_shift(const dt_transform *before, const dt_transform *after) {
    dt_quaternion turn = product(after->rotation, reversed(before->rotation));
    return (dt_transform){dt_subtract(after->position, dt_rotate(turn, before->position)), turn};
}

bool dt_is_same_rotation(dt_quaternion a, dt_quaternion b) {
    a = normalized(a);
    b = normalized(b);
    dt_quaternion gap = blend(a, 1, b, dot(a, b) < 0 ? 1 : -1);
    return dot(gap, gap) < 1e-28;
}

static dt_quaternion turned_between(dt_quaternion from, dt_quaternion to, double share) {
    from = normalized(from);
    to = normalized(to);
    double cosine = dot(from, to);
    double angle = acos(dt_lesser(fabs(cosine), 1));
    // So slight an arc is as good as its chord, and its sine would divide badly.
    bool is_slight = angle < 1e-4;
    double of_to = is_slight ? share : sin(share * angle);
    return normalized(blend(from, is_slight ? 1 - share : sin((1 - share) * angle), to,
                            cosine < 0 ? -of_to : of_to));
}

// A point strays from the chord of its arc by at most its radius times the angle squared, over 8.
dt_bounds dt_bounds_between(const dt_transform *from, const dt_transform *to, dt_bounds box) {
    double cosine = fabs(dot(normalized(from->rotation), normalized(to->rotation)));
    double angle = 2 * acos(dt_lesser(cosine, 1));
    double stray = dt_bounds_any_way_round(box).high.x * angle * angle / 8;
    dt_vector room = {stray, stray, stray};
    dt_bounds first = dt_bounds_out_of_frame(from, box);
    dt_bounds last = dt_bounds_out_of_frame(to, box);
    dt_bounds both = dt_bounds_join(&first, &last);
    return (dt_bounds){dt_subtract(both.low, room), dt_add(both.high, room)};
}

dt_transform dt_frame_between(const dt_transform *from, const dt_transform *to, double share) {
    return (dt_transform){
        dt_add(from->position, dt_scale(dt_subtract(to->position, from->position), share)),
        dt_is_same_rotation(from->rotation, to->rotation)
            ? to->rotation
            : turned_between(from->rotation, to->rotation, share)};
}
