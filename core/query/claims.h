// Who may go ahead on an object: claims, co-op groups and the queue.
#ifndef DT_QUERY_CLAIMS_H
#define DT_QUERY_CLAIMS_H

#include "query/admission.h"

// Whether the run is a started member of the command's co-op group.
bool dt_is_in_group(const dt_run *run, dt_bytes command);
// For a co-op press that names no point: the first that is free and in reach, or the next best.
dt_bytes dt_free_point(const dt_world *world, const dt_object *object, const dt_definition *params,
                       const dt_reacher *reacher);
// For a further press that names no point: the run's own, unless a co-op holder took it meanwhile.
dt_bytes dt_point_to_resume(const dt_world *world, const dt_run *run, const dt_definition *params,
                            const dt_reacher *reacher);
// The last step of admission. May turn the offer's way into joining the queue or taking a turn.
dt_reason dt_judge_claim(const dt_object *object, const dt_run *own, dt_offer *offer);
// Whether a queued run could go ahead now. Ask in the order of the queue, giving each turn at once.
bool dt_may_have_turn(const dt_world *world, const dt_run *queued);

#endif
