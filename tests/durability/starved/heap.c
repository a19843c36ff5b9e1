// Fails one allocation of the service's own, or of SQLite's. A test counts down to it in the shared
// file that TEST_HEAP_PLAN names.
#include <fcntl.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic int32_t *until_failure;
static sqlite3_mem_methods usual;

static bool must_fail(void) {
    return until_failure && *until_failure > 0 && atomic_fetch_sub(until_failure, 1) == 1;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *starved_malloc(size_t size) __asm__("__wrap_malloc");
void *starved_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *starved_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

void *starved_malloc(size_t size) {
    return must_fail() ? NULL : real_malloc(size);
}

void *starved_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : real_calloc(count, size);
}

void *starved_realloc(void *memory, size_t size) {
    return must_fail() ? NULL : real_realloc(memory, size);
}

static void *allocate_for_sqlite(int size) {
    return must_fail() ? NULL : usual.xMalloc(size);
}

static void *grow_for_sqlite(void *memory, int size) {
    return must_fail() ? NULL : usual.xRealloc(memory, size);
}

__attribute__((constructor)) static void mount_starved_heap(void) {
    const char *path = getenv("TEST_HEAP_PLAN");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    until_failure = mmap(NULL, sizeof *until_failure, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (until_failure == MAP_FAILED || sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual)) {
        abort();
    }
    close(file);
    sqlite3_mem_methods starved = usual;
    starved.xMalloc = allocate_for_sqlite;
    starved.xRealloc = grow_for_sqlite;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &starved)) {
        abort();
    }
}
