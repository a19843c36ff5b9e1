// Jobs' turns at a world, and what each must wait for before it is delivered.
#include "api/culprits.h"
#include "api/ops.h"
#include "host/parts.h"

enum {
    // A world that has fired timers for this long without catching up is late.
    PATIENCE_MS = 1000,
    // So that one stall of the whole process does not make it so.
    TURN_COUNTS_MS_MAX = 250,
    // After each slice of a late world's timers, which leaves it a fifth of the loop and the disk.
    LATE_PAUSE_MS = 4 * DT_SLICE_US / 1000,
    PARKED_PIECES = 2,
    PARKED_BYTES_MIN = 4096,
};

void dt_deliver(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    delivery = job->rejection ? job->rejection : delivery;
    job->deliver(job, delivery, delivery == DT_DELIVERY_DURABLE ? feed : NULL);
}

void dt_deliver_durable(dt_hosted_world *hosted, dt_job *job) {
    if (job->refusals.size && hosted->followers.count) {
        hosted->host->hooks->refuse(&hosted->followers, job->refusals);
    }
    dt_deliver(job, DT_DELIVERY_DURABLE, hosted->feed);
}

void dt_deliver_all(dt_list *jobs, dt_delivery delivery) {
    for (dt_job *job; (job = dt_pop_job(jobs));) {
        dt_deliver(job, delivery, NULL);
    }
}

// A count that has fallen is that of a new load.
static void blame_drops(const dt_hosted_world *hosted, int64_t count, int64_t *blamed,
                        const char *limit) {
    if (count > *blamed) {
        dt_blame(hosted->id, limit);
    }
    *blamed = count;
}

// A world that no document has created has only the start of its term to write, and does not.
static void note_records(dt_hosted_world *hosted) {
    const dt_stats *stats = dt_world_stats(hosted->world);
    blame_drops(hosted, stats->dropped_effects, &hosted->blamed_effects, "max-effect-steps");
    blame_drops(hosted, stats->dropped_delays, &hosted->blamed_delays, "max-timers");
    blame_drops(hosted, stats->dropped_entries, &hosted->blamed_entries, "max-actor-areas");
    size_t size = dt_world_log(hosted->world)->size;
    if (size && dt_world_exists(hosted->world)) {
        hosted->pending_bytes += size - hosted->counted_log_bytes;
        hosted->counted_log_bytes = size;
        dt_enlist(&hosted->host->dirty, &hosted->dirty);
    }
}

static void await_durability(dt_hosted_world *hosted, dt_job *job) {
    if (hosted->counted_log_bytes || hosted->pending.count) {
        hosted->pending_bytes += job->held_bytes;
        dt_list_append(&hosted->pending, &job->link);
    } else if (dt_hosted_is_flushing(hosted) || hosted->flushing.count) {
        hosted->read_bytes += job->held_bytes;
        dt_list_append(&hosted->flushing, &job->link);
    } else {
        dt_deliver_durable(hosted, job);
    }
}

static void note_use(dt_hosted_world *hosted, int64_t now_ms) {
    hosted->used_ms = now_ms;
    hosted->is_on_errand = false;
    // A long poll starts to watch only when it is delivered, so the next check always looks.
    hosted->has_audience = true;
    if (dt_feed_subscriber_count(hosted->feed)) {
        dt_host_want_sweep(hosted->host);
    }
}

typedef enum turn_end { TURN_DONE, TURN_UNFINISHED, TURN_FAILED } turn_end;

static bool is_late(const dt_hosted_world *hosted) {
    return hosted->behind_ms >= PATIENCE_MS;
}

// Only the time that goes to timers counts, not that which they wait behind earlier jobs.
static void note_lag(dt_hosted_world *hosted, int64_t until_ms, int64_t now_ms) {
    int64_t due = dt_world_next_deadline(hosted->world);
    if (due > now_ms + hosted->clock_offset_ms ||
        dt_world_settings(hosted->world)->clock == DT_CLOCK_MANUAL) {
        hosted->behind_ms = hosted->fired_ms = 0;
        return;
    }
    if (hosted->fired_ms && !is_late(hosted)) {
        int64_t spent_ms = now_ms - hosted->fired_ms;
        hosted->behind_ms += spent_ms < TURN_COUNTS_MS_MAX ? spent_ms : TURN_COUNTS_MS_MAX;
    }
    hosted->fired_ms = due <= until_ms + hosted->clock_offset_ms ? now_ms : 0;
}

// One at a time, since one can set off a great deal. A late world's clock does not wait for them,
// so that what starts in it counts from the present.
static turn_end fire_timers(dt_hosted_world *hosted, int64_t until_ms, int64_t now_ms) {
    note_lag(hosted, until_ms, now_ms);
    if (is_late(hosted)) {
        dt_world_skip_to(hosted->world, now_ms + hosted->clock_offset_ms);
    }
    dt_progress progress = dt_world_catch_up(hosted->world, until_ms + hosted->clock_offset_ms, 1);
    if (dt_world_is_broken(hosted->world)) {
        dt_hosted_fail(hosted, dt_world_breakage(hosted->world));
        return TURN_FAILED;
    }
    return progress == DT_MORE ? TURN_UNFINISHED : TURN_DONE;
}

// Another node can try elsewhere with a job that has not run.
static dt_delivery turned_away(const dt_job *job) {
    return job->is_relayed ? DT_DELIVERY_MOVED : DT_DELIVERY_UNAVAILABLE;
}

// Gives the first waiting job its turn, or the next part of it. The job stays first in line until
// it is done, so that one which is submitted from a callback waits behind it.
static turn_end take_turn(dt_hosted_world *hosted, int64_t now_ms) {
    dt_job *job = DT_CONTAINER(hosted->waiting.first, dt_job, link);
    int64_t arrived_ms =
        job->arrived_ms > hosted->term_began_ms ? job->arrived_ms : hosted->term_began_ms;
    turn_end end = hosted->is_held ? TURN_DONE : fire_timers(hosted, arrived_ms, now_ms);
    if (end == TURN_FAILED || (end == TURN_UNFINISHED && !is_late(hosted))) {
        return end;
    }
    if (dt_host_doubts(hosted->host, job)) {
        job->rejection = turned_away(job);
    } else if (!job->rejection && !job->creates && !dt_world_exists(hosted->world)) {
        job->rejection = DT_DELIVERY_NO_WORLD;
    }
    dt_turn turn = {hosted->world, hosted->feed, hosted->followers.count > 0,
                    .is_late = is_late(hosted), .flushing = dt_hosted_flushing_records(hosted)};
    hosted->is_held = !job->rejection && job->run && job->run(job, &turn) == DT_MORE;
    if (dt_world_is_broken(hosted->world)) {
        hosted->is_held = true;
        dt_hosted_fail(hosted, dt_world_breakage(hosted->world));
        return TURN_FAILED;
    }
    if (hosted->is_held) {
        hosted->fired_ms = 0;
        return TURN_UNFINISHED;
    }
    dt_list_remove(&hosted->waiting, &job->link);
    if (!job->is_errand) {
        note_use(hosted, now_ms);
    }
    note_records(hosted);
    if (turn.erase) {
        hosted->state = DT_HOSTED_ERASING;
        hosted->eraser = job;
    } else {
        hosted->is_delivering = true;
        await_durability(hosted, job);
        hosted->is_delivering = false;
    }
    return TURN_DONE;
}

// What was acknowledged before the delete is flushed before it, so that answers keep their order.
static void erase_when_quiet(dt_hosted_world *hosted) {
    if (!hosted->is_erase_posted && !hosted->row &&
        !dt_is_listed(&hosted->host->dirty, &hosted->dirty)) {
        dt_post_erase(hosted);
    }
}

// With long jobs back to back, the world would always be held when a flush could start.
static bool should_flush_first(const dt_hosted_world *hosted) {
    return !hosted->is_held && dt_is_listed(&hosted->host->dirty, &hosted->dirty) &&
           !hosted->host->is_flushing;
}

// So no world makes a flush much longer, or piles up answers behind one.
static bool has_too_much_unflushed(const dt_hosted_world *hosted) {
    size_t bytes = hosted->pending_bytes + hosted->read_bytes;
    return bytes >= PARKED_BYTES_MIN && bytes >= PARKED_PIECES * dt_host_piece_bytes(hosted->host);
}

// A job reads what was true when it came only if the world was surely this node's then.
static bool awaits_renewal(const dt_hosted_world *hosted) {
    dt_host *host = hosted->host;
    const dt_link *first = hosted->waiting.first;
    bool waits = first && dt_host_doubts(host, DT_CONTAINER(first, const dt_job, link)) &&
                 !dt_host_is_cut_off(host);
    host->has_doubted |= waits;
    return waits;
}

static bool must_park(const dt_hosted_world *hosted) {
    return !hosted->is_held &&
           (hosted->leaving || has_too_much_unflushed(hosted) || awaits_renewal(hosted));
}

static turn_end take_turns(dt_hosted_world *hosted, int64_t until_us) {
    dt_host *host = hosted->host;
    turn_end end = TURN_DONE;
    for (int64_t now_us = dt_host_us(host);
         hosted->state == DT_HOSTED_READY && !(hosted->is_parked = must_park(hosted));) {
        dt_host_read_wall_clock(host);
        bool was_held = hosted->is_held;
        int64_t now_ms = now_us / 1000;
        end =
            hosted->waiting.count ? take_turn(hosted, now_ms) : fire_timers(hosted, now_ms, now_ms);
        if (end == TURN_FAILED) {
            break;
        }
        if (!hosted->is_held) {
            note_records(hosted);
        }
        if ((end == TURN_DONE && !hosted->waiting.count) ||
            (was_held && should_flush_first(hosted)) || (now_us = dt_host_us(host)) >= until_us) {
            break;
        }
    }
    return end;
}

// A creation that was cut short leaves pieces in the store.
static void give_up_unmade(dt_hosted_world *hosted) {
    if (hosted->head) {
        hosted->state = DT_HOSTED_ERASING;
        dt_post_erase(hosted);
    } else {
        dt_post_release(hosted->host, hosted->lease);
        dt_hosted_close(hosted, DT_CLOSE_RESTART);
    }
}

// Or a rollout would fill --max-worlds with finished matches. True if the world has been freed.
static bool end_errand(dt_hosted_world *hosted) {
    return hosted->is_on_errand && !dt_hosted_is_flushing(hosted) &&
           dt_host_unloads(hosted->host) && dt_hosted_unload(hosted, 0);
}

void dt_hosted_work(dt_hosted_world *hosted, int64_t until_us) {
    dt_host *host = hosted->host;
    turn_end end = take_turns(hosted, until_us);
    if (end == TURN_FAILED) {
        return;
    }
    dt_hosted_recount(hosted);
    if (hosted->state == DT_HOSTED_ERASING) {
        erase_when_quiet(hosted);
    } else if (hosted->is_parked) {
        return;
    } else if (hosted->waiting.count || (end == TURN_UNFINISHED && !is_late(hosted))) {
        dt_enlist(&host->busy, &hosted->busy);
    } else if (!dt_world_exists(hosted->world)) {
        give_up_unmade(hosted);
    } else if (!end_errand(hosted)) {
        if (end == TURN_UNFINISHED) {
            dt_blame(hosted->id, "late-timers");
            hosted->pause_ends_ms = dt_host_ms(host) + LATE_PAUSE_MS;
        }
        dt_hosted_schedule(hosted);
    }
}

// Only a shared store has worlds that this process does not know of.
static dt_hosted_world *make_hosted_world(dt_host *host, dt_job *job) {
    bool is_full = (int64_t)host->worlds.count >= host->limits->worlds;
    if (!host->hooks && !job->creates && !dt_resting_find(host, job->world_id)) {
        job->rejection = DT_DELIVERY_NO_WORLD;
    } else if (!host->hooks && is_full) {
        job->rejection = DT_DELIVERY_FULL;
    }
    dt_hosted_world *hosted = job->rejection ? NULL : dt_hosted_create(host, job->world_id);
    if (hosted) {
        hosted->may_create = job->creates;
        hosted->is_surplus = is_full;
        hosted->is_on_errand = job->is_errand;
    }
    return hosted;
}

// Puts the world, if it waits to load, ahead of those that nobody has asked for.
static void hurry(dt_hosted_world *hosted) {
    dt_list *unloaded = &hosted->host->unloaded;
    if (dt_is_listed(unloaded, &hosted->unloaded) && !hosted->waiting.count) {
        dt_list_remove(unloaded, &hosted->unloaded);
        dt_link *first_unasked = unloaded->first;
        while (first_unasked &&
               DT_CONTAINER(first_unasked, dt_hosted_world, unloaded)->waiting.count) {
            first_unasked = first_unasked->next;
        }
        dt_list_insert(unloaded, &hosted->unloaded, first_unasked);
    }
}

// A socket's message that is turned away still waits in line, so that the replies keep their order.
static bool is_refused_at_once(const dt_job *job) {
    return (job->rejection == DT_DELIVERY_OVERLOADED || job->rejection == DT_DELIVERY_CROWDED) &&
           !(job->call && job->call->is_message);
}

void dt_host_submit(dt_host *host, dt_job *job) {
    job->held_bytes = 0;
    job->arrived_ms = dt_host_ms(host);
    job->rejection = DT_DELIVERY_DURABLE;
    if (host->phase < DT_HOST_SERVING) {
        dt_list_append(&host->early_jobs, &job->link);
        return;
    }
    dt_cluster_hooks *hooks = host->hooks;
    dt_hosted_world *hosted = dt_hosted_find(host, job->world_id);
    if (!hosted && hooks && !job->is_relayed && host->phase == DT_HOST_SERVING &&
        hooks->take(hooks, job)) {
        return;
    }
    // The worlds are given up only at the next step, since this may be a callback of one of them.
    bool is_stranded = dt_host_lease_has_lapsed(host) ||
                       (dt_host_is_cut_off(host) && (!hosted || hosted->state != DT_HOSTED_READY));
    if (host->phase > DT_HOST_SERVING || is_stranded) {
        job->rejection = turned_away(job);
    } else if (!(job->is_relayed && job->only_follows)) {
        // Refusing a node that follows would drop all of its subscribers to the world.
        job->rejection = dt_host_find_shortage(host, hosted);
    }
    hosted = hosted || job->rejection ? hosted : make_hosted_world(host, job);
    if (!hosted || hosted->state == DT_HOSTED_FAILED || is_stranded || is_refused_at_once(job)) {
        bool is_damaged = hosted && hosted->last_error == DT_STORE_DAMAGED;
        dt_deliver(job, is_damaged ? DT_DELIVERY_UNAVAILABLE : turned_away(job), NULL);
        return;
    }
    hurry(hosted);
    dt_list_append(&hosted->waiting, &job->link);
    dt_hosted_recount(hosted);
    if (hosted->state != DT_HOSTED_READY || hosted->waiting.count > 1) {
        return;
    }
    if (hosted->is_delivering) {
        dt_enlist(&host->busy, &hosted->busy);
    } else {
        dt_hosted_work(hosted, 0);
    }
}
