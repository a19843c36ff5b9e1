// Changing what is stored. A live change and a replayed one go through the same function.
//
// A load starts where a checkpoint began, so it meets records about objects that the checkpoint
// has yet to state. Those are passed over: what they did is in the later statement. An apply
// function returns false only for damage or for want of memory.
#ifndef DT_WORLD_APPLY_H
#define DT_WORLD_APPLY_H

#include "world/state.h"

// Appends the record to the log, and applies it. False breaks the world.
bool dt_put(dt_world *world, dt_record_type type, const void *record);
// Appends a record of what is already so.
void dt_restate(dt_world *world, dt_record_type type, const void *record);
// `record` is the event's own bag, as logged.
bool dt_apply_event(dt_world *world, const dt_event *event, dt_bytes record);

bool dt_apply_design(dt_world *world, const dt_design_record *record);
bool dt_apply_object(dt_world *world, const dt_object_record *record);
void dt_apply_state(dt_object *object, const dt_state *state, uint32_t absence);
bool dt_apply_marks(dt_world *world, const dt_marks_record *record);
bool dt_apply_removal(dt_world *world, const dt_marks_record *record);
bool dt_apply_blocker(dt_world *world, const dt_named_record *record);
bool dt_apply_actor(dt_world *world, const dt_named_record *record);
bool dt_apply_run(dt_world *world, const dt_run_record *record);
bool dt_apply_timer(dt_world *world, const dt_timer_record *record);
bool dt_apply_memo(dt_world *world, const dt_memo_record *record);
bool dt_apply_consumer(dt_world *world, const dt_consumer_record *record);
bool dt_apply_grant(dt_world *world, const dt_grant_record *record);

static inline void dt_raise(int64_t *counter, int64_t value) {
    if (*counter < value) {
        *counter = value;
    }
}

#endif
