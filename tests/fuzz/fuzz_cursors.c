// Cursors and run ids, and the ids and percent escapes that they arrive among.
#include "fuzz.h"

#include "api/feed.h"
#include "api/json.h"

#include <cJSON.h>

// A position has one spelling, or two callers could disagree on whether they mean the same run.
static void check_stamp(dt_bytes text, char mark) {
    dt_stamp stamp;
    char written[DT_STAMP_BYTES_MAX];
    if (dt_stamp_read(text, mark, &stamp)) {
        MUST(stamp.number >= 0 && dt_is_id(text));
        MUST(dt_bytes_equal(text, (dt_bytes){written, dt_stamp_write(written, stamp, mark)}));
    }
}

static void check_id(dt_bytes text) {
    dt_buffer json = {0};
    dt_json_text(&json, text);
    fuzz_must_be_json(&json);
    if (dt_is_id(text)) {
        cJSON *parsed = cJSON_ParseWithLength(json.data, json.size);
        MUST(dt_bytes_equal(dt_string(cJSON_GetStringValue(parsed)), text));
        cJSON_Delete(parsed);
    }
    dt_buffer_free(&json);
}

// A cursor may name a view, and the view must survive being written again.
static void check_cursor(dt_bytes text) {
    dt_stamp cursor[2];
    dt_view_name name[2];
    dt_buffer json = {0};
    if (dt_cursor_read(text, &cursor[0], &name[0])) {
        dt_cursor_write(&json, cursor[0], name[0]);
        MUST(dt_cursor_read((dt_bytes){json.data + 1, json.size - 2}, &cursor[1], &name[1]));
        MUST(cursor[0].term == cursor[1].term && cursor[0].number == cursor[1].number);
        MUST(name[0].is_given == name[1].is_given && name[0].number == name[1].number);
    }
    dt_buffer_free(&json);
}

static void check(dt_bytes text) {
    check_cursor(text);
    check_stamp(text, DT_CURSOR_MARK);
    check_stamp(text, DT_RUN_MARK);
    check_id(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes text = {(const char *)data, size};
    check(text);
    dt_buffer decoded = {0};
    if (dt_percent_decode(&decoded, text, size % 2)) {
        MUST(decoded.size <= size);
        check(dt_buffer_bytes(&decoded));
    }
    dt_buffer_free(&decoded);
    return 0;
}
