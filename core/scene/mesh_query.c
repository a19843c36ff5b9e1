// Lines and points against a mesh. The tree is walked in floats, with room for their rounding, so
// it never hides a triangle. Triangles are then judged in doubles.
#include "scene/mesh_parts.h"

// A line that passes this near an edge, as a share of the size of the numbers, meets it. That is
// thousands of times their rounding, so no line slips between triangles that share an edge, even
// in two meshes that are placed differently. It is a nanometre at a kilometre.
#define SEAM 0x1p-40

enum { LINE_WORDS = 16 }; // In a line of the cache.

// A line with some thickness, as the tree's nodes meet it.
typedef struct probe {
    float near_start[3], far_start[3];
    float pace[3];
    bool is_backward[3];
    float enter, leave;
} probe;

static void aim(probe *p, int axis, double from, double to, double room) {
    double distance = to - from;
    room += 0x1p-20 * (fabs(from) + fabs(distance)) + 1e-20;
    room = distance < 0 ? -room : room;
    p->near_start[axis] = (float)(from + room);
    p->far_start[axis] = (float)(from - room);
    p->pace[axis] =
        (float)(1 / (distance < 0 ? dt_lesser(distance, -1e-30) : dt_greater(distance, 1e-30)));
    p->is_backward[axis] = distance < 0;
}

static probe probe_of(dt_vector from, dt_vector to, dt_vector room, double trim) {
    probe p = {.enter = (float)trim, .leave = (float)(1 - trim)};
    aim(&p, 0, from.x, to.x, room.x);
    aim(&p, 1, from.y, to.y, room.y);
    aim(&p, 2, from.z, to.z, room.z);
    return p;
}

DT_ALWAYS_INLINE dt_flags children_touched(const dt_mesh_node *node, const probe *p) {
    dt_floats enter = {p->enter, p->enter, p->enter, p->enter};
    dt_floats leave = {p->leave, p->leave, p->leave, p->leave};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        dt_floats near = node->planes[p->is_backward[axis]][axis];
        dt_floats far = node->planes[!p->is_backward[axis]][axis];
        enter = dt_floats_max(enter, (near - p->near_start[axis]) * p->pace[axis]);
        leave = dt_floats_min(leave, (far - p->far_start[axis]) * p->pace[axis]);
    }
    return enter <= leave;
}

typedef bool triangle_test(const dt_mesh *mesh, const uint32_t *corners, const void *question);

// Whether the test holds for any triangle that the probe comes to. In a large mesh most of the time
// goes to waiting for memory, so what will be needed is asked for early, and the waits overlap.
DT_ALWAYS_INLINE bool find(const dt_mesh *mesh, const probe *p, triangle_test *test,
                           const void *question) {
    uint32_t stack[DT_MESH_STACK_MAX];
    stack[0] = 0;
    for (size_t size = mesh->tree_words > 0; size;) {
        uint32_t child = stack[--size];
        const uint32_t *at = mesh->tree + child / DT_MESH_CHILD_STEP;
        uint32_t count = child % DT_MESH_CHILD_STEP;
        if (size) {
            __builtin_prefetch(mesh->tree + stack[size - 1] / DT_MESH_CHILD_STEP + LINE_WORDS);
            __builtin_prefetch(mesh->tree + stack[size - 1] / DT_MESH_CHILD_STEP);
        }
        if (!count) {
            __builtin_prefetch(at + 2 * (size_t)LINE_WORDS);
            __builtin_prefetch(at + 3 * (size_t)LINE_WORDS);
            const dt_mesh_node *node = (const void *)at;
            dt_flags touched = children_touched(node, p);
#pragma GCC unroll 4
            for (int lane = 0; lane < DT_MESH_LANES; lane++) {
                stack[size] = node->children[lane];
                size += touched[lane] & 1;
            }
        }
        for (; count; count--, at += 3) {
            if (test(mesh, at, question)) {
                return true;
            }
        }
    }
    return false;
}

// The view along a line, after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection".
// Space is sheared so that the line is the point (0, 0), and z goes from 0 to 1 along it.
typedef struct view {
    int x, y, z; // The mesh's axes.
    dt_vector from, shear;
    double seam, trim;
} view;

static dt_vector project(const view *v, const float *vertex) {
    double depth = vertex[v->z] - v->from.z;
    return (dt_vector){vertex[v->x] - v->from.x - v->shear.x * depth,
                       vertex[v->y] - v->from.y - v->shear.y * depth, v->shear.z * depth};
}

static bool are_all_beyond(double a, double b, double c, double seam) {
    return dt_lesser(dt_lesser(a, b), c) > seam || dt_greater(dt_greater(a, b), c) < -seam;
}

static inline bool is_met(const dt_mesh *mesh, const uint32_t *corners, const void *question) {
    const view *v = question;
    dt_vector at[] = {project(v, mesh->vertices[corners[0]]),
                      project(v, mesh->vertices[corners[1]]),
                      project(v, mesh->vertices[corners[2]])};
    if (are_all_beyond(at[0].x, at[1].x, at[2].x, v->seam) ||
        are_all_beyond(at[0].y, at[1].y, at[2].y, v->seam)) {
        return false;
    }
    // Each corner's weight is the area between the line and the opposite edge.
    double weights[3];
    double slacks[3];
    for (int i = 0; i < 3; i++) {
        dt_vector start = at[(i + 1) % 3];
        dt_vector edge = dt_subtract(at[(i + 2) % 3], start);
        weights[i] = start.x * edge.y - start.y * edge.x;
        slacks[i] = v->seam * (fabs(edge.x) + fabs(edge.y));
    }
    double area = weights[0] + weights[1] + weights[2];
    // Seen edge on, it is far thinner than what its neighbours cover beyond their own edges.
    if (fabs(area) <= (slacks[0] + slacks[1] + slacks[2]) / 64) {
        return false;
    }
    double total = 0;
    double depth = 0;
    for (int i = 0; i < 3; i++) {
        double weight = area < 0 ? -weights[i] : weights[i];
        if (weight < -slacks[i]) {
            return false;
        }
        total += dt_greater(weight, 0);
        depth += dt_greater(weight, 0) * at[i].z;
    }
    return depth > v->trim * total && depth < (1 - v->trim) * total;
}

bool dt_mesh_crosses(const dt_mesh *mesh, const dt_mesh_line *line) {
    dt_vector along = dt_subtract(line->to, line->from);
    const double from[] = {line->from.x, line->from.y, line->from.z};
    const double steps[] = {along.x, along.y, along.z};
    int z = fabs(steps[1]) > fabs(steps[0]);
    z = fabs(steps[2]) > fabs(steps[z]) ? 2 : z;
    if (fabs(steps[z]) < 1e-100 || line->trim >= 0.5) {
        return false;
    }
    int x = (z + 1) % 3;
    int y = (z + 2) % 3;
    double pace = 1 / steps[z];
    double seam =
        SEAM * (line->magnitude + dt_extent(mesh->bounds.low) + dt_extent(mesh->bounds.high));
    view v = {
        x,    y,         z, {from[x], from[y], from[z]}, {steps[x] * pace, steps[y] * pace, pace},
        seam, line->trim};
    probe p = probe_of(line->from, line->to, (dt_vector){seam, seam, seam}, line->trim);
    return find(mesh, &p, is_met, &v);
}

typedef struct ball {
    dt_vector scale, center;
    double radius;
} ball;

// The nearest point of a triangle is on an edge, unless the centre is over its face.
static bool is_in_ball(const dt_mesh *mesh, const uint32_t *corners, const void *question) {
    const ball *b = question;
    dt_vector at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = dt_subtract(dt_multiply(dt_mesh_vertex(mesh, corners[i]), b->scale), b->center);
    }
    dt_vector normal = dt_cross(dt_subtract(at[1], at[0]), dt_subtract(at[2], at[0]));
    bool is_over_face = true;
    for (int i = 0; i < 3; i++) {
        dt_vector edge = dt_subtract(at[(i + 1) % 3], at[i]);
        double share = fmax(0, fmin(1, -dt_dot(at[i], edge) / dt_dot(edge, edge)));
        if (dt_length(dt_add(at[i], dt_scale(edge, share))) <= b->radius) {
            return true;
        }
        is_over_face &= dt_dot(dt_cross(at[i], edge), normal) > 0;
    }
    return is_over_face && fabs(dt_dot(at[0], normal)) <= b->radius * dt_length(normal);
}

bool dt_mesh_is_near(const dt_mesh *mesh, dt_vector scale, dt_vector point, double distance) {
    dt_vector center = dt_divide(point, scale);
    dt_vector room = dt_divide((dt_vector){distance, distance, distance}, dt_absolute(scale));
    probe p = probe_of(center, center, dt_scale(room, 1 + 0x1p-20), 0);
    return find(mesh, &p, is_in_ball, &(ball){scale, point, distance});
}
