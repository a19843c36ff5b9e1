// The documents named by --world.
#ifndef DT_SERVICE_WORLD_FILES_H
#define DT_SERVICE_WORLD_FILES_H

#include "api/ops.h"
#include "cli/options.h"

typedef struct dt_world_file dt_world_file;

typedef struct dt_world_files {
    dt_world_file *items;
    size_t count;
    size_t started_count;
} dt_world_files;

// Reads them all. False after a complaint; free them even then.
bool dt_world_files_read(dt_world_files *files, const dt_options *options);
// Applies them, one after another. Call it until it is done, which after a complaint it is too.
dt_progress dt_world_files_apply(dt_world_files *files, dt_api *api, bool *has_failed);
// Once the host is destroyed.
void dt_world_files_free(dt_world_files *files);

#endif
