// An action that goes through a large group again visits only the members that have been written
// since it last began. So a group whose members all open it is walked twice, not once for each.
#include "rules/targets.h"

#include "rules/rolls.h"

#include <stdlib.h>

enum { SWEPT_GROUP_MIN = 32 };

#define TARGETS(world) DT_ARRAY((world)->chain.targets, dt_object *)
#define TARGET_COUNT(world) DT_LENGTH((world)->chain.targets, dt_object *)

typedef struct sweep {
    dt_named named;     // By the effect's bag, less what only decides when it fires.
    size_t write_count; // When it last began.
} sweep;

void dt_forget_sweeps(dt_world *world) {
    dt_registry_free_some(&world->sweeps.by_action, NULL, &(size_t){SIZE_MAX});
    dt_buffer_free(&world->sweeps.writes);
}

// Time changes what `cooldown` would do, and a list that long would save nothing.
DT_APART void dt_note_write(dt_world *world, const dt_object *object) {
    dt_buffer *writes = &world->sweeps.writes;
    dt_buffer_add(writes, &object->handle, sizeof object->handle);
    if (!dt_expect(world, !writes->failed) || world->sweeps.at != dt_now(world) ||
        DT_LENGTH(*writes, uint32_t) > 8 * world->objects.count) {
        dt_forget_sweeps(world);
    }
}

// Notes that the effect begins a sweep, and returns how many writes there have been since its last.
static size_t begin_sweep(dt_world *world, const dt_effect *effect) {
    dt_sweeps *sweeps = &world->sweeps;
    if (sweeps->at != dt_now(world)) {
        dt_forget_sweeps(world);
        sweeps->at = dt_now(world);
    }
    dt_effect action = *effect;
    action.given.words[0] &= ~(UINT64_C(1) << DT_EFFECT_ON | UINT64_C(1) << DT_EFFECT_WHEN |
                               UINT64_C(1) << DT_EFFECT_AFTER_MS | UINT64_C(1) << DT_EFFECT_TARGET);
    dt_buffer_clear(&world->scratch);
    dt_pack(&dt_effect_shape, &action, &world->scratch);
    dt_bytes key = dt_buffer_bytes(&world->scratch);
    size_t write_count = DT_LENGTH(sweeps->writes, uint32_t);
    sweep *last = dt_registry_find(&sweeps->by_action, key);
    size_t since = last ? write_count - last->write_count : SIZE_MAX;
    last = last ? last : dt_registry_add(&sweeps->by_action, key, sizeof *last);
    if (dt_expect(world, last && !world->scratch.failed) && last) {
        last->write_count = write_count;
    }
    // Then any write may have changed the verdict on every member.
    return since && dt_condition_has(effect->where, 1U << DT_CONDITION_OBJECT) ? SIZE_MAX : since;
}

static void add_target(dt_world *world, dt_object *object) {
    dt_buffer_add(&world->chain.targets, &object, sizeof(dt_object *));
}

static int by_handle(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void add_written_members(dt_world *world, const dt_group *group, size_t since,
                                const dt_object *except) {
    const dt_buffer *writes = &world->sweeps.writes;
    size_t size = since * sizeof(uint32_t);
    dt_buffer_clear(&world->scratch);
    dt_buffer_add(&world->scratch, writes->data + writes->size - size, size);
    if (!dt_expect(world, !world->scratch.failed)) {
        return;
    }
    uint32_t *handles = DT_ARRAY(world->scratch, uint32_t);
    qsort(handles, since, sizeof *handles, by_handle);
    for (size_t i = 0; i < since; i++) {
        dt_object *object = dt_object_at(world, handles[i]);
        if ((!i || handles[i] != handles[i - 1]) && object != except &&
            dt_items_contain(dt_design_of(object)->fields.tags, group->named.id)) {
            add_target(world, object);
        }
    }
}

// Returns how many it has looked at.
static size_t add_group(dt_world *world, const dt_effect *effect, const dt_object *except,
                        bool may_recur) {
    const dt_group *group = dt_registry_find(&world->tag_groups, effect->target_tag);
    size_t count = group ? group->members.count : 0;
    size_t since = may_recur && count >= SWEPT_GROUP_MIN && dt_effect_can_rest(effect)
                       ? begin_sweep(world, effect)
                       : SIZE_MAX;
    if (since < count / 2) {
        if (since) {
            add_written_members(world, group, since, except);
        }
        return since;
    }
    DT_EACH_MEMBER (member, &world->tag_groups, effect->target_tag) {
        if (member->owner != except) {
            add_target(world, member->owner);
        }
    }
    return count;
}

// All are judged before any is acted on, so the order of a group does not matter.
static void keep_where(dt_world *world, dt_bytes condition, const dt_subject *subject) {
    size_t kept = 0;
    world->chain.steps += (int64_t)TARGET_COUNT(world) * dt_steps_to_judge(condition);
    for (size_t i = 0; i < TARGET_COUNT(world); i++) {
        if (dt_holds(world, condition, TARGETS(world)[i], subject)) {
            TARGETS(world)[kept++] = TARGETS(world)[i];
        }
    }
    world->chain.targets.size = kept * sizeof(dt_object *);
}

// The lot that would stand at `place` if they were sorted. They are random, so any makes a pivot.
static uint64_t select_lot(uint64_t *lots, size_t count, size_t place) {
    for (size_t low = 0, high = count - 1; low < high;) {
        size_t split = low;
        for (size_t i = low; i <= high; i++) {
            uint64_t lot = lots[i];
            if (lot < lots[high] || i == high) {
                lots[i] = lots[split];
                lots[split++] = lot;
            }
        }
        if (split - 1 == place) {
            break;
        }
        if (split - 1 < place) {
            low = split;
        } else {
            high = split - 2;
        }
    }
    return lots[place];
}

static uint64_t lot_of(const dt_object *object, dt_dice dice) {
    uint64_t seed = dt_dice_next(&dice);
    dice.state ^= dt_hash(dt_spec_id(object->spec), seed);
    return dt_dice_next(&dice);
}

// Each draws a lot by its id, since a group's order is not the same after a restart or a restore.
static void keep_picked(dt_world *world, size_t wanted) {
    const dt_dice dice = dt_take_dice(world);
    size_t count = TARGET_COUNT(world);
    dt_buffer_clear(&world->scratch);
    uint64_t *lots =
        (uint64_t *)(void *)dt_buffer_reserve(&world->scratch, count * sizeof *lots + 1);
    if (!dt_expect(world, lots) || count <= wanted) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lots[i] = lot_of(TARGETS(world)[i], dice);
    }
    uint64_t highest = select_lot(lots, count, wanted - 1);
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < wanted; i++) {
        if (lot_of(TARGETS(world)[i], dice) <= highest) {
            TARGETS(world)[kept++] = TARGETS(world)[i];
        }
    }
    world->chain.targets.size = kept * sizeof(dt_object *);
}

void dt_choose_targets(dt_world *world, const dt_effect *effect, dt_object *source,
                       const dt_subject *subject, bool may_recur) {
    dt_chain *chain = &world->chain;
    dt_buffer_clear(&chain->targets);
    dt_object *named = effect->target_tag.size ? NULL : source;
    named = effect->target.size ? dt_object_find(world, effect->target) : named;
    if (named) {
        add_target(world, named);
    }
    size_t visited = effect->target_tag.size ? add_group(world, effect, named, may_recur) : 0;
    chain->steps += visited ? (int64_t)visited : 1;
    dt_expect(world, !chain->targets.failed);
    if (effect->where.size) {
        keep_where(world, effect->where, subject);
    }
    if (effect->pick) {
        keep_picked(world, (size_t)effect->pick);
    }
}
