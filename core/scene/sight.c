#include "scene/sight.h"

// A line that only ends on a box's face, as at a lever on a wall, is not blocked by it.
#define END_MARGIN 1e-6

static dt_vector scale_of(const dt_blocker *blocker) {
    return DT_GIVEN(blocker, DT_BLOCKER_SCALE) ? blocker->scale : (dt_vector){1, 1, 1};
}

bool dt_obstacle_bounds(const dt_obstacle *obstacle, dt_bounds *bounds) {
    const dt_blocker *blocker = &obstacle->fields;
    dt_bounds own = {dt_scale(blocker->size, -0.5), dt_scale(blocker->size, 0.5)};
    if (blocker->mesh.size) {
        dt_vector scale = scale_of(blocker);
        if (!obstacle->mesh || !dt_mesh_bounds(obstacle->mesh, &own) || !dt_is_scale(scale)) {
            return false;
        }
        own = (dt_bounds){dt_multiply(own.low, scale), dt_multiply(own.high, scale)};
    }
    *bounds = dt_bounds_out_of_frame(&(dt_transform){blocker->center, blocker->rotation}, own);
    return true;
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

// In these two, `from` and `to` are in the blocker's own frame.
static bool is_box_in_way(dt_vector size, const dt_trace *t, dt_vector from, dt_vector to) {
    double enter = END_MARGIN;
    double leave = 1 - END_MARGIN;
    dt_vector gap = dt_subtract(dt_absolute(to), dt_scale(dt_absolute(size), 0.5));
    return (clip(from.x, to.x, size.x, &enter, &leave) &&
            clip(from.y, to.y, size.y, &enter, &leave) &&
            clip(from.z, to.z, size.z, &enter, &leave)) ||
           (t->clearance > 0 &&
            dt_length((dt_vector){fmax(0, gap.x), fmax(0, gap.y), fmax(0, gap.z)}) <= t->clearance);
}

static bool is_mesh_in_way(const dt_obstacle *obstacle, const dt_trace *t, dt_vector from,
                           dt_vector to) {
    dt_vector scale = scale_of(&obstacle->fields);
    dt_vector stretch = dt_absolute(scale);
    double length = dt_distance(from, to);
    dt_mesh_line line = {
        dt_divide(from, scale), dt_divide(to, scale), length > 0 ? t->margin / length : 1,
        (dt_extent(t->from) + dt_extent(t->to) + dt_extent(obstacle->fields.center)) /
            dt_lesser(dt_lesser(stretch.x, stretch.y), stretch.z)};
    return dt_mesh_crosses(obstacle->mesh, &line) ||
           (t->clearance > 0 && dt_mesh_is_near(obstacle->mesh, scale, to, t->clearance));
}

static bool lets_through(void *context, const dt_bounds_leaf *leaf) {
    const dt_trace *t = context;
    const dt_obstacle *obstacle = DT_CONTAINER(leaf, const dt_obstacle, leaf);
    const dt_blocker *blocker = &obstacle->fields;
    if (t->channel.size && blocker->channel.size && !dt_bytes_equal(t->channel, blocker->channel)) {
        return true;
    }
    dt_vector from = t->from;
    dt_vector to = t->to;
    dt_transform frame;
    if (t->frame_of && t->frame_of(t, obstacle, &frame)) {
        from = dt_into_frame(&frame, from);
        to = dt_into_frame(&frame, to);
    }
    frame = (dt_transform){blocker->center, blocker->rotation};
    from = dt_into_frame(&frame, from);
    to = dt_into_frame(&frame, to);
    return !(obstacle->mesh ? is_mesh_in_way(obstacle, t, from, to)
                            : is_box_in_way(blocker->size, t, from, to)) ||
           (blocker->object.size && !t->is_solid(t, blocker->object));
}

DT_APART bool dt_sight_is_clear(const dt_bounds_node *tree, dt_trace *trace) {
    return dt_bounds_tree_visit(tree, trace->from, trace->to, trace->clearance, lets_through,
                                trace);
}
