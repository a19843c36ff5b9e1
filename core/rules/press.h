// What a press does once admission has let it in, whether a call or a touch made it.
#ifndef DT_RULES_PRESS_H
#define DT_RULES_PRESS_H

#include "query/admission.h"

bool dt_ends_inside_press(const dt_offer *offer);
// For an offer with no refusal. False, with nothing changed, if a limit is in the way.
bool dt_take_offer(dt_world *world, dt_object *object, const dt_offer *offer,
                   const dt_attempt *attempt, dt_result *result, dt_problem *problem);

#endif
