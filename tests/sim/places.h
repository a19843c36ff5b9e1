// Where the events say that each object is, what it hangs on and who carries it.
#ifndef SIM_PLACES_H
#define SIM_PLACES_H

#include "callers.h"

// Only these are parents, and only of objects with higher numbers, so no chain loops or is long.
enum { FIRST_PARENT = LOOT_COUNT, PARENT_COUNT = 3 };

// For the ledger: an object that a world was created with, and every event.
void record_first_place(life *world, const dt_entry *entry);
void record_places(life *world, const dt_event *event, const fact *new);

// An entry or a `moved` that was shown as of `seq`.
void check_place(life *world, int64_t seq, int object, json shown);
// An actor as an answer shows it, and one who has just disconnected or left.
void check_carried(life *world, int64_t seq, int actor, json shown);
void check_has_let_go(life *world, int64_t seq, int actor);
// Whether a sound request may get this, for naming what has no position or has gone.
bool is_about_a_place(const request *sent, json problem);

// Phrases of the grammar, about `subject`.
bool is_a_parent(int object);
void write_position(dt_buffer *out);
void write_own_parent(dt_buffer *out);
void write_any_parent(dt_buffer *out);

#endif
