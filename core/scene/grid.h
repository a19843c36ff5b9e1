// A sparse grid on several levels, whose cells double in size. A member is a point, in one cell.
#ifndef DT_SCENE_GRID_H
#define DT_SCENE_GRID_H

#include "base/registry.h"
#include "core/bag.h"

typedef struct dt_grid {
    dt_registry cells;
    uint64_t levels;     // Those that have been used.
    dt_vector low, high; // Of all who have ever joined, so that a flat world is searched flat.
} dt_grid;

// False if memory ran out. Leave with dt_group_leave on the grid's cells.
bool dt_grid_join(dt_grid *grid, dt_vector at, double cell_size_min, dt_member *member,
                  void *owner);

// Returns false to stop.
typedef bool dt_grid_visitor(void *context, const dt_member *member);

// Visits every member within `radius` of the centre, and some that are not. One in a cell of at
// least `wide_cell_size` is also met from half that cell's size away. False if it was stopped.
bool dt_grid_visit_around(const dt_grid *grid, dt_vector center, double radius,
                          double wide_cell_size, dt_grid_visitor *visit, void *context);

#endif
