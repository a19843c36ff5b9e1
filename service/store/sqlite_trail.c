// The index is FTS5's, with a bundle's keys as its words. It writes new entries side by side and
// merges them later, where a B-tree would rewrite a page for each.
#include "store/sqlite_trail.h"

#include "store/backends.h"

#include <stdlib.h>

// What one transaction indexes or deletes.
#define SLICE_BUNDLES 1024
enum { SLICE_BYTES = 96 * 1024, WORD_CHARS = 12 };

// clang-format off
#define SERIAL_BITS DT_TEXT_OF(DT_SERIAL_BITS)
#define NEWEST " DESC LIMIT " DT_TEXT_OF(DT_POSITIONS_MAX)

const char dt_trail_schema[] =
    "CREATE TABLE audit(position INTEGER PRIMARY KEY, expires_ms INTEGER NOT NULL,"
    " life INTEGER NOT NULL, checksum INTEGER NOT NULL, world TEXT NOT NULL, lines TEXT NOT NULL,"
    " commits BLOB NOT NULL);"
    // A bundle is due at 0 to be indexed, and then at its expiry to be deleted.
    "CREATE TABLE audit_due(due_ms INTEGER, position INTEGER, PRIMARY KEY(due_ms, position))"
    " WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE audit_keys USING"
    " fts5(words, content='', detail=none, columnsize=0, tokenize=ascii);"
    "CREATE VIEW detent_commits(world, run, unix_ms, object, command, actor, item, count) AS SELECT"
    " world, json_extract(value, '$[0]'), position >> " SERIAL_BITS ", json_extract(value, '$[1]'),"
    " json_extract(value, '$[2]'), json_extract(value, '$[3]'), json_extract(value, '$[4]'),"
    " json_extract(value, '$[5]') FROM audit, json_each(lines)";

typedef enum statement {
    PUT, GET, DROP, PUT_DUE, GET_DUE, DROP_DUE, PUT_KEYS, DROP_KEYS, DROP_ALL_KEYS, FIND, FIND_ALL,
    LAST_POSITION,
} statement;

static const char *const texts[DT_TRAIL_STATEMENTS] = {
    [PUT] = "INSERT INTO audit VALUES(?, ?, ?, ?, ?, ?, ?)",
    [GET] = "SELECT * FROM audit WHERE position = ?",
    [DROP] = "DELETE FROM audit WHERE position = ?",
    [PUT_DUE] = "REPLACE INTO audit_due VALUES(?, ?)",
    [GET_DUE] = "SELECT * FROM audit_due WHERE due_ms BETWEEN ? AND ? ORDER BY due_ms, position"
                " LIMIT " DT_TEXT_OF(SLICE_BUNDLES),
    [DROP_DUE] = "DELETE FROM audit_due WHERE due_ms = ? AND position = ?",
    [PUT_KEYS] = "INSERT INTO audit_keys(rowid, words) VALUES(?, ?)",
    [DROP_KEYS] = "INSERT INTO audit_keys(audit_keys, rowid, words) VALUES('delete', ?, ?)",
    [DROP_ALL_KEYS] = "INSERT INTO audit_keys(audit_keys) SELECT 'delete-all'"
                      " WHERE NOT EXISTS (SELECT 1 FROM audit)",
    [FIND] = "SELECT rowid FROM audit_keys WHERE rowid BETWEEN ? AND ? AND audit_keys MATCH ?"
             " ORDER BY rowid" NEWEST,
    [FIND_ALL] = "SELECT position FROM audit WHERE position BETWEEN ? AND ? ORDER BY position" NEWEST,
    [LAST_POSITION] = "SELECT max(position) FROM audit WHERE position BETWEEN ? AND ?",
};
// clang-format on

static dt_trail *trail_of(dt_store *store) {
    return DT_CONTAINER(store->audit, dt_trail, methods);
}

static bool failed(dt_trail *trail) {
    return dt_store_explain(trail->store->message, "the audit trail: %s",
                            sqlite3_errmsg(trail->db));
}

// The statement with its first parameters bound, or NULL.
static sqlite3_stmt *prepare(dt_trail *trail, statement which, const int64_t *integers, int count) {
    sqlite3_stmt **prepared = &trail->statements[which];
    bool ok =
        *prepared || sqlite3_prepare_v3(trail->db, texts[which], -1, SQLITE_PREPARE_PERSISTENT,
                                        prepared, NULL) == SQLITE_OK;
    for (int i = 0; ok && i < count; i++) {
        ok = sqlite3_bind_int64(*prepared, i + 1, integers[i]) == SQLITE_OK;
    }
    return ok || failed(trail) ? *prepared : NULL;
}

#define PREPARE(trail, which, ...) \
    prepare(trail, which, (int64_t[]){__VA_ARGS__}, DT_COUNT(((int64_t[]){__VA_ARGS__})))

// These take NULL for a statement that has failed already, and pass it on.

static sqlite3_stmt *with_text(dt_trail *trail, sqlite3_stmt *prepared, int place, dt_bytes text) {
    return prepared && (sqlite3_bind_text64(prepared, place, text.data, text.size, SQLITE_STATIC,
                                            SQLITE_UTF8) == SQLITE_OK ||
                        failed(trail))
               ? prepared
               : NULL;
}

static bool run(dt_trail *trail, sqlite3_stmt *prepared) {
    bool ok = prepared && (sqlite3_step(prepared) == SQLITE_DONE || failed(trail));
    sqlite3_reset(prepared);
    return ok;
}

// Reads every row, whose columns are integers. The statement's LIMIT says how much room they need.
static bool collect(dt_trail *trail, sqlite3_stmt *prepared, int64_t *integers, size_t *row_count) {
    int code = SQLITE_DONE;
    for (*row_count = 0; prepared && (code = sqlite3_step(prepared)) == SQLITE_ROW; ++*row_count) {
        for (int i = 0; i < sqlite3_column_count(prepared); i++) {
            *integers++ = sqlite3_column_int64(prepared, i);
        }
    }
    bool ok = prepared && (code == SQLITE_DONE || failed(trail));
    sqlite3_reset(prepared);
    return ok;
}

static dt_bytes column_bytes(sqlite3_stmt *prepared, int column) {
    const char *data = sqlite3_column_blob(prepared, column);
    return (dt_bytes){data, data ? (size_t)sqlite3_column_bytes(prepared, column) : 0};
}

// Visits the bundle, if it is there. False if that failed; `goes_on` is the visitor's answer.
static bool get(dt_trail *trail, int64_t position, dt_bundle_visitor *visit, void *context,
                bool *goes_on) {
    sqlite3_stmt *row = PREPARE(trail, GET, position);
    if (!row) {
        return false;
    }
    int code = sqlite3_step(row);
    bool ok = code == SQLITE_ROW || code == SQLITE_DONE || failed(trail);
    if (code == SQLITE_ROW) {
        dt_stored_bundle stored = {{position, sqlite3_column_int64(row, 1),
                                    (uint64_t)sqlite3_column_int64(row, 2), column_bytes(row, 4),
                                    column_bytes(row, 6)},
                                   column_bytes(row, 5),
                                   sqlite3_column_int64(row, 3)};
        ok = sqlite3_errcode(trail->db) != SQLITE_NOMEM || failed(trail);
        *goes_on = ok && visit(context, &stored);
    }
    sqlite3_reset(row);
    return ok;
}

typedef struct putting {
    dt_trail *trail;
    bool has_failed;
} putting;

static bool put_bundle(void *context, const dt_stored_bundle *stored) {
    putting *p = context;
    dt_trail *trail = p->trail;
    const dt_bundle *bundle = &stored->bundle;
    int64_t position = bundle->position;
    int64_t taken = 0;
    p->has_failed = true;
    if (!collect(trail,
                 PREPARE(trail, LAST_POSITION, position, position | ((1 << DT_SERIAL_BITS) - 1)),
                 &taken, &(size_t){0})) {
        return false;
    }
    position = taken ? taken + 1 : position;
    sqlite3_stmt *row =
        PREPARE(trail, PUT, position, bundle->expires_ms, (int64_t)bundle->life, stored->checksum);
    row = with_text(trail, with_text(trail, row, 5, bundle->world_id), 6, stored->lines);
    p->has_failed = !row ||
                    !(sqlite3_bind_blob64(row, 7, bundle->commits.data, bundle->commits.size,
                                          SQLITE_STATIC) == SQLITE_OK ||
                      failed(trail)) ||
                    !run(trail, row) || !run(trail, PREPARE(trail, PUT_DUE, 0, position));
    return !p->has_failed;
}

bool dt_trail_put(dt_trail *trail, const dt_audited *audited) {
    putting p = {trail};
    return dt_audit_make_bundles(audited, put_bundle, &p) ||
           (!p.has_failed && dt_store_explain(trail->store->message, "out of memory"));
}

static void write_word(char word[WORD_CHARS], int64_t key) {
    for (int i = 0; i < WORD_CHARS; i++, key >>= 4) {
        word[i] = (char)('a' + (key & 15));
    }
}

// What indexing and deleting need of a bundle. Its words go to the trail's buffer.
typedef struct chore {
    dt_trail *trail;
    int64_t expires_ms;
    size_t bytes; // Of all so far.
} chore;

static bool note_words(void *context, const dt_stored_bundle *stored) {
    chore *c = context;
    dt_trail *trail = c->trail;
    c->expires_ms = stored->bundle.expires_ms;
    c->bytes += stored->bundle.commits.size;
    dt_bundle_keys(&stored->bundle, &trail->keys);
    const int64_t *keys = (void *)trail->keys.data;
    for (size_t i = 0; i < trail->keys.size / sizeof *keys; i++) {
        char word[WORD_CHARS + 1] = {[WORD_CHARS] = ' '};
        write_word(word, keys[i]);
        dt_buffer_add(&trail->words, word, sizeof word);
    }
    return !trail->keys.failed && !trail->words.failed;
}

static bool do_chore(chore *c, int64_t due_ms, int64_t position) {
    dt_trail *trail = c->trail;
    bool has_room = true;
    dt_buffer_clear(&trail->words);
    if (!get(trail, position, note_words, c, &has_room) ||
        !(has_room || dt_store_explain(trail->store->message, "out of memory")) ||
        !run(trail, PREPARE(trail, DROP_DUE, due_ms, position))) {
        return false;
    }
    dt_bytes words = dt_buffer_bytes(&trail->words);
    return !words.size ||
           (run(trail, with_text(trail, PREPARE(trail, due_ms ? DROP_KEYS : PUT_KEYS, position), 2,
                                 words)) &&
            run(trail, due_ms ? PREPARE(trail, DROP, position)
                              : PREPARE(trail, PUT_DUE, c->expires_ms, position)));
}

static int by_position(const void *a, const void *b) {
    int64_t first = ((const int64_t *)a)[1];
    int64_t second = ((const int64_t *)b)[1];
    return (first > second) - (first < second);
}

// FTS5 writes all that it holds whenever a position is not above the last, so they go in order.
static dt_store_status do_due(dt_store *store, int64_t from_ms, int64_t to_ms, bool *more) {
    dt_trail *trail = trail_of(store);
    int64_t due[SLICE_BUNDLES][2];
    size_t count = 0;
    *more = false;
    if (trail->db && !collect(trail, PREPARE(trail, GET_DUE, from_ms, to_ms), due[0], &count)) {
        return DT_STORE_UNKNOWN;
    }
    if (!count) {
        return DT_STORE_OK;
    }
    qsort(due, count, sizeof *due, by_position);
    chore c = {trail};
    bool ok = trail->begin(store);
    size_t done = 0;
    for (; ok && done < count && c.bytes < SLICE_BYTES; done++) {
        ok = do_chore(&c, due[done][0], due[done][1]);
    }
    *more = done < count || count == SLICE_BUNDLES;
    // A deletion from the index is an entry too, until a merge meets what it deletes.
    return trail->finish(store,
                         ok && (!from_ms || run(trail, prepare(trail, DROP_ALL_KEYS, NULL, 0))));
}

static dt_store_status index_some(dt_store *store, bool *more) {
    return do_due(store, 0, 0, more);
}

static dt_store_status expire_some(dt_store *store, int64_t now_ms, bool *more) {
    return do_due(store, 1, now_ms, more);
}

static dt_store_status find(dt_store *store, int64_t key, int64_t first, int64_t last,
                            dt_positions *found) {
    dt_trail *trail = trail_of(store);
    found->count = 0;
    if (!trail->db) {
        return DT_STORE_OK;
    }
    char word[WORD_CHARS];
    write_word(word, key);
    sqlite3_stmt *query = PREPARE(trail, key ? FIND : FIND_ALL, first, last);
    query = key ? with_text(trail, query, 3, (dt_bytes){word, sizeof word}) : query;
    return collect(trail, query, found->items, &found->count) ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status read_bundles(dt_store *store, const dt_positions *positions,
                                    dt_bundle_visitor *visit, void *context) {
    dt_trail *trail = trail_of(store);
    // One transaction takes the file's locks once.
    bool ok = sqlite3_exec(trail->db, "BEGIN", NULL, NULL, NULL) == SQLITE_OK || failed(trail);
    bool goes_on = true;
    for (size_t i = 0; ok && goes_on && i < positions->count; i++) {
        ok = get(trail, positions->items[i], visit, context, &goes_on);
    }
    sqlite3_exec(trail->db, "ROLLBACK", NULL, NULL, NULL);
    return ok ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

void dt_trail_init(dt_trail *trail, dt_store *store, bool (*begin)(dt_store *store),
                   dt_store_status (*finish)(dt_store *store, bool ok)) {
    *trail = (dt_trail){.methods = {index_some, expire_some, find, read_bundles},
                        .store = store,
                        .begin = begin,
                        .finish = finish};
    store->audit = &trail->methods;
}

void dt_trail_free(dt_trail *trail) {
    for (size_t i = 0; i < DT_COUNT(trail->statements); i++) {
        sqlite3_finalize(trail->statements[i]);
    }
    dt_buffer_free(&trail->keys);
    dt_buffer_free(&trail->words);
}
