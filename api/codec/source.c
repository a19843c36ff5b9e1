#include "codec/source.h"

#include "api/decode.h"
#include "api/json.h"
#include "api/text.h"

static void skip(dt_bytes *text, size_t size) {
    text->data += size;
    text->size -= size;
}

int dt_hex_value(dt_bytes text, size_t count) {
    if (text.size < count) {
        return -1;
    }
    int value = 0;
    for (size_t i = 0; i < count; i++) {
        int digit = (unsigned char)text.data[i];
        int letter = digit | 0x20;
        if (digit >= '0' && digit <= '9') {
            value = value * 16 + digit - '0';
        } else if (letter >= 'a' && letter <= 'f') {
            value = value * 16 + letter - 'a' + 10;
        } else {
            return -1;
        }
    }
    return value;
}

static bool take_percent(dt_buffer *out, dt_bytes *rest, bool plus_is_space) {
    char byte = rest->data[0];
    if (byte != '%') {
        dt_buffer_add_char(out, (char)(byte == '+' && plus_is_space ? ' ' : byte));
        skip(rest, 1);
        return true;
    }
    int value = dt_hex_value((dt_bytes){rest->data + 1, rest->size - 1}, 2);
    if (value >= 0) {
        dt_buffer_add_char(out, (char)value);
        skip(rest, 3);
    }
    return value >= 0;
}

bool dt_percent_decode(dt_buffer *out, dt_bytes text, bool plus_is_space) {
    while (text.size) {
        if (!take_percent(out, &text, plus_is_space)) {
            return false;
        }
    }
    return true;
}

bool dt_is_id(dt_bytes text) {
    if (!text.size || text.size > DT_ID_BYTES_MAX) {
        return false;
    }
    while (text.size) {
        unsigned char byte = (unsigned char)text.data[0];
        if (byte >= ' ' && byte < 0x7f) {
            skip(&text, 1);
            continue;
        }
        size_t size = byte < 0x80 ? 0 : dt_utf8_sequence(text);
        // U+0080 to U+009F are control characters too.
        if (!size || (byte == 0xc2 && (unsigned char)text.data[1] < 0xa0)) {
            return false;
        }
        skip(&text, size);
    }
    return true;
}

static bool take_unit(dt_source *source, uint32_t *unit) {
    if (source->rest.size < 2) {
        return false;
    }
    const unsigned char *at = (const unsigned char *)source->rest.data;
    int high = source->encoding == DT_ENCODING_UTF16_LITTLE;
    *unit = (uint32_t)at[high] << 8 | at[!high];
    skip(&source->rest, 2);
    return true;
}

static void add_code_point(dt_buffer *out, uint32_t code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    dt_buffer_add_char(out, (char)(leads[extra] | code >> (6 * extra)));
    while (extra--) {
        dt_buffer_add_char(out, (char)(0x80 | ((code >> (6 * extra)) & 0x3f)));
    }
}

static bool take_utf16(dt_source *source) {
    uint32_t code;
    if (!take_unit(source, &code)) {
        return false;
    }
    if (code >= 0xd800 && code < 0xe000) {
        uint32_t low;
        if (code >= 0xdc00 || !take_unit(source, &low) || low < 0xdc00 || low >= 0xe000) {
            return false;
        }
        code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
    }
    add_code_point(&source->decoded, code);
    return true;
}

// JSON starts with an ASCII character, so its first two bytes tell UTF-16 even without a mark.
static dt_encoding take_encoding(dt_bytes *input) {
    if (input->size < 2 || dt_text_skip(input, DT_LITERAL("\xef\xbb\xbf"))) {
        return DT_ENCODING_UTF8;
    }
    char first = input->data[0];
    char second = input->data[1];
    if (dt_text_skip(input, DT_LITERAL("\xff\xfe")) || (first && !second)) {
        return DT_ENCODING_UTF16_LITTLE;
    }
    if (dt_text_skip(input, DT_LITERAL("\xfe\xff")) || (!first && second)) {
        return DT_ENCODING_UTF16_BIG;
    }
    bool is_percent = first == '%' || (first == '+' && (second == '%' || second == '+'));
    return is_percent ? DT_ENCODING_PERCENT : DT_ENCODING_UTF8;
}

void dt_source_start(dt_source *source, dt_bytes input) {
    dt_buffer_clear(&source->decoded);
    source->encoding = take_encoding(&input);
    source->text = source->rest = input;
    if (source->encoding != DT_ENCODING_UTF8) {
        dt_buffer_reserve(&source->decoded, input.size);
    }
}

dt_progress dt_source_step(dt_source *source, size_t budget, dt_findings *findings) {
    if (source->encoding == DT_ENCODING_UTF8) {
        return DT_DONE;
    }
    bool is_percent = source->encoding == DT_ENCODING_PERCENT;
    size_t pause = source->rest.size > budget ? source->rest.size - budget : 0;
    bool sound = true;
    while (sound && source->rest.size > pause) {
        sound =
            is_percent ? take_percent(&source->decoded, &source->rest, true) : take_utf16(source);
    }
    source->text = dt_buffer_bytes(&source->decoded);
    if (!sound) {
        dt_findings_add(findings, DT_FINDING_SYNTAX, source->text.size, (dt_bytes){0},
                        is_percent ? "The body is percent-encoded, but this % is not followed by "
                                     "two hexadecimal digits. Send plain JSON."
                                   : "The text is UTF-16, but is cut off or damaged here. Save it "
                                     "again as UTF-8.");
    }
    return sound && source->rest.size ? DT_MORE : DT_DONE;
}
