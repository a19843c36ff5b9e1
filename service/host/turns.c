// Jobs' turns at a world, and what each must wait for before it is delivered.
#include "host/parts.h"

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

static void count_unflushed(dt_hosted_world *hosted, size_t bytes) {
    hosted->unflushed_bytes += bytes;
    hosted->host->stats.unflushed_bytes += (int64_t)bytes;
}

// A world that no document has created has only the start of its term to write, and does not.
static void note_records(dt_hosted_world *hosted) {
    size_t size = dt_world_log(hosted->world)->size;
    if (size && dt_world_exists(hosted->world)) {
        count_unflushed(hosted, size - hosted->counted_log_bytes);
        hosted->counted_log_bytes = size;
        dt_enlist(&hosted->host->dirty, &hosted->dirty);
    }
}

static void await_durability(dt_hosted_world *hosted, dt_job *job) {
    if (hosted->counted_log_bytes || hosted->pending.count) {
        count_unflushed(hosted, job->held_bytes);
        dt_list_append(&hosted->pending, &job->link);
    } else if (hosted->row || hosted->flushing.count) {
        dt_list_append(&hosted->flushing, &job->link);
    } else {
        dt_deliver_durable(hosted, job);
    }
}

static void note_use(dt_hosted_world *hosted, int64_t now_ms) {
    hosted->used_ms = now_ms;
    // A long poll starts to watch only when it is delivered, so the next check always looks.
    hosted->has_audience = true;
    if (dt_feed_subscriber_count(hosted->feed)) {
        dt_host_want_sweep(hosted->host);
    }
}

typedef enum turn_end { TURN_DONE, TURN_UNFINISHED, TURN_FAILED } turn_end;

static turn_end fire_timers(dt_hosted_world *hosted, int64_t now_ms) {
    dt_progress progress =
        dt_world_catch_up(hosted->world, now_ms + hosted->clock_offset_ms, DT_TIMERS_PER_TURN);
    if (dt_world_is_broken(hosted->world)) {
        dt_hosted_fail(hosted, dt_world_breakage(hosted->world));
        return TURN_FAILED;
    }
    return progress == DT_MORE ? TURN_UNFINISHED : TURN_DONE;
}

// Gives the first waiting job its turn, or the next part of it. The job stays first in line until
// it is done, so that one which is submitted from a callback waits behind it.
static turn_end take_turn(dt_hosted_world *hosted, int64_t now_ms) {
    dt_job *job = DT_CONTAINER(hosted->waiting.first, dt_job, link);
    turn_end end = hosted->is_held ? TURN_DONE : fire_timers(hosted, now_ms);
    if (end != TURN_DONE) {
        return end;
    }
    if (!job->rejection && !job->creates && !dt_world_exists(hosted->world)) {
        job->rejection = DT_DELIVERY_NO_WORLD;
    }
    dt_turn turn = {hosted->world, hosted->feed, hosted->followers.count > 0,
                    .flushing = dt_hosted_flushing_records(hosted)};
    hosted->is_held = !job->rejection && job->run && job->run(job, &turn) == DT_MORE;
    if (dt_world_is_broken(hosted->world)) {
        hosted->is_held = true;
        dt_hosted_fail(hosted, dt_world_breakage(hosted->world));
        return TURN_FAILED;
    }
    if (hosted->is_held) {
        return TURN_UNFINISHED;
    }
    dt_list_remove(&hosted->waiting, &job->link);
    note_use(hosted, now_ms);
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

void dt_hosted_work(dt_hosted_world *hosted, int64_t until_us) {
    dt_host *host = hosted->host;
    turn_end end = TURN_DONE;
    for (int64_t now_us = dt_host_us(host); hosted->state == DT_HOSTED_READY;) {
        bool has_job = hosted->waiting.count > 0;
        bool was_held = hosted->is_held;
        end = has_job ? take_turn(hosted, now_us / 1000) : fire_timers(hosted, now_us / 1000);
        if (end == TURN_FAILED) {
            return;
        }
        if ((end == TURN_DONE && !hosted->waiting.count) ||
            (was_held && should_flush_first(hosted)) || (now_us = dt_host_us(host)) >= until_us) {
            break;
        }
    }
    if (!hosted->is_held) {
        note_records(hosted);
    }
    if (hosted->state == DT_HOSTED_ERASING) {
        erase_when_quiet(hosted);
    } else if (end == TURN_UNFINISHED || hosted->waiting.count) {
        dt_enlist(&host->busy, &hosted->busy);
    } else if (dt_world_exists(hosted->world)) {
        dt_hosted_schedule(hosted);
    } else {
        dt_post_release(host, hosted->lease);
        dt_hosted_close(hosted, DT_CLOSE_RESTART);
    }
}

// Another node can try elsewhere with a job that has not run.
static dt_delivery turned_away(const dt_job *job) {
    return job->is_relayed ? DT_DELIVERY_MOVED : DT_DELIVERY_UNAVAILABLE;
}

// Only a shared store has worlds that this process does not know of.
static dt_hosted_world *make_hosted_world(dt_host *host, dt_job *job) {
    bool is_full = (int64_t)host->worlds.count >= host->limits->worlds;
    if (!host->hooks && !job->creates) {
        job->rejection = DT_DELIVERY_NO_WORLD;
    } else if (!host->hooks && is_full) {
        job->rejection = DT_DELIVERY_FULL;
    }
    dt_hosted_world *hosted = job->rejection ? NULL : dt_hosted_create(host, job->world_id);
    if (hosted) {
        hosted->may_create = job->creates;
        hosted->is_surplus = is_full;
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

// A job that is turned away still waits in line, so that a socket's replies keep their order.
void dt_host_submit(dt_host *host, dt_job *job) {
    job->held_bytes = 0;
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
    } else if (host->stats.unflushed_bytes >= host->limits->unflushed_bytes &&
               !(job->is_relayed && job->only_follows)) {
        // Refusing a node that follows would drop all of its subscribers to the world.
        job->rejection = DT_DELIVERY_OVERLOADED;
    }
    hosted = hosted || job->rejection ? hosted : make_hosted_world(host, job);
    if (!hosted || hosted->state == DT_HOSTED_FAILED || is_stranded) {
        bool is_damaged = hosted && hosted->last_error == DT_STORE_DAMAGED;
        dt_deliver(job, is_damaged ? DT_DELIVERY_UNAVAILABLE : turned_away(job), NULL);
        return;
    }
    hurry(hosted);
    dt_list_append(&hosted->waiting, &job->link);
    if (hosted->state != DT_HOSTED_READY || hosted->waiting.count > 1) {
        return;
    }
    if (hosted->is_delivering) {
        dt_enlist(&host->busy, &hosted->busy);
    } else {
        dt_hosted_work(hosted, 0);
    }
}
