// Levels in the file. Their statements are seldom run, and so are prepared each time.
#include "store/sqlite.h"

#include <inttypes.h>
#include <stdlib.h>

// A put deletes more than it adds, so that the file levels off however fast they come.
enum { PIECES_SWEPT_PER_PUT = 2, PIECES_SWEPT_AT_REST = 32, INTEGERS_MAX = 5 };

const char dt_sqlite_level_schema[] =
    "CREATE TABLE levels(last_number INTEGER NOT NULL, latest INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, id BLOB NOT NULL PRIMARY KEY);"
    "CREATE TABLE revisions(revision INTEGER PRIMARY KEY, number INTEGER NOT NULL,"
    " bytes INTEGER NOT NULL, digest_high INTEGER NOT NULL, digest_low INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, level BLOB NOT NULL);"
    "CREATE TABLE revision_pieces(revision INTEGER NOT NULL, start INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY(revision, start));"
    "CREATE TABLE level_worlds(world INTEGER PRIMARY KEY, revision INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL)";

// As in the other tables: some integers, their checksum, and perhaps some bytes.
typedef struct row {
    int count;
    int64_t integers[INTEGERS_MAX];
    dt_bytes bytes;
} row;

// Binds the row's integers, and its checksum and bytes if the statement takes more.
static bool bind_row(sqlite3_stmt *statement, const row *values) {
    int wanted = sqlite3_bind_parameter_count(statement);
    int count = values->count;
    int64_t checksum = 0;
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = sqlite3_bind_int64(statement, i + 1, values->integers[i]) == SQLITE_OK;
    }
    return ok &&
           (wanted <= count ||
            (dt_store_checksum(values->integers, (size_t)count, values->bytes, &checksum) &&
             sqlite3_bind_int64(statement, count + 1, checksum) == SQLITE_OK)) &&
           (wanted <= count + 1 ||
            sqlite3_bind_blob64(statement, count + 2, values->bytes.data, values->bytes.size,
                                SQLITE_STATIC) == SQLITE_OK);
}

static bool run(dt_sqlite *store, const char *sql, row values) {
    sqlite3_stmt *statement = NULL;
    bool ok = (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) == SQLITE_OK &&
               bind_row(statement, &values) && sqlite3_step(statement) == SQLITE_DONE) ||
              dt_sqlite_failed(store, "write");
    sqlite3_finalize(statement);
    return ok;
}

typedef struct query {
    const char *table;
    const char *sql;
    int integer_count;
    dt_store_status (*take)(dt_sqlite *store, const row *found, void *context);
} query;

static dt_store_status take_checked(dt_sqlite *store, const query *q, sqlite3_stmt *statement,
                                    void *context) {
    row found = {q->integer_count};
    for (int i = 0; i < found.count; i++) {
        found.integers[i] = sqlite3_column_int64(statement, i);
    }
    if (sqlite3_column_count(statement) > found.count + 1) {
        found.bytes.data = sqlite3_column_blob(statement, found.count + 1);
        found.bytes.size = (size_t)sqlite3_column_bytes(statement, found.count + 1);
    }
    int64_t checksum = 0;
    if (sqlite3_errcode(store->db) == SQLITE_NOMEM ||
        !dt_store_checksum(found.integers, (size_t)found.count, found.bytes, &checksum)) {
        return dt_sqlite_out_of_memory(store);
    }
    return checksum == sqlite3_column_int64(statement, found.count)
               ? q->take(store, &found, context)
               : dt_sqlite_damaged(store, "a row of table %s fails its checksum", q->table);
}

static dt_store_status ask(dt_sqlite *store, const query *q, row values, void *context) {
    sqlite3_stmt *statement = NULL;
    dt_store_status status =
        sqlite3_prepare_v2(store->db, q->sql, -1, &statement, NULL) == SQLITE_OK &&
                bind_row(statement, &values)
            ? DT_STORE_OK
            : dt_sqlite_read_failed(store);
    for (int code; !status && (code = sqlite3_step(statement)) != SQLITE_DONE;) {
        status = code == SQLITE_ROW ? take_checked(store, q, statement, context)
                                    : dt_sqlite_read_failed(store);
    }
    sqlite3_finalize(statement);
    return status;
}

// Writing

// Deletes some of the first discarded revision. `*is_gone` says whether that was the last of it.
static bool delete_discarded(dt_sqlite *store, int64_t pieces_max, bool *is_gone) {
    const dt_link *first = store->catalog.shelf.discarded.first;
    if (!first) {
        return true;
    }
    int64_t key = DT_CONTAINER(first, dt_shelved_revision, link)->facts.key;
    bool ok = run(store, "DELETE FROM revisions WHERE revision = ?", (row){1, {key}}) &&
              run(store,
                  "DELETE FROM revision_pieces WHERE rowid IN"
                  " (SELECT rowid FROM revision_pieces WHERE revision = ? LIMIT ?)",
                  (row){2, {key, pieces_max}});
    *is_gone = sqlite3_changes(store->db) < pieces_max;
    return ok;
}

static dt_store_status finish_with_sweep(dt_sqlite *store, bool ok, int64_t pieces_max) {
    bool is_gone = false;
    dt_store_status status =
        dt_sqlite_finish(store, ok && delete_discarded(store, pieces_max, &is_gone));
    if (!status && is_gone) {
        free(DT_CONTAINER(dt_list_pop(&store->catalog.shelf.discarded), dt_shelved_revision, link));
    }
    return status;
}

dt_store_status dt_sqlite_sweep_levels(dt_sqlite *store) {
    return store->catalog.shelf.discarded.first
               ? finish_with_sweep(store, dt_sqlite_begin(store), PIECES_SWEPT_AT_REST)
               : DT_STORE_OK;
}

static dt_store_status put_piece(dt_store *base, int64_t key, int64_t start, dt_bytes piece) {
    dt_sqlite *store = (dt_sqlite *)base;
    bool ok = dt_sqlite_begin(store) && run(store, "INSERT INTO revision_pieces VALUES(?, ?, ?, ?)",
                                            (row){2, {key, start}, piece});
    dt_store_status status = finish_with_sweep(store, ok, PIECES_SWEPT_PER_PUT);
    if (!status) {
        dt_shelf_revision(dt_shelf_of(base), key)->file_bytes += (int64_t)piece.size;
    }
    return status;
}

static dt_store_status write_move(dt_store *base, dt_bytes id, dt_level_state to) {
    dt_sqlite *store = (dt_sqlite *)base;
    const dt_shelved_revision *latest = dt_shelf_revision(dt_shelf_of(base), to.latest_key);
    bool ok = dt_sqlite_begin(store) && run(store, "REPLACE INTO levels VALUES(?, ?, ?, ?)",
                                            (row){2, {to.last_number, to.latest_key}, id});
    if (ok && latest) {
        const dt_revision *facts = &latest->facts;
        ok = run(
            store, "INSERT INTO revisions VALUES(?, ?, ?, ?, ?, ?, ?)",
            (row){5,
                  {facts->key, to.last_number, facts->bytes, facts->digest[0], facts->digest[1]},
                  id});
    }
    return dt_sqlite_finish(store, ok);
}

static dt_store_status move(dt_store *store, dt_bytes id, dt_level_state from, dt_level_state to) {
    return dt_shelf_move(store, id, from, to, write_move);
}

bool dt_sqlite_put_use(dt_sqlite *store, const dt_catalog_entry *world, int64_t revision_key) {
    if (revision_key > 0) {
        return run(store, "REPLACE INTO level_worlds VALUES(?, ?, ?)",
                   (row){2, {world->lease.key, revision_key}});
    }
    return revision_key != DT_NO_REVISION || !world->revision ||
           run(store, "DELETE FROM level_worlds WHERE world = ?", (row){1, {world->lease.key}});
}

// Reading

static dt_store_status lacks_piece(dt_sqlite *store, int64_t key) {
    return dt_sqlite_damaged(store, "a piece of the revision %" PRId64 " is missing", key);
}

static dt_store_status keep_piece(dt_sqlite *store, const row *found, void *content) {
    (void)store;
    dt_buffer_add_bytes(content, found->bytes);
    return DT_STORE_OK;
}

static dt_store_status get_piece(dt_store *base, int64_t key, dt_buffer *content) {
    static const query piece = {"revision_pieces",
                                "SELECT * FROM revision_pieces WHERE revision = ? AND start = ?", 2,
                                keep_piece};
    size_t start = content->size;
    dt_store_status status =
        ask((dt_sqlite *)base, &piece, (row){2, {key, (int64_t)start}}, content);
    return status || content->size > start || content->failed ? status
                                                              : lacks_piece((dt_sqlite *)base, key);
}

const dt_level_methods dt_sqlite_levels = {dt_shelf_look, dt_shelf_measure, dt_shelf_begin,
                                           put_piece,     get_piece,        move,
                                           dt_shelf_hold, dt_shelf_list,    dt_shelf_laggards};

// Opening

static dt_store_status load_level(dt_sqlite *store, const row *found, void *shelf) {
    dt_shelved_level *level = dt_shelf_add_level(shelf, found->bytes);
    if (!level) {
        return dt_sqlite_out_of_memory(store);
    }
    level->state = (dt_level_state){found->integers[0], found->integers[1]};
    return DT_STORE_OK;
}

static dt_store_status load_piece(dt_sqlite *store, const row *found, void *shelf) {
    dt_shelved_revision *revision = dt_shelf_add_revision(shelf, found->integers[0]);
    if (!revision) {
        return dt_sqlite_out_of_memory(store);
    }
    revision->file_bytes += (int64_t)found->bytes.size;
    return DT_STORE_OK;
}

static dt_store_status load_revision(dt_sqlite *store, const row *found, void *shelf) {
    const int64_t *at = found->integers;
    dt_shelved_revision *revision = dt_shelf_revision(shelf, at[0]);
    dt_shelved_level *level = dt_shelf_add_level(shelf, found->bytes);
    if (!level) {
        return dt_sqlite_out_of_memory(store);
    }
    if (!revision || revision->file_bytes != at[2]) {
        return lacks_piece(store, at[0]);
    }
    if (level->state.last_number < at[1]) {
        return dt_sqlite_damaged(store, "the level \"%.*s\" is missing", DT_PRINT(level->id));
    }
    revision->facts = (dt_revision){at[0], at[1], at[2], {at[3], at[4]}};
    dt_shelf_number(revision, level, at[1]);
    return DT_STORE_OK;
}

static bool is_whole(const dt_shelf *shelf, int64_t key) {
    const dt_shelved_revision *revision = dt_shelf_revision(shelf, key);
    return revision && revision->level;
}

static dt_store_status load_use(dt_sqlite *store, const row *found, void *shelf) {
    dt_catalog_entry *world = dt_catalog_find(&store->catalog, found->integers[0]);
    if (!world || !is_whole(shelf, found->integers[1])) {
        return dt_sqlite_damaged(store, "what row %" PRId64 " of level_worlds names is missing",
                                 found->integers[0]);
    }
    dt_shelf_use(shelf, world, found->integers[1]);
    return DT_STORE_OK;
}

dt_store_status dt_sqlite_load_levels(dt_sqlite *store) {
    static const query tables[] = {
        {"levels", "SELECT * FROM levels", 2, load_level},
        {"revision_pieces", "SELECT * FROM revision_pieces", 2, load_piece},
        {"revisions", "SELECT * FROM revisions ORDER BY number", 5, load_revision},
        {"level_worlds", "SELECT * FROM level_worlds", 2, load_use}};
    dt_shelf *shelf = &store->catalog.shelf;
    for (size_t i = 0; i < DT_COUNT(tables); i++) {
        store->has_levels |=
            sqlite3_table_column_metadata(store->db, NULL, tables[i].table, NULL, NULL, NULL, NULL,
                                          NULL, NULL) == SQLITE_OK;
    }
    dt_store_status status = DT_STORE_OK;
    for (size_t i = 0; store->has_levels && !status && i < DT_COUNT(tables); i++) {
        status = ask(store, &tables[i], (row){0}, shelf);
    }
    DT_LIST_EACH (link, &shelf->levels) {
        const dt_shelved_level *level = DT_CONTAINER(link, dt_shelved_level, link);
        if (!status && level->state.latest_key && !is_whole(shelf, level->state.latest_key)) {
            status = dt_sqlite_damaged(store, "the latest revision of level \"%.*s\" is missing",
                                       DT_PRINT(level->id));
        }
    }
    DT_LIST_EACH_REMOVABLE (link, &shelf->revisions) {
        dt_shelf_review(shelf, DT_CONTAINER(link, dt_shelved_revision, link));
    }
    return status;
}
