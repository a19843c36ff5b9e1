// Live runs: kept by number, linked to their object and actor, and shown.
#include "state/collections.h"
#include "state/placements.h"

#include <stdlib.h>

dt_run *dt_run_find(const dt_world *world, int64_t number) {
    return (dt_run *)dt_table_first(&world->runs.table, (uint64_t)number);
}

void dt_run_unlink_object(dt_run *run) {
    if (run->object) {
        dt_list_remove(&run->object->activity->runs, &run->object_link);
        dt_activity_tidy(run->object);
        run->object = NULL;
    }
}

// A checkpoint can bring an older run after a newer one, and the queue goes by age.
static bool link_object(dt_world *world, dt_run *run) {
    dt_object *object = dt_object_find(world, run->stored.view.object);
    if (!object) {
        return true;
    }
    dt_activity *activity = dt_activity_of(world, object);
    if (!activity) {
        return false;
    }
    run->object = object;
    dt_link *newer = NULL;
    for (dt_link *link = activity->runs.last; link && dt_run_of(link)->node.hash > run->node.hash;
         link = link->previous) {
        newer = link;
    }
    dt_list_insert(&activity->runs, &run->object_link, newer);
    return true;
}

static bool keep_bytes(dt_world *world, dt_run *run, const dt_run_record *record) {
    dt_run_record copy = *record;
    dt_bytes *parts[] = {&copy.view.actor,  &copy.view.object, &copy.view.command, &copy.view.point,
                         &copy.object_tags, &copy.params,      &copy.actor_tags};
    size_t size = 0;
    for (size_t i = 0; i < DT_COUNT(parts); i++) {
        size += parts[i]->size;
    }
    dt_block *storage = dt_allocate(world, sizeof *storage + size);
    if (!storage) {
        return false;
    }
    char *space = storage->data;
    for (size_t i = 0; i < DT_COUNT(parts); i++) {
        *parts[i] = dt_bytes_place(&space, *parts[i]);
    }
    if (run->storage) {
        dt_defer_free(world, &run->storage->node);
    }
    run->storage = storage;
    run->stored = copy;
    dt_unpack(&dt_command_shape, copy.params, copy.view.scale, &run->params);
    return true;
}

static dt_run *create(dt_world *world, const dt_run_record *record) {
    dt_actor *actor = dt_actor_ensure(world, record->view.actor);
    dt_run *run = actor && !actor->run ? dt_allocate(world, sizeof *run) : NULL;
    if (!run || !dt_expect(world, dt_table_insert(&world->runs.table, &run->node,
                                                  (uint64_t)record->view.id.number))) {
        free(run);
        return NULL;
    }
    dt_list_append(&world->runs.list, &run->link);
    run->actor = actor;
    actor->run = run;
    return run;
}

static void drop(dt_world *world, dt_run *run) {
    dt_heap_remove(&world->run_deadlines, &run->deadline);
    dt_run_unlink_object(run);
    run->actor->run = NULL;
    dt_actor_tidy(world, run->actor);
    if (run->storage) {
        dt_defer_free(world, &run->storage->node);
    }
    dt_discard(world, &world->runs, run);
}

static bool apply(dt_world *world, const void *stored) {
    const dt_run_record *record = stored;
    dt_raise(&world->counters.runs, record->view.id.number);
    dt_raise(&world->counters.deadlines, record->order);
    dt_run *run = dt_run_find(world, record->view.id.number);
    if (record->view.stage == DT_STAGE_ENDED) {
        if (run) {
            drop(world, run);
        }
        return true;
    }
    if (!run && !(run = create(world, record))) {
        return false;
    }
    if (!keep_bytes(world, run, record) ||
        (!run->object && !run->stored.detached && !link_object(world, run))) {
        return false;
    }
    if (!run->stored.due) {
        dt_heap_remove(&world->run_deadlines, &run->deadline);
        return true;
    }
    return dt_expect(world, dt_heap_set(&world->run_deadlines, &run->deadline, run->stored.due,
                                        (uint64_t)run->stored.order));
}

static void restate(const void *item, dt_walk *walk) {
    walk->put(walk, DT_RECORD_RUN, &((const dt_run *)item)->stored);
}

static void free_parts(void *item) {
    free(((dt_run *)item)->storage);
}

const dt_collection dt_runs_collection = {
    &dt_run_layout, apply, NULL, restate, .free_parts = free_parts, .item_bytes = 128};

bool dt_run_covers(const dt_run *run, dt_bytes command, dt_bytes point) {
    switch (run->stored.claim_scope) {
    case DT_SCOPE_POINT:
        return dt_bytes_equal(run->stored.view.point, point);
    case DT_SCOPE_COMMAND:
        return dt_bytes_equal(run->stored.view.command, command);
    default:
        return true;
    }
}

DT_APART void dt_show_params(const dt_definition *params, double scale, dt_run_view *view) {
    dt_bag_field kind = {0};
    view->has_payload = dt_bag_find(params->payload, DT_PAYLOAD_KIND, &kind) && kind.integer;
    bool is_ability = view->has_payload && kind.integer == DT_PLAY_ABILITY;
    view->has_approach = DT_GIVEN(params, DT_FIELD_APPROACH) && !is_ability;
    view->has_restrictions = !is_ability && (DT_GIVEN(params, DT_FIELD_RESTRICTIONS) ||
                                             view->has_approach || view->has_payload);
    view->approach = view->has_approach ? params->approach : (dt_bytes){0};
    view->payload = view->has_payload ? params->payload : (dt_bytes){0};
    view->restrictions = view->has_restrictions ? params->restrictions : (dt_bytes){0};
    view->scale = scale;
}

void dt_run_show(const dt_run *run, dt_run_view *view) {
    *view = run->stored.view;
    dt_show_params(&run->params, view->scale, view);
    if (view->approach.size && run->object && dt_placement_of(run->object)) {
        view->approach = dt_shown_approach((dt_run *)run);
    }
    if (view->stage != DT_STAGE_QUEUED || !run->object) {
        return;
    }
    for (const dt_link *link = &run->object_link; link; link = link->previous) {
        const dt_run *ahead = DT_CONTAINER(link, const dt_run, object_link);
        view->place += ahead->stored.view.stage == DT_STAGE_QUEUED &&
                       dt_run_covers(ahead, view->command, view->point);
    }
}
