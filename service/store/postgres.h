// The PostgreSQL store, shared by its files.
#ifndef DT_STORE_POSTGRES_H
#define DT_STORE_POSTGRES_H

#include "store/audit.h"
#include "store/postgres_session.h"
#include "store/postgres_sql.h"

typedef struct dt_postgres {
    dt_store store;
    dt_session session;
    dt_node_name self;
    int64_t lease_ms; // 0 until it joins: its worlds are then anyone's for the taking.
    bool is_in_doubt; // Of an erase, or of a change to a level.
    int64_t format;   // As last read. 0 in a new database.
} dt_postgres;

static inline PGresult *dt_postgres_run(dt_store *store, dt_pg_statement statement,
                                        const dt_values *values) {
    return dt_session_run(&((dt_postgres *)store)->session, (int)statement,
                          dt_pg_statements[statement], values);
}

// Runs a statement whose result is not needed.
dt_store_status dt_postgres_do(dt_store *store, dt_pg_statement statement, const dt_values *values);

// postgres_address.c

bool dt_postgres_check_address(const char *address, char message[DT_STORE_MESSAGE_BYTES]);

// postgres_audit.c

extern const dt_audit_methods dt_postgres_audit;

enum { DT_BUNDLE_COLUMNS = 9 };

// Bundles as a statement's parameters. Zero has none.
typedef struct dt_bundle_columns {
    int64_t place; // Of the row that the next bundles go with, from 1.
    size_t count;
    dt_buffer arrays[DT_BUNDLE_COLUMNS];
    dt_buffer keys, text;
} dt_bundle_columns;

// Its context is the columns. False if memory ran out.
dt_bundle_visitor dt_bundle_columns_add;
bool dt_values_add_bundles(dt_values *values, dt_bundle_columns *columns);
void dt_bundle_columns_free(dt_bundle_columns *columns);
// postgres_levels.c

extern const char dt_pg_create_level_tables[];
extern const dt_level_methods dt_postgres_levels;
// A flush that changes a world's revision stores that in the same transaction.
void dt_postgres_append_with_levels(dt_store *store, dt_append *appends, size_t count);
dt_store_status dt_postgres_sweep_levels(dt_store *store, bool *more);

// postgres_worlds.c

dt_store_status dt_postgres_settle(dt_store *store);
dt_store_status dt_postgres_acquire(dt_store *store, dt_bytes world_id, bool create,
                                    dt_acquisition *acquired);
dt_store_status dt_postgres_locate(dt_store *store, dt_bytes world_id, dt_node_name *owner);
dt_store_status dt_postgres_release(dt_store *store, dt_lease lease);
dt_store_status dt_postgres_give(dt_store *store, dt_lease lease, int64_t node_id);
void dt_postgres_append(dt_store *store, dt_append *appends, size_t count);
dt_store_status dt_postgres_read(dt_store *store, dt_lease lease, int64_t index,
                                 dt_row_visitor *visit, void *context);
dt_store_status dt_postgres_checkpoint(dt_store *store, dt_lease lease, int64_t index);
dt_store_status dt_postgres_trim(dt_store *store, dt_lease lease, int64_t horizon_seq, bool *more);
dt_store_status dt_postgres_erase(dt_store *store, dt_lease lease);

#endif
