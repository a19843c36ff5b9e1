#include "store/catalog.h"

#include "store/backends.h"

#include <inttypes.h>
#include <stdlib.h>

dt_catalog_entry *dt_catalog_add(dt_catalog *catalog, int64_t key, dt_bytes id) {
    dt_catalog_entry *entry = calloc(1, catalog->entry_bytes + id.size);
    if (!entry) {
        return NULL;
    }
    char *space = (char *)entry + catalog->entry_bytes;
    entry->id = dt_bytes_place(&space, id);
    entry->lease.key = key;
    entry->checkpoint = 1;
    if (!dt_table_insert(&catalog->by_id, &entry->by_id, dt_hash(id, 0))) {
        free(entry);
        return NULL;
    }
    // Keys are consecutive, so they are their own hashes.
    if (!dt_table_insert(&catalog->by_key, &entry->by_key, (uint64_t)key)) {
        dt_table_remove(&catalog->by_id, &entry->by_id);
        free(entry);
        return NULL;
    }
    dt_list_append(&catalog->entries, &entry->link);
    if (key > catalog->last_key) {
        catalog->last_key = key;
    }
    return entry;
}

dt_catalog_entry *dt_catalog_find(const dt_catalog *catalog, int64_t key) {
    dt_node *node = dt_table_first(&catalog->by_key, (uint64_t)key);
    return node ? DT_CONTAINER(node, dt_catalog_entry, by_key) : NULL;
}

static dt_catalog_entry *find_by_id(const dt_catalog *catalog, dt_bytes id) {
    return DT_TABLE_FIND(&catalog->by_id, dt_hash(id, 0), id, dt_catalog_entry, by_id, id);
}

void dt_catalog_remove(dt_catalog *catalog, dt_catalog_entry *entry) {
    dt_shelf_use(&catalog->shelf, entry, DT_NO_REVISION);
    dt_table_remove(&catalog->by_id, &entry->by_id);
    dt_table_remove(&catalog->by_key, &entry->by_key);
    dt_list_remove(&catalog->entries, &entry->link);
    catalog->empty_entry(entry);
    free(entry);
}

void dt_catalog_free(dt_catalog *catalog) {
    DT_LIST_EACH_REMOVABLE (link, &catalog->entries) {
        dt_catalog_remove(catalog, DT_CONTAINER(link, dt_catalog_entry, link));
    }
    dt_table_free(&catalog->by_id, NULL);
    dt_table_free(&catalog->by_key, NULL);
    dt_shelf_free(&catalog->shelf);
}

dt_catalog_entry *dt_catalog_leased(dt_store *store, dt_lease lease) {
    dt_catalog_entry *entry = dt_catalog_find((dt_catalog *)store, lease.key);
    if (!entry || lease.epoch == 0 || entry->lease.epoch != lease.epoch) {
        dt_store_fail(store, DT_STORE_FENCED, "the lease on the world has ended");
        return NULL;
    }
    return entry;
}

dt_catalog_entry *dt_catalog_appendable(dt_store *store, const dt_append *append) {
    dt_catalog_entry *entry = dt_catalog_leased(store, append->lease);
    if (entry && append->row.index != entry->head + 1) {
        dt_store_fail(store, DT_STORE_FENCED, "row %" PRId64 " does not follow row %" PRId64,
                      append->row.index, entry->head);
        return NULL;
    }
    return entry;
}

dt_catalog_entry *dt_catalog_reaching(dt_store *store, dt_lease lease, int64_t index) {
    dt_catalog_entry *entry = dt_catalog_leased(store, lease);
    if (entry && index > entry->head) {
        dt_store_fail(store, DT_STORE_FENCED, "row %" PRId64 " has not been written", index);
        return NULL;
    }
    return entry;
}

void dt_catalog_advance(dt_catalog_entry *entry, const dt_row *row, int64_t steady_ms) {
    entry->head = row->index;
    entry->clock_ms = row->clock_ms;
    entry->written_steady_ms = steady_ms;
}

dt_store_status dt_catalog_list(dt_store *store, dt_world_visitor *visit, void *context) {
    DT_LIST_EACH (link, &((dt_catalog *)store)->entries) {
        const dt_catalog_entry *entry = DT_CONTAINER(link, dt_catalog_entry, link);
        if (entry->head && !visit(context, entry->id)) {
            break;
        }
    }
    return DT_STORE_OK;
}

dt_store_status dt_catalog_acquire(dt_store *store, dt_bytes world_id, bool create,
                                   dt_acquisition *acquired) {
    dt_catalog *catalog = (dt_catalog *)store;
    dt_catalog_entry *entry = find_by_id(catalog, world_id);
    if (!create && (!entry || entry->head == 0)) {
        if (entry) {
            dt_catalog_remove(catalog, entry); // Its first row never arrived.
        }
        return dt_store_fail(store, DT_STORE_ABSENT, "there is no such world");
    }
    if (!entry) {
        entry = dt_catalog_add(catalog, catalog->last_key + 1, world_id);
    }
    if (!entry) {
        return dt_store_fail(store, DT_STORE_UNKNOWN, "out of memory");
    }
    entry->lease.epoch = ++catalog->last_epoch;
    *acquired = (dt_acquisition){
        .lease = entry->lease,
        .head = entry->head,
        .checkpoint = entry->checkpoint,
        .clock_ms = entry->clock_ms,
        .elapsed_ms = entry->head ? dt_steady_ms() - entry->written_steady_ms : 0,
    };
    return DT_STORE_OK;
}

dt_store_status dt_catalog_release(dt_store *store, dt_lease lease) {
    dt_catalog_entry *entry = dt_catalog_leased(store, lease);
    if (!entry) {
        return DT_STORE_FENCED;
    }
    entry->lease.epoch = 0;
    if (entry->head == 0) {
        dt_catalog_remove((dt_catalog *)store, entry);
    }
    return DT_STORE_OK;
}
