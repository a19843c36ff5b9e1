// A page of a world's objects, in the order of their ids.
#include "api/glance.h"
#include "api/present.h"
#include "core/vicinity.h"
#include "ops/parts.h"

#include <stdlib.h>

enum { ENTRIES_PER_STEP = 500 };

struct dt_listing {
    dt_id tag;
    dt_id last;  // That it has passed,
    dt_id shown; // and that it has written.
    size_t left;
    size_t size_max;
    dt_glance *glance; // Under a view, with
    const dt_object *const *in_view;
    size_t in_view_count; // those of its objects that are left.
};

static bool is_wanted(const dt_listing *listing, const dt_object *object) {
    dt_bytes tag = dt_id_bytes(&listing->tag);
    return dt_bytes_compare(dt_object_id(object), dt_id_bytes(&listing->last)) > 0 &&
           (!tag.size || dt_items_contain(dt_object_design(object)->fields.tags, tag));
}

static const dt_object *next_object(const dt_world *world, dt_listing *listing) {
    if (listing->glance) {
        while (listing->in_view_count && !is_wanted(listing, *listing->in_view)) {
            listing->in_view++;
            listing->in_view_count--;
        }
        return listing->in_view_count ? *listing->in_view : NULL;
    }
    dt_bytes last = dt_id_bytes(&listing->last);
    return listing->tag.size ? dt_world_tagged_after(world, dt_id_bytes(&listing->tag), last)
                             : dt_world_object_after(world, last);
}

bool dt_listing_begin(dt_call *call, const dt_world *world, const dt_request_fields *fields,
                      dt_problem *problem) {
    dt_filter filter;
    if (!dt_read_filter(call, world, fields, &filter, problem)) {
        return false;
    }
    dt_listing *listing = call->listing = calloc(1, sizeof *listing);
    if (!listing || (filter.viewpoint.within > 0 &&
                     !(listing->glance = dt_glance_take(NULL, world, call->api->limits, &filter,
                                                        (dt_view_name){0})))) {
        dt_listing_end(call);
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    if (listing->glance) {
        listing->in_view = dt_glance_objects(listing->glance, &listing->in_view_count);
        call->view_name = dt_glance_name(listing->glance);
        call->entries_read += dt_glance_cost(listing->glance);
    }
    dt_id_set(&listing->tag, fields->tag);
    dt_id_set(&listing->last, fields->after);
    listing->left = fields->limit ? (size_t)fields->limit : DT_USUAL_PAGE;
    listing->size_max = call->answer.size + DT_PAGE_BYTES_MAX;
    DT_JSON_RAW(DT_KEY(&call->answer, "objects"), "[");
    return true;
}

void dt_listing_end(dt_call *call) {
    dt_glance_destroy(call->listing ? call->listing->glance : NULL);
    free(call->listing);
    call->listing = NULL;
}

static void write_entry(dt_call *call, const dt_object *object) {
    dt_entry entry;
    dt_object_entry(object, &entry);
    dt_json_open(&call->answer);
    dt_present_entry_members(&call->answer, &entry, call->caller->role == DT_ROLE_SERVER);
    DT_JSON_RAW(&call->answer, "}");
    dt_id_set(&call->listing->shown, entry.id);
    call->listing->left--;
}

// It stops short once there is no room for the answer, which is then refused. It passes over
// secrets even when the page is full, so that `next` does not tell of one.
dt_progress dt_listing_step(dt_call *call, const dt_world *world) {
    dt_listing *listing = call->listing;
    dt_buffer *out = &call->answer;
    const dt_object *object = next_object(world, listing);
    for (int count = 0; object; count++) {
        bool is_hidden = call->caller->role == DT_ROLE_PLAYER && dt_object_is_concealed(object);
        dt_problem ignored;
        if (!is_hidden && (!listing->left || out->size >= listing->size_max)) {
            break;
        }
        if (count == ENTRIES_PER_STEP) {
            if (dt_hold_answer(call, &ignored)) {
                return DT_MORE;
            }
            break;
        }
        dt_id_set(&listing->last, dt_object_id(object));
        if (!is_hidden) {
            write_entry(call, object);
        }
        call->entries_read++;
        object = next_object(world, listing);
    }
    DT_JSON_RAW(out, "]");
    if (object) {
        dt_json_text_if_any(out, "next", dt_id_bytes(&listing->shown));
    }
    dt_listing_end(call);
    return DT_DONE;
}
