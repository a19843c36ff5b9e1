#include "import/import.h"

#include "import/world.h"

bool dt_import(dt_buffer *world, const char *model_path, dt_base *base, const dt_limits *limits) {
    dt_faults faults = {model_path};
    dt_model model;
    dt_level level = {0};
    bool ok = dt_model_load(&model, &faults) && dt_level_read(&level, &model, limits, &faults);
    if (ok) {
        dt_write_world(world, base, &level);
        ok = dt_check_world(world, base, &level, limits, &faults);
    }
    dt_level_free(&level);
    dt_model_free(&model);
    return ok;
}
