#include "rules/rolls.h"

#include "state/collections.h"

dt_dice dt_take_dice(dt_world *world) {
    dt_dice dice = {(uint64_t)world->settings.seed};
    if (DT_GIVEN(&world->settings, DT_SETTINGS_SEED)) {
        dice.state = dt_dice_next(&dice) ^ (uint64_t)world->counters.rolls;
        dice.state = dt_dice_next(&dice);
        dt_put(world, DT_RECORD_COUNTERS, &(dt_counters){.rolls = world->counters.rolls + 1});
    } else {
        dt_commons *commons = world->commons;
        DT_INVARIANT(world, commons->draw && commons->draw(commons, &dice.state));
    }
    return dice;
}

// The design has compiled its commands' tables, but not a variant's, an override's or a run's copy.
static const dt_buffer *compiled(const dt_design *design, dt_bytes table, dt_buffer *space) {
    for (size_t i = 0; i < design->command_count; i++) {
        if (design->commands[i].params.loot.data == table.data) {
            return &design->commands[i].loot;
        }
    }
    dt_loot_compile(space, table);
    return space;
}

DT_FLAT DT_APART dt_bytes dt_roll_loot(dt_world *world, const dt_design *design, dt_bytes table) {
    dt_buffer space = {0};
    const dt_buffer *nodes = compiled(design, table, &space);
    dt_dice dice = dt_take_dice(world);
    dt_buffer_clear(&world->scratch);
    if (!nodes->failed) {
        dt_loot_roll(DT_ARRAY(*nodes, dt_loot_node), &dice, &world->scratch);
    }
    dt_expect(world, !nodes->failed && !world->scratch.failed);
    dt_buffer_free(&space);
    return dt_keep_for_now(world, dt_buffer_bytes(&world->scratch));
}
