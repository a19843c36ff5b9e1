// Lines of sight among blockers, which are boxes and meshes in one tree.
#ifndef DT_SCENE_SIGHT_H
#define DT_SCENE_SIGHT_H

#include "core/fields.h"
#include "scene/bounds_tree.h"
#include "scene/mesh.h"

// A blocker as the scene has it. It blocks once its leaf is placed in the tree.
typedef struct dt_obstacle {
    dt_bounds_leaf leaf;
    dt_blocker fields;
    dt_mesh *mesh; // NULL for a box.
} dt_obstacle;

// What to place it with, in the frame of its `center`. False if it has nothing that could block.
// One that moves is placed with bounds that hold it all the way, and a trace's `frame_of` says
// where it is just then. So the tree changes only when a move begins.
bool dt_obstacle_bounds(const dt_obstacle *obstacle, dt_bounds *bounds);

typedef struct dt_trace {
    dt_vector from, to;
    dt_bytes channel; // Only blockers on it, or on none, block. With none, all do.
    double margin;    // What a mesh has this near either end does not block.
    double clearance; // A blocker that comes this near `to` blocks too.
    // Asked of a blocker that is in the way and is tied to an object.
    bool (*is_solid)(const struct dt_trace *trace, dt_bytes object);
    // Asked of a blocker whose bounds are in the way: the frame of its `center`, or false if that
    // is the world's. It may be NULL.
    bool (*frame_of)(const struct dt_trace *trace, const dt_obstacle *obstacle,
                     dt_transform *frame);
} dt_trace;

bool dt_sight_is_clear(const dt_bounds_node *tree, dt_trace *trace);

#endif
