// What is remembered for a while. Forgetting writes no record: the expiry is in the first one.
#include "state/collections.h"

#include <stdlib.h>

// What the allocator and the table add to each.
enum { OVERHEAD_BYTES = 24 };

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
    dt_discard(world, &world->expiring, entry);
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
    dt_expiring *entry = malloc(sizeof *entry + record->key.size + record->value.size);
    if (!entry || !dt_table_insert(&world->expiring.table, &entry->node, hash)) {
        free(entry);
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

const dt_collection dt_expiring_collection = {&dt_expiring_layout, apply, next, restate,
                                              .is_not_copied = true};
