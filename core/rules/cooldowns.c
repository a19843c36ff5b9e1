#include "rules/cooldowns.h"

#include "rules/write.h"

static dt_timer_key key_of(const dt_object *object, dt_scope scope, dt_bytes command,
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
        dt_timer_key key =
            key_of(object, (dt_scope)(i / 2), command, point, i % 2 ? actor : (dt_bytes){0});
        const dt_timer *timer = dt_timer_find(world, &key);
        if (timer) {
            dt_raise(&end, timer->deadline.at_ms);
        }
    }
    return end > dt_now(world) ? end - dt_now(world) : 0;
}

// It never shortens one that is running, as a cancel with cooldownOnCancel otherwise could.
void dt_start_cooldown(dt_world *world, dt_object *object, const dt_definition *terms,
                       const dt_run_view *run) {
    if (!terms->cooldown_ms) {
        return;
    }
    dt_timer_key key = key_of(object, (dt_scope)terms->cooldown_scope, run->command, run->point,
                              terms->cooldown_per_actor ? run->actor : (dt_bytes){0});
    const dt_timer *running = dt_timer_find(world, &key);
    int64_t due = dt_now(world) + terms->cooldown_ms;
    if (!running || running->deadline.at_ms < due) {
        dt_set_timer(world, key, due);
        dt_touch_object(world, object);
    }
}
