#include "core/containers.h"

#include <stdlib.h>

enum { BUCKETS_MIN = 8, BUCKETS_MOVED_PER_INSERT = 4 };

// While the table grows, a hash stays in the old array until its bucket there has been moved.
static dt_node **bucket_of(const dt_table *table, uint64_t hash) {
    if (table->old_buckets) {
        size_t old_index = hash & (table->bucket_count / 2 - 1);
        if (old_index >= table->moved_count) {
            return &table->old_buckets[old_index];
        }
    }
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void push(dt_table *table, dt_node *node) {
    dt_node **bucket = bucket_of(table, node->hash);
    node->next = *bucket;
    *bucket = node;
}

static void move_buckets(dt_table *table) {
    for (int i = 0; i < BUCKETS_MOVED_PER_INSERT && table->old_buckets; i++) {
        dt_node *node = table->old_buckets[table->moved_count++];
        while (node) {
            dt_node *next = node->next;
            push(table, node);
            node = next;
        }
        if (table->moved_count == table->bucket_count / 2) {
            free(table->old_buckets);
            table->old_buckets = NULL;
        }
    }
}

// A table that cannot grow still works, with longer chains.
static void grow(dt_table *table) {
    size_t count = table->buckets ? table->bucket_count * 2 : BUCKETS_MIN;
    dt_node **buckets = calloc(count, sizeof *buckets);
    if (buckets) {
        table->old_buckets = table->buckets;
        table->buckets = buckets;
        table->bucket_count = count;
        table->moved_count = 0;
    }
}

bool dt_table_insert(dt_table *table, dt_node *node, uint64_t hash) {
    if (!table->old_buckets && table->count >= table->bucket_count) {
        grow(table);
    }
    if (!table->buckets) {
        return false;
    }
    move_buckets(table);
    node->hash = hash;
    push(table, node);
    table->count++;
    return true;
}

void dt_table_remove(dt_table *table, dt_node *node) {
    dt_node **place = bucket_of(table, node->hash);
    while (*place != node) {
        place = &(*place)->next;
    }
    *place = node->next;
    table->count--;
}

static dt_node *first_with(dt_node *node, uint64_t hash) {
    while (node && node->hash != hash) {
        node = node->next;
    }
    return node;
}

dt_node *dt_table_first(const dt_table *table, uint64_t hash) {
    return table->count ? first_with(*bucket_of(table, hash), hash) : NULL;
}

dt_node *dt_table_next(const dt_node *node) {
    return first_with(node->next, node->hash);
}

void *dt_table_find(const dt_table *table, uint64_t hash, dt_bytes key, size_t node_offset,
                    size_t key_offset) {
    for (dt_node *node = dt_table_first(table, hash); node; node = dt_table_next(node)) {
        char *item = (char *)node - node_offset;
        if (dt_bytes_equal(*(const dt_bytes *)(void *)(item + key_offset), key)) {
            return item;
        }
    }
    return NULL;
}

static void release_buckets(dt_node **buckets, size_t from, size_t to,
                            void (*release)(dt_node *node)) {
    for (size_t i = from; buckets && release && i < to; i++) {
        for (dt_node *node = buckets[i], *next; node; node = next) {
            next = node->next;
            release(node);
        }
    }
    free(buckets);
}

void dt_table_free(dt_table *table, void (*release)(dt_node *node)) {
    release_buckets(table->old_buckets, table->moved_count, table->bucket_count / 2, release);
    release_buckets(table->buckets, 0, table->bucket_count, release);
    *table = (dt_table){0};
}
