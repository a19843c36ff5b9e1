#include "query/conditions.h"

#include "query/phase.h"
#include "query/tags.h"
#include "state/placements.h"

// What cannot be judged, such as a missing object, stays unknown under `not`, and so fails.
typedef enum truth { HOLDS, FAILS, UNKNOWN } truth;

typedef struct judge {
    const dt_world *world;
    const dt_object *object;
    const dt_subject *subject;
    truth unseen_side; // What `side` comes to with no pose.
    const dt_bytes *input;
    truth unread_input; // What `input` comes to if that is NULL.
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

// What is taken on trust has to go the actor's way under `not` too.
static truth judge_negated(const clause *c) {
    judge inner = *c->judge;
    inner.unseen_side = opposite(inner.unseen_side);
    inner.unread_input = opposite(inner.unread_input);
    return opposite(judge_bag(&inner, c->parts.negated));
}

static int64_t count_for(const judge *j, dt_bytes tag) {
    int64_t stored = dt_count_of(dt_holdings_of(dt_actor_find(j->world, j->subject->actor)), tag);
    return stored ? stored : dt_items_contain(j->subject->extra_tags, tag);
}

static truth judge_tag(const clause *c) {
    return truth_of(count_for(c->judge, c->parts.tag) > 0);
}

static truth judge_count(const clause *c) {
    dt_quota quota = {.at_most = INT32_MAX};
    dt_unpack_over(&dt_quota_shape, c->parts.count, &quota);
    int64_t count = count_for(c->judge, quota.tag);
    return truth_of(count >= quota.at_least && count <= quota.at_most);
}

static truth judge_actor(const clause *c) {
    return truth_of(dt_bytes_equal(c->judge->subject->actor, c->parts.actor));
}

// It takes as long however much of the code is right.
static bool is_code(dt_bytes code, dt_bytes input) {
    unsigned difference = code.size != input.size;
    for (size_t i = 0; i < code.size && i < input.size; i++) {
        difference |= (unsigned char)(code.data[i] ^ input.data[i]);
    }
    return !difference;
}

static truth judge_input(const clause *c) {
    const judge *j = c->judge;
    return j->input ? truth_of(is_code(c->parts.input, *j->input)) : j->unread_input;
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
    dt_transform shift = dt_object_shift(c->judge->world, c->object);
    dt_vector at = dt_into_frame(&shift, pose->position);
    double ahead = dt_dot(dt_subtract(at, dt_spec_position(c->object->spec)), facing);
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
    return truth_of(DT_GIVEN(&c->parts, DT_CONDITION_EQUALS) ||
                    DT_GIVEN(&c->parts, DT_CONDITION_AT_LEAST) ||
                    DT_GIVEN(&c->parts, DT_CONDITION_AT_MOST) || masked(c));
}

static truth judge_at_least(const clause *c) {
    return truth_of((int32_t)masked(c) >= c->parts.at_least);
}

static truth judge_at_most(const clause *c) {
    return truth_of((int32_t)masked(c) <= c->parts.at_most);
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
           judge_bag(&(judge){world, object, subject, UNKNOWN, NULL, HOLDS}, condition) == HOLDS;
}

DT_APART bool dt_holds_for_input(const dt_world *world, dt_bytes condition, const dt_object *object,
                                 const dt_subject *subject, dt_bytes input) {
    return !condition.size ||
           judge_bag(&(judge){world, object, subject, UNKNOWN, &input}, condition) == HOLDS;
}

// A search for a code, by its text or by its place.
typedef struct code_search {
    dt_bytes text;
    int64_t place;
    int64_t passed;
} code_search;

static bool is_wanted_code(void *context, const dt_bag_field *part) {
    code_search *search = context;
    if (part->tag != DT_CONDITION_INPUT) {
        return false;
    }
    if (++search->passed == search->place) {
        search->text = part->bytes;
    }
    return search->text.size && is_code(part->bytes, search->text);
}

static bool find_code(const dt_design *design, const dt_definition *params, code_search *search) {
    return dt_condition_search(design->fields.requirement, is_wanted_code, search) ||
           dt_condition_search(params->requirement, is_wanted_code, search);
}

int64_t dt_match_code(const dt_design *design, const dt_definition *params, dt_bytes input) {
    code_search search = {.text = input};
    return input.size && find_code(design, params, &search) ? search.passed : 0;
}

DT_APART bool dt_still_holds(const dt_world *world, dt_bytes condition, const dt_run *run) {
    code_search search = {.place = run->stored.matched_code};
    if (search.place) {
        find_code(dt_design_of(run->object), &run->params, &search);
    }
    dt_subject subject = dt_subject_of(world, run);
    judge j = {world, run->object, &subject, run->began_unseen ? UNKNOWN : HOLDS, &search.text};
    return !condition.size || judge_bag(&j, condition) == HOLDS;
}

dt_subject dt_subject_of(const dt_world *world, const dt_run *run) {
    return (dt_subject){run->stored.view.actor, run->stored.actor_tags,
                        dt_known_pose(world, run->actor)};
}
