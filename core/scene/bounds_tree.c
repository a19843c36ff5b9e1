// The heights of a branch's two children differ by at most one, as in an AVL tree. Children have no
// order, which leaves a choice of rotations, and the one with the least surface is taken.
#include "scene/bounds_tree.h"

typedef dt_bounds_node node;

// Half of the surface, which is in proportion to the chance that a line meets it. The edges count
// a little too, so that boxes which are all in a row still sort.
static double cost_of(const dt_bounds *bounds) {
    dt_vector size = dt_subtract(bounds->high, bounds->low);
    return size.x * size.y + size.y * size.z + size.z * size.x + dt_dot(size, size) / 64;
}

static double joint_cost(const node *a, const node *b) {
    dt_bounds both = dt_bounds_join(&a->bounds, &b->bounds);
    return cost_of(&both);
}

static int joint_height(const node *a, const node *b) {
    return 1 + (a->height > b->height ? a->height : b->height);
}

static bool are_level(int a, int b) {
    return a - b <= 1 && b - a <= 1;
}

static void refit(node *branch) {
    branch->bounds = dt_bounds_join(&branch->children[0]->bounds, &branch->children[1]->bounds);
    branch->height = joint_height(branch->children[0], branch->children[1]);
}

static node **link_to(node **tree, const node *child) {
    node *parent = child->parent;
    return parent ? &parent->children[parent->children[1] == child] : tree;
}

static node *sibling_of(const node *child) {
    return child->parent->children[child->parent->children[0] == child];
}

typedef struct exchange {
    node *a, *b;
    double cost; // Of the branch's two children afterwards.
} exchange;

// `low` is a grandchild of the branch. `other` is its uncle or a cousin.
static void consider(exchange *best, node *low, node *other) {
    const node *kept = sibling_of(low);
    const node *beside = other->parent == low->parent->parent ? NULL : sibling_of(other);
    if (!are_level(kept->height, other->height) ||
        (beside && !are_level(beside->height, low->height)) ||
        !are_level(joint_height(kept, other), beside ? joint_height(beside, low) : low->height)) {
        return;
    }
    // A node that only changes its place costs the same in both, so an uncle counts before too.
    double cost =
        joint_cost(kept, other) + (beside ? joint_cost(beside, low) : cost_of(&other->bounds));
    if (cost < best->cost) {
        *best = (exchange){low, other, cost};
    }
}

static void rotate(node *branch) {
    node *const *children = branch->children;
    exchange best = {.cost = are_level(children[0]->height, children[1]->height)
                                 ? cost_of(&children[0]->bounds) + cost_of(&children[1]->bounds)
                                 : (double)INFINITY};
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < 2 && children[side]->height > 1; i++) {
            consider(&best, children[side]->children[i], children[!side]);
            if (side && children[0]->height > 1) {
                consider(&best, children[1]->children[i], children[0]->children[0]);
            }
        }
    }
    if (best.a) {
        node *parents[] = {best.a->parent, best.b->parent};
        parents[0]->children[parents[0]->children[1] == best.a] = best.b;
        parents[1]->children[parents[1]->children[1] == best.b] = best.a;
        best.a->parent = parents[1];
        best.b->parent = parents[0];
        refit(parents[0]);
        refit(parents[1]);
    }
}

static bool holds(const dt_bounds *outer, const dt_bounds *inner) {
    return outer->low.x <= inner->low.x && outer->low.y <= inner->low.y &&
           outer->low.z <= inner->low.z && outer->high.x >= inner->high.x &&
           outer->high.y >= inner->high.y && outer->high.z >= inner->high.z;
}

// Nothing changes above a branch that stays as it was.
static void mend_upward(node *branch) {
    for (; branch; branch = branch->parent) {
        const node before = *branch;
        rotate(branch);
        refit(branch);
        if (branch->height == before.height && holds(&branch->bounds, &before.bounds) &&
            holds(&before.bounds, &branch->bounds)) {
            return;
        }
    }
}

static void adopt_children(node *branch) {
    branch->children[0]->parent = branch->children[1]->parent = branch;
}

void dt_bounds_tree_remove(dt_bounds_node **tree, dt_bounds_leaf *leaf) {
    node *parent = leaf->node.parent;
    if (parent) {
        node *sibling = sibling_of(&leaf->node);
        *link_to(tree, parent) = sibling;
        sibling->parent = parent->parent;
        parent->height = 0;
        // The leaf takes its own branch away, so the one that has come free stands in for it.
        if (leaf->branch.height) {
            *link_to(tree, &leaf->branch) = parent;
            *parent = leaf->branch;
            adopt_children(parent);
        }
        mend_upward(sibling->parent);
    } else if (leaf->node.height) {
        *tree = NULL;
    }
    *leaf = (dt_bounds_leaf){0};
}

// The child that would grow the less, or if both hold the leaf already, the smaller.
static node *better_child(const node *branch, const node *leaf) {
    double costs[2];
    double growths[2];
    for (int i = 0; i < 2; i++) {
        costs[i] = joint_cost(branch->children[i], leaf);
        growths[i] = costs[i] - cost_of(&branch->children[i]->bounds);
    }
    return branch
        ->children[growths[0] == growths[1] ? costs[1] < costs[0] : growths[1] < growths[0]];
}

void dt_bounds_tree_place(dt_bounds_node **tree, dt_bounds_leaf *leaf, dt_bounds bounds) {
    if (leaf->node.height && holds(&leaf->node.bounds, &bounds) &&
        cost_of(&leaf->node.bounds) <= 2 * cost_of(&bounds)) {
        return;
    }
    dt_bounds_tree_remove(tree, leaf);
    leaf->node = (node){bounds, .height = 1};
    node *sibling = *tree;
    if (!sibling) {
        *tree = &leaf->node;
        return;
    }
    while (sibling->height > 1) {
        sibling = better_child(sibling, &leaf->node);
    }
    leaf->branch = (node){.children = {sibling, &leaf->node}, .parent = sibling->parent};
    *link_to(tree, sibling) = &leaf->branch;
    adopt_children(&leaf->branch);
    mend_upward(&leaf->branch);
}

typedef struct search {
    dt_vector ahead, behind; // The line's start, moved by the room along every axis and back.
    dt_vector pace;          // The share of the line that one unit along an axis takes.
    dt_bounds_visitor *visit;
    void *context;
} search;

static bool touches(const search *s, const dt_bounds *bounds) {
    dt_vector a = dt_multiply(dt_subtract(bounds->low, s->ahead), s->pace);
    dt_vector b = dt_multiply(dt_subtract(bounds->high, s->behind), s->pace);
    return dt_greater(dt_greater(dt_lesser(a.x, b.x), dt_lesser(a.y, b.y)),
                      dt_greater(dt_lesser(a.z, b.z), 0)) <=
           dt_lesser(dt_lesser(dt_greater(a.x, b.x), dt_greater(a.y, b.y)),
                     dt_lesser(dt_greater(a.z, b.z), 1));
}

static bool visit_node(const search *s, const node *at) {
    while (touches(s, &at->bounds)) {
        if (at->height == 1) {
            return s->visit(s->context, DT_CONTAINER(at, const dt_bounds_leaf, node));
        }
        if (!visit_node(s, at->children[0])) {
            return false;
        }
        at = at->children[1];
    }
    return true;
}

// Finite even for a line that does not move along the axis, so that no product is undefined.
static double pace_of(double distance) {
    return fabs(distance) > 1e-200 ? 1 / distance : 1e200;
}

bool dt_bounds_tree_visit(const dt_bounds_node *tree, dt_vector from, dt_vector to, double room,
                          dt_bounds_visitor *visit, void *context) {
    room += 0x1p-32 * (dt_extent(from) + dt_extent(to)) + 1e-100;
    dt_vector shift = {room, room, room};
    dt_vector line = dt_subtract(to, from);
    search s = {dt_add(from, shift),
                dt_subtract(from, shift),
                {pace_of(line.x), pace_of(line.y), pace_of(line.z)},
                visit,
                context};
    return !tree || visit_node(&s, tree);
}
