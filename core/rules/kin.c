// A filter that has an object also has its ancestors. History is filtered long after the world has
// changed, so each event brings along what that takes.
#include "rules/moves.h"

#include "query/vicinity.h"

// Listing what is left of a larger family for each member that leaves would take quadratic time.
enum { FORMER_KIN_MAX = 64 };

void dt_log_concealment(dt_world *world, const dt_object *object) {
    if (dt_object_is_concealed(object)) {
        dt_bag_add_integer(&world->log, DT_EVENT_TAG_CONCEALED, true);
        dt_bag_add_integer(&world->log, DT_EVENT_TAG_WAS_CONCEALED, true);
    }
}

DT_APART void dt_log_kin(dt_world *world, const dt_object *object) {
    dt_kin_space space = {0};
    dt_kin kin;
    if (dt_expect(world, dt_gather_kin(world, object, &space, &kin)) && kin.ids.size) {
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_KIN_IDS, kin.ids);
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_KIN_TAGS, kin.tags);
    }
    dt_log_concealment(world, object);
    if (kin.secret_ids.size) {
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_SECRET_KIN_IDS, kin.secret_ids);
        dt_bag_add_bytes(&world->log, DT_EVENT_TAG_SECRET_KIN_TAGS, kin.secret_tags);
    }
    dt_kin_space_free(&space);
}

static void name_object(dt_event *event, const dt_object *object) {
    event->object = dt_object_id(object);
    event->object_tags = dt_design_of(object)->fields.tags;
    event->handle = object->handle;
    if (event->is_concealed == event->was_concealed) {
        event->is_concealed = event->was_concealed = dt_object_is_concealed(object);
    }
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
    list->failed |= dt_kin_space_has_failed(&space);
    dt_kin_space_free(&space);
}

// A `state` is emitted before the object has it.
static bool add_entry(dt_event *event, const dt_object *object, dt_buffer *bag) {
    dt_entry entry;
    dt_object_entry(object, &entry);
    entry.state = event->type == DT_EVENT_STATE ? event->state : entry.state;
    dt_entry_write(bag, &entry);
    event->entry = dt_buffer_bytes(bag);
    return !bag->failed;
}

static void emit(dt_world *world, const dt_object *object, dt_event *event, dt_lineage lineage) {
    dt_kin_space space = {0};
    dt_buffer ancestors = {0};
    dt_buffer former = {0};
    dt_buffer entry = {0};
    bool is_revealed = event->was_concealed && !event->is_concealed;
    bool is_gone = event->type == DT_EVENT_REMOVED || event->type == DT_EVENT_STATE;
    bool ok = (event->kin.ids.size || event->kin.secret_ids.size ||
               dt_gather_kin(world, object, &space, &event->kin)) &&
              (!(is_revealed || event->type == DT_EVENT_SPAWNED) || event->entry.size ||
               add_entry(event, object, &entry));
    if (lineage.gains) {
        list_ancestors(world, object, &ancestors);
    }
    list_former(world, lineage.former, is_gone ? object : NULL, &former);
    name_object(event, object);
    event->ancestors = dt_buffer_bytes(&ancestors);
    event->former = dt_buffer_bytes(&former);
    event->span = dt_span_of(world, object);
    if (dt_expect(world, ok && !ancestors.failed && !former.failed)) {
        dt_emit_event(world, event);
    }
    // An effect pays for all that went with its target.
    if (world->chain.steps) {
        world->chain.steps +=
            (int64_t)(dt_items_count(event->kin.ids) + dt_items_count(event->kin.secret_ids));
    }
    dt_kin_space_free(&space);
    dt_buffer_free(&ancestors);
    dt_buffer_free(&former);
    dt_buffer_free(&entry);
}

// To players, what hangs on a secret comes and goes with it. Each needs an event for that, which
// others get as a `spawned` that changes nothing. No child is ever there without its parent.
static void emit_with_family(dt_world *world, const dt_object *object, dt_event *event,
                             dt_lineage lineage) {
    bool conceals = event->is_concealed;
    if (!conceals) {
        emit(world, object, event, lineage);
    }
    DT_EACH_MEMBER (member, &world->children, dt_object_id(object)) {
        const dt_object *child = member->owner;
        if (!dt_conceals(child)) {
            emit_with_family(world, child,
                             &(dt_event){.type = DT_EVENT_SPAWNED,
                                         .is_concealed = conceals,
                                         .was_concealed = !conceals,
                                         .redefined = true,
                                         .previous_tags = dt_design_of(child)->fields.tags},
                             (dt_lineage){0});
        }
    }
    if (conceals) {
        emit(world, object, event, lineage);
    }
}

void dt_emit_about(dt_world *world, const dt_object *object, dt_event *event, dt_lineage lineage) {
    if (world->transaction.is_silent) {
        return;
    }
    if (event->is_concealed == event->was_concealed) {
        emit(world, object, event, lineage);
        return;
    }
    lineage.gains |= event->was_concealed;
    if (event->is_concealed && !lineage.former && !lineage.gains) {
        lineage.former = dt_parent_of(world, object);
    }
    emit_with_family(world, object, event, lineage);
}
