// A mesh's content and its life.
#include "scene/mesh_parts.h"

#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "content is stored as it is in memory");

static size_t content_bytes(const dt_mesh *mesh) {
    return (mesh->vertex_count + mesh->triangle_count) * DT_MESH_TRIPLE_BYTES;
}

dt_mesh *dt_mesh_create(size_t vertex_count, size_t triangle_count) {
    dt_mesh head = {1, vertex_count, triangle_count};
    dt_mesh *mesh = malloc(sizeof head + content_bytes(&head));
    if (mesh) {
        *mesh = head;
        mesh->vertices = (void *)(mesh + 1);
    }
    return mesh;
}

bool dt_mesh_add(dt_mesh *mesh, dt_bytes triples) {
    if (triples.size % DT_MESH_TRIPLE_BYTES ||
        triples.size > content_bytes(mesh) - mesh->added_bytes) {
        return false;
    }
    for (size_t at = 0; at < triples.size; at += sizeof(uint32_t)) {
        union {
            float coordinate;
            uint32_t index;
        } word;
        memcpy(&word, triples.data + at, sizeof word);
        if (!(mesh->added_bytes + at < mesh->vertex_count * DT_MESH_TRIPLE_BYTES
                  ? fabsf(word.coordinate) <= DT_COORDINATE_MAX
                  : word.index < mesh->vertex_count)) {
            return false;
        }
    }
    char *end = (char *)mesh->vertices + mesh->added_bytes;
    mesh->added_bytes += dt_bytes_place(&end, triples).size;
    return true;
}

dt_bytes dt_mesh_triples(const dt_mesh *mesh) {
    return (dt_bytes){(const char *)mesh->vertices, mesh->added_bytes};
}

dt_mesh_content dt_mesh_content_of(const dt_mesh *mesh) {
    return (dt_mesh_content){(const void *)mesh->vertices,
                             (const void *)(mesh->vertices + mesh->vertex_count),
                             mesh->vertex_count, mesh->triangle_count};
}

bool dt_mesh_bounds(const dt_mesh *mesh, dt_bounds *bounds) {
    *bounds = mesh->bounds;
    return mesh->tree_words > 0;
}

size_t dt_mesh_memory(const dt_mesh *mesh) {
    return sizeof *mesh + content_bytes(mesh) + mesh->tree_words * sizeof *mesh->tree;
}

dt_mesh *dt_mesh_hold(dt_mesh *mesh) {
    if (mesh) {
        mesh->references++;
    }
    return mesh;
}

void dt_mesh_release(dt_mesh *mesh) {
    if (mesh && !--mesh->references) {
        free(mesh->builder);
        free(mesh->tree);
        free(mesh);
    }
}

bool dt_is_scale(dt_vector scale) {
    dt_vector size = dt_absolute(scale);
    return size.x >= DT_SCALE_MIN && size.y >= DT_SCALE_MIN && size.z >= DT_SCALE_MIN;
}
