// Tokens: HS256 JWTs (RFC 7519). Nothing in one is parsed before its signature has been checked.
#include "auth/keys.h"

#include "api/crypto.h"
#include "api/decode.h"
#include "api/json.h"
#include "api/text.h"
#include "codec/scan.h"

#include <cJSON.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TOKEN_BYTES_MAX = 4096,
    SIGNATURE_CHARS = 43,
    HEX_DIGITS = 16,
    // The signer's clock may be ahead of this one.
    CLOCK_SKEW_MS = 60000,
};

// Detent's own claims have names that a game's tokens will not have by chance.
#define LIFE_CLAIM "detent_life"
#define GUEST_CLAIM "detent_guest"

// The end of the year 9999. A later `exp` is one that was written in milliseconds.
static const double LAST_SECOND = 253402300799.0;
static const double EXACT_INTEGER_MAX = 9007199254740992.0;

// `out` has room for the padded base64 and a terminator.
static dt_bytes encode(dt_bytes plain, char *out) {
    size_t size = (size_t)EVP_EncodeBlock((unsigned char *)out, (const unsigned char *)plain.data,
                                          (int)plain.size);
    while (size && out[size - 1] == '=') {
        size--;
    }
    for (size_t i = 0; i < size; i++) {
        out[i] = (char)(out[i] == '+' ? '-' : out[i] == '/' ? '_' : out[i]);
    }
    return (dt_bytes){out, size};
}

static void add_encoded(dt_buffer *out, dt_bytes plain) {
    char *space = dt_buffer_reserve(out, plain.size / 3 * 4 + 5);
    if (space) {
        out->size += encode(plain, space).size;
    }
}

// None if it is not base64url.
static dt_bytes decode(dt_bytes text, char out[TOKEN_BYTES_MAX]) {
    unsigned char padded[TOKEN_BYTES_MAX + 4];
    size_t size = 0;
    for (; size < text.size; size++) {
        char byte = text.data[size];
        padded[size] = (unsigned char)(byte == '-' ? '+' : byte == '_' ? '/' : byte);
    }
    while (size % 4) {
        padded[size++] = '=';
    }
    int padding = size ? (padded[size - 1] == '=') + (padded[size - 2] == '=') : 0;
    int decoded = EVP_DecodeBlock((unsigned char *)out, padded, (int)size) - padding;
    return (dt_bytes){out, decoded > 0 ? (size_t)decoded : 0};
}

// None if OpenSSL failed.
static dt_bytes sign(const dt_key *key, dt_bytes text, char out[SIGNATURE_CHARS + 2]) {
    unsigned char digest[EVP_MAX_MD_SIZE];
    if (!HMAC(EVP_sha256(), key->data, (int)key->size, (const unsigned char *)text.data, text.size,
              digest, NULL)) {
        return (dt_bytes){0};
    }
    return encode((dt_bytes){(const char *)digest, DT_DIGEST_BYTES}, out);
}

static void write_hex(dt_buffer *out, uint64_t number) {
    char digits[HEX_DIGITS + 1];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, number);
    dt_json_text(out, dt_string(digits));
}

static void write_claims(dt_buffer *out, const dt_caller *caller) {
    dt_buffer_add_char(out, '{');
    dt_json_text(DT_KEY(out, "world"), dt_id_bytes(&caller->world));
    dt_json_name(DT_KEY(out, "role"), &dt_role_names, caller->role);
    if (caller->actor.size) {
        dt_json_text(DT_KEY(out, "sub"), dt_id_bytes(&caller->actor));
    }
    if (caller->issued_ms) {
        dt_json_number(DT_KEY(out, "iat"), (double)caller->issued_ms / 1000);
    }
    dt_json_number(DT_KEY(out, "exp"), (double)caller->expires_ms / 1000);
    if (caller->life) {
        write_hex(DT_KEY(out, LIFE_CLAIM), caller->life);
    }
    if (caller->is_guest) {
        dt_json_bool(DT_KEY(out, GUEST_CLAIM), true);
    }
    // A viewer's allowance is its token's, so no two may come out the same.
    if (caller->role == DT_ROLE_VIEWER) {
        uint64_t number = 0;
        out->failed |= !dt_random(&number, sizeof number);
        write_hex(DT_KEY(out, "jti"), number);
    }
    dt_buffer_add_char(out, '}');
}

bool dt_token_mint(const dt_keys *keys, const dt_caller *caller, dt_buffer *out) {
    if (!dt_keys_exist(keys)) {
        return false;
    }
    dt_buffer claims = {0};
    write_claims(&claims, caller);
    size_t start = out->size;
    add_encoded(out, DT_LITERAL("{\"alg\":\"HS256\",\"typ\":\"JWT\"}"));
    dt_buffer_add_char(out, '.');
    add_encoded(out, dt_buffer_bytes(&claims));
    bool written = !claims.failed && !out->failed;
    dt_buffer_free(&claims);
    if (!written) {
        return false;
    }
    char space[SIGNATURE_CHARS + 2];
    dt_bytes signature = sign(keys->items, (dt_bytes){out->data + start, out->size - start}, space);
    dt_buffer_add_char(out, '.');
    dt_buffer_add_bytes(out, signature);
    return signature.size && !out->failed;
}

static bool has_duplicate(const cJSON *object) {
    for (const cJSON *member = object->child; member; member = member->next) {
        if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member) {
            return true;
        }
    }
    return false;
}

// The header or the claims.
typedef struct part {
    cJSON *object; // NULL unless it is an object that can be read in only one way.
    dt_scanner scanner;
    char text[TOKEN_BYTES_MAX + 1];
} part;

// Only what is plain passes: cJSON would turn "ada\u0000x" into "ada".
static void parse_part(dt_bytes encoded, part *out) {
    static const dt_limits limits = {.nesting = DT_SCAN_DEPTH_MAX};
    dt_findings ignored = {0};
    dt_bytes json = decode(encoded, out->text);
    out->text[json.size] = '\0';
    dt_text_skip(&json, DT_LITERAL("\xef\xbb\xbf"));
    out->scanner = (dt_scanner){.limits = &limits, .findings = &ignored};
    dt_scan_start(&out->scanner, json, 0, DT_SCAN_WHOLE);
    out->object =
        dt_scan_all(&out->scanner) && out->scanner.is_plain ? cJSON_Parse(json.data) : NULL;
    out->scanner.findings = NULL;
    if (out->object && (!cJSON_IsObject(out->object) || has_duplicate(out->object))) {
        cJSON_Delete(out->object);
        out->object = NULL;
    }
}

static void free_part(part *parsed) {
    cJSON_Delete(parsed->object);
    dt_buffer_free(&parsed->scanner.spans);
}

static const cJSON *claim(const part *within, const char *name) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(within->object, name);
    return cJSON_IsNull(value) ? NULL : value;
}

static bool is_text(const cJSON *value, dt_bytes text) {
    return dt_bytes_equal(dt_string(cJSON_GetStringValue(value)), text);
}

// cJSON keeps only a double, which would make one actor of two Steam ids. So the digits are read
// from the text. None unless they are a plain integer of 64 bits.
static dt_bytes read_long_integer(const part *claims, const cJSON *value) {
    const dt_span *span = dt_scan_spans(&claims->scanner) + 1;
    for (const cJSON *member = claims->object->child; member != value; member = member->next) {
        span += span->count;
    }
    dt_bytes digits = dt_span_text(claims->scanner.text, span);
    char *end;
    errno = 0;
    if (digits.data[0] == '-') {
        (void)strtoll(digits.data, &end, 10);
    } else {
        (void)strtoull(digits.data, &end, 10);
    }
    return errno || end != digits.data + digits.size ? (dt_bytes){0} : digits;
}

// An integer stands for its digits, as it does in a request.
static bool read_id(const part *claims, const char *name, dt_id *id) {
    const cJSON *value = claim(claims, name);
    char digits[24];
    dt_bytes text = dt_string(cJSON_GetStringValue(value));
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) >= EXACT_INTEGER_MAX) {
        text = read_long_integer(claims, value);
    } else if (cJSON_IsNumber(value) && value->valuedouble == floor(value->valuedouble)) {
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)value->valuedouble);
        text = dt_string(digits);
    }
    if (!dt_is_id(text)) {
        return false;
    }
    dt_id_set(id, text);
    return true;
}

// Each of these returns what is wrong, or NULL.

static const char *check_header(const part *header) {
    if (!is_text(claim(header, "alg"), DT_LITERAL("HS256"))) {
        return "has an alg other than HS256";
    }
    return claim(header, "crit") ? "has a crit header, and no extension is understood" : NULL;
}

// A studio may sign tokens for its other services with the same key.
static const char *check_audience(const part *claims) {
    const cJSON *audience = claim(claims, "aud");
    if (!audience) {
        return NULL;
    }
    bool is_ours = is_text(audience, DT_LITERAL("detent"));
    for (const cJSON *item = audience->child; item && cJSON_IsArray(audience); item = item->next) {
        is_ours |= is_text(item, DT_LITERAL("detent"));
    }
    return is_ours ? NULL : "is for another service: its aud must be detent, or be left out";
}

static const char *read_times(const part *claims, int64_t wall_ms, dt_caller *caller) {
    const cJSON *end = claim(claims, "exp");
    const cJSON *start = claim(claims, "nbf");
    if (!cJSON_IsNumber(end) || end->valuedouble > LAST_SECOND) {
        return "needs an exp in seconds since 1970";
    }
    caller->expires_ms = end->valuedouble > 0 ? llround(end->valuedouble * 1000) : 0;
    if (caller->expires_ms <= 0 || caller->expires_ms <= wall_ms) {
        return "has expired";
    }
    double latest_start = (double)(wall_ms + CLOCK_SKEW_MS) / 1000;
    if (start && !(cJSON_IsNumber(start) && start->valuedouble <= latest_start)) {
        return "is not good yet, by its nbf";
    }
    // One in the future, or in milliseconds, would outlast any revocation, and so counts as none.
    const cJSON *issue = claim(claims, "iat");
    if (cJSON_IsNumber(issue) && issue->valuedouble > 0 && issue->valuedouble <= latest_start) {
        caller->issued_ms = llround(issue->valuedouble * 1000);
    }
    return NULL;
}

static const char *read_identity(const part *claims, dt_caller *caller) {
    if (!read_id(claims, "world", &caller->world)) {
        return "needs a world that is an id";
    }
    int role = dt_name_find(&dt_role_names, dt_string(cJSON_GetStringValue(claim(claims, "role"))));
    if (role <= DT_ROLE_NONE) {
        return "needs a role of server, player or viewer";
    }
    caller->role = (dt_role)role;
    if ((claim(claims, "sub") || role == DT_ROLE_PLAYER) &&
        !read_id(claims, "sub", &caller->actor)) {
        return "needs a sub that is the actor's id";
    }
    caller->is_guest = role == DT_ROLE_PLAYER && cJSON_IsTrue(claim(claims, GUEST_CLAIM));
    return NULL;
}

static const char *read_life(const part *claims, dt_caller *caller) {
    const cJSON *life = claim(claims, LIFE_CLAIM);
    const char *digits = cJSON_GetStringValue(life);
    caller->life = digits ? strtoull(digits, NULL, 16) : 0;
    return life && !caller->life ? "has a " LIFE_CLAIM " that Detent did not write" : NULL;
}

static const char *read_parts(dt_bytes header_text, dt_bytes claims_text, int64_t wall_ms,
                              dt_caller *caller) {
    part header;
    part claims;
    parse_part(header_text, &header);
    parse_part(claims_text, &claims);
    const char *fault =
        header.object && claims.object ? check_header(&header) : "does not hold two JSON objects";
    fault = fault ? fault : check_audience(&claims);
    fault = fault ? fault : read_times(&claims, wall_ms, caller);
    fault = fault ? fault : read_identity(&claims, caller);
    fault = fault ? fault : read_life(&claims, caller);
    free_part(&header);
    free_part(&claims);
    return fault;
}

static uint32_t find_signer(const dt_keys *keys, dt_bytes text, dt_bytes signature) {
    for (size_t i = 0; i < keys->count; i++) {
        char space[SIGNATURE_CHARS + 2];
        if (dt_secrets_equal(sign(&keys->items[i], text, space), signature)) {
            return keys->items[i].serial;
        }
    }
    return 0;
}

bool dt_token_verify(const dt_keys *keys, dt_bytes token, int64_t wall_ms, dt_caller *caller,
                     dt_problem *problem) {
    dt_bytes signature = token;
    dt_bytes header = dt_text_take(&signature, '.');
    dt_bytes claims = dt_text_take(&signature, '.');
    if (token.size > TOKEN_BYTES_MAX || signature.size != SIGNATURE_CHARS) {
        return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                       "The credentials are neither a live key nor an HS256 token.");
    }
    dt_bytes signed_text = {token.data, header.size + 1 + claims.size};
    dt_caller found = {.key_serial = find_signer(keys, signed_text, signature)};
    const char *fault = found.key_serial ? read_parts(header, claims, wall_ms, &found)
                                         : "is not signed with a live key";
    if (fault) {
        return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL, "The token %s.", fault);
    }
    *caller = found;
    return true;
}
