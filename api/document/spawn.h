// The object that a spawn defines, read and checked as in a document.
#ifndef DT_DOCUMENT_SPAWN_H
#define DT_DOCUMENT_SPAWN_H

#include "document/checker.h"

// Replaces `definition` with the members of `body` other than `request_keys`, and with `id`. The
// checker is a new one, with its reading and limits set, and its world if there is one.
void dt_read_spawn(dt_checker checker, const dt_value *body, const char *const *request_keys,
                   dt_bytes id, dt_buffer *definition);
// Only appends them, for any shape whose first field is the id.
void dt_read_definition(dt_reading *reading, const dt_shape *shape, const dt_value *body,
                        const char *const *request_keys, dt_bytes id, dt_buffer *definition);

#endif
