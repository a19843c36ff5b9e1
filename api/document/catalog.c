#include "document/catalog.h"

#include <stdlib.h>

enum { BLOCK_BYTES = 60 * 1024 };

typedef struct dt_catalog_block {
    struct dt_catalog_block *previous;
    _Alignas(dt_listing) char bytes[BLOCK_BYTES];
} block;

static void *allocate(dt_catalog *catalog, size_t size) {
    size += -size % _Alignof(dt_listing);
    if (!catalog->blocks || BLOCK_BYTES - catalog->used < size) {
        block *fresh = malloc(sizeof *fresh);
        if (!fresh) {
            catalog->failed = true;
            return NULL;
        }
        fresh->previous = catalog->blocks;
        catalog->blocks = fresh;
        catalog->used = 0;
    }
    catalog->used += size;
    return catalog->blocks->bytes + catalog->used - size;
}

dt_listing *dt_catalog_find(const dt_catalog *catalog, dt_space space, dt_bytes id) {
    for (dt_node *node = dt_table_first(&catalog->by_id, dt_hash(id, catalog->seed + space)); node;
         node = dt_table_next(node)) {
        dt_listing *listing = DT_CONTAINER(node, dt_listing, node);
        if (listing->space == space && dt_bytes_equal(listing->id, id)) {
            return listing;
        }
    }
    return NULL;
}

dt_listing *dt_catalog_add(dt_catalog *catalog, dt_space space, dt_bytes id) {
    dt_listing *listing = allocate(catalog, sizeof *listing + id.size);
    if (!listing) {
        return NULL;
    }
    char *storage = (char *)(listing + 1);
    *listing = (dt_listing){.id = dt_bytes_place(&storage, id), .space = space};
    if (space != DT_SPACE_NONE &&
        !dt_table_insert(&catalog->by_id, &listing->node, dt_hash(id, catalog->seed + space))) {
        catalog->failed = true;
        return NULL;
    }
    return listing;
}

void dt_catalog_note_tags(dt_catalog *catalog, dt_bytes tags) {
    DT_EACH_ITEM (tag, tags) {
        if (!dt_catalog_find(catalog, DT_SPACE_TAG, tag)) {
            dt_catalog_add(catalog, DT_SPACE_TAG, tag);
        }
    }
}

void dt_catalog_join(dt_catalog *catalog, dt_listing *tag, dt_listing *object) {
    dt_member *member = allocate(catalog, sizeof *member);
    if (member) {
        *member = (dt_member){object, tag->members};
        tag->members = member;
    }
}

void dt_catalog_free(dt_catalog *catalog) {
    dt_table_free(&catalog->by_id, NULL);
    while (catalog->blocks) {
        block *last = catalog->blocks;
        catalog->blocks = last->previous;
        free(last);
    }
    *catalog = (dt_catalog){.seed = catalog->seed};
}
