// A world's beginning, and what can be read of it as a whole.
#include "world/state.h"

#include <stdlib.h>

dt_world *dt_world_create(dt_commons *commons) {
    dt_world *world = calloc(1, sizeof *world);
    if (world) {
        world->commons = commons;
        world->limits = commons->limits;
        world->scale = 1;
        dt_unpack(&dt_settings_shape, (dt_bytes){0}, 1, &world->settings);
    }
    return world;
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
        .consumer_count = world->consumers.list.count,
        .backlog = dt_grant_count(world),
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

const dt_settings *dt_world_settings(const dt_world *world) {
    return &world->settings;
}

// A term's cursors are good up to where the next began. Past that they are from a history that a
// restored backup does not share.
bool dt_world_owns_cursor(const dt_world *world, dt_stamp cursor) {
    int64_t end = world->counters.seq;
    for (size_t i = DT_LENGTH(world->terms, dt_term); i-- > 0;) {
        const dt_term *term = &DT_ARRAY(world->terms, dt_term)[i];
        if (term->id == cursor.term) {
            return cursor.number <= end;
        }
        end = term->seq;
    }
    return false;
}

bool dt_world_is_destroyed(const dt_world *world, dt_bytes id) {
    return dt_registry_find(world, &world->destroyed, id) != NULL;
}

bool dt_world_has_tag(const dt_world *world, dt_bytes object_tag) {
    return dt_registry_find(world, &world->tag_groups, object_tag) != NULL;
}

const dt_stats *dt_world_stats(const dt_world *world) {
    return &world->stats;
}

dt_buffer *dt_world_log(dt_world *world) {
    return &world->log;
}
