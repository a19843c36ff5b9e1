#include "query/conditions.h"

#include "query/phase.h"
#include "query/tags.h"
#include "scene/vector.h"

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

// A condition, with the object that it is about.
typedef struct clause {
    const judge *judge;
    const dt_object *object;
    dt_condition parts;
} clause;

static truth judge_bag(const judge *j, dt_bytes bag);

// One function for each row of DT_CONDITION_FIELDS, called if the condition has that part.

static truth judge_all(const clause *c) {
    truth all = HOLDS;
    DT_EACH_ITEM (part, c->parts.all) {
        all = both(all, judge_bag(c->judge, part));
    }
    return all;
}

static truth judge_any(const clause *c) {
    truth any = FAILS;
    DT_EACH_ITEM (part, c->parts.any) {
        truth one = judge_bag(c->judge, part);
        if (one == HOLDS) {
            return HOLDS;
        }
        any = both(any, one);
    }
    return any;
}

// A side that is taken on trust has to go the actor's way under `not` too.
static truth judge_negated(const clause *c) {
    judge inner = *c->judge;
    inner.unseen_side = opposite(inner.unseen_side);
    return opposite(judge_bag(&inner, c->parts.negated));
}

static truth judge_tag(const clause *c) {
    const dt_subject *subject = c->judge->subject;
    return truth_of(dt_items_contain(subject->extra_tags, c->parts.tag) ||
                    dt_items_contain(dt_tags_of(c->judge->world, subject->actor), c->parts.tag));
}

static truth judge_side(const clause *c) {
    const dt_pose *pose = c->judge->subject->pose;
    dt_vector facing;
    if (!c->object->spec->has_position || !dt_object_facing(c->object, &facing)) {
        return UNKNOWN;
    }
    if (!pose) {
        return c->judge->unseen_side;
    }
    double ahead = dt_dot(dt_subtract(pose->position, dt_spec_position(c->object->spec)), facing);
    return truth_of((ahead >= 0) == (c->parts.side == DT_SIDE_FRONT));
}

static truth judge_object(const clause *c) {
    return truth_of(c->object);
}

static uint32_t masked(const clause *c) {
    bool has_mask = DT_GIVEN(&c->parts, DT_CONDITION_MASK);
    return (uint32_t)c->object->value & (has_mask ? (uint32_t)c->parts.mask : UINT32_MAX);
}

static truth judge_mask(const clause *c) {
    return truth_of(DT_GIVEN(&c->parts, DT_CONDITION_EQUALS) || masked(c));
}

static truth judge_equals(const clause *c) {
    return truth_of(masked(c) == (uint32_t)c->parts.equals);
}

// If the actor's own run counted, a condition on `idle` could never hold at the commit.
static truth judge_phase(const clause *c) {
    const dt_actor *actor = dt_actor_find(c->judge->world, c->judge->subject->actor);
    int64_t end;
    return truth_of((int)dt_phase_now(c->object, actor ? actor->run : NULL, &end) ==
                    c->parts.phase);
}

#define JUDGE_PART(tag, constant, member, ...) \
    result = DT_GIVEN(&c.parts, constant) ? both(result, judge_##member(&c)) : result;

static truth judge_bag(const judge *j, dt_bytes bag) {
    clause c = {j};
    dt_unpack_over(&dt_condition_shape, bag, &c.parts);
    c.object = c.parts.object.size ? dt_object_find(j->world, c.parts.object) : j->object;
    if (!c.object) {
        return UNKNOWN;
    }
    truth result = HOLDS;
    DT_CONDITION_FIELDS(JUDGE_PART)
    return result;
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
