// A checkpoint is written into the log itself. Each piece states things as they are at that place
// in the log, so live changes may come between pieces.
#include "state/collections.h"

enum { OBJECT_BYTES = 32, PRESET_BYTES = 256 };

static void put(dt_walk *walk, uint32_t type, const void *record) {
    dt_restate(walk->context, (dt_record_type)type, record);
}

void dt_world_begin_checkpoint(dt_world *world) {
    world->checkpoint_number++;
    world->checkpoint =
        (dt_walk){.world = world, .put = put, .context = world, .is_checkpoint = true};
    while (dt_collections[world->checkpoint.row]->comes_first) {
        dt_walk_step(&world->checkpoint);
    }
}

dt_progress dt_world_continue_checkpoint(dt_world *world, size_t bytes) {
    for (size_t end = world->log.size + bytes; world->log.size < end && !world->log.failed;) {
        if (!dt_walk_step(&world->checkpoint)) {
            return DT_DONE;
        }
    }
    return DT_MORE;
}

size_t dt_world_weight(const dt_world *world) {
    size_t bytes = world->content_bytes + (size_t)world->expiring_bytes + world->terms.size +
                   world->objects.count * OBJECT_BYTES +
                   world->presets.in_order.count * PRESET_BYTES;
    for (size_t row = 0; dt_collections[row]; row++) {
        const dt_registry *registry = dt_registry_at(world, row);
        bytes += registry ? registry->list.count * dt_collections[row]->item_bytes : 0;
    }
    return bytes;
}
