// A rollout calls `catch_up` for each world that is behind, a few at a time, wherever that world
// is. It keeps no record: the store knows each world's revision, so calling again finishes it.
#include "ops/level_call.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>

enum { WORLDS_AT_ONCE = 4, TRIES_MAX = 10, SHOWN_MAX = 100, FAILURES_MAX = 1000 };
enum { FINDINGS_SHOWN_MAX = 10, STATUS_BUSY = 429 };

typedef struct rollout rollout;

typedef struct errand {
    dt_call call;
    rollout *rollout;
    dt_id world;
    int tries; // 0 while it has no world.
    bool is_out;
} errand;

struct rollout {
    dt_level_call base;
    bool is_counted;
    char revision[sizeof "-9223372036854775808"];
    dt_parameter parameters[3];
    dt_bytes unvisited; // Of the request's items.
    errand errands[WORLDS_AT_ONCE];
    size_t out_count, out_max;
    bool is_starting; // An answer that comes at once must not end the call.
    bool is_pausing;  // A world was turned away, and none starts until the alarm has rung.
    bool is_hopeless; // The last world was turned away for good, so the next gets one try.
    int64_t updated, failed_count;
    dt_buffer shown, failed; // JSON, without the brackets.
};

static void destroy(dt_call *call) {
    rollout *own = (rollout *)call->state;
    call->api->rollout_count -= own->is_counted;
    dt_buffer_free(&own->shown);
    dt_buffer_free(&own->failed);
    dt_level_call_destroy(call);
}

static dt_bytes text_of(const cJSON *object, const char *key) {
    return dt_string(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key)));
}

static void write_finding(dt_buffer *out, const cJSON *source, const char *message_key) {
    dt_json_open(out);
    dt_json_text(DT_KEY(out, "code"), text_of(source, "code"));
    dt_json_text(DT_KEY(out, "severity"), DT_LITERAL("error"));
    dt_json_text(DT_KEY(out, "pointer"), text_of(source, "pointer"));
    dt_json_text(DT_KEY(out, "message"), text_of(source, message_key));
    DT_JSON_RAW(out, "}");
}

// From another node the answer is all that comes back. A problem with no findings stands for one.
static void note_failure(rollout *own, const errand *failed) {
    dt_buffer *out = &own->failed;
    cJSON *problem = cJSON_ParseWithLength(failed->call.answer.data, failed->call.answer.size);
    out->failed |= !problem;
    if (dt_name_find(&dt_error_names, text_of(problem, "code")) == DT_ERROR_UNKNOWN_WORLD ||
        own->failed_count++ >= FAILURES_MAX) {
        cJSON_Delete(problem);
        return;
    }
    dt_json_open(out);
    dt_json_text(DT_KEY(out, "world"), dt_id_bytes(&failed->world));
    DT_JSON_RAW(DT_KEY(out, "findings"), "[");
    const cJSON *findings = cJSON_GetObjectItemCaseSensitive(problem, "findings");
    const cJSON *finding;
    int count = 0;
    cJSON_ArrayForEach(finding, findings) {
        if (dt_bytes_equal(text_of(finding, "severity"), DT_LITERAL("error")) &&
            count++ < FINDINGS_SHOWN_MAX) {
            write_finding(out, finding, "message");
        }
    }
    if (!count) {
        write_finding(out, problem, "detail");
    }
    DT_JSON_RAW(out, "]}");
    cJSON_Delete(problem);
}

// A world that has gone, or is no longer behind, counts as neither.
static void note_answer(rollout *own, const errand *done) {
    dt_bytes answer = dt_buffer_bytes(&done->call.answer);
    if (done->call.status < 400 && !dt_bytes_equal(answer, DT_LITERAL("{}"))) {
        if (own->updated++ < SHOWN_MAX) {
            dt_json_next(&own->shown);
            dt_buffer_add_bytes(&own->shown, answer);
        }
    } else if (done->call.status >= 400) {
        note_failure(own, done);
    }
}

static void go_on(dt_level_call *base);

// When the service is full, as of loaded worlds, the rest go one at a time. The last world may have
// a flush to finish before it leaves its place, so the pauses double, to a second in all.
static void errand_done(dt_call *call) {
    errand *done = DT_CONTAINER(call, errand, call);
    rollout *own = done->rollout;
    bool tries_again = call->status == STATUS_BUSY && done->tries < TRIES_MAX && !own->is_hopeless;
    done->is_out = false;
    own->out_count--;
    if (tries_again) {
        own->out_max = 1;
        own->is_pausing = true;
    } else {
        own->is_hopeless = call->status == STATUS_BUSY;
        note_answer(own, done);
        done->tries = 0;
    }
    dt_call_release(call);
    dt_host_interface *host = call->api->host;
    own->base.go_on = go_on;
    if (!host->set_alarm(host, &own->base.alarm,
                         host->steady_ms(host) + (tries_again ? 1 << done->tries : 0))) {
        own->failed.failed = true;
        if (!own->is_starting) {
            go_on(&own->base);
        }
    }
}

static void start(rollout *own, errand *next) {
    const dt_call *call = own->base.base.call;
    next->rollout = own;
    next->tries++;
    next->is_out = true;
    own->out_count++;
    next->call = (dt_call){.op = DT_OP_CATCH_UP,
                           .caller = call->caller,
                           .client = call->client,
                           .world_id = dt_id_bytes(&next->world),
                           .parameters = own->parameters,
                           .parameter_count = DT_COUNT(own->parameters),
                           .done = errand_done};
    dt_api_call(call->api, &next->call);
}

// Those that were turned away go first.
static void start_errands(rollout *own) {
    for (int takes_new = 0; takes_new <= 1; takes_new++) {
        for (errand *at = own->errands; at < own->errands + WORLDS_AT_ONCE &&
                                        own->out_count < own->out_max && !own->is_pausing;
             at++) {
            dt_bytes id;
            if (takes_new && !at->tries && dt_items_next(&own->unvisited, &id)) {
                dt_id_set(&at->world, id);
                start(own, at);
            } else if (!takes_new && at->tries && !at->is_out) {
                start(own, at);
            }
        }
    }
}

static void answer(rollout *own) {
    dt_call *call = own->base.base.call;
    dt_buffer *out = &call->answer;
    DT_JSON_RAW(out, "{");
    dt_json_integer(DT_KEY(out, "revision"), own->base.request.revision);
    if (own->base.fields.dry_run) {
        dt_json_bool(DT_KEY(out, "dryRun"), true);
    }
    dt_json_integer(DT_KEY(out, "updated"), own->updated);
    dt_json_integer(DT_KEY(out, "failedCount"), own->failed_count);
    DT_JSON_RAW(DT_KEY(out, "failed"), "[");
    dt_buffer_add_bytes(out, dt_buffer_bytes(&own->failed));
    DT_JSON_RAW(out, "],\"worlds\":[");
    dt_buffer_add_bytes(out, dt_buffer_bytes(&own->shown));
    DT_JSON_RAW(out, "]}");
    out->failed |= own->shown.failed;
    dt_call_finish(call);
}

static void take_page(dt_level_call *base) {
    ((rollout *)base)->unvisited = dt_buffer_bytes(&base->request.items);
    go_on(base);
}

static void go_on(dt_level_call *base) {
    rollout *own = (rollout *)base;
    const dt_api *api = base->base.call->api;
    if (!api->is_draining && !own->failed.failed) {
        own->is_starting = true;
        own->is_pausing = false;
        start_errands(own);
        own->is_starting = false;
    }
    // An errand that has been answered meanwhile has set the alarm.
    if (own->out_count || base->alarm.deadline.position) {
        return;
    }
    if (api->is_draining || own->failed.failed) {
        base->request.outcome = DT_LEVEL_UNAVAILABLE;
        dt_level_call_fail(base);
    } else if (base->request.place >= 0) {
        dt_buffer_clear(&base->request.items);
        dt_level_call_ask(base, DT_LEVEL_LAGGARDS, take_page);
    } else {
        answer(own);
    }
}

static void begin(dt_level_call *base) {
    rollout *own = (rollout *)base;
    base->request.revision = dt_level_describe(base->request.level).revision;
    (void)snprintf(own->revision, sizeof own->revision, "%" PRId64, base->request.revision);
    own->parameters[0] = (dt_parameter){DT_LITERAL("level"), base->fields.level};
    own->parameters[1] = (dt_parameter){DT_LITERAL("revision"), dt_string(own->revision)};
    own->parameters[2] =
        (dt_parameter){DT_LITERAL("dryRun"), dt_string(base->fields.dry_run ? "true" : "false")};
    own->out_max = WORLDS_AT_ONCE;
    go_on(base);
}

dt_progress dt_run_rollout(dt_call *call, dt_turn *turn) {
    (void)turn;
    dt_api *api = call->api;
    if (api->rollout_count >= api->limits->rollouts) {
        dt_problem problem;
        dt_fail_for_now(&problem, DT_ERROR_LIMIT_REACHED,
                        "This node has %" PRId64 " rollouts under way (--max-rollouts).",
                        api->rollout_count);
        return dt_call_fail(call, &problem, NULL);
    }
    rollout *own = (rollout *)dt_level_call_begin(call, sizeof *own, destroy);
    if (!own) {
        return DT_DONE;
    }
    own->is_counted = true;
    api->rollout_count++;
    dt_level_call_ask(&own->base, DT_LEVEL_FIND, begin);
    return DT_MORE;
}
