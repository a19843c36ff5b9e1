// What the fuzz targets share. Each aborts when an input breaks a promise.
#ifndef DT_TESTS_FUZZ_H
#define DT_TESTS_FUZZ_H

#include "unit/sandbox_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Aborts with the fault, unless it is NULL.
#define MUST_PASS(check) fuzz_must_pass(__FILE__, __LINE__, check)
void fuzz_must_pass(const char *file, int line, const char *fault);

// A copy with no room to spare, so that a sanitizer sees a read past its end. Free its `data`.
dt_buffer fuzz_copy(dt_bytes bytes);
dt_buffer fuzz_read_file(const char *path);
void fuzz_must_be_json(const dt_buffer *text);
// A problem names its cause, and is JSON whatever the input held.
void fuzz_check_problem(const dt_problem *problem);

// A fresh world from tests/fixtures/workshop.json, which has something of every rule.
sandbox *fuzz_workshop(void);
// Uses the first few objects in every way, and lets time pass.
void fuzz_play(sandbox *box);
// The audit, and that the log and a checkpoint each give the world back.
void fuzz_check_world(sandbox *box);

#endif
