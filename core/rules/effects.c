#include "rules/effects.h"

#include "rules/targets.h"
#include "rules/write.h"

// A delayed effect is known by its source and its content. One for an actor is also known by the
// actor, and one that adds up by its firing too.
static void delay(dt_world *world, const dt_effect *effect, dt_bytes bag, const dt_object *source,
                  dt_bytes actor) {
    bool adds_up = dt_effect_adds_up(effect);
    bool is_about_actor = dt_effect_is(effect, DT_IS_ABOUT_ACTOR);
    dt_timer_key key = {DT_TIMER_EFFECT, dt_spec_id(source->spec), bag,
                        adds_up || is_about_actor ? actor : (dt_bytes){0},
                        adds_up ? world->counters.deadlines + 1 : 0};
    key.is_actor_away = adds_up && actor.size && dt_bytes_equal(actor, world->chain.absentee);
    world->chain.steps++;
    if (is_about_actor && !actor.size) {
        return;
    }
    if (dt_is_reaction(effect->on) && (int64_t)world->timers.list.count >= world->limits->timers &&
        !dt_timer_find(world, &key)) {
        world->stats.dropped_delays++;
    } else {
        dt_set_timer(world, key, dt_effect_due(world, effect->after_ms));
    }
}

// The caller runs the firings that this leaves.
static void start(dt_world *world, const dt_effect *effect, dt_bytes bag, dt_object *source,
                  const dt_subject *subject) {
    if (effect->after_ms) {
        delay(world, effect, bag, source, subject->actor);
    } else {
        dt_perform(world, effect, source, subject, dt_is_reaction(effect->on));
    }
}

static bool is_on(dt_trigger trigger, dt_bytes bag, dt_effect *effect) {
    *effect = (dt_effect){0};
    dt_unpack_over(&dt_effect_shape, bag, effect);
    return effect->on == (int)trigger;
}

bool dt_has_effect_on(dt_bytes effects, dt_trigger trigger) {
    DT_EACH_ITEM (effect, effects) {
        if (dt_bag_integer(effect, DT_EFFECT_ON) == trigger) {
            return true;
        }
    }
    return false;
}

// A run's subject, kept until the effects on `changed` fire, by when the run may have ended.
typedef struct instigator {
    dt_bytes actor;
    dt_bytes extra_tags;
    bool has_pose;
    dt_pose pose;
} instigator;

static void note_instigator(dt_world *world, const dt_subject *subject) {
    dt_transaction *transaction = &world->transaction;
    if (!transaction->has_instigators) {
        transaction->has_instigators = true;
        dt_buffer_clear(&transaction->instigators);
    }
    instigator noted = {subject->actor, subject->extra_tags, subject->pose != NULL};
    if (subject->pose) {
        noted.pose = *subject->pose;
    }
    dt_buffer_add(&transaction->instigators, &noted, sizeof noted);
    dt_expect(world, !transaction->instigators.failed);
}

static dt_subject subject_for(const dt_world *world, dt_bytes actor) {
    const dt_transaction *transaction = &world->transaction;
    size_t count = actor.size && transaction->has_instigators
                       ? DT_LENGTH(transaction->instigators, instigator)
                       : 0;
    while (count--) {
        const instigator *noted = &DT_ARRAY(transaction->instigators, instigator)[count];
        if (dt_bytes_equal(noted->actor, actor)) {
            return (dt_subject){actor, noted->extra_tags, noted->has_pose ? &noted->pose : NULL};
        }
    }
    return (dt_subject){.actor = actor, .pose = dt_known_pose(world, dt_actor_find(world, actor))};
}

static void fire_list(dt_world *world, dt_bytes effects, dt_trigger trigger, dt_object *source,
                      const dt_subject *subject, dt_bytes participants) {
    DT_EACH_ITEM (bag, effects) {
        dt_effect effect;
        if (!is_on(trigger, bag, &effect)) {
            continue;
        }
        if (participants.size && dt_effect_is(&effect, DT_IS_ABOUT_ACTOR)) {
            DT_EACH_ITEM (actor, participants) {
                dt_subject holder = dt_subject_of(world, dt_actor_find(world, actor)->run);
                if (dt_holds(world, effect.when, source, &holder)) {
                    start(world, &effect, bag, source, &holder);
                }
            }
        } else if (dt_holds(world, effect.when, source, subject)) {
            start(world, &effect, bag, source, subject);
            dt_run_firings(world, subject);
        }
    }
}

DT_APART static void fire_lists(dt_world *world, dt_trigger trigger, dt_object *object,
                                const dt_definition *params, const dt_subject *subject,
                                dt_bytes participants) {
    note_instigator(world, subject);
    fire_list(world, params->effects, trigger, object, subject, participants);
    if (params->operates) {
        fire_list(world, dt_design_of(object)->fields.effects, trigger, object, subject,
                  participants);
    }
}

void dt_fire_effects(dt_world *world, dt_trigger trigger, dt_object *object,
                     const dt_definition *params, const dt_subject *subject,
                     dt_bytes participants) {
    if (dt_has_effects(object, params)) {
        fire_lists(world, trigger, object, params, subject, participants);
    }
}

bool dt_react(dt_world *world, dt_bytes bag, dt_trigger trigger, dt_object *object,
              const dt_subject *subject) {
    dt_effect effect;
    if (!is_on(trigger, bag, &effect)) {
        return false;
    }
    bool is_spent = world->chain.steps >= world->limits->effect_steps;
    int64_t steps = dt_steps_to_judge(effect.when);
    world->chain.steps += steps;
    // Past the limit, a long condition is not worth judging only to count one more drop.
    if (!(is_spent && steps) && !dt_holds(world, effect.when, object, subject)) {
        // Only firings can come without end while nothing changes.
        world->chain.steps += trigger == DT_ON_FIRED;
        return false;
    }
    if (is_spent) {
        world->stats.dropped_effects++;
    } else {
        start(world, &effect, bag, object, subject);
    }
    return true;
}

// Each runs at most once in a transaction, which is what ends a cycle.
void dt_fire_changed(dt_world *world, const dt_dirty *change) {
    dt_object *object = change->object;
    dt_subject subject = subject_for(world, change->actor);
    world->chain.cause = change->cause;
    uint64_t bit = 1;
    DT_EACH_ITEM (bag, dt_design_of(object)->fields.effects) {
        if (!(change->fired & bit) && dt_react(world, bag, DT_ON_CHANGED, object, &subject)) {
            dt_dirty_entry(world, object)->fired |= bit;
            dt_run_firings(world, &subject);
        }
        bit <<= 1;
    }
    world->chain.cause = 0;
}

void dt_fire_reactions(dt_world *world, dt_trigger trigger, dt_object *object,
                       const dt_subject *subject) {
    DT_EACH_ITEM (bag, dt_design_of(object)->fields.effects) {
        dt_react(world, bag, trigger, object, subject);
        dt_run_firings(world, subject);
    }
}

void dt_fire_spawned(dt_world *world, dt_object *object) {
    dt_fire_reactions(world, DT_ON_SPAWNED, object, &(dt_subject){0});
}

void dt_fire_object(dt_world *world, dt_object *object, dt_bytes actor) {
    dt_subject subject = subject_for(world, actor);
    dt_perform(world, &(dt_effect){.action = DT_DO_FIRE}, object, &subject, false);
    dt_run_firings(world, &subject);
}

void dt_fire_delayed(dt_world *world, const dt_timer_key *key) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, key->scope, &effect);
    dt_subject subject = subject_for(world, key->actor);
    if (key->is_actor_away) {
        world->chain.absentee = key->actor;
        world->chain.steps++;
    }
    dt_perform(world, &effect, dt_object_find(world, key->object), &subject, true);
    dt_run_firings(world, &subject);
}
