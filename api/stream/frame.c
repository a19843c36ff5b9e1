#include "stream/frame.h"

enum {
    FINAL = 0x80,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
    HEADER_BYTES_USUAL = 4,
    HEADER_BYTES_MAX = 10,
};

static size_t write_header(char header[HEADER_BYTES_MAX], dt_opcode opcode, uint64_t size) {
    header[0] = (char)(FINAL | opcode);
    if (size < LENGTH_IN_2_BYTES) {
        header[1] = (char)size;
        return 2;
    }
    size_t header_size = size <= UINT16_MAX ? HEADER_BYTES_USUAL : HEADER_BYTES_MAX;
    header[1] = size <= UINT16_MAX ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    for (size_t i = header_size - 1; i >= 2; i--, size >>= 8) {
        header[i] = (char)(size & 0xff);
    }
    return header_size;
}

void dt_frame_add(dt_buffer *out, dt_opcode opcode, dt_bytes payload) {
    char *start = dt_buffer_reserve(out, HEADER_BYTES_MAX + payload.size);
    if (start) {
        char *at = start + write_header(start, opcode, payload.size);
        dt_bytes_place(&at, payload);
        out->size += (size_t)(at - start);
    }
}

size_t dt_frame_open(dt_buffer *out) {
    static const char blank[HEADER_BYTES_USUAL] = {0};
    dt_buffer_add(out, blank, sizeof blank);
    return out->size;
}

void dt_frame_close(dt_buffer *out, size_t mark, dt_opcode opcode) {
    if (!dt_buffer_reserve(out, HEADER_BYTES_MAX) || out->failed) {
        return;
    }
    size_t size = dt_frame_payload_size(out, mark);
    char header[HEADER_BYTES_MAX];
    size_t header_size = write_header(header, opcode, size);
    char *start = out->data + mark - HEADER_BYTES_USUAL;
    if (header_size != HEADER_BYTES_USUAL) {
        memmove(start + header_size, out->data + mark, size);
    }
    memcpy(start, header, header_size);
    out->size = out->size + header_size - HEADER_BYTES_USUAL;
}
