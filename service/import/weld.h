// A node's triangles as one mesh, with each place as one vertex. Exporters split a mesh at every
// material, and a vertex at every crease.
#ifndef DT_IMPORT_WELD_H
#define DT_IMPORT_WELD_H

#include "import/faults.h"
#include "import/placement.h"

// Appends the members `vertices` and `triangles`, sheared, without what has no area for lack of
// three corners. Returns how many triangles that leaves, or 0 after a fault.
size_t dt_weld(dt_faults *faults, const struct aiScene *scene, const struct aiNode *node,
               const dt_affine *shear, dt_buffer *out);

#endif
