#include "reading_rig.h"

#include "api/json.h"
#include "api/present.h"
#include "api/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { JSON, FINDINGS, PLACES, MESSAGES, TEXTS, PARAMETERS_MAX = 8 };

static dt_buffer texts[TEXTS];
static char *held_input;

static void swap_quotes(char *text, size_t size, char from, char to) {
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(text[i] == from ? to : text[i]);
    }
}

dt_bytes reading_input(const char *text) {
    dt_bytes original = dt_string(text);
    char *copy = malloc(original.size ? original.size : 1);
    assert_non_null(copy);
    char *space = copy;
    dt_bytes result = dt_bytes_place(&space, original);
    swap_quotes(copy, result.size, '\'', '"');
    free(held_input);
    held_input = copy;
    return result;
}

static void start_result(void) {
    for (int i = 0; i < TEXTS; i++) {
        dt_buffer_clear(&texts[i]);
    }
}

static void note(const char *code, dt_bytes pointer, dt_bytes message) {
    dt_buffer *out = &texts[FINDINGS];
    dt_buffer_add_bytes(out, dt_string(out->size ? ", " : ""));
    dt_buffer_add_bytes(out, dt_string(code));
    dt_buffer_add_bytes(out, dt_string(pointer.size ? " " : ""));
    dt_buffer_add_bytes(out, pointer);
    dt_buffer_add_bytes(&texts[MESSAGES], message);
    dt_buffer_add_char(&texts[MESSAGES], '\n');
}

static reading_result end_result(dt_error error, const dt_findings *findings) {
    for (size_t i = 0; i < dt_findings_count(findings); i++) {
        dt_finding finding = dt_findings_at(findings, i);
        note(dt_name(&dt_finding_code_names, finding.code), finding.pointer, finding.message);
        char place[32];
        (void)snprintf(place, sizeof place, "%s%u:%u", i ? " " : "", finding.line, finding.column);
        dt_buffer_add_bytes(&texts[PLACES], dt_string(place));
    }
    for (int i = 0; i < TEXTS; i++) {
        swap_quotes(texts[i].data, texts[i].size, '"', '\'');
        dt_buffer_add_char(&texts[i], '\0');
        assert_false(texts[i].failed);
    }
    return (reading_result){error, texts[JSON].data, texts[FINDINGS].data, texts[PLACES].data,
                            texts[MESSAGES].data};
}

static void show_bag(const dt_shape *shape, dt_bytes bag) {
    assert_true(dt_bag_is_sound(shape, bag));
    dt_present_bag_members(&texts[JSON], shape, bag, (dt_bag_style){.is_server = true});
}

reading_result read_document_with(dt_bytes text, const dt_limits *limits) {
    dt_limits usual = dt_limits_default();
    dt_reader *reader = dt_reader_create(text, NULL, false, limits ? limits : &usual);
    assert_non_null(reader);
    size_t steps = 1;
    while (dt_reader_step(reader) == DT_MORE) {
        steps++;
    }
    start_result();
    dt_bytes bag;
    dt_problem problem = {0};
    if (dt_reader_result(reader, &bag, &problem)) {
        show_bag(&dt_document_shape, bag);
    }
    dt_buffer_add_bytes(&texts[MESSAGES], dt_string(problem.detail));
    reading_result result = end_result(problem.error, dt_reader_findings(reader));
    result.steps = steps;
    dt_reader_destroy(reader);
    return result;
}

reading_result read_document(const char *text) {
    return read_document_with(reading_input(text), NULL);
}

// One decoder serves every call, as in the service, so that what a call leaves behind shows.
static dt_decoder *decoder(void) {
    static dt_limits limits;
    static dt_decoder *only;
    if (!only) {
        limits = dt_limits_default();
        only = dt_decoder_create(&limits);
        assert_non_null(only);
    }
    return only;
}

static reading_result show_request(bool sound, const dt_request *request,
                                   const dt_problem *problem) {
    start_result();
    if (sound) {
        const dt_shape shape = *dt_request_shape(request->op);
        show_bag(&shape, request->bag);
        show_bag(&dt_object_shape, request->fields.definition);
    } else {
        note(dt_name(&dt_error_names, problem->error), dt_string(problem->pointer),
             dt_string(problem->detail));
    }
    return end_result(sound ? DT_OK : problem->error, dt_decoder_findings(decoder()));
}

reading_result read_message_bytes(dt_bytes text) {
    dt_request request;
    dt_problem problem;
    bool sound = dt_decode_message(decoder(), NULL, text, &request, &problem);
    return show_request(sound, &request, &problem);
}

reading_result read_message(const char *text) {
    return read_message_bytes(reading_input(text));
}

reading_result read_request(dt_op op, const char *query, const char *body) {
    dt_parameter parameters[PARAMETERS_MAX];
    dt_buffer values[PARAMETERS_MAX] = {0};
    size_t count = 0;
    for (dt_bytes rest = dt_string(query); rest.size && count < PARAMETERS_MAX; count++) {
        dt_bytes raw = dt_text_take(&rest, '&');
        dt_bytes name = dt_text_take(&raw, '=');
        assert_true(dt_percent_decode(&values[count], raw, true));
        parameters[count] = (dt_parameter){name, dt_buffer_bytes(&values[count]), raw};
    }
    dt_request request;
    dt_problem problem;
    bool sound = dt_decode_request(decoder(), NULL, op, reading_input(body), parameters, count,
                                   &request, &problem);
    for (size_t i = 0; i < count; i++) {
        dt_buffer_free(&values[i]);
    }
    return show_request(sound, &request, &problem);
}

void expect_reading(const char *input, const char *got, const char *expected) {
    if (strcmp(got, expected) != 0) {
        fail_msg("\n  input    %.300s\n  got      %.300s\n  expected %.300s\n  %.200s", input, got,
                 expected, texts[MESSAGES].data);
    }
}

void expect_mention(const char *input, const char *got, const char *part) {
    if (!strstr(got, part)) {
        fail_msg("\n  input %.300s\n  got   %.400s\n  lacks %s", input, got, part);
    }
}
