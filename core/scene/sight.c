#include "scene/sight.h"

#include "scene/vector.h"

enum { CELL_CM = 500 };

// A line that only ends on a face, as at a lever on a wall, is not blocked by it.
#define END_MARGIN 1e-6

bool dt_sight_add(dt_grid *blockers, dt_blocker *blocker, double scale, dt_member *member) {
    return dt_grid_join(blockers, blocker->center, dt_length(blocker->size) / 2, CELL_CM * scale,
                        member, blocker);
}

static dt_vector cross(dt_vector a, dt_vector b) {
    return (dt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Turns the point back by the box's rotation, which need not be of unit length.
static dt_vector into_box(const dt_blocker *box, dt_vector point) {
    dt_vector at = dt_subtract(point, box->center);
    dt_vector axis = {-box->rotation.x, -box->rotation.y, -box->rotation.z};
    double w = box->rotation.w;
    double norm = dt_dot(axis, axis) + w * w;
    if (norm < 1e-100) {
        return at;
    }
    dt_vector once = cross(axis, at);
    dt_vector twice = cross(axis, once);
    return (dt_vector){at.x + 2 * (w * once.x + twice.x) / norm,
                       at.y + 2 * (w * once.y + twice.y) / norm,
                       at.z + 2 * (w * once.z + twice.z) / norm};
}

// Narrows [enter, leave] to the part of the line that lies between two opposite faces.
static bool clip(double from, double to, double size, double *enter, double *leave) {
    double half = fabs(size) / 2;
    if (from == to) {
        return fabs(from) < half;
    }
    double near = (-half - from) / (to - from);
    double far = (half - from) / (to - from);
    *enter = fmax(*enter, fmin(near, far));
    *leave = fmin(*leave, fmax(near, far));
    return *enter <= *leave;
}

static bool crosses(const dt_blocker *box, dt_vector eye, dt_vector point) {
    dt_vector from = into_box(box, eye);
    dt_vector to = into_box(box, point);
    double enter = END_MARGIN;
    double leave = 1 - END_MARGIN;
    return clip(from.x, to.x, box->size.x, &enter, &leave) &&
           clip(from.y, to.y, box->size.y, &enter, &leave) &&
           clip(from.z, to.z, box->size.z, &enter, &leave);
}

static double distance_to(const dt_blocker *box, dt_vector point) {
    dt_vector at = into_box(box, point);
    return dt_length((dt_vector){fmax(0, fabs(at.x) - fabs(box->size.x) / 2),
                                 fmax(0, fabs(at.y) - fabs(box->size.y) / 2),
                                 fmax(0, fabs(at.z) - fabs(box->size.z) / 2)});
}

static bool lets_through(void *context, const dt_member *member) {
    const dt_trace *t = context;
    const dt_blocker *box = member->owner;
    return (t->channel.size && box->channel.size && !dt_bytes_equal(t->channel, box->channel)) ||
           !(crosses(box, t->from, t->to) ||
             (t->clearance > 0 && distance_to(box, t->to) <= t->clearance)) ||
           (box->object.size && !t->is_solid(t, box->object));
}

DT_APART bool dt_sight_is_clear(const dt_grid *blockers, dt_trace *trace) {
    dt_vector a = trace->from;
    dt_vector b = trace->to;
    double more = trace->clearance;
    dt_vector low = {fmin(a.x, b.x) - more, fmin(a.y, b.y) - more, fmin(a.z, b.z) - more};
    dt_vector high = {fmax(a.x, b.x) + more, fmax(a.y, b.y) + more, fmax(a.z, b.z) + more};
    return dt_grid_visit(blockers, low, high, lets_through, trace);
}
