// Making a mesh, a little at a time, and asking it about lines and points in its own frame.
#ifndef DT_SCENE_MESH_H
#define DT_SCENE_MESH_H

#include "core/mesh.h"
#include "scene/transform.h"

// It has one reference and no content yet. NULL if memory ran out.
dt_mesh *dt_mesh_create(size_t vertex_count, size_t triangle_count);
// Appends whole triples: all the vertices, then all the triangles. False, with nothing added, if
// there are too many or a coordinate or an index is out of range.
bool dt_mesh_add(dt_mesh *mesh, dt_bytes triples);
// What has been added so far.
dt_bytes dt_mesh_triples(const dt_mesh *mesh);
// Once it has all its content. Each call handles about `work` triangles, which takes several
// nanoseconds each. `*failed` is set if memory ran out.
dt_progress dt_mesh_build(dt_mesh *mesh, size_t work, bool *failed);

// The rest is for a mesh that is built.

// False if it has no triangle that could block.
bool dt_mesh_bounds(const dt_mesh *mesh, dt_bounds *bounds);
size_t dt_mesh_memory(const dt_mesh *mesh);

typedef struct dt_mesh_line {
    dt_vector from, to;
    double trim;      // The share of the line at each end in which nothing counts.
    double magnitude; // Of the numbers that `from` and `to` were worked out from.
} dt_mesh_line;

// Whether the line meets a triangle, from either side, edges and corners included. A line that
// lies in a triangle's plane does not meet it.
bool dt_mesh_crosses(const dt_mesh *mesh, const dt_mesh_line *line);
// Whether a triangle of the mesh, once that is scaled, is within the distance of the point.
bool dt_mesh_is_near(const dt_mesh *mesh, dt_vector scale, dt_vector point, double distance);

#endif
