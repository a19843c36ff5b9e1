// What keys.c and token.c share.
#ifndef DT_API_AUTH_KEYS_H
#define DT_API_AUTH_KEYS_H

#include "api/auth.h"

typedef struct dt_key {
    uint32_t serial;
    size_t size;
    char data[DT_KEY_BYTES_MAX];
} dt_key;

struct dt_keys {
    size_t count;
    dt_key items[DT_KEYS_MAX];
};

bool dt_token_verify(const dt_keys *keys, dt_bytes token, int64_t wall_ms, dt_caller *caller,
                     dt_problem *problem);

#endif
