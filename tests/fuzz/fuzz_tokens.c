// Credentials and key files. No fuzzer can forge a signature, so the input is also signed: its
// first line as the header and the rest as the claims, once encoded and once as they stand.
#include "fuzz.h"

#include "api/auth.h"
#include "api/text.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#define KEY "a-key-for-the-fuzzer-and-nothing-else"
#define WALL_MS INT64_C(1700000000000)

static void add_base64url(dt_buffer *out, dt_bytes plain) {
    unsigned char *space = (unsigned char *)dt_buffer_reserve(out, plain.size / 3 * 4 + 5);
    MUST(space);
    int size = EVP_EncodeBlock(space, (const unsigned char *)plain.data, (int)plain.size);
    for (int i = 0; i < size && space[i] != '='; i++, out->size++) {
        space[i] = space[i] == '+' ? '-' : space[i] == '/' ? '_' : space[i];
    }
}

static dt_buffer sign(dt_bytes input, void (*add)(dt_buffer *out, dt_bytes part)) {
    dt_buffer token = {0};
    add(&token, dt_text_take(&input, '\n'));
    dt_buffer_add_char(&token, '.');
    add(&token, input);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    MUST(HMAC(EVP_sha256(), KEY, sizeof KEY - 1, (const unsigned char *)token.data, token.size,
              digest, &size));
    dt_buffer_add_char(&token, '.');
    add_base64url(&token, (dt_bytes){(const char *)digest, size});
    return token;
}

// What a token was read as, minted again, is read as the same.
static void identify(const dt_keys *keys, dt_buffer token) {
    dt_caller caller;
    dt_caller again;
    dt_problem problem;
    if (!dt_keys_identify(keys, dt_buffer_bytes(&token), WALL_MS, &caller, &problem)) {
        fuzz_check_problem(&problem);
    } else if (!dt_bytes_equal(dt_buffer_bytes(&token), DT_LITERAL(KEY))) {
        MUST(caller.role != DT_ROLE_NONE && caller.expires_ms > WALL_MS);
        MUST(dt_is_id(dt_id_bytes(&caller.world)));
        MUST(caller.role != DT_ROLE_PLAYER || dt_is_id(dt_id_bytes(&caller.actor)));
        dt_buffer_clear(&token);
        MUST(dt_token_mint(keys, &caller, &token));
        MUST(dt_keys_identify(keys, dt_buffer_bytes(&token), WALL_MS, &again, &problem));
        MUST(again.role == caller.role && again.expires_ms == caller.expires_ms);
        MUST(again.life == caller.life && again.is_guest == caller.is_guest);
        MUST(dt_bytes_equal(dt_id_bytes(&again.world), dt_id_bytes(&caller.world)));
        MUST(dt_bytes_equal(dt_id_bytes(&again.actor), dt_id_bytes(&caller.actor)));
    }
    dt_buffer_free(&token);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes input = {(const char *)data, size};
    dt_problem problem;
    dt_keys *keys = dt_keys_create();
    MUST(keys && dt_keys_replace(keys, DT_LITERAL(KEY), &problem));
    identify(keys, fuzz_copy(input));
    identify(keys, sign(input, add_base64url));
    identify(keys, sign(input, dt_buffer_add_bytes));
    MUST(dt_keys_replace(keys, input, &problem) || dt_keys_count(keys) == 1);
    MUST(dt_keys_exist(keys) && dt_keys_count(keys) <= DT_KEYS_MAX);
    dt_keys_destroy(keys);
    return 0;
}
