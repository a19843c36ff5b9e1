// Words for a syntax error: what the writer most likely did, and what to do about it.
#include "codec/scan.h"

#include "api/json.h"
#include "api/text.h"
#include "codec/spelling.h"

#include <ctype.h>

const char dt_not_utf8_message[] =
    "This byte is not UTF-8: the text is probably in a legacy code page such as Windows-1252. "
    "Save or send it as UTF-8.";

static const char shell_advice[] =
    "If this came from a command line, the shell has stripped the quotes (PowerShell before 7.3 "
    "does): escape them, or send a file.";

typedef struct sign {
    const char *start;
    const char *message;
} sign;

static const sign signs[] = {
    {"'", "JSON takes double quotes, not single ones. Write \" here; in cmd.exe, do not wrap the "
          "body in single quotes."},
    {"\xe2\x80\x9c", "This is a curly quote from a word processor. Write a plain \"."},
    {"\xe2\x80\x9d", "This is a curly quote from a word processor. Write a plain \"."},
    {"\xe2\x80\x9e", "This is a curly quote from a word processor. Write a plain \"."},
    {"\xe2\x88\x92", "This is a typographic minus sign. Write a plain -."},
    {"\xc2\xa0", "This is a no-break space. Replace it with a plain space."},
    {"\xe2\x80\x8b", "This is an invisible zero-width space. Delete it."},
    {"\xef\xbb\xbf", "This is an invisible byte order mark, as left by joining files. Delete it."},
    {"\\\"", "This quote has a backslash before it, so the JSON was escaped once too often. Write "
             "a plain \"."},
    {"#", "A comment starts with // or /*, not with #."},
    {"```", "This is a Markdown fence, pasted with the JSON. Delete its line."},
    {"<<<<<<<", "This is a merge conflict marker. Resolve the conflict."},
    {"\x1f\x8b", "The text is compressed with gzip. Send it uncompressed."},
};

static const char *known_sign(dt_bytes rest) {
    for (size_t i = 0; i < DT_COUNT(signs); i++) {
        if (dt_text_skip(&rest, dt_string(signs[i].start))) {
            return signs[i].message;
        }
    }
    if (!rest.data[0]) {
        return "The text holds a zero byte. If it is UTF-32, save it as UTF-8; if it is a C "
               "string, send it without its terminator.";
    }
    return dt_utf8_sequence(rest) ? NULL : dt_not_utf8_message;
}

// The run of characters that the writer meant as one word, or else one character.
static dt_bytes word_at(dt_bytes rest) {
    rest = dt_excerpt(rest);
    size_t size = 0;
    while (size < rest.size && (unsigned char)rest.data[size] > ' ' &&
           !strchr(",:{}[]\"/", rest.data[size])) {
        size++;
    }
    return (dt_bytes){rest.data, size ? size : 1};
}

static bool is_not_finite(dt_bytes word) {
    size_t sign_size = word.data[0] == '-' || word.data[0] == '+';
    dt_bytes name = {word.data + sign_size, word.size - sign_size};
    return dt_spelt_like(name, "nan") || dt_spelt_like(name, "nan(ind)") ||
           dt_spelt_like(name, "inf") || dt_spelt_like(name, "infinity");
}

static const char *value_advice(dt_bytes word) {
    char first = word.data[0];
    if (is_not_finite(word)) {
        return "JSON has no NaN or infinity: send a finite number.";
    }
    if (dt_spelt_like(word, "true") || dt_spelt_like(word, "false") ||
        dt_spelt_like(word, "null") || dt_spelt_like(word, "none") || dt_spelt_like(word, "nil")) {
        return "Write true, false or null, in lower case.";
    }
    if (isdigit((unsigned char)first) || first == '-' || first == '+' || first == '.') {
        return "Write a number as in 0.5, -12 or 1e3, with no unit, plus sign or leading zero; put "
               "a text in double quotes.";
    }
    return strchr(",:}]", first) ? "Put a value before it, or remove it."
                                 : "Put a text in double quotes.";
}

static const char *key_advice(char first) {
    if (isdigit((unsigned char)first)) {
        return "If this is part of a number, write it with a decimal point and no commas.";
    }
    return strchr(",:{[]", first) ? "Look for a comma too many, or a missing }." : shell_advice;
}

static bool fail_for_value(dt_scanner *scanner, dt_bytes word) {
    const dt_span *next = &scanner->next;
    dt_bytes key = {scanner->text.data + next->key_start, next->key_end - next->key_start};
    const char *advice =
        scanner->depth ? value_advice(word) : "Send a JSON object, as in {\"name\":\"value\"}.";
    // It may be a code, such as 0451.
    if (dt_spelt_like(key, "\"input\"")) {
        word = DT_LITERAL("none");
    }
    return DT_SYNTAX_FAULT(scanner, "Expected a value%s%.*s, but found %.*s. %s",
                           key.size ? " for " : "", DT_QUOTE(key), DT_PRINT(word), advice);
}

bool dt_scan_unexpected(dt_scanner *scanner) {
    dt_bytes rest = {scanner->text.data + scanner->at, scanner->text.size - scanner->at};
    int closer = scanner->depth ? scanner->closers[scanner->depth - 1] : '}';
    if (!rest.size) {
        return DT_SYNTAX_FAULT(
            scanner,
            "The text ends before its closing %c. Add what is missing; it may have been cut off.",
            closer);
    }
    const char *known = known_sign(rest);
    if (known) {
        return DT_SYNTAX_FAULT(scanner, "%s", known);
    }
    dt_bytes word = word_at(rest);
    switch (scanner->expect) {
    case DT_EXPECT_KEY:
        return DT_SYNTAX_FAULT(scanner, "Expected a key in double quotes, but found %.*s. %s",
                               DT_PRINT(word), key_advice(word.data[0]));
    case DT_EXPECT_COLON:
        return DT_SYNTAX_FAULT(scanner,
                               "Expected a colon after the key, but found %.*s. Add the colon.",
                               DT_PRINT(word));
    case DT_EXPECT_COMMA:
        return DT_SYNTAX_FAULT(
            scanner, "Expected a comma or %c, but found %.*s. Add the one that is missing.", closer,
            DT_PRINT(word));
    case DT_EXPECT_END:
        return DT_SYNTAX_FAULT(scanner,
                               "Found %.*s after the end of the JSON. Remove it, or look for a "
                               "closing bracket too many.",
                               DT_PRINT(word));
    default:
        return fail_for_value(scanner, word);
    }
}
