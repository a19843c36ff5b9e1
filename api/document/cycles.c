// Follows effects from object to object, to find those that lead back to where they started and
// those that lead too far. The search is depth first, with a stack of its own, so that it can pause
// and a long chain cannot overflow the real one.
#include "document/checker.h"

enum { WORK_PER_EDGE = 300, RETURNS_MAX = 16 };

// How an object is set off. The last stands for all that starts a transaction's effects.
typedef enum way { CHANGED, FIRED, AT_FIRST } way;

// An object, with the effects still to follow, or a tag, with the members still to visit.
typedef struct visit {
    dt_symbol *symbol;
    way way;
    dt_bytes own_effects;
    dt_bytes effects;
    size_t effects_taken; // Of its own; 0 once those of its commands have begun.
    dt_bytes commands;
    const dt_tag_member *member;
    dt_symbol *tag; // Of the last effect, if that is still to follow,
    way tag_way;    // and how.
    dt_outlook sum;
} visit;

static visit *visit_at(const dt_checker *checker, size_t from_top) {
    size_t count = checker->stack.size / sizeof(visit);
    return from_top < count ? (visit *)(void *)checker->stack.data + (count - 1 - from_top) : NULL;
}

static void select_effect(dt_checker *checker, const visit *at, dt_path path[2]) {
    dt_checker_select(checker, at->symbol);
    path[0] = (dt_path){.name = at->effects_taken ? "effects" : "commands"};
    path[1] = at->effects_taken ? (dt_path){path, NULL, at->effects_taken - 1} : path[0];
}

// The finding goes on the latest effect on the path that the text in hand has.
static void report_cycle(dt_checker *checker, const dt_symbol *back_to) {
    const visit *at = visit_at(checker, 0);
    for (size_t i = 1; at && at->symbol->space != DT_NAMESPACE_OBJECT; i++) {
        at = at->symbol == back_to ? NULL : visit_at(checker, i);
        checker->work++;
    }
    if (!at || at->symbol->is_reported) {
        return;
    }
    at->symbol->is_reported = true;
    dt_path path[2];
    select_effect(checker, at, path);
    dt_checker_report(
        checker, &path[1], DT_FINDING_EFFECT_CYCLE,
        "this effect on %s leads, through \"%.*s\", back to its own object. %s",
        at->way == FIRED ? "fired" : "changed", DT_QUOTE(back_to->id),
        at->way == FIRED ? "An object is deaf to a chain that its own firing began: remove one, or "
                           "give it an afterMs."
                         : "Each effect runs once in a transaction, so the last one wins: remove "
                           "one, or fire it on committed.");
}

// Only the first is reported, since all that lead to it would follow.
static void add_steps(dt_checker *checker, const dt_outlook *more) {
    visit *top = visit_at(checker, 0);
    if (!top) {
        return;
    }
    dt_outlook *sum = &top->sum;
    sum->steps_each += more->steps_each;
    sum->steps_once += more->steps_once;
    sum->steps_once =
        sum->steps_once < checker->changed_steps ? sum->steps_once : checker->changed_steps;
    if (sum->steps_each + sum->steps_once > (float)checker->limits->effect_steps &&
        top->symbol->space == DT_NAMESPACE_OBJECT && !checker->has_fanout) {
        checker->has_fanout = true;
        dt_path path[2];
        select_effect(checker, top, path);
        dt_checker_report(checker, &path[1], DT_FINDING_EFFECT_FANOUT,
                          "this and all that it sets off could visit more than the %lld targets "
                          "that --max-effect-steps allows, and then effects are dropped. Let one "
                          "object act on the group, in place of each of its members.",
                          (long long)checker->limits->effect_steps);
    }
}

static void enter(dt_checker *checker, dt_symbol *symbol, way how) {
    dt_outlook *known = how == AT_FIRST ? &(dt_outlook){0} : &symbol->outlooks[how];
    if (known->is_on_path) {
        if (known->returns < RETURNS_MAX) {
            known->returns++;
        }
        report_cycle(checker, symbol);
    }
    if (known->is_visited) {
        add_steps(checker, known);
        return;
    }
    visit next = {.symbol = symbol, .way = how, .member = symbol->members};
    if (symbol->space == DT_NAMESPACE_OBJECT) {
        dt_bytes bag = dt_checker_bag(checker, symbol);
        next.effects = dt_inherited(checker->presets, bag, DT_FIELD_EFFECTS);
        if (how == AT_FIRST) {
            next.commands = dt_inherited(checker->presets, bag, DT_FIELD_COMMANDS);
        }
    } else if (symbol->space == DT_NAMESPACE_WORLD_OBJECT) {
        next.effects = dt_object_design(dt_surviving_object(checker, symbol->id))->fields.effects;
    } else if (how == CHANGED) {
        // Even an action that rests goes through the group twice.
        next.sum.steps_each = 2 * (float)symbol->count;
    }
    next.own_effects = next.effects;
    known->is_visited = known->is_on_path = true;
    dt_buffer_add(&checker->stack, &next, sizeof next);
}

// Members that each fire their own group do so in every order.
static void leave(dt_checker *checker, const visit *top) {
    dt_outlook sum = top->sum;
    if (top->way == CHANGED) {
        checker->changed_steps += sum.steps_each;
        sum = (dt_outlook){.steps_once = sum.steps_each + sum.steps_once};
    }
    if (top->way != AT_FIRST) {
        dt_outlook *known = &top->symbol->outlooks[top->way];
        for (int i = 2; top->symbol->space == DT_NAMESPACE_TAG && i <= known->returns; i++) {
            sum.steps_each *= (float)i;
        }
        *known = (dt_outlook){sum.steps_each, sum.steps_once, .is_visited = true};
    }
    checker->stack.size -= sizeof *top;
    add_steps(checker, &sum);
}

static dt_symbol *object_named(dt_checker *checker, dt_bytes id) {
    dt_symbol *symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id);
    if (symbol || !dt_surviving_object(checker, id)) {
        return symbol;
    }
    symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_WORLD_OBJECT, id);
    return symbol ? symbol : dt_symbols_add(&checker->symbols, DT_NAMESPACE_WORLD_OBJECT, id);
}

// A delay ends a chain, and starts another.
static way way_of(const dt_effect *effect) {
    if (effect->after_ms || (effect->on != DT_ON_CHANGED && effect->on != DT_ON_FIRED)) {
        return AT_FIRST;
    }
    return effect->on == DT_ON_FIRED ? FIRED : CHANGED;
}

static bool undoes(const dt_effect *a, const dt_effect *b) {
    bool is_pair = (a->action == DT_DO_SET && b->action == DT_DO_SET && a->value != b->value) ||
                   (a->action == DT_DO_OPEN && b->action == DT_DO_CLOSE) ||
                   (a->action == DT_DO_LOCK && b->action == DT_DO_UNLOCK) ||
                   (a->action == DT_DO_ENABLE && b->action == DT_DO_DISABLE);
    return is_pair && a->on == b->on && dt_bytes_equal(a->when, b->when) &&
           dt_bytes_equal(a->where, b->where) && dt_bytes_equal(a->target_tag, b->target_tag);
}

// Whether doing it again finds the group as it was left, and so costs next to nothing.
static bool rests(dt_checker *checker, const visit *from, const dt_effect *effect) {
    if (from->way == AT_FIRST || dt_effect_adds_up(effect) || !dt_effect_can_rest(effect)) {
        return false;
    }
    DT_EACH_ITEM (bag, from->own_effects) {
        dt_effect other = {0};
        dt_unpack_over(&dt_effect_shape, bag, &other);
        checker->work += WORK_PER_EDGE;
        if (undoes(effect, &other)) {
            return false;
        }
    }
    return true;
}

static void follow(dt_checker *checker, visit *from, dt_bytes bag) {
    dt_effect effect = {0};
    dt_unpack_over(&dt_effect_shape, bag, &effect);
    from->effects_taken += from->own_effects.size != 0;
    if (way_of(&effect) != from->way || !DT_GIVEN(&effect, DT_EFFECT_DO)) {
        return;
    }
    dt_symbol *tag = dt_symbols_find(&checker->symbols, DT_NAMESPACE_TAG, effect.target_tag);
    bool visits_all = tag && !rests(checker, from, &effect);
    add_steps(checker, &(dt_outlook){visits_all ? (float)tag->count : 1});
    way how = effect.action == DT_DO_FIRE ? FIRED : CHANGED;
    if (how == CHANGED && !dt_effect_is(&effect, DT_WRITES_VALUE)) {
        return;
    }
    from->tag = tag;
    from->tag_way = how;
    dt_symbol *target = effect.target_tag.size ? NULL : from->symbol;
    target = effect.target.size ? object_named(checker, effect.target) : target;
    // An object that answers its own change under a condition, as by locking once it is closed,
    // is doing what was meant.
    if (target &&
        (target != from->symbol || how == FIRED || from->way != CHANGED || !effect.when.size)) {
        enter(checker, target, how);
    }
}

// Every object's reactions come first, so that a cycle is reported where the text begins it.
static dt_progress start_next(dt_checker *checker) {
    if (checker->to_search.count) {
        dt_symbol *next = DT_CONTAINER(checker->to_search.first, dt_symbol, link);
        way how = next->outlooks[CHANGED].is_visited ? FIRED : CHANGED;
        if (how == FIRED) {
            dt_list_append(&checker->to_weigh, dt_list_pop(&checker->to_search));
        }
        enter(checker, next, how);
    } else if (checker->to_weigh.count) {
        dt_link *next = dt_list_pop(&checker->to_weigh);
        dt_list_append(&checker->to_price, next);
        enter(checker, DT_CONTAINER(next, dt_symbol, link), AT_FIRST);
    } else {
        return DT_DONE;
    }
    return DT_MORE;
}

dt_progress dt_search_for_cycles(dt_checker *checker) {
    checker->work += WORK_PER_EDGE;
    visit *top = visit_at(checker, 0);
    dt_bytes item;
    if (!top) {
        return start_next(checker);
    }
    if (top->tag) {
        dt_symbol *tag = top->tag;
        top->tag = NULL;
        enter(checker, tag, top->tag_way);
    } else if (top->member) {
        dt_symbol *object = top->member->object;
        top->member = top->member->next;
        enter(checker, object, top->way);
    } else if (dt_items_next(&top->effects, &item)) {
        follow(checker, top, item);
    } else if (dt_items_next(&top->commands, &item)) {
        top->effects = dt_bag_bytes(item, DT_FIELD_EFFECTS);
        top->own_effects.size = top->effects_taken = 0;
    } else {
        leave(checker, top);
    }
    return DT_MORE;
}
