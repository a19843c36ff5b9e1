// Posting work to the store thread, and the small chores that need no answer.
#include "api/log.h"
#include "host/parts.h"
#include "store/backends.h"

#include <stdlib.h>

enum { TENDING_MS = 1000 };

static void work(dt_task *task) {
    dt_chore *chore = DT_CONTAINER(task, dt_chore, task);
    dt_store *store = chore->host->store;
    chore->status = chore->work(chore, store);
    if (chore->status != DT_STORE_OK) {
        memcpy(chore->message, store->message, sizeof chore->message);
    }
}

static void finish(dt_task *task) {
    dt_chore *chore = DT_CONTAINER(task, dt_chore, task);
    dt_host *host = chore->host;
    dt_list_remove(&host->chores, &chore->link);
    host->stats.store_failures +=
        chore->status && chore->status != DT_STORE_ABSENT && chore->status != DT_STORE_OWNED;
    chore->finish(chore);
}

void dt_chore_post(dt_host *host, dt_chore *chore) {
    chore->host = host;
    chore->task = (dt_task){.work = work, .finish = finish, .is_urgent = chore->task.is_urgent};
    dt_list_append(&host->chores, &chore->link);
    host->platform->post(host->platform, &chore->task);
}

// It names its world by the lease alone, so the seat may go meanwhile.
typedef struct lease_chore {
    dt_chore chore;
    dt_lease lease;
    int64_t checkpoint_row;
    int64_t horizon_seq;
    bool more;
    dt_seat *seat; // Only for an erase, during which the seat stays.
} lease_chore;

static void discard(dt_chore *chore) {
    free(chore);
}

static bool post(dt_host *host, lease_chore plan) {
    lease_chore *chore = malloc(sizeof *chore);
    if (chore) {
        *chore = plan;
        chore->chore.discard = discard;
        dt_chore_post(host, &chore->chore);
    }
    return chore != NULL;
}

static dt_store_status keep_up(dt_chore *chore, dt_store *store) {
    lease_chore *own = (lease_chore *)chore;
    int64_t row = own->checkpoint_row;
    own->checkpoint_row = 0;
    dt_store_status status = row ? store->methods->checkpoint(store, own->lease, row) : DT_STORE_OK;
    return status ? status : store->methods->trim(store, own->lease, own->horizon_seq, &own->more);
}

// A failure loses nothing: loading starts at the checkpoint before, and the next one trims.
static void kept_up(dt_chore *chore) {
    if (chore->status == DT_STORE_UNKNOWN || chore->status == DT_STORE_DAMAGED) {
        dt_log(DT_LOG_WARN, (dt_bytes){0}, "cannot trim the log: %s", chore->message);
    }
    if (!chore->status && ((lease_chore *)chore)->more && chore->host->phase == DT_HOST_SERVING) {
        dt_chore_post(chore->host, chore);
    } else {
        free(chore);
    }
}

void dt_post_upkeep(dt_seat *seat, int64_t checkpoint_row) {
    seat->host->stats.checkpoints++;
    post(seat->host, (lease_chore){.chore = {.work = keep_up, .finish = kept_up},
                                   .lease = seat->lease,
                                   .checkpoint_row = checkpoint_row,
                                   .horizon_seq = dt_feed_horizon(seat->feed)});
}

static dt_store_status release(dt_chore *chore, dt_store *store) {
    return store->methods->release(store, ((lease_chore *)chore)->lease);
}

// A lease that is not released is fenced by whoever acquires the world next.
void dt_post_release(dt_host *host, dt_lease lease) {
    post(host, (lease_chore){.chore = {.work = release, .finish = discard}, .lease = lease});
}

static dt_store_status erase(dt_chore *chore, dt_store *store) {
    return store->methods->erase(store, ((lease_chore *)chore)->lease);
}

static void erased(dt_chore *chore) {
    dt_seat *seat = ((lease_chore *)chore)->seat;
    if (chore->status) {
        dt_seat_fail(seat, chore->message);
    } else {
        dt_log(DT_LOG_INFO, seat->id, seat->eraser ? "deleted" : "expired");
        dt_seat_close(seat, DT_CLOSE_WORLD_DELETED);
    }
    free(chore);
}

void dt_post_erase(dt_seat *seat) {
    seat->is_erase_posted = true;
    if (!post(seat->host, (lease_chore){.chore = {.work = erase, .finish = erased},
                                        .lease = seat->lease,
                                        .seat = seat})) {
        dt_seat_fail(seat, "memory ran out");
    }
}

static dt_store_status tend(dt_chore *chore, dt_store *store) {
    (void)chore;
    return store->methods->tend(store);
}

static void tend_later(dt_host *host) {
    host->tending.ring = dt_host_tend;
    if (!host->interface.set_alarm(&host->interface, &host->tending,
                                   dt_host_ms(host) + TENDING_MS)) {
        dt_store_explain(host->fatal_error, "memory ran out");
    }
}

static void tended(dt_chore *chore) {
    dt_host *host = chore->host;
    if (chore->status && !host->is_store_unwell) {
        dt_log(DT_LOG_ERROR, (dt_bytes){0}, "the store cannot be written: %s", chore->message);
    }
    host->is_store_unwell = chore->status != DT_STORE_OK;
    free(chore);
    tend_later(host);
}

void dt_host_tend(dt_alarm *tending) {
    dt_host *host = DT_CONTAINER(tending, dt_host, tending);
    if (host->phase == DT_HOST_SERVING && host->store->methods->tend &&
        !post(host, (lease_chore){.chore = {.work = tend, .finish = tended}})) {
        tend_later(host);
    }
}
