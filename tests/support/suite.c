#include "suite.h"

#include "server.h"

enum { TESTS_MAX = 256 };

static void (*bodies[TESTS_MAX])(void);
static struct CMUnitTest tests[TESTS_MAX];
static size_t test_count;

static void run_body(void **state) {
    void (**body)(void) = *state;
    trying("%s", "");
    (*body)();
}

void suite_add(const char *name, void (*body)(void)) {
    assert_true(test_count < TESTS_MAX);
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){
        .name = name, .test_func = run_body, .initial_state = &bodies[test_count]};
    test_count++;
}

int main(int count, char **arguments) {
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return servers_finish(_cmocka_run_group_tests(arguments[0], tests, test_count, NULL, NULL));
}
