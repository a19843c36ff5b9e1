// An actor's tags and their counts. They travel in one message, so they have a ceiling.
#ifndef DT_QUERY_TAGS_H
#define DT_QUERY_TAGS_H

#include "state/world.h"

enum { DT_TAGS_JSON_BYTES_MAX = 14 * 1024 };

// 0 for a tag that is not held.
int64_t dt_count_of(dt_holdings holdings, dt_bytes tag);
// `payer` is NULL for an actor of whom nothing is known.
bool dt_covers(const dt_actor *payer, dt_bytes cost);
static inline bool dt_can_pay(const dt_world *world, dt_bytes actor, dt_bytes cost) {
    return !cost.size || dt_covers(dt_actor_find(world, actor), cost);
}

size_t dt_tag_json_size(dt_bytes tag);
// Every count is taken to have ten digits, so that none grows by being added to.
size_t dt_holdings_json_size(dt_holdings holdings);
bool dt_tags_fit(const dt_world *world, dt_bytes actor, size_t json_size, dt_problem *problem);

// forecast.c. Whatever could take the tags past the ceiling is refused beforehand, so that an
// effect that gives a tag never fails.

// Whether these would leave room for what the actor's run, areas and delayed effects may add.
bool dt_tags_leave_room(dt_world *world, dt_bytes actor, dt_holdings holdings, dt_problem *problem);
// Whether there is room for what a run with these params could give the actor or leave waiting for
// it. With no params, the same for a firing of the object.
bool dt_has_room_for_effects(dt_world *world, const dt_object *object, const dt_definition *params,
                             dt_bytes actor, dt_problem *problem);
// The same for entering the object's area, and leaving it again.
bool dt_has_room_for_stay(dt_world *world, const dt_object *object, dt_bytes actor);

#endif
