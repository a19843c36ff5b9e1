#include "core/looks.h"

_Static_assert((int)DT_LOOKS_PRIORITY > (int)DT_POINT_POSITION, "a point's bag has room for it");

bool dt_params_roam(const dt_design *design, const dt_definition *params) {
    return design->point_count &&
           (dt_needs_own_point(params) ||
            (!params->point.size && (design->fields.claim_scope == DT_SCOPE_POINT ||
                                     params->cooldown_scope == DT_SCOPE_POINT)));
}

// The best command that everyone may know of, at the point or else at the object itself.
static const dt_definition *best_at(const dt_design *design, const dt_point *point) {
    for (size_t i = 0; i < design->command_count; i++) {
        const dt_definition *params = &design->commands[i].params;
        bool is_here = dt_params_roam(design, params)
                           ? point != NULL
                           : dt_design_point(design, params->point) == point;
        if (is_here && params->enabled && !design->commands[i].skipped &&
            !dt_may_be_hidden(params)) {
            return params;
        }
    }
    return NULL;
}

static bool is_only_touched(const dt_design *design) {
    for (size_t i = 0; design->has_touch && i < design->command_count; i++) {
        if (!design->commands[i].params.touch) {
            return false;
        }
    }
    return design->has_touch;
}

void dt_looks_write(dt_buffer *out, const dt_design *design) {
    const dt_definition *fields = &design->fields;
    if (!fields->line_of_sight) {
        dt_bag_add_integer(out, DT_LOOKS_IGNORES_SIGHT, 1);
    }
    if (fields->marker_range > 0) {
        dt_bag_add_number(out, DT_LOOKS_MARKER_RANGE, fields->marker_range);
    }
    if (fields->focus_bias != 0) {
        dt_bag_add_number(out, DT_LOOKS_FOCUS_BIAS, fields->focus_bias);
    }
    if (is_only_touched(design)) {
        dt_bag_add_integer(out, DT_LOOKS_TOUCH, 1);
    }
    const dt_definition *best = best_at(design, NULL);
    if (best && (best->priority || design->point_count)) {
        dt_bag_add_integer(out, DT_LOOKS_PRIORITY, best->priority);
    }
    for (size_t i = 0; i < design->point_count; i++) {
        size_t mark = dt_bag_open(out, DT_LOOKS_POINT);
        dt_pack(&dt_point_shape, &design->points[i], out);
        if ((best = best_at(design, &design->points[i]))) {
            dt_bag_add_integer(out, DT_LOOKS_PRIORITY, best->priority);
        }
        dt_bag_close(out, mark);
    }
}
