#include "import/weld.h"

#include "api/json.h"
#include "codec/mesh_json.h"
#include "core/containers.h"

#include <math.h>
#include <stdlib.h>

#define UNNUMBERED UINT32_MAX

typedef struct vertex {
    dt_node node;
    float place[3];
    uint32_t number;      // In the output, from its first use.
    struct vertex *first; // At its place.
} vertex;

typedef struct welding {
    dt_faults *faults;
    const struct aiNode *node;
    dt_table places;
    dt_buffer *vertices;
    dt_buffer triangles;
    uint32_t vertex_count;
    size_t triangle_count;
} welding;

static bool file_vertex(welding *w, vertex *added, dt_vector at) {
    if (!(fabs(at.x) <= DT_COORDINATE_MAX && fabs(at.y) <= DT_COORDINATE_MAX &&
          fabs(at.z) <= DT_COORDINATE_MAX)) {
        return DT_NODE_ERROR(w->faults, w->node,
                             "Its mesh has a vertex at %g, %g, %g. Each coordinate must be a "
                             "number within %g of 0. Move or delete the vertex.",
                             at.x, at.y, at.z, DT_COORDINATE_MAX);
    }
    // Adding zero turns -0 into 0.
    *added = (vertex){.place = {(float)at.x + 0.0F, (float)at.y + 0.0F, (float)at.z + 0.0F},
                      .number = UNNUMBERED,
                      .first = added};
    dt_bytes key = {(const char *)added->place, sizeof added->place};
    uint64_t hash = dt_hash(key, 0);
    for (dt_node *node = dt_table_first(&w->places, hash); node; node = dt_table_next(node)) {
        vertex *earlier = DT_CONTAINER(node, vertex, node);
        if (dt_bytes_equal(key, (dt_bytes){(const char *)earlier->place, key.size})) {
            added->first = earlier;
            return true;
        }
    }
    return dt_table_insert(&w->places, &added->node, hash) || dt_out_of_memory(w->faults);
}

static void add_corner(welding *w, vertex *corner) {
    if (corner->number == UNNUMBERED) {
        corner->number = w->vertex_count++;
        for (size_t i = 0; i < 3; i++) {
            dt_json_next(w->vertices);
            dt_json_flat_item(w->vertices, DT_TYPE_FLOAT_LIST, &corner->place[i]);
        }
    }
    dt_json_next(&w->triangles);
    dt_json_integer(&w->triangles, corner->number);
}

static bool add_triangle(welding *w, const unsigned *indices, vertex *vertices, unsigned count) {
    vertex *corners[3];
    for (size_t i = 0; i < 3; i++) {
        if (indices[i] >= count) {
            return DT_NODE_ERROR(
                w->faults, w->node,
                "A triangle names vertex %u, but its mesh has %u. Export it again.", indices[i],
                count);
        }
        corners[i] = vertices[indices[i]].first;
    }
    if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0]) {
        for (size_t i = 0; i < 3; i++) {
            add_corner(w, corners[i]);
        }
        w->triangle_count++;
    }
    return true;
}

static bool add_part(welding *w, const struct aiMesh *part, const dt_affine *shear,
                     vertex *vertices) {
    unsigned count = part->mVertices ? part->mNumVertices : 0;
    for (unsigned i = 0; i < count; i++) {
        struct aiVector3D at = part->mVertices[i];
        if (!file_vertex(w, &vertices[i], dt_affine_apply(shear, (dt_vector){at.x, at.y, at.z}))) {
            return false;
        }
    }
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        if (face->mNumIndices == 3 && !add_triangle(w, face->mIndices, vertices, count)) {
            return false;
        }
    }
    return true;
}

size_t dt_weld(dt_faults *faults, const struct aiScene *scene, const struct aiNode *node,
               const dt_affine *shear, dt_buffer *out) {
    size_t total = 0;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        total += scene->mMeshes[node->mMeshes[i]]->mNumVertices;
    }
    vertex *vertices = calloc(total + 1, sizeof *vertices);
    if (!vertices) {
        return dt_out_of_memory(faults);
    }
    welding w = {faults, node, .vertices = out};
    DT_JSON_RAW(out, "\"vertices\":[");
    DT_JSON_RAW(&w.triangles, "],\"triangles\":[");
    bool sound = true;
    vertex *next = vertices;
    for (unsigned i = 0; i < node->mNumMeshes && sound; i++) {
        const struct aiMesh *part = scene->mMeshes[node->mMeshes[i]];
        sound = add_part(&w, part, shear, next);
        next += part->mNumVertices;
    }
    dt_buffer_add_bytes(out, dt_buffer_bytes(&w.triangles));
    DT_JSON_RAW(out, "]");
    sound = sound && (!(out->failed || w.triangles.failed) || dt_out_of_memory(faults));
    dt_buffer_free(&w.triangles);
    dt_table_free(&w.places, NULL);
    free(vertices);
    return sound ? w.triangle_count : 0;
}
