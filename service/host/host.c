// The host as a whole: its interface, its step, and its stop.
#include "host/levels.h"

#include <stdlib.h>
#include <sys/param.h>

// At a stop, how long subscribers are given to take what is durable.
enum { GRACE_MS = 1000 };
// From the end of a world until its memory is given back, with that of all that end meanwhile.
enum { TIDY_MS = 3000 };

int64_t dt_host_us(const dt_host *host) {
    return host->platform->steady_us(host->platform);
}

int64_t dt_host_ms(const dt_host *host) {
    return dt_host_us(host) / 1000;
}

static dt_host *host_of(dt_host_interface *interface) {
    return DT_CONTAINER(interface, dt_host, interface);
}

static void submit(dt_host_interface *interface, dt_job *job) {
    dt_host_submit(host_of(interface), job);
}

static int64_t steady_ms(dt_host_interface *interface) {
    return dt_host_ms(host_of(interface));
}

static int64_t wall_ms(dt_host_interface *interface) {
    dt_platform *platform = host_of(interface)->platform;
    return platform->wall_ms(platform);
}

static bool set_alarm(dt_host_interface *interface, dt_alarm *alarm, int64_t at_ms) {
    dt_host *host = host_of(interface);
    return dt_heap_set(&host->alarms, &alarm->deadline, at_ms, ++host->alarm_order);
}

static void clear_alarm(dt_host_interface *interface, dt_alarm *alarm) {
    dt_heap_remove(&host_of(interface)->alarms, &alarm->deadline);
}

static bool is_serving(const dt_hosted_world *hosted) {
    return hosted->state == DT_HOSTED_READY && dt_world_exists(hosted->world);
}

static void list_worlds(dt_host_interface *interface, dt_world_listing *listing) {
    dt_host *host = host_of(interface);
    if (host->hooks) {
        host->hooks->list_worlds(host->hooks, listing);
        return;
    }
    DT_LIST_EACH (link, &host->worlds) {
        const dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (is_serving(hosted) && hosted->is_stored) {
            listing->visit(listing, &(dt_world_summary){hosted->id, dt_feed_now(hosted->feed),
                                                        hosted->durable_object_count,
                                                        dt_feed_subscriber_count(hosted->feed),
                                                        hosted->durable_backlog});
        }
    }
    dt_resting_list(host, listing);
    listing->done(listing, true);
}

static void abandon(dt_host_interface *interface, dt_job *job) {
    host_of(interface)->hooks->abandon(job->relay);
}

static bool has_failed_write(const dt_host *host) {
    for (const dt_link *link = host->worlds.first; link && host->failed_count; link = link->next) {
        if (DT_CONTAINER(link, const dt_hosted_world, link)->last_error == DT_STORE_UNKNOWN) {
            return true;
        }
    }
    return false;
}

static const char *unready_reason(dt_host_interface *interface) {
    const dt_host *host = host_of(interface);
    if (host->phase != DT_HOST_SERVING) {
        return host->phase < DT_HOST_SERVING ? "the worlds are loading" : "the service is stopping";
    }
    // In a cluster one damaged world must not take the node that was asked for it out of service.
    if (host->hooks) {
        return host->hooks->is_cut_off  ? "the database cannot be reached"
               : has_failed_write(host) ? "the database does not take writes"
                                        : NULL;
    }
    return host->failed_count       ? "the store has failed for some worlds"
           : host->is_store_failing ? "the store cannot be written"
                                    : NULL;
}

static bool draw(dt_commons *commons, uint64_t *number) {
    dt_platform *platform = DT_CONTAINER(commons, dt_host, commons)->platform;
    return platform->random(platform, number);
}

dt_host *dt_host_create(dt_platform *platform, dt_store *store, const dt_limits *limits) {
    dt_host *host = malloc(sizeof *host);
    if (!host) {
        return NULL;
    }
    *host =
        (dt_host){.interface = {submit, steady_ms, wall_ms, set_alarm, clear_alarm, list_worlds,
                                abandon, unready_reason, dt_host_search_audit, dt_host_ask_levels},
                  // A shared store's worlds are loaded when they are asked for.
                  .phase = store->sharing ? DT_HOST_LOADING : DT_HOST_LISTING,
                  .platform = platform,
                  .store = store,
                  .limits = limits,
                  .commons = {.limits = limits, .draw = draw},
                  .fanout = dt_fanout_create(limits)};
    if (!host->fanout || !platform->random(platform, &host->commons.hash_seed) ||
        !(store->sharing || dt_host_list(host))) {
        dt_host_destroy(host);
        return NULL;
    }
    return host;
}

dt_host_interface *dt_host_as_interface(dt_host *host) {
    return &host->interface;
}

// One that sets itself again for the present rings on the next step.
static void ring_alarms(dt_host *host, int64_t now_ms) {
    uint64_t last_order = host->alarm_order;
    for (dt_deadline *first; (first = dt_heap_first(&host->alarms)) && first->at_ms <= now_ms &&
                             first->order <= last_order;) {
        dt_heap_remove(&host->alarms, first);
        dt_alarm *alarm = DT_CONTAINER(first, dt_alarm, deadline);
        alarm->ring(alarm);
    }
}

static void work_on_worlds(dt_host *host, int64_t now_us) {
    for (dt_deadline *first; host->phase <= DT_HOST_SERVING &&
                             (first = dt_heap_first(&host->wakes)) &&
                             first->at_ms <= now_us / 1000;) {
        dt_hosted_wake(DT_CONTAINER(first, dt_hosted_world, wake));
    }
    int64_t until_us = now_us + DT_SLICE_US;
    for (size_t left = host->busy.count; left && host->busy.first; left--) {
        dt_hosted_world *hosted = DT_CONTAINER(host->busy.first, dt_hosted_world, busy);
        dt_delist(&host->busy, &hosted->busy);
        if (hosted->state == DT_HOSTED_LOADING) {
            dt_hosted_replay(hosted, until_us);
        } else {
            dt_hosted_work(hosted, until_us);
        }
        if (dt_host_us(host) >= until_us) {
            break;
        }
    }
}

void dt_host_want_sweep(dt_host *host) {
    if (!host->next_sweep_ms) {
        host->next_sweep_ms = dt_host_ms(host) + DT_SWEEP_MS;
    }
}

bool dt_host_create_world(dt_host *host, int64_t (*clock)(void *context), void *context,
                          dt_world **world, dt_feed **feed) {
    *world = dt_world_create(&host->commons);
    *feed = dt_feed_create(host->fanout, clock, context);
    return *world && *feed;
}

static void tidy_later(dt_host *host);

static void tidy(dt_alarm *alarm) {
    dt_host *host = DT_CONTAINER(alarm, dt_host, tidying);
    alarm->ring = NULL;
    if (host->discarded.size) {
        tidy_later(host);
    } else {
        host->platform->tidy(host->platform);
    }
}

static void tidy_later(dt_host *host) {
    if (host->platform->tidy && !host->tidying.ring && host->phase <= DT_HOST_SERVING &&
        set_alarm(&host->interface, &host->tidying, dt_host_ms(host) + TIDY_MS)) {
        host->tidying.ring = tidy;
    }
}

void dt_host_discard_world(dt_host *host, dt_world *world) {
    if (world && dt_world_exists(world)) {
        tidy_later(host);
    }
    if (!world || dt_world_demolish(world) == DT_DONE) {
        return;
    }
    if (dt_buffer_reserve(&host->discarded, sizeof world)) {
        dt_buffer_add(&host->discarded, &world, sizeof world);
    } else {
        host->discarded.failed = false;
        dt_world_destroy(world);
    }
}

static void free_discarded(dt_host *host) {
    dt_world *last;
    if (host->discarded.size) {
        memcpy(&last, host->discarded.data + host->discarded.size - sizeof last, sizeof last);
        host->discarded.size -= dt_world_demolish(last) == DT_DONE ? sizeof last : 0;
    }
}

static void sweep(dt_host *host, int64_t now_ms) {
    if (host->next_sweep_ms && now_ms >= host->next_sweep_ms) {
        dt_fanout_sweep(host->fanout, now_ms);
        host->next_sweep_ms =
            dt_fanout_describe(host->fanout).subscribers ? now_ms + DT_SWEEP_MS : 0;
    }
}

static void close_worlds(dt_host *host, bool releases) {
    while (host->worlds.first) {
        dt_hosted_world *hosted = DT_CONTAINER(host->worlds.first, dt_hosted_world, link);
        if (releases && hosted->state == DT_HOSTED_READY) {
            dt_post_release(host, hosted->lease);
        }
        dt_hosted_close(hosted, DT_CLOSE_RESTART);
    }
}

static void go_on_stopping(dt_host *host, int64_t now_ms) {
    dt_cluster_hooks *hooks = host->hooks;
    if ((hooks && !hooks->wind_down(hooks)) || host->tasks.count || host->dirty.count ||
        host->busy.count || host->has_doubted || dt_host_can_load(host)) {
        return;
    }
    if (host->phase == DT_HOST_DRAINING) {
        host->grace_ends_ms = host->grace_ends_ms ? host->grace_ends_ms : now_ms + GRACE_MS;
        if (host->has_fanout_left && now_ms < host->grace_ends_ms) {
            return;
        }
        if (hooks) {
            dt_host_hand_all_over(host);
        }
        if (host->dirty.count) {
            return;
        }
        host->phase = DT_HOST_RELEASING;
        close_worlds(host, !hooks);
        if (hooks) {
            hooks->leave(hooks);
        }
    }
    host->phase = host->tasks.count ? DT_HOST_RELEASING : DT_HOST_STOPPED;
}

static int64_t sleep_ms(const dt_host *host, int64_t now_ms) {
    const dt_deadline *wake = host->phase <= DT_HOST_SERVING ? dt_heap_first(&host->wakes) : NULL;
    const dt_deadline *alarm = dt_heap_first(&host->alarms);
    int64_t next_ms = host->next_sweep_ms ? host->next_sweep_ms : DT_NEVER;
    int64_t look_ms = dt_fanout_next_ms(host->fanout);
    next_ms = look_ms < next_ms ? look_ms : next_ms;
    next_ms = wake && wake->at_ms < next_ms ? wake->at_ms : next_ms;
    next_ms = alarm && alarm->at_ms < next_ms ? alarm->at_ms : next_ms;
    if (next_ms == DT_NEVER) {
        return -1;
    }
    return next_ms > now_ms ? next_ms - now_ms : 0;
}

// The pause is measured, since a slice that ran longer than planned would otherwise pass for a busy
// loop, and make the next one longer still.
static void push_slice(dt_host *host) {
    int64_t now_us = dt_host_us(host);
    dt_progress progress =
        dt_fanout_step(host->fanout, now_us / 1000, now_us - host->slice_ended_us);
    host->slice_ended_us = progress == DT_MORE ? dt_host_us(host) : now_us;
    host->has_fanout_left = progress == DT_MORE;
}

void dt_host_push_news(dt_host *host) {
    if (!host->has_fanout_left) {
        push_slice(host);
    }
}

int64_t dt_host_step(dt_host *host) {
    dt_host_check_lease(host);
    int64_t now_us = dt_host_us(host);
    dt_host_read_wall_clock(host);
    ring_alarms(host, now_us / 1000);
    work_on_worlds(host, now_us);
    dt_host_load(host);
    dt_host_flush(host);
    dt_host_limit_history(host);
    sweep(host, now_us / 1000);
    free_discarded(host);
    push_slice(host);
    if (host->phase > DT_HOST_SERVING) {
        go_on_stopping(host, now_us / 1000);
    }
    if (host->has_fanout_left || host->busy.count || host->discarded.size ||
        dt_host_can_load(host) || (host->dirty.count && !host->is_flushing)) {
        return 0;
    }
    return sleep_ms(host, now_us / 1000);
}

dt_host_phase dt_host_get_phase(const dt_host *host) {
    return host->phase;
}

bool dt_host_has_started(const dt_host *host) {
    return host->has_started;
}

const char *dt_host_fatal_error(const dt_host *host) {
    return host->fatal_error[0] ? host->fatal_error : NULL;
}

void dt_host_stop(dt_host *host) {
    if (host->phase > DT_HOST_SERVING) {
        return;
    }
    host->phase = DT_HOST_DRAINING;
    dt_deliver_all(&host->early_jobs, DT_DELIVERY_UNAVAILABLE);
    if (!host->has_started) {
        close_worlds(host, false);
    }
    // A large world that nobody waits for would hold the stop up while it loads.
    DT_LIST_EACH_REMOVABLE (link, &host->worlds) {
        dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (hosted->state <= DT_HOSTED_LOADING && !hosted->waiting.count) {
            dt_hosted_close(hosted, DT_CLOSE_RESTART);
        }
    }
}

void dt_host_destroy(dt_host *host) {
    host->phase = DT_HOST_STOPPED;
    dt_deliver_all(&host->early_jobs, DT_DELIVERY_UNAVAILABLE);
    close_worlds(host, false);
    // With the host gone for good, whoever waits for an alarm has to give up now.
    while (dt_heap_first(&host->alarms) || host->tasks.first) {
        ring_alarms(host, DT_NEVER);
        dt_host_drop_searches(host);
        for (dt_link *link; (link = dt_list_pop(&host->tasks));) {
            dt_store_task_free(DT_CONTAINER(link, dt_store_task, link));
        }
    }
    while (host->discarded.size) {
        free_discarded(host);
    }
    dt_buffer_free(&host->discarded);
    dt_levels_free(host);
    if (host->fanout) {
        dt_fanout_destroy(host->fanout);
    }
    while (host->resting.first) {
        dt_resting_remove(host, DT_CONTAINER(host->resting.first, dt_resting, link));
    }
    dt_table_free(&host->resting_by_id, NULL);
    dt_table_free(&host->worlds_by_id, NULL);
    dt_heap_free(&host->wakes);
    dt_heap_free(&host->alarms);
    free(host);
}

static void note_backlog(dt_host_stats *stats, dt_backlog backlog, int64_t unix_ms) {
    stats->backlog_max = MAX(stats->backlog_max, backlog.count);
    stats->backlog_age_ms_max = MAX(stats->backlog_age_ms_max, dt_backlog_age_ms(backlog, unix_ms));
}

dt_host_stats dt_host_describe(dt_host *host) {
    dt_host_stats stats = host->stats;
    int64_t unix_ms = wall_ms(&host->interface);
    note_backlog(&stats, host->hooks ? host->hooks->worst_backlog : (dt_backlog){0}, unix_ms);
    stats.worlds_unavailable = (int64_t)host->failed_count;
    stats.receipt_bytes = host->commons.receipt_bytes;
    stats.history_bytes = dt_host_history_bytes(host);
    stats.fanout = dt_fanout_describe(host->fanout);
    DT_LIST_EACH (link, &host->worlds) {
        const dt_hosted_world *hosted = DT_CONTAINER(link, dt_hosted_world, link);
        if (is_serving(hosted)) {
            stats.worlds++;
            stats.objects += (int64_t)dt_world_describe(hosted->world).object_count;
        }
        note_backlog(&stats, hosted->durable_backlog, unix_ms);
    }
    DT_LIST_EACH (link, &host->resting) {
        note_backlog(&stats, DT_CONTAINER(link, dt_resting, link)->rest.backlog, unix_ms);
    }
    return stats;
}
