// Blockers and meshes as a world holds them.
#ifndef DT_STATE_WALLS_H
#define DT_STATE_WALLS_H

#include "core/walls.h"
#include "scene/sight.h"
#include "state/collections.h"

typedef struct dt_placed_blocker {
    dt_named named;
    dt_member user;  // Of its mesh. Those of single origin come first.
    dt_member mount; // Of its parent.
    dt_block *bag;
    bool is_kept; // The document that is being applied with prune lists it.
    dt_obstacle obstacle;
} dt_placed_blocker;

typedef struct dt_mesh_version {
    dt_mesh *mesh; // NULL for none.
    uint64_t fingerprint;
    int64_t json_bytes;
    bool is_shared; // With the world's level. Then there is no `mesh` until a load has ended.
} dt_mesh_version;

typedef struct dt_stored_mesh {
    dt_named named;
    dt_mesh_version in_use;
    dt_mesh_version coming;
    const dt_member *next_user; // The blockers from here on have yet to take the one in use.
    bool is_kept;
} dt_stored_mesh;

// Puts the blocker where it belongs in the tree, with the mesh that its id names just now.
void dt_blocker_place(dt_world *world, dt_placed_blocker *blocker);

// The record of the piece at `offset` of a mesh, whose `head` has all but the piece.
dt_mesh_record dt_mesh_piece(dt_mesh_record head, dt_bytes vertices, dt_bytes triangles,
                             size_t offset);
// The head, and the lists, for the pieces of the mesh in use.
dt_mesh_record dt_mesh_as_pieces(const dt_stored_mesh *stored, dt_bytes *vertices,
                                 dt_bytes *triangles);
// Gives a copy of a world the original's mesh.
void dt_mesh_lend(dt_world *copy, const dt_stored_mesh *original);
// While there is a `mesh_in_work`: does a little more, which is all that may happen meanwhile.
bool dt_mesh_work(dt_world *world);

#endif
