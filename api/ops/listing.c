// A page of a world's objects, in the order of their ids.
#include "api/present.h"
#include "ops/parts.h"

static const dt_object *object_after(const dt_world *world, dt_bytes tag, dt_bytes id) {
    return tag.size ? dt_world_tagged_after(world, tag, id) : dt_world_object_after(world, id);
}

size_t dt_write_list(dt_buffer *out, const dt_world *world, const dt_request *request) {
    const dt_request_fields *fields = &request->fields;
    size_t limit = fields->limit ? (size_t)fields->limit : DT_USUAL_PAGE;
    size_t size_max = out->size + DT_PAGE_BYTES_MAX;
    dt_bytes last = fields->after;
    DT_JSON_RAW(DT_KEY(out, "objects"), "[");
    const dt_object *object = object_after(world, fields->tag, last);
    size_t count = 0;
    for (; object && count < limit && out->size < size_max; count++) {
        dt_entry entry;
        dt_object_entry(object, &entry);
        dt_json_open(out);
        dt_present_entry_members(out, &entry, request->trusted);
        DT_JSON_RAW(out, "}");
        last = dt_object_id(object);
        object = object_after(world, fields->tag, last);
    }
    DT_JSON_RAW(out, "]");
    if (object) {
        dt_json_text_if_any(out, "next", last);
    }
    return count;
}
