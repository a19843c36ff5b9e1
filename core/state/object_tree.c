// The objects in the order of their ids, for lists: a treap whose priorities are the ids' hashes.
#include "state/world.h"

static bool is_lower(const dt_object *a, const dt_object *b) {
    return dt_bytes_compare(dt_spec_id(a->spec), dt_spec_id(b->spec)) < 0;
}

void dt_tree_insert(dt_object **root, dt_object *object) {
    while (*root && (*root)->node.hash >= object->node.hash) {
        root = is_lower(object, *root) ? &(*root)->lower : &(*root)->higher;
    }
    dt_object *rest = *root;
    dt_object **lower = &object->lower;
    dt_object **higher = &object->higher;
    while (rest) {
        if (is_lower(rest, object)) {
            *lower = rest;
            lower = &rest->higher;
            rest = rest->higher;
        } else {
            *higher = rest;
            higher = &rest->lower;
            rest = rest->lower;
        }
    }
    *lower = *higher = NULL;
    *root = object;
}

void dt_tree_remove(dt_object **root, const dt_object *object) {
    while (*root != object) {
        root = is_lower(object, *root) ? &(*root)->lower : &(*root)->higher;
    }
    dt_object *lower = object->lower;
    dt_object *higher = object->higher;
    while (lower && higher) {
        if (lower->node.hash >= higher->node.hash) {
            *root = lower;
            root = &lower->higher;
            lower = lower->higher;
        } else {
            *root = higher;
            root = &higher->lower;
            higher = higher->lower;
        }
    }
    *root = lower ? lower : higher;
}

const dt_object *dt_world_object_after(const dt_world *world, dt_bytes id) {
    const dt_object *next = NULL;
    for (const dt_object *at = world->object_tree; at;) {
        bool is_after = dt_bytes_compare(dt_spec_id(at->spec), id) > 0;
        next = is_after ? at : next;
        at = is_after ? at->lower : at->higher;
    }
    return next;
}
