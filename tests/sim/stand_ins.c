// What the product would otherwise take from the machine.
#include "basics.h"

#include <time.h>

// The linker sends here the one clock that the product reads for itself, to time a focus call.
int stopped_clock(clockid_t clock, struct timespec *time) __asm__("__wrap_clock_gettime");

int stopped_clock(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = (struct timespec){0};
    return 0;
}

// And here its one source of random bytes, for tokens and the seeds of hash tables.
int drawn_bytes(unsigned char *out, int size) __asm__("__wrap_RAND_bytes");

int drawn_bytes(unsigned char *out, int size) {
    for (int i = 0; i < size; i++) {
        out[i] = (unsigned char)draw();
    }
    return 1;
}
