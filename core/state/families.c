// Parents and their descendants. Every walk stops after DT_ANCESTORS_MAX generations, since a load
// can meet a cycle that a later record undoes.
#include "state/placements.h"

dt_bytes dt_object_parent(const dt_object *object) {
    return dt_placement_of(object) ? dt_placement_of(object)->live.parent : (dt_bytes){0};
}

dt_bytes dt_object_carrier(const dt_object *object) {
    return dt_placement_of(object) ? dt_placement_of(object)->live.carrier : (dt_bytes){0};
}

dt_object *dt_parent_of(const dt_world *world, const dt_object *object) {
    dt_bytes id = dt_object_parent(object);
    return id.size ? dt_object_find(world, id) : NULL;
}

const dt_object *dt_root_of(const dt_world *world, const dt_object *object) {
    for (int i = 0; i < DT_ANCESTORS_MAX && dt_parent_of(world, object); i++) {
        object = dt_parent_of(world, object);
    }
    return object;
}

bool dt_object_is_concealed(const dt_object *object) {
    for (int i = 0; object && i <= DT_ANCESTORS_MAX; i++) {
        if (dt_conceals(object)) {
            return true;
        }
        const dt_placement *placement = dt_placement_of(object);
        object = placement ? dt_parent_of(placement->world, object) : NULL;
    }
    return false;
}

static bool is_authored_with(const dt_object *object, uint32_t tag, dt_bytes value) {
    dt_bytes own = dt_bag_bytes(dt_spec_own(object->spec), tag);
    return dt_bytes_equal(own.size ? own : dt_bag_bytes(dt_design_of(object)->resolved, tag),
                          value);
}

bool dt_object_is_authored_at(const dt_object *object, dt_bytes position, dt_bytes rotation,
                              dt_bytes parent) {
    return is_authored_with(object, DT_FIELD_POSITION, position) &&
           is_authored_with(object, DT_FIELD_ROTATION, rotation) &&
           is_authored_with(object, DT_FIELD_PARENT, parent);
}

dt_bytes dt_first_parent(dt_bytes bag) {
    dt_bytes state = dt_bag_bytes(bag, DT_FIELD_STATE);
    dt_bytes saved = dt_bag_bytes(state, DT_SAVED_PARENT);
    return saved.size || dt_bag_integer(state, DT_SAVED_DETACHED)
               ? saved
               : dt_bag_bytes(bag, DT_FIELD_PARENT);
}

const dt_object *dt_world_next_child(const dt_world *world, dt_bytes parent,
                                     const dt_object *last) {
    const dt_member *member = last ? (const dt_member *)dt_placement_of(last)->child.link.next
                                   : dt_group_first(&world->children, parent);
    return member ? member->owner : NULL;
}

bool dt_world_has_blocker_on(const dt_world *world, dt_bytes parent) {
    return dt_group_first(&world->mounts, parent) != NULL;
}

typedef struct walk {
    const dt_world *world;
    dt_family_visitor *visit; // Gets the descendants. It may be NULL.
    void *context;
    const dt_object *except;
    int height;
    int secrets; // Those that conceal the one being visited, below the first object.
} walk;

static bool descend(walk *w, const dt_object *object, int depth) {
    w->height = depth > w->height ? depth : w->height;
    if (depth == DT_ANCESTORS_MAX) {
        return true;
    }
    DT_EACH_MEMBER (child, &w->world->children, dt_spec_id(object->spec)) {
        bool conceals = dt_conceals(child->owner);
        w->secrets += conceals;
        if (child->owner != w->except && ((w->visit && !w->visit(w->context, child->owner)) ||
                                          !descend(w, child->owner, depth + 1))) {
            return false;
        }
        w->secrets -= conceals;
    }
    return true;
}

bool dt_visit_family(const dt_world *world, dt_object *object, dt_family_visitor *visit,
                     void *context) {
    return visit(context, object) &&
           (!world->children.list.count || descend(&(walk){world, visit, context}, object, 0));
}

int dt_height_of(const dt_world *world, dt_object *object) {
    walk w = {world};
    descend(&w, object, 0);
    return w.height;
}

int dt_depth_under(const dt_world *world, dt_bytes id, const dt_object *parent) {
    int depth = 0;
    for (; parent && depth <= DT_ANCESTORS_MAX; parent = dt_parent_of(world, parent)) {
        depth += dt_bytes_equal(dt_spec_id(parent->spec), id) ? DT_DEPTH_OF_CYCLE : 1;
    }
    return depth;
}

typedef struct gathering {
    walk walk;
    dt_kin_space *space;
    size_t count;
    const dt_design *last[2]; // Siblings mostly share one, and its tags are then listed once.
} gathering;

static bool add_to_kin(void *context, dt_object *object) {
    gathering *g = context;
    dt_kin_space *space = g->space;
    bool is_secret = g->walk.secrets > 0;
    dt_items_add(is_secret ? &space->secret_ids : &space->ids, dt_spec_id(object->spec));
    if (g->last[is_secret] != dt_design_of(object)) {
        g->last[is_secret] = dt_design_of(object);
        dt_buffer_add_bytes(is_secret ? &space->secret_tags : &space->tags,
                            dt_design_of(object)->fields.tags);
    }
    return !space->count_max || ++g->count <= space->count_max;
}

bool dt_gather_kin(const dt_world *world, const dt_object *object, dt_kin_space *space,
                   dt_kin *kin) {
    space->ids.size = space->tags.size = space->secret_ids.size = space->secret_tags.size = 0;
    gathering g = {{world, add_to_kin, &g, space->except}, space};
    bool is_whole = descend(&g.walk, object, 0);
    *kin = (dt_kin){dt_buffer_bytes(&space->ids), dt_buffer_bytes(&space->tags),
                    dt_buffer_bytes(&space->secret_ids), dt_buffer_bytes(&space->secret_tags)};
    return is_whole && !dt_kin_space_has_failed(space);
}

bool dt_kin_space_has_failed(const dt_kin_space *space) {
    return space->ids.failed || space->tags.failed || space->secret_ids.failed ||
           space->secret_tags.failed;
}

void dt_kin_space_free(dt_kin_space *space) {
    dt_buffer_free(&space->ids);
    dt_buffer_free(&space->tags);
    dt_buffer_free(&space->secret_ids);
    dt_buffer_free(&space->secret_tags);
}
