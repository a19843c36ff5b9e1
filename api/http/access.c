// Turns a request's credentials into a caller. What a caller may do is for the operations to say.
#include "http/request.h"

#include "api/crypto.h"
#include "api/text.h"
#include "core/containers.h"

#include <inttypes.h>
#include <stdio.h>

// `authority` is a host with an optional port.
static bool is_local(dt_bytes authority) {
    dt_bytes host = dt_host_of(authority);
    // The usual ones first, since this is asked of every request when there is no key.
    if (dt_bytes_equal(host, DT_LITERAL("127.0.0.1")) ||
        dt_text_equal_folded(host, DT_LITERAL("localhost"))) {
        return true;
    }
    dt_network network;
    return dt_network_parse(host, &network) && dt_network_is_loopback(&network);
}

// Engines that are no browser send an Origin too, some with no scheme.
static bool is_local_origin(dt_bytes origin) {
    if (!dt_text_skip(&origin, DT_LITERAL("http://"))) {
        dt_text_skip(&origin, DT_LITERAL("https://"));
    }
    return is_local(origin);
}

bool dt_origin_is_allowed(const dt_server_config *config, dt_bytes origin) {
    // It is sent back in a header.
    for (size_t i = 0; i < origin.size; i++) {
        if (origin.data[i] <= ' ' || origin.data[i] > '~') {
            return false;
        }
    }
    for (size_t i = 0; i < config->origin_count; i++) {
        if (dt_bytes_equal(config->origins[i], DT_LITERAL("*")) ||
            dt_text_equal_folded(config->origins[i], origin)) {
            return true;
        }
    }
    return !dt_keys_exist(config->keys) && is_local_origin(origin);
}

// A stock nginx adds no header and sends a loopback Host, but it speaks HTTP/1.0. So do simple
// health checks, which need no credentials in any case.
static bool is_proxied(const dt_head *head, const char *path) {
    return head->is_forwarded ||
           (head->is_version_1_0 && strcmp(path, "/healthz") != 0 && strcmp(path, "/readyz") != 0);
}

bool dt_check_site(const dt_server_config *config, const dt_head *head, const char *path,
                   dt_problem *problem) {
    if (dt_keys_exist(config->keys)) {
        return true;
    }
    if (is_proxied(head, path)) {
        return dt_fail(
            problem, DT_ERROR_FORBIDDEN, NULL,
            "With no key every caller is a server, so a request that came through a "
            "proxy is refused, and this one %s. Set a key with --key-file or DETENT_KEY.",
            head->is_forwarded ? "has a proxy's header" : "is in HTTP/1.0, as nginx's are");
    }
    if (head->host.data && !is_local(head->host)) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "With no key, the Host must be localhost or a loopback address. To serve "
                       "others, start the service with --key-file.");
    }
    if (head->origin.size && !dt_origin_is_allowed(config, head->origin)) {
        return dt_fail(problem, DT_ERROR_FORBIDDEN, NULL,
                       "With no key, a foreign Origin is refused unless --cors-origin names it.");
    }
    return true;
}

static bool identify(const dt_server_config *config, dt_bytes credential, dt_http_auth *auth,
                     dt_problem *problem) {
    int64_t wall_ms = config->host->wall_ms(config->host);
    // A proxy sends many callers down one connection, so even this comparison must not leak.
    if (dt_secrets_equal(credential, dt_buffer_bytes(&auth->credential)) &&
        dt_keys_vouch(config->keys, &auth->caller, wall_ms)) {
        return true;
    }
    dt_buffer_clear(&auth->credential);
    if (!dt_keys_identify(config->keys, credential, wall_ms, &auth->caller, problem)) {
        return false;
    }
    dt_buffer_add_bytes(&auth->credential, credential);
    if (auth->caller.role == DT_ROLE_VIEWER) {
        (void)snprintf(auth->viewer_name, sizeof auth->viewer_name, "%016" PRIx64,
                       dt_hash(credential, 0));
    }
    return true;
}

bool dt_authenticate(const dt_server_config *config, const dt_head *head, dt_bytes query_token,
                     dt_http_auth *auth, dt_problem *problem) {
    if (!dt_keys_exist(config->keys)) {
        auth->caller.role = DT_ROLE_SERVER;
        return true;
    }
    if (query_token.size) {
        return identify(config, query_token, auth, problem);
    }
    dt_bytes rest = head->authorization;
    if (rest.size == 0) {
        dt_buffer_clear(&auth->credential);
        auth->caller = (dt_caller){0};
        return true;
    }
    if (!dt_text_equal_folded(dt_text_take(&rest, ' '), DT_LITERAL("Bearer")) || rest.size == 0) {
        return dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                       "The Authorization header must be Bearer, a space, and a key or a token.");
    }
    return identify(config, dt_text_trim(rest), auth, problem);
}

bool dt_check_again(const dt_server_config *config, const dt_caller *caller, dt_problem *problem) {
    return caller->role == DT_ROLE_NONE ||
           dt_keys_vouch(config->keys, caller, config->host->wall_ms(config->host)) ||
           dt_fail(problem, DT_ERROR_UNAUTHORIZED, NULL,
                   "The token expired, or its key was removed, while the request waited.");
}
