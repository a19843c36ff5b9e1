// Moving objects, carrying them, and what removing a parent does.
#ifndef DT_RULES_MOVES_H
#define DT_RULES_MOVES_H

#include "rules/transaction.h"
#include "state/placements.h"

// moves.c

// What is NULL stays as it is just then.
typedef struct dt_destination {
    const dt_vector *position;
    const dt_quaternion *rotation;
    int64_t duration_ms;
    const dt_bytes *parent; // An id, or none to detach it.
} dt_destination;

// Does nothing to an object that has no position, or is there already.
void dt_move(dt_world *world, dt_object *object, dt_destination destination);
// Stores the placement, and emits `moved`.
void dt_put_placement(dt_world *world, dt_object *object, dt_placement_record live);
// When its timer is due.
void dt_end_move(dt_world *world, dt_object *object);
// It has come to a place, and the areas that came with it may have met someone.
void dt_come_to_rest(dt_world *world, dt_object *object);
// These two emit nothing, since `spawned` follows. The first is for a new object's bag.
void dt_restore_place(dt_world *world, dt_object *object, dt_bytes bag);
void dt_forget_place(dt_world *world, dt_object *object);
// False, with the problem, if the request's pose names a parent that it cannot have.
bool dt_may_ride(const dt_world *world, const dt_request *request, dt_problem *problem);

// carrying.c

bool dt_can_carry_more(const dt_world *world, dt_bytes actor);
// Whoever had it before.
void dt_carry(dt_world *world, dt_object *object, dt_bytes actor);
void dt_put_down(dt_world *world, dt_object *object);
// The actor has gone.
void dt_drop_all(dt_world *world, dt_bytes id);
// Its pose has expired.
void dt_drop_watched(dt_world *world, dt_bytes actor);
// The ids, as a list that is good until the next call.
dt_bytes dt_list_carried(dt_world *world, dt_bytes actor);

// kin.c

// How an event changes which ancestors the filters that have its object have.
typedef struct dt_lineage {
    bool gains;              // They may lack those that it has now,
    const dt_object *former; // and may no longer need this one and its ancestors.
} dt_lineage;

// Emits `spawned`, `removed` or `moved`, with all that filters need. If the event has no kin yet,
// it gets the object's. One that conceals or reveals the object says so itself, and may be a
// `state`.
void dt_emit_about(dt_world *world, const dt_object *object, dt_event *event, dt_lineage lineage);
// These add to the event whose record is open: whether the object is concealed, and with that its
// kin.
void dt_log_concealment(dt_world *world, const dt_object *object);
void dt_log_kin(dt_world *world, const dt_object *object);

#endif
