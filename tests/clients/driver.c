// Runs the steps of the client vectors, one to a line of input, and prints what the C mirror does.
#include "driver.h"

#include <cJSON.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_cause(const driver *self, const dt_mirror_object *object) {
    if (self->is_tracking) {
        printf("cause %s\n", (const char *[]){"snapshot", "view", "change"}[object->cause]);
    }
}

static void on_moved(void *context, dt_mirror_object *object) {
    if (((const driver *)context)->is_tracking) {
        printf("moved %s\n", object->id);
    }
}

static void on_defined(void *context, dt_mirror_object *object, const char *entry_json) {
    (void)entry_json;
    print_cause(context, object);
    printf("defined %s %s\n", object->id, dt_mirror_kind_name(object->kind));
}

static void on_value(void *context, dt_mirror_object *object, int32_t previous, bool first) {
    (void)context;
    printf("value %s %" PRId32 " %" PRId32 " %s\n", object->id, previous, object->state.value,
           first ? "first" : "change");
}

static void on_phase(void *context, dt_mirror_object *object, dt_mirror_phase previous,
                     bool first) {
    (void)context;
    printf("phase %s %s %s %s\n", object->id, dt_mirror_phase_name(previous),
           dt_mirror_phase_name(object->state.phase), first ? "first" : "change");
}

static void on_removed(void *context, dt_mirror_object *object) {
    print_cause(context, object);
    printf("removed %s\n", object->id);
}

static void on_snapshot(void *context) {
    (void)context;
    printf("snapshot\n");
}

static void print_amounts(const char *label, dt_mirror_amounts amounts) {
    for (size_t i = 0; i < amounts.size; i++) {
        printf("%s %s %" PRId64 "\n", label, amounts.list[i].name, amounts.list[i].count);
    }
}

static void on_event(void *context, const dt_mirror_event *event) {
    const driver *self = context;
    printf("event %s", event->type);
    if (self->stamps_events) {
        printf(" %" PRId64 " %" PRId64 " %s", event->seq, event->at,
               event->object ? event->object : "-");
    }
    printf("\n");
    print_amounts("items", event->items);
    print_amounts("cost", event->cost);
    print_amounts("counts", event->counts);
    if (event->blocker) {
        printf("blocker %s\n", event->blocker);
    }
}

double number_at(const cJSON *json, const char *name) {
    const cJSON *member = cJSON_GetObjectItem(json, name);
    return member ? member->valuedouble : 0;
}

const char *text_at(const cJSON *json, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(json, name));
    return text ? text : "";
}

static dt_mirror_result feed_hex(dt_mirror *mirror, const char *hex, double at) {
    uint8_t bytes[16 * 1024];
    size_t size = 0;
    for (; hex[0] && hex[1] && size < sizeof bytes; hex += 2) {
        bytes[size++] = (uint8_t)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    }
    return dt_mirror_feed_binary(mirror, bytes, size, at);
}

static void print_words(int32_t value, int32_t positions) {
    printf("door %s %s, lever %" PRId32 ", pickup %s %" PRId32 "\n",
           dt_mirror_door_is_open(value) ? "open" : "closed",
           dt_mirror_door_is_locked(value) ? "locked" : "unlocked",
           dt_mirror_lever_position(value, positions),
           dt_mirror_pickup_is_taken(value) ? "taken" : "there", dt_mirror_pickup_count(value));
}

static void print_objects(const dt_mirror *mirror) {
    for (size_t i = 0; i < dt_mirror_count(mirror); i++) {
        const dt_mirror_object *object = dt_mirror_at(mirror, i);
        const dt_mirror_state *state = &object->state;
        printf("object %s %" PRId32 " %s %" PRId64 " %" PRId64 " %" PRId64 "\n", object->id,
               state->value, dt_mirror_phase_name(state->phase), state->phase_start,
               state->phase_end, state->serial);
    }
}

static void print_location(const dt_mirror *mirror, const char *id, double at) {
    dt_mirror_location it;
    if (!dt_mirror_locate(mirror, dt_mirror_find(mirror, id), at, &it)) {
        printf("where nowhere\n");
        return;
    }
    dt_mirror_vector p = it.frame.position;
    dt_mirror_rotation q = it.frame.rotation;
    double numbers[] = {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
    printf("where");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        printf(" %" PRId64, (int64_t)floor(numbers[i] * 1000 + 0.5));
    }
    printf(" %" PRId64 " %s\n", it.rests_at, it.carrier ? it.carrier : "-");
}

static void print_reading(dt_mirror *mirror, const char *verb, const cJSON *step) {
    double at = number_at(step, "at");
    double now = 0;
    if (strcmp(verb, "cursor") == 0) {
        printf("cursor %s\n", dt_mirror_cursor(mirror) ? dt_mirror_cursor(mirror) : "none");
    } else if (strcmp(verb, "now") == 0 && dt_mirror_now(mirror, at, &now)) {
        printf("now %g\n", now);
    } else if (strcmp(verb, "now") == 0) {
        printf("now none\n");
    } else if (strcmp(verb, "countdown") == 0) {
        const cJSON *clock = cJSON_GetObjectItem(step, "message");
        dt_mirror_state state = {.phase_start = (int64_t)number_at(clock, "phaseStart"),
                                 .phase_end = (int64_t)number_at(clock, "phaseEnd")};
        printf("countdown %g\n", dt_mirror_countdown(mirror, &state, at));
    } else if (strcmp(verb, "decode") == 0) {
        print_words((int32_t)number_at(step, "value"), (int32_t)number_at(step, "positions"));
    } else if (strcmp(verb, "where") == 0) {
        print_location(mirror, text_at(step, "object"), at);
    } else if (strcmp(verb, "objects") == 0) {
        print_objects(mirror);
    }
}

static dt_mirror_result run_step(driver *self, const cJSON *step) {
    const char *verb = text_at(step, "do");
    const char *text = text_at(step, "text");
    double at = number_at(step, "at");
    if (strcmp(verb, "feed") == 0) {
        return text[0] ? dt_mirror_feed_text(self->mirror, text, strlen(text), at)
                       : feed_hex(self->mirror, text_at(step, "hex"), at);
    }
    if (strcmp(verb, "answer") == 0) {
        return dt_mirror_apply_answer(self->mirror, text, strlen(text), self->mark);
    }
    if (strcmp(verb, "mark") == 0) {
        self->mark = dt_mirror_mark(self->mirror);
    } else if (strcmp(verb, "ask") == 0) {
        printf("%s\n", dt_mirror_time_request(self->mirror, at));
    } else if (strcmp(verb, "track") == 0) {
        self->is_tracking = true;
    } else if (strcmp(verb, "stamp") == 0) {
        self->stamps_events = true;
    } else if (!run_focus_step(self, verb, step)) {
        print_reading(self->mirror, verb, step);
    }
    return DT_MIRROR_OK;
}

int main(void) {
    driver self = {0};
    dt_mirror_callbacks callbacks = {&self,       on_defined, on_value, on_phase, on_removed,
                                     on_snapshot, on_event,   NULL,     on_moved};
    self.mirror = dt_mirror_create(&callbacks);
    dt_mirror_result result = self.mirror ? DT_MIRROR_OK : DT_MIRROR_NO_MEMORY;
    char *line = NULL;
    size_t capacity = 0;
    while (result == DT_MIRROR_OK && getline(&line, &capacity, stdin) > 0) {
        cJSON *step = cJSON_Parse(line);
        result = run_step(&self, step);
        cJSON_Delete(step);
        printf("--\n");
    }
    free(line);
    dt_local_focus_destroy(self.focus);
    dt_mirror_destroy(self.mirror);
    if (result != DT_MIRROR_OK) {
        fprintf(stderr, "%s\n", dt_mirror_result_text(result));
    }
    return result != DT_MIRROR_OK;
}
