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
    dt_hosted_world *hosted; // NULL once it has left.
    dt_buffer records;
    int64_t checkpoint_row; // Where the checkpoint began that this row completes, or 0.
} flush_row;

typedef struct flush {
    dt_store_task task;
    int64_t posted_us;
    size_t bytes; // Of records and of the answers that wait.
    size_t count;
    dt_append *appends;
    flush_row rows[];
} flush;

static void release(dt_store_task *task) {
    flush *f = (flush *)task;
    for (size_t i = 0; i < f->count; i++) {
        dt_buffer_free(&f->rows[i].records);
    }
}

dt_bytes dt_hosted_flushing_records(const dt_hosted_world *hosted) {
    return hosted->row ? dt_buffer_bytes(&hosted->row->records) : (dt_bytes){0};
}

void dt_hosted_leave_flush(dt_hosted_world *hosted) {
    if (hosted->row) {
        hosted->row->hosted = NULL;
        hosted->row = NULL;
    }
}

static dt_store_status append(dt_store_task *task, dt_store *store) {
    flush *f = (flush *)task;
    store->methods->append(store, f->appends, f->count);
    for (size_t i = 0; i < f->count; i++) {
        if (f->appends[i].status) {
            return f->appends[i].status;
        }
    }
    return DT_STORE_OK;
}

// Not at the load, or a store that reads but cannot write would be tried again with no pause.
static void note_recovery(dt_hosted_world *hosted) {
    if (hosted->failures) {
        dt_log(DT_LOG_INFO, hosted->id, "loaded again");
        hosted->failures = 0;
        hosted->last_error = DT_STORE_OK;
        hosted->host->failed_count--;
    }
}

static void publish(dt_hosted_world *hosted, const flush_row *row, const dt_append *done) {
    note_recovery(hosted);
    hosted->durable_now = done->row.clock_ms;
    hosted->durable_object_count = done->object_count;
    hosted->durable_head = done->row.index;
    hosted->durable_checkpoint =
        row->checkpoint_row ? row->checkpoint_row : hosted->durable_checkpoint;
    if (hosted->followers.count) {
        hosted->host->hooks->publish(&hosted->followers, &done->row, dt_feed_now(hosted->feed));
    }
    hosted->is_delivering = true;
    bool is_fed = dt_feed_append(hosted->feed, done->row.records);
    dt_hosted_leave_flush(hosted);
    for (dt_job *job; is_fed && (job = dt_pop_job(&hosted->flushing));) {
        dt_deliver_durable(hosted, job);
    }
    hosted->is_delivering = false;
    if (!is_fed) {
        dt_hosted_fail(hosted, "memory ran out");
        return;
    }
    if (row->checkpoint_row) {
        dt_post_trim(hosted, row->checkpoint_row);
    }
    if (hosted->state == DT_HOSTED_ERASING) {
        dt_enlist(&hosted->host->busy, &hosted->busy);
    }
}

static void finish(dt_store_task *task) {
    flush *f = (flush *)task;
    dt_host *host = task->host;
    host->stats.unflushed_bytes -= (int64_t)f->bytes;
    if (host->platform->flushed) {
        host->platform->flushed(host->platform, dt_host_us(host) - f->posted_us);
    }
    for (size_t i = 0; i < f->count; i++) {
        dt_hosted_world *hosted = f->rows[i].hosted;
        if (hosted && f->appends[i].status) {
            hosted->last_error = f->appends[i].status;
            dt_hosted_fail(hosted, task->message);
        } else if (hosted) {
            host->stats.flushed_bytes += (int64_t)f->rows[i].records.size;
            publish(hosted, &f->rows[i], &f->appends[i]);
        }
    }
    host->is_flushing = false;
    dt_store_task_free(task);
}

static size_t checkpoint_piece_bytes(const dt_hosted_world *hosted) {
    size_t least = (size_t)hosted->host->limits->checkpoint_bytes;
    least = least < CHECKPOINT_PIECE_BYTES ? least : CHECKPOINT_PIECE_BYTES;
    // More than the live records, or a busy world would outrun its checkpoint.
    size_t bytes = (least << hosted->piece_doublings) + 2 * dt_world_log(hosted->world)->size;
    return bytes < CHECKPOINT_PIECE_BYTES_MAX ? bytes : CHECKPOINT_PIECE_BYTES_MAX;
}

static bool may_checkpoint(const dt_hosted_world *hosted) {
    return hosted->state == DT_HOSTED_READY && hosted->host->phase == DT_HOST_SERVING;
}

// Checkpoints that crashes or failures cut short stay in the log, and lengthen each load. So the
// longer the log is overdue, the fewer flushes the next try may take.
static int piece_doublings(const dt_hosted_world *hosted) {
    size_t overdue = hosted->logged_bytes / (dt_world_weight(hosted->world) + 1);
    overdue = overdue > LOG_PER_CHECKPOINT ? overdue - LOG_PER_CHECKPOINT : 0;
    return overdue < PIECE_DOUBLINGS_MAX ? (int)overdue : PIECE_DOUBLINGS_MAX;
}

// The log is empty now, so a checkpoint that begins here starts a row.
static void plan_checkpoint(dt_hosted_world *hosted) {
    if (!may_checkpoint(hosted)) {
        return;
    }
    if (!hosted->checkpoint_row &&
        (int64_t)hosted->logged_bytes >= hosted->host->limits->checkpoint_bytes &&
        hosted->logged_bytes >= LOG_PER_CHECKPOINT * dt_world_weight(hosted->world)) {
        hosted->checkpoint_row = hosted->head + 1;
        hosted->piece_doublings = piece_doublings(hosted);
        hosted->logged_bytes = 0;
        dt_world_begin_checkpoint(hosted->world);
    }
    if (hosted->checkpoint_row) {
        dt_enlist(&hosted->host->dirty, &hosted->dirty);
    }
}

static void add_row(flush *f, dt_hosted_world *hosted) {
    dt_world *world = hosted->world;
    flush_row row = {.hosted = hosted};
    if (hosted->checkpoint_row && may_checkpoint(hosted) &&
        dt_world_continue_checkpoint(world, checkpoint_piece_bytes(hosted)) == DT_DONE) {
        row.checkpoint_row = hosted->checkpoint_row;
        hosted->checkpoint_row = 0;
    }
    if (dt_world_is_broken(world)) {
        dt_hosted_fail(hosted, dt_world_breakage(world));
        return;
    }
    row.records = *dt_world_log(world);
    if (!row.records.size) {
        // The checkpoint's last piece was empty, and its earlier ones are durable.
        if (row.checkpoint_row) {
            hosted->durable_checkpoint = row.checkpoint_row;
            dt_post_trim(hosted, row.checkpoint_row);
        }
        dt_enlist(&hosted->host->busy, &hosted->busy);
        return;
    }
    *dt_world_log(world) = (dt_buffer){0};
    int64_t seq = dt_world_cursor(world).number;
    bool has_events = seq != dt_feed_cursor(hosted->feed).number;
    f->appends[f->count] =
        (dt_append){.lease = hosted->lease,
                    .row = {++hosted->head, has_events ? seq : 0, dt_hosted_now(hosted),
                            dt_buffer_bytes(&row.records)},
                    .object_count = dt_world_describe(world).object_count};
    f->rows[f->count] = row;
    hosted->row = &f->rows[f->count++];
    hosted->flushing = hosted->pending;
    hosted->pending = (dt_list){0};
    f->bytes += hosted->unflushed_bytes;
    hosted->unflushed_bytes = hosted->counted_log_bytes = 0;
    hosted->logged_bytes += row.records.size;
    plan_checkpoint(hosted);
}

void dt_host_flush(dt_host *host) {
    size_t count = host->dirty.count;
    if (host->is_flushing || !count) {
        return;
    }
    flush *f = malloc(sizeof *f + count * (sizeof(flush_row) + sizeof(dt_append)));
    if (!f) {
        dt_hosted_fail(DT_CONTAINER(host->dirty.first, dt_hosted_world, dirty), "memory ran out");
        return;
    }
    *f = (flush){.task = {.work = append, .finish = finish, .release = release},
                 .appends = (dt_append *)(f->rows + count)};
    for (size_t left = count; left && host->dirty.first; left--) {
        dt_hosted_world *hosted = DT_CONTAINER(host->dirty.first, dt_hosted_world, dirty);
        dt_delist(&host->dirty, &hosted->dirty);
        if (hosted->is_held) {
            dt_enlist(&host->dirty, &hosted->dirty);
        } else {
            add_row(f, hosted);
        }
    }
    if (!f->count) {
        free(f);
        return;
    }
    host->is_flushing = true;
    f->posted_us = dt_host_us(host);
    dt_store_task_post(host, &f->task);
}
