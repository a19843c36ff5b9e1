// The SQLite store's methods. Each write is one synced commit, and memory changes only after it.
#include "store/sqlite.h"

#include <inttypes.h>

static dt_store_status sqlite_list(dt_store *store, dt_world_visitor *visit, void *context) {
    dt_store_status status = dt_sqlite_settle(store);
    return status == DT_STORE_OK ? dt_catalog_list(store, visit, context) : status;
}

static dt_store_status sqlite_acquire(dt_store *store, dt_bytes world_id, bool create,
                                      dt_acquisition *acquired) {
    dt_store_status status = dt_sqlite_settle(store);
    return status == DT_STORE_OK ? dt_catalog_acquire(store, world_id, create, acquired) : status;
}

// The world that an admitted append is for.
static dt_sqlite_world *world_of(dt_sqlite *store, const dt_append *append) {
    return (dt_sqlite_world *)dt_catalog_find(&store->catalog, append->lease.key);
}

static size_t admit(dt_store *store, dt_append *appends, size_t count) {
    size_t admitted = 0;
    for (size_t i = 0; i < count; i++) {
        dt_sqlite_world *world = (dt_sqlite_world *)dt_catalog_appendable(store, &appends[i]);
        if (!world) {
            appends[i].status = DT_STORE_FENCED;
        } else if (world->is_in_flush) {
            appends[i].status = dt_store_fail(store, DT_STORE_FENCED, "the row is there twice");
        } else {
            appends[i].status = DT_STORE_OK;
            world->is_in_flush = true;
            admitted++;
        }
    }
    return admitted;
}

static bool put_rows(dt_sqlite *store, const dt_append *appends, size_t count) {
    dt_log_row row = {.position = store->tally.last_position, .written_ms = dt_wall_ms()};
    for (size_t i = 0; i < count; i++) {
        if (appends[i].status != DT_STORE_OK) {
            continue;
        }
        dt_sqlite_world *world = world_of(store, &appends[i]);
        row.position++;
        row.world = appends[i].lease.key;
        row.row = appends[i].row;
        if (!dt_sqlite_reserve_location(store, world) || !dt_sqlite_put_row(store, &row) ||
            !dt_trail_put(&store->trail, &appends[i].audited) ||
            !dt_sqlite_put_use(store, &world->entry, appends[i].revision_key) ||
            (row.row.index == 1 && !dt_sqlite_put_world(store, &world->entry, 1))) {
            return false;
        }
    }
    return true;
}

static void sqlite_append(dt_store *base, dt_append *appends, size_t count) {
    dt_sqlite *store = (dt_sqlite *)base;
    if (admit(base, appends, count) == 0) {
        return;
    }
    int64_t steady_ms = dt_steady_ms();
    dt_store_status status =
        dt_sqlite_finish(store, dt_sqlite_begin(store) && put_rows(store, appends, count));
    for (size_t i = 0; i < count; i++) {
        if (appends[i].status != DT_STORE_OK) {
            continue;
        }
        dt_sqlite_world *world = world_of(store, &appends[i]);
        world->is_in_flush = false;
        appends[i].status = status;
        if (status == DT_STORE_OK) {
            dt_log_row row = {.position = ++store->tally.last_position, .row = appends[i].row};
            dt_sqlite_note_row(store, world, &row, steady_ms);
            dt_shelf_use(dt_shelf_of(base), &world->entry, appends[i].revision_key);
        }
    }
}

// The row is good until the statement is reset.
static dt_store_status get_row(dt_sqlite *store, int64_t position, dt_log_row *row) {
    sqlite3_stmt *statement = store->statements[DT_SQL_GET_ROW];
    int code = sqlite3_bind_int64(statement, 1, position);
    code = code == SQLITE_OK ? sqlite3_step(statement) : code;
    if (code == SQLITE_DONE) {
        return dt_sqlite_damaged(store, "row %" PRId64 " of table log is missing", position);
    }
    return code == SQLITE_ROW ? dt_sqlite_take_row(store, statement, row)
                              : dt_sqlite_read_failed(store);
}

static dt_store_status sqlite_read(dt_store *base, dt_lease lease, int64_t index,
                                   dt_row_visitor *visit, void *context) {
    dt_sqlite *store = (dt_sqlite *)base;
    dt_sqlite_world *world = (dt_sqlite_world *)dt_catalog_leased(base, lease);
    if (!world) {
        return DT_STORE_FENCED;
    }
    bool goes_on = dt_sqlite_run(store, DT_SQL_BEGIN_READ, NULL, 0);
    dt_store_status status = goes_on ? DT_STORE_OK : DT_STORE_UNKNOWN;
    dt_bytes rest = dt_buffer_bytes(&world->locations);
    for (dt_row_location location; goes_on && dt_sqlite_next_location(&rest, &location);) {
        if (location.index >= index) {
            dt_log_row row = {0};
            status = get_row(store, location.position, &row);
            goes_on = status == DT_STORE_OK && visit(context, &row.row);
            sqlite3_reset(store->statements[DT_SQL_GET_ROW]);
        }
    }
    dt_sqlite_roll_back(store);
    return status;
}

static dt_store_status sqlite_checkpoint(dt_store *base, dt_lease lease, int64_t index) {
    dt_sqlite *store = (dt_sqlite *)base;
    dt_catalog_entry *entry = dt_catalog_reaching(base, lease, index);
    if (!entry || index <= entry->checkpoint) {
        return entry ? DT_STORE_OK : DT_STORE_FENCED;
    }
    dt_store_status status =
        dt_sqlite_finish(store, dt_sqlite_begin(store) && dt_sqlite_put_world(store, entry, index));
    if (status == DT_STORE_OK) {
        entry->checkpoint = index;
    }
    return status;
}

static bool delete_sweep(dt_sqlite *store) {
    for (size_t i = 0; i < store->sweep_count; i++) {
        if (!dt_sqlite_run(store, DT_SQL_DELETE_ROW, &store->sweep[i], 1)) {
            return false;
        }
    }
    return true;
}

static dt_store_status sqlite_trim(dt_store *base, dt_lease lease, int64_t horizon_seq,
                                   bool *more) {
    *more = false;
    dt_sqlite *store = (dt_sqlite *)base;
    dt_sqlite_world *world = (dt_sqlite_world *)dt_catalog_leased(base, lease);
    if (!world) {
        return DT_STORE_FENCED;
    }
    if (!dt_sqlite_mark_trimmed(store, world, horizon_seq)) {
        return DT_STORE_UNKNOWN;
    }
    dt_sqlite_plan_sweep(store);
    if (store->sweep_count == 0) {
        return DT_STORE_OK;
    }
    dt_store_status status = dt_sqlite_finish_with_tally(
        store, dt_sqlite_begin(store) && delete_sweep(store), (int64_t)store->sweep_count);
    if (status == DT_STORE_OK) {
        store->sweep_count = 0;
        *more = store->is_sweeping;
    }
    return status;
}

static bool delete_rows(dt_sqlite *store, dt_bytes locations, int64_t *count) {
    for (dt_row_location location; dt_sqlite_next_location(&locations, &location); ++*count) {
        if (!dt_sqlite_run(store, DT_SQL_DELETE_ROW, &location.position, 1)) {
            return false;
        }
    }
    return true;
}

static dt_store_status sqlite_erase(dt_store *base, dt_lease lease) {
    dt_sqlite *store = (dt_sqlite *)base;
    dt_sqlite_world *world = (dt_sqlite_world *)dt_catalog_leased(base, lease);
    if (!world) {
        return DT_STORE_FENCED;
    }
    // A sweep that failed may hold some of this world's rows.
    int64_t count = (int64_t)store->sweep_count;
    bool ok = dt_sqlite_begin(store) && delete_sweep(store) &&
              delete_rows(store, dt_sqlite_unswept(world), &count) &&
              delete_rows(store, dt_buffer_bytes(&world->locations), &count) &&
              dt_sqlite_put_use(store, &world->entry, DT_NO_REVISION) &&
              dt_sqlite_run(store, DT_SQL_DELETE_WORLD, &lease.key, 1);
    dt_store_status status = dt_sqlite_finish_with_tally(store, ok, count);
    if (status == DT_STORE_OK) {
        store->sweep_count = 0;
        dt_sqlite_forget_world(store, world);
    }
    return status;
}

static void sqlite_close(dt_store *base) {
    if (((dt_sqlite *)base)->is_writing) {
        dt_sqlite_seal(base);
    }
    dt_sqlite_close((dt_sqlite *)base);
}

static dt_store *as_store(dt_sqlite *store) {
    static const dt_store_methods methods = {
        .list = sqlite_list,
        .acquire = sqlite_acquire,
        .renew = dt_sqlite_settle,
        .release = dt_catalog_release,
        .append = sqlite_append,
        .read = sqlite_read,
        .checkpoint = sqlite_checkpoint,
        .trim = sqlite_trim,
        .erase = sqlite_erase,
        .close = sqlite_close,
        .maintain = dt_sqlite_maintain,
        .seal = dt_sqlite_seal,
    };
    if (!store) {
        return NULL;
    }
    store->catalog.store.methods = &methods;
    store->catalog.store.levels = &dt_sqlite_levels;
    return &store->catalog.store;
}

dt_store *dt_sqlite_store_open(const char *path, char message[DT_STORE_MESSAGE_BYTES]) {
    return as_store(dt_sqlite_open(path, DT_SQLITE_SERVE, message));
}

dt_store *dt_sqlite_store_read(const char *path, int64_t *format,
                               char message[DT_STORE_MESSAGE_BYTES]) {
    dt_sqlite *store = dt_sqlite_open(path, DT_SQLITE_READ, message);
    *format = store ? store->format : 0;
    return as_store(store);
}

bool dt_store_accept_loss(const char *address, bool *was_lost,
                          char message[DT_STORE_MESSAGE_BYTES]) {
    if (strcmp(address, "memory") == 0 || !dt_is_path(address)) {
        return dt_store_explain(message, "only a SQLite file has a log to lose; give its path");
    }
    dt_sqlite *store = dt_sqlite_open(address, DT_SQLITE_ACCEPT, message);
    if (!store) {
        return false;
    }
    *was_lost = store->was_open && !store->found_wal;
    bool ok = !*was_lost || dt_sqlite_seal(&store->catalog.store) == DT_STORE_OK ||
              dt_store_explain(message, "%s", store->catalog.store.message);
    dt_sqlite_close(store);
    return ok;
}
