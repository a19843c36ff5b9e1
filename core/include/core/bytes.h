// Borrowed bytes and growable buffers.
#ifndef DT_CORE_BYTES_H
#define DT_CORE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define DT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define DT_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
// For a helper whose constant arguments fold most of it away.
#define DT_ALWAYS_INLINE static inline __attribute__((always_inline))
// For a hot function that is made of small calls: all of them are inlined.
#define DT_FLAT __attribute__((flatten))
// For what such a function seldom needs.
#define DT_APART __attribute__((noinline))

// A borrowed run of bytes, not terminated. Size 0 means "none".
typedef struct dt_bytes {
    const char *data;
    size_t size;
} dt_bytes;

#define DT_LITERAL(text) ((dt_bytes){"" text, sizeof(text) - 1})
// The arguments of printf's "%.*s".
#define DT_PRINT(bytes) (int)(bytes).size, (bytes).data ? (bytes).data : ""

static inline dt_bytes dt_string(const char *text) {
    return (dt_bytes){text, text ? strlen(text) : 0};
}

static inline bool dt_bytes_equal(dt_bytes a, dt_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

int dt_bytes_compare(dt_bytes a, dt_bytes b);

// Copies `source` to `*space`, moves `*space` past it and returns the copy.
static inline dt_bytes dt_bytes_place(char **space, dt_bytes source) {
    dt_bytes copy = {*space, source.size};
    if (source.size) {
        memcpy(*space, source.data, source.size);
        *space += source.size;
    }
    return copy;
}

// For tables and fingerprints, not for secrets. Stored receipts depend on its exact values.
uint64_t dt_hash(dt_bytes bytes, uint64_t seed);

// Zero is an empty buffer. A failed allocation sets `failed`, which stays set until the buffer is
// cleared, so a writer checks once at the end.
typedef struct dt_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} dt_buffer;

char *dt_buffer_grow(dt_buffer *buffer, size_t extra);
void dt_buffer_free(dt_buffer *buffer);

// Room for `extra` bytes after the content, or NULL. The caller adds what it used to `size`.
DT_ALWAYS_INLINE char *dt_buffer_reserve(dt_buffer *buffer, size_t extra) {
    // One comparison serves, since an `extra` of 0 wraps round and takes the slow way.
    if (extra - 1 < buffer->capacity - buffer->size) {
        return buffer->data + buffer->size;
    }
    return dt_buffer_grow(buffer, extra);
}

DT_ALWAYS_INLINE void dt_buffer_add(dt_buffer *buffer, const void *data, size_t size) {
    char *space = size ? dt_buffer_reserve(buffer, size) : NULL;
    if (space) {
        memcpy(space, data, size);
        buffer->size += size;
    }
}

DT_ALWAYS_INLINE void dt_buffer_add_bytes(dt_buffer *buffer, dt_bytes bytes) {
    dt_buffer_add(buffer, bytes.data, bytes.size);
}

DT_ALWAYS_INLINE void dt_buffer_add_char(dt_buffer *buffer, char byte) {
    dt_buffer_add(buffer, &byte, 1);
}

static inline void dt_buffer_clear(dt_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

// None once it has failed: what it holds then has holes, and must not be read as if it were whole.
static inline dt_bytes dt_buffer_bytes(const dt_buffer *buffer) {
    return (dt_bytes){buffer->data, buffer->failed ? 0 : buffer->size};
}

// How far a piece of work has come that is done a little at a time, to keep the loop responsive.
typedef enum dt_progress { DT_DONE, DT_MORE } dt_progress;

#endif
