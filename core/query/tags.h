// An actor's tags. They travel in one message, so they have a ceiling. Whatever could take them
// past it is refused beforehand, and an effect that gives a tag never fails.
#ifndef DT_QUERY_TAGS_H
#define DT_QUERY_TAGS_H

#include "state/world.h"

enum { DT_TAGS_JSON_BYTES_MAX = 14 * 1024 };

dt_bytes dt_tags_of(const dt_world *world, dt_bytes actor);
size_t dt_tags_json_size(dt_bytes tags);

bool dt_tags_fit(const dt_world *world, dt_bytes actor, size_t json_size, dt_problem *problem);
// Whether these tags would leave room for those that the actor's run and delayed effects may add.
bool dt_tags_leave_room(dt_world *world, dt_bytes actor, dt_bytes tags, dt_problem *problem);
// Whether there is room for the tags that a run with these params could give the actor.
bool dt_has_room_for_tags(dt_world *world, const dt_object *object, const dt_definition *params,
                          dt_bytes actor, dt_problem *problem);

#endif
