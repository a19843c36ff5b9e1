// An object's looks: what a client needs of it to work out a focus. They are a bag, which is empty
// for most objects, and which the log keeps with a `spawned` event.
#ifndef DT_CORE_LOOKS_H
#define DT_CORE_LOOKS_H

#include "core/design.h"

enum {
    DT_LOOKS_IGNORES_SIGHT = 1,
    DT_LOOKS_MARKER_RANGE,
    DT_LOOKS_FOCUS_BIAS,
    // The best among the commands that name no point. Beside points, it is absent only if there is
    // no such command. A command that may be hidden, or starts disabled, never counts.
    DT_LOOKS_PRIORITY,
    DT_LOOKS_POINT, // One for each: the point's own bag, then the best priority there, if any.
    DT_LOOKS_TOUCH, // It has commands, and every one is a touch.
};

void dt_looks_write(dt_buffer *out, const dt_design *design);

#endif
