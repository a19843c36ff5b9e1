// Keys, tokens, buckets and address ranges, with the time given.
#include "api/auth.h"
#include "api/server.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define KEY_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define KEY_B "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
// Made with Python's hmac and base64, under KEY_A: ada, a player in w, until second 2000.
#define TOKEN \
    "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9." \
    "eyJ3b3JsZCI6InciLCJyb2xlIjoicGxheWVyIiwic3ViIjoiYWRhIiwiZXhwIjoyMDAwfQ.D8NwfZx7tzxpj3-" \
    "fW9ZuIJ_4HsA88XsVvzl5-AXo0xg"

static dt_problem problem;

static dt_keys *keys_of(const char *text) {
    dt_keys *keys = dt_keys_create();
    assert_non_null(keys);
    assert_true(dt_keys_replace(keys, dt_string(text), &problem));
    return keys;
}

static bool is_known(const dt_keys *keys, dt_bytes credential, int64_t wall_ms) {
    dt_caller caller;
    bool known = dt_keys_identify(keys, credential, wall_ms, &caller, &problem);
    assert_int_equal(caller.role != DT_ROLE_NONE, known);
    return known;
}

static dt_caller player(const char *actor, int64_t expires_ms) {
    dt_caller caller = {.role = DT_ROLE_PLAYER, .expires_ms = expires_ms};
    dt_id_set(&caller.world, DT_LITERAL("w"));
    dt_id_set(&caller.actor, dt_string(actor));
    return caller;
}

static void a_minted_token_is_what_another_library_makes(void **state) {
    (void)state;
    dt_keys *keys = keys_of(KEY_A "\n" KEY_B);
    dt_caller ada = player("ada", 2000000);
    dt_buffer out = {0};
    assert_true(dt_token_mint(keys, &ada, &out));
    assert_true(dt_bytes_equal(dt_buffer_bytes(&out), DT_LITERAL(TOKEN)));
    dt_buffer_free(&out);
    dt_keys_destroy(keys);
}

static void a_token_keeps_any_actor_and_ends_on_the_millisecond(void **state) {
    (void)state;
    static const char *const actors[] = {"a", "ab", "abc", "\"\\u0000/?>~",
                                         "\xc3\xa9\xf0\x9f\x97\x9d"};
    dt_keys *keys = keys_of(KEY_A);
    for (size_t i = 0; i < DT_COUNT(actors); i++) {
        int64_t end_ms = 1900000000001 + (int64_t)i * 249;
        dt_caller wanted = player(actors[i], end_ms);
        dt_buffer out = {0};
        dt_caller got;
        assert_true(dt_token_mint(keys, &wanted, &out));
        assert_true(dt_keys_identify(keys, dt_buffer_bytes(&out), end_ms - 1, &got, &problem));
        assert_true(dt_bytes_equal(dt_id_bytes(&got.actor), dt_string(actors[i])));
        assert_true(dt_keys_vouch(keys, &got, end_ms - 1));
        assert_false(dt_keys_vouch(keys, &got, end_ms));
        assert_false(is_known(keys, dt_buffer_bytes(&out), end_ms));
        dt_buffer_free(&out);
    }
    dt_keys_destroy(keys);
}

static void two_viewers_of_one_moment_get_different_tokens(void **state) {
    (void)state;
    dt_keys *keys = keys_of(KEY_A);
    dt_caller viewer = player("", 2000000);
    viewer.role = DT_ROLE_VIEWER;
    dt_buffer tokens[2] = {0};
    assert_true(dt_token_mint(keys, &viewer, &tokens[0]));
    assert_true(dt_token_mint(keys, &viewer, &tokens[1]));
    assert_false(dt_bytes_equal(dt_buffer_bytes(&tokens[0]), dt_buffer_bytes(&tokens[1])));
    dt_buffer_free(&tokens[0]);
    dt_buffer_free(&tokens[1]);
    dt_keys_destroy(keys);
}

static void no_changed_or_shortened_credential_passes(void **state) {
    (void)state;
    static const char *const credentials[] = {TOKEN, KEY_A};
    dt_keys *keys = keys_of(KEY_A);
    for (size_t i = 0; i < DT_COUNT(credentials); i++) {
        char text[256];
        dt_bytes whole = {text, (size_t)snprintf(text, sizeof text, "%s", credentials[i])};
        assert_true(is_known(keys, whole, 0));
        for (size_t bit = 0; bit < whole.size * 8; bit++) {
            text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
            assert_false(is_known(keys, whole, 0));
            text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
            assert_false(is_known(keys, (dt_bytes){text, bit / 8}, 0));
        }
    }
    dt_keys_destroy(keys);
}

static void rotation_ends_only_the_removed_keys_callers(void **state) {
    (void)state;
    dt_keys *keys = keys_of(KEY_A);
    dt_caller old;
    assert_true(dt_keys_identify(keys, DT_LITERAL(TOKEN), 0, &old, &problem));
    assert_true(dt_keys_replace(keys, DT_LITERAL(KEY_B "\n" KEY_A), &problem));
    assert_true(dt_keys_vouch(keys, &old, 0));

    dt_buffer child = {0};
    assert_true(dt_token_mint(keys, &old, &child));
    assert_true(dt_keys_replace(keys, DT_LITERAL(KEY_B), &problem));
    assert_false(dt_keys_vouch(keys, &old, 0));
    assert_false(is_known(keys, DT_LITERAL(TOKEN), 0));
    assert_true(is_known(keys, dt_buffer_bytes(&child), 0));
    assert_false(dt_keys_vouch(keys, &(dt_caller){.role = DT_ROLE_SERVER}, 0));
    dt_buffer_free(&child);
    dt_keys_destroy(keys);
}

static void an_unfit_key_file_changes_nothing_and_is_not_quoted(void **state) {
    (void)state;
    static const char *const files[] = {"", "# none\n\n", KEY_B "\nbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb",
                                        KEY_B " b", KEY_B "\xc3\xa9"};
    dt_keys *keys = keys_of("\xEF\xBB\xBF# from Notepad\r\n\r\n  " KEY_A " \r\n" KEY_A);
    assert_int_equal(dt_keys_count(keys), 1);
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        assert_false(dt_keys_replace(keys, dt_string(files[i]), &problem));
        assert_null(strstr(problem.detail, "bbb"));
        assert_true(is_known(keys, DT_LITERAL(KEY_A), 0));
        assert_false(is_known(keys, DT_LITERAL(KEY_B), 0));
    }
    dt_buffer many = {0};
    for (int i = 1; i <= DT_KEYS_MAX + 1; i++) {
        dt_buffer_add_char(&many, (char)('a' + i));
        dt_buffer_add_bytes(&many, DT_LITERAL(KEY_A "\n"));
        assert_int_equal(dt_keys_replace(keys, dt_buffer_bytes(&many), &problem), i <= DT_KEYS_MAX);
    }
    dt_buffer_free(&many);
    dt_keys_destroy(keys);
}

static int take_all(dt_throttle *throttle, const char *name, int64_t steady_ms) {
    int count = 0;
    while (count < 1000 &&
           dt_throttle_take(throttle, &(dt_bucket){dt_string(name), 20, 40}, steady_ms)) {
        count++;
    }
    return count;
}

static void a_bucket_gives_its_burst_and_then_its_rate(void **state) {
    (void)state;
    dt_throttle *throttle = dt_throttle_create();
    assert_non_null(throttle);
    assert_int_equal(take_all(throttle, "ada", 0), 40);
    assert_int_equal(take_all(throttle, "bob", 0), 40);
    for (int64_t ms = 1; ms <= 1000; ms++) {
        assert_int_equal(take_all(throttle, "ada", ms), ms % 50 == 0);
    }
    assert_int_equal(take_all(throttle, "ada", 3600000), 40);
    dt_throttle_destroy(throttle);
}

static void a_crowd_of_new_names_does_not_refill_an_empty_bucket(void **state) {
    (void)state;
    dt_throttle *throttle = dt_throttle_create();
    assert_non_null(throttle);
    assert_int_equal(take_all(throttle, "ada", 0), 40);
    for (int i = 0; i < 10000; i++) {
        dt_bytes name = {(const char *)&i, sizeof i};
        assert_true(dt_throttle_take(throttle, &(dt_bucket){name, 20, 40}, i / 10));
    }
    assert_int_equal(take_all(throttle, "ada", 1000), 20);
    dt_throttle_destroy(throttle);
}

static void a_malformed_range_is_not_read_as_a_wider_one(void **state) {
    (void)state;
    static const char *const wrong[] = {"",           "10.0.0",      "10.0.0.0/", "10.0.0.0/33",
                                        "10.0.0.0/x", "10.0.0.0/-1", "::/129",    "/8"};
    dt_network network;
    for (size_t i = 0; i < DT_COUNT(wrong); i++) {
        assert_false(dt_network_parse(dt_string(wrong[i]), &network));
    }
    assert_true(dt_network_parse(DT_LITERAL("10.0.0.0/8"), &network));
    assert_int_equal(network.bits, 104);
    assert_true(dt_network_parse(DT_LITERAL("fd00::/8"), &network));
    assert_int_equal(network.bits, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_minted_token_is_what_another_library_makes),
        cmocka_unit_test(a_token_keeps_any_actor_and_ends_on_the_millisecond),
        cmocka_unit_test(two_viewers_of_one_moment_get_different_tokens),
        cmocka_unit_test(no_changed_or_shortened_credential_passes),
        cmocka_unit_test(rotation_ends_only_the_removed_keys_callers),
        cmocka_unit_test(an_unfit_key_file_changes_nothing_and_is_not_quoted),
        cmocka_unit_test(a_bucket_gives_its_burst_and_then_its_rate),
        cmocka_unit_test(a_crowd_of_new_names_does_not_refill_an_empty_bucket),
        cmocka_unit_test(a_malformed_range_is_not_read_as_a_wider_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
