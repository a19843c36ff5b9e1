// The PostgreSQL store as a whole: opening it, and this node's place in the cluster.
#include "store/postgres.h"

#include "api/crypto.h"
#include "api/text.h"

#include <stdlib.h>

// Before it has joined there is no lease to protect, and a migration or a copy may be slow.
enum { USUAL_TIMEOUT_MS = 60000 };

static const dt_values no_values = {0};

dt_store_status dt_postgres_do(dt_store *store, dt_pg_statement statement,
                               const dt_values *values) {
    PGresult *result = dt_postgres_run(store, statement, values);
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status visit_ids(dt_store *store, dt_pg_statement statement,
                                 const dt_values *values, dt_world_visitor *visit, void *context) {
    PGresult *result = dt_postgres_run(store, statement, values);
    for (int i = 0;
         result && i < PQntuples(result) && visit(context, dt_result_bytes(result, i, 0));) {
        i++;
    }
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status list(dt_store *store, dt_world_visitor *visit, void *context) {
    return visit_ids(store, DT_PG_LIST, &no_values, visit, context);
}

// After a restart of the database no node has a session, and each is given a lease to come back.
static dt_store_status orphans(dt_store *store, dt_world_visitor *visit, void *context) {
    dt_postgres *own = (dt_postgres *)store;
    dt_values values = {0};
    dt_values_add_integer(&values, own->self.id);
    dt_values_add_integer(&values, DT_EVICTION_MS);
    bool evicts = !own->session.lost_ms || dt_steady_ms() - own->session.lost_ms > own->lease_ms;
    return evicts && dt_postgres_do(store, DT_PG_EVICT, &values)
               ? DT_STORE_UNKNOWN
               : visit_ids(store, DT_PG_ORPHANS, &no_values, visit, context);
}

static dt_store_status own_worlds(dt_store *store, dt_world_visitor *visit, void *context) {
    dt_values values = {0};
    dt_values_add_integer(&values, ((dt_postgres *)store)->self.id);
    return visit_ids(store, DT_PG_OWN_WORLDS, &values, visit, context);
}

static dt_store_status take_census(dt_store *store, int64_t membership_ms, dt_census *census) {
    int64_t self = ((dt_postgres *)store)->self.id;
    dt_values values = {0};
    dt_values_add_integer(&values, self);
    dt_values_add_integer(&values, DT_EVICTION_MS);
    PGresult *result = dt_postgres_run(store, DT_PG_CENSUS, &values);
    *census = (dt_census){0};
    for (int i = 0; i < PQntuples(result); i++) {
        int64_t id = dt_result_integer(result, i, 0);
        census->has_most = id == self;
        if (id == self) {
            census->own_count = dt_result_integer(result, i, 1);
        } else if (!census->emptiest.id && dt_result_integer(result, i, 2) >= membership_ms) {
            census->emptiest.id = id;
            census->least_count = dt_result_integer(result, i, 1);
            dt_text_terminate(dt_result_bytes(result, i, 3), census->emptiest.address,
                              sizeof census->emptiest.address);
        }
    }
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status directory(dt_store *store, dt_bytes after, size_t limit, bool needs_backlog,
                                 dt_directory_visitor *visit, void *context) {
    dt_values values = {0};
    dt_values_add_bytes(&values, after);
    dt_values_add_integer(&values, (int64_t)limit);
    PGresult *result =
        dt_postgres_run(store, needs_backlog ? DT_PG_BACKLOG_DIRECTORY : DT_PG_DIRECTORY, &values);
    for (int i = 0; result && i < PQntuples(result); i++) {
        visit(context, &(dt_directory_entry){
                           dt_result_bytes(result, i, 0),
                           dt_result_integer(result, i, 1),
                           (size_t)dt_result_integer(result, i, 2),
                           {dt_result_integer(result, i, 3), dt_result_integer(result, i, 4)}});
    }
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status sweep(dt_store *store, bool *more) {
    PGresult *result = dt_postgres_run(store, DT_PG_SWEEP, &no_values);
    *more = PQntuples(result) > 0;
    PQclear(result);
    return !result ? DT_STORE_UNKNOWN : *more ? DT_STORE_OK : dt_postgres_sweep_levels(store, more);
}

static dt_store_status survey_backlogs(dt_store *store, dt_backlog *worst, dt_world_visitor *visit,
                                       void *context) {
    PGresult *result = dt_postgres_run(store, DT_PG_WORST_BACKLOG, &no_values);
    if (!result) {
        return DT_STORE_UNKNOWN;
    }
    *worst = (dt_backlog){dt_result_integer(result, 0, 0), dt_result_integer(result, 0, 1)};
    PQclear(result);
    return visit_ids(store, DT_PG_UNKNOWN_BACKLOGS, &no_values, visit, context);
}

static dt_store_status extend_lease(dt_store *store, bool may_join) {
    dt_postgres *own = (dt_postgres *)store;
    dt_values values = {0};
    dt_values_add_integer(&values, own->self.id);
    dt_values_add_integer(&values, own->lease_ms);
    if (may_join) {
        dt_values_add_bytes(&values, dt_string(own->self.address));
    }
    PGresult *result = dt_postgres_run(store, may_join ? DT_PG_JOIN : DT_PG_RENEW, &values);
    dt_store_status status =
        !result             ? DT_STORE_UNKNOWN
        : PQntuples(result) ? DT_STORE_OK
                            : dt_store_fail(store, DT_STORE_FENCED, "another node has evicted it");
    PQclear(result);
    return status;
}

static dt_store_status renew(dt_store *store) {
    return extend_lease(store, !((dt_postgres *)store)->lease_ms);
}

static dt_store_status join(dt_store *store, dt_node_name *self, int64_t lease_ms) {
    dt_postgres *own = (dt_postgres *)store;
    self->id = own->self.id;
    own->self = *self;
    own->lease_ms = lease_ms;
    // A call that hangs must leave time to renew on a new connection.
    return dt_session_limit_waits(&own->session, lease_ms / 2) ? extend_lease(store, true)
                                                               : DT_STORE_UNKNOWN;
}

static dt_store_status leave(dt_store *store) {
    dt_values values = {0};
    dt_values_add_integer(&values, ((dt_postgres *)store)->self.id);
    return dt_postgres_do(store, DT_PG_LEAVE, &values);
}

static dt_store_status begin(dt_store *store) {
    dt_session *session = &((dt_postgres *)store)->session;
    session->is_in_transaction = dt_session_run_script(session, "BEGIN");
    return session->is_in_transaction ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status commit(dt_store *store) {
    dt_session *session = &((dt_postgres *)store)->session;
    bool ok = dt_session_run_script(session, "COMMIT");
    session->is_in_transaction = false;
    return ok ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static const char *caveat(dt_store *store) {
    PGresult *result = dt_postgres_run(store, DT_PG_DURABILITY, &no_values);
    const char *text = NULL;
    if (result && !dt_result_integer(result, 0, 0)) {
        text = "PostgreSQL runs with fsync off, so its crash can lose acknowledged writes";
    } else if (result && !dt_result_integer(result, 0, 1)) {
        text = "PostgreSQL has no synchronous standby, so a failover can lose acknowledged writes";
    }
    PQclear(result);
    return text;
}

static void close_store(dt_store *store) {
    dt_postgres *own = (dt_postgres *)store;
    dt_session_close(&own->session);
    free(own->session.address);
    free(own);
}

static const dt_store_methods methods = {.list = list,
                                         .acquire = dt_postgres_acquire,
                                         .renew = renew,
                                         .release = dt_postgres_release,
                                         .append = dt_postgres_append_with_levels,
                                         .read = dt_postgres_read,
                                         .checkpoint = dt_postgres_checkpoint,
                                         .trim = dt_postgres_trim,
                                         .erase = dt_postgres_erase,
                                         .close = close_store};

static bool read_format(dt_postgres *own, unsigned char secret[DT_SECRET_BYTES]) {
    PGresult *result = dt_postgres_run(&own->store, DT_PG_FORMAT, &no_values);
    bool ok = result != NULL;
    if (ok && PQntuples(result)) {
        dt_bytes stored = dt_result_bytes(result, 0, 1);
        own->format = dt_result_integer(result, 0, 0);
        if (own->format > DT_STORE_FORMAT_VERSION) {
            ok = dt_store_explain(own->store.message,
                                  "the PostgreSQL store has format %lld, which is newer than this "
                                  "build reads (%d); upgrade detent",
                                  (long long)own->format, DT_STORE_FORMAT_VERSION);
        } else if (stored.size == DT_SECRET_BYTES && own->format > 0) {
            memcpy(secret, stored.data, DT_SECRET_BYTES);
        } else {
            ok = dt_store_explain(own->store.message,
                                  "the table detent_format is damaged: it needs a version above 0 "
                                  "and a secret of %d bytes",
                                  DT_SECRET_BYTES);
        }
    }
    PQclear(result);
    return ok;
}

static dt_store_status review(dt_store *store, dt_cluster_info *info) {
    dt_postgres *own = (dt_postgres *)store;
    bool ok = (own->format >= DT_STORE_FORMAT_VERSION ||
               dt_session_run_script(&own->session, dt_pg_upgrade)) &&
              read_format(own, info->secret);
    info->is_upgrade_pending = own->format < DT_STORE_FORMAT_VERSION;
    return ok ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static const dt_sharing_methods sharing = {.join = join,
                                           .review = review,
                                           .leave = leave,
                                           .locate = dt_postgres_locate,
                                           .orphans = orphans,
                                           .take_census = take_census,
                                           .own_worlds = own_worlds,
                                           .give = dt_postgres_give,
                                           .directory = directory,
                                           .begin = begin,
                                           .commit = commit,
                                           .caveat = caveat,
                                           .sweep = sweep,
                                           .survey_backlogs = survey_backlogs};

// On failure the connection is closed, which undoes the transaction.
static bool prepare_tables(dt_postgres *own) {
    dt_session *session = &own->session;
    unsigned char secret[DT_SECRET_BYTES];
    if (!dt_random(secret, sizeof secret) ||
        !dt_session_run_script(session, dt_pg_begin_preparing) || !read_format(own, secret)) {
        return false;
    }
    dt_values values = {0};
    dt_values_add_bytes(&values, (dt_bytes){(const char *)secret, sizeof secret});
    return dt_session_run_script(session, dt_pg_add_tables) &&
           (own->format || (dt_session_run_script(session, dt_pg_create_tables) &&
                            !dt_postgres_do(&own->store, DT_PG_FIRST_FORMAT, &values) &&
                            dt_session_run_script(session, dt_pg_upgrade))) &&
           dt_session_run_script(session, dt_pg_create_level_tables) &&
           dt_session_run_script(session, "COMMIT");
}

dt_store *dt_postgres_store_open(const char *address, char message[DT_STORE_MESSAGE_BYTES]) {
    if (!dt_postgres_check_address(address, message)) {
        return NULL;
    }
    dt_postgres *own = calloc(1, sizeof *own);
    if (!own) {
        dt_store_explain(message, "memory ran out");
        return NULL;
    }
    own->store = (dt_store){.methods = &methods,
                            .sharing = &sharing,
                            .audit = &dt_postgres_audit,
                            .levels = &dt_postgres_levels,
                            .message = "memory ran out"};
    if (dt_session_init(&own->session, &own->store, address, USUAL_TIMEOUT_MS) &&
        dt_random(&own->self.id, sizeof own->self.id) && prepare_tables(own)) {
        own->self.id = -1 - (own->self.id & INT64_MAX); // See dt_pg_upgrade.
        return &own->store;
    }
    dt_store_explain(message, "%s", own->store.message);
    close_store(&own->store);
    return NULL;
}
