// The worlds of a store that one process has to itself, and the leases on them.
#ifndef DT_STORE_CATALOG_H
#define DT_STORE_CATALOG_H

#include "store/shelf.h"

// The first member of a back end's own world.
typedef struct dt_catalog_entry {
    dt_link link;
    dt_node by_id;
    dt_node by_key;
    dt_bytes id;
    dt_lease lease; // Its epoch is 0 while nobody holds it.
    int64_t head;
    int64_t checkpoint;
    int64_t clock_ms;
    int64_t written_steady_ms;
    dt_shelved_revision *revision; // NULL unless it was made from a level.
    dt_link use;
} dt_catalog_entry;

// The first member of a back end's own store.
typedef struct dt_catalog {
    dt_store store;
    size_t entry_bytes;
    void (*empty_entry)(dt_catalog_entry *entry); // Frees what the back end keeps in it.
    dt_list entries;
    dt_table by_id;
    dt_table by_key;
    int64_t last_key;
    int64_t last_epoch;
    dt_shelf shelf;
} dt_catalog;

// NULL if memory ran out.
dt_catalog_entry *dt_catalog_add(dt_catalog *catalog, int64_t key, dt_bytes id);
dt_catalog_entry *dt_catalog_find(const dt_catalog *catalog, int64_t key);
void dt_catalog_remove(dt_catalog *catalog, dt_catalog_entry *entry);
void dt_catalog_free(dt_catalog *catalog);

// Each of these three returns NULL, and sets the store's message, if the call is fenced.
dt_catalog_entry *dt_catalog_leased(dt_store *store, dt_lease lease);
dt_catalog_entry *dt_catalog_appendable(dt_store *store, const dt_append *append);
dt_catalog_entry *dt_catalog_reaching(dt_store *store, dt_lease lease, int64_t index);

void dt_catalog_advance(dt_catalog_entry *entry, const dt_row *row, int64_t steady_ms);

// The store's methods of the same names.
dt_store_status dt_catalog_list(dt_store *store, dt_world_visitor *visit, void *context);
dt_store_status dt_catalog_acquire(dt_store *store, dt_bytes world_id, bool create,
                                   dt_acquisition *acquired);
dt_store_status dt_catalog_release(dt_store *store, dt_lease lease);

#endif
