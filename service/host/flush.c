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
    // A flush takes no more worlds past this, so that the lease's renewal never waits long for one.
    FLUSH_BYTES = 4 * 1024 * 1024,
    PIECES_PER_LIMIT = 256,
    PIECE_BYTES_MIN = 256,
    PIECE_BYTES_MAX = 256 * 1024,
    WHOLE_ROW_PIECES = 4, // Records that would fill no more than these go in one row.
};

typedef struct dt_flush_row {
    dt_hosted_world *hosted; // NULL once it has left.
    dt_buffer records;
    dt_buffer audited;
} flush_row;

typedef struct flush {
    dt_store_task task;
    int64_t posted_us;
    size_t bytes;
    size_t count;
    dt_append *appends;
    flush_row rows[];
} flush;

static void release(dt_store_task *task) {
    flush *f = (flush *)task;
    for (size_t i = 0; i < f->count; i++) {
        dt_buffer_free(&f->rows[i].records);
        dt_buffer_free(&f->rows[i].audited);
    }
}

size_t dt_host_piece_bytes(const dt_host *host) {
    size_t bytes = (size_t)host->limits->unflushed_bytes / PIECES_PER_LIMIT;
    return bytes < PIECE_BYTES_MIN   ? PIECE_BYTES_MIN
           : bytes > PIECE_BYTES_MAX ? PIECE_BYTES_MAX
                                     : bytes;
}

dt_bytes dt_hosted_flushing_records(const dt_hosted_world *hosted) {
    const dt_buffer *pieced = &hosted->outgoing.pieced;
    return dt_buffer_bytes(hosted->row && !pieced->size ? &hosted->row->records : pieced);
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

static void unpark(dt_hosted_world *hosted) {
    if (hosted->is_parked) {
        dt_enlist(&hosted->host->busy, &hosted->busy);
    }
}

static dt_world_counts counts_of(const dt_world *world) {
    const dt_stats *stats = dt_world_stats(world);
    return (dt_world_counts){stats->commits, stats->grants, stats->lost_runs, stats->audited,
                             stats->revocations};
}

static void count_as_durable(dt_hosted_world *hosted, dt_world_counts counts) {
    dt_host_stats *stats = &hosted->host->stats;
    stats->commits += counts.commits - hosted->durable_counts.commits;
    stats->grants += counts.grants - hosted->durable_counts.grants;
    stats->lost_runs += counts.lost_runs - hosted->durable_counts.lost_runs;
    hosted->durable_counts = counts;
}

static void publish(dt_hosted_world *hosted, int64_t now) {
    dt_outgoing *done = &hosted->outgoing;
    note_recovery(hosted);
    hosted->is_stored = true;
    hosted->durable_now = now;
    hosted->durable_object_count = done->rest.object_count;
    hosted->durable_backlog = done->rest.backlog;
    hosted->has_stated_backlog = true;
    count_as_durable(hosted, done->counts);
    hosted->durable_checkpoint =
        done->checkpoint_row ? done->checkpoint_row : hosted->durable_checkpoint;
    hosted->is_delivering = true;
    dt_bytes records = dt_hosted_flushing_records(hosted);
    dt_host_note_history(hosted->host, records.size);
    bool is_fed = dt_feed_append(hosted->feed, records);
    dt_hosted_leave_flush(hosted);
    dt_buffer_free(&done->pieced);
    hosted->flushing_bytes = hosted->read_bytes = 0;
    dt_hosted_recount(hosted);
    for (dt_job *job; is_fed && (job = dt_pop_job(&hosted->flushing));) {
        dt_deliver_durable(hosted, job);
    }
    // Afterwards, since a poll that came before the revocation starts to wait at its delivery.
    dt_feed_end_revoked(hosted->feed, hosted->world, done->counts.revocations);
    hosted->is_delivering = false;
    if (!is_fed) {
        dt_hosted_fail(hosted, "memory ran out");
        return;
    }
    if (done->checkpoint_row) {
        dt_post_trim(hosted, done->checkpoint_row);
    }
    unpark(hosted);
    if (hosted->leaving == DT_LEAVING_WRITTEN) {
        dt_hosted_depart(hosted);
    } else if (hosted->state == DT_HOSTED_ERASING || hosted->is_on_errand) {
        dt_enlist(&hosted->host->busy, &hosted->busy);
    }
}

static bool has_pieces_left(const dt_hosted_world *hosted) {
    return hosted->outgoing.sent_bytes < hosted->outgoing.pieced.size;
}

static void take_durable_row(dt_hosted_world *hosted, const dt_row *row) {
    dt_host *host = hosted->host;
    host->stats.flushed_bytes += (int64_t)row->records.size;
    hosted->durable_head = row->index;
    if (hosted->followers.count) {
        bool is_manual = hosted->outgoing.rest.is_manual;
        host->hooks->publish(&hosted->followers, row,
                             is_manual ? row->clock_ms : dt_hosted_now(hosted));
    }
    if (has_pieces_left(hosted)) {
        dt_hosted_leave_flush(hosted);
    } else {
        publish(hosted, row->clock_ms);
    }
}

static void finish(dt_store_task *task) {
    flush *f = (flush *)task;
    dt_host *host = task->host;
    if (host->platform->flushed) {
        host->platform->flushed(host->platform, dt_host_us(host) - f->posted_us);
    }
    for (size_t i = 0; i < f->count; i++) {
        dt_hosted_world *hosted = f->rows[i].hosted;
        if (hosted && f->appends[i].status) {
            hosted->last_error = f->appends[i].status;
            dt_hosted_fail(hosted, task->message);
        } else if (hosted) {
            take_durable_row(hosted, &f->appends[i].row);
        }
    }
    host->is_flushing = false;
    dt_host_push_news(host);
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
    return hosted->state == DT_HOSTED_READY && hosted->host->phase == DT_HOST_SERVING &&
           !hosted->leaving;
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
}

static bool has_new_backlog(const dt_hosted_world *hosted) {
    const dt_backlog *next = &hosted->outgoing.rest.backlog;
    return !hosted->has_stated_backlog || next->count != hosted->durable_backlog.count ||
           next->since_ms != hosted->durable_backlog.since_ms;
}

// The next row of what is outgoing. Until the last piece, the world is listed as it was. Each piece
// names the last event of them all, so that none is trimmed while history needs the others.
static void add_row(flush *f, dt_hosted_world *hosted, dt_buffer records) {
    dt_outgoing *out = &hosted->outgoing;
    bool is_last = !has_pieces_left(hosted);
    if (is_last && hosted->leaving == DT_LEAVING_WRITTEN) {
        dt_row_add_handover(&records, dt_buffer_bytes(&out->handover));
        dt_buffer_free(&out->handover);
    }
    if (is_last && out->is_at_rest) {
        dt_row_add_rest(&records, out->rest);
    }
    dt_buffer space = {0};
    dt_audited audited = {0};
    if (is_last && out->counts.audited != hosted->durable_counts.audited) {
        dt_bytes whole = dt_buffer_bytes(out->pieced.size ? &out->pieced : &records);
        audited = dt_hosted_collect_audited(hosted, whole, &space);
    }
    if (records.failed || space.failed) {
        dt_buffer_free(&records);
        dt_buffer_free(&space);
        dt_hosted_fail(hosted, "memory ran out");
        return;
    }
    int64_t now = !out->rest.is_manual ? dt_hosted_now(hosted)
                  : is_last            ? out->now
                                       : hosted->durable_now;
    int64_t object_count = is_last             ? (int64_t)out->rest.object_count
                           : hosted->is_stored ? (int64_t)hosted->durable_object_count
                                               : DT_UNLISTED;
    f->appends[f->count] = (dt_append){
        .lease = hosted->lease,
        .row = {hosted->durable_head + 1, out->last_seq, now, dt_buffer_bytes(&records)},
        .object_count = object_count,
        .has_backlog = is_last && has_new_backlog(hosted),
        .backlog = out->rest.backlog,
        .audited = audited,
        .revision_key = is_last ? out->revision_key : 0};
    f->rows[f->count] = (flush_row){hosted, records, space};
    hosted->row = &f->rows[f->count++];
    f->bytes += records.size + space.size;
    if (!is_last || hosted->counted_log_bytes || hosted->leaving == DT_LEAVING_ASKED ||
        (hosted->checkpoint_row && may_checkpoint(hosted))) {
        dt_enlist(&hosted->host->dirty, &hosted->dirty);
    }
}

static void add_piece(flush *f, dt_hosted_world *hosted) {
    dt_outgoing *out = &hosted->outgoing;
    size_t left = out->pieced.size - out->sent_bytes;
    size_t size = dt_host_piece_bytes(hosted->host);
    size = left < size ? left : size;
    dt_buffer piece = {0};
    int64_t first_row =
        hosted->durable_head + 1 - (int64_t)(out->sent_bytes / dt_host_piece_bytes(hosted->host));
    dt_row_add_piece(&piece, first_row, dt_buffer_bytes(&out->pieced), out->sent_bytes, size);
    out->sent_bytes += size;
    add_row(f, hosted, piece);
}

// A node of the last release could not load pieces.
static size_t count_rows(const dt_host *host, size_t bytes) {
    size_t count = (bytes - 1) / dt_host_piece_bytes(host) + 1;
    return count > WHOLE_ROW_PIECES && !host->interface.is_upgrade_pending ? count : 1;
}

static void take_log(flush *f, dt_hosted_world *hosted) {
    dt_host *host = hosted->host;
    dt_world *world = hosted->world;
    dt_outgoing out = {.now = dt_world_now(world), .counts = counts_of(world)};
    if (hosted->checkpoint_row && may_checkpoint(hosted) &&
        dt_world_continue_checkpoint(world, checkpoint_piece_bytes(hosted)) == DT_DONE) {
        out.checkpoint_row = hosted->checkpoint_row;
        hosted->checkpoint_row = 0;
    }
    if (hosted->leaving == DT_LEAVING_ASKED) {
        hosted->leaving = DT_LEAVING_WRITTEN;
        dt_world_hand_over(world, &out.handover);
    }
    if (dt_world_is_broken(world) || out.handover.failed) {
        dt_buffer_free(&out.handover);
        dt_hosted_fail(hosted,
                       dt_world_is_broken(world) ? dt_world_breakage(world) : "memory ran out");
        return;
    }
    dt_buffer records = *dt_world_log(world);
    if (!records.size) {
        // The checkpoint's last piece was empty, and its earlier ones are durable.
        if (out.checkpoint_row) {
            hosted->durable_checkpoint = out.checkpoint_row;
            dt_post_trim(hosted, out.checkpoint_row);
        }
        dt_enlist(&host->busy, &hosted->busy);
        return;
    }
    *dt_world_log(world) = (dt_buffer){0};
    int64_t seq = dt_world_cursor(world).number;
    out.last_seq = seq != dt_feed_cursor(hosted->feed).number ? seq : 0;
    const dt_level *level;
    if (dt_world_take_revision_change(world, &level)) {
        out.revision_key = level ? dt_level_describe(level).key : DT_NO_REVISION;
    }
    out.is_at_rest = dt_hosted_can_rest(hosted, &out.rest) && !host->hooks;
    hosted->outgoing = out;
    hosted->flushing = hosted->pending;
    hosted->pending = (dt_list){0};
    hosted->flushing_bytes = hosted->pending_bytes;
    hosted->pending_bytes = hosted->counted_log_bytes = 0;
    hosted->logged_bytes += records.size;
    size_t row_count = count_rows(host, records.size);
    hosted->head += (int64_t)row_count;
    plan_checkpoint(hosted);
    unpark(hosted);
    if (row_count > 1) {
        hosted->outgoing.pieced = records;
        add_piece(f, hosted);
    } else {
        add_row(f, hosted, records);
    }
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
    for (size_t left = count; left && host->dirty.first && f->bytes < FLUSH_BYTES; left--) {
        dt_hosted_world *hosted = DT_CONTAINER(host->dirty.first, dt_hosted_world, dirty);
        dt_delist(&host->dirty, &hosted->dirty);
        if (has_pieces_left(hosted)) {
            add_piece(f, hosted);
        } else if (hosted->is_held) {
            dt_enlist(&host->dirty, &hosted->dirty);
        } else {
            take_log(f, hosted);
        }
    }
    if (!f->count) {
        free(f);
        return;
    }
    host->is_flushing = true;
    // Ahead of loads, trims and listings. They get their turn while the loop takes its outcome.
    f->task.base.is_urgent = true;
    f->posted_us = dt_host_us(host);
    dt_store_task_post(host, &f->task);
}
