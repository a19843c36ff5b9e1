// A filter that has an object also has its ancestors. History is filtered long after the world has
// changed, so each event brings along what that takes.
#include "rules/moves.h"

// Listing what is left of a larger family for each member that leaves would take quadratic time.
enum { FORMER_KIN_MAX = 64 };

DT_APART void dt_log_kin(dt_world *world, const dt_object *object) {
    dt_kin_space space = {0};
    dt_kin kin;
    if (dt_expect(world, dt_gather_kin(world, object, &space, &kin)) && kin.ids.size) {
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_KIN_IDS, kin.ids);
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_KIN_TAGS, kin.tags);
    }
    dt_kin_space_free(&space);
}

static void name_object(dt_event *event, const dt_object *object) {
    event->object = dt_object_id(object);
    event->object_tags = dt_design_of(object)->fields.tags;
    event->handle = object->handle;
    event->is_concealed = dt_conceals(object->spec, &object->state);
    event->was_concealed = event->redefined ? event->was_concealed : event->is_concealed;
}

static void add_record(dt_buffer *list, const dt_object *object, dt_event *event) {
    name_object(event, object);
    size_t mark = dt_items_open(list);
    dt_layout_write(list, &dt_event_layout, event);
    dt_bag_close(list, mark);
}

static void list_ancestors(const dt_world *world, const dt_object *object, dt_buffer *list) {
    const dt_object *chain[DT_ANCESTORS_MAX];
    size_t count = 0;
    while (count < DT_COUNT(chain) && (object = dt_parent_of(world, object))) {
        chain[count++] = object;
    }
    dt_buffer bag = {0};
    while (count--) {
        dt_entry entry;
        dt_object_entry(chain[count], &entry);
        dt_buffer_clear(&bag);
        dt_entry_write(&bag, &entry);
        list->failed |= bag.failed;
        add_record(list, chain[count],
                   &(dt_event){.type = DT_EVENT_SPAWNED, .entry = dt_buffer_bytes(&bag)});
    }
    dt_buffer_free(&bag);
}

static void list_former(const dt_world *world, const dt_object *former, const dt_object *gone,
                        dt_buffer *list) {
    dt_kin_space space = {.except = gone, .count_max = FORMER_KIN_MAX};
    for (int i = 0; former && i < DT_ANCESTORS_MAX; i++, former = dt_parent_of(world, former)) {
        dt_event event = {.type = DT_EVENT_REMOVED};
        if (dt_gather_kin(world, former, &space, &event.kin)) {
            add_record(list, former, &event);
        }
    }
    list->failed |= space.ids.failed || space.tags.failed;
    dt_kin_space_free(&space);
}

void dt_emit_about(dt_world *world, const dt_object *object, dt_event *event, dt_lineage lineage) {
    if (world->transaction.is_silent) {
        return;
    }
    dt_kin_space space = {0};
    dt_buffer ancestors = {0};
    dt_buffer former = {0};
    bool ok = event->kin.ids.size || dt_gather_kin(world, object, &space, &event->kin);
    if (lineage.gains) {
        list_ancestors(world, object, &ancestors);
    }
    list_former(world, lineage.former, event->type == DT_EVENT_REMOVED ? object : NULL, &former);
    name_object(event, object);
    event->ancestors = dt_buffer_bytes(&ancestors);
    event->former = dt_buffer_bytes(&former);
    if (dt_expect(world, ok && !ancestors.failed && !former.failed)) {
        dt_emit_event(world, event);
    }
    // An effect pays for all that went with its target.
    if (world->chain.steps) {
        world->chain.steps += (int64_t)dt_items_count(event->kin.ids);
    }
    dt_kin_space_free(&space);
    dt_buffer_free(&ancestors);
    dt_buffer_free(&former);
}
