// Things that are found by an id and walked in the order of their making, and groups of members.
#ifndef DT_BASE_REGISTRY_H
#define DT_BASE_REGISTRY_H

#include "core/containers.h"

// Every struct in a registry starts with a node and a link, as this does.
typedef struct dt_named {
    dt_node node;
    dt_link link;
    dt_bytes id;
} dt_named;

typedef struct dt_registry {
    dt_table table;
    dt_list list;
    uint64_t seed; // Random where callers choose the ids, so that they cannot make them collide.
} dt_registry;

// These return the struct that starts with the dt_named, or NULL.
void *dt_registry_find(const dt_registry *registry, dt_bytes id);
// A zeroed struct of `size` bytes, which holds a copy of the id.
void *dt_registry_add(dt_registry *registry, dt_bytes id, size_t size);
// The caller frees it.
void dt_registry_remove(dt_registry *registry, void *item);
// Frees items, each after `free_parts` unless that is NULL, while `*left` counts down.
void dt_registry_free_some(dt_registry *registry, void (*free_parts)(void *item), size_t *left);

// An item of a registry, which exists while it has members.
typedef struct dt_group {
    dt_named named;
    dt_list members;
} dt_group;

// A place in a tree. Each side is a number that the tree gives meaning to, or 0 for nothing.
typedef struct dt_branches {
    uint32_t lower, higher;
} dt_branches;

typedef struct dt_member {
    dt_link link;
    union {
        dt_group *group;      // After dt_group_join.
        dt_branches branches; // In a group that is also a tree, and is left by name.
    };
    void *owner;
} dt_member;

// False if memory ran out.
bool dt_group_join(dt_registry *groups, dt_bytes name, dt_member *member, void *owner);
void dt_group_leave(dt_registry *groups, dt_member *member);

// The body may not change the group.
#define DT_EACH_MEMBER(member, groups, name) \
    for (const dt_member *(member) = dt_group_first(groups, name); (member); \
         (member) = (const dt_member *)(member)->link.next)

const dt_member *dt_group_first(const dt_registry *groups, dt_bytes name);

#endif
