// Blockers, by id and in the scene.
#include "state/walls.h"

#include "state/placements.h"

#include <stdlib.h>

void dt_blocker_place(dt_world *world, dt_placed_blocker *blocker) {
    dt_obstacle *obstacle = &blocker->obstacle;
    const dt_stored_mesh *stored = dt_registry_find(&world->meshes, obstacle->fields.mesh);
    dt_mesh *old = obstacle->mesh;
    obstacle->mesh =
        dt_mesh_hold(stored && obstacle->fields.mesh.size ? stored->in_use.mesh : NULL);
    dt_mesh_release(old);
    dt_bounds bounds;
    // A document's blockers come before its objects, and wait for their parents.
    bool has_parent = obstacle->fields.parent.size;
    const dt_object *parent = has_parent ? dt_object_find(world, obstacle->fields.parent) : NULL;
    if (dt_obstacle_bounds(obstacle, &bounds) && (parent || !has_parent)) {
        dt_bounds_tree_place(&world->blocker_tree, &obstacle->leaf,
                             dt_swept_bounds(world, parent, bounds));
    } else {
        dt_bounds_tree_remove(&world->blocker_tree, &obstacle->leaf);
    }
}

static bool use_mesh(dt_world *world, dt_placed_blocker *blocker) {
    const dt_blocker *fields = &blocker->obstacle.fields;
    dt_member *user = &blocker->user;
    if (!dt_expect(world, dt_group_join(&world->mesh_users, fields->mesh, user, blocker))) {
        return false;
    }
    if (fields->origin == DT_ORIGIN_SINGLE) {
        dt_list_remove(&user->group->members, &user->link);
        dt_list_insert(&user->group->members, &user->link, user->group->members.first);
    }
    return true;
}

static bool apply(dt_world *world, const void *stored) {
    const dt_named_record *record = stored;
    dt_placed_blocker *blocker = dt_registry_find(&world->blockers, record->id);
    if (blocker) {
        dt_group_leave(&world->mesh_users, &blocker->user);
        dt_group_leave(&world->mounts, &blocker->mount);
    }
    if (record->removed) {
        if (blocker) {
            dt_bounds_tree_remove(&world->blocker_tree, &blocker->obstacle.leaf);
            dt_mesh_release(blocker->obstacle.mesh);
            dt_block_set(world, &blocker->bag, (dt_bytes){0});
            dt_discard(world, &world->blockers, blocker);
        }
        return true;
    }
    blocker = blocker ? blocker : dt_registry_add(&world->blockers, record->id, sizeof *blocker);
    if (!dt_expect(world, blocker) || !dt_block_set(world, &blocker->bag, record->content)) {
        return false;
    }
    dt_unpack(&dt_blocker_shape, dt_block_bytes(blocker->bag), 1, &blocker->obstacle.fields);
    dt_blocker_place(world, blocker);
    dt_bytes parent = blocker->obstacle.fields.parent;
    return (!parent.size ||
            dt_expect(world, dt_group_join(&world->mounts, parent, &blocker->mount, blocker))) &&
           (!blocker->obstacle.fields.mesh.size || use_mesh(world, blocker));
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
    dt_placed_blocker *blocker = item;
    free(blocker->bag);
    dt_mesh_release(blocker->obstacle.mesh);
}

static void demolish(dt_world *world, size_t *left) {
    dt_registry_free_some(&world->mesh_users, NULL, left);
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
