// How far effects could take an actor's tags.
#include "core/amounts.h"
#include "query/tags.h"
#include "state/areas.h"

#include <stdlib.h>

// In bytes of JSON. A condition cannot be judged ahead, so a tag that may come counts, and one that
// may stay does too.
typedef struct forecast {
    dt_world *world;
    const dt_actor *actor; // NULL if it is not known.
    dt_holdings holdings;
    const dt_heartbeat *heartbeat;
    uint32_t triggers;     // Those of the object in question, if no run is.
    const dt_run *besides; // The actor's run, if it goes on beside what is in question.
    size_t added, freed;
    bool waits;                       // A delayed effect would keep the actor.
    dt_buffer seen_tags, seen_counts; // The tags that are accounted for.
    dt_buffer chain;                  // reaction: those that may be set off,
    uint8_t *reached;                 // and by handle, a bit for the trigger of each.
    dt_registry walked[2]; // The groups that have been reached: by a write, and by `fire`.
} forecast;

typedef struct reaction {
    const dt_object *object;
    dt_trigger trigger;
} reaction;

// `source` is NULL if it has been removed.
typedef void effect_visitor(forecast *f, const dt_effect *effect, const dt_object *source);

_Static_assert(DT_TRIGGERS_COUNT <= 8, "`reached` has a bit for each");

static bool is_first_sight(dt_buffer *seen, dt_bytes tag) {
    bool is_first = !dt_items_contain(dt_buffer_bytes(seen), tag);
    if (is_first) {
        dt_items_add(seen, tag);
    }
    return is_first;
}

static void count_tag(forecast *f, const dt_effect *effect, const dt_object *source) {
    (void)source;
    f->waits |= effect->after_ms && dt_effect_adds_up(effect);
    if (!dt_effect_is(effect, DT_IS_ABOUT_ACTOR) || !effect->tag.size) {
        return;
    }
    bool adds = effect->action == DT_DO_ADD_TAG;
    bool is_sure = !effect->when.size && !effect->after_ms && !dt_effect_adds_up(effect) &&
                   (effect->on == DT_ON_STARTED || effect->on == DT_ON_COMMITTED);
    size_t size = dt_tag_json_size(effect->tag);
    if ((adds || is_sure) && dt_items_contain(f->holdings.tags, effect->tag) != adds &&
        is_first_sight(&f->seen_tags, effect->tag)) {
        *(adds ? &f->added : &f->freed) += size;
    }
    if (adds && effect->amount && !dt_amount_of(f->holdings.counts, effect->tag) &&
        is_first_sight(&f->seen_counts, effect->tag)) {
        f->added += size + DT_COUNT_JSON_BYTES;
    }
}

static void reach(forecast *f, const dt_object *object, dt_trigger trigger) {
    if (object && dt_reacts_to(object, trigger) && !(f->reached[object->handle] >> trigger & 1)) {
        f->reached[object->handle] |= (uint8_t)(1U << trigger);
        dt_buffer_add(&f->chain, &(reaction){object, trigger}, sizeof(reaction));
    }
}

static void follow(forecast *f, const dt_effect *effect, const dt_object *source) {
    bool fires = effect->action == DT_DO_FIRE;
    bool loses_actor = effect->after_ms && !dt_effect_adds_up(effect);
    if (loses_actor || !(fires || dt_effect_is(effect, DT_WRITES_VALUE))) {
        return;
    }
    dt_trigger trigger = fires ? DT_ON_FIRED : DT_ON_CHANGED;
    bool names_none = !effect->target.size && !effect->target_tag.size;
    reach(f, names_none ? source : dt_object_find(f->world, effect->target), trigger);
    // A group that fires itself would otherwise be walked once for each member.
    const dt_member *first = dt_group_first(&f->world->tag_groups, effect->target_tag);
    dt_registry *walked = &f->walked[fires];
    if (first && !dt_registry_find(walked, effect->target_tag) &&
        dt_expect(f->world, dt_registry_add(walked, effect->target_tag, sizeof(dt_named)))) {
        DT_EACH_MEMBER (member, &f->world->tag_groups, effect->target_tag) {
            reach(f, member->owner, trigger);
        }
    }
}

// `triggers` has a bit for each that counts.
static void visit_list(forecast *f, dt_bytes effects, uint32_t triggers, const dt_object *source,
                       effect_visitor *visit) {
    DT_EACH_ITEM (bag, effects) {
        dt_effect effect = {0};
        dt_unpack_over(&dt_effect_shape, bag, &effect);
        if (triggers >> effect.on & 1) {
            visit(f, &effect, source);
        }
    }
}

static void visit_own(forecast *f, const dt_object *object, const dt_definition *params,
                      effect_visitor *visit) {
    const uint32_t of_run = (1U << DT_ON_CHANGED) - 1;
    uint32_t triggers = f->triggers;
    if (params) {
        visit_list(f, params->effects, of_run, object, visit);
        triggers = 1U << DT_ON_CHANGED | (params->operates ? of_run : 0);
    }
    visit_list(f, dt_design_of(object)->fields.effects, triggers, object, visit);
}

static uint32_t triggers_of_leaving(const dt_object *object) {
    bool changes = dt_design_of(object)->kind_row->counts_occupants;
    return 1U << DT_ON_LEFT | (uint32_t)changes << DT_ON_CHANGED;
}

// All that is owed to the actor: by its other run, for leaving the areas that it is in, and after a
// delay. The delays that one press after another has left are mostly alike, and are visited once.
static void visit_owed(forecast *f, effect_visitor *visit) {
    if (f->besides) {
        // It may never commit, so what it would take away frees nothing.
        size_t freed = f->freed;
        visit_own(f, f->besides->object, &f->besides->params, visit);
        f->freed = freed;
    }
    const dt_link *stay = f->heartbeat ? f->heartbeat->stays.first : NULL;
    for (; stay; stay = stay->next) {
        const dt_object *object = DT_CONTAINER(stay, dt_occupant, actor_link)->area->object;
        visit_list(f, dt_design_of(object)->fields.effects, triggers_of_leaving(object), object,
                   visit);
    }
    const dt_timer_key *last = &(dt_timer_key){0};
    for (const dt_link *link = f->actor ? f->actor->timers.first : NULL; link; link = link->next) {
        const dt_timer_key *key = &DT_CONTAINER(link, dt_timer, actor_link)->key;
        if (key->kind == DT_TIMER_EFFECT && !(dt_bytes_equal(key->scope, last->scope) &&
                                              dt_bytes_equal(key->object, last->object))) {
            dt_effect effect = {0};
            dt_unpack_over(&dt_effect_shape, key->scope, &effect);
            visit(f, &effect, dt_object_find(f->world, key->object));
            last = key;
        }
    }
}

// Other objects' reactions may take the tags past the limit, but not past the ceiling.
static bool stays_under_ceiling(forecast *f, const dt_object *object, const dt_definition *params,
                                dt_bytes actor, dt_problem *problem) {
    dt_world *world = f->world;
    const size_t size = dt_holdings_json_size(f->holdings);
    if (size + f->added + world->reaction_tag_bytes > DT_TAGS_JSON_BYTES_MAX &&
        (f->reached = dt_allocate(world, DT_LENGTH(world->slots, dt_object *) + 1))) {
        visit_owed(f, follow);
        if (object) {
            visit_own(f, object, params, follow);
        }
    }
    for (size_t i = 0;
         i < DT_LENGTH(f->chain, reaction) && size + f->added <= DT_TAGS_JSON_BYTES_MAX + f->freed;
         i++) {
        reaction next = DT_ARRAY(f->chain, reaction)[i];
        dt_bytes effects = dt_design_of(next.object)->fields.effects;
        visit_list(f, effects, 1U << next.trigger, next.object, count_tag);
        visit_list(f, effects, 1U << next.trigger, next.object, follow);
    }
    return f->added <= f->freed || size + f->added - f->freed <= DT_TAGS_JSON_BYTES_MAX ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "Effects could take the tags of actor '%.*s' past %d bytes. Remove some tags.",
                   DT_PRINT(actor), DT_TAGS_JSON_BYTES_MAX);
}

static bool conclude(forecast *f, bool verdict) {
    dt_expect(f->world, !f->seen_tags.failed && !f->seen_counts.failed && !f->chain.failed);
    dt_buffer_free(&f->seen_tags);
    dt_buffer_free(&f->seen_counts);
    dt_buffer_free(&f->chain);
    if (f->reached) {
        dt_registry_free_some(&f->walked[0], NULL, &(size_t){SIZE_MAX});
        dt_registry_free_some(&f->walked[1], NULL, &(size_t){SIZE_MAX});
        free(f->reached);
    }
    return verdict;
}

bool dt_tags_leave_room(dt_world *world, dt_bytes actor, dt_holdings holdings,
                        dt_problem *problem) {
    forecast f = {world, dt_actor_find(world, actor), holdings, dt_heartbeat_of(world, actor)};
    const dt_run *run = f.actor ? f.actor->run : NULL;
    const dt_object *object = run ? run->object : NULL;
    if (object) {
        visit_own(&f, object, &run->params, count_tag);
    }
    visit_owed(&f, count_tag);
    return conclude(&f, stays_under_ceiling(&f, object, run ? &run->params : NULL, actor, problem));
}

// Or one player could fill the world's timers, and so stop everybody's presses.
static bool has_room_for_delays(const dt_world *world, const dt_actor *actor, dt_problem *problem) {
    int64_t left = world->limits->actor_delays;
    const dt_link *link =
        actor && (int64_t)actor->timers.count >= left ? actor->timers.first : NULL;
    for (; link && left; link = link->next) {
        left -= DT_CONTAINER(link, dt_timer, actor_link)->key.firing != 0;
    }
    return !actor || left ||
           dt_fail_for_now(problem, DT_ERROR_LIMIT_REACHED,
                           "The actor '%.*s' already has %lld delayed effects waiting "
                           "(--max-actor-delays).",
                           DT_PRINT(actor->named.id), (long long)world->limits->actor_delays);
}

static bool has_room_for(dt_world *world, const dt_object *object, const dt_definition *params,
                         uint32_t triggers, dt_bytes actor, dt_problem *problem) {
    const dt_actor *known = dt_actor_find(world, actor);
    const dt_run *run = known ? known->run : NULL;
    bool goes_on = run && run->object && run->stored.started && dt_is_uncommitted(run);
    forecast f = {world,
                  known,
                  dt_holdings_of(known),
                  dt_heartbeat_of(world, actor),
                  triggers,
                  goes_on ? run : NULL};
    visit_own(&f, object, params, count_tag);
    bool grows = f.added > f.freed;
    bool has_room = has_room_for_delays(world, known, problem) &&
                    (!(grows || f.waits) || dt_has_room_for_actor(world, actor, problem));
    if (!has_room || (!grows && !world->reaction_tag_bytes)) {
        return conclude(&f, has_room);
    }
    visit_owed(&f, count_tag);
    size_t size = dt_holdings_json_size(f.holdings) + f.added - f.freed;
    return conclude(&f, (!grows || dt_tags_fit(world, actor, size, problem)) &&
                            stays_under_ceiling(&f, object, params, actor, problem));
}

DT_APART bool dt_has_room_for_effects(dt_world *world, const dt_object *object,
                                      const dt_definition *params, dt_bytes actor,
                                      dt_problem *problem) {
    return has_room_for(world, object, params, 1U << DT_ON_FIRED, actor, problem);
}

bool dt_has_room_for_stay(dt_world *world, const dt_object *object, dt_bytes actor) {
    uint32_t triggers = 1U << DT_ON_ENTERED | triggers_of_leaving(object);
    return !(object->spec->shared->triggers & triggers) ||
           has_room_for(world, object, NULL, triggers, actor, &(dt_problem){0});
}
