// The end of a match: whether the world is closed, and whose tokens have been revoked.
#include "state/collections.h"

static bool apply_closure(dt_world *world, const void *stored) {
    world->is_closed = ((const dt_closure_record *)stored)->is_closed;
    return true;
}

// An open world states nothing, since that is how a load starts.
static void restate_closure(const void *item, dt_walk *walk) {
    if (((const dt_world *)item)->is_closed) {
        walk->put(walk, DT_RECORD_CLOSURE, &(dt_closure_record){true});
    }
}

const dt_collection dt_closure_collection = {&dt_closure_layout, apply_closure, dt_walk_once,
                                             restate_closure};

static bool apply_revocation(dt_world *world, const void *stored) {
    const dt_revocation_record *record = stored;
    dt_revocation *known = dt_registry_find(&world->revocations, record->actor);
    known = known ? known : dt_registry_add(&world->revocations, record->actor, sizeof *known);
    if (known && known->unix_ms < record->unix_ms) {
        known->unix_ms = record->unix_ms;
        world->stats.revocations++;
    }
    return dt_expect(world, known);
}

static void restate_revocation(const void *item, dt_walk *walk) {
    const dt_revocation *known = item;
    walk->put(walk, DT_RECORD_REVOCATION, &(dt_revocation_record){known->named.id, known->unix_ms});
}

static void export_revocation(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    const dt_revocation *known = item;
    dt_bag_add_bytes(out, DT_SAVED_REVOCATION_ACTOR, known->named.id);
    dt_bag_add_integer(out, DT_SAVED_REVOCATION_UNIX_MS, known->unix_ms);
}

const dt_collection dt_revocations_collection = {
    &dt_revocation_layout, apply_revocation,     NULL,
    restate_revocation,    export_revocation,    DT_DOCUMENT_REVOCATIONS,
    .item_bytes = 32,      .is_not_copied = true};

int64_t dt_world_revoked_ms(const dt_world *world, dt_bytes actor) {
    const dt_revocation *known =
        world->revocations.list.count ? dt_registry_find(&world->revocations, actor) : NULL;
    return known ? known->unix_ms : 0;
}
