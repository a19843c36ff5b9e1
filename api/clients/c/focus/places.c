// The places at which objects can be looked at, and a grid that finds those near an eye.
//
// A place lies in a cell that is at least twice as wide as the distance from which it shows. So a
// search looks at eight cells of each size in use, and a far marker widens no other's search.
// One that is under way counts as showing from further, by as far as it can get, so nothing ticks.
#include "parts.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_EXPONENT = -16, LEVELS = 64, FIRST_CAPACITY = 64 };

static uint64_t slice_of(double coordinate, int level, double shift) {
    double slice = floor(ldexp(coordinate, -level - SMALLEST_EXPONENT) + shift);
    return fabs(slice) < 1e18 ? (uint64_t)(int64_t)slice : 0;
}

// Cells may share a number, which only costs a look at some far places.
static uint64_t cell_of(int level, dt_mirror_vector at, double shift, unsigned corner) {
    const uint64_t mixer = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t cell = ((uint64_t)level * mixer + slice_of(at.x, level, shift) + (corner & 1)) * mixer;
    cell = (cell + slice_of(at.y, level, shift) + (corner >> 1 & 1)) * mixer;
    return (cell + slice_of(at.z, level, shift) + (corner >> 2)) * mixer;
}

static dt_local_place **bucket_of(const dt_local_grid *grid, uint64_t cell) {
    return &grid->buckets[(cell >> 32) & (grid->capacity - 1)];
}

static void link_place(dt_local_grid *grid, dt_local_place *place) {
    place->link = bucket_of(grid, place->cell);
    place->next = *place->link;
    if (place->next) {
        place->next->link = &place->next;
    }
    *place->link = place;
}

static void unlink_place(dt_local_place *place) {
    if (place->link) {
        *place->link = place->next;
        if (place->next) {
            place->next->link = place->link;
        }
    }
    place->link = NULL;
}

static bool make_room(dt_local_grid *grid, size_t extra) {
    dt_local_grid old = *grid;
    size_t capacity = old.capacity ? old.capacity : FIRST_CAPACITY;
    while (capacity < old.count + extra) {
        capacity *= 2;
    }
    if (capacity == old.capacity) {
        return true;
    }
    dt_local_place **buckets = calloc(capacity, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    grid->buckets = buckets;
    grid->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        for (dt_local_place *place = old.buckets[i], *next; place; place = next) {
            next = place->next;
            link_place(grid, place);
        }
    }
    free(old.buckets);
    return true;
}

double dt_local_reach(const dt_local_grid *grid, const dt_local_subject *subject) {
    return subject->travel +
           (subject->marker_range > 0 ? subject->marker_range * DT_MARKER_SLACK : grid->radius);
}

void dt_local_grid_place(dt_local_grid *grid, dt_local_subject *subject) {
    double reach = dt_local_reach(grid, subject);
    int level = 0;
    while (level < LEVELS - 1 && ldexp(1, level + SMALLEST_EXPONENT) <= 2 * reach) {
        level++;
    }
    for (size_t i = 0; grid->radius > 0 && i < subject->place_count; i++) {
        dt_local_place *place = &subject->places[i];
        unlink_place(place);
        if (subject->is_carried || subject->slot->object.kind == DT_MIRROR_ZONE) {
            continue;
        }
        place->cell = cell_of(level, place->position, 0, 0);
        link_place(grid, place);
        grid->levels |= UINT64_C(1) << level;
    }
}

// What has never moved keeps its digits, so that ties fall as they do in the service.
dt_mirror_location dt_local_follow(const dt_mirror *mirror, dt_local_subject *subject, double now) {
    dt_mirror_location location = dt_mirror_location_at(mirror, subject->slot, now);
    for (size_t i = 0; subject->slot->placing && i < subject->place_count; i++) {
        dt_local_place *place = &subject->places[i];
        place->position = dt_mirror_out_of_frame(&location.frame, place->offset);
    }
    return location;
}

void dt_local_plot(dt_local_focus *focus, dt_local_subject *subject, double local_ms) {
    double now = dt_mirror_world_time(focus->mirror, local_ms);
    dt_mirror_location location = dt_local_follow(focus->mirror, subject, now);
    double arm = 0;
    for (size_t i = 0; i < subject->place_count; i++) {
        arm = fmax(arm, dt_mirror_distance(subject->places[i].offset, (dt_mirror_vector){0}));
    }
    bool is_under_way = (double)location.rests_at > now;
    subject->is_carried = location.carrier != NULL;
    subject->rests_at = is_under_way ? (double)location.rests_at : 0;
    subject->travel = is_under_way ? dt_mirror_travel(focus->mirror, subject->slot, arm, now) : 0;
    dt_local_grid_place(&focus->grid, subject);
}

void dt_local_grid_search(const dt_local_grid *grid, dt_mirror_vector eye,
                          void (*visit)(dt_local_focus *, dt_local_subject *),
                          dt_local_focus *focus) {
    for (int level = 0; level < LEVELS; level++) {
        for (unsigned corner = 0; (grid->levels >> level & 1) && corner < 8; corner++) {
            uint64_t cell = cell_of(level, eye, -0.5, corner);
            for (dt_local_place *place = *bucket_of(grid, cell); place; place = place->next) {
                if (place->cell == cell) {
                    visit(focus, place->subject);
                }
            }
        }
    }
}

void dt_local_forget_places(dt_local_grid *grid, dt_local_subject *subject) {
    for (size_t i = 0; i < subject->place_count; i++) {
        unlink_place(&subject->places[i]);
    }
    grid->count -= subject->place_count;
    free(subject->places);
    subject->places = NULL;
    subject->place_count = 0;
}

static const char *id_of(const cJSON *point) {
    const char *id = dt_mirror_read_text(point, "id");
    return id ? id : "";
}

static dt_local_place *add_place(dt_local_subject *subject, const dt_mirror_frame *frame,
                                 const cJSON *json, int32_t index) {
    dt_mirror_vector at = dt_mirror_read_frame(json).position;
    double priority = dt_mirror_read_number(json, "priority", NAN);
    bool is_listed = fabs(priority) <= INT32_MAX;
    dt_local_place *place = &subject->places[subject->place_count++];
    *place = (dt_local_place){.subject = subject,
                              .offset = dt_mirror_into_frame(frame, at),
                              .position = at,
                              .index = index,
                              .is_listed = is_listed,
                              .priority = is_listed ? (int64_t)priority : 0};
    return place;
}

bool dt_local_describe(dt_local_grid *grid, dt_local_subject *subject, const cJSON *entry) {
    const cJSON *points = dt_mirror_member(entry, "points");
    const cJSON *point = NULL;
    bool has_position = dt_mirror_member(entry, "position") != NULL;
    size_t count = has_position;
    size_t name_bytes = 1;
    cJSON_ArrayForEach(point, points) {
        count++;
        name_bytes += strlen(id_of(point)) + 1;
    }
    dt_local_place *places =
        make_room(grid, count) ? calloc(1, count * sizeof *places + name_bytes) : NULL;
    if (!places) {
        return false;
    }
    dt_local_forget_places(grid, subject);
    subject->places = places;
    subject->range = dt_mirror_read_number(entry, "range", 0);
    subject->marker_range = dt_mirror_read_number(entry, "markerRange", 0);
    subject->focus_bias = dt_mirror_read_number(entry, "focusBias", 0);
    subject->needs_sight = !cJSON_IsFalse(dt_mirror_member(entry, "lineOfSight"));
    subject->lacks_detail = cJSON_IsTrue(dt_mirror_member(entry, "detail"));
    subject->is_touch = cJSON_IsTrue(dt_mirror_member(entry, "touch"));
    dt_mirror_frame frame = dt_mirror_read_frame(entry);
    if (has_position) {
        add_place(subject, &frame, entry, -1)->is_listed |= count == 1 && !subject->lacks_detail;
    }
    char *names = (char *)(places + count);
    int32_t index = 0;
    cJSON_ArrayForEach(point, points) {
        size_t size = strlen(id_of(point)) + 1;
        add_place(subject, &frame, point, index++)->point = memcpy(names, id_of(point), size);
        names += size;
    }
    grid->count += count;
    return true;
}
