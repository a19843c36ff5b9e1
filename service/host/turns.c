// Jobs' turns at a world, and what each must wait for before it is delivered.
#include "host/parts.h"

void dt_deliver(dt_job *job, dt_delivery delivery, dt_feed *feed) {
    delivery = job->fate ? job->fate : delivery;
    job->deliver(job, delivery, delivery == DT_DELIVERY_DURABLE ? feed : NULL);
}

void dt_deliver_durable(dt_seat *seat, dt_job *job) {
    if (job->refusals.size && seat->followers.count) {
        seat->host->partner->refuse(seat, job->refusals);
    }
    dt_deliver(job, DT_DELIVERY_DURABLE, seat->feed);
}

void dt_deliver_all(dt_list *jobs, dt_delivery delivery) {
    for (dt_job *job; (job = dt_pop_job(jobs));) {
        dt_deliver(job, delivery, NULL);
    }
}

static void count_unflushed(dt_seat *seat, size_t bytes) {
    seat->unflushed_bytes += bytes;
    seat->host->stats.unflushed_bytes += (int64_t)bytes;
}

// A world that no document has created has only the start of its term to write, and does not.
static void note_records(dt_seat *seat) {
    size_t size = dt_world_log(seat->world)->size;
    if (size && dt_world_exists(seat->world)) {
        count_unflushed(seat, size - seat->counted_log_bytes);
        seat->counted_log_bytes = size;
        dt_ticket_take(&seat->host->dirty, &seat->dirty);
    }
}

static void await_durability(dt_seat *seat, dt_job *job) {
    if (seat->counted_log_bytes || seat->pending.count) {
        count_unflushed(seat, job->held_bytes);
        dt_list_append(&seat->pending, &job->link);
    } else if (seat->row || seat->flushing.count) {
        dt_list_append(&seat->flushing, &job->link);
    } else {
        dt_deliver_durable(seat, job);
    }
}

static void note_use(dt_seat *seat, int64_t now_ms) {
    seat->used_ms = now_ms;
    // A long poll starts to watch only when it is delivered, so the next check always looks.
    seat->has_audience = true;
    if (dt_feed_subscriber_count(seat->feed)) {
        dt_host_want_sweep(seat->host);
    }
}

typedef enum turn_end { TURN_DONE, TURN_UNFINISHED, TURN_FAILED } turn_end;

static turn_end fire_timers(dt_seat *seat, int64_t now_ms) {
    dt_progress progress =
        dt_world_catch_up(seat->world, now_ms + seat->clock_offset_ms, DT_TIMERS_PER_TURN);
    if (dt_world_is_broken(seat->world)) {
        dt_seat_fail(seat, dt_world_breakage(seat->world));
        return TURN_FAILED;
    }
    return progress == DT_MORE ? TURN_UNFINISHED : TURN_DONE;
}

// Gives the first waiting job its turn, or the next part of it. The job stays first in line until
// it is done, so that one which is submitted from a callback waits behind it.
static turn_end take_turn(dt_seat *seat, int64_t now_ms) {
    dt_job *job = DT_CONTAINER(seat->waiting.first, dt_job, link);
    turn_end end = seat->is_held ? TURN_DONE : fire_timers(seat, now_ms);
    if (end != TURN_DONE) {
        return end;
    }
    if (!job->fate && !job->creates && !dt_world_exists(seat->world)) {
        job->fate = DT_DELIVERY_NO_WORLD;
    }
    dt_turn turn = {seat->world, seat->feed, seat->followers.count > 0,
                    .flushing = dt_seat_flushing_records(seat)};
    seat->is_held = !job->fate && job->run(job, &turn) == DT_MORE;
    if (dt_world_is_broken(seat->world)) {
        seat->is_held = true;
        dt_seat_fail(seat, dt_world_breakage(seat->world));
        return TURN_FAILED;
    }
    if (seat->is_held) {
        return TURN_UNFINISHED;
    }
    dt_list_remove(&seat->waiting, &job->link);
    note_use(seat, now_ms);
    note_records(seat);
    if (turn.erase) {
        seat->state = DT_SEAT_ERASING;
        seat->eraser = job;
    } else {
        seat->is_delivering = true;
        await_durability(seat, job);
        seat->is_delivering = false;
    }
    return TURN_DONE;
}

// What was acknowledged before the delete is flushed before it, so that answers keep their order.
static void erase_when_quiet(dt_seat *seat) {
    if (!seat->is_erase_posted && !seat->row && !seat->dirty.is_held) {
        dt_post_erase(seat);
    }
}

// With long jobs back to back, the world would always be held when a flush could start.
static bool should_flush_first(const dt_seat *seat) {
    return !seat->is_held && seat->dirty.is_held && !seat->host->is_flushing;
}

void dt_seat_work(dt_seat *seat, int64_t until_us) {
    dt_host *host = seat->host;
    turn_end end = TURN_DONE;
    for (int64_t now_us = dt_host_us(host); seat->state == DT_SEAT_READY;) {
        bool has_job = seat->waiting.count > 0;
        bool was_held = seat->is_held;
        end = has_job ? take_turn(seat, now_us / 1000) : fire_timers(seat, now_us / 1000);
        if (end == TURN_FAILED) {
            return;
        }
        if ((end == TURN_DONE && !seat->waiting.count) || (was_held && should_flush_first(seat)) ||
            (now_us = dt_host_us(host)) >= until_us) {
            break;
        }
    }
    if (!seat->is_held) {
        note_records(seat);
    }
    if (seat->state == DT_SEAT_ERASING) {
        erase_when_quiet(seat);
    } else if (end == TURN_UNFINISHED || seat->waiting.count) {
        dt_ticket_take(&host->busy, &seat->busy);
    } else if (dt_world_exists(seat->world)) {
        dt_seat_schedule(seat);
    } else {
        dt_post_release(host, seat->lease);
        dt_seat_close(seat, DT_CLOSE_RESTART);
    }
}

// Another node can try elsewhere with a job that has not run.
static dt_delivery turned_away(const dt_job *job) {
    return job->is_relayed ? DT_DELIVERY_MOVED : DT_DELIVERY_UNAVAILABLE;
}

// Only a shared store has worlds that this process does not know of.
static dt_seat *make_seat(dt_host *host, dt_job *job) {
    bool is_full = (int64_t)host->seats.count >= host->limits->worlds;
    if (!host->partner && !job->creates) {
        job->fate = DT_DELIVERY_NO_WORLD;
    } else if (!host->partner && is_full) {
        job->fate = DT_DELIVERY_FULL;
    }
    dt_seat *seat = job->fate ? NULL : dt_seat_create(host, job->world_id);
    if (seat) {
        seat->may_create = job->creates;
        seat->is_surplus = is_full;
    }
    return seat;
}

// A job that is turned away still waits in line, so that a socket's replies keep their order.
void dt_host_submit(dt_host *host, dt_job *job) {
    job->held_bytes = 0;
    job->fate = DT_DELIVERY_DURABLE;
    if (host->phase < DT_HOST_SERVING) {
        dt_list_append(&host->early_jobs, &job->link);
        return;
    }
    dt_partner *partner = host->partner;
    dt_seat *seat = dt_seat_find(host, job->world_id);
    if (!seat && partner && !job->is_relayed && host->phase == DT_HOST_SERVING &&
        partner->take(partner, job)) {
        return;
    }
    // The worlds are given up only at the next step, since this may be a callback of one of them.
    bool is_stranded = dt_host_lease_has_lapsed(host) ||
                       (dt_host_is_cut_off(host) && (!seat || seat->state != DT_SEAT_READY));
    if (host->phase > DT_HOST_SERVING || is_stranded) {
        job->fate = turned_away(job);
    } else if (host->stats.unflushed_bytes >= host->limits->unflushed_bytes &&
               !(job->is_relayed && job->only_follows)) {
        // Refusing a node that follows would drop all of its subscribers to the world.
        job->fate = DT_DELIVERY_OVERLOADED;
    }
    seat = seat || job->fate ? seat : make_seat(host, job);
    if (!seat || seat->state == DT_SEAT_FAILED || is_stranded) {
        bool is_damaged = seat && seat->trouble == DT_STORE_DAMAGED;
        dt_deliver(job, is_damaged ? DT_DELIVERY_UNAVAILABLE : turned_away(job), NULL);
        return;
    }
    dt_seat_hurry(seat);
    dt_list_append(&seat->waiting, &job->link);
    if (seat->state != DT_SEAT_READY || seat->waiting.count > 1) {
        return;
    }
    if (seat->is_delivering) {
        dt_ticket_take(&host->busy, &seat->busy);
    } else {
        dt_seat_work(seat, 0);
    }
}
