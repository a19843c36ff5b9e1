// The inside of the SQLite store. docs/storage.md has the layout and the reasons for it.
#ifndef DT_STORE_SQLITE_H
#define DT_STORE_SQLITE_H

#include "store/backends.h"
#include "store/catalog.h"
#include "store/sqlite_trail.h"

#include <limits.h>
#include <sqlite3.h>
#include <sys/stat.h>

enum { DT_SQLITE_SWEEP_ROWS = 2048, DT_APPLICATION_ID = 0x44746e74 };
// The mark is kept as SQLite's schema cookie: the one number in the header that is free to change.
enum { DT_MARK_OFFSET = 40, DT_MARK_OPEN = 1 << 30 };

typedef enum dt_statement {
    DT_SQL_BEGIN_READ,
    DT_SQL_BEGIN_WRITE,
    DT_SQL_COMMIT,
    DT_SQL_ROLLBACK,
    DT_SQL_PUT_ROW,
    DT_SQL_GET_ROW,
    DT_SQL_ALL_ROWS,
    DT_SQL_DELETE_ROW,
    DT_SQL_PUT_WORLD,
    DT_SQL_ALL_WORLDS,
    DT_SQL_DELETE_WORLD,
    DT_SQL_PUT_TALLY,
    DT_SQL_GET_TALLY,
    DT_SQL_COUNT
} dt_statement;

// Positions are consecutive, so the rows present and the rows deleted add up to the last position.
typedef struct dt_tally {
    int64_t last_position;
    int64_t deleted_rows;
    int64_t revision; // Makes each write of the tally a real change.
} dt_tally;

typedef struct dt_log_row {
    int64_t position;
    int64_t world;
    int64_t written_ms;
    dt_row row;
} dt_log_row;

// Where a row is. A world keeps these as varints, in place of an index in the file.
typedef struct dt_row_location {
    int64_t position;
    int64_t index;
    int64_t last_seq;
    int64_t bytes;
} dt_row_location;

typedef struct dt_sqlite_world {
    dt_catalog_entry entry;
    dt_buffer locations;
    dt_buffer trimmed; // The locations of rows that wait to be deleted,
    size_t swept_size; // less this much from the front.
    dt_deadline first_trimmed;
    bool is_in_flush;
} dt_sqlite_world;

// The write-ahead log, as its writer knows it.
typedef struct dt_sqlite_log {
    struct stat identity;
    uint32_t mark, next_mark; // Of the last commit, and of the one under way.
    bool has_mark;            // Not after a fold, since the log may start again.
    bool is_folded;           // The file alone holds every row.
    int frames;
    size_t row_bytes; // Since the last fold.
    int64_t written_ms;
} dt_sqlite_log;

// The start of the file itself, whatever its log says.
typedef struct dt_sqlite_header {
    bool is_empty, is_blank, is_ours, uses_wal, is_open;
    uint32_t format, mark;
    size_t page_bytes;
} dt_sqlite_header;

typedef struct dt_sqlite {
    dt_catalog catalog;
    char path[PATH_MAX];
    char wal_path[PATH_MAX + sizeof "-wal"];
    struct stat identity;
    int64_t format; // As it was found.
    int lock_fd;
    sqlite3 *db;
    sqlite3_stmt *statements[DT_SQL_COUNT];
    dt_sqlite_log log;
    dt_trail trail;
    bool uses_wal;    // A new file and a backup do not, until they are written.
    bool was_open;    // The file was found marked as open,
    bool found_wal;   // and with a log that has content.
    bool is_writing;  // Until then, not a byte changes.
    bool is_in_doubt; // A write failed, and a crash could still bring it to life.
    bool has_levels;  // Their tables, that is.
    dt_tally tally;
    int64_t live_bytes;
    int64_t trimmed_bytes;
    dt_heap trimmed_worlds; // By the position of their first trimmed row.
    bool is_sweeping;
    size_t sweep_count;
    int64_t sweep[DT_SQLITE_SWEEP_ROWS]; // The positions that the next sweep deletes.
} dt_sqlite;

// Unless it says otherwise, whatever fails here has set the store's message, as this does.
#define DT_SQLITE_FAIL(sqlite, ...) dt_store_explain((sqlite)->catalog.store.message, __VA_ARGS__)

// sqlite_file.c: opening, and what may be opened.

typedef enum dt_sqlite_use {
    DT_SQLITE_SERVE,  // Locks the file, makes it if need be, and checks every row.
    DT_SQLITE_ACCEPT, // The same for a file that exists, and may have lost its log.
    DT_SQLITE_READ,   // Checks every row of a file that no service has, and writes nothing.
    DT_SQLITE_BACKUP, // Checks no row, and takes a file that is being served too.
} dt_sqlite_use;

// NULL, with `message`, on failure.
dt_sqlite *dt_sqlite_open(const char *path, dt_sqlite_use use,
                          char message[DT_STORE_MESSAGE_BYTES]);
void dt_sqlite_close(dt_sqlite *store);

// sqlite_inspect.c: what is looked at before SQLite sees the file.

bool dt_sqlite_read_header(dt_sqlite *store, dt_sqlite_header *header);
bool dt_sqlite_check_format(dt_sqlite *store, int64_t format);
// Whether a file at `path` may be made.
bool dt_sqlite_check_vacant(dt_sqlite *store, const char *path);
// Whether the file is ours, and has the log that it needs and no other.
bool dt_sqlite_inspect(dt_sqlite *store, bool is_at_rest, bool accepts_loss);

// sqlite_wal.c

typedef struct dt_wal_survey {
    // SQLite would take the loss of a durable commit for the torn end of a crash, and go on without
    // it and all that followed.
    bool has_lost_commit;
    bool is_stub; // It is too short for one frame.
    // Among the frames that SQLite would use:
    bool has_frames, has_any_mark, has_files_mark;
} dt_wal_survey;

uint32_t dt_sqlite_word(const unsigned char *at);
bool dt_sqlite_survey_wal(dt_sqlite *store, const dt_sqlite_header *file, dt_wal_survey *survey);

// sqlite_commit.c

bool dt_sqlite_begin(dt_sqlite *store);
// Commits if `ok`, and otherwise rolls back.
dt_store_status dt_sqlite_finish(dt_sqlite *store, bool ok);
dt_store_status dt_sqlite_finish_with_tally(dt_sqlite *store, bool ok, int64_t deleted_rows);
// Ends the doubt that a failed write leaves.
dt_store_status dt_sqlite_settle(dt_store *base);
// The store's methods of the same names.
dt_store_status dt_sqlite_maintain(dt_store *base);
dt_store_status dt_sqlite_seal(dt_store *base);

// sqlite_tables.c: the rows and their checksums.

// Reports SQLite's last error. False, so that it can end a chain of steps.
bool dt_sqlite_failed(dt_sqlite *store, const char *action);
// The same, as DAMAGED or UNKNOWN.
dt_store_status dt_sqlite_read_failed(dt_sqlite *store);
__attribute__((format(printf, 2, 3))) dt_store_status dt_sqlite_damaged(dt_sqlite *store,
                                                                        const char *format, ...);
dt_store_status dt_sqlite_out_of_memory(dt_sqlite *store);

bool dt_sqlite_execute(dt_sqlite *store, const char *action, const char *script);
bool dt_sqlite_create_tables(dt_sqlite *store);
dt_store_status dt_sqlite_prepare(dt_sqlite *store);
// Binds the integers, runs the statement to its end and resets it.
bool dt_sqlite_run(dt_sqlite *store, dt_statement statement, const int64_t *values, int count);
// Leaves any transaction. It keeps the message.
void dt_sqlite_roll_back(dt_sqlite *store);

bool dt_sqlite_put_row(dt_sqlite *store, const dt_log_row *row);
bool dt_sqlite_put_world(dt_sqlite *store, const dt_catalog_entry *entry, int64_t checkpoint);
bool dt_sqlite_put_tally(dt_sqlite *store, dt_tally tally);
// These read the row on which the statement stands.
dt_store_status dt_sqlite_take_row(dt_sqlite *store, sqlite3_stmt *statement, dt_log_row *row);
dt_store_status dt_sqlite_take_world(dt_sqlite *store, sqlite3_stmt *statement);
dt_store_status dt_sqlite_get_tally(dt_sqlite *store, dt_tally *tally);

// sqlite_levels.c

extern const char dt_sqlite_level_schema[];
extern const dt_level_methods dt_sqlite_levels;
// After the worlds, in the same transaction.
dt_store_status dt_sqlite_load_levels(dt_sqlite *store);
// In a transaction: what dt_shelf_use will do once that has been committed.
bool dt_sqlite_put_use(dt_sqlite *store, const dt_catalog_entry *world, int64_t revision_key);
// Deletes a bounded amount of the revisions that nothing needs.
dt_store_status dt_sqlite_sweep_levels(dt_sqlite *store);

// sqlite_index.c: what is kept in memory about the rows.

// Reads and checks the whole file, and fills the catalog. The caller holds the transaction.
dt_store_status dt_sqlite_load(dt_sqlite *store);
bool dt_sqlite_next_location(dt_bytes *rest, dt_row_location *location);
// After this, noting the world's next row cannot fail.
bool dt_sqlite_reserve_location(dt_sqlite *store, dt_sqlite_world *world);
void dt_sqlite_note_row(dt_sqlite *store, dt_sqlite_world *world, const dt_log_row *row,
                        int64_t steady_ms);
bool dt_sqlite_mark_trimmed(dt_sqlite *store, dt_sqlite_world *world, int64_t horizon_seq);
// Fills `sweep`, if it is empty and enough is waiting.
void dt_sqlite_plan_sweep(dt_sqlite *store);
dt_bytes dt_sqlite_unswept(const dt_sqlite_world *world);
void dt_sqlite_forget_world(dt_sqlite *store, dt_sqlite_world *world);

#endif
