// A node's custom properties, read as the field table says.
#ifndef DT_IMPORT_PROPERTIES_H
#define DT_IMPORT_PROPERTIES_H

#include "core/limits.h"
#include "import/model.h"

typedef struct dt_node_role {
    bool is_object;
    bool blocks;
} dt_node_role;

// Also warns of each property that is nearly one of ours.
dt_node_role dt_role_of(const dt_model *model, const struct aiNode *node, dt_faults *faults);

// Appends the properties that are an object's fields, as members.
void dt_write_fields(dt_buffer *out, const dt_model *model, const struct aiNode *node,
                     const dt_limits *limits, dt_faults *faults);

#endif
