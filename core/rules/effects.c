#include "rules/effects.h"

#include "rules/pickups.h"
#include "rules/tags.h"
#include "rules/write.h"

static void write_bit(dt_world *world, dt_object *target, int32_t bit, bool set, dt_bytes actor) {
    dt_kind kind = dt_design_of(target)->kind;
    if (kind == DT_KIND_DOOR || (kind == DT_KIND_TOGGLE && bit == DT_DOOR_OPEN)) {
        dt_write_value(world, target, dt_with_bits(target->value, bit, set), actor);
    }
}

// A grace that an effect starts is one more delay. It ends no sooner than the next millisecond, and
// counts from the present, or a cycle through it would hold the clock still or replay the downtime.
static void write_word(dt_world *world, dt_object *target, int32_t value, dt_bytes actor) {
    const dt_design *design = dt_design_of(target);
    bool takes = design->kind == DT_KIND_PICKUP && (value & ~target->value & DT_PICKUP_TAKEN);
    dt_write_value(world, target, value, actor);
    if (takes) {
        int64_t grace_ms = design->fields.grace_ms;
        dt_arm(world, target, DT_TIMER_GRACE, dt_effect_due(world, grace_ms ? grace_ms : 1));
    }
}

static void act_on(dt_world *world, const dt_effect *effect, dt_object *target, dt_bytes actor) {
    switch ((dt_action)effect->action) {
    case DT_DO_SET:
        write_word(world, target, (int32_t)effect->value, actor);
        break;
    case DT_DO_OPEN:
    case DT_DO_CLOSE:
        write_bit(world, target, DT_DOOR_OPEN, effect->action == DT_DO_OPEN, actor);
        break;
    case DT_DO_LOCK:
    case DT_DO_UNLOCK:
        write_bit(world, target, DT_DOOR_LOCKED, effect->action == DT_DO_LOCK, actor);
        break;
    case DT_DO_COOLDOWN:
        if (effect->ms) {
            dt_arm(world, target, DT_TIMER_COOLDOWN, dt_now(world) + effect->ms);
        } else {
            dt_retire_timer(world, dt_own_timer(target, DT_TIMER_COOLDOWN));
        }
        break;
    case DT_DO_ENABLE:
    case DT_DO_DISABLE:
        if (effect->command.size) {
            dt_write_command_enabled(world, target, effect->command,
                                     effect->action == DT_DO_ENABLE);
        } else {
            dt_write_absence(world, target, DT_ABSENT_SWITCHED_OFF,
                             effect->action == DT_DO_DISABLE);
        }
        break;
    case DT_DO_RESTOCK:
        dt_restock(world, target);
        break;
    case DT_DO_ADD_TAG:
    case DT_DO_REMOVE_TAG:
    case DT_ACTIONS_COUNT:
        break;
    }
}

// `source` is NULL if it has been removed since it fired a delayed effect.
static void perform(dt_world *world, const dt_effect *effect, dt_object *source, dt_bytes actor) {
    if (dt_is_about_actor(effect)) {
        if (actor.size && effect->tag.size) {
            dt_write_tag(world, actor, effect->tag, effect->action == DT_DO_ADD_TAG);
        }
        return;
    }
    dt_object *target = effect->target.size ? dt_object_find(world, effect->target) : NULL;
    if (!effect->target.size && !effect->target_tag.size) {
        target = source;
    }
    if (target) {
        act_on(world, effect, target, actor);
    }
    const dt_group *group =
        (const dt_group *)dt_registry_find(world, &world->tag_groups, effect->target_tag);
    if (group) {
        DT_LIST_EACH (link, &group->members) {
            act_on(world, effect, DT_CONTAINER(link, dt_member, link)->owner, actor);
        }
    }
}

// A delayed effect is known by its source and its content; one for an actor, also by the actor.
static void start(dt_world *world, const dt_effect *effect, dt_bytes bag, dt_object *source,
                  dt_bytes actor) {
    if (!effect->after_ms) {
        perform(world, effect, source, actor);
    } else if (actor.size || !dt_is_about_actor(effect)) {
        dt_timer_key key = {DT_TIMER_EFFECT, dt_spec_id(source->spec), bag,
                            dt_is_about_actor(effect) ? actor : (dt_bytes){0}};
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
typedef struct cause {
    dt_bytes actor;
    dt_bytes extra_tags;
    bool has_pose;
    dt_pose pose;
} cause;

static void note_cause(dt_world *world, const dt_subject *subject) {
    dt_transaction *transaction = &world->transaction;
    if (!transaction->has_causes) {
        transaction->has_causes = true;
        dt_buffer_clear(&transaction->causes);
    }
    cause noted = {subject->actor, subject->extra_tags, subject->pose != NULL};
    if (subject->pose) {
        noted.pose = *subject->pose;
    }
    dt_buffer_add(&transaction->causes, &noted, sizeof noted);
    dt_expect(world, !transaction->causes.failed);
}

static dt_subject subject_behind_change(const dt_world *world, dt_bytes actor) {
    const dt_transaction *transaction = &world->transaction;
    size_t count =
        actor.size && transaction->has_causes ? DT_LENGTH(transaction->causes, cause) : 0;
    while (count--) {
        const cause *noted = &DT_ARRAY(transaction->causes, cause)[count];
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
        if (participants.size && dt_is_about_actor(&effect)) {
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
                                const dt_definition *terms, const dt_subject *subject,
                                dt_bytes participants) {
    note_cause(world, subject);
    fire_list(world, terms->effects, trigger, object, subject, participants);
    if (terms->operates) {
        fire_list(world, dt_design_of(object)->fields.effects, trigger, object, subject,
                  participants);
    }
}

void dt_fire_effects(dt_world *world, dt_trigger trigger, dt_object *object,
                     const dt_definition *terms, const dt_subject *subject, dt_bytes participants) {
    if (dt_has_effects(object, terms)) {
        fire_lists(world, trigger, object, terms, subject, participants);
    }
}

// Each runs at most once in a transaction, which is what ends a cycle.
void dt_fire_changed(dt_world *world, dt_object *object, dt_bytes actor) {
    dt_subject subject = subject_behind_change(world, actor);
    uint64_t bit = 1;
    DT_EACH_ITEM (bag, dt_design_of(object)->fields.effects) {
        dt_touch *touch = &DT_ARRAY(world->transaction.touches, dt_touch)[object->touch - 1];
        dt_effect effect;
        if (!(touch->fired & bit) && is_on(DT_ON_CHANGED, bag, &effect) &&
            dt_holds(world, effect.when, object, &subject)) {
            touch->fired |= bit;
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
