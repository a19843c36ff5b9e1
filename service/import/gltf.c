// Pairs assimp's nodes with those in a glTF file's JSON, and reports what assimp passed over.
#include "import/model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define ROTATION_LENGTH_SLACK 0.01

enum { GLB_HEAD_BYTES = 20, GLB_JSON_LENGTH_AT = 12, MODE_TRIANGLES = 4 };

// cJSON's lists are linked, and nodes name each other by number.
typedef struct numbered {
    const cJSON **items;
    size_t count;
} numbered;

typedef struct pairing {
    dt_model *model;
    dt_faults *faults;
    numbered nodes, meshes, accessors, scenes;
    bool has_lost_triangles;
} pairing;

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool number_items(numbered *list, const cJSON *array) {
    list->items = calloc((size_t)cJSON_GetArraySize(array) + 1, sizeof *list->items);
    for (const cJSON *item = array ? array->child : NULL; item && list->items; item = item->next) {
        list->items[list->count++] = item;
    }
    return list->items != NULL;
}

static const cJSON *item_at(const numbered *list, const cJSON *number) {
    double at = cJSON_GetNumberValue(number);
    return at >= 0 && at < (double)list->count ? list->items[(size_t)at] : NULL;
}

// The whole of a .gltf, or the first chunk of a .glb.
static cJSON *read_json(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    unsigned char head[GLB_HEAD_BYTES] = {0};
    struct stat status;
    size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    if (fread(head, sizeof head, 1, file) == 1 && memcmp(head, "glTF", 4) == 0) {
        const unsigned char *length = head + GLB_JSON_LENGTH_AT;
        size =
            length[0] | (size_t)length[1] << 8 | (size_t)length[2] << 16 | (size_t)length[3] << 24;
    } else {
        rewind(file);
    }
    char *text = malloc(size + 1);
    cJSON *json =
        text && fread(text, size, 1, file) == 1 ? cJSON_ParseWithLength(text, size) : NULL;
    free(text);
    (void)fclose(file);
    return json;
}

// assimp takes zero for no turn, and lets any other length stretch the mesh.
static void check_rotation(pairing *p, const struct aiNode *node, const cJSON *rotation) {
    double square = 0;
    for (const cJSON *part = rotation ? rotation->child : NULL; part; part = part->next) {
        square += part->valuedouble * part->valuedouble;
    }
    if (rotation && fabs(sqrt(square) - 1) > ROTATION_LENGTH_SLACK) {
        DT_NODE_ERROR(p->faults, node,
                      "Its rotation is a quaternion of length %g, and must be of length 1. For no "
                      "turn, that is 0, 0, 0, 1.",
                      sqrt(square));
    }
}

static void check_triangles(pairing *p, const struct aiNode *node, const cJSON *mesh) {
    const cJSON *parts = member(mesh, "primitives");
    const cJSON *part = parts ? parts->child : NULL;
    for (unsigned i = 0; part && i < node->mNumMeshes; i++, part = part->next) {
        const cJSON *mode = member(part, "mode");
        const cJSON *count = member(item_at(&p->accessors, member(part, "indices")), "count");
        if ((!mode || mode->valueint == MODE_TRIANGLES) && count &&
            count->valueint / 3 > (int)p->model->scene->mMeshes[node->mMeshes[i]]->mNumFaces) {
            DT_NODE_ERROR(p->faults, node,
                          "Its mesh has a triangle with an index that is out of range for its "
                          "vertices. Export the level again.");
        }
    }
}

static bool pair(pairing *p, const struct aiNode *node, const cJSON *description);

static bool pair_children(pairing *p, const struct aiNode *node, const cJSON *numbers) {
    const cJSON *number = numbers ? numbers->child : NULL;
    for (unsigned i = 0; i < node->mNumChildren; i++, number = number->next) {
        if (!number) {
            return pair(p, node->mChildren[i], NULL);
        }
        if (!pair(p, node->mChildren[i], item_at(&p->nodes, number))) {
            return false;
        }
    }
    return true;
}

static bool pair(pairing *p, const struct aiNode *node, const cJSON *description) {
    const char *name = cJSON_GetStringValue(member(description, "name"));
    if (!description ||
        (name && *name && strncmp(name, node->mName.data, node->mName.length) != 0)) {
        return DT_NODE_ERROR(p->faults, node,
                             "The file's list of nodes is damaged here. Export the level again.");
    }
    check_rotation(p, node, member(description, "rotation"));
    if (p->has_lost_triangles) {
        check_triangles(p, node, item_at(&p->meshes, member(description, "mesh")));
    }
    return dt_model_describe(p->model, node, description, p->faults) &&
           pair_children(p, node, member(description, "children"));
}

// assimp puts a root of its own above the scene's nodes, unless there is just one.
static void pair_scene(pairing *p, const cJSON *number) {
    const struct aiNode *root = p->model->scene->mRootNode;
    const cJSON *tops = member(number ? item_at(&p->scenes, number) : p->scenes.items[0], "nodes");
    if (cJSON_GetArraySize(tops) == 1) {
        pair(p, root, item_at(&p->nodes, tops->child));
    } else {
        pair_children(p, root, tops);
    }
    if (p->has_lost_triangles && !p->faults->has_error) {
        DT_NODE_ERROR(p->faults, NULL,
                      "A mesh has an index that is out of range. Export it again.");
    }
}

bool dt_describe_from_gltf(dt_model *model, bool has_lost_triangles, dt_faults *faults) {
    const cJSON *json = model->json = read_json(faults->path);
    if (!json) {
        return DT_NODE_ERROR(faults, NULL, "Its JSON cannot be read. Export the level again.");
    }
    pairing p = {model, faults, .has_lost_triangles = has_lost_triangles};
    if (number_items(&p.nodes, member(json, "nodes")) &&
        number_items(&p.meshes, member(json, "meshes")) &&
        number_items(&p.accessors, member(json, "accessors")) &&
        number_items(&p.scenes, member(json, "scenes"))) {
        pair_scene(&p, member(json, "scene"));
    } else {
        dt_out_of_memory(faults);
    }
    free(p.nodes.items);
    free(p.meshes.items);
    free(p.accessors.items);
    free(p.scenes.items);
    return !faults->has_error;
}
