// A bounding-volume tree that takes insertions and removals, each in logarithmic time. It is kept
// balanced whatever their order, and allocates nothing.
#ifndef DT_SCENE_BOUNDS_TREE_H
#define DT_SCENE_BOUNDS_TREE_H

#include "scene/transform.h"

// A tree is a pointer to its root, and NULL is an empty one.
typedef struct dt_bounds_node {
    dt_bounds bounds;
    struct dt_bounds_node *children[2];
    struct dt_bounds_node *parent;
    int height; // 1 for a leaf, and 0 while it is in no tree.
} dt_bounds_node;

// Zero is a leaf in no tree. It must stay where it is in memory.
typedef struct dt_bounds_leaf {
    dt_bounds_node node;
    dt_bounds_node branch; // Each leaf lends the tree one.
} dt_bounds_leaf;

// Inserts the leaf, or moves it. It keeps bounds that hold the new ones and are not much larger.
void dt_bounds_tree_place(dt_bounds_node **tree, dt_bounds_leaf *leaf, dt_bounds bounds);
// Does nothing if the leaf is in no tree.
void dt_bounds_tree_remove(dt_bounds_node **tree, dt_bounds_leaf *leaf);

// Returns false to stop.
typedef bool dt_bounds_visitor(void *context, const dt_bounds_leaf *leaf);

// Visits each leaf whose bounds, grown by `room`, the line touches. False if it was stopped.
bool dt_bounds_tree_visit(const dt_bounds_node *tree, dt_vector from, dt_vector to, double room,
                          dt_bounds_visitor *visit, void *context);

#endif
