// Keys, tokens and rates.
#ifndef DT_API_AUTH_H
#define DT_API_AUTH_H

#include "core/fields.h"
#include "core/limits.h"
#include "core/names.h"

typedef struct dt_id {
    uint8_t size;
    char data[DT_ID_BYTES_MAX];
} dt_id;

static inline dt_bytes dt_id_bytes(const dt_id *id) {
    return (dt_bytes){id->data, id->size};
}

// The text is at most DT_ID_BYTES_MAX long.
static inline void dt_id_set(dt_id *id, dt_bytes text) {
    char *space = id->data;
    id->size = (uint8_t)dt_bytes_place(&space, text).size;
}

// Who is calling. Zero is a caller with no credentials.
typedef struct dt_caller {
    dt_role role;
    uint32_t key_serial; // Which key vouches for it; 0 when the service has none.
    int64_t expires_ms;  // The time of day at which its token ends; 0 for the key itself.
    int64_t issued_ms;   // And at which it was issued; 0 if it does not say.
    uint64_t life;       // The only life of its world that the token is good for; 0 for any.
    bool is_guest;       // Its token was minted with no credentials, or succeeds one that was.
    dt_id world;         // A token's only world; empty for the key itself.
    dt_id actor;         // A token's `sub`.
} dt_caller;

enum { DT_KEY_BYTES_MIN = 32, DT_KEY_BYTES_MAX = 512, DT_KEYS_MAX = 16 };

// The live keys. With none, the service is open to loopback callers.
typedef struct dt_keys dt_keys;

dt_keys *dt_keys_create(void);
void dt_keys_destroy(dt_keys *keys);
// Makes these the live keys: one a line, blank lines and lines that start with # aside. The first
// signs. A key that stays keeps its serial. Nothing changes if there is no key or one is unfit; the
// problem then gives its line, and never its text.
bool dt_keys_replace(dt_keys *keys, dt_bytes text, dt_problem *problem);
bool dt_keys_exist(const dt_keys *keys);
size_t dt_keys_count(const dt_keys *keys);
// Finds who holds the credential, which is a key or a token.
bool dt_keys_identify(const dt_keys *keys, dt_bytes credential, int64_t wall_ms, dt_caller *caller,
                      dt_problem *problem);
// Whether the caller's key is still live and its token has not ended.
bool dt_keys_vouch(const dt_keys *keys, const dt_caller *caller, int64_t wall_ms);
// Appends a token that stands for the caller, signed with the first key. False if there is no key
// or signing failed.
bool dt_token_mint(const dt_keys *keys, const dt_caller *caller, dt_buffer *out);

// Token buckets by name, forgotten once they are full again.
typedef struct dt_throttle dt_throttle;

dt_throttle *dt_throttle_create(void);
void dt_throttle_destroy(dt_throttle *throttle);

typedef struct dt_bucket {
    dt_bytes name;
    double per_second; // What it gains.
    double burst;      // What it holds.
} dt_bucket;

// Takes one. False if it is empty, or there is no room for another bucket.
bool dt_throttle_take(dt_throttle *throttle, const dt_bucket *which, int64_t steady_ms);
// Takes `count`, into debt if need be. Returns the milliseconds until the debt is paid.
int64_t dt_throttle_owe(dt_throttle *throttle, const dt_bucket *which, double count,
                        int64_t steady_ms);

#endif
