// Minting tokens: for a server as it asks, and for a guest as the service sees fit.
#include "api/crypto.h"
#include "ops/parts.h"

#include <inttypes.h>
#include <stdio.h>

enum { USUAL_TTL_MS = 3600 * 1000, GUEST_TTL_MAX_MS = 24 * USUAL_TTL_MS };

static bool admit(const dt_call *call, const dt_world *world, dt_problem *problem) {
    if (call->caller->role == DT_ROLE_NONE) {
        return dt_world_settings(world)->guests ? dt_charge_guest(call, problem)
                                                : dt_may_call(call, DT_OP_STATS, problem);
    }
    return !call->caller->is_guest || dt_world_settings(world)->guests ||
           dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                   "A guest's token cannot be renewed while the world's setting 'guests' is off.");
}

// One who renews has an actor already, to which dt_admit_request has held the request.
static bool name_guest(const dt_caller *caller, dt_caller *holder, dt_problem *problem) {
    bool picks_actor = holder->actor.size && !caller->is_guest;
    if (picks_actor || holder->role != DT_ROLE_PLAYER) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, picks_actor ? "/actor" : "/role",
                       "A guest is a player, and the service picks its actor.");
    }
    if (caller->is_guest) {
        return true;
    }
    uint64_t number;
    if (!dt_random(&number, sizeof number)) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "No random number could be had.");
    }
    char name[32];
    (void)snprintf(name, sizeof name, "guest-%016" PRIx64, number);
    dt_id_set(&holder->actor, dt_string(name));
    return true;
}

static bool describe_holder(const dt_call *call, const dt_world *world,
                            const dt_request_fields *fields, dt_caller *holder,
                            dt_problem *problem) {
    if (!dt_keys_exist(call->api->keys)) {
        return dt_fail(
            problem, DT_ERROR_NO_KEY, NULL,
            "Tokens are signed with a key. Start the service with --key-file or DETENT_KEY.");
    }
    const dt_caller *caller = call->caller;
    dt_role role = fields->role ? (dt_role)fields->role : DT_ROLE_PLAYER;
    int64_t now_ms = call->api->host->wall_ms(call->api->host);
    // A server may delete its world and make it again, so its token holds for every life.
    *holder = (dt_caller){.role = role,
                          .issued_ms = now_ms,
                          .expires_ms = now_ms + (fields->ttl_ms ? fields->ttl_ms : USUAL_TTL_MS),
                          .life = role == DT_ROLE_SERVER ? 0 : dt_world_life(world),
                          .is_guest = caller->role != DT_ROLE_SERVER};
    int64_t latest_ms = holder->is_guest ? now_ms + GUEST_TTL_MAX_MS : caller->expires_ms;
    if (latest_ms && latest_ms < holder->expires_ms) {
        holder->expires_ms = latest_ms;
    }
    dt_id_set(&holder->world, call->world_id);
    dt_id_set(&holder->actor, fields->actor);
    if (holder->is_guest) {
        return name_guest(caller, holder, problem);
    }
    return role != DT_ROLE_PLAYER || fields->actor.size ||
           dt_fail(problem, DT_ERROR_MISSING_FIELD, "/actor", "A player's token needs an actor.");
}

dt_progress dt_run_tokens(dt_call *call, dt_turn *turn) {
    dt_request request;
    dt_problem problem;
    dt_caller holder = {0};
    if (!admit(call, turn->world, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    if (!describe_holder(call, turn->world, &request.fields, &holder, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    int64_t revoked_ms = dt_world_revoked_ms(turn->world, dt_id_bytes(&holder.actor));
    holder.issued_ms = holder.issued_ms > revoked_ms ? holder.issued_ms : revoked_ms + 1;
    // A token is base64url, so it needs no escaping.
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{\"token\":\"");
    if (!dt_token_mint(call->api->keys, &holder, out)) {
        dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "The token could not be signed.");
        return dt_call_fail(call, &problem, NULL);
    }
    DT_JSON_RAW(out, "\"");
    dt_json_name(DT_KEY(out, "role"), &dt_role_names, holder.role);
    dt_json_text_if_any(out, "actor", dt_id_bytes(&holder.actor));
    dt_json_integer(DT_KEY(out, "expiresAt"), holder.expires_ms);
    DT_JSON_RAW(out, "}");
    return DT_DONE;
}
