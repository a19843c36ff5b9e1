// OpenSSL, for the layers that do not link it themselves. Safe on any thread.
#ifndef DT_API_CRYPTO_H
#define DT_API_CRYPTO_H

#include "core/bytes.h"

enum { DT_DIGEST_BYTES = 32 };

// SHA-256 of the parts, one after another.
bool dt_digest(const dt_bytes *parts, size_t count, unsigned char digest[DT_DIGEST_BYTES]);
bool dt_random(void *out, size_t size);
// Takes a time that depends on the sizes alone.
bool dt_secrets_equal(dt_bytes a, dt_bytes b);

#endif
