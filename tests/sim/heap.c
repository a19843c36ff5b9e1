// Allocations that fail to order, by way of the linker's --wrap.
#include "basics.h"

#include <stdlib.h>

heap_plan allocator;

bool enter_product(bool in_product) {
    bool was = allocator.in_product;
    allocator.in_product = in_product;
    return was;
}

static bool must_fail(void) {
    if (!allocator.until_failure || !allocator.in_product) {
        return false;
    }
    if (allocator.until_failure > 1) {
        allocator.until_failure--;
        return false;
    }
    allocator.until_failure = allocator.stays_empty;
    tally->failed_allocations++;
    TRACE("an allocation fails");
    return true;
}

static void *counted(void *memory) {
    allocator.blocks += memory != NULL;
    return memory;
}

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void real_free(void *memory) __asm__("__real_free");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");
void *watched_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *watched_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
void watched_free(void *memory) __asm__("__wrap_free");

void *watched_malloc(size_t size) {
    return must_fail() ? NULL : counted(real_malloc(size));
}

void *watched_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : counted(real_calloc(count, size));
}

void *watched_realloc(void *memory, size_t size) {
    if (!memory) {
        return watched_malloc(size);
    }
    return must_fail() ? NULL : real_realloc(memory, size);
}

void watched_free(void *memory) {
    allocator.blocks -= memory != NULL;
    real_free(memory);
}
