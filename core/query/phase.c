#include "query/phase.h"

static bool is_with(const dt_run *run, const dt_run *own) {
    const dt_run_view *view = &run->stored.view;
    return run == own || (own && own->object == run->object && view->is_coop &&
                          own->stored.view.is_coop && own->stored.view.stage != DT_STAGE_QUEUED &&
                          dt_bytes_equal(view->command, own->stored.view.command));
}

// Under a claim on the whole object, the first run past the queue is the holder or in its group.
static const dt_run *holder_of(const dt_object *object, const dt_run *own) {
    DT_EACH_RUN (run, object) {
        if (run->stored.view.stage == DT_STAGE_QUEUED || is_with(run, own)) {
            continue;
        }
        if (run->stored.claims && run->stored.claim_scope == DT_SCOPE_OBJECT) {
            return run;
        }
        // Only a run that is finishing can have been started under another definition.
        if (run->stored.view.stage != DT_STAGE_FINISHING) {
            break;
        }
    }
    return NULL;
}

dt_phase dt_phase_now(const dt_object *object, const dt_run *own, int64_t *end) {
    *end = 0;
    if (!object->activity) {
        return object->absence ? DT_PHASE_DISABLED : DT_PHASE_IDLE;
    }
    // One that is switched off does not come back with its respawn.
    const dt_timer *timer =
        object->absence == DT_ABSENT_TAKEN ? dt_own_timer(object, DT_TIMER_RESPAWN) : NULL;
    dt_phase phase = DT_PHASE_DISABLED;
    if (!object->absence) {
        const dt_run *holder = holder_of(object, own);
        timer = dt_own_timer(object, DT_TIMER_TRAVEL);
        phase = holder || timer ? DT_PHASE_BUSY : DT_PHASE_IDLE;
        if (holder && !(*end = holder->stored.view.stage_end)) {
            return phase;
        }
        if (phase == DT_PHASE_IDLE && (timer = dt_own_timer(object, DT_TIMER_COOLDOWN))) {
            phase = DT_PHASE_COOLDOWN;
        }
    }
    if (timer) {
        dt_raise(end, timer->deadline.at_ms);
    }
    return phase;
}

dt_timer_key dt_cooldown_key(const dt_object *object, dt_scope scope, dt_bytes command,
                             dt_bytes point, dt_bytes actor) {
    dt_timer_key key = {DT_TIMER_COOLDOWN, dt_spec_id(object->spec), {0}, actor};
    if (scope != DT_SCOPE_OBJECT) {
        key.kind = scope == DT_SCOPE_POINT ? DT_TIMER_POINT_COOLDOWN : DT_TIMER_COMMAND_COOLDOWN;
        key.scope = scope == DT_SCOPE_POINT ? point : command;
    }
    return key;
}

int64_t dt_cooldown_left(const dt_world *world, const dt_object *object, dt_bytes command,
                         dt_bytes point, dt_bytes actor) {
    if (!object->activity) {
        return 0;
    }
    const dt_timer *whole = dt_own_timer(object, DT_TIMER_COOLDOWN);
    int64_t end = whole ? whole->deadline.at_ms : 0;
    for (int i = 1; object->activity->scoped_cooldowns && i < 2 * DT_SCOPES_COUNT; i++) {
        dt_timer_key key = dt_cooldown_key(object, (dt_scope)(i / 2), command, point,
                                           i % 2 ? actor : (dt_bytes){0});
        const dt_timer *timer = dt_timer_find(world, &key);
        if (timer) {
            dt_raise(&end, timer->deadline.at_ms);
        }
    }
    return end > dt_now(world) ? end - dt_now(world) : 0;
}
