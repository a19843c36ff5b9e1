// Creating, redefining and removing objects, for a document or for a single call.
#ifndef DT_RULES_DEFINE_H
#define DT_RULES_DEFINE_H

#include "state/world.h"

// Working space, which a document reuses from object to object, while the presets stay as they are.
// Zero is empty.
typedef struct dt_define_space {
    dt_buffer own, authored, layered, resolved, list;
    dt_buffer layered_from; // What `layered` and `resolved` were made of, if they are whole.
    bool has_redefined;     // The last object, in a way that shows.
} dt_define_space;

void dt_define_space_free(dt_define_space *space);

// Makes the object what the bag says, and settles. `is_listed`: a document would create it.
// NULL if its preset does not resolve or its parent is gone, which changes nothing, or if memory
// ran out.
dt_object *dt_define_object(dt_world *world, dt_define_space *space, dt_bytes bag, dt_origin origin,
                            bool is_listed);
// Whether an object that this bag has just created has effects on `spawned` to run.
bool dt_is_spawned_afresh(const dt_object *object, dt_bytes bag);
void dt_mark_listed(dt_world *world, dt_object *object);
// Arms a timer that came with a restored object, whose state is its first and so has no event.
// Unless that state `is_explained`, a respawn shows that the object was taken.
void dt_restore_timer(dt_world *world, dt_timer_key key, int64_t due, bool is_explained);
// Cancels its runs, settles, and removes it with what hangs on it. `for_good` keeps documents from
// bringing them back.
void dt_remove_object(dt_world *world, dt_object *object, bool for_good);

#endif
