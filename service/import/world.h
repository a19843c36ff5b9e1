// The world document: the base, with the level's lists after its own.
#ifndef DT_IMPORT_WORLD_H
#define DT_IMPORT_WORLD_H

#include "import/base.h"
#include "import/level.h"

// Writes the model's world, and checks it as `detent check` does. Each finding is reported at its
// node or its place in the base. False if one is an error.
bool dt_import(dt_buffer *world, const char *model_path, dt_base *base, const dt_limits *limits);

#endif
