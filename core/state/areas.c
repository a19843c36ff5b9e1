#include "state/areas.h"

#include "state/collections.h"
#include "state/placements.h"

static dt_bytes name_of(const dt_object *object) {
    return (dt_bytes){(const char *)&object->handle, sizeof object->handle};
}

dt_area *dt_area_of(const dt_world *world, const dt_object *object) {
    return world->areas.list.count ? dt_registry_find(&world->areas, name_of(object)) : NULL;
}

dt_transform dt_area_frame(const dt_world *world, const dt_area *area) {
    return dt_object_frame(world, area->object);
}

void dt_place_area(dt_world *world, const dt_object *object) {
    dt_area *area = dt_area_of(world, object);
    if (area) {
        dt_bounds_tree_place(&world->area_tree, &area->leaf,
                             dt_swept_bounds(world, area->object, dt_volume_bounds(&area->volume)));
    }
}

void dt_define_area(dt_world *world, dt_object *object) {
    dt_bytes bag = dt_design_of(object)->fields.area;
    if (!bag.size) {
        dt_forget_area(world, object);
        return;
    }
    dt_area *area = dt_area_of(world, object);
    area = area ? area : dt_registry_add(&world->areas, name_of(object), sizeof *area);
    if (dt_expect(world, area) && area) {
        dt_area_fields fields = {0};
        dt_unpack_over(&dt_area_shape, bag, &fields);
        area->object = object;
        area->volume = (dt_volume){dt_scale(dt_absolute(fields.size), 0.5), fields.radius};
        dt_place_area(world, object);
    }
}

// Areas that set each other off for ever would hold the clock still, so they take a millisecond.
void dt_review_area(dt_world *world, const dt_object *object, unsigned reason) {
    dt_area *area = world->loading || world->is_replica ? NULL : dt_area_of(world, object);
    if (!area) {
        return;
    }
    int64_t due = dt_present(world);
    if (world->is_reviewing_area) {
        dt_raise(&due, area->next_review_ms);
    }
    area->review_reasons |= reason;
    dt_expect(world, dt_heap_set(&world->area_reviews, &area->review, due, object->handle));
}

typedef struct occupant_name {
    char bytes[sizeof(uint32_t) + DT_ID_BYTES_MAX];
} occupant_name;

static dt_bytes name_occupant(occupant_name *name, const dt_object *object, dt_bytes actor) {
    char *space = name->bytes;
    dt_bytes_place(&space, name_of(object));
    dt_bytes_place(&space, actor);
    return (dt_bytes){name->bytes, (size_t)(space - name->bytes)};
}

dt_occupant *dt_occupant_of(const dt_world *world, const dt_object *object, dt_bytes actor) {
    occupant_name name;
    return dt_registry_find(&world->occupants, name_occupant(&name, object, actor));
}

static void drop(dt_world *world, dt_occupant *occupant) {
    dt_list_remove(&occupant->area->occupants, &occupant->area_link);
    dt_list_remove(&occupant->heartbeat->stays, &occupant->actor_link);
    dt_release_heartbeat(world, occupant->stored.actor);
    dt_discard(world, &world->occupants, occupant);
}

void dt_forget_area(dt_world *world, const dt_object *object) {
    dt_area *area = dt_area_of(world, object);
    if (area) {
        while (area->occupants.first) {
            drop(world, DT_CONTAINER(area->occupants.first, dt_occupant, area_link));
        }
        dt_bounds_tree_remove(&world->area_tree, &area->leaf);
        dt_heap_remove(&world->area_reviews, &area->review);
        dt_discard(world, &world->areas, area);
    }
}

// A checkpoint can bring an earlier entry after a later one. `offset` is that of the list's link.
static void insert_in_order(dt_list *list, dt_occupant *occupant, size_t offset) {
    dt_link *later = NULL;
    for (dt_link *link = list->last; link; link = link->previous) {
        const dt_occupant *other = (const void *)((const char *)link - offset);
        if (other->stored.order < occupant->stored.order) {
            break;
        }
        later = link;
    }
    dt_list_insert(list, (void *)((char *)occupant + offset), later);
}

static dt_occupant *create(dt_world *world, dt_area *area, const dt_occupant_record *record) {
    occupant_name name;
    dt_heartbeat *heartbeat = dt_require_heartbeat(world, record->actor);
    dt_occupant *occupant =
        heartbeat
            ? dt_registry_add(&world->occupants, name_occupant(&name, area->object, record->actor),
                              sizeof *occupant)
            : NULL;
    if (occupant) {
        occupant->area = area;
        occupant->heartbeat = heartbeat;
        occupant->stored = *record;
        occupant->stored.actor.data = occupant->named.id.data + sizeof record->handle;
        insert_in_order(&area->occupants, occupant, offsetof(dt_occupant, area_link));
        insert_in_order(&heartbeat->stays, occupant, offsetof(dt_occupant, actor_link));
    }
    return occupant;
}

static bool apply(dt_world *world, const void *stored) {
    const dt_occupant_record *record = stored;
    dt_raise(&world->counters.deadlines, record->order);
    const dt_object *object = dt_object_at(world, record->handle);
    dt_area *area = object ? dt_area_of(world, object) : NULL;
    dt_occupant *occupant = area ? dt_occupant_of(world, object, record->actor) : NULL;
    if (occupant && !record->order) {
        drop(world, occupant);
    } else if (occupant) {
        occupant->stored.has_committed = record->has_committed;
    } else if (area && record->order) {
        return record->actor.size && dt_expect(world, create(world, area, record));
    }
    return true;
}

static void restate(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_OCCUPANT, &((const dt_occupant *)item)->stored);
}

static void demolish(dt_world *world, size_t *left) {
    dt_heap_free(&world->area_reviews);
    dt_heap_free(&world->heartbeat_expiries);
    dt_registry_free_some(&world->areas, NULL, left);
    dt_registry_free_some(&world->heartbeats, NULL, left);
}

const dt_collection dt_occupants_collection = {&dt_occupant_layout,  apply,           NULL, restate,
                                               .demolish = demolish, .item_bytes = 32};
