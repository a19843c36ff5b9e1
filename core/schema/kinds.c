#include "core/kinds.h"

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
    return (value ^ 1) & 3;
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
    return (int32_t)(((uint32_t)value + 2) & INT32_MAX) | 1;
}

#define KIND(constant, name, ...) {__VA_ARGS__},
const dt_kind_row dt_kind_rows[DT_KINDS_COUNT] = {DT_KINDS(KIND)};

#define ACTION(constant, name, handler, operand, traits) {operand, traits},
const dt_action_row dt_action_rows[DT_ACTIONS_COUNT] = {DT_ACTIONS(ACTION)};

// A field that the kind lacks is zero. A toggle has the usual two positions.
int32_t dt_initial_value(const dt_kind_row *kind, const dt_definition *fields) {
    int64_t position =
        fields->initial < fields->positions ? fields->initial : fields->positions - 1;
    return (int32_t)position | (fields->open ? kind->open_bit : 0) |
           (fields->locked ? kind->lock_bit : 0);
}
