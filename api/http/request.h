// Reading a request's head: its headers, its route and who sent it.
#ifndef DT_API_HTTP_REQUEST_H
#define DT_API_HTTP_REQUEST_H

#include "api/server.h"

#include <microhttpd.h>

enum { DT_METHOD_HEAD = 16, DT_METHOD_OPTIONS = 32 };

// One of DT_METHOD_*, or 0.
unsigned dt_method_parse(const char *name);
// As the Allow header has them.
void dt_methods_write(unsigned methods, char *out, size_t capacity);

// The headers that mean something here. They point into libmicrohttpd's memory, which is good only
// during its callbacks. A header that was not sent has no `data`.
typedef struct dt_head {
    dt_bytes host;
    dt_bytes origin;
    dt_bytes authorization;
    dt_bytes idempotency_key;
    dt_bytes if_match;
    dt_bytes if_none_match;
    dt_bytes content_length;
    dt_bytes content_encoding;
    dt_bytes transfer_encoding;
    uint64_t body_bytes; // As declared; 0 if it is chunked.
    bool is_forwarded;   // It has a header that a proxy adds.
    bool is_version_1_0;
} dt_head;

// Fails if the headers could be read in two ways, and so where the request ends is in doubt.
bool dt_head_read(struct MHD_Connection *connection, const char *version, dt_head *head,
                  dt_problem *problem);

enum { DT_PATH_IDS_MAX = 2, DT_PATH_SEGMENTS_MAX = 6, DT_PARAMETERS_MAX = 16 };

typedef struct dt_pattern {
    dt_bytes segments[DT_PATH_SEGMENTS_MAX];
    size_t count;
} dt_pattern;

// The operations' paths, split once.
typedef struct dt_router {
    dt_pattern patterns[DT_OPS_COUNT];
} dt_router;

typedef struct dt_match {
    dt_op op;         // DT_OPS_COUNT if no operation has this path and method.
    unsigned methods; // Those that the path takes, when there is no operation.
    size_t id_count;
    dt_parameter ids[DT_PATH_IDS_MAX]; // Still percent-encoded. The first is the world.
} dt_match;

void dt_router_init(dt_router *router);
dt_match dt_router_match(const dt_router *router, unsigned method, dt_bytes path);

// A call's fields from outside its body, copied so that they outlive the connection.
typedef struct dt_arguments {
    dt_buffer text;
    dt_bytes world_id;
    dt_bytes token; // The stream's `token=`, which is not among the parameters.
    dt_parameter parameters[DT_PARAMETERS_MAX];
    size_t count;
} dt_arguments;

// `target_bytes` is the size of the path and the query together.
bool dt_arguments_read(dt_arguments *arguments, struct MHD_Connection *connection,
                       size_t target_bytes, const dt_match *match, const dt_head *head,
                       dt_problem *problem);

// What a connection last presented, so that a token is verified once and not for each request.
typedef struct dt_http_auth {
    dt_buffer credential;
    dt_caller caller;
    char viewer_name[24]; // Tells a viewer's token from others, and gives nothing of it away.
} dt_http_auth;

// Whether a page from this origin may read answers.
bool dt_origin_is_allowed(const dt_server_config *config, dt_bytes origin);
// With no key, refuses what may have come from elsewhere: through a proxy, or from a web page.
bool dt_check_site(const dt_server_config *config, const dt_head *head, const char *path,
                   dt_problem *problem);
// Sets `auth->caller`, which is zero if there are keys and no credentials.
bool dt_authenticate(const dt_server_config *config, const dt_head *head, dt_bytes query_token,
                     dt_http_auth *auth, dt_problem *problem);
// For a request that has waited since it was authenticated.
bool dt_check_again(const dt_server_config *config, const dt_caller *caller, dt_problem *problem);

typedef struct dt_client {
    dt_network peer;
    char name[INET6_ADDRSTRLEN];
    bool is_proxy;
} dt_client;

// Drops a port, and the brackets around an IPv6 address.
dt_bytes dt_host_of(dt_bytes authority);
bool dt_network_is_loopback(const dt_network *network);
void dt_client_init(dt_client *client, const dt_server_config *config,
                    const struct sockaddr *address);
// The name under which its rates are counted: its address, or behind a proxy the one forwarded.
dt_bytes dt_client_name(dt_client *client, const dt_server_config *config,
                        struct MHD_Connection *connection);

#endif
