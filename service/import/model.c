#include "import/model.h"

#include "import/index.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

// assimp only logs that it has left out triangles, and the wall would have holes.
static void watch_log(const char *message, char *has_lost_triangles) {
    if (strstr(message, "out-of-range indices")) {
        *has_lost_triangles = true;
    }
}

static bool is_gltf(const struct aiScene *scene) {
    const struct aiMetadata *about = scene->mMetaData;
    for (unsigned i = 0; about && i < about->mNumProperties; i++) {
        const struct aiString *text = about->mValues[i].mData;
        if (strcmp(about->mKeys[i].data, "SourceAsset_Format") == 0) {
            return about->mValues[i].mType == AI_AISTRING && strstr(text->data, "glTF2");
        }
    }
    return false;
}

bool dt_model_load(dt_model *model, dt_faults *faults) {
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 0);
    char has_lost_triangles = false;
    aiAttachLogStream(&(struct aiLogStream){watch_log, &has_lost_triangles});
    *model = (dt_model){
        aiImportFileExWithProperties(faults->path, aiProcess_Triangulate, NULL, options), 1};
    aiDetachAllLogStreams();
    aiReleasePropertyStore(options);
    if (!model->scene || !model->scene->mRootNode) {
        return DT_NODE_ERROR(faults, NULL,
                             "It is no model, or a damaged one. Export the level as glTF 2.0 "
                             "(.glb). assimp says: %s",
                             aiGetErrorString());
    }
    return is_gltf(model->scene) ? dt_describe_from_gltf(model, has_lost_triangles, faults)
                                 : dt_describe_from_metadata(model, faults);
}

void dt_model_free(dt_model *model) {
    dt_index_free(&model->descriptions);
    cJSON_Delete(model->json);
    aiReleaseImport(model->scene);
}

bool dt_model_describe(dt_model *model, const struct aiNode *node, const cJSON *description,
                       dt_faults *faults) {
    dt_index_entry *entry =
        dt_index_use(&model->descriptions, (dt_bytes){(const char *)&node, sizeof node});
    if (!entry) {
        return dt_out_of_memory(faults);
    }
    entry->value = description;
    return true;
}

const cJSON *dt_model_member(const dt_model *model, const struct aiNode *node, const char *key) {
    const dt_index_entry *entry =
        dt_index_find(&model->descriptions, (dt_bytes){(const char *)&node, sizeof node});
    return entry ? cJSON_GetObjectItemCaseSensitive(entry->value, key) : NULL;
}
