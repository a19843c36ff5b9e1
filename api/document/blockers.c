#include "document/blockers.h"

#include "document/reader.h"
#include "document/spawn.h"

enum { WORK_PER_BLOCKER = 500 };

static const dt_field *field_of(uint32_t tag) {
    return &dt_blocker_shape.fields[tag - 1];
}

// Whether the text has something there, be it right or wrong.
static bool has_member(const dt_value *value, uint32_t tag) {
    dt_value member = dt_value_member(value, field_of(tag)->name);
    return !dt_value_is_blank(&member) &&
           (member.node->child || !(member.node->type & (cJSON_Array | cJSON_Object)));
}

// Some serialisers write every field, with zeros where it is unused.
static bool is_zero(dt_vector vector) {
    return vector.x == 0 && vector.y == 0 && vector.z == 0;
}

// The bag cannot tell, since for a box this means no rotation.
static bool is_zero_quaternion(const dt_value *value) {
    dt_value item = dt_value_first(value);
    while (item.node && cJSON_IsNumber(item.node) && item.node->valuedouble == 0) {
        dt_value_advance(&item);
    }
    return !item.node && item.index == 4;
}

static void check_box(dt_reading *reading, const dt_value *value, const dt_blocker *box) {
    for (uint32_t tag = DT_BLOCKER_CENTER; tag <= DT_BLOCKER_SIZE; tag++) {
        if (!has_member(value, tag)) {
            dt_report_missing(reading, value, field_of(tag));
        }
    }
    if (!is_zero(box->scale)) {
        dt_value scale = dt_value_member(value, "scale");
        dt_report(reading, &scale, DT_FINDING_UNKNOWN_FIELD,
                  "scale is for a blocker with a mesh. Remove it, and multiply the size.");
    }
}

void dt_check_blocker(dt_reading *reading, const dt_value *value, dt_bytes bag) {
    if (value->node && !cJSON_IsObject(value->node) &&
        (!cJSON_IsArray(value->node) || value->node->child)) {
        return;
    }
    dt_blocker blocker = {0};
    dt_unpack_over(&dt_blocker_shape, bag, &blocker);
    if (!has_member(value, DT_BLOCKER_MESH)) {
        check_box(reading, value, &blocker);
        return;
    }
    dt_value member = dt_value_member(value, "size");
    if (!is_zero(blocker.size)) {
        dt_report(
            reading, &member, DT_FINDING_DUPLICATE_FIELD,
            "The blocker \"%.*s\" has both a size and a mesh. Remove one; scale stretches a mesh.",
            DT_QUOTE(blocker.id));
    }
    member = dt_value_member(value, "scale");
    if (DT_GIVEN(&blocker, DT_BLOCKER_SCALE) && !dt_is_scale(blocker.scale)) {
        dt_report(
            reading, &member, DT_FINDING_OUT_OF_BOUNDS,
            "The scale of the blocker \"%.*s\" is zero along an axis, or nearer to it than %g. "
            "Write 1 to keep the mesh's size.",
            DT_QUOTE(blocker.id), DT_SCALE_MIN);
    }
    member = dt_value_member(value, "rotation");
    if (is_zero_quaternion(&member)) {
        dt_report(reading, &member, DT_FINDING_OUT_OF_BOUNDS,
                  "The rotation of the blocker \"%.*s\" is all zeros. Write [0, 0, 0, 1] for none.",
                  DT_QUOTE(blocker.id));
    }
}

void dt_check_blocker_references(dt_checker *checker, dt_bytes bag) {
    dt_check_object_named(checker, dt_bag_bytes(bag, DT_BLOCKER_OBJECT),
                          DT_MEMBER_OF(NULL, "object"));
    dt_check_blocker_parent(checker, bag);
    dt_bytes mesh = dt_bag_bytes(bag, DT_BLOCKER_MESH);
    dt_mesh_view kept;
    if (mesh.size && !dt_symbols_find(&checker->symbols, DT_NAMESPACE_MESH, mesh) &&
        !(checker->world && !checker->prune && dt_world_mesh(checker->world, mesh, &kept))) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "mesh"), DT_FINDING_UNKNOWN_MESH,
                          "mesh names \"%.*s\", but there is no such mesh. Correct the id, or add "
                          "it to a document's meshes.",
                          DT_QUOTE(mesh));
    }
}

void dt_read_blocker(dt_checker checker, const dt_value *body, const char *const *request_keys,
                     dt_bytes id, dt_buffer *bag) {
    dt_buffer_clear(bag);
    dt_read_definition(checker.reading, &dt_blocker_shape, body, request_keys, id, bag);
    dt_check_blocker(checker.reading, body, dt_buffer_bytes(bag));
    if (body->span) {
        checker.part =
            (dt_part){&dt_blocker_shape, .start = body->span->start, .end = body->span->end};
        checker.id = id;
        dt_check_blocker_references(&checker, dt_buffer_bytes(bag));
    }
    bag->failed |= dt_checker_failed(&checker);
    dt_checker_free(&checker);
}

void dt_take_destroyed_blocker(dt_reader *reader) {
    dt_checker *checker = &reader->checker;
    DT_EACH_ITEM (id, dt_buffer_bytes(&reader->item)) {
        if (!dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED_BLOCKER, id)) {
            reader->blocker_count +=
                !dt_symbols_find(&checker->symbols, DT_NAMESPACE_BLOCKER, id) &&
                !(checker->world && dt_world_blocker_is_destroyed(checker->world, id));
            dt_symbols_add(&checker->symbols, DT_NAMESPACE_DESTROYED_BLOCKER, id);
            dt_items_add(&reader->document, id);
        }
    }
}

dt_progress dt_count_world_blocker(dt_reader *reader) {
    dt_checker *checker = &reader->checker;
    const dt_world *world = reader->blocker_count ? checker->world : NULL;
    dt_bytes bag;
    checker->work += WORK_PER_BLOCKER;
    if (world && dt_world_next_blocker(world, &reader->blocker_place, &bag)) {
        dt_bytes id = dt_bag_bytes(bag, DT_BLOCKER_ID);
        bool is_single = dt_bag_integer(bag, DT_BLOCKER_ORIGIN) == DT_ORIGIN_SINGLE;
        reader->blocker_count +=
            (is_single || !checker->prune) &&
            !dt_symbols_find(&checker->symbols, DT_NAMESPACE_BLOCKER, id) &&
            !dt_symbols_find(&checker->symbols, DT_NAMESPACE_DESTROYED_BLOCKER, id);
        return DT_MORE;
    }
    if (reader->blocker_count + (world ? dt_world_destroyed_blocker_count(world) : 0) >
        dt_blockers_max()) {
        dt_report(&reader->reading, dt_section_value(reader, DT_DOCUMENT_BLOCKERS),
                  DT_FINDING_TOO_LARGE,
                  "The world would pass its limit of %zu blockers, counting destroyed ids. %s",
                  dt_blockers_max(),
                  world && !checker->prune ? "Apply with prune=true." : "Remove some.");
        reader->stops = true;
    }
    return DT_DONE;
}
