// What each effect does.
#include "rules/effects.h"

#include "rules/holdings.h"
#include "rules/moves.h"
#include "rules/pickups.h"
#include "rules/targets.h"
#include "rules/write.h"

// An actor's tags are written whole, and told of whole.
enum { TAG_BYTES_PER_STEP = 32 };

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
    if (design->kind_row->counts_occupants) {
        return;
    }
    int32_t value = dt_within_bounds(design->kind_row, &design->fields, a->effect->value);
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
    dt_timer *running = dt_own_timer(a->target, DT_TIMER_COOLDOWN);
    int64_t due = dt_now(a->world) + a->effect->ms;
    if (!a->effect->ms) {
        dt_retire_timer(a->world, running);
    } else if (!running || running->deadline.at_ms != due) {
        dt_arm(a->world, a->target, DT_TIMER_COOLDOWN, due);
    }
}

static void do_tag(const act *a) {
    const dt_effect *effect = a->effect;
    if (!a->actor.size || !effect->tag.size) {
        return;
    }
    dt_holdings old = dt_holdings_of(dt_actor_find(a->world, a->actor));
    int64_t count = dt_count_of(old, effect->tag);
    bool adds = effect->action == DT_DO_ADD_TAG;
    if (DT_GIVEN(effect, DT_EFFECT_AMOUNT)) {
        count += adds ? effect->amount : -effect->amount;
    } else if (!adds || !count) {
        count = adds;
    }
    a->world->chain.steps += (int64_t)((old.tags.size + old.counts.size) / TAG_BYTES_PER_STEP);
    dt_draft_begin(a->world, old);
    dt_draft_set(a->world, effect->tag, count);
    dt_write_holdings(a->world, a->actor, dt_drafted(a->world));
}

static void do_restock(const act *a) {
    dt_restock(a->world, a->target);
}

static void do_add(const act *a) {
    const dt_design *design = dt_design_of(a->target);
    if (design->kind_row->is_number) {
        int64_t sum = a->target->value + a->effect->amount;
        dt_write_value(a->world, a->target,
                       dt_within_bounds(design->kind_row, &design->fields, sum), a->actor);
    }
}

static void do_toggle(const act *a) {
    const dt_design *design = dt_design_of(a->target);
    const dt_definition *fields = &design->fields;
    if (design->kind_row->travel_bits) {
        dt_write_value(a->world, a->target,
                       design->kind_row->transition(a->target->value, fields, fields), a->actor);
    }
}

static void do_fire(const act *a) {
    dt_push_firing(a->world, a->target);
}

static void do_remove(const act *a) {
    dt_buffer *removals = &a->world->chain.removals;
    dt_buffer_add(removals, &a->target, sizeof(dt_object *));
    dt_expect(a->world, !removals->failed);
}

static void do_move(const act *a) {
    const dt_effect *effect = a->effect;
    dt_move(a->world, a->target,
            (dt_destination){DT_GIVEN(effect, DT_EFFECT_POSITION) ? &effect->position : NULL,
                             DT_GIVEN(effect, DT_EFFECT_ROTATION) ? &effect->rotation : NULL,
                             effect->duration_ms});
}

static void do_carry(const act *a) {
    if (a->actor.size && !dt_bytes_equal(a->actor, a->world->chain.absentee) &&
        a->target->spec->has_position && !dt_object_carrier(a->target).size &&
        dt_can_carry_more(a->world, a->actor)) {
        dt_carry(a->world, a->target, a->actor);
    }
}

static void do_drop(const act *a) {
    dt_put_down(a->world, a->target);
}

#define ACTION(constant, name, handler, ...) do_##handler,
static void (*const actions[DT_ACTIONS_COUNT])(const act *a) = {DT_ACTIONS(ACTION)};

void dt_perform(dt_world *world, const dt_effect *effect, dt_object *source,
                const dt_subject *subject, bool may_recur) {
    dt_chain *chain = &world->chain;
    act a = {world, effect, NULL, subject->actor};
    if (dt_effect_is(effect, DT_IS_ABOUT_ACTOR)) {
        chain->steps++;
        actions[effect->action](&a);
        return;
    }
    dt_choose_targets(world, effect, source, subject, may_recur);
    // Firings wait on a stack, so the first goes on last.
    bool is_backward = effect->action == DT_DO_FIRE;
    size_t count = DT_LENGTH(chain->targets, dt_object *);
    for (size_t i = 0; i < count; i++) {
        a.target = DT_ARRAY(chain->targets, dt_object *)[is_backward ? count - 1 - i : i];
        int32_t before = a.target->value;
        actions[effect->action](&a);
        if (a.target->value != before) {
            dt_dirty_entry(world, a.target)->cause = chain->cause;
        }
    }
}
