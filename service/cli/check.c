// `detent check`: checks world files without a service.
#include "api/document.h"
#include "api/json.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "observe/logs.h"

#include <errno.h>
#include <stdio.h>

enum { STATUS_CLEAN, STATUS_ERRORS, STATUS_WRONG_CALL };

typedef struct checking {
    dt_limits limits;
    bool as_json;
    dt_buffer out;
    size_t counts[DT_SEVERITIES_COUNT];
} checking;

// A message quotes the file, which must not be able to drive the terminal.
static void add_printable(dt_buffer *out, dt_bytes text) {
    while (text.size) {
        size_t size = dt_utf8_sequence(text);
        dt_bytes character = {text.data, size ? size : 1};
        dt_buffer_add_bytes(out, dt_is_id(character) ? character : DT_LITERAL("?"));
        text = (dt_bytes){text.data + character.size, text.size - character.size};
    }
}

static void add_finding(checking *check, const char *path, const dt_finding *finding) {
    dt_buffer *out = &check->out;
    dt_severity severity = dt_finding_rows[finding->code].severity;
    check->counts[severity]++;
    if (check->as_json) {
        dt_json_next(out);
        DT_JSON_RAW(out, "{");
        dt_json_text(DT_KEY(out, "file"), dt_string(path));
        dt_present_finding_members(out, finding);
        DT_JSON_RAW(out, "}");
        return;
    }
    char middle[96];
    (void)snprintf(middle, sizeof middle, ":%u:%u: %s: ", finding->line, finding->column,
                   dt_name(&dt_severity_names, severity));
    add_printable(out, dt_string(path));
    dt_buffer_add_bytes(out, dt_string(middle));
    add_printable(out, finding->message);
    DT_JSON_RAW(out, " [");
    dt_buffer_add_bytes(out, dt_string(dt_name(&dt_finding_code_names, finding->code)));
    DT_JSON_RAW(out, "]\n");
}

static void add_oversize(checking *check, const char *path) {
    char message[128];
    (void)snprintf(message, sizeof message,
                   "The file is over the %lld bytes that --max-document-bytes allows. Split it.",
                   (long long)check->limits.document_bytes);
    add_finding(check, path,
                &(dt_finding){DT_FINDING_TOO_LARGE, 1, 1, .message = dt_string(message)});
}

// False if memory ran out.
static bool check_text(checking *check, const char *path, dt_bytes text) {
    // With prune, as `detent serve --world` applies a file.
    dt_reader *reader = dt_reader_create(text, NULL, true, &check->limits);
    if (!reader) {
        return false;
    }
    while (dt_reader_step(reader) == DT_MORE) {
    }
    const dt_findings *findings = dt_reader_findings(reader);
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding finding = dt_findings_at(findings, i);
        add_finding(check, path, &finding);
    }
    dt_bytes document;
    dt_problem problem;
    bool finished =
        dt_reader_result(reader, &document, &problem) || problem.error != DT_ERROR_UNAVAILABLE;
    dt_reader_destroy(reader);
    return finished;
}

static bool check_file(checking *check, const char *path) {
    dt_buffer text = {0};
    int error = dt_read_file(strcmp(path, "-") == 0 ? "/dev/stdin" : path,
                             (size_t)check->limits.document_bytes, &text);
    if (!error && !check_text(check, path, dt_buffer_bytes(&text))) {
        error = ENOMEM;
    }
    dt_buffer_free(&text);
    if (error == EFBIG) {
        add_oversize(check, path);
        return true;
    }
    return !error || dt_complain("cannot check %s: %s", path, strerror(error));
}

static bool is_option(const char *argument) {
    return argument[0] == '-' && argument[1];
}

static bool print(const checking *check, int file_count) {
    if (check->out.failed) {
        return false;
    }
    (void)printf("%.*s", DT_PRINT(dt_buffer_bytes(&check->out)));
    size_t errors = check->counts[DT_SEVERITY_ERROR];
    size_t warnings = check->counts[DT_SEVERITY_WARNING];
    if (check->as_json) {
        (void)printf("]}\n");
    } else if (file_count) {
        (void)printf("%zu error%s and %zu warning%s in %d file%s\n", errors, errors == 1 ? "" : "s",
                     warnings, warnings == 1 ? "" : "s", file_count, file_count == 1 ? "" : "s");
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

static int check_files(checking *check, int argc, char **argv) {
    bool finished = true;
    int file_count = 0;
    if (check->as_json) {
        DT_JSON_RAW(&check->out, "{\"findings\":[");
    }
    for (int i = 1; i < argc; i++) {
        if (!is_option(argv[i])) {
            bool checked = check_file(check, argv[i]);
            file_count += checked;
            finished &= checked;
        }
    }
    if (!print(check, file_count)) {
        finished = dt_complain("cannot write the findings");
    }
    dt_buffer_free(&check->out);
    if (!finished) {
        return STATUS_WRONG_CALL;
    }
    return check->counts[DT_SEVERITY_ERROR] ? STATUS_ERRORS : STATUS_CLEAN;
}

int dt_check_command(int argc, char **argv) {
    checking check = {.limits = dt_limits_default()};
    bool has_file = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0) {
            check.as_json = true;
        } else if (is_option(argv[i])) {
            dt_complain("check has no option %s; see detent --help", argv[i]);
            return STATUS_WRONG_CALL;
        } else {
            has_file = true;
        }
    }
    if (!has_file) {
        dt_complain("check needs at least one file; see detent --help");
        return STATUS_WRONG_CALL;
    }
    return check_files(&check, argc, argv);
}
