// Minting tokens: for a server as it asks, and for a guest as the service sees fit.
#include "api/crypto.h"
#include "ops/parts.h"

#include <inttypes.h>
#include <stdio.h>

enum { USUAL_TTL_MS = 3600 * 1000, GUEST_TTL_MAX_MS = 24 * USUAL_TTL_MS };

static bool admit_guest(const dt_call *call, const dt_world *world, dt_problem *problem) {
    if (!dt_world_settings(world)->guests) {
        return dt_may_call(call, DT_OP_STATS, problem);
    }
    char name[1 + DT_ID_BYTES_MAX] = "g";
    char *end = name + 1;
    dt_bytes_place(&end, (dt_bytes){call->client.data, call->client.size < DT_ID_BYTES_MAX
                                                           ? call->client.size
                                                           : DT_ID_BYTES_MAX});
    dt_api *api = call->api;
    double rate = (double)api->limits->guest_rate;
    return dt_throttle_take(api->throttle, (dt_bytes){name, (size_t)(end - name)}, rate / 60, rate,
                            api->host->steady_ms(api->host)) ||
           dt_fail(problem, DT_ERROR_RATE_LIMITED, NULL,
                   "More than %.0f guest tokens a minute from one address (--guest-rate).", rate);
}

static bool name_guest(const dt_request_fields *fields, dt_caller *holder, dt_problem *problem) {
    if (fields->actor.size || holder->role != DT_ROLE_PLAYER) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, fields->actor.size ? "/actor" : "/role",
                       "A guest is a player, and the service picks its actor.");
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

static bool describe_holder(const dt_call *call, const dt_request_fields *fields, dt_caller *holder,
                            dt_problem *problem) {
    const dt_caller *caller = call->caller;
    bool is_guest = caller->role == DT_ROLE_NONE;
    int64_t ttl_ms = fields->ttl_ms ? fields->ttl_ms : USUAL_TTL_MS;
    ttl_ms = is_guest && ttl_ms > GUEST_TTL_MAX_MS ? GUEST_TTL_MAX_MS : ttl_ms;
    *holder = (dt_caller){.role = fields->role ? (dt_role)fields->role : DT_ROLE_PLAYER,
                          .key_serial = caller->key_serial,
                          .expires_ms = call->api->host->wall_ms(call->api->host) + ttl_ms};
    if (caller->expires_ms && caller->expires_ms < holder->expires_ms) {
        holder->expires_ms = caller->expires_ms;
    }
    dt_id_set(&holder->world, call->world_id);
    dt_id_set(&holder->actor, fields->actor);
    if (is_guest) {
        return name_guest(fields, holder, problem);
    }
    return holder->role != DT_ROLE_PLAYER || fields->actor.size ||
           dt_fail(problem, DT_ERROR_MISSING_FIELD, "/actor", "A player's token needs an actor.");
}

dt_progress dt_run_tokens(dt_call *call, dt_turn *turn) {
    dt_request request;
    dt_problem problem;
    dt_caller holder;
    if (call->caller->role == DT_ROLE_NONE && !admit_guest(call, turn->world, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    if (!dt_call_read(call, turn->world, &request)) {
        return DT_DONE;
    }
    if (!dt_keys_exist(call->api->keys)) {
        dt_fail(&problem, DT_ERROR_NO_KEY, NULL,
                "Tokens are signed with a key. Start the service with --key-file or DETENT_KEY.");
        return dt_call_fail(call, &problem, NULL);
    }
    if (!describe_holder(call, &request.fields, &holder, &problem)) {
        return dt_call_fail(call, &problem, NULL);
    }
    // A token is base64url, so it needs no escaping.
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{\"token\":\"");
    if (!dt_token_mint(call->api->keys, &holder, out)) {
        dt_fail(&problem, DT_ERROR_UNAVAILABLE, NULL, "The token could not be signed.");
        return dt_call_fail(call, &problem, NULL);
    }
    DT_JSON_RAW(out, "\"");
    dt_json_name(DT_KEY(out, "role"), &dt_role_names, holder.role);
    dt_write_text(out, "actor", dt_id_bytes(&holder.actor));
    dt_json_integer(DT_KEY(out, "expiresAt"), holder.expires_ms);
    DT_JSON_RAW(out, "}");
    return DT_DONE;
}
