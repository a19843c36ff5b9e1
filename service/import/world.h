// The world document: the base, with the level's lists after its own.
#ifndef DT_IMPORT_WORLD_H
#define DT_IMPORT_WORLD_H

#include "import/base.h"
#include "import/level.h"

// One item of a list on each line, so that a new export makes a short diff.
void dt_write_world(dt_buffer *out, const dt_base *base, const dt_level *level);

// Checks it as `detent check` does, and reports each finding at its node or its place in the base.
// False if one is an error.
bool dt_check_world(const dt_buffer *world, dt_base *base, const dt_level *level,
                    const dt_limits *limits, dt_faults *faults);

#endif
