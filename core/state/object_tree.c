// The objects in the order of their ids, for lists: one tree of them all, and one for each tag.
// They are treaps whose priorities are the ids' hashes. A branch is a handle plus one, so that two
// fit where a tag's member has room for a pointer.
#include "state/world.h"

#include <stdlib.h>

typedef struct tag_group {
    dt_group group;
    uint32_t root;
} tag_group;

typedef struct tree {
    const dt_world *world;
    dt_bytes tag; // None for the tree of all.
} tree;

static dt_object *object_at(const tree *t, uint32_t branch) {
    return DT_ARRAY(t->world->slots, dt_object *)[branch - 1];
}

// Of a tag that is repeated, the first counts.
static dt_member *member_for(dt_object *object, dt_bytes wanted) {
    dt_member *member = dt_members_of(object);
    DT_EACH_ITEM (tag, dt_design_of(object)->fields.tags) {
        if (dt_bytes_equal(tag, wanted)) {
            break;
        }
        member++;
    }
    return member;
}

static dt_branches *branches_of(const tree *t, dt_object *object) {
    return t->tag.size ? &member_for(object, t->tag)->branches : &object->branches;
}

static bool is_lower(const dt_object *a, const dt_object *b) {
    return dt_bytes_compare(dt_spec_id(a->spec), dt_spec_id(b->spec)) < 0;
}

static uint32_t *toward(const tree *t, uint32_t branch, const dt_object *object) {
    dt_object *at = object_at(t, branch);
    dt_branches *branches = branches_of(t, at);
    return is_lower(object, at) ? &branches->lower : &branches->higher;
}

static void insert(const tree *t, uint32_t *root, dt_object *object) {
    while (*root && object_at(t, *root)->node.hash >= object->node.hash) {
        root = toward(t, *root, object);
    }
    dt_branches *own = branches_of(t, object);
    uint32_t *lower = &own->lower;
    uint32_t *higher = &own->higher;
    for (uint32_t rest = *root; rest;) {
        dt_object *at = object_at(t, rest);
        if (is_lower(at, object)) {
            *lower = rest;
            lower = &branches_of(t, at)->higher;
            rest = *lower;
        } else {
            *higher = rest;
            higher = &branches_of(t, at)->lower;
            rest = *higher;
        }
    }
    *lower = *higher = 0;
    *root = object->handle + 1;
}

static void take_out(const tree *t, uint32_t *root, dt_object *object) {
    while (*root != object->handle + 1) {
        root = toward(t, *root, object);
    }
    dt_branches rest = *branches_of(t, object);
    while (rest.lower && rest.higher) {
        dt_object *lower = object_at(t, rest.lower);
        dt_object *higher = object_at(t, rest.higher);
        if (lower->node.hash >= higher->node.hash) {
            *root = rest.lower;
            root = &branches_of(t, lower)->higher;
            rest.lower = *root;
        } else {
            *root = rest.higher;
            root = &branches_of(t, higher)->lower;
            rest.higher = *root;
        }
    }
    *root = rest.lower ? rest.lower : rest.higher;
}

static const dt_object *find_after(const tree *t, uint32_t branch, dt_bytes id) {
    const dt_object *next = NULL;
    while (branch) {
        dt_object *at = object_at(t, branch);
        bool is_after = dt_bytes_compare(dt_spec_id(at->spec), id) > 0;
        next = is_after ? at : next;
        branch = is_after ? branches_of(t, at)->lower : branches_of(t, at)->higher;
    }
    return next;
}

void dt_tree_insert(dt_world *world, dt_object *object) {
    insert(&(tree){world}, &world->object_tree, object);
}

void dt_tree_remove(dt_world *world, dt_object *object) {
    take_out(&(tree){world}, &world->object_tree, object);
}

bool dt_tags_join(dt_world *world, dt_object *object) {
    DT_EACH_ITEM (tag, dt_design_of(object)->fields.tags) {
        dt_member *member = member_for(object, tag);
        tag_group *tagged = dt_registry_find(&world->tag_groups, tag);
        if (!tagged && !(tagged = dt_registry_add(&world->tag_groups, tag, sizeof *tagged))) {
            return false;
        }
        if (!member->owner) {
            member->owner = object;
            dt_list_append(&tagged->group.members, &member->link);
            insert(&(tree){world, tag}, &tagged->root, object);
        }
    }
    return true;
}

void dt_tags_leave(dt_world *world, dt_object *object) {
    DT_EACH_ITEM (tag, dt_design_of(object)->fields.tags) {
        dt_member *member = object->member_count ? member_for(object, tag) : NULL;
        if (!member || !member->owner) {
            continue;
        }
        tag_group *tagged = dt_registry_find(&world->tag_groups, tag);
        take_out(&(tree){world, tag}, &tagged->root, object);
        dt_list_remove(&tagged->group.members, &member->link);
        member->owner = NULL;
        if (!tagged->group.members.count) {
            dt_registry_remove(&world->tag_groups, tagged);
            free(tagged);
        }
    }
}

const dt_object *dt_world_object_after(const dt_world *world, dt_bytes id) {
    return find_after(&(tree){world}, world->object_tree, id);
}

const dt_object *dt_world_tagged_after(const dt_world *world, dt_bytes tag, dt_bytes id) {
    const tag_group *tagged = dt_registry_find(&world->tag_groups, tag);
    return tagged ? find_after(&(tree){world, tag}, tagged->root, id) : NULL;
}
