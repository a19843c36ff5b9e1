// Reads JSON by path, and matches it against patterns.
//
// A pattern is JSON, with ' for ". An object matches one that has at least its members. An array
// matches element by element, and must be as long unless it ends in '...'. null means "absent", '*'
// means "present", and '~words' means a string that contains the words.
//
// A path is keys and indexes with dots between them: "events.0.type". -1 is the last element, and
// "" the value itself.
#ifndef DT_TESTS_MATCH_H
#define DT_TESTS_MATCH_H

#include "basics.h"

#include <cJSON.h>

// An HTTP response, or a WebSocket message.
typedef struct answer {
    const char *origin;  // What it answers, for failure messages.
    int status;          // 0 for a WebSocket message.
    const char *headers; // As they were sent.
    const char *body;    // Terminated, although it may be binary.
    size_t size;
    const cJSON *json; // NULL unless the body is JSON.
} answer;

answer *answer_of(const char *origin, const void *body, size_t size);
// The value of a header, or NULL. The name's case does not matter.
const char *header_of(const answer *got, const char *name);

// NULL if nothing is there.
const cJSON *json_at(const cJSON *json, const char *path);
char *json_print(const cJSON *json);
// Where and how the value differs from the pattern, or NULL if it matches.
const char *json_mismatch(const cJSON *json, const char *pattern);

// These fail the test unless the path leads to a value of their type.
const char *string_at(const answer *got, const char *path);
double number_at(const answer *got, const char *path);
int64_t integer_at(const answer *got, const char *path);
size_t length_at(const answer *got, const char *path);
// A part of an answer, as an answer of its own.
const answer *part_at(const answer *got, const char *path);

PRINTF_LIKE(2, 3) bool matches(const answer *got, const char *pattern, ...);

// Each of these returns the answer that it checked. `expect` wants a status below 300.
#define expect(got, ...) expect_at(HERE, got, 0, __VA_ARGS__)
#define expect_status(got, status, ...) expect_at(HERE, got, status, __VA_ARGS__)
// A whole problem document: status, media type, `code` and a `detail`.
#define expect_problem(got, status, code) expect_problem_at(HERE, got, status, code)
#define expect_contains(whole, part) expect_contains_at(HERE, whole, part)

PRINTF_LIKE(4, 5)
const answer *expect_at(source_line where, const answer *got, int status, const char *pattern, ...);
const answer *expect_problem_at(source_line where, const answer *got, int status, const char *code);
void expect_contains_at(source_line where, const char *whole, const char *part);

#endif
