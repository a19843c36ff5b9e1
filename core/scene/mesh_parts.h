// The inside of a mesh: a tree whose nodes have four children, which one step tests together.
#ifndef DT_SCENE_MESH_PARTS_H
#define DT_SCENE_MESH_PARTS_H

#include "scene/mesh.h"

enum { DT_MESH_LANES = 4, DT_MESH_LEAF_TRIANGLES = 4, DT_MESH_DEPTH_MAX = 40 };

// A walk in depth leaves at most three children waiting on each level.
enum { DT_MESH_STACK_MAX = (DT_MESH_LANES - 1) * DT_MESH_DEPTH_MAX + DT_MESH_LANES };

// The compiler turns these into the processor's vector instructions, where it has any.
typedef float dt_floats __attribute__((vector_size(16), aligned(4)));
typedef int32_t dt_flags __attribute__((vector_size(16), aligned(4)));

#ifdef __SSE__
#include <xmmintrin.h>
#define dt_floats_min _mm_min_ps
#define dt_floats_max _mm_max_ps
#else
static inline dt_floats dt_floats_min(dt_floats a, dt_floats b) {
    return (dt_floats)(((a < b) & (dt_flags)a) | (~(a < b) & (dt_flags)b));
}

static inline dt_floats dt_floats_max(dt_floats a, dt_floats b) {
    return -dt_floats_min(-a, -b);
}
#endif

// A child is its place in the tree times 8, plus for a leaf how many triangles it has.
enum { DT_MESH_CHILD_STEP = 8 };

typedef struct dt_mesh_node {
    dt_floats planes[2][3]; // Low and high, by axis. An unused child's are inside out.
    uint32_t children[DT_MESH_LANES];
} dt_mesh_node;

enum { DT_MESH_NODE_WORDS = sizeof(dt_mesh_node) / sizeof(uint32_t) };

struct dt_mesh {
    size_t references;
    size_t vertex_count, triangle_count;
    size_t added_bytes;
    struct dt_mesh_builder *builder;
    bool is_built;
    dt_bounds bounds;
    // The root comes first. Each node is followed by the indices of its leaves' triangles, so that
    // one wait for memory brings both. Degenerate triangles are left out.
    uint32_t *tree;
    size_t tree_words;
    float (*vertices)[3]; // The triangles as they were given follow in the same allocation.
};

static inline dt_vector dt_mesh_vertex(const dt_mesh *mesh, uint32_t index) {
    const float *at = mesh->vertices[index];
    return (dt_vector){at[0], at[1], at[2]};
}

#endif
