// The only ways in which rules change an object or an actor, whatever the cause.
#ifndef DT_RULES_WRITE_H
#define DT_RULES_WRITE_H

#include "rules/kinds.h"
#include "rules/transaction.h"

// Also arms and retires what belongs to the value: travel, auto-close, auto-lock and the grace.
// `actor` is who caused it, or none.
void dt_write_value(dt_world *world, dt_object *object, int32_t value, dt_bytes actor);
// Either way, it retires the respawn timer.
void dt_write_enabled(dt_world *world, dt_object *object, bool enabled);
void dt_write_command_enabled(dt_world *world, dt_object *object, dt_bytes command, bool enabled);

void dt_set_timer(dt_world *world, dt_timer_key key, int64_t due);
// The timer may be NULL.
void dt_retire_timer(dt_world *world, dt_timer *timer);
// One of the object's own timers.
void dt_arm(dt_world *world, dt_object *object, dt_timer_kind kind, int64_t due);
// When a delay that starts now ends. While a world catches up on downtime, it counts from the
// present.
int64_t dt_effect_due(const dt_world *world, int64_t delay_ms);

// An actor's tags must fit in one message, so this bounds what effects that no press could
// foresee add past the limit.
enum { DT_TAGS_JSON_BYTES_MAX = 14 * 1024 };
size_t dt_tag_json_size(dt_bytes tag);
size_t dt_tags_json_size(dt_bytes tags);
bool dt_tags_fit(const dt_world *world, dt_bytes actor, size_t json_size, dt_problem *problem);
void dt_write_tags(dt_world *world, dt_bytes actor, dt_bytes tags);
void dt_write_tag(dt_world *world, dt_bytes actor, dt_bytes tag, bool present);
dt_bytes dt_tags_of(const dt_world *world, dt_bytes actor);

// Appends the items of `list` that are neither in `out` yet nor in `except`.
void dt_items_gather(dt_buffer *out, dt_bytes list, dt_bytes except);

#endif
