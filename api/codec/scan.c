#include "codec/scan.h"

#include "api/json.h"
#include "codec/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

// These keep each step short. No field takes a value that comes near them.
enum {
    TOKEN_BYTES_MAX = 1 << 20,
    PART_BYTES_MIN = 2 << 20,
    PART_VALUES_MIN = 36 * 1024, // The densest raw field has 32,768.
    EXPORT_GROWTH = 4,           // An exported object may be longer than the body that spawned it.
};

void dt_scan_start(dt_scanner *scanner, dt_bytes text, size_t start, dt_scan_plan plan) {
    const dt_limits *limits = scanner->limits;
    dt_buffer_clear(&scanner->spans);
    scanner->text = text;
    scanner->plan = plan;
    scanner->at = start;
    scanner->root = SIZE_MAX;
    scanner->values_max = plan.is_batch ? PART_VALUES_MIN + (size_t)limits->batch_ops
                                        : (size_t)MAX(PART_VALUES_MIN, limits->body_bytes / 2);
    scanner->next = (dt_span){0};
    scanner->expect = DT_EXPECT_VALUE;
    scanner->depth = 0;
    scanner->after_comma = false;
}

DT_APART bool dt_scan_fail(dt_scanner *scanner, dt_finding_code code, const char *format, ...) {
    char message[DT_FINDING_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dt_findings_add(scanner->findings, code, scanner->at, (dt_bytes){0}, message);
    return false;
}

// About the value that is being handed out, from its start.
DT_APART static bool fail_too_large(dt_scanner *scanner, size_t limit, const char *unit) {
    scanner->at = dt_scan_spans(scanner)->start;
    if (scanner->plan.is_batch) {
        return dt_scan_fail(
            scanner, DT_FINDING_TOO_LARGE,
            "The batch has more than the %lld operations that --max-batch-ops allows.",
            (long long)scanner->limits->batch_ops);
    }
    return dt_scan_fail(scanner, DT_FINDING_TOO_LARGE,
                        "What starts here is over the limit of %zu %s for one piece of JSON. "
                        "Make it smaller.",
                        limit, unit);
}

// The text from `at`, as far as one token may reach.
static dt_bytes token_room(const dt_scanner *scanner) {
    size_t size = scanner->text.size - scanner->at;
    return (dt_bytes){scanner->text.data + scanner->at, MIN(size, TOKEN_BYTES_MAX)};
}

DT_APART static bool fail_unended(dt_scanner *scanner, const char *message) {
    if (scanner->text.size - scanner->at > TOKEN_BYTES_MAX) {
        return dt_scan_fail(scanner, DT_FINDING_TOO_LARGE,
                            "This text or comment is over the limit of 1 MiB. Make it shorter.");
    }
    return DT_SYNTAX_FAULT(scanner, "%s", message);
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

// The length of the comment that `text` starts with, or 0 if it is not closed.
static size_t comment_length(dt_bytes text) {
    if (text.data[1] == '*') {
        const char *close = memmem(text.data + 2, text.size - 2, "*/", 2);
        return close ? (size_t)(close - text.data) + 2 : 0;
    }
    size_t size = 2;
    while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r') {
        size++;
    }
    return size;
}

DT_APART static bool scan_comment(dt_scanner *scanner) {
    dt_bytes room = token_room(scanner);
    if (room.size < 2 || (room.data[1] != '/' && room.data[1] != '*')) {
        return dt_scan_unexpected(scanner);
    }
    size_t size = comment_length(room);
    if (!size || size == TOKEN_BYTES_MAX) {
        return fail_unended(scanner, "This comment is never closed. End it with */.");
    }
    scanner->at += size;
    scanner->is_plain = false;
    return true;
}

static int escaped_unit(dt_bytes text, size_t at) {
    if (at + 2 > text.size || text.data[at] != '\\' || text.data[at + 1] != 'u') {
        return -1;
    }
    return dt_hex_value((dt_bytes){text.data + at + 2, text.size - at - 2}, 4);
}

// The length of the escape at `at`, or 0 if it is malformed.
DT_APART static size_t escape_length(dt_bytes text, size_t at, bool *is_odd) {
    enum { UNIT_CHARS = 6, PAIR_CHARS = 12 };
    if (at + 1 < text.size && text.data[at + 1] && strchr("\"\\/bfnrt", text.data[at + 1])) {
        return 2;
    }
    int unit = escaped_unit(text, at);
    if (unit < 0) {
        return 0;
    }
    if ((unit & 0xfc00) == 0xd800 && (escaped_unit(text, at + UNIT_CHARS) & 0xfc00) == 0xdc00) {
        return PAIR_CHARS;
    }
    *is_odd |= unit == 0 || (unit & 0xf800) == 0xd800;
    return UNIT_CHARS;
}

DT_APART static bool fail_in_string(dt_scanner *scanner, size_t at) {
    scanner->at = at;
    unsigned char byte = (unsigned char)scanner->text.data[at];
    if (byte == '\\') {
        return DT_SYNTAX_FAULT(
            scanner, "This backslash starts no valid escape. Write \\\\ for a backslash, and four "
                     "hexadecimal digits after \\u.");
    }
    if (byte == '\n' || byte == '\r') {
        return DT_SYNTAX_FAULT(
            scanner, "The line ends inside a text. Close it with \", or write \\n for a new line.");
    }
    return DT_SYNTAX_FAULT(
        scanner, "%s",
        byte < ' ' ? "A text holds a raw control character. Remove it, or escape it as in "
                     "\\t or \\u0001."
                   : dt_not_utf8_message);
}

static bool scan_string(dt_scanner *scanner, bool *is_odd) {
    dt_bytes room = token_room(scanner);
    for (size_t at = 1;
         at < room.size &&
         (at += dt_json_plain_length((dt_bytes){room.data + at, room.size - at})) < room.size;) {
        unsigned char byte = (unsigned char)room.data[at];
        if (byte == '"') {
            scanner->at += at + 1;
            return true;
        }
        dt_bytes rest = {room.data + at, scanner->text.size - scanner->at - at};
        size_t size = byte == '\\' ? escape_length(rest, 0, is_odd) : dt_utf8_sequence(rest);
        if (!size || byte < ' ') {
            return fail_in_string(scanner, scanner->at + at);
        }
        at += size;
    }
    return fail_unended(scanner, "This text is never closed. End it with \".");
}

static size_t skip_digits(dt_bytes text, size_t at) {
    while (at < text.size && text.data[at] >= '0' && text.data[at] <= '9') {
        at++;
    }
    return at;
}

size_t dt_number_length(dt_bytes text) {
    size_t first = text.size && text.data[0] == '-';
    size_t at = skip_digits(text, first);
    if (at == first || (text.data[first] == '0' && at > first + 1)) {
        return 0;
    }
    if (at < text.size && text.data[at] == '.') {
        first = at + 1;
        at = skip_digits(text, first);
    }
    if (at > first && at < text.size && (text.data[at] | 0x20) == 'e') {
        first = at + 1;
        first += first < text.size && (text.data[first] == '+' || text.data[first] == '-');
        at = skip_digits(text, first);
    }
    return at > first ? at : 0;
}

static size_t word_length(dt_bytes text) {
    dt_bytes word = text.data[0] == 't'   ? DT_LITERAL("true")
                    : text.data[0] == 'f' ? DT_LITERAL("false")
                                          : DT_LITERAL("null");
    return text.size >= word.size && memcmp(text.data, word.data, word.size) == 0 ? word.size : 0;
}

static bool scan_bare_value(dt_scanner *scanner, bool *is_odd) {
    dt_bytes room = token_room(scanner);
    size_t size = room.data[0] > '9' ? word_length(room) : dt_number_length(room);
    char after = (char)(size < room.size ? room.data[size] : ' ');
    if (!size || !(after == ',' || after == '}' || after == ']' || after == '/' || after == '"' ||
                   is_space(after))) {
        return dt_scan_unexpected(scanner);
    }
    *is_odd = size > DT_NUMBER_CHARS_MAX;
    scanner->at += size;
    return true;
}

static bool is_kept(const dt_scanner *scanner) {
    int within = scanner->depth - scanner->plan.level;
    return within >= 0 && within <= scanner->plan.levels_within;
}

DT_ALWAYS_INLINE bool keep(dt_scanner *scanner, dt_span span) {
    if (scanner->depth == scanner->plan.level) {
        scanner->spans.size = 0;
        scanner->is_plain = true;
    }
    if (!is_kept(scanner)) {
        scanner->is_plain = false;
        return true;
    }
    if (scanner->spans.size == scanner->values_max * sizeof span) {
        return fail_too_large(scanner, scanner->values_max, "values");
    }
    scanner->is_plain &= !span.is_odd && !span.key_is_odd;
    dt_span *kept = (void *)dt_buffer_reserve(&scanner->spans, sizeof span);
    if (kept) {
        *kept = span;
        scanner->spans.size += sizeof span;
    }
    return !scanner->spans.failed;
}

static bool open_container(dt_scanner *scanner, dt_span span, char opener) {
    if (scanner->depth >= scanner->limits->nesting + scanner->plan.extra_nesting ||
        scanner->depth == DT_SCAN_DEPTH_MAX) {
        return DT_SYNTAX_FAULT(
            scanner,
            "The JSON nests deeper than the %lld levels that --max-nesting allows. Flatten it.",
            (long long)scanner->limits->nesting);
    }
    if (!keep(scanner, span)) {
        return false;
    }
    scanner->open_spans[scanner->depth] = (uint32_t)(scanner->spans.size / sizeof span) - 1;
    scanner->closers[scanner->depth++] = opener == '{' ? '}' : ']';
    scanner->expect = opener == '{' ? DT_EXPECT_KEY : DT_EXPECT_ITEM;
    scanner->at++;
    return true;
}

static void end_value(dt_scanner *scanner) {
    scanner->expect = scanner->depth ? DT_EXPECT_COMMA : DT_EXPECT_END;
    scanner->next = (dt_span){0};
}

static void close_container(dt_scanner *scanner) {
    scanner->is_plain &= !scanner->after_comma;
    scanner->after_comma = false;
    scanner->at++;
    scanner->depth--;
    if (is_kept(scanner)) {
        uint32_t index = scanner->open_spans[scanner->depth];
        dt_span *span = (dt_span *)(void *)scanner->spans.data + index;
        span->end = (uint32_t)scanner->at;
        span->count = (uint32_t)(scanner->spans.size / sizeof *span) - index;
    }
    end_value(scanner);
}

// Spans are built and stored member by member, since copying one just written stalls the processor.
static bool scan_value(dt_scanner *scanner, char first) {
    dt_span span = {.start = (uint32_t)scanner->at,
                    .key_start = scanner->next.key_start,
                    .key_end = scanner->next.key_end,
                    .count = 1,
                    .key_is_odd = scanner->next.key_is_odd};
    scanner->after_comma = false;
    if (!scanner->depth) {
        scanner->root = scanner->at;
    }
    if (first == '{' || first == '[') {
        scanner->next = (dt_span){0};
        return open_container(scanner, span, first);
    }
    bool is_odd = false;
    if (!(first == '"' ? scan_string(scanner, &is_odd) : scan_bare_value(scanner, &is_odd))) {
        return false;
    }
    span.is_odd = is_odd;
    span.end = (uint32_t)scanner->at;
    end_value(scanner);
    return keep(scanner, span);
}

static bool scan_key(dt_scanner *scanner) {
    scanner->next.key_start = (uint32_t)scanner->at;
    bool sound = scan_string(scanner, &scanner->next.key_is_odd);
    scanner->next.key_end = (uint32_t)scanner->at;
    // As a rule the colon follows at once, which saves a turn of the loop.
    bool has_colon =
        sound && scanner->at < scanner->text.size && scanner->text.data[scanner->at] == ':';
    scanner->expect = has_colon ? DT_EXPECT_VALUE : DT_EXPECT_COLON;
    scanner->at += has_colon;
    return sound;
}

static bool scan_token(dt_scanner *scanner, char first) {
    dt_expectation expect = scanner->expect;
    if (expect == DT_EXPECT_VALUE || (expect == DT_EXPECT_ITEM && first != ']')) {
        return scan_value(scanner, first);
    }
    if (expect == DT_EXPECT_KEY && first == '"') {
        return scan_key(scanner);
    }
    if (expect == DT_EXPECT_COLON && first == ':') {
        scanner->expect = DT_EXPECT_VALUE;
        scanner->at++;
        return true;
    }
    if (expect == DT_EXPECT_COLON || expect == DT_EXPECT_END) {
        return dt_scan_unexpected(scanner);
    }
    char closer = scanner->closers[scanner->depth - 1];
    if (expect == DT_EXPECT_COMMA && first == ',') {
        scanner->expect = closer == '}' ? DT_EXPECT_KEY : DT_EXPECT_ITEM;
        scanner->after_comma = true;
        scanner->at++;
        return true;
    }
    if (first != closer) {
        return dt_scan_unexpected(scanner);
    }
    close_container(scanner);
    return true;
}

static bool fits(dt_scanner *scanner) {
    const dt_span *span = dt_scan_spans(scanner);
    size_t bytes_max = (size_t)MAX(PART_BYTES_MIN, EXPORT_GROWTH * scanner->limits->body_bytes);
    return span->end - span->start <= bytes_max || !scanner->plan.levels_within ||
           scanner->plan.is_bulk || scanner->plan.is_batch ||
           fail_too_large(scanner, bytes_max, "bytes");
}

DT_FLAT dt_scanned dt_scan_next(dt_scanner *scanner, size_t budget) {
    size_t size = scanner->text.size;
    size_t pause = budget < size - scanner->at ? scanner->at + budget : size;
    while (scanner->at < pause) {
        char first = scanner->text.data[scanner->at];
        if (is_space(first)) {
            scanner->at++;
        } else if (!(first == '/' ? scan_comment(scanner) : scan_token(scanner, first))) {
            return DT_SCANNED_FAULT;
        } else if (scanner->expect >= DT_EXPECT_COMMA && scanner->depth == scanner->plan.level &&
                   first != '/') {
            return fits(scanner) ? DT_SCANNED_VALUE : DT_SCANNED_FAULT;
        }
    }
    if (scanner->at < size) {
        return DT_SCANNED_PAUSE;
    }
    if (scanner->expect == DT_EXPECT_END || scanner->root == SIZE_MAX) {
        return DT_SCANNED_END;
    }
    dt_scan_unexpected(scanner);
    return DT_SCANNED_FAULT;
}

bool dt_scan_all(dt_scanner *scanner) {
    dt_scanned scanned;
    do {
        scanned = dt_scan_next(scanner, SIZE_MAX);
    } while (scanned == DT_SCANNED_VALUE);
    return scanned == DT_SCANNED_END;
}

// Removes the comma that `out` ends with, if it has one after `floor`, white space aside.
static void drop_comma(dt_buffer *out, size_t floor) {
    size_t end = out->size;
    while (end > floor && is_space(out->data[end - 1])) {
        end--;
    }
    if (end > floor && out->data[end - 1] == ',') {
        memmove(out->data + end - 1, out->data + end, out->size - end);
        out->size--;
    }
}

void dt_scan_strip(dt_buffer *out, dt_bytes value) {
    size_t floor = out->size;
    for (size_t at = 0; at < value.size;) {
        char first = value.data[at];
        size_t end = at + 1;
        if (first == '/') {
            at += comment_length((dt_bytes){value.data + at, value.size - at});
            continue;
        }
        if (first == '"') {
            while (value.data[end] != '"') {
                end += value.data[end] == '\\' ? 2 : 1;
            }
            end++;
        } else if (first == '}' || first == ']') {
            drop_comma(out, floor);
        }
        dt_buffer_add(out, value.data + at, end - at);
        at = end;
    }
}
