// The ids of objects that are gone for good, which no document brings back.
#include "state/collections.h"

static bool apply(dt_world *world, const void *stored) {
    const dt_named_record *record = stored;
    dt_named *known = dt_registry_find(&world->destroyed, record->id);
    if (known && record->removed) {
        dt_discard(world, &world->destroyed, known);
    }
    return known || record->removed ||
           dt_expect(world, dt_registry_add(&world->destroyed, record->id, sizeof *known));
}

static void restate(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_DESTROYED, &(dt_named_record){((const dt_named *)item)->id});
}

static void export_id(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    dt_buffer_add_bytes(out, ((const dt_named *)item)->id);
}

const dt_collection dt_destroyed_collection = {
    &dt_named_layout,     apply, NULL, restate, export_id, DT_DOCUMENT_DESTROYED, .item_bytes = 32,
    .is_not_copied = true};

bool dt_world_is_destroyed(const dt_world *world, dt_bytes id) {
    return dt_registry_find(&world->destroyed, id) != NULL;
}
