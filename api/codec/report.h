// Collects findings, up to a bound, and works out their lines and columns at the end.
#ifndef DT_CODEC_REPORT_H
#define DT_CODEC_REPORT_H

#include "api/findings.h"

enum { DT_FINDINGS_MAX = 500, DT_FINDING_BYTES_MAX = 448 };

struct dt_findings {
    dt_buffer entries;
    dt_buffer texts;
    size_t kept_max;                    // Of each severity, so that warnings crowd out no error.
    size_t counts[DT_SEVERITIES_COUNT]; // Those that were not kept too.
    bool too_large;
    // How far dt_findings_locate has come.
    size_t located;
    size_t offset;
    uint32_t line;
    uint32_t column;
};

void dt_findings_reset(dt_findings *findings, size_t kept_max);
void dt_findings_free(dt_findings *findings);

// False if a finding with this code would only be counted, so that its message is not worth work.
bool dt_findings_have_room(const dt_findings *findings, dt_finding_code code);
void dt_findings_add(dt_findings *findings, dt_finding_code code, size_t offset, dt_bytes pointer,
                     const char *message);

static inline size_t dt_findings_total(const dt_findings *findings) {
    return findings->counts[DT_SEVERITY_ERROR] + findings->counts[DT_SEVERITY_WARNING] +
           findings->counts[DT_SEVERITY_INFO];
}

// After the last is added: puts them in order, then reads on through `budget` bytes a call.
dt_progress dt_findings_locate(dt_findings *findings, dt_bytes text, size_t budget);

// Once they are located. False, with `problem` filled in, if one is an error or memory ran out.
// In a request, the faults that any request can have keep their own codes.
bool dt_findings_verdict(const dt_findings *findings, bool is_request, dt_problem *problem);

// The start of a user's text, cut between characters, to quote in a message.
dt_bytes dt_excerpt(dt_bytes text);
#define DT_QUOTE(text) DT_PRINT(dt_excerpt(text))

#endif
