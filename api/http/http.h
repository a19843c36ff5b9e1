// The state of the HTTP side, shared by its files.
#ifndef DT_API_HTTP_HTTP_H
#define DT_API_HTTP_HTTP_H

#include "http/request.h"
#include "ws/sockets.h"

#define DT_NEVER INT64_MAX

struct dt_server {
    dt_server_config config;
    dt_router router;
    struct MHD_Daemon *daemon;
    dt_sockets *sockets;
    uv_poll_t daemon_poll;
    uv_poll_t listener_poll;
    int spare_fd;            // Given up for a moment, to turn a caller away when there is no other.
    int64_t listen_again_ms; // When accepting has failed for good reason, the time to try again.
    dt_heap deadlines;       // Of connections.
    dt_shares *shares;
    dt_list spare; // Connections that are nobody's, the longest unused first.
    dt_list lingering;
    int64_t now_ms;            // As of this step.
    int64_t unseen_count;      // Accepted, and not taken up until libmicrohttpd 1.0 next runs.
    int64_t close_wait_end_ms; // When stopping, the end of the wait for sockets to close.
    time_t date_second;        // The time of day that `date` gives.
    char date[32];
    size_t parked_count;
    size_t owed_count; // Connections that await an answer or are being sent one.
    bool must_run;     // libmicrohttpd has work.
    bool may_run;      // It may have; it cannot say while requests are parked.
    bool has_answered; // An answer has been queued since it last began to run.
    bool is_draining;
    dt_server_stats stats;
};

// A file that was built in.
typedef struct dt_asset {
    const char *path;
    const char *type;
    const unsigned char *data;
    size_t size;
} dt_asset;

extern const dt_asset dt_assets[]; // Up to one with no path.

typedef struct dt_reply {
    int status;
    const char *type;   // NULL for JSON, or from 400 up for a problem document.
    dt_bytes body;      // Good until the reply has been sent.
    unsigned allow;     // The methods, for a 405 or a preflight.
    uint64_t etag;      // 0 for none.
    bool is_passing;    // Its problem is one that waiting may end.
    bool is_page;       // It is for a browser to show or run.
    bool names_version; // Of WebSocket.
} dt_reply;

typedef enum dt_http_state {
    DT_HTTP_IDLE,     // Between requests.
    DT_HTTP_HEAD,     // The request line has come.
    DT_HTTP_BODY,     // The head has been read, and the body is being kept or dropped.
    DT_HTTP_CALLING,  // The API has the call.
    DT_HTTP_ANSWERED, // The call is done and its reply is not queued yet.
    DT_HTTP_REPLYING,
    DT_HTTP_CUT, // Its time ran out, and whatever else it has sent is ignored.
} dt_http_state;

typedef enum dt_handler {
    DT_HANDLER_REPLY, // The head settled it: a refusal, a preflight or a built-in file.
    DT_HANDLER_OPERATION,
    DT_HANDLER_READINESS,
    DT_HANDLER_METRICS,
    DT_HANDLER_PEER, // Another node's link.
} dt_handler;

// A connection and its one request. It outlives the socket if its call is not done.
typedef struct dt_connection {
    dt_server *server;
    struct MHD_Connection *http; // NULL once libmicrohttpd has let go of it.
    int fd;
    dt_http_state state;
    dt_handler handler;
    bool is_head; // Its method is HEAD.
    bool is_owed;
    bool is_spare;
    bool is_parked;
    bool is_suspended;
    bool has_waited; // It was a long poll.
    const char *subprotocol;
    dt_link spare_link;
    dt_holding holding; // Itself, and its request's body.
    dt_deadline alarm;  // At or before `deadline_ms`, and moved on only when it rings.
    int64_t deadline_ms;
    int64_t started_ms;
    int64_t called_ms;
    uint64_t called_ns;
    size_t target_bytes;
    size_t received_bytes;
    uint64_t declared_bytes;
    uv_poll_t *departure; // Watches for the caller of a long poll leaving.
    const char *origin;   // The request's, in libmicrohttpd's memory, if CORS allows it.
    dt_reply reply;
    dt_buffer body;
    dt_call call;
    struct MHD_Response *last_response; // Used again while it would come out the same.
    dt_bytes last_response_body;
    time_t last_response_second;
    dt_client client;
    dt_http_auth auth;
    dt_arguments arguments;
} dt_connection;

static inline void dt_connection_set_parked(dt_connection *connection, bool is_parked) {
    connection->server->parked_count -= connection->is_parked;
    connection->server->parked_count += is_parked;
    connection->is_parked = is_parked;
}

static inline bool dt_connection_takes_document(const dt_connection *connection) {
    return connection->state == DT_HTTP_BODY && connection->handler == DT_HANDLER_OPERATION &&
           dt_op_is(connection->call.op, DT_OP_DOCUMENT_BODY);
}

// listener.c

bool dt_listener_start(dt_server *server);

// connection.c

// The callbacks that libmicrohttpd makes about a connection's life. `context` is the server.
void dt_connection_notify(void *context, struct MHD_Connection *http, void **socket_context,
                          enum MHD_ConnectionNotificationCode code);
void *dt_connection_begin_request(void *context, const char *target, struct MHD_Connection *http);
void dt_connection_end_request(void *context, struct MHD_Connection *http, void **request_context,
                               enum MHD_RequestTerminationCode code);
void dt_connection_set_deadline(dt_connection *connection, int64_t at_ms);
// Sheds those whose deadline has passed.
void dt_connections_expire(dt_server *server);
// Counts it against the caller of its request, unless that caller has had its share.
bool dt_connection_claim(dt_connection *connection, dt_problem *problem);
// Makes it nobody's, so that it may have to make room for a new one.
void dt_connection_spare(dt_connection *connection);
// Closes the spare one that has been unused for longest. One that has had no answer gets this one.
void dt_connections_evict(dt_server *server, const dt_problem *problem);
void dt_connection_drop_body(dt_connection *connection);
void dt_connection_free(dt_connection *connection);

// plan.c

// Reads the head, and sets the connection's handler and either its call or its reply. False if
// the connection can carry no more, as when there is no telling where the request ends.
bool dt_plan_request(dt_connection *connection, const char *path, const char *method,
                     const char *version);
// Makes the reply a refusal if a body of this size is too much, and says whether it is not.
bool dt_plan_body(dt_connection *connection, uint64_t bytes, size_t new_bytes);
// Sets the reply of a handler that is neither settled nor an operation.
void dt_plan_status(dt_connection *connection);

// exchange.c

enum MHD_Result dt_exchange_handle(void *context, struct MHD_Connection *http, const char *path,
                                   const char *method, const char *version, const char *data,
                                   size_t *size, void **request_context);

// upgrade.c

bool dt_upgrade_check(dt_connection *connection, const char *version, dt_problem *problem);
// Gives the socket and the call's subscriber to the WebSocket side, or destroys the subscriber.
bool dt_upgrade_hand_over(dt_connection *connection, dt_problem *problem);
// The same two steps for another node's link.
bool dt_upgrade_check_peer(dt_connection *connection, const dt_head *head, dt_problem *problem);
void dt_upgrade_hand_over_peer(dt_connection *connection);

// reply.c

// Makes the problem the connection's answer.
void dt_reply_refuse(dt_connection *connection, const dt_problem *problem);
void dt_reply_no_memory(dt_connection *connection);
// Hands the connection's reply to libmicrohttpd.
enum MHD_Result dt_reply_queue(dt_connection *connection);
// These write a short reply straight to a socket that is about to be closed: the connection's own,
// or one for a caller that has not been read.
void dt_reply_send_last(const dt_connection *connection);
void dt_reply_turn_away(dt_server *server, int fd, const dt_problem *problem);

// linger.c

// Takes a socket that has had its last reply, and reads it until the caller has closed its end:
// closing with input unread would reset the connection, and the reply could be lost.
void dt_linger_begin(dt_server *server, int fd);
// Closes those that are due at this time.
void dt_linger_expire(dt_server *server, int64_t now_ms);
int64_t dt_linger_deadline_ms(const dt_server *server);

#endif
