// Listening on a kernel that has no IPv6, which this file's `socket` imitates.
#include "system/address.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
int socket(int family, int type, int protocol) {
    if (family == AF_INET6) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    return (int)syscall(SYS_socket, family, type, protocol);
}

static void every_address_means_ipv4_alone(void **state) {
    (void)state;
    dt_address address;
    assert_true(dt_address_parse("--listen", "[::]:0", &address));
    int fd = dt_address_listen("--listen", &address);
    assert_true(fd >= 0);
    assert_int_equal(address.any.sa_family, AF_INET);
    assert_true(dt_address_is_wildcard(&address));
    close(fd);
}

// Falling back here would open a service with no key to the network.
static void one_ipv6_address_is_refused(void **state) {
    (void)state;
    dt_address address;
    assert_true(dt_address_parse("--listen", "[::1]:0", &address));
    assert_int_equal(dt_address_listen("--listen", &address), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_address_means_ipv4_alone),
        cmocka_unit_test(one_ipv6_address_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
