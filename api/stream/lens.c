#include "stream/lens.h"

#include "stream/messages.h"

#include <math.h>
#include <stdlib.h>

// The anchor is the middle of a cell, and the pose is in that or one beside it: no further away
// than 1.5 * sqrt(3) / 16 = 0.163 of `within`. These two leave that much to spare.
#define NEAR_RADIUS 1.17
#define KEPT_RADIUS 1.8
enum { CELLS_PER_WITHIN = 16 };
// A name ends in two bits of each of the anchor's three numbers.
enum { ANCHOR_BITS = 6 };

void dt_lens_init(dt_lens *lens, const dt_filter *filter, const dt_limits *limits) {
    bool is_server = filter->audience.is_server;
    *lens = (dt_lens){.viewpoint = filter->viewpoint,
                      .is_player = filter->is_player,
                      .is_server = is_server,
                      .objects_max = is_server ? SIZE_MAX : (size_t)limits->view_objects,
                      .has_anchor = !filter->viewpoint.actor.size,
                      .anchor = filter->viewpoint.around};
    char *space = lens->names;
    lens->viewpoint.actor = dt_bytes_place(&space, filter->viewpoint.actor);
    lens->own_actor =
        is_server ? lens->viewpoint.actor : dt_bytes_place(&space, filter->audience.actor);
}

static void place_anchor(dt_lens *lens) {
    double size = lens->viewpoint.within / CELLS_PER_WITHIN;
    lens->has_anchor = true;
    lens->anchor =
        (dt_vector){((double)lens->cell[0] + 0.5) * size, ((double)lens->cell[1] + 0.5) * size,
                    ((double)lens->cell[2] + 0.5) * size};
}

static bool follow_to(dt_lens *lens, dt_vector at) {
    lens->last_position = at;
    double size = lens->viewpoint.within / CELLS_PER_WITHIN;
    int64_t cell[] = {(int64_t)floor(at.x / size), (int64_t)floor(at.y / size),
                      (int64_t)floor(at.z / size)};
    bool has_strayed = !lens->has_anchor;
    for (size_t axis = 0; axis < DT_COUNT(cell); axis++) {
        has_strayed |= llabs(cell[axis] - lens->cell[axis]) > 1;
    }
    if (has_strayed) {
        memcpy(lens->cell, cell, sizeof cell);
        place_anchor(lens);
    }
    return has_strayed;
}

bool dt_lens_follow(dt_lens *lens, const dt_world *world, int64_t now) {
    dt_vector at;
    return lens->viewpoint.actor.size &&
           dt_world_locate_actor(world, lens->viewpoint.actor, now, &at) && follow_to(lens, at);
}

void dt_lens_inherit(dt_lens *lens, const dt_lens *old) {
    if (old->has_anchor && lens->viewpoint.actor.size &&
        dt_bytes_equal(lens->viewpoint.actor, old->viewpoint.actor)) {
        follow_to(lens, old->last_position);
    }
}

// Whatever a caller makes up for a name, the anchor stays beside the pose.
void dt_lens_recall(dt_lens *lens, dt_view_name name) {
    int64_t cell[3];
    for (size_t axis = 0; axis < DT_COUNT(cell); axis++) {
        int64_t step =
            (int64_t)(((name.number >> 2 * axis) - (uint64_t)lens->cell[axis] + 1) & 3) - 1;
        if (step > 1) {
            return;
        }
        cell[axis] = lens->cell[axis] + step;
    }
    if (name.is_given && lens->has_anchor && lens->viewpoint.actor.size) {
        memcpy(lens->cell, cell, sizeof cell);
        place_anchor(lens);
    }
}

double dt_lens_near_radius(const dt_lens *lens) {
    return NEAR_RADIUS * lens->viewpoint.within;
}

static bool reaches(const dt_lens *lens, const dt_place *place, double radius) {
    if (!place->has_position) {
        return place->is_known;
    }
    dt_vector a = lens->anchor;
    dt_vector b = place->position;
    return lens->has_anchor && hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z) <= radius;
}

bool dt_lens_brings(const dt_lens *lens, const dt_place *place) {
    return reaches(lens, place, dt_lens_near_radius(lens));
}

bool dt_lens_may_bring_kin(const dt_lens *lens, const dt_place *place) {
    return place->span > 0 && reaches(lens, place, dt_lens_near_radius(lens) + place->span);
}

bool dt_lens_keeps(const dt_lens *lens, const dt_place *place) {
    return reaches(lens, place, KEPT_RADIUS * lens->viewpoint.within);
}

uint64_t dt_name_share(dt_bytes id) {
    return dt_hash(id, 1) << ANCHOR_BITS;
}

dt_view_name dt_name_plus(dt_view_name name, uint64_t shares) {
    name.number = (name.number + shares) & ((UINT64_C(1) << DT_VIEW_NAME_BITS) - 1);
    return name;
}

dt_view_name dt_lens_name(const dt_lens *lens, uint64_t shares) {
    const dt_viewpoint *viewpoint = &lens->viewpoint;
    const double numbers[] = {viewpoint->within, viewpoint->around.x, viewpoint->around.y,
                              viewpoint->around.z};
    dt_view_name name = {true, dt_name_share((dt_bytes){(const char *)numbers, sizeof numbers})};
    for (size_t axis = 0; axis < DT_COUNT(lens->cell); axis++) {
        name.number |= ((uint64_t)lens->cell[axis] & 3) << 2 * axis;
    }
    return dt_name_plus(name, shares);
}

bool dt_names_have_same_objects(dt_view_name a, dt_view_name b) {
    return a.number >> ANCHOR_BITS == b.number >> ANCHOR_BITS;
}

dt_vicinity dt_lens_vicinity(const dt_lens *lens, bool with_margin, int64_t now) {
    double radius = with_margin ? KEPT_RADIUS : NEAR_RADIUS;
    return (dt_vicinity){lens->has_anchor, lens->anchor, radius * lens->viewpoint.within,
                         lens->own_actor, now};
}

typedef struct tally {
    double near_radius, kept_radius;
    uint64_t sum;
} tally;

// An event has an object's place of rest, which a restless one may be far from. So this has all
// else that can bring it into a view: its tags, and whether it is concealed or has been meanwhile.
static void count_in(void *context, const dt_object *object, double distance) {
    tally *t = context;
    const dt_definition *fields = &dt_object_design(object)->fields;
    uint64_t nearness = (uint64_t)(distance <= t->near_radius) + (distance <= t->kept_radius);
    uint64_t serial = fields->secret ? (uint64_t)dt_object_state(object)->serial : 0;
    uint64_t seed = serial << 3 | nearness << 1 | dt_object_is_concealed(object);
    t->sum += dt_hash(dt_object_id(object), dt_hash(fields->tags, seed));
}

uint64_t dt_lens_restless(const dt_lens *lens, const dt_world *world, int64_t now) {
    dt_vicinity vicinity = dt_lens_vicinity(lens, true, now);
    tally t = {dt_lens_near_radius(lens), vicinity.radius};
    dt_world_visit_restless(world, &vicinity, count_in, &t);
    return t.sum;
}
