#include "import/loose_json.h"

#include "api/json.h"

// A document's lists may nest this much deeper than a request.
enum { LEVELS_ABOVE_ITEMS = 2 };

const dt_span *dt_loose_scan(dt_loose_json *json, dt_bytes text, const dt_limits *limits) {
    // The text is scanned whole. The check of the world holds each part to its own limit.
    json->limits = *limits;
    json->limits.body_bytes = limits->document_bytes;
    dt_findings_reset(&json->findings, DT_FINDINGS_MAX);
    json->scanner.limits = &json->limits;
    json->scanner.findings = &json->findings;
    dt_scan_plan plan = DT_SCAN_WHOLE;
    plan.extra_nesting = LEVELS_ABOVE_ITEMS;
    dt_scan_start(&json->scanner, text, 0, plan);
    return dt_scan_all(&json->scanner) && json->scanner.root != SIZE_MAX
               ? dt_scan_spans(&json->scanner)
               : NULL;
}

void dt_loose_free(dt_loose_json *json) {
    dt_findings_free(&json->findings);
    dt_buffer_free(&json->scanner.spans);
}

void dt_loose_write_key(dt_buffer *out, dt_bytes text, const dt_span *span) {
    if (span->key_end) {
        dt_buffer_add(out, text.data + span->key_start, span->key_end - span->key_start);
        DT_JSON_RAW(out, ":");
    }
}

void dt_loose_write(dt_buffer *out, dt_bytes text, const dt_span *span) {
    char first = text.data[span->start];
    if (first != '{' && first != '[') {
        dt_buffer_add_bytes(out, dt_span_text(text, span));
        return;
    }
    dt_buffer_add_char(out, first);
    for (const dt_span *child = span + 1; child < span + span->count; child += child->count) {
        dt_json_next(out);
        dt_loose_write_key(out, text, child);
        dt_loose_write(out, text, child);
    }
    dt_buffer_add_char(out, text.data[span->end - 1]);
}
