#include "api/crypto.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

bool dt_digest(const dt_bytes *parts, size_t count, unsigned char digest[DT_DIGEST_BYTES]) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL) == 1;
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
