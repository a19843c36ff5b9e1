// A run's way forward, from its turn to its payload.
#include "query/claims.h"
#include "query/tags.h"
#include "rules/effects.h"
#include "rules/pipeline.h"
#include "rules/write.h"
#include "state/placements.h"

dt_run *dt_store_run(dt_world *world, dt_run_record *record) {
    const dt_run *old = dt_run_find(world, record->view.id.number);
    if (record->due && (!old || old->stored.due != record->due)) {
        record->order = world->counters.deadlines + 1;
    }
    dt_run *run =
        dt_put(world, DT_RECORD_RUN, record) ? dt_run_find(world, record->view.id.number) : NULL;
    if (run && run->object) {
        dt_mark_dirty(world, run->object);
    }
    return run;
}

static void enter(dt_world *world, dt_run_record *next, int64_t timeout_ms, dt_stage stage,
                  int64_t length_ms) {
    next->view.stage = stage;
    next->view.stage_start = dt_now(world);
    next->view.stage_end = length_ms < 0 ? 0 : dt_now(world) + length_ms;
    next->due = dt_now(world) + (length_ms < 0 ? timeout_ms : length_ms);
    if (stage == DT_STAGE_PAYLOAD) {
        next->payload_start = dt_now(world);
    }
    dt_store_run(world, next);
}

void dt_enter_stage(dt_world *world, dt_run *run, dt_stage stage, int64_t length_ms) {
    dt_run_record next = run->stored;
    enter(world, &next, run->params.timeout_ms, stage, length_ms);
}

void dt_announce(dt_world *world, dt_event_type type, const dt_run *run) {
    dt_run_view view;
    dt_run_show(run, &view);
    dt_announce_run(world, type, &view, run->stored.object_tags, NULL);
}

void dt_mark_stage(dt_world *world, dt_run *run) {
    if (run->stored.started) {
        dt_announce(world, DT_EVENT_STAGE, run);
        return;
    }
    dt_run_record next = run->stored;
    next.started = true;
    dt_store_run(world, &next);
    dt_announce(world, DT_EVENT_STARTED, run);
    dt_subject subject = dt_subject_of(world, run);
    dt_fire_effects(world, DT_ON_STARTED, run->object, &run->params, &subject, (dt_bytes){0});
}

// With no stage to show, a run that waited its turn still has to start before it ends.
static void start_in_passing(dt_world *world, dt_run *run) {
    if (!run->stored.started) {
        dt_enter_stage(world, run, DT_STAGE_PAYLOAD, 0);
        dt_mark_stage(world, run);
    }
}

static void hand_off(dt_world *world, dt_run *run, bool checked) {
    dt_reason cause = checked ? DT_REASON_NONE : dt_recheck(world, run);
    if (!cause) {
        start_in_passing(world, run);
        // Its `started` effects may have spent what it was to pay with.
        bool can_pay = dt_can_pay(world, run->stored.view.actor, run->params.cost);
        cause = can_pay ? DT_REASON_NONE : DT_REASON_REQUIREMENT;
    }
    if (cause) {
        dt_cancel_run(world, run, DT_REASON_LOST, cause);
    } else {
        dt_hand_off(world, run);
    }
}

// Only these can undo what a press has just checked.
static bool has_started_effects(const dt_run *run) {
    return dt_has_effect_on(run->params.effects, DT_ON_STARTED) ||
           (run->params.operates &&
            dt_has_effect_on(dt_design_of(run->object)->fields.effects, DT_ON_STARTED));
}

static void play_payload(dt_world *world, dt_run *run) {
    dt_timing timing = dt_timing_of(&run->params);
    bool is_starting = !run->stored.started;
    if (timing.kind == DT_PLAY_ABILITY) {
        hand_off(world, run, is_starting);
        return;
    }
    if (timing.is_timed) {
        bool is_manual = timing.kind == DT_PLAY_MANUAL;
        dt_enter_stage(world, run, DT_STAGE_PAYLOAD, is_manual ? -1 : timing.commit_ms);
        dt_mark_stage(world, run);
        if (is_manual || timing.commit_ms) {
            return;
        }
    }
    start_in_passing(world, run);
    dt_commit_run(world, run, is_starting && !has_started_effects(run));
}

// Counts a press. The last one is held, if the command has a hold.
void dt_tap(dt_world *world, dt_run *run) {
    dt_run_record next = run->stored;
    next.view.taps += next.view.taps_needed > 0;
    const int64_t timeout_ms = run->params.timeout_ms;
    if (next.view.taps < next.view.taps_needed) {
        enter(world, &next, timeout_ms, DT_STAGE_INPUT, run->params.tap_window_ms);
        dt_mark_stage(world, run);
    } else if (next.view.is_coop) {
        enter(world, &next, timeout_ms, DT_STAGE_INPUT, -1);
        dt_regroup(world, run->object, &run->params, run);
    } else if (next.view.hold_ms) {
        enter(world, &next, timeout_ms, DT_STAGE_INPUT, next.view.hold_ms);
        dt_mark_stage(world, run);
    } else {
        if (next.view.taps) {
            dt_store_run(world, &next);
        }
        play_payload(world, run);
    }
}

static void note_arrival(dt_world *world, dt_run *run) {
    const dt_pose *pose = dt_known_pose(world, run->actor);
    if (pose) {
        run->approach.has_arrival = true;
        dt_transform shift = dt_object_shift(world, run->object);
        run->approach.arrival = dt_into_frame(&shift, pose->position);
    }
    dt_run_record next = run->stored;
    next.arrived = true;
    dt_store_run(world, &next);
}

void dt_advance_run(dt_world *world, dt_run *run) {
    if (run->stored.view.stage == DT_STAGE_INPUT) {
        play_payload(world, run);
        return;
    }
    if (!run->stored.arrived && DT_GIVEN(&run->params, DT_FIELD_APPROACH) &&
        dt_timing_of(&run->params).kind != DT_PLAY_ABILITY) {
        const dt_pose *pose = dt_known_pose(world, run->actor);
        if (!pose || !dt_has_arrived(world, run, pose)) {
            dt_enter_stage(world, run, DT_STAGE_APPROACH, -1);
            dt_mark_stage(world, run);
            return;
        }
        note_arrival(world, run);
    }
    dt_tap(world, run);
}

void dt_arrive(dt_world *world, dt_run *run) {
    dt_reason cause = dt_recheck(world, run);
    if (cause) {
        dt_cancel_run(world, run, DT_REASON_LOST, cause);
        return;
    }
    note_arrival(world, run);
    dt_advance_run(world, run);
}

void dt_run_falls_due(dt_world *world, dt_run *run) {
    const dt_run_view *view = &run->stored.view;
    if (view->stage == DT_STAGE_FINISHING) {
        dt_end_run(world, run, DT_OUTCOME_COMMITTED);
    } else if (!run->object || view->stage <= DT_STAGE_APPROACH || !view->stage_end ||
               view->taps < view->taps_needed) {
        dt_cancel_run(world, run,
                      view->stage == DT_STAGE_APPROACH ? DT_REASON_COULD_NOT_REACH
                                                       : DT_REASON_TIMED_OUT,
                      DT_REASON_NONE);
    } else if (view->is_coop) {
        dt_complete_group(world, run);
        // Only a stored run that does not fit its group is still due, and it would be so for ever.
        if (run->deadline.position && run->deadline.at_ms <= dt_now(world)) {
            dt_drop_out(world, run, DT_REASON_LOST, DT_REASON_NONE);
        }
    } else if (view->stage == DT_STAGE_INPUT) {
        dt_advance_run(world, run);
    } else {
        dt_commit_run(world, run, false);
    }
}

DT_APART void dt_fix_headings(dt_world *world, const dt_object *object) {
    int32_t open_bit = dt_design_of(object)->kind_row->open_bit;
    if (!open_bit) {
        return;
    }
    DT_EACH_RUN (run, object) {
        if (run->stored.started && !run->stored.heading && run->params.operates) {
            dt_run_record next = run->stored;
            next.heading = object->value & open_bit ? DT_HEADING_OFF : DT_HEADING_ON;
            dt_put(world, DT_RECORD_RUN, &next);
        }
    }
}

void dt_move_queue(dt_world *world, dt_object *object) {
    const dt_definition *fields = &dt_design_of(object)->fields;
    if (fields->claim != DT_CLAIM_QUEUE || object->absence ||
        dt_own_timer(object, DT_TIMER_TRAVEL)) {
        return;
    }
    DT_EACH_RUN (run, object) {
        if (run->stored.view.stage == DT_STAGE_QUEUED && dt_may_have_turn(world, run)) {
            // A turn that is given in the downtime counts from the present, when it can be taken.
            dt_enter_stage(world, run, DT_STAGE_TURN,
                           dt_effect_due(world, fields->turn_ms) - dt_now(world));
            dt_announce(world, DT_EVENT_TURN, run);
        }
    }
}
