#include "store/postgres_sql.h"

#include "store/postgres_audit_sql.h"

// clang-format off
#define NOW_MS DT_PG_NOW_MS
#define LEASE "key = $1::bigint AND epoch = $2::bigint"
#define OWNER_LIVES "EXISTS (SELECT FROM detent_nodes n WHERE n.id = w.owner AND n.expires_ms > " NOW_MS ")"
// Nodes of format 1 have ids from 0 up, and later ones below 0. So they can be told apart with no
// change to a table that both are using.
#define OLD_NODE_LIVES "EXISTS (SELECT FROM detent_nodes WHERE id >= 0 AND expires_ms > " NOW_MS ")"
// A node's sessions hold this lock, so it is free once its process has gone.
#define SHOW_PRESENCE "pg_try_advisory_lock_shared($1::bigint)"
#define SINCE_RENEWAL "(" NOW_MS " - (expires_ms - lease_ms))"
// An acquisition may be lost in a failover, and the next must not get the same number.
#define NEXT_EPOCH "greatest(w.epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)"
// The first rows of a world that pass the test, with the bytes before each: one statement deletes
// no more than these, and only up to FEW_BYTES, since flushes and the lease's renewal wait for it.
#define FIRST_ROWS(world, test) \
    "(SELECT number, sum(octet_length(records)) OVER (ORDER BY number) - octet_length(records)" \
    "  AS bytes FROM detent_log WHERE world = " world " AND " test " ORDER BY number LIMIT 1024)"
#define FEW_BYTES "2097152"
#define DELETE_FIRST_ROWS(world, test) \
    "DELETE FROM detent_log WHERE world = " world " AND number = ANY (ARRAY(" \
    "  SELECT number FROM " FIRST_ROWS(world, test) " f WHERE bytes < " FEW_BYTES ")) RETURNING number"
#define APPEND_ROWS \
    "WITH incoming AS (SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]," \
    "    $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bytea[]) WITH ORDINALITY" \
    "  AS i (key, epoch, number, last_seq, clock_ms, checksum, object_count, records, place))," \
    "moved AS (UPDATE detent_worlds w SET head = i.number, clock_ms = i.clock_ms," \
    "    object_count = i.object_count, written_ms = " NOW_MS " FROM incoming i" \
    "  WHERE w.key = i.key AND w.epoch = i.epoch AND w.head = i.number - 1 RETURNING i.*)," \
    "written AS (INSERT INTO detent_log" \
    "  SELECT key, number, last_seq, clock_ms, checksum, records FROM moved)"

const char dt_pg_begin_preparing[] =
    "BEGIN; SELECT pg_advisory_xact_lock(hashtext('detent'));"
    "CREATE TABLE IF NOT EXISTS detent_format ("
    "  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),"
    "  version bigint NOT NULL, secret bytea NOT NULL)";

const char dt_pg_create_tables[] =
    "CREATE TABLE detent_nodes ("
    "  id bigint PRIMARY KEY, address bytea NOT NULL, expires_ms bigint NOT NULL);"
    // Each append updates a world's row, so its pages keep room for that and no index covers
    // a column that the append changes.
    "CREATE TABLE detent_worlds ("
    "  key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id bytea NOT NULL UNIQUE,"
    "  owner bigint, epoch bigint NOT NULL DEFAULT 0, head bigint NOT NULL DEFAULT 0,"
    "  checkpoint bigint NOT NULL DEFAULT 1, clock_ms bigint NOT NULL DEFAULT 0,"
    "  written_ms bigint, object_count bigint NOT NULL DEFAULT 0) WITH (fillfactor = 50);"
    "CREATE INDEX ON detent_worlds (owner) WHERE owner IS NOT NULL;"
    "CREATE TABLE detent_log ("
    "  world bigint NOT NULL, number bigint NOT NULL, last_seq bigint NOT NULL,"
    "  clock_ms bigint NOT NULL, checksum bigint NOT NULL, records bytea NOT NULL,"
    "  PRIMARY KEY (world, number));"
    // Compressing a row would cost more time than writing it.
    "ALTER TABLE detent_log ALTER records SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160)";

const char dt_pg_add_tables[] =
    "DO $$ BEGIN IF to_regclass('detent_backlogs') IS NULL THEN"
    // Only worlds that have a backlog. The count is null where that is not known.
    "  CREATE TABLE detent_backlogs (world bigint PRIMARY KEY, count bigint, since_ms bigint)"
    "    WITH (fillfactor = 50);"
    "  CREATE TABLE detent_members ("
    "    node bigint PRIMARY KEY, lease_ms bigint NOT NULL, joined_ms bigint NOT NULL);"
    DT_PG_AUDIT_TABLES
    "END IF; END $$";

// A node of format 1 reads the format only at its start, so the constraint is what stops it later.
// While the lock is awaited no node can renew, and a dump may keep it away for hours.
const char dt_pg_upgrade[] =
    "DO $$ BEGIN"
    "  IF NOT pg_try_advisory_xact_lock(hashtext('detent')) OR " OLD_NODE_LIVES " THEN RETURN; END IF;"
    "  SET LOCAL lock_timeout = 50;"
    "  LOCK detent_nodes;"
    "  IF (SELECT version FROM detent_format) <> 1 OR " OLD_NODE_LIVES " THEN RETURN; END IF;"
    "  DELETE FROM detent_nodes WHERE id >= 0;"
    "  ALTER TABLE detent_nodes DROP CONSTRAINT IF EXISTS upgrade_this_node_to_format_2,"
    "    ADD CONSTRAINT upgrade_this_node_to_format_2 CHECK (id < 0);"
    "  DELETE FROM detent_backlogs b"
    "    WHERE NOT EXISTS (SELECT FROM detent_worlds WHERE key = b.world AND owner < 0);"
    "  INSERT INTO detent_backlogs (world) SELECT key FROM detent_worlds"
    "    WHERE head > 0 AND coalesce(owner, 0) >= 0 ON CONFLICT DO NOTHING;"
    "  UPDATE detent_format SET version = 2;"
    "EXCEPTION WHEN lock_not_available THEN NULL; END $$";

const char *const dt_pg_statements[DT_PG_STATEMENT_COUNT] = {
    [DT_PG_FORMAT] = "SELECT version, secret FROM detent_format",
    [DT_PG_FIRST_FORMAT] = "INSERT INTO detent_format (version, secret) VALUES (1, $1::bytea)",
    [DT_PG_DURABILITY] =
        "SELECT (current_setting('fsync') = 'on')::int::bigint,"
        "       (current_setting('synchronous_standby_names') <> '')::int::bigint",
    [DT_PG_JOIN] =
        "WITH forgotten AS (DELETE FROM detent_nodes WHERE id IN ("
        "  SELECT id FROM detent_nodes WHERE id <> $1::bigint AND expires_ms < " NOW_MS " - 3600000"
        "  FOR UPDATE SKIP LOCKED)),"
        "former AS (DELETE FROM detent_members WHERE node IN (SELECT node FROM detent_members"
        "  WHERE node <> $1::bigint AND NOT EXISTS (SELECT FROM detent_nodes WHERE id = node)"
        "  FOR UPDATE SKIP LOCKED)),"
        "member AS (INSERT INTO detent_members VALUES ($1::bigint, $2::bigint, " NOW_MS ")"
        "  ON CONFLICT (node) DO UPDATE SET joined_ms = excluded.joined_ms) "
        "INSERT INTO detent_nodes VALUES ($1::bigint, $3::bytea, " NOW_MS " + $2::bigint) "
        "ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms RETURNING " SHOW_PRESENCE,
    // It brings back no row, so an eviction cannot pass unnoticed.
    [DT_PG_RENEW] =
        "UPDATE detent_nodes SET expires_ms = " NOW_MS " + $2::bigint WHERE id = $1::bigint "
        "RETURNING " SHOW_PRESENCE,
    // The row's lock orders this and a renewal. The advisory lock only spares a node that is slow.
    [DT_PG_EVICT] =
        "WITH quiet AS MATERIALIZED (SELECT id FROM detent_nodes n JOIN detent_members ON node = id"
        "  WHERE id <> $1::bigint AND " SINCE_RENEWAL " > $2::bigint FOR UPDATE OF n SKIP LOCKED) "
        "DELETE FROM detent_nodes"
        "  WHERE id = ANY (ARRAY(SELECT id FROM quiet WHERE pg_try_advisory_xact_lock(id)))",
    [DT_PG_CENSUS] =
        "SELECT id, (SELECT count(*) FROM detent_worlds WHERE owner = n.id) AS worlds,"
        "  " NOW_MS " - joined_ms, address FROM detent_nodes n JOIN detent_members ON node = id "
        "WHERE id = $1::bigint OR " SINCE_RENEWAL " < least($2::bigint, lease_ms) ORDER BY worlds, id",
    [DT_PG_OWN_WORLDS] = "SELECT id FROM detent_worlds WHERE owner = $1::bigint",
    [DT_PG_GIVE] =
        "UPDATE detent_worlds SET owner = $3::bigint, epoch = epoch + 1 WHERE " LEASE " RETURNING key",
    [DT_PG_LEAVE] = "DELETE FROM detent_nodes WHERE id = $1::bigint",
    [DT_PG_LIST] = "SELECT id FROM detent_worlds WHERE head > 0",
    // The owners are found by skipping through their index, so that this costs little however
    // many worlds there are. The order is random, so that the survivors share the work.
    [DT_PG_ORPHANS] =
        "WITH RECURSIVE owners (owner) AS (SELECT min(owner) FROM detent_worlds UNION ALL"
        "  SELECT (SELECT min(owner) FROM detent_worlds WHERE owner > o.owner) FROM owners o"
        "  WHERE o.owner IS NOT NULL) "
        "SELECT id FROM detent_worlds WHERE owner IN ("
        "  SELECT owner FROM owners w WHERE NOT " OWNER_LIVES ") ORDER BY random() LIMIT 512",
    [DT_PG_DIRECTORY] =
        "SELECT id, clock_ms, object_count, count, since_ms FROM (SELECT * FROM detent_worlds"
        "  WHERE id > $1::bytea AND head > 0 AND object_count >= 0 ORDER BY id LIMIT $2::bigint) w "
        "LEFT JOIN detent_backlogs ON world = key ORDER BY id",
    // The OFFSET keeps the planner from starting at the worlds, of which there may be far more.
    [DT_PG_BACKLOG_DIRECTORY] =
        "SELECT id, clock_ms, object_count, count, since_ms FROM detent_backlogs b,"
        "  LATERAL (SELECT * FROM detent_worlds WHERE key = b.world OFFSET 0) w "
        "WHERE count > 0 AND id > $1::bytea ORDER BY id LIMIT $2::bigint",
    [DT_PG_WORST_BACKLOG] = "SELECT max(count), min(since_ms) FROM detent_backlogs",
    [DT_PG_UNKNOWN_BACKLOGS] =
        "SELECT id FROM detent_worlds WHERE owner IS NULL AND key = ANY (ARRAY("
        "  SELECT world FROM detent_backlogs WHERE count IS NULL ORDER BY random() LIMIT 16))",
    [DT_PG_LOOK_UP] =
        "SELECT n.id, n.address FROM detent_worlds w LEFT JOIN detent_nodes n"
        "  ON n.id = w.owner AND n.id <> $2::bigint AND n.expires_ms > " NOW_MS " "
        "WHERE w.id = $1::bytea",
    [DT_PG_CREATE] = "INSERT INTO detent_worlds (id) VALUES ($1::bytea) ON CONFLICT (id) DO NOTHING",
    // It waits for an append that is still committing, and then sees that row too. The owner is
    // compared with the one in this statement's snapshot, in which a newer node may be missing.
    // Its commit need not wait for the disk, since nothing is served before the next append's has.
    [DT_PG_ACQUIRE] =
        "WITH seen AS MATERIALIZED (SELECT key, epoch, owner FROM detent_worlds w WHERE id = $1::bytea"
        "  AND (owner IS NULL OR owner = $2::bigint OR NOT " OWNER_LIVES ")) "
        "UPDATE detent_worlds w SET owner = $2::bigint, epoch = " NEXT_EPOCH " FROM seen "
        "WHERE w.key = seen.key AND w.epoch = seen.epoch "
        "RETURNING w.key, w.epoch, head, checkpoint, clock_ms, greatest(0, " NOW_MS " - written_ms),"
        "  (seen.owner <> $2::bigint)::int::bigint,"
        "  CASE WHEN $3::bigint > 0 THEN set_config('synchronous_commit', 'off', true) END",
    [DT_PG_RELEASE] =
        "WITH unused AS (DELETE FROM detent_worlds WHERE " LEASE " AND head = 0 RETURNING key),"
        "used AS (UPDATE detent_worlds SET owner = NULL, epoch = epoch + 1"
        "  WHERE " LEASE " AND head > 0 RETURNING key) "
        "SELECT key FROM unused UNION ALL SELECT key FROM used",
    [DT_PG_APPEND] = APPEND_ROWS " SELECT place FROM moved",
    // Also for backlogs, where a count of -1 is no change, and bundles, which name their row's place.
    [DT_PG_APPEND_MORE] = APPEND_ROWS ","
        "stated AS (SELECT key, count, since_ms FROM unnest($9::bigint[], $10::bigint[])"
        "  WITH ORDINALITY AS b (count, since_ms, place) JOIN moved USING (place)),"
        "drained AS (DELETE FROM detent_backlogs"
        "  WHERE world = ANY (ARRAY(SELECT key FROM stated WHERE count = 0))),"
        "behind AS (INSERT INTO detent_backlogs SELECT * FROM stated WHERE count > 0"
        "  ON CONFLICT (world) DO UPDATE SET count = excluded.count, since_ms = excluded.since_ms),"
        DT_PG_PUT_BUNDLES("$11", "$12", "$13", "$14", "$15", "$16", "$17", "$18", "$19",
                          "place IN (SELECT place FROM moved)", "turn")
        "SELECT place FROM moved",
    // With the lease and no rows, it returns one row of nulls. A page ends after about a mebibyte.
    [DT_PG_READ] =
        "SELECT number, last_seq, page.clock_ms, checksum, records FROM detent_worlds LEFT JOIN ("
        "  SELECT *, sum(octet_length(records)) OVER (ORDER BY number) AS bytes FROM detent_log"
        "  WHERE world = $1::bigint AND number >= $3::bigint ORDER BY number LIMIT 2048) page"
        "  ON bytes - octet_length(records) < 1048576 WHERE " LEASE " ORDER BY number",
    [DT_PG_CHECKPOINT] =
        "UPDATE detent_worlds SET checkpoint = greatest(checkpoint, $3::bigint) "
        "WHERE " LEASE " AND head >= $3::bigint RETURNING key",
    [DT_PG_TRIM] =
        "WITH held AS (SELECT checkpoint FROM detent_worlds WHERE " LEASE "),"
        "gone AS (" DELETE_FIRST_ROWS("$1::bigint",
        "last_seq <= $3::bigint AND number < (SELECT checkpoint FROM held)") ") "
        "SELECT (SELECT count(*) FROM gone) FROM held",
    // A large world only gives up its id, for one that begins with a zero byte, and is swept later.
    [DT_PG_ERASE] =
        "WITH size AS (SELECT count(*) = 1024 OR coalesce(max(bytes), 0) >= " FEW_BYTES " AS is_large"
        "  FROM " FIRST_ROWS("$1::bigint", "true") " f),"
        "buried AS (UPDATE detent_worlds SET id = '\\x00'::bytea || int8send(key), owner = NULL,"
        "  epoch = epoch + 1, head = 0 WHERE " LEASE " AND (SELECT is_large FROM size) RETURNING key),"
        "erased AS (DELETE FROM detent_worlds WHERE " LEASE " AND NOT (SELECT is_large FROM size)"
        "  RETURNING key),"
        "gone AS (DELETE FROM detent_log WHERE world = (SELECT key FROM erased)),"
        "ended AS (SELECT key FROM erased UNION ALL SELECT key FROM buried),"
        "drained AS (DELETE FROM detent_backlogs WHERE world = (SELECT key FROM ended)) "
        "SELECT key FROM ended",
    [DT_PG_SWEEP] =
        "WITH buried AS MATERIALIZED (SELECT key FROM detent_worlds WHERE id < '\\x01'::bytea"
        "  ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED),"
        "gone AS (" DELETE_FIRST_ROWS("(SELECT key FROM buried)", "true") "),"
        "emptied AS (DELETE FROM detent_worlds WHERE key = (SELECT key FROM buried)"
        "  AND NOT EXISTS (SELECT FROM gone)) "
        "SELECT key FROM buried",
    DT_PG_AUDIT_STATEMENTS
};
// clang-format on
