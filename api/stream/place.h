// Where an event leaves its object.
#ifndef DT_API_STREAM_PLACE_H
#define DT_API_STREAM_PLACE_H

#include "core/views.h"

// The types that say so. So does a `state` that conceals or reveals.
enum { DT_EVENTS_OF_PLACE = 1 << DT_EVENT_SPAWNED | 1 << DT_EVENT_REMOVED };

typedef struct dt_place {
    bool is_known; // The last release's `removed` does not say.
    bool has_position;
    dt_vector position;
    dt_bytes parent;
} dt_place;

static inline dt_place dt_place_of(const dt_event *event) {
    dt_entry entry;
    if (!event->entry.size || !dt_entry_decode(event->entry, &entry)) {
        return (dt_place){0};
    }
    return (dt_place){true, entry.has_position, entry.position};
}

#endif
