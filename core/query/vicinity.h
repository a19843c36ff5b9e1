// `viewDistance` and `secret`, as the rules ask about them.
#ifndef DT_QUERY_VICINITY_H
#define DT_QUERY_VICINITY_H

#include "core/vicinity.h"
#include "state/world.h"

// For dt_event's `span`.
double dt_span_of(const dt_world *world, const dt_object *object);
// Whether the request's caller must not learn of the object. NULL stands for one that is gone.
bool dt_hides_from_player(const dt_world *world, const dt_request *request,
                          const dt_object *object);

static inline bool dt_is_hidden(const dt_world *world, const dt_request *request,
                                const dt_object *object) {
    return request->is_player && dt_hides_from_player(world, request, object);
}

#endif
