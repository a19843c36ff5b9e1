// A server's WebSocket frames (RFC 6455): whole messages, unmasked. They are made here, and not by
// libwebsockets, so that many can be encoded once and leave in one write.
#ifndef DT_API_STREAM_FRAME_H
#define DT_API_STREAM_FRAME_H

#include "core/bytes.h"

typedef enum dt_opcode {
    DT_OPCODE_NONE,
    DT_OPCODE_TEXT = 1,
    DT_OPCODE_BINARY = 2,
    DT_OPCODE_CLOSE = 8,
    DT_OPCODE_PING = 9,
} dt_opcode;

void dt_frame_add(dt_buffer *out, dt_opcode opcode, dt_bytes payload);

// For a payload that is written in place: open the frame, append the
// payload, then close it with the mark.
size_t dt_frame_open(dt_buffer *out);
void dt_frame_close(dt_buffer *out, size_t mark, dt_opcode opcode);

static inline size_t dt_frame_payload_size(const dt_buffer *out, size_t mark) {
    return out->size - mark;
}

#endif
