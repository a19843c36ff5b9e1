// Applying and checking a document, a step at a time.
#include "api/document.h"
#include "api/log.h"
#include "ops/parts.h"

#include <malloc.h>

enum { LARGE_DOCUMENT_BYTES = 1024 * 1024, REMOVALS_LOGGED_MAX = 100 };

typedef struct document_state {
    dt_call_state base;
    dt_reader *reader;
    dt_buffer own_body; // For a rollout: the world's own settings, which it keeps.
    dt_applier *applier;
    dt_apply_mode mode;
    bool is_large;
    bool is_dry;
    bool is_answered;
    dt_rehearsal rehearsal;
    dt_alarm alarm;
} document_state;

static void destroy(dt_call *call) {
    document_state *work = (document_state *)call->state;
    dt_applier_destroy(work->applier);
    dt_world_destroy(work->rehearsal.copy);
    dt_reader_destroy(work->reader);
    dt_buffer_free(&work->own_body);
#ifdef __GLIBC__
    // The reader's memory now lies under the world's, where `free` alone would never give it back.
    if (work->is_large) {
        malloc_trim(0);
    }
#endif
}

static dt_reader *create_reader(dt_call *call, const dt_world *world, document_state *work) {
    dt_bytes text = call->body;
    const dt_limits *limits = call->api->limits;
    if (!call->level) {
        return dt_reader_create(text, world, dt_apply_prunes(world, work->mode), limits);
    }
    work->mode = DT_APPLY_PRUNE;
    if (call->op == DT_OP_CATCH_UP) {
        dt_write_settings_document(&work->own_body, dt_world_level(world).own_settings,
                                   (dt_bytes){0});
        DT_JSON_RAW(&work->own_body, "}");
        text = dt_buffer_bytes(&work->own_body);
    }
    return work->own_body.failed ? NULL
                                 : dt_reader_create_for_level(text, call->level, world, limits);
}

// The body is the document, so the request's own fields come from the query alone.
static document_state *begin(dt_call *call, const dt_world *world) {
    dt_bytes text = call->body;
    dt_request request;
    call->body = (dt_bytes){0};
    bool ok = dt_call_read(call, world, &request);
    call->body = text;
    dt_problem problem;
    if (ok && world &&
        !dt_check_preconditions(&request.fields, "world", call->world_id, dt_world_edition(world),
                                &problem)) {
        dt_call_fail(call, &problem, NULL);
        return NULL;
    }
    document_state *work =
        ok ? dt_call_create_state(call, sizeof *work, (dt_call_state){.destroy = destroy}) : NULL;
    if (!work) {
        return NULL;
    }
    work->is_large = text.size >= LARGE_DOCUMENT_BYTES;
    work->is_dry = request.fields.dry_run;
    work->mode = request.fields.prune ? DT_APPLY_PRUNE : DT_APPLY_MERGE;
    if (world && dt_bytes_equal(request.fields.request_id, DT_LITERAL(DT_FILE_REQUEST_ID))) {
        work->mode = DT_APPLY_FILE;
    }
    work->reader = create_reader(call, world, work);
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

static void write_changed_objects(dt_buffer *out, const dt_changed_objects *objects) {
    DT_JSON_RAW(out, "{");
    dt_json_integer(DT_KEY(out, "count"), (int64_t)objects->count);
    dt_json_ids(DT_KEY(out, "ids"), dt_buffer_bytes(&objects->ids));
    DT_JSON_RAW(out, "}");
}

static void write_changes(dt_buffer *out, const dt_changes *changes) {
    DT_JSON_RAW(out, "{");
    write_changed_objects(DT_KEY(out, "added"), &changes->added);
    write_changed_objects(DT_KEY(out, "redefined"), &changes->redefined);
    write_changed_objects(DT_KEY(out, "removed"), &changes->removed);
    dt_json_bool(DT_KEY(out, "settings"), changes->settings);
    dt_json_bool(DT_KEY(out, "presets"), changes->presets);
    dt_json_bool(DT_KEY(out, "blockers"), changes->blockers);
    dt_json_bool(DT_KEY(out, "meshes"), changes->meshes);
    DT_JSON_RAW(out, "}");
}

static void write_applied(dt_call *call, const dt_world *world, const document_state *work) {
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{");
    if (call->op == DT_OP_CATCH_UP) {
        dt_json_text_if_any(out, "world", call->world_id);
        write_changes(DT_KEY(out, "changes"), dt_applier_changes(work->applier));
        DT_JSON_RAW(out, "}");
        return;
    }
    dt_json_text_if_any(out, "id", call->world_id);
    dt_write_position(out, world);
    dt_json_integer(DT_KEY(out, "objectCount"), (int64_t)dt_world_describe(world).object_count);
    dt_write_level(out, world);
    if (dt_applier_was_repeat(work->applier)) {
        dt_json_bool(DT_KEY(out, "repeat"), true);
    }
    if (work->is_dry) {
        dt_json_bool(DT_KEY(out, "dryRun"), true);
    }
    write_changes(DT_KEY(out, "changes"), dt_applier_changes(work->applier));
    dt_present_findings(DT_KEY(out, "findings"), dt_reader_findings(work->reader));
    DT_JSON_RAW(out, "}");
    call->etag = dt_world_etag(call, world);
    dt_log(DT_LOG_DEBUG, call->world_id, "apply outcome=%s",
           work->is_dry          ? "tried"
           : call->status == 201 ? "created"
                                 : "applied");
}

// Once it is done there is an applier, or else the call has failed.
static dt_progress prepare(dt_call *call, dt_world *world, document_state *work) {
    dt_problem problem;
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
    if (work->is_dry && dt_rehearsal_prepare(world, &work->rehearsal) == DT_MORE) {
        return DT_MORE;
    }
    call->status = dt_world_exists(world) || work->is_dry ? 200 : 201;
    dt_world *target = work->is_dry ? work->rehearsal.copy : world;
    if (target && !dt_world_is_broken(target)) {
        work->applier = dt_applier_create(target, document, work->mode);
    }
    if (!work->applier) {
        return dt_call_fail_for_memory(call);
    }
    dt_reader_lend_level(work->reader, work->applier);
    return DT_DONE;
}

static dt_progress apply_some(dt_call *call, dt_world *world, document_state *work) {
    if (!work->applier && prepare(call, world, work) == DT_MORE) {
        return DT_MORE;
    }
    if (!work->applier) {
        return DT_DONE;
    }
    dt_problem problem;
    if (dt_applier_step(work->applier, &problem) == DT_MORE) {
        return DT_MORE;
    }
    if (problem.error) {
        return dt_call_fail(call, &problem, NULL);
    }
    if (work->mode == DT_APPLY_FILE && !work->is_dry) {
        log_removals(call, dt_applier_removals(work->applier));
    }
    if (!call->api->host->is_upgrade_pending) {
        dt_applier_announce(work->applier);
    }
    write_applied(call, world, work);
    return DT_DONE;
}

static bool is_behind(const dt_world *world, const dt_level *level) {
    dt_level_link link = dt_world_level(world);
    dt_level_view view = dt_level_describe(level);
    return dt_bytes_equal(link.id, view.id) && link.revision < view.revision;
}

dt_progress dt_run_apply(dt_call *call, dt_turn *turn) {
    if (call->op == DT_OP_CATCH_UP && !call->state &&
        !(call->level && is_behind(turn->world, call->level))) {
        DT_JSON_RAW(&call->answer, "{}");
        return DT_DONE;
    }
    document_state *work = call->state ? (document_state *)call->state : begin(call, turn->world);
    if (!work) {
        return DT_DONE;
    }
    work->is_answered = work->is_answered || apply_some(call, turn->world, work) == DT_DONE;
    if (!work->is_answered ||
        (work->rehearsal.copy && dt_world_demolish(work->rehearsal.copy) == DT_MORE)) {
        return DT_MORE;
    }
    work->rehearsal.copy = NULL;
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
