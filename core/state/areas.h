// The objects that have an area, indexed by where they are, and who is inside them.
#ifndef DT_STATE_AREAS_H
#define DT_STATE_AREAS_H

#include "scene/bounds_tree.h"
#include "scene/volume.h"
#include "state/heartbeats.h"

// Why an area is to be looked at with no pose to prompt it.
enum { DT_AREA_HAS_MOVED = 1, DT_AREA_IS_FREE = 2 };

typedef struct dt_area {
    dt_named named; // By the object's handle.
    dt_object *object;
    dt_volume volume;
    dt_bounds_leaf leaf;
    dt_list occupants; // In order of entry.
    // These are never stored.
    dt_deadline review;
    unsigned review_reasons;
    int64_t next_review_ms; // The earliest that another review may bring one about.
} dt_area;

typedef struct dt_occupant {
    dt_named named; // By the handle, then the actor.
    dt_link area_link;
    dt_link actor_link;
    dt_area *area;
    dt_heartbeat *heartbeat;
    dt_occupant_record stored;
} dt_occupant;

// NULL if it has none.
dt_area *dt_area_of(const dt_world *world, const dt_object *object);
dt_transform dt_area_frame(const dt_world *world, const dt_area *area);
// NULL unless the actor is inside.
dt_occupant *dt_occupant_of(const dt_world *world, const dt_object *object, dt_bytes actor);

// After the object has been created or redefined.
void dt_define_area(dt_world *world, dt_object *object);
// These do nothing to an object that has no area.
void dt_place_area(dt_world *world, const dt_object *object);
void dt_forget_area(dt_world *world, const dt_object *object);
// Has it looked at, in a transaction of its own, as soon as this one is over.
void dt_review_area(dt_world *world, const dt_object *object, unsigned reason);

#endif
