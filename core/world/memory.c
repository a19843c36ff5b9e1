// How a world allocates, names and discards things.
#include "world/state.h"

#include <stdlib.h>

void *dt_allocate(dt_world *world, size_t size) {
    void *memory = calloc(1, size);
    world->broken |= !memory;
    return memory;
}

void dt_discard(dt_world *world, dt_node *node) {
    node->next = world->litter;
    world->litter = node;
}

void dt_clear_litter(dt_world *world) {
    for (dt_node *node; (node = world->litter);) {
        world->litter = node->next;
        free(node);
    }
    for (dt_node *node; (node = world->object_litter);) {
        world->object_litter = node->next;
        dt_object_free(node);
    }
}

bool dt_block_set(dt_world *world, dt_block **block, dt_bytes bytes) {
    dt_block *copy = NULL;
    if (bytes.size) {
        if (!(copy = dt_allocate(world, sizeof *copy + bytes.size))) {
            return false;
        }
        memcpy(copy->data, bytes.data, copy->size = bytes.size);
    }
    world->content_bytes += bytes.size;
    if (*block) {
        world->content_bytes -= (*block)->size;
        dt_discard(world, &(*block)->node);
    }
    *block = copy;
    return true;
}

dt_named *dt_registry_find(const dt_world *world, const dt_registry *registry, dt_bytes id) {
    if (!registry->table.count) {
        return NULL;
    }
    for (dt_node *node = dt_table_first(&registry->table, dt_world_hash(world, id)); node;
         node = dt_table_next(node)) {
        dt_named *named = DT_CONTAINER(node, dt_named, node);
        if (dt_bytes_equal(named->id, id)) {
            return named;
        }
    }
    return NULL;
}

dt_named *dt_registry_add(dt_world *world, dt_registry *registry, dt_bytes id, size_t size) {
    dt_named *named = dt_allocate(world, size + id.size);
    if (!named || !dt_expect(world, dt_table_insert(&registry->table, &named->node,
                                                    dt_world_hash(world, id)))) {
        free(named);
        return NULL;
    }
    char *space = (char *)named + size;
    named->id = dt_bytes_place(&space, id);
    dt_list_append(&registry->list, &named->link);
    return named;
}

void dt_registry_discard(dt_world *world, dt_registry *registry, dt_named *named) {
    dt_table_remove(&registry->table, &named->node);
    dt_list_remove(&registry->list, &named->link);
    dt_discard(world, &named->node);
}

static void free_node(dt_node *node) {
    free(node);
}

void dt_registry_free(dt_registry *registry) {
    dt_table_free(&registry->table, free_node);
}

bool dt_group_join(dt_world *world, dt_registry *groups, dt_bytes name, dt_member *member,
                   void *owner) {
    dt_named *named = dt_registry_find(world, groups, name);
    if (!named && !(named = dt_registry_add(world, groups, name, sizeof(dt_group)))) {
        return false;
    }
    member->group = DT_CONTAINER(named, dt_group, named);
    member->owner = owner;
    dt_list_append(&member->group->members, &member->link);
    return true;
}

void dt_group_leave(dt_world *world, dt_registry *groups, dt_member *member) {
    dt_group *group = member->group;
    if (!group) {
        return;
    }
    dt_list_remove(&group->members, &member->link);
    member->group = NULL;
    if (!group->members.count) {
        dt_registry_discard(world, groups, &group->named);
    }
}
