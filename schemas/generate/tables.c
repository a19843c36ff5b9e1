// Prints the field, operation, reason, error, finding and limit tables as one JSON object.
#include "api/document.h"
#include "api/json.h"
#include "api/ops.h"

#include <stdio.h>

enum { SHAPES_MAX = 64 };

static const char *const type_names[] = {
    [DT_TYPE_BOOL] = "bool",
    [DT_TYPE_INTEGER] = "integer",
    [DT_TYPE_NUMBER] = "number",
    [DT_TYPE_ENUM] = "enum",
    [DT_TYPE_ID] = "id",
    [DT_TYPE_TEXT] = "text",
    [DT_TYPE_RAW] = "raw",
    [DT_TYPE_VECTOR] = "vector",
    [DT_TYPE_OBJECT] = "object",
    [DT_TYPE_QUATERNION] = "quaternion",
    [DT_TYPE_ID_LIST] = "id_list",
    [DT_TYPE_OBJECT_LIST] = "object_list",
    [DT_TYPE_FLOAT_LIST] = "float_list",
    [DT_TYPE_INDEX_LIST] = "index_list",
};

// The shapes that fields have named so far.
static const dt_shape *shapes[SHAPES_MAX] = {&dt_document_shape};
static size_t shape_count = 1;

static void note_shape(dt_buffer *out, const dt_shape *shape) {
    for (size_t i = 0; i < shape_count; i++) {
        if (shapes[i] == shape) {
            return;
        }
    }
    out->failed |= shape_count == SHAPES_MAX;
    if (shape_count < SHAPES_MAX) {
        shapes[shape_count++] = shape;
    }
}

static void add_text(dt_buffer *out, const char *key, const char *text) {
    if (text) {
        dt_json_text(dt_json_key(out, key), dt_string(text));
    }
}

static void open_row(dt_buffer *out, const char *name) {
    dt_json_next(out);
    DT_JSON_RAW(out, "{");
    add_text(out, "name", name);
}

// `chosen` has a bit for each value to list.
static void add_names(dt_buffer *out, const char *key, const dt_names *names, uint64_t chosen) {
    DT_JSON_RAW(dt_json_key(out, key), "[");
    for (int value = 0; value < names->count; value++) {
        if (chosen >> value & 1) {
            dt_json_next(out);
            dt_json_name(out, names, value);
        }
    }
    DT_JSON_RAW(out, "]");
}

static void add_field(dt_buffer *out, const dt_shape *shape, const dt_field *field) {
    open_row(out, field->name);
    dt_json_integer(DT_KEY(out, "tag"), field->tag);
    add_text(out, "type", type_names[field->type]);
    add_text(out, "description", field->description);
    add_text(out, "fallbackText", field->fallback_text);
    dt_json_number(DT_KEY(out, "fallback"), field->fallback);
    dt_json_number(DT_KEY(out, "minimum"), field->minimum);
    dt_json_number(DT_KEY(out, "maximum"), field->maximum);
    dt_json_bool(DT_KEY(out, "required"), dt_shape_requires(shape, field));
    dt_json_bool(DT_KEY(out, "scaled"), field->scaled);
    dt_json_bool(DT_KEY(out, "zeroIsAbsent"), field->zero_is_absent);
    dt_json_bool(DT_KEY(out, "noDefault"), field->no_default);
    dt_json_bool(DT_KEY(out, "serverOnly"), field->server_only);
    if (field->kinds) {
        add_names(out, "kinds", &dt_kind_names, field->kinds);
    }
    if (field->names) {
        add_names(out, "names", field->names, UINT64_MAX);
    }
    if (field->shape) {
        add_text(out, "shape", field->shape->name);
        note_shape(out, field->shape);
    }
    DT_JSON_RAW(out, "}");
}

static void add_fields(dt_buffer *out, const dt_shape *shape) {
    DT_JSON_RAW(DT_KEY(out, "fields"), "[");
    for (uint32_t i = 0; i < shape->field_count; i++) {
        if (dt_shape_has(shape, &shape->fields[i])) {
            add_field(out, shape, &shape->fields[i]);
        }
    }
    DT_JSON_RAW(out, "]");
}

static void add_operations(dt_buffer *out) {
    static const char *const methods[] = {"get", "post", "put", "delete"};
    DT_JSON_RAW(DT_KEY(out, "operations"), "[");
    for (int op = 0; op < DT_OPS_COUNT; op++) {
        const dt_operation *operation = &dt_operations[op];
        open_row(out, dt_name(&dt_op_names, op));
        add_text(out, "path", operation->path);
        add_text(out, "summary", operation->summary);
        const char *body = operation->traits & DT_OP_BATCH_BODY ? "batch" : "request";
        add_text(out, "body", operation->traits & DT_OP_DOCUMENT_BODY ? "document" : body);
        add_names(out, "methods", &(dt_names){methods, DT_COUNT(methods)}, operation->methods);
        add_names(out, "roles", &dt_role_names, operation->roles);
        dt_json_bool(DT_KEY(out, "inMessage"), !(operation->traits & DT_OP_ROUTE_ONLY));
        const dt_shape shape = *dt_request_shape((dt_op)op);
        add_fields(out, &shape);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}

static void add_shapes(dt_buffer *out) {
    DT_JSON_RAW(DT_KEY(out, "shapes"), "[");
    for (size_t i = 0; i < shape_count; i++) {
        open_row(out, shapes[i]->name);
        add_fields(out, shapes[i]);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}

static void add_reasons(dt_buffer *out) {
    DT_JSON_RAW(DT_KEY(out, "reasons"), "[");
    for (int reason = DT_REASON_NONE + 1; reason < DT_REASONS_COUNT; reason++) {
        const dt_reason_row *row = &dt_reason_rows[reason];
        open_row(out, dt_name(&dt_reason_names, reason));
        add_text(out, "text", row->text);
        add_text(out, "description", row->description);
        dt_json_bool(DT_KEY(out, "refuses"), row->uses & DT_REFUSES);
        dt_json_bool(DT_KEY(out, "cancels"), row->uses & DT_CANCELS);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}

static void add_errors_and_findings(dt_buffer *out) {
    DT_JSON_RAW(DT_KEY(out, "errors"), "[");
    for (int error = DT_OK + 1; error < DT_ERRORS_COUNT; error++) {
        open_row(out, dt_name(&dt_error_names, error));
        dt_json_integer(DT_KEY(out, "status"), dt_error_rows[error].status);
        add_text(out, "description", dt_error_rows[error].description);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "],\"findings\":[");
    for (int code = 0; code < DT_FINDING_CODES_COUNT; code++) {
        open_row(out, dt_name(&dt_finding_code_names, code));
        add_text(out, "severity", dt_name(&dt_severity_names, dt_finding_rows[code].severity));
        add_text(out, "description", dt_finding_rows[code].description);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}

static void add_limits(dt_buffer *out) {
#define LIMIT_ROW(member, ...) {__VA_ARGS__},
    static const struct {
        const char *flag;
        int64_t usual, least, most;
        const char *description;
    } rows[] = {DT_LIMITS(LIMIT_ROW)};
    DT_JSON_RAW(DT_KEY(out, "limits"), "[");
    for (size_t i = 0; i < DT_COUNT(rows); i++) {
        open_row(out, rows[i].flag);
        dt_json_integer(DT_KEY(out, "fallback"), rows[i].usual);
        dt_json_integer(DT_KEY(out, "minimum"), rows[i].least);
        dt_json_integer(DT_KEY(out, "maximum"), rows[i].most);
        add_text(out, "description", rows[i].description);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}

int main(void) {
    dt_buffer out = {0};
    DT_JSON_RAW(&out, "{");
    add_text(&out, "version", DT_VERSION);
    dt_json_integer(DT_KEY(&out, "schemaVersion"), DT_SCHEMA_VERSION);
    add_names(&out, "kinds", &dt_kind_names, UINT64_MAX);
    add_names(&out, "phases", &dt_phase_names, UINT64_MAX);
    add_names(&out, "stages", &dt_stage_names, UINT64_MAX);
    add_names(&out, "outcomes", &dt_outcome_names, UINT64_MAX);
    add_names(&out, "eventTypes", &dt_event_type_names, UINT64_MAX);
    add_names(&out, "clocks", &dt_clock_names, UINT64_MAX);
    add_names(&out, "verdicts", &dt_verdict_names, UINT64_MAX);
    add_names(&out, "roles", &dt_role_names, UINT64_MAX);
    add_operations(&out);
    add_shapes(&out);
    add_reasons(&out);
    add_errors_and_findings(&out);
    add_limits(&out);
    DT_JSON_RAW(&out, "}\n");
    bool written = !out.failed && fwrite(out.data, 1, out.size, stdout) == out.size;
    dt_buffer_free(&out);
    return written && fflush(stdout) == 0 ? 0 : 1;
}
