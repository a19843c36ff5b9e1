#include "import/index.h"

#include <stdlib.h>

dt_index_entry *dt_index_find(const dt_table *index, dt_bytes key) {
    for (dt_node *node = dt_table_first(index, dt_hash(key, 0)); node; node = dt_table_next(node)) {
        dt_index_entry *entry = DT_CONTAINER(node, dt_index_entry, node);
        if (dt_bytes_equal(entry->key, key)) {
            return entry;
        }
    }
    return NULL;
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
