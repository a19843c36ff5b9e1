// Copying a SQLite store into PostgreSQL, in one transaction.
#include "core/bag.h"
#include "store/audit.h"
#include "store/backends.h"
#include "store/catalog.h"

#include <sys/stat.h>

// Rows are joined up to this size. Each append leaves a version of the world's row that the later
// ones must pass over until the transaction ends, so many small ones would take quadratic time.
enum { ROW_BYTES = 256 * 1024 };

typedef struct copying {
    dt_store *from, *to;
    dt_acquisition source, target;
    int64_t checkpoint; // Rows are numbered anew.
    int64_t due_index;  // The source's next row, once past its checkpoint.
    dt_row joined;
    dt_buffer records;
    dt_store_status status;
    char *message;
} copying;

static void write_joined(copying *c) {
    dt_append append = {.lease = c->target.lease, .row = c->joined};
    const dt_catalog_entry *world = dt_catalog_find((dt_catalog *)c->from, c->source.lease.key);
    append.revision_key = world->revision && !c->target.head ? world->revision->facts.key : 0;
    append.row.index = ++c->target.head;
    append.row.records = dt_buffer_bytes(&c->records);
    if (c->records.failed) {
        append.status = dt_store_fail(c->to, DT_STORE_UNKNOWN, "memory ran out");
    } else {
        c->to->methods->append(c->to, &append, 1);
    }
    c->status = append.status;
    c->joined = (dt_row){0};
    dt_buffer_clear(&c->records);
}

static bool copy_row(void *context, const dt_row *row) {
    copying *c = context;
    bool is_checkpoint = row->index == c->source.checkpoint;
    if (c->records.size >= ROW_BYTES || (is_checkpoint && c->records.size)) {
        write_joined(c);
    }
    c->checkpoint = is_checkpoint ? c->target.head + 1 : c->checkpoint;
    c->due_index += row->index == c->due_index;
    dt_buffer_add_bytes(&c->records, row->records);
    c->joined.last_seq = row->last_seq ? row->last_seq : c->joined.last_seq;
    c->joined.clock_ms = row->clock_ms;
    if (!c->status && row->index == c->source.head) {
        // The target counts the time from this write, so what has passed so far goes in here.
        c->joined.clock_ms += c->source.elapsed_ms;
        write_joined(c);
    }
    return c->status == DT_STORE_OK;
}

static bool fail(const copying *c, dt_bytes id, const char *cause) {
    return dt_store_explain(c->message, "world '%.*s': %s; nothing was copied", DT_PRINT(id),
                            cause);
}

static bool copy_world(copying *c, dt_bytes id) {
    if (c->from->methods->acquire(c->from, id, false, &c->source)) {
        return fail(c, id, c->from->message);
    }
    c->status = c->to->methods->acquire(c->to, id, true, &c->target);
    if (c->status == DT_STORE_OWNED || (!c->status && c->target.head)) {
        return fail(c, id, "the target already has a world with this id");
    }
    c->due_index = c->source.checkpoint;
    if (!c->status && c->from->methods->read(c->from, c->source.lease, 1, copy_row, c)) {
        return fail(c, id, c->from->message);
    }
    if (!c->status && c->due_index != c->source.head + 1) {
        return fail(c, id, "a row of its log is missing");
    }
    // It is not released: with no living owner, a node takes it up, and its timers go on.
    return (!c->status && !c->to->methods->checkpoint(c->to, c->target.lease, c->checkpoint)) ||
           fail(c, id, c->to->message);
}

static const char *copy_revision(const copying *c, const dt_revision *facts) {
    dt_buffer content = {0};
    const char *cause = c->to->levels->begin(c->to, facts) ? c->to->message : NULL;
    for (size_t start = 0; !cause && (int64_t)start < facts->bytes; start = content.size) {
        if (c->from->levels->get_piece(c->from, facts->key, &content) || content.failed) {
            cause = content.failed ? "memory ran out" : c->from->message;
        } else if (c->to->levels->put_piece(
                       c->to, facts->key, (int64_t)start,
                       (dt_bytes){content.data + start, content.size - start})) {
            cause = c->to->message;
        }
    }
    dt_buffer_free(&content);
    return cause;
}

// It goes through the revisions that are kept, in order, and ends as it stands in the source.
static bool copy_level(const copying *c, const dt_shelved_level *level) {
    dt_level_state at;
    dt_revision ignored;
    const char *cause = c->to->levels->look(c->to, level->id, 0, &at, &ignored) ? c->to->message
                        : at.last_number ? "the target has, or has had, a level with this id"
                                         : NULL;
    for (const dt_link *link = level->revisions.first; link && !cause; link = link->next) {
        const dt_revision *facts = &DT_CONTAINER(link, dt_shelved_revision, sibling)->facts;
        dt_level_state next = {facts->number, facts->key};
        cause = copy_revision(c, facts);
        cause = cause || !c->to->levels->move(c->to, level->id, at, next) ? cause : c->to->message;
        at = next;
    }
    if (!cause && !level->state.latest_key &&
        c->to->levels->move(c->to, level->id, at, level->state)) {
        cause = c->to->message;
    }
    return !cause || dt_store_explain(c->message, "level '%.*s': %s; nothing was copied",
                                      DT_PRINT(level->id), cause);
}

static bool copy_worlds(copying *c, size_t *count) {
    dt_buffer ids = {0};
    bool ok = (!c->from->methods->list(c->from, dt_store_collect_id, &ids) && !ids.failed) ||
              dt_store_explain(c->message, "%s", ids.failed ? "memory ran out" : c->from->message);
    ok =
        ok && (!c->to->sharing->begin(c->to) || dt_store_explain(c->message, "%s", c->to->message));
    DT_LIST_EACH (link, &dt_shelf_of(c->from)->levels) {
        ok = ok && copy_level(c, DT_CONTAINER(link, dt_shelved_level, link));
    }
    DT_EACH_ITEM (id, dt_buffer_bytes(&ids)) {
        ok = ok && copy_world(c, id);
        ++*count;
    }
    dt_buffer_free(&ids);
    return ok &&
           (!c->to->audit->take_over(c->to, c->from) ||
            dt_store_explain(c->message, "%s; nothing was copied", c->to->message)) &&
           (!c->to->sharing->commit(c->to) || dt_store_explain(c->message, "%s", c->to->message));
}

static bool check_format(const copying *c, int64_t format) {
    dt_cluster_info info;
    if (c->to->sharing->review(c->to, &info)) {
        return dt_store_explain(c->message, "%s", c->to->message);
    }
    return !info.is_upgrade_pending || format < DT_STORE_FORMAT_VERSION ||
           dt_store_explain(c->message, "the target has nodes that are too old for this file; "
                                        "upgrade them, and then copy");
}

bool dt_store_copy(const char *from, const char *to, size_t *world_count,
                   char message[DT_STORE_MESSAGE_BYTES]) {
    *world_count = 0;
    if (!dt_is_path(from) || !dt_is_postgres_address(to)) {
        return dt_store_explain(message, "--from takes a SQLite file, and --to a postgres:// URL");
    }
    struct stat file;
    if (stat(from, &file) != 0 || !file.st_size) {
        return dt_store_explain(message, "there is no store at %s", from);
    }
    int64_t format = 0;
    copying c = {.from = dt_sqlite_store_read(from, &format, message), .message = message};
    c.to = c.from ? dt_postgres_store_open(to, message) : NULL;
    bool ok = c.to && check_format(&c, format) && copy_worlds(&c, world_count);
    dt_buffer_free(&c.records);
    if (c.to) {
        c.to->methods->close(c.to);
    }
    if (c.from) {
        c.from->methods->close(c.from);
    }
    return ok;
}
