// Posting work to the store thread, and the small tasks that need no answer.
#include "api/log.h"
#include "host/parts.h"
#include "store/backends.h"

#include <stdlib.h>

enum { MAINTENANCE_MS = 1000 };

static void work(dt_task *base) {
    dt_store_task *task = DT_CONTAINER(base, dt_store_task, base);
    dt_store *store = task->host->store;
    task->status = task->work(task, store);
    if (task->status != DT_STORE_OK) {
        memcpy(task->message, store->message, sizeof task->message);
    }
}

static void finish(dt_task *base) {
    dt_store_task *task = DT_CONTAINER(base, dt_store_task, base);
    dt_host *host = task->host;
    dt_list_remove(&host->tasks, &task->link);
    host->stats.store_failures +=
        task->status && task->status != DT_STORE_ABSENT && task->status != DT_STORE_OWNED;
    task->finish(task);
}

void dt_store_task_post(dt_host *host, dt_store_task *task) {
    task->host = host;
    task->base = (dt_task){.work = work, .finish = finish, .is_urgent = task->base.is_urgent};
    dt_list_append(&host->tasks, &task->link);
    host->platform->post(host->platform, &task->base);
}

bool dt_store_task_post_copy(dt_host *host, const dt_store_task *task, size_t size) {
    dt_store_task *copy = malloc(size);
    if (copy) {
        dt_store_task_post(host, memcpy(copy, task, size));
    }
    return copy != NULL;
}

void dt_store_task_free(dt_store_task *task) {
    if (task->release) {
        task->release(task);
    }
    free(task);
}

void dt_store_task_abandon(dt_store_task *task) {
    if (task->host && dt_is_listed(&task->host->tasks, &task->link)) {
        task->finish = dt_store_task_free;
    } else {
        dt_store_task_free(task);
    }
}

// It names its world by the lease alone, so the hosted world may be freed meanwhile.
typedef struct lease_task {
    dt_store_task task;
    dt_lease lease;
    int64_t checkpoint_row;
    int64_t horizon_seq;
    bool more;
    dt_hosted_world *hosted; // Only for an erase, during which it stays.
} lease_task;

static bool post(dt_host *host, lease_task plan) {
    return dt_store_task_post_copy(host, &plan.task, sizeof plan);
}

static dt_store_status trim(dt_store_task *task, dt_store *store) {
    lease_task *own = (lease_task *)task;
    int64_t row = own->checkpoint_row;
    own->checkpoint_row = 0;
    dt_store_status status = row ? store->methods->checkpoint(store, own->lease, row) : DT_STORE_OK;
    return status ? status : store->methods->trim(store, own->lease, own->horizon_seq, &own->more);
}

// A failure loses nothing: loading starts at the checkpoint before, and the next one trims.
static void trimmed(dt_store_task *task) {
    if (task->status == DT_STORE_UNKNOWN || task->status == DT_STORE_DAMAGED) {
        dt_log(DT_LOG_WARN, (dt_bytes){0}, "cannot trim the log: %s", task->message);
    }
    if (!task->status && ((lease_task *)task)->more && task->host->phase == DT_HOST_SERVING) {
        dt_store_task_post(task->host, task);
    } else {
        free(task);
    }
}

void dt_post_trim(dt_hosted_world *hosted, int64_t checkpoint_row) {
    hosted->host->stats.checkpoints++;
    post(hosted->host, (lease_task){.task = {.work = trim, .finish = trimmed},
                                    .lease = hosted->lease,
                                    .checkpoint_row = checkpoint_row,
                                    .horizon_seq = dt_feed_horizon(hosted->feed)});
}

static dt_store_status release(dt_store_task *task, dt_store *store) {
    return store->methods->release(store, ((lease_task *)task)->lease);
}

// A lease that is not released is fenced by whoever acquires the world next.
void dt_post_release(dt_host *host, dt_lease lease) {
    post(host,
         (lease_task){.task = {.work = release, .finish = dt_store_task_free}, .lease = lease});
}

static dt_store_status erase(dt_store_task *task, dt_store *store) {
    return store->methods->erase(store, ((lease_task *)task)->lease);
}

static void erased(dt_store_task *task) {
    dt_hosted_world *hosted = ((lease_task *)task)->hosted;
    if (task->status) {
        dt_hosted_fail(hosted, task->message);
    } else {
        dt_log(DT_LOG_INFO, hosted->id,
               hosted->eraser      ? "deleted"
               : hosted->is_stored ? "expired"
                                   : "dropped a creation that was cut short");
        dt_hosted_close(hosted, DT_CLOSE_WORLD_DELETED);
    }
    free(task);
}

void dt_post_erase(dt_hosted_world *hosted) {
    hosted->is_erase_posted = true;
    if (!post(hosted->host, (lease_task){.task = {.work = erase, .finish = erased},
                                         .lease = hosted->lease,
                                         .hosted = hosted})) {
        dt_hosted_fail(hosted, "memory ran out");
    }
}

static dt_store_status maintain(dt_store_task *task, dt_store *store) {
    (void)task;
    return store->methods->maintain(store);
}

static void maintain_later(dt_host *host) {
    host->maintenance.ring = dt_host_maintain;
    if (!host->interface.set_alarm(&host->interface, &host->maintenance,
                                   dt_host_ms(host) + MAINTENANCE_MS)) {
        dt_store_explain(host->fatal_error, "memory ran out");
    }
}

static void maintained(dt_store_task *task) {
    dt_host *host = task->host;
    if (task->status && !host->is_store_failing) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "the store cannot be written: %s", task->message);
    }
    host->is_store_failing = task->status != DT_STORE_OK;
    free(task);
    maintain_later(host);
}

void dt_host_maintain(dt_alarm *maintenance) {
    dt_host *host = DT_CONTAINER(maintenance, dt_host, maintenance);
    if (host->phase == DT_HOST_SERVING && host->store->methods->maintain &&
        !post(host, (lease_task){.task = {.work = maintain, .finish = maintained}})) {
        maintain_later(host);
    }
}
