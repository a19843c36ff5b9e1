// What state words mean, and the names of the enums.
#include "detent/mirror.h"

bool dt_mirror_door_is_open(int32_t value) {
    return (value & 1) != 0;
}

bool dt_mirror_door_is_locked(int32_t value) {
    return (value & 2) != 0;
}

int32_t dt_mirror_lever_position(int32_t value, int32_t positions) {
    return value >= 0 && value < positions ? value : -1;
}

bool dt_mirror_pickup_is_taken(int32_t value) {
    return (value & 1) != 0;
}

int32_t dt_mirror_pickup_count(int32_t value) {
    return (value & INT32_MAX) >> 1;
}

const char *dt_mirror_kind_name(dt_mirror_kind kind) {
    static const char *const names[] = {"instant", "toggle", "door",    "lever",
                                        "pickup",  "other",  "counter", "zone"};
    return (unsigned)kind <= DT_MIRROR_ZONE ? names[kind] : "other";
}

const char *dt_mirror_phase_name(dt_mirror_phase phase) {
    static const char *const names[] = {"idle", "busy", "cooldown", "disabled"};
    return (unsigned)phase < DT_MIRROR_OTHER_PHASE ? names[phase] : "other";
}

const char *dt_mirror_result_text(dt_mirror_result result) {
    switch (result) {
    case DT_MIRROR_OK:
        return "The message was applied.";
    case DT_MIRROR_MALFORMED:
        return "The message is cut short, or is not Detent's.";
    case DT_MIRROR_NO_MEMORY:
        return "Memory ran out.";
    case DT_MIRROR_OUT_OF_STEP:
        return "The mirror is waiting for the hello of a new connection.";
    }
    return "The result is unknown.";
}
