#include "rules/kinds.h"

static int32_t leave(int32_t value, const dt_definition *fields) {
    (void)fields;
    return value;
}

static int32_t flip(int32_t value, const dt_definition *fields) {
    (void)fields;
    return (value & 1) ^ 1;
}

static int32_t swing(int32_t value, const dt_definition *fields) {
    (void)fields;
    return (value ^ DT_DOOR_OPEN) & (DT_DOOR_OPEN | DT_DOOR_LOCKED);
}

static int32_t pull(int32_t value, const dt_definition *fields) {
    if (value < 0 || value >= fields->positions) {
        return 1;
    }
    if (value == fields->positions - 1) {
        return fields->wrap ? 0 : value;
    }
    return value + 1;
}

// The count is in bits 1 to 30, so it wraps before it reaches the sign.
static int32_t take(int32_t value, const dt_definition *fields) {
    (void)fields;
    return (int32_t)(((uint32_t)value + 2) & INT32_MAX) | DT_PICKUP_TAKEN;
}

const dt_kind_rules dt_kinds[DT_KINDS_COUNT] = {
    [DT_KIND_INSTANT] = {.transition = leave},
    [DT_KIND_TOGGLE] = {.travel_mask = 1, .transition = flip, .has_sides = true},
    [DT_KIND_DOOR] = {DT_DOOR_LOCKED, DT_REASON_LOCKED, DT_DOOR_OPEN, swing, true},
    [DT_KIND_LEVER] = {.travel_mask = ~0, .transition = pull},
    [DT_KIND_PICKUP] = {DT_PICKUP_TAKEN, DT_REASON_ALREADY_TAKEN, 0, take},
};

bool dt_latches(const dt_design *design, int32_t value) {
    return design->kind == DT_KIND_LEVER && !design->fields.wrap &&
           value == design->fields.positions - 1;
}

int32_t dt_initial_value(dt_kind kind, const dt_definition *fields) {
    switch (kind) {
    case DT_KIND_TOGGLE:
        return fields->initial != 0;
    case DT_KIND_DOOR:
        return (fields->open ? DT_DOOR_OPEN : 0) | (fields->locked ? DT_DOOR_LOCKED : 0);
    case DT_KIND_LEVER:
        return (int32_t)(fields->initial < fields->positions ? fields->initial
                                                             : fields->positions - 1);
    default:
        return 0;
    }
}
