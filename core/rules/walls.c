// How blockers and meshes change: by a document, or one blocker at a time. As with objects, a
// blocker that a call has put is of single origin, and documents leave it alone.
#include "rules/walls.h"

#include "rules/handlers.h"
#include "rules/transaction.h"
#include "state/walls.h"

// A stored bag has `origin` and `listed` only if it is of single origin. Good until the scratch
// space is next used.
static dt_bytes as_stored(dt_world *world, dt_bytes bag, dt_origin origin, bool is_listed) {
    dt_buffer *out = &world->scratch;
    dt_buffer_clear(out);
    dt_blocker fields = {0};
    dt_unpack_over(&dt_blocker_shape, bag, &fields);
    fields.given.words[0] &= ~(UINT64_C(1) << DT_BLOCKER_ORIGIN | UINT64_C(1) << DT_BLOCKER_LISTED);
    fields.origin = DT_ORIGIN_SINGLE;
    fields.listed = true;
    if (origin == DT_ORIGIN_SINGLE) {
        DT_GIVE(&fields, DT_BLOCKER_ORIGIN);
    }
    if (origin == DT_ORIGIN_SINGLE && is_listed) {
        DT_GIVE(&fields, DT_BLOCKER_LISTED);
    }
    dt_pack(&dt_blocker_shape, &fields, out);
    dt_expect(world, !out->failed);
    return dt_buffer_bytes(out);
}

// False if that changes nothing.
static bool store_blocker(dt_world *world, dt_bytes bag, dt_origin origin, bool is_listed) {
    dt_bytes id = dt_bag_bytes(bag, DT_BLOCKER_ID);
    const dt_placed_blocker *old = dt_registry_find(&world->blockers, id);
    dt_bytes stored = as_stored(world, bag, origin, is_listed);
    return stored.size && !(old && dt_bytes_equal(dt_block_bytes(old->bag), stored)) &&
           dt_put(world, DT_RECORD_BLOCKER, &(dt_named_record){id, stored});
}

// Whether a document would bring it back.
static bool is_listed(const dt_placed_blocker *blocker) {
    return blocker->obstacle.fields.origin == DT_ORIGIN_DOCUMENT || blocker->obstacle.fields.listed;
}

// Documents

static void take_destroyed(dt_wall_applier *a, dt_bytes id) {
    if (!dt_registry_find(&a->world->blockers, id) &&
        !dt_world_blocker_is_destroyed(a->world, id)) {
        dt_put(a->world, DT_RECORD_DESTROYED_BLOCKER, &(dt_named_record){.id = id});
    }
}

static void log_piece(dt_wall_applier *a) {
    dt_mesh_record piece = dt_mesh_piece(a->mesh, a->vertices, a->triangles, a->offset);
    a->offset += piece.triples.size;
    if (dt_put(a->world, DT_RECORD_MESH, &piece) && a->world->mesh_in_work) {
        a->world->mesh_in_work->is_kept = a->prunes;
    }
    a->mesh.id.size = a->offset < a->vertices.size + a->triangles.size ? a->mesh.id.size : 0;
}

static void begin_logging(dt_wall_applier *a, dt_mesh_record head) {
    if (!a->world->is_replica) {
        // Growing the log on the way would copy megabytes in one step.
        size_t size = a->vertices.size + a->triangles.size;
        dt_buffer_reserve(&a->world->log, size + size / 16 + 1);
        a->mesh = head;
        a->offset = 0;
    }
}

static void take_mesh(dt_wall_applier *a, dt_bytes bag) {
    dt_world *world = a->world;
    dt_mesh_record head = {dt_bag_bytes(bag, DT_MESH_ID),
                           (uint64_t)dt_bag_integer(bag, DT_MESH_TAG_FINGERPRINT),
                           dt_bag_integer(bag, DT_MESH_TAG_JSON_BYTES)};
    dt_stored_mesh *stored = dt_registry_find(&world->meshes, head.id);
    bool is_same = stored && stored->in_use.fingerprint == head.fingerprint;
    a->changes->meshes |= !is_same;
    dt_mesh_view shared;
    head.is_shared = dt_level_mesh(world->level.content, head.id, &shared);
    if (head.is_shared &&
        !(stored && stored->in_use.is_shared && stored->in_use.mesh == shared.mesh)) {
        dt_put(world, DT_RECORD_MESH, &head);
        stored = dt_registry_find(&world->meshes, head.id);
    } else if (!is_same) {
        a->vertices = dt_bag_bytes(bag, DT_MESH_VERTICES);
        a->triangles = dt_bag_bytes(bag, DT_MESH_TRIANGLES);
        begin_logging(a, head);
    }
    if (stored) {
        stored->is_kept = a->prunes;
    }
}

// A world needs no revision but its present one. So it logs what it keeps of another in full.
static void own_mesh(dt_wall_applier *a, void *item) {
    const dt_stored_mesh *stored = item;
    dt_mesh_view shared;
    if (stored->in_use.is_shared &&
        !dt_level_mesh(a->world->level.content, stored->named.id, &shared)) {
        begin_logging(a, dt_mesh_as_pieces(stored, &a->vertices, &a->triangles));
    }
}

static void take_blocker(dt_wall_applier *a, dt_bytes bag) {
    dt_world *world = a->world;
    dt_bytes id = dt_bag_bytes(bag, DT_BLOCKER_ID);
    dt_origin origin = (dt_origin)dt_bag_integer(bag, DT_BLOCKER_ORIGIN);
    bool lists = origin == DT_ORIGIN_DOCUMENT || dt_bag_integer(bag, DT_BLOCKER_LISTED);
    const dt_placed_blocker *old = dt_registry_find(&world->blockers, id);
    if (old && old->obstacle.fields.origin == DT_ORIGIN_SINGLE) {
        store_blocker(world, dt_block_bytes(old->bag), DT_ORIGIN_SINGLE, lists || is_listed(old));
    } else if (!dt_world_is_destroyed(world, dt_bag_bytes(bag, DT_BLOCKER_PARENT)) &&
               (old || (!dt_world_blocker_is_destroyed(world, id) &&
                        (a->is_new || origin == DT_ORIGIN_DOCUMENT)))) {
        a->changes->blockers |= store_blocker(world, bag, old ? DT_ORIGIN_DOCUMENT : origin, lists);
    }
    dt_placed_blocker *blocker = dt_registry_find(&world->blockers, id);
    if (blocker) {
        blocker->is_kept = a->prunes;
    }
}

static void note_removal(dt_wall_applier *a, uint32_t list, dt_bytes id) {
    dt_bag_add_bytes(a->removals, list, id);
    dt_expect(a->world, !a->removals->failed);
    *(list == DT_DOCUMENT_MESHES ? &a->changes->meshes : &a->changes->blockers) = true;
}

static void prune_blocker(dt_wall_applier *a, void *item) {
    dt_placed_blocker *blocker = item;
    if (!blocker->is_kept && blocker->obstacle.fields.origin == DT_ORIGIN_DOCUMENT) {
        note_removal(a, DT_DOCUMENT_BLOCKERS, blocker->named.id);
        dt_put(a->world, DT_RECORD_BLOCKER, &(dt_named_record){blocker->named.id, .removed = true});
    }
    blocker->is_kept = false;
}

static void prune_mesh(dt_wall_applier *a, void *item) {
    dt_stored_mesh *mesh = item;
    if (!mesh->is_kept && !dt_group_first(&a->world->mesh_users, mesh->named.id)) {
        note_removal(a, DT_DOCUMENT_MESHES, mesh->named.id);
        dt_put(a->world, DT_RECORD_MESH, &(dt_mesh_record){mesh->named.id, .removed = true});
    }
    mesh->is_kept = false;
}

// A pass takes the items of a list of the document, or visits the world's.
static const struct {
    uint32_t list;
    bool only_prunes;
    void (*take)(dt_wall_applier *a, dt_bytes item);
    void (*visit)(dt_wall_applier *a, void *item);
} passes[] = {
    {DT_DOCUMENT_DESTROYED_BLOCKERS, .take = take_destroyed},
    {DT_DOCUMENT_MESHES, .take = take_mesh},
    {DT_DOCUMENT_BLOCKERS, .take = take_blocker},
    {DT_DOCUMENT_BLOCKERS, .only_prunes = true, .visit = prune_blocker},
    {DT_DOCUMENT_MESHES, .only_prunes = true, .visit = prune_mesh},
    {DT_DOCUMENT_MESHES, .visit = own_mesh},
};

// False at the end of the pass.
static bool take_next(dt_wall_applier *a) {
    uint32_t list = passes[a->pass].list;
    if (!a->pass_has_begun) {
        const dt_level *level = list == DT_DOCUMENT_MESHES ? a->world->level.content : NULL;
        a->rest = dt_bag_bytes(level ? dt_level_describe(level).document : a->document, list);
        a->link = (list == DT_DOCUMENT_MESHES ? a->world->meshes : a->world->blockers).list.first;
    }
    dt_bytes item;
    if (passes[a->pass].take && dt_items_next(&a->rest, &item)) {
        passes[a->pass].take(a, item);
        return true;
    }
    if (passes[a->pass].visit && (a->prunes || !passes[a->pass].only_prunes) && a->link) {
        dt_named *named = DT_CONTAINER(a->link, dt_named, link);
        a->link = a->link->next;
        passes[a->pass].visit(a, named);
        return true;
    }
    return false;
}

bool dt_wall_applier_step(dt_wall_applier *a) {
    if (a->world->mesh_in_work) {
        dt_mesh_work(a->world);
    } else if (a->mesh.id.size) {
        log_piece(a);
    } else {
        a->pass_has_begun = take_next(a);
        a->pass += !a->pass_has_begun;
    }
    return a->pass < DT_COUNT(passes);
}

// Calls

static void announce(dt_world *world, const dt_placed_blocker *blocker, bool is_removal) {
    dt_bytes bag = dt_block_bytes(blocker->bag);
    dt_bag_field id;
    dt_bag_find(bag, DT_BLOCKER_ID, &id);
    dt_bytes tied = blocker->obstacle.fields.object;
    dt_bytes parent = dt_bag_bytes(bag, DT_BLOCKER_PARENT);
    bool is_concealed = dt_object_is_concealed(dt_object_find(world, tied)) ||
                        dt_object_is_concealed(dt_object_find(world, parent));
    dt_emit_event(world, &(dt_event){.type = DT_EVENT_BLOCKER,
                                     .is_concealed = is_concealed,
                                     .was_concealed = is_concealed,
                                     .object = tied.size ? tied : parent,
                                     .blocker = is_removal ? id.encoded : bag,
                                     .is_removal = is_removal});
}

bool dt_decide_put_blocker(dt_world *world, const dt_request *request, dt_result *result,
                           dt_problem *problem) {
    dt_bytes id = request->fields.blocker;
    const dt_placed_blocker *old = dt_registry_find(&world->blockers, id);
    bool was_destroyed = dt_world_blocker_is_destroyed(world, id);
    if (!old && !was_destroyed &&
        world->blockers.list.count + world->destroyed_blockers.list.count >= dt_blockers_max()) {
        return dt_fail(problem, DT_ERROR_LIMIT_REACHED, NULL,
                       "The world already has %zu blockers and ids of destroyed ones.",
                       dt_blockers_max());
    }
    result->created = !old;
    if (was_destroyed) {
        dt_put(world, DT_RECORD_DESTROYED_BLOCKER, &(dt_named_record){id, .removed = true});
    }
    if (store_blocker(world, request->fields.blocker_fields, DT_ORIGIN_SINGLE,
                      old ? is_listed(old) : was_destroyed)) {
        announce(world, dt_registry_find(&world->blockers, id), false);
    }
    return true;
}

static void remove_blocker(dt_world *world, const dt_placed_blocker *blocker, bool for_good) {
    announce(world, blocker, true);
    if (for_good && is_listed(blocker)) {
        dt_put(world, DT_RECORD_DESTROYED_BLOCKER, &(dt_named_record){blocker->named.id});
    }
    dt_put(world, DT_RECORD_BLOCKER, &(dt_named_record){blocker->named.id, .removed = true});
}

void dt_remove_blockers_on(dt_world *world, dt_bytes parent, bool for_good) {
    for (const dt_member *mount;
         !world->broken && (mount = dt_group_first(&world->mounts, parent));) {
        remove_blocker(world, mount->owner, for_good);
    }
}

bool dt_decide_remove_blocker(dt_world *world, const dt_request *request, dt_result *result,
                              dt_problem *problem) {
    (void)result;
    dt_bytes id = request->fields.blocker;
    const dt_placed_blocker *blocker = dt_registry_find(&world->blockers, id);
    if (!blocker) {
        return dt_fail(problem, DT_ERROR_UNKNOWN_BLOCKER, NULL, "The world has no blocker '%.*s'.",
                       DT_PRINT(id));
    }
    remove_blocker(world, blocker, true);
    return true;
}
