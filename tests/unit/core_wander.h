// Seeded play in tests/fixtures/workshop.json, a world that has something of every rule.
#ifndef DT_TESTS_CORE_WANDER_H
#define DT_TESTS_CORE_WANDER_H

#include "core_play.h"

sandbox *wander_start(void);
// One call, wait or change of definition.
void wander_step(sandbox *box);
const char *wander_actor(void);
// The member "pose", somewhere in the room.
const char *wander_pose(void);

#endif
