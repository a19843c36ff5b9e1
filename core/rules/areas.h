// Entering and leaving areas, and the commands that are pressed by that.
#ifndef DT_RULES_AREAS_H
#define DT_RULES_AREAS_H

#include "query/conditions.h"
#include "state/areas.h"

// areas.c

// Of one whose pose is known.
dt_body dt_body_of(const dt_world *world, const dt_actor *actor);
// Judges the actor's new pose. `from` is where it has come from, or NULL if that does not count.
void dt_pass_through_areas(dt_world *world, const dt_actor *actor, const dt_body *from);
void dt_leave_all_areas(dt_world *world, dt_bytes actor);
// Everyone leaves the object's area, if it has one.
void dt_empty_area(dt_world *world, const dt_object *object);
// After a redefinition: puts out those whose tags have no room for its new effects.
void dt_refit_area(dt_world *world, const dt_object *object);
// The review that dt_review_area asked for. It ends the transaction, and returns its steps.
int64_t dt_area_falls_due(dt_world *world, dt_area *area);
// No clock moves between the calls of a batch, but a later one must not get ahead of these.
void dt_review_due_areas(dt_world *world);

// touch.c

// Presses a command with `touch` for the occupant, if one is owed and would be admitted.
void dt_try_touch(dt_world *world, dt_occupant *occupant);
// A run that a touch began has committed, or been handed off.
void dt_note_touch_done(dt_world *world, const dt_object *object, dt_bytes actor);
// Before the object's state is published: wakes its occupants if it is free for one of them.
void dt_notice_vacancy(dt_world *world, const dt_object *object);

#endif
