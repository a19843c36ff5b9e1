// A world's end. Freeing millions of things takes a while, so it can be done in parts.
#include "space/focus.h"
#include "world/state.h"

#include <stdlib.h>

enum { FREED_AT_ONCE = 2048 };

static void free_actor_parts(dt_named *named) {
    dt_actor *actor = DT_CONTAINER(named, dt_actor, named);
    free(actor->tags);
    free(actor->presence ? actor->presence->gaze : NULL);
    free(actor->presence);
}

static void free_run_parts(dt_named *named) {
    free(((dt_run *)named)->storage);
}

static void free_blocker_parts(dt_named *named) {
    free(DT_CONTAINER(named, dt_placed_blocker, named)->bag);
}

// Every struct in a registry starts with its node and its link, as a dt_named does.
static void free_some(dt_registry *registry, void (*free_parts)(dt_named *named), size_t *left) {
    dt_table_free(&registry->table, NULL);
    for (; *left && registry->list.first; --*left) {
        dt_named *named = DT_CONTAINER(dt_list_pop(&registry->list), dt_named, link);
        if (free_parts) {
            free_parts(named);
        }
        free(named);
    }
}

static void free_contents(dt_world *world, size_t *left) {
    dt_registry *plain[] = {&world->destroyed, &world->tag_groups, &world->object_grid.cells,
                            &world->timers,    &world->memos,      &world->blocker_grid.cells,
                            &world->consumers};
    for (size_t i = 0; i < DT_COUNT(plain); i++) {
        free_some(plain[i], NULL, left);
    }
    free_some(&world->actors, free_actor_parts, left);
    free_some(&world->runs, free_run_parts, left);
    free_some(&world->blockers, free_blocker_parts, left);
    for (; *left && dt_grant_count(world); --*left) {
        free(DT_ARRAY(world->grants, dt_grant)[world->first_grant++].event);
    }
    dt_table_free(&world->objects, NULL);
    for (; *left && world->slots.size; --*left, world->slots.size -= sizeof(dt_object *)) {
        dt_object *object = dt_object_at(world, DT_LENGTH(world->slots, dt_object *) - 1);
        if (object) {
            dt_object_free(&object->node);
        }
    }
    dt_table_free(&world->designs_by_content, NULL);
    dt_table_free(&world->designs_by_number, NULL);
    for (; *left && world->designs.first; --*left) {
        dt_design_release(DT_CONTAINER(dt_list_pop(&world->designs), dt_shared_design, link));
    }
}

static void free_shell(dt_world *world) {
    dt_transaction *transaction = &world->transaction;
    dt_buffer *buffers[] = {&world->terms,         &world->slots,
                            &world->free_handles,  &world->grants,
                            &world->log,           &world->scratch,
                            &transaction->touches, &transaction->worklist,
                            &transaction->causes,  &transaction->late_events};
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        dt_buffer_free(buffers[i]);
    }
    dt_heap_free(&world->run_deadlines);
    dt_heap_free(&world->timer_deadlines);
    dt_presets_free(&world->presets);
    dt_survey_destroy(world->survey);
    free(world->settings_bag);
    free(world->custom);
    free(world->public_json);
    free(world);
}

dt_progress dt_world_demolish(dt_world *world) {
    world->commons->receipt_bytes -= world->memo_bytes;
    world->memo_bytes = 0;
    dt_clear_litter(world);
    size_t left = FREED_AT_ONCE;
    free_contents(world, &left);
    if (!left) {
        return DT_MORE;
    }
    free_shell(world);
    return DT_DONE;
}

void dt_world_destroy(dt_world *world) {
    while (world && dt_world_demolish(world) == DT_MORE) {
    }
}
