#include "codec/source.h"

#include "api/decode.h"
#include "api/json.h"
#include "api/text.h"

#include <errno.h>
#include <iconv.h>
#include <openssl/crypto.h>
#include <sys/param.h>

static void skip(dt_bytes *text, size_t size) {
    text->data += size;
    text->size -= size;
}

int dt_hex_value(dt_bytes text, size_t count) {
    int value = 0;
    for (size_t i = 0; i < count && value >= 0; i++) {
        int digit = i < text.size ? OPENSSL_hexchar2int((unsigned char)text.data[i]) : -1;
        value = digit < 0 ? -1 : value * 16 + digit;
    }
    return value;
}

// Decodes about `budget` bytes. False at a malformed escape.
static bool take_percent(dt_buffer *out, dt_bytes *rest, size_t budget, bool plus_is_space) {
    for (; budget && rest->size; budget--) {
        int byte = (unsigned char)rest->data[0];
        int value =
            byte == '%' ? dt_hex_value((dt_bytes){rest->data + 1, rest->size - 1}, 2) : byte;
        if (value < 0) {
            return false;
        }
        dt_buffer_add_char(out, (char)(byte == '+' && plus_is_space ? ' ' : value));
        skip(rest, byte == '%' ? 3 : 1);
    }
    return true;
}

bool dt_percent_decode(dt_buffer *out, dt_bytes text, bool plus_is_space) {
    return take_percent(out, &text, SIZE_MAX, plus_is_space);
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

// Writes about `budget` bytes. False at a unit that is cut off or half a pair. With the byte order
// named, a converter has no state to keep between steps.
static bool take_utf16(dt_source *source, size_t budget) {
    enum { SEQUENCE_BYTES_MAX = 4 };
    size_t room = MIN(budget, 2 * source->rest.size) + SEQUENCE_BYTES_MAX;
    char *out = dt_buffer_reserve(&source->decoded, room);
    iconv_t converter = iconv_open("UTF-8", source->utf16);
    if ((intptr_t)converter == -1) {
        source->decoded.failed = true;
        return true;
    }
    char *in = (char *)source->rest.data;
    bool sound = !out || iconv(converter, &in, &source->rest.size, &out, &room) != (size_t)-1 ||
                 errno == E2BIG;
    iconv_close(converter);
    source->rest.data = in;
    source->decoded.size = out ? (size_t)(out - source->decoded.data) : 0;
    return sound;
}

// JSON starts with an ASCII character, so its first two bytes tell UTF-16 even without a mark.
static void take_encoding(dt_source *source, dt_bytes *input) {
    if (input->size < 2 || dt_text_skip(input, DT_LITERAL("\xef\xbb\xbf"))) {
        return;
    }
    char first = input->data[0];
    char second = input->data[1];
    if (dt_text_skip(input, DT_LITERAL("\xff\xfe")) || (first && !second)) {
        source->utf16 = "UTF-16LE";
    } else if (dt_text_skip(input, DT_LITERAL("\xfe\xff")) || (!first && second)) {
        source->utf16 = "UTF-16BE";
    } else {
        source->is_percent = first == '%' || (first == '+' && (second == '%' || second == '+'));
    }
}

void dt_source_start(dt_source *source, dt_bytes input) {
    dt_buffer_clear(&source->decoded);
    source->utf16 = NULL;
    source->is_percent = false;
    take_encoding(source, &input);
    source->text = source->rest = input;
    if (source->utf16 || source->is_percent) {
        dt_buffer_reserve(&source->decoded, input.size);
    }
}

dt_progress dt_source_step(dt_source *source, size_t budget, dt_findings *findings) {
    bool is_percent = source->is_percent;
    if (!source->utf16 && !is_percent) {
        return DT_DONE;
    }
    bool sound = is_percent ? take_percent(&source->decoded, &source->rest, budget, true)
                            : take_utf16(source, budget);
    source->text = dt_buffer_bytes(&source->decoded);
    if (!sound) {
        dt_findings_add(findings, DT_FINDING_SYNTAX, source->text.size, (dt_bytes){0},
                        is_percent ? "The body is percent-encoded, but this % is not followed by "
                                     "two hexadecimal digits. Send plain JSON."
                                   : "The text is UTF-16, but is cut off or damaged here. Save it "
                                     "again as UTF-8.");
    }
    return sound && source->rest.size && !source->decoded.failed ? DT_MORE : DT_DONE;
}
