// The live keys, and their rotation.
#include "auth/keys.h"

#include "api/crypto.h"
#include "api/text.h"

#include <openssl/crypto.h>
#include <stdlib.h>

dt_keys *dt_keys_create(void) {
    return calloc(1, sizeof(dt_keys));
}

void dt_keys_destroy(dt_keys *keys) {
    if (keys) {
        OPENSSL_cleanse(keys, sizeof *keys);
        free(keys);
    }
}

// Looks at every key, so that the time taken does not say which one matched.
static uint32_t serial_of(const dt_keys *keys, dt_bytes text) {
    uint32_t serial = 0;
    for (size_t i = 0; i < keys->count; i++) {
        const dt_key *key = &keys->items[i];
        if (dt_secrets_equal((dt_bytes){key->data, key->size}, text)) {
            serial = key->serial;
        }
    }
    return serial;
}

static bool add_key(dt_keys *next, dt_bytes text, int line, dt_problem *problem) {
    if (text.size < DT_KEY_BYTES_MIN || text.size > DT_KEY_BYTES_MAX) {
        return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, NULL,
                       "the key on line %d is too %s: it has %zu characters and needs %d to %d "
                       "(try `openssl rand -hex 32`)",
                       line, text.size < DT_KEY_BYTES_MIN ? "short" : "long", text.size,
                       DT_KEY_BYTES_MIN, DT_KEY_BYTES_MAX);
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~') {
            return dt_fail(problem, DT_ERROR_WRONG_TYPE, NULL,
                           "the key on line %d has a space or a character outside printable ASCII",
                           line);
        }
    }
    if (serial_of(next, text)) {
        return true;
    }
    if (next->count == DT_KEYS_MAX) {
        return dt_fail(problem, DT_ERROR_OUT_OF_BOUNDS, NULL, "there are more than %d keys",
                       DT_KEYS_MAX);
    }
    dt_key *key = &next->items[next->count++];
    // The serial follows from the key, so that it means the same on every node of a cluster.
    unsigned char digest[DT_DIGEST_BYTES];
    if (!dt_digest((dt_bytes[]){DT_LITERAL("detent key serial"), text}, 2, digest)) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "memory ran out");
    }
    key->serial = (uint32_t)digest[0] << 24 | (uint32_t)digest[1] << 16 | (uint32_t)digest[2] << 8 |
                  digest[3] | 1;
    key->size = text.size;
    memcpy(key->data, text.data, text.size);
    return true;
}

bool dt_keys_replace(dt_keys *keys, dt_bytes text, dt_problem *problem) {
    dt_keys next = {0};
    dt_text_skip(&text, DT_LITERAL("\xEF\xBB\xBF"));
    bool ok = true;
    for (int line = 1; ok && text.size; line++) {
        dt_bytes key = dt_text_trim(dt_text_take(&text, '\n'));
        if (key.size && key.data[0] != '#') {
            ok = add_key(&next, key, line, problem);
        }
    }
    if (ok && next.count == 0) {
        ok = dt_fail(problem, DT_ERROR_MISSING_FIELD, NULL, "it holds no key");
    }
    if (ok) {
        *keys = next;
    }
    OPENSSL_cleanse(&next, sizeof next);
    return ok;
}

bool dt_keys_exist(const dt_keys *keys) {
    return keys->count > 0;
}

size_t dt_keys_count(const dt_keys *keys) {
    return keys->count;
}

static bool is_live(const dt_keys *keys, uint32_t serial) {
    for (size_t i = 0; i < keys->count; i++) {
        if (keys->items[i].serial == serial) {
            return true;
        }
    }
    return false;
}

bool dt_keys_vouch(const dt_keys *keys, const dt_caller *caller, int64_t wall_ms) {
    if (!dt_keys_exist(keys)) {
        return caller->key_serial == 0;
    }
    return is_live(keys, caller->key_serial) &&
           (caller->expires_ms == 0 || wall_ms < caller->expires_ms);
}

bool dt_keys_identify(const dt_keys *keys, dt_bytes credential, int64_t wall_ms, dt_caller *caller,
                      dt_problem *problem) {
    uint32_t serial = serial_of(keys, credential);
    *caller = (dt_caller){.role = serial ? DT_ROLE_SERVER : DT_ROLE_NONE, .key_serial = serial};
    return serial || dt_token_verify(keys, credential, wall_ms, caller, problem);
}
