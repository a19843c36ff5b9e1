// Opens a store's file. SQLite repairs what it opens, so the file is looked at first, and one that
// is not ours, or not whole, is left exactly as it was found.
#include "store/sqlite.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// Each script leads from one version of the layout to the next, starting from version 1.
static const char *const upgrades[] = {NULL};
_Static_assert(DT_COUNT(upgrades) == DT_STORE_FORMAT_VERSION, "a new version needs its upgrade");

#define APPLICATION_TEXT "Dtnt"
#define APPLICATION_ID "0x44746e74"

enum { BUSY_TIMEOUT_MS = 5000, LOCK_TRIES = 50, LOCK_RETRY_NS = 10 * 1000 * 1000 };
enum { SIDE_PATH_BYTES = PATH_MAX + sizeof "-journal" };
// Offsets from SQLite's "Database File Format", section 1.3.
enum { HEADER_PAGE_SIZE = 16, HEADER_JOURNAL = 18, HEADER_APPLICATION = 68, HEADER_BYTES = 100 };
enum { JOURNAL_IS_WAL = 2 };

static bool has_side_file(const char *path, const char *suffix, char side_path[SIDE_PATH_BYTES]) {
    struct stat status;
    snprintf(side_path, SIDE_PATH_BYTES, "%s%s", path, suffix);
    return stat(side_path, &status) == 0 && status.st_size > 0;
}

static bool refuse_stray_wal(dt_sqlite *store, const char *path) {
    return dt_store_explain(store->catalog.store.message,
                            "%s-wal was left by another store: put that store back, or delete it",
                            path);
}

static bool open_file(dt_sqlite *store, const char *path, dt_sqlite_use use) {
    char *message = store->catalog.store.message;
    char wal_path[SIDE_PATH_BYTES];
    bool may_create = use == DT_SQLITE_SERVE;
    if (may_create && access(path, F_OK) != 0 && has_side_file(path, "-wal", wal_path)) {
        return refuse_stray_wal(store, path);
    }
    int access_flags = may_create ? O_RDWR | O_CREAT : O_RDONLY;
    store->lock_fd = open(path, access_flags | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
    struct stat status;
    // An absolute path also keeps SQLite from reading the name as a URI or as ":memory:".
    if (store->lock_fd < 0 || fstat(store->lock_fd, &status) != 0 || !realpath(path, store->path)) {
        return dt_store_explain(message, "cannot open %s: %s", path, strerror(errno));
    }
    return S_ISREG(status.st_mode) || dt_store_explain(message, "%s is not a regular file", path);
}

// This lock is apart from SQLite's own, which stay as usual so that a backup can read. It waits a
// little, for a process that is just ending or a backup that is just starting.
static bool lock_file(dt_sqlite *store) {
    for (int tries = 1; flock(store->lock_fd, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK) {
            return dt_store_explain(store->catalog.store.message, "cannot lock %s: %s", store->path,
                                    strerror(errno));
        }
        if (tries == LOCK_TRIES) {
            return dt_store_explain(store->catalog.store.message, "%s is in use by another process",
                                    store->path);
        }
        nanosleep(&(struct timespec){.tv_nsec = LOCK_RETRY_NS}, NULL);
    }
    return true;
}

// A log that is being written cannot be judged, and its writer has judged it already.
static bool inspect_file(dt_sqlite *store, bool is_at_rest) {
    static const unsigned char blank[HEADER_BYTES];
    static const char magic[] = "SQLite format 3";
    char *message = store->catalog.store.message;
    unsigned char header[HEADER_BYTES] = {0};
    ssize_t size = pread(store->lock_fd, header, sizeof header, 0);
    if (size < 0) {
        return dt_store_explain(message, "cannot read %s: %s", store->path, strerror(errno));
    }
    char side_path[SIDE_PATH_BYTES];
    // A crash while the file was being made leaves a journal, by which SQLite empties it again.
    bool is_unmade = size == 0 || (memcmp(header, blank, sizeof blank) == 0 &&
                                   has_side_file(store->path, "-journal", side_path));
    if (!is_unmade && (memcmp(header, magic, sizeof magic) != 0 ||
                       memcmp(header + HEADER_APPLICATION, APPLICATION_TEXT, 4) != 0)) {
        return dt_store_explain(message, "%s is not a Detent store, or its header is damaged",
                                store->path);
    }
    store->found_wal = has_side_file(store->path, "-wal", side_path);
    if (!store->found_wal || !is_at_rest) {
        return true;
    }
    if (header[HEADER_JOURNAL] != JOURNAL_IS_WAL) {
        return refuse_stray_wal(store, store->path);
    }
    size_t page_bytes = (size_t)header[HEADER_PAGE_SIZE] << 8; // 65,536 is written as 1.
    return dt_sqlite_check_wal(store, side_path, page_bytes ? page_bytes : 65536) == DT_STORE_OK;
}

static bool lock_and_inspect(dt_sqlite *store, dt_sqlite_use use) {
    if (use == DT_SQLITE_SERVE) {
        return lock_file(store) && inspect_file(store, true);
    }
    bool ok = inspect_file(store, flock(store->lock_fd, LOCK_SH | LOCK_NB) == 0);
    flock(store->lock_fd, LOCK_UN);
    return ok;
}

static bool connect_to_file(dt_sqlite *store) {
    static const char settings[] = "PRAGMA synchronous = FULL;"
                                   "PRAGMA page_size = 4096;"
                                   "PRAGMA secure_delete = OFF;"
                                   "PRAGMA cell_size_check = ON;"
                                   "PRAGMA trusted_schema = OFF;"
                                   "PRAGMA wal_autocheckpoint = 1000;"
                                   "PRAGMA journal_size_limit = 8388608";
    if (sqlite3_open_v2(store->path, &store->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK ||
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, store->found_wal, NULL) !=
            SQLITE_OK ||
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

static bool execute(dt_sqlite *store, const char *action, const char *script) {
    return sqlite3_exec(store->db, script, NULL, NULL, NULL) == SQLITE_OK ||
           dt_sqlite_failed(store, action);
}

static bool set_version(dt_sqlite *store, int64_t version) {
    char script[64];
    snprintf(script, sizeof script, "PRAGMA user_version = %" PRId64, version);
    return execute(store, "write", script);
}

bool dt_sqlite_migrate(dt_sqlite *store, const char *const *steps, int64_t version) {
    for (int64_t next = 2; *steps; steps++, next++) {
        if (next > version && !(execute(store, "upgrade", *steps) && set_version(store, next))) {
            return false;
        }
    }
    return true;
}

// Made before the log is switched on, so that the file itself always says whose it is.
static bool create(dt_sqlite *store) {
    return execute(store, "create", "BEGIN IMMEDIATE; PRAGMA application_id = " APPLICATION_ID) &&
           set_version(store, DT_STORE_FORMAT_VERSION) && dt_sqlite_create_tables(store) &&
           execute(store, "create", "COMMIT");
}

static bool read_version(dt_sqlite *store, dt_sqlite_use use, int64_t *version) {
    char *message = store->catalog.store.message;
    int64_t pages = 0;
    if (!ask(store, "PRAGMA page_count", &pages)) {
        return false;
    }
    if (pages == 0 && use != DT_SQLITE_SERVE) {
        return dt_store_explain(message, "%s is empty", store->path);
    }
    if ((pages == 0 && !create(store)) || !ask(store, "PRAGMA user_version", version)) {
        return false;
    }
    if (*version > DT_STORE_FORMAT_VERSION) {
        return dt_store_explain(message,
                                "%s was written by a newer Detent: its format is %" PRId64
                                ", and this one's is %d",
                                store->path, *version, DT_STORE_FORMAT_VERSION);
    }
    if (*version < 1) {
        dt_sqlite_damaged(store, "it has no format version");
    }
    return *version >= 1;
}

// One transaction, so that an upgrade is kept only if its result passes every check.
static bool upgrade_and_load(dt_sqlite *store, int64_t version, dt_sqlite_use use) {
    return execute(store, "read", "BEGIN") && dt_sqlite_migrate(store, upgrades, version) &&
           dt_sqlite_load(store) == DT_STORE_OK &&
           execute(store, "upgrade", use == DT_SQLITE_SERVE ? "COMMIT" : "ROLLBACK");
}

// A process that was killed may have left a whole commit that the disk does not have yet.
static bool sync_wal(dt_sqlite *store) {
    sqlite3_file *wal = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &wal);
    return !store->found_wal || !wal || !wal->pMethods ||
           wal->pMethods->xSync(wal, SQLITE_SYNC_NORMAL) == SQLITE_OK ||
           dt_store_explain(store->catalog.store.message, "cannot sync %s-wal", store->path);
}

static bool open_as(dt_sqlite *store, const char *path, dt_sqlite_use use) {
    int64_t version = 0;
    return open_file(store, path, use) && lock_and_inspect(store, use) && connect_to_file(store) &&
           read_version(store, use, &version) &&
           (use == DT_SQLITE_COPY || (upgrade_and_load(store, version, use) && sync_wal(store)));
}

static void free_places(dt_catalog_entry *entry) {
    dt_sqlite_world *world = (dt_sqlite_world *)entry;
    dt_buffer_free(&world->places);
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
    store->catalog.empty_entry = free_places;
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
    sqlite3_close(store->db);
    // Last, since closing any descriptor of a file drops the locks that SQLite holds on it.
    if (store->lock_fd >= 0) {
        close(store->lock_fd);
    }
    dt_heap_free(&store->trimmed_worlds);
    dt_catalog_free(&store->catalog);
    free(store);
}
