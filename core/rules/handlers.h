// One handler for each operation that the rules decide. A handler makes every check that can fail
// before it changes anything. One that leaves the outcome of a write unset gets `changed` or
// `unchanged`, by whether there are records.
#ifndef DT_RULES_HANDLERS_H
#define DT_RULES_HANDLERS_H

#include "state/world.h"

typedef bool dt_handler(dt_world *world, const dt_request *request, dt_result *result,
                        dt_problem *problem);

#define DT_DECLARE_HANDLER(op, name, methods, path, roles, decider, ...) \
    dt_handler dt_decide_##decider;
DT_OPS(DT_DECLARE_HANDLER)

// The request's object, or NULL with the problem.
dt_object *dt_object_for(const dt_world *world, const dt_request *request, dt_problem *problem);
// False, with the problem, if the request names a point that the object lacks.
bool dt_has_named_point(const dt_object *object, const dt_request_fields *fields,
                        dt_problem *problem);
bool dt_needs_actor(const dt_request *request, dt_problem *problem);
void dt_refuse(dt_result *result, dt_reason reason);
// Refuses unless the object, which may be NULL, has the serial that the request asks for.
bool dt_refuses_as_stale(const dt_request *request, const dt_object *object, dt_result *result);
// Drains the transaction, then reports the run: what has become of it if that is the end or the
// commit, and otherwise `outcome`.
void dt_report_run(dt_world *world, const dt_run *run, dt_outcome outcome, dt_result *result);
static inline bool dt_writes_tags(const dt_request_fields *fields) {
    return DT_GIVEN(fields, DT_REQUEST_TAGS) || fields->add_tags.size || fields->remove_tags.size ||
           fields->counts.size || fields->add_counts.size;
}
// Fills in `result->actor`.
void dt_report_actor(dt_world *world, dt_bytes id, dt_result *result);

#endif
