// The operation table. Routing, permissions, batches, sockets and the schemas all read it.
#include "api/ops.h"

#define WORLD "/v1/worlds/{world}"
#define OBJECT WORLD "/objects/{object}"
#define ACTOR WORLD "/actors/{actor}"
#define CONSUMER WORLD "/consumers/{consumer}"

enum {
    GET = DT_METHOD_GET,
    POST = DT_METHOD_POST,
    PUT = DT_METHOD_PUT | DT_METHOD_POST,
    DELETE = DT_METHOD_DELETE,
    SERVERS = 1 << DT_ROLE_SERVER,
    PLAYERS = SERVERS | 1 << DT_ROLE_PLAYER,
    VIEWERS = PLAYERS | 1 << DT_ROLE_VIEWER,
    GUESTS = 1 << DT_ROLE_NONE, // With no credentials, or with a guest's token.
};

// An operation that a batch or a socket may name, and one that is only a route.
#define MESSAGE(methods, path, roles, summary) \
    { path, summary, methods, roles, DT_BODY_REQUEST, true, true }
#define ROUTE(methods, path, roles, body, summary) \
    { path, summary, methods, roles, DT_BODY_##body, false, true }

const dt_operation dt_operations[DT_OPS_COUNT] = {
    [DT_OP_PRESS] = MESSAGE(POST, OBJECT "/press", PLAYERS, "Press a command of an object."),
    [DT_OP_CANCEL] = MESSAGE(POST, OBJECT "/cancel", PLAYERS, "Cancel a run."),
    [DT_OP_COMMIT] = MESSAGE(POST, OBJECT "/commit", SERVERS, "Commit a run's payload."),
    [DT_OP_ARRIVE] = MESSAGE(POST, OBJECT "/arrive", SERVERS, "End a run's approach."),
    [DT_OP_RENEW] = MESSAGE(POST, OBJECT "/renew", SERVERS, "Restart a manual payload's timeout."),
    [DT_OP_SET] = MESSAGE(POST, OBJECT "/state", SERVERS, "Write an object's state."),
    [DT_OP_GET] = MESSAGE(GET, OBJECT, VIEWERS, "Get an object."),
    [DT_OP_LIST] = MESSAGE(GET, WORLD "/objects", VIEWERS, "List objects in the order of ids."),
    [DT_OP_SPAWN] = MESSAGE(PUT, OBJECT, SERVERS, "Spawn or redefine an object."),
    [DT_OP_REMOVE] = MESSAGE(DELETE, OBJECT, SERVERS, "Remove an object for good."),
    [DT_OP_GET_ACTOR] = MESSAGE(GET, ACTOR, PLAYERS, "Get an actor's tags, pose and run."),
    // A player gets no further than a pose, and only under trustPlayerPose.
    [DT_OP_ACTOR] = MESSAGE(PUT, ACTOR, PLAYERS, "Set an actor's tags or pose."),
    [DT_OP_LEAVE] = MESSAGE(DELETE, ACTOR, SERVERS, "Disconnect an actor and erase its tags."),
    [DT_OP_DISCONNECT] =
        MESSAGE(POST, ACTOR "/disconnect", SERVERS, "Cancel an actor's run and forget its pose."),
    [DT_OP_FOCUS] = MESSAGE(POST, ACTOR "/focus", PLAYERS, "Get an actor's focus and prompt."),
    [DT_OP_GET_RUN] = MESSAGE(GET, WORLD "/runs/{run}", PLAYERS, "Get a live or recent run."),
    [DT_OP_ACK] = MESSAGE(PUT, CONSUMER, SERVERS, "Create a consumer, or move it forward."),
    [DT_OP_ADVANCE] = MESSAGE(POST, WORLD "/clock", SERVERS, "Advance a manual clock."),
    [DT_OP_TIME] = MESSAGE(0, NULL, VIEWERS, "Get the world's time."),
    [DT_OP_READ_CONSUMER] =
        ROUTE(GET, CONSUMER, SERVERS, REQUEST, "Wait for a consumer's unacknowledged commits."),
    [DT_OP_DELETE_CONSUMER] = ROUTE(DELETE, CONSUMER, SERVERS, REQUEST, "Delete a consumer."),
    [DT_OP_GET_WORLD] = ROUTE(GET, WORLD, VIEWERS, REQUEST, "Get a world."),
    [DT_OP_APPLY] = ROUTE(PUT, WORLD, SERVERS, DOCUMENT, "Create a world, or apply it again."),
    [DT_OP_DELETE_WORLD] = ROUTE(DELETE, WORLD, SERVERS, REQUEST, "Delete a world."),
    [DT_OP_EXPORT] = ROUTE(GET, WORLD "/export", SERVERS, REQUEST, "Export a live world."),
    // Each of a batch's operations is authorised singly.
    [DT_OP_BATCH] = ROUTE(POST, WORLD "/batch", PLAYERS, BATCH, "Run operations in order."),
    [DT_OP_EVENTS] = ROUTE(GET, WORLD "/events", VIEWERS, REQUEST, "Wait for events."),
    [DT_OP_STREAM] = ROUTE(GET, WORLD "/stream", VIEWERS, REQUEST, "Subscribe over WebSocket."),
    // A guest gets a token only from a world that has `guests`.
    [DT_OP_TOKENS] = ROUTE(POST, WORLD "/tokens", SERVERS | GUESTS, REQUEST,
                           "Mint a token, or renew a guest's."),
    [DT_OP_STATS] = ROUTE(GET, WORLD "/stats", SERVERS, REQUEST, "Get a world's counters."),
    [DT_OP_WORLDS] = {"/v1/worlds", "List worlds.", GET, SERVERS, DT_BODY_REQUEST},
    [DT_OP_CHECK] = {"/v1/check", "Check a document.", POST, SERVERS, DT_BODY_DOCUMENT},
};
