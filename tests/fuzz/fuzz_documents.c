// A document: checked, then applied to a new world and over a busy one.
#include "fuzz.h"

#include "api/document.h"

static bool is_accepted(dt_bytes text) {
    dt_limits limits = dt_limits_default();
    dt_reader *reader = dt_reader_create(text, NULL, false, &limits);
    MUST(reader);
    while (dt_reader_step(reader) == DT_MORE) {
    }
    dt_buffer json = {0};
    dt_present_findings(&json, dt_reader_findings(reader));
    fuzz_must_be_json(&json);
    dt_buffer_free(&json);
    dt_bytes bag;
    dt_problem problem;
    bool accepted = dt_reader_result(reader, &bag, &problem);
    if (accepted) {
        MUST(dt_bag_is_sound(&dt_document_shape, bag));
    } else {
        fuzz_check_problem(&problem);
    }
    dt_reader_destroy(reader);
    return accepted;
}

static void check_export(const sandbox *box) {
    dt_buffer json = {0};
    sandbox_export(box, &json);
    sandbox *copy = sandbox_create();
    MUST_PASS(sandbox_apply(copy, dt_buffer_bytes(&json), false) ? NULL : copy->problem.detail);
    MUST_PASS(sandbox_audit(copy));
    MUST(dt_world_describe(copy->world).object_count == dt_world_describe(box->world).object_count);
    sandbox_destroy(copy);
    dt_buffer_free(&json);
}

static void apply(sandbox *box, dt_bytes text, bool prune) {
    sandbox_flush(box);
    if (!sandbox_apply(box, text, prune)) {
        fuzz_check_problem(&box->problem);
        MUST(dt_world_log(box->world)->size == 0);
        return;
    }
    int64_t seq = dt_world_cursor(box->world).number;
    MUST(sandbox_apply(box, text, prune) && dt_world_cursor(box->world).number == seq);
    fuzz_play(box);
    fuzz_check_world(box);
    check_export(box);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes text = {(const char *)data, size};
    if (!is_accepted(text)) {
        return 0;
    }
    // The last two bits of the size choose what the document meets.
    bool is_new = size % 4 < 2;
    sandbox *box = is_new ? sandbox_create() : fuzz_workshop();
    if (!is_new) {
        MUST(sandbox_send(box, DT_LITERAL("{\"op\":\"press\",\"object\":\"door\",\"actor\":1}"),
                          true));
    }
    apply(box, text, size % 2);
    sandbox_destroy(box);
    return 0;
}
