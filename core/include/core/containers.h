// Intrusive containers: the caller embeds a node and owns the memory. Zero is an empty container.
#ifndef DT_CORE_CONTAINERS_H
#define DT_CORE_CONTAINERS_H

#include "core/bytes.h"

typedef struct dt_link {
    struct dt_link *previous;
    struct dt_link *next;
} dt_link;

typedef struct dt_list {
    dt_link *first;
    dt_link *last;
    dt_link *cursor; // For a walk that pauses: removing this link moves the cursor on.
    size_t count;
} dt_list;

#define DT_LIST_EACH(link, list) \
    for (dt_link * (link) = (list)->first; (link); (link) = (link)->next)
// The body may remove and free the present link, but no other.
#define DT_LIST_EACH_REMOVABLE(link, list) \
    for (dt_link * (link) = (list)->first, *link##_next; \
         (link) && (link##_next = (link)->next, true); (link) = link##_next)

// Before `next`, or at the end if that is NULL.
void dt_list_insert(dt_list *list, dt_link *link, dt_link *next);
void dt_list_append(dt_list *list, dt_link *link);
void dt_list_remove(dt_list *list, dt_link *link);
// Removes and returns the first link, or NULL.
dt_link *dt_list_pop(dt_list *list);

typedef struct dt_node {
    struct dt_node *next;
    uint64_t hash;
} dt_node;

// A chained hash table that grows a few buckets at a time, so that no insert stalls the loop.
typedef struct dt_table {
    dt_node **buckets;
    dt_node **old_buckets;
    size_t bucket_count;
    size_t moved_count;
    size_t count;
} dt_table;

// False if the table's first allocation failed; the node is then not in it.
bool dt_table_insert(dt_table *table, dt_node *node, uint64_t hash);
void dt_table_remove(dt_table *table, dt_node *node);
// The nodes with this hash, one by one. The caller compares keys.
dt_node *dt_table_first(const dt_table *table, uint64_t hash);
dt_node *dt_table_next(const dt_node *node);
// The struct whose member `key_member`, a dt_bytes, equals the key; or NULL.
#define DT_TABLE_FIND(table, hash, key, type, node_member, key_member) \
    ((type *)dt_table_find(table, hash, key, offsetof(type, node_member), \
                           offsetof(type, key_member)))
void *dt_table_find(const dt_table *table, uint64_t hash, dt_bytes key, size_t node_offset,
                    size_t key_offset);
// Empties the table, handing each node to `release` unless that is NULL.
void dt_table_free(dt_table *table, void (*release)(dt_node *node));

typedef struct dt_deadline {
    int64_t at_ms;
    uint64_t order;    // Breaks ties, lowest first.
    uint32_t position; // From 1; 0 when not in a heap.
} dt_deadline;

typedef struct dt_heap {
    dt_deadline **items;
    uint32_t count;
    uint32_t capacity;
} dt_heap;

// Inserts or moves the deadline. False if an insert could not allocate.
bool dt_heap_set(dt_heap *heap, dt_deadline *deadline, int64_t at_ms, uint64_t order);
// Does nothing if the deadline is not in the heap.
void dt_heap_remove(dt_heap *heap, dt_deadline *deadline);
void dt_heap_free(dt_heap *heap);

static inline dt_deadline *dt_heap_first(const dt_heap *heap) {
    return heap->count ? heap->items[0] : NULL;
}

#endif
