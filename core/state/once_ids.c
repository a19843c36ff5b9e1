// The ids of spawns that may happen only once. Forgetting writes no record: the expiry is in the
// first one.
#include "state/collections.h"

bool dt_remembers_once_id(const dt_world *world, dt_bytes id) {
    const dt_once_id *known = dt_registry_find(&world->once_ids, id);
    return known && known->expiry.at_ms > dt_uptime(world);
}

size_t dt_once_ids_paid_by(const dt_world *world, dt_bytes actor) {
    const dt_group *paid = dt_registry_find(&world->once_payers, actor);
    return paid ? paid->members.count : 0;
}

void dt_forget_once_ids(dt_world *world, size_t count_max) {
    for (dt_deadline *first; count_max-- && (first = dt_heap_first(&world->once_expiries)) &&
                             first->at_ms <= dt_uptime(world);) {
        dt_once_id *known = DT_CONTAINER(first, dt_once_id, expiry);
        dt_heap_remove(&world->once_expiries, first);
        dt_group_leave(&world->once_payers, &known->payer);
        dt_discard(world, &world->once_ids, known);
    }
}

static bool apply(dt_world *world, const void *stored) {
    const dt_once_record *record = stored;
    if (world->is_replica) {
        return true;
    }
    dt_once_id *known = dt_registry_find(&world->once_ids, record->id);
    if (known) {
        dt_group_leave(&world->once_payers, &known->payer);
    } else {
        known = dt_registry_add(&world->once_ids, record->id, sizeof *known);
    }
    return dt_expect(
        world, known && dt_heap_set(&world->once_expiries, &known->expiry, record->expires, 0) &&
                   (!record->payer.size ||
                    dt_group_join(&world->once_payers, record->payer, &known->payer, known)));
}

static dt_once_record as_record(const dt_once_id *known) {
    const dt_group *payer = known->payer.group;
    return (dt_once_record){known->named.id, payer ? payer->named.id : (dt_bytes){0},
                            known->expiry.at_ms};
}

static void restate(const void *item, dt_walk *walk) {
    dt_once_record record = as_record(item);
    if (record.expires > dt_uptime(walk->world)) {
        walk->put(walk, DT_RECORD_ONCE, &record);
    }
}

static void export_once_id(const void *item, const dt_export *export, dt_buffer *out) {
    dt_once_record record = as_record(item);
    int64_t left = record.expires - dt_uptime(export->world);
    if (left > 0) {
        dt_bag_add_bytes(out, DT_SAVED_ONCE_ID, record.id);
        if (record.payer.size) {
            dt_bag_add_bytes(out, DT_SAVED_ONCE_ACTOR, record.payer);
        }
        dt_bag_add_integer(out, DT_SAVED_ONCE_IN_MS, left);
    }
}

static void demolish(dt_world *world, size_t *left) {
    dt_heap_free(&world->once_expiries);
    dt_registry_free_some(&world->once_payers, NULL, left);
}

const dt_collection dt_once_ids_collection = {&dt_once_layout,
                                              apply,
                                              NULL,
                                              restate,
                                              export_once_id,
                                              DT_DOCUMENT_ONCE_IDS,
                                              .demolish = demolish,
                                              .item_bytes = 64,
                                              .is_not_copied = true};
