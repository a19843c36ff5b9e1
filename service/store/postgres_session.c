#include "store/postgres_session.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum { REDIAL_PAUSE_MS = 200, BIGINT_OID = 20, BYTEA_OID = 17, BINARY = 1 };
enum { POOLER_ROUNDS = 4, POOLER_TIMEOUT_MS = 2000 };

// The tables are used where they were made, though a new schema or a change of the role's search
// path would hide them. Only a search path in the connection's own options rules out the others.
static const char find_tables[] =
    "DO $$ DECLARE path name[] = current_schemas(false); homes name[]; BEGIN"
    "  SELECT array_agg(nspname ORDER BY array_position(path, nspname), nspname) INTO homes"
    "  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
    "  WHERE relname = 'detent_format' AND (nspname = ANY (path) OR"
    "    (pg_get_userbyid(relowner) = current_user AND"
    "     (SELECT source FROM pg_settings WHERE name = 'search_path') <> 'client'));"
    "  IF cardinality(homes) > 1 AND homes[1] <> ALL (path) THEN"
    "    RAISE 'the schemas % each have a store; put one on the search_path', homes;"
    "  ELSIF homes IS NOT NULL THEN"
    "    PERFORM set_config('search_path', quote_ident(homes[1]), false);"
    "  END IF; END $$";

void dt_values_add_bytes(dt_values *values, dt_bytes bytes) {
    values->data[values->count] = bytes.size ? bytes.data : "";
    values->sizes[values->count++] = bytes.size < INT_MAX ? (int)bytes.size : -1;
}

void dt_values_add_integer(dt_values *values, int64_t integer) {
    uint64_t *space = &values->integers[values->count];
    *space = htobe64((uint64_t)integer);
    dt_values_add_bytes(values, (dt_bytes){(const char *)space, sizeof *space});
}

void dt_array_open(dt_buffer *array, bool of_integers, size_t count) {
    // Dimensions, whether it has nulls, the elements' type, their count and the first index.
    const uint32_t head[] = {htobe32(1), 0, htobe32(of_integers ? BIGINT_OID : BYTEA_OID),
                             htobe32((uint32_t)count), htobe32(1)};
    dt_buffer_add(array, head, sizeof head);
}

void dt_array_add_integer(dt_buffer *array, int64_t integer) {
    uint64_t value = htobe64((uint64_t)integer);
    dt_array_add_bytes(array, (dt_bytes){(const char *)&value, sizeof value});
}

void dt_array_add_bytes(dt_buffer *array, dt_bytes bytes) {
    uint32_t size = htobe32((uint32_t)bytes.size);
    dt_buffer_add(array, &size, sizeof size);
    dt_buffer_add_bytes(array, bytes);
}

dt_bytes dt_result_bytes(const PGresult *result, int row, int column) {
    return (dt_bytes){PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)};
}

int64_t dt_result_integer(const PGresult *result, int row, int column) {
    dt_bytes bytes = dt_result_bytes(result, row, column);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        value = value << 8 | (unsigned char)bytes.data[i];
    }
    return (int64_t)value;
}

void dt_session_close(dt_session *session) {
    PQfinish(session->connection);
    session->connection = NULL;
    memset(session->is_prepared, 0, sizeof session->is_prepared);
}

static bool explain(dt_session *session, const char *cause) {
    return dt_store_explain(session->store->message, "PostgreSQL: %.*s", (int)strcspn(cause, "\n"),
                            cause);
}

static bool give_up(dt_session *session, const char *cause) {
    explain(session, cause ? cause : PQerrorMessage(session->connection));
    dt_session_close(session);
    session->lost_ms = dt_steady_ms();
    return false;
}

static bool await(dt_session *session, short events) {
    struct pollfd wanted = {.fd = PQsocket(session->connection), .events = events};
    int ready;
    while ((ready = poll(&wanted, 1, (int)session->timeout_ms)) < 0 && errno == EINTR) {
    }
    return ready > 0 || give_up(session, "it did not answer in time");
}

// A commit whose wait for the standby was cancelled reports success, with a warning.
static void take_notice(void *context, const PGresult *notice) {
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    ((dt_session *)context)->was_warned |= severity && strcmp(severity, "WARNING") == 0;
}

// The statement's last result is not its commit: that is done only when there are no more.
static PGresult *drain(dt_session *session) {
    PGconn *connection = session->connection;
    int unsent;
    while ((unsent = PQflush(connection)) == 1) {
        if (!await(session, POLLIN | POLLOUT) ||
            !(PQconsumeInput(connection) || give_up(session, NULL))) {
            return NULL;
        }
    }
    PGresult *last = NULL;
    bool ok = unsent == 0 || give_up(session, NULL);
    while (ok) {
        if (PQisBusy(connection)) {
            ok = await(session, POLLIN) && (PQconsumeInput(connection) || give_up(session, NULL));
            continue;
        }
        PGresult *result = PQgetResult(connection);
        if (!result) {
            break;
        }
        PQclear(last);
        last = result;
        ExecStatusType status = PQresultStatus(result);
        // A new connection also finds the new primary, if this one has stopped being it.
        ok = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK ||
             give_up(session, PQresultErrorMessage(result));
    }
    if (ok && !session->was_warned) {
        return last;
    }
    if (ok) {
        give_up(session, "a commit may not have reached the standby");
    }
    PQclear(last);
    return NULL;
}

static bool finish(dt_session *session, int was_sent) {
    PGresult *result = was_sent || give_up(session, NULL) ? drain(session) : NULL;
    PQclear(result);
    return result != NULL;
}

// A server process does not notice that its client has given up while it waits for a lock, so each
// new try would leave one more behind. Nor does it notice for hours that a machine has gone.
static bool send_limits(dt_session *session) {
    char sql[256];
    (void)snprintf(sql, sizeof sql,
                   "SET lock_timeout = %d; SET idle_in_transaction_session_timeout = '60s';"
                   "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2;"
                   "SET tcp_keepalives_count = 3",
                   (int)session->timeout_ms);
    return finish(session, PQsendQuery(session->connection, sql));
}

// As a variable, a default gives way to the address, a service file and the user's own variable.
static bool set_default(const char *variable, const char *value) {
    const char *given = getenv(variable);
    return (given && given[0]) || setenv(variable, value, true) == 0;
}

bool dt_session_init(dt_session *session, dt_store *store, const char *address,
                     int64_t timeout_ms) {
    *session = (dt_session){.store = store, .address = strdup(address), .timeout_ms = timeout_ms};
    return session->address && set_default("PGCONNECT_TIMEOUT", "2") &&
           set_default("PGTARGETSESSIONATTRS", "read-write");
}

// The blocking call is used because only it gives each host of a list its own connect_timeout.
static bool connect_to_server(dt_session *session) {
    const char *names[] = {"fallback_application_name", "dbname", NULL};
    const char *values[] = {"detent", session->address, NULL};
    session->connection = PQconnectdbParams(names, values, true);
    if (PQstatus(session->connection) != CONNECTION_OK ||
        PQsetnonblocking(session->connection, true) != 0) {
        session->next_dial_ms = dt_steady_ms() + REDIAL_PAUSE_MS;
        return give_up(session, NULL);
    }
    PQsetNoticeReceiver(session->connection, take_notice, session);
    return true;
}

// The server process that answers, or 0 if none does.
static long ask_process(dt_session *session) {
    PGresult *result =
        session->connection && (PQsendQuery(session->connection, "SELECT pg_backend_pid()") ||
                                give_up(session, NULL))
            ? drain(session)
            : NULL;
    long process = PQntuples(result) ? strtol(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    return process;
}

// A pooler makes up the process id that it announces. One that pools transactions also gives our
// process to a second client, or us another. A session pooler may have none to spare for that
// client.
static bool vet(dt_session *session) {
    long own = ask_process(session);
    if (!own || own == PQbackendPID(session->connection)) {
        return own;
    }
    dt_session second = {
        .store = session->store, .address = session->address, .timeout_ms = POOLER_TIMEOUT_MS};
    connect_to_server(&second);
    bool is_shared = false;
    for (int i = 0; i < POOLER_ROUNDS && !is_shared; i++) {
        is_shared = (i % 2 == 0 && ask_process(&second) == own) || ask_process(session) != own;
    }
    dt_session_close(&second);
    return session->connection &&
           (!is_shared ||
            give_up(session,
                    "it is behind a pooler in transaction mode, such as PgBouncer's, which "
                    "would share this node's session with other clients; connect "
                    "directly, or use session mode"));
}

static bool dial(dt_session *session) {
    if (session->is_in_transaction) {
        return explain(session, "the connection was lost");
    }
    if (dt_steady_ms() < session->next_dial_ms) {
        return explain(session, "it could not be reached a moment ago");
    }
    if (!connect_to_server(session) || !(session->is_vetted || vet(session))) {
        return false;
    }
    session->is_vetted = true;
    // The fences rely on read committed. A server that is set not to wait for the disk or the
    // standby would lose acknowledged writes.
    return send_limits(session) && finish(session, PQsendQuery(session->connection, find_tables)) &&
           finish(session,
                  PQsendQuery(session->connection,
                              "SET default_transaction_isolation = 'read committed';"
                              "SET client_min_messages = warning; SET jit = off;"
                              "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
                              "SELECT set_config('synchronous_commit', 'on', false) WHERE "
                              "current_setting('synchronous_commit') <> 'remote_apply'"));
}

static bool get_ready(dt_session *session) {
    session->was_warned = false;
    return session->connection || dial(session);
}

bool dt_session_limit_waits(dt_session *session, int64_t timeout_ms) {
    session->timeout_ms = timeout_ms;
    return get_ready(session) && send_limits(session);
}

bool dt_session_run_script(dt_session *session, const char *sql) {
    return get_ready(session) && finish(session, PQsendQuery(session->connection, sql));
}

PGresult *dt_session_run(dt_session *session, int number, const char *sql,
                         const dt_values *values) {
    int formats[DT_VALUES_MAX];
    for (int i = 0; i < values->count; i++) {
        formats[i] = BINARY;
    }
    char name[16];
    (void)snprintf(name, sizeof name, "detent%d", number);
    if (!get_ready(session) ||
        (!session->is_prepared[number] &&
         !finish(session, PQsendPrepare(session->connection, name, sql, 0, NULL)))) {
        return NULL;
    }
    session->is_prepared[number] = true;
    return PQsendQueryPrepared(session->connection, name, values->count, values->data,
                               values->sizes, formats, BINARY) ||
                   give_up(session, NULL)
               ? drain(session)
               : NULL;
}
