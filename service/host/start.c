// The start, on a store that is this process's alone: which worlds there are, and which of them
// have something to do.
#include "host/parts.h"

#include <stdio.h>

typedef struct finding {
    bool is_at_rest;
    dt_rest rest;
    int64_t clock_ms;
    int64_t elapsed_ms;
} finding;

typedef struct listing {
    dt_store_task task;
    dt_buffer ids;
    dt_buffer findings; // One for each id.
} listing;

static bool look_at_row(void *context, const dt_row *row) {
    finding *found = context;
    found->is_at_rest = dt_row_find_rest(row->records, &found->rest);
    return false;
}

// A world whose last row cannot be read is loaded, which tells what is wrong with it.
static finding look_at_world(dt_store *store, dt_bytes id) {
    dt_acquisition acquired;
    if (store->methods->acquire(store, id, false, &acquired)) {
        return (finding){0};
    }
    finding found = {.clock_ms = acquired.clock_ms, .elapsed_ms = acquired.elapsed_ms};
    if (store->methods->read(store, acquired.lease, acquired.head, look_at_row, &found)) {
        found.is_at_rest = false;
    }
    store->methods->release(store, acquired.lease);
    return found;
}

static dt_store_status list(dt_store_task *task, dt_store *store) {
    listing *own = (listing *)task;
    dt_store_status status = store->methods->list(store, dt_store_collect_id, &own->ids);
    DT_EACH_ITEM (id, dt_buffer_bytes(&own->ids)) {
        finding found =
            !status && dt_host_unloads(task->host) ? look_at_world(store, id) : (finding){0};
        dt_buffer_add(&own->findings, &found, sizeof found);
    }
    return status;
}

static void release(dt_store_task *task) {
    dt_buffer_free(&((listing *)task)->ids);
    dt_buffer_free(&((listing *)task)->findings);
}

static bool take_world(dt_host *host, dt_bytes id, const finding *found) {
    int64_t now = found->clock_ms + (found->rest.is_manual ? 0 : found->elapsed_ms);
    return found->is_at_rest ? dt_resting_add(host, id, found->rest, now, found->elapsed_ms)
                             : dt_hosted_create(host, id) != NULL;
}

static void listed(dt_store_task *task) {
    dt_host *host = task->host;
    const listing *own = (listing *)task;
    bool ok = !task->status && !own->ids.failed && !own->findings.failed;
    if (host->phase == DT_HOST_LISTING) {
        const finding *found = (const void *)own->findings.data;
        DT_EACH_ITEM (id, dt_buffer_bytes(&own->ids)) {
            ok = ok && take_world(host, id, found++);
        }
        host->phase = DT_HOST_LOADING;
    }
    if (!ok) {
        (void)snprintf(host->fatal_error, sizeof host->fatal_error, "cannot list the worlds: %s",
                       task->status ? task->message : "memory ran out");
    }
    dt_store_task_free(task);
}

bool dt_host_list(dt_host *host) {
    listing plan = {.task = {.work = list, .finish = listed, .release = release}};
    return dt_store_task_post_copy(host, &plan.task, sizeof plan);
}
