// What the PostgreSQL store does with one world's lease and log.
#include "api/text.h"
#include "store/postgres.h"

enum { ACQUIRE_TRIES = 4 };

static dt_store_status fenced(dt_store *store) {
    return dt_store_fail(store, DT_STORE_FENCED, "another lease on the world has begun");
}

static void add_world_and_node(dt_values *values, dt_store *store, dt_bytes world_id) {
    dt_values_add_bytes(values, world_id);
    dt_values_add_integer(values, ((dt_postgres *)store)->self.id);
}

static dt_store_status try_to_take(dt_store *store, dt_bytes world_id, dt_acquisition *acquired) {
    dt_values values = {0};
    add_world_and_node(&values, store, world_id);
    dt_values_add_integer(&values, !((dt_postgres *)store)->session.is_in_transaction);
    PGresult *result = dt_postgres_run(store, DT_PG_ACQUIRE, &values);
    dt_store_status status = !result             ? DT_STORE_UNKNOWN
                             : PQntuples(result) ? DT_STORE_OK
                                                 : DT_STORE_FENCED;
    if (status == DT_STORE_OK) {
        *acquired = (dt_acquisition){
            .lease = {dt_result_integer(result, 0, 0), dt_result_integer(result, 0, 1)},
            .was_anothers = dt_result_integer(result, 0, 6) != 0,
            .head = dt_result_integer(result, 0, 2),
            .checkpoint = dt_result_integer(result, 0, 3),
            .clock_ms = dt_result_integer(result, 0, 4),
            .elapsed_ms = dt_result_integer(result, 0, 5)};
    }
    PQclear(result);
    return status;
}

// A write of unknown outcome may show here and not have reached the standby. Any later commit
// that does reach it takes that write along.
dt_store_status dt_postgres_settle(dt_store *store) {
    dt_postgres *own = (dt_postgres *)store;
    if (own->is_in_doubt && store->methods->renew(store) != DT_STORE_OK) {
        return DT_STORE_UNKNOWN;
    }
    own->is_in_doubt = false;
    return DT_STORE_OK;
}

static dt_store_status confirm_absence(dt_store *store) {
    return dt_postgres_settle(store) ? DT_STORE_UNKNOWN : DT_STORE_ABSENT;
}

dt_store_status dt_postgres_locate(dt_store *store, dt_bytes world_id, dt_node_name *owner) {
    dt_values values = {0};
    add_world_and_node(&values, store, world_id);
    PGresult *result = dt_postgres_run(store, DT_PG_LOOK_UP, &values);
    dt_store_status status = !result             ? DT_STORE_UNKNOWN
                             : PQntuples(result) ? DT_STORE_OK
                                                 : confirm_absence(store);
    if (status == DT_STORE_OK && !PQgetisnull(result, 0, 0)) {
        *owner = (dt_node_name){.id = dt_result_integer(result, 0, 0)};
        dt_text_terminate(dt_result_bytes(result, 0, 1), owner->address, sizeof owner->address);
        status = DT_STORE_OWNED;
    }
    PQclear(result);
    return status;
}

dt_store_status dt_postgres_acquire(dt_store *store, dt_bytes world_id, bool create,
                                    dt_acquisition *acquired) {
    dt_values id = {0};
    dt_values_add_bytes(&id, world_id);
    // Between two statements another node may create, take or erase it.
    for (int i = 0; i < ACQUIRE_TRIES; i++) {
        dt_store_status status = dt_postgres_locate(store, world_id, &acquired->owner);
        if (status == DT_STORE_ABSENT && create) {
            status = dt_postgres_do(store, DT_PG_CREATE, &id);
        }
        status = status ? status : try_to_take(store, world_id, acquired);
        if (status == DT_STORE_OK && !acquired->head && !create) {
            status = dt_postgres_release(store, acquired->lease);
            return status == DT_STORE_UNKNOWN ? status : DT_STORE_ABSENT;
        }
        if (status != DT_STORE_FENCED) {
            return status;
        }
    }
    return dt_store_fail(store, DT_STORE_UNKNOWN, "the world keeps changing hands");
}

static void add_lease(dt_values *values, dt_lease lease) {
    dt_values_add_integer(values, lease.key);
    dt_values_add_integer(values, lease.epoch);
}

// For a statement that returns a row if the lease held. `first` gets its first column.
static dt_store_status run_fenced(dt_store *store, dt_pg_statement statement, dt_lease lease,
                                  const int64_t *integers, size_t count, int64_t *first) {
    dt_values values = {0};
    add_lease(&values, lease);
    for (size_t i = 0; i < count; i++) {
        dt_values_add_integer(&values, integers[i]);
    }
    PGresult *result = dt_postgres_run(store, statement, &values);
    dt_store_status status = !result             ? DT_STORE_UNKNOWN
                             : PQntuples(result) ? DT_STORE_OK
                                                 : fenced(store);
    if (first && status == DT_STORE_OK) {
        *first = dt_result_integer(result, 0, 0);
    }
    PQclear(result);
    return status;
}

dt_store_status dt_postgres_release(dt_store *store, dt_lease lease) {
    return run_fenced(store, DT_PG_RELEASE, lease, NULL, 0, NULL);
}

dt_store_status dt_postgres_give(dt_store *store, dt_lease lease, int64_t node_id) {
    return run_fenced(store, DT_PG_GIVE, lease, &node_id, 1, NULL);
}

dt_store_status dt_postgres_checkpoint(dt_store *store, dt_lease lease, int64_t index) {
    return run_fenced(store, DT_PG_CHECKPOINT, lease, &index, 1, NULL);
}

dt_store_status dt_postgres_trim(dt_store *store, dt_lease lease, int64_t horizon_seq, bool *more) {
    int64_t deleted = 0;
    dt_store_status status = run_fenced(store, DT_PG_TRIM, lease, &horizon_seq, 1, &deleted);
    *more = deleted > 0;
    return status;
}

dt_store_status dt_postgres_erase(dt_store *store, dt_lease lease) {
    dt_store_status status = run_fenced(store, DT_PG_ERASE, lease, NULL, 0, NULL);
    ((dt_postgres *)store)->is_in_doubt |= status == DT_STORE_UNKNOWN;
    return status;
}

static bool checksum_of(int64_t key, const dt_row *row, int64_t *checksum) {
    return dt_store_checksum((int64_t[]){key, row->index, row->last_seq, row->clock_ms}, 4,
                             row->records, checksum);
}

enum { INTEGER_COLUMNS = 7 };

static bool build_columns(dt_buffer *columns, const dt_append *appends, size_t count) {
    bool ok = true;
    for (size_t column = 0; column <= INTEGER_COLUMNS; column++) {
        dt_array_open(&columns[column], column < INTEGER_COLUMNS, count);
    }
    for (const dt_append *at = appends; at < appends + count; at++) {
        int64_t checksum = 0;
        ok &= checksum_of(at->lease.key, &at->row, &checksum);
        const int64_t integers[INTEGER_COLUMNS] = {
            at->lease.key,    at->lease.epoch, at->row.index,   at->row.last_seq,
            at->row.clock_ms, checksum,        at->object_count};
        for (size_t column = 0; column < INTEGER_COLUMNS; column++) {
            dt_array_add_integer(&columns[column], integers[column]);
        }
        dt_array_add_bytes(&columns[INTEGER_COLUMNS], at->row.records);
    }
    for (size_t column = 0; column <= INTEGER_COLUMNS; column++) {
        ok &= !columns[column].failed;
    }
    return ok;
}

// What only some flushes have: backlogs that have changed, and commits for the audit trail.
typedef struct extras {
    dt_buffer counts, times;
    dt_bundle_columns bundles;
} extras;

static bool has_extras(const dt_append *appends, size_t count) {
    for (const dt_append *at = appends; at < appends + count; at++) {
        if (at->has_backlog || at->audited.commits.size) {
            return true;
        }
    }
    return false;
}

static bool add_extras(dt_values *values, extras *more, const dt_append *appends, size_t count) {
    bool ok = true;
    dt_array_open(&more->counts, true, count);
    dt_array_open(&more->times, true, count);
    for (const dt_append *at = appends; ok && at < appends + count; at++) {
        dt_array_add_integer(&more->counts, at->has_backlog ? at->backlog.count : -1);
        dt_array_add_integer(&more->times, at->backlog.since_ms);
        more->bundles.place++;
        ok = dt_audit_make_bundles(&at->audited, dt_bundle_columns_add, &more->bundles);
    }
    dt_values_add_bytes(values, dt_buffer_bytes(&more->counts));
    dt_values_add_bytes(values, dt_buffer_bytes(&more->times));
    return ok && !more->counts.failed && !more->times.failed &&
           dt_values_add_bundles(values, &more->bundles);
}

// NULL, with the store's message, if it failed.
static PGresult *run_append(dt_store *store, const dt_append *appends, size_t count) {
    dt_buffer columns[INTEGER_COLUMNS + 1] = {{0}};
    extras more = {0};
    dt_values values = {0};
    bool ok = build_columns(columns, appends, count);
    for (size_t column = 0; column < DT_COUNT(columns); column++) {
        dt_values_add_bytes(&values, dt_buffer_bytes(&columns[column]));
    }
    bool has_more = has_extras(appends, count);
    PGresult *result = NULL;
    if (ok && (!has_more || add_extras(&values, &more, appends, count))) {
        result = dt_postgres_run(store, has_more ? DT_PG_APPEND_MORE : DT_PG_APPEND, &values);
    } else {
        dt_store_explain(store->message, "memory ran out");
    }
    for (size_t column = 0; column < DT_COUNT(columns); column++) {
        dt_buffer_free(&columns[column]);
    }
    dt_buffer_free(&more.counts);
    dt_buffer_free(&more.times);
    dt_bundle_columns_free(&more.bundles);
    return result;
}

void dt_postgres_append(dt_store *store, dt_append *appends, size_t count) {
    PGresult *result = run_append(store, appends, count);
    dt_store_status otherwise = DT_STORE_UNKNOWN;
    if (result && (size_t)PQntuples(result) != count) {
        otherwise = fenced(store);
    }
    for (size_t i = 0; i < count; i++) {
        appends[i].status = otherwise;
    }
    for (int i = 0; result && i < PQntuples(result); i++) {
        size_t place = (size_t)dt_result_integer(result, i, 0) - 1;
        if (place < count) {
            appends[place].status = DT_STORE_OK;
        }
    }
    PQclear(result);
}

// Moves `*index` past the page, or to 0 at the end of the log or of the visitor's interest.
static dt_store_status visit_page(dt_store *store, const PGresult *page, int64_t key,
                                  int64_t *index, dt_row_visitor *visit, void *context) {
    *index = 0;
    for (int i = 0; i < PQntuples(page) && !PQgetisnull(page, i, 0); i++) {
        dt_row row = {dt_result_integer(page, i, 0), dt_result_integer(page, i, 1),
                      dt_result_integer(page, i, 2), dt_result_bytes(page, i, 4)};
        int64_t checksum;
        if (!checksum_of(key, &row, &checksum)) {
            return dt_store_fail(store, DT_STORE_UNKNOWN, "memory ran out");
        }
        if (checksum != dt_result_integer(page, i, 3)) {
            return dt_store_fail(store, DT_STORE_DAMAGED, "row %lld does not match its checksum",
                                 (long long)row.index);
        }
        if (!(*index = visit(context, &row) ? row.index + 1 : 0)) {
            break;
        }
    }
    return PQntuples(page) ? DT_STORE_OK : fenced(store);
}

dt_store_status dt_postgres_read(dt_store *store, dt_lease lease, int64_t index,
                                 dt_row_visitor *visit, void *context) {
    dt_store_status status;
    do {
        dt_values values = {0};
        add_lease(&values, lease);
        dt_values_add_integer(&values, index);
        PGresult *page = dt_postgres_run(store, DT_PG_READ, &values);
        status =
            page ? visit_page(store, page, lease.key, &index, visit, context) : DT_STORE_UNKNOWN;
        PQclear(page);
    } while (status == DT_STORE_OK && index);
    return status;
}
