// Finds effects on `changed` that lead back to where they started. The search is depth first, with
// a stack of its own, so that it can pause and a long chain cannot overflow the real one.
#include "document/checker.h"

enum { WORK_PER_EDGE = 300 };

// An object, with the effects still to follow, or a tag, with the members still to visit.
typedef struct visit {
    dt_symbol *symbol;
    dt_bytes effects;
    size_t effects_taken;
    const dt_tag_member *member;
    dt_bytes target_tag; // Of the last effect, if that is still to follow.
} visit;

bool dt_passes_change_on(const dt_effect *effect) {
    return effect->on == DT_ON_CHANGED && !effect->after_ms && DT_GIVEN(effect, DT_EFFECT_DO) &&
           dt_effect_is(effect, DT_WRITES_VALUE);
}

static visit *visit_at(const dt_checker *checker, size_t from_top) {
    size_t count = checker->stack.size / sizeof(visit);
    return from_top < count ? (visit *)(void *)checker->stack.data + (count - 1 - from_top) : NULL;
}

// The finding goes on the latest effect on the path that the text in hand has.
static void report_cycle(dt_checker *checker, const dt_symbol *back_to) {
    const visit *at = visit_at(checker, 0);
    for (size_t i = 1; at && at->symbol->space != DT_NAMESPACE_OBJECT; i++) {
        at = at->symbol == back_to ? NULL : visit_at(checker, i);
        checker->work++;
    }
    if (!at || at->symbol->is_in_cycle) {
        return;
    }
    at->symbol->is_in_cycle = true;
    dt_checker_select(checker, at->symbol);
    dt_checker_report(checker, DT_ITEM_OF(DT_MEMBER_OF(NULL, "effects"), at->effects_taken - 1),
                      DT_FINDING_EFFECT_CYCLE,
                      "this effect on changed leads, through \"%.*s\", back to its own object. "
                      "Each effect runs once in a transaction, so the last one wins: remove one, "
                      "or fire it on committed.",
                      DT_QUOTE(back_to->id));
}

static void enter(dt_checker *checker, dt_symbol *symbol) {
    if (symbol && symbol->is_on_path) {
        report_cycle(checker, symbol);
    }
    if (!symbol || symbol->is_visited) {
        return;
    }
    visit next = {.symbol = symbol, .member = symbol->members};
    if (symbol->space == DT_NAMESPACE_OBJECT) {
        next.effects =
            dt_inherited(checker->presets, dt_checker_bag(checker, symbol), DT_FIELD_EFFECTS);
    } else if (symbol->space == DT_NAMESPACE_WORLD_OBJECT) {
        next.effects = dt_object_design(dt_surviving_object(checker, symbol->id))->fields.effects;
    }
    symbol->is_visited = symbol->is_on_path = true;
    dt_buffer_add(&checker->stack, &next, sizeof next);
}

static dt_symbol *object_named(dt_checker *checker, dt_bytes id) {
    dt_symbol *symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_OBJECT, id);
    if (symbol || !dt_surviving_object(checker, id)) {
        return symbol;
    }
    symbol = dt_symbols_find(&checker->symbols, DT_NAMESPACE_WORLD_OBJECT, id);
    return symbol ? symbol : dt_symbols_add(&checker->symbols, DT_NAMESPACE_WORLD_OBJECT, id);
}

static void follow(dt_checker *checker, visit *from, dt_bytes bag) {
    dt_effect effect;
    dt_unpack(&dt_effect_shape, bag, 1, &effect);
    from->effects_taken++;
    if (!dt_passes_change_on(&effect)) {
        return;
    }
    from->target_tag = effect.target_tag;
    if (!effect.target.size && effect.target_tag.size) {
        return;
    }
    dt_symbol *target = effect.target.size ? object_named(checker, effect.target) : from->symbol;
    // An object that answers its own change under a condition, as by locking once it is closed,
    // is doing what was meant.
    if (target != from->symbol || !effect.when.size) {
        enter(checker, target);
    }
}

dt_progress dt_search_for_cycles(dt_checker *checker) {
    checker->work += WORK_PER_EDGE;
    visit *top = visit_at(checker, 0);
    dt_bytes effect;
    if (!top) {
        if (!checker->to_search.count) {
            return DT_DONE;
        }
        enter(checker, DT_CONTAINER(dt_list_pop(&checker->to_search), dt_symbol, link));
    } else if (top->target_tag.size) {
        dt_bytes tag = top->target_tag;
        top->target_tag = (dt_bytes){0};
        enter(checker, dt_symbols_find(&checker->symbols, DT_NAMESPACE_TAG, tag));
    } else if (top->member) {
        dt_symbol *object = top->member->object;
        top->member = top->member->next;
        enter(checker, object);
    } else if (dt_items_next(&top->effects, &effect)) {
        follow(checker, top, effect);
    } else {
        top->symbol->is_on_path = false;
        checker->stack.size -= sizeof *top;
    }
    return DT_MORE;
}
