// A store that does all that its contract allows: any call may fail, a write that failed may have
// happened, leases are taken away, trimmed rows come back, and the power may go inside any call.
#include "endings.h"
#include "host/rows.h"
#include "schema/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct kept_row {
    dt_row row;
    dt_buffer records; // The world's own, which count from this row on.
    bool is_trimmed;
} kept_row;

typedef struct volume {
    dt_buffer rows; // By index.
    dt_pieces pieces;
    int64_t head, checkpoint, epoch;
    int64_t first_kept;
    int64_t checkpoint_begun;
    int64_t written_us;
    dt_backlog backlog; // As a shared store's directory would have it.
} volume;

typedef enum fault { WORKS, FAILS, WORKS_BUT_SAYS_IT_FAILED, FENCES } fault;

static volume volumes[WORLDS_MAX];
static int64_t last_epoch;
static int outage_calls;

static kept_row *row_at(volume *on, int64_t index) {
    return ELEMENT(on->rows, kept_row, index);
}

static fault next_fault(void) {
    if (sim.is_dying) {
        return FAILS;
    }
    if (outage_calls && sim.store_fault_odds) {
        outage_calls--;
        return FAILS;
    }
    if (!one_in(sim.store_fault_odds)) {
        return WORKS;
    }
    outage_calls = (int)PICK(0, 0, 0, 1, 4);
    sim.is_dying = one_in(5);
    return (fault)(FAILS + below(3));
}

static volume *leased(dt_lease lease) {
    volume *on = &volumes[lease.key - 1];
    return lease.epoch && on->epoch == lease.epoch ? on : NULL;
}

// Decides a call's fate. Returns the volume if the call is to take effect.
static volume *begin_call(const char *name, dt_lease lease, dt_store_status *status) {
    fault fate = next_fault();
    if (fate == FENCES && leased(lease)) {
        leased(lease)->epoch = ++last_epoch;
    }
    volume *on = leased(lease);
    *status =
        fate == WORKS || fate == FENCES ? (on ? DT_STORE_OK : DT_STORE_FENCED) : DT_STORE_UNKNOWN;
    TRACE("store: %s w%d: fault %d, status %d", name, (int)lease.key - 1, fate, *status);
    return fate == FAILS ? NULL : on;
}

static dt_store_status end_call(dt_store_status status) {
    tally->other_store_faults += status != DT_STORE_OK;
    return status;
}

static dt_store_status renew(dt_store *store) {
    (void)store;
    return end_call(next_fault() == WORKS ? DT_STORE_OK : DT_STORE_UNKNOWN);
}

static dt_store_status list(dt_store *store, dt_world_visitor *visit, void *context) {
    dt_store_status status = renew(store);
    for (int world = 0; world < (status ? 1 : WORLDS_MAX); world++) {
        if (volumes[world].head && !visit(context, world_id(world))) {
            break;
        }
    }
    return status;
}

static dt_store_status acquire(dt_store *store, dt_bytes id, bool create,
                               dt_acquisition *acquired) {
    int world = number_in(id, 'w');
    volume *on = &volumes[world];
    dt_store_status status = renew(store);
    TRACE("store: acquire w%d: status %d, head %" PRId64, world, status, on->head);
    on->epoch = ++last_epoch;
    if (status || (!on->head && !create)) {
        return status ? status : DT_STORE_ABSENT;
    }
    *acquired = (dt_acquisition){
        .lease = {world + 1, on->epoch}, .head = on->head, .checkpoint = larger(on->checkpoint, 1)};
    if (on->head) {
        acquired->clock_ms = row_at(on, on->head)->row.clock_ms;
        acquired->elapsed_ms = (sim.now_us - on->written_us) / 1000;
    }
    return DT_STORE_OK;
}

static dt_store_status release(dt_store *store, dt_lease lease) {
    (void)store;
    dt_store_status status;
    volume *on = begin_call("release", lease, &status);
    if (on) {
        on->epoch = 0;
    }
    return end_call(status);
}

static bool begins_checkpoint(dt_bytes records) {
    dt_bag_field first, second;
    return dt_bag_next(&records, &first) && first.tag == DT_RECORD_COUNTERS &&
           dt_bag_next(&records, &second) && second.tag == DT_RECORD_TERM;
}

static void write_row(volume *on, const dt_append *append) {
    const dt_row *row = &append->row;
    place *at = &sim.places[on - volumes];
    char *space = allocate(row->records.size + 1);
    kept_row *kept = row_at(on, ++on->head);
    kept->row = *row;
    kept->row.records = dt_bytes_place(&space, row->records);
    on->written_us = sim.now_us;
    dt_row_unpack(row->records, &on->pieces, &kept->records);
    dt_bytes records = dt_buffer_bytes(&kept->records);
    check_audited(append, records);
    on->backlog = append->has_backlog ? append->backlog : on->backlog;
    if (!records.size) {
        return;
    }
    on->checkpoint_begun = begins_checkpoint(records) ? on->head : on->checkpoint_begun;
    if (!at->life) {
        at->life = begin_life(records);
    }
    int64_t head = at->life->head;
    record_row(at->life, records);
    CHECK(row->last_seq == (at->life->head > head ? at->life->head : 0),
          "what is stored can be loaded", "row %" PRId64 " misstates its last event", row->index);
}

static void append(dt_store *store, dt_append *appends, size_t count) {
    (void)store;
    bool was_in_product = enter_product(false);
    for (dt_append *next = appends; next < appends + count; next++) {
        volume *on = begin_call("append", next->lease, &next->status);
        if (on && next->row.index != on->head + 1) {
            next->status = DT_STORE_FENCED;
        } else if (on) {
            write_row(on, next);
        }
        tally->flushes += next->status == DT_STORE_OK;
        tally->fenced_flushes += next->status == DT_STORE_FENCED;
        tally->unknown_flushes += next->status == DT_STORE_UNKNOWN && on;
        tally->failed_flushes += next->status == DT_STORE_UNKNOWN && !on;
    }
    enter_product(was_in_product);
}

static dt_store_status read_rows(dt_store *store, dt_lease lease, int64_t index,
                                 dt_row_visitor *visit, void *context) {
    (void)store;
    dt_store_status status;
    volume *on = begin_call("read", lease, &status);
    int64_t last = !on ? 0 : status ? below(on->head + 1) : on->head;
    for (index = larger(index, 1); index <= last; index++) {
        if (!row_at(on, index)->is_trimmed && !visit(context, &row_at(on, index)->row)) {
            break;
        }
    }
    return end_call(status);
}

static dt_store_status checkpoint(dt_store *store, dt_lease lease, int64_t index) {
    (void)store;
    dt_store_status status;
    volume *on = begin_call("checkpoint", lease, &status);
    if (on && index > on->head) {
        return end_call(DT_STORE_FENCED);
    }
    if (on && index > on->checkpoint) {
        on->checkpoint = index;
        tally->checkpoints++;
    }
    return end_call(status);
}

static dt_store_status trim(dt_store *store, dt_lease lease, int64_t horizon_seq, bool *more) {
    (void)store;
    dt_store_status status;
    volume *on = begin_call("trim", lease, &status);
    *more = false;
    for (int64_t index = on ? on->first_kept : 0; on && index < on->checkpoint && !*more; index++) {
        kept_row *kept = row_at(on, index);
        if (!kept->is_trimmed && kept->row.last_seq <= horizon_seq) {
            kept->is_trimmed = true;
            tally->trimmed_rows++;
            *more = one_in(100);
        }
        on->first_kept += kept->is_trimmed && index == on->first_kept;
    }
    return end_call(status);
}

static void empty(volume *on) {
    for (int64_t index = 1; index <= on->head; index++) {
        free((void *)row_at(on, index)->row.records.data);
        dt_buffer_free(&row_at(on, index)->records);
    }
    dt_buffer_free(&on->pieces.joined);
    dt_buffer_free(&on->rows);
    *on = (volume){0};
}

static void check_may_erase(const place *at) {
    if (!at->life || at->forced) {
        return;
    }
    bool was_in_product = enter_product(false);
    dt_commons commons = {&sim.limits};
    dt_world *doomed = load_from_disk((int)(at - sim.places), &commons);
    CHECK(at->deletions || dt_world_settings(doomed)->expire_after_ms, "nothing durable is undone",
          "a world was deleted that nobody asked to delete");
    CHECK(at->deletions || !dt_world_describe(doomed).run_count, "a world with a run is not idle",
          "one expired");
    CHECK(!dt_world_describe(doomed).backlog, "a consumer misses nothing",
          "a world was deleted with commits that were not acknowledged");
    dt_world_destroy(doomed);
    enter_product(was_in_product);
}

static dt_store_status erase(dt_store *store, dt_lease lease) {
    (void)store;
    dt_store_status status;
    volume *on = begin_call("erase", lease, &status);
    if (on) {
        place *at = &sim.places[on - volumes];
        check_may_erase(at);
        tally->worlds_deleted += on->head != 0;
        at->life = NULL;
        empty(on);
    }
    return end_call(status);
}

static void bring_back_rows(volume *on) {
    int count = (int)PICK(0, 0, 3, 50);
    for (int64_t index = on->checkpoint - 1; index > 0 && count; index--) {
        kept_row *kept = row_at(on, index);
        if (kept->is_trimmed && kept->row.last_seq) {
            kept->is_trimmed = false;
            on->first_kept = 0;
            count--;
        }
    }
}

dt_store *open_disk(void) {
    static const dt_store_methods methods = {.list = list,
                                             .acquire = acquire,
                                             .renew = renew,
                                             .release = release,
                                             .append = append,
                                             .read = read_rows,
                                             .checkpoint = checkpoint,
                                             .trim = trim,
                                             .erase = erase};
    static dt_store store = {.methods = &methods, .message = "a simulated fault"};
    for (volume *on = volumes; on < volumes + WORLDS_MAX; on++) {
        on->epoch = 0;
        bring_back_rows(on);
    }
    return &store;
}

void free_disk(void) {
    for (volume *on = volumes; on < volumes + WORLDS_MAX; on++) {
        empty(on);
    }
    last_epoch = outage_calls = 0;
}

bool is_mid_checkpoint(int world) {
    return volumes[world].checkpoint_begun > volumes[world].checkpoint;
}

int64_t time_on_disk(int world) {
    volume *on = &volumes[world];
    return row_at(on, on->head)->row.clock_ms + (sim.now_us - on->written_us) / 1000;
}

dt_world *load_from_disk(int world, dt_commons *commons) {
    volume *on = &volumes[world];
    dt_world *loaded = dt_world_create(commons);
    for (int64_t index = larger(on->checkpoint, 1); index <= on->head; index++) {
        for (dt_bytes records = dt_buffer_bytes(&row_at(on, index)->records); records.size;) {
            CHECK(dt_world_replay(loaded, &records), "what is stored can be loaded",
                  "row %" PRId64 " of w%d is refused", index, world);
        }
    }
    dt_backlog backlog = dt_world_backlog(loaded, 0);
    CHECK(backlog.count == on->backlog.count && backlog.since_ms == on->backlog.since_ms,
          "stranded loot is listed", "w%d has a backlog of %" PRId64, world, backlog.count);
    return loaded;
}
