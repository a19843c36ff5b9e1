// The importer. The first line is a list of glTF nodes, and the rest a base file. The geometry and
// the tree are sound whatever the input, since reading those is assimp's work.
#include "fuzz.h"

#include "api/text.h"
#include "import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NODES_MAX = 6 };

// One triangle.
static const char all_but_nodes[] =
    "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
    "\"buffers\":[{\"byteLength\":36,\"uri\":\"data:application/octet-stream;base64,"
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}";

static void add_number(cJSON *list, int number) {
    MUST(cJSON_AddItemToArray(list, cJSON_CreateNumber(number)));
}

static cJSON *node_from(cJSON *given) {
    static const char *const kept[] = {"name",     "extras", "translation",
                                       "rotation", "scale",  "matrix"};
    cJSON *node = cJSON_CreateObject();
    for (size_t i = 0; i < DT_COUNT(kept); i++) {
        cJSON_AddItemToObject(node, kept[i], cJSON_DetachItemFromObject(given, kept[i]));
    }
    MUST(!cJSON_HasObjectItem(given, "mesh") || cJSON_AddNumberToObject(node, "mesh", 0));
    return node;
}

// A node that has `children` is the parent of the next.
static char *model_from(const cJSON *given) {
    cJSON *model = cJSON_Parse(all_but_nodes);
    cJSON *scene = cJSON_CreateObject();
    MUST(cJSON_AddItemToArray(cJSON_AddArrayToObject(model, "scenes"), scene));
    cJSON *nodes = cJSON_AddArrayToObject(model, "nodes");
    cJSON *tops = cJSON_AddArrayToObject(scene, "nodes");
    cJSON *siblings = tops;
    cJSON *item = given->child;
    for (int i = 0; item && i < NODES_MAX; i++, item = item->next) {
        cJSON *node = node_from(item);
        MUST(cJSON_AddItemToArray(nodes, node));
        add_number(siblings, i);
        siblings =
            cJSON_HasObjectItem(item, "children") ? cJSON_AddArrayToObject(node, "children") : tops;
    }
    char *text = cJSON_PrintUnformatted(model);
    cJSON_Delete(model);
    MUST(text);
    return text;
}

// What the importer writes, the service must take.
static void import(const char *path, dt_bytes base_text) {
    dt_limits limits = dt_limits_default();
    dt_base base = {0};
    dt_buffer world = {0};
    if ((!base_text.size || dt_base_read(&base, "base", base_text, &limits)) &&
        dt_import(&world, path, &base, &limits)) {
        sandbox *box = sandbox_create();
        MUST_PASS(sandbox_apply(box, dt_buffer_bytes(&world), false) ? NULL : box->problem.detail);
        fuzz_check_world(box);
        sandbox_destroy(box);
    }
    dt_buffer_free(&world);
    dt_base_free(&base);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes rest = {(const char *)data, size};
    dt_bytes line = dt_text_take(&rest, '\n');
    cJSON *given = cJSON_ParseWithLength(line.data, line.size);
    if (cJSON_IsArray(given)) {
        char *model = model_from(given);
        int fd = memfd_create("model", 0);
        char path[32];
        MUST(fd >= 0 && dprintf(fd, "%s", model) > 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        import(path, rest);
        close(fd);
        free(model);
    }
    cJSON_Delete(given);
    return 0;
}
