// Numbers are written as printf would write the fewest digits that read back the same.
#include "api/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static void expect_as_printed(double value) {
    char printed[32];
    (void)snprintf(printed, sizeof printed, "%.15g", value);
    dt_buffer out = {0};
    dt_json_number(&out, value);
    dt_buffer_add_char(&out, '\0');
    assert_string_equal(out.data, printed);
    dt_buffer_free(&out);
}

static void short_decimals_keep_their_digits(void **state) {
    (void)state;
    for (int64_t digits = 1; digits < 1000000000000000; digits += digits / 2000 + 1) {
        for (int64_t scale = 10; scale <= 100000; scale *= 10) {
            expect_as_printed((double)digits / (double)scale);
            expect_as_printed((double)-digits / (double)scale);
        }
    }
}

static void a_number_beside_one_is_not_rounded_to_it(void **state) {
    (void)state;
    dt_buffer out = {0};
    dt_json_number(&out, 0.1 + 0.2);
    assert_true(dt_bytes_equal(dt_buffer_bytes(&out), DT_LITERAL("0.30000000000000004")));
    dt_buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(short_decimals_keep_their_digits),
                                       cmocka_unit_test(a_number_beside_one_is_not_rounded_to_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
