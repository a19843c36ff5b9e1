// Where an event leaves its object.
#ifndef DT_API_STREAM_PLACE_H
#define DT_API_STREAM_PLACE_H

#include "core/views.h"

// The types that say so. So does a `state` that reveals, which players get as `spawned`.
enum { DT_EVENTS_OF_PLACE = 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_REMOVED | 1 << DT_EVENT_MOVED };

// As of the end of all moves.
typedef struct dt_place {
    bool is_known; // The last release's `removed` does not say.
    bool has_position;
    dt_vector position;
    double span; // Its points and descendants are no further from that.
    dt_bytes parent;
    bool is_there; // No move, carrier or parent can have it elsewhere just now.
} dt_place;

static inline dt_place dt_place_of(const dt_event *event) {
    dt_entry entry;
    dt_placing *placing = &entry.placing;
    if (event->placing.size && dt_placing_decode(event->placing, placing)) {
        entry.has_position = true;
        entry.position = placing->world.position;
    } else if (!event->entry.size || !dt_entry_decode(event->entry, &entry)) {
        return (dt_place){0};
    }
    return (dt_place){true,
                      entry.has_position,
                      entry.position,
                      event->span,
                      placing->parent,
                      !placing->parent.size && !placing->carrier.size &&
                          placing->move_end <= event->at};
}

#endif
