// A `state` event in the binary stream. docs/binary-stream.md gives the layout.
#ifndef DT_API_STREAM_CHANGE_H
#define DT_API_STREAM_CHANGE_H

#include "core/views.h"

// In a change's first byte.
enum { DT_CHANGE_MORE = 0x80 };

// What the next change is relative to.
typedef struct dt_change_base {
    int64_t seq;
    int64_t at;
} dt_change_base;

bool dt_change_can_express(const dt_change_base *base, const dt_event *event);
// Moves the base to the event.
void dt_change_add(dt_buffer *out, dt_change_base *base, const dt_event *event);

#endif
