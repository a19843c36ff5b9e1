#include "import/base.h"

#include "api/text.h"
#include "codec/read.h"
#include "codec/spelling.h"
#include "import/faults.h"

#include <stdio.h>

void dt_base_report(dt_base *base) {
    dt_findings *findings = &base->json.findings;
    dt_findings_locate(findings, base->source.text, SIZE_MAX);
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding found = dt_findings_at(findings, i);
        dt_say("%s:%u:%u: %s: %.*s [%s]", base->path, found.line, found.column,
               dt_name(&dt_severity_names, dt_finding_rows[found.code].severity),
               DT_PRINT(found.message), dt_name(&dt_finding_code_names, found.code));
    }
}

static void check_scale(dt_reading *reading, const dt_value *settings) {
    const dt_field *field = &dt_settings_shape.fields[DT_SETTINGS_UNITS_PER_METER - 1];
    for (dt_value member = dt_value_first(settings); member.node; dt_value_advance(&member)) {
        dt_bag_field scale;
        dt_buffer_clear(reading->out);
        if (dt_spelt_like(dt_string(member.key), field->name)) {
            dt_read_field(reading, field, &member);
        }
        if (dt_bag_find(dt_buffer_bytes(reading->out), field->tag, &scale) && scale.number != 1) {
            dt_report(reading, &member, DT_FINDING_OUT_OF_BOUNDS,
                      "unitsPerMeter is %.16g, but an imported level is in metres. Write 1, and "
                      "give this file's distances in metres.",
                      scale.number);
        }
    }
}

// False if memory ran out.
static bool parse(dt_base *base, const dt_limits *limits) {
    dt_findings *findings = &base->json.findings;
    dt_findings_reset(findings, DT_FINDINGS_MAX);
    while (dt_source_step(&base->source, SIZE_MAX, findings) == DT_MORE) {
    }
    if (base->source.decoded.failed || dt_findings_total(findings)) {
        return !base->source.decoded.failed;
    }
    dt_buffer bag = {0};
    dt_reading reading = {base->source.text, findings, &bag, 1};
    if (!dt_loose_scan(&base->json, base->source.text, limits)) {
        if (!dt_findings_total(findings) && !base->json.scanner.spans.failed) {
            dt_report(&reading, &base->root, DT_FINDING_SYNTAX,
                      "The file is empty. Give it presets or settings, or leave --base out.");
        }
        return dt_findings_total(findings) > 0;
    }
    if (!dt_tree_parse(&base->tree, &base->json.scanner, &base->root)) {
        return false;
    }
    if (cJSON_IsObject(base->root.node)) {
        dt_value settings = dt_value_member(&base->root, "settings");
        check_scale(&reading, &settings);
    } else if (!cJSON_IsArray(base->root.node) || base->root.node->child) {
        dt_report_type(&reading, &base->root, "an object, as in {\"presets\": [...]}");
    }
    bool failed = bag.failed;
    dt_buffer_free(&bag);
    return !failed;
}

bool dt_base_read(dt_base *base, const char *path, dt_bytes content, const dt_limits *limits) {
    base->path = path;
    dt_source_start(&base->source, content);
    if (!parse(base, limits)) {
        return dt_out_of_memory(&(dt_faults){path});
    }
    if (dt_findings_total(&base->json.findings)) {
        dt_base_report(base);
        return false;
    }
    return true;
}

void dt_base_free(dt_base *base) {
    dt_buffer_free(&base->source.decoded);
    dt_loose_free(&base->json);
    dt_tree_free(&base->tree);
}

// As far as the pointer can be followed. A key that is there twice is at fault the second time.
static size_t offset_of(const dt_value *value, dt_bytes pointer) {
    dt_bytes step = dt_text_take(&pointer, '/');
    dt_value found = {0};
    for (dt_value child = dt_value_first(value); child.node; dt_value_advance(&child)) {
        char index[24];
        (void)snprintf(index, sizeof index, "%zu", child.index);
        if (step.size && dt_bytes_equal(step, dt_string(child.key ? child.key : index))) {
            found = child;
        }
    }
    if (found.node) {
        return offset_of(&found, pointer);
    }
    return value->span->key_end ? value->span->key_start : value->span->start;
}

void dt_base_note(dt_base *base, const dt_finding *finding) {
    dt_bytes pointer = finding->pointer;
    char message[DT_FINDING_BYTES_MAX];
    (void)snprintf(message, sizeof message, "%.*s", DT_PRINT(finding->message));
    dt_text_skip(&pointer, DT_LITERAL("/"));
    dt_findings_add(&base->json.findings, finding->code, offset_of(&base->root, pointer),
                    finding->pointer, message);
}
