// The answer to a focus call: the focus, its surface, and the explanation.
#include "api/present.h"
#include "ops/parts.h"

static const char *pattern_of(const dt_prompt *prompt) {
    if (prompt->taps > 1) {
        return "taps";
    }
    return prompt->hold_ms ? "hold" : "press";
}

static void write_prompt(dt_buffer *out, const dt_prompt *prompt) {
    dt_json_open(out);
    dt_json_text_if_any(out, "id", prompt->id);
    dt_json_text_if_any(out, "prompt", prompt->prompt);
    dt_json_text_if_any(out, "icon", prompt->icon);
    dt_json_text_if_any(out, "binding", prompt->binding);
    dt_json_integer(DT_KEY(out, "priority"), prompt->priority);
    dt_json_text_if_any(out, "point", prompt->point);
    dt_json_text_if_any(out, "pattern", dt_string(pattern_of(prompt)));
    dt_json_integer(DT_KEY(out, "holdMs"), prompt->hold_ms);
    dt_json_integer(DT_KEY(out, "taps"), prompt->taps);
    dt_present_amounts(out, "cost", "tag", prompt->cost);
    if (prompt->needs_input) {
        dt_json_bool(DT_KEY(out, "needsInput"), true);
    }
    dt_json_bool(DT_KEY(out, "usable"), !prompt->reason);
    dt_write_refusal(out, prompt->reason, prompt->cause, prompt->text, prompt->retry_after_ms);
    dt_json_raw_if_any(out, "public", prompt->public_json);
    DT_JSON_RAW(out, "}");
}

static void write_run(dt_buffer *out, const dt_focus *focus) {
    dt_present_run(DT_KEY(out, "run"), &focus->run);
    // The run's object is opened again for two more members.
    out->size -= !out->failed;
    dt_json_number(DT_KEY(out, "progress"), focus->progress);
    dt_json_bool(DT_KEY(out, "cancellable"), focus->cancellable);
    DT_JSON_RAW(out, "}");
}

void dt_write_surface(dt_buffer *out, const dt_focus *focus) {
    DT_JSON_RAW(DT_KEY(out, "surface"), "{\"commands\":[");
    for (size_t i = 0; i < focus->prompt_count; i++) {
        write_prompt(out, &focus->prompts[i]);
    }
    DT_JSON_RAW(out, "]");
    dt_json_integer(DT_KEY(out, "page"), focus->page);
    dt_json_integer(DT_KEY(out, "pages"), focus->pages);
    dt_json_bool(DT_KEY(out, "more"), focus->page < focus->pages);
    dt_json_bool(DT_KEY(out, "back"), focus->page > 1);
    dt_json_text(DT_KEY(out, "layout"),
                 (dt_bytes){focus->layout, focus->object.size ? sizeof focus->layout : 0});
    dt_json_integer_if_any(out, "validMs", focus->valid_ms);
    if (focus->has_run) {
        write_run(out, focus);
    }
    DT_JSON_RAW(out, "}");
}

// With no focus there is a surface only for a run, so that its gauge survives looking away.
void dt_write_focus(dt_buffer *out, const dt_focus *focus) {
    dt_json_text_if_any(out, "focus", focus->object);
    dt_json_text_if_any(out, "point", focus->point);
    dt_json_ids(DT_KEY(out, "visible"), focus->visible);
    dt_json_bool(DT_KEY(out, "pending"), focus->pending);
    if (focus->object.size || focus->has_run) {
        dt_write_surface(out, focus);
    }
}

static void write_candidate(dt_buffer *out, const dt_explanation *candidate) {
    dt_json_open(out);
    dt_json_text_if_any(out, "object", candidate->object);
    dt_json_text_if_any(out, "point", candidate->point);
    dt_json_number(DT_KEY(out, "distance"), candidate->distance);
    dt_json_number(DT_KEY(out, "angle"), candidate->angle_degrees);
    dt_json_number(DT_KEY(out, "score"), candidate->score);
    dt_json_bool(DT_KEY(out, "usable"), candidate->ranked && !candidate->reason);
    dt_write_refusal(out, candidate->reason, DT_REASON_NONE, (dt_bytes){0}, 0);
    dt_json_name(DT_KEY(out, "verdict"), &dt_verdict_names, candidate->verdict);
    DT_JSON_RAW(out, "}");
}

void dt_write_explanation(dt_buffer *out, const dt_focus *focus, const dt_stats *stats,
                          int64_t microseconds) {
    DT_JSON_RAW(DT_KEY(out, "explain"), "{\"candidates\":[");
    for (size_t i = 0; i < focus->explanation_count; i++) {
        write_candidate(out, &focus->explanations[i]);
    }
    DT_JSON_RAW(out, "],\"rejections\":");
    dt_write_reason_counts(out, &dt_verdict_names, DT_VERDICT_FOCUS + 1, focus->rejections);
    dt_json_integer(DT_KEY(out, "pool"), focus->pool);
    dt_json_integer(DT_KEY(out, "candidateCount"), focus->candidates);
    dt_json_integer(DT_KEY(out, "traces"), focus->traces);
    dt_json_integer(DT_KEY(out, "microseconds"), microseconds);
    dt_json_integer(DT_KEY(out, "calls"), stats->focus_calls);
    dt_json_integer(DT_KEY(out, "gathers"), stats->gathers);
    dt_json_integer(DT_KEY(out, "focusChanges"), stats->focus_changes);
    DT_JSON_RAW(out, "}");
}
