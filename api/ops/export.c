// A live world as a document, a step at a time.
#include "api/document.h"
#include "api/present.h"
#include "codec/mesh_json.h"
#include "ops/parts.h"

enum { EXPORT_ITEMS_PER_STEP = 256 };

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
            if (dt_world_describe(turn->world).is_closed) {
                dt_json_bool(DT_KEY(out, "closed"), true);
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
