// The only ways in which rules change an object or an actor, whatever the cause.
#ifndef DT_RULES_WRITE_H
#define DT_RULES_WRITE_H

#include "query/tags.h"
#include "rules/transaction.h"

// Also arms and retires what belongs to the value: travel, auto-close, auto-lock and the grace.
// `actor` is who caused it, or none.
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

// The actor's uncommitted run is judged again when the transaction drains.
void dt_write_tags(dt_world *world, dt_bytes actor, dt_bytes tags);
void dt_write_tag(dt_world *world, dt_bytes actor, dt_bytes tag, bool present);

// Appends the items of `list` that are neither in `out` yet nor in `except`.
void dt_items_gather(dt_buffer *out, dt_bytes list, dt_bytes except);

#endif
