// Loading worlds: the store thread fetches rows, and the loop replays them a slice at a time.
#include "api/auth.h"
#include "api/log.h"
#include "host/levels.h"

#include <stdio.h>
#include <stdlib.h>

enum { LOADS_AT_ONCE = 8 };

// It outlasts a load that is abandoned.
typedef struct level_wait {
    dt_level_request request;
    dt_hosted_world *hosted; // NULL then.
    dt_id id;
} level_wait;

struct dt_load {
    dt_store_task task;
    dt_hosted_world *hosted;
    bool may_create;
    bool is_surplus;
    bool has_lease;
    size_t asking_count; // The jobs that were waiting when it began.
    dt_fetch fetch;
    level_wait *level_wait;
    dt_level *level; // Once the log has been replayed, if the world shares meshes with it.
    const void *mesh_place;
    dt_bytes id;
};

static void release(dt_store_task *task) {
    dt_fetch_free(&((dt_load *)task)->fetch);
    dt_level_release(((dt_load *)task)->level);
}

void dt_hosted_abandon_load(dt_hosted_world *hosted) {
    if (hosted->load) {
        if (hosted->load->level_wait) {
            hosted->load->level_wait->hosted = NULL;
        }
        dt_store_task_abandon(&hosted->load->task);
        hosted->load = NULL;
        hosted->host->load_count--;
    }
}

static dt_store_status fetch(dt_store_task *task, dt_store *store) {
    dt_load *load = (dt_load *)task;
    if (load->is_surplus) {
        return store->sharing->locate(store, load->id, &load->fetch.acquired.owner);
    }
    dt_store_status status =
        load->has_lease
            ? DT_STORE_OK
            : store->methods->acquire(store, load->id, load->may_create, &load->fetch.acquired);
    return status ? status : dt_fetch_rows(&load->fetch, store);
}

// Before the start nothing has been written, and the store is left as it was found.
static void refuse_damaged(dt_hosted_world *hosted, const char *cause) {
    dt_host *host = hosted->host;
    if (!host->has_started && !host->fatal_error[0]) {
        (void)snprintf(host->fatal_error, sizeof host->fatal_error,
                       "the store is damaged in world '%.*s': %s; restore a backup",
                       DT_PRINT(hosted->id), cause);
    }
    hosted->last_error = DT_STORE_DAMAGED;
    dt_hosted_fail(hosted, cause);
}

// A job that came after the store was asked may know of a creation since, and so asks again.
static void find_absent(dt_hosted_world *hosted) {
    size_t left = hosted->load->asking_count;
    dt_resting_remove(hosted->host, dt_resting_find(hosted->host, hosted->id));
    hosted->state = DT_HOSTED_ERASING;
    while (left-- && hosted->waiting.first &&
           !DT_CONTAINER(hosted->waiting.first, dt_job, link)->creates) {
        dt_deliver(dt_pop_job(&hosted->waiting), DT_DELIVERY_NO_WORLD, NULL);
    }
    dt_hosted_close(hosted, DT_CLOSE_WORLD_DELETED);
}

static void find_owned(dt_hosted_world *hosted) {
    dt_cluster_hooks *hooks = hosted->host->hooks;
    if (!hooks || !hooks->refer(hooks, hosted->id, &hosted->load->fetch.acquired.owner)) {
        dt_hosted_fail(hosted, "its owner cannot be reached");
        return;
    }
    hosted->state = DT_HOSTED_ERASING;
    DT_LIST_EACH_REMOVABLE (link, &hosted->waiting) {
        dt_job *job = DT_CONTAINER(link, dt_job, link);
        if (job->is_relayed) {
            dt_list_remove(&hosted->waiting, link);
            dt_deliver(job, DT_DELIVERY_MOVED, NULL);
        }
    }
    dt_hosted_close(hosted, DT_CLOSE_RESTART);
}

static void find_no_room(dt_hosted_world *hosted) {
    hosted->state = DT_HOSTED_ERASING;
    dt_deliver_all(&hosted->waiting, DT_DELIVERY_FULL);
    dt_hosted_close(hosted, DT_CLOSE_RESTART);
}

static void take_lease(dt_hosted_world *hosted, const dt_acquisition *acquired) {
    hosted->lease = acquired->lease;
    hosted->head = hosted->durable_head = acquired->head;
    hosted->durable_checkpoint = acquired->checkpoint;
    hosted->clock_offset_ms = acquired->clock_ms + acquired->elapsed_ms - dt_host_ms(hosted->host);
}

static void fetched(dt_store_task *task) {
    dt_load *load = (dt_load *)task;
    dt_hosted_world *hosted = load->hosted;
    char cause[sizeof task->message];
    memcpy(cause, task->message, sizeof cause);
    if (load->is_surplus &&
        (!task->status || (task->status == DT_STORE_ABSENT && load->may_create))) {
        find_no_room(hosted);
    } else if (task->status == DT_STORE_ABSENT) {
        find_absent(hosted);
    } else if (task->status == DT_STORE_OWNED) {
        find_owned(hosted);
    } else if (task->status == DT_STORE_DAMAGED) {
        refuse_damaged(hosted, cause);
    } else if (task->status) {
        dt_hosted_fail(hosted, cause);
    } else {
        if (!load->has_lease) {
            take_lease(hosted, &load->fetch.acquired);
            load->has_lease = true;
        }
        hosted->logged_bytes += load->fetch.records.size;
        dt_host_note_history(hosted->host, load->fetch.read_bytes);
        dt_enlist(&hosted->host->busy, &hosted->busy);
    }
}

// A manual clock shows the time that is durable, like everything else.
static int64_t feed_clock(void *context) {
    const dt_hosted_world *hosted = context;
    return dt_world_settings(hosted->world)->clock == DT_CLOCK_MANUAL ? hosted->durable_now
                                                                      : dt_hosted_now(hosted);
}

static void start_load(dt_hosted_world *hosted) {
    dt_host *host = hosted->host;
    dt_delist(&host->unloaded, &hosted->unloaded);
    hosted->state = DT_HOSTED_LOADING;
    bool ok = dt_host_create_world(host, feed_clock, hosted, &hosted->world, &hosted->feed);
    dt_load *load = ok ? calloc(1, sizeof *load + hosted->id.size) : NULL;
    if (!load) {
        dt_hosted_fail(hosted, "memory ran out");
        return;
    }
    char *space = (char *)(load + 1);
    load->id = dt_bytes_place(&space, hosted->id);
    load->task = (dt_store_task){.work = fetch, .finish = fetched, .release = release};
    load->hosted = hosted;
    load->asking_count = hosted->waiting.count;
    load->may_create = hosted->may_create;
    load->is_surplus = hosted->is_surplus;
    hosted->may_create = false;
    hosted->load = load;
    host->load_count++;
    dt_store_task_post(host, &load->task);
}

static void begin_term(dt_hosted_world *hosted, dt_handover handover) {
    dt_host *host = hosted->host;
    uint64_t random;
    if (!host->platform->random(host->platform, &random)) {
        dt_hosted_fail(hosted, "no random number could be had");
        return;
    }
    hosted->used_ms = hosted->term_began_ms = dt_host_ms(host);
    int64_t now = hosted->used_ms + hosted->clock_offset_ms;
    dt_resting *resting = dt_resting_find(host, hosted->id);
    if (resting) {
        // Callers could reach it while it was unloaded, so that time counts against its receipts.
        dt_world_skip_to(hosted->world, now - resting->down_ms);
        dt_resting_remove(host, resting);
    }
    // The feed is opened first, since the term's own events reach it only once they are durable.
    int64_t seq = dt_world_cursor(hosted->world).number;
    dt_world_begin_term(hosted->world, random, now, handover);
    dt_feed_open(hosted->feed, (dt_stamp){dt_world_cursor(hosted->world).term, seq});
    hosted->state = DT_HOSTED_READY;
    dt_enlist(&host->busy, &hosted->busy);
}

static void finish_load(dt_hosted_world *hosted) {
    dt_fetch *fetch = &hosted->load->fetch;
    bool was_cut_short = !fetch->has_records && fetch->pieces.joined.size;
    hosted->is_stored = dt_world_exists(hosted->world);
    if (hosted->head && !hosted->is_stored && !was_cut_short) {
        refuse_damaged(hosted, "its log has no beginning");
        return;
    }
    if (!dt_world_has_every_mesh(hosted->world)) {
        refuse_damaged(hosted, "its log has only a part of a mesh");
        return;
    }
    if (hosted->is_stored && (fetch->acquired.was_anothers || fetch->has_handover)) {
        dt_log(DT_LOG_INFO, hosted->id, "taken over");
    }
    dt_buffer handover = fetch->handover;
    int64_t age_ms = dt_host_ms(hosted->host) + hosted->clock_offset_ms - fetch->acquired.clock_ms;
    fetch->handover = (dt_buffer){0};
    dt_hosted_abandon_load(hosted);
    hosted->durable_now = dt_world_now(hosted->world);
    hosted->durable_object_count = dt_world_describe(hosted->world).object_count;
    hosted->durable_backlog = dt_world_backlog(hosted->world, dt_hosted_now(hosted));
    hosted->state = DT_HOSTED_LOADED;
    if (hosted->host->has_started) {
        begin_term(hosted, (dt_handover){dt_buffer_bytes(&handover), age_ms});
    } else if (dt_host_unloads(hosted->host)) {
        // Its last row was written by an earlier release, and so did not say whether it is at rest.
        dt_hosted_unload(hosted, dt_hosted_now(hosted) - hosted->durable_now);
    }
    dt_buffer_free(&handover);
}

static void take_level(dt_level_request *request) {
    level_wait *wait = DT_CONTAINER(request, level_wait, request);
    dt_hosted_world *hosted = wait->hosted;
    dt_level_outcome outcome = request->outcome;
    dt_level *level = request->level;
    free(wait);
    if (!hosted) {
        dt_level_release(level);
        return;
    }
    hosted->load->level_wait = NULL;
    hosted->load->level = level;
    if (level) {
        dt_enlist(&hosted->host->busy, &hosted->busy);
    } else if (outcome == DT_LEVEL_UNAVAILABLE) {
        dt_hosted_fail(hosted, "its level cannot be read just now");
    } else {
        refuse_damaged(hosted, "its level's revision is missing or damaged");
    }
}

static void ask_for_level(dt_hosted_world *hosted) {
    level_wait *wait = hosted->load->level_wait = calloc(1, sizeof *wait);
    if (!wait) {
        dt_hosted_fail(hosted, "memory ran out");
        return;
    }
    dt_level_link link = dt_world_level(hosted->world);
    dt_id_set(&wait->id, link.id);
    wait->hosted = hosted;
    wait->request = (dt_level_request){.verb = DT_LEVEL_RECALL,
                                       .id = dt_id_bytes(&wait->id),
                                       .revision = link.revision,
                                       .done = take_level};
    dt_host_ask_levels(&hosted->host->interface, &wait->request);
}

static void take_meshes(dt_hosted_world *hosted, int64_t until_us) {
    dt_load *load = hosted->load;
    bool failed = false;
    while (dt_world_take_meshes(hosted->world, load->level, &load->mesh_place, &failed) ==
           DT_MORE) {
        if (dt_host_us(hosted->host) >= until_us) {
            dt_enlist(&hosted->host->busy, &hosted->busy);
            return;
        }
    }
    if (failed) {
        refuse_damaged(hosted, "its level lacks one of its meshes");
    } else {
        finish_load(hosted);
    }
}

void dt_hosted_replay(dt_hosted_world *hosted, int64_t until_us) {
    if (hosted->load->level) {
        take_meshes(hosted, until_us);
        return;
    }
    dt_fetch_state state =
        dt_fetch_replay(&hosted->load->fetch, hosted->world, hosted->feed, hosted->host, until_us);
    if (state == DT_FETCH_HAS_RECORDS) {
        dt_enlist(&hosted->host->busy, &hosted->busy);
    } else if (state == DT_FETCH_NEEDS_ROWS) {
        dt_store_task_post(hosted->host, &hosted->load->task);
    } else if (state == DT_FETCH_WHOLE && dt_world_lacks_meshes(hosted->world)) {
        ask_for_level(hosted);
    } else if (state == DT_FETCH_WHOLE) {
        finish_load(hosted);
    } else if (state == DT_FETCH_DAMAGED) {
        refuse_damaged(hosted, "a record of its log cannot be read");
    } else {
        dt_hosted_fail(hosted, "memory ran out");
    }
}

static void start_serving(dt_host *host) {
    host->has_started = true;
    host->phase = DT_HOST_SERVING;
    dt_host_maintain(&host->maintenance);
    dt_host_keep_up_audit(&host->audit_upkeep);
    DT_LIST_EACH (link, &host->worlds) {
        begin_term(DT_CONTAINER(link, dt_hosted_world, link), (dt_handover){0});
    }
    for (dt_job *job; (job = dt_pop_job(&host->early_jobs));) {
        dt_host_submit(host, job);
    }
}

static bool is_all_loaded(const dt_host *host) {
    DT_LIST_EACH (link, &host->worlds) {
        if (DT_CONTAINER(link, dt_hosted_world, link)->state != DT_HOSTED_LOADED) {
            return false;
        }
    }
    return true;
}

// While the database is away, loads that hang would keep the renewal from its turn.
bool dt_host_can_load(const dt_host *host) {
    return host->unloaded.first && host->load_count < LOADS_AT_ONCE && !host->fatal_error[0] &&
           !dt_host_is_cut_off(host);
}

void dt_host_load(dt_host *host) {
    if (host->phase == DT_HOST_LOADING && !host->fatal_error[0] && !host->load_count &&
        !host->unloaded.count && is_all_loaded(host)) {
        start_serving(host);
    }
    while (dt_host_can_load(host)) {
        start_load(DT_CONTAINER(host->unloaded.first, dt_hosted_world, unloaded));
    }
}
