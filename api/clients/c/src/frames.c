// Rotations and frames, as the service works them out. The mirror builds without core/.
#include "internal.h"

#include <math.h>

static dt_mirror_vector axis_of(dt_mirror_rotation turn) {
    return (dt_mirror_vector){turn.x, turn.y, turn.z};
}

static dt_mirror_vector cross(dt_mirror_vector a, dt_mirror_vector b) {
    return (dt_mirror_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// `a`, and `b` times a factor.
static dt_mirror_vector add(dt_mirror_vector a, dt_mirror_vector b, double factor) {
    return (dt_mirror_vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

double dt_mirror_distance(dt_mirror_vector a, dt_mirror_vector b) {
    dt_mirror_vector gap = add(a, b, -1);
    return sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);
}

double dt_mirror_cosine(dt_mirror_rotation a, dt_mirror_rotation b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static dt_mirror_vector rotate(dt_mirror_rotation turn, dt_mirror_vector vector) {
    dt_mirror_vector once = cross(axis_of(turn), vector);
    return add(vector, add(cross(axis_of(turn), once), once, turn.w),
               2 / dt_mirror_cosine(turn, turn));
}

dt_mirror_vector dt_mirror_out_of_frame(const dt_mirror_frame *frame, dt_mirror_vector point) {
    return add(rotate(frame->rotation, point), frame->position, 1);
}

dt_mirror_vector dt_mirror_into_frame(const dt_mirror_frame *frame, dt_mirror_vector point) {
    dt_mirror_rotation reversed = frame->rotation;
    reversed.w = -reversed.w;
    return rotate(reversed, add(point, frame->position, -1));
}

dt_mirror_frame dt_mirror_compose(const dt_mirror_frame *outer, const dt_mirror_frame *inner) {
    dt_mirror_rotation a = outer->rotation;
    dt_mirror_rotation b = inner->rotation;
    dt_mirror_vector axis =
        add(add(cross(axis_of(a), axis_of(b)), axis_of(a), b.w), axis_of(b), a.w);
    return (dt_mirror_frame){dt_mirror_out_of_frame(outer, inner->position),
                             {axis.x, axis.y, axis.z, 2 * a.w * b.w - dt_mirror_cosine(a, b)}};
}

dt_mirror_frame dt_mirror_between(const dt_mirror_frame *from, const dt_mirror_frame *to,
                                  double share) {
    dt_mirror_rotation a = from->rotation;
    dt_mirror_rotation b = to->rotation;
    double cosine = dt_mirror_cosine(a, b);
    double angle = acos(fmin(fabs(cosine), 1));
    // So slight an arc is as good as its chord, and its sine would divide badly.
    bool is_slight = angle < 1e-4;
    double of_a = is_slight ? 1 - share : sin((1 - share) * angle) / sin(angle);
    double of_b = (is_slight ? share : sin(share * angle) / sin(angle)) * (cosine < 0 ? -1 : 1);
    return (dt_mirror_frame){add(from->position, add(to->position, from->position, -1), share),
                             {a.x * of_a + b.x * of_b, a.y * of_a + b.y * of_b,
                              a.z * of_a + b.z * of_b, a.w * of_a + b.w * of_b}};
}
