#include "rules/effects.h"

#include "rules/pickups.h"
#include "rules/write.h"

// One function for each row of DT_ACTIONS. One that is about the actor has no target.
typedef struct act {
    dt_world *world;
    const dt_effect *effect;
    dt_object *target;
    dt_bytes actor;
} act;

// A grace that an effect starts is one more delay. It ends no sooner than the next millisecond, and
// counts from the present, or a cycle through it would hold the clock still or replay the downtime.
static void do_set(const act *a) {
    const dt_design *design = dt_design_of(a->target);
    int32_t value = (int32_t)a->effect->value;
    bool takes = value & ~a->target->value & design->kind_row->taken_bit;
    dt_write_value(a->world, a->target, value, a->actor);
    if (takes) {
        int64_t grace_ms = design->fields.grace_ms;
        dt_arm(a->world, a->target, DT_TIMER_GRACE,
               dt_effect_due(a->world, grace_ms ? grace_ms : 1));
    }
}

static void write_bit(const act *a, int32_t bit, bool set) {
    dt_write_value(a->world, a->target, dt_with_bits(a->target->value, bit, set), a->actor);
}

static void do_open(const act *a) {
    write_bit(a, dt_design_of(a->target)->kind_row->open_bit, a->effect->action == DT_DO_OPEN);
}

static void do_lock(const act *a) {
    write_bit(a, dt_design_of(a->target)->kind_row->lock_bit, a->effect->action == DT_DO_LOCK);
}

static void do_switch(const act *a) {
    bool enables = a->effect->action == DT_DO_ENABLE;
    if (a->effect->command.size) {
        dt_write_command_enabled(a->world, a->target, a->effect->command, enables);
    } else {
        dt_write_absence(a->world, a->target, DT_ABSENT_SWITCHED_OFF, !enables);
    }
}

static void do_cooldown(const act *a) {
    if (a->effect->ms) {
        dt_arm(a->world, a->target, DT_TIMER_COOLDOWN, dt_now(a->world) + a->effect->ms);
    } else {
        dt_retire_timer(a->world, dt_own_timer(a->target, DT_TIMER_COOLDOWN));
    }
}

static void do_tag(const act *a) {
    if (a->actor.size && a->effect->tag.size) {
        dt_write_tag(a->world, a->actor, a->effect->tag, a->effect->action == DT_DO_ADD_TAG);
    }
}

static void do_restock(const act *a) {
    dt_restock(a->world, a->target);
}

#define ACTION(constant, name, handler, ...) do_##handler,
static void (*const actions[DT_ACTIONS_COUNT])(const act *a) = {DT_ACTIONS(ACTION)};

// `source` is NULL if it has been removed since it fired a delayed effect.
static void perform(dt_world *world, const dt_effect *effect, dt_object *source, dt_bytes actor) {
    act a = {world, effect, NULL, actor};
    if (dt_effect_is(effect, DT_IS_ABOUT_ACTOR)) {
        actions[effect->action](&a);
        return;
    }
    a.target = effect->target.size ? dt_object_find(world, effect->target) : NULL;
    if (!effect->target.size && !effect->target_tag.size) {
        a.target = source;
    }
    if (a.target) {
        actions[effect->action](&a);
    }
    DT_EACH_MEMBER (member, &world->tag_groups, effect->target_tag) {
        a.target = member->owner;
        actions[effect->action](&a);
    }
}

// A delayed effect is known by its source and its content; one for an actor, also by the actor.
static void start(dt_world *world, const dt_effect *effect, dt_bytes bag, dt_object *source,
                  dt_bytes actor) {
    if (!effect->after_ms) {
        perform(world, effect, source, actor);
    } else if (actor.size || !dt_effect_is(effect, DT_IS_ABOUT_ACTOR)) {
        dt_timer_key key = {DT_TIMER_EFFECT, dt_spec_id(source->spec), bag,
                            dt_effect_is(effect, DT_IS_ABOUT_ACTOR) ? actor : (dt_bytes){0}};
        dt_set_timer(world, key, dt_effect_due(world, effect->after_ms));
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

static dt_subject subject_behind_change(const dt_world *world, dt_bytes actor) {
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
                    start(world, &effect, bag, source, actor);
                }
            }
        } else if (dt_holds(world, effect.when, source, subject)) {
            start(world, &effect, bag, source, subject->actor);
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

// Each runs at most once in a transaction, which is what ends a cycle.
void dt_fire_changed(dt_world *world, dt_object *object, dt_bytes actor) {
    dt_subject subject = subject_behind_change(world, actor);
    uint64_t bit = 1;
    DT_EACH_ITEM (bag, dt_design_of(object)->fields.effects) {
        dt_dirty *dirty = &DT_ARRAY(world->transaction.dirty, dt_dirty)[object->dirty_at - 1];
        dt_effect effect;
        if (!(dirty->fired & bit) && is_on(DT_ON_CHANGED, bag, &effect) &&
            dt_holds(world, effect.when, object, &subject)) {
            dirty->fired |= bit;
            start(world, &effect, bag, object, actor);
        }
        bit <<= 1;
    }
}

void dt_fire_delayed(dt_world *world, const dt_timer_key *key) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, key->scope, &effect);
    perform(world, &effect, dt_object_find(world, key->object), key->actor);
}
