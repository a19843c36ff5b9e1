// The focus in a world: what the ranking is given, and the surface of what it chooses.
#ifndef DT_QUERY_FOCUS_H
#define DT_QUERY_FOCUS_H

#include "query/admission.h"

typedef struct dt_focus_call {
    dt_ranker ranker;
    dt_world *world;
    const dt_request *request;
    dt_attempt attempt;
    dt_focus_space *space;
} dt_focus_call;

// `pose` is NULL if none is known. It changes only what is never stored.
const dt_focus *dt_find_focus(dt_world *world, const dt_request *request, const dt_pose *pose);

// The surface alone, at the point that the request names, with no check of reach.
const dt_focus *dt_find_surface(dt_world *world, const dt_request *request,
                                const dt_object *object);

// gather.c

// Fills the candidates of the actor's focus, unless the last gather is still fresh.
void dt_gather(dt_focus_call *call);
// The object's point with this place, located.
dt_contender dt_locate(const dt_focus_call *call, const dt_object *object, int32_t point);
// None for the object itself.
dt_bytes dt_point_of(const dt_contender *at);
// Counts a verdict, and lists it if the call asks for an explanation.
void dt_explain(dt_focus_call *call, dt_explanation explanation);

// surface.c

// Judges the command as a press from this point's prompt would be. False if it is not shown there.
bool dt_offer_at(const dt_focus_call *call, const dt_contender *at, const dt_command *command,
                 bool for_ranking, dt_offer *offer);
// `at` is NULL when nothing has the focus.
void dt_draw_surface(dt_focus_call *call, const dt_contender *at);

// validity.c

// How long the prompts that were drawn for the object, which may be NULL, can be trusted; or 0.
int64_t dt_surface_valid_ms(const dt_focus_call *call, const dt_object *object);

#endif
