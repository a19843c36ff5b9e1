#include "import/level.h"

#include "api/decode.h"
#include "api/json.h"
#include "codec/report.h"
#include "import/index.h"
#include "import/properties.h"
#include "import/weld.h"

#include <stdio.h>

typedef struct walk {
    dt_level *level;
    const dt_model *model;
    const dt_limits *limits;
    dt_faults *faults;
    dt_table object_ids;   // To the node.
    dt_table blocker_ids;  // To nothing.
    dt_table mesh_sources; // A shear and the scene's meshes, to the mesh's id, if it has triangles.
    dt_table mesh_texts;   // Vertices and triangles, to the mesh's id.
    dt_buffer scratch;
    size_t triangle_count;
    size_t most_triangles;
    const struct aiNode *largest;
    bool stops;
} walk;

// What a node takes from those above it.
typedef struct frame {
    dt_affine to_object;         // Or to the world, if there is no object.
    const struct aiNode *object; // The nearest.
    const struct aiNode *flat;   // The first that has a zero scale.
} frame;

static dt_index_entry *use(walk *w, dt_table *index, dt_bytes key) {
    dt_index_entry *entry = w->scratch.failed ? NULL : dt_index_use(index, key);
    if (!entry) {
        w->stops = !dt_out_of_memory(w->faults);
    }
    return entry;
}

static dt_buffer *open_item(walk *w, int which, const struct aiNode *node, dt_bytes id) {
    dt_level_list *list = &w->level->lists[which];
    dt_buffer_add(&list->nodes, &node, sizeof node);
    DT_JSON_RAW(&list->items, "\n    {\"id\":");
    dt_json_text(&list->items, id);
    return &list->items;
}

static void close_item(dt_buffer *out) {
    DT_JSON_RAW(out, "},");
}

static void write_numbers(dt_buffer *out, const char *key, const double *numbers, size_t count) {
    DT_JSON_RAW(dt_json_key(out, key), "[");
    for (size_t i = 0; i < count; i++) {
        dt_json_next(out);
        dt_json_number(out, numbers[i]);
    }
    DT_JSON_RAW(out, "]");
}

static void write_vector(dt_buffer *out, const char *key, dt_vector v) {
    write_numbers(out, key, (double[]){v.x, v.y, v.z}, 3);
}

static bool is_all(dt_vector v, double value) {
    return v.x == value && v.y == value && v.z == value;
}

static void write_rotation(dt_buffer *out, dt_quaternion q) {
    if (!is_all((dt_vector){q.x, q.y, q.z}, 0)) {
        write_numbers(out, "rotation", (double[]){q.x, q.y, q.z, q.w}, 4);
    }
}

static void write_name(dt_buffer *out, const char *key, const struct aiNode *node) {
    if (node) {
        dt_json_text(dt_json_key(out, key), dt_text_of(&node->mName));
    }
}

static bool place(walk *w, const struct aiNode *node, const frame *in, dt_decomposed *placement) {
    if (dt_decompose(&in->to_object, placement)) {
        return true;
    }
    if (in->flat && in->flat != node) {
        return DT_NODE_ERROR(w->faults, node,
                             "It lies under \"%.*s\", whose scale is zero along an axis, or whose "
                             "transform is not finite. Give that node a scale other than zero.",
                             DT_QUOTE(dt_text_of(&in->flat->mName)));
    }
    return DT_NODE_ERROR(w->faults, node,
                         "Its scale is zero along an axis, or its transform is not finite. Give it "
                         "a scale other than zero; a plane is flat enough at 1.");
}

static void check_object_name(walk *w, const struct aiNode *node) {
    dt_index_entry *entry = use(w, &w->object_ids, dt_text_of(&node->mName));
    const struct aiNode *earlier = entry ? entry->value : NULL;
    if (earlier) {
        DT_NODE_ERROR(w->faults, node,
                      "Two objects have this name. Rename one, since the name is its id.");
        dt_fault(w->faults, DT_SEVERITY_INFO, earlier, "This is the other.");
    } else if (!dt_is_id(
                   dt_string(cJSON_GetStringValue(dt_model_member(w->model, node, "name"))))) {
        DT_NODE_ERROR(w->faults, node,
                      "An object's name is its id, which is 1 to %d bytes of UTF-8 with no control "
                      "characters. Give the node such a name.",
                      DT_ID_BYTES_MAX);
    } else if (entry) {
        entry->value = node;
    }
}

// An object has no scale, so that is left in the frame, for its mesh and for what is under it.
static bool add_object(walk *w, const struct aiNode *node, frame *in) {
    dt_decomposed placement;
    check_object_name(w, node);
    if (!place(w, node, in, &placement)) {
        return false;
    }
    dt_buffer *out = open_item(w, DT_LEVEL_OBJECTS, node, dt_text_of(&node->mName));
    write_name(out, "parent", in->object);
    write_vector(out, "position", placement.position);
    write_rotation(out, placement.rotation);
    dt_write_fields(out, w->model, node, w->limits, w->faults);
    close_item(out);
    dt_affine scaling = dt_affine_scaling(placement.scale);
    *in = (frame){dt_affine_compose(&scaling, &placement.shear), node};
    return true;
}

// Nobody need name a wall well, so its id is as much of the name as can be one, numbered if it is
// taken.
static const dt_bytes *claim_blocker_id(walk *w, dt_bytes name) {
    dt_bytes stem = name;
    while (stem.size && !dt_is_id(stem)) {
        stem.size--;
    }
    stem = stem.size ? stem : DT_LITERAL("mesh");
    dt_index_entry *first = use(w, &w->blocker_ids, stem);
    dt_index_entry *entry = first;
    for (size_t number = first ? first->uses : 0; entry && entry->uses > 1; number++) {
        char id[DT_ID_BYTES_MAX];
        first->uses = number;
        (void)snprintf(id, sizeof id, "%.*s~%zu", DT_QUOTE(stem), number);
        entry = use(w, &w->blocker_ids, dt_string(id));
    }
    return entry ? &entry->key : NULL;
}

static void count_triangles(walk *w, const struct aiNode *node, size_t count) {
    w->triangle_count += count;
    if (count > w->most_triangles) {
        w->most_triangles = count;
        w->largest = node;
    }
    if (w->triangle_count > (size_t)w->limits->triangles) {
        w->stops = !DT_NODE_ERROR(
            w->faults, w->largest,
            "The level has more than the %lld triangles that --max-triangles allows, and this mesh "
            "has %zu of them. Simplify it, or give detail the property blocks: false.",
            (long long)w->limits->triangles, w->most_triangles);
    }
}

// Many nodes may share a mesh, so each is welded once. Exporters also copy a shared mesh for each
// node, so meshes that come out alike are one. Returns the id of the blocker that first had it,
// which is the mesh's id too, and sets `own` to the node's. NULL if there are no triangles.
static const dt_bytes *add_mesh(walk *w, const struct aiNode *node, const dt_affine *shear,
                                const dt_bytes **own) {
    dt_buffer_clear(&w->scratch);
    dt_buffer_add(&w->scratch, shear, sizeof *shear);
    dt_buffer_add(&w->scratch, node->mMeshes, node->mNumMeshes * sizeof *node->mMeshes);
    dt_index_entry *source = use(w, &w->mesh_sources, dt_buffer_bytes(&w->scratch));
    if (!source) {
        return NULL;
    }
    dt_buffer_clear(&w->scratch);
    size_t count =
        source->uses == 1 ? dt_weld(w->faults, w->model->scene, node, shear, &w->scratch) : 0;
    *own = count || source->value ? claim_blocker_id(w, dt_text_of(&node->mName)) : NULL;
    dt_index_entry *text =
        count && *own ? use(w, &w->mesh_texts, dt_buffer_bytes(&w->scratch)) : NULL;
    if (text && !text->value) {
        text->value = *own;
        count_triangles(w, node, count);
        dt_buffer *out = open_item(w, DT_LEVEL_MESHES, node, **own);
        dt_json_member(out, text->key);
        close_item(out);
    }
    if (text) {
        source->value = text->value;
    }
    return *own ? source->value : NULL;
}

static bool add_blocker(walk *w, const struct aiNode *node, const frame *in) {
    dt_decomposed placement;
    if (!place(w, node, in, &placement)) {
        return false;
    }
    const dt_bytes *id;
    const dt_bytes *mesh = add_mesh(w, node, &placement.shear, &id);
    if (!mesh) {
        return true;
    }
    dt_buffer *out = open_item(w, DT_LEVEL_BLOCKERS, node, *id);
    dt_json_text(DT_KEY(out, "mesh"), *mesh);
    write_name(out, "object", in->object);
    write_name(out, "parent", in->object);
    if (!is_all(placement.position, 0)) {
        write_vector(out, "center", placement.position);
    }
    write_rotation(out, placement.rotation);
    if (!is_all(placement.scale, 1)) {
        write_vector(out, "scale", placement.scale);
    }
    close_item(out);
    return true;
}

static void visit(walk *w, const struct aiNode *node, frame in) {
    dt_affine own = dt_affine_of(&node->mTransformation);
    dt_decomposed unused;
    if (!in.flat && !dt_decompose(&own, &unused)) {
        in.flat = node;
    }
    in.to_object = dt_affine_compose(&in.to_object, &own);
    dt_node_role role = dt_role_of(w->model, node, w->faults);
    if (!role.blocks && !node->mNumMeshes && node->mNumChildren) {
        DT_NODE_WARNING(w->faults, node,
                        "blocks is ignored, since this node has no mesh. Put it on each mesh "
                        "under it that should not block.");
    }
    // assimp would give one copy of the mesh, in none of the right places.
    const cJSON *extensions = dt_model_member(w->model, node, "extensions");
    if (role.blocks && cJSON_HasObjectItem(extensions, "EXT_mesh_gpu_instancing")) {
        DT_NODE_ERROR(w->faults, node,
                      "Its mesh has GPU instances, which cannot be read. Export without them, or "
                      "give it the property blocks: false.");
    }
    // A node that cannot be placed has one error, and not one more for each under it.
    bool is_placed = (!role.is_object || add_object(w, node, &in)) &&
                     (!role.blocks || !node->mNumMeshes || add_blocker(w, node, &in));
    for (unsigned i = 0; is_placed && !w->stops && i < node->mNumChildren; i++) {
        visit(w, node->mChildren[i], in);
    }
}

bool dt_level_read(dt_level *level, const dt_model *model, const dt_limits *limits,
                   dt_faults *faults) {
    *level = (dt_level){{{DT_DOCUMENT_OBJECTS}, {DT_DOCUMENT_BLOCKERS}, {DT_DOCUMENT_MESHES}}};
    walk w = {level, model, limits, faults};
    double meters = model->meters;
    visit(&w, model->scene->mRootNode,
          (frame){dt_affine_scaling((dt_vector){meters, meters, meters})});
    dt_index_free(&w.object_ids);
    dt_index_free(&w.blocker_ids);
    dt_index_free(&w.mesh_sources);
    dt_index_free(&w.mesh_texts);
    dt_buffer_free(&w.scratch);
    for (size_t i = 0; i < DT_LEVEL_LISTS; i++) {
        if (level->lists[i].items.failed || level->lists[i].nodes.failed) {
            return dt_out_of_memory(faults);
        }
    }
    if (faults->has_error || level->lists[DT_LEVEL_OBJECTS].nodes.size) {
        return !faults->has_error;
    }
    bool has_walls = level->lists[DT_LEVEL_BLOCKERS].nodes.size > 0;
    dt_fault(faults, has_walls ? DT_SEVERITY_WARNING : DT_SEVERITY_ERROR, NULL,
             "No node has the property preset%s. Export with custom properties.",
             has_walls ? ", so there are only walls" : " or a mesh that blocks, so it is no level");
    return has_walls;
}

void dt_level_free(dt_level *level) {
    for (size_t i = 0; i < DT_LEVEL_LISTS; i++) {
        dt_buffer_free(&level->lists[i].items);
        dt_buffer_free(&level->lists[i].nodes);
    }
}

const dt_level_list *dt_level_list_of(const dt_level *level, uint32_t tag) {
    for (size_t i = 0; i < DT_LEVEL_LISTS; i++) {
        if (level->lists[i].tag == tag) {
            return &level->lists[i];
        }
    }
    return NULL;
}

const struct aiNode *dt_level_node(const dt_level_list *list, size_t index) {
    const struct aiNode *node = NULL;
    if (index < list->nodes.size / sizeof node) {
        memcpy(&node, list->nodes.data + index * sizeof node, sizeof node);
    }
    return node;
}
