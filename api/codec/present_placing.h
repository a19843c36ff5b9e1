// Where an object is, in an entry and in the event `moved`.
#ifndef DT_CODEC_PRESENT_PLACING_H
#define DT_CODEC_PRESENT_PLACING_H

#include "core/views.h"

// All but position and facing, which any entry may have.
void dt_present_placing(dt_buffer *out, const dt_placing *placing);
// The event's members after its type.
void dt_present_moved(dt_buffer *out, const dt_event *event);

#endif
