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

static dt_capture *create(size_t objects_max) {
    dt_capture *capture = malloc(sizeof *capture + objects_max * sizeof(captured_object));
    if (capture) {
        *capture = (dt_capture){0};
    }
    return capture;
}

static void add_object(dt_capture *capture, const dt_object *object) {
    if (object) {
        object->spec->references++;
        capture->objects[capture->object_count++] =
            (captured_object){object->spec, object->state, object->handle};
    }
}

// A run keeps the tags that its object had, and may outlive it, so no index leads to a subset's.
static dt_capture *finish_with_runs(dt_capture *capture, const dt_world *world,
                                    const dt_subset *subset) {
    DT_LIST_EACH (link, &world->runs.list) {
        const dt_run *run = DT_CONTAINER(link, dt_run, link);
        if (subset &&
            !subset->has_run(subset->context, &run->stored.view, run->stored.object_tags)) {
            continue;
        }
        dt_run_view view;
        dt_run_show(run, &view);
        dt_run_view_write(&capture->runs, &view, run->stored.object_tags);
        if (run->object && dt_conceals(run->object->spec, &run->object->state)) {
            dt_bag_add_integer(&capture->runs, DT_EVENT_TAG_CONCEALED, true);
        }
        dt_buffer_add(&capture->run_ends, &capture->runs.size, sizeof(size_t));
    }
    if (capture->runs.failed || capture->run_ends.failed) {
        dt_capture_destroy(capture);
        return NULL;
    }
    return capture;
}

dt_capture *dt_world_capture(const dt_world *world) {
    dt_capture *capture = create(world->objects.count);
    if (!capture) {
        return NULL;
    }
    for (size_t handle = 0; handle < DT_LENGTH(world->slots, dt_object *); handle++) {
        add_object(capture, dt_object_at(world, handle));
    }
    return finish_with_runs(capture, world, NULL);
}

size_t dt_world_subset_size(const dt_world *world, const dt_subset *subset) {
    size_t size = subset->id_count + subset->object_count;
    for (size_t i = 0; i < subset->tag_count; i++) {
        const dt_group *group = dt_registry_find(&world->tag_groups, subset->tags[i]);
        size += group ? group->members.count : 0;
    }
    return size;
}

static int compare_handles(const void *a, const void *b) {
    uint32_t first = ((const captured_object *)a)->handle;
    uint32_t second = ((const captured_object *)b)->handle;
    return (first > second) - (first < second);
}

static void sort_without_repeats(dt_capture *capture) {
    captured_object *objects = capture->objects;
    qsort(objects, capture->object_count, sizeof *objects, compare_handles);
    size_t kept = 0;
    for (size_t i = 0; i < capture->object_count; i++) {
        if (kept && objects[kept - 1].handle == objects[i].handle) {
            dt_spec_release(objects[i].spec);
        } else {
            objects[kept++] = objects[i];
        }
    }
    capture->object_count = kept;
}

dt_capture *dt_world_capture_subset(const dt_world *world, const dt_subset *subset) {
    dt_capture *capture = create(dt_world_subset_size(world, subset));
    if (!capture) {
        return NULL;
    }
    for (size_t i = 0; i < subset->id_count; i++) {
        add_object(capture, dt_object_find(world, subset->ids[i]));
    }
    for (size_t i = 0; i < subset->tag_count; i++) {
        DT_EACH_MEMBER (member, &world->tag_groups, subset->tags[i]) {
            add_object(capture, member->owner);
        }
    }
    for (size_t i = 0; i < subset->object_count; i++) {
        add_object(capture, subset->objects[i]);
    }
    sort_without_repeats(capture);
    return finish_with_runs(capture, world, subset);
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
    entry->is_concealed = dt_conceals(object->spec, &object->state);
}

uint32_t dt_capture_handle(const dt_capture *capture, size_t index) {
    return capture->objects[index].handle;
}

size_t dt_capture_run_count(const dt_capture *capture) {
    return DT_LENGTH(capture->run_ends, size_t);
}

void dt_capture_run(const dt_capture *capture, size_t index, dt_run_view *run,
                    dt_bytes *object_tags, bool *is_concealed) {
    const size_t *ends = DT_ARRAY(capture->run_ends, size_t);
    size_t start = index ? ends[index - 1] : 0;
    dt_event event;
    dt_event_decode((dt_bytes){capture->runs.data + start, ends[index] - start}, &event);
    *run = event.run;
    *object_tags = event.object_tags;
    *is_concealed = event.is_concealed;
}
