// Which rows of the log belong to each world. An index in the file would cost every flush a page
// for each world in it, so this one is kept in memory, and built by the check made at opening.
#include "store/sqlite.h"

#include "core/bag.h"

#include <inttypes.h>

enum {
    LOCATION_BYTES_MAX = 4 * DT_VARINT_BYTES_MAX,
    ROW_OVERHEAD_BYTES = 32,
    SWEEP_BYTES = 1 << 20,
    LIVE_BYTES_PER_TRIMMED = 4,
};

bool dt_sqlite_next_location(dt_bytes *rest, dt_row_location *location) {
    uint64_t values[4];
    for (size_t i = 0; i < DT_COUNT(values); i++) {
        if (!dt_varint_read(rest, &values[i])) {
            return false;
        }
    }
    *location = (dt_row_location){(int64_t)values[0], (int64_t)values[1], (int64_t)values[2],
                                  (int64_t)values[3]};
    return true;
}

static bool reserve(dt_sqlite *store, dt_buffer *buffer, size_t size) {
    if (dt_buffer_reserve(buffer, size)) {
        return true;
    }
    buffer->failed = false; // Nothing was lost, and the next try may succeed.
    dt_sqlite_out_of_memory(store);
    return false;
}

bool dt_sqlite_reserve_location(dt_sqlite *store, dt_sqlite_world *world) {
    return reserve(store, &world->locations, LOCATION_BYTES_MAX);
}

void dt_sqlite_note_row(dt_sqlite *store, dt_sqlite_world *world, const dt_log_row *row,
                        int64_t steady_ms) {
    size_t bytes = row->row.records.size + ROW_OVERHEAD_BYTES;
    char *end = world->locations.data + world->locations.size;
    end = dt_varint_write(end, (uint64_t)row->position);
    end = dt_varint_write(end, (uint64_t)row->row.index);
    end = dt_varint_write(end, (uint64_t)row->row.last_seq);
    end = dt_varint_write(end, bytes);
    world->locations.size = (size_t)(end - world->locations.data);
    store->live_bytes += (int64_t)bytes;
    dt_catalog_advance(&world->entry, &row->row, steady_ms);
}

dt_bytes dt_sqlite_unswept(const dt_sqlite_world *world) {
    size_t size = world->trimmed.size - world->swept_size;
    return (dt_bytes){size ? world->trimmed.data + world->swept_size : NULL, size};
}

// Keeps the world's place in the heap. It can fail only to enter it.
static bool rank(dt_sqlite *store, dt_sqlite_world *world) {
    dt_bytes rest = dt_sqlite_unswept(world);
    dt_row_location first;
    if (dt_sqlite_next_location(&rest, &first)) {
        return dt_heap_set(&store->trimmed_worlds, &world->first_trimmed, first.position, 0);
    }
    dt_heap_remove(&store->trimmed_worlds, &world->first_trimmed);
    dt_buffer_free(&world->trimmed);
    world->swept_size = 0;
    return true;
}

bool dt_sqlite_mark_trimmed(dt_sqlite *store, dt_sqlite_world *world, int64_t horizon_seq) {
    dt_buffer *locations = &world->locations;
    if (locations->size == 0) {
        return true;
    }
    dt_bytes rest = dt_buffer_bytes(locations);
    const char *start = rest.data;
    size_t kept_size = 0;
    bool ok = true;
    for (dt_row_location location; dt_sqlite_next_location(&rest, &location); start = rest.data) {
        size_t size = (size_t)(rest.data - start);
        if (location.index >= world->entry.checkpoint) {
            break;
        }
        if (location.last_seq > horizon_seq) {
            memmove(locations->data + kept_size, start, size);
            kept_size += size;
            continue;
        }
        ok = reserve(store, &world->trimmed, size);
        if (!ok) {
            break;
        }
        dt_buffer_add(&world->trimmed, start, size);
        store->live_bytes -= location.bytes;
        store->trimmed_bytes += location.bytes;
    }
    size_t left = locations->size - (size_t)(start - locations->data);
    memmove(locations->data + kept_size, start, left);
    locations->size = kept_size + left;
    if (!rank(store, world)) {
        dt_sqlite_out_of_memory(store);
        return false;
    }
    return ok;
}

// Small rows of many worlds share pages, so deleting one world's would rewrite a page for each row.
// They wait until there are many, and then go in the order of the file.
void dt_sqlite_plan_sweep(dt_sqlite *store) {
    if (store->trimmed_bytes * LIVE_BYTES_PER_TRIMMED >= store->live_bytes) {
        store->is_sweeping = true;
    }
    if (!store->is_sweeping || store->sweep_count) {
        return;
    }
    int64_t bytes = 0;
    dt_deadline *first;
    while ((first = dt_heap_first(&store->trimmed_worlds)) && bytes < SWEEP_BYTES &&
           store->sweep_count < DT_SQLITE_SWEEP_ROWS) {
        dt_sqlite_world *world = DT_CONTAINER(first, dt_sqlite_world, first_trimmed);
        dt_bytes rest = dt_sqlite_unswept(world);
        dt_row_location location;
        if (dt_sqlite_next_location(&rest, &location)) {
            store->sweep[store->sweep_count++] = location.position;
            bytes += location.bytes;
        }
        world->swept_size = world->trimmed.size - rest.size;
        rank(store, world);
    }
    store->trimmed_bytes -= bytes;
    store->is_sweeping = first != NULL;
}

static int64_t bytes_at(dt_bytes locations) {
    int64_t bytes = 0;
    for (dt_row_location location; dt_sqlite_next_location(&locations, &location);) {
        bytes += location.bytes;
    }
    return bytes;
}

void dt_sqlite_forget_world(dt_sqlite *store, dt_sqlite_world *world) {
    store->live_bytes -= bytes_at(dt_buffer_bytes(&world->locations));
    store->trimmed_bytes -= bytes_at(dt_sqlite_unswept(world));
    dt_heap_remove(&store->trimmed_worlds, &world->first_trimmed);
    dt_catalog_remove(&store->catalog, &world->entry);
}

// Checksums cannot show a bad list of free pages, which would let a write land on live rows.
static dt_store_status check_pages(dt_sqlite *store) {
    sqlite3_stmt *statement = NULL;
    const char *verdict = NULL;
    if (sqlite3_prepare_v2(store->db, "PRAGMA quick_check(1)", -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_step(statement) == SQLITE_ROW) {
        verdict = (const char *)sqlite3_column_text(statement, 0);
    }
    dt_store_status status = verdict ? DT_STORE_OK : dt_sqlite_read_failed(store);
    if (verdict && strcmp(verdict, "ok") != 0) {
        const char *heading_end = strstr(verdict, "***\n");
        status = dt_sqlite_damaged(store, "%s", heading_end ? heading_end + 4 : verdict);
    }
    sqlite3_finalize(statement);
    return status;
}

typedef struct file_scan {
    dt_sqlite *store;
    int64_t wall_ms;
    int64_t steady_ms;
    int64_t row_count;
} file_scan;

static dt_store_status load_world(file_scan *scan, sqlite3_stmt *statement) {
    return dt_sqlite_take_world(scan->store, statement);
}

static dt_store_status row_missing(dt_sqlite *store, const dt_catalog_entry *entry, int64_t index) {
    return dt_sqlite_damaged(store, "row %" PRId64 " of world \"%.*s\" is missing", index,
                             DT_PRINT(entry->id));
}

static dt_store_status load_row(file_scan *scan, sqlite3_stmt *statement) {
    dt_sqlite *store = scan->store;
    dt_log_row row;
    dt_store_status status = dt_sqlite_take_row(store, statement, &row);
    if (status != DT_STORE_OK) {
        return status;
    }
    dt_catalog_entry *entry = dt_catalog_find(&store->catalog, row.world);
    if (!entry) {
        return dt_sqlite_damaged(store, "the world of row %" PRId64 " is missing", row.position);
    }
    int64_t latest = entry->head < entry->checkpoint ? entry->checkpoint : entry->head + 1;
    if (row.row.index <= entry->head || row.row.index > latest) {
        return row_missing(store, entry, latest);
    }
    if (!dt_sqlite_reserve_location(store, (dt_sqlite_world *)entry)) {
        return DT_STORE_UNKNOWN;
    }
    int64_t age_ms = row.written_ms < scan->wall_ms ? scan->wall_ms - row.written_ms : 0;
    dt_sqlite_note_row(store, (dt_sqlite_world *)entry, &row, scan->steady_ms - age_ms);
    if (row.position > store->tally.last_position) {
        store->tally.last_position = row.position;
    }
    scan->row_count++;
    return DT_STORE_OK;
}

static dt_store_status scan_table(file_scan *scan, dt_statement query,
                                  dt_store_status (*load)(file_scan *, sqlite3_stmt *)) {
    sqlite3_stmt *statement = scan->store->statements[query];
    dt_store_status status = DT_STORE_OK;
    for (int code; status == DT_STORE_OK && (code = sqlite3_step(statement)) != SQLITE_DONE;) {
        status = code == SQLITE_ROW ? load(scan, statement) : dt_sqlite_read_failed(scan->store);
    }
    sqlite3_reset(statement);
    return status;
}

static dt_store_status check_nothing_is_missing(dt_sqlite *store, int64_t row_count) {
    DT_LIST_EACH (link, &store->catalog.entries) {
        const dt_catalog_entry *entry = DT_CONTAINER(link, dt_catalog_entry, link);
        if (entry->head < entry->checkpoint) {
            return row_missing(store, entry, entry->checkpoint);
        }
    }
    int64_t expected = store->tally.last_position - store->tally.deleted_rows;
    if (row_count != expected) {
        return dt_sqlite_damaged(store, "the log has %" PRId64 " rows and should have %" PRId64,
                                 row_count, expected);
    }
    return DT_STORE_OK;
}

dt_store_status dt_sqlite_load(dt_sqlite *store) {
    file_scan scan = {store, dt_wall_ms(), dt_steady_ms()};
    dt_store_status status = check_pages(store);
    status = status ? status : dt_sqlite_prepare(store);
    status = status ? status : dt_sqlite_get_tally(store, &store->tally);
    status = status ? status : scan_table(&scan, DT_SQL_ALL_WORLDS, load_world);
    status = status ? status : scan_table(&scan, DT_SQL_ALL_ROWS, load_row);
    status = status ? status : dt_sqlite_load_levels(store);
    return status ? status : check_nothing_is_missing(store, scan.row_count);
}
