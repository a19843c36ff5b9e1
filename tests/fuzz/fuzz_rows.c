// What the host and the cluster read beside a world's records: a row's pieces and handover, a
// node's message, a bundle of commits, and a level's content.
#include "fuzz.h"

#include "cluster/wire.h"
#include "core/level.h"
#include "core/vicinity.h"
#include "host/rows.h"
#include "store/audit.h"

static void check_row(dt_bytes row) {
    dt_pieces pieces = {0};
    dt_buffer records = {0};
    dt_rest rest;
    dt_row_unpack(row, &pieces, &records);
    MUST(records.size + pieces.joined.size <= row.size);
    dt_row_find_rest(row, &rest);
    dt_buffer_free(&records);
    dt_buffer_free(&pieces.joined);
}

static void check_handover(dt_bytes handover) {
    sandbox *first = fuzz_workshop();
    sandbox *box = sandbox_load(sandbox_flush(first));
    MUST(box);
    dt_world_begin_term(box->world, 1, 0, (dt_handover){handover});
    fuzz_play(box);
    MUST(dt_world_read_poses(first->world, handover, true));
    sandbox_destroy(box);
    sandbox_destroy(first);
}

// What is read can be passed on.
static void check_message(dt_bytes bytes) {
    dt_wire_message message;
    dt_buffer again = {0};
    if (dt_wire_read(bytes, &message)) {
        dt_wire_write(&again, &message);
        dt_bytes list = dt_buffer_bytes(&again);
        dt_bytes item;
        dt_wire_message copy;
        MUST(dt_items_next(&list, &item) && dt_wire_read(item, &copy));
        MUST(copy.kind == message.kind && dt_bytes_equal(copy.body, message.body));
    }
    dt_buffer_free(&again);
}

static void check_level(dt_bytes bytes) {
    dt_buffer content = fuzz_copy(bytes);
    dt_level *level = dt_level_create(DT_LITERAL("level"), 1, 1, &content);
    MUST(level);
    bool failed = false;
    while (dt_level_build(level, &failed) == DT_MORE) {
    }
    dt_level_release(level);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dt_bytes bytes = {(const char *)data, size};
    dt_bytes handover;
    check_row(bytes);
    if (dt_row_find_handover(bytes, &handover)) {
        check_handover(handover);
    }
    check_message(bytes);
    check_level(bytes);
    dt_buffer keys = {0};
    dt_bundle_keys(&(dt_bundle){.commits = bytes}, &keys);
    dt_buffer_free(&keys);
    return 0;
}
