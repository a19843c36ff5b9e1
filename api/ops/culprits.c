#include "api/culprits.h"

#include "api/decode.h"
#include "api/log.h"

#include <inttypes.h>
#include <uv.h>

// A pair is logged once in an interval, and however many pairs there are, so are only so many.
enum { CULPRITS_MAX = 64, LOG_INTERVAL_MS = 10000, LINES_PER_INTERVAL = 64 };

static dt_culprit culprits[CULPRITS_MAX + 1];
static int64_t interval_end_ms;
static int lines_left;

static void log_if_due(dt_culprit *culprit) {
    int64_t now_ms = (int64_t)(uv_hrtime() / 1000000);
    if (now_ms >= interval_end_ms) {
        interval_end_ms = now_ms + LOG_INTERVAL_MS;
        lines_left = LINES_PER_INTERVAL;
    }
    if (now_ms >= culprit->next_log_ms && lines_left) {
        lines_left--;
        culprit->next_log_ms = now_ms + LOG_INTERVAL_MS;
        dt_log(DT_LOG_WARN, dt_id_bytes(&culprit->world), "met the limit %s (%" PRId64 " so far)",
               culprit->limit, culprit->count);
    }
}

static bool is_pair(const dt_culprit *culprit, dt_bytes world, const char *limit) {
    return culprit->limit && dt_bytes_equal(dt_id_bytes(&culprit->world), world) &&
           strcmp(culprit->limit, limit) == 0;
}

void dt_blame(dt_bytes world, const char *limit) {
    world = dt_is_id(world) ? world : (dt_bytes){0};
    size_t place = 0;
    while (place < CULPRITS_MAX - 1 && !is_pair(&culprits[place], world, limit)) {
        place++;
    }
    dt_culprit culprit = culprits[place];
    if (!is_pair(&culprit, world, limit)) {
        culprit = (dt_culprit){.limit = limit};
        dt_id_set(&culprit.world, world);
    }
    culprit.count++;
    log_if_due(&culprit);
    memmove(culprits + 1, culprits, place * sizeof *culprits);
    culprits[0] = culprit;
}

void dt_blame_for(dt_bytes world, const dt_problem *problem) {
#define FLAG(member, flag, ...) flag,
    static const char *const flags[] = {DT_LIMITS(FLAG)};
#undef FLAG
    if (problem->error != DT_ERROR_LIMIT_REACHED && problem->error != DT_ERROR_RATE_LIMITED) {
        return;
    }
    for (const char *at = problem->detail; (at = strstr(at, "--")); at++) {
        for (size_t i = 0; i < DT_COUNT(flags); i++) {
            if (strncmp(at + 2, flags[i], strlen(flags[i])) == 0) {
                dt_blame(world, flags[i]);
                return;
            }
        }
    }
}

const dt_culprit *dt_culprits(void) {
    return culprits;
}
