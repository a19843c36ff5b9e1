// Builds a mesh's tree from the top. A node's triangles are split in two, and then the part with
// the most surface again, until there are four. A sample of a part chooses where: at the plane
// that leaves the least surface for each triangle. The work can pause after any triangle.
#include "scene/mesh_parts.h"

#include <float.h>
#include <stdlib.h>

enum {
    BINS = 16,
    SAMPLES = 128,
    WORK_PER_SPLIT = 64,
    // Below this, parts are only halved, which bounds the depth and the work whatever the input.
    CHOSEN_DEPTH_MAX = DT_MESH_DEPTH_MAX - 13,
};

_Static_assert(DT_MESH_TRIANGLES_MAX <= 1 << 2 * (DT_MESH_DEPTH_MAX - CHOSEN_DEPTH_MAX - 1),
               "each level of halving leaves a quarter");

typedef struct box {
    dt_floats low, high;
} box;

static const box no_box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

// A run of the builder's boxes.
typedef struct part {
    box bounds;
    box centers; // Doubled, as low + high.
    uint32_t first, count;
} part;

typedef struct task {
    part part;
    uint32_t *link; // The parent's child, which is to name the node.
    int depth;
} task;

// Across an axis, between two of the equal bins into which a part's centres fall.
typedef struct plane {
    int axis;
    float start, bins_per_unit;
    int bin_count;
    int first_high_bin; // 0 for no plane: the part is halved as it lies.
    float cost;
} plane;

typedef struct split {
    part *whole; // NULL between splits.
    part halves[2];
    plane plane;
} split;

typedef struct dt_mesh_builder {
    size_t gathered;
    task waiting[DT_MESH_STACK_MAX];
    size_t waiting_count;
    task task; // The node in hand,
    part parts[DT_MESH_LANES];
    int part_count; // with its children so far. 0 between nodes.
    split split;
    // One for each triangle. The fourth lanes hold its index, 12 bits in each, which floats keep.
    box boxes[];
} builder;

enum { INDEX_HALF = 1 << 12 };

static void grow(box *outer, dt_floats low, dt_floats high) {
    *outer = (box){dt_floats_min(outer->low, low), dt_floats_max(outer->high, high)};
}

static void include(part *into, box triangle) {
    dt_floats center = triangle.low + triangle.high;
    grow(&into->bounds, triangle.low, triangle.high);
    grow(&into->centers, center, center);
    into->count++;
}

static float surface_of(const box *bounds) {
    dt_floats size = bounds->high - bounds->low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static void gather(const dt_mesh *mesh, builder *b) {
    size_t index = b->gathered++;
    const uint32_t *corners = dt_mesh_content_of(mesh).indices + 3 * index;
    dt_vector first = dt_mesh_vertex(mesh, corners[0]);
    if (dt_extent(dt_cross(dt_subtract(dt_mesh_vertex(mesh, corners[1]), first),
                           dt_subtract(dt_mesh_vertex(mesh, corners[2]), first))) == 0) {
        return;
    }
    box triangle = no_box;
    for (int i = 0; i < 3; i++) {
        const float *at = mesh->vertices[corners[i]];
        dt_floats corner = {at[0], at[1], at[2]};
        grow(&triangle, corner, corner);
    }
    size_t upper_bits = index / INDEX_HALF;
    triangle.low[3] = (float)(index % INDEX_HALF);
    triangle.high[3] = (float)upper_bits;
    part *all = &b->waiting[0].part;
    b->boxes[all->count] = triangle;
    include(all, triangle);
    b->waiting_count = 1;
}

static int bin_of(const plane *p, const box *triangle) {
    int bin =
        (int)((triangle->low[p->axis] + triangle->high[p->axis] - p->start) * p->bins_per_unit);
    return bin < p->bin_count ? bin : p->bin_count - 1;
}

// Improves on `best` with a plane across the axis. The first and last bins are never empty, so
// whichever is chosen, neither half is.
static void try_axis(plane *best, int axis, const part *whole, const box *boxes) {
    float spread = whole->centers.high[axis] - whole->centers.low[axis];
    if (spread < 1e-30F) {
        return;
    }
    int bin_count = whole->count < BINS ? (int)whole->count : BINS;
    plane p = {
        axis,   whole->centers.low[axis], (float)bin_count / spread, bin_count, bin_count / 2,
        FLT_MAX};
    *best = best->first_high_bin ? *best : p;
    box bins[BINS];
    uint32_t counts[BINS] = {0};
    for (int i = 0; i < bin_count; i++) {
        bins[i] = no_box;
    }
    uint32_t stride = whole->count / SAMPLES | 1;
    for (uint32_t i = 0; i < whole->count; i += stride) {
        int bin = bin_of(&p, &boxes[i]);
        grow(&bins[bin], boxes[i].low, boxes[i].high);
        counts[bin]++;
    }
    float costs_above[BINS];
    box side = no_box;
    uint32_t count = 0;
    for (int i = bin_count - 1; i > 0; i--) {
        grow(&side, bins[i].low, bins[i].high);
        count += counts[i];
        costs_above[i] = count ? surface_of(&side) * (float)count : INFINITY;
    }
    side = no_box;
    count = 0;
    for (p.first_high_bin = 1; p.first_high_bin < bin_count; p.first_high_bin++) {
        int last = p.first_high_bin - 1;
        grow(&side, bins[last].low, bins[last].high);
        count += counts[last];
        p.cost = count ? surface_of(&side) * (float)count + costs_above[last + 1] : INFINITY;
        if (p.cost < best->cost) {
            *best = p;
        }
    }
}

// False if the node has all the children that it can.
static bool begin_split(builder *b) {
    bool only_halves = b->task.depth >= CHOSEN_DEPTH_MAX;
    part *whole = NULL;
    for (part *it = b->parts; b->part_count < DT_MESH_LANES && it < b->parts + b->part_count;
         it++) {
        if (it->count > DT_MESH_LEAF_TRIANGLES &&
            (!whole || (only_halves ? it->count > whole->count
                                    : surface_of(&it->bounds) > surface_of(&whole->bounds)))) {
            whole = it;
        }
    }
    if (!whole) {
        return false;
    }
    b->split = (split){whole, {{no_box, no_box}, {no_box, no_box}}};
    for (int axis = 0; axis < 3 && !only_halves; axis++) {
        try_axis(&b->split.plane, axis, whole, b->boxes + whole->first);
    }
    return true;
}

// Returns the work done.
static size_t continue_split(builder *b, size_t work) {
    split *s = &b->split;
    box *boxes = b->boxes + s->whole->first;
    size_t first = s->halves[0].count + s->halves[1].count;
    size_t end = s->whole->count - first > work ? first + work : s->whole->count;
    for (size_t i = first; i < end; i++) {
        box triangle = boxes[i];
        bool is_high = s->plane.first_high_bin
                           ? bin_of(&s->plane, &triangle) >= s->plane.first_high_bin
                           : i >= s->whole->count / 2;
        // Swapping either way is harmless, and cheaper than a branch that cannot be foreseen.
        boxes[i] = boxes[s->halves[0].count];
        boxes[s->halves[0].count] = triangle;
        include(&s->halves[is_high], triangle);
    }
    if (end == s->whole->count) {
        s->halves[0].first = s->whole->first;
        s->halves[1].first = s->whole->first + s->halves[0].count;
        *s->whole = s->halves[0];
        b->parts[b->part_count++] = s->halves[1];
        s->whole = NULL;
    }
    return end - first;
}

static uint32_t make_leaf(dt_mesh *mesh, const builder *b, const part *leaf) {
    uint32_t child = (uint32_t)mesh->tree_words * DT_MESH_CHILD_STEP + leaf->count;
    for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        size_t index = (size_t)b->boxes[i].low[3] + (size_t)b->boxes[i].high[3] * INDEX_HALF;
        memcpy(mesh->tree + mesh->tree_words, dt_mesh_content_of(mesh).indices + 3 * index,
               DT_MESH_TRIPLE_BYTES);
        mesh->tree_words += 3;
    }
    return child;
}

static void make_node(dt_mesh *mesh, builder *b) {
    if (b->task.link) {
        *b->task.link = (uint32_t)mesh->tree_words * DT_MESH_CHILD_STEP;
    } else {
        box all = b->task.part.bounds;
        mesh->bounds = (dt_bounds){{all.low[0], all.low[1], all.low[2]},
                                   {all.high[0], all.high[1], all.high[2]}};
    }
    dt_mesh_node *node = (void *)(mesh->tree + mesh->tree_words);
    mesh->tree_words += DT_MESH_NODE_WORDS;
    for (int lane = 0; lane < DT_MESH_LANES; lane++) {
        const part *child = lane < b->part_count ? &b->parts[lane] : NULL;
        const box *bounds = child ? &child->bounds : &no_box;
        for (int axis = 0; axis < 3; axis++) {
            node->planes[0][axis][lane] = bounds->low[axis];
            node->planes[1][axis][lane] = bounds->high[axis];
        }
        node->children[lane] = 0;
        if (child && child->count > DT_MESH_LEAF_TRIANGLES) {
            b->waiting[b->waiting_count++] =
                (task){*child, &node->children[lane], b->task.depth + 1};
        } else if (child) {
            node->children[lane] = make_leaf(mesh, b, child);
        }
    }
    b->part_count = 0;
}

static bool begin(dt_mesh *mesh) {
    size_t count = mesh->triangle_count;
    mesh->builder = malloc(sizeof(builder) + count * sizeof(box));
    // A node has four children, or else more triangles than a leaf. What is not used is given back.
    mesh->tree = malloc((count / (DT_MESH_LANES - 1) + 1) * sizeof(dt_mesh_node) +
                        count * DT_MESH_TRIPLE_BYTES);
    if (mesh->builder) {
        *mesh->builder = (builder){.waiting[0].part = {no_box, no_box}};
    }
    return mesh->builder && mesh->tree;
}

static void finish(dt_mesh *mesh) {
    free(mesh->builder);
    mesh->builder = NULL;
    mesh->is_built = true;
    void *fitted = realloc(mesh->tree, (mesh->tree_words + 1) * sizeof *mesh->tree);
    mesh->tree = fitted ? fitted : mesh->tree;
}

dt_progress dt_mesh_build(dt_mesh *mesh, size_t work, bool *failed) {
    if (!mesh->is_built && !mesh->builder && !begin(mesh)) {
        *failed = true;
        return DT_DONE;
    }
    builder *b = mesh->builder;
    for (size_t done = 0; !mesh->is_built && done < work;) {
        if (b->gathered < mesh->triangle_count) {
            gather(mesh, b);
            done += 4;
        } else if (b->split.whole) {
            done += continue_split(b, work - done);
        } else if (b->part_count) {
            if (!begin_split(b)) {
                make_node(mesh, b);
            }
            done += WORK_PER_SPLIT;
        } else if (b->waiting_count) {
            b->task = b->waiting[--b->waiting_count];
            b->parts[b->part_count++] = b->task.part;
        } else {
            finish(mesh);
        }
    }
    return mesh->is_built ? DT_DONE : DT_MORE;
}
