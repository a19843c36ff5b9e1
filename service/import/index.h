// Finds what was first filed under a run of bytes.
#ifndef DT_IMPORT_INDEX_H
#define DT_IMPORT_INDEX_H

#include "core/containers.h"

typedef struct dt_index_entry {
    dt_node node;
    dt_bytes key; // The entry's own copy.
    const void *value;
    size_t uses; // How often it was asked for, so 1 when it is new.
} dt_index_entry;

// NULL if there is none.
dt_index_entry *dt_index_find(const dt_table *index, dt_bytes key);
// Adds an entry if there is none. NULL if memory ran out.
dt_index_entry *dt_index_use(dt_table *index, dt_bytes key);
void dt_index_free(dt_table *index);

#endif
