// From an object as it was authored to the design that the rules run on.
#ifndef DT_CORE_DESIGN_H
#define DT_CORE_DESIGN_H

#include "core/containers.h"
#include "core/kinds.h"
#include "core/loot.h"

// Presets by id. Zero is a set with only the built-ins.
typedef struct dt_presets {
    dt_table by_id;
    dt_list in_order;
} dt_presets;

typedef enum dt_layering {
    DT_LAYERED,
    DT_LAYERING_UNKNOWN_PRESET,
    DT_LAYERING_CYCLE, // Or a chain of more than DT_PRESET_CHAIN_MAX presets.
} dt_layering;

enum { DT_PRESET_CHAIN_MAX = 64, DT_DELAY_USUAL_MS = 500 };

// A world's own preset hides a new built-in of its name, which this prefix still reaches.
#define DT_BUILT_IN_PREFIX "detent:"

// Whether it is the name of a built-in that no preset may hide.
bool dt_preset_is_reserved(dt_bytes id);
// Adds or replaces a preset, copying its bag. False if memory ran out.
bool dt_presets_put(dt_presets *presets, dt_bytes bag);
void dt_presets_remove(dt_presets *presets, dt_bytes id);
// The preset's bag as authored, or none.
dt_bytes dt_presets_find(const dt_presets *presets, dt_bytes id);
// The bag of a link of `in_order`.
dt_bytes dt_preset_bag(const dt_link *link);
void dt_presets_free(dt_presets *presets);

// Layers the built-in, the chain and an object's or a preset's own bag into `resolved`, which is
// cleared first. There `preset` names the kind, and `id` and `extends` are left out. The caller
// checks `resolved->failed`.
dt_layering dt_presets_layer(const dt_presets *presets, dt_bytes authored, dt_buffer *resolved);

// Whether an object's field is no part of its definition, but only says how it starts.
bool dt_counts_only_at_creation(uint32_t tag);

// The kind of a resolved bag.
dt_kind dt_kind_of(dt_bytes resolved);

typedef struct dt_command {
    dt_definition params; // The object's command fields with the command's own over them.
    dt_bytes bag;         // The same, packed.
    dt_bytes own;         // Its bag as listed, if it is.
    dt_buffer loot;       // `params.loot`, compiled.
    uint32_t listed_at;   // Its place as authored, which breaks a tie in priority.
    bool skipped;         // Its payload is incomplete.
} dt_command;

// What the objects that were authored alike share. It never changes once it is made.
typedef struct dt_design {
    dt_kind kind;
    const dt_kind_row *kind_row;
    double scale;
    dt_bytes resolved;
    dt_definition fields;
    dt_command *commands; // By priority, then as listed.
    size_t command_count;
    dt_point *points;
    size_t point_count;
    dt_bytes prompt; // For everyone to read, so not that of a command which may be hidden.
    dt_buffer looks; // As in core/looks.h.
    uint32_t layout; // A hash of the commands, less their secrets.
    bool has_touch;  // On any of its commands.
} dt_design;

// Copies `resolved`. NULL if memory ran out.
dt_design *dt_design_create(dt_bytes resolved, double scale);
void dt_design_destroy(dt_design *design);
const dt_command *dt_design_command(const dt_design *design, dt_bytes id);
const dt_point *dt_design_point(const dt_design *design, dt_bytes id);

// Whether the params are used at whichever point the press names, as a seat or a co-op handle is.
bool dt_params_roam(const dt_design *design, const dt_definition *params);
// Whether the command, or any variant of it, has `hidden` or `touch`.
bool dt_may_be_hidden(const dt_definition *params);

// An object's `cost`, `step` and `loot` reach only the commands that operate.
static inline bool dt_is_for_operating(uint32_t tag) {
    return tag == DT_FIELD_COST || tag == DT_FIELD_STEP || tag == DT_FIELD_LOOT;
}

// Offers each part of the condition, at any depth, until the test is true.
typedef bool dt_part_test(void *context, const dt_bag_field *part);
bool dt_condition_search(dt_bytes condition, dt_part_test *test, void *context);
// `parts` has the bit of each DT_CONDITION_* tag to look for.
bool dt_condition_has(dt_bytes condition, uint32_t parts);

static inline bool dt_needs_input(const dt_design *design, const dt_definition *params) {
    return (design->fields.requirement.size | params->requirement.size) &&
           (dt_condition_has(design->fields.requirement, 1U << DT_CONDITION_INPUT) ||
            dt_condition_has(params->requirement, 1U << DT_CONDITION_INPUT));
}

// Whether a target that the effect has left as it was would be left so again, as long as no object
// changes.
bool dt_effect_can_rest(const dt_effect *effect);

// What a payload lacks, as words for a finding, or NULL if it is complete.
const char *dt_payload_lack(dt_bytes payload);

// A payload's times after playRate, counted from its start.
typedef struct dt_timing {
    dt_payload_kind kind;
    bool is_timed;   // It has a stage of its own.
    bool takes_call; // A `commit` call commits it, from `min_ms` on.
    int64_t min_ms;
    int64_t commit_ms; // Unless it is manual.
    int64_t duration_ms;
} dt_timing;

dt_timing dt_timing_of(const dt_definition *params);

// With its default for `max` filled in.
dt_coop dt_coop_of(const dt_definition *params);

static inline bool dt_is_coop(const dt_definition *params) {
    return DT_GIVEN(params, DT_FIELD_COOP);
}

static inline bool dt_needs_own_point(const dt_definition *params) {
    return dt_is_coop(params) && dt_coop_of(params).points;
}

#endif
