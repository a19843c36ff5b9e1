// A scene's nodes as a world's objects, blockers and meshes.
#ifndef DT_IMPORT_LEVEL_H
#define DT_IMPORT_LEVEL_H

#include "core/limits.h"
#include "import/model.h"

typedef struct dt_level_list {
    uint32_t tag;    // Of the document's field.
    dt_buffer items; // JSON, one a line, each followed by a comma.
    dt_buffer nodes; // A pointer to the node that each came from.
} dt_level_list;

enum { DT_LEVEL_OBJECTS, DT_LEVEL_BLOCKERS, DT_LEVEL_MESHES, DT_LEVEL_LISTS };

typedef struct dt_level {
    dt_level_list lists[DT_LEVEL_LISTS];
} dt_level;

// False after an error. The level borrows the model's nodes, and must be freed either way.
bool dt_level_read(dt_level *level, const dt_model *model, const dt_limits *limits,
                   dt_faults *faults);
void dt_level_free(dt_level *level);

// The list for a document's field, or NULL.
const dt_level_list *dt_level_list_of(const dt_level *level, uint32_t tag);
// NULL past the end.
const struct aiNode *dt_level_node(const dt_level_list *list, size_t index);

#endif
