// Checks JSON strictly, locates its values and splits it into parts. It decodes nothing: that is
// left to cJSON, which on its own accepts or truncates much that is wrong, and gives no places.
// Beyond RFC 8259 it allows comments and trailing commas.
#ifndef DT_CODEC_SCAN_H
#define DT_CODEC_SCAN_H

#include "codec/report.h"
#include "core/limits.h"

enum {
    DT_SCAN_DEPTH_MAX = 72,
    DT_NUMBER_CHARS_MAX = 63, // What cJSON reads of a number.
};

// Where a value stands in the text. Spans are in the order of the text, each before its children.
typedef struct dt_span {
    uint32_t start;
    uint32_t end;
    uint32_t key_start; // With the quotes. `key_end` is 0 if it has no key.
    uint32_t key_end;
    uint32_t count; // Itself and all within it.
    // Valid JSON that cJSON would misread: \u0000, half a surrogate pair or a very long number.
    bool is_odd;
    bool key_is_odd;
} dt_span;

typedef struct dt_scan_plan {
    int level;         // The depth of the values to hand out: 0 is the whole, 1 its children.
    int levels_within; // How far below them spans are kept.
    int extra_nesting; // Levels that do not count toward the limit, or are already used up.
    bool is_bulk;      // Its bytes are not limited, since they are read in steps.
    bool is_batch;     // Its size has a limit of its own.
} dt_scan_plan;

#define DT_SCAN_WHOLE ((dt_scan_plan){.levels_within = DT_SCAN_DEPTH_MAX})

typedef enum dt_expectation {
    DT_EXPECT_VALUE,
    DT_EXPECT_ITEM,
    DT_EXPECT_KEY,
    DT_EXPECT_COLON,
    DT_EXPECT_COMMA,
    DT_EXPECT_END,
} dt_expectation;

typedef enum dt_scanned {
    DT_SCANNED_VALUE, // `spans` holds it, until the next begins.
    DT_SCANNED_PAUSE,
    DT_SCANNED_END,
    DT_SCANNED_FAULT, // There is a finding, or else `spans` has failed.
} dt_scanned;

typedef struct dt_scanner {
    const dt_limits *limits; // The owner sets these two, and frees `spans`.
    dt_findings *findings;
    dt_buffer spans;
    dt_bytes text;
    dt_scan_plan plan;
    size_t at;
    size_t root; // Where the outermost value starts; SIZE_MAX if the text is blank.
    size_t values_max;
    dt_span next; // The key of the value to come.
    dt_expectation expect;
    int depth;
    bool after_comma;
    bool is_plain; // cJSON can take the last value's text as it stands.
    char closers[DT_SCAN_DEPTH_MAX];
    uint32_t open_spans[DT_SCAN_DEPTH_MAX];
} dt_scanner;

// Scans `text` from `start` to its end, which must be one value or blank.
void dt_scan_start(dt_scanner *scanner, dt_bytes text, size_t start, dt_scan_plan plan);
// Goes on until a value is whole, or for about `budget` bytes.
dt_scanned dt_scan_next(dt_scanner *scanner, size_t budget);
// Goes on to the end. False after a fault.
bool dt_scan_all(dt_scanner *scanner);

static inline const dt_span *dt_scan_spans(const dt_scanner *scanner) {
    return (const dt_span *)(const void *)scanner->spans.data;
}

static inline dt_bytes dt_span_text(dt_bytes text, const dt_span *span) {
    return (dt_bytes){text.data + span->start, span->end - span->start};
}

// The length of the JSON number that `text` starts with, or 0.
size_t dt_number_length(dt_bytes text);
// Appends a value that has been scanned, less its comments and trailing commas.
void dt_scan_strip(dt_buffer *out, dt_bytes value);

// These report a fault at `at`, and return false.
__attribute__((format(printf, 3, 4))) bool dt_scan_fail(dt_scanner *scanner, dt_finding_code code,
                                                        const char *format, ...);
#define DT_SYNTAX_FAULT(scanner, ...) dt_scan_fail(scanner, DT_FINDING_SYNTAX, __VA_ARGS__)
// Says what is wrong with what stands there, where the scanner expected something else.
bool dt_scan_unexpected(dt_scanner *scanner);
extern const char dt_not_utf8_message[];

#endif
