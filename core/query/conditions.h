// Conditions, judged straight from their bags. They have no side effects.
#ifndef DT_QUERY_CONDITIONS_H
#define DT_QUERY_CONDITIONS_H

#include "state/world.h"

// The actor that a condition, an effect or a reach check is about.
typedef struct dt_subject {
    dt_bytes actor;      // None for a change that no actor made.
    dt_bytes extra_tags; // Given with the press.
    const dt_pose *pose; // The server's; NULL if not known.
} dt_subject;

dt_subject dt_subject_of(const dt_world *world, const dt_run *run);

// An empty bag holds. Each `input` goes the actor's way.
bool dt_holds(const dt_world *world, dt_bytes condition, const dt_object *object,
              const dt_subject *subject);
// The same, with the input judged.
bool dt_holds_for_input(const dt_world *world, dt_bytes condition, const dt_object *object,
                        const dt_subject *subject, dt_bytes input);
// For a run that was admitted. If the pose that it was admitted with has been forgotten, as in a
// restart, no `side` counts against it.
bool dt_still_holds(const dt_world *world, dt_bytes condition, const dt_run *run);
// What a run keeps of its input: which code of the object's `requires`, and then of the command's,
// it was, from 1. With 0 it was none.
int64_t dt_match_code(const dt_design *design, const dt_definition *params, dt_bytes input);

#endif
