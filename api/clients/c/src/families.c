// Who hangs on whom, and so where each is. One whose parent has not come is where it says itself.
#include "internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// It also ends a ring, which old and new entries can make in the middle of a snapshot.
enum { ANCESTORS_MAX = 8 };

static dt_mirror_course read_course(const cJSON *json) {
    const cJSON *from = dt_mirror_member(json, "from");
    return (dt_mirror_course){dt_mirror_read_frame(from ? from : json), dt_mirror_read_frame(json)};
}

static size_t size_of(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

// NULL if memory ran out.
static dt_mirror_placing *read_placing(const cJSON *json) {
    const char *parent = dt_mirror_read_text(json, "parent");
    const char *carrier = dt_mirror_read_text(json, "carrier");
    const cJSON *local = dt_mirror_member(json, "local");
    dt_mirror_placing *placing = calloc(1, sizeof *placing + size_of(parent) + size_of(carrier));
    if (!placing) {
        return NULL;
    }
    placing->in_world = read_course(json);
    placing->in_parent = read_course(local ? local : json);
    dt_mirror_read_integer(json, "moveStart", &placing->start);
    dt_mirror_read_integer(json, "moveEnd", &placing->end);
    if (parent) {
        placing->parent = memcpy(placing->names, parent, size_of(parent));
    }
    if (carrier) {
        placing->carrier = memcpy(placing->names + size_of(parent), carrier, size_of(carrier));
    }
    return placing;
}

bool dt_mirror_place(dt_mirror *mirror, dt_mirror_slot *slot, const cJSON *json) {
    bool is_plain = !dt_mirror_member(json, "rotation");
    dt_mirror_placing *placing = is_plain ? NULL : read_placing(json);
    if (!placing && !is_plain) {
        return false;
    }
    slot->position = dt_mirror_read_frame(json).position;
    dt_mirror_index_set_placing(&mirror->index, slot, placing);
    return true;
}

void dt_mirror_announce_move(dt_mirror *mirror, dt_mirror_slot *slot) {
    if (mirror->watcher) {
        mirror->watcher->moved(mirror->watcher, slot);
    }
    if (mirror->callbacks.moved) {
        mirror->callbacks.moved(mirror->callbacks.context, &slot->object);
    }
}

void dt_mirror_announce_descendants(dt_mirror *mirror, const dt_mirror_slot *slot, int depth) {
    dt_mirror_slot *child = NULL;
    while (depth < ANCESTORS_MAX &&
           (child = dt_mirror_index_next_child(&mirror->index, slot->id, child))) {
        dt_mirror_announce_move(mirror, child);
        dt_mirror_announce_descendants(mirror, child, depth + 1);
    }
}

// Steps to the parent, or to NULL, and returns what is left of the course in that one's frame.
static dt_mirror_course climb(const dt_mirror *mirror, const dt_mirror_slot **link, int depth,
                              double now) {
    const dt_mirror_placing *placing = (*link)->placing;
    dt_mirror_frame plain = {(*link)->position, {.w = 1}};
    *link = depth < ANCESTORS_MAX ? dt_mirror_index_by_id(&mirror->index, (*link)->object.parent)
                                  : NULL;
    if (!placing) {
        return (dt_mirror_course){plain, plain};
    }
    const dt_mirror_course *own = *link ? &placing->in_parent : &placing->in_world;
    if (now >= (double)placing->end || placing->end <= placing->start) {
        return (dt_mirror_course){own->to, own->to};
    }
    double share = (now - (double)placing->start) / (double)(placing->end - placing->start);
    return (dt_mirror_course){dt_mirror_between(&own->from, &own->to, fmax(share, 0)), own->to};
}

dt_mirror_location dt_mirror_location_at(const dt_mirror *mirror, const dt_mirror_slot *link,
                                         double now) {
    dt_mirror_location location = {.frame.rotation.w = 1};
    for (int depth = 0; link; depth++) {
        const dt_mirror_placing *placing = link->placing;
        dt_mirror_frame own = climb(mirror, &link, depth, now).from;
        location.frame = dt_mirror_compose(&own, &location.frame);
        location.carrier = placing ? placing->carrier : NULL;
        if (placing && placing->end > location.rests_at) {
            location.rests_at = placing->end;
        }
    }
    return location;
}

double dt_mirror_travel(const dt_mirror *mirror, const dt_mirror_slot *link, double arm,
                        double now) {
    const dt_mirror_vector origin = {0};
    double travel = 0;
    for (int depth = 0; link; depth++) {
        dt_mirror_course left = climb(mirror, &link, depth, now);
        double cosine = dt_mirror_cosine(left.from.rotation, left.to.rotation);
        travel += dt_mirror_distance(left.from.position, left.to.position) +
                  2 * arm * sqrt(fmax(1 - cosine * cosine, 0));
        arm += fmax(dt_mirror_distance(left.from.position, origin),
                    dt_mirror_distance(left.to.position, origin));
    }
    return travel;
}

double dt_mirror_world_time(const dt_mirror *mirror, double local_ms) {
    double now = 0;
    return dt_mirror_now(mirror, local_ms, &now) ? now : INFINITY;
}

bool dt_mirror_locate(const dt_mirror *mirror, const dt_mirror_object *object, double local_ms,
                      dt_mirror_location *location) {
    const dt_mirror_slot *slot = (const dt_mirror_slot *)object;
    if (slot->has_position) {
        *location = dt_mirror_location_at(mirror, slot, dt_mirror_world_time(mirror, local_ms));
    }
    return slot->has_position;
}
