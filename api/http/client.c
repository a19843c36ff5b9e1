// Addresses, and who the client is when a proxy speaks for it.
#include "http/request.h"

#include "api/text.h"

#include <arpa/inet.h>
#include <stdlib.h>

enum { ALL_BITS = 128, MAPPED_BYTES = 12, SUBSCRIBER_BYTES = 8 };

static const dt_network MAPPED = {{[10] = 0xff, [11] = 0xff}, MAPPED_BYTES * 8};

static bool contains(const dt_network *network, const dt_network *host) {
    size_t whole = (size_t)network->bits / 8;
    int rest = network->bits % 8;
    return memcmp(network->address, host->address, whole) == 0 &&
           (rest == 0 || (network->address[whole] ^ host->address[whole]) >> (8 - rest) == 0);
}

bool dt_network_parse(dt_bytes text, dt_network *network) {
    char address[INET6_ADDRSTRLEN];
    char length[4];
    if (!dt_text_terminate(dt_text_take(&text, '/'), address, sizeof address) ||
        !dt_text_terminate(text, length, sizeof length)) {
        return false;
    }
    *network = MAPPED;
    if (inet_pton(AF_INET, address, network->address + MAPPED_BYTES) != 1) {
        network->bits = 0;
        if (inet_pton(AF_INET6, address, network->address) != 1) {
            return false;
        }
    }
    if (!text.data) {
        network->bits = ALL_BITS;
        return true;
    }
    network->bits += (int)strtol(length, NULL, 10);
    return text.size && strspn(length, "0123456789") == text.size && network->bits <= ALL_BITS;
}

dt_bytes dt_host_of(dt_bytes authority) {
    dt_bytes rest = authority;
    if (dt_text_skip(&rest, DT_LITERAL("["))) {
        return dt_text_take(&rest, ']');
    }
    dt_bytes host = dt_text_take(&rest, ':');
    return rest.size && memchr(rest.data, ':', rest.size) ? authority : host;
}

static dt_network network_of(const struct sockaddr *address) {
    dt_network network = MAPPED;
    network.bits = ALL_BITS;
    if (address->sa_family == AF_INET6) {
        memcpy(network.address, &((const struct sockaddr_in6 *)address)->sin6_addr, 16);
    } else {
        memcpy(network.address + MAPPED_BYTES, &((const struct sockaddr_in *)address)->sin_addr, 4);
    }
    return network;
}

bool dt_network_is_loopback(const dt_network *network) {
    static const dt_network four = {{[10] = 0xff, [11] = 0xff, [12] = 127}, MAPPED_BYTES * 8 + 8};
    static const dt_network six = {{[15] = 1}, ALL_BITS};
    return network->bits == ALL_BITS && (contains(&four, network) || contains(&six, network));
}

bool dt_address_is_loopback(const struct sockaddr *address) {
    dt_network network = network_of(address);
    return dt_network_is_loopback(&network);
}

static bool is_proxy(const dt_server_config *config, const dt_network *host) {
    for (size_t i = 0; i < config->proxy_count; i++) {
        if (contains(&config->proxies[i], host)) {
            return true;
        }
    }
    return false;
}

// One IPv6 customer has a whole /64 to pick addresses from.
static void set_name(dt_client *client, dt_network host) {
    bool is_four = contains(&MAPPED, &host);
    if (!is_four) {
        memset(host.address + SUBSCRIBER_BYTES, 0, sizeof host.address - SUBSCRIBER_BYTES);
    }
    if (!inet_ntop(is_four ? AF_INET : AF_INET6, host.address + (is_four ? MAPPED_BYTES : 0),
                   client->name, sizeof client->name)) {
        client->name[0] = '\0';
    }
}

void dt_client_init(dt_client *client, const dt_server_config *config,
                    const struct sockaddr *address) {
    client->peer = network_of(address);
    client->is_proxy = is_proxy(config, &client->peer);
    set_name(client, client->peer);
}

typedef struct forwarded_chain {
    const dt_server_config *config;
    dt_network origin;
    bool has_origin;
} forwarded_chain;

// Each proxy appends the address that it saw, to the list or on a line of its own. So the client is
// the last entry that is no trusted proxy, and what stands before it is whatever the client chose
// to send. If that entry is no address, the proxy that wrote it stands in.
static enum MHD_Result follow_chain(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    forwarded_chain *state = context;
    dt_bytes list = strcasecmp(name, "X-Forwarded-For") == 0 ? dt_string(value) : (dt_bytes){0};
    while (list.size) {
        dt_network hop;
        if (!dt_network_parse(dt_host_of(dt_text_trim(dt_text_take(&list, ','))), &hop)) {
            state->has_origin = false;
        } else if (!state->has_origin || !is_proxy(state->config, &hop)) {
            state->origin = hop;
            state->has_origin = true;
        }
    }
    return MHD_YES;
}

dt_bytes dt_client_name(dt_client *client, const dt_server_config *config,
                        struct MHD_Connection *connection) {
    if (client->is_proxy) {
        forwarded_chain state = {.config = config};
        MHD_get_connection_values(connection, MHD_HEADER_KIND, follow_chain, &state);
        set_name(client, state.has_origin ? state.origin : client->peer);
    }
    return dt_string(client->name);
}
