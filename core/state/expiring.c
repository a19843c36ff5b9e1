// What is remembered for a while. Forgetting writes no record: the expiry is in the first one.
#include "state/collections.h"

#include <stddef.h>
#include <stdlib.h>

// What the allocator and the table add to each.
enum { OVERHEAD_BYTES = 24 };
enum { SLABS_PER_WORLD = 8, SLAB_BYTES_MAX = 32 * 1024 };

// Entries lie in slabs of their own world's, and leave in about the order in which they came. If
// they lay among those of other worlds, hardly a page would be free when their world is deleted.
typedef struct slab {
    dt_node node; // For freeing it later.
    size_t live_count, used, size;
    max_align_t space[];
} slab;

// Before each entry.
typedef struct slab_link {
    slab *home;
} slab_link;

static slab *slab_of(const dt_expiring *entry) {
    return ((const slab_link *)entry - 1)->home;
}

// It follows the newest entry, if there is room there. NULL if memory ran out.
static dt_expiring *place(const dt_world *world, size_t storage_bytes) {
    size_t size = sizeof(slab_link) + sizeof(dt_expiring) + storage_bytes;
    size += -size % sizeof(slab_link);
    const dt_link *newest = world->expiring.list.last;
    slab *home = newest ? slab_of(DT_CONTAINER(newest, dt_expiring, link)) : NULL;
    if (!home || home->used + size > home->size) {
        size_t room = (size_t)world->expiring_bytes / SLABS_PER_WORLD;
        room = room > SLAB_BYTES_MAX ? SLAB_BYTES_MAX : room;
        room = room < size ? size : room;
        if (!(home = malloc(sizeof *home + room))) {
            return NULL;
        }
        *home = (slab){.size = room};
    }
    slab_link *at = (slab_link *)((char *)home->space + home->used);
    at->home = home;
    home->used += size;
    home->live_count++;
    return (dt_expiring *)(at + 1);
}

static void vacate(dt_world *world, const dt_expiring *entry) {
    slab *home = slab_of(entry);
    if (--home->live_count == 0) {
        dt_defer_free(world, &home->node);
    }
}

static dt_bytes key_of(const dt_expiring *entry) {
    return (dt_bytes){entry->storage, entry->key_size};
}

// A record's expiry is on the world's clock, as that stood at its place in the log.
static dt_expiring_record as_record(const dt_world *world, const dt_expiring *entry) {
    return (dt_expiring_record){key_of(entry),
                                {entry->storage + entry->key_size, entry->value_size},
                                entry->expires + world->counters.downtime};
}

static dt_expiring *find(const dt_world *world, dt_bytes key, uint64_t hash) {
    for (dt_node *node = dt_table_first(&world->expiring.table, hash); node;
         node = dt_table_next(node)) {
        dt_expiring *entry = DT_CONTAINER(node, dt_expiring, node);
        if (dt_bytes_equal(key_of(entry), key)) {
            return entry;
        }
    }
    return NULL;
}

DT_APART bool dt_expiring_find(const dt_world *world, dt_bytes key, dt_bytes *value) {
    const dt_expiring *entry = find(world, key, dt_world_hash(world, key));
    if (!entry || entry->expires < dt_uptime(world)) {
        return false;
    }
    *value = as_record(world, entry).value;
    return true;
}

static void account(dt_world *world, const dt_expiring *entry, int64_t sign) {
    int64_t bytes = (int64_t)(sizeof *entry + entry->key_size + entry->value_size + OVERHEAD_BYTES);
    world->expiring_bytes += sign * bytes;
    world->commons->receipt_bytes += sign * bytes;
}

static void drop(dt_world *world, dt_expiring *entry) {
    account(world, entry, -1);
    dt_registry_remove(&world->expiring, entry);
    vacate(world, entry);
}

static bool apply(dt_world *world, const void *stored) {
    const dt_expiring_record *record = stored;
    if (world->is_replica) {
        return true;
    }
    if (!record->key.size || record->key.size > UINT16_MAX || record->value.size > UINT32_MAX) {
        return false;
    }
    uint64_t hash = dt_world_hash(world, record->key);
    dt_expiring *old = find(world, record->key, hash);
    dt_expiring *entry = place(world, record->key.size + record->value.size);
    if (!entry || !dt_table_insert(&world->expiring.table, &entry->node, hash)) {
        if (entry) {
            vacate(world, entry);
        }
        return dt_expect(world, false);
    }
    entry->expires = record->expires - world->counters.downtime;
    entry->key_size = (uint16_t)record->key.size;
    entry->value_size = (uint32_t)record->value.size;
    entry->logged_in = (uint16_t)world->checkpoint_number;
    char *space = entry->storage;
    dt_bytes_place(&space, record->key);
    dt_bytes_place(&space, record->value);
    dt_list_append(&world->expiring.list, &entry->link);
    account(world, entry, 1);
    if (old) {
        drop(world, old);
    }
    return true;
}

// The list is nearly in order of expiry. One that is out of order is freed late, never early.
dt_progress dt_drop_expired(dt_world *world, size_t count_max) {
    for (size_t i = 0; world->expiring.list.first; i++) {
        dt_expiring *oldest = DT_CONTAINER(world->expiring.list.first, dt_expiring, link);
        if (oldest->expires >= dt_uptime(world)) {
            break;
        }
        if (i == count_max) {
            return DT_MORE;
        }
        drop(world, oldest);
    }
    return DT_DONE;
}

// Those made since a checkpoint began are in its log already, and stand last in the list.
static const void *next(dt_walk *walk) {
    const dt_link *link = dt_walk_list(walk, &walk->world->expiring.list);
    dt_expiring *entry = link ? DT_CONTAINER(link, dt_expiring, link) : NULL;
    uint16_t number = (uint16_t)walk->world->checkpoint_number;
    if (entry && walk->is_checkpoint) {
        if (entry->logged_in == number) {
            return NULL;
        }
        entry->logged_in = number;
    }
    return entry;
}

static void restate(const void *item, dt_walk *walk) {
    dt_expiring_record record = as_record(walk->world, item);
    walk->put(walk, DT_RECORD_EXPIRING, &record);
}

static void demolish(dt_world *world, size_t *left) {
    dt_table_free(&world->expiring.table, NULL);
    for (; *left && world->expiring.list.first; --*left) {
        vacate(world, DT_CONTAINER(dt_list_pop(&world->expiring.list), dt_expiring, link));
    }
    dt_free_deferred(world);
}

const dt_collection dt_expiring_collection = {
    &dt_expiring_layout, apply, next, restate, .demolish = demolish, .is_not_copied = true,
    .packs_items = true};
