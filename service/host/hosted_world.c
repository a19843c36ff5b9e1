// A hosted world: making it, dropping it, and when it next needs the loop.
#include "api/log.h"
#include "host/parts.h"

#include <stdlib.h>

enum { RETRY_FIRST_MS = 25, RETRY_DOUBLINGS_MAX = 5, AUDIENCE_CHECK_MS = 1000 };

uint64_t dt_host_hash(const dt_host *host, dt_bytes id) {
    return dt_hash(id, host->commons.hash_seed);
}

dt_hosted_world *dt_hosted_find(const dt_host *host, dt_bytes id) {
    return DT_TABLE_FIND(&host->worlds_by_id, dt_host_hash(host, id), id, dt_hosted_world, node,
                         id);
}

// It is in the heap from first to last, so that scheduling it cannot fail.
dt_hosted_world *dt_hosted_create(dt_host *host, dt_bytes id) {
    dt_hosted_world *hosted = calloc(1, sizeof *hosted + id.size);
    if (!hosted || !dt_heap_set(&host->wakes, &hosted->wake, DT_NEVER, 0)) {
        free(hosted);
        return NULL;
    }
    if (!dt_table_insert(&host->worlds_by_id, &hosted->node, dt_host_hash(host, id))) {
        dt_heap_remove(&host->wakes, &hosted->wake);
        free(hosted);
        return NULL;
    }
    char *space = (char *)(hosted + 1);
    hosted->id = dt_bytes_place(&space, id);
    hosted->host = host;
    dt_list_append(&host->worlds, &hosted->link);
    dt_enlist(&host->unloaded, &hosted->unloaded);
    return hosted;
}

// Jobs and subscribers may submit again from their callbacks, so the state must be final by now.
// A job that was cut short still needs the world while it is delivered.
static void vacate(dt_hosted_world *hosted, int close_code) {
    dt_host *host = hosted->host;
    dt_hosted_leave_flush(hosted);
    dt_hosted_abandon_load(hosted);
    dt_delist(&host->dirty, &hosted->dirty);
    dt_delist(&host->busy, &hosted->busy);
    dt_delist(&host->unloaded, &hosted->unloaded);
    dt_deliver_all(&hosted->flushing, DT_DELIVERY_UNAVAILABLE);
    dt_deliver_all(&hosted->pending, DT_DELIVERY_UNAVAILABLE);
    if (hosted->eraser) {
        bool is_erased = close_code == DT_CLOSE_WORLD_DELETED;
        dt_deliver(hosted->eraser, is_erased ? DT_DELIVERY_DURABLE : DT_DELIVERY_UNAVAILABLE, NULL);
    }
    if (hosted->is_held) {
        dt_deliver(dt_pop_job(&hosted->waiting), DT_DELIVERY_UNAVAILABLE, NULL);
    }
    if (hosted->followers.count) {
        host->hooks->dismiss(&hosted->followers, close_code);
    }
    dt_feed_destroy(hosted->feed, close_code);
    dt_host_discard_world(host, hosted->world);
    dt_buffer_free(&hosted->outgoing.pieced);
    dt_buffer_free(&hosted->outgoing.handover);
    hosted->leaving = DT_STAYING;
    hosted->feed = NULL;
    hosted->world = NULL;
    hosted->eraser = NULL;
    hosted->is_held = hosted->is_erase_posted = hosted->is_parked = hosted->is_stored = false;
    hosted->pending_bytes = hosted->flushing_bytes = hosted->read_bytes = 0;
    hosted->counted_log_bytes = hosted->logged_bytes = 0;
    hosted->durable_counts = (dt_world_counts){0};
    hosted->has_stated_backlog = false;
    hosted->checkpoint_row = hosted->behind_ms = hosted->fired_ms = 0;
}

void dt_hosted_close(dt_hosted_world *hosted, int close_code) {
    dt_host *host = hosted->host;
    // In this state, whatever is submitted meanwhile joins the end of `waiting`.
    hosted->state = DT_HOSTED_ERASING;
    vacate(hosted, close_code);
    dt_list unrun = hosted->waiting;
    hosted->waiting = (dt_list){0};
    dt_hosted_recount(hosted);
    host->failed_count -= hosted->failures > 0;
    dt_heap_remove(&host->wakes, &hosted->wake);
    dt_table_remove(&host->worlds_by_id, &hosted->node);
    dt_list_remove(&host->worlds, &hosted->link);
    free(hosted);
    for (dt_job *job; (job = dt_pop_job(&unrun));) {
        dt_host_submit(host, job);
    }
}

void dt_hosted_fail(dt_hosted_world *hosted, const char *cause) {
    dt_host *host = hosted->host;
    if (!hosted->failures) {
        dt_log(DT_LOG_ERROR, hosted->id, "unavailable until it can be loaded again: %s", cause);
        host->failed_count++;
    }
    int doublings = hosted->failures < RETRY_DOUBLINGS_MAX ? hosted->failures : RETRY_DOUBLINGS_MAX;
    int64_t pause_ms = hosted->failures ? (int64_t)RETRY_FIRST_MS << doublings : 0;
    hosted->failures = doublings + 1;
    hosted->state = DT_HOSTED_ERASING;
    vacate(hosted, DT_CLOSE_RESTART);
    dt_deliver_all(&hosted->waiting, DT_DELIVERY_UNAVAILABLE);
    hosted->state = DT_HOSTED_FAILED;
    dt_hosted_recount(hosted);
    dt_heap_set(&host->wakes, &hosted->wake, dt_host_ms(host) + pause_ms, 0);
}

static bool is_manual(const dt_hosted_world *hosted) {
    return dt_world_settings(hosted->world)->clock == DT_CLOCK_MANUAL;
}

int64_t dt_hosted_now(const dt_hosted_world *hosted) {
    return is_manual(hosted) ? dt_world_now(hosted->world)
                             : dt_host_ms(hosted->host) + hosted->clock_offset_ms;
}

// How long it may go unused before it is deleted or unloaded; 0 for ever.
static int64_t idle_limit_ms(const dt_hosted_world *hosted) {
    const dt_host *host = hosted->host;
    int64_t expire_after_ms = dt_world_settings(hosted->world)->expire_after_ms;
    return expire_after_ms || !dt_host_unloads(host) ? expire_after_ms
                                                     : host->limits->idle_unload_ms;
}

// Nothing says when the last subscriber leaves, so a world that can expire looks now and then.
static int64_t expiry_check_ms(const dt_hosted_world *hosted) {
    int64_t limit_ms = idle_limit_ms(hosted);
    if (!limit_ms) {
        return DT_NEVER;
    }
    return hosted->used_ms +
           (hosted->has_audience && limit_ms > AUDIENCE_CHECK_MS ? AUDIENCE_CHECK_MS : limit_ms);
}

void dt_hosted_schedule(dt_hosted_world *hosted) {
    int64_t wake_ms = dt_world_next_deadline(hosted->world);
    if (wake_ms <= dt_world_now(hosted->world)) {
        wake_ms = hosted->pause_ends_ms;
    } else if (wake_ms != DT_NEVER) {
        wake_ms = is_manual(hosted) ? DT_NEVER : wake_ms - hosted->clock_offset_ms;
    }
    int64_t check_ms = expiry_check_ms(hosted);
    // Each use puts the check off. Waking early once costs less than moving it every time.
    if (check_ms < wake_ms) {
        wake_ms = hosted->wake.at_ms < check_ms ? hosted->wake.at_ms : check_ms;
    }
    if (wake_ms != hosted->wake.at_ms) {
        dt_heap_set(&hosted->host->wakes, &hosted->wake, wake_ms, 0);
    }
}

// Loading it again would forget a pose.
bool dt_hosted_unload(dt_hosted_world *hosted, int64_t down_ms) {
    dt_host *host = hosted->host;
    int64_t now = dt_hosted_now(hosted);
    dt_rest rest;
    if (!dt_hosted_can_rest(hosted, &rest) || hosted->row ||
        dt_is_listed(&host->dirty, &hosted->dirty) || dt_world_knows_a_pose(hosted->world, now) ||
        !(host->hooks || dt_resting_add(host, hosted->id, rest, now, down_ms))) {
        return false;
    }
    dt_log(DT_LOG_DEBUG, hosted->id, "unloaded");
    dt_post_release(host, hosted->lease);
    dt_hosted_close(hosted, DT_CLOSE_RESTART);
    return true;
}

// False if it has been freed.
static bool check_expiry(dt_hosted_world *hosted) {
    int64_t now_ms = dt_host_ms(hosted->host);
    if (now_ms < expiry_check_ms(hosted)) {
        return true;
    }
    bool expires = dt_world_settings(hosted->world)->expire_after_ms;
    bool had_audience = hosted->has_audience;
    // A run counts as an audience, so that the world's idle time starts only at the run's end.
    hosted->has_audience = dt_feed_has_audience(hosted->feed) || hosted->followers.count ||
                           dt_world_describe(hosted->world).run_count;
    bool is_idle = !had_audience && !hosted->has_audience && !hosted->waiting.count;
    if (is_idle && !expires && dt_hosted_unload(hosted, 0)) {
        return false;
    }
    if (is_idle && expires && !dt_world_describe(hosted->world).backlog) {
        hosted->state = DT_HOSTED_ERASING;
    } else {
        hosted->used_ms = now_ms;
    }
    return true;
}

void dt_hosted_wake(dt_hosted_world *hosted) {
    dt_host *host = hosted->host;
    dt_heap_set(&host->wakes, &hosted->wake, DT_NEVER, 0);
    if (hosted->state == DT_HOSTED_FAILED) {
        hosted->state = DT_HOSTED_UNLOADED;
        dt_enlist(&host->unloaded, &hosted->unloaded);
    } else if (hosted->state == DT_HOSTED_READY && !hosted->leaving && check_expiry(hosted)) {
        dt_enlist(&host->busy, &hosted->busy);
    }
}
