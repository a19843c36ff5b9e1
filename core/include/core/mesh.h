// Triangles under a tree. A mesh never changes once it is built, so blockers, worlds and answers
// share it, on one thread, by counting references.
#ifndef DT_CORE_MESH_H
#define DT_CORE_MESH_H

#include "core/fields.h"

// A vertex is three floats, and a triangle three 32-bit indices.
enum { DT_MESH_TRIPLE_BYTES = 12 };

typedef struct dt_mesh dt_mesh;

// As it was given, degenerate triangles and unused vertices included.
typedef struct dt_mesh_content {
    const float *coordinates;
    const uint32_t *indices;
    size_t vertex_count;
    size_t triangle_count;
} dt_mesh_content;

dt_mesh_content dt_mesh_content_of(const dt_mesh *mesh);
// These two take NULL too. The last release frees the mesh.
dt_mesh *dt_mesh_hold(dt_mesh *mesh);
void dt_mesh_release(dt_mesh *mesh);

// A scale is divided by, so none of its parts may be nearer to zero than this.
#define DT_SCALE_MIN 1e-6
bool dt_is_scale(dt_vector scale);

#endif
