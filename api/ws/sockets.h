// The WebSocket side of the port: libwebsockets on the process's loop, fed with connections that
// the HTTP side has authenticated and given a subscriber.
#ifndef DT_API_WS_SOCKETS_H
#define DT_API_WS_SOCKETS_H

#include "api/server.h"

#define DT_PROTOCOL_JSON "detent.v1.json"
#define DT_PROTOCOL_BINARY "detent.v1.bin"

typedef struct dt_sockets dt_sockets;

// The configuration outlives it. NULL, with the cause logged, if libwebsockets could not start.
dt_sockets *dt_sockets_create(const dt_server_config *config);

// Whether it takes sockets. Ask just before adopting; asking before the subscriber is made as well
// saves a capture.
bool dt_sockets_admit(const dt_sockets *sockets, dt_problem *problem);

// A checked handshake that has had no answer yet. What it points to is copied.
typedef struct dt_upgrade {
    int fd;                  // A duplicate that nothing else will read, write or shut down.
    dt_bytes key;            // Sec-WebSocket-Key: 24 characters of base64.
    const char *subprotocol; // NULL if none was offered; the stream is then JSON.
    const dt_caller *caller;
    dt_bytes world_id;
    dt_bytes client;
    dt_subscriber *subscriber; // Not started.
    dt_holding *holding;       // The socket takes it over.
} dt_upgrade;

// Answers 101 and starts the subscriber. It takes the descriptor, whose options it sets, and the
// subscriber, and frees both if it fails.
void dt_sockets_adopt(dt_sockets *sockets, const dt_upgrade *upgrade);

// The descriptors that it holds, closing ones included.
size_t dt_sockets_count(const dt_sockets *sockets);

// After the keys have changed: closes with 4001 the sockets that no key vouches for.
void dt_sockets_check_keys(dt_sockets *sockets);

// Shutting down takes three steps. First this closes the open sockets with 1012, each after the
// replies that it is owed, and refuses new ones. Run the loop until the count is 0, or for as long
// as is worth waiting.
void dt_sockets_stop(dt_sockets *sockets);
// Then this drops the rest and closes the loop's handles. Run the loop until it has none left.
void dt_sockets_close(dt_sockets *sockets);
// Last, once every call is done (so after the host is destroyed), and before the API is destroyed
// and the loop is closed. Takes NULL.
void dt_sockets_destroy(dt_sockets *sockets);

#endif
