// Which world meets which limit, for the log and the metrics. For the loop's thread only.
#ifndef DT_API_CULPRITS_H
#define DT_API_CULPRITS_H

#include "api/auth.h"

// Counts it, and logs it unless it did so lately. `world` may be none. `limit` is a literal: a flag
// without its dashes, or a name like one.
void dt_blame(dt_bytes world, const char *limit);
// The same for a 429, by the flag that its detail names.
void dt_blame_for(dt_bytes world, const dt_problem *problem);

typedef struct dt_culprit {
    dt_id world;
    const char *limit; // NULL ends the list.
    int64_t count;
    int64_t next_log_ms;
} dt_culprit;

// The pairs that were blamed last, the latest first. There are few, so that they can be labels.
const dt_culprit *dt_culprits(void);

#endif
