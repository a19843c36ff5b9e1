// The C driver's steps for the local focus.
#include "driver.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static size_t allocated;

// The linker sends the client's own allocations here.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    allocated += count * size;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size) {
    allocated += size;
    return __real_realloc(old, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static dt_local_vector vector_at(const cJSON *pose, const char *name) {
    const cJSON *list = cJSON_GetObjectItem(pose, name);
    const cJSON *x = list ? list->child : NULL;
    return x ? (dt_local_vector){x->valuedouble, x->next->valuedouble, x->next->next->valuedouble}
             : (dt_local_vector){0};
}

static bool can_see(void *unseen, dt_local_vector eye, dt_local_vector position,
                    dt_mirror_object *target) {
    (void)eye, (void)position;
    const cJSON *id = NULL;
    cJSON_ArrayForEach(id, (const cJSON *)unseen) {
        if (strcmp(id->valuestring, target->id) == 0) {
            return false;
        }
    }
    return true;
}

static void look(driver *self, const cJSON *step) {
    const cJSON *given = cJSON_GetObjectItem(step, "pose");
    dt_local_pose pose = {vector_at(given, cJSON_HasObjectItem(given, "eye") ? "eye" : "position"),
                          vector_at(given, "facing")};
    dt_local_sight sight = dt_local_focus_find(
        self->focus, &pose, can_see, cJSON_GetObjectItem(step, "unseen"), number_at(step, "at"));
    printf("focus %s%s%s visible ", sight.object ? sight.object->id : "-", sight.point ? "/" : "",
           sight.point ? sight.point : "");
    for (size_t i = 0; i < sight.visible_count; i++) {
        printf("%s%s", i ? "," : "", sight.visible[i]->id);
    }
    printf("%s%s\n", sight.visible_count ? "" : "-", sight.pending ? " pending" : "");
    if (sight.surface_json) {
        cJSON *surface = cJSON_Parse(sight.surface_json);
        printf("surface %s\n", text_at(surface, "layout"));
        cJSON_Delete(surface);
    }
}

static void ask(driver *self, double at) {
    const char *text = NULL;
    dt_local_question question = dt_local_focus_question(self->focus, at, &text);
    self->question = question ? question : self->question;
    if (!text) {
        printf("ask %s\n", question ? "get_world" : "nothing");
        return;
    }
    cJSON *json = cJSON_Parse(text);
    printf("ask %s %s", text_at(json, "op"), text_at(json, "object"));
    if (cJSON_HasObjectItem(json, "page")) {
        const char *point = text_at(json, "point");
        printf(" %s %g", point[0] ? point : "-", number_at(json, "page"));
    }
    printf("\n");
    cJSON_Delete(json);
}

// An answer to a question on the socket comes as a reply, through the mirror.
static void tell(driver *self, const char *text, double at) {
    char reply[4096];
    if (self->question == DT_LOCAL_ASK_SOCKET && text[0]) {
        snprintf(reply, sizeof reply, "{\"type\":\"reply\",\"requestId\":\"focus\",%s", text + 1);
        dt_mirror_feed_text(self->mirror, reply, strlen(reply), at);
    } else {
        dt_local_focus_answer(self->focus, text[0] ? text : NULL, strlen(text), at);
    }
}

// Walks in a circle, and prints the microseconds and the bytes allocated for a frame of the second
// half.
static void walk(driver *self, int frames) {
    clock_t started = 0;
    for (int frame = 0; frame < 2 * frames; frame++) {
        if (frame == frames) {
            started = clock();
            allocated = 0;
        }
        dt_local_vector facing = {cos(frame / 100.0), sin(frame / 100.0), 0.5};
        dt_local_pose pose = {{1000 * facing.y, -1000 * facing.x, 0.5}, facing};
        dt_local_focus_find(self->focus, &pose, can_see, NULL, frame * 16.0);
    }
    printf("walk %g %g\n", (double)(clock() - started) * 1e6 / CLOCKS_PER_SEC / frames,
           (double)allocated / frames);
}

bool run_focus_step(driver *self, const char *verb, const cJSON *step) {
    if (strcmp(verb, "begin") == 0) {
        self->focus = dt_local_focus_create(self->mirror, "ada", NULL);
    } else if (strcmp(verb, "look") == 0) {
        look(self, step);
    } else if (strcmp(verb, "question") == 0) {
        ask(self, number_at(step, "at"));
    } else if (strcmp(verb, "tell") == 0) {
        tell(self, text_at(step, "text"), number_at(step, "at"));
    } else if (strcmp(verb, "turn") == 0) {
        dt_local_focus_turn_to(self->focus, (int)number_at(step, "page"));
    } else if (strcmp(verb, "walk") == 0) {
        walk(self, (int)number_at(step, "frames"));
    } else {
        return false;
    }
    return true;
}
