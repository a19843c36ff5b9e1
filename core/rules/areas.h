// Entering and leaving areas, and the commands that are pressed by that.
#ifndef DT_RULES_AREAS_H
#define DT_RULES_AREAS_H

#include "query/conditions.h"
#include "state/areas.h"

// areas.c

typedef struct dt_start {
    dt_body body;
    bool counts; // Not if it is unknown, or too far away.
} dt_start;

// Where an actor has come from. A rider has come one way through the world, and another through the
// areas that go along with it.
typedef struct dt_trail {
    dt_start in_world, aboard;
    const dt_object *vehicle; // The root of what it rode on, or NULL.
} dt_trail;

// Before `next` becomes the actor's pose.
dt_trail dt_trail_to(const dt_world *world, const dt_actor *actor, const dt_pose *next,
                     double max_speed);
// Judges the actor's new pose.
void dt_pass_through_areas(dt_world *world, const dt_actor *actor, const dt_trail *way);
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
