// A moment of the world, for snapshots that are sent while it goes on changing.
#include "state/placements.h"

#include <stdlib.h>

typedef struct captured_object {
    dt_spec *spec;
    dt_state state;
    uint32_t handle;
    uint32_t extra : 31; // Its place in `extras`, from 1, or 0.
    uint32_t is_concealed : 1;
} captured_object;

// Of an object that has a placing or descendants.
enum { EXTRA_PLACING = 1, EXTRA_KIN_IDS, EXTRA_KIN_TAGS, EXTRA_SECRET_IDS, EXTRA_SECRET_TAGS };

struct dt_capture {
    bool is_subset;
    dt_buffer extras;       // Their bags, as a list.
    dt_buffer extra_starts; // size_t
    dt_buffer runs;         // Their bags, one after another.
    dt_buffer run_ends;     // size_t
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
        capture->objects[capture->object_count++] = (captured_object){
            object->spec, object->state, object->handle,
            object->spec->has_rotation || dt_placement_of(object), dt_object_is_concealed(object)};
    }
}

// A subset has its ancestors already, and so needs no kin.
static void add_extra(dt_capture *capture, const dt_world *world, captured_object *captured,
                      dt_kin_space *space) {
    const dt_object *object = dt_object_at(world, captured->handle);
    dt_buffer *out = &capture->extras;
    dt_placing placing;
    dt_kin kin = {0};
    bool has_placing = dt_show_placing(object, &placing);
    if (!capture->is_subset && world->children.list.count) {
        out->failed |= !dt_gather_kin(world, object, space, &kin);
    }
    if (has_placing || kin.ids.size || kin.secret_ids.size) {
        dt_buffer_add(&capture->extra_starts, &out->size, sizeof(size_t));
        captured->extra = DT_LENGTH(capture->extra_starts, size_t) & INT32_MAX;
        size_t item = dt_items_open(out);
        if (has_placing) {
            size_t mark = dt_bag_open(out, EXTRA_PLACING);
            dt_layout_write(out, &dt_placing_layout, &placing);
            dt_bag_close(out, mark);
        }
        dt_bag_add_bytes(out, EXTRA_KIN_IDS, kin.ids);
        dt_bag_add_bytes(out, EXTRA_KIN_TAGS, kin.tags);
        dt_bag_add_bytes(out, EXTRA_SECRET_IDS, kin.secret_ids);
        dt_bag_add_bytes(out, EXTRA_SECRET_TAGS, kin.secret_tags);
        dt_bag_close(out, item);
    }
}

static bool add_extras(dt_capture *capture, const dt_world *world) {
    dt_kin_space space = {0};
    for (size_t i = 0; i < capture->object_count; i++) {
        captured_object *captured = &capture->objects[i];
        if (captured->extra || world->children.list.count) {
            captured->extra = 0;
            add_extra(capture, world, captured, &space);
        }
    }
    dt_kin_space_free(&space);
    return !capture->extras.failed && !capture->extra_starts.failed;
}

static void read_extra(const dt_capture *capture, uint32_t place, dt_entry *entry) {
    size_t start = DT_ARRAY(capture->extra_starts, size_t)[place - 1];
    dt_bytes rest = {capture->extras.data + start, capture->extras.size - start};
    dt_bytes bag = {0};
    dt_items_next(&rest, &bag);
    dt_bytes placing = dt_bag_bytes(bag, EXTRA_PLACING);
    if (placing.size && dt_placing_decode(placing, &entry->placing)) {
        dt_entry_place(entry);
    }
    entry->kin =
        (dt_kin){dt_bag_bytes(bag, EXTRA_KIN_IDS), dt_bag_bytes(bag, EXTRA_KIN_TAGS),
                 dt_bag_bytes(bag, EXTRA_SECRET_IDS), dt_bag_bytes(bag, EXTRA_SECRET_TAGS)};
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
        if (dt_object_is_concealed(run->object)) {
            dt_bag_add_integer(&capture->runs, DT_EVENT_TAG_CONCEALED, true);
        }
        dt_buffer_add(&capture->run_ends, &capture->runs.size, sizeof(size_t));
    }
    if (capture->runs.failed || capture->run_ends.failed || !add_extras(capture, world)) {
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

static void add_with_ancestors(dt_capture *capture, const dt_world *world, const dt_subset *subset,
                               const dt_object *object) {
    if (subset->is_for_player && dt_object_is_concealed(object)) {
        return;
    }
    for (int i = 0; object && i <= DT_ANCESTORS_MAX; i++, object = dt_parent_of(world, object)) {
        add_object(capture, object);
    }
}

dt_capture *dt_world_capture_subset(const dt_world *world, const dt_subset *subset) {
    size_t generations = world->children.list.count && !subset->objects ? 1 + DT_ANCESTORS_MAX : 1;
    dt_capture *capture = create(dt_world_subset_size(world, subset) * generations);
    if (!capture) {
        return NULL;
    }
    capture->is_subset = true;
    for (size_t i = 0; i < subset->id_count; i++) {
        add_with_ancestors(capture, world, subset, dt_object_find(world, subset->ids[i]));
    }
    for (size_t i = 0; i < subset->tag_count; i++) {
        DT_EACH_MEMBER (member, &world->tag_groups, subset->tags[i]) {
            add_with_ancestors(capture, world, subset, member->owner);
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
    dt_buffer_free(&capture->extras);
    dt_buffer_free(&capture->extra_starts);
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
    entry->is_concealed = object->is_concealed;
    entry->is_chosen = capture->is_subset;
    if (object->extra) {
        read_extra(capture, object->extra, entry);
    }
}

uint32_t dt_capture_handle(const dt_capture *capture, size_t index) {
    return capture->objects[index].handle;
}

dt_bytes dt_capture_id(const dt_capture *capture, size_t index) {
    return dt_spec_id(capture->objects[index].spec);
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
