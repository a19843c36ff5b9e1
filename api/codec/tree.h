// One scanned value, parsed by cJSON. Its nodes and its spans are walked in step, so that each
// value has both its meaning and its place.
#ifndef DT_CODEC_TREE_H
#define DT_CODEC_TREE_H

#include "codec/scan.h"

#include <cJSON.h>

typedef struct dt_value {
    const cJSON *node;   // NULL past the last child, and for a parameter.
    const dt_span *span; // NULL for a parameter.
    const struct dt_value *parent;
    const char *key; // As it was spelt; NULL for an item or a root.
    size_t index;
} dt_value;

typedef struct dt_tree {
    dt_buffer nodes; // All that cJSON allocated.
    dt_buffer plain;
} dt_tree;

// Parses the scanner's last value in place of the tree's. False if memory ran out.
bool dt_tree_parse(dt_tree *tree, const dt_scanner *scanner, dt_value *root);
void dt_tree_free(dt_tree *tree);

static inline dt_value dt_value_first(const dt_value *parent) {
    const cJSON *node = parent->node ? parent->node->child : NULL;
    return (dt_value){node, node ? parent->span + 1 : NULL, parent, node ? node->string : NULL, 0};
}

static inline void dt_value_advance(dt_value *value) {
    value->node = value->node->next;
    value->span += value->span->count;
    value->key = value->node ? value->node->string : NULL;
    value->index++;
}

// The member whose key is spelt like `name`, or the item at `index`. It has no node if there is
// none.
dt_value dt_value_member(const dt_value *parent, const char *name);
dt_value dt_value_item(const dt_value *parent, size_t index);

// Null, and "" from serialisers that have no null, stand for a field that is not given.
static inline bool dt_value_is_blank(const dt_value *value) {
    const cJSON *node = value->node;
    return !node || node->type == cJSON_NULL ||
           (node->type == cJSON_String && !node->valuestring[0] && !value->span->is_odd);
}

// Appends the JSON pointer.
void dt_value_pointer(const dt_value *value, dt_buffer *out);

// What to call the value in a message: `holdMs`, or `tags[2]`.
typedef struct dt_label {
    char text[96];
} dt_label;

dt_label dt_value_label(const dt_value *value);

#endif
