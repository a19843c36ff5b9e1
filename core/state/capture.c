// A moment of the world, for snapshots that are sent while it goes on changing.
#include "state/world.h"

#include <stdlib.h>

typedef struct captured_object {
    dt_spec *spec;
    dt_state state;
    uint32_t handle;
} captured_object;

struct dt_capture {
    dt_buffer runs;     // Their bags, one after another.
    dt_buffer run_ends; // size_t
    size_t object_count;
    captured_object objects[];
};

dt_capture *dt_world_capture(const dt_world *world) {
    dt_capture *capture = malloc(sizeof *capture + world->objects.count * sizeof(captured_object));
    if (!capture) {
        return NULL;
    }
    *capture = (dt_capture){0};
    for (size_t handle = 0; handle < DT_LENGTH(world->slots, dt_object *); handle++) {
        const dt_object *object = dt_object_at(world, handle);
        if (object) {
            object->spec->references++;
            capture->objects[capture->object_count++] =
                (captured_object){object->spec, object->state, object->handle};
        }
    }
    DT_LIST_EACH (link, &world->runs.list) {
        const dt_run *run = DT_CONTAINER(link, dt_run, link);
        dt_run_view view;
        dt_run_show(run, &view);
        dt_run_view_write(&capture->runs, &view, run->stored.object_tags);
        dt_buffer_add(&capture->run_ends, &capture->runs.size, sizeof(size_t));
    }
    if (capture->runs.failed || capture->run_ends.failed) {
        dt_capture_destroy(capture);
        return NULL;
    }
    return capture;
}

void dt_capture_destroy(dt_capture *capture) {
    if (!capture) {
        return;
    }
    for (size_t i = 0; i < capture->object_count; i++) {
        dt_spec_release(capture->objects[i].spec);
    }
    dt_buffer_free(&capture->runs);
    dt_buffer_free(&capture->run_ends);
    free(capture);
}

size_t dt_capture_object_count(const dt_capture *capture) {
    return capture->object_count;
}

void dt_capture_object(const dt_capture *capture, size_t index, dt_entry *entry) {
    const captured_object *object = &capture->objects[index];
    dt_spec_entry(object->spec, entry);
    entry->handle = object->handle;
    entry->state = object->state;
}

size_t dt_capture_run_count(const dt_capture *capture) {
    return DT_LENGTH(capture->run_ends, size_t);
}

void dt_capture_run(const dt_capture *capture, size_t index, dt_run_view *run,
                    dt_bytes *object_tags) {
    const size_t *ends = DT_ARRAY(capture->run_ends, size_t);
    size_t start = index ? ends[index - 1] : 0;
    dt_event event;
    dt_event_decode((dt_bytes){capture->runs.data + start, ends[index] - start}, &event);
    *run = event.run;
    *object_tags = event.object_tags;
}
