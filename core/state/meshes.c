// Meshes by id. Their trees are never stored, but built again, so the way of building may change.
#include "state/walls.h"

// Callers look at the clock after a few hundred records, so each is worth microseconds.
enum {
    PIECE_BYTES = 256 * DT_MESH_TRIPLE_BYTES,
    TRIANGLES_PER_STEP = 512,
    BLOCKERS_PER_STEP = 4,
};

static size_t size_of(const dt_mesh_record *record) {
    return ((size_t)record->vertex_count + record->triangle_count) * DT_MESH_TRIPLE_BYTES;
}

static size_t weight_of(const dt_mesh *mesh) {
    return mesh ? dt_mesh_triples(mesh).size : 0;
}

dt_mesh_record dt_mesh_piece(dt_mesh_record head, dt_bytes vertices, dt_bytes triangles,
                             size_t offset) {
    dt_bytes list = offset < vertices.size ? vertices : triangles;
    size_t start = offset < vertices.size ? offset : offset - vertices.size;
    head.vertex_count = (uint32_t)(vertices.size / DT_MESH_TRIPLE_BYTES);
    head.triangle_count = (uint32_t)(triangles.size / DT_MESH_TRIPLE_BYTES);
    head.offset = (int64_t)offset;
    if (start < list.size) {
        head.triples = (dt_bytes){
            list.data + start, list.size - start < PIECE_BYTES ? list.size - start : PIECE_BYTES};
    }
    return head;
}

static void set_in_use(dt_world *world, dt_stored_mesh *stored, dt_mesh_version version) {
    world->content_bytes += (version.is_shared ? 0 : weight_of(version.mesh)) -
                            (stored->in_use.is_shared ? 0 : weight_of(stored->in_use.mesh));
    dt_mesh_release(stored->in_use.mesh);
    stored->in_use = version;
}

bool dt_mesh_work(dt_world *world) {
    dt_stored_mesh *stored = world->mesh_in_work;
    if (stored->coming.mesh) {
        if (dt_mesh_build(stored->coming.mesh, TRIANGLES_PER_STEP, &world->broken) == DT_MORE ||
            world->broken) {
            return !world->broken;
        }
        set_in_use(world, stored, stored->coming);
        stored->coming.mesh = NULL;
        stored->next_user = dt_group_first(&world->mesh_users, stored->named.id);
    }
    for (int i = 0; i < BLOCKERS_PER_STEP && stored->next_user; i++) {
        dt_blocker_place(world, stored->next_user->owner);
        stored->next_user = (const dt_member *)stored->next_user->link.next;
    }
    world->mesh_in_work = stored->next_user ? stored : NULL;
    return true;
}

void dt_mesh_lend(dt_world *copy, const dt_stored_mesh *original) {
    dt_stored_mesh *stored = dt_registry_add(&copy->meshes, original->named.id, sizeof *stored);
    if (dt_expect(copy, stored)) {
        dt_mesh_hold(original->in_use.mesh);
        set_in_use(copy, stored, original->in_use);
    }
}

static void free_parts(void *item) {
    dt_stored_mesh *stored = item;
    dt_mesh_release(stored->in_use.mesh);
    dt_mesh_release(stored->coming.mesh);
}

static bool add_piece(dt_world *world, dt_stored_mesh *stored, const dt_mesh_record *record) {
    dt_mesh_version *coming = &stored->coming;
    if (!record->offset) {
        dt_mesh_release(coming->mesh);
        *coming = (dt_mesh_version){dt_mesh_create(record->vertex_count, record->triangle_count),
                                    record->fingerprint, record->json_bytes};
        dt_expect(world, coming->mesh);
    }
    if (!coming->mesh || coming->fingerprint != record->fingerprint ||
        dt_mesh_content_of(coming->mesh).vertex_count != record->vertex_count ||
        dt_mesh_content_of(coming->mesh).triangle_count != record->triangle_count ||
        weight_of(coming->mesh) != (size_t)record->offset ||
        !dt_mesh_add(coming->mesh, record->triples)) {
        return false;
    }
    world->mesh_in_work = weight_of(coming->mesh) == size_of(record) ? stored : NULL;
    return true;
}

static void share(dt_world *world, dt_stored_mesh *stored, dt_mesh_version version) {
    dt_mesh_view view;
    dt_level_mesh(world->level.content, stored->named.id, &view);
    version.mesh = dt_mesh_hold(view.mesh);
    dt_mesh_release(stored->coming.mesh);
    stored->coming.mesh = NULL;
    set_in_use(world, stored, version);
    stored->next_user = dt_group_first(&world->mesh_users, stored->named.id);
    world->mesh_in_work = stored->next_user ? stored : NULL;
}

static bool apply(dt_world *world, const void *item) {
    const dt_mesh_record *record = item;
    if (world->mesh_in_work) {
        return dt_mesh_work(world);
    }
    dt_stored_mesh *stored = dt_registry_find(&world->meshes, record->id);
    if (stored && record->removed) {
        set_in_use(world, stored, (dt_mesh_version){0});
        free_parts(stored);
        dt_discard(world, &world->meshes, stored);
    }
    // A replica traces no lines.
    if (record->removed || world->is_replica) {
        return true;
    }
    stored = stored ? stored : dt_registry_add(&world->meshes, record->id, sizeof *stored);
    if (!stored) {
        return dt_expect(world, false);
    }
    dt_mesh_version version = {NULL, record->fingerprint, record->json_bytes, record->is_shared};
    if (record->is_shared) {
        share(world, stored, version);
    } else if (stored->in_use.mesh && stored->in_use.fingerprint == record->fingerprint) {
        // A checkpoint states it again, or the world makes a shared one its own.
        version.mesh = dt_mesh_hold(stored->in_use.mesh);
        set_in_use(world, stored, version);
    } else {
        return add_piece(world, stored, record);
    }
    return true;
}

bool dt_world_lacks_meshes(const dt_world *world) {
    const dt_link *link = world->level.id ? world->meshes.list.first : NULL;
    while (link && !DT_CONTAINER(link, dt_stored_mesh, named.link)->in_use.is_shared) {
        link = link->next;
    }
    return link && !world->level.content;
}

bool dt_world_has_every_mesh(const dt_world *world) {
    const dt_link *link = world->meshes.list.first;
    while (link && DT_CONTAINER(link, dt_stored_mesh, named.link)->in_use.mesh) {
        link = link->next;
    }
    return !link;
}

dt_progress dt_world_take_meshes(dt_world *world, dt_level *level, const void **place,
                                 bool *failed) {
    world->level.content = world->level.content ? world->level.content : dt_level_hold(level);
    dt_mesh_view view;
    if (world->mesh_in_work) {
        dt_mesh_work(world);
    } else if (!dt_world_next_mesh(world, place, &view)) {
        return DT_DONE;
    } else if (!view.mesh) {
        dt_stored_mesh *stored = dt_registry_find(&world->meshes, view.id);
        *failed =
            !dt_level_mesh(level, view.id, &view) || view.fingerprint != stored->in_use.fingerprint;
        share(world, stored, stored->in_use);
    }
    return *failed ? DT_DONE : DT_MORE;
}

dt_mesh_record dt_mesh_as_pieces(const dt_stored_mesh *stored, dt_bytes *vertices,
                                 dt_bytes *triangles) {
    const dt_mesh_version *version = &stored->in_use;
    dt_bytes all = dt_mesh_triples(version->mesh);
    size_t split = dt_mesh_content_of(version->mesh).vertex_count * DT_MESH_TRIPLE_BYTES;
    *vertices = (dt_bytes){all.data, split};
    *triangles = (dt_bytes){all.data + split, all.size - split};
    return (dt_mesh_record){stored->named.id, version->fingerprint, version->json_bytes};
}

// A checkpoint stays at a mesh until it has stated the last piece. `seq` tells that mesh from any
// that takes its place meanwhile, and `index` is one more than the bytes stated.
static const void *next(dt_walk *walk) {
    const dt_list *list = &walk->world->meshes.list;
    const dt_link *link = NULL;
    if (walk->is_checkpoint) {
        const dt_link **cursor = (const dt_link **)&list->cursor;
        link = *cursor = walk->index ? *cursor : list->first;
    } else {
        link = dt_walk_list(walk, list);
    }
    return link ? DT_CONTAINER(link, dt_named, link) : NULL;
}

static void restate(const void *item, dt_walk *walk) {
    const dt_stored_mesh *stored = item;
    const dt_mesh_version *version = &stored->in_use;
    int64_t identity = (int64_t)(dt_hash(stored->named.id, version->fingerprint) | 1);
    size_t offset = walk->index && walk->seq == identity ? walk->index - 1 : 0;
    dt_bytes vertices = {0};
    dt_bytes triangles = {0};
    dt_mesh_record piece = {stored->named.id, version->fingerprint, version->json_bytes,
                            .is_shared = true};
    if (!version->is_shared) {
        piece = dt_mesh_as_pieces(stored, &vertices, &triangles);
        piece = dt_mesh_piece(piece, vertices, triangles, offset);
    }
    walk->put(walk, DT_RECORD_MESH, &piece);
    offset += piece.triples.size;
    bool is_whole = offset >= vertices.size + triangles.size;
    walk->index = offset + 1;
    walk->seq = is_whole ? 0 : identity;
    if (is_whole) {
        ((dt_list *)&walk->world->meshes.list)->cursor = stored->named.link.next;
    }
}

// Only the id, since the content goes out in steps.
static void export_mesh(const void *item, const dt_export *export, dt_buffer *out) {
    (void)export;
    dt_buffer_add_bytes(out, ((const dt_named *)item)->id);
}

const dt_collection dt_meshes_collection = {&dt_mesh_layout,
                                            apply,
                                            next,
                                            restate,
                                            export_mesh,
                                            DT_DOCUMENT_MESHES,
                                            free_parts,
                                            .item_bytes = 48,
                                            .is_not_copied = true};

static bool show(const dt_world *world, const dt_stored_mesh *stored, dt_mesh_view *view) {
    if (stored) {
        const dt_member *user = dt_group_first(&world->mesh_users, stored->named.id);
        const dt_placed_blocker *first = user ? user->owner : NULL;
        *view = (dt_mesh_view){stored->named.id, stored->in_use.mesh, stored->in_use.fingerprint,
                               stored->in_use.json_bytes,
                               first && first->obstacle.fields.origin == DT_ORIGIN_SINGLE};
    }
    return stored != NULL;
}

bool dt_world_mesh(const dt_world *world, dt_bytes id, dt_mesh_view *view) {
    return show(world, dt_registry_find(&world->meshes, id), view);
}

bool dt_world_next_mesh(const dt_world *world, const void **place, dt_mesh_view *view) {
    const dt_link *link = *place ? ((const dt_link *)*place)->next : world->meshes.list.first;
    *place = link ? link : *place;
    return link && show(world, DT_CONTAINER(link, dt_stored_mesh, named.link), view);
}
