// The operations. Routing, permissions, decoding, the rules and the schemas all read this table.
// Nodes name operations to each other by number, so rows are only added at the end.
//
// A row has: the enum and the wire name; the methods, path and roles, as api/ops/table.c defines
// them; the rules' handler dt_decide_NAME; the API's handler dt_run_NAME; its traits; the request
// fields that it takes besides `requestId`, and those that it needs; and a summary.
#ifndef DT_CORE_OP_TABLE_H
#define DT_CORE_OP_TABLE_H

enum {
    DT_OP_WRITES = 1,         // A request id gets it a receipt.
    DT_OP_SHOWS_ACTOR = 2,    // Its answer has the actor.
    DT_OP_ROUTE_ONLY = 4,     // No batch or socket may name it.
    DT_OP_NO_WORLD = 8,       // Its handler gets no turn, and finishes the call itself.
    DT_OP_BATCH_BODY = 16,    // Its body has a batch's limits,
    DT_OP_DOCUMENT_BODY = 32, // or a document's.
};

// clang-format off
#define DT_OF_WORLD "/v1/worlds/{world}"
#define DT_OF_OBJECT DT_OF_WORLD "/objects/{object}"
#define DT_OF_ACTOR DT_OF_WORLD "/actors/{actor}"
#define DT_OF_CONSUMER DT_OF_WORLD "/consumers/{consumer}"
#define DT_OF_BLOCKER DT_OF_WORLD "/blockers/{blocker}"
#define DT_OF_LEVEL "/v1/levels/{level}"
#define DT_RUN_CALL_FIELDS F(OBJECT) | F(ACTOR) | F(RUN) | F(POSE)
#define DT_SEARCH_FIELDS F(OBJECT) | F(ACTOR) | F(ITEM) | F(SINCE) | F(UNTIL) | F(AFTER) | F(LIMIT)
#define DT_VIEW_FIELDS F(WITHIN) | F(AROUND) | F(ACTOR)
#define DT_PRECONDITIONS F(IF_MATCH) | F(IF_NONE_MATCH)
#define DT_FILTER_FIELDS F(AFTER) | F(TYPES) | F(OBJECTS) | F(OBJECT_TAGS) | DT_VIEW_FIELDS

#define DT_OPS(X) \
    X(DT_OP_PRESS, "press", POST, DT_OF_OBJECT "/press", PLAYERS, press, single, DT_OP_WRITES, F(OBJECT) | F(ACTOR) | F(COMMAND) | F(POINT) | F(IF_SERIAL) | F(LAYOUT) | F(POSE) | F(TAGS) | F(BLOCKED) | F(OVERRIDE) | F(INPUT), F(OBJECT), "Press a command of an object.") \
    X(DT_OP_CANCEL, "cancel", POST, DT_OF_OBJECT "/cancel", PLAYERS, run_call, single, DT_OP_WRITES, DT_RUN_CALL_FIELDS | F(PRESS) | F(REASON), F(OBJECT), "Cancel a run.") \
    X(DT_OP_COMMIT, "commit", POST, DT_OF_OBJECT "/commit", SERVERS, run_call, single, DT_OP_WRITES, DT_RUN_CALL_FIELDS, F(OBJECT), "Commit a run's payload.") \
    X(DT_OP_ARRIVE, "arrive", POST, DT_OF_OBJECT "/arrive", SERVERS, run_call, single, DT_OP_WRITES, DT_RUN_CALL_FIELDS, F(OBJECT), "End a run's approach.") \
    X(DT_OP_RENEW, "renew", POST, DT_OF_OBJECT "/renew", SERVERS, run_call, single, DT_OP_WRITES, DT_RUN_CALL_FIELDS, F(OBJECT), "Restart a manual payload's timeout.") \
    X(DT_OP_SET, "set", POST, DT_OF_OBJECT "/state", SERVERS, set, single, DT_OP_WRITES, F(OBJECT) | F(IF_SERIAL) | F(VALUE) | F(OPEN) | F(LOCKED) | F(ENABLED), F(OBJECT), "Write an object's state.") \
    X(DT_OP_GET, "get", GET, DT_OF_OBJECT, VIEWERS, get, single, 0, F(OBJECT), F(OBJECT), "Get an object.") \
    X(DT_OP_LIST, "list", GET, DT_OF_WORLD "/objects", VIEWERS, nothing, single, 0, F(TAG) | F(AFTER) | F(LIMIT) | DT_VIEW_FIELDS, 0, "List objects in the order of ids.") \
    X(DT_OP_SPAWN, "spawn", PUT, DT_OF_OBJECT, SERVERS, spawn, single, DT_OP_WRITES, F(OBJECT) | F(IF_SERIAL) | F(ONCE) | F(PAID_BY) | F(IF_NONE_MATCH), F(OBJECT), "Spawn or redefine an object.") \
    X(DT_OP_REMOVE, "remove", DELETE, DT_OF_OBJECT, SERVERS, remove, single, DT_OP_WRITES, F(OBJECT) | F(IF_SERIAL), F(OBJECT), "Remove an object for good.") \
    X(DT_OP_GET_ACTOR, "get_actor", GET, DT_OF_ACTOR, PLAYERS, get_actor, single, DT_OP_SHOWS_ACTOR, F(ACTOR), 0, "Get an actor's tags, pose and run.") \
    X(DT_OP_ACTOR, "actor", PUT, DT_OF_ACTOR, PLAYERS, actor, single, DT_OP_WRITES | DT_OP_SHOWS_ACTOR, F(ACTOR) | F(POSE) | F(TAGS) | F(ADD_TAGS) | F(REMOVE_TAGS) | F(COUNTS) | F(ADD_COUNTS), 0, "Set an actor's tags, counts or pose.") \
    X(DT_OP_LEAVE, "leave", DELETE, DT_OF_ACTOR, SERVERS, leave, single, DT_OP_WRITES, F(ACTOR), 0, "Disconnect an actor and erase its tags.") \
    X(DT_OP_FOCUS, "focus", POST, DT_OF_ACTOR "/focus", PLAYERS, focus, single, 0, F(ACTOR) | F(POSE) | F(BLOCKED) | F(PAGE) | F(CANDIDATES) | F(PROFILE) | F(EXPLAIN), 0, "Get an actor's focus and prompt.") \
    X(DT_OP_GET_RUN, "get_run", GET, DT_OF_WORLD "/runs/{run}", PLAYERS, get_run, single, 0, F(RUN), F(RUN), "Get a live or recent run.") \
    X(DT_OP_ACK, "ack", PUT, DT_OF_CONSUMER, SERVERS, ack, single, DT_OP_WRITES, F(CONSUMER) | F(CURSOR), F(CONSUMER), "Create a consumer, or move it forward.") \
    X(DT_OP_ADVANCE, "advance", POST, DT_OF_WORLD "/clock", SERVERS, advance, single, DT_OP_WRITES, F(ADVANCE_MS), F(ADVANCE_MS), "Advance a manual clock.") \
    X(DT_OP_TIME, "time", 0, NULL, VIEWERS, nothing, single, 0, 0, 0, "Get the world's time.") \
    X(DT_OP_READ_CONSUMER, "read_consumer", GET, DT_OF_CONSUMER, SERVERS, nothing, read_consumer, DT_OP_ROUTE_ONLY, F(CONSUMER) | F(LIMIT) | F(WAIT_MS), F(CONSUMER), "Wait for a consumer's unacknowledged commits.") \
    X(DT_OP_DELETE_CONSUMER, "delete_consumer", DELETE, DT_OF_CONSUMER, SERVERS, delete_consumer, single, DT_OP_ROUTE_ONLY | DT_OP_WRITES, F(CONSUMER) | F(FORCE), F(CONSUMER), "Delete a consumer.") \
    X(DT_OP_GET_WORLD, "get_world", GET, DT_OF_WORLD, VIEWERS, nothing, get_world, DT_OP_ROUTE_ONLY, 0, 0, "Get a world.") \
    X(DT_OP_APPLY, "apply", PUT, DT_OF_WORLD, SERVERS, nothing, apply, DT_OP_ROUTE_ONLY | DT_OP_DOCUMENT_BODY, F(PRUNE) | F(DRY_RUN) | F(LEVEL) | F(REVISION) | DT_PRECONDITIONS, 0, "Create a world, or apply it again.") \
    X(DT_OP_DELETE_WORLD, "delete_world", DELETE, DT_OF_WORLD, SERVERS, nothing, delete_world, DT_OP_ROUTE_ONLY, F(FORCE) | DT_PRECONDITIONS, 0, "Delete a world.") \
    X(DT_OP_EXPORT, "export", GET, DT_OF_WORLD "/export", SERVERS, nothing, export, DT_OP_ROUTE_ONLY, 0, 0, "Export a live world.") \
    X(DT_OP_BATCH, "batch", POST, DT_OF_WORLD "/batch", PLAYERS, nothing, batch, DT_OP_ROUTE_ONLY | DT_OP_BATCH_BODY, F(AFTER) | F(TYPES), 0, "Run operations in order.") \
    X(DT_OP_EVENTS, "events", GET, DT_OF_WORLD "/events", VIEWERS, nothing, events, DT_OP_ROUTE_ONLY, DT_FILTER_FIELDS | F(LIMIT) | F(WAIT_MS), 0, "Wait for events.") \
    X(DT_OP_STREAM, "stream", GET, DT_OF_WORLD "/stream", VIEWERS, nothing, stream, DT_OP_ROUTE_ONLY, DT_FILTER_FIELDS, 0, "Subscribe over WebSocket.") \
    X(DT_OP_TOKENS, "tokens", POST, DT_OF_WORLD "/tokens", SERVERS | GUESTS, nothing, tokens, DT_OP_ROUTE_ONLY, F(ACTOR) | F(ROLE) | F(TTL_MS), 0, "Mint a token, or renew a guest's.") \
    X(DT_OP_STATS, "stats", GET, DT_OF_WORLD "/stats", SERVERS, nothing, stats, DT_OP_ROUTE_ONLY, 0, 0, "Get a world's counters.") \
    X(DT_OP_WORLDS, "worlds", GET, "/v1/worlds", SERVERS, nothing, worlds, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, F(AFTER) | F(LIMIT) | F(BACKLOG), 0, "List worlds.") \
    X(DT_OP_CHECK, "check", POST, "/v1/check", SERVERS, nothing, check, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD | DT_OP_DOCUMENT_BODY, 0, 0, "Check a document.") \
    X(DT_OP_DISCONNECT, "disconnect", POST, DT_OF_ACTOR "/disconnect", SERVERS, disconnect, single, DT_OP_WRITES, F(ACTOR), 0, "Cancel an actor's run and forget its pose.") \
    X(DT_OP_PUT_BLOCKER, "put_blocker", PUT, DT_OF_BLOCKER, SERVERS, put_blocker, single, DT_OP_WRITES, F(BLOCKER), F(BLOCKER), "Add or replace a blocker.") \
    X(DT_OP_REMOVE_BLOCKER, "remove_blocker", DELETE, DT_OF_BLOCKER, SERVERS, remove_blocker, single, DT_OP_WRITES, F(BLOCKER), F(BLOCKER), "Remove a blocker for good.") \
    X(DT_OP_GET_MESH, "get_mesh", GET, DT_OF_WORLD "/meshes/{mesh}", VIEWERS, nothing, get_mesh, DT_OP_ROUTE_ONLY, F(MESH) | F(IF_NONE_MATCH), F(MESH), "Get a mesh.") \
    X(DT_OP_FIRE, "fire", POST, DT_OF_OBJECT "/fire", SERVERS, fire, single, DT_OP_WRITES, F(OBJECT) | F(ACTOR), F(OBJECT), "Set off an object's effects on fired.") \
    X(DT_OP_SURFACE, "surface", POST, DT_OF_OBJECT "/surface", PLAYERS, surface, single, 0, F(OBJECT) | F(ACTOR) | F(POINT) | F(PAGE), F(OBJECT), "Get an object's prompt for an actor, wherever it stands.") \
    X(DT_OP_FILTER, "filter", 0, NULL, VIEWERS, nothing, single, 0, F(OBJECTS) | F(OBJECT_TAGS) | DT_VIEW_FIELDS, 0, "Replace a socket's filter.") \
    X(DT_OP_MOVE, "move", POST, DT_OF_OBJECT "/move", SERVERS, move, single, DT_OP_WRITES, F(OBJECT) | F(POSITION) | F(ROTATION) | F(DURATION_MS) | F(PARENT) | F(DETACH) | F(CARRIER), F(OBJECT), "Move an object, hang it on another, or give it to an actor.") \
    X(DT_OP_CLOSE, "close", POST, DT_OF_WORLD "/close", SERVERS, closure, single, DT_OP_WRITES, 0, 0, "Refuse new presses, and count the runs under way.") \
    X(DT_OP_OPEN, "open", POST, DT_OF_WORLD "/open", SERVERS, closure, single, DT_OP_WRITES, 0, 0, "Take presses again.") \
    X(DT_OP_REVOKE, "revoke", POST, DT_OF_ACTOR "/revoke", SERVERS, revoke, single, DT_OP_WRITES, F(ACTOR), 0, "Disconnect an actor and refuse the tokens that it has.") \
    X(DT_OP_COMMITS, "commits", GET, DT_OF_WORLD "/commits", SERVERS, nothing, commits, DT_OP_ROUTE_ONLY, DT_SEARCH_FIELDS, 0, "Search a world's commits, newest first.") \
    X(DT_OP_ALL_COMMITS, "all_commits", GET, "/v1/commits", SERVERS, nothing, all_commits, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, DT_SEARCH_FIELDS | F(WORLD), 0, "Search the audit trail of all worlds, newest first.") \
    X(DT_OP_PUT_LEVEL, "put_level", PUT, DT_OF_LEVEL, SERVERS, nothing, put_level, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD | DT_OP_DOCUMENT_BODY, F(LEVEL) | DT_PRECONDITIONS, F(LEVEL), "Store a document as a level's next revision.") \
    X(DT_OP_GET_LEVEL, "get_level", GET, DT_OF_LEVEL, SERVERS, nothing, get_level, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, F(LEVEL) | F(REVISION), F(LEVEL), "Get a level's document.") \
    X(DT_OP_DELETE_LEVEL, "delete_level", DELETE, DT_OF_LEVEL, SERVERS, nothing, delete_level, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, F(LEVEL) | DT_PRECONDITIONS, F(LEVEL), "Delete a level. Its worlds go on.") \
    X(DT_OP_LEVELS, "levels", GET, "/v1/levels", SERVERS, nothing, levels, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, F(AFTER) | F(LIMIT), 0, "List levels.") \
    X(DT_OP_ROLLOUT, "rollout", POST, DT_OF_LEVEL "/rollout", SERVERS, nothing, rollout, DT_OP_ROUTE_ONLY | DT_OP_NO_WORLD, F(LEVEL) | F(REVISION) | F(DRY_RUN), F(LEVEL), "Apply a level to each of its worlds that is behind.") \
    X(DT_OP_CATCH_UP, "catch_up", 0, NULL, SERVERS, nothing, apply, DT_OP_ROUTE_ONLY, F(LEVEL) | F(REVISION) | F(DRY_RUN), F(LEVEL) | F(REVISION), "One world's part of a rollout. Only the service calls it.")
// clang-format on

// Operations from this one on are unknown to the last release.
#define DT_FIRST_NEW_OP DT_OP_DISCONNECT

#endif
