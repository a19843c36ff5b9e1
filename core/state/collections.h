// What a world stores, and the only way to change it. Each collection is one row below and the file
// that defines dt_NAME_collection. Loading, checkpoints, exports, copies and freeing all go by
// that.
#ifndef DT_STATE_COLLECTIONS_H
#define DT_STATE_COLLECTIONS_H

#include "state/world.h"

typedef struct dt_collection {
    const dt_layout *layout;
    // Serves a live change and a replayed one, and returns false only for damage or want of memory.
    // A load starts where a checkpoint began, so it meets records about objects that the checkpoint
    // has yet to state. It passes over those, since what they did is in the later statement.
    bool (*apply)(dt_world *world, const void *record);
    // The next item of a walk, or NULL. The default walks the collection's registry, if it has one.
    const void *(*next)(dt_walk *walk);
    // Gives `walk->put` the records that would make the item anew.
    void (*restate)(const void *item, dt_walk *walk);
    // Writes the item's bag for the document's list with that tag, or nothing.
    void (*export)(const void *item, const dt_export *export, dt_buffer *out);
    uint32_t document_list;
    void (*free_parts)(void *item);                  // Of an item of its registry.
    void (*demolish)(dt_world *world, size_t *left); // Frees what else it has, as `*left` allows.
    size_t item_bytes;  // Roughly what a registry's item adds to a checkpoint.
    bool comes_first;   // A checkpoint states it whole, before any live record.
    bool is_not_copied; // No cancel looks at it, so an export's copy of the world does without.
    bool packs_items;   // Those of its registry share allocations, which `demolish` frees.
} dt_collection;

#define DT_DECLARE_COLLECTION(number, type, name) extern const dt_collection dt_##name##_collection;
DT_COLLECTIONS(DT_DECLARE_COLLECTION, DT_DECLARE_COLLECTION)

// In the order of the table, up to a NULL.
extern const dt_collection *const dt_collections[];
// NULL if there is no such type.
const dt_collection *dt_collection_of(uint32_t type);
// NULL if the collection at this place in the table has none.
dt_registry *dt_registry_at(const dt_world *world, size_t row);

// Appends the record to the log, and applies it. False breaks the world.
bool dt_put(dt_world *world, dt_record_type type, const void *record);
// Appends a record of what is already so.
void dt_restate(dt_world *world, dt_record_type type, const void *record);
// If the event has a trade, `grant` is its own bag, as logged; otherwise none.
bool dt_apply_event(dt_world *world, const dt_event *event, dt_bytes grant);

// The next item of the walk's collection, or NULL.
const void *dt_walk_next(dt_walk *walk);
// Restates one more item, or moves on to the next collection. False after the last.
bool dt_walk_step(dt_walk *walk);
// A `put` for a walk whose context is another world, which it applies the records to.
void dt_put_in_copy(dt_walk *walk, uint32_t type, const void *record);
// For a collection's `next`: the next link of a list, and the world itself as the only item.
const dt_link *dt_walk_list(dt_walk *walk, const dt_list *list);
const void *dt_walk_once(dt_walk *walk);

#endif
