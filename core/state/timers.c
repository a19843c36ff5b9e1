// Cooldowns, travel, respawns and delayed effects: one entry for each key, in a heap by deadline.
#include "state/collections.h"

#include <stdlib.h>

static uint64_t hash_of(const dt_world *world, const dt_timer_key *key) {
    uint64_t seed = dt_world_hash(world, key->object) + key->kind + ((uint64_t)key->firing << 8);
    return dt_hash(key->actor, dt_hash(key->scope, seed));
}

dt_timer *dt_timer_find(const dt_world *world, const dt_timer_key *key) {
    for (dt_node *node = dt_table_first(&world->timers.table, hash_of(world, key)); node;
         node = dt_table_next(node)) {
        dt_timer *timer = DT_CONTAINER(node, dt_timer, node);
        if (timer->key.kind == key->kind && timer->key.firing == key->firing &&
            dt_bytes_equal(timer->key.object, key->object) &&
            dt_bytes_equal(timer->key.scope, key->scope) &&
            dt_bytes_equal(timer->key.actor, key->actor)) {
            return timer;
        }
    }
    return NULL;
}

static bool is_own(const dt_timer_key *key) {
    return (int)key->kind < DT_OWN_TIMER_KINDS && !key->actor.size && !key->scope.size;
}

// A door's places among the watchers of the objects that its autoCloseWhen names, and of itself.
struct dt_watches {
    size_t count;
    dt_member members[];
};

typedef struct watching {
    dt_world *world;
    dt_object *door;
    size_t count;
} watching;

static bool count_watch(void *context, const dt_bag_field *part) {
    ((watching *)context)->count += part->tag == DT_CONDITION_OBJECT;
    return false;
}

// True if it fails.
static bool add_watch(void *context, const dt_bag_field *part) {
    const watching *w = context;
    struct dt_watches *watches = w->door->activity->watches;
    return part->tag == DT_CONDITION_OBJECT &&
           !dt_group_join(&w->world->watchers, part->bytes, &watches->members[watches->count++],
                          w->door);
}

static bool watch(dt_world *world, dt_object *door) {
    dt_bytes condition = dt_design_of(door)->fields.auto_close_when;
    watching w = {world, door, 1};
    dt_condition_search(condition, count_watch, &w);
    door->activity->watches =
        dt_allocate(world, sizeof(struct dt_watches) + w.count * sizeof(dt_member));
    dt_bag_field itself = {.tag = DT_CONDITION_OBJECT, .bytes = dt_spec_id(door->spec)};
    return dt_expect(world, door->activity->watches && !add_watch(&w, &itself) &&
                                !dt_condition_search(condition, add_watch, &w));
}

static bool is_auto_close(const dt_timer *timer) {
    return timer->key.kind == DT_TIMER_AUTO_CLOSE && is_own(&timer->key);
}

static void stop_watching(dt_world *world, const dt_timer *timer) {
    struct dt_watches *watches = is_auto_close(timer) ? timer->object->activity->watches : NULL;
    if (watches) {
        for (size_t i = 0; i < watches->count; i++) {
            dt_group_leave(&world->watchers, &watches->members[i]);
        }
        free(watches);
        timer->object->activity->watches = NULL;
    }
}

void dt_timer_drop(dt_world *world, dt_timer *timer) {
    if (timer->object) {
        stop_watching(world, timer);
        dt_activity *activity = timer->object->activity;
        if (is_own(&timer->key)) {
            activity->own_timers[timer->key.kind] = NULL;
        } else if (dt_is_cooldown(timer->key.kind)) {
            activity->scoped_cooldowns--;
        }
        dt_list_remove(&activity->timers, &timer->object_link);
        dt_activity_tidy(timer->object);
    }
    if (timer->actor) {
        dt_list_remove(&timer->actor->timers, &timer->actor_link);
        dt_actor_tidy(world, timer->actor);
    }
    dt_heap_remove(&world->timer_deadlines, &timer->deadline);
    dt_discard(world, &world->timers, timer);
}

static dt_timer *create(dt_world *world, const dt_timer_key *key, dt_object *object) {
    dt_actor *actor = key->actor.size ? dt_actor_ensure(world, key->actor) : NULL;
    dt_activity *activity = object ? dt_activity_of(world, object) : NULL;
    dt_timer *timer =
        dt_allocate(world, sizeof *timer + key->object.size + key->scope.size + key->actor.size);
    if (!timer || (key->actor.size && !actor) || (object && !activity) ||
        !dt_expect(world,
                   dt_table_insert(&world->timers.table, &timer->node, hash_of(world, key)))) {
        free(timer);
        return NULL;
    }
    char *space = (char *)(timer + 1);
    timer->key = *key;
    timer->key.object = dt_bytes_place(&space, key->object);
    timer->key.scope = dt_bytes_place(&space, key->scope);
    timer->key.actor = dt_bytes_place(&space, key->actor);
    dt_list_append(&world->timers.list, &timer->link);
    if ((timer->actor = actor)) {
        dt_list_append(&actor->timers, &timer->actor_link);
    }
    if ((timer->object = object)) {
        dt_list_append(&activity->timers, &timer->object_link);
        if (is_own(key)) {
            activity->own_timers[key->kind] = timer;
        } else if (dt_is_cooldown(key->kind)) {
            activity->scoped_cooldowns++;
        }
    }
    return timer;
}

// Such an effect belongs to its object, or it would hit another that came to have the same id.
static bool acts_on_its_source(const dt_timer_key *key) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, key->scope, &effect);
    return !dt_effect_is(&effect, DT_IS_ABOUT_ACTOR) && !effect.target_tag.size &&
           (!effect.target.size || dt_bytes_equal(effect.target, key->object));
}

static bool apply(dt_world *world, const void *stored) {
    const dt_timer_record *record = stored;
    const dt_timer_key *key = &record->key;
    dt_raise(&world->counters.deadlines, record->order);
    dt_timer *timer = dt_timer_find(world, key);
    if (!record->order) {
        if (timer) {
            dt_timer_drop(world, timer);
        }
        return true;
    }
    if (!timer) {
        bool is_effect = key->kind == DT_TIMER_EFFECT;
        if (is_effect && !dt_bag_is_sound(&dt_effect_shape, key->scope)) {
            return false;
        }
        bool has_owner = !is_effect || acts_on_its_source(key);
        dt_object *object = has_owner ? dt_object_find(world, key->object) : NULL;
        if (has_owner && !object) {
            return true;
        }
        if (!(timer = create(world, key, object))) {
            return false;
        }
    }
    timer->key.is_actor_away = key->is_actor_away;
    stop_watching(world, timer);
    if (record->due == DT_PARKED && is_auto_close(timer) && !watch(world, timer->object)) {
        return false;
    }
    return dt_expect(world, dt_heap_set(&world->timer_deadlines, &timer->deadline, record->due,
                                        (uint64_t)record->order));
}

static void restate(const void *item, dt_walk *walk) {
    const dt_timer *timer = item;
    walk->put(
        walk, DT_RECORD_TIMER,
        &(dt_timer_record){timer->key, timer->deadline.at_ms, (int64_t)timer->deadline.order});
}

static void export_timer(const void *stored, const dt_export *export, dt_buffer *item) {
    const dt_timer *timer = stored;
    const dt_timer_key *key = &timer->key;
    // A taken pickup starts its grace anew when it is restored, and a move is in its object's
    // state.
    if (key->kind == DT_TIMER_GRACE || key->kind == DT_TIMER_MOVE) {
        return;
    }
    dt_bag_add_integer(item, DT_SAVED_TIMER_KIND, key->kind);
    dt_bag_add_bytes(item, DT_SAVED_TIMER_OBJECT, key->object);
    if (key->scope.size && key->kind != DT_TIMER_EFFECT) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_SCOPE, key->scope);
    }
    if (key->actor.size) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_ACTOR, key->actor);
    }
    if (key->kind == DT_TIMER_EFFECT) {
        dt_bag_add_bytes(item, DT_SAVED_TIMER_EFFECT, key->scope);
    }
    int64_t due = timer->deadline.at_ms;
    int64_t left = due == DT_PARKED ? 0 : due - dt_now(export->world);
    dt_bag_add_integer(item, DT_SAVED_TIMER_IN_MS, left > 0 ? left : 0);
}

static void demolish(dt_world *world, size_t *left) {
    dt_registry_free_some(&world->watchers, NULL, left);
}

const dt_collection dt_timers_collection = {
    &dt_timer_layout,     apply,           NULL, restate, export_timer, DT_DOCUMENT_TIMERS,
    .demolish = demolish, .item_bytes = 48};
