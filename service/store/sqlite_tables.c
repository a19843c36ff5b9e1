// The three tables, and the checksum that each of their rows carries.
#include "store/sqlite.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char schema[] =
    "CREATE TABLE log(position INTEGER PRIMARY KEY, world INTEGER NOT NULL,"
    " number INTEGER NOT NULL, last_seq INTEGER NOT NULL, clock_ms INTEGER NOT NULL,"
    " written_ms INTEGER NOT NULL, checksum INTEGER NOT NULL, records BLOB NOT NULL);"
    "CREATE TABLE worlds(world INTEGER PRIMARY KEY, checkpoint INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, id BLOB NOT NULL);"
    "CREATE TABLE tally(one INTEGER PRIMARY KEY, last_position INTEGER NOT NULL,"
    " deleted_rows INTEGER NOT NULL, revision INTEGER NOT NULL, checksum INTEGER NOT NULL)";

static const char *const statement_texts[DT_SQL_COUNT] = {
    [DT_SQL_BEGIN_READ] = "BEGIN",
    [DT_SQL_BEGIN_WRITE] = "BEGIN IMMEDIATE",
    [DT_SQL_COMMIT] = "COMMIT",
    [DT_SQL_ROLLBACK] = "ROLLBACK",
    [DT_SQL_PUT_ROW] = "INSERT INTO log VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
    [DT_SQL_GET_ROW] = "SELECT * FROM log WHERE position = ?",
    [DT_SQL_ALL_ROWS] = "SELECT * FROM log ORDER BY position",
    [DT_SQL_DELETE_ROW] = "DELETE FROM log WHERE position = ?",
    [DT_SQL_PUT_WORLD] = "REPLACE INTO worlds VALUES(?, ?, ?, ?)",
    [DT_SQL_ALL_WORLDS] = "SELECT * FROM worlds ORDER BY world",
    [DT_SQL_DELETE_WORLD] = "DELETE FROM worlds WHERE world = ?",
    [DT_SQL_PUT_TALLY] = "REPLACE INTO tally VALUES(1, ?, ?, ?, ?)",
    [DT_SQL_GET_TALLY] = "SELECT last_position, deleted_rows, revision, checksum FROM tally",
};

// Every table has the same shape: some integers, their checksum, and perhaps some bytes.
enum { LOG_INTEGERS = 6, WORLD_INTEGERS = 2, TALLY_INTEGERS = 3 };

typedef struct columns {
    int count;
    int64_t integers[LOG_INTEGERS + 1];
    dt_bytes bytes;
} columns;

bool dt_sqlite_failed(dt_sqlite *store, const char *action) {
    int code = sqlite3_errcode(store->db) & 0xff;
    int cause =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(store->db) : 0;
    char text[128];
    return DT_SQLITE_FAIL(store, "cannot %s %s: %s%s%s", action, store->path,
                          sqlite3_errmsg(store->db), cause ? ": " : "",
                          cause ? strerror_r(cause, text, sizeof text) : "");
}

dt_store_status dt_sqlite_damaged(dt_sqlite *store, const char *format, ...) {
    char cause[DT_STORE_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cause[strcspn(cause, "\r\n")] = '\0';
    return dt_store_fail(&store->catalog.store, DT_STORE_DAMAGED,
                         "%s is damaged (%s); restore it from a backup", store->path, cause);
}

// The statements are fixed, so a plain error means that the tables are not the ones we made.
dt_store_status dt_sqlite_read_failed(dt_sqlite *store) {
    int code = sqlite3_errcode(store->db) & 0xff;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        return dt_sqlite_damaged(store, "%s", sqlite3_errmsg(store->db));
    }
    dt_sqlite_failed(store, "read");
    return DT_STORE_UNKNOWN;
}

dt_store_status dt_sqlite_out_of_memory(dt_sqlite *store) {
    return dt_store_fail(&store->catalog.store, DT_STORE_UNKNOWN, "out of memory");
}

dt_store_status dt_sqlite_prepare(dt_sqlite *store) {
    for (int i = 0; i < DT_SQL_COUNT; i++) {
        if (!store->statements[i] &&
            sqlite3_prepare_v3(store->db, statement_texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                               &store->statements[i], NULL) != SQLITE_OK) {
            return dt_sqlite_read_failed(store);
        }
    }
    return DT_STORE_OK;
}

bool dt_sqlite_execute(dt_sqlite *store, const char *action, const char *script) {
    return sqlite3_exec(store->db, script, NULL, NULL, NULL) == SQLITE_OK ||
           dt_sqlite_failed(store, action);
}

bool dt_sqlite_create_tables(dt_sqlite *store) {
    return dt_sqlite_execute(store, "create", schema) && dt_sqlite_prepare(store) == DT_STORE_OK &&
           dt_sqlite_put_tally(store, (dt_tally){0});
}

bool dt_sqlite_run(dt_sqlite *store, dt_statement statement, const int64_t *values, int count) {
    sqlite3_stmt *prepared = store->statements[statement];
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = sqlite3_bind_int64(prepared, i + 1, values[i]) == SQLITE_OK;
    }
    ok = (ok && sqlite3_step(prepared) == SQLITE_DONE) || dt_sqlite_failed(store, "write");
    sqlite3_reset(prepared);
    return ok;
}

void dt_sqlite_roll_back(dt_sqlite *store) {
    if (!sqlite3_get_autocommit(store->db)) {
        sqlite3_step(store->statements[DT_SQL_ROLLBACK]);
        sqlite3_reset(store->statements[DT_SQL_ROLLBACK]);
    }
}

static bool checksum_of(const columns *row, int64_t *checksum) {
    return dt_store_checksum(row->integers, (size_t)row->count, row->bytes, checksum);
}

static bool put(dt_sqlite *store, dt_statement statement, columns *row) {
    if (!checksum_of(row, &row->integers[row->count])) {
        dt_sqlite_out_of_memory(store);
        return false;
    }
    if (statement != DT_SQL_PUT_TALLY &&
        sqlite3_bind_blob64(store->statements[statement], row->count + 2,
                            row->bytes.size ? row->bytes.data : "", row->bytes.size,
                            SQLITE_STATIC) != SQLITE_OK) {
        return dt_sqlite_failed(store, "write");
    }
    return dt_sqlite_run(store, statement, row->integers, row->count + 1);
}

static dt_store_status take(dt_sqlite *store, sqlite3_stmt *statement, const char *table,
                            columns *row) {
    for (int i = 0; i <= row->count; i++) {
        row->integers[i] = sqlite3_column_int64(statement, i);
    }
    if (sqlite3_column_count(statement) > row->count + 1) {
        row->bytes.data = sqlite3_column_blob(statement, row->count + 1);
        row->bytes.size = (size_t)sqlite3_column_bytes(statement, row->count + 1);
    }
    int64_t checksum = 0;
    if (sqlite3_errcode(store->db) == SQLITE_NOMEM || !checksum_of(row, &checksum)) {
        return dt_sqlite_out_of_memory(store);
    }
    if (checksum != row->integers[row->count]) {
        return dt_sqlite_damaged(store, "row %" PRId64 " of table %s fails its checksum",
                                 row->integers[0], table);
    }
    return DT_STORE_OK;
}

bool dt_sqlite_put_row(dt_sqlite *store, const dt_log_row *row) {
    columns values = {LOG_INTEGERS,
                      {row->position, row->world, row->row.index, row->row.last_seq,
                       row->row.clock_ms, row->written_ms},
                      row->row.records};
    store->log.row_bytes += row->row.records.size;
    return put(store, DT_SQL_PUT_ROW, &values);
}

dt_store_status dt_sqlite_take_row(dt_sqlite *store, sqlite3_stmt *statement, dt_log_row *row) {
    columns values = {.count = LOG_INTEGERS};
    dt_store_status status = take(store, statement, "log", &values);
    *row = (dt_log_row){
        .position = values.integers[0],
        .world = values.integers[1],
        .row = {values.integers[2], values.integers[3], values.integers[4], values.bytes},
        .written_ms = values.integers[5],
    };
    return status;
}

bool dt_sqlite_put_world(dt_sqlite *store, const dt_catalog_entry *entry, int64_t checkpoint) {
    columns values = {WORLD_INTEGERS, {entry->lease.key, checkpoint}, entry->id};
    return put(store, DT_SQL_PUT_WORLD, &values);
}

dt_store_status dt_sqlite_take_world(dt_sqlite *store, sqlite3_stmt *statement) {
    columns values = {.count = WORLD_INTEGERS};
    dt_store_status status = take(store, statement, "worlds", &values);
    if (status != DT_STORE_OK) {
        return status;
    }
    dt_catalog_entry *entry = dt_catalog_add(&store->catalog, values.integers[0], values.bytes);
    if (!entry) {
        return dt_sqlite_out_of_memory(store);
    }
    entry->checkpoint = values.integers[1];
    return DT_STORE_OK;
}

bool dt_sqlite_put_tally(dt_sqlite *store, dt_tally tally) {
    columns values = {TALLY_INTEGERS, {tally.last_position, tally.deleted_rows, tally.revision}};
    return put(store, DT_SQL_PUT_TALLY, &values);
}

dt_store_status dt_sqlite_get_tally(dt_sqlite *store, dt_tally *tally) {
    sqlite3_stmt *statement = store->statements[DT_SQL_GET_TALLY];
    columns values = {.count = TALLY_INTEGERS};
    int code = sqlite3_step(statement);
    dt_store_status status = code == SQLITE_ROW    ? take(store, statement, "tally", &values)
                             : code == SQLITE_DONE ? dt_sqlite_damaged(store, "it has no tally")
                                                   : dt_sqlite_read_failed(store);
    sqlite3_reset(statement);
    *tally = (dt_tally){values.integers[0], values.integers[1], values.integers[2]};
    return status;
}
