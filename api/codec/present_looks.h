// The members of an entry that serve a client's own focus.
#ifndef DT_CODEC_PRESENT_LOOKS_H
#define DT_CODEC_PRESENT_LOOKS_H

#include "core/views.h"

// After all other members. The entry's own began at `start`.
void dt_present_looks(dt_buffer *out, const dt_entry *entry, size_t start);

#endif
