// What is near a place, and what a world keeps from a player.
#ifndef DT_CORE_VICINITY_H
#define DT_CORE_VICINITY_H

#include "core/world.h"

// To a player, what is beyond this many times `viewDistance` does not exist.
enum { DT_VIEW_DISTANCES_MAX = 2 };

// A world's clock stands still between its turns, so these take the time.
typedef struct dt_vicinity {
    bool has_center;
    dt_vector center;
    double radius;
    dt_bytes actor; // The object of its run, what it carries and what it rides are always near.
    int64_t now;
} dt_vicinity;

// The distance is that of the nearest of an object's position and points, or 0 for one that is near
// wherever it is. An object may be visited more than once.
typedef void dt_vicinity_visitor(void *context, const dt_object *object, double distance);

// Both return how many objects they looked at. This visits those that only an event can move, and
// those with no position,
size_t dt_world_visit_still(const dt_world *world, const dt_vicinity *vicinity,
                            dt_vicinity_visitor *visit, void *context);
// and this the rest, even from beyond the radius if their present moves may bring them within it.
size_t dt_world_visit_restless(const dt_world *world, const dt_vicinity *vicinity,
                               dt_vicinity_visitor *visit, void *context);
// Its parent, or NULL.
const dt_object *dt_world_object_above(const dt_world *world, const dt_object *object);
// False if its pose is not known.
bool dt_world_locate_actor(const dt_world *world, dt_bytes actor, int64_t now, dt_vector *position);

uint32_t dt_object_handle(const dt_object *object);
// Whether the player must not learn of the id, by `viewDistance` or `secret`.
bool dt_world_hides_id(const dt_world *world, dt_bytes player, dt_bytes id);

// Poses are not in the log, so an owner tells them to its replicas apart. This lists where the
// actors stand who may have moved at or after the world time `since`.
void dt_world_write_poses(const dt_world *world, int64_t since, dt_buffer *list);
// With `is_whole`, the replica forgets all other poses. False if memory ran out.
bool dt_world_read_poses(dt_world *replica, dt_bytes list, bool is_whole);

#endif
