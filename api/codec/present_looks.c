#include "codec/present_looks.h"

#include "api/json.h"
#include "core/looks.h"

#define NO_COMMAND INT64_MIN

static int64_t best_of(int64_t priority, dt_bytes bag) {
    dt_bag_field own;
    return dt_bag_find(bag, DT_LOOKS_PRIORITY, &own) && own.integer > priority ? own.integer
                                                                               : priority;
}

static void add_priority(dt_buffer *out, int64_t priority) {
    if (priority != NO_COMMAND) {
        dt_json_integer(DT_KEY(out, "priority"), priority);
    }
}

// An object with no position has its general commands at every point, and the best of all as its
// own priority, which this returns.
static int64_t add_points(dt_buffer *out, const dt_entry *entry, int64_t general) {
    int64_t best = general;
    dt_bytes looks = entry->looks;
    DT_JSON_RAW(DT_KEY(out, "points"), "[");
    for (dt_bag_field field; dt_bag_next(&looks, &field);) {
        if (field.tag == DT_LOOKS_POINT) {
            dt_vector position = {0};
            dt_bag_read_vector(dt_bag_bytes(field.bytes, DT_POINT_POSITION), &position);
            dt_json_open(out);
            dt_json_text(DT_KEY(out, "id"), dt_bag_bytes(field.bytes, DT_POINT_ID));
            dt_json_vector(DT_KEY(out, "position"), dt_entry_point(entry, position));
            add_priority(out, best_of(entry->has_position ? NO_COMMAND : general, field.bytes));
            DT_JSON_RAW(out, "}");
            best = best_of(best, field.bytes);
        }
    }
    DT_JSON_RAW(out, "]");
    return entry->has_position ? general : best;
}

void dt_present_looks(dt_buffer *out, const dt_entry *entry, size_t start) {
    dt_bag_field field;
    if (dt_bag_integer(entry->looks, DT_LOOKS_IGNORES_SIGHT)) {
        dt_json_bool(DT_KEY(out, "lineOfSight"), false);
    }
    if (dt_bag_find(entry->looks, DT_LOOKS_MARKER_RANGE, &field)) {
        dt_json_number(DT_KEY(out, "markerRange"), field.number);
    }
    if (dt_bag_find(entry->looks, DT_LOOKS_FOCUS_BIAS, &field)) {
        dt_json_number(DT_KEY(out, "focusBias"), field.number);
    }
    if (dt_bag_integer(entry->looks, DT_LOOKS_TOUCH)) {
        dt_json_bool(DT_KEY(out, "touch"), true);
    }
    // Without it, a client could not tell how the points go with a move.
    if (!entry->has_position && entry->has_placing) {
        dt_json_vector(DT_KEY(out, "origin"), entry->placing.world.position);
    }
    size_t before_points = out->size;
    int64_t priority = best_of(NO_COMMAND, entry->looks);
    if (dt_bag_find(entry->looks, DT_LOOKS_POINT, &field)) {
        priority = add_points(out, entry, priority);
    }
    add_priority(out, priority);
    if (entry->bytes_max && out->size - start + strlen("{}") > (size_t)entry->bytes_max) {
        out->size = before_points;
        add_priority(out, priority ? priority : NO_COMMAND);
        dt_json_bool(DT_KEY(out, "detail"), true);
    }
}
