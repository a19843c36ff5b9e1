// Cutting up ASCII text: headers, paths, flags and key files.
#ifndef DT_API_TEXT_H
#define DT_API_TEXT_H

#include "core/bytes.h"

#include <strings.h>

// Returns what comes before the first separator, or all of it, and leaves what comes after.
static inline dt_bytes dt_text_take(dt_bytes *text, char separator) {
    const char *end = text->size ? memchr(text->data, separator, text->size) : NULL;
    if (!end) {
        dt_bytes all = *text;
        *text = (dt_bytes){0};
        return all;
    }
    dt_bytes part = {text->data, (size_t)(end - text->data)};
    *text = (dt_bytes){end + 1, text->size - part.size - 1};
    return part;
}

// Drops the prefix if the text starts with it.
static inline bool dt_text_skip(dt_bytes *text, dt_bytes prefix) {
    if (text->size < prefix.size || !dt_bytes_equal((dt_bytes){text->data, prefix.size}, prefix)) {
        return false;
    }
    *text = (dt_bytes){text->data + prefix.size, text->size - prefix.size};
    return true;
}

static inline bool dt_text_is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline dt_bytes dt_text_trim(dt_bytes text) {
    while (text.size && dt_text_is_blank(text.data[0])) {
        text = (dt_bytes){text.data + 1, text.size - 1};
    }
    while (text.size && dt_text_is_blank(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

static inline bool dt_text_equal_folded(dt_bytes a, dt_bytes b) {
    return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}

// Makes a C string of it. False if it does not fit.
static inline bool dt_text_terminate(dt_bytes text, char *out, size_t capacity) {
    if (text.size >= capacity) {
        return false;
    }
    dt_bytes_place(&out, text);
    *out = '\0';
    return true;
}

#endif
