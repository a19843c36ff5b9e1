#include "basics.h"

#include "core/bag.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t chance;
static tallies own_tally;

tallies *tally = &own_tally;
dt_bytes evidence;
char replay_hint[256];
bool is_tracing;

void seed_chance(uint64_t seed) {
    chance = seed;
    chance = draw();
}

// SplitMix64.
uint64_t draw(void) {
    uint64_t bits = chance += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int below(int64_t bound) {
    return (int)((draw() >> 32) * (uint64_t)bound >> 32);
}

bool one_in(int64_t odds) {
    return odds && below(odds) == 0;
}

void violated(const char *property, const char *format, ...) {
    (void)fflush(stdout);
    (void)fprintf(stderr, "VIOLATED \"%s\": ", property);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "\n%.*s\n%s\n", DT_PRINT(evidence), replay_hint);
    _Exit(1);
}

void trace(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    (void)putchar('\n');
    (void)fflush(stdout);
}

void *allocate(size_t size) {
    void *memory = calloc(1, size);
    CHECK(memory, "simulator", "out of memory");
    return memory;
}

void *element(dt_buffer *array, int64_t index, size_t size) {
    CHECK(index >= 0, "simulator", "an index is negative");
    size_t end = ((size_t)index + 1) * size;
    if (end > array->size) {
        char *space = dt_buffer_reserve(array, end - array->size);
        CHECK(space, "simulator", "out of memory");
        memset(space, 0, end - array->size);
        array->size = end;
    }
    return array->data + end - size;
}

int number_in(dt_bytes id, char letter) {
    if (id.size < 2 || id.data[0] != letter) {
        return -1;
    }
    int number = 0;
    for (size_t i = 1; i < id.size; i++) {
        number = number * 10 + (id.data[i] - '0');
    }
    return number;
}

uint64_t numbers_in(dt_bytes list, char letter) {
    uint64_t bits = 0;
    DT_EACH_ITEM (id, list) {
        int number = number_in(id, letter);
        bits |= number >= 0 && number < 64 ? UINT64_C(1) << number : 0;
    }
    return bits;
}
