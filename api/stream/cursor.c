// Cursors that may name a view: `0123456789ab~term.seq`.
#include "api/json.h"
#include "stream/messages.h"

enum { NAME_DIGITS = DT_VIEW_NAME_BITS / 4, NAME_MARK = '~' };

static const char digits[16] = {'0', '1', '2', '3', '4', '5', '6', '7',
                                '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};

bool dt_cursor_read(dt_bytes text, dt_stamp *cursor, dt_view_name *name) {
    *name = (dt_view_name){text.size > NAME_DIGITS && text.data[NAME_DIGITS] == NAME_MARK};
    for (size_t i = 0; name->is_given && i < NAME_DIGITS; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits);
        if (!digit) {
            return false;
        }
        name->number = name->number << 4 | (uint64_t)(digit - digits);
    }
    if (name->is_given) {
        text = (dt_bytes){text.data + NAME_DIGITS + 1, text.size - NAME_DIGITS - 1};
    }
    return dt_stamp_read(text, DT_CURSOR_MARK, cursor);
}

static size_t spell(char *text, dt_stamp cursor, dt_view_name name) {
    size_t size = 0;
    if (name.is_given) {
        for (; size < NAME_DIGITS; size++) {
            text[size] = digits[name.number >> 4 * (NAME_DIGITS - 1 - size) & 15];
        }
        text[size++] = NAME_MARK;
    }
    return size + dt_stamp_write(text + size, cursor, DT_CURSOR_MARK);
}

void dt_cursor_write(dt_buffer *out, dt_stamp cursor, dt_view_name name) {
    char *at = dt_buffer_reserve(out, NAME_DIGITS + 1 + DT_STAMP_BYTES_MAX + 2);
    if (at) {
        size_t size = spell(at + 1, cursor, name);
        at[0] = at[size + 1] = '"';
        out->size += size + 2;
    }
}

void dt_cursor_write_prefix(dt_buffer *out, uint64_t term, dt_view_name name) {
    char text[NAME_DIGITS + 1 + DT_STAMP_BYTES_MAX];
    dt_json_text(out, (dt_bytes){text, spell(text, (dt_stamp){term, 0}, name) - 1});
}
