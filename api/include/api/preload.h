// Applying a document for the process itself, as a server's PUT with prune would, unless it is
// the one that the process applied last.
#ifndef DT_API_PRELOAD_H
#define DT_API_PRELOAD_H

#include "api/ops.h"

// The caller fills in the first three, which must last until it is done.
typedef struct dt_preload {
    const char *source; // What the findings are logged against.
    dt_bytes world_id;
    dt_buffer document; // Freed when it is done.
    bool is_done;
    dt_problem problem; // Its error is DT_OK if the document was applied.
    dt_call call;
} dt_preload;

void dt_preload_start(dt_preload *preload, dt_api *api);

#endif
