// Describes the nodes of other formats than glTF, such as FBX, by assimp's metadata.
#include "codec/read.h"
#include "import/model.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

// assimp 5.3 adds these two, and Debian 12 has 5.2.
enum { METADATA_INT64 = 8, METADATA_UINT32 = 9 };

// As it was typed: 0.1, and not 0.10000000149.
static cJSON *number_of(float value) {
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value) {
            break;
        }
    }
    return cJSON_CreateNumber(strtod(text, NULL));
}

static cJSON *vector_of(const struct aiVector3D *v) {
    cJSON *list = cJSON_CreateArray();
    if (list && cJSON_AddItemToArray(list, number_of(v->x)) &&
        cJSON_AddItemToArray(list, number_of(v->y)) &&
        cJSON_AddItemToArray(list, number_of(v->z))) {
        return list;
    }
    cJSON_Delete(list);
    return NULL;
}

// NULL if memory ran out.
static cJSON *value_of(const struct aiMetadataEntry *entry) {
    const void *data = entry->mData;
    switch (data ? (int)entry->mType : AI_AIMETADATA) {
    case AI_BOOL:
        return cJSON_CreateBool(*(const bool *)data);
    case AI_INT32:
        return cJSON_CreateNumber(*(const int32_t *)data);
    case METADATA_UINT32:
        return cJSON_CreateNumber(*(const uint32_t *)data);
    case METADATA_INT64:
        return cJSON_CreateNumber((double)*(const int64_t *)data);
    case AI_UINT64:
        return cJSON_CreateNumber((double)*(const uint64_t *)data);
    case AI_FLOAT:
        return number_of(*(const float *)data);
    case AI_DOUBLE:
        return cJSON_CreateNumber(*(const double *)data);
    case AI_AISTRING:
        return cJSON_CreateString(((const struct aiString *)data)->data);
    case AI_AIVECTOR3D:
        return vector_of(data);
    default:
        return cJSON_CreateNull();
    }
}

static bool add_members(cJSON *object, const struct aiMetadata *metadata) {
    for (unsigned i = 0; object && metadata && i < metadata->mNumProperties; i++) {
        cJSON *value = value_of(&metadata->mValues[i]);
        if (!cJSON_AddItemToObject(object, metadata->mKeys[i].data, value)) {
            cJSON_Delete(value);
            return false;
        }
    }
    return object != NULL;
}

static void check_lengths(const struct aiNode *node, const cJSON *extras, dt_faults *faults) {
    const size_t cut = sizeof node->mName.data - 1;
    for (const cJSON *value = extras->child; value; value = value->next) {
        if (cJSON_IsString(value) && strlen(value->valuestring) >= cut &&
            dt_field_named(&dt_object_shape, dt_string(value->string))) {
            DT_NODE_ERROR(faults, node,
                          "%s is a text of %zu bytes or more, which is cut short in this format. "
                          "Export as glTF, or move it to a preset in the --base file.",
                          value->string, cut);
        }
    }
}

static bool describe(dt_model *model, const struct aiNode *node, dt_faults *faults) {
    cJSON *description = cJSON_AddObjectToObject(model->json, "node");
    cJSON *extras = description ? cJSON_AddObjectToObject(description, "extras") : NULL;
    if (!extras || !add_members(extras, node->mMetaData) ||
        !cJSON_AddStringToObject(description, "name", node->mName.data)) {
        return dt_out_of_memory(faults);
    }
    check_lengths(node, extras, faults);
    bool goes_on = dt_model_describe(model, node, description, faults);
    for (unsigned i = 0; goes_on && i < node->mNumChildren; i++) {
        goes_on = describe(model, node->mChildren[i], faults);
    }
    return goes_on;
}

bool dt_describe_from_metadata(dt_model *model, dt_faults *faults) {
    model->json = cJSON_CreateObject();
    if (!add_members(model->json, model->scene->mMetaData)) {
        return dt_out_of_memory(faults);
    }
    // FBX says how many centimetres its unit is.
    const cJSON *unit = cJSON_GetObjectItemCaseSensitive(model->json, "UnitScaleFactor");
    model->meters = cJSON_IsNumber(unit) ? unit->valuedouble / 100 : 1;
    return describe(model, model->scene->mRootNode, faults) && !faults->has_error;
}
