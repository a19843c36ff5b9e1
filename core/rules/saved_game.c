// The passes of an apply that bring back what an export has saved, beside its objects.
#include "core/amounts.h"
#include "rules/applier.h"
#include "rules/counters.h"
#include "rules/effects.h"
#include "rules/holdings.h"
#include "rules/write.h"

// Returns the size of its holdings. It stops if the tags alone are too many, since gathering long
// lists takes quadratic time.
static size_t draft_actor(dt_world *world, dt_bytes bag) {
    dt_bytes tags = dt_bag_bytes(bag, DT_SAVED_ACTOR_TAGS);
    size_t size = dt_holdings_json_size((dt_holdings){tags});
    if (size > DT_TAGS_JSON_BYTES_MAX) {
        return size;
    }
    dt_draft_begin(world, (dt_holdings){0});
    dt_draft_gather(world, tags, (dt_bytes){0});
    dt_bytes counts = dt_bag_bytes(bag, DT_SAVED_ACTOR_COUNTS);
    for (dt_amount amount; dt_amounts_next(&counts, &amount);) {
        dt_draft_set(world, amount.name, amount.count);
    }
    return dt_holdings_json_size(dt_drafted(world));
}

bool dt_check_saved_actor(dt_applier *a, dt_bytes bag) {
    dt_bytes id = dt_bag_bytes(bag, DT_SAVED_ACTOR_ID);
    if (draft_actor(a->world, bag) > DT_TAGS_JSON_BYTES_MAX) {
        dt_fail(a->problem, DT_ERROR_TOO_LARGE, "/actors",
                "The tags of actor '%.*s' take more than %d bytes.", DT_PRINT(id),
                DT_TAGS_JSON_BYTES_MAX);
    }
    return true;
}

bool dt_put_saved_actor(dt_applier *a, dt_bytes bag) {
    if (a->is_new) {
        draft_actor(a->world, bag);
        dt_write_holdings(a->world, dt_bag_bytes(bag, DT_SAVED_ACTOR_ID), dt_drafted(a->world));
    }
    return true;
}

bool dt_put_saved_consumer(dt_applier *a, dt_bytes name) {
    if (a->is_new) {
        dt_put(a->world, DT_RECORD_CONSUMER,
               &(dt_consumer_record){name, a->world->counters.seq, .listed = true});
    }
    return a->is_new;
}

bool dt_put_saved_once_id(dt_applier *a, dt_bytes bag) {
    dt_saved_once saved = {0};
    dt_unpack_over(&dt_saved_once_shape, bag, &saved);
    if (a->is_new) {
        dt_put(a->world, DT_RECORD_ONCE,
               &(dt_once_record){saved.id, saved.actor, dt_uptime(a->world) + saved.in_ms});
    }
    return a->is_new;
}

bool dt_put_saved_revocation(dt_applier *a, dt_bytes bag) {
    if (a->is_new) {
        dt_put(a->world, DT_RECORD_REVOCATION,
               &(dt_revocation_record){dt_bag_bytes(bag, DT_SAVED_REVOCATION_ACTOR),
                                       dt_bag_integer(bag, DT_SAVED_REVOCATION_UNIX_MS)});
    }
    return a->is_new;
}

bool dt_put_saved_closure(dt_applier *a, dt_bytes item) {
    (void)item;
    if (a->is_new && a->document.closed) {
        dt_put(a->world, DT_RECORD_CLOSURE, &(dt_closure_record){true});
    }
    return false;
}

bool dt_put_saved_rolls(dt_applier *a, dt_bytes item) {
    (void)item;
    if (a->is_new && a->document.rolls) {
        dt_put(a->world, DT_RECORD_COUNTERS, &(dt_counters){.rolls = a->document.rolls});
    }
    return false;
}

// A hand-written timer that the object's kind or state could never have armed is passed over.
static bool suits(const dt_world *world, const dt_saved_timer *timer, const dt_object *object,
                  bool has_facts) {
    const dt_kind_row *kind = dt_design_of(object)->kind_row;
    switch (timer->kind) {
    case DT_TIMER_GRACE:
    case DT_TIMER_MOVE:
        return false;
    case DT_TIMER_RESPAWN:
        return kind->taken_bit &&
               (dt_own_timer(object, DT_TIMER_GRACE) ||
                (has_facts ? object->absence & DT_ABSENT_TAKEN : object->absence));
    case DT_TIMER_AUTO_CLOSE:
    case DT_TIMER_AUTO_LOCK:
        return kind->lock_bit;
    case DT_TIMER_RESTORE:
        return dt_period_of(world, object) != NULL;
    default:
        return true;
    }
}

bool dt_put_saved_timer(dt_applier *a, dt_bytes bag) {
    dt_saved_timer timer;
    dt_unpack(&dt_saved_timer_shape, bag, 1, &timer);
    const dt_object *object = dt_object_find(a->world, timer.object);
    bool is_created = object && object->handle < a->created.size && a->created.data[object->handle];
    bool has_facts = is_created && a->created.data[object->handle] == CREATED_WITH_FACTS;
    bool is_effect = timer.kind == DT_TIMER_EFFECT;
    if (is_effect ? timer.effect.size && (is_created || a->is_new)
                  : is_created && suits(a->world, &timer, object, has_facts)) {
        bool is_scoped = timer.kind >= DT_TIMER_POINT_COOLDOWN && timer.kind <= DT_TIMER_EFFECT;
        dt_timer_key key = {.kind = (dt_timer_kind)timer.kind, .object = timer.object};
        if (is_scoped || timer.kind == DT_TIMER_COOLDOWN) {
            key.actor = timer.actor;
        }
        if (is_scoped) {
            key.scope = is_effect ? timer.effect : timer.scope;
        }
        dt_effect effect = {0};
        dt_unpack_over(&dt_effect_shape, timer.effect, &effect);
        key.firing = is_effect && dt_effect_adds_up(&effect) ? a->world->counters.deadlines + 1 : 0;
        key.is_actor_away = key.firing && key.actor.size; // An export is as if everyone had gone.
        dt_restore_timer(a->world, key, dt_now(a->world) + timer.in_ms, has_facts);
    }
    return true;
}
