// SQLite repairs what it opens, and takes any log that it finds. So the files are looked at first,
// and a pair that is not ours, or not whole, is left exactly as it was found.
#include "store/sqlite.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

// Offsets from SQLite's "Database File Format", section 1.3.
enum { HEADER_PAGE_SIZE = 16, HEADER_JOURNAL = 18, HEADER_FORMAT = 60, HEADER_APPLICATION = 68 };
enum { HEADER_BYTES = 100, JOURNAL_IS_WAL = 2, FIRST_MARKED_FORMAT = 2 };

bool dt_sqlite_read_header(dt_sqlite *store, dt_sqlite_header *header) {
    static const unsigned char blank[HEADER_BYTES];
    static const char magic[] = "SQLite format 3";
    unsigned char bytes[HEADER_BYTES] = {0};
    ssize_t size = pread(store->lock_fd, bytes, sizeof bytes, 0);
    size_t page_bytes = (size_t)bytes[HEADER_PAGE_SIZE] << 8; // 65,536 is written as 1.
    *header = (dt_sqlite_header){
        .is_empty = size == 0,
        .is_blank = memcmp(bytes, blank, sizeof blank) == 0,
        .is_ours = memcmp(bytes, magic, sizeof magic) == 0 &&
                   dt_sqlite_word(bytes + HEADER_APPLICATION) == DT_APPLICATION_ID,
        .uses_wal = bytes[HEADER_JOURNAL] == JOURNAL_IS_WAL,
        .format = dt_sqlite_word(bytes + HEADER_FORMAT),
        .mark = dt_sqlite_word(bytes + DT_MARK_OFFSET),
        .page_bytes = page_bytes ? page_bytes : 65536,
    };
    header->is_open = header->uses_wal && header->mark & DT_MARK_OPEN;
    return size >= 0 || DT_SQLITE_FAIL(store, "cannot read %s: %s", store->path, strerror(errno));
}

static bool has_side_file(const char *path, const char *suffix) {
    struct stat status;
    char side_path[PATH_MAX + sizeof "-journal"];
    snprintf(side_path, sizeof side_path, "%s%s", path, suffix);
    return stat(side_path, &status) == 0 && status.st_size > 0;
}

static bool refuse_stray_wal(dt_sqlite *store, const char *path) {
    return DT_SQLITE_FAIL(store,
                          "%s-wal was left by another store, or by this one at another time: put "
                          "back the file that it belongs to, or move the log away",
                          path);
}

// The command is fit to be pasted into a shell.
static bool refuse_missing_wal(dt_sqlite *store) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    dt_buffer word = {0};
    for (const char *at = store->path; *at; at++) {
        if (!strchr(plain, *at) && (unsigned char)*at < 0x80) {
            dt_buffer_add_char(&word, '\\');
        }
        dt_buffer_add_char(&word, *at);
    }
    DT_SQLITE_FAIL(store,
                   "%s is missing or empty, and the store was left open, so its latest commits "
                   "may be in that log. Put the log back, or restore a backup, or accept their "
                   "loss with: detent accept-loss --store %.*s",
                   store->wal_path, DT_PRINT(dt_buffer_bytes(&word)));
    dt_buffer_free(&word);
    return false;
}

bool dt_sqlite_check_vacant(dt_sqlite *store, const char *path) {
    return access(path, F_OK) == 0 || !has_side_file(path, "-wal") || refuse_stray_wal(store, path);
}

// A log with no mark at all is of format 1, or was begun after a fold by some other program.
// Neither can belong to a file that is marked as closed.
static bool is_own_log(const dt_sqlite_header *file, const dt_wal_survey *log) {
    bool is_closed = file->format >= FIRST_MARKED_FORMAT && !file->is_open;
    return log->has_files_mark || !(log->has_any_mark || (log->has_frames && is_closed));
}

static bool inspect_wal(dt_sqlite *store, const dt_sqlite_header *header) {
    dt_wal_survey survey;
    if (!dt_sqlite_survey_wal(store, header, &survey)) {
        return false;
    }
    if (survey.has_lost_commit) {
        dt_sqlite_damaged(store, "its write-ahead log has lost a commit");
        return false;
    }
    store->found_wal = !survey.is_stub;
    return is_own_log(header, &survey) || refuse_stray_wal(store, store->path);
}

bool dt_sqlite_inspect(dt_sqlite *store, bool is_at_rest, bool accepts_loss) {
    dt_sqlite_header header;
    if (!dt_sqlite_read_header(store, &header)) {
        return false;
    }
    // A crash while the file was being made leaves a journal, by which SQLite empties it again.
    bool is_unmade = header.is_empty || (header.is_blank && has_side_file(store->path, "-journal"));
    if (!is_unmade && !header.is_ours) {
        return DT_SQLITE_FAIL(store, "%s is not a Detent store, or its header is damaged",
                              store->path);
    }
    if (!dt_sqlite_check_format(store, header.format)) {
        return false;
    }
    store->uses_wal = header.uses_wal;
    store->was_open = header.is_open;
    store->found_wal = has_side_file(store->path, "-wal");
    if (store->found_wal && !header.uses_wal) {
        return refuse_stray_wal(store, store->path);
    }
    // A log that is being written cannot be judged, and its writer has judged it already.
    if (store->found_wal && is_at_rest && !inspect_wal(store, &header)) {
        return false;
    }
    return store->found_wal || !header.is_open || accepts_loss || refuse_missing_wal(store);
}

bool dt_sqlite_check_format(dt_sqlite *store, int64_t format) {
    return format <= DT_STORE_FORMAT_VERSION ||
           DT_SQLITE_FAIL(store,
                          "%s was written by a newer Detent: its format is %lld, and this one's "
                          "is %d",
                          store->path, (long long)format, DT_STORE_FORMAT_VERSION);
}
