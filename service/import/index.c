#include "import/index.h"

#include <stdlib.h>

dt_index_entry *dt_index_find(const dt_table *index, dt_bytes key) {
    return DT_TABLE_FIND(index, dt_hash(key, 0), key, dt_index_entry, node, key);
}

dt_index_entry *dt_index_use(dt_table *index, dt_bytes key) {
    dt_index_entry *entry = dt_index_find(index, key);
    if (entry) {
        entry->uses++;
        return entry;
    }
    entry = malloc(sizeof *entry + key.size);
    if (!entry) {
        return NULL;
    }
    char *space = (char *)(entry + 1);
    *entry = (dt_index_entry){.key = dt_bytes_place(&space, key), .uses = 1};
    if (!dt_table_insert(index, &entry->node, dt_hash(key, 0))) {
        free(entry);
        return NULL;
    }
    return entry;
}

static void release(dt_node *node) {
    free(DT_CONTAINER(node, dt_index_entry, node));
}

void dt_index_free(dt_table *index) {
    dt_table_free(index, release);
}
