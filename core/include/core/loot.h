// Loot tables, and the dice that roll them.
#ifndef DT_CORE_LOOT_H
#define DT_CORE_LOOT_H

#include "core/fields.h"

// The numbers of one roll, which all follow from its first state. This is SplitMix64.
typedef struct dt_dice {
    uint64_t state;
} dt_dice;

static inline uint64_t dt_dice_next(dt_dice *dice) {
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// A drop, laid out so that a roll parses nothing. The drops of one list stand side by side.
typedef struct dt_loot_node {
    dt_bytes item;
    int64_t least, most;
    double weight_so_far; // Its own, and that of those before it in its list.
    uint32_t first_child, child_count;
} dt_loot_node;

// Fills an empty buffer with nodes that borrow from the table. The first has its list as children.
void dt_loot_compile(dt_buffer *nodes, dt_bytes table);
// Appends what is granted as a list of amounts, one for each item.
void dt_loot_roll(const dt_loot_node *nodes, dt_dice *dice, dt_buffer *items);

#endif
