#include "import/placement.h"

#include "core/mesh.h"
#include "scene/vector.h"

#include <float.h>

#define POSITION_NOISE 5e-7 // Metres.
#define SCALE_NOISE (3 * FLT_EPSILON)
#define SHEAR_NOISE 2e-6
// Axes whose products are nearer than this are a tie, which noise must not decide.
#define TIE 1e-5

dt_affine dt_affine_scaling(dt_vector scale) {
    return (dt_affine){{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}}};
}

dt_affine dt_affine_of(const struct aiMatrix4x4 *m) {
    return (dt_affine){{{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}},
                       {m->a4, m->b4, m->c4}};
}

static dt_vector direction_of(const dt_affine *affine, dt_vector v) {
    return dt_add(dt_add(dt_scale(affine->axes[0], v.x), dt_scale(affine->axes[1], v.y)),
                  dt_scale(affine->axes[2], v.z));
}

dt_vector dt_affine_apply(const dt_affine *affine, dt_vector point) {
    return dt_add(direction_of(affine, point), affine->origin);
}

dt_affine dt_affine_compose(const dt_affine *outer, const dt_affine *inner) {
    dt_affine both = {.origin = dt_affine_apply(outer, inner->origin)};
    for (size_t i = 0; i < 3; i++) {
        both.axes[i] = direction_of(outer, inner->axes[i]);
    }
    return both;
}

// The number with the fewest decimals that is within `noise` of the value.
static double rounded(double value, double noise) {
    double power = 1;
    for (int decimals = 0; decimals <= DBL_DIG; decimals++) {
        double candidate = round(value * power) / power;
        if (fabs(candidate - value) <= noise) {
            return candidate + 0.0;
        }
        power *= 10;
    }
    return value;
}

static double rounded_coordinate(double value) {
    return rounded(value, fmax(POSITION_NOISE, fabs(value) * FLT_EPSILON / 2));
}

static double rounded_scale(double value) {
    return rounded(value, fabs(value) * SCALE_NOISE);
}

// Gram and Schmidt's method.
static bool straighten(const dt_affine *affine, dt_vector units[3]) {
    for (size_t i = 0; i < 3; i++) {
        dt_vector rest = affine->axes[i];
        for (size_t j = 0; j < i; j++) {
            rest = dt_subtract(rest, dt_scale(units[j], dt_dot(units[j], rest)));
        }
        double length = dt_length(rest);
        if (!isfinite(length) || length < DT_SCALE_MIN) {
            return false;
        }
        units[i] = dt_scale(rest, 1 / length);
    }
    return true;
}

// A matrix does not say which axis was mirrored. This takes the one that leaves the least turn.
static void unmirror(dt_vector units[3]) {
    if (dt_dot(dt_cross(units[0], units[1]), units[2]) > 0) {
        return;
    }
    double kept[] = {units[0].x, units[1].y, units[2].z};
    size_t least = 0;
    for (size_t i = 1; i < 3; i++) {
        least = kept[i] < kept[least] - TIE ? i : least;
    }
    units[least] = dt_scale(units[least], -1);
}

// Each row is the quaternion times one of its own parts. The longest is the most exact.
static dt_quaternion rotation_of(const dt_vector units[3]) {
    dt_vector a = units[0];
    dt_vector b = units[1];
    dt_vector c = units[2];
    const double rows[4][4] = {{1 + a.x - b.y - c.z, a.y + b.x, c.x + a.z, b.z - c.y},
                               {a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y, c.x - a.z},
                               {c.x + a.z, b.z + c.y, 1 - a.x - b.y + c.z, a.y - b.x},
                               {b.z - c.y, c.x - a.z, a.y - b.x, 1 + a.x + b.y + c.z}};
    size_t best = 3;
    for (size_t i = 0; i < 3; i++) {
        best = rows[i][i] > rows[best][best] + TIE ? i : best;
    }
    double parts[4];
    for (size_t i = 0; i < 4; i++) {
        parts[i] = rounded(rows[best][i] / (2 * sqrt(rows[best][best])), FLT_EPSILON);
    }
    return (dt_quaternion){parts[0], parts[1], parts[2], parts[3]};
}

// How far an axis leans along a unit, in the scale of that unit. Less than noise is not at all.
static double lean(dt_vector axis, dt_vector unit, double scale) {
    double along = dt_dot(axis, unit);
    return fabs(along) <= SHEAR_NOISE * dt_length(axis) ? 0 : rounded_scale(along / scale);
}

bool dt_decompose(const dt_affine *affine, dt_decomposed *placement) {
    dt_vector units[3];
    if (!straighten(affine, units) || !isfinite(dt_extent(affine->origin))) {
        return false;
    }
    unmirror(units);
    const dt_vector *axes = affine->axes;
    dt_vector at = affine->origin;
    dt_vector scale = {rounded_scale(dt_dot(axes[0], units[0])),
                       rounded_scale(dt_dot(axes[1], units[1])),
                       rounded_scale(dt_dot(axes[2], units[2]))};
    *placement = (dt_decomposed){
        {rounded_coordinate(at.x), rounded_coordinate(at.y), rounded_coordinate(at.z)},
        rotation_of(units),
        scale,
        dt_affine_scaling((dt_vector){1, 1, 1})};
    placement->shear.axes[1].x = lean(axes[1], units[0], scale.x);
    placement->shear.axes[2].x = lean(axes[2], units[0], scale.x);
    placement->shear.axes[2].y = lean(axes[2], units[1], scale.y);
    return true;
}
