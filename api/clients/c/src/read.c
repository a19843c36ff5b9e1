// From JSON members to the mirror's types.
#include "internal.h"

#include <string.h>

const cJSON *dt_mirror_member(const cJSON *json, const char *name) {
    return cJSON_IsObject(json) ? cJSON_GetObjectItemCaseSensitive(json, name) : NULL;
}

const char *dt_mirror_read_text(const cJSON *json, const char *name) {
    const cJSON *member = dt_mirror_member(json, name);
    return member && cJSON_IsString(member) ? member->valuestring : NULL;
}

bool dt_mirror_has_text(const cJSON *json, const char *name, const char *wanted) {
    const char *text = dt_mirror_read_text(json, name);
    return text && strcmp(text, wanted) == 0;
}

static bool read_within(const cJSON *json, const char *name, int64_t least, int64_t most,
                        int64_t *number) {
    const cJSON *member = dt_mirror_member(json, name);
    if (!member || !cJSON_IsNumber(member) ||
        !(member->valuedouble >= (double)least && member->valuedouble <= (double)most)) {
        return false;
    }
    *number = (int64_t)member->valuedouble;
    return true;
}

bool dt_mirror_read_integer(const cJSON *json, const char *name, int64_t *number) {
    return read_within(json, name, 0, DT_MIRROR_INTEGER_MAX, number);
}

double dt_mirror_read_number(const cJSON *json, const char *name, double usual) {
    const cJSON *member = dt_mirror_member(json, name);
    return member && cJSON_IsNumber(member) ? member->valuedouble : usual;
}

static dt_mirror_vector read_vector(const cJSON *json) {
    return (dt_mirror_vector){dt_mirror_read_number(json, "x", 0),
                              dt_mirror_read_number(json, "y", 0),
                              dt_mirror_read_number(json, "z", 0)};
}

dt_mirror_frame dt_mirror_read_frame(const cJSON *json) {
    const cJSON *position = dt_mirror_member(json, "position");
    const cJSON *rotation = dt_mirror_member(json, "rotation");
    dt_mirror_vector axis = read_vector(rotation);
    return (dt_mirror_frame){read_vector(position ? position : dt_mirror_member(json, "origin")),
                             {axis.x, axis.y, axis.z, dt_mirror_read_number(rotation, "w", 1)}};
}

bool dt_mirror_read_state(const cJSON *json, dt_mirror_state *state) {
    const char *phase = dt_mirror_read_text(json, "phase");
    int64_t value = 0;
    if (!phase || !read_within(json, "value", INT32_MIN, INT32_MAX, &value)) {
        return false;
    }
    state->value = (int32_t)value;
    state->phase = DT_MIRROR_IDLE;
    while (state->phase < DT_MIRROR_OTHER_PHASE &&
           strcmp(phase, dt_mirror_phase_name(state->phase)) != 0) {
        state->phase++;
    }
    return dt_mirror_read_integer(json, "phaseStart", &state->phase_start) &&
           dt_mirror_read_integer(json, "phaseEnd", &state->phase_end) &&
           dt_mirror_read_integer(json, "serial", &state->serial);
}

bool dt_mirror_read_entry(const cJSON *json, dt_mirror_entry *entry) {
    const char *kind = dt_mirror_read_text(json, "kind");
    int64_t positions = 0;
    entry->id = dt_mirror_read_text(json, "id");
    if (!entry->id || !kind || !dt_mirror_read_state(json, &entry->state)) {
        return false;
    }
    entry->json = json;
    entry->kind = DT_MIRROR_OTHER_KIND;
    for (dt_mirror_kind known = DT_MIRROR_INSTANT; known <= DT_MIRROR_ZONE; known++) {
        entry->kind = strcmp(kind, dt_mirror_kind_name(known)) == 0 ? known : entry->kind;
    }
    entry->positions =
        read_within(json, "positions", 0, INT32_MAX, &positions) ? (int32_t)positions : 0;
    if (!dt_mirror_read_integer(json, "handle", &entry->handle)) {
        entry->handle = DT_MIRROR_NO_HANDLE;
    }
    return true;
}
