// From a model's file to a world that has passed its check.
#ifndef DT_IMPORT_IMPORT_H
#define DT_IMPORT_IMPORT_H

#include "import/base.h"

// False, having said why, after an error.
bool dt_import(dt_buffer *world, const char *model_path, dt_base *base, const dt_limits *limits);

#endif
