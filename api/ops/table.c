// The API's columns of the operation table.
#include "ops/parts.h"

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

#define ROW(op, name, methods, path, roles, decider, route, traits, takes, needs, summary) \
    {path, summary, methods, roles, traits, dt_run_##route},

const dt_operation dt_operations[DT_OPS_COUNT] = {DT_OPS(ROW)};
