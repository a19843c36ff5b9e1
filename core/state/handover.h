// What a world knows and never logs, written down for its next owner.
#ifndef DT_STATE_HANDOVER_H
#define DT_STATE_HANDOVER_H

#include "state/world.h"

void dt_write_handover(const dt_world *world, dt_buffer *handover);
// For a world that is as the writer left it.
void dt_read_handover(dt_world *world, dt_bytes handover);

#endif
