#include "base/registry.h"

#include <stdlib.h>

void *dt_registry_find(const dt_registry *registry, dt_bytes id) {
    if (!registry->table.count) {
        return NULL;
    }
    return DT_TABLE_FIND(&registry->table, dt_hash(id, registry->seed), id, dt_named, node, id);
}

void *dt_registry_add(dt_registry *registry, dt_bytes id, size_t size) {
    dt_named *named = calloc(1, size + id.size);
    if (!named || !dt_table_insert(&registry->table, &named->node, dt_hash(id, registry->seed))) {
        free(named);
        return NULL;
    }
    char *space = (char *)named + size;
    named->id = dt_bytes_place(&space, id);
    dt_list_append(&registry->list, &named->link);
    return named;
}

void dt_registry_remove(dt_registry *registry, void *item) {
    dt_named *named = item;
    dt_table_remove(&registry->table, &named->node);
    dt_list_remove(&registry->list, &named->link);
}

void dt_registry_free_some(dt_registry *registry, void (*free_parts)(void *item), size_t *left) {
    dt_table_free(&registry->table, NULL);
    for (; *left && registry->list.first; --*left) {
        dt_named *named = DT_CONTAINER(dt_list_pop(&registry->list), dt_named, link);
        if (free_parts) {
            free_parts(named);
        }
        free(named);
    }
}

bool dt_group_join(dt_registry *groups, dt_bytes name, dt_member *member, void *owner) {
    dt_group *group = dt_registry_find(groups, name);
    if (!group && !(group = dt_registry_add(groups, name, sizeof *group))) {
        return false;
    }
    member->group = group;
    member->owner = owner;
    dt_list_append(&group->members, &member->link);
    return true;
}

void dt_group_leave(dt_registry *groups, dt_member *member) {
    dt_group *group = member->group;
    if (!group) {
        return;
    }
    dt_list_remove(&group->members, &member->link);
    member->group = NULL;
    if (!group->members.count) {
        dt_registry_remove(groups, group);
        free(group);
    }
}

const dt_member *dt_group_first(const dt_registry *groups, dt_bytes name) {
    const dt_group *group = dt_registry_find(groups, name);
    return group ? (const dt_member *)group->members.first : NULL;
}
