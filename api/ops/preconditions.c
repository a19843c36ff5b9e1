// Entity tags, and the conditions on them, as RFC 9110 has them.
#include "api/text.h"
#include "ops/parts.h"

#include <inttypes.h>
#include <stdio.h>

void dt_etag_write(char out[DT_ETAG_BYTES], uint64_t etag) {
    (void)snprintf(out, DT_ETAG_BYTES, "\"%016" PRIx64 "\"", etag);
}

// A shell takes the quotes off unless it is told not to, so a tag will do without them.
bool dt_etag_is_among(uint64_t etag, dt_bytes tags, bool takes_weak) {
    char own[DT_ETAG_BYTES];
    dt_etag_write(own, etag);
    while (etag && tags.data) {
        dt_bytes tag = dt_text_trim(dt_text_take(&tags, ','));
        if (takes_weak) {
            dt_text_skip(&tag, DT_LITERAL("W/"));
        }
        if (dt_bytes_equal(tag, dt_string(own)) || dt_bytes_equal(tag, DT_LITERAL("*")) ||
            dt_bytes_equal(tag, (dt_bytes){own + 1, DT_ETAG_BYTES - sizeof "\"\""})) {
            return true;
        }
    }
    return false;
}

bool dt_check_preconditions(const dt_request_fields *fields, const char *noun, dt_bytes id,
                            uint64_t etag, dt_problem *problem) {
    bool fails_match = fields->if_match.size && !dt_etag_is_among(etag, fields->if_match, false);
    if (fails_match && !etag) {
        return dt_fail(problem, DT_ERROR_PRECONDITION_FAILED, NULL,
                       "There is no %s '%.*s', and If-Match asks for one that exists.", noun,
                       DT_PRINT(id));
    }
    if (!fails_match && !dt_etag_is_among(etag, fields->if_none_match, true)) {
        return true;
    }
    char own[DT_ETAG_BYTES];
    dt_etag_write(own, etag);
    return dt_fail(problem, DT_ERROR_PRECONDITION_FAILED, NULL,
                   "The %s '%.*s' exists with the ETag %s, which %s. Nothing was done.", noun,
                   DT_PRINT(id), own,
                   fails_match ? "If-Match does not name" : "If-None-Match rules out");
}

// A node of the last release applies documents without giving the world a new edition.
uint64_t dt_world_etag(const dt_call *call, const dt_world *world) {
    return call->api->host->is_upgrade_pending ? 0 : dt_world_edition(world);
}
