// Opens a store's file. Format 2 only adds tables to format 1, so a file of either is read as it
// is, and becomes format 2 when it is first written.
#include "store/sqlite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 5000, LOCK_TRIES = 50, LOCK_RETRY_MS = 10 };

static bool is_for_writing(dt_sqlite_use use) {
    return use == DT_SQLITE_SERVE || use == DT_SQLITE_ACCEPT;
}

static bool open_file(dt_sqlite *store, const char *path, dt_sqlite_use use) {
    if (use == DT_SQLITE_SERVE && !dt_sqlite_check_vacant(store, path)) {
        return false;
    }
    int flags = (is_for_writing(use) ? O_RDWR : O_RDONLY) | (use == DT_SQLITE_SERVE ? O_CREAT : 0);
    store->lock_fd = open(path, flags | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
    // An absolute path also keeps SQLite from reading the name as a URI or as ":memory:".
    if (store->lock_fd < 0 || fstat(store->lock_fd, &store->identity) != 0 ||
        !realpath(path, store->path)) {
        return DT_SQLITE_FAIL(store, "cannot open %s: %s", path, strerror(errno));
    }
    snprintf(store->wal_path, sizeof store->wal_path, "%s-wal", store->path);
    return S_ISREG(store->identity.st_mode) ||
           DT_SQLITE_FAIL(store, "%s is not a regular file", path);
}

static bool lock_for_reading(const dt_sqlite *store) {
    return flock(store->lock_fd, LOCK_SH | LOCK_NB) == 0;
}

// This lock is apart from SQLite's own, which stay as usual so that a backup can read. It waits a
// little for a process that is just ending, and for as long as it takes for one that only reads.
static bool lock_file(dt_sqlite *store, int kind) {
    for (int tries = 1; flock(store->lock_fd, kind | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK) {
            return DT_SQLITE_FAIL(store, "cannot lock %s: %s", store->path, strerror(errno));
        }
        if (lock_for_reading(store)) {
            flock(store->lock_fd, LOCK_UN);
        } else if (tries++ == LOCK_TRIES) {
            return DT_SQLITE_FAIL(store, "%s is in use by another process", store->path);
        }
        uv_sleep(LOCK_RETRY_MS);
    }
    return true;
}

// A file at rest is read under our own lock alone. SQLite then makes no file beside it, so the
// folder may be read-only.
static int open_at_rest(dt_sqlite *store) {
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *at = store->path; *at; at++) {
        sqlite3_str_appendf(uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    }
    sqlite3_str_appendall(uri, store->found_wal ? "?vfs=unix-none" : "?immutable=1");
    char *name = sqlite3_str_finish(uri);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    int code = name ? sqlite3_open_v2(name, &store->db, flags, NULL) : SQLITE_NOMEM;
    sqlite3_free(name);
    return code ? code
                : sqlite3_exec(store->db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
}

static bool connect_to_file(dt_sqlite *store, bool writes, bool is_at_rest) {
    static const char settings[] = "PRAGMA synchronous = FULL;"
                                   "PRAGMA page_size = 4096;"
                                   "PRAGMA secure_delete = OFF;"
                                   "PRAGMA cell_size_check = ON;"
                                   "PRAGMA trusted_schema = OFF;"
                                   "PRAGMA journal_size_limit = 8388608";
    int flags = (writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_NOMUTEX;
    int code = is_at_rest && !writes ? open_at_rest(store)
                                     : sqlite3_open_v2(store->path, &store->db, flags, NULL);
    if (code != SQLITE_OK ||
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, store->found_wal || !writes,
                          NULL) != SQLITE_OK ||
        sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS) != SQLITE_OK) {
        return dt_sqlite_failed(store, "open");
    }
    if (sqlite3_exec(store->db, settings, NULL, NULL, NULL) != SQLITE_OK) {
        dt_sqlite_read_failed(store);
        return false;
    }
    return true;
}

static bool ask(dt_sqlite *store, const char *query, int64_t *answer) {
    sqlite3_stmt *statement = NULL;
    bool ok = sqlite3_prepare_v2(store->db, query, -1, &statement, NULL) == SQLITE_OK &&
              sqlite3_step(statement) == SQLITE_ROW;
    if (ok) {
        *answer = sqlite3_column_int64(statement, 0);
    } else {
        dt_sqlite_read_failed(store);
    }
    sqlite3_finalize(statement);
    return ok;
}

// Made before the log is switched on, so that the file itself always says whose it is.
static bool create(dt_sqlite *store) {
    char script[128];
    snprintf(script, sizeof script,
             "BEGIN IMMEDIATE; PRAGMA application_id = %d; PRAGMA user_version = %d",
             DT_APPLICATION_ID, DT_STORE_FORMAT_VERSION);
    return dt_sqlite_execute(store, "create", script) && dt_sqlite_create_tables(store) &&
           dt_sqlite_execute(store, "create", "COMMIT");
}

static bool read_format(dt_sqlite *store, dt_sqlite_use use) {
    int64_t pages = 0;
    int64_t mark = 0;
    if (!ask(store, "PRAGMA page_count", &pages)) {
        return false;
    }
    if (pages == 0 && use != DT_SQLITE_SERVE) {
        return DT_SQLITE_FAIL(store, "%s is empty", store->path);
    }
    if ((pages == 0 && !create(store)) || !ask(store, "PRAGMA user_version", &store->format) ||
        !ask(store, "PRAGMA schema_version", &mark)) {
        return false;
    }
    store->log.mark = (uint32_t)mark;
    if (store->format < 1) {
        dt_sqlite_damaged(store, "it has no format version");
        return false;
    }
    return dt_sqlite_check_format(store, store->format);
}

static bool begin_for_trail(dt_store *store) {
    return dt_sqlite_begin((dt_sqlite *)store);
}

static dt_store_status finish_for_trail(dt_store *store, bool ok) {
    return dt_sqlite_finish((dt_sqlite *)store, ok);
}

static bool find_trail(dt_sqlite *store) {
    int64_t count = 0;
    bool ok = ask(store, "SELECT count(*) FROM sqlite_schema WHERE name LIKE 'audit%'", &count);
    dt_trail_init(&store->trail, &store->catalog.store, begin_for_trail, finish_for_trail);
    store->trail.db = count ? store->db : NULL;
    return ok;
}

static bool load(dt_sqlite *store) {
    return dt_sqlite_execute(store, "read", "BEGIN") && dt_sqlite_load(store) == DT_STORE_OK &&
           dt_sqlite_execute(store, "read", "COMMIT");
}

// A process that was killed may have left a whole commit that the disk does not have yet.
static bool sync_wal(dt_sqlite *store) {
    sqlite3_file *wal = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &wal);
    return !store->found_wal || !wal || !wal->pMethods ||
           wal->pMethods->xSync(wal, SQLITE_SYNC_NORMAL) == SQLITE_OK ||
           DT_SQLITE_FAIL(store, "cannot sync %s-wal", store->path);
}

static bool open_as(dt_sqlite *store, const char *path, dt_sqlite_use use) {
    bool writes = is_for_writing(use);
    if (!open_file(store, path, use) ||
        (use != DT_SQLITE_BACKUP && !lock_file(store, writes ? LOCK_EX : LOCK_SH))) {
        return false;
    }
    bool is_at_rest = use != DT_SQLITE_BACKUP || lock_for_reading(store);
    return dt_sqlite_inspect(store, is_at_rest, use == DT_SQLITE_ACCEPT) &&
           connect_to_file(store, writes, is_at_rest) && read_format(store, use) &&
           find_trail(store) && (use == DT_SQLITE_BACKUP || load(store)) &&
           (!writes || sync_wal(store));
}

static void free_locations(dt_catalog_entry *entry) {
    dt_sqlite_world *world = (dt_sqlite_world *)entry;
    dt_buffer_free(&world->locations);
    dt_buffer_free(&world->trimmed);
}

dt_sqlite *dt_sqlite_open(const char *path, dt_sqlite_use use,
                          char message[DT_STORE_MESSAGE_BYTES]) {
    dt_sqlite *store = calloc(1, sizeof *store);
    if (!store) {
        dt_store_explain(message, "out of memory");
        return NULL;
    }
    store->catalog.entry_bytes = sizeof(dt_sqlite_world);
    store->catalog.empty_entry = free_locations;
    store->lock_fd = -1;
    if (!open_as(store, path, use)) {
        dt_store_explain(message, "%s", store->catalog.store.message);
        dt_sqlite_close(store);
        return NULL;
    }
    return store;
}

void dt_sqlite_close(dt_sqlite *store) {
    for (int i = 0; i < DT_SQL_COUNT; i++) {
        sqlite3_finalize(store->statements[i]);
    }
    dt_trail_free(&store->trail);
    sqlite3_close(store->db);
    // Last, since closing any descriptor of a file drops the locks that SQLite holds on it.
    if (store->lock_fd >= 0) {
        close(store->lock_fd);
    }
    dt_heap_free(&store->trimmed_worlds);
    dt_catalog_free(&store->catalog);
    free(store);
}
