// Effects: what else happens, inside the same transaction or after a delay.
#ifndef DT_RULES_EFFECTS_H
#define DT_RULES_EFFECTS_H

#include "query/conditions.h"

// One test for both lists, since a plain press asks several times.
static inline bool dt_has_effects(const dt_object *object, const dt_definition *params) {
    return (params->effects.size | dt_design_of(object)->fields.effects.size) != 0;
}

bool dt_has_effect_on(dt_bytes effects, dt_trigger trigger);

// The command's effects for the trigger, then the object's. If there are `participants`, whose runs
// must still be live, a tag effect is judged for each of them instead of the subject.
void dt_fire_effects(dt_world *world, dt_trigger trigger, dt_object *object,
                     const dt_definition *params, const dt_subject *subject, dt_bytes participants);
void dt_fire_changed(dt_world *world, dt_object *object, dt_bytes actor);
void dt_fire_delayed(dt_world *world, const dt_timer_key *key);

#endif
