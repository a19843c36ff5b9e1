// Lines of sight among boxes.
#ifndef DT_SCENE_SIGHT_H
#define DT_SCENE_SIGHT_H

#include "core/fields.h"
#include "scene/grid.h"

typedef struct dt_trace {
    dt_vector from, to;
    dt_bytes channel; // Only blockers on it, or on none, block. With none, all do.
    double clearance; // A blocker that comes this near `to` blocks too.
    // Asked of a blocker that is in the way and is tied to an object.
    bool (*is_solid)(const struct dt_trace *trace, dt_bytes object);
} dt_trace;

// The blocker must stay where it is in memory. False if memory ran out.
bool dt_sight_add(dt_grid *blockers, dt_blocker *blocker, double scale, dt_member *member);
bool dt_sight_is_clear(const dt_grid *blockers, dt_trace *trace);

#endif
