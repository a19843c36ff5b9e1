// A node's matrix, taken apart into what a world has: a position, a rotation and a scale.
#ifndef DT_IMPORT_PLACEMENT_H
#define DT_IMPORT_PLACEMENT_H

#include "core/bag.h"

#include <assimp/types.h>

// Where a node's three axes and its origin lie in another frame.
typedef struct dt_affine {
    dt_vector axes[3];
    dt_vector origin;
} dt_affine;

typedef struct dt_decomposed {
    dt_vector position;
    dt_quaternion rotation;
    // What comes before the rotation: a scale, which mirrors if a part is negative, and before that
    // a shear. A turned node has one under a node that is scaled unevenly.
    dt_vector scale;
    dt_affine shear;
} dt_decomposed;

dt_affine dt_affine_scaling(dt_vector scale);
dt_affine dt_affine_of(const struct aiMatrix4x4 *matrix);
// `inner` and then `outer`.
dt_affine dt_affine_compose(const dt_affine *outer, const dt_affine *inner);
dt_vector dt_affine_apply(const dt_affine *affine, dt_vector point);

// False if it flattens space, or has a number that is not finite. The numbers are rounded as far
// as the noise of a file's 32-bit floats allows, so that 0.99999994 is 1.
bool dt_decompose(const dt_affine *affine, dt_decomposed *placement);

#endif
