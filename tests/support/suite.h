// TEST defines a test and lists it, so none can be forgotten. A program that uses it needs no main,
// and takes a pattern such as '*door*' to run only some tests.
#ifndef DT_TESTS_SUITE_H
#define DT_TESTS_SUITE_H

void suite_add(const char *name, void (*body)(void));

#define TEST(name) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { \
        suite_add(#name, name); \
    } \
    static void name(void)

#endif
