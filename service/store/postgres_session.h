// One connection to PostgreSQL that never waits without a limit, and reconnects by itself.
#ifndef DT_STORE_POSTGRES_SESSION_H
#define DT_STORE_POSTGRES_SESSION_H

#include "store/backends.h"

#include <libpq-fe.h>

enum { DT_STATEMENTS_MAX = 72, DT_VALUES_MAX = 20 };

typedef struct dt_session {
    dt_store *store; // Whose message says what failed.
    char *address;
    PGconn *connection;
    int64_t timeout_ms;     // How long a call may hear nothing.
    int64_t next_dial_ms;   // Until then, calls fail at once.
    int64_t lost_ms;        // When a connection was last given up, or 0.
    bool is_in_transaction; // Then a lost connection is not replaced.
    bool was_warned;
    bool is_vetted; // It is known not to go through a transaction pooler.
    bool is_prepared[DT_STATEMENTS_MAX];
} dt_session;

// A statement's parameters, in PostgreSQL's binary form. Zero has none.
typedef struct dt_values {
    int count;
    const char *data[DT_VALUES_MAX];
    int sizes[DT_VALUES_MAX];
    uint64_t integers[DT_VALUES_MAX];
} dt_values;

void dt_values_add_integer(dt_values *values, int64_t integer);
void dt_values_add_bytes(dt_values *values, dt_bytes bytes);

// A one-dimensional array of bigint or bytea, in binary form.
void dt_array_open(dt_buffer *array, bool of_integers, size_t count);
void dt_array_add_integer(dt_buffer *array, int64_t integer);
void dt_array_add_bytes(dt_buffer *array, dt_bytes bytes);

// Before any other thread starts. It connects at the first call. False if memory ran out.
bool dt_session_init(dt_session *session, dt_store *store, const char *address, int64_t timeout_ms);
// Runs the statement, which is prepared under its number, to its commit. NULL, with the store's
// message set, if it failed or its outcome is unknown. The caller clears the result.
PGresult *dt_session_run(dt_session *session, int number, const char *sql, const dt_values *values);
// The same for statements with no parameters, whose results are not needed.
bool dt_session_run_script(dt_session *session, const char *sql);
bool dt_session_limit_waits(dt_session *session, int64_t timeout_ms);
void dt_session_close(dt_session *session);

// Of a bigint column, and of a bytea or text one. NULL is 0, or none.
int64_t dt_result_integer(const PGresult *result, int row, int column);
dt_bytes dt_result_bytes(const PGresult *result, int row, int column);

#endif
