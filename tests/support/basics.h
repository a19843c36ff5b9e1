// Failing with a message, memory that lasts for the whole test program, texts, files and deadlines.
#ifndef DT_TESTS_BASICS_H
#define DT_TESTS_BASICS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

// How long a helper waits for something that should come at once. It only ends a hung test.
enum { PATIENCE_MS = 30000 };

typedef struct source_line {
    const char *file;
    int line;
} source_line;

#define HERE ((source_line){__FILE__, __LINE__})

PRINTF_LIKE(2, 3) _Noreturn void fail_at(source_line where, const char *format, ...);
#define FAIL(...) fail_at(HERE, __VA_ARGS__)
// Names the row of a table that is being tried, for the message if it fails.
PRINTF_LIKE(1, 2) void trying(const char *format, ...);

// Hands over a block, which is released when the program ends. NULL fails the test.
void *keep(void *block, void (*release)(void *));
// Zeroed memory.
void *kept_bytes(size_t size);
// A terminated copy.
char *kept_copy(const void *data, size_t size);

PRINTF_LIKE(1, 2) char *text(const char *format, ...);
PRINTF_LIKE(1, 0) char *text_from(const char *format, va_list arguments);
// The same, with every ' turned into ". Write \\u0027 for an apostrophe.
PRINTF_LIKE(1, 2) char *json_text(const char *format, ...);
PRINTF_LIKE(1, 0) char *json_text_from(const char *format, va_list arguments);
// `count` copies of `pattern` with `separator` between them. Each # becomes the copy's index.
char *repeated(size_t count, const char *pattern, const char *separator);

char *read_file(const char *path);
void write_file(const char *path, const void *data, size_t size);
// A path in the source tree, such as "schemas/examples/demo.json".
char *source_path(const char *relative);
// A new, empty directory, which is removed when the program ends.
char *temporary_directory(void);

int64_t monotonic_ms(void);
// Whether the descriptor got one of poll's `events`, or hung up, before the deadline.
bool wait_for_descriptor(int descriptor, short events, int64_t deadline_ms);
// Paces a loop that polls for `what`, and fails the test once the deadline has passed.
void retry_until(int64_t deadline_ms, const char *what);

#endif
