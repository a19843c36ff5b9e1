#include "sandbox.h"

#include "api/document.h"
#include "api/json.h"
#include "api/present.h"
#include "codec/mesh_json.h"

#include <stdio.h>
#include <stdlib.h>

// A cycle of delayed effects never ends by itself, and a fuzzer will write one.
enum { TIMERS_PER_CALL = 2000 };

void sandbox_abort(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

static bool draw(dt_commons *commons, uint64_t *number) {
    *number = dt_dice_next(&DT_CONTAINER(commons, sandbox, commons)->dice);
    return true;
}

static sandbox *allocate(void) {
    sandbox *box = calloc(1, sizeof *box);
    MUST(box);
    box->limits = dt_limits_default();
    box->commons = (dt_commons){.limits = &box->limits, .hash_seed = 1, .draw = draw};
    box->world = dt_world_create(&box->commons);
    box->decoder = dt_decoder_create(&box->limits);
    MUST(box->world && box->decoder);
    return box;
}

sandbox *sandbox_create(void) {
    sandbox *box = allocate();
    sandbox_begin_term(box, 0);
    return box;
}

sandbox *sandbox_load(dt_bytes records) {
    sandbox *box = allocate();
    dt_buffer_add_bytes(&box->history, records);
    while (records.size) {
        if (!dt_world_replay(box->world, &records)) {
            sandbox_destroy(box);
            return NULL;
        }
    }
    return box;
}

void sandbox_destroy(sandbox *box) {
    if (box) {
        dt_world_destroy(box->world);
        MUST(box->commons.receipt_bytes == 0);
        dt_decoder_destroy(box->decoder);
        dt_buffer_free(&box->history);
        free(box);
    }
}

// The id follows from the history, so that a run can be repeated and no two terms share one.
void sandbox_begin_term(sandbox *box, int64_t real_ms) {
    box->real_ms = real_ms;
    dt_world_begin_term(box->world, dt_hash(dt_buffer_bytes(&box->history), 0), real_ms,
                        (dt_handover){0});
}

dt_progress sandbox_catch_up(sandbox *box, size_t timers_max) {
    return dt_world_catch_up(box->world, box->real_ms, timers_max);
}

bool sandbox_apply(sandbox *box, dt_bytes document, bool prune) {
    dt_world *world = box->world;
    dt_reader *reader =
        dt_reader_create(document, dt_world_exists(world) ? world : NULL, prune, &box->limits);
    MUST(reader);
    while (dt_reader_step(reader) == DT_MORE) {
    }
    dt_bytes bag;
    if (dt_reader_result(reader, &bag, &box->problem)) {
        dt_applier *applier =
            dt_applier_create(world, bag, prune ? DT_APPLY_PRUNE : DT_APPLY_MERGE);
        MUST(applier);
        while (dt_applier_step(applier, &box->problem) == DT_MORE) {
        }
        dt_applier_destroy(applier);
    }
    dt_reader_destroy(reader);
    MUST(!dt_world_is_broken(world));
    return box->problem.error == DT_OK;
}

bool sandbox_decide(sandbox *box, bool trusted) {
    sandbox_catch_up(box, TIMERS_PER_CALL);
    box->request.trusted = trusted;
    box->problem.error = DT_OK;
    bool ok = dt_world_decide(box->world, &box->request, &box->result, &box->problem);
    if (box->request.op == DT_OP_ADVANCE) {
        sandbox_catch_up(box, TIMERS_PER_CALL);
    }
    MUST(!dt_world_is_broken(box->world));
    return ok;
}

bool sandbox_send(sandbox *box, dt_bytes message, bool trusted) {
    return dt_decode_message(box->decoder, box->world, message, &box->request, &box->problem) &&
           sandbox_decide(box, trusted);
}

dt_bytes sandbox_flush(sandbox *box) {
    dt_buffer *log = dt_world_log(box->world);
    dt_buffer_add_bytes(&box->history, dt_buffer_bytes(log));
    MUST(box->history.data && !box->history.failed);
    dt_buffer_clear(log);
    return (dt_bytes){box->history.data + box->checkpoint_at,
                      box->history.size - box->checkpoint_at};
}

dt_progress sandbox_checkpoint(sandbox *box, size_t bytes) {
    if (!box->is_checkpointing) {
        sandbox_flush(box);
        box->unfinished_at = box->history.size;
        dt_world_begin_checkpoint(box->world);
    }
    dt_progress progress = dt_world_continue_checkpoint(box->world, bytes);
    box->is_checkpointing = progress == DT_MORE;
    if (progress == DT_DONE) {
        box->checkpoint_at = box->unfinished_at;
    }
    return progress;
}

void sandbox_export(const sandbox *box, dt_buffer *out) {
    const dt_bag_style style = {.is_server = true};
    DT_JSON_RAW(out, "{\"settings\":");
    dt_present_bag(out, &dt_settings_shape, dt_world_describe(box->world).settings_bag, style);
    dt_buffer item = {0};
    uint32_t section = 0;
    dt_export walk = {0};
    while (dt_export_prepare(box->world, &walk, &item) == DT_MORE) {
    }
    for (; dt_export_next(box->world, &walk, &item); section = walk.section) {
        const dt_field *list = &dt_document_shape.fields[walk.section - 1];
        if (walk.section != section) {
            dt_buffer_add(out, "]", section != 0);
            dt_buffer_add_char(dt_json_key(out, list->name), '[');
        }
        dt_json_next(out);
        dt_mesh_view mesh;
        if (list->shape == &dt_mesh_shape &&
            dt_world_mesh(box->world, dt_buffer_bytes(&item), &mesh)) {
            dt_mesh_writer writer;
            dt_mesh_writer_start(&writer, out, &mesh);
            while (dt_mesh_writer_step(&writer, out) == DT_MORE) {
            }
        } else if (list->shape) {
            dt_present_bag(out, list->shape, dt_buffer_bytes(&item), style);
        } else {
            dt_json_text(out, dt_buffer_bytes(&item));
        }
    }
    while (dt_export_end(&walk) == DT_MORE) {
    }
    dt_buffer_add_bytes(out, dt_string(section ? "]}" : "}"));
    MUST(!out->failed && !item.failed);
    dt_buffer_free(&item);
}
