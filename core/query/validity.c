// A client asks for a surface again when the object's state or the actor's tags change. This tells
// it when else to ask.
#include "query/focus.h"

enum { RESTLESS_MS = 500 };

static bool looks_elsewhere(dt_bytes condition) {
    return condition.size &&
           dt_condition_has(condition, 1U << DT_CONDITION_OBJECT | 1U << DT_CONDITION_SIDE);
}

// Another's run or cooldown shows in the object's phase only if it covers the whole object.
static bool is_restless_command(const dt_design *design, const dt_definition *params) {
    bool lasts = params->hold_ms || params->taps > 1 || params->payload.size ||
                 DT_GIVEN(params, DT_FIELD_APPROACH);
    return looks_elsewhere(params->requirement) || dt_is_coop(params) ||
           (lasts && design->fields.claim_scope != DT_SCOPE_OBJECT) ||
           (params->cooldown_ms && params->cooldown_scope != DT_SCOPE_OBJECT &&
            !params->cooldown_per_actor);
}

static bool is_restless(const dt_object *object) {
    const dt_design *design = dt_design_of(object);
    const dt_activity *activity = object->activity;
    bool restless = looks_elsewhere(design->fields.requirement) ||
                    (activity && (activity->runs.count || activity->disabled_commands)) ||
                    dt_object_carrier(object).size;
    for (size_t i = 0; !restless && i < design->command_count; i++) {
        const dt_definition *params = &design->commands[i].params;
        restless = is_restless_command(design, params);
        DT_EACH_ITEM (variant, params->variants) {
            dt_definition varied = *params;
            dt_unpack_over(&dt_variant_shape, variant, &varied);
            restless |= looks_elsewhere(varied.when) || is_restless_command(design, &varied);
        }
    }
    return restless;
}

static int64_t sooner(int64_t a, int64_t b) {
    return a && (!b || a < b) ? a : b;
}

int64_t dt_surface_valid_ms(const dt_focus_call *call, const dt_object *object) {
    int64_t valid_ms = call->attempt.run || (object && is_restless(object)) ? RESTLESS_MS : 0;
    const dt_prompt *prompts = DT_ARRAY(call->space->prompts, dt_prompt);
    for (size_t i = 0; i < DT_LENGTH(call->space->prompts, dt_prompt); i++) {
        bool is_held_up = prompts[i].reason == DT_REASON_BACKLOG_FULL;
        valid_ms = sooner(valid_ms, is_held_up ? RESTLESS_MS : prompts[i].retry_after_ms);
    }
    return valid_ms;
}
