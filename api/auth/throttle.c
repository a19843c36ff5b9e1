// Token buckets by name.
#include "api/auth.h"

#include "api/crypto.h"
#include "core/containers.h"

#include <math.h>
#include <stdlib.h>

enum { BUCKETS_MAX = 1000000, SWEEP_STEPS = 2 };

typedef struct bucket {
    dt_node node;
    dt_link link;
    double tokens;
    int64_t counted_ms;
    int64_t full_ms;
    size_t name_size;
    char name[];
} bucket;

struct dt_throttle {
    dt_table table;
    dt_list by_age;
    uint64_t seed; // Secret, because callers choose the names.
};

dt_throttle *dt_throttle_create(void) {
    dt_throttle *throttle = calloc(1, sizeof *throttle);
    if (throttle && !dt_random(&throttle->seed, sizeof throttle->seed)) {
        free(throttle);
        return NULL;
    }
    return throttle;
}

static void free_bucket(dt_node *node) {
    free(DT_CONTAINER(node, bucket, node));
}

void dt_throttle_destroy(dt_throttle *throttle) {
    if (throttle) {
        dt_table_free(&throttle->table, free_bucket);
        free(throttle);
    }
}

// Each new bucket pays for a look at two old ones, so the full ones go without a timer.
static void sweep(dt_throttle *throttle, int64_t steady_ms) {
    for (int i = 0; i < SWEEP_STEPS && throttle->by_age.count; i++) {
        bucket *old = DT_CONTAINER(dt_list_pop(&throttle->by_age), bucket, link);
        if (old->full_ms <= steady_ms) {
            dt_table_remove(&throttle->table, &old->node);
            free(old);
        } else {
            dt_list_append(&throttle->by_age, &old->link);
        }
    }
}

static bucket *find_or_add(dt_throttle *throttle, dt_bytes name, double burst, int64_t steady_ms) {
    uint64_t hash = dt_hash(name, throttle->seed);
    for (dt_node *node = dt_table_first(&throttle->table, hash); node; node = dt_table_next(node)) {
        bucket *found = DT_CONTAINER(node, bucket, node);
        if (dt_bytes_equal((dt_bytes){found->name, found->name_size}, name)) {
            return found;
        }
    }
    sweep(throttle, steady_ms);
    bucket *added = throttle->by_age.count < BUCKETS_MAX ? malloc(sizeof *added + name.size) : NULL;
    if (!added) {
        return NULL;
    }
    *added = (bucket){.tokens = burst, .counted_ms = steady_ms, .name_size = name.size};
    char *space = added->name;
    dt_bytes_place(&space, name);
    if (!dt_table_insert(&throttle->table, &added->node, hash)) {
        free(added);
        return NULL;
    }
    dt_list_append(&throttle->by_age, &added->link);
    return added;
}

static bucket *refill(dt_throttle *throttle, const dt_bucket *which, int64_t steady_ms) {
    bucket *found = find_or_add(throttle, which->name, which->burst, steady_ms);
    if (found) {
        double gained = (double)(steady_ms - found->counted_ms) * which->per_second / 1000;
        found->tokens = fmin(which->burst, found->tokens + gained);
        found->counted_ms = steady_ms;
    }
    return found;
}

static int64_t ms_to_gain(const dt_bucket *which, double count) {
    return count > 0 ? (int64_t)ceil(count * 1000 / which->per_second) : 0;
}

static void spend(bucket *found, const dt_bucket *which, double count) {
    found->tokens -= count;
    found->full_ms = found->counted_ms + ms_to_gain(which, which->burst - found->tokens);
}

bool dt_throttle_take(dt_throttle *throttle, const dt_bucket *which, int64_t steady_ms) {
    bucket *found = refill(throttle, which, steady_ms);
    // The allowance is for rounding, which many small gains would otherwise leave just short.
    if (!found || found->tokens < 1 - 1e-9) {
        return false;
    }
    spend(found, which, 1);
    return true;
}

int64_t dt_throttle_owe(dt_throttle *throttle, const dt_bucket *which, double count,
                        int64_t steady_ms) {
    bucket *found = refill(throttle, which, steady_ms);
    if (!found) {
        return 0;
    }
    spend(found, which, count);
    return ms_to_gain(which, -found->tokens);
}
