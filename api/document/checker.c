// What every check shares: the part in hand, and the placing of a finding in its text.
#include "document/checker.h"

#include <stdarg.h>
#include <stdio.h>

enum { PLACE_DEPTH_MAX = DT_SCAN_DEPTH_MAX + 2, WORK_PER_PARSED_BYTE = 8 };

void dt_checker_reset(dt_checker *checker) {
    dt_roster_free(&checker->roster);
    dt_buffer_clear(&checker->path);
    dt_buffer_clear(&checker->resolved);
    dt_buffer_clear(&checker->scratch);
    dt_buffer_clear(&checker->scanner.spans);
    checker->recalled.node = NULL;
    checker->first_pending = checker->last_pending = NULL;
    checker->next_to_check = checker->next_to_search = NULL;
    checker->farthest_reaching = NULL;
    checker->largest_range = 0;
    checker->member_count = checker->work = 0;
    checker->failed = checker->has_broken_preset = false;
}

void dt_checker_free(dt_checker *checker) {
    dt_roster_free(&checker->roster);
    dt_tree_free(&checker->tree);
    dt_buffer_free(&checker->scanner.spans);
    dt_buffer_free(&checker->resolved);
    dt_buffer_free(&checker->scratch);
    dt_buffer_free(&checker->path);
    for (size_t i = 0; checker->precedents && i < DT_PRECEDENTS; i++) {
        dt_buffer_free(&checker->precedents[i].likeness);
    }
}

bool dt_checker_failed(const dt_checker *checker) {
    return checker->failed || checker->roster.failed || checker->path.failed;
}

void dt_checker_turn_to(dt_checker *checker, const dt_listing *listing) {
    checker->part = listing->part;
    checker->id = listing->id;
}

dt_listing *dt_checker_list(dt_checker *checker, dt_space space, dt_part part, dt_bytes id) {
    const dt_listing *first = id.size ? dt_roster_find(&checker->roster, space, id) : NULL;
    dt_listing *listing =
        dt_roster_add(&checker->roster, id.size && !first ? space : DT_SPACE_NONE, id);
    if (!listing) {
        return NULL;
    }
    listing->part = part;
    dt_checker_turn_to(checker, listing);
    if (first) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "id"), DT_FINDING_DUPLICATE_ID,
                          "%s[%u] already has this id. Rename or remove one of them.",
                          part.list->key, first->part.index);
    }
    return listing;
}

dt_bytes dt_checker_bag(const dt_checker *checker, const dt_listing *listing) {
    return (dt_bytes){checker->bags->data + listing->part.bag_at, listing->part.bag_size};
}

void dt_checker_defer(dt_checker *checker, dt_listing *listing) {
    if (checker->last_pending) {
        checker->last_pending->next_pending = listing;
    } else {
        checker->first_pending = checker->next_to_check = checker->next_to_search = listing;
    }
    checker->last_pending = listing;
}

static const dt_value *recall(dt_checker *checker) {
    const dt_part *part = &checker->part;
    dt_value *value = &checker->recalled;
    if (!part->end) {
        return part->list;
    }
    if (value->node && value->span->start == part->start) {
        return value;
    }
    checker->scanner.limits = checker->limits;
    checker->scanner.findings = checker->reading->findings;
    dt_scan_start(&checker->scanner, (dt_bytes){checker->reading->text.data, part->end},
                  part->start, (dt_scan_plan){.levels_within = DT_SCAN_DEPTH_MAX});
    checker->work += (size_t)(part->end - part->start) * WORK_PER_PARSED_BYTE;
    *value = (dt_value){.parent = part->list, .index = part->index};
    if (!dt_scan_all(&checker->scanner) ||
        !dt_tree_parse(&checker->tree, &checker->scanner, value)) {
        checker->failed = true;
        return NULL;
    }
    return value;
}

// Fills `values` with the way down, and returns the last that the text has.
static const dt_value *descend(const dt_value *root, const dt_place *place, dt_value *values,
                               size_t *depth) {
    if (!place) {
        return root;
    }
    const dt_value *parent = descend(root, place->parent, values, depth);
    if (*depth == PLACE_DEPTH_MAX) {
        return parent;
    }
    dt_value *child = &values[*depth];
    *child =
        place->name ? dt_value_member(parent, place->name) : dt_value_item(parent, place->index);
    *depth = child->node ? *depth + 1 : PLACE_DEPTH_MAX;
    return child->node ? child : parent;
}

void dt_checker_report(dt_checker *checker, const dt_place *place, dt_finding_code code,
                       const char *format, ...) {
    dt_findings *findings = checker->reading->findings;
    if (!checker->part.end && dt_finding_rows[code].severity != DT_SEVERITY_ERROR) {
        return;
    }
    const dt_value *root = dt_findings_have_room(findings, code) ? recall(checker) : NULL;
    if (!root) {
        dt_findings_add(findings, code, 0, (dt_bytes){0}, "");
        return;
    }
    char message[DT_FINDING_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dt_value values[PLACE_DEPTH_MAX];
    size_t depth = 0;
    const dt_value *value = descend(root, place, values, &depth);
    if (!checker->id.size) {
        dt_report(checker->reading, value, code, "In this %s, %s", checker->part.shape->name,
                  message);
        return;
    }
    dt_report(checker->reading, value, code, "In %s%s \"%.*s\", %s",
              checker->part.end ? "" : "the world's unlisted ", checker->part.shape->name,
              DT_QUOTE(checker->id), message);
}
