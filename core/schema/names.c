#include "core/names.h"

#include <stdarg.h>
#include <stdio.h>

#define NAME_OF(member, ...) FIRST(__VA_ARGS__, ),
#define FIRST(first, ...) first
#define DEFINE_NAMES(type, list) \
    const dt_names type##_names = {(const char *const[]){list(NAME_OF)}, list##_COUNT}

DEFINE_NAMES(dt_kind, DT_KINDS);
DEFINE_NAMES(dt_phase, DT_PHASES);
DEFINE_NAMES(dt_stage, DT_STAGES);
DEFINE_NAMES(dt_outcome, DT_OUTCOMES);
DEFINE_NAMES(dt_event_type, DT_EVENT_TYPES);
DEFINE_NAMES(dt_clock, DT_CLOCKS);
DEFINE_NAMES(dt_claim, DT_CLAIMS);
DEFINE_NAMES(dt_scope, DT_SCOPES);
DEFINE_NAMES(dt_pickup_mode, DT_PICKUP_MODES);
DEFINE_NAMES(dt_origin, DT_ORIGINS);
DEFINE_NAMES(dt_approach_mode, DT_APPROACH_MODES);
DEFINE_NAMES(dt_payload_kind, DT_PAYLOAD_KINDS);
DEFINE_NAMES(dt_release_rule, DT_RELEASE_RULES);
DEFINE_NAMES(dt_side, DT_SIDES);
DEFINE_NAMES(dt_trigger, DT_TRIGGERS);
DEFINE_NAMES(dt_action, DT_ACTIONS);
DEFINE_NAMES(dt_timer_kind, DT_TIMER_KINDS);
DEFINE_NAMES(dt_ranking, DT_RANKINGS);
DEFINE_NAMES(dt_role, DT_ROLES);
DEFINE_NAMES(dt_reason, DT_REASONS);
DEFINE_NAMES(dt_error, DT_ERRORS);
DEFINE_NAMES(dt_op, DT_OPS);
DEFINE_NAMES(dt_verdict, DT_VERDICTS);

#define CANCEL_NAME(member, name, text, uses, description) ((uses)&DT_CANCELS) ? (name) : "",
const dt_names dt_cancel_reason_names = {(const char *const[]){DT_REASONS(CANCEL_NAME)},
                                         DT_REASONS_COUNT};

#define ROW(member, name, ...) {__VA_ARGS__},
const dt_reason_row dt_reason_rows[DT_REASONS_COUNT] = {DT_REASONS(ROW)};
const dt_error_row dt_error_rows[DT_ERRORS_COUNT] = {DT_ERRORS(ROW)};

const char *dt_name(const dt_names *names, int64_t value) {
    return value >= 0 && value < names->count ? names->names[value] : "";
}

int dt_name_find(const dt_names *names, dt_bytes name) {
    for (int value = 0; name.size && value < names->count; value++) {
        const char *known = names->names[value];
        if (known[0] == name.data[0] && dt_bytes_equal(dt_string(known), name)) {
            return value;
        }
    }
    return -1;
}

__attribute__((format(printf, 4, 0))) static void describe(dt_problem *problem, dt_error error,
                                                           const char *pointer, const char *format,
                                                           va_list arguments) {
    problem->error = error;
    (void)snprintf(problem->pointer, sizeof problem->pointer, "%s", pointer ? pointer : "");
    (void)vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
}

DT_APART bool dt_fail(dt_problem *problem, dt_error error, const char *pointer, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(problem, error, pointer, format, arguments);
    va_end(arguments);
    problem->is_passing = false;
    return false;
}

DT_APART bool dt_fail_for_now(dt_problem *problem, dt_error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(problem, error, NULL, format, arguments);
    va_end(arguments);
    problem->is_passing = true;
    return false;
}
