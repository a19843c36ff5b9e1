// The checks of a blocker, in a document or put singly.
#ifndef DT_DOCUMENT_BLOCKERS_H
#define DT_DOCUMENT_BLOCKERS_H

#include "api/document.h"
#include "document/checker.h"

// That it is a whole box or a whole mesh. `bag` is what was read from `value`.
void dt_check_blocker(dt_reading *reading, const dt_value *value, dt_bytes bag);
// For the part that the checker has selected, once the meshes and objects are listed.
void dt_check_blocker_references(dt_checker *checker, dt_bytes bag);

// As dt_read_spawn does for an object.
void dt_read_blocker(dt_checker checker, const dt_value *body, const char *const *request_keys,
                     dt_bytes id, dt_buffer *bag);

// Takes in the id in `reader->item`.
void dt_take_destroyed_blocker(dt_reader *reader);
// The stage that adds what the world keeps to the document's blockers, and holds them to the limit.
dt_progress dt_count_world_blocker(dt_reader *reader);

#endif
