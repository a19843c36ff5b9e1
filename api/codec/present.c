// Entries, runs, events and problems as JSON.
#include "api/present.h"

#include "api/json.h"
#include "codec/present_looks.h"
#include "codec/present_placing.h"
#include "core/amounts.h"

// For a member that is never the first, which saves looking for the comma.
#define THEN(out, key) (DT_JSON_RAW(out, ",\"" key "\":"), (out))

static void add_clock(dt_buffer *out, const dt_state *state) {
    dt_json_name(THEN(out, "phase"), &dt_phase_names, state->phase);
    dt_json_integer(THEN(out, "phaseStart"), state->phase_start);
    dt_json_integer(THEN(out, "phaseEnd"), state->phase_end);
    dt_json_integer(THEN(out, "serial"), state->serial);
}

void dt_present_state_members(dt_buffer *out, const dt_state *state) {
    dt_json_integer(DT_KEY(out, "value"), state->value);
    add_clock(out, state);
}

void dt_present_entry_members(dt_buffer *out, const dt_entry *entry, bool is_server) {
    size_t start = out->size;
    dt_json_text(DT_KEY(out, "id"), entry->id);
    dt_json_integer(THEN(out, "handle"), entry->handle);
    dt_json_name(THEN(out, "kind"), &dt_kind_names, entry->kind);
    dt_json_integer(THEN(out, "value"), entry->state.value);
    dt_json_integer(THEN(out, "previous"), entry->state.value);
    add_clock(out, &entry->state);
    dt_json_text_if_any(out, "name", entry->name);
    dt_json_text_if_any(out, "prompt", entry->prompt);
    if (entry->has_position) {
        dt_json_vector(THEN(out, "position"), entry->position);
    }
    if (entry->has_facing) {
        dt_json_vector(THEN(out, "facing"), entry->facing);
    }
    if (entry->has_placing) {
        dt_present_placing(out, &entry->placing);
    }
    if (entry->tags.size) {
        dt_json_ids(THEN(out, "tags"), entry->tags);
    }
    dt_json_number(THEN(out, "range"), entry->range);
    dt_json_integer_if_any(out, "positions", entry->positions);
    dt_json_raw_if_any(out, "public", entry->public_json);
    if (is_server) {
        dt_json_text_if_any(out, "item", entry->item);
        dt_json_raw_if_any(out, "custom", entry->custom);
    }
    if (entry->looks.size) {
        dt_present_looks(out, entry, start);
    }
}

static void add_amount(dt_buffer *out, const char *name_key, dt_amount amount) {
    dt_json_open(out);
    dt_json_text(dt_json_key(out, name_key), amount.name);
    dt_json_integer(THEN(out, "count"), amount.count);
    DT_JSON_RAW(out, "}");
}

void dt_present_amounts(dt_buffer *out, const char *key, const char *name_key, dt_bytes amounts) {
    if (amounts.size) {
        DT_JSON_RAW(dt_json_key(out, key), "[");
        for (dt_amount amount; dt_amounts_next(&amounts, &amount);) {
            add_amount(out, name_key, amount);
        }
        DT_JSON_RAW(out, "]");
    }
}

void dt_present_trade_members(dt_buffer *out, const dt_trade *trade, bool with_items) {
    if (with_items && trade->item.size) {
        dt_json_text(DT_KEY(out, "item"), trade->item);
        DT_JSON_RAW(THEN(out, "items"), "[");
        add_amount(out, "item", (dt_amount){trade->item, 1});
        DT_JSON_RAW(out, "]");
    } else if (with_items) {
        dt_present_amounts(out, "items", "item", trade->items);
    }
    dt_present_amounts(out, "cost", "tag", trade->cost);
}

static void add_reasons(dt_buffer *out, const dt_run_view *run) {
    dt_json_name_if_any(out, "reason", &dt_reason_names, run->reason);
    dt_json_name_if_any(out, "cause", &dt_reason_names, run->cause);
}

static void add_input(dt_buffer *out, const dt_run_view *run) {
    dt_json_integer_if_any(out, "place", run->place);
    dt_json_integer_if_any(out, "holdMs", run->hold_ms);
    if (run->taps_needed) {
        dt_json_integer(THEN(out, "taps"), run->taps);
        dt_json_integer(THEN(out, "tapsNeeded"), run->taps_needed);
    }
    if (run->is_coop) {
        dt_json_integer(THEN(out, "progressMs"), run->progress_ms);
        dt_json_integer(THEN(out, "progressAt"), run->progress_at);
        dt_json_integer(THEN(out, "rate"), run->rate);
        dt_json_integer(THEN(out, "holders"), run->holders);
        if (run->committed_as.number) {
            dt_json_stamp(THEN(out, "committedAs"), run->committed_as, DT_RUN_MARK);
        }
    }
}

static void add_params(dt_buffer *out, const dt_run_view *run) {
    dt_bag_style style = {.with_defaults = true, .scale = run->scale};
    if (run->has_approach) {
        dt_present_bag(THEN(out, "approach"), &dt_approach_shape, run->approach, style);
    }
    if (run->has_payload) {
        dt_present_bag(THEN(out, "payload"), &dt_payload_shape, run->payload, style);
    }
    if (run->has_restrictions) {
        dt_present_bag(THEN(out, "restrictions"), &dt_restrictions_shape, run->restrictions, style);
    }
}

static void add_parties(dt_buffer *out, const dt_run_view *run, dt_bytes object) {
    dt_json_text(THEN(out, "actor"), run->actor);
    dt_json_text(THEN(out, "object"), object);
    dt_json_text_if_any(out, "command", run->command);
    dt_json_text_if_any(out, "point", run->point);
}

static void add_stage(dt_buffer *out, const dt_run_view *run) {
    dt_json_name(THEN(out, "stage"), &dt_stage_names, run->stage);
    dt_json_integer(THEN(out, "stageStart"), run->stage_start);
    dt_json_integer(THEN(out, "stageEnd"), run->stage_end);
}

void dt_present_run(dt_buffer *out, const dt_run_view *run) {
    DT_JSON_RAW(out, "{\"id\":");
    dt_json_stamp(out, run->id, DT_RUN_MARK);
    add_parties(out, run, run->object);
    add_stage(out, run);
    dt_json_name_if_any(out, "result", &dt_outcome_names, run->result);
    add_reasons(out, run);
    add_input(out, run);
    add_params(out, run);
    DT_JSON_RAW(out, "}");
}

bool dt_audience_took_part(const dt_audience *audience, const dt_event *event) {
    return audience->actor.size && (dt_bytes_equal(audience->actor, event->run.actor) ||
                                    dt_items_contain(event->participants, audience->actor));
}

static void add_trade(dt_buffer *out, const dt_event *event, const dt_audience *audience) {
    if (dt_is_trade(&event->trade)) {
        dt_present_trade_members(out, &event->trade,
                                 audience->is_server || dt_audience_took_part(audience, event));
        dt_json_raw_if_any(out, "custom", audience->is_consumer ? event->custom : (dt_bytes){0});
    }
}

static void add_run_event(dt_buffer *out, const dt_event *event, const dt_audience *audience) {
    const dt_run_view *run = &event->run;
    dt_json_stamp(THEN(out, "run"), run->id, DT_RUN_MARK);
    add_parties(out, run, event->object);
    if (event->type == DT_EVENT_COMMITTED) {
        dt_json_integer(THEN(out, "value"), event->state.value);
        add_trade(out, event, audience);
        if (event->participants.size) {
            dt_json_ids(THEN(out, "participants"), event->participants);
        }
    } else if (event->type == DT_EVENT_PAID) {
        add_trade(out, event, audience);
    } else if (event->type == DT_EVENT_ENDED) {
        dt_json_name_if_any(out, "result", &dt_outcome_names, run->result);
    } else if (event->type != DT_EVENT_CANCELLED && event->type != DT_EVENT_HANDED_OFF) {
        add_stage(out, run);
    }
    add_reasons(out, run);
    add_input(out, run);
    add_params(out, run);
}

static void add_spawned(dt_buffer *out, const dt_event *event, bool is_server) {
    dt_entry entry;
    if (!dt_entry_decode(event->entry, &entry)) {
        out->failed = true;
        return;
    }
    DT_JSON_RAW(THEN(out, "entry"), "{");
    dt_present_entry_members(out, &entry, is_server);
    DT_JSON_RAW(out, "}");
}

static void add_blocker(dt_buffer *out, const dt_event *event) {
    dt_json_text(THEN(out, "id"), dt_bag_bytes(event->blocker, DT_BLOCKER_ID));
    if (event->is_removal) {
        dt_json_bool(THEN(out, "removed"), true);
    } else {
        dt_present_bag(THEN(out, "blocker"), &dt_blocker_shape, event->blocker, (dt_bag_style){0});
    }
}

void dt_present_event(dt_buffer *out, const dt_event *event, const dt_audience *audience) {
    if (event->type == DT_EVENT_REFUSED || event->is_by_view) {
        DT_JSON_RAW(out, "{\"at\":");
    } else {
        DT_JSON_RAW(out, "{\"seq\":");
        dt_json_integer(out, event->seq);
        DT_JSON_RAW(out, ",\"at\":");
    }
    dt_json_integer(out, event->at);
    dt_json_name(THEN(out, "type"), &dt_event_type_names, event->type);
    if (event->is_by_view) {
        DT_JSON_RAW(out, ",\"cause\":\"view\"");
    }
    switch (event->type) {
    case DT_EVENT_STATE:
        dt_json_text(THEN(out, "object"), event->object);
        dt_json_integer(THEN(out, "value"), event->state.value);
        dt_json_integer(THEN(out, "previous"), event->previous);
        add_clock(out, &event->state);
        break;
    case DT_EVENT_SPAWNED:
        dt_json_text(THEN(out, "object"), event->object);
        add_spawned(out, event, audience->is_server);
        break;
    case DT_EVENT_REMOVED:
        dt_json_text(THEN(out, "object"), event->object);
        break;
    case DT_EVENT_ENTERED:
    case DT_EVENT_LEFT:
        dt_json_text(THEN(out, "object"), event->object);
        dt_json_text(THEN(out, "actor"), event->run.actor);
        break;
    case DT_EVENT_MOVED:
        dt_present_moved(out, event);
        break;
    case DT_EVENT_BLOCKER:
        add_blocker(out, event);
        break;
    case DT_EVENT_WORLD:
        break;
    case DT_EVENT_TAGS:
        dt_json_text(THEN(out, "actor"), event->run.actor);
        dt_json_ids(THEN(out, "tags"), event->tags);
        dt_present_amounts(out, "counts", "tag", event->counts);
        break;
    case DT_EVENT_REFUSED:
        dt_json_text_if_any(out, "actor", event->run.actor);
        dt_json_text_if_any(out, "object", event->object);
        add_reasons(out, &event->run);
        dt_json_text(THEN(out, "text"), event->text);
        break;
    default:
        add_run_event(out, event, audience);
    }
    DT_JSON_RAW(out, "}");
}

void dt_present_view_change(dt_buffer *out, int64_t at, dt_bytes id, const dt_entry *entry,
                            bool is_server) {
    DT_JSON_RAW(out, "{\"at\":");
    dt_json_integer(out, at);
    dt_json_name(THEN(out, "type"), &dt_event_type_names,
                 entry ? DT_EVENT_SPAWNED : DT_EVENT_REMOVED);
    dt_json_text(THEN(out, "cause"), DT_LITERAL("view"));
    dt_json_text(THEN(out, "object"), id);
    if (entry) {
        DT_JSON_RAW(THEN(out, "entry"), "{");
        dt_present_entry_members(out, entry, is_server);
        DT_JSON_RAW(out, "}");
    }
    DT_JSON_RAW(out, "}");
}

void dt_present_problem_members(dt_buffer *out, const dt_problem *problem) {
    const dt_error_row *row = &dt_error_rows[problem->error];
    DT_JSON_RAW(DT_KEY(out, "type"), "\"urn:detent:error:");
    dt_buffer_add_bytes(out, dt_string(dt_name(&dt_error_names, problem->error)));
    DT_JSON_RAW(out, "\"");
    dt_json_text(THEN(out, "title"), dt_string(row->description));
    dt_json_integer(THEN(out, "status"), row->status);
    dt_json_name(THEN(out, "code"), &dt_error_names, problem->error);
    dt_json_text(THEN(out, "detail"), dt_string(problem->detail));
    dt_json_text_if_any(out, "pointer", dt_string(problem->pointer));
    // A batch's result and a socket's reply have no Retry-After.
    if (problem->is_passing || problem->error == DT_ERROR_UNAVAILABLE) {
        dt_json_integer(THEN(out, "retryAfterMs"), 1000);
    }
}
