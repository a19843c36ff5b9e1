// Chance: the dice of a world, and the roll of a command's loot.
#ifndef DT_RULES_ROLLS_H
#define DT_RULES_ROLLS_H

#include "state/world.h"

// For one roll or pick. Under a seed they follow from it and from how many came before. Otherwise
// each comes fresh from the host, so no roll tells anything of the next.
dt_dice dt_take_dice(dt_world *world);
// The amounts that the table comes to, good until the next transaction begins.
dt_bytes dt_roll_loot(dt_world *world, const dt_design *design, dt_bytes table);

#endif
