#include "import/world.h"

#include "api/document.h"
#include "api/json.h"
#include "api/text.h"
#include "codec/read.h"
#include "codec/spelling.h"

#include <stdlib.h>

static const char *name_of(uint32_t tag) {
    return dt_document_shape.fields[tag - 1].name;
}

static uint32_t tag_of(dt_bytes key) {
    const dt_field *field = dt_field_named(&dt_document_shape, key);
    return field ? field->tag : 0;
}

// An empty list stands for an empty object too, and the other way round.
static bool can_be_added_to(const dt_value *value, int type) {
    return dt_value_is_blank(value) || value->node->type == type ||
           ((value->node->type & (cJSON_Array | cJSON_Object)) && !value->node->child);
}

// Every item and member is written with a comma, and the last one's is taken back.
static void close_with(dt_buffer *out, dt_bytes closer) {
    out->size -= out->size && out->data[out->size - 1] == ',';
    dt_buffer_add_bytes(out, closer);
}

static void write_settings(dt_buffer *out, dt_bytes text, const dt_value *settings) {
    DT_JSON_RAW(out, "{\"unitsPerMeter\":1");
    for (dt_value member = dt_value_first(settings); member.node; dt_value_advance(&member)) {
        if (!dt_spelt_like(dt_string(member.key), "unitsPerMeter")) {
            DT_JSON_RAW(out, ",");
            dt_loose_write_key(out, text, member.span);
            dt_loose_write(out, text, member.span);
        }
    }
    DT_JSON_RAW(out, "}");
}

static void write_list(dt_buffer *out, dt_bytes text, const dt_value *list,
                       const dt_level_list *more) {
    DT_JSON_RAW(out, "[");
    for (dt_value item = dt_value_first(list); item.node; dt_value_advance(&item)) {
        DT_JSON_RAW(out, "\n    ");
        dt_loose_write(out, text, item.span);
        DT_JSON_RAW(out, ",");
    }
    if (more) {
        dt_buffer_add_bytes(out, dt_buffer_bytes(&more->items));
    }
    close_with(out, DT_LITERAL("\n  ]"));
}

// What is of the wrong type is copied as it is, for the check to report.
static void write_member(dt_buffer *out, dt_bytes text, const dt_value *member,
                         const dt_level *level) {
    uint32_t tag = tag_of(dt_string(member->key));
    const dt_level_list *more = dt_level_list_of(level, tag);
    DT_JSON_RAW(out, "\n  ");
    dt_json_text(out, dt_string(member->key));
    DT_JSON_RAW(out, ": ");
    if (tag == DT_DOCUMENT_SETTINGS && can_be_added_to(member, cJSON_Object)) {
        write_settings(out, text, member);
    } else if (more ? can_be_added_to(member, cJSON_Array)
                    : tag == DT_DOCUMENT_PRESETS && cJSON_IsArray(member->node)) {
        write_list(out, text, member, more);
    } else if (member->node) {
        dt_loose_write(out, text, member->span);
    } else {
        dt_json_integer(out, DT_SCHEMA_VERSION);
    }
    DT_JSON_RAW(out, ",");
}

static void add_if_missing(dt_buffer *out, const dt_base *base, const dt_level *level,
                           uint32_t tag) {
    if (!dt_value_member(&base->root, name_of(tag)).node) {
        write_member(out, base->source.text, &(dt_value){.key = name_of(tag)}, level);
    }
}

void dt_write_world(dt_buffer *out, const dt_base *base, const dt_level *level) {
    DT_JSON_RAW(out, "{");
    add_if_missing(out, base, level, DT_DOCUMENT_SCHEMA_VERSION);
    add_if_missing(out, base, level, DT_DOCUMENT_SETTINGS);
    for (dt_value member = dt_value_first(&base->root); member.node; dt_value_advance(&member)) {
        write_member(out, base->source.text, &member, level);
    }
    for (size_t i = 0; i < DT_LEVEL_LISTS; i++) {
        add_if_missing(out, base, level, level->lists[i].tag);
    }
    close_with(out, DT_LITERAL("\n}\n"));
}

// Returns whether the pointer leads into the base. If not, `node` is the one that it is about, or
// NULL for the level as a whole.
static bool trace(dt_bytes pointer, const dt_base *base, const dt_level *level,
                  const struct aiNode **node) {
    dt_text_skip(&pointer, DT_LITERAL("/"));
    dt_bytes key = dt_text_take(&pointer, '/');
    const dt_level_list *list = dt_level_list_of(level, tag_of(key));
    *node = NULL;
    if (!list) {
        return key.size && base->root.node;
    }
    dt_value own = dt_value_member(&base->root, name_of(list->tag));
    char digits[24];
    if (!pointer.size || !dt_text_terminate(dt_text_take(&pointer, '/'), digits, sizeof digits)) {
        return own.node != NULL;
    }
    size_t index = strtoull(digits, NULL, 10);
    size_t own_count = (size_t)cJSON_GetArraySize(own.node);
    *node = index < own_count ? NULL : dt_level_node(list, index - own_count);
    return index < own_count;
}

static void report(const dt_findings *findings, dt_base *base, const dt_level *level,
                   dt_faults *faults) {
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding found = dt_findings_at(findings, i);
        const struct aiNode *node;
        if (trace(found.pointer, base, level, &node)) {
            dt_base_note(base, &found);
        } else {
            dt_fault(faults, dt_finding_rows[found.code].severity, node, "%.*s [%s]",
                     DT_PRINT(found.message), dt_name(&dt_finding_code_names, found.code));
        }
    }
    dt_base_report(base);
}

bool dt_check_world(const dt_buffer *world, dt_base *base, const dt_level *level,
                    const dt_limits *limits, dt_faults *faults) {
    if (world->size > (size_t)limits->document_bytes) {
        return DT_NODE_ERROR(
            faults, NULL,
            "The world would be %zu bytes, over the %lld that --max-document-bytes "
            "allows. Simplify the meshes, or give detail the property blocks: false.",
            world->size, (long long)limits->document_bytes);
    }
    dt_reader *reader =
        world->failed ? NULL : dt_reader_create(dt_buffer_bytes(world), NULL, true, limits);
    if (!reader) {
        return dt_out_of_memory(faults);
    }
    while (dt_reader_step(reader) == DT_MORE) {
    }
    report(dt_reader_findings(reader), base, level, faults);
    dt_bytes document;
    dt_problem problem;
    bool passes = dt_reader_result(reader, &document, &problem);
    dt_reader_destroy(reader);
    return passes || (problem.error == DT_ERROR_UNAVAILABLE && dt_out_of_memory(faults));
}
