#include "query/tags.h"

#include <stdlib.h>

dt_bytes dt_tags_of(const dt_world *world, dt_bytes actor) {
    const dt_actor *known = dt_actor_find(world, actor);
    return dt_block_bytes(known ? known->tags : NULL);
}

static size_t json_size_of(dt_bytes tag) {
    size_t size = tag.size + 3;
    for (size_t i = 0; i < tag.size; i++) {
        size += tag.data[i] == '"' || tag.data[i] == '\\';
    }
    return size;
}

size_t dt_tags_json_size(dt_bytes tags) {
    size_t size = 0;
    DT_EACH_ITEM (tag, tags) {
        size += json_size_of(tag);
    }
    return size;
}

bool dt_tags_fit(const dt_world *world, dt_bytes actor, size_t json_size, dt_problem *problem) {
    return (int64_t)json_size <= world->limits->entry_bytes ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "The tags of actor '%.*s' would take more than %lld bytes (--max-entry-bytes).",
                   DT_PRINT(actor), (long long)world->limits->entry_bytes);
}

// How an actor's tags may change, in bytes of JSON. A condition cannot be judged ahead, so a tag
// that may come counts, and one that may stay does too.
typedef struct forecast {
    dt_world *world;
    dt_bytes tags;
    size_t added, freed;
    dt_buffer seen;   // The tags that are counted.
    dt_buffer chain;  // dt_object *: those whose effects on `changed` may fire,
    bool *is_reached; // and the same by handle.
} forecast;

static void count_tag(forecast *f, dt_bytes bag) {
    int64_t action = dt_bag_integer(bag, DT_EFFECT_DO);
    if (action != DT_DO_ADD_TAG && action != DT_DO_REMOVE_TAG) {
        return;
    }
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, bag, &effect);
    bool adds = action == DT_DO_ADD_TAG;
    bool is_sure = !effect.when.size && !effect.after_ms &&
                   (effect.on == DT_ON_STARTED || effect.on == DT_ON_COMMITTED);
    if (effect.tag.size && (adds || is_sure) && dt_items_contain(f->tags, effect.tag) != adds &&
        !dt_items_contain(dt_buffer_bytes(&f->seen), effect.tag)) {
        dt_items_add(&f->seen, effect.tag);
        *(adds ? &f->added : &f->freed) += json_size_of(effect.tag);
    }
}

typedef void effect_visitor(forecast *f, dt_bytes effect);

static void visit_reactions(forecast *f, const dt_object *object, effect_visitor *visit) {
    DT_EACH_ITEM (effect, dt_design_of(object)->fields.effects) {
        if (dt_bag_integer(effect, DT_EFFECT_ON) == DT_ON_CHANGED) {
            visit(f, effect);
        }
    }
}

static void visit_run(forecast *f, const dt_object *object, const dt_definition *params,
                      effect_visitor *visit) {
    DT_EACH_ITEM (effect, params->effects) {
        visit(f, effect);
    }
    DT_EACH_ITEM (effect, dt_design_of(object)->fields.effects) {
        if (params->operates || dt_bag_integer(effect, DT_EFFECT_ON) == DT_ON_CHANGED) {
            visit(f, effect);
        }
    }
}

static void count_delayed(forecast *f, const dt_actor *actor) {
    for (const dt_link *link = actor ? actor->timers.first : NULL; link; link = link->next) {
        const dt_timer_key *key = &DT_CONTAINER(link, dt_timer, actor_link)->key;
        if (key->kind == DT_TIMER_EFFECT) {
            count_tag(f, key->scope);
        }
    }
}

static void reach(forecast *f, dt_object *object) {
    if (object && object->spec->shared->reacts && !f->is_reached[object->handle]) {
        f->is_reached[object->handle] = true;
        dt_buffer_add(&f->chain, &object, sizeof(dt_object *));
    }
}

// A delayed effect has no actor, so the chain ends there.
static void follow(forecast *f, dt_bytes bag) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, bag, &effect);
    if (effect.after_ms || !dt_effect_is(&effect, DT_WRITES_VALUE)) {
        return;
    }
    reach(f, dt_object_find(f->world, effect.target));
    DT_EACH_MEMBER (member, &f->world->tag_groups, effect.target_tag) {
        reach(f, member->owner);
    }
}

// Other objects' effects on `changed` may take the tags past the limit, but not past the ceiling.
static bool stays_under_ceiling(forecast *f, const dt_object *object, const dt_definition *params,
                                dt_bytes actor, dt_problem *problem) {
    dt_world *world = f->world;
    const size_t size = dt_tags_json_size(f->tags);
    if (object && size + f->added + world->reaction_tag_bytes > DT_TAGS_JSON_BYTES_MAX &&
        (f->is_reached = dt_allocate(world, DT_LENGTH(world->slots, dt_object *)))) {
        visit_run(f, object, params, follow);
    }
    for (size_t i = 0;
         i < DT_LENGTH(f->chain, dt_object *) && size + f->added <= DT_TAGS_JSON_BYTES_MAX; i++) {
        const dt_object *next = DT_ARRAY(f->chain, dt_object *)[i];
        visit_reactions(f, next, count_tag);
        visit_reactions(f, next, follow);
    }
    return f->added <= f->freed || size + f->added - f->freed <= DT_TAGS_JSON_BYTES_MAX ||
           dt_fail(problem, DT_ERROR_TOO_LARGE, NULL,
                   "Effects could take the tags of actor '%.*s' past %d bytes. Remove some tags.",
                   DT_PRINT(actor), DT_TAGS_JSON_BYTES_MAX);
}

static bool conclude(forecast *f, bool verdict) {
    dt_expect(f->world, !f->seen.failed && !f->chain.failed);
    dt_buffer_free(&f->seen);
    dt_buffer_free(&f->chain);
    free(f->is_reached);
    return verdict;
}

bool dt_tags_leave_room(dt_world *world, dt_bytes actor, dt_bytes tags, dt_problem *problem) {
    forecast f = {.world = world, .tags = tags};
    const dt_actor *known = dt_actor_find(world, actor);
    const dt_run *run = known ? known->run : NULL;
    const dt_object *object = run ? run->object : NULL;
    if (object) {
        visit_run(&f, object, &run->params, count_tag);
    }
    count_delayed(&f, known);
    return conclude(&f, stays_under_ceiling(&f, object, run ? &run->params : NULL, actor, problem));
}

DT_APART bool dt_has_room_for_tags(dt_world *world, const dt_object *object,
                                   const dt_definition *params, dt_bytes actor,
                                   dt_problem *problem) {
    forecast f = {.world = world, .tags = dt_tags_of(world, actor)};
    visit_run(&f, object, params, count_tag);
    bool grows = f.added > f.freed;
    if (!grows && !world->reaction_tag_bytes) {
        return conclude(&f, true);
    }
    count_delayed(&f, dt_actor_find(world, actor));
    size_t size = dt_tags_json_size(f.tags) + f.added - f.freed;
    return conclude(&f, (!grows || (dt_tags_fit(world, actor, size, problem) &&
                                    dt_has_room_for_actor(world, actor, problem))) &&
                            stays_under_ceiling(&f, object, params, actor, problem));
}
