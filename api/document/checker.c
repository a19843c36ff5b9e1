// What every check shares: the part in hand, and the placing of a finding in its text.
#include "document/checker.h"

#include <stdarg.h>
#include <stdio.h>

enum { PATH_DEPTH_MAX = DT_SCAN_DEPTH_MAX + 2, WORK_PER_PARSED_BYTE = 8 };

void dt_checker_free(dt_checker *checker) {
    dt_symbols_free(&checker->symbols);
    dt_tree_free(&checker->tree);
    dt_buffer_free(&checker->scanner.spans);
    dt_buffer_free(&checker->resolved);
    dt_buffer_free(&checker->scratch);
    dt_buffer_free(&checker->stack);
    dt_buffer_free(&checker->given_tags);
    for (size_t i = 0; checker->cache && i < DT_CHECK_CACHE_SIZE; i++) {
        dt_buffer_free(&checker->cache[i].key);
    }
}

bool dt_checker_failed(const dt_checker *checker) {
    return checker->failed || checker->symbols.failed || checker->stack.failed ||
           checker->given_tags.failed;
}

void dt_checker_select(dt_checker *checker, const dt_symbol *symbol) {
    checker->part = symbol->part;
    checker->id = symbol->id;
}

dt_symbol *dt_checker_declare(dt_checker *checker, dt_namespace space, dt_part part, dt_bytes id) {
    const dt_symbol *first = id.size ? dt_symbols_find(&checker->symbols, space, id) : NULL;
    dt_symbol *symbol =
        dt_symbols_add(&checker->symbols, id.size && !first ? space : DT_NAMESPACE_NONE, id);
    if (!symbol) {
        return NULL;
    }
    symbol->part = part;
    dt_checker_select(checker, symbol);
    if (first) {
        dt_checker_report(checker, DT_MEMBER_OF(NULL, "id"), DT_FINDING_DUPLICATE_ID,
                          "%s[%u] already has this id. Rename or remove one of them.",
                          part.list->key, first->part.index);
    }
    return symbol;
}

dt_bytes dt_checker_bag(const dt_checker *checker, const dt_symbol *symbol) {
    return (dt_bytes){checker->bags->data + symbol->part.bag_at, symbol->part.bag_size};
}

static const dt_value *reparse(dt_checker *checker) {
    const dt_part *part = &checker->part;
    dt_value *value = &checker->reparsed;
    if (!part->end) {
        return part->list;
    }
    if (value->node && value->span->start == part->start) {
        return value;
    }
    checker->scanner.limits = checker->limits;
    checker->scanner.findings = checker->reading->findings;
    dt_scan_start(&checker->scanner, (dt_bytes){checker->reading->text.data, part->end},
                  part->start, DT_SCAN_WHOLE);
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
static const dt_value *descend(const dt_value *root, const dt_path *path, dt_value *values,
                               size_t *depth) {
    if (!path) {
        return root;
    }
    const dt_value *parent = descend(root, path->parent, values, depth);
    if (*depth == PATH_DEPTH_MAX) {
        return parent;
    }
    dt_value *child = &values[*depth];
    *child = path->name ? dt_value_member(parent, path->name) : dt_value_item(parent, path->index);
    *depth = child->node ? *depth + 1 : PATH_DEPTH_MAX;
    return child->node ? child : parent;
}

void dt_checker_report(dt_checker *checker, const dt_path *path, dt_finding_code code,
                       const char *format, ...) {
    dt_findings *findings = checker->reading->findings;
    if (!checker->part.end && dt_finding_rows[code].severity != DT_SEVERITY_ERROR) {
        return;
    }
    const dt_value *root = dt_findings_have_room(findings, code) ? reparse(checker) : NULL;
    if (!root) {
        dt_findings_add(findings, code, 0, (dt_bytes){0}, "");
        return;
    }
    char message[DT_FINDING_BYTES_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    dt_value values[PATH_DEPTH_MAX];
    size_t depth = 0;
    const dt_value *value = descend(root, path, values, &depth);
    if (!checker->id.size) {
        dt_report(checker->reading, value, code, "In this %s, %s", checker->part.shape->name,
                  message);
        return;
    }
    dt_report(checker->reading, value, code, "In %s%s \"%.*s\", %s",
              checker->part.end ? "" : "the world's unlisted ", checker->part.shape->name,
              DT_QUOTE(checker->id), message);
}
