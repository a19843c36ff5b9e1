// Methods and headers. libmicrohttpd accepts several heads that a proxy would frame differently.
#include "http/request.h"

#include "api/text.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    unsigned bit;
} methods_known[] = {
    {"POST", DT_METHOD_POST},     {"GET", DT_METHOD_GET},   {"PUT", DT_METHOD_PUT},
    {"DELETE", DT_METHOD_DELETE}, {"HEAD", DT_METHOD_HEAD}, {"OPTIONS", DT_METHOD_OPTIONS},
};

unsigned dt_method_parse(const char *name) {
    for (size_t i = 0; i < DT_COUNT(methods_known); i++) {
        if (strcmp(name, methods_known[i].name) == 0) {
            return methods_known[i].bit;
        }
    }
    return 0;
}

void dt_methods_write(unsigned methods, char *out, size_t capacity) {
    out[0] = '\0';
    for (size_t i = 0; i < DT_COUNT(methods_known); i++) {
        if (methods & methods_known[i].bit) {
            size_t size = strlen(out);
            snprintf(out + size, capacity - size, "%s%s", size ? ", " : "", methods_known[i].name);
        }
    }
}

#define HEADER(name, member) \
    { {name, sizeof(name) - 1}, offsetof(dt_head, member) }

static const struct {
    dt_bytes name;
    size_t offset;
} headers_known[] = {
    HEADER("Host", host),
    HEADER("Content-Length", content_length),
    HEADER("Authorization", authorization),
    HEADER("Origin", origin),
    HEADER("Idempotency-Key", idempotency_key),
    HEADER("If-Match", if_match),
    HEADER("If-None-Match", if_none_match),
    HEADER("Content-Encoding", content_encoding),
    HEADER("Transfer-Encoding", transfer_encoding),
};

typedef struct header_scan {
    dt_head *head;
    dt_problem *problem;
    bool ok;
} header_scan;

static bool is_header_name(dt_bytes name) {
    bool has_blank = name.size == 0;
    for (size_t i = 0; i < name.size; i++) {
        has_blank |= (unsigned char)name.data[i] <= ' ';
    }
    return !has_blank;
}

static bool is_added_by_proxy(dt_bytes name) {
    const dt_bytes family = DT_LITERAL("X-Forwarded-");
    return (name.size > family.size &&
            dt_text_equal_folded((dt_bytes){name.data, family.size}, family)) ||
           dt_text_equal_folded(name, DT_LITERAL("Forwarded")) ||
           dt_text_equal_folded(name, DT_LITERAL("X-Real-IP")) ||
           dt_text_equal_folded(name, DT_LITERAL("Via"));
}

static bool keep_header(dt_head *head, dt_bytes name, dt_bytes value, dt_problem *problem) {
    if (!is_header_name(name)) {
        return dt_fail(problem, DT_ERROR_BAD_REQUEST, NULL,
                       "A header's name is empty or has a space in it, perhaps before the colon.");
    }
    for (size_t i = 0; i < DT_COUNT(headers_known); i++) {
        if (!dt_text_equal_folded(name, headers_known[i].name)) {
            continue;
        }
        dt_bytes *slot = (dt_bytes *)(void *)((char *)head + headers_known[i].offset);
        value = dt_text_trim(value);
        bool may_repeat = slot != &head->transfer_encoding && dt_bytes_equal(*slot, value);
        if (slot->data && !may_repeat) {
            return dt_fail(problem, DT_ERROR_BAD_REQUEST, NULL, "The %s header is given twice.",
                           headers_known[i].name.data);
        }
        *slot = value;
        return true;
    }
    head->is_forwarded |= is_added_by_proxy(name);
    return true;
}

static enum MHD_Result visit_header(void *context, enum MHD_ValueKind kind, const char *name,
                                    size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    header_scan *state = context;
    state->ok = keep_header(state->head, (dt_bytes){name, name_size},
                            (dt_bytes){value ? value : "", value_size}, state->problem);
    return state->ok ? MHD_YES : MHD_NO;
}

// libmicrohttpd terminates a value. One that overflows stays past every limit.
static bool read_length(dt_head *head) {
    dt_bytes text = head->content_length;
    head->body_bytes = text.size ? strtoull(text.data, NULL, 10) : 0;
    return !text.data || (text.size && strspn(text.data, "0123456789") == text.size);
}

static const char *find_fault(dt_head *head) {
    if (head->transfer_encoding.data && head->content_length.data) {
        return "The request has both a Content-Length and a Transfer-Encoding.";
    }
    if (head->transfer_encoding.data &&
        !dt_text_equal_folded(head->transfer_encoding, DT_LITERAL("chunked"))) {
        return "The only Transfer-Encoding that is understood is chunked.";
    }
    if (!read_length(head)) {
        return "The Content-Length is not a number.";
    }
    if (!head->host.data && !head->is_version_1_0) {
        return "The Host header is missing.";
    }
    return NULL;
}

bool dt_head_read(struct MHD_Connection *connection, const char *version, dt_head *head,
                  dt_problem *problem) {
    *head = (dt_head){.is_version_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0};
    header_scan state = {head, problem, true};
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND, visit_header, &state);
    if (!state.ok) {
        return false;
    }
    const char *fault = find_fault(head);
    return !fault || dt_fail(problem, DT_ERROR_BAD_REQUEST, NULL, "%s", fault);
}
