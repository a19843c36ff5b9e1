#include "system/address.h"

#include "api/text.h"
#include "observe/logs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// The kernel lowers this to net.core.somaxconn.
enum { BACKLOG = 65535 };

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits >= 1 && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= UINT16_MAX;
}

int dt_address_split(const char *text, char host[NI_MAXHOST]) {
    const char *colon = strrchr(text, ':');
    dt_bytes name = {text, colon ? (size_t)(colon - text) : 0};
    if (name.size > 2 && name.data[0] == '[' && name.data[name.size - 1] == ']') {
        name = (dt_bytes){name.data + 1, name.size - 2};
    }
    bool ok = name.size && is_port(colon + 1) && dt_text_terminate(name, host, NI_MAXHOST);
    return ok ? (int)strtol(colon + 1, NULL, 10) : -1;
}

// A name with both kinds of address, such as localhost, gets the one that every client tries.
dt_address dt_address_choose(const struct addrinfo *found, int port) {
    while (found->ai_family != AF_INET && found->ai_next) {
        found = found->ai_next;
    }
    dt_address address = {.size = found->ai_addrlen};
    memcpy(&address.six, found->ai_addr, found->ai_addrlen);
    address.four.sin_port = htons((in_port_t)port);
    return address;
}

bool dt_address_parse(const char *flag, const char *text, dt_address *address) {
    char host[NI_MAXHOST];
    int port = dt_address_split(text, host);
    if (port < 0) {
        return dt_complain("%s takes HOST:PORT, as in 127.0.0.1:7770, not '%s'", flag, text);
    }
    struct addrinfo *found;
    int error = getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error) {
        return dt_complain("%s: cannot find the host '%s': %s", flag, host, gai_strerror(error));
    }
    *address = dt_address_choose(found, port);
    freeaddrinfo(found);
    return true;
}

void dt_address_write(const dt_address *address, char out[DT_ADDRESS_TEXT_BYTES]) {
    char host[64] = "?";
    char port[8] = "?";
    getnameinfo(&address->any, address->size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool is_six = address->any.sa_family == AF_INET6;
    snprintf(out, DT_ADDRESS_TEXT_BYTES, is_six ? "[%s]:%s" : "%s:%s", host, port);
}

bool dt_address_is_wildcard(const dt_address *address) {
    return address->any.sa_family == AF_INET ? address->four.sin_addr.s_addr == htonl(INADDR_ANY)
                                             : IN6_IS_ADDR_UNSPECIFIED(&address->six.sin6_addr);
}

void dt_address_set_four(dt_address *address, in_addr_t host) {
    struct sockaddr_in four = {
        .sin_family = AF_INET, .sin_port = address->four.sin_port, .sin_addr.s_addr = htonl(host)};
    *address = (dt_address){.four = four, .size = sizeof four};
}

// [::] means every address: IPv4 too, whatever the system's default, and IPv4 alone on a kernel
// that has no IPv6. One image can then run on any network.
static int open_socket(dt_address *address) {
    const int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    const int no = 0;
    int fd = socket(address->any.sa_family, type, 0);
    if (address->any.sa_family != AF_INET6 || !dt_address_is_wildcard(address)) {
        return fd;
    }
    if (fd < 0 && errno == EAFNOSUPPORT) {
        dt_address_set_four(address, INADDR_ANY);
        return socket(AF_INET, type, 0);
    }
    if (fd >= 0 && setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

int dt_address_listen(const char *flag, dt_address *address) {
    const int yes = 1;
    int fd = open_socket(address);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(fd, &address->any, address->size) == 0 && listen(fd, BACKLOG) == 0 &&
        getsockname(fd, &address->any, &address->size) == 0) {
        return fd;
    }
    const char *cause = strerror(errno);
    char text[DT_ADDRESS_TEXT_BYTES];
    dt_address_write(address, text);
    dt_complain("cannot listen on %s: %s; %s chooses another address", text, cause, flag);
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

bool dt_address_advertise(const dt_address *address, const char *given, char *out,
                          size_t capacity) {
    char text[NI_MAXHOST] = "";
    if (given) {
        return (dt_address_split(given, text) > 0 && !strchr(given, '/') &&
                dt_text_terminate(dt_string(given), out, capacity)) ||
               dt_complain("--advertise takes HOST:PORT, as in 10.0.0.5:7770, not '%s'", given);
    }
    if (!dt_address_is_wildcard(address)) {
        dt_address_write(address, text);
        return dt_text_terminate(dt_string(text), out, capacity);
    }
    unsigned port = ntohs(address->four.sin_port);
    return (gethostname(text, sizeof text - 1) == 0 &&
            (size_t)snprintf(out, capacity, "%s:%u", text, port) < capacity) ||
           dt_complain("this machine's name cannot be used for the cluster; give --advertise");
}
