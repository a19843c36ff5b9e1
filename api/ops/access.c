// Who may do what. Whatever the operation table does not grant is refused.
#include "ops/parts.h"

static bool is_granted(const dt_caller *caller, dt_op op) {
    unsigned roles = dt_operations[op].roles;
    return (roles >> caller->role & 1) || (caller->is_guest && (roles >> DT_ROLE_NONE & 1));
}

static bool forbid_role(const dt_caller *caller, dt_op op, dt_problem *problem) {
    if (caller->role == DT_ROLE_NONE) {
        return dt_fail(
            problem, DT_ERROR_UNAUTHORIZED, NULL,
            "This needs credentials: send Authorization: Bearer with the key or a token.");
    }
    return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL, "A %s may not call '%s'.",
                   dt_name(&dt_role_names, caller->role), dt_name(&dt_op_names, op));
}

bool dt_may_call(const dt_call *call, dt_op op, dt_problem *problem) {
    const dt_caller *caller = call->caller;
    if (!is_granted(caller, op)) {
        return forbid_role(caller, op, problem);
    }
    bool in_world = !dt_op_is(op, DT_OP_NO_WORLD);
    dt_bytes own_world = dt_id_bytes(&caller->world);
    if (own_world.size && !(in_world && dt_bytes_equal(own_world, call->world_id))) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "The token is good for the world '%.*s' alone.", DT_PRINT(own_world));
    }
    if (op == DT_OP_TOKENS && caller->is_guest &&
        !dt_may_use(call->api, "guest renewal", problem)) {
        return false;
    }
    return !in_world || dt_is_id(call->world_id) ||
           dt_fail(problem, DT_ERROR_BAD_ID, NULL,
                   "A world's id is 1 to 128 bytes of UTF-8 with no control characters.");
}

bool dt_refuse_revoked(const dt_caller *caller, dt_problem *problem) {
    return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                   "The tokens of the actor '%.*s' have been revoked%s. Get a new token.",
                   DT_PRINT(dt_id_bytes(&caller->actor)),
                   caller->issued_ms ? "" : ", and this one has no iat to show that it is newer");
}

bool dt_may_enter(const dt_caller *caller, const dt_world *world, dt_problem *problem) {
    if (dt_world_has_revoked(world, dt_id_bytes(&caller->actor), caller->issued_ms)) {
        return dt_refuse_revoked(caller, problem);
    }
    return !caller->life || caller->life == dt_world_life(world) ||
           dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                   "The token was minted for an earlier world with this id. Get a new token.");
}

// Some engines send every field, empty where it is unused. Only an empty `tags` does something.
static bool check_player_fields(const dt_request *request, dt_problem *problem) {
    const dt_shape *shape = dt_request_shape(request->op);
    dt_bytes bag = request->bag;
    for (dt_bag_field value; dt_bag_next(&bag, &value);) {
        const dt_field *field = &shape->fields[value.tag - 1];
        bool is_empty = value.wire == DT_WIRE_BYTES && !value.bytes.size &&
                        !(value.tag == DT_REQUEST_TAGS && request->op == DT_OP_ACTOR);
        if (field->server_only && !is_empty) {
            char pointer[DT_ID_BYTES_MAX] = "/";
            strncat(pointer, field->name, sizeof pointer - 2);
            return dt_fail(problem, DT_ERROR_FORBIDDEN, pointer, "Only a server may send '%s'.",
                           field->name);
        }
    }
    return true;
}

bool dt_admit_request(const dt_call *call, dt_request *request, dt_problem *problem) {
    const dt_caller *caller = call->caller;
    request->is_player = caller->role == DT_ROLE_PLAYER;
    if ((request->trusted = caller->role == DT_ROLE_SERVER)) {
        return true;
    }
    if (!is_granted(caller, request->op)) {
        return forbid_role(caller, request->op, problem);
    }
    if (caller->role == DT_ROLE_PLAYER) {
        dt_bytes own = dt_id_bytes(&caller->actor);
        if (request->fields.actor.size && !dt_bytes_equal(request->fields.actor, own)) {
            return dt_fail(problem, DT_ERROR_FORBIDDEN, "/actor",
                           "The token is for the actor '%.*s', and cannot act as another.",
                           DT_PRINT(own));
        }
        request->fields.actor = own;
        dt_charge_candidates(call, request->fields.candidates);
    }
    return check_player_fields(request, problem);
}

dt_audience dt_audience_of(const dt_caller *caller) {
    return (dt_audience){caller->role == DT_ROLE_SERVER, caller->role == DT_ROLE_PLAYER
                                                             ? dt_id_bytes(&caller->actor)
                                                             : (dt_bytes){0}};
}
