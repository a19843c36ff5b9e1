// The ids of objects and blockers that are gone for good, which no document brings back.
#include "core/walls.h"
#include "state/collections.h"

static bool apply(dt_world *world, dt_registry *ids, const dt_named_record *record) {
    dt_named *known = dt_registry_find(ids, record->id);
    if (known && record->removed) {
        dt_discard(world, ids, known);
    }
    return known || record->removed ||
           dt_expect(world, dt_registry_add(ids, record->id, sizeof *known));
}

static bool apply_object(dt_world *world, const void *record) {
    return apply(world, &world->destroyed, record);
}

static bool apply_blocker(dt_world *world, const void *record) {
    return apply(world, &world->destroyed_blockers, record);
}

static void restate_object(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_DESTROYED, &(dt_named_record){((const dt_named *)item)->id});
}

static void restate_blocker(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_DESTROYED_BLOCKER, &(dt_named_record){((const dt_named *)item)->id});
}

static void export_id(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    dt_buffer_add_bytes(out, ((const dt_named *)item)->id);
}

const dt_collection dt_destroyed_collection = {
    &dt_named_layout, apply_object,         NULL, restate_object, export_id, DT_DOCUMENT_DESTROYED,
    .item_bytes = 32, .is_not_copied = true};

const dt_collection dt_destroyed_blockers_collection = {&dt_named_layout,
                                                        apply_blocker,
                                                        NULL,
                                                        restate_blocker,
                                                        export_id,
                                                        DT_DOCUMENT_DESTROYED_BLOCKERS,
                                                        .item_bytes = 32,
                                                        .is_not_copied = true};

bool dt_world_is_destroyed(const dt_world *world, dt_bytes id) {
    return dt_registry_find(&world->destroyed, id) != NULL;
}

bool dt_world_blocker_is_destroyed(const dt_world *world, dt_bytes id) {
    return dt_registry_find(&world->destroyed_blockers, id) != NULL;
}

size_t dt_world_destroyed_blocker_count(const dt_world *world) {
    return world->destroyed_blockers.list.count;
}
