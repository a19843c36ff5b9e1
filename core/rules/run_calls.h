// What a surface needs to know about cancelling.
#ifndef DT_RULES_RUN_CALLS_H
#define DT_RULES_RUN_CALLS_H

#include "world/state.h"

// Whether this caller may cancel the uncommitted run for this reason, which may be none.
bool dt_may_cancel(const dt_run *run, bool trusted, dt_reason reason);

#endif
