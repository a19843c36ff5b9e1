// Levels in PostgreSQL. Foreign keys see to it that no revision goes while anything has it, however
// the nodes race. A node's holds end with its lease.
#include "core/bag.h"
#include "store/levels.h"
#include "store/postgres.h"

enum { LAGGARDS_PER_PAGE = 2048 };

typedef enum statement {
    LOOK,
    MEASURE,
    BEGIN,
    PUT_PIECE,
    GET_PIECE,
    MOVE,
    HOLD,
    LET_GO,
    LIST,
    LAGGARDS,
    LOCK,
    USE,
    SWEEP,
    STATEMENT_COUNT
} statement;

enum { FIRST_NUMBER = DT_STATEMENTS_MAX - STATEMENT_COUNT };
_Static_assert((int)DT_PG_STATEMENT_COUNT <= FIRST_NUMBER, "each statement has its own number");

// clang-format off
const char dt_pg_create_level_tables[] =
    "DO $$ BEGIN IF to_regclass('detent_levels') IS NULL THEN "
    "CREATE TABLE detent_revisions ("
    "  key bigint PRIMARY KEY, level bytea, number bigint, bytes bigint NOT NULL,"
    "  digest_high bigint NOT NULL, digest_low bigint NOT NULL);"
    "CREATE INDEX ON detent_revisions (level, number);"
    "CREATE TABLE detent_levels ("
    "  id bytea PRIMARY KEY, last_number bigint NOT NULL, latest bigint REFERENCES detent_revisions);"
    "CREATE INDEX ON detent_levels (latest);"
    "CREATE TABLE detent_revision_pieces ("
    "  revision bigint NOT NULL, start bigint NOT NULL, checksum bigint NOT NULL,"
    "  content bytea NOT NULL, PRIMARY KEY (revision, start));"
    "ALTER TABLE detent_revision_pieces ALTER content SET STORAGE EXTERNAL;"
    "CREATE TABLE detent_revision_holds ("
    "  revision bigint REFERENCES detent_revisions, node bigint, PRIMARY KEY (revision, node));"
    "CREATE TABLE detent_level_worlds ("
    "  world bigint PRIMARY KEY REFERENCES detent_worlds ON DELETE CASCADE,"
    "  revision bigint NOT NULL REFERENCES detent_revisions);"
    "CREATE INDEX ON detent_level_worlds (revision, world);"
    "END IF; END $$";

#define IS_NEEDED \
    "(EXISTS (SELECT FROM detent_levels WHERE latest = r.key) OR" \
    " EXISTS (SELECT FROM detent_revision_holds WHERE revision = r.key) OR" \
    " EXISTS (SELECT FROM detent_level_worlds WHERE revision = r.key LIMIT 1 OFFSET 0))"

static const char *const statements[STATEMENT_COUNT] = {
    [LOOK] =
        "SELECT last_number, latest, key, number, bytes, digest_high, digest_low "
        "FROM detent_levels LEFT JOIN detent_revisions r ON level = id"
        "  AND number = coalesce(nullif($2::bigint, 0), last_number)"
        "  AND (key = latest OR ($2::bigint > 0 AND " IS_NEEDED ")) WHERE id = $1::bytea",
    [MEASURE] =
        "SELECT (SELECT count(*) FROM detent_levels WHERE latest IS NOT NULL),"
        "  (SELECT sum(bytes)::bigint FROM detent_revisions r WHERE " IS_NEEDED ")",
    [BEGIN] =
        "WITH made AS (INSERT INTO detent_revisions"
        "  VALUES ($1::bigint, NULL, NULL, $3::bigint, $4::bigint, $5::bigint)) "
        "INSERT INTO detent_revision_holds VALUES ($1::bigint, $2::bigint)",
    [PUT_PIECE] =
        "INSERT INTO detent_revision_pieces VALUES ($1::bigint, $2::bigint, $3::bigint, $4::bytea)",
    [GET_PIECE] =
        "SELECT checksum, content FROM detent_revision_pieces "
        "WHERE revision = $1::bigint AND start = $2::bigint",
    [MOVE] =
        "WITH made AS (INSERT INTO detent_levels SELECT $1::bytea, $4::bigint, nullif($5::bigint, 0)"
        "  WHERE $2::bigint = 0 ON CONFLICT DO NOTHING RETURNING id),"
        "moved AS (UPDATE detent_levels SET last_number = $4::bigint, latest = nullif($5::bigint, 0)"
        "  WHERE id = $1::bytea AND last_number = $2::bigint AND coalesce(latest, 0) = $3::bigint"
        "  RETURNING id),"
        "done AS (SELECT id FROM made UNION ALL SELECT id FROM moved),"
        "named AS (UPDATE detent_revisions SET level = $1::bytea, number = $4::bigint"
        "  WHERE key = $5::bigint AND EXISTS (SELECT FROM done)) "
        "SELECT id FROM done",
    [HOLD] =
        "WITH kept AS (SELECT key FROM detent_revisions WHERE key = $1::bigint FOR KEY SHARE),"
        "held AS (INSERT INTO detent_revision_holds SELECT key, $2::bigint FROM kept"
        "  ON CONFLICT DO NOTHING) "
        "SELECT key FROM kept",
    [LET_GO] =
        "DELETE FROM detent_revision_holds WHERE revision = $1::bigint AND node = $2::bigint "
        "RETURNING revision",
    [LIST] =
        "SELECT id, number, bytes FROM detent_levels JOIN detent_revisions ON key = latest "
        "WHERE id > $1::bytea ORDER BY id LIMIT $2::bigint",
    // Each revision gives at most a page, so a page costs the same however many worlds there are.
    [LAGGARDS] =
        "SELECT world, (SELECT id FROM detent_worlds WHERE key = world AND head > 0) FROM ("
        "  SELECT world FROM detent_revisions r, LATERAL (SELECT world FROM detent_level_worlds"
        "    WHERE revision = r.key AND world > $3::bigint ORDER BY world LIMIT $4::bigint) u"
        "  WHERE level = $1::bytea AND number < $2::bigint ORDER BY world LIMIT $4::bigint) page "
        "ORDER BY world",
    [LOCK] = "SELECT key FROM detent_revisions WHERE key = ANY ($1::bigint[]) FOR KEY SHARE",
    [USE] =
        "WITH incoming AS (SELECT * FROM unnest($1::bigint[], $2::bigint[]) AS i (world, revision)),"
        "detached AS (DELETE FROM detent_level_worlds"
        "  WHERE world = ANY (ARRAY(SELECT world FROM incoming WHERE revision < 0))) "
        "INSERT INTO detent_level_worlds SELECT * FROM incoming WHERE revision > 0 "
        "ON CONFLICT (world) DO UPDATE SET revision = excluded.revision",
    [SWEEP] =
        "WITH lapsed AS (DELETE FROM detent_revision_holds WHERE (revision, node) IN ("
        "  SELECT * FROM detent_revision_holds WHERE NOT EXISTS (SELECT FROM detent_nodes"
        "    WHERE id = node AND expires_ms > " DT_PG_NOW_MS ") FOR UPDATE SKIP LOCKED)"
        "  RETURNING revision),"
        "unused AS (DELETE FROM detent_revisions WHERE key IN (SELECT key FROM detent_revisions r"
        "  WHERE NOT " IS_NEEDED " LIMIT 256 FOR UPDATE SKIP LOCKED) RETURNING key),"
        "gone AS (DELETE FROM detent_revision_pieces WHERE (revision, start) IN ("
        "  SELECT revision, start FROM detent_revision_pieces WHERE NOT EXISTS ("
        "    SELECT FROM detent_revisions WHERE key = revision) LIMIT 8 FOR UPDATE SKIP LOCKED)"
        "  RETURNING revision) "
        "SELECT * FROM lapsed UNION ALL SELECT * FROM unused UNION ALL SELECT * FROM gone",
};
// clang-format on

#define INTEGERS(...) (int64_t[]){__VA_ARGS__}, DT_COUNT(((int64_t[]){__VA_ARGS__}))

static PGresult *run_with(dt_store *store, statement which, const dt_values *values) {
    return dt_session_run(&((dt_postgres *)store)->session, FIRST_NUMBER + (int)which,
                          statements[which], values);
}

// The id, unless it is NULL, is the first parameter.
static PGresult *run(dt_store *store, statement which, const dt_bytes *id, const int64_t *integers,
                     size_t count) {
    dt_values values = {0};
    if (id) {
        dt_values_add_bytes(&values, *id);
    }
    for (size_t i = 0; i < count; i++) {
        dt_values_add_integer(&values, integers[i]);
    }
    return run_with(store, which, &values);
}

// Clears the result.
static dt_store_status end(PGresult *result, dt_store_status if_empty) {
    dt_store_status status = !result             ? DT_STORE_UNKNOWN
                             : PQntuples(result) ? DT_STORE_OK
                                                 : if_empty;
    PQclear(result);
    return status;
}

static int64_t node_of(dt_store *store) {
    return ((dt_postgres *)store)->self.id;
}

static dt_store_status look(dt_store *store, dt_bytes id, int64_t number, dt_level_state *state,
                            dt_revision *revision) {
    PGresult *result = run(store, LOOK, &id, INTEGERS(number));
    int64_t found[7] = {0};
    for (int i = 0; PQntuples(result) && i < (int)DT_COUNT(found); i++) {
        found[i] = dt_result_integer(result, 0, i);
    }
    *state = (dt_level_state){found[0], found[1]};
    *revision = (dt_revision){found[2], found[3], found[4], {found[5], found[6]}};
    dt_store_status status = end(result, DT_STORE_OK);
    return status ? status : dt_postgres_settle(store);
}

static dt_store_status measure(dt_store *store, dt_level_usage *usage) {
    PGresult *result = run(store, MEASURE, NULL, NULL, 0);
    if (result) {
        *usage = (dt_level_usage){dt_result_integer(result, 0, 0), dt_result_integer(result, 0, 1)};
    }
    return end(result, DT_STORE_OK);
}

static dt_store_status begin(dt_store *store, const dt_revision *revision) {
    return end(run(store, BEGIN, NULL,
                   INTEGERS(revision->key, node_of(store), revision->bytes, revision->digest[0],
                            revision->digest[1])),
               DT_STORE_OK);
}

static dt_store_status put_piece(dt_store *store, int64_t key, int64_t start, dt_bytes piece) {
    int64_t checksum;
    if (!dt_store_checksum(INTEGERS(key, start), piece, &checksum)) {
        return dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out");
    }
    dt_values values = {0};
    dt_values_add_integer(&values, key);
    dt_values_add_integer(&values, start);
    dt_values_add_integer(&values, checksum);
    dt_values_add_bytes(&values, piece);
    return end(run_with(store, PUT_PIECE, &values), DT_STORE_OK);
}

static dt_store_status get_piece(dt_store *store, int64_t key, dt_buffer *content) {
    int64_t start = (int64_t)content->size;
    PGresult *result = run(store, GET_PIECE, NULL, INTEGERS(key, start));
    dt_bytes piece = PQntuples(result) ? dt_result_bytes(result, 0, 1) : (dt_bytes){0};
    int64_t checksum = 0;
    dt_store_status status = result ? DT_STORE_OK : DT_STORE_UNKNOWN;
    if (result && !dt_store_checksum(INTEGERS(key, start), piece, &checksum)) {
        status = dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out");
    } else if (result && (!piece.size || checksum != dt_result_integer(result, 0, 0))) {
        status = dt_store_fail(store, DT_STORE_DAMAGED,
                               "a piece of the revision %lld is missing or fails its checksum",
                               (long long)key);
    }
    dt_buffer_add_bytes(content, piece);
    PQclear(result);
    return status;
}

static dt_store_status move(dt_store *store, dt_bytes id, dt_level_state from, dt_level_state to) {
    dt_store_status status =
        end(run(store, MOVE, &id,
                INTEGERS(from.last_number, from.latest_key, to.last_number, to.latest_key)),
            DT_STORE_FENCED);
    ((dt_postgres *)store)->is_in_doubt |= status == DT_STORE_UNKNOWN;
    return status == DT_STORE_FENCED ? dt_store_fail(store, status, "the level has changed")
                                     : status;
}

static dt_store_status hold(dt_store *store, int64_t key, bool holds) {
    return end(run(store, holds ? HOLD : LET_GO, NULL, INTEGERS(key, node_of(store))),
               DT_STORE_ABSENT);
}

static dt_store_status list(dt_store *store, dt_bytes after, size_t limit, dt_buffer *items) {
    PGresult *result = run(store, LIST, &after, INTEGERS((int64_t)limit));
    for (int i = 0; i < PQntuples(result); i++) {
        dt_list_level(items, dt_result_bytes(result, i, 0), dt_result_integer(result, i, 1),
                      dt_result_integer(result, i, 2));
    }
    return end(result, DT_STORE_OK);
}

static dt_store_status laggards(dt_store *store, dt_bytes id, int64_t number, int64_t *place,
                                dt_buffer *items) {
    PGresult *result = run(store, LAGGARDS, &id, INTEGERS(number, *place, LAGGARDS_PER_PAGE));
    int count = PQntuples(result);
    for (int i = 0; i < count; i++) {
        if (!PQgetisnull(result, i, 1)) {
            dt_items_add(items, dt_result_bytes(result, i, 1));
        }
    }
    *place = count == LAGGARDS_PER_PAGE ? dt_result_integer(result, count - 1, 0) : -1;
    return end(result, DT_STORE_OK);
}

const dt_level_methods dt_postgres_levels = {look, measure, begin, put_piece, get_piece,
                                             move, hold,    list,  laggards};

dt_store_status dt_postgres_sweep_levels(dt_store *store, bool *more) {
    PGresult *result = run(store, SWEEP, NULL, NULL, 0);
    *more = PQntuples(result) > 0;
    return end(result, DT_STORE_OK);
}

// Flushes

// For LOCK, the revisions. For USE, the worlds and then the revisions of the appends that held.
static PGresult *run_for_appends(dt_store *store, statement which, const dt_append *appends,
                                 size_t count) {
    dt_buffer worlds = {0};
    dt_buffer revisions = {0};
    dt_array_open(&worlds, true, count);
    dt_array_open(&revisions, true, count);
    for (const dt_append *at = appends; at < appends + count; at++) {
        dt_array_add_integer(&worlds, at->lease.key);
        dt_array_add_integer(&revisions, which == USE && at->status ? 0 : at->revision_key);
    }
    dt_values values = {0};
    if (which == USE) {
        dt_values_add_bytes(&values, dt_buffer_bytes(&worlds));
    }
    dt_values_add_bytes(&values, dt_buffer_bytes(&revisions));
    PGresult *result = NULL;
    if (worlds.failed || revisions.failed) {
        dt_store_explain(store->message, "memory ran out");
    } else {
        result = run_with(store, which, &values);
    }
    dt_buffer_free(&worlds);
    dt_buffer_free(&revisions);
    return result;
}

// A revision is gone only if this node's holds have lapsed. Then its world alone is fenced.
static bool lock_revisions(dt_store *store, dt_append *appends, size_t count) {
    PGresult *kept = run_for_appends(store, LOCK, appends, count);
    for (dt_append *at = appends; at < appends + count; at++) {
        bool is_kept = at->revision_key <= 0;
        for (int i = 0; !is_kept && i < PQntuples(kept); i++) {
            is_kept = dt_result_integer(kept, i, 0) == at->revision_key;
        }
        at->lease.epoch = is_kept ? at->lease.epoch : -1;
    }
    return !end(kept, DT_STORE_OK);
}

static bool append_and_use(dt_store *store, dt_append *appends, size_t count) {
    if (!lock_revisions(store, appends, count)) {
        return false;
    }
    dt_postgres_append(store, appends, count);
    return appends[0].status != DT_STORE_UNKNOWN &&
           !end(run_for_appends(store, USE, appends, count), DT_STORE_OK);
}

void dt_postgres_append_with_levels(dt_store *store, dt_append *appends, size_t count) {
    bool changes_revision = false;
    for (size_t i = 0; i < count; i++) {
        changes_revision |= appends[i].revision_key != 0;
    }
    if (!changes_revision) {
        dt_postgres_append(store, appends, count);
        return;
    }
    dt_session *session = &((dt_postgres *)store)->session;
    bool is_nested = session->is_in_transaction;
    if ((is_nested || !store->sharing->begin(store)) && append_and_use(store, appends, count) &&
        (is_nested || !store->sharing->commit(store))) {
        return;
    }
    dt_session_close(session);
    session->is_in_transaction = is_nested;
    for (size_t i = 0; i < count; i++) {
        appends[i].status = DT_STORE_UNKNOWN;
    }
}
