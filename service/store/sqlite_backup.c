// A backup gets its name only once it is whole, checked and on the disk.
#include "store/sqlite.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool cannot_write(const char *path, char *message) {
    return dt_store_explain(message, "cannot write %s: %s", path, strerror(errno));
}

static bool copy(dt_sqlite *source, const char *path, char *message) {
    sqlite3_stmt *statement = NULL;
    bool ok = sqlite3_prepare_v2(source->db, "VACUUM INTO ?", -1, &statement, NULL) == SQLITE_OK &&
              sqlite3_bind_text(statement, 1, path, -1, SQLITE_STATIC) == SQLITE_OK &&
              sqlite3_step(statement) == SQLITE_DONE;
    if (!ok) {
        dt_sqlite_failed(source, "copy");
        dt_store_explain(message, "%s", source->catalog.store.message);
    }
    sqlite3_finalize(statement);
    return ok;
}

static bool check(const dt_sqlite *source, const char *path, char *message) {
    char cause[DT_STORE_MESSAGE_BYTES];
    dt_sqlite *store = dt_sqlite_open(path, DT_SQLITE_READ, cause);
    bool ok = store && (!dt_audit_walk(&store->catalog.store, NULL, NULL) ||
                        dt_store_explain(cause, "%s", store->catalog.store.message));
    if (store) {
        dt_sqlite_close(store);
    }
    return ok ||
           dt_store_explain(message, "the copy of %s fails its check: %s", source->path, cause);
}

static bool sync_folder_of(char *path) {
    int fd = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0) {
        close(fd);
    }
    return ok;
}

// Not every file system can refuse to replace; there, the earlier look at the name has to do.
static bool give_name(const char *partial, const char *target) {
    return renameat2(AT_FDCWD, partial, AT_FDCWD, target, RENAME_NOREPLACE) == 0 ||
           ((errno == EINVAL || errno == ENOSYS) && rename(partial, target) == 0);
}

static bool write_backup(dt_sqlite *source, const char *target, char *message) {
    char partial[PATH_MAX];
    // "./" keeps SQLite from reading the name as a URI.
    int size = snprintf(partial, sizeof partial, "%s%s.partial-XXXXXX",
                        target[0] == '/' ? "" : "./", target);
    errno = ENAMETOOLONG;
    int fd = size < (int)sizeof partial ? mkostemp(partial, O_CLOEXEC) : -1;
    if (fd < 0) {
        return cannot_write(target, message);
    }
    bool ok = copy(source, partial, message) && check(source, partial, message) &&
              ((fsync(fd) == 0 && give_name(partial, target)) || cannot_write(target, message));
    close(fd);
    if (!ok) {
        unlink(partial);
    } else if (!sync_folder_of(partial)) {
        ok = cannot_write(target, message);
        unlink(target);
    }
    return ok;
}

bool dt_sqlite_backup(const char *source, const char *target,
                      char message[DT_STORE_MESSAGE_BYTES]) {
    if (access(target, F_OK) == 0) {
        return dt_store_explain(message, "%s exists already, and a backup replaces nothing",
                                target);
    }
    if (!dt_is_path(target)) {
        return dt_store_explain(message, "a backup is written to a file; give its path");
    }
    dt_sqlite *store = dt_sqlite_open(source, DT_SQLITE_BACKUP, message);
    if (!store) {
        return false;
    }
    bool ok = write_backup(store, target, message);
    dt_sqlite_close(store);
    return ok;
}
