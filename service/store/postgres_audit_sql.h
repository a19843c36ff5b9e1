// The audit trail's tables and statements, for postgres_sql.c.
#ifndef DT_STORE_POSTGRES_AUDIT_SQL_H
#define DT_STORE_POSTGRES_AUDIT_SQL_H

#include "store/audit.h"

// clang-format off
#define DT_PG_SERIAL_BITS DT_TEXT_OF(DT_SERIAL_BITS)
#define DT_PG_NEWEST " ORDER BY position DESC LIMIT " DT_TEXT_OF(DT_POSITIONS_MAX)
// Rows leave at the oldest end, so the usual fifth of the table would be a long wait for a vacuum.
#define DT_PG_EAGER_VACUUM " WITH (autovacuum_vacuum_scale_factor = 0.01)"

// Ids stay bytes until the view shows them, so that no encoding of the database can fail a flush.
#define DT_PG_AUDIT_TABLES \
    "CREATE SEQUENCE detent_audit_serial;" \
    "CREATE TABLE detent_audit (position bigint PRIMARY KEY, expires_ms bigint NOT NULL," \
    "  life bigint NOT NULL, checksum bigint NOT NULL, world bytea NOT NULL, lines bytea NOT NULL," \
    "  commits bytea NOT NULL, keys bigint[] NOT NULL)" DT_PG_EAGER_VACUUM ";" \
    "CREATE INDEX ON detent_audit (expires_ms);" \
    "CREATE TABLE detent_audit_unindexed (position bigint PRIMARY KEY);" \
    "CREATE TABLE detent_audit_keys (key bigint, position bigint, PRIMARY KEY (key, position))" \
    DT_PG_EAGER_VACUUM ";" \
    "CREATE VIEW detent_commits (world, run, unix_ms, object, command, actor, item, count) AS" \
    "  SELECT convert_from(world, 'UTF8'), line->>0, position >> " DT_PG_SERIAL_BITS ", line->>1," \
    "    line->>2, line->>3, line->>4, (line->>5)::bigint" \
    "  FROM detent_audit, jsonb_array_elements(convert_from(lines, 'UTF8')::jsonb) AS line;"

// The last parts of a WITH. The parameters are those of dt_values_add_bundles.
#define DT_PG_PUT_BUNDLES(a, b, c, d, e, f, g, h, i, test, order) \
    "bundles AS (SELECT * FROM unnest(" a "::bigint[], " b "::bigint[], " c "::bigint[]," \
    "    " d "::bigint[], " e "::bigint[], " f "::bytea[], " g "::bytea[], " h "::bytea[]," \
    "    " i "::bytea[]) WITH ORDINALITY" \
    "  AS b (place, start, expires_ms, life, checksum, world, lines, commits, keys, turn)" \
    "  WHERE " test " ORDER BY " order ")," \
    "kept AS (INSERT INTO detent_audit SELECT" \
    "    start + nextval('detent_audit_serial') % (1 << " DT_PG_SERIAL_BITS "), expires_ms, life," \
    "    checksum, world, lines, commits, encode(keys, 'escape')::bigint[] FROM bundles" \
    "  RETURNING position)," \
    "queued AS (INSERT INTO detent_audit_unindexed SELECT position FROM kept) "

// Of the bundles in `chosen`, the first few with their keys, since flushes wait for the statement.
#define DT_PG_FEW_BUNDLES \
    "few AS MATERIALIZED (SELECT position, keys FROM (SELECT position, keys," \
    "    sum(cardinality(keys)) OVER (ORDER BY position) - cardinality(keys) AS earlier" \
    "  FROM detent_audit WHERE position = ANY (ARRAY(TABLE chosen))) a WHERE earlier < 1024),"
#define DT_PG_SOME_ARE_LEFT \
    "SELECT (count(*) = 256 OR count(*) > (SELECT count(*) FROM few))::int::bigint FROM chosen"

// Indexing waits for what another node is indexing, since a search must not pass that by.
#define DT_PG_AUDIT_STATEMENTS \
    [DT_PG_AUDIT_INDEX] = \
        "WITH chosen AS MATERIALIZED (SELECT position FROM detent_audit_unindexed" \
        "  ORDER BY position LIMIT 256 FOR UPDATE)," DT_PG_FEW_BUNDLES \
        "entered AS (INSERT INTO detent_audit_keys SELECT unnest(keys), position FROM few" \
        "  ON CONFLICT DO NOTHING)," \
        "done AS (DELETE FROM detent_audit_unindexed WHERE position = ANY (ARRAY(TABLE chosen))" \
        "  AND position <= coalesce((SELECT max(position) FROM few), position)) " \
        DT_PG_SOME_ARE_LEFT, \
    [DT_PG_AUDIT_EXPIRE] = \
        "WITH chosen AS MATERIALIZED (SELECT position FROM detent_audit a" \
        "  WHERE expires_ms <= $1::bigint" \
        "  AND NOT EXISTS (SELECT FROM detent_audit_unindexed WHERE position = a.position OFFSET 0)" \
        "  ORDER BY expires_ms LIMIT 256 FOR UPDATE SKIP LOCKED)," DT_PG_FEW_BUNDLES \
        "gone AS (DELETE FROM detent_audit WHERE position = ANY (ARRAY(SELECT position FROM few)))," \
        "forgotten AS (DELETE FROM detent_audit_keys WHERE ctid = ANY (ARRAY(SELECT" \
        "  (SELECT ctid FROM detent_audit_keys WHERE key = each_key AND position = few.position)" \
        "  FROM few, unnest(keys) AS each_key))) " \
        DT_PG_SOME_ARE_LEFT, \
    [DT_PG_AUDIT_FIND] = \
        "SELECT position FROM detent_audit_keys" \
        "  WHERE position BETWEEN $1::bigint AND $2::bigint AND key = $3::bigint" DT_PG_NEWEST, \
    [DT_PG_AUDIT_FIND_ALL] = \
        "SELECT position FROM detent_audit WHERE position BETWEEN $1::bigint AND $2::bigint" \
        DT_PG_NEWEST, \
    [DT_PG_AUDIT_READ] = \
        "SELECT position, expires_ms, life, checksum, world, lines, commits FROM detent_audit" \
        "  WHERE position = ANY ($1::bigint[]) ORDER BY position DESC", \
    [DT_PG_AUDIT_TAKE_OVER] = \
        "WITH " DT_PG_PUT_BUNDLES("$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", \
        "NOT EXISTS (SELECT FROM detent_audit a WHERE a.checksum = b.checksum" \
        "  AND position >= start AND position < start + (1 << " DT_PG_SERIAL_BITS ") OFFSET 0)", \
        "turn DESC") "SELECT 1",
// clang-format on

#endif
