// The only ways in which rules change an object, whatever the cause.
#ifndef DT_RULES_WRITE_H
#define DT_RULES_WRITE_H

#include "rules/transaction.h"

// Also arms and retires what belongs to the value: travel, auto-close, auto-lock, the grace and a
// restore. `actor` is who caused it, or none.
void dt_write_value(dt_world *world, dt_object *object, int32_t value, dt_bytes actor);
// Sets or clears one DT_ABSENT_* reason.
void dt_write_absence(dt_world *world, dt_object *object, uint8_t reason, bool holds);
void dt_write_command_enabled(dt_world *world, dt_object *object, dt_bytes command, bool enabled);

void dt_set_timer(dt_world *world, dt_timer_key key, int64_t due);
// The timer may be NULL.
void dt_retire_timer(dt_world *world, dt_timer *timer);
// One of the object's own timers.
void dt_arm(dt_world *world, dt_object *object, dt_timer_kind kind, int64_t due);
// When a delay that starts now ends. While a world catches up on downtime, it counts from the
// present.
int64_t dt_effect_due(const dt_world *world, int64_t delay_ms);

// After a change of the object: starts again each auto-close that was waiting for one.
void dt_wake_watchers(dt_world *world, const dt_object *object);

#endif
