// Writes JSON into a buffer. Commas follow from the last byte written, so there is no state.
#ifndef DT_API_JSON_H
#define DT_API_JSON_H

#include "core/views.h"

#include <endian.h>

// Starts a member or an element: adds a comma unless its object or array has just opened.
static inline void dt_json_next(dt_buffer *out) {
    if (out->size && out->data[out->size - 1] != '{' && out->data[out->size - 1] != '[') {
        dt_buffer_add_char(out, ',');
    }
}

DT_ALWAYS_INLINE void dt_json_member(dt_buffer *out, dt_bytes quoted_key) {
    dt_json_next(out);
    dt_buffer_add_bytes(out, quoted_key);
}

// Adds JSON that is known at compile time.
#define DT_JSON_RAW(out, json) dt_buffer_add_bytes(out, DT_LITERAL(json))
// Starts a member and yields `out`, as in dt_json_integer(DT_KEY(out, "now"), now).
#define DT_KEY(out, key) (dt_json_member(out, DT_LITERAL("\"" key "\":")), (out))

// Starts an object that is an element of an array.
static inline void dt_json_open(dt_buffer *out) {
    dt_json_next(out);
    dt_buffer_add_char(out, '{');
}

// Like DT_KEY, for a key that is chosen at run time and needs no escaping.
static inline dt_buffer *dt_json_key(dt_buffer *out, const char *key) {
    dt_json_next(out);
    dt_bytes name = dt_string(key);
    char *at = dt_buffer_reserve(out, name.size + 3);
    if (at) {
        *at++ = '"';
        dt_bytes_place(&at, name);
        dt_bytes_place(&at, DT_LITERAL("\":"));
        out->size += name.size + 3;
    }
    return out;
}

// How many bytes at the start stand for themselves in a JSON string, and are ASCII.
DT_ALWAYS_INLINE size_t dt_json_plain_length(dt_bytes text) {
    const uint64_t ones = UINT64_MAX / 0xff;
    size_t at = 0;
    for (uint64_t word; text.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        word = le64toh(word);
        // A borrow can set the top bit of a plain byte too, but only after one that is not.
        uint64_t others = (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                           ((word ^ ones * '\\') - ones)) &
                          ones * 0x80;
        if (others) {
            return at + (size_t)__builtin_ctzll(others) / 8;
        }
    }
    const signed char *bytes = (const signed char *)text.data;
    while (at < text.size && bytes[at] >= ' ' && bytes[at] != '"' && bytes[at] != '\\') {
        at++;
    }
    return at;
}

// Escapes the text; a byte that is not part of valid UTF-8 becomes U+FFFD.
void dt_json_text(dt_buffer *out, dt_bytes text);
void dt_json_name(dt_buffer *out, const dt_names *names, int64_t value);
void dt_json_integer(dt_buffer *out, int64_t value);
// The shortest of 15 to 17 digits that reads back the same; 0 if it is not finite.
void dt_json_number(dt_buffer *out, double value);
void dt_json_bool(dt_buffer *out, bool value);
void dt_json_vector(dt_buffer *out, dt_vector value);
void dt_json_ids(dt_buffer *out, dt_bytes list);
void dt_json_stamp(dt_buffer *out, dt_stamp stamp, char mark);

static inline void dt_json_cursor(dt_buffer *out, dt_stamp cursor) {
    dt_json_stamp(out, cursor, DT_CURSOR_MARK);
}

// Whole members, which are left out if they are empty or zero.
static inline void dt_json_text_if_any(dt_buffer *out, const char *key, dt_bytes text) {
    if (text.size) {
        dt_json_text(dt_json_key(out, key), text);
    }
}

static inline void dt_json_raw_if_any(dt_buffer *out, const char *key, dt_bytes value) {
    if (value.size) {
        dt_buffer_add_bytes(dt_json_key(out, key), value);
    }
}

static inline void dt_json_integer_if_any(dt_buffer *out, const char *key, int64_t value) {
    if (value) {
        dt_json_integer(dt_json_key(out, key), value);
    }
}

static inline void dt_json_name_if_any(dt_buffer *out, const char *key, const dt_names *names,
                                       int64_t value) {
    if (value) {
        dt_json_name(dt_json_key(out, key), names, value);
    }
}

// The length of the valid UTF-8 sequence that `text` starts with, or 0.
size_t dt_utf8_sequence(dt_bytes text);

#endif
