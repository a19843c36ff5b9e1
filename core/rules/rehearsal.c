// A dry run is a real apply, on a copy that is thrown away. So no rule is written twice.
#include "state/walls.h"

enum { ITEMS_PER_STEP = 256 };

static bool copy_item(dt_walk *walk) {
    const dt_collection *collection = dt_collections[walk->row];
    if (collection == &dt_expiring_collection || collection == &dt_once_ids_collection ||
        collection == &dt_grants_collection) {
        walk->row++;
        return true;
    }
    const dt_stored_mesh *mesh = collection == &dt_meshes_collection ? dt_walk_next(walk) : NULL;
    if (mesh) {
        dt_mesh_lend(walk->context, mesh);
    } else if (collection == &dt_meshes_collection) {
        *walk = (dt_walk){walk->world, walk->put, walk->context, .row = walk->row + 1};
    } else {
        return dt_walk_step(walk);
    }
    return true;
}

dt_progress dt_rehearsal_prepare(const dt_world *world, dt_rehearsal *rehearsal) {
    if (!rehearsal->copy) {
        if (!(rehearsal->copy = dt_world_create(world->commons))) {
            return DT_DONE;
        }
        rehearsal->copy->is_replica = true; // So it keeps no receipts, and builds no meshes.
        rehearsal->walk = (dt_walk){world, dt_put_in_copy, rehearsal->copy};
    }
    const dt_world *copy = rehearsal->copy;
    for (int i = 0; i < ITEMS_PER_STEP; i++) {
        if (!world->exists || copy->broken || !copy_item(&rehearsal->walk)) {
            return DT_DONE;
        }
    }
    return DT_MORE;
}
