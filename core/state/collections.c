#include "state/collections.h"

#define IN_ORDER(number, type, name) &dt_##name##_collection,
#define BY_TYPE(number, type, name) [number] = &dt_##name##_collection,
#define OFFSET(number, type, name) offsetof(dt_world, name),
#define NO_OFFSET(number, type, name) 0,

const dt_collection *const dt_collections[] = {DT_COLLECTIONS(IN_ORDER, IN_ORDER) NULL};
static const dt_collection *const by_type[] = {DT_COLLECTIONS(BY_TYPE, BY_TYPE)};
static const size_t registry_offsets[] = {DT_COLLECTIONS(OFFSET, NO_OFFSET)};

const dt_collection *dt_collection_of(uint32_t type) {
    return type < DT_COUNT(by_type) ? by_type[type] : NULL;
}

dt_registry *dt_registry_at(const dt_world *world, size_t row) {
    return registry_offsets[row] ? (void *)((char *)world + registry_offsets[row]) : NULL;
}

void dt_restate(dt_world *world, dt_record_type type, const void *record) {
    size_t mark = dt_bag_open(&world->log, type);
    dt_layout_write(&world->log, by_type[type]->layout, record);
    dt_bag_close(&world->log, mark);
}

DT_APART bool dt_put(dt_world *world, dt_record_type type, const void *record) {
    dt_restate(world, type, record);
    return dt_expect(world, by_type[type]->apply(world, record));
}

bool dt_world_replay(dt_world *world, dt_bytes *records) {
    world->loading |= !world->is_replica;
    dt_free_deferred(world);
    const dt_bytes whole = *records;
    dt_bag_field field;
    if (!dt_bag_next(records, &field) || field.wire != DT_WIRE_BYTES) {
        return false;
    }
    dt_any_record record;
    if (field.tag == DT_RECORD_EVENT) {
        return dt_layout_read(&dt_event_layout, field.bytes, &record) &&
               dt_apply_event(world, &record.event,
                              dt_is_trade(&record.event.trade) ? field.bytes : (dt_bytes){0});
    }
    const dt_collection *collection = dt_collection_of(field.tag);
    bool ok = collection && dt_layout_read(collection->layout, field.bytes, &record) &&
              collection->apply(world, &record);
    *records = world->mesh_in_work ? whole : *records;
    return ok;
}

// The world changes between a checkpoint's steps, so that walk uses the list's own cursor.
const dt_link *dt_walk_list(dt_walk *walk, const dt_list *list) {
    const dt_link **place = walk->is_checkpoint ? (const dt_link **)&list->cursor : &walk->link;
    const dt_link *link = walk->index++ ? *place : list->first;
    *place = link ? link->next : NULL;
    return link;
}

const void *dt_walk_once(dt_walk *walk) {
    return walk->index++ ? NULL : walk->world;
}

const void *dt_walk_next(dt_walk *walk) {
    if (dt_collections[walk->row]->next) {
        return dt_collections[walk->row]->next(walk);
    }
    const dt_registry *registry = dt_registry_at(walk->world, walk->row);
    const dt_link *link = registry ? dt_walk_list(walk, &registry->list) : NULL;
    return link ? DT_CONTAINER(link, dt_named, link) : NULL;
}

// An item may have several records, and one that failed leaves its object half made.
void dt_put_in_copy(dt_walk *walk, uint32_t type, const void *record) {
    dt_world *copy = walk->context;
    dt_expect(copy, !copy->broken && by_type[type]->apply(copy, record));
}

bool dt_walk_step(dt_walk *walk) {
    const dt_collection *collection = dt_collections[walk->row];
    const void *item = collection ? dt_walk_next(walk) : NULL;
    if (item) {
        collection->restate(item, walk);
    } else if (collection) {
        walk->row++;
        walk->index = 0;
    }
    return collection != NULL;
}
