#include "codec/report.h"

#include "api/json.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXCERPT_BYTES_MAX = 64 };

#define SEVERITY_NAME(member, name) name,
#define CODE_NAME(member, name, ...) name,
#define CODE_ROW(member, name, severity, ...) {DT_SEVERITY_##severity, __VA_ARGS__},
const dt_names dt_severity_names = {(const char *const[]){DT_SEVERITIES(SEVERITY_NAME)},
                                    DT_SEVERITIES_COUNT};
const dt_names dt_finding_code_names = {(const char *const[]){DT_FINDING_CODES(CODE_NAME)},
                                        DT_FINDING_CODES_COUNT};
const dt_finding_row dt_finding_rows[DT_FINDING_CODES_COUNT] = {DT_FINDING_CODES(CODE_ROW)};

typedef struct entry {
    size_t offset;
    size_t texts_at; // The pointer, then the message.
    size_t pointer_size;
    size_t message_size;
    dt_finding_code code;
    uint32_t line;
    uint32_t column;
} entry;

static entry *entries_of(const dt_findings *findings) {
    return (entry *)(void *)findings->entries.data;
}

void dt_findings_reset(dt_findings *findings, size_t kept_max) {
    dt_buffer_clear(&findings->entries);
    dt_buffer_clear(&findings->texts);
    *findings = (dt_findings){findings->entries, findings->texts, kept_max};
}

void dt_findings_free(dt_findings *findings) {
    dt_buffer_free(&findings->entries);
    dt_buffer_free(&findings->texts);
}

// There is at most one fanout, and the cycles that come with it would crowd it out.
bool dt_findings_have_room(const dt_findings *findings, dt_finding_code code) {
    return findings->counts[dt_finding_rows[code].severity] < findings->kept_max ||
           (code == DT_FINDING_TOO_LARGE && !findings->too_large) ||
           code == DT_FINDING_EFFECT_FANOUT;
}

void dt_findings_add(dt_findings *findings, dt_finding_code code, size_t offset, dt_bytes pointer,
                     const char *message) {
    if (dt_findings_have_room(findings, code)) {
        entry added = {offset, findings->texts.size, pointer.size, strlen(message), code};
        dt_buffer_add_bytes(&findings->texts, pointer);
        dt_buffer_add_bytes(&findings->texts, dt_string(message));
        if (!findings->texts.failed) {
            dt_buffer_add(&findings->entries, &added, sizeof added);
        }
    }
    findings->counts[dt_finding_rows[code].severity]++;
    findings->too_large |= code == DT_FINDING_TOO_LARGE;
}

size_t dt_findings_count(const dt_findings *findings) {
    return findings ? findings->entries.size / sizeof(entry) : 0;
}

dt_finding dt_findings_at(const dt_findings *findings, size_t index) {
    const entry *found = &entries_of(findings)[index];
    const char *texts = findings->texts.data + found->texts_at;
    return (dt_finding){.code = found->code,
                        .line = found->line,
                        .column = found->column,
                        .pointer = {texts, found->pointer_size},
                        .message = {texts + found->pointer_size, found->message_size}};
}

static int by_place(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->offset != b->offset) {
        return a->offset < b->offset ? -1 : 1;
    }
    return (a->texts_at > b->texts_at) - (a->texts_at < b->texts_at);
}

static void put_in_order(dt_findings *findings) {
    size_t count = dt_findings_count(findings);
    if (!count) {
        return;
    }
    qsort(findings->entries.data, count, sizeof(entry), by_place);
    if (dt_findings_total(findings) > count) {
        char message[DT_FINDING_BYTES_MAX];
        (void)snprintf(message, sizeof message,
                       "%zu more findings are not listed. Fix those above and check again.",
                       dt_findings_total(findings) - count);
        dt_findings_add(findings, DT_FINDING_TRUNCATED, entries_of(findings)[count - 1].offset,
                        (dt_bytes){0}, message);
    }
}

static void walk_to(dt_findings *findings, dt_bytes text, size_t stop) {
    for (size_t at = findings->offset; at < stop; at++) {
        char byte = text.data[at];
        if (byte == '\n' || (byte == '\r' && (at + 1 == text.size || text.data[at + 1] != '\n'))) {
            findings->line++;
            findings->column = 1;
        } else if ((byte & 0xc0) != 0x80) {
            findings->column++;
        }
    }
    findings->offset = stop;
}

dt_progress dt_findings_locate(dt_findings *findings, dt_bytes text, size_t budget) {
    if (!findings->line) {
        put_in_order(findings);
        findings->line = findings->column = 1;
    }
    size_t pause = budget < text.size - findings->offset ? findings->offset + budget : text.size;
    for (; findings->located < dt_findings_count(findings); findings->located++) {
        entry *next = &entries_of(findings)[findings->located];
        size_t offset = next->offset < text.size ? next->offset : text.size;
        walk_to(findings, text, offset < pause ? offset : pause);
        if (offset > pause) {
            return DT_MORE;
        }
        next->line = findings->line;
        next->column = findings->column;
    }
    return DT_DONE;
}

// The error that decides the answer is the first of the lowest rank.
static int rank_of(dt_finding_code code, bool is_request) {
    dt_error error = dt_finding_rows[code].error;
    if (error == DT_ERROR_TOO_LARGE) {
        return 0;
    }
    if (is_request && error != DT_ERROR_INVALID_DOCUMENT) {
        // A missing field is often the shadow of a misspelt one.
        return error == DT_ERROR_MISSING_FIELD ? 2 : 1;
    }
    return 3;
}

static dt_finding deciding_error(const dt_findings *findings, bool is_request) {
    dt_finding chosen = {0};
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding next = dt_findings_at(findings, i);
        if (dt_finding_rows[next.code].severity == DT_SEVERITY_ERROR &&
            (!chosen.line || rank_of(next.code, is_request) < rank_of(chosen.code, is_request))) {
            chosen = next;
        }
    }
    return chosen;
}

bool dt_findings_verdict(const dt_findings *findings, bool is_request, dt_problem *problem) {
    if (findings->entries.failed || findings->texts.failed) {
        return dt_fail(problem, DT_ERROR_UNAVAILABLE, NULL, "Memory ran out.");
    }
    size_t errors = findings->counts[DT_SEVERITY_ERROR];
    if (!errors) {
        return true;
    }
    dt_finding first = deciding_error(findings, is_request);
    dt_error error = dt_finding_rows[first.code].error;
    char pointer[sizeof problem->pointer];
    (void)snprintf(pointer, sizeof pointer, "%.*s", DT_PRINT(first.pointer));
    if (is_request && error == DT_ERROR_SYNTAX) {
        return dt_fail(problem, error, pointer, "Line %u, column %u: %.*s", first.line,
                       first.column, DT_PRINT(first.message));
    }
    if (is_request || error == DT_ERROR_TOO_LARGE) {
        return dt_fail(problem, error, pointer, "%.*s", DT_PRINT(first.message));
    }
    return dt_fail(problem, DT_ERROR_INVALID_DOCUMENT, pointer,
                   "The document has %zu %s at line %u, column %u: %.*s", errors,
                   errors == 1 ? "error," : "errors, the first", first.line, first.column,
                   DT_PRINT(first.message));
}

dt_bytes dt_excerpt(dt_bytes text) {
    size_t size = 0;
    while (size < text.size && size < EXCERPT_BYTES_MAX) {
        size_t next = dt_utf8_sequence((dt_bytes){text.data + size, text.size - size});
        size += next ? next : 1;
    }
    return (dt_bytes){text.data, size};
}

void dt_present_finding_members(dt_buffer *out, const dt_finding *finding) {
    dt_json_name(DT_KEY(out, "code"), &dt_finding_code_names, finding->code);
    dt_json_name(DT_KEY(out, "severity"), &dt_severity_names,
                 dt_finding_rows[finding->code].severity);
    dt_json_text(DT_KEY(out, "pointer"), finding->pointer);
    dt_json_integer(DT_KEY(out, "line"), finding->line);
    dt_json_integer(DT_KEY(out, "column"), finding->column);
    dt_json_text(DT_KEY(out, "message"), finding->message);
}

void dt_present_findings(dt_buffer *out, const dt_findings *findings) {
    DT_JSON_RAW(out, "[");
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding finding = dt_findings_at(findings, i);
        dt_json_open(out);
        dt_present_finding_members(out, &finding);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "]");
}
