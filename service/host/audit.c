// The audit trail's share of the store thread: searches, indexing and expiry. Each goes a slice at
// a time, and a flush goes ahead of any slice that waits.
#include "store/audit.h"
#include "api/log.h"
#include "core/bag.h"
#include "host/parts.h"
#include "store/backends.h"

#include <stdlib.h>

enum {
    UPKEEP_MS = 1000,
    // While worlds are flushing, upkeep rests for this many times as long as it has worked.
    REST_PER_WORK = 4,
    SLICES_MAX = 2048,
    INDEX_WAIT_MS = 60000,
};

// Upkeep

typedef struct upkeep {
    dt_store_task task;
    int64_t now_ms, posted_ms;
    int64_t flushed_bytes;
    bool more;
} upkeep;

static dt_store_status keep_up(dt_store_task *task, dt_store *store) {
    upkeep *own = (upkeep *)task;
    bool has_expired = false;
    dt_store_status status = store->audit->index(store, &own->more);
    status = status ? status : store->audit->expire(store, own->now_ms, &has_expired);
    own->more |= has_expired;
    return status;
}

static void keep_up_later(dt_host *host, int64_t pause_ms) {
    host->audit_upkeep.ring = dt_host_keep_up_audit;
    if (!host->interface.set_alarm(&host->interface, &host->audit_upkeep,
                                   dt_host_ms(host) + pause_ms)) {
        dt_store_explain(host->fatal_error, "memory ran out");
    }
}

static void kept_up(dt_store_task *task) {
    const upkeep *own = (upkeep *)task;
    dt_host *host = task->host;
    if (task->status && !host->is_audit_failing) {
        dt_log(DT_LOG_WARN, (dt_bytes){0}, "cannot index or expire the audit trail: %s",
               task->message);
    }
    host->is_audit_failing = task->status != DT_STORE_OK;
    bool is_quiet = !host->is_flushing && host->stats.flushed_bytes == own->flushed_bytes;
    int64_t rest_ms = is_quiet ? 0 : REST_PER_WORK * (dt_host_ms(host) - own->posted_ms);
    keep_up_later(host, own->more && !task->status && rest_ms < UPKEEP_MS ? rest_ms : UPKEEP_MS);
    free(task);
}

void dt_host_keep_up_audit(dt_alarm *alarm) {
    dt_host *host = DT_CONTAINER(alarm, dt_host, audit_upkeep);
    if (host->phase != DT_HOST_SERVING || !host->store->audit) {
        return;
    }
    upkeep plan = {.task = {.work = keep_up, .finish = kept_up},
                   .now_ms = host->platform->wall_ms(host->platform),
                   .posted_ms = dt_host_ms(host),
                   .flushed_bytes = host->stats.flushed_bytes};
    if (dt_host_is_cut_off(host) || !dt_store_task_post_copy(host, &plan.task, sizeof plan)) {
        keep_up_later(host, UPKEEP_MS);
    }
}

// Searches. They take turns, so that however many there are, other work waits for one slice.

typedef struct searching {
    dt_store_task task;
    dt_link link;
    dt_audit_search *search; // NULL once it is done.
    bool needs_index;
    int64_t gives_up_ms;
    int slices;
    int64_t position;  // Where the slice has ended.
    dt_buffer bundles; // dt_bundle, whose bytes are in `texts`: the world's id, then the commits.
    dt_buffer texts;
} searching;

static bool keep_bundle(void *context, const dt_stored_bundle *stored) {
    searching *own = context;
    dt_buffer_add(&own->bundles, &stored->bundle, sizeof stored->bundle);
    dt_buffer_add_bytes(&own->texts, stored->bundle.world_id);
    dt_buffer_add_bytes(&own->texts, stored->bundle.commits);
    return !own->bundles.failed && !own->texts.failed;
}

static dt_store_status search_slice(dt_store_task *task, dt_store *store) {
    searching *own = (searching *)task;
    dt_store_status status =
        own->needs_index ? store->audit->index(store, &own->needs_index) : DT_STORE_OK;
    return status || own->needs_index ? status
                                      : dt_audit_search_slice(store, &own->search->filter,
                                                              &own->position, keep_bundle, own);
}

static void release(dt_store_task *task) {
    searching *own = (searching *)task;
    dt_buffer_free(&own->bundles);
    dt_buffer_free(&own->texts);
    if (own->search) {
        own->search->done(own->search, DT_SEARCH_FAILED);
    }
}

// False if the visitor has paused.
static bool show_bundles(const searching *own, int64_t now_ms) {
    dt_audit_search *search = own->search;
    dt_bundle *bundles = (void *)own->bundles.data;
    const char *text = own->texts.data;
    for (size_t i = 0; i < own->bundles.size / sizeof *bundles; i++) {
        dt_bundle *bundle = &bundles[i];
        bundle->world_id.data = text;
        bundle->commits.data = text + bundle->world_id.size;
        text = bundle->commits.data + bundle->commits.size;
        if (bundle->expires_ms > now_ms && !search->visit(search, bundle)) {
            search->position = bundle->position;
            return false;
        }
    }
    search->position = own->position;
    return true;
}

// Whether the search is over, and how.
static bool take_slice(searching *own, dt_search_end *end) {
    dt_host *host = own->task.host;
    if (own->task.status) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "cannot search the audit trail: %s", own->task.message);
    }
    if (own->task.status || host->phase != DT_HOST_SERVING) {
        *end = DT_SEARCH_FAILED;
        return true;
    }
    if (own->needs_index) {
        *end = DT_SEARCH_INDEX_LAGS;
        return dt_host_ms(host) >= own->gives_up_ms;
    }
    bool goes_on = show_bundles(own, host->platform->wall_ms(host->platform));
    *end = goes_on && own->position < 0 ? DT_SEARCH_EXHAUSTED : DT_SEARCH_PAUSED;
    return !goes_on || own->position < 0 || ++own->slices == SLICES_MAX;
}

static void post_first(dt_host *host) {
    if (host->searches.first) {
        dt_store_task_post(host, &DT_CONTAINER(host->searches.first, searching, link)->task);
    }
}

static void sliced(dt_store_task *task) {
    searching *own = (searching *)task;
    dt_host *host = task->host;
    dt_search_end end;
    bool is_over = take_slice(own, &end);
    dt_buffer_free(&own->bundles);
    dt_buffer_free(&own->texts);
    dt_list_remove(&host->searches, &own->link);
    if (!is_over) {
        dt_list_append(&host->searches, &own->link);
    }
    post_first(host);
    if (is_over) {
        own->search->done(own->search, end);
        free(own);
    }
}

void dt_host_search_audit(dt_host_interface *interface, dt_audit_search *search) {
    dt_host *host = DT_CONTAINER(interface, dt_host, interface);
    if (!host->store->audit) {
        search->done(search, DT_SEARCH_EXHAUSTED);
        return;
    }
    bool can_ask = host->phase == DT_HOST_SERVING && !dt_host_is_cut_off(host);
    searching *own = can_ask ? malloc(sizeof *own) : NULL;
    if (!own) {
        search->done(search, DT_SEARCH_FAILED);
        return;
    }
    const dt_commit_filter *filter = &search->filter;
    *own = (searching){.task = {.work = search_slice, .finish = sliced, .release = release},
                       .search = search,
                       .needs_index = (filter->world_id.size | filter->object.size |
                                       filter->actor.size | filter->item.size) != 0,
                       .gives_up_ms = dt_host_ms(host) + INDEX_WAIT_MS,
                       .position = search->position};
    dt_list_append(&host->searches, &own->link);
    if (host->searches.count == 1) {
        post_first(host);
    }
}

// The first is among the host's tasks, and is freed with them.
void dt_host_drop_searches(dt_host *host) {
    dt_list_pop(&host->searches);
    for (dt_link *link; (link = dt_list_pop(&host->searches));) {
        dt_store_task_free(&DT_CONTAINER(link, searching, link)->task);
    }
}

dt_audited dt_hosted_collect_audited(const dt_hosted_world *hosted, dt_bytes records,
                                     dt_buffer *space) {
    dt_buffer_add_bytes(space, hosted->id);
    dt_event head;
    for (dt_bytes record; dt_events_next(&records, &record);) {
        if (dt_event_peek(record, &head) && head.type == DT_EVENT_COMMITTED) {
            dt_items_add(space, record);
        }
    }
    if (space->failed) {
        return (dt_audited){0};
    }
    return (dt_audited){{space->data, hosted->id.size},
                        dt_world_life(hosted->world),
                        {space->data + hosted->id.size, space->size - hosted->id.size}};
}
