// Commits, and folding the write-ahead log into the file. A random mark in the file's header ties
// the two together: each log begins by repeating the file's mark, and each fold brings a new one.
// So a log is the file's own only if it holds the file's mark. The mark also says whether the file
// is open, and so whether there must be a log at all.
#include "store/sqlite.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

// Flushes wait for a fold, which takes as long as there are new pages. Small flushes write the same
// few pages again and again.
enum { FOLD_FRAMES = 1000, FOLD_BYTES = 512 * 1024, QUIET_MS = 2000 };

// Room is left below the open bit, since a VACUUM adds one to the mark.
static uint32_t new_mark(bool is_open) {
    uint32_t random = 0;
    sqlite3_randomness(sizeof random, &random);
    return random % (DT_MARK_OPEN / 2) + (is_open ? DT_MARK_OPEN : 0);
}

static bool put_mark(dt_sqlite *store, uint32_t mark) {
    char script[96];
    snprintf(script, sizeof script, "PRAGMA schema_version = %" PRId32 "; PRAGMA user_version = %d",
             (int32_t)mark, DT_STORE_FORMAT_VERSION);
    return dt_sqlite_execute(store, "write", script);
}

static bool begin_marked(dt_sqlite *store, uint32_t mark) {
    dt_sqlite_log *log = &store->log;
    log->next_mark = mark;
    return dt_sqlite_run(store, DT_SQL_BEGIN_WRITE, NULL, 0) &&
           ((log->has_mark && mark == log->mark) || put_mark(store, mark));
}

static bool commit(dt_sqlite *store, bool ok) {
    ok = ok && dt_sqlite_run(store, DT_SQL_COMMIT, NULL, 0);
    dt_sqlite_roll_back(store);
    if (ok) {
        store->log.mark = store->log.next_mark;
        store->log.has_mark = true;
    }
    return ok;
}

static bool mark_log(dt_sqlite *store) {
    return store->log.has_mark || commit(store, begin_marked(store, store->log.mark));
}

// The next commit may then start the log again from its top.
static bool copy_into_file(dt_sqlite *store, int mode) {
    int frames = 0;
    int copied = 0;
    store->log.has_mark = false;
    store->log.row_bytes = 0;
    bool ok = sqlite3_wal_checkpoint_v2(store->db, NULL, mode, &frames, &copied) == SQLITE_OK;
    store->log.is_folded = ok && copied == frames;
    return ok || dt_sqlite_failed(store, "write");
}

// A passive fold stops short of what a backup is reading, and a full one waits for the backup.
static bool fold(dt_sqlite *store, bool stays_open, int mode) {
    return mark_log(store) && commit(store, begin_marked(store, new_mark(stays_open))) &&
           copy_into_file(store, mode);
}

static int note_frames(void *context, sqlite3 *db, const char *name, int frames) {
    (void)db, (void)name;
    ((dt_sqlite_log *)context)->frames = frames;
    return SQLITE_OK;
}

static int note_wal_mode(void *context, int count, char **values, char **names) {
    (void)names;
    *(bool *)context = count == 1 && values[0] && strcmp(values[0], "wal") == 0;
    return 0;
}

// After a switch that failed, SQLite would take the next for done. And a backup may bear the open
// mark of its source, which counts only once the file uses a log.
static bool prepare_for_switch(dt_sqlite *store) {
    bool ok =
        dt_sqlite_execute(store, "write", "PRAGMA journal_mode = DELETE") &&
        (!(store->log.mark & DT_MARK_OPEN) || commit(store, begin_marked(store, new_mark(false))));
    store->log.has_mark = false;
    return ok;
}

static bool switch_log_on(dt_sqlite *store) {
    if (!store->uses_wal && !prepare_for_switch(store)) {
        return false;
    }
    bool is_wal = false;
    if (sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", note_wal_mode, &is_wal, NULL) !=
            SQLITE_OK ||
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) != SQLITE_OK) {
        return dt_sqlite_failed(store, "write");
    }
    // This takes the place of SQLite's own folding.
    sqlite3_wal_hook(store->db, note_frames, &store->log);
    store->uses_wal = is_wal;
    return is_wal ||
           DT_SQLITE_FAIL(store, "%s is on a file system that cannot hold a write-ahead log",
                          store->path);
}

static bool is_gone(dt_sqlite *store, const char *path) {
    return DT_SQLITE_FAIL(store, "%s was removed or replaced while in use", path);
}

// Asking for a file's times would make the kernel record a finer one at the next write.
static bool is_at(const char *path, const struct stat *known, struct statx *found) {
    return statx(AT_FDCWD, path, 0, STATX_INO | STATX_SIZE, found) == 0 &&
           makedev(found->stx_dev_major, found->stx_dev_minor) == known->st_dev &&
           found->stx_ino == known->st_ino;
}

// The system lets a process go on writing to a file that nobody will ever open again. A log that
// has only lost its name can still be folded, which saves what it holds.
static bool check_files(dt_sqlite *store, bool needs_log) {
    struct statx found;
    if (!is_at(store->path, &store->identity, &found)) {
        return is_gone(store, store->path);
    }
    if (!store->is_writing) {
        return true;
    }
    dt_sqlite_header header;
    if (!dt_sqlite_read_header(store, &header)) {
        return false;
    }
    if (!header.is_open) {
        return is_gone(store, store->path);
    }
    bool is_there = is_at(store->wal_path, &store->log.identity, &found);
    return (is_there ? found.stx_size > 0 : !needs_log) || is_gone(store, store->wal_path);
}

// Those that format 1 lacks. Making a table changes the schema cookie, so the mark is put again.
static bool add_tables(dt_sqlite *store) {
    if (store->trail.db && store->has_levels) {
        return true;
    }
    uint32_t mark = store->log.mark;
    bool ok =
        commit(store, begin_marked(store, mark) &&
                          (store->trail.db || dt_sqlite_execute(store, "write", dt_trail_schema)) &&
                          (store->has_levels ||
                           dt_sqlite_execute(store, "write", dt_sqlite_level_schema)) &&
                          put_mark(store, mark));
    if (ok) {
        store->trail.db = store->db;
        store->has_levels = true;
    }
    return ok;
}

// A log found at opening may have come through a failed sync, after which the kernel shows pages
// that it will never write. So it is copied into the file before anything is built on it.
static bool start_writing(dt_sqlite *store) {
    if (store->is_writing) {
        return true;
    }
    int mode = store->was_open ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_FULL;
    if (!check_files(store, false) || !switch_log_on(store) ||
        (store->found_wal && !copy_into_file(store, mode))) {
        return false;
    }
    store->found_wal = true;
    store->is_writing =
        mark_log(store) && add_tables(store) && fold(store, true, mode) && mark_log(store) &&
        (stat(store->wal_path, &store->log.identity) == 0 || is_gone(store, store->wal_path));
    // A backup may have kept the fold from marking the file as open.
    store->is_writing = store->is_writing && check_files(store, true);
    return store->is_writing;
}

// The new mark for a fold rides on a commit that is made anyway.
bool dt_sqlite_begin(dt_sqlite *store) {
    const dt_sqlite_log *log = &store->log;
    if (!start_writing(store) || !check_files(store, true)) {
        return false;
    }
    bool folds = log->has_mark && (log->frames >= FOLD_FRAMES || log->row_bytes >= FOLD_BYTES);
    return begin_marked(store, folds ? new_mark(true) : log->mark);
}

// A commit takes the place in the log of any that failed before it, which ends the doubt.
dt_store_status dt_sqlite_finish(dt_sqlite *store, bool ok) {
    uint32_t old_mark = store->log.mark;
    store->is_in_doubt = !commit(store, ok);
    if (store->is_in_doubt) {
        return DT_STORE_UNKNOWN;
    }
    store->log.is_folded = false;
    store->log.written_ms = dt_steady_ms();
    if (store->log.mark != old_mark) {
        copy_into_file(store, SQLITE_CHECKPOINT_PASSIVE);
    }
    return DT_STORE_OK;
}

dt_store_status dt_sqlite_finish_with_tally(dt_sqlite *store, bool ok, int64_t deleted_rows) {
    dt_tally tally = store->tally;
    tally.deleted_rows += deleted_rows;
    tally.revision = ++store->tally.revision;
    dt_store_status status = dt_sqlite_finish(store, ok && dt_sqlite_put_tally(store, tally));
    if (status == DT_STORE_OK) {
        store->tally = tally;
    }
    return status;
}

// After a failed sync the commit is hidden from this process, yet may be whole in the log, where a
// restart would find it. Nothing is reported until another commit has overwritten it.
dt_store_status dt_sqlite_settle(dt_store *base) {
    dt_sqlite *store = (dt_sqlite *)base;
    if (!store->is_in_doubt) {
        return DT_STORE_OK;
    }
    if (store->is_writing && check_files(store, false)) {
        // If this works, the log starts again from its top, and needs no more room on a full disk.
        copy_into_file(store, SQLITE_CHECKPOINT_PASSIVE);
    }
    return dt_sqlite_finish_with_tally(store, dt_sqlite_begin(store), 0);
}

// A fold that fails loses nothing, and is tried again. The log is begun anew at once, so that the
// next flush does not pay for that.
dt_store_status dt_sqlite_maintain(dt_store *base) {
    dt_sqlite *store = (dt_sqlite *)base;
    const dt_sqlite_log *log = &store->log;
    if (!start_writing(store) || dt_sqlite_settle(base) || dt_sqlite_sweep_levels(store)) {
        return DT_STORE_UNKNOWN;
    }
    if (!log->is_folded && dt_steady_ms() - log->written_ms >= QUIET_MS &&
        check_files(store, false) && fold(store, true, SQLITE_CHECKPOINT_PASSIVE)) {
        mark_log(store);
    }
    return check_files(store, true) ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

// The last tally lets the next opening miss even the very last row. The header is the first page
// that a fold writes, so the mark that says closed goes in alone, after all else is on the disk.
static bool fold_for_good(dt_sqlite *store) {
    if (store->is_in_doubt) {
        copy_into_file(store, SQLITE_CHECKPOINT_PASSIVE);
    }
    return dt_sqlite_finish_with_tally(store, begin_marked(store, store->log.mark), 0) ==
               DT_STORE_OK &&
           fold(store, true, SQLITE_CHECKPOINT_FULL) &&
           fold(store, false, SQLITE_CHECKPOINT_FULL) &&
           sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL) == SQLITE_OK;
}

dt_store_status dt_sqlite_seal(dt_store *base) {
    dt_sqlite *store = (dt_sqlite *)base;
    bool is_in_location = check_files(store, false);
    bool ok = is_in_location && start_writing(store) && fold_for_good(store);
    store->is_writing = false;
    if (is_in_location && !ok) {
        char cause[DT_STORE_MESSAGE_BYTES];
        memcpy(cause, base->message, sizeof cause);
        dt_store_explain(base->message,
                         "%s; the latest commits stay in %s, so keep it with the file", cause,
                         store->wal_path);
    }
    return ok ? DT_STORE_OK : DT_STORE_UNKNOWN;
}
