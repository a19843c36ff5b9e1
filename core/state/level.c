// A level's revision, and the building of its meshes.
#include "core/level.h"

#include "state/walls.h"

#include <stdlib.h>

enum { BYTES_PER_STEP = 4096 * DT_MESH_TRIPLE_BYTES, TRIANGLES_PER_STEP = 8192 };

typedef struct level_mesh {
    dt_named named;
    dt_mesh_view view;
} level_mesh;

struct dt_level {
    size_t references;
    dt_level_view view;
    dt_buffer content;
    dt_registry meshes;
    dt_bytes unbuilt;    // What is left of the document's list,
    dt_mesh *in_work;    // the mesh before those,
    dt_bytes unadded[2]; // and what is left of its vertices and triangles.
};

dt_level *dt_level_create(dt_bytes id, int64_t revision, int64_t key, dt_buffer *content) {
    dt_level *level = calloc(1, sizeof *level + id.size);
    if (level) {
        char *space = (char *)(level + 1);
        level->references = 1;
        level->content = *content;
        *content = (dt_buffer){0};
        level->view = (dt_level_view){dt_bytes_place(&space, id), revision, key,
                                      .document = dt_buffer_bytes(&level->content)};
        dt_items_next(&level->view.document, &level->view.text);
        level->unbuilt = dt_bag_bytes(level->view.document, DT_DOCUMENT_MESHES);
        level->meshes.seed = (uint64_t)key;
    }
    return level;
}

static bool begin_mesh(dt_level *level, dt_bytes bag) {
    level_mesh *own = dt_registry_add(&level->meshes, dt_bag_bytes(bag, DT_MESH_ID), sizeof *own);
    if (!own) {
        return false;
    }
    level->unadded[0] = dt_bag_bytes(bag, DT_MESH_VERTICES);
    level->unadded[1] = dt_bag_bytes(bag, DT_MESH_TRIANGLES);
    level->in_work = dt_mesh_create(level->unadded[0].size / DT_MESH_TRIPLE_BYTES,
                                    level->unadded[1].size / DT_MESH_TRIPLE_BYTES);
    own->view = (dt_mesh_view){own->named.id, level->in_work,
                               (uint64_t)dt_bag_integer(bag, DT_MESH_TAG_FINGERPRINT),
                               dt_bag_integer(bag, DT_MESH_TAG_JSON_BYTES)};
    return level->in_work != NULL;
}

dt_progress dt_level_build(dt_level *level, bool *failed) {
    dt_bytes *rest = &level->unadded[!level->unadded[0].size];
    dt_bytes bag;
    if (rest->size) {
        dt_bytes some = {rest->data, rest->size < BYTES_PER_STEP ? rest->size : BYTES_PER_STEP};
        *rest = (dt_bytes){rest->data + some.size, rest->size - some.size};
        *failed = !dt_mesh_add(level->in_work, some);
    } else if (level->in_work) {
        if (dt_mesh_build(level->in_work, TRIANGLES_PER_STEP, failed) == DT_DONE) {
            level->in_work = NULL;
        }
    } else if (dt_items_next(&level->unbuilt, &bag)) {
        *failed = !begin_mesh(level, bag);
    } else {
        return DT_DONE;
    }
    return *failed ? DT_DONE : DT_MORE;
}

dt_level *dt_level_hold(dt_level *level) {
    if (level) {
        level->references++;
    }
    return level;
}

static void free_mesh(void *item) {
    dt_mesh_release(((level_mesh *)item)->view.mesh);
}

void dt_level_release(dt_level *level) {
    if (level && !--level->references) {
        dt_registry_free_some(&level->meshes, free_mesh, &(size_t){SIZE_MAX});
        dt_buffer_free(&level->content);
        free(level);
    }
}

bool dt_level_is_shared(const dt_level *level) {
    return level->references > 1;
}

dt_level_view dt_level_describe(const dt_level *level) {
    return level->view;
}

bool dt_level_mesh(const dt_level *level, dt_bytes id, dt_mesh_view *view) {
    const level_mesh *own = level ? dt_registry_find(&level->meshes, id) : NULL;
    *view = own ? own->view : (dt_mesh_view){0};
    return own != NULL;
}

bool dt_level_next_mesh(const dt_level *level, const void **place, dt_mesh_view *view) {
    const dt_link *link = *place ? ((const dt_link *)*place)->next : level->meshes.list.first;
    if (link) {
        *view = DT_CONTAINER(link, level_mesh, named.link)->view;
        *place = link;
    }
    return link != NULL;
}
