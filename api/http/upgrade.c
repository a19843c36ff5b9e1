// The WebSocket handshake (RFC 6455), and the hand-over of its socket.
#include "http/http.h"

#include "api/text.h"

#include <fcntl.h>

enum { KEY_CHARS = 24, KEY_DIGITS = 22 };

typedef struct search {
    const char *name;
    dt_bytes word;
    bool is_present;
    bool has_word;
} search;

static enum MHD_Result visit_header(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    search *state = context;
    dt_bytes list = strcasecmp(name, state->name) == 0 ? dt_string(value) : (dt_bytes){0};
    while (list.size) {
        state->is_present = true;
        state->has_word |=
            dt_text_equal_folded(dt_text_trim(dt_text_take(&list, ',')), state->word);
    }
    return MHD_YES;
}

// A list may be spread over several headers of one name.
static search search_list(const dt_connection *connection, const char *name, const char *word) {
    search state = {name, dt_string(word)};
    MHD_get_connection_values(connection->http, MHD_HEADER_KIND, visit_header, &state);
    return state;
}

// None unless it is the base64 of 16 bytes.
static dt_bytes find_key(const dt_connection *connection) {
    dt_bytes key = dt_text_trim(dt_string(
        MHD_lookup_connection_value(connection->http, MHD_HEADER_KIND, "Sec-WebSocket-Key")));
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    bool is_valid = key.size == KEY_CHARS && strspn(key.data, digits) == KEY_DIGITS &&
                    memcmp(key.data + KEY_DIGITS, "==", 2) == 0;
    return is_valid ? key : (dt_bytes){0};
}

// A client that offers both can read either, and the binary one is the smaller.
static bool choose_subprotocol(dt_connection *connection) {
    search binary = search_list(connection, "Sec-WebSocket-Protocol", DT_PROTOCOL_BINARY);
    search json = search_list(connection, "Sec-WebSocket-Protocol", DT_PROTOCOL_JSON);
    connection->subprotocol = binary.has_word ? DT_PROTOCOL_BINARY
                              : json.has_word ? DT_PROTOCOL_JSON
                                              : NULL;
    connection->call.binary = binary.has_word;
    return binary.has_word || json.has_word || !json.is_present;
}

static const char *find_fault(dt_connection *connection, const char *version) {
    if (connection->is_head || !search_list(connection, "Upgrade", "websocket").has_word ||
        !search_list(connection, "Connection", "upgrade").has_word ||
        strcmp(version, MHD_HTTP_VERSION_1_1) != 0) {
        return "The stream is a WebSocket: it needs GET, HTTP/1.1, Upgrade: websocket and "
               "Connection: "
               "Upgrade, which a proxy must pass on. Over plain HTTP, poll /events.";
    }
    if (!search_list(connection, "Sec-WebSocket-Version", "13").has_word) {
        connection->reply.names_version = true;
        return "Sec-WebSocket-Version must be 13.";
    }
    if (find_key(connection).size == 0) {
        return "Sec-WebSocket-Key must be the base64 of 16 bytes.";
    }
    if (!choose_subprotocol(connection)) {
        return "Offer the subprotocol " DT_PROTOCOL_JSON " or " DT_PROTOCOL_BINARY ", or none.";
    }
    return NULL;
}

static bool admit(dt_connection *connection, dt_problem *problem) {
    return dt_sockets_admit(connection->server->sockets, problem) &&
           dt_hold(&connection->holding, DT_POOL_SOCKETS, 1, problem);
}

bool dt_upgrade_check(dt_connection *connection, const char *version, dt_problem *problem) {
    const char *fault = find_fault(connection, version);
    return fault ? dt_fail(problem, DT_ERROR_BAD_REQUEST, NULL, "%s", fault)
                 : admit(connection, problem);
}

bool dt_upgrade_hand_over(dt_connection *connection, dt_problem *problem) {
    dt_call *call = &connection->call;
    dt_upgrade upgrade = {
        .fd = -1,
        .key = find_key(connection),
        .subprotocol = connection->subprotocol,
        .caller = call->caller,
        .world_id = call->world_id,
        .client = call->client,
        .subscriber = call->subscriber,
        .holding = &connection->holding,
    };
    call->subscriber = NULL;
    if (dt_check_again(&connection->server->config, call->caller, problem) &&
        admit(connection, problem)) {
        upgrade.fd = fcntl(connection->fd, F_DUPFD_CLOEXEC, 0);
        if (upgrade.fd < 0) {
            dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED, "File descriptors have run out.");
        }
    }
    if (upgrade.fd < 0) {
        dt_subscriber_destroy(upgrade.subscriber);
        return false;
    }
    // Even if this fails the socket may have been written to, so it can only be closed.
    dt_sockets_adopt(connection->server->sockets, &upgrade);
    return true;
}

bool dt_upgrade_check_peer(dt_connection *connection, const dt_head *head, dt_problem *problem) {
    // A link's pass is good for a server's rights, and a proxy is a way in from outside.
    if (head->is_forwarded || head->is_version_1_0) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "This route is for the other nodes of the cluster, and refuses a request "
                       "that came through a proxy. Give each node an --advertise address that the "
                       "others reach directly.");
    }
    const dt_peer_acceptor *peers = connection->server->config.peers;
    if (!peers->admit(peers, head->authorization) || !find_key(connection).size) {
        return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                       "This route is for the other nodes of the cluster.");
    }
    connection->handler = DT_HANDLER_PEER;
    return true;
}

void dt_upgrade_hand_over_peer(dt_connection *connection) {
    dt_peer_acceptor *peers = connection->server->config.peers;
    int fd = fcntl(connection->fd, F_DUPFD_CLOEXEC, 0);
    if (fd >= 0) {
        peers->adopt(peers, fd, find_key(connection));
    }
}
