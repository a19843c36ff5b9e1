// The stream's frames and binary changes, read as docs/binary-stream.md has them.
#ifndef SIM_FRAMES_H
#define SIM_FRAMES_H

#include "json.h"

enum { OPCODE_TEXT = 1, OPCODE_BINARY = 2 };

// Returns the opcode.
int take_frame(dt_bytes *frames, dt_bytes *payload);

typedef struct change_base {
    uint64_t term;
    int64_t seq, at;
} change_base;

typedef struct change {
    int64_t flags, handle, at, value, duration;
} change;

change_base base_of(json hello);
// Moves the base to it.
change take_change(dt_bytes *bytes, change_base *base);
void apply_change(const change *next, dt_state *state);

#endif
