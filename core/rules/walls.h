// Applying a document's meshes and blockers.
#ifndef DT_RULES_WALLS_H
#define DT_RULES_WALLS_H

#include "state/world.h"

typedef struct dt_wall_applier {
    // The owner sets these; the rest starts at zero.
    dt_world *world;
    dt_bytes document;
    bool is_new;
    bool prunes;
    dt_buffer *removals; // Gets each pruned id, under the DT_DOCUMENT_* tag of its list.
    dt_changes *changes;

    size_t pass;
    bool pass_has_begun;
    dt_bytes rest;       // Of the pass's list,
    const dt_link *link; // or of the world's.
    dt_mesh_record mesh; // The head of the one that is being logged, if it has an id,
    dt_bytes vertices, triangles;
    size_t offset; // and how far that has come.
} dt_wall_applier;

// Does a few microseconds of work. False once there is none left.
bool dt_wall_applier_step(dt_wall_applier *applier);

// Removes the blockers that hang on the object with this id. `for_good` keeps documents from
// bringing them back.
void dt_remove_blockers_on(dt_world *world, dt_bytes parent, bool for_good);

#endif
