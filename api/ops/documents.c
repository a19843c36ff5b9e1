// Whole documents, in and out, each a step at a time: apply, check and export.
#include "api/document.h"
#include "api/log.h"
#include "api/present.h"
#include "codec/mesh_json.h"
#include "ops/parts.h"

#include <malloc.h>

enum { EXPORT_ITEMS_PER_STEP = 256, LARGE_DOCUMENT_BYTES = 1024 * 1024, REMOVALS_LOGGED_MAX = 100 };

typedef struct document_state {
    dt_call_state base;
    dt_reader *reader;
    dt_applier *applier;
    dt_apply_mode mode;
    bool is_large;
    dt_alarm alarm;
} document_state;

static void destroy(dt_call *call) {
    document_state *work = (document_state *)call->state;
    dt_applier_destroy(work->applier);
    dt_reader_destroy(work->reader);
#ifdef __GLIBC__
    // The reader's memory now lies under the world's, where `free` alone would never give it back.
    if (work->is_large) {
        malloc_trim(0);
    }
#endif
}

// The body is the document, so the request's own fields come from the query alone.
static document_state *begin(dt_call *call, const dt_world *world) {
    dt_bytes text = call->body;
    dt_request request;
    call->body = (dt_bytes){0};
    bool ok = dt_call_read(call, world, &request);
    call->body = text;
    document_state *work =
        ok ? dt_call_create_state(call, sizeof *work, (dt_call_state){.destroy = destroy}) : NULL;
    if (!work) {
        return NULL;
    }
    work->is_large = text.size >= LARGE_DOCUMENT_BYTES;
    work->mode = request.fields.prune ? DT_APPLY_PRUNE : DT_APPLY_MERGE;
    if (world && dt_bytes_equal(request.fields.request_id, DT_LITERAL(DT_FILE_REQUEST_ID))) {
        work->mode = DT_APPLY_FILE;
    }
    work->reader =
        dt_reader_create(text, world, dt_apply_prunes(world, work->mode), call->api->limits);
    if (!work->reader) {
        dt_call_fail_for_memory(call);
        return NULL;
    }
    return work;
}

// Nobody reads the answer to a file, so this is all that tells of a loss.
static void log_removals(const dt_call *call, dt_bytes removals) {
    size_t count = 0;
    for (dt_bag_field removal; dt_bag_next(&removals, &removal);) {
        if (++count <= REMOVALS_LOGGED_MAX) {
            dt_log(DT_LOG_WARN, call->world_id, "removed '%.*s', which is not among the file's %s",
                   DT_PRINT(removal.bytes), dt_document_shape.fields[removal.tag - 1].name);
        }
    }
    if (count > REMOVALS_LOGGED_MAX) {
        dt_log(DT_LOG_WARN, call->world_id, "removed %zu more", count - REMOVALS_LOGGED_MAX);
    }
}

static void write_applied(dt_call *call, const dt_world *world, const document_state *work) {
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{");
    dt_json_text_if_any(out, "id", call->world_id);
    dt_write_position(out, world);
    dt_json_integer(DT_KEY(out, "objectCount"), (int64_t)dt_world_describe(world).object_count);
    if (dt_applier_was_repeat(work->applier)) {
        dt_json_bool(DT_KEY(out, "repeat"), true);
    }
    dt_present_findings(DT_KEY(out, "findings"), dt_reader_findings(work->reader));
    DT_JSON_RAW(out, "}");
    dt_log(DT_LOG_DEBUG, call->world_id, "apply outcome=%s",
           call->status == 201 ? "created" : "applied");
}

dt_progress dt_run_apply(dt_call *call, dt_turn *turn) {
    document_state *work = call->state ? (document_state *)call->state : begin(call, turn->world);
    if (!work) {
        return DT_DONE;
    }
    dt_problem problem;
    if (!work->applier) {
        dt_bytes document;
        if (dt_reader_step(work->reader) == DT_MORE) {
            return DT_MORE;
        }
        if (!dt_reader_result(work->reader, &document, &problem)) {
            return dt_call_fail(call, &problem, dt_reader_findings(work->reader));
        }
        if (!dt_may_use(call->api, dt_reader_new_feature(work->reader), &problem)) {
            return dt_call_fail(call, &problem, NULL);
        }
        call->status = dt_world_exists(turn->world) ? 200 : 201;
        if (!(work->applier = dt_applier_create(turn->world, document, work->mode))) {
            return dt_call_fail_for_memory(call);
        }
    }
    if (dt_applier_step(work->applier, &problem) == DT_MORE) {
        return DT_MORE;
    }
    if (problem.error) {
        return dt_call_fail(call, &problem, NULL);
    }
    if (work->mode == DT_APPLY_FILE) {
        log_removals(call, dt_applier_removals(work->applier));
    }
    if (!call->api->host->is_upgrade_pending) {
        dt_applier_announce(work->applier);
    }
    write_applied(call, turn->world, work);
    return DT_DONE;
}

static void go_on_checking(dt_alarm *alarm) {
    document_state *work = DT_CONTAINER(alarm, document_state, alarm);
    dt_call *call = work->base.call;
    dt_host_interface *host = call->api->host;
    dt_bytes document;
    dt_problem problem;
    if (dt_reader_step(work->reader) == DT_MORE) {
        if (host->set_alarm(host, alarm, host->steady_ms(host))) {
            return;
        }
        dt_call_fail_for_memory(call);
    } else if (!dt_reader_result(work->reader, &document, &problem) &&
               problem.error == DT_ERROR_UNAVAILABLE) {
        dt_call_fail(call, &problem, NULL);
    } else {
        DT_JSON_RAW(&call->answer, "{\"findings\":");
        dt_present_findings(&call->answer, dt_reader_findings(work->reader));
        DT_JSON_RAW(&call->answer, "}");
    }
    dt_call_finish(call);
}

dt_progress dt_run_check(dt_call *call, dt_turn *turn) {
    (void)turn;
    document_state *work = begin(call, NULL);
    if (!work) {
        return DT_DONE;
    }
    work->alarm.ring = go_on_checking;
    go_on_checking(&work->alarm);
    return DT_MORE;
}

typedef struct export_state {
    dt_call_state base;
    dt_export walk;
    uint32_t open_section;
    dt_buffer item;
    dt_mesh_writer mesh;
} export_state;

static void destroy_export(dt_call *call) {
    export_state *work = (export_state *)call->state;
    while (dt_export_end(&work->walk) == DT_MORE) {
    }
    dt_buffer_free(&work->item);
    dt_mesh_writer_end(&work->mesh);
}

static export_state *begin_export(dt_call *call, const dt_world *world) {
    dt_request request;
    export_state *work =
        dt_call_read(call, world, &request)
            ? dt_call_create_state(call, sizeof *work, (dt_call_state){.destroy = destroy_export})
            : NULL;
    if (work) {
        dt_world_view view = dt_world_describe(world);
        dt_buffer *out = &call->answer;
        DT_JSON_RAW(out, "{");
        // Any node must be able to restore it.
        work->walk.is_for_last_release = call->api->host->is_upgrade_pending;
        dt_json_integer(DT_KEY(out, "schemaVersion"),
                        DT_SCHEMA_VERSION - work->walk.is_for_last_release);
        dt_present_bag(DT_KEY(out, "settings"), &dt_settings_shape, view.settings_bag,
                       (dt_bag_style){.is_server = true});
        dt_json_raw_if_any(out, "custom", view.custom);
        dt_json_raw_if_any(out, "public", view.public_json);
        work->open_section = DT_DOCUMENT_PRESETS;
        DT_JSON_RAW(out, ",\"presets\":[");
    }
    return work;
}

// A list that the last release lacks is written only if it has items.
static void open_sections(export_state *work, dt_buffer *out, uint32_t section) {
    while (work->open_section < section) {
        const dt_field *list = &dt_document_shape.fields[work->open_section++];
        if (!list->is_new || list->tag == section) {
            DT_JSON_RAW(out, "]");
            DT_JSON_RAW(dt_json_key(out, list->name), "[");
        }
    }
}

dt_progress dt_run_export(dt_call *call, dt_turn *turn) {
    export_state *work =
        call->state ? (export_state *)call->state : begin_export(call, turn->world);
    dt_buffer *out = &call->answer;
    if (work && dt_export_prepare(turn->world, &work->walk, &work->item) == DT_MORE) {
        return DT_MORE;
    }
    if (work && work->mesh.mesh) {
        dt_mesh_writer_step(&work->mesh, out);
        return DT_MORE;
    }
    for (int i = 0; work && !work->mesh.mesh && i < EXPORT_ITEMS_PER_STEP; i++) {
        if (!dt_export_next(turn->world, &work->walk, &work->item)) {
            if (dt_export_end(&work->walk) == DT_MORE) {
                return DT_MORE;
            }
            open_sections(work, out, DT_DOCUMENT_TIMERS);
            DT_JSON_RAW(out, "]");
            if (work->walk.rolls || DT_GIVEN(dt_world_settings(turn->world), DT_SETTINGS_SEED)) {
                dt_json_integer(DT_KEY(out, "rolls"), work->walk.rolls);
            }
            DT_JSON_RAW(out, "}");
            out->failed |= work->item.failed;
            return DT_DONE;
        }
        open_sections(work, out, work->walk.section);
        const dt_shape *shape = dt_document_shape.fields[work->walk.section - 1].shape;
        dt_json_next(out);
        dt_mesh_view mesh;
        if (shape == &dt_mesh_shape &&
            dt_world_mesh(turn->world, dt_buffer_bytes(&work->item), &mesh)) {
            dt_mesh_writer_start(&work->mesh, out, &mesh);
        } else if (shape) {
            dt_present_bag(out, shape, dt_buffer_bytes(&work->item),
                           (dt_bag_style){.is_server = true});
        } else {
            dt_json_text(out, dt_buffer_bytes(&work->item));
        }
    }
    return work ? DT_MORE : DT_DONE;
}
