// The group flush: one row for each world that has records, in one commit. One flush is out at a
// time, so whatever is decided meanwhile shares the next.
#include "api/log.h"
#include "host/parts.h"

#include <stdlib.h>

enum {
    CHECKPOINT_PIECE_BYTES = 128 * 1024,
    CHECKPOINT_PIECE_BYTES_MAX = 2 * 1024 * 1024,
    // A checkpoint is due when the log is this many times its size, so it costs a bounded share.
    LOG_PER_CHECKPOINT = 3,
    PIECE_DOUBLINGS_MAX = 12,
};

typedef struct dt_flush_row {
    dt_seat *seat; // NULL once it has left.
    dt_buffer records;
    int64_t checkpoint_row; // Where the checkpoint began that this row completes, or 0.
} flush_row;

typedef struct flush {
    dt_chore chore;
    int64_t posted_us;
    size_t bytes; // Of records and of the answers that wait.
    size_t count;
    dt_append *appends;
    flush_row rows[];
} flush;

static void discard(dt_chore *chore) {
    flush *f = (flush *)chore;
    for (size_t i = 0; i < f->count; i++) {
        dt_buffer_free(&f->rows[i].records);
    }
    free(f);
}

dt_bytes dt_seat_flushing_records(const dt_seat *seat) {
    return seat->row ? dt_buffer_bytes(&seat->row->records) : (dt_bytes){0};
}

void dt_seat_leave_flush(dt_seat *seat) {
    if (seat->row) {
        seat->row->seat = NULL;
        seat->row = NULL;
    }
}

static dt_store_status append(dt_chore *chore, dt_store *store) {
    flush *f = (flush *)chore;
    store->methods->append(store, f->appends, f->count);
    for (size_t i = 0; i < f->count; i++) {
        if (f->appends[i].status) {
            return f->appends[i].status;
        }
    }
    return DT_STORE_OK;
}

// Not at the load, or a store that reads but cannot write would be tried again with no pause.
static void note_recovery(dt_seat *seat) {
    if (seat->failures) {
        dt_log(DT_LOG_INFO, seat->id, "loaded again");
        seat->failures = 0;
        seat->trouble = DT_STORE_OK;
        seat->host->failed_count--;
    }
}

static void publish(dt_seat *seat, const flush_row *row, const dt_append *done) {
    note_recovery(seat);
    seat->durable_now = done->row.clock_ms;
    seat->durable_object_count = done->object_count;
    seat->durable_head = done->row.index;
    seat->durable_checkpoint = row->checkpoint_row ? row->checkpoint_row : seat->durable_checkpoint;
    if (seat->followers.count) {
        seat->host->partner->publish(seat, &done->row);
    }
    seat->is_delivering = true;
    bool is_fed = dt_feed_append(seat->feed, done->row.records);
    dt_seat_leave_flush(seat);
    for (dt_job *job; is_fed && (job = dt_pop_job(&seat->flushing));) {
        dt_deliver_durable(seat, job);
    }
    seat->is_delivering = false;
    if (!is_fed) {
        dt_seat_fail(seat, "memory ran out");
        return;
    }
    if (row->checkpoint_row) {
        dt_post_upkeep(seat, row->checkpoint_row);
    }
    if (seat->state == DT_SEAT_ERASING) {
        dt_ticket_take(&seat->host->busy, &seat->busy);
    }
}

static void finish(dt_chore *chore) {
    flush *f = (flush *)chore;
    dt_host *host = chore->host;
    host->stats.unflushed_bytes -= (int64_t)f->bytes;
    host->stats.flushes++;
    if (host->platform->flushed) {
        host->platform->flushed(host->platform, dt_host_us(host) - f->posted_us);
    }
    for (size_t i = 0; i < f->count; i++) {
        dt_seat *seat = f->rows[i].seat;
        if (seat && f->appends[i].status) {
            seat->trouble = f->appends[i].status;
            dt_seat_fail(seat, chore->message);
        } else if (seat) {
            host->stats.flushed_bytes += (int64_t)f->rows[i].records.size;
            publish(seat, &f->rows[i], &f->appends[i]);
        }
    }
    host->is_flushing = false;
    discard(chore);
}

static size_t checkpoint_piece_bytes(const dt_seat *seat) {
    size_t least = (size_t)seat->host->limits->checkpoint_bytes;
    least = least < CHECKPOINT_PIECE_BYTES ? least : CHECKPOINT_PIECE_BYTES;
    // More than the live records, or a busy world would outrun its checkpoint.
    size_t bytes = (least << seat->piece_doublings) + 2 * dt_world_log(seat->world)->size;
    return bytes < CHECKPOINT_PIECE_BYTES_MAX ? bytes : CHECKPOINT_PIECE_BYTES_MAX;
}

static bool may_checkpoint(const dt_seat *seat) {
    return seat->state == DT_SEAT_READY && seat->host->phase == DT_HOST_SERVING;
}

// Checkpoints that crashes or failures cut short stay in the log, and lengthen each load. So the
// longer the log is overdue, the fewer flushes the next try may take.
static int piece_doublings(const dt_seat *seat) {
    size_t overdue = seat->logged_bytes / (dt_world_weight(seat->world) + 1);
    overdue = overdue > LOG_PER_CHECKPOINT ? overdue - LOG_PER_CHECKPOINT : 0;
    return overdue < PIECE_DOUBLINGS_MAX ? (int)overdue : PIECE_DOUBLINGS_MAX;
}

// The log is empty now, so a checkpoint that begins here starts a row.
static void plan_checkpoint(dt_seat *seat) {
    if (!may_checkpoint(seat)) {
        return;
    }
    if (!seat->checkpoint_row &&
        (int64_t)seat->logged_bytes >= seat->host->limits->checkpoint_bytes &&
        seat->logged_bytes >= LOG_PER_CHECKPOINT * dt_world_weight(seat->world)) {
        seat->checkpoint_row = seat->head + 1;
        seat->piece_doublings = piece_doublings(seat);
        seat->logged_bytes = 0;
        dt_world_begin_checkpoint(seat->world);
    }
    if (seat->checkpoint_row) {
        dt_ticket_take(&seat->host->dirty, &seat->dirty);
    }
}

static void seal(flush *f, dt_seat *seat) {
    dt_world *world = seat->world;
    flush_row row = {.seat = seat};
    if (seat->checkpoint_row && may_checkpoint(seat) &&
        dt_world_continue_checkpoint(world, checkpoint_piece_bytes(seat)) == DT_DONE) {
        row.checkpoint_row = seat->checkpoint_row;
        seat->checkpoint_row = 0;
    }
    if (dt_world_is_broken(world)) {
        dt_seat_fail(seat, dt_world_breakage(world));
        return;
    }
    row.records = *dt_world_log(world);
    if (!row.records.size) {
        // The checkpoint's last piece was empty, and its earlier ones are durable.
        if (row.checkpoint_row) {
            seat->durable_checkpoint = row.checkpoint_row;
            dt_post_upkeep(seat, row.checkpoint_row);
        }
        dt_ticket_take(&seat->host->busy, &seat->busy);
        return;
    }
    *dt_world_log(world) = (dt_buffer){0};
    int64_t seq = dt_world_cursor(world).number;
    bool has_events = seq != dt_feed_cursor(seat->feed).number;
    f->appends[f->count] = (dt_append){.lease = seat->lease,
                                       .row = {++seat->head, has_events ? seq : 0,
                                               dt_seat_now(seat), dt_buffer_bytes(&row.records)},
                                       .object_count = dt_world_describe(world).object_count};
    f->rows[f->count] = row;
    seat->row = &f->rows[f->count++];
    seat->flushing = seat->pending;
    seat->pending = (dt_list){0};
    f->bytes += seat->unflushed_bytes;
    seat->unflushed_bytes = seat->counted_log_bytes = 0;
    seat->logged_bytes += row.records.size;
    plan_checkpoint(seat);
}

void dt_host_flush(dt_host *host) {
    size_t count = host->dirty.count;
    if (host->is_flushing || !count) {
        return;
    }
    flush *f = malloc(sizeof *f + count * (sizeof(flush_row) + sizeof(dt_append)));
    if (!f) {
        dt_seat_fail(DT_CONTAINER(host->dirty.first, dt_seat, dirty.link), "memory ran out");
        return;
    }
    *f = (flush){.chore = {.work = append, .finish = finish, .discard = discard},
                 .appends = (dt_append *)(f->rows + count)};
    for (size_t left = count; left && host->dirty.first; left--) {
        dt_seat *seat = DT_CONTAINER(host->dirty.first, dt_seat, dirty.link);
        dt_ticket_return(&host->dirty, &seat->dirty);
        if (seat->is_held) {
            dt_ticket_take(&host->dirty, &seat->dirty);
        } else {
            seal(f, seat);
        }
    }
    if (!f->count) {
        free(f);
        return;
    }
    host->is_flushing = true;
    f->posted_us = dt_host_us(host);
    dt_chore_post(host, &f->chore);
}
