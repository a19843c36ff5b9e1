// The designs in use, kept once each however many objects share them.
#include "state/collections.h"

#include <stdlib.h>

static uint64_t content_hash(const dt_world *world, dt_bytes authored, dt_bytes resolved) {
    return dt_hash(resolved, dt_world_hash(world, authored));
}

dt_shared_design *dt_design_numbered(const dt_world *world, int64_t number) {
    dt_node *node = dt_table_first(&world->designs_by_number, (uint64_t)number);
    return node ? DT_CONTAINER(node, dt_shared_design, by_number) : NULL;
}

dt_design_record dt_design_as_record(const dt_shared_design *shared) {
    return (dt_design_record){shared->number, shared->authored, shared->design->resolved,
                              shared->design->scale};
}

void dt_design_log(dt_world *world, dt_shared_design *shared) {
    if (shared->logged_in != world->checkpoint_number) {
        dt_design_record record = dt_design_as_record(shared);
        dt_restate(world, DT_RECORD_DESIGN, &record);
        shared->logged_in = world->checkpoint_number;
    }
}

dt_shared_design *dt_design_for(dt_world *world, dt_bytes authored, dt_bytes resolved) {
    uint64_t hash = content_hash(world, authored, resolved);
    for (dt_node *node = dt_table_first(&world->designs_by_content, hash); node;
         node = dt_table_next(node)) {
        dt_shared_design *shared = DT_CONTAINER(node, dt_shared_design, by_content);
        if (dt_bytes_equal(shared->authored, authored) && shared->design->scale == world->scale &&
            dt_bytes_equal(shared->design->resolved, resolved)) {
            return shared;
        }
    }
    dt_design_record record = {world->counters.designs + 1, authored, resolved, world->scale};
    return dt_put(world, DT_RECORD_DESIGN, &record) ? dt_design_numbered(world, record.number)
                                                    : NULL;
}

static void note_reactions(dt_world *world, dt_shared_design *shared) {
    DT_EACH_ITEM (effect, shared->design->fields.effects) {
        int64_t trigger = dt_bag_integer(effect, DT_EFFECT_ON);
        shared->triggers |= 1U << trigger;
        if (dt_is_reaction(trigger) && dt_bag_integer(effect, DT_EFFECT_DO) == DT_DO_ADD_TAG) {
            // As if every byte were escaped, with the quotes and the comma.
            size_t size = 2 * dt_bag_bytes(effect, DT_EFFECT_TAG).size + 3;
            bool counts = dt_bag_integer(effect, DT_EFFECT_AMOUNT) != 0;
            shared->reaction_tag_bytes += counts ? 2 * size + DT_COUNT_JSON_BYTES : size;
        }
    }
    world->reaction_tag_bytes += shared->reaction_tag_bytes;
}

static bool enter(dt_world *world, dt_shared_design *shared) {
    if (!dt_table_insert(&world->designs_by_number, &shared->by_number, (uint64_t)shared->number)) {
        return false;
    }
    if (!dt_table_insert(&world->designs_by_content, &shared->by_content,
                         content_hash(world, shared->authored, shared->design->resolved))) {
        dt_table_remove(&world->designs_by_number, &shared->by_number);
        return false;
    }
    dt_list_append(&world->designs, &shared->link);
    world->content_bytes += shared->authored.size + shared->design->resolved.size;
    return true;
}

static bool apply(dt_world *world, const void *stored) {
    const dt_design_record *record = stored;
    dt_raise(&world->counters.designs, record->number);
    if (dt_design_numbered(world, record->number)) {
        return true;
    }
    dt_shared_design *shared = dt_allocate(world, sizeof *shared + record->authored.size);
    if (!shared) {
        return false;
    }
    char *space = (char *)(shared + 1);
    shared->authored = dt_bytes_place(&space, record->authored);
    shared->number = record->number;
    shared->logged_in = world->checkpoint_number;
    shared->references = 1;
    shared->entry_bytes = world->limits->entry_bytes;
    shared->design = dt_design_create(record->resolved, record->scale);
    if (!shared->design || !enter(world, shared)) {
        dt_design_release(shared);
        return dt_expect(world, false);
    }
    note_reactions(world, shared);
    return true;
}

// During a load, an object that the checkpoint has yet to state may still need it.
void dt_design_drop_if_unused(dt_world *world, dt_shared_design *shared) {
    if (shared->objects || world->loading) {
        return;
    }
    dt_table_remove(&world->designs_by_number, &shared->by_number);
    dt_table_remove(&world->designs_by_content, &shared->by_content);
    dt_list_remove(&world->designs, &shared->link);
    world->reaction_tag_bytes -= shared->reaction_tag_bytes;
    world->content_bytes -= shared->authored.size + shared->design->resolved.size;
    dt_design_release(shared);
}

void dt_design_release(dt_shared_design *shared) {
    if (--shared->references == 0) {
        dt_design_destroy(shared->design);
        free(shared);
    }
}

static void demolish(dt_world *world, size_t *left) {
    dt_table_free(&world->designs_by_content, NULL);
    dt_table_free(&world->designs_by_number, NULL);
    for (; *left && world->designs.first; --*left) {
        dt_design_release(DT_CONTAINER(dt_list_pop(&world->designs), dt_shared_design, link));
    }
}

// An object states its design.
const dt_collection dt_designs_collection = {&dt_design_layout, apply, .demolish = demolish};
