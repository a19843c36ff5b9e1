// JSON as people type it, with comments and trailing commas, written again plainly on one line.
#ifndef DT_IMPORT_LOOSE_JSON_H
#define DT_IMPORT_LOOSE_JSON_H

#include "codec/scan.h"

// It points into itself, so it stays where it is once it has been scanned.
typedef struct dt_loose_json {
    dt_limits limits;
    dt_findings findings;
    dt_scanner scanner;
} dt_loose_json;

// The span of the whole, or NULL: with a finding, or else because it is blank or memory ran out.
const dt_span *dt_loose_scan(dt_loose_json *json, dt_bytes text, const dt_limits *limits);
void dt_loose_free(dt_loose_json *json);

// The key and its colon, if the span has one.
void dt_loose_write_key(dt_buffer *out, dt_bytes text, const dt_span *span);
// Texts and numbers keep their spelling.
void dt_loose_write(dt_buffer *out, dt_bytes text, const dt_span *span);

#endif
