// A page of a world's objects, in the order of their ids.
#include "api/present.h"
#include "ops/parts.h"

// How many objects one page of a list by tag may pass over. Past that it is short, with a `next`.
enum { LIST_SCAN_MAX = 50000 };

size_t dt_write_list(dt_buffer *out, const dt_world *world, const dt_request *request) {
    const dt_request_fields *fields = &request->fields;
    int64_t left = fields->limit ? fields->limit : DT_USUAL_PAGE;
    size_t size_max = out->size + DT_PAGE_BYTES_MAX;
    dt_bytes last = fields->after;
    DT_JSON_RAW(DT_KEY(out, "objects"), "[");
    const dt_object *object = !fields->tag.size || dt_world_has_tag(world, fields->tag)
                                  ? dt_world_object_after(world, last)
                                  : NULL;
    size_t scanned = 0;
    for (; object && scanned < LIST_SCAN_MAX; scanned++) {
        if (!fields->tag.size ||
            dt_items_contain(dt_object_design(object)->fields.tags, fields->tag)) {
            if (!left-- || out->size >= size_max) {
                break;
            }
            dt_entry entry;
            dt_object_entry(object, &entry);
            dt_json_open(out);
            dt_present_entry_members(out, &entry, request->trusted);
            DT_JSON_RAW(out, "}");
        }
        last = dt_object_id(object);
        object = dt_world_object_after(world, last);
    }
    DT_JSON_RAW(out, "]");
    if (object) {
        dt_json_text_if_any(out, "next", last);
    }
    return scanned;
}
