// A kind is a gate and a transition on the state word. Decoding a word cannot fail.
#ifndef DT_RULES_KINDS_H
#define DT_RULES_KINDS_H

#include "core/design.h"

enum { DT_DOOR_OPEN = 1, DT_DOOR_LOCKED = 2, DT_PICKUP_TAKEN = 1 };

typedef struct dt_kind_rules {
    int32_t gate_mask; // A press is refused while one of these bits is set,
    dt_reason gate_reason;
    int32_t travel_mask; // and a change of one of these makes it travel.
    int32_t (*transition)(int32_t value, const dt_definition *fields);
    bool has_sides; // Its transition flips bit 0.
} dt_kind_rules;

extern const dt_kind_rules dt_kinds[DT_KINDS_COUNT];

static inline dt_reason dt_gate(dt_kind kind, int32_t value) {
    return value & dt_kinds[kind].gate_mask ? dt_kinds[kind].gate_reason : DT_REASON_NONE;
}

// Whether a commit that wrote this value also disables the object.
bool dt_latches(const dt_design *design, int32_t value);
// `fields` still holds those that count only at creation.
int32_t dt_initial_value(dt_kind kind, const dt_definition *fields);

static inline int32_t dt_with_bits(int32_t value, int32_t bits, bool set) {
    return set ? value | bits : value & ~bits;
}

#endif
