// A view for a reader that keeps no connection: what is in it at one moment, and its name.
//
// The name stands for the set of objects. A poll works out from the events which set its reader
// will have, and if that is not the one in view, the reader must list again.
#ifndef DT_API_GLANCE_H
#define DT_API_GLANCE_H

#include "api/feed.h"

// In a turn. `known` is the name in the reader's cursor. NULL if memory ran out. With a feed, it
// can serve reads and watches of that, and must be destroyed first.
dt_glance *dt_glance_take(dt_feed *feed, const dt_world *world, const dt_limits *limits,
                          const dt_filter *filter, dt_view_name known);
void dt_glance_destroy(dt_glance *glance);
dt_view_name dt_glance_name(const dt_glance *glance);
// What it cost, as a number of entries.
size_t dt_glance_cost(const dt_glance *glance);
// Its objects in the order of their ids, which are good until the world changes.
const dt_object *const *dt_glance_objects(dt_glance *glance, size_t *count);

// The position at which it was taken. A read with it goes no further, but for events that do not
// concern it.
int64_t dt_glance_seq(const dt_glance *glance);
// Makes the name of a reader at `from` that of the same reader at `to`. False if its view is not
// this one.
bool dt_glance_rename(const dt_glance *glance, int64_t from, int64_t to, dt_view_name *name);
// Whether another would differ, through no event.
bool dt_glance_is_stale(const dt_glance *glance);

#endif
