#include "core/bytes.h"

#include <stdlib.h>

int dt_bytes_compare(dt_bytes a, dt_bytes b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static uint64_t fold(uint64_t a, uint64_t b) {
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Spelt out so that the value is the same on any byte order; compilers make it one load.
static uint64_t load_half(const unsigned char *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static uint64_t load_word(const unsigned char *at) {
    return load_half(at) | load_half(at + 4) << 32;
}

uint64_t dt_hash(dt_bytes bytes, uint64_t seed) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    const unsigned char *at = (const unsigned char *)bytes.data;
    size_t left = bytes.size;
    uint64_t state = fold(seed ^ odd, odd + 2 * left);
    for (; left >= 8; at += 8, left -= 8) {
        state = fold(state ^ load_word(at), odd) + seed;
    }
    uint64_t tail = 0;
    if (left >= 4) {
        tail = load_half(at) | load_half(at + left - 4) << 8 * (left - 4);
        left = 0;
    }
    while (left) {
        tail = tail << 8 | at[--left];
    }
    return fold(fold(state ^ tail, odd), 0xd6e8feb86659fd93);
}

DT_APART char *dt_buffer_grow(dt_buffer *buffer, size_t extra) {
    if (buffer->data && !extra) {
        return buffer->data + buffer->size;
    }
    if (buffer->failed || extra > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 256;
    if (capacity < buffer->size + extra) {
        capacity = buffer->size + extra;
    }
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void dt_buffer_free(dt_buffer *buffer) {
    free(buffer->data);
    *buffer = (dt_buffer){0};
}
