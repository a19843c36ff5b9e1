// The audit trail in PostgreSQL. Any node indexes and expires any world's bundles.
#include "store/postgres.h"

#include "api/json.h"

enum { INTEGER_COLUMNS = 5, TAKEN_AT_ONCE = 1024 };

// An array's elements cannot be arrays of several lengths, so the keys go as a literal.
static void write_keys(dt_buffer *text, const dt_buffer *keys) {
    dt_buffer_clear(text);
    dt_buffer_add_char(text, '{');
    for (size_t i = 0; i < keys->size / sizeof(int64_t); i++) {
        dt_json_next(text);
        dt_json_integer(text, ((const int64_t *)(void *)keys->data)[i]);
    }
    dt_buffer_add_char(text, '}');
}

bool dt_bundle_columns_add(void *context, const dt_stored_bundle *stored) {
    dt_bundle_columns *columns = context;
    const dt_bundle *bundle = &stored->bundle;
    dt_bundle_keys(bundle, &columns->keys);
    write_keys(&columns->text, &columns->keys);
    const int64_t integers[INTEGER_COLUMNS] = {
        columns->place, bundle->position >> DT_SERIAL_BITS << DT_SERIAL_BITS, bundle->expires_ms,
        (int64_t)bundle->life, stored->checksum};
    const dt_bytes texts[] = {bundle->world_id, stored->lines, bundle->commits,
                              dt_buffer_bytes(&columns->text)};
    for (size_t i = 0; i < DT_BUNDLE_COLUMNS; i++) {
        if (i < INTEGER_COLUMNS) {
            dt_array_add_integer(&columns->arrays[i], integers[i]);
        } else {
            dt_array_add_bytes(&columns->arrays[i], texts[i - INTEGER_COLUMNS]);
        }
    }
    columns->count++;
    return !columns->keys.failed && !columns->text.failed;
}

// An array starts with its count, which is known only now.
bool dt_values_add_bundles(dt_values *values, dt_bundle_columns *columns) {
    bool ok = true;
    for (size_t i = 0; i < DT_BUNDLE_COLUMNS; i++) {
        dt_buffer elements = columns->arrays[i];
        dt_buffer *array = &columns->arrays[i];
        *array = (dt_buffer){0};
        dt_array_open(array, i < INTEGER_COLUMNS, columns->count);
        dt_buffer_add_bytes(array, dt_buffer_bytes(&elements));
        ok &= !elements.failed && !array->failed;
        dt_buffer_free(&elements);
        dt_values_add_bytes(values, dt_buffer_bytes(array));
    }
    return ok;
}

void dt_bundle_columns_free(dt_bundle_columns *columns) {
    for (size_t i = 0; i < DT_BUNDLE_COLUMNS; i++) {
        dt_buffer_free(&columns->arrays[i]);
    }
    dt_buffer_free(&columns->keys);
    dt_buffer_free(&columns->text);
    columns->count = 0;
}

static dt_store_status do_some(dt_store *store, dt_pg_statement statement, const dt_values *values,
                               bool *more) {
    PGresult *result = dt_postgres_run(store, statement, values);
    *more = result && dt_result_integer(result, 0, 0);
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status index_some(dt_store *store, bool *more) {
    return do_some(store, DT_PG_AUDIT_INDEX, &(dt_values){0}, more);
}

static dt_store_status expire_some(dt_store *store, int64_t now_ms, bool *more) {
    dt_values values = {0};
    dt_values_add_integer(&values, now_ms);
    return do_some(store, DT_PG_AUDIT_EXPIRE, &values, more);
}

static dt_store_status find(dt_store *store, int64_t key, int64_t first, int64_t last,
                            dt_positions *found) {
    dt_values values = {0};
    dt_values_add_integer(&values, first);
    dt_values_add_integer(&values, last);
    if (key) {
        dt_values_add_integer(&values, key);
    }
    PGresult *result =
        dt_postgres_run(store, key ? DT_PG_AUDIT_FIND : DT_PG_AUDIT_FIND_ALL, &values);
    found->count = (size_t)PQntuples(result);
    for (size_t i = 0; i < found->count; i++) {
        found->items[i] = dt_result_integer(result, (int)i, 0);
    }
    PQclear(result);
    return result ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

static dt_store_status read_bundles(dt_store *store, const dt_positions *positions,
                                    dt_bundle_visitor *visit, void *context) {
    dt_buffer array = {0};
    dt_array_open(&array, true, positions->count);
    for (size_t i = 0; i < positions->count; i++) {
        dt_array_add_integer(&array, positions->items[i]);
    }
    dt_values values = {0};
    dt_values_add_bytes(&values, dt_buffer_bytes(&array));
    bool has_array = !array.failed || dt_store_explain(store->message, "memory ran out");
    PGresult *rows = has_array ? dt_postgres_run(store, DT_PG_AUDIT_READ, &values) : NULL;
    dt_buffer_free(&array);
    bool goes_on = true;
    for (int i = 0; goes_on && i < PQntuples(rows); i++) {
        dt_bundle bundle = {dt_result_integer(rows, i, 0), dt_result_integer(rows, i, 1),
                            (uint64_t)dt_result_integer(rows, i, 2), dt_result_bytes(rows, i, 4),
                            dt_result_bytes(rows, i, 6)};
        goes_on = visit(context, &(dt_stored_bundle){bundle, dt_result_bytes(rows, i, 5),
                                                     dt_result_integer(rows, i, 3)});
    }
    PQclear(rows);
    return rows ? DT_STORE_OK : DT_STORE_UNKNOWN;
}

typedef struct taking {
    dt_store *store;
    dt_bundle_columns columns;
    int64_t unix_ms; // Of the last bundle.
    dt_store_status status;
} taking;

static bool send_taken(taking *t) {
    dt_values values = {0};
    t->status = dt_values_add_bundles(&values, &t->columns)
                    ? dt_postgres_do(t->store, DT_PG_AUDIT_TAKE_OVER, &values)
                    : dt_store_fail(t->store, DT_STORE_UNKNOWN, "memory ran out");
    dt_bundle_columns_free(&t->columns);
    return !t->status;
}

// Bundles come newest first and get their serials in the other order, so those of one millisecond
// must go in one statement.
static bool take(void *context, const dt_stored_bundle *stored) {
    taking *t = context;
    int64_t unix_ms = stored->bundle.position >> DT_SERIAL_BITS;
    bool ok = t->columns.count < TAKEN_AT_ONCE || unix_ms == t->unix_ms || send_taken(t);
    t->unix_ms = unix_ms;
    return ok && dt_bundle_columns_add(&t->columns, stored);
}

static dt_store_status take_over(dt_store *store, dt_store *source) {
    taking t = {store};
    dt_store_status status = dt_audit_walk(source, take, &t);
    if (!status) {
        send_taken(&t);
    }
    dt_bundle_columns_free(&t.columns);
    return t.status || !status ? t.status : dt_store_fail(store, status, "%s", source->message);
}

const dt_audit_methods dt_postgres_audit = {index_some, expire_some, find, read_bundles, take_over};
