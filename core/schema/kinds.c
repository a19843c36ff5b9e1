#include "core/kinds.h"

static int32_t leave(int32_t value, const dt_definition *fields, const dt_definition *params) {
    (void)fields, (void)params;
    return value;
}

static int32_t flip(int32_t value, const dt_definition *fields, const dt_definition *params) {
    (void)fields, (void)params;
    return (value & 1) ^ 1;
}

static int32_t swing(int32_t value, const dt_definition *fields, const dt_definition *params) {
    (void)fields, (void)params;
    return (value ^ 1) & 3;
}

static int32_t pull(int32_t value, const dt_definition *fields, const dt_definition *params) {
    (void)params;
    if (value < 0 || value >= fields->positions) {
        return 1;
    }
    if (value == fields->positions - 1) {
        return fields->wrap ? 0 : value;
    }
    return value + 1;
}

// The count is in bits 1 to 30, so it wraps before it reaches the sign.
static int32_t take(int32_t value, const dt_definition *fields, const dt_definition *params) {
    (void)fields, (void)params;
    return (int32_t)(((uint32_t)value + 2) & INT32_MAX) | 1;
}

static int32_t count(int32_t value, const dt_definition *fields, const dt_definition *params) {
    return dt_within_bounds(&dt_kind_rows[DT_KIND_COUNTER], fields, value + params->step);
}

#define KIND(constant, name, ...) {__VA_ARGS__},
const dt_kind_row dt_kind_rows[DT_KINDS_COUNT] = {DT_KINDS(KIND)};

#define ACTION(constant, name, handler, operand, traits) {operand, traits},
const dt_action_row dt_action_rows[DT_ACTIONS_COUNT] = {DT_ACTIONS(ACTION)};

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

int32_t dt_within_bounds(const dt_kind_row *kind, const dt_definition *fields, int64_t value) {
    return (int32_t)(kind->is_bounded ? clamp(value, fields->min, fields->max)
                                      : clamp(value, INT32_MIN, INT32_MAX));
}

// A field that the kind lacks is zero. A toggle has the usual two positions.
int32_t dt_initial_value(const dt_kind_row *kind, const dt_definition *fields) {
    int64_t start =
        kind->is_bounded ? fields->initial : clamp(fields->initial, 0, fields->positions - 1);
    return (int32_t)start | (fields->open ? kind->open_bit : 0) |
           (fields->locked ? kind->lock_bit : 0);
}
