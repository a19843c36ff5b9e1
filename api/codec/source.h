// Brings the bytes that a caller sent to UTF-8: drops a byte order mark, and decodes UTF-16 or a
// percent-encoded body.
#ifndef DT_CODEC_SOURCE_H
#define DT_CODEC_SOURCE_H

#include "codec/report.h"

typedef struct dt_source {
    dt_bytes text; // Once it is done. After a fault, what came before it.
    dt_bytes rest;
    dt_buffer decoded;
    const char *utf16; // iconv's name for its byte order, or NULL if it is not UTF-16.
    bool is_percent;
} dt_source;

// Reuses the source's buffer, which the owner frees.
void dt_source_start(dt_source *source, dt_bytes input);
// Decodes about `budget` bytes. A fault is a finding, and ends the work.
dt_progress dt_source_step(dt_source *source, size_t budget, dt_findings *findings);

// The value of `count` hexadecimal digits at the start of `text`, or -1.
int dt_hex_value(dt_bytes text, size_t count);

#endif
