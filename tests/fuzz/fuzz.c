#include "fuzz.h"

#include "api/json.h"
#include "api/present.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

enum { OBJECTS_PLAYED = 4, STEP_MS = 400 };

void fuzz_must_pass(const char *file, int line, const char *fault) {
    if (fault) {
        sandbox_abort(file, line, fault);
    }
}

dt_buffer fuzz_copy(dt_bytes bytes) {
    dt_buffer copy = {bytes.size ? malloc(bytes.size) : NULL, 0, bytes.size};
    dt_buffer_add_bytes(&copy, bytes);
    MUST(!copy.failed);
    return copy;
}

dt_buffer fuzz_read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    MUST_PASS(file ? NULL : path);
    dt_buffer content = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));) {
        dt_buffer_add(&content, block, size);
    }
    MUST(!ferror(file) && !content.failed);
    fclose(file);
    return content;
}

void fuzz_must_be_json(const dt_buffer *text) {
    const char *end = NULL;
    cJSON *parsed = cJSON_ParseWithLengthOpts(text->data, text->size, &end, false);
    MUST(parsed && end == text->data + text->size);
    cJSON_Delete(parsed);
    for (size_t at = 0, size; at < text->size; at += size) {
        size = dt_utf8_sequence((dt_bytes){text->data + at, text->size - at});
        MUST(size);
    }
}

void fuzz_check_problem(const dt_problem *problem) {
    MUST(problem->error && problem->error != DT_ERROR_UNAVAILABLE && problem->detail[0]);
    dt_buffer json = {0};
    dt_buffer_add_char(&json, '{');
    dt_present_problem_members(&json, problem);
    dt_buffer_add_char(&json, '}');
    fuzz_must_be_json(&json);
    dt_buffer_free(&json);
}

sandbox *fuzz_workshop(void) {
    static sandbox *first;
    if (!first) {
        dt_buffer document = fuzz_read_file("tests/fixtures/workshop.json");
        first = sandbox_create();
        MUST(sandbox_apply(first, dt_buffer_bytes(&document), false));
        dt_buffer_free(&document);
    }
    sandbox *box = sandbox_load(sandbox_flush(first));
    MUST(box);
    sandbox_begin_term(box, 0);
    return box;
}

// These go round the decoder, which is slower than the rules and has a target of its own.
static void call(sandbox *box, dt_op op, dt_request_fields fields) {
    box->request = (dt_request){.op = op, .fields = fields};
    sandbox_decide(box, true);
}

static void pass_time(sandbox *box) {
    box->real_ms = dt_world_now(box->world) + STEP_MS;
    call(box, DT_OP_ADVANCE, (dt_request_fields){.advance_ms = STEP_MS});
}

static void play_with(sandbox *box, const dt_entry *entry) {
    dt_buffer id = fuzz_copy(entry->id);
    dt_buffer pose = {0};
    dt_bag_add_vector(&pose, DT_POSE_POSITION, entry->position);
    dt_request_fields ada = {.object = dt_buffer_bytes(&id), .actor = DT_LITERAL("ada")};
    dt_request_fields bob = {
        .object = ada.object, .actor = DT_LITERAL("bob"), .pose = dt_buffer_bytes(&pose)};
    call(box, DT_OP_PRESS, ada);
    call(box, DT_OP_FOCUS, bob);
    call(box, DT_OP_PRESS, bob);
    call(box, DT_OP_ARRIVE, ada);
    pass_time(box);
    call(box, DT_OP_COMMIT, ada);
    call(box, DT_OP_PRESS, bob);
    call(box, DT_OP_CANCEL, bob);
    call(box, DT_OP_LEAVE, ada);
    dt_buffer_free(&pose);
    dt_buffer_free(&id);
}

void fuzz_play(sandbox *box) {
    dt_capture *capture = dt_world_capture(box->world);
    MUST(capture);
    for (size_t i = 0; i < dt_capture_object_count(capture) && i < OBJECTS_PLAYED; i++) {
        dt_entry entry;
        dt_capture_object(capture, i, &entry);
        play_with(box, &entry);
    }
    pass_time(box);
    dt_capture_destroy(capture);
}

void fuzz_check_world(sandbox *box) {
    MUST_PASS(sandbox_audit(box));
    MUST_PASS(sandbox_compare_load(box, sandbox_flush(box)));
    sandbox_present_events(sandbox_flush(box));
    sandbox_checkpoint(box, INT32_MAX);
    MUST_PASS(sandbox_compare_load(box, sandbox_flush(box)));
}
