#include "scene/volume.h"

enum { HALVINGS = 16 };

// A triangle whose sides are nearer to parallel than this is no more than its edges.
#define SQUARED_SINE_MIN 1e-12

static dt_vector between(dt_vector from, dt_vector to, double part) {
    return dt_add(from, dt_scale(dt_subtract(to, from), part));
}

static double clamp(double value, double limit) {
    return dt_lesser(limit, dt_greater(-limit, value));
}

// From the nearest point of the box to this one.
static dt_vector overhang(dt_vector half, dt_vector point) {
    return dt_subtract(
        point, (dt_vector){clamp(point.x, half.x), clamp(point.y, half.y), clamp(point.z, half.z)});
}

// Along the line, the slope of the squared distance rises, and bends only where the line passes the
// plane of a face. So the nearest point is where it crosses zero, between two such bends.
static double distance_to_line(dt_vector half, dt_vector from, dt_vector to) {
    const dt_vector way = dt_subtract(to, from);
    double low = 0;
    double high = 1;
    double low_slope = dt_dot(overhang(half, from), way);
    double high_slope = dt_dot(overhang(half, to), way);
    if (low_slope >= 0 || high_slope <= 0) {
        return dt_length(overhang(half, low_slope >= 0 ? from : to));
    }
    const double axes[][3] = {
        {from.x, way.x, half.x}, {from.y, way.y, half.y}, {from.z, way.z, half.z}};
    for (size_t face = 0; face < 2 * DT_COUNT(axes); face++) {
        const double *axis = axes[face / 2];
        double bend = axis[1] != 0 ? ((face % 2 ? axis[2] : -axis[2]) - axis[0]) / axis[1] : 0;
        if (bend > low && bend < high) {
            double slope = dt_dot(overhang(half, between(from, to, bend)), way);
            *(slope < 0 ? &low : &high) = bend;
            *(slope < 0 ? &low_slope : &high_slope) = slope;
        }
    }
    double nearest = low + (high - low) * low_slope / (low_slope - high_slope);
    return dt_length(overhang(half, between(from, to, nearest)));
}

dt_bounds dt_volume_bounds(const dt_volume *volume) {
    double radius = volume->radius;
    dt_vector high = dt_add(volume->half_size, (dt_vector){radius, radius, radius});
    return (dt_bounds){dt_scale(high, -1), high};
}

double dt_volume_gap(const dt_volume *volume, dt_body body) {
    return distance_to_line(volume->half_size, body.foot, body.eye) - volume->radius;
}

// If no edge touches the volume, all that the plane cuts of it is on one side of each. So any point
// of that will do, and one is on the box's diagonal along the normal.
static bool touches_face(const dt_volume *volume, const dt_vector corners[3], double slack) {
    dt_vector first = dt_subtract(corners[1], corners[0]);
    dt_vector second = dt_subtract(corners[2], corners[0]);
    dt_vector normal = dt_cross(first, second);
    if (dt_dot(normal, normal) <=
        SQUARED_SINE_MIN * dt_dot(first, first) * dt_dot(second, second)) {
        return false;
    }
    const dt_vector half = volume->half_size;
    dt_vector tip = {copysign(half.x, normal.x), copysign(half.y, normal.y),
                     copysign(half.z, normal.z)};
    double height = dt_dot(normal, corners[0]);
    double tip_height = dt_dot(normal, tip);
    dt_vector point = dt_scale(tip, tip_height > 0 ? clamp(height / tip_height, 1) : 0);
    bool touches = fabs(height) - tip_height <= (volume->radius + slack) * dt_length(normal);
    for (int i = 0; touches && i < 3; i++) {
        dt_vector edge = dt_subtract(corners[(i + 1) % 3], corners[i]);
        touches = dt_dot(dt_cross(edge, dt_subtract(point, corners[i])), normal) >= 0;
    }
    return touches;
}

bool dt_volume_is_swept(const dt_volume *volume, dt_body from, dt_body to, double slack) {
    const dt_body edges[] = {
        to, from, {from.foot, to.foot}, {from.eye, to.eye}, {from.foot, to.eye}};
    for (size_t i = 0; i < DT_COUNT(edges); i++) {
        if (dt_volume_gap(volume, edges[i]) <= slack) {
            return true;
        }
    }
    return touches_face(volume, (dt_vector[]){from.foot, from.eye, to.eye}, slack) ||
           touches_face(volume, (dt_vector[]){from.foot, to.foot, to.eye}, slack);
}

double dt_volume_first_touch(const dt_volume *volume, dt_body from, dt_body to, double slack) {
    double low = 0;
    double high = 1;
    for (int i = 0; i < HALVINGS; i++) {
        double part = (low + high) / 2;
        dt_body there = {between(from.foot, to.foot, part), between(from.eye, to.eye, part)};
        *(dt_volume_is_swept(volume, from, there, slack) ? &high : &low) = part;
    }
    return high;
}
