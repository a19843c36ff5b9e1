// What is remembered for a while. Forgetting writes no record: the expiry is in the first one.
#include "world/apply.h"

#include <stdlib.h>

// What the allocator and the table add to each.
enum { OVERHEAD_BYTES = 24 };

static dt_bytes key_of(const dt_memo *memo) {
    return (dt_bytes){memo->storage, memo->key_size};
}

// A record's expiry is on the world's clock, as that stood at its place in the log.
dt_memo_record dt_memo_as_record(const dt_world *world, const dt_memo *memo) {
    return (dt_memo_record){key_of(memo),
                            {memo->storage + memo->key_size, memo->value_size},
                            memo->expires + world->counters.downtime};
}

static dt_memo *find(const dt_world *world, dt_bytes key, uint64_t hash) {
    for (dt_node *node = dt_table_first(&world->memos.table, hash); node;
         node = dt_table_next(node)) {
        dt_memo *memo = DT_CONTAINER(node, dt_memo, node);
        if (dt_bytes_equal(key_of(memo), key)) {
            return memo;
        }
    }
    return NULL;
}

DT_APART bool dt_memo_find(const dt_world *world, dt_bytes key, dt_bytes *value) {
    const dt_memo *memo = find(world, key, dt_world_hash(world, key));
    if (!memo || memo->expires < dt_uptime(world)) {
        return false;
    }
    *value = dt_memo_as_record(world, memo).value;
    return true;
}

static void account(dt_world *world, const dt_memo *memo, int64_t sign) {
    int64_t bytes = (int64_t)(sizeof *memo + memo->key_size + memo->value_size + OVERHEAD_BYTES);
    world->memo_bytes += sign * bytes;
    world->commons->receipt_bytes += sign * bytes;
}

static void drop(dt_world *world, dt_memo *memo) {
    account(world, memo, -1);
    dt_table_remove(&world->memos.table, &memo->node);
    dt_list_remove(&world->memos.list, &memo->link);
    dt_discard(world, &memo->node);
}

bool dt_apply_memo(dt_world *world, const dt_memo_record *record) {
    if (!record->key.size || record->key.size > UINT16_MAX || record->value.size > UINT32_MAX) {
        return false;
    }
    uint64_t hash = dt_world_hash(world, record->key);
    dt_memo *old = find(world, record->key, hash);
    dt_memo *memo = malloc(sizeof *memo + record->key.size + record->value.size);
    if (!memo || !dt_table_insert(&world->memos.table, &memo->node, hash)) {
        free(memo);
        return dt_expect(world, false);
    }
    memo->expires = record->expires - world->counters.downtime;
    memo->key_size = (uint16_t)record->key.size;
    memo->value_size = (uint32_t)record->value.size;
    memo->logged_in = (uint16_t)world->checkpoint.number;
    char *space = memo->storage;
    dt_bytes_place(&space, record->key);
    dt_bytes_place(&space, record->value);
    dt_list_append(&world->memos.list, &memo->link);
    account(world, memo, 1);
    if (old) {
        drop(world, old);
    }
    return true;
}

// The list is nearly in order of expiry. One that is out of order is freed late, never early.
dt_progress dt_forget_old_memos(dt_world *world, size_t count_max) {
    for (size_t i = 0; world->memos.list.first; i++) {
        dt_memo *oldest = DT_CONTAINER(world->memos.list.first, dt_memo, link);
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
