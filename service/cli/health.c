// `detent health`: /readyz for an image that has no curl.
#include "cli/commands.h"
#include "cli/options.h"
#include "observe/logs.h"
#include "system/address.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 3 };

// The size of the answer, or -1 with errno set.
static ssize_t ask(int fd, const dt_address *address, char *answer, size_t capacity) {
    static const char request[] = "GET /readyz HTTP/1.0\r\n\r\n";
    const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        connect(fd, &address->any, address->size) != 0 ||
        send(fd, request, sizeof request - 1, MSG_NOSIGNAL) < 0) {
        return -1;
    }
    return recv(fd, answer, capacity, MSG_WAITALL);
}

static bool is_ready(const dt_address *address) {
    char name[DT_ADDRESS_TEXT_BYTES];
    dt_address_write(address, name);
    char answer[2048] = "";
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ssize_t size = fd < 0 ? -1 : ask(fd, address, answer, sizeof answer - 1);
    int error = errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno;
    if (fd >= 0) {
        close(fd);
    }
    if (size < 0) {
        return dt_complain("no answer from %s: %s", name, strerror(error));
    }
    if (strncmp(answer, "HTTP/1.", 7) != 0 || strncmp(answer + 8, " 200 ", 5) != 0) {
        const char *body = strstr(answer, "\r\n\r\n");
        return dt_complain("%s is not ready: %s", name, body ? body + 4 : "no HTTP answer");
    }
    return true;
}

int dt_health_command(int argc, char **argv) {
    dt_options options;
    dt_address address;
    if (!dt_options_read(&options, argc, argv) ||
        !dt_address_parse("--listen", options.listen, &address)) {
        return DT_EXIT_WRONG_CALL;
    }
    // Not ::1, since a container may lack it.
    if (dt_address_is_wildcard(&address)) {
        dt_address_set_four(&address, INADDR_LOOPBACK);
    }
    if (!is_ready(&address)) {
        return EXIT_FAILURE;
    }
    puts("ready");
    return EXIT_SUCCESS;
}
