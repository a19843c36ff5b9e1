#include "rules/conditions.h"

#include "rules/tags.h"
#include "rules/transaction.h"
#include "space/vector.h"

// What cannot be judged, such as a missing object, stays unknown under `not`, and so fails.
typedef enum truth { HOLDS, FAILS, UNKNOWN } truth;

typedef struct judge {
    const dt_world *world;
    const dt_object *object;
    const dt_subject *subject;
    truth unseen_side; // What `side` comes to with no pose.
} judge;

static truth truth_of(bool holds) {
    return holds ? HOLDS : FAILS;
}

static truth opposite(truth a) {
    return a == UNKNOWN ? UNKNOWN : truth_of(a == FAILS);
}

static truth both(truth a, truth b) {
    return a > b ? a : b;
}

static truth judge_side(const judge *j, const dt_object *object, dt_side side) {
    dt_vector facing;
    if (!object->spec->has_position || !dt_object_facing(object, &facing)) {
        return UNKNOWN;
    }
    if (!j->subject->pose) {
        return j->unseen_side;
    }
    double ahead =
        dt_dot(dt_subtract(j->subject->pose->position, dt_spec_position(object->spec)), facing);
    return truth_of((ahead >= 0) == (side == DT_SIDE_FRONT));
}

static truth judge_object(const judge *j, const dt_condition *condition) {
    const dt_object *object =
        condition->object.size ? dt_object_find(j->world, condition->object) : j->object;
    if (!object) {
        return UNKNOWN;
    }
    bool has_mask = DT_GIVEN(condition, DT_CONDITION_MASK);
    uint32_t bits = (uint32_t)object->value & (has_mask ? (uint32_t)condition->mask : UINT32_MAX);
    bool holds = DT_GIVEN(condition, DT_CONDITION_EQUALS) ? bits == (uint32_t)condition->equals
                                                          : !has_mask || bits != 0;
    if (DT_GIVEN(condition, DT_CONDITION_PHASE)) {
        int64_t end;
        // If the actor's own run counted, a condition on `idle` could never hold at the commit.
        const dt_actor *actor = dt_actor_find(j->world, j->subject->actor);
        holds &= (int)dt_phase_now(object, actor ? actor->run : NULL, &end) == condition->phase;
    }
    return DT_GIVEN(condition, DT_CONDITION_SIDE)
               ? both(truth_of(holds), judge_side(j, object, (dt_side)condition->side))
               : truth_of(holds);
}

static truth judge_bag(const judge *j, dt_bytes bag) {
    dt_condition condition = {0};
    dt_unpack_over(&dt_condition_shape, bag, &condition);
    truth result = judge_object(j, &condition);
    if (condition.tag.size) {
        const dt_subject *subject = j->subject;
        result =
            both(result,
                 truth_of(dt_items_contain(subject->extra_tags, condition.tag) ||
                          dt_items_contain(dt_tags_of(j->world, subject->actor), condition.tag)));
    }
    if (DT_GIVEN(&condition, DT_CONDITION_NOT)) {
        // A side that is taken on trust has to go the actor's way under `not` too.
        judge inner = *j;
        inner.unseen_side = opposite(j->unseen_side);
        result = both(result, opposite(judge_bag(&inner, condition.negated)));
    }
    DT_EACH_ITEM (part, condition.all) {
        result = both(result, judge_bag(j, part));
    }
    truth any = DT_GIVEN(&condition, DT_CONDITION_ANY) ? FAILS : HOLDS;
    DT_EACH_ITEM (part, condition.any) {
        truth one = any == HOLDS ? HOLDS : judge_bag(j, part);
        any = one == HOLDS ? HOLDS : both(any, one);
    }
    return both(result, any);
}

DT_APART bool dt_holds(const dt_world *world, dt_bytes condition, const dt_object *object,
                       const dt_subject *subject) {
    return !condition.size ||
           judge_bag(&(judge){world, object, subject, UNKNOWN}, condition) == HOLDS;
}

DT_APART bool dt_still_holds(const dt_world *world, dt_bytes condition, const dt_run *run) {
    dt_subject subject = dt_subject_of(world, run);
    judge j = {world, run->object, &subject, run->began_unseen ? UNKNOWN : HOLDS};
    return !condition.size || judge_bag(&j, condition) == HOLDS;
}

dt_subject dt_subject_of(const dt_world *world, const dt_run *run) {
    return (dt_subject){run->stored.view.actor, run->stored.actor_tags,
                        dt_known_pose(world, run->actor)};
}
