// What the rows of rule_table.h hold. A kind gives the bits of the state word their meaning.
#ifndef DT_CORE_KINDS_H
#define DT_CORE_KINDS_H

#include "core/fields.h"

// A kind that lacks one of these bits has 0 for it.
typedef struct dt_kind_row {
    // Takes any word, with the object's fields and the command's.
    int32_t (*transition)(int32_t value, const dt_definition *fields, const dt_definition *params);
    int32_t travel_bits; // A change of one of these makes it travel.
    int32_t open_bit;    // What `open` and `close` write, and the side that a run heads for.
    int32_t lock_bit;    // Refuses a press.
    int32_t taken_bit;   // Refuses a press and a commit, and stays set for a grace.
    bool opens_blockers; // Its blockers block only while it is shut.
    bool is_number;      // `add` works on it,
    bool is_bounded;     // and it stays within `min` and `max`.
    // Its word is the number of actors in its area, so it has no commands and takes no write.
    bool counts_occupants;
} dt_kind_row;

enum { DT_WRITES_VALUE = 1, DT_IS_ABOUT_ACTOR = 2, DT_ADDS_UP = 4 };

typedef struct dt_action_row {
    uint32_t operand;
    unsigned traits;
} dt_action_row;

extern const dt_kind_row dt_kind_rows[DT_KINDS_COUNT];
extern const dt_action_row dt_action_rows[DT_ACTIONS_COUNT];

static inline bool dt_effect_is(const dt_effect *effect, unsigned trait) {
    return (dt_action_rows[effect->action].traits & trait) != 0;
}

// Twice is not the same as once, so with a delay each firing waits by itself, and keeps its actor.
static inline bool dt_effect_adds_up(const dt_effect *effect) {
    return dt_effect_is(effect, DT_ADDS_UP) ||
           (dt_effect_is(effect, DT_IS_ABOUT_ACTOR) && DT_GIVEN(effect, DT_EFFECT_AMOUNT));
}

// Whether it is an object's answer to what befalls it, as against a part of a run.
static inline bool dt_is_reaction(int64_t trigger) {
    return trigger >= DT_ON_CHANGED;
}

static inline bool dt_kind_has(dt_kind kind, uint32_t field_tag) {
    uint32_t kinds = dt_object_shape.fields[field_tag - 1].kinds;
    return !kinds || (kinds >> kind & 1);
}

// Why an object with this word refuses a command that operates, or none.
static inline dt_reason dt_gate(const dt_kind_row *kind, int32_t value, const dt_definition *fields,
                                const dt_definition *params) {
    if (value & (kind->lock_bit | kind->taken_bit)) {
        return value & kind->lock_bit ? DT_REASON_LOCKED : DT_REASON_ALREADY_TAKEN;
    }
    return kind->is_bounded &&
                   (value + params->step < fields->min || value + params->step > fields->max)
               ? DT_REASON_EXHAUSTED
               : DT_REASON_NONE;
}

// The word nearest to `value` that the object may have.
int32_t dt_within_bounds(const dt_kind_row *kind, const dt_definition *fields, int64_t value);

// `fields` still holds those that count only at creation. A counter's has yet to be bounded.
int32_t dt_initial_value(const dt_kind_row *kind, const dt_definition *fields);

static inline int32_t dt_with_bits(int32_t value, int32_t bits, bool set) {
    return set ? value | bits : value & ~bits;
}

#endif
