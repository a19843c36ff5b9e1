// The PostgreSQL store's tables and statements. Every write to a world is fenced, in the same
// statement, by the world's epoch.
#ifndef DT_STORE_POSTGRES_SQL_H
#define DT_STORE_POSTGRES_SQL_H

#define DT_PG_NOW_MS "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"

typedef enum dt_pg_statement {
    DT_PG_FORMAT,
    DT_PG_FIRST_FORMAT,
    DT_PG_DURABILITY,
    DT_PG_JOIN,
    DT_PG_RENEW,
    DT_PG_EVICT,
    DT_PG_CENSUS,
    DT_PG_OWN_WORLDS,
    DT_PG_GIVE,
    DT_PG_LEAVE,
    DT_PG_LIST,
    DT_PG_ORPHANS,
    DT_PG_DIRECTORY,
    DT_PG_BACKLOG_DIRECTORY,
    DT_PG_WORST_BACKLOG,
    DT_PG_UNKNOWN_BACKLOGS,
    DT_PG_LOOK_UP,
    DT_PG_CREATE,
    DT_PG_ACQUIRE,
    DT_PG_RELEASE,
    DT_PG_APPEND,
    DT_PG_APPEND_MORE,
    DT_PG_READ,
    DT_PG_CHECKPOINT,
    DT_PG_TRIM,
    DT_PG_ERASE,
    DT_PG_SWEEP,
    DT_PG_AUDIT_INDEX,
    DT_PG_AUDIT_EXPIRE,
    DT_PG_AUDIT_FIND,
    DT_PG_AUDIT_FIND_ALL,
    DT_PG_AUDIT_READ,
    DT_PG_AUDIT_TAKE_OVER,
    DT_PG_STATEMENT_COUNT,
} dt_pg_statement;

extern const char *const dt_pg_statements[DT_PG_STATEMENT_COUNT];
// Starts a transaction in which no other node prepares the tables, and makes the one that holds
// the format's version.
extern const char dt_pg_begin_preparing[];
// Makes the tables of format 1, from which a new database is upgraded like any other.
extern const char dt_pg_create_tables[];
// Makes the tables of members, backlogs and the audit trail, if they are missing. Nodes of format 1
// never look at them, so they need not wait for the upgrade.
extern const char dt_pg_add_tables[];
// Brings format 1 to 2, unless a node of format 1 holds a lease or the tables are busy.
extern const char dt_pg_upgrade[];

#endif
