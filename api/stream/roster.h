// The objects that one reader has in view, and its ear for what concerns them or comes near.
#ifndef DT_API_STREAM_ROSTER_H
#define DT_API_STREAM_ROSTER_H

#include "stream/lens.h"
#include "stream/router.h"

typedef struct dt_seen {
    dt_node node;
    dt_link link;
    dt_interest interest; // Its name is the object's id.
    uint32_t handle;
    bool has_parent;
} dt_seen;

// It starts as zero and a listener, which it owns.
typedef struct dt_roster {
    dt_listener *listener;
    dt_table table;
    dt_list list;
    uint64_t shares; // Of the view's name.
    dt_interest cells[DT_CELLS_MAX];
    dt_interest actor;
} dt_roster;

dt_seen *dt_roster_find(const dt_roster *roster, dt_bytes id);
// These two are false if memory ran out.
bool dt_roster_add(dt_roster *roster, dt_bytes id, uint32_t handle, bool has_parent);
// Listens for what comes near the lens's present anchor, and for its actor's own events.
bool dt_roster_aim(dt_roster *roster, const dt_lens *lens);
void dt_roster_remove(dt_roster *roster, dt_seen *seen);
void dt_roster_free(dt_roster *roster);

// Whether all the objects that the event is about are here. A blocker has up to two.
bool dt_roster_covers(const dt_roster *roster, const dt_event *event);

#endif
