#include "space/sight.h"

#include "space/grid.h"
#include "space/vector.h"
#include "world/apply.h"

enum { CELL_CM = 500, DOOR_OPEN = 1, EYE_CLEARANCE_CM = 2 };

// A line that only ends on a face, as at a lever on a wall, is not blocked by it.
#define END_MARGIN 1e-6

bool dt_apply_blocker(dt_world *world, const dt_named_record *record) {
    dt_placed_blocker *blocker =
        (dt_placed_blocker *)dt_registry_find(world, &world->blockers, record->id);
    if (blocker) {
        dt_group_leave(world, &world->blocker_grid.cells, &blocker->member);
        dt_block_set(world, &blocker->bag, (dt_bytes){0});
    }
    if (record->removed) {
        if (blocker) {
            dt_registry_discard(world, &world->blockers, &blocker->named);
        }
        return true;
    }
    if (!blocker) {
        blocker = (dt_placed_blocker *)dt_registry_add(world, &world->blockers, record->id,
                                                       sizeof *blocker);
    }
    if (!blocker || !dt_block_set(world, &blocker->bag, record->content)) {
        return false;
    }
    dt_unpack(&dt_blocker_shape, dt_block_bytes(blocker->bag), 1, &blocker->fields);
    return dt_grid_join(world, &world->blocker_grid, blocker->fields.center,
                        dt_length(blocker->fields.size) / 2, CELL_CM * world->scale,
                        &blocker->member, blocker);
}

bool dt_world_next_blocker(const dt_world *world, const void **place, dt_bytes *bag) {
    const dt_link *link = *place ? ((const dt_link *)*place)->next : world->blockers.list.first;
    if (link) {
        *bag = dt_block_bytes(DT_CONTAINER(link, dt_placed_blocker, named.link)->bag);
        *place = link;
    }
    return link != NULL;
}

static dt_vector cross(dt_vector a, dt_vector b) {
    return (dt_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Turns the point back by the box's rotation, which need not be of unit length.
static dt_vector into_box(const dt_blocker *box, dt_vector point) {
    dt_vector at = dt_subtract(point, box->center);
    dt_vector axis = {-box->rotation.x, -box->rotation.y, -box->rotation.z};
    double w = box->rotation.w;
    double norm = dt_dot(axis, axis) + w * w;
    if (norm < 1e-100) {
        return at;
    }
    dt_vector once = cross(axis, at);
    dt_vector twice = cross(axis, once);
    return (dt_vector){at.x + 2 * (w * once.x + twice.x) / norm,
                       at.y + 2 * (w * once.y + twice.y) / norm,
                       at.z + 2 * (w * once.z + twice.z) / norm};
}

// Narrows [enter, leave] to the part of the line that lies between two opposite faces.
static bool clip(double from, double to, double size, double *enter, double *leave) {
    double half = fabs(size) / 2;
    if (from == to) {
        return fabs(from) < half;
    }
    double near = (-half - from) / (to - from);
    double far = (half - from) / (to - from);
    *enter = fmax(*enter, fmin(near, far));
    *leave = fmin(*leave, fmax(near, far));
    return *enter <= *leave;
}

static bool crosses(const dt_blocker *box, dt_vector eye, dt_vector point) {
    dt_vector from = into_box(box, eye);
    dt_vector to = into_box(box, point);
    double enter = END_MARGIN;
    double leave = 1 - END_MARGIN;
    return clip(from.x, to.x, box->size.x, &enter, &leave) &&
           clip(from.y, to.y, box->size.y, &enter, &leave) &&
           clip(from.z, to.z, box->size.z, &enter, &leave);
}

static double distance_to(const dt_blocker *box, dt_vector point) {
    dt_vector at = into_box(box, point);
    return dt_length((dt_vector){fmax(0, fabs(at.x) - fabs(box->size.x) / 2),
                                 fmax(0, fabs(at.y) - fabs(box->size.y) / 2),
                                 fmax(0, fabs(at.z) - fabs(box->size.z) / 2)});
}

typedef struct trace {
    const dt_world *world;
    dt_vector eye, point;
    const dt_object *object;
    dt_bytes channel;
    double clearance; // A blocker that comes this near the point blocks too.
} trace;

static bool is_solid(const trace *t, const dt_blocker *box) {
    if (!box->object.size) {
        return true;
    }
    const dt_object *owner = dt_object_find(t->world, box->object);
    return owner && owner != t->object &&
           !(dt_design_of(owner)->kind == DT_KIND_DOOR && (owner->value & DOOR_OPEN));
}

static bool lets_through(void *context, const dt_member *member) {
    const trace *t = context;
    const dt_blocker *box = &((const dt_placed_blocker *)member->owner)->fields;
    return (t->channel.size && box->channel.size && !dt_bytes_equal(t->channel, box->channel)) ||
           !(crosses(box, t->eye, t->point) ||
             (t->clearance > 0 && distance_to(box, t->point) <= t->clearance)) ||
           !is_solid(t, box);
}

static bool is_clear(trace *t) {
    dt_vector a = t->eye;
    dt_vector b = t->point;
    double more = t->clearance;
    dt_vector low = {fmin(a.x, b.x) - more, fmin(a.y, b.y) - more, fmin(a.z, b.z) - more};
    dt_vector high = {fmax(a.x, b.x) + more, fmax(a.y, b.y) + more, fmax(a.z, b.z) + more};
    return dt_grid_visit(t->world, &t->world->blocker_grid, low, high, lets_through, t);
}

DT_APART bool dt_is_in_sight(const dt_world *world, dt_vector eye, dt_vector point,
                             const dt_object *object, dt_bytes channel) {
    return is_clear(&(trace){world, eye, point, object, channel});
}

DT_APART bool dt_can_lean(const dt_world *world, dt_vector from, dt_vector to) {
    dt_bytes channel = dt_bag_bytes(world->settings.detection, DT_PROFILE_CHANNEL);
    return is_clear(&(trace){world, from, to, NULL, channel, EYE_CLEARANCE_CM * world->scale});
}
