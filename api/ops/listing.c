// A page of a world's objects, in the order of their ids.
#include "api/present.h"
#include "ops/parts.h"

#include <stdlib.h>

enum { ENTRIES_PER_STEP = 500 };

struct dt_listing {
    dt_id tag;
    dt_id last;
    size_t left;
    size_t size_max;
};

static const dt_object *next_object(const dt_world *world, const dt_listing *listing) {
    dt_bytes last = dt_id_bytes(&listing->last);
    return listing->tag.size ? dt_world_tagged_after(world, dt_id_bytes(&listing->tag), last)
                             : dt_world_object_after(world, last);
}

bool dt_listing_begin(dt_call *call, const dt_request_fields *fields, dt_problem *problem) {
    dt_listing *listing = call->listing = malloc(sizeof *listing);
    if (!listing) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    dt_id_set(&listing->tag, fields->tag);
    dt_id_set(&listing->last, fields->after);
    listing->left = fields->limit ? (size_t)fields->limit : DT_USUAL_PAGE;
    listing->size_max = call->answer.size + DT_PAGE_BYTES_MAX;
    DT_JSON_RAW(DT_KEY(&call->answer, "objects"), "[");
    return true;
}

void dt_listing_end(dt_call *call) {
    free(call->listing);
    call->listing = NULL;
}

// It stops short once there is no room for the answer, which is then refused.
dt_progress dt_listing_step(dt_call *call, const dt_world *world) {
    dt_listing *listing = call->listing;
    dt_buffer *out = &call->answer;
    const dt_object *object = next_object(world, listing);
    for (int count = 0; object && listing->left && out->size < listing->size_max; count++) {
        dt_problem ignored;
        if (count == ENTRIES_PER_STEP) {
            if (dt_hold_answer(call, &ignored)) {
                return DT_MORE;
            }
            break;
        }
        dt_entry entry;
        dt_object_entry(object, &entry);
        dt_json_open(out);
        dt_present_entry_members(out, &entry, call->caller->role == DT_ROLE_SERVER);
        DT_JSON_RAW(out, "}");
        dt_id_set(&listing->last, dt_object_id(object));
        listing->left--;
        call->entries_read++;
        object = next_object(world, listing);
    }
    DT_JSON_RAW(out, "]");
    if (object) {
        dt_json_text_if_any(out, "next", dt_id_bytes(&listing->last));
    }
    dt_listing_end(call);
    return DT_DONE;
}
