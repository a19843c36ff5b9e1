// Blockers, by id and in the scene.
#include "scene/sight.h"
#include "state/collections.h"

#include <stdlib.h>

static bool apply(dt_world *world, const void *stored) {
    const dt_named_record *record = stored;
    dt_placed_blocker *blocker = dt_registry_find(&world->blockers, record->id);
    if (blocker) {
        dt_group_leave(&world->blocker_grid.cells, &blocker->member);
        dt_block_set(world, &blocker->bag, (dt_bytes){0});
    }
    if (record->removed) {
        if (blocker) {
            dt_discard(world, &world->blockers, blocker);
        }
        return true;
    }
    blocker = blocker ? blocker : dt_registry_add(&world->blockers, record->id, sizeof *blocker);
    if (!dt_expect(world, blocker) || !dt_block_set(world, &blocker->bag, record->content)) {
        return false;
    }
    dt_unpack(&dt_blocker_shape, dt_block_bytes(blocker->bag), 1, &blocker->fields);
    return dt_expect(world, dt_sight_add(&world->blocker_grid, &blocker->fields, world->scale,
                                         &blocker->member));
}

static void restate(const void *item, dt_walk *walk) {
    const dt_placed_blocker *blocker = item;
    walk->put(walk, DT_RECORD_BLOCKER,
              &(dt_named_record){blocker->named.id, dt_block_bytes(blocker->bag)});
}

static void export_blocker(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    dt_buffer_add_bytes(out, dt_block_bytes(((const dt_placed_blocker *)item)->bag));
}

static void free_parts(void *item) {
    free(((dt_placed_blocker *)item)->bag);
}

static void demolish(dt_world *world, size_t *left) {
    dt_registry_free_some(&world->blocker_grid.cells, NULL, left);
}

const dt_collection dt_blockers_collection = {&dt_blocker_layout,
                                              apply,
                                              NULL,
                                              restate,
                                              export_blocker,
                                              DT_DOCUMENT_BLOCKERS,
                                              free_parts,
                                              demolish,
                                              .is_not_copied = true};

bool dt_world_next_blocker(const dt_world *world, const void **place, dt_bytes *bag) {
    const dt_link *link = *place ? ((const dt_link *)*place)->next : world->blockers.list.first;
    if (link) {
        *bag = dt_block_bytes(DT_CONTAINER(link, dt_placed_blocker, named.link)->bag);
        *place = link;
    }
    return link != NULL;
}
