#include "api/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ESCAPE_BYTES_MAX = 6, INTEGER_BYTES_MAX = 20 };

size_t dt_utf8_sequence(dt_bytes text) {
    const unsigned char *at = (const unsigned char *)text.data;
    if (!text.size || at[0] < 0x80) {
        return text.size ? 1 : 0;
    }
    size_t size = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc2 || at[0] > 0xf4 || text.size < size) {
        return 0;
    }
    // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
    unsigned low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf) {
        if (at[i] < low || at[i] > high) {
            return 0;
        }
    }
    return size;
}

static char *write_escape(char *out, unsigned char byte) {
    *out++ = '\\';
    if (byte == '"' || byte == '\\' || byte == '\n') {
        *out++ = (char)(byte == '\n' ? 'n' : byte);
        return out;
    }
    static const char digits[] = "0123456789abcdef";
    unsigned code = byte < 0x80 ? byte : 0xfffd;
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *out++ = digits[(code >> shift) & 15];
    }
    return out;
}

DT_APART static char *write_escaped(char *at, dt_bytes text) {
    for (size_t i = 0, size; i < text.size; i += size ? size : 1) {
        dt_bytes rest = {text.data + i, text.size - i};
        unsigned char byte = (unsigned char)rest.data[0];
        size = byte < 0x80 ? dt_json_plain_length(rest) : dt_utf8_sequence(rest);
        if (size) {
            dt_bytes_place(&at, (dt_bytes){rest.data, size});
        } else {
            at = write_escape(at, byte);
        }
    }
    return at;
}

void dt_json_text(dt_buffer *out, dt_bytes text) {
    char *start = dt_buffer_reserve(out, text.size * ESCAPE_BYTES_MAX + 2);
    if (!start) {
        return;
    }
    char *at = start;
    *at++ = '"';
    if (dt_json_plain_length(text) == text.size) {
        dt_bytes_place(&at, text);
    } else {
        at = write_escaped(at, text);
    }
    *at++ = '"';
    out->size += (size_t)(at - start);
}

// An enum's wire name needs no escaping.
void dt_json_name(dt_buffer *out, const dt_names *names, int64_t value) {
    dt_bytes word = dt_string(dt_name(names, value));
    char *at = dt_buffer_reserve(out, word.size + 2);
    if (at) {
        *at++ = '"';
        dt_bytes_place(&at, word);
        *at = '"';
        out->size += word.size + 2;
    }
}

void dt_json_integer(dt_buffer *out, int64_t value) {
    char *at = dt_buffer_reserve(out, INTEGER_BYTES_MAX);
    if (!at) {
        return;
    }
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    size_t size = value < 0 ? 2 : 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10) {
        size++;
    }
    at[0] = '-';
    out->size += size;
    do {
        at[--size] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
}

// Most of a level's numbers have few decimals. The division rounds as reading the text would.
static bool write_short_decimal(dt_buffer *out, double value) {
    enum { DECIMALS = 4, SCALE = 10000, LIMIT = 1000000000 };
    double scaled = round(fabs(value) * SCALE);
    if (fabs(value) >= LIMIT || scaled / SCALE != fabs(value)) {
        return false;
    }
    char fraction[1 + DECIMALS] = ".";
    size_t size = 1;
    for (int64_t rest = (int64_t)scaled % SCALE; rest; rest = rest * 10 % SCALE) {
        fraction[size++] = (char)('0' + rest * 10 / SCALE);
    }
    dt_buffer_add(out, "-", value < 0);
    dt_json_integer(out, (int64_t)scaled / SCALE);
    dt_buffer_add(out, fraction, size);
    return true;
}

void dt_json_number(dt_buffer *out, double value) {
    if (!isfinite(value) || (fabs(value) < 1e15 && value == (double)(int64_t)value)) {
        dt_json_integer(out, isfinite(value) ? (int64_t)value : 0);
        return;
    }
    if (write_short_decimal(out, value)) {
        return;
    }
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            break;
        }
    }
    dt_buffer_add_bytes(out, dt_string(text));
}

void dt_json_bool(dt_buffer *out, bool value) {
    dt_buffer_add_bytes(out, value ? DT_LITERAL("true") : DT_LITERAL("false"));
}

void dt_json_vector(dt_buffer *out, dt_vector value) {
    DT_JSON_RAW(out, "{");
    dt_json_number(DT_KEY(out, "x"), value.x);
    dt_json_number(DT_KEY(out, "y"), value.y);
    dt_json_number(DT_KEY(out, "z"), value.z);
    DT_JSON_RAW(out, "}");
}

void dt_json_ids(dt_buffer *out, dt_bytes list) {
    DT_JSON_RAW(out, "[");
    DT_EACH_ITEM (id, list) {
        dt_json_next(out);
        dt_json_text(out, id);
    }
    DT_JSON_RAW(out, "]");
}

void dt_json_stamp(dt_buffer *out, dt_stamp stamp, char mark) {
    char *at = dt_buffer_reserve(out, DT_STAMP_BYTES_MAX + 2);
    if (at) {
        size_t size = dt_stamp_write(at + 1, stamp, mark);
        at[0] = at[size + 1] = '"';
        out->size += size + 2;
    }
}
