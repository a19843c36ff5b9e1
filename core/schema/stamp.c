// Cursors and run ids as text: twelve base-32 characters of term, a mark and a decimal number.
#include "core/views.h"

enum { BITS_PER_CHAR = 5, DIGITS_MAX = 18 };

static const char alphabet[] = "0123456789abcdefghjkmnpqrstvwxyz";

size_t dt_stamp_write(char *out, dt_stamp stamp, char mark) {
    uint64_t term = stamp.term;
    for (int i = DT_TERM_CHARS - 1; i >= 0; i--, term >>= BITS_PER_CHAR) {
        out[i] = alphabet[term & 31];
    }
    out[DT_TERM_CHARS] = mark;
    uint64_t number = (uint64_t)stamp.number & INT64_MAX;
    size_t size = DT_TERM_CHARS + 2;
    for (uint64_t rest = number; rest >= 10; rest /= 10) {
        size++;
    }
    for (size_t i = size - 1; i > DT_TERM_CHARS; i--, number /= 10) {
        out[i] = (char)('0' + number % 10);
    }
    return size;
}

bool dt_stamp_read(dt_bytes text, char mark, dt_stamp *stamp) {
    const size_t first_digit = DT_TERM_CHARS + 1;
    if (text.size <= first_digit || text.size > first_digit + DIGITS_MAX ||
        text.data[DT_TERM_CHARS] != mark ||
        (text.data[first_digit] == '0' && text.size > first_digit + 1)) {
        return false;
    }
    *stamp = (dt_stamp){0};
    for (size_t i = 0; i < DT_TERM_CHARS; i++) {
        const char *found = memchr(alphabet, text.data[i], sizeof alphabet - 1);
        if (!found) {
            return false;
        }
        stamp->term = stamp->term << BITS_PER_CHAR | (uint64_t)(found - alphabet);
    }
    for (size_t i = first_digit; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '9') {
            return false;
        }
        stamp->number = stamp->number * 10 + (text.data[i] - '0');
    }
    return true;
}
