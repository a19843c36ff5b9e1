// A world's blockers and meshes, for those who read them.
#ifndef DT_CORE_WALLS_H
#define DT_CORE_WALLS_H

#include "core/mesh.h"
#include "core/world.h"

// In a document's bag a mesh also has these two, which the reader works out as it goes.
enum { DT_MESH_TAG_FINGERPRINT = 100, DT_MESH_TAG_JSON_BYTES };

typedef struct dt_mesh_view {
    dt_bytes id;
    dt_mesh *mesh;
    uint64_t fingerprint; // Of its content.
    int64_t json_bytes;   // What it takes in an export.
    bool is_pinned;       // A blocker of single origin uses it, so no document prunes it.
} dt_mesh_view;

bool dt_world_mesh(const dt_world *world, dt_bytes id, dt_mesh_view *view);
// These give them one by one: `*place` starts as NULL. A blocker is a bag.
bool dt_world_next_mesh(const dt_world *world, const void **place, dt_mesh_view *view);
bool dt_world_next_blocker(const dt_world *world, const void **place, dt_bytes *bag);

bool dt_world_blocker_is_destroyed(const dt_world *world, dt_bytes id);
size_t dt_world_destroyed_blocker_count(const dt_world *world);

// The most blockers that a world may have, counting the destroyed ids that it keeps.
static inline size_t dt_blockers_max(void) {
    return (size_t)dt_document_shape.fields[DT_DOCUMENT_BLOCKERS - 1].maximum;
}

#endif
