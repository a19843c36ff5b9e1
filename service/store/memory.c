// The store that forgets when the process ends. It keeps real rows, since worlds reload from it.
#include "store/backends.h"
#include "store/catalog.h"
#include "store/sqlite_trail.h"

#include <stdlib.h>

enum { ROWS_PER_TRIM = 8192 };

typedef struct kept_row {
    dt_link link;
    dt_row row; // Its records follow.
} kept_row;

typedef struct memory_world {
    dt_catalog_entry entry;
    dt_list rows;
} memory_world;

typedef struct memory_store {
    dt_catalog catalog;
    dt_trail trail; // Its database is made for the first commit that it keeps.
} memory_store;

static dt_list *rows_of(dt_catalog_entry *entry) {
    return &((memory_world *)entry)->rows;
}

static void free_rows(dt_catalog_entry *entry) {
    for (dt_link *link; (link = dt_list_pop(rows_of(entry)));) {
        free(DT_CONTAINER(link, kept_row, link));
    }
}

static dt_store_status memory_renew(dt_store *store) {
    (void)store;
    return DT_STORE_OK;
}

static bool execute(dt_store *store, const char *script) {
    sqlite3 *db = ((memory_store *)store)->trail.db;
    return sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK ||
           dt_store_explain(store->message, "the audit trail: %s", sqlite3_errmsg(db));
}

static bool begin(dt_store *store) {
    dt_trail *trail = &((memory_store *)store)->trail;
    if (!trail->db &&
        (sqlite3_open(":memory:", &trail->db) != SQLITE_OK || !execute(store, dt_trail_schema))) {
        sqlite3_close(trail->db);
        trail->db = NULL;
        return dt_store_explain(store->message, "out of memory");
    }
    return execute(store, "BEGIN");
}

static dt_store_status finish(dt_store *store, bool ok) {
    if (ok && execute(store, "COMMIT")) {
        return DT_STORE_OK;
    }
    sqlite3_exec(((memory_store *)store)->trail.db, "ROLLBACK", NULL, NULL, NULL);
    return DT_STORE_UNKNOWN;
}

static dt_store_status append_one(dt_store *store, const dt_append *append, int64_t steady_ms) {
    dt_catalog_entry *entry = dt_catalog_appendable(store, append);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    kept_row *kept = malloc(sizeof *kept + append->row.records.size);
    if (!kept) {
        return dt_store_fail(store, DT_STORE_UNKNOWN, "out of memory");
    }
    if (append->audited.commits.size &&
        finish(store,
               begin(store) && dt_trail_put(&((memory_store *)store)->trail, &append->audited))) {
        free(kept);
        return DT_STORE_UNKNOWN;
    }
    char *space = (char *)(kept + 1);
    *kept = (kept_row){.row = append->row};
    kept->row.records = dt_bytes_place(&space, append->row.records);
    dt_list_append(rows_of(entry), &kept->link);
    dt_shelf_use(dt_shelf_of(store), entry, append->revision_key);
    dt_catalog_advance(entry, &append->row, steady_ms);
    return DT_STORE_OK;
}

static void memory_append(dt_store *store, dt_append *appends, size_t count) {
    int64_t steady_ms = dt_steady_ms();
    for (size_t i = 0; i < count; i++) {
        appends[i].status = append_one(store, &appends[i], steady_ms);
    }
}

static dt_store_status memory_read(dt_store *store, dt_lease lease, int64_t index,
                                   dt_row_visitor *visit, void *context) {
    dt_catalog_entry *entry = dt_catalog_leased(store, lease);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    DT_LIST_EACH (link, rows_of(entry)) {
        const dt_row *row = &DT_CONTAINER(link, kept_row, link)->row;
        if (row->index >= index && !visit(context, row)) {
            break;
        }
    }
    return DT_STORE_OK;
}

static dt_store_status memory_checkpoint(dt_store *store, dt_lease lease, int64_t index) {
    dt_catalog_entry *entry = dt_catalog_reaching(store, lease, index);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    if (index > entry->checkpoint) {
        entry->checkpoint = index;
    }
    return DT_STORE_OK;
}

static dt_store_status memory_trim(dt_store *store, dt_lease lease, int64_t horizon_seq,
                                   bool *more) {
    *more = false;
    dt_catalog_entry *entry = dt_catalog_leased(store, lease);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    int deleted = 0;
    for (dt_link *link = rows_of(entry)->first; link && !*more;) {
        kept_row *kept = DT_CONTAINER(link, kept_row, link);
        link = link->next;
        if (kept->row.index >= entry->checkpoint) {
            break;
        }
        if (kept->row.last_seq <= horizon_seq) {
            dt_list_remove(rows_of(entry), &kept->link);
            free(kept);
            *more = ++deleted == ROWS_PER_TRIM;
        }
    }
    return DT_STORE_OK;
}

static dt_store_status memory_erase(dt_store *store, dt_lease lease) {
    dt_catalog_entry *entry = dt_catalog_leased(store, lease);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    dt_catalog_remove((dt_catalog *)store, entry);
    return DT_STORE_OK;
}

static void memory_close(dt_store *store) {
    dt_trail_free(&((memory_store *)store)->trail);
    sqlite3_close(((memory_store *)store)->trail.db);
    dt_catalog_free((dt_catalog *)store);
    free(store);
}

dt_store *dt_memory_store_open(char message[DT_STORE_MESSAGE_BYTES]) {
    static const dt_store_methods methods = {
        .list = dt_catalog_list,
        .acquire = dt_catalog_acquire,
        .renew = memory_renew,
        .release = dt_catalog_release,
        .append = memory_append,
        .read = memory_read,
        .checkpoint = memory_checkpoint,
        .trim = memory_trim,
        .erase = memory_erase,
        .close = memory_close,
    };
    memory_store *own = malloc(sizeof *own);
    if (!own) {
        dt_store_explain(message, "out of memory");
        return NULL;
    }
    own->catalog = (dt_catalog){
        .store = {.methods = &methods, .levels = &dt_memory_levels, .never_blocks = true},
        .entry_bytes = sizeof(memory_world),
        .empty_entry = free_rows,
    };
    dt_trail_init(&own->trail, &own->catalog.store, begin, finish);
    return &own->catalog.store;
}
