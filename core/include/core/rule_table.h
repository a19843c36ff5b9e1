// The kinds and the effects. Their numbers are stored, so rows are only added at the end.
#ifndef DT_CORE_RULE_TABLE_H
#define DT_CORE_RULE_TABLE_H

// clang-format off
// Enum, wire name, and the members of its dt_kind_row. A transition is in schema/kinds.c.
#define DT_KINDS(X) \
    X(DT_KIND_INSTANT, "instant", .transition = leave, .is_number = true) \
    X(DT_KIND_TOGGLE, "toggle", .transition = flip, .travel_bits = 1, .open_bit = 1) \
    X(DT_KIND_DOOR, "door", .transition = swing, .travel_bits = 1, .open_bit = 1, .lock_bit = 2, .opens_blockers = true) \
    X(DT_KIND_LEVER, "lever", .transition = pull, .travel_bits = ~0) \
    X(DT_KIND_PICKUP, "pickup", .transition = take, .taken_bit = 1) \
    X(DT_KIND_COUNTER, "counter", .transition = count, .is_number = true, .is_bounded = true) \
    X(DT_KIND_ZONE, "zone", .transition = leave, .counts_occupants = true)

// Enum, wire name, the function do_NAME in rules/actions.c, the field that it needs, and its traits.
#define DT_ACTIONS(X) \
    X(DT_DO_SET, "set", set, DT_EFFECT_VALUE, DT_WRITES_VALUE) \
    X(DT_DO_OPEN, "open", open, 0, DT_WRITES_VALUE) \
    X(DT_DO_CLOSE, "close", open, 0, DT_WRITES_VALUE) \
    X(DT_DO_LOCK, "lock", lock, 0, DT_WRITES_VALUE) \
    X(DT_DO_UNLOCK, "unlock", lock, 0, DT_WRITES_VALUE) \
    X(DT_DO_ENABLE, "enable", switch, 0, 0) \
    X(DT_DO_DISABLE, "disable", switch, 0, 0) \
    X(DT_DO_COOLDOWN, "cooldown", cooldown, DT_EFFECT_MS, 0) \
    X(DT_DO_ADD_TAG, "add_tag", tag, DT_EFFECT_TAG, DT_IS_ABOUT_ACTOR) \
    X(DT_DO_REMOVE_TAG, "remove_tag", tag, DT_EFFECT_TAG, DT_IS_ABOUT_ACTOR) \
    X(DT_DO_RESTOCK, "restock", restock, 0, 0) \
    X(DT_DO_ADD, "add", add, DT_EFFECT_AMOUNT, DT_WRITES_VALUE | DT_ADDS_UP) \
    X(DT_DO_TOGGLE, "toggle", toggle, 0, DT_WRITES_VALUE | DT_ADDS_UP) \
    X(DT_DO_FIRE, "fire", fire, 0, DT_ADDS_UP) \
    X(DT_DO_REMOVE, "remove", remove, 0, 0) \
    X(DT_DO_MOVE, "move", move, 0, 0) \
    X(DT_DO_CARRY, "carry", carry, 0, DT_ADDS_UP) \
    X(DT_DO_DROP, "drop", drop, 0, 0)
// clang-format on

// Kinds from this one on are unknown to the last release, so a world may have a preset of the name.
#define DT_FIRST_NEW_KIND DT_KIND_COUNTER

#endif
