// A world's seat: taking it, losing it, and when it next needs the loop.
#include "api/log.h"
#include "host/parts.h"

#include <stdlib.h>

enum { RETRY_FIRST_MS = 25, RETRY_DOUBLINGS_MAX = 5, AUDIENCE_CHECK_MS = 1000 };

dt_seat *dt_seat_find(const dt_host *host, dt_bytes id) {
    for (dt_node *node = dt_table_first(&host->seats_by_id, dt_hash(id, host->commons.hash_seed));
         node; node = dt_table_next(node)) {
        dt_seat *seat = DT_CONTAINER(node, dt_seat, node);
        if (dt_bytes_equal(seat->id, id)) {
            return seat;
        }
    }
    return NULL;
}

// It is in the heap from first to last, so that scheduling it cannot fail.
dt_seat *dt_seat_create(dt_host *host, dt_bytes id) {
    dt_seat *seat = calloc(1, sizeof *seat + id.size);
    if (!seat || !dt_heap_set(&host->wakes, &seat->wake, DT_NEVER, 0)) {
        free(seat);
        return NULL;
    }
    if (!dt_table_insert(&host->seats_by_id, &seat->node, dt_hash(id, host->commons.hash_seed))) {
        dt_heap_remove(&host->wakes, &seat->wake);
        free(seat);
        return NULL;
    }
    char *space = (char *)(seat + 1);
    seat->id = dt_bytes_place(&space, id);
    seat->host = host;
    dt_list_append(&host->seats, &seat->link);
    dt_ticket_take(&host->unloaded, &seat->unloaded);
    return seat;
}

static void append_all(dt_list *to, dt_list *from) {
    for (dt_link *link; (link = dt_list_pop(from));) {
        dt_list_append(to, link);
    }
}

// Jobs and subscribers may submit again from their callbacks, so the state must be final by now.
// A job that was cut short still needs the world while it is delivered.
static void vacate(dt_seat *seat, int close_code, dt_delivery eraser_fate) {
    dt_host *host = seat->host;
    dt_seat_leave_flush(seat);
    dt_seat_abandon_load(seat);
    dt_ticket_return(&host->dirty, &seat->dirty);
    dt_ticket_return(&host->busy, &seat->busy);
    dt_ticket_return(&host->unloaded, &seat->unloaded);
    dt_deliver_all(&seat->flushing, DT_DELIVERY_UNAVAILABLE);
    dt_deliver_all(&seat->pending, DT_DELIVERY_UNAVAILABLE);
    if (seat->eraser) {
        dt_deliver(seat->eraser, eraser_fate, NULL);
    }
    if (seat->is_held) {
        dt_deliver(dt_pop_job(&seat->waiting), DT_DELIVERY_UNAVAILABLE, NULL);
    }
    if (seat->followers.count) {
        host->partner->dismiss(seat, close_code);
    }
    dt_feed_destroy(seat->feed, close_code);
    dt_host_discard_world(host, seat->world);
    host->stats.unflushed_bytes -= (int64_t)seat->unflushed_bytes;
    seat->feed = NULL;
    seat->world = NULL;
    seat->eraser = NULL;
    seat->is_held = seat->is_erase_posted = false;
    seat->unflushed_bytes = seat->counted_log_bytes = seat->logged_bytes = 0;
    seat->checkpoint_row = 0;
}

void dt_seat_close(dt_seat *seat, int close_code) {
    dt_host *host = seat->host;
    // In this state, whatever is submitted meanwhile joins the end of `waiting`.
    seat->state = DT_SEAT_ERASING;
    vacate(seat, close_code,
           close_code == DT_CLOSE_WORLD_DELETED ? DT_DELIVERY_DURABLE : DT_DELIVERY_UNAVAILABLE);
    dt_list unrun = {0};
    append_all(&unrun, &seat->waiting);
    host->failed_count -= seat->failures > 0;
    dt_heap_remove(&host->wakes, &seat->wake);
    dt_table_remove(&host->seats_by_id, &seat->node);
    dt_list_remove(&host->seats, &seat->link);
    free(seat);
    for (dt_job *job; (job = dt_pop_job(&unrun));) {
        dt_host_submit(host, job);
    }
}

void dt_seat_fail(dt_seat *seat, const char *cause) {
    dt_host *host = seat->host;
    if (!seat->failures) {
        dt_log(DT_LOG_ERROR, seat->id, "unavailable until it can be loaded again: %s", cause);
        host->failed_count++;
    }
    int doublings = seat->failures < RETRY_DOUBLINGS_MAX ? seat->failures : RETRY_DOUBLINGS_MAX;
    int64_t pause_ms = seat->failures ? (int64_t)RETRY_FIRST_MS << doublings : 0;
    seat->failures = doublings + 1;
    seat->state = DT_SEAT_ERASING;
    vacate(seat, DT_CLOSE_RESTART, DT_DELIVERY_UNAVAILABLE);
    dt_deliver_all(&seat->waiting, DT_DELIVERY_UNAVAILABLE);
    seat->state = DT_SEAT_FAILED;
    dt_heap_set(&host->wakes, &seat->wake, dt_host_ms(host) + pause_ms, 0);
}

static bool is_manual(const dt_seat *seat) {
    return dt_world_settings(seat->world)->clock == DT_CLOCK_MANUAL;
}

int64_t dt_seat_now(const dt_seat *seat) {
    return is_manual(seat) ? dt_world_now(seat->world)
                           : dt_host_ms(seat->host) + seat->clock_offset_ms;
}

// How long it may go unused before it is deleted, or in a cluster unloaded; 0 for ever.
static int64_t life_ms(const dt_seat *seat) {
    const dt_settings *settings = dt_world_settings(seat->world);
    const dt_partner *partner = seat->host->partner;
    if (settings->expire_after_ms || !partner) {
        return settings->expire_after_ms;
    }
    return partner->idle_unload_ms;
}

// Nothing says when the last subscriber leaves, so a world that can expire looks now and then.
static int64_t expiry_check_ms(const dt_seat *seat) {
    int64_t life = life_ms(seat);
    if (!life) {
        return DT_NEVER;
    }
    return seat->used_ms +
           (seat->has_audience && life > AUDIENCE_CHECK_MS ? AUDIENCE_CHECK_MS : life);
}

void dt_seat_schedule(dt_seat *seat) {
    int64_t wake_ms = dt_world_next_deadline(seat->world);
    if (wake_ms <= dt_world_now(seat->world)) {
        wake_ms = 0;
    } else if (wake_ms != DT_NEVER) {
        wake_ms = is_manual(seat) ? DT_NEVER : wake_ms - seat->clock_offset_ms;
    }
    int64_t check_ms = expiry_check_ms(seat);
    wake_ms = check_ms < wake_ms ? check_ms : wake_ms;
    if (wake_ms != seat->wake.at_ms) {
        dt_heap_set(&seat->host->wakes, &seat->wake, wake_ms, 0);
    }
}

// Loading it again would forget a pose, and nobody would fire its timers.
static bool can_unload(dt_seat *seat) {
    dt_world_view view = dt_world_describe(seat->world);
    return (!view.timer_count || is_manual(seat)) && !seat->row && !seat->dirty.is_held &&
           !dt_world_knows_a_pose(seat->world, dt_seat_now(seat));
}

// False if the seat is gone.
static bool check_expiry(dt_seat *seat) {
    int64_t now_ms = dt_host_ms(seat->host);
    if (now_ms < expiry_check_ms(seat)) {
        return true;
    }
    bool expires = dt_world_settings(seat->world)->expire_after_ms;
    bool had_audience = seat->has_audience;
    // A run counts as an audience, so that the world's idle time starts only at the run's end.
    seat->has_audience = dt_feed_has_audience(seat->feed) || seat->followers.count ||
                         dt_world_describe(seat->world).run_count;
    if (had_audience || seat->has_audience || seat->waiting.count ||
        (expires ? dt_world_describe(seat->world).backlog > 0 : !can_unload(seat))) {
        seat->used_ms = now_ms;
    } else if (expires) {
        seat->state = DT_SEAT_ERASING;
    } else {
        dt_log(DT_LOG_DEBUG, seat->id, "unloaded");
        dt_post_release(seat->host, seat->lease);
        dt_seat_close(seat, DT_CLOSE_RESTART);
        return false;
    }
    return true;
}

void dt_seat_wake(dt_seat *seat) {
    dt_host *host = seat->host;
    dt_heap_set(&host->wakes, &seat->wake, DT_NEVER, 0);
    if (seat->state == DT_SEAT_FAILED) {
        seat->state = DT_SEAT_UNLOADED;
        dt_ticket_take(&host->unloaded, &seat->unloaded);
    } else if (seat->state == DT_SEAT_READY && check_expiry(seat)) {
        dt_ticket_take(&host->busy, &seat->busy);
    }
}
