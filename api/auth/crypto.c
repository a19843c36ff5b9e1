#include "api/crypto.h"

#include <limits.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

static EVP_MD *sha256;

// Left to itself, OpenSSL 3 looks the algorithm up by name for every digest.
static void fetch_sha256(void) {
    sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
}

bool dt_digest(const dt_bytes *parts, size_t count, unsigned char digest[DT_DIGEST_BYTES]) {
    static CRYPTO_ONCE once = CRYPTO_ONCE_STATIC_INIT;
    if (!CRYPTO_THREAD_run_once(&once, fetch_sha256) || !sha256) {
        return false;
    }
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit_ex(context, sha256, NULL) == 1;
    for (size_t i = 0; ok && i < count; i++) {
        ok = EVP_DigestUpdate(context, parts[i].data, parts[i].size) == 1;
    }
    ok = ok && EVP_DigestFinal_ex(context, digest, NULL) == 1;
    EVP_MD_CTX_free(context);
    return ok;
}

bool dt_random(void *out, size_t size) {
    return size <= INT_MAX && RAND_bytes(out, (int)size) == 1;
}

bool dt_secrets_equal(dt_bytes a, dt_bytes b) {
    return a.size == b.size && CRYPTO_memcmp(a.data, b.data, a.size) == 0;
}
