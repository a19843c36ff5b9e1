// A world's beginning and end, and what can be read of it as a whole.
#include "state/collections.h"

#include <stdlib.h>

enum { FREED_AT_ONCE = 2048 };

dt_world *dt_world_create(dt_commons *commons) {
    dt_world *world = calloc(1, sizeof *world);
    if (world) {
        world->commons = commons;
        world->limits = commons->limits;
        world->scale = 1;
        world->tag_groups.seed = world->object_grid.cells.seed = world->mesh_users.seed =
            commons->hash_seed;
        world->watchers.seed = world->once_payers.seed = world->sweeps.by_action.seed =
            commons->hash_seed;
        world->heartbeats.seed = world->areas.seed = commons->hash_seed;
        world->children.seed = world->mounts.seed = world->riders.seed = world->loads.seed =
            commons->hash_seed;
        for (size_t row = 0; dt_collections[row]; row++) {
            if (dt_registry_at(world, row)) {
                dt_registry_at(world, row)->seed = commons->hash_seed;
            }
        }
        dt_unpack(&dt_settings_shape, (dt_bytes){0}, 1, &world->settings);
    }
    return world;
}

static void free_shell(dt_world *world) {
    dt_transaction *transaction = &world->transaction;
    dt_buffer *buffers[] = {&world->terms,
                            &world->slots,
                            &world->free_handles,
                            &world->unplaced,
                            &world->grants,
                            &world->log,
                            &world->scratch,
                            &world->carried,
                            &transaction->dirty,
                            &transaction->worklist,
                            &transaction->instigators,
                            &transaction->late_events,
                            &world->chain.targets,
                            &world->chain.removals,
                            &world->chain.pending,
                            &world->chain.firings,
                            &world->chain.is_deaf,
                            &world->sweeps.writes,
                            &world->draft.tags,
                            &world->draft.counts,
                            DT_FOCUS_BUFFERS(&world->focus_space)};
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_buffer_free(buffers[i]);
    }
    dt_heap_free(&world->run_deadlines);
    dt_heap_free(&world->timer_deadlines);
    dt_presets_free(&world->presets);
    free(world->settings_bag);
    free(world->custom);
    free(world->level.id);
    free(world->level.own_settings);
    dt_level_release(world->level.content);
    free(world->public_json);
    free(world);
}

dt_progress dt_world_demolish(dt_world *world) {
    world->commons->receipt_bytes -= world->expiring_bytes;
    world->expiring_bytes = 0;
    dt_free_deferred(world);
    size_t left = FREED_AT_ONCE;
    for (size_t row = 0; dt_collections[row]; row++) {
        if (dt_registry_at(world, row) && !dt_collections[row]->packs_items) {
            dt_registry_free_some(dt_registry_at(world, row), dt_collections[row]->free_parts,
                                  &left);
        }
        if (dt_collections[row]->demolish) {
            dt_collections[row]->demolish(world, &left);
        }
    }
    dt_registry_free_some(&world->sweeps.by_action, NULL, &left);
    if (!left) {
        return DT_MORE;
    }
    free_shell(world);
    return DT_DONE;
}

void dt_world_destroy(dt_world *world) {
    while (world && dt_world_demolish(world) == DT_MORE) {
    }
}

const char *dt_world_breakage(const dt_world *world) {
    return world->broken_invariant ? world->broken_invariant : "memory ran out";
}

bool dt_world_is_broken(const dt_world *world) {
    return world->broken || world->log.failed;
}

bool dt_world_exists(const dt_world *world) {
    return world->exists;
}

dt_world_view dt_world_describe(const dt_world *world) {
    return (dt_world_view){
        .now = world->counters.now,
        .cursor = dt_world_cursor(world),
        .object_count = world->objects.count,
        .destroyed_count = world->destroyed.list.count,
        .actor_count = world->actors.list.count,
        .run_count = world->runs.list.count,
        .timer_count = world->timers.list.count,
        .heartbeat_count = world->heartbeats.list.count,
        .consumer_count = world->consumers.list.count,
        .backlog = dt_grant_count(world),
        .is_closed = world->is_closed,
        .settings = &world->settings,
        .settings_bag = dt_block_bytes(world->settings_bag),
        .scale = world->scale,
        .custom = dt_block_bytes(world->custom),
        .public_json = dt_block_bytes(world->public_json),
        .presets = &world->presets,
    };
}

int64_t dt_world_now(const dt_world *world) {
    return world->counters.now;
}

dt_stamp dt_world_cursor(const dt_world *world) {
    return (dt_stamp){world->term, world->counters.seq};
}

uint64_t dt_world_life(const dt_world *world) {
    return world->counters.life;
}

uint64_t dt_world_edition(const dt_world *world) {
    uint64_t first = dt_hash((dt_bytes){0}, world->counters.life) | 1;
    return !world->exists ? 0 : world->counters.edition ? world->counters.edition : first;
}

const dt_settings *dt_world_settings(const dt_world *world) {
    return &world->settings;
}

bool dt_world_has_tag(const dt_world *world, dt_bytes object_tag) {
    return dt_registry_find(&world->tag_groups, object_tag) != NULL;
}

const dt_stats *dt_world_stats(const dt_world *world) {
    return &world->stats;
}

dt_buffer *dt_world_log(dt_world *world) {
    return &world->log;
}
