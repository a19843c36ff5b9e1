// Chains of firings. An object's effects on `fired` run at once, before the next effect of whoever
// fired it, but from a stack of the chain's own, so that a long chain needs no deep one.
#include "rules/effects.h"

#include "rules/define.h"
#include "rules/transaction.h"

enum { HOPS_PER_STEP = 16, KEPT_BYTES_MAX = 16 * 1024 };

// It is numbered after its cause, which is the firing that led to it, or 0.
typedef struct firing {
    uint32_t handle;
    uint32_t cause;
} firing;

typedef struct pending {
    dt_object *object;
    dt_bytes effects; // Those that are left.
    uint32_t cause;
    uint32_t number; // 0 until it has begun.
} pending;

void dt_push_firing(dt_world *world, dt_object *object) {
    dt_chain *chain = &world->chain;
    if (dt_reacts_to(object, DT_ON_FIRED)) {
        pending next = {object, dt_design_of(object)->fields.effects, chain->cause};
        dt_buffer_add(&chain->pending, &next, sizeof next);
        dt_expect(world, !chain->pending.failed);
    }
}

static const firing *firing_numbered(const dt_chain *chain, uint32_t number) {
    return &DT_ARRAY(chain->firings, firing)[number - 1];
}

// The marks move only as far as the two lines of causes differ, which is mostly one hop.
static void mark_causes(dt_chain *chain, uint32_t last) {
    uint32_t common = chain->marked;
    int64_t hops = 0;
    for (uint32_t other = last; common != other; hops++) {
        if (common > other) {
            chain->is_deaf.data[firing_numbered(chain, common)->handle] = false;
            common = firing_numbered(chain, common)->cause;
        } else {
            other = firing_numbered(chain, other)->cause;
        }
    }
    for (uint32_t at = last; at != common; at = firing_numbered(chain, at)->cause) {
        chain->is_deaf.data[firing_numbered(chain, at)->handle] = true;
    }
    chain->marked = last;
    chain->steps += hops / HOPS_PER_STEP;
}

// False if the object is deaf.
static bool begin(dt_world *world, pending *next) {
    dt_chain *chain = &world->chain;
    uint32_t handle = next->object->handle;
    while (chain->is_deaf.size <= handle && !chain->is_deaf.failed) {
        dt_buffer_add_char(&chain->is_deaf, false);
    }
    if (next->object->absence || !dt_expect(world, !chain->is_deaf.failed)) {
        return false;
    }
    mark_causes(chain, next->cause);
    if (chain->is_deaf.data[handle]) {
        return false;
    }
    dt_buffer_add(&chain->firings, &(firing){handle, next->cause}, sizeof(firing));
    next->number = (uint32_t)DT_LENGTH(chain->firings, firing);
    return dt_expect(world, !chain->firings.failed);
}

void dt_run_firings(dt_world *world, const dt_subject *subject) {
    dt_chain *chain = &world->chain;
    const uint32_t cause = chain->cause;
    while (chain->pending.size && !world->broken) {
        pending *top = &DT_ARRAY(chain->pending, pending)[DT_LENGTH(chain->pending, pending) - 1];
        dt_bytes effect;
        if ((top->number || begin(world, top)) && dt_items_next(&top->effects, &effect)) {
            chain->cause = top->number;
            dt_react(world, effect, DT_ON_FIRED, top->object, subject);
        } else {
            chain->pending.size -= sizeof *top;
        }
    }
    chain->cause = cause;
}

bool dt_awaits_removal(const dt_world *world, const dt_object *object, size_t *searched) {
    const dt_buffer *removals = &world->chain.removals;
    for (; *searched < DT_LENGTH(*removals, dt_object *); ++*searched) {
        if (DT_ARRAY(*removals, dt_object *)[*searched] == object) {
            return true;
        }
    }
    return false;
}

// A removal cancels runs, whose effects may ask for more.
DT_APART void dt_end_chain(dt_world *world) {
    dt_chain *chain = &world->chain;
    for (size_t i = 0; i < DT_LENGTH(chain->removals, dt_object *) && !world->broken; i++) {
        dt_object *object = DT_ARRAY(chain->removals, dt_object *)[i];
        if (dt_object_at(world, object->handle) == object) {
            dt_remove_object(world, object, true);
        }
    }
    mark_causes(chain, 0);
    chain->steps = 0;
    chain->absentee = (dt_bytes){0};
    dt_buffer *buffers[] = {&chain->targets, &chain->removals, &chain->pending, &chain->firings};
    for (size_t i = 0; i < DT_COUNT(buffers); i++) {
        buffers[i]->size = 0;
        if (buffers[i]->capacity > KEPT_BYTES_MAX) {
            dt_buffer_free(buffers[i]);
        }
    }
}
