#include "basics.h"

#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { RETRY_PAUSE_MS = 2, OPEN_DIRECTORIES_MAX = 16 };

typedef struct kept {
    struct kept *older;
    void *block;
    void (*release)(void *);
} kept;

static kept *newest;
static const char *row = "";

void fail_at(source_line where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fflush(stdout);
    (void)vfprintf(stderr, format, arguments);
    (void)fprintf(stderr, "%s%s\n", *row ? "\n  trying:  " : "", row);
    va_end(arguments);
    _fail(where.file, where.line);
    abort();
}

void trying(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    row = text_from(format, arguments);
    va_end(arguments);
}

static void release_all(void) {
    while (newest) {
        kept *entry = newest;
        newest = entry->older;
        entry->release(entry->block);
        free(entry);
    }
}

void *keep(void *block, void (*release)(void *)) {
    kept *entry = block ? malloc(sizeof *entry) : NULL;
    if (!entry || (!newest && atexit(release_all) != 0)) {
        FAIL("the test ran out of memory");
    }
    *entry = (kept){newest, block, release};
    newest = entry;
    return block;
}

void *kept_bytes(size_t size) {
    return keep(calloc(1, size ? size : 1), free);
}

char *kept_copy(const void *data, size_t size) {
    char *copy = kept_bytes(size + 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *text_from(const char *format, va_list arguments) {
    char *result = NULL;
    return keep(vasprintf(&result, format, arguments) < 0 ? NULL : result, free);
}

char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result = text_from(format, arguments);
    va_end(arguments);
    return result;
}

char *json_text_from(const char *format, va_list arguments) {
    char *result = text_from(format, arguments);
    for (char *at = result; *at; at++) {
        if (*at == '\'') {
            *at = '"';
        }
    }
    return result;
}

char *json_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result = json_text_from(format, arguments);
    va_end(arguments);
    return result;
}

char *repeated(size_t count, const char *pattern, const char *separator) {
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    assert_non_null(out);
    for (size_t index = 0; index < count; index++) {
        (void)fputs(index ? separator : "", out);
        for (const char *at = pattern; *at; at++) {
            (void)(*at == '#' ? fprintf(out, "%zu", index) : fputc(*at, out));
        }
    }
    assert_int_equal(fclose(out), 0);
    return keep(result, free);
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    struct stat facts;
    if (!file || fstat(fileno(file), &facts) != 0) {
        FAIL("cannot read %s: %s", path, strerror(errno));
    }
    size_t size = (size_t)facts.st_size;
    char *content = kept_bytes(size + 1);
    assert_int_equal(fread(content, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return content;
}

void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
        FAIL("cannot write %s: %s", path, strerror(errno));
    }
}

char *source_path(const char *relative) {
    const char *root = getenv("DETENT_SOURCE_DIR");
    if (!root) {
        FAIL("set DETENT_SOURCE_DIR to the root of the source tree, or run the test with ctest");
    }
    return text("%s/%s", root, relative);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_tree(void *path) {
    (void)nftw(path, remove_entry, OPEN_DIRECTORIES_MAX, FTW_DEPTH | FTW_PHYS);
}

char *temporary_directory(void) {
    const char *parent = getenv("TMPDIR");
    char *path = text("%s/detent-test-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(path)) {
        FAIL("cannot create %s: %s", path, strerror(errno));
    }
    return keep(path, remove_tree);
}

int64_t monotonic_ms(void) {
    struct timespec now;
    assert_int_equal(clock_gettime(CLOCK_MONOTONIC, &now), 0);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool wait_for_descriptor(int descriptor, short events, int64_t deadline_ms) {
    for (;;) {
        int64_t left_ms = deadline_ms - monotonic_ms();
        struct pollfd watch = {descriptor, events, 0};
        int ready = poll(&watch, 1, left_ms > 0 ? (int)left_ms : 0);
        if (ready >= 0) {
            return ready > 0;
        }
        assert_int_equal(errno, EINTR);
    }
}

void retry_until(int64_t deadline_ms, const char *what) {
    if (monotonic_ms() > deadline_ms) {
        FAIL("gave up waiting for %s", what);
    }
    (void)poll(NULL, 0, RETRY_PAUSE_MS);
}
