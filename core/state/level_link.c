// Which level a world was made from.
#include "state/collections.h"

static bool apply(dt_world *world, const void *stored) {
    const dt_level_link *link = stored;
    world->level.revision = link->revision;
    return dt_block_set(world, &world->level.id, link->id) &&
           dt_block_set(world, &world->level.own_settings, link->own_settings);
}

static void restate(const void *item, dt_walk *walk) {
    dt_level_link link = dt_world_level(item);
    if (link.id.size) {
        walk->put(walk, DT_RECORD_LEVEL_LINK, &link);
    }
}

const dt_collection dt_level_link_collection = {&dt_level_link_layout, apply, dt_walk_once, restate,
                                                .is_not_copied = true};

dt_level_link dt_world_level(const dt_world *world) {
    return (dt_level_link){dt_block_bytes(world->level.id), world->level.revision,
                           dt_block_bytes(world->level.own_settings)};
}

bool dt_world_take_revision_change(dt_world *world, const dt_level **level) {
    bool has_changed = world->level.has_changed;
    world->level.has_changed = false;
    *level = world->level.content;
    return has_changed;
}
