// The inside of the SQLite store. docs/storage.md has the layout and the reasons for it.
#ifndef DT_STORE_SQLITE_H
#define DT_STORE_SQLITE_H

#include "store/backends.h"
#include "store/catalog.h"

#include <limits.h>
#include <sqlite3.h>

enum { DT_SQLITE_SWEEP_ROWS = 2048 };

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
typedef struct dt_place {
    int64_t position;
    int64_t index;
    int64_t last_seq;
    int64_t bytes;
} dt_place;

typedef struct dt_sqlite_world {
    dt_catalog_entry entry;
    dt_buffer places;
    dt_buffer trimmed; // The places of rows that wait to be deleted,
    size_t swept_size; // less this much from the front.
    dt_deadline first_trimmed;
    bool is_in_flush;
} dt_sqlite_world;

typedef struct dt_sqlite {
    dt_catalog catalog;
    char path[PATH_MAX];
    int lock_fd;
    sqlite3 *db;
    sqlite3_stmt *statements[DT_SQL_COUNT];
    bool found_wal;   // It had content when the file was opened.
    bool is_writing;  // Until then, not a byte changes.
    bool is_in_doubt; // A write failed, and a crash could still bring it to life.
    dt_tally tally;
    int64_t live_bytes;
    int64_t trimmed_bytes;
    dt_heap trimmed_worlds; // By the position of their first trimmed row.
    bool is_sweeping;
    size_t sweep_count;
    int64_t sweep[DT_SQLITE_SWEEP_ROWS]; // The positions that the next sweep deletes.
} dt_sqlite;

// Unless it says otherwise, whatever fails here has set the store's message.

// sqlite_file.c: opening, and what may be opened.

typedef enum dt_sqlite_use {
    DT_SQLITE_SERVE, // Locks the file, makes or upgrades it if need be, and checks every row.
    DT_SQLITE_CHECK, // Only checks every row.
    DT_SQLITE_COPY,  // Only checks whose file it is, and its version.
} dt_sqlite_use;

// NULL, with `message`, on failure.
dt_sqlite *dt_sqlite_open(const char *path, dt_sqlite_use use,
                          char message[DT_STORE_MESSAGE_BYTES]);
void dt_sqlite_close(dt_sqlite *store);
// Runs the scripts that lead from `version` to the last; steps[0] leads from version 1 to 2, and
// NULL ends the list. The caller holds the transaction.
bool dt_sqlite_migrate(dt_sqlite *store, const char *const *steps, int64_t version);

// sqlite_wal.c

// Whether the write-ahead log has lost a commit that was once durable. SQLite would take that for
// the torn end of a crash, and go on without it and all that followed.
dt_store_status dt_sqlite_check_wal(dt_sqlite *store, const char *wal_path, size_t page_bytes);

// sqlite_tables.c: the rows and their checksums.

// Reports SQLite's last error. False, so that it can end a chain of steps.
bool dt_sqlite_failed(dt_sqlite *store, const char *action);
// The same, as DAMAGED or UNKNOWN.
dt_store_status dt_sqlite_read_failed(dt_sqlite *store);
__attribute__((format(printf, 2, 3))) dt_store_status dt_sqlite_damaged(dt_sqlite *store,
                                                                        const char *format, ...);
dt_store_status dt_sqlite_out_of_memory(dt_sqlite *store);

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

// sqlite_index.c: what is kept in memory about the rows.

int64_t dt_sqlite_wall_ms(void);
// Reads and checks the whole file, and fills the catalog. The caller holds the transaction.
dt_store_status dt_sqlite_load(dt_sqlite *store);
bool dt_sqlite_next_place(dt_bytes *rest, dt_place *place);
// After this, noting the world's next row cannot fail.
bool dt_sqlite_reserve_place(dt_sqlite *store, dt_sqlite_world *world);
void dt_sqlite_note_row(dt_sqlite *store, dt_sqlite_world *world, const dt_log_row *row,
                        int64_t steady_ms);
bool dt_sqlite_mark_trimmed(dt_sqlite *store, dt_sqlite_world *world, int64_t horizon_seq);
// Fills `sweep`, if it is empty and enough is waiting.
void dt_sqlite_plan_sweep(dt_sqlite *store);
dt_bytes dt_sqlite_unswept(const dt_sqlite_world *world);
void dt_sqlite_forget_world(dt_sqlite *store, dt_sqlite_world *world);

#endif
