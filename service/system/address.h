// Network addresses: the one that is listened on, and those by which nodes reach each other.
#ifndef DT_SERVICE_ADDRESS_H
#define DT_SERVICE_ADDRESS_H

#include <netdb.h>
#include <stdbool.h>

typedef struct dt_address {
    union {
        struct sockaddr any;
        struct sockaddr_in four; // Its port is that of `six` too.
        struct sockaddr_in6 six;
    };
    socklen_t size;
} dt_address;

enum { DT_ADDRESS_TEXT_BYTES = 80 };

// Splits HOST:PORT or [HOST]:PORT. Returns the port, or -1 if the text is neither.
int dt_address_split(const char *text, char host[NI_MAXHOST]);
// Chooses among the addresses that a name has.
dt_address dt_address_choose(const struct addrinfo *found, int port);
// Reads and resolves the value of --listen. False after a complaint.
bool dt_address_parse(const char *flag, const char *text, dt_address *address);
void dt_address_write(const dt_address *address, char out[DT_ADDRESS_TEXT_BYTES]);
// Whether it is 0.0.0.0 or [::]. Either one takes connections over IPv4.
bool dt_address_is_wildcard(const dt_address *address);
// Keeps the port. `host` is in host order, as INADDR_LOOPBACK is.
void dt_address_set_four(dt_address *address, in_addr_t host);
// What other nodes should dial: `given` if it is not NULL, or else the address that is listened
// on. False after a complaint.
bool dt_address_advertise(const dt_address *address, const char *given, char *out, size_t capacity);
// A listening socket that does not block, or -1 after a complaint. Port 0 becomes the one chosen.
int dt_address_listen(const char *flag, dt_address *address);

#endif
