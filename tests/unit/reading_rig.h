// Runs the decoder and the document reader on text, and shows the result as text.
// In what goes in and what comes out, ' stands for ". A result lasts until the next call.
#ifndef DT_TESTS_READING_RIG_H
#define DT_TESTS_READING_RIG_H

#include "api/document.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct reading_case {
    const char *input;
    const char *expected;
} reading_case;

// The text with " for ', in a block of exactly its size, so that a read past the end is caught.
dt_bytes reading_input(const char *text);

typedef struct reading_result {
    dt_error error;
    char *json;     // The bag, or "" after an error.
    char *findings; // "code pointer, code pointer"
    char *places;   // "line:column line:column"
    char *messages; // The problem's detail, then each finding's message.
    size_t steps;
} reading_result;

// `limits` may be NULL.
reading_result read_document_with(dt_bytes text, const dt_limits *limits);
reading_result read_document(const char *text);
// Here `findings` starts with the problem's code and pointer.
reading_result read_message_bytes(dt_bytes text);
reading_result read_message(const char *text);
// `query` is such as "object=door&ifSerial=3".
reading_result read_request(dt_op op, const char *query, const char *body);

// Fail with the input in the message.
void expect_reading(const char *input, const char *got, const char *expected);
void expect_mention(const char *input, const char *got, const char *part);

#endif
