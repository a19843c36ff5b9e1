// Stored records. Whatever loads must make a world that can be used, shown and stored again,
// even if no run of the rules could have left it so.
#include "fuzz.h"

#include "core/level.h"
#include "schema/records.h"

// The table of handles is as long as the highest, which is no fault but makes each run slow.
enum { HANDLE_MAX = 4096, DOWNTIME_MS = 1000 };

static bool has_high_handle(dt_bytes records) {
    for (dt_bag_field field; dt_bag_next(&records, &field);) {
        dt_object_record object;
        if (field.tag == DT_RECORD_OBJECT &&
            dt_layout_read(&dt_object_layout, field.bytes, &object) && object.handle > HANDLE_MAX) {
            return true;
        }
    }
    return false;
}

// With the clock standing still, the timers that are due come to an end.
static void check_time_can_pass(sandbox *box) {
    sandbox_begin_term(box, dt_world_now(box->world) + DOWNTIME_MS);
    MUST(sandbox_catch_up(box, 10000) == DT_DONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes records = {(const char *)data, size};
    sandbox *box = has_high_handle(records) ? NULL : sandbox_load(records);
    if (box && dt_world_exists(box->world) && dt_world_has_every_mesh(box->world)) {
        sandbox_present_events(records);
        check_time_can_pass(box);
        fuzz_play(box);
        dt_buffer json = {0};
        sandbox_export(box, &json);
        dt_buffer_free(&json);
        sandbox_checkpoint(box, INT32_MAX);
    }
    sandbox_destroy(box);
    return 0;
}
