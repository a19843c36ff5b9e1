// The stored place of each object that has been moved, and the indexes that follow from it.
#include "state/placements.h"

#include "state/areas.h"
#include "state/walls.h"

#include <stdlib.h>

// In the object's own frame: all from where it may show.
static dt_bounds own_bounds(const dt_placement *placement) {
    const dt_design *design = dt_design_of(placement->object);
    dt_bounds box = {0};
    for (size_t i = 0; i < design->point_count; i++) {
        dt_vector at = dt_into_frame(&placement->authored, design->points[i].position);
        box = dt_bounds_join(&box, &(dt_bounds){at, at});
    }
    double range = DT_MARKER_SLACK * design->fields.marker_range;
    dt_vector reach = {range, range, range};
    return (dt_bounds){dt_subtract(box.low, reach), dt_add(box.high, reach)};
}

static dt_bounds_node **tree_of(dt_world *world, const dt_placement *placement) {
    return &world->placed_trees[placement->is_restless];
}

DT_APART void dt_reindex(dt_world *world, dt_object *object) {
    dt_placement *placement = dt_placement_of(object);
    if (placement && placement->is_restless != dt_is_restless(world, object)) {
        dt_bounds_tree_remove(tree_of(world, placement), &placement->leaf);
        placement->is_restless = !placement->is_restless;
    }
    if (placement && (object->spec->has_position || dt_design_of(object)->point_count)) {
        dt_bounds_tree_place(tree_of(world, placement), &placement->leaf,
                             dt_swept_bounds(world, object, own_bounds(placement)));
    } else if (placement) {
        dt_bounds_tree_remove(tree_of(world, placement), &placement->leaf);
    }
    dt_place_area(world, object);
    if (world->mounts.list.count) {
        DT_EACH_MEMBER (mount, &world->mounts, dt_spec_id(object->spec)) {
            dt_blocker_place(world, mount->owner);
        }
    }
}

static bool place(void *world, dt_object *object) {
    dt_reindex(world, object);
    return true;
}

static bool place_with_riders(void *context, dt_object *object) {
    dt_world *world = context;
    dt_reindex(world, object);
    DT_EACH_MEMBER (rider, &world->riders, dt_spec_id(object->spec)) {
        DT_EACH_MEMBER (load, &world->loads, ((const dt_actor *)rider->owner)->named.id) {
            dt_visit_family(world, load->owner, place, world);
        }
    }
    return true;
}

// A load places everything once, at its end, however many moves it has replayed.
DT_APART void dt_reindex_family(dt_world *world, dt_object *object) {
    if (!world->loading) {
        dt_visit_family(world, object, world->riders.list.count ? place_with_riders : place, world);
    }
}

typedef struct search {
    dt_family_visitor *visit;
    void *context;
} search;

static bool visit_leaf(void *context, const dt_bounds_leaf *leaf) {
    const search *s = context;
    return s->visit(s->context, DT_CONTAINER(leaf, const dt_placement, leaf)->object);
}

void dt_visit_placed_of(const dt_world *world, bool is_restless, dt_vector center, double radius,
                        dt_family_visitor *visit, void *context) {
    dt_bounds_tree_visit(world->placed_trees[is_restless], center, center, radius, visit_leaf,
                         &(search){visit, context});
}

void dt_visit_placed(const dt_world *world, dt_vector center, double radius,
                     dt_family_visitor *visit, void *context) {
    dt_visit_placed_of(world, false, center, radius, visit, context);
    dt_visit_placed_of(world, true, center, radius, visit, context);
}

// The group holds the copy of its name, which this sets `name` to. Before, that may be the same.
static bool join_only(dt_registry *groups, dt_bytes *name, dt_member *member, dt_object *object) {
    if (member->group && !dt_bytes_equal(member->group->named.id, *name)) {
        dt_group_leave(groups, member);
    }
    bool ok = member->group || !name->size || dt_group_join(groups, *name, member, object);
    *name = member->group ? member->group->named.id : (dt_bytes){0};
    return ok;
}

static void stop_watching(dt_world *world, const dt_placement *placement) {
    if (placement->live.is_watched) {
        dt_release_heartbeat(world, placement->live.carrier);
    }
}

static void discard(dt_world *world, dt_object *object) {
    dt_placement *placement = dt_placement_of(object);
    if (placement) {
        stop_watching(world, placement);
        dt_group_leave(&world->children, &placement->child);
        dt_group_leave(&world->loads, &placement->load);
        dt_bounds_tree_remove(tree_of(world, placement), &placement->leaf);
        free(placement);
        object->activity->placement = NULL;
        dt_activity_tidy(object);
    }
}

static bool keep(dt_world *world, dt_object *object, dt_placement_record live) {
    dt_activity *activity = dt_activity_of(world, object);
    if (activity && !activity->placement) {
        activity->placement = dt_allocate(world, sizeof *activity->placement);
    }
    dt_placement *placement = dt_placement_of(object);
    if (!placement) {
        return false;
    }
    // Before anything else can fail: the decision goes on reading a world that ran out of memory.
    placement->world = world;
    placement->object = object;
    placement->authored = dt_authored_frame(object);
    if (live.is_watched && !dt_require_heartbeat(world, live.carrier)) {
        return false;
    }
    stop_watching(world, placement);
    live.to = live.is_moved ? live.to : placement->authored;
    bool keeps_carrier = dt_bytes_equal(live.carrier, placement->live.carrier);
    bool ok = join_only(&world->children, &live.parent, &placement->child, object);
    ok &= join_only(&world->loads, &live.carrier, &placement->load, object);
    placement->live = live;
    if (!keeps_carrier) {
        const dt_pose *pose = dt_known_pose(world, dt_actor_find(world, live.carrier));
        placement->is_seen = pose != NULL;
        placement->seen = pose ? pose->position : (dt_vector){0};
    }
    return dt_expect(world, ok);
}

static bool stand(dt_world *world, dt_object *object, dt_placement_record live) {
    if (!live.is_moved) {
        live = (dt_placement_record){
            object->handle, .parent = dt_bag_bytes(dt_spec_own(object->spec), DT_FIELD_PARENT)};
    }
    bool ok = true;
    if (live.is_moved || live.parent.size) {
        ok = keep(world, object, live);
    } else {
        discard(world, object);
    }
    ok = ok && dt_object_regrid(world, object);
    dt_reindex_family(world, object);
    return ok;
}

DT_APART bool dt_placement_follow_spec(dt_world *world, dt_object *object) {
    const dt_placement *placement = dt_placement_of(object);
    return stand(world, object, placement ? placement->live : (dt_placement_record){0});
}

void dt_placement_end(dt_world *world, dt_object *object) {
    for (const dt_member *rider; (rider = dt_group_first(&world->riders, dt_object_id(object)));) {
        dt_end_ride(world, rider->owner);
    }
    discard(world, object);
}

static bool is_sound(const dt_transform *frame) {
    dt_quaternion turn = frame->rotation;
    return dt_extent(frame->position) <= 3 * DT_COORDINATE_MAX &&
           dt_extent((dt_vector){turn.x, turn.y, turn.z}) + fabs(turn.w) <= 4;
}

static bool apply(dt_world *world, const void *stored) {
    const dt_placement_record *record = stored;
    dt_object *object = dt_object_at(world, record->handle);
    return is_sound(&record->from) && is_sound(&record->to) &&
           (!record->end || record->start < record->end) &&
           (record->carrier.size ? !record->parent.size && !record->end : !record->is_watched) &&
           (!object || stand(world, object, *record));
}

static void demolish(dt_world *world, size_t *left) {
    dt_registry *groups[] = {&world->children, &world->mounts, &world->riders, &world->loads};
    for (size_t i = 0; i < DT_COUNT(groups); i++) {
        dt_registry_free_some(groups[i], NULL, left);
    }
}

// A checkpoint states each with its object.
const dt_collection dt_placements_collection = {&dt_placement_layout, apply, .demolish = demolish};
