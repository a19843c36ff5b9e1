// Applying a document, a little at a time. Every check comes before the first change.
#include "rules/applier.h"

#include "rules/effects.h"
#include "rules/write.h"

#include <stdlib.h>

enum { ITEMS_PER_STEP = 128, STEPS_PER_ITEM = 16 };

// An object that others hang on. It is put before them, wherever the document lists it.
typedef struct listed_parent {
    dt_named named;
    dt_bytes bag; // None unless the document lists it.
    bool is_put;
} listed_parent;

static bool check_clock(dt_applier *a, dt_bytes item) {
    (void)item;
    dt_bag_field clock;
    if (!a->is_new && dt_bag_find(a->document.settings, DT_SETTINGS_CLOCK, &clock) &&
        clock.integer != a->world->settings.clock) {
        dt_fail(
            a->problem, DT_ERROR_CLOCK_FIXED, "/settings/clock",
            "The world's clock is %s, which is fixed at creation. Delete the world to change it.",
            dt_name(&dt_clock_names, a->world->settings.clock));
    }
    return false;
}

static dt_origin origin_of(dt_bytes bag) {
    return (dt_origin)dt_bag_integer(bag, DT_FIELD_ORIGIN);
}

// A live world keeps no id of a spawned object that was destroyed, so any that it lacks may be one.
static bool may_create(const dt_applier *a, dt_bytes id, dt_bytes bag) {
    return !dt_world_is_destroyed(a->world, id) &&
           (a->is_new || origin_of(bag) != DT_ORIGIN_SINGLE);
}

static void note_parent(dt_applier *a, dt_bytes id) {
    if (id.size && !dt_registry_find(&a->parents, id)) {
        dt_expect(a->world, dt_registry_add(&a->parents, id, sizeof(listed_parent)));
    }
}

static bool find_parent(dt_applier *a, dt_bytes bag) {
    listed_parent *parent = dt_registry_find(&a->parents, dt_bag_bytes(bag, DT_FIELD_ID));
    if (parent) {
        parent->bag = bag;
    }
    return a->parents.list.count != 0;
}

static bool count_object(dt_applier *a, dt_bytes bag) {
    dt_bytes id = dt_bag_bytes(bag, DT_FIELD_ID);
    const dt_object *object = dt_object_find(a->world, id);
    if (object) {
        a->listed[object->handle] = true;
    }
    a->added_count += !object && may_create(a, id, bag);
    note_parent(a, object ? dt_bag_bytes(bag, DT_FIELD_PARENT) : dt_first_parent(bag));
    if (dt_world_next_child(a->world, id, NULL)) {
        note_parent(a, id);
    }
    return true;
}

static bool count_destroyed(dt_applier *a, dt_bytes id) {
    a->added_count += !dt_object_find(a->world, id) && !dt_world_is_destroyed(a->world, id);
    return true;
}

static bool is_omitted(const dt_applier *a, const dt_object *object) {
    return object && object->origin == DT_ORIGIN_DOCUMENT && !a->listed[object->handle];
}

static bool check_counts(dt_applier *a, dt_bytes item) {
    (void)item;
    const dt_world *world = a->world;
    const dt_limits *limits = world->limits;
    size_t count = world->objects.count + world->destroyed.list.count + a->added_count;
    for (size_t i = 0; a->prune && (int64_t)count > limits->objects && i < a->old_slot_count; i++) {
        count -= is_omitted(a, dt_object_at(world, i));
    }
    if (a->added_count && (int64_t)count > limits->objects) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/objects",
                "The world would have %zu objects and destroyed ids, and may have %lld "
                "(--max-objects).",
                count, (long long)limits->objects);
    } else if (a->is_new && (int64_t)dt_items_count(a->document.actors) > limits->actors) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/actors",
                "A world may have %lld actors (--max-actors).", (long long)limits->actors);
    } else if ((int64_t)dt_items_count(a->document.timers) > limits->timers) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/timers",
                "A world may have %lld timers (--max-timers).", (long long)limits->timers);
    } else if (a->is_new && (int64_t)dt_items_count(a->document.consumers) > limits->consumers) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/consumers",
                "A world may have %lld consumers (--max-consumers).", (long long)limits->consumers);
    } else if (a->is_new && (int64_t)dt_items_count(a->document.once_ids) > limits->once_ids) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/onceIds",
                "A world may remember %lld such ids (--max-once-ids).",
                (long long)limits->once_ids);
    } else if (a->is_new && (int64_t)dt_items_count(a->document.revocations) > limits->actors) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/revocations",
                "A world may revoke %lld actors (--max-actors).", (long long)limits->actors);
    }
    return false;
}

static dt_bytes given_or_kept(const dt_applier *a, dt_bytes given, const dt_block *old) {
    return given.size || a->prune ? given : dt_block_bytes(old);
}

static bool put_settings(dt_applier *a, dt_bytes item) {
    (void)item;
    dt_world *world = a->world;
    dt_settings settings = {.clock = world->settings.clock};
    dt_unpack_over(&dt_settings_shape, a->document.settings, &settings);
    DT_GIVE(&settings, DT_SETTINGS_CLOCK);
    dt_buffer_clear(&a->bag);
    dt_pack(&dt_settings_shape, &settings, &a->bag);
    dt_settings_record record = {
        dt_buffer_bytes(&a->bag), given_or_kept(a, a->document.custom, world->custom),
        given_or_kept(a, a->document.public_json, world->public_json), a->file_hash};
    if (dt_expect(world, !a->bag.failed) &&
        !(record.file_hash == world->file_hash &&
          dt_bytes_equal(record.settings, dt_block_bytes(world->settings_bag)) &&
          dt_bytes_equal(record.custom, dt_block_bytes(world->custom)) &&
          dt_bytes_equal(record.public_json, dt_block_bytes(world->public_json)))) {
        double scale = world->scale;
        a->is_news = !dt_bytes_equal(record.settings, dt_block_bytes(world->settings_bag)) ||
                     !dt_bytes_equal(record.public_json, dt_block_bytes(world->public_json));
        a->changes.settings =
            a->is_new ? a->document.settings.size || record.custom.size || record.public_json.size
                      : a->is_news || !dt_bytes_equal(record.custom, dt_block_bytes(world->custom));
        dt_put(world, DT_RECORD_SETTINGS, &record);
        a->layers_changed = scale != world->scale;
    }
    return false;
}

static bool put_level_link(dt_applier *a, dt_bytes item) {
    (void)item;
    dt_world *world = a->world;
    dt_level_link old = dt_world_level(world);
    bool is_other = old.revision != a->link.revision || !dt_bytes_equal(old.id, a->link.id);
    world->level.has_changed |= is_other;
    if (is_other || !dt_bytes_equal(old.own_settings, a->link.own_settings)) {
        dt_put(world, DT_RECORD_LEVEL_LINK, &a->link);
    }
    dt_level_hold(a->level);
    dt_level_release(world->level.content);
    world->level.content = a->level;
    return false;
}

static void keep(dt_applier *a, dt_bytes id) {
    if (a->prune && !a->is_new) {
        dt_expect(a->world, dt_registry_add(&a->kept, id, sizeof(dt_named)));
    }
}

static bool put_preset(dt_applier *a, dt_bytes bag) {
    dt_bytes id = dt_bag_bytes(bag, DT_FIELD_ID);
    keep(a, id);
    if (!dt_bags_alike(&dt_preset_shape, dt_presets_find(&a->world->presets, id), bag)) {
        dt_put(a->world, DT_RECORD_PRESET, &(dt_named_record){.content = bag});
        a->layers_changed = a->changes.presets = true;
    }
    return true;
}

static bool put_walls(dt_applier *a, dt_bytes item) {
    (void)item;
    return dt_wall_applier_step(&a->walls);
}

static void note_change(dt_applier *a, dt_changed_objects *objects, dt_bytes id) {
    if (objects->count++ < DT_CHANGED_IDS_MAX) {
        dt_items_add(&objects->ids, id);
        dt_expect(a->world, !objects->ids.failed);
    }
}

static void redefine(dt_applier *a, dt_bytes bag) {
    dt_define_object(a->world, &a->space, bag, DT_ORIGIN_DOCUMENT, true);
    if (a->space.has_redefined) {
        note_change(a, &a->changes.redefined, dt_bag_bytes(bag, DT_FIELD_ID));
    }
}

static void note_removal(dt_applier *a, uint32_t list, dt_bytes id) {
    if (list == DT_DOCUMENT_OBJECTS) {
        note_change(a, &a->changes.removed, id);
    } else {
        a->changes.presets = true;
    }
    dt_bag_add_bytes(&a->removals, list, id);
    dt_expect(a->world, !a->removals.failed);
}

static bool prune_presets(dt_applier *a, dt_bytes item) {
    (void)item;
    const dt_link *first = a->prune && !a->is_new ? a->world->presets.in_order.first : NULL;
    for (const dt_link *link = first, *next; link; link = next) {
        next = link->next;
        dt_bytes id = dt_bag_bytes(dt_preset_bag(link), DT_FIELD_ID);
        if (!dt_registry_find(&a->kept, id)) {
            note_removal(a, DT_DOCUMENT_PRESETS, id);
            dt_put(a->world, DT_RECORD_PRESET, &(dt_named_record){.id = id, .removed = true});
        }
    }
    return false;
}

// Children first, or each would be detached only to be removed.
static void prune_object(dt_applier *a, dt_object *object) {
    dt_bytes id = dt_object_id(object);
    for (const dt_object *child = dt_world_next_child(a->world, id, NULL), *kept = NULL;
         child && !a->world->broken;) {
        if (is_omitted(a, child)) {
            prune_object(a, dt_object_at(a->world, child->handle));
        } else {
            kept = child;
        }
        // A cancel's effects can carry off any of them.
        kept = kept && dt_bytes_equal(dt_object_parent(kept), id) ? kept : NULL;
        child = dt_world_next_child(a->world, id, kept);
    }
    note_removal(a, DT_DOCUMENT_OBJECTS, id);
    dt_remove_object(a->world, object, false);
}

// An object of an earlier document that this one omits goes, or follows its preset.
static bool visit_omitted(dt_applier *a, dt_bytes item) {
    (void)item;
    if (a->handle >= a->old_slot_count || !(a->prune || a->layers_changed)) {
        return false;
    }
    dt_object *object = dt_object_at(a->world, a->handle++);
    if (is_omitted(a, object) && a->prune) {
        prune_object(a, object);
    } else if (is_omitted(a, object)) {
        dt_buffer_clear(&a->bag);
        dt_object_authored(object, &a->bag);
        if (dt_expect(a->world, !a->bag.failed)) {
            redefine(a, dt_buffer_bytes(&a->bag));
        }
    }
    return true;
}

static bool put_destroyed(dt_applier *a, dt_bytes id) {
    if (!dt_object_find(a->world, id) && !dt_world_is_destroyed(a->world, id)) {
        dt_put(a->world, DT_RECORD_DESTROYED, &(dt_named_record){.id = id});
        dt_remove_blockers_on(a->world, id, true);
    }
    return true;
}

static void note_created(dt_applier *a, const dt_object *object, dt_bytes bag) {
    note_change(a, &a->changes.added, dt_object_id(object));
    dt_saved_state saved = {0};
    dt_unpack_over(&dt_saved_state_shape, dt_bag_bytes(bag, DT_FIELD_STATE), &saved);
    bool has_facts = DT_GIVEN(&saved, DT_SAVED_TAKEN) || DT_GIVEN(&saved, DT_SAVED_SWITCHED_OFF);
    while (a->created.size <= object->handle && !a->created.failed) {
        dt_buffer_add_char(&a->created, NOT_CREATED);
    }
    if (dt_expect(a->world, !a->created.failed)) {
        a->created.data[object->handle] = has_facts ? CREATED_WITH_FACTS : CREATED;
    }
    if (dt_is_spawned_afresh(object, bag)) {
        dt_items_add(&a->spawned, dt_object_id(object));
        dt_expect(a->world, !a->spawned.failed);
    }
}

static bool put_object(dt_applier *a, dt_bytes bag);

// So each `spawned` has its place in the world, and no chain is ever half old and half new.
static void put_ancestors(dt_applier *a, dt_bytes id) {
    for (int i = 0; id.size && i < DT_ANCESTORS_MAX; i++) {
        const listed_parent *parent = dt_registry_find(&a->parents, id);
        if (parent && parent->bag.size) {
            id = parent->named.id;
            put_object(a, parent->bag);
        }
        const dt_object *object = dt_object_find(a->world, id);
        id = object ? dt_object_parent(object) : (dt_bytes){0};
    }
}

static bool put_object(dt_applier *a, dt_bytes bag) {
    dt_bytes id = dt_bag_bytes(bag, DT_FIELD_ID);
    dt_object *old = dt_object_find(a->world, id);
    if (a->parents.list.count) {
        listed_parent *own = dt_registry_find(&a->parents, id);
        if (own && own->is_put) {
            return true;
        }
        if (own) {
            own->is_put = true;
        }
        put_ancestors(a, old ? dt_bag_bytes(bag, DT_FIELD_PARENT) : dt_first_parent(bag));
    }
    dt_origin origin = origin_of(bag);
    bool is_listed = origin == DT_ORIGIN_DOCUMENT || dt_bag_integer(bag, DT_FIELD_LISTED);
    if (old && old->origin == DT_ORIGIN_SINGLE) {
        if (is_listed) {
            dt_mark_listed(a->world, old);
        }
    } else if (old) {
        redefine(a, bag);
    } else if (may_create(a, id, bag)) {
        const dt_object *object = dt_define_object(a->world, &a->space, bag, origin, is_listed);
        if (object) {
            note_created(a, object, bag);
        } else if (is_listed && dt_first_parent(bag).size) {
            put_destroyed(a, id); // It shares its parent's fate.
        }
    }
    return true;
}

// An earlier one's effects may have removed it. What effects do has events, even in a new world.
static bool fire_spawned(dt_applier *a, dt_bytes item) {
    size_t left = a->spawned.size - a->spawned_at;
    dt_bytes rest = {left ? a->spawned.data + a->spawned_at : NULL, left};
    if (!dt_items_next(&rest, &item)) {
        return false;
    }
    a->spawned_at = a->spawned.size - rest.size;
    a->world->transaction.is_silent = false;
    dt_object *object = dt_object_find(a->world, item);
    if (object) {
        dt_fire_spawned(a->world, object);
    }
    return true;
}

// The term goes into it, so that a restored backup gives no edition a second meaning.
static bool put_edition(dt_applier *a, dt_bytes item) {
    (void)item;
    dt_world *world = a->world;
    a->changes.blockers |= world->blockers.list.count != a->old_blocker_count;
    if (!a->is_new && world->log.size != a->old_log_size) {
        uint64_t last = dt_world_edition(world);
        uint64_t next = dt_hash((dt_bytes){(const char *)&last, sizeof last}, world->term);
        dt_put(world, DT_RECORD_COUNTERS, &(dt_counters){.edition = next | 1});
    }
    return false;
}

typedef struct pass {
    uint32_t list; // The DT_DOCUMENT_* list whose items it takes, or 0.
    // Without a list, it is called until it returns false.
    bool (*take)(dt_applier *a, dt_bytes item);
} pass;

static const pass passes[] = {
    {0, check_clock},
    {DT_DOCUMENT_OBJECTS, count_object},
    {DT_DOCUMENT_OBJECTS, find_parent},
    {DT_DOCUMENT_DESTROYED, count_destroyed},
    {0, check_counts},
    {DT_DOCUMENT_ACTORS, dt_check_saved_actor},
    {0, put_settings},
    {0, put_level_link},
    {DT_DOCUMENT_PRESETS, put_preset},
    {0, prune_presets},
    {0, put_walls},
    {0, visit_omitted},
    {DT_DOCUMENT_DESTROYED, put_destroyed},
    {DT_DOCUMENT_OBJECTS, put_object},
    {DT_DOCUMENT_ACTORS, dt_put_saved_actor},
    {DT_DOCUMENT_TIMERS, dt_put_saved_timer},
    {DT_DOCUMENT_CONSUMERS, dt_put_saved_consumer},
    {DT_DOCUMENT_ONCE_IDS, dt_put_saved_once_id},
    {0, dt_put_saved_rolls},
    {DT_DOCUMENT_REVOCATIONS, dt_put_saved_revocation},
    {0, dt_put_saved_closure},
    {0, fire_spawned},
    {0, put_edition},
};

// If it is not known which file came last, what other documents added may be all that differs.
bool dt_apply_prunes(const dt_world *world, dt_apply_mode mode) {
    return mode == DT_APPLY_PRUNE ||
           (mode == DT_APPLY_FILE && (!world->exists || world->file_hash));
}

// The stamp comes first, and is left out, since a later build writes its own.
static uint64_t hash_of_file(dt_bytes document) {
    dt_bag_field stamp;
    dt_bag_next(&document, &stamp);
    return dt_hash(document, 0) | (DT_NO_FILE + 1);
}

dt_applier *dt_applier_create(dt_world *world, dt_bytes document, dt_apply_mode mode) {
    size_t slot_count = DT_LENGTH(world->slots, dt_object *);
    dt_applier *a = calloc(1, sizeof *a + slot_count);
    if (a) {
        a->world = world;
        a->bytes = document;
        a->kept.seed = a->parents.seed = world->commons->hash_seed;
        a->prune = dt_apply_prunes(world, mode);
        a->is_new = !world->exists;
        a->file_hash = a->is_new ? DT_NO_FILE : world->file_hash;
        if (mode == DT_APPLY_FILE) {
            a->file_hash = hash_of_file(document);
            a->is_repeat = a->file_hash == world->file_hash;
            a->pass = a->is_repeat ? DT_COUNT(passes) : 0;
        }
        a->walls =
            (dt_wall_applier){world, document, a->is_new, a->prune, &a->removals, &a->changes};
        a->old_log_size = world->log.size;
        a->old_blocker_count = world->blockers.list.count;
        a->old_slot_count = slot_count;
        a->listed = (unsigned char *)(a + 1);
        dt_unpack(&dt_document_shape, document, 1, &a->document);
    }
    return a;
}

void dt_applier_use_level(dt_applier *a, dt_level *level, dt_bytes own_settings,
                          dt_bytes settings) {
    dt_level_view view = dt_level_describe(level);
    a->level = level;
    a->link = (dt_level_link){view.id, view.revision, own_settings};
    a->document.settings = settings;
}

dt_progress dt_applier_step(dt_applier *a, dt_problem *problem) {
    dt_world *world = a->world;
    problem->error = DT_OK;
    a->problem = problem;
    world->transaction.is_silent = a->is_new;
    for (int64_t i = 0; i < ITEMS_PER_STEP && a->pass < DT_COUNT(passes) && !problem->error; i++) {
        const pass *now = &passes[a->pass];
        dt_bytes item = {0};
        dt_begin(world);
        if (((now->list && !dt_items_next(&a->rest, &item)) || !now->take(a, item)) &&
            ++a->pass < DT_COUNT(passes)) {
            a->rest = dt_bag_bytes(a->bytes, passes[a->pass].list);
        }
        // An item whose effects went far counts as many.
        dt_settle(world);
        i += world->chain.steps / STEPS_PER_ITEM;
        dt_end(world);
        if (dt_world_is_broken(world)) {
            dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
        }
    }
    world->transaction.is_silent = false;
    return a->pass < DT_COUNT(passes) && !problem->error ? DT_MORE : DT_DONE;
}

bool dt_applier_was_repeat(const dt_applier *a) {
    return a->is_repeat;
}

dt_bytes dt_applier_removals(const dt_applier *a) {
    return dt_buffer_bytes(&a->removals);
}

const dt_changes *dt_applier_changes(const dt_applier *a) {
    return &a->changes;
}

void dt_applier_announce(dt_applier *a) {
    if (!a->is_new && (a->is_news || a->changes.blockers || a->changes.meshes)) {
        dt_begin(a->world);
        dt_emit_event(a->world, &(dt_event){.type = DT_EVENT_WORLD});
    }
}

void dt_applier_destroy(dt_applier *a) {
    if (a) {
        dt_registry_free_some(&a->kept, NULL, &(size_t){SIZE_MAX});
        dt_registry_free_some(&a->parents, NULL, &(size_t){SIZE_MAX});
        dt_buffer_free(&a->created);
        dt_buffer_free(&a->spawned);
        dt_buffer_free(&a->removals);
        dt_buffer_free(&a->changes.added.ids);
        dt_buffer_free(&a->changes.redefined.ids);
        dt_buffer_free(&a->changes.removed.ids);
        dt_buffer_free(&a->bag);
        dt_define_space_free(&a->space);
        free(a);
    }
}
