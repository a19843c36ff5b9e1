// The levels of a store that one process has to itself, and which worlds have each revision.
#ifndef DT_STORE_SHELF_H
#define DT_STORE_SHELF_H

#include "core/containers.h"
#include "store/levels.h"

typedef struct dt_shelved_level {
    dt_link link;
    dt_node node;
    dt_bytes id;
    dt_level_state state;
    dt_list revisions; // Oldest first.
} dt_shelved_level;

typedef struct dt_shelved_revision {
    dt_link link; // Among those that are kept, or else among the discarded.
    dt_node node;
    dt_link sibling;
    dt_shelved_level *level; // NULL until it has a number.
    dt_revision facts;
    bool is_held;
    dt_list worlds;
    dt_buffer content;  // In the memory store.
    int64_t file_bytes; // In a file: how much of it is there.
} dt_shelved_revision;

typedef struct dt_shelf {
    dt_list levels, revisions;
    dt_table levels_by_id, revisions_by_key;
    dt_list discarded; // Revisions that have yet to leave the file.
} dt_shelf;

struct dt_catalog_entry;

// Of a store that has a catalog.
dt_shelf *dt_shelf_of(dt_store *store);
void dt_shelf_free(dt_shelf *shelf);

// These two make what is not there, and return NULL if memory ran out.
dt_shelved_level *dt_shelf_add_level(dt_shelf *shelf, dt_bytes id);
dt_shelved_revision *dt_shelf_add_revision(dt_shelf *shelf, int64_t key);
// NULL unless it is kept.
dt_shelved_revision *dt_shelf_revision(const dt_shelf *shelf, int64_t key);
void dt_shelf_number(dt_shelved_revision *revision, dt_shelved_level *level, int64_t number);
// Discards it unless it is needed. Takes NULL.
void dt_shelf_review(dt_shelf *shelf, dt_shelved_revision *revision);
// Takes a revision's key, or DT_NO_REVISION; with 0 it does nothing.
void dt_shelf_use(dt_shelf *shelf, struct dt_catalog_entry *world, int64_t key);

// The method `move`, for which `write` stores the change unless it is NULL.
typedef dt_store_status dt_move_writer(dt_store *store, dt_bytes id, dt_level_state to);
dt_store_status dt_shelf_move(dt_store *store, dt_bytes id, dt_level_state from, dt_level_state to,
                              dt_move_writer *write);

// The methods of the same names.
dt_store_status dt_shelf_look(dt_store *store, dt_bytes id, int64_t number, dt_level_state *state,
                              dt_revision *revision);
dt_store_status dt_shelf_measure(dt_store *store, dt_level_usage *usage);
dt_store_status dt_shelf_begin(dt_store *store, const dt_revision *revision);
dt_store_status dt_shelf_hold(dt_store *store, int64_t key, bool holds);
dt_store_status dt_shelf_list(dt_store *store, dt_bytes after, size_t limit, dt_buffer *items);
dt_store_status dt_shelf_laggards(dt_store *store, dt_bytes id, int64_t number, int64_t *place,
                                  dt_buffer *items);

extern const dt_level_methods dt_memory_levels;

#endif
