// Effects: what else happens, inside the same transaction or after a delay.
#ifndef DT_RULES_EFFECTS_H
#define DT_RULES_EFFECTS_H

#include "query/conditions.h"
#include "rules/transaction.h"

// One test for both lists, since a plain press asks several times.
static inline bool dt_has_effects(const dt_object *object, const dt_definition *params) {
    return (params->effects.size | dt_design_of(object)->fields.effects.size) != 0;
}

bool dt_has_effect_on(dt_bytes effects, dt_trigger trigger);

// The command's effects for the trigger, then the object's. If there are `participants`, whose runs
// must still be live, a tag effect is judged for each of them instead of the subject.
void dt_fire_effects(dt_world *world, dt_trigger trigger, dt_object *object,
                     const dt_definition *params, const dt_subject *subject, dt_bytes participants);
// `change` is a copy of the object's entry.
void dt_fire_changed(dt_world *world, const dt_dirty *change);
// The object's own effects for the trigger.
void dt_fire_reactions(dt_world *world, dt_trigger trigger, dt_object *object,
                       const dt_subject *subject);
void dt_fire_spawned(dt_world *world, dt_object *object);
// As a server does. The actor may be none.
void dt_fire_object(dt_world *world, dt_object *object, dt_bytes actor);
void dt_fire_delayed(dt_world *world, const dt_timer_key *key);
// Starts one of the object's effects, or drops it if the transaction has no steps left. False if it
// is not on this trigger, or its `when` fails. The caller runs the firings that it leaves.
bool dt_react(dt_world *world, dt_bytes bag, dt_trigger trigger, dt_object *object,
              const dt_subject *subject);

// actions.c

// Carries the action out now. The arguments are as for dt_choose_targets.
void dt_perform(dt_world *world, const dt_effect *effect, dt_object *source,
                const dt_subject *subject, bool may_recur);

// firings.c

void dt_push_firing(dt_world *world, dt_object *object);
// Runs those that were pushed, and all that they lead to.
void dt_run_firings(dt_world *world, const dt_subject *subject);
// Once the transaction has settled: removes what its effects have asked to, and forgets its chain.
void dt_end_chain(dt_world *world);
// Whether an effect has asked for that. `searched` starts at 0, and spares a loop the search of
// what it has searched before.
bool dt_awaits_removal(const dt_world *world, const dt_object *object, size_t *searched);

#endif
