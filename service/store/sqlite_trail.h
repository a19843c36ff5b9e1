// The audit trail in a SQLite database: the store's own file, or one in memory.
#ifndef DT_STORE_SQLITE_TRAIL_H
#define DT_STORE_SQLITE_TRAIL_H

#include "store/audit.h"

#include <sqlite3.h>

enum { DT_TRAIL_STATEMENTS = 12 };

typedef struct dt_trail {
    dt_audit_methods methods; // The store's `audit` points here.
    dt_store *store;
    sqlite3 *db; // NULL until it has the trail's tables.
    // A transaction that writes. `finish` commits if `ok`, and otherwise rolls back.
    bool (*begin)(dt_store *store);
    dt_store_status (*finish)(dt_store *store, bool ok);
    sqlite3_stmt *statements[DT_TRAIL_STATEMENTS]; // Each is prepared at its first use.
    dt_buffer keys, words;
} dt_trail;

extern const char dt_trail_schema[];

void dt_trail_init(dt_trail *trail, dt_store *store, bool (*begin)(dt_store *store),
                   dt_store_status (*finish)(dt_store *store, bool ok));
// Inside the caller's transaction. False with the store's message.
bool dt_trail_put(dt_trail *trail, const dt_audited *audited);
// Before the database is closed.
void dt_trail_free(dt_trail *trail);

#endif
