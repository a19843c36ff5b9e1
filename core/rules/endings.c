// The commit, which happens once, and every way in which a run ends.
#include "query/phase.h"
#include "rules/areas.h"
#include "rules/effects.h"
#include "rules/holdings.h"
#include "rules/pipeline.h"
#include "rules/receipts.h"
#include "rules/rolls.h"
#include "rules/write.h"

void dt_start_cooldown(dt_world *world, dt_object *object, const dt_definition *params,
                       dt_bytes point, dt_bytes actor) {
    if (!params->cooldown_ms) {
        return;
    }
    dt_timer_key key = dt_cooldown_key(object, (dt_scope)params->cooldown_scope, params->id, point,
                                       params->cooldown_per_actor ? actor : (dt_bytes){0});
    const dt_timer *running = dt_timer_find(world, &key);
    int64_t due = dt_now(world) + params->cooldown_ms;
    if (!running || running->deadline.at_ms < due) {
        dt_set_timer(world, key, due);
        dt_mark_dirty(world, object);
    }
}

static void transition(dt_world *world, dt_object *object, const dt_definition *params,
                       dt_heading heading, dt_bytes actor) {
    const dt_design *design = dt_design_of(object);
    const dt_kind_row *kind = design->kind_row;
    int32_t value = kind->transition(object->value, &design->fields, params);
    if (heading) {
        value = dt_with_bits(value, kind->open_bit, heading == DT_HEADING_ON);
    }
    if (kind->taken_bit &&
        DT_INVARIANT(world, !(object->value & kind->taken_bit) && !object->absence)) {
        world->stats.taken++;
        world->stats.healed--;
    }
    dt_write_value(world, object, value, actor);
    if (!design->fields.wrap && value == design->fields.positions - 1) {
        dt_write_absence(world, object, DT_ABSENT_SWITCHED_OFF, true);
    }
}

dt_stamp dt_take_run_id(dt_world *world) {
    return (dt_stamp){world->term, ++world->counters.runs};
}

DT_APART void dt_pay_apart(dt_world *world, const dt_object *object, const dt_run_view *view,
                           dt_bytes cost) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    if (cost.size) {
        dt_pay(world, dt_actor_find(world, view->actor), cost);
        dt_run_view payment = {view->id, view->actor, dt_spec_id(object->spec), view->command};
        dt_announce_run(world, DT_EVENT_PAID, &payment, fields->tags,
                        &(dt_commit_facts){.trade = &(dt_trade){.cost = cost}, .fields = fields});
    }
}

static void note_done(dt_world *world, const dt_run *run) {
    if (run->stored.is_touch) {
        dt_note_touch_done(world, run->object, run->stored.view.actor);
    }
}

void dt_hand_off(dt_world *world, dt_run *run) {
    note_done(world, run);
    const dt_object *object = run->object;
    run->trade.cost = run->params.cost;
    dt_end_run(world, run, DT_OUTCOME_HANDED_OFF);
    dt_pay_apart(world, object, &run->stored.view, run->trade.cost);
}

static bool pay_alike(const dt_commit_group *group) {
    for (size_t i = 1; i < group->count; i++) {
        if (!dt_bytes_equal(group->runs[i]->params.cost, group->runs[0]->params.cost)) {
            return false;
        }
    }
    return true;
}

// `committed` has one cost for all. If variants have given the holders different ones, it has none,
// and each payment has an event of its own.
DT_APART static void collect(dt_world *world, const dt_object *object, const dt_commit_group *group,
                             dt_bytes common) {
    for (size_t i = 0; i < group->count; i++) {
        const dt_run *run = group->runs[i];
        dt_run_view view = run->stored.view;
        if (common.size) {
            dt_pay(world, run->actor, common);
        } else if (run->params.cost.size) {
            view.id = dt_take_run_id(world);
            dt_pay_apart(world, object, &view, run->params.cost);
        }
    }
}

void dt_commit(dt_world *world, dt_object *object, const dt_definition *params,
               const dt_run_view *view, dt_heading heading, const dt_subject *subject,
               const dt_commit_group *group, const dt_actor *payer, dt_trade *trade) {
    const dt_design *design = dt_design_of(object);
    const dt_definition *fields = &design->fields;
    dt_commit_facts facts = {.participants = group ? group->participants : (dt_bytes){0}};
    if (params->operates) {
        transition(world, object, params, heading, view->actor);
    }
    if (fields->item.size | params->loot.size | params->cost.size) {
        if (params->loot.size) {
            trade->items = dt_roll_loot(world, design, params->loot);
        } else if (params->operates) {
            trade->item = fields->item;
        }
        trade->cost = !group || pay_alike(group) ? params->cost : (dt_bytes){0};
        facts.trade = dt_is_trade(trade) ? trade : NULL;
        facts.fields = fields;
        world->stats.grants += (trade->item.size | trade->items.size) != 0;
    }
    facts.value = object->value;
    world->stats.commits++;
    dt_announce_run(world, DT_EVENT_COMMITTED, view, fields->tags, &facts);
    if (group) {
        collect(world, object, group, trade->cost);
    } else if (trade->cost.size) {
        dt_pay(world, payer, trade->cost);
    }
    // Before the effects, so that one of them can have the last word on the cooldown.
    dt_start_cooldown(world, object, params, view->point, view->actor);
    dt_fire_effects(world, DT_ON_COMMITTED, object, params, subject, facts.participants);
}

static int64_t finishing_ms(const dt_world *world, const dt_run *run) {
    dt_timing timing = dt_timing_of(&run->params);
    return run->stored.view.stage == DT_STAGE_PAYLOAD && timing.kind == DT_PLAY_MONTAGE
               ? run->stored.payload_start + timing.duration_ms - dt_now(world)
               : 0;
}

static void finish(dt_world *world, dt_run *run) {
    note_done(world, run);
    int64_t left = finishing_ms(world, run);
    if (left <= 0) {
        dt_end_run(world, run, DT_OUTCOME_COMMITTED);
        return;
    }
    dt_run_record next = run->stored;
    next.view.result = DT_OUTCOME_COMMITTED;
    dt_store_run(world, &next);
    dt_enter_stage(world, run, DT_STAGE_FINISHING, left);
    dt_mark_stage(world, run);
}

void dt_commit_together(dt_world *world, dt_run **runs, size_t count) {
    dt_run *leader = runs[0];
    dt_object *object = leader->object;
    dt_commit_group group = {runs, count};
    if (!DT_INVARIANT(world, object && dt_is_uncommitted(leader))) {
        return;
    }
    if (leader->stored.view.is_coop) {
        dt_buffer_clear(&world->scratch);
        for (size_t i = 0; i < count; i++) {
            dt_items_add(&world->scratch, runs[i]->stored.view.actor);
        }
        dt_expect(world, !world->scratch.failed);
        group.participants = dt_keep_for_now(world, dt_buffer_bytes(&world->scratch));
    }
    for (size_t i = 1; i < count; i++) {
        const dt_run_view *own = &runs[i]->stored.view;
        dt_start_cooldown(world, object, &runs[i]->params, own->point, own->actor);
    }
    dt_run_view view;
    dt_run_show(leader, &view);
    view.result = DT_OUTCOME_COMMITTED;
    dt_subject subject = dt_subject_of(world, leader);
    dt_trade trade = {0};
    dt_commit(world, object, &leader->params, &view, leader->stored.heading, &subject,
              view.is_coop ? &group : NULL, leader->actor, &trade);
    for (size_t i = 0; i < count; i++) {
        runs[i]->leader = leader;
        runs[i]->trade = trade;
        runs[i]->stored.view.committed_as = i ? view.id : (dt_stamp){0};
        finish(world, runs[i]);
    }
}

void dt_commit_run(dt_world *world, dt_run *run, bool checked) {
    dt_reason cause = checked ? DT_REASON_NONE : dt_recheck(world, run);
    if (cause) {
        dt_cancel_run(world, run, DT_REASON_LOST, cause);
    } else {
        dt_commit_together(world, &run, 1);
    }
}

static void end(dt_world *world, dt_run *run, dt_outcome result, dt_reason reason,
                dt_reason cause) {
    DT_INVARIANT(world, dt_is_uncommitted(run) || result == DT_OUTCOME_COMMITTED);
    if (run->object) {
        dt_mark_dirty(world, run->object);
    }
    dt_run_view *view = &run->stored.view;
    dt_put(world, DT_RECORD_RUN,
           &(dt_run_record){.view = {.id = view->id, .stage = DT_STAGE_ENDED}});
    view->stage = DT_STAGE_ENDED;
    view->stage_start = dt_now(world);
    view->stage_end = view->rate = 0;
    view->result = result;
    view->reason = reason;
    view->cause = cause;
    if (result != DT_OUTCOME_COMMITTED) {
        dt_announce(world,
                    result == DT_OUTCOME_CANCELLED ? DT_EVENT_CANCELLED : DT_EVENT_HANDED_OFF, run);
    }
    dt_announce(world, DT_EVENT_ENDED, run);
    dt_remember_run(world, run);
}

void dt_end_run(dt_world *world, dt_run *run, dt_outcome result) {
    end(world, run, result, DT_REASON_NONE, DT_REASON_NONE);
}

// A press may get in by another part of `requires`, and then give that up to learn whether its code
// was right. Such a guess costs what any other does.
static bool has_guessed_wrong(const dt_world *world, const dt_run *run, dt_reason cause) {
    return cause == DT_REASON_REQUIREMENT && run->object && !run->stored.matched_code &&
           dt_needs_input(dt_design_of(run->object), &run->params) &&
           !dt_still_qualifies(world, run);
}

void dt_drop_out(dt_world *world, dt_run *run, dt_reason reason, dt_reason cause) {
    dt_object *object = run->object;
    dt_subject subject = dt_subject_of(world, run);
    world->stats.cancels++;
    world->stats.lost_runs += reason == DT_REASON_LOST;
    world->stats.already_taken += cause == DT_REASON_ALREADY_TAKEN;
    bool has_started = object && run->stored.started;
    bool cools =
        (has_started && run->params.cooldown_on_cancel) || has_guessed_wrong(world, run, cause);
    end(world, run, DT_OUTCOME_CANCELLED, reason, cause);
    if (cools) {
        dt_start_cooldown(world, object, &run->params, run->stored.view.point, subject.actor);
    }
    if (has_started) {
        dt_fire_effects(world, DT_ON_CANCELLED, object, &run->params, &subject, (dt_bytes){0});
    }
}

DT_APART void dt_cancel_run(dt_world *world, dt_run *run, dt_reason reason, dt_reason cause) {
    dt_object *object = run->object;
    bool was_holding = run->stored.view.is_coop && run->stored.view.stage == DT_STAGE_INPUT;
    dt_drop_out(world, run, reason, cause);
    if (object && was_holding) {
        dt_regroup(world, object, &run->params, NULL);
    }
}

void dt_cancel_runs(dt_world *world, dt_object *object, bool only_disabled_commands) {
    for (dt_run *run = dt_run_of(dt_first_run(object)), *next; run; run = next) {
        next = dt_run_of(run->object_link.next);
        dt_bytes command = run->stored.view.command;
        if (dt_is_uncommitted(run) &&
            !(only_disabled_commands && dt_object_command_is_enabled(object, command))) {
            dt_drop_out(world, run, DT_REASON_LOST, DT_REASON_NOT_AVAILABLE);
            dt_forget_progress(world, object, command);
        }
    }
}

// A cancel can end other runs, so the walk starts again after each.
DT_APART void dt_judge_retagged_runs(dt_world *world, dt_object *object) {
    for (dt_run *run = dt_run_of(dt_first_run(object)); run && !world->broken;) {
        bool fails = run->is_retagged && dt_is_uncommitted(run) && !dt_still_qualifies(world, run);
        run->is_retagged = false;
        if (fails) {
            dt_cancel_run(world, run, DT_REASON_LOST, DT_REASON_REQUIREMENT);
        }
        run = dt_run_of(fails ? dt_first_run(object) : run->object_link.next);
    }
}
