// The file. assimp gives its tree, transforms and triangles. But it cuts long texts, blurs lists
// with objects and mends faults in silence, so all else about a glTF node is read from its JSON.
#ifndef DT_IMPORT_MODEL_H
#define DT_IMPORT_MODEL_H

#include "core/containers.h"
#include "import/faults.h"

#include <cJSON.h>

typedef struct dt_model {
    const struct aiScene *scene;
    double meters; // In one of its units.
    cJSON *json;   // Owns the descriptions.
    dt_table descriptions;
} dt_model;

// False after an error. It must be freed either way.
bool dt_model_load(dt_model *model, dt_faults *faults);
void dt_model_free(dt_model *model);

// A member of the node as glTF describes it, or NULL. Other formats have `name` and `extras`.
const cJSON *dt_model_member(const dt_model *model, const struct aiNode *node, const char *key);

// For the readers of formats. False after an error.
bool dt_model_describe(dt_model *model, const struct aiNode *node, const cJSON *description,
                       dt_faults *faults);
bool dt_describe_from_gltf(dt_model *model, bool has_lost_triangles, dt_faults *faults);
bool dt_describe_from_metadata(dt_model *model, dt_faults *faults);

#endif
