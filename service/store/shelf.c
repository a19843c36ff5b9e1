#include "store/shelf.h"

#include "api/levels.h"
#include "store/backends.h"
#include "store/catalog.h"

#include <stdlib.h>

dt_shelf *dt_shelf_of(dt_store *store) {
    return &((dt_catalog *)store)->shelf;
}

static dt_store_status out_of_memory(dt_store *store) {
    return dt_store_fail(store, DT_STORE_UNKNOWN, "out of memory");
}

static dt_shelved_level *find_level(const dt_shelf *shelf, dt_bytes id) {
    return DT_TABLE_FIND(&shelf->levels_by_id, dt_hash(id, 0), id, dt_shelved_level, node, id);
}

dt_shelved_level *dt_shelf_add_level(dt_shelf *shelf, dt_bytes id) {
    dt_shelved_level *level = find_level(shelf, id);
    if (level) {
        return level;
    }
    level = calloc(1, sizeof *level + id.size);
    if (!level || !dt_table_insert(&shelf->levels_by_id, &level->node, dt_hash(id, 0))) {
        free(level);
        return NULL;
    }
    char *space = (char *)(level + 1);
    level->id = dt_bytes_place(&space, id);
    dt_list_append(&shelf->levels, &level->link);
    return level;
}

dt_shelved_revision *dt_shelf_revision(const dt_shelf *shelf, int64_t key) {
    dt_node *node = dt_table_first(&shelf->revisions_by_key, (uint64_t)key);
    return node ? DT_CONTAINER(node, dt_shelved_revision, node) : NULL;
}

dt_shelved_revision *dt_shelf_add_revision(dt_shelf *shelf, int64_t key) {
    dt_shelved_revision *revision = dt_shelf_revision(shelf, key);
    if (revision) {
        return revision;
    }
    revision = calloc(1, sizeof *revision);
    if (!revision || !dt_table_insert(&shelf->revisions_by_key, &revision->node, (uint64_t)key)) {
        free(revision);
        return NULL;
    }
    revision->facts.key = key;
    dt_list_append(&shelf->revisions, &revision->link);
    return revision;
}

void dt_shelf_number(dt_shelved_revision *revision, dt_shelved_level *level, int64_t number) {
    revision->level = level;
    revision->facts.number = number;
    dt_list_append(&level->revisions, &revision->sibling);
}

void dt_shelf_review(dt_shelf *shelf, dt_shelved_revision *revision) {
    if (!revision || revision->is_held || revision->worlds.count ||
        (revision->level && revision->level->state.latest_key == revision->facts.key)) {
        return;
    }
    if (revision->level) {
        dt_list_remove(&revision->level->revisions, &revision->sibling);
    }
    dt_table_remove(&shelf->revisions_by_key, &revision->node);
    dt_list_remove(&shelf->revisions, &revision->link);
    dt_buffer_free(&revision->content);
    if (revision->file_bytes) {
        dt_list_append(&shelf->discarded, &revision->link);
    } else {
        free(revision);
    }
}

void dt_shelf_use(dt_shelf *shelf, dt_catalog_entry *world, int64_t key) {
    dt_shelved_revision *old = world->revision;
    if (!key) {
        return;
    }
    if (old) {
        dt_list_remove(&old->worlds, &world->use);
    }
    if ((world->revision = dt_shelf_revision(shelf, key))) {
        dt_list_append(&world->revision->worlds, &world->use);
    }
    dt_shelf_review(shelf, old);
}

void dt_shelf_free(dt_shelf *shelf) {
    dt_table_free(&shelf->levels_by_id, NULL);
    dt_table_free(&shelf->revisions_by_key, NULL);
    for (dt_link *link;
         (link = dt_list_pop(&shelf->revisions)) || (link = dt_list_pop(&shelf->discarded));) {
        dt_buffer_free(&DT_CONTAINER(link, dt_shelved_revision, link)->content);
        free(DT_CONTAINER(link, dt_shelved_revision, link));
    }
    for (dt_link *link; (link = dt_list_pop(&shelf->levels));) {
        free(DT_CONTAINER(link, dt_shelved_level, link));
    }
}

// The renewal ends the doubt that a failed write leaves.
dt_store_status dt_shelf_look(dt_store *store, dt_bytes id, int64_t number, dt_level_state *state,
                              dt_revision *revision) {
    const dt_shelved_level *level = find_level(dt_shelf_of(store), id);
    *state = level ? level->state : (dt_level_state){0};
    *revision = (dt_revision){0};
    for (dt_link *link = level ? level->revisions.last : NULL; link && !revision->key;
         link = link->previous) {
        const dt_revision *facts = &DT_CONTAINER(link, dt_shelved_revision, sibling)->facts;
        if (number ? facts->number == number : facts->key == state->latest_key) {
            *revision = *facts;
        }
    }
    return store->methods->renew(store);
}

dt_store_status dt_shelf_measure(dt_store *store, dt_level_usage *usage) {
    *usage = (dt_level_usage){0};
    DT_LIST_EACH (link, &dt_shelf_of(store)->revisions) {
        const dt_shelved_revision *each = DT_CONTAINER(link, dt_shelved_revision, link);
        usage->levels += each->level && each->level->state.latest_key == each->facts.key;
        usage->bytes += each->facts.bytes;
    }
    return DT_STORE_OK;
}

dt_store_status dt_shelf_begin(dt_store *store, const dt_revision *revision) {
    dt_shelved_revision *own = dt_shelf_add_revision(dt_shelf_of(store), revision->key);
    if (!own) {
        return out_of_memory(store);
    }
    own->facts = *revision;
    own->is_held = true;
    return DT_STORE_OK;
}

dt_store_status dt_shelf_move(dt_store *store, dt_bytes id, dt_level_state from, dt_level_state to,
                              dt_move_writer *write) {
    dt_shelf *shelf = dt_shelf_of(store);
    dt_shelved_level *level = dt_shelf_add_level(shelf, id);
    if (!level) {
        return out_of_memory(store);
    }
    if (level->state.last_number != from.last_number ||
        level->state.latest_key != from.latest_key) {
        return dt_store_fail(store, DT_STORE_FENCED, "the level has changed");
    }
    dt_store_status status = write ? write(store, id, to) : DT_STORE_OK;
    if (status == DT_STORE_OK) {
        level->state = to;
        if (to.latest_key) {
            dt_shelf_number(dt_shelf_revision(shelf, to.latest_key), level, to.last_number);
        }
        dt_shelf_review(shelf, dt_shelf_revision(shelf, from.latest_key));
    }
    return status;
}

dt_store_status dt_shelf_hold(dt_store *store, int64_t key, bool holds) {
    dt_shelved_revision *revision = dt_shelf_revision(dt_shelf_of(store), key);
    if (!revision) {
        return DT_STORE_ABSENT;
    }
    revision->is_held = holds;
    dt_shelf_review(dt_shelf_of(store), revision);
    return DT_STORE_OK;
}

void dt_list_level(dt_buffer *items, dt_bytes id, int64_t number, int64_t bytes) {
    size_t mark = dt_items_open(items);
    dt_bag_add_bytes(items, DT_LISTED_ID, id);
    dt_bag_add_integer(items, DT_LISTED_REVISION, number);
    dt_bag_add_integer(items, DT_LISTED_BYTES, bytes);
    dt_bag_close(items, mark);
}

typedef struct listed {
    dt_bytes id;
    dt_revision facts;
} listed;

static int by_id(const void *a, const void *b) {
    return dt_bytes_compare(((const listed *)a)->id, ((const listed *)b)->id);
}

dt_store_status dt_shelf_list(dt_store *store, dt_bytes after, size_t limit, dt_buffer *items) {
    const dt_shelf *shelf = dt_shelf_of(store);
    listed *levels = malloc((shelf->revisions.count + 1) * sizeof *levels);
    if (!levels) {
        return out_of_memory(store);
    }
    size_t count = 0;
    DT_LIST_EACH (link, &shelf->revisions) {
        const dt_shelved_revision *each = DT_CONTAINER(link, dt_shelved_revision, link);
        if (each->level && each->level->state.latest_key == each->facts.key &&
            dt_bytes_compare(each->level->id, after) > 0) {
            levels[count++] = (listed){each->level->id, each->facts};
        }
    }
    qsort(levels, count, sizeof *levels, by_id);
    for (size_t i = 0; i < count && i < limit; i++) {
        dt_list_level(items, levels[i].id, levels[i].facts.number, levels[i].facts.bytes);
    }
    free(levels);
    return store->methods->renew(store);
}

dt_store_status dt_shelf_laggards(dt_store *store, dt_bytes id, int64_t number, int64_t *place,
                                  dt_buffer *items) {
    const dt_shelved_level *level = find_level(dt_shelf_of(store), id);
    for (dt_link *link = level ? level->revisions.first : NULL; link; link = link->next) {
        const dt_shelved_revision *revision = DT_CONTAINER(link, dt_shelved_revision, sibling);
        for (dt_link *use = revision->worlds.first; use && revision->facts.number < number;
             use = use->next) {
            dt_items_add(items, DT_CONTAINER(use, dt_catalog_entry, use)->id);
        }
    }
    *place = -1;
    return store->methods->renew(store);
}

// The memory store

static dt_store_status put_in_memory(dt_store *store, int64_t key, int64_t start, dt_bytes piece) {
    dt_shelved_revision *revision = dt_shelf_revision(dt_shelf_of(store), key);
    dt_buffer_reserve(&revision->content, (size_t)(revision->facts.bytes - start));
    dt_buffer_add_bytes(&revision->content, piece);
    return revision->content.failed ? out_of_memory(store) : DT_STORE_OK;
}

static dt_store_status get_from_memory(dt_store *store, int64_t key, dt_buffer *content) {
    const dt_buffer *whole = &dt_shelf_revision(dt_shelf_of(store), key)->content;
    size_t left = whole->size - content->size;
    dt_buffer_add(content, whole->data + content->size,
                  left < DT_REVISION_PIECE_BYTES ? left : DT_REVISION_PIECE_BYTES);
    return DT_STORE_OK;
}

static dt_store_status move_in_memory(dt_store *store, dt_bytes id, dt_level_state from,
                                      dt_level_state to) {
    return dt_shelf_move(store, id, from, to, NULL);
}

const dt_level_methods dt_memory_levels = {dt_shelf_look, dt_shelf_measure, dt_shelf_begin,
                                           put_in_memory, get_from_memory,  move_in_memory,
                                           dt_shelf_hold, dt_shelf_list,    dt_shelf_laggards};
